//! How an image was stored, so that it can be written again as it was.

use std::path::Path;

use serde::{Deserialize, Serialize};
use suffstat::mrf::{self, Grid, Samples};
use suffstat_io::{BitDepth, Georeference, Image, PixelMap, Profile, Scaling, overriding_sidecars};

use crate::{
    array::Columns,
    error::Result,
    files::{Files, cells, extension},
    message::{Message, message},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Raster {
    pub(super) depth: BitDepth,
    pub(super) missing: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) georeference: Option<Box<Georeference>>,
    #[serde(default, skip_serializing_if = "is_plain")]
    pub(super) profile: Box<Profile>,
    /// The channels of the file that have no value at all, ascending. The samples lack them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) empty_bands: Vec<usize>,
}

fn is_plain(profile: &Profile) -> bool {
    *profile == Profile::default()
}

impl Raster {
    pub(super) fn plain(depth: BitDepth) -> Self {
        let (missing, georeference, profile, empty_bands) = Default::default();
        Self { depth, missing, georeference, profile, empty_bands }
    }

    /// An image's samples, and the rest of it. `marker` is the one that the user gave for its holes.
    pub(super) fn split(image: Image, marker: Option<f64>) -> (Result<Samples, mrf::Error>, Self) {
        let Image { width, height, depth, mut values, nodata, georeference, profile, .. } = image;
        let bands = || values.chunks((width * height).max(1)).enumerate();
        let is_empty = |band: &[f64]| band.iter().all(|value| value.is_nan());
        let empty_bands: Vec<usize> =
            bands().filter(|own| is_empty(own.1)).map(|own| own.0).collect();
        if (1..bands().len()).contains(&empty_bands.len()) {
            values =
                bands().filter(|own| !is_empty(own.1)).flat_map(|own| own.1).copied().collect();
        }
        // The file's own marker comes first: it is known to suit the file's readers.
        let missing = [nodata, marker].into_iter().flatten().find(|marker| marker.is_finite());
        let (georeference, profile) = (georeference.map(Box::new), Box::new(profile));
        let raster = Self { depth, missing, georeference, profile, empty_bands };
        let samples = Grid::lattice(width, height)
            .and_then(|grid| raster.described(Samples::planar(grid, values)?));
        (samples.map(|own| missing.into_iter().fold(own, Samples::reserving)), raster)
    }

    /// Three channels of whole numbers are a photograph.
    fn described(&self, samples: Samples) -> Result<Samples, mrf::Error> {
        match self.depth.is_photographic() && samples.channel_count() == 3 {
            true => samples.srgb(*self.depth.range().end()),
            false => Ok(samples),
        }
    }

    /// Whether it can be that of samples with so many channels.
    pub(super) fn fits(&self, channel_count: usize) -> bool {
        let (empty, all) = (&self.empty_bands, channel_count + self.empty_bands.len());
        empty.is_sorted_by(|a, b| a < b) && empty.last().is_none_or(|&last| last < all)
    }

    /// The channel of the file that each of the samples' is.
    pub(super) fn channels(&self) -> impl Iterator<Item = usize> {
        (0..).filter(|channel| !self.empty_bands.contains(channel))
    }

    /// What the user should know of how it was read.
    pub(super) fn notes(&self, channel_count: usize) -> Vec<Message> {
        let mut notes = Vec::new();
        let mut scalings = self.channels().take(channel_count).map(|own| self.profile.scaling(own));
        if let Some(Scaling { scale, offset }) = scalings.find(|&own| own != Scaling::NONE) {
            notes.push(message![format!(
                "values, bounds and errors are in stored units; the file's scale of {scale} and offset of \
                 {offset} go on to a .tif, and are applied in a mesh"
            )]);
        }
        if !self.empty_bands.is_empty() {
            let bands: Vec<usize> = self.empty_bands.iter().map(|band| band + 1).collect();
            notes.push(message![format!("band(s) {bands:?} have no value at all, and stay empty")]);
        }
        notes
    }

    /// For floats that are not its values, with this profile.
    pub(super) fn in_floats(&self, profile: Profile) -> Self {
        let georeference = self.georeference.clone();
        Self { georeference, profile: Box::new(profile), ..Self::plain(BitDepth::Float) }
    }

    /// The level that marks holes, if it is also an ordinary level of a colour, as 0 is in pure red.
    pub(super) fn colour_marker(&self, channel_count: usize) -> Option<f64> {
        self.missing.filter(|_| {
            self.profile.is_photograph(self.depth, channel_count + self.empty_bands.len())
        })
    }

