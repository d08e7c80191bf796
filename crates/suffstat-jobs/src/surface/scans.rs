//! Several clouds or depth images as one input.

use std::path::{Path, PathBuf};

use suffstat_io::{Cause, PointOptions, ReadOption, read_points};

use super::{
    cameras::DepthCamera,
    depth::{DepthInput, WIDEST_POINT},
    points::PointInput,
    poses::Poses,
};
use crate::{
    error::{Error, Result, bad_data, usage},
    files::extension,
    message::{Message, Setting},
};

const PICTURE_EXTENSIONS: [&str; 8] = ["png", "tif", "tiff", "pgm", "pnm", "ppm", "jpg", "jpeg"];

/// How [`PointInput::read_scans`] reads its files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ScanOptions {
    /// Which columns of the tables and clouds are which.
    pub columns: PointOptions,
    /// With any, pictures and `.npy` arrays are depth images. There is one for all of those, or one for each.
    pub cameras: Vec<DepthCamera>,
    /// One for each file.
    pub poses: Option<Poses>,
}

impl ScanOptions {
    fn is_depth(&self, path: &Path) -> bool {
        !self.cameras.is_empty() && (is_picture(path) || extension(path) == "npy")
    }

    /// So many of the files are depth `images`.
    fn check(&self, paths: &[PathBuf], images: usize) -> Result<()> {
        if !self.cameras.is_empty() && images == 0 {
            return Err(usage![
                Setting::Intrinsics,
                " is for depth images (.png, .tif, .pgm or .npy), and no input is one"
            ]);
        }
        if images > 0 && images == paths.len() && self.columns != PointOptions::default() {
            return Err(usage![
                "a depth image has no columns to choose; leave out ",
                Setting::Reading(ReadOption::Coords),
                " and its like"
            ]);
        }
        self.poses.iter().try_for_each(|poses| poses.check_count(paths.len()))
    }

