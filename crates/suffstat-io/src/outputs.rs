//! Writing files so that a failure leaves the earlier ones whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, write::GzEncoder};
use same_file::Handle;
use serde::Serialize;
use tempfile::TempPath;

use crate::raster::{
    photo,
    pixels::{Container, Pixels},
    tiff,
};
use crate::source::last_extension;
use crate::{Cause, Column, Error, Image, MeshData, RowWriter, mesh, npy, parquet};

const STANDARD_OUTPUT: &str = "-";

/// Files staged beside their targets. [`commit`](Self::commit) renames them into place; dropping
/// the set removes them and leaves the targets as they were.
///
/// Every method that stages a file fails if the folder is absent or cannot be written, or if the
/// target is not an ordinary file or is staged already.
#[derive(Debug, Default)]
#[must_use = "nothing is written until `commit`"]
pub struct Outputs {
    staged: Vec<Staged>,
    /// A table for standard output.
    printed: Option<Vec<u8>>,
}

#[derive(Debug)]
struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Outputs {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks, before any work is done, that the outputs can be written.
    ///
    /// # Errors
    /// If one is an input, by any path, link or redirection; or is another output; or could not be staged.
    pub fn check(
        outputs: impl IntoIterator<Item = impl AsRef<Path>>,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Error> {
        let inputs: Vec<_> =
            inputs.into_iter().filter_map(|path| identity(path.as_ref(), Handle::stdin)).collect();
        let mut trial = Self::new();
        for output in outputs {
            if identity(output.as_ref(), Handle::stdout).is_some_and(|own| inputs.contains(&own)) {
                return Err(Cause::OutputIsInput.in_file(output.as_ref()));
            }
            match output.as_ref() == STANDARD_OUTPUT {
                true => trial.table(output, &[])?,
                false => trial.bytes(output, &[])?,
            }
        }
        Ok(())
    }

    /// Stages bytes as they are.
    pub fn bytes(&mut self, path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
        self.stage(path.as_ref(), |sink| Ok(sink.write_all(bytes)?))
    }

    /// Stages an NPY array of `f64`, whose last index runs fastest.
    ///
    /// # Errors
    /// If the values do not fill the shape.
    pub fn npy(
        &mut self,
        path: impl AsRef<Path>,
        shape: &[usize],
        values: &[f64],
    ) -> Result<(), Error> {
        self.stage(path.as_ref(), |sink| npy::encode(sink, shape, values))
    }

    /// Stages a table: Parquet for `.parquet`, and otherwise CSV with a header, gzipped for `.gz` and on
    /// standard output for `-`.
    ///
    /// # Errors
    /// If the columns differ in length.
    pub fn table(&mut self, path: impl AsRef<Path>, columns: &[Column]) -> Result<(), Error> {
        let path = path.as_ref();
        if path == STANDARD_OUTPUT {
            let mut text = Vec::new();
            RowWriter::new(&mut text).write(columns).map_err(|cause| cause.in_file(path))?;
            let earlier = self.printed.replace(text);
            return earlier.map_or(Ok(()), |_| {
                Err(Cause::RepeatedOutput.in_file(Path::new("standard output")))
            });
        }
        self.stage(path, |sink| match last_extension(path).as_str() {
            "parquet" => parquet::encode(sink, columns),
            "gz" => {
                let mut gzip = GzEncoder::new(sink, Compression::default());
                RowWriter::new(&mut gzip).write(columns)?;
                Ok(gzip.try_finish()?)
            }
            _ => RowWriter::new(sink).write(columns),
        })
    }

    /// Stages compact JSON.
    ///
    /// # Errors
    /// If the value has no JSON form.
    pub fn json(&mut self, path: impl AsRef<Path>, value: &impl Serialize) -> Result<(), Error> {
        self.stage(path.as_ref(), |sink| {
            serde_json::to_writer(&mut *sink, value).map_err(Cause::unwritable)?;
            Ok(writeln!(sink)?)
        })
    }

    /// Stages a PNG or TIFF, by the extension, rounded to the image's depth. Returns how many
    /// values lay beyond that depth's range and were clipped to it.
    ///
    /// Holes take the value `missing`, or else the image's [`nodata`](Image::nodata), if the depth can
    /// hold it; a valid pixel that would round to it takes the next value. Otherwise holes are as the image's
    /// [`profile`](Image::profile) had them, or else transparent, or NaN in a floating-point TIFF.
    ///
    /// # Errors
    /// On another extension, values that do not fill the image, or a PNG that is not grey or colour of 8 or 16 bits.
    pub fn image(
        &mut self,
        path: impl AsRef<Path>,
        image: &Image,
        missing: Option<f64>,
    ) -> Result<usize, Error> {
        let path = path.as_ref();
        let container = match last_extension(path).as_str() {
            "png" => Container::Png,
            "tif" | "tiff" => Container::Tiff,
            _ => return Err(Cause::Extension { supported: ".png or .tif" }.in_file(path)),
        };
        let pixels = Pixels::of(image, missing, container).map_err(|cause| cause.in_file(path))?;
        self.stage(path, |sink| match container {
            Container::Png => photo::encode_png(sink, image, &pixels),
            Container::Tiff => tiff::encode(sink, image, &pixels),
        })?;
        Ok(pixels.clipped)
    }

    /// Stages a mesh, by the extension: binary PLY with every field, in double precision; OBJ with
    /// vertices that read back exactly; or binary STL, in single precision.
    ///
    /// # Errors
    /// On another extension, lists that differ in length, a vertex that is absent or not finite, or
    /// a mesh that single precision would spoil, as at map coordinates.
    pub fn mesh(&mut self, path: impl AsRef<Path>, mesh: MeshData) -> Result<(), Error> {
        let path = path.as_ref();
        self.stage(path, |sink| mesh::encode(sink, &mesh, &last_extension(path)))
    }

    /// Renames every staged file onto its target.
    ///
    /// # Errors
    /// If a rename fails. Each target is then either wholly old or wholly new.
    pub fn commit(self) -> Result<(), Error> {
        // A reader that closes the pipe, as `head` does, has all that it wants.
        if let Some(text) = &self.printed
            && let Err(error) = io::stdout().write_all(text)
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            return Err(Cause::Io(error).in_file(Path::new("standard output")));
        }
        self.staged.into_iter().try_for_each(|Staged { temporary, target }| {
            temporary.persist(&target).map_err(|failure| Cause::Io(failure.error).in_file(&target))
        })
    }

    fn stage(
        &mut self,
        path: &Path,
        encode: impl FnOnce(&mut BufWriter<File>) -> Result<(), Cause>,
    ) -> Result<(), Error> {
        let staged = resolve(path).and_then(|target| {
            if self.staged.iter().any(|other| other.target == target) {
                return Err(Cause::RepeatedOutput);
            }
            // Created as any new file is, so that the umask decides its permissions.
            let (file, temporary) = tempfile::Builder::new()
                .prefix(".suffstat-")
                .make_in(folder_of(&target), |path| File::create_new(path))?
                .into_parts();
            if let Ok(earlier) = fs::metadata(&target) {
                file.set_permissions(earlier.permissions())?;
            }
            let mut sink = BufWriter::new(file);
            encode(&mut sink)?;
            sink.flush()?;
            sync(sink.get_ref())?;
            Ok(Staged { temporary, target })
        });
        self.staged.push(staged.map_err(|cause| cause.in_file(path))?);
        Ok(())
    }
}

/// The ordinary file that a path leads to, or that a `standard` stream is redirected to for `-`.
fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    // Opening a named pipe would wait for its other end.
    let handle =
        if path == "-" { standard() } else { Handle::from_path(path.is_file().then_some(path)?) };
    handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|found| found.is_file()))
}

/// Without this, a power cut after the rename can leave an empty file in place of the earlier one.
fn sync(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| match error.kind() {
        // Some network and virtual file systems cannot.
        io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput => Ok(()),
        _ => Err(error),
    })
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file that `path` leads to, so that a link is written through and not replaced.
fn resolve(path: &Path) -> Result<PathBuf, Cause> {
    if path.exists() {
        return if path.is_file() { Ok(fs::canonicalize(path)?) } else { Err(Cause::NotAFile) };
    }
    let folder = folder_of(path);
    if !folder.is_dir() {
        return Err(Cause::NoFolder(folder.to_owned()));
    }
    Ok(fs::canonicalize(folder)?.join(path.file_name().ok_or(Cause::NotAFile)?))
}