    /// The file's channels, from those of the samples at `count` pixels. A photograph has holes only where all its
    /// colours do.
    pub(super) fn file_channels(&self, mut values: Vec<f64>, count: usize) -> Vec<f64> {
        let marker = self.colour_marker(values.len() / count);
        for &band in &self.empty_bands {
            values.splice(band * count..band * count, std::iter::repeat_n(f64::NAN, count));
        }
        let Some(marker) = marker else { return values };
        for pixel in 0..count {
            if !values[pixel..].iter().step_by(count).all(|value| value.is_nan()) {
                let colours = values[pixel..].iter_mut().step_by(count);
                colours.filter(|value| value.is_nan()).for_each(|value| *value = marker);
            }
        }
        values
    }

    /// The samples, with a photograph's marker as a level wherever its pixel is no hole.
    pub(super) fn with_colours(&self, samples: &Samples) -> Result<(Samples, Self), mrf::Error> {
        if self.colour_marker(samples.channel_count()).is_none() {
            return Ok((samples.clone(), self.clone()));
        }
        let values = self.file_channels(samples.values().to_vec(), samples.grid().sample_count());
        let samples = self.described(Samples::planar(samples.grid().clone(), values)?)?;
        Ok((samples, Self { empty_bands: Vec::new(), ..self.clone() }))
    }

    /// What the image shows: its colours, without its transparency.
    pub(super) fn picture(&self, samples: &Samples) -> Result<Samples, mrf::Error> {
        let (samples, raster) = self.with_colours(samples)?;
        let Some(alpha) = self.profile.alpha_channel() else { return Ok(samples) };
        let channels =
            raster.channels().zip(samples.values().chunks(samples.grid().sample_count()));
        let colours = channels.filter(|own| own.0 != alpha).flat_map(|own| own.1).copied();
        self.described(Samples::planar(samples.grid().clone(), colours.collect())?)
    }

    pub(super) fn pixel_map(&self) -> Option<PixelMap> {
        self.georeference.as_ref()?.pixel_map()
    }

    /// The scale and offset of its first channel with values.
    pub(super) fn scaling(&self) -> Scaling {
        self.profile.scaling(self.channels().next().unwrap_or(0))
    }

    /// Saves the file's channels as PNG or TIFF.
    pub(super) fn save(
        &self,
        files: &mut Files,
        path: &Path,
        grid: &Grid,
        values: Vec<f64>,
    ) -> Result<()> {
        let channels = values.len() / grid.sample_count();
        let mut image = Image::new(grid.width(), grid.height(), channels, self.depth, values);
        (image.georeference, image.profile) =
            (self.georeference.as_deref().cloned(), (*self.profile).clone());
        let clipped = files.outputs.image(path, &image, self.missing)?;
        let lacked = [
            ("georeferencing", self.georeference.is_some()),
            ("scales, units or names", self.profile.has_labels()),
        ];
        let lacked = lacked.into_iter().filter(|own| own.1 && extension(path) == "png");
        let notes =
            (lacked.map(|(what, _)| format!("a PNG holds no {what}; write .tif to keep all")))
                .chain((clipped > 0).then(|| {
                    format!("{clipped} values were clipped to the bit depth; .npy keeps them")
                }))
                .chain(overriding_sidecars(path).map(|own| {
                    format!(
                        "{} is of an earlier file, and will be read with this one; remove it",
                        own.display()
                    )
                }));
        files.notes.extend(notes.map(|note| message![format!("{}: {note}", path.display())]));
        Ok(())
    }

    /// Saves the file's channels at some pixels as a table. Those of one channel are points on its map too.
    pub(super) fn save_table(
        &self,
        files: &mut Files,
        path: &Path,
        grid: &Grid,
        pixels: &[usize],
        values: &[f64],
    ) -> Result<()> {
        let (width, mut columns) = (grid.width(), Columns::default());
        columns.push("row", pixels.iter().map(|pixel| (pixel / width) as f64));
        columns.push("col", pixels.iter().map(|pixel| (pixel % width) as f64));
        for (name, channel) in
            value_names(values.len() / pixels.len()).iter().zip(values.chunks(pixels.len()))
        {
            columns.push(name, channel.iter().copied());
        }
        // With several channels, readers take every column after these two for one.
        let is_height = values.len() == pixels.len();
        if let Some(map) = self.pixel_map().filter(|_| is_height) {
            let centres: Vec<_> =
                pixels.iter().map(|pixel| map.centre(pixel % width, pixel / width)).collect();
            columns.push("x", centres.iter().map(|centre| centre[0]));
            columns.push("y", centres.iter().map(|centre| centre[1]));
        }
        if is_height && self.scaling() != Scaling::NONE {
            let scaling = self.scaling();
            columns.push("z", values.iter().map(|&value| scaling.apply(value)));
        }
        Ok(files.outputs.table(path, &cells(&columns).collect::<Vec<_>>())?)
    }
}

pub(super) fn value_names(channel_count: usize) -> Vec<String> {
    match channel_count {
        1 => vec!["value".into()],
        _ => (0..channel_count).map(|channel| format!("value{channel}")).collect(),
    }
}