    fn read_cloud(&self, path: &Path) -> Result<PointInput> {
        if is_picture(path) {
            return Err(usage![
                "a depth image needs its camera; give ",
                Setting::Intrinsics,
                " as FX,FY,CX,CY in pixels, and the count in one unit of depth as ",
                Setting::DepthScale
            ]
            .at(path.display()));
        }
        match read_points(path, &self.columns) {
            Ok(points) => Ok(PointInput::of_file(path, points)),
            Err(suffstat_io::Error { cause: Cause::WhichCoordinates { available }, .. })
                if extension(path) == "npy" && available.len() > WIDEST_POINT =>
            {
                Err(bad_data![
                    "the array is too wide for a list of points; if it is a depth image give ",
                    Setting::Intrinsics,
                    ", or else choose columns with ",
                    Setting::Reading(ReadOption::Coords)
                ]
                .at(path.display()))
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn is_picture(path: &Path) -> bool {
    PICTURE_EXTENSIONS.contains(&&*extension(path))
}

impl PointInput {
    /// Reads files of [points](Self::read) or [depths](DepthInput::read), and [joins](Self::join) them.
    ///
    /// # Errors
    /// Those of reading and of joining, or a picture without a camera.
    pub fn read_scans(paths: &[PathBuf], options: &ScanOptions) -> Result<Self, Error> {
        let images = paths.iter().filter(|path| options.is_depth(path)).count();
        options.check(paths, images)?;
        let mut cameras = (0..).map(|image| DepthCamera::of_image(&options.cameras, image, images));
        let read = |path: &PathBuf| match options.is_depth(path).then(|| cameras.next()).flatten() {
            Some(camera) => DepthInput::read(path, &camera?)?.points(),
            None => options.read_cloud(path),
        };
        let inputs = paths.iter().map(read).collect::<Result<_>>()?;
        Self::join(inputs, options.poses.as_ref())
    }

    /// The points of all inputs in turn, each moved by its pose if there are poses. The rays of a
    /// moved input that gives them no other origin begin at its sensor's position.
    ///
    /// # Errors
    /// There is no input, or not one pose for each; they differ in dimension; only some have
    /// noises or values; or a pose tilts 2-D points.
    pub fn join(mut inputs: Vec<Self>, poses: Option<&Poses>) -> Result<Self, Error> {
        poses.iter().try_for_each(|poses| poses.apply(&mut inputs))?;
        // Each input numbers its own groups from 0.
        let mut taken = 0;
        for groups in inputs.iter_mut().filter_map(|input| input.groups.as_mut()) {
            groups.iter_mut().flatten().for_each(|group| *group += taken);
            taken = groups.iter().flatten().fold(taken, |taken, group| taken.max(group + 1));
        }
        let first = match &inputs[..] {
            [] => return Err(usage!["there is no input"]),
            [_] => return Ok(inputs.remove(0)),
            [first, ..] => first,
        };
        inputs.iter().try_for_each(|input| input.origin.blame(input.check_matches(first)))?;
        let dimension = first.dimension();
        Ok(Self {
            origin: first.origin.and_others(inputs.len() - 1),
            coordinate_names: first.coordinate_names.clone(),
            coordinates: inputs.iter().flat_map(|input| &input.coordinates).copied().collect(),
            normals: joined(&inputs, |input| &input.normals, &vec![0.0; dimension]),
            ray_origins: joined(&inputs, |input| &input.ray_origins, &vec![f64::NAN; dimension]),
            hits: joined(&inputs, |input| &input.hits, &[true]),
            groups: joined(&inputs, |input| &input.groups, &[None]),
            noise_stds: joined(&inputs, |input| &input.noise_stds, &[]),
            likely_noise_stds: joined(&inputs, |input| &input.likely_noise_stds, &[])
                .filter(|_| inputs.iter().all(|input| input.likely_noise_stds.is_some())),
            values: joined(&inputs, |input| &input.values, &[]),
            frames: inputs.iter().flat_map(|input| input.frames.clone()).collect(),
            rows: inputs.iter().flat_map(|input| &input.rows).copied().collect(),
            mixed_pixels: inputs.iter().map(|input| input.mixed_pixels).sum(),
            notes: joined_notes(&inputs),
        })
    }

    /// The frame of each of these points.
    pub(super) fn frames_of(&self, indices: impl Iterator<Item = usize>) -> Vec<usize> {
        let ends = self.frames.iter().scan(0, |end, frame| {
            *end += frame.point_count;
            Some(*end)
        });
        let ends: Vec<_> = ends.collect();
        indices.map(|index| ends.partition_point(|&end| end <= index)).collect()
    }

    fn check_matches(&self, first: &Self) -> Result<()> {
        let (own, wanted) = (self.dimension(), first.dimension());
        if own != wanted {
            return Err(bad_data![format!(
                "these points are {own}-D, but the first input's are {wanted}-D; fit them apart"
            )]);
        }
        let extras = |input: &Self| [input.noise_stds.is_some(), input.values.is_some()];
        if extras(self) != extras(first) {
            return Err(bad_data![
                "only some inputs have noises or values; give them for all or none"
            ]);
        }
        Ok(())
    }
}

/// `absent` stands for each point of an input that lacks the quantity. `None` if all lack it.
fn joined<T: Copy>(
    inputs: &[PointInput],
    quantity: fn(&PointInput) -> &Option<Vec<T>>,
    absent: &[T],
) -> Option<Vec<T>> {
    let own = |input| quantity(input).clone().unwrap_or_else(|| absent.repeat(input.rows.len()));
    let is_present = inputs.iter().any(|input| quantity(input).is_some());
    is_present.then(|| inputs.iter().flat_map(own).collect())
}

/// A note that holds for every input is given once, and any other names its file.
fn joined_notes(inputs: &[PointInput]) -> Vec<Message> {
    let is_common = |note: &&Message| inputs.iter().all(|input| input.notes.contains(note));
    let mut notes: Vec<_> = inputs[0].notes.iter().filter(is_common).cloned().collect();
    for input in inputs {
        let own = input.notes.iter().filter(|note| !is_common(note));
        notes.extend(own.map(|note| note.clone().at(input.origin.name())));
    }
    notes
}
