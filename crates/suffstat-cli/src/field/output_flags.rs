//! The flags that write a choice of samples.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{Error, Files, Kept, Report, Selection, extension};

use crate::{flags, printing};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputFlags {
    /// Write the kept samples: .csv (or - for standard output) or .parquet to read, .suff (compact) or .json for `suffstat restore`, .ply, .obj or .stl for a mesh of triangles; may be repeated
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(Kept::EXTENSIONS))]
    output: Vec<PathBuf>,
    /// Draw the data, the kept samples, the reconstruction and its uncertainty (.png or .svg)
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::PICTURE_EXTENSIONS))]
    plot: Option<PathBuf>,
}

impl OutputFlags {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().chain(&self.plot)
    }

    pub(super) fn is_for_restore(&self) -> bool {
        self.output.iter().any(|path| ["json", "suff"].contains(&&*extension(path)))
    }

    /// The selection's report, with the size of any `.suff` file.
    pub(super) fn report(&self, selection: &Selection) -> Result<Report, Error> {
        match self.output.iter().any(|path| extension(path) == "suff") {
            true => selection.report_with_bytes(),
            false => Ok(selection.report().clone()),
        }
    }

    pub(super) fn finish(&self, selection: &Selection) -> Result<Report, Error> {
        printing::finish(&self.report(selection)?, self.paths(), |files| {
            self.save(files, selection)
        })
    }

    pub(super) fn save(&self, files: &mut Files, selection: &Selection) -> Result<(), Error> {
        self.output.iter().try_for_each(|path| selection.kept().save(files, path))?;
        self.plot.iter().try_for_each(|path| files.picture(path, |format| selection.plot(format)))
    }
}
