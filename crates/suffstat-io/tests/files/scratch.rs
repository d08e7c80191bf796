//! Files that last for one test.

use std::{fs, path::Path};

use suffstat_io::{Error, Image, Outputs, PointOptions, Points, SampleFile, read_points};
use tempfile::NamedTempFile;

pub(crate) fn saved(extension: &str, content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile().unwrap();
    fs::write(&file, content).unwrap();
    file
}

/// The bytes of the file that `stage` writes.
pub(crate) fn written<T>(
    extension: &str,
    stage: impl FnOnce(&mut Outputs, &Path) -> Result<T, Error>,
) -> Result<Vec<u8>, Error> {
    let (file, mut outputs) = (saved(extension, ""), Outputs::new());
    stage(&mut outputs, file.path())?;
    outputs.commit()?;
    Ok(fs::read(file).unwrap())
}

pub(crate) fn points_with(
    extension: &str,
    content: impl AsRef<[u8]>,
    options: PointOptions,
) -> Result<Points, Error> {
    let file = saved(extension, content);
    read_points(&file, &options).inspect_err(|error| assert_eq!(error.path, file.path()))
}

pub(crate) fn points(extension: &str, content: impl AsRef<[u8]>) -> Result<Points, Error> {
    points_with(extension, content, PointOptions::default())
}

pub(crate) fn as_image(file: SampleFile) -> Image {
    let SampleFile::Image(image) = file else { panic!("expected an image") };
    image
}

/// What damaged files must give, if they give anything.
pub(crate) fn are_whole_and_finite(points: &Points) -> bool {
    let mut numbers = points.coordinates.iter().chain(points.normals.iter().flatten());
    points.coordinates.len() == points.dimension * points.rows.len()
        && numbers.all(|number| number.is_finite())
}
