//! A picture as its file has it, and the rules by which some of its values are holes.

use super::{Georeference, Profile};
use crate::{Cause, Message, marker::marks, npy::Array};

pub(crate) struct Decoded {
    /// Height × width × bands, for a picture.
    pub(crate) array: Array,
    pub(crate) nodata: Option<f64>,
    pub(crate) georeference: Option<Georeference>,
    pub(crate) profile: Profile,
    /// It was turned upright, which the files beside it know nothing of.
    pub(crate) is_turned: bool,
    pub(crate) notes: Vec<Message>,
}

pub(super) fn differing_nodata() -> Cause {
    Cause::unsupported("a nodata value that differs from band to band", "give all bands the same")
}

impl Decoded {
    pub(crate) fn of(array: Array) -> Self {
        let (nodata, georeference, profile, is_turned, notes) = Default::default();
        Self { array, nodata, georeference, profile, is_turned, notes }
    }

    fn bands(&self) -> usize {
        self.array.shape.get(2).copied().unwrap_or(1)
    }

    /// Makes holes of the pixels where a mask is 0.
    pub(super) fn apply_mask(&mut self, mask: &Array) -> Result<(), Cause> {
        let hides = |bit: &f64| *bit == 0.0 || bit.is_nan();
        let shown = || mask.values.chunks_exact(mask.shape[2]);
        let fault = if mask.shape[..2] != self.array.shape[..2] {
            "a mask of another size than its picture"
        } else if shown().any(|bits| bits.iter().any(hides) && !bits.iter().all(hides)) {
            "a mask that differs from band to band"
        } else {
            let pixels = self.array.values.chunks_exact_mut(self.array.shape[2]).zip(shown());
            pixels.filter(|(_, bits)| hides(&bits[0])).for_each(|(pixel, _)| pixel.fill(f64::NAN));
            self.profile.masked = true;
            return Ok(());
        };
        Err(Cause::unsupported(fault, "mark the holes with a nodata value"))
    }

    /// Makes holes as GDAL does: of each value that is the nodata, and of each pixel whose alpha is 0. An alpha
    /// that says no more than that is dropped.
    pub(crate) fn apply_declared_holes(&mut self) {
        self.apply_alpha();
        if let Some(nodata) = self.nodata {
            self.punch_values(nodata);
        }
        self.profile.keyed = self.nodata.is_some() && self.profile.tiff.is_none();
        if let Some(tiff) = &mut self.profile.tiff {
            tiff.nodata = self.nodata.filter(|own| !own.is_finite()).map(|own| own.to_string());
        }
    }

    fn apply_alpha(&mut self) {
        let (bands, values) = (self.bands(), &mut self.array.values);
        let Some(alpha) = &mut self.profile.alpha else { return };
        let is_clear = |pixel: &[f64]| pixel[alpha.band] == 0.0 || pixel[alpha.band].is_nan();
        let is_value = |own: &f64| own.abs() > 0.0 && Some(*own) != self.nodata;
        let hidden = values
            .chunks_exact(bands)
            .filter(|own| is_clear(own) && own.iter().any(is_value))
            .count();
        let mut visible =
            values.chunks_exact(bands).filter(|own| !is_clear(own)).map(|own| own[alpha.band]);
        let level = visible.next().filter(|&first| visible.all(|own| own == first));
        // GDAL takes any other alpha for data. It still marks holes here, if that loses nothing.
        let is_mask =
            self.nodata.is_none() && matches!(bands, 2 | 4) && self.array.depth.is_photographic();
        if !is_mask && (hidden > 0 || level.is_none()) {
            return;
        }
        values
            .chunks_exact_mut(bands)
            .filter(|own| is_clear(own))
            .for_each(|own| own.fill(f64::NAN));
        alpha.level = level;
        if level.is_some() {
            let mut band = (0..bands).cycle();
            values.retain(|_| band.next() != Some(alpha.band));
            self.array.shape[2] -= 1;
        }
        if hidden > 0 && self.profile.tiff.is_some() {
            self.notes.push(Message::from(format!(
                "band {} is marked as alpha, so its zeros are holes, which hide the values of {hidden} \
                 pixel(s); if it is data, save it unmarked (ALPHA=UNSPECIFIED in GDAL)",
                alpha.band + 1
            )));
        }
    }

    /// Returns whether any value was the marker.
    fn punch_values(&mut self, marker: f64) -> bool {
        let marker = self.array.precision.round(marker);
        let marked = self.array.values.iter_mut().filter(|value| marks(marker, **value));
        marked.map(|value| *value = f64::NAN).count() > 0
    }

    /// Makes holes of a marker that the user gave: in a photograph where every colour has it, and otherwise value by
    /// value. Returns whether it matched.
    pub(crate) fn apply_marker(&mut self, marker: f64) -> bool {
        let (bands, alpha, precision) =
            (self.bands(), self.profile.alpha_channel(), self.array.precision);
        let marker = precision.round(marker);
        if self.nodata.is_some_and(|nodata| marks(marker, precision.round(nodata))) {
            return true;
        }
        if alpha.is_none() && !self.profile.is_photograph(self.array.depth, bands) {
            return self.punch_values(marker);
        }
        let is_marked = |pixel: &&mut [f64]| {
            (0..bands).all(|band| Some(band) == alpha || marks(marker, pixel[band]))
        };
        let pixels = self.array.values.chunks_exact_mut(bands).filter(is_marked);
        pixels.map(|pixel| pixel.fill(f64::NAN)).count() > 0
    }
}
