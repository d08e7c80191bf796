//! From a file of points to what a surface observes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use suffstat::gpis::{Cloud, Contact, Surface, SurfaceBuilder};
use suffstat_io::{PointOptions, Points, read_points};

use crate::{
    flags::{self, Usage},
    report,
};

#[derive(Args)]
pub(super) struct PointFlags {
    /// Points, with or without outward normals: x,y[,z][,nx,ny[,nz]] in a table, .xyz, .npy, .ply, .pcd or .obj
    #[arg(value_name = "POINTS")]
    pub(super) input: PathBuf,
    /// The coordinate columns, by name or number
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    coords: Vec<String>,
    /// The columns of the outward normal
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    normals: Vec<String>,
    /// A column with each point's noise, as a standard deviation
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    noise_column: Option<String>,
    /// The points are the centres of a ball tip of this radius
    #[arg(long, value_name = "R", value_parser = flags::non_negative, allow_negative_numbers = true, help_heading = "Input")]
    probe_radius: Option<f64>,
    /// Where the sensor was, to orient estimated normals
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',', value_parser = flags::finite, allow_hyphen_values = true, help_heading = "Input")]
    viewpoint: Vec<f64>,
    /// Ignore the viewpoint in a .pcd file
    #[arg(long, conflicts_with = "viewpoint", help_heading = "Input")]
    no_viewpoint: bool,
    /// Points known to be outside, such as the probe's path
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    free_space: Option<PathBuf>,
    /// The points measure a field in this column; the surface is its level set
    #[arg(long, value_name = "COLUMN", requires = "level", conflicts_with_all = ["normals", "probe_radius", "viewpoint"], help_heading = "Input")]
    value: Option<String>,
    /// The level of that set; inside is where the field is lower
    #[arg(long, value_name = "V", requires = "value", value_parser = flags::finite, allow_negative_numbers = true, help_heading = "Input")]
    level: Option<f64>,
}

pub(super) struct Observations<'a, const D: usize> {
    /// One for each sample of the surface, measured points included.
    pub(super) contacts: Vec<Contact<D>>,
    /// The data row that each one stands for.
    pub(super) rows: Vec<usize>,
    points: &'a Points,
    level: Option<f64>,
    outside: Vec<[f64; D]>,
}

pub(super) fn vectors<const D: usize>(flat: &[f64]) -> &[[f64; D]] {
    flat.as_chunks().0
}

pub(super) fn read_noting(path: &Path, options: &PointOptions) -> Result<Points> {
    let points = read_points(path, options)?;
    points.notes.iter().for_each(report::note);
    Ok(points)
}

impl PointFlags {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.input].into_iter().chain(&self.free_space)
    }

    pub(super) fn read(&self) -> Result<Points> {
        let mut options = PointOptions::default().coords(&self.coords).normals(&self.normals);
        if let Some(column) = &self.noise_column {
            options = options.noise_column(column);
        }
        if let Some(column) = &self.value {
            options = options.value_column(column);
        }
        read_noting(&self.input, &options)
    }

    /// Writers leave a PCD's viewpoint at the origin also when they do not know it.
    fn viewpoint_in<const D: usize>(&self, points: &Points) -> Option<[f64; D]> {
        if self.no_viewpoint || points.assumed_viewpoint && points.normals.is_some() {
            return None;
        }
        if points.assumed_viewpoint {
            report::note(
                "took the sensor to be at the origin, as the file says; if it was not, give --viewpoint or --no-viewpoint",
            );
            return Some([0.0; D]);
        }
        points.viewpoint?.first_chunk().copied()
    }

    pub(super) fn observations<'a, const D: usize>(
        &self,
        points: &'a Points,
    ) -> Result<Observations<'a, D>> {
        let free_space = self
            .free_space
            .as_ref()
            .map(|path| read_noting(path, &PointOptions::default().dimension(D)))
            .transpose()?;
        let outside =
            free_space.map_or_else(Vec::new, |points| vectors(&points.coordinates).to_vec());
        if self.level.is_some() {
            let contacts =
                vectors(&points.coordinates).iter().copied().map(Contact::without_normal).collect();
            return Ok(Observations {
                contacts,
                rows: points.rows.clone(),
                points,
                level: self.level,
                outside,
            });
        }

        let mut cloud = Cloud::new(vectors::<D>(&points.coordinates));
        if let Some(normals) = &points.normals {
            cloud = cloud.normals(vectors(normals));
        }
        if let Some(noise_stds) = &points.noise_stds {
            cloud = cloud.noise_stds(noise_stds);
        }
        if let Some(radius) = self.probe_radius {
            cloud = cloud.probe_radius(radius);
        }
        if !self.viewpoint.is_empty() {
            cloud = cloud.viewpoint(self.viewpoint[..].try_into().map_err(|_| {
                Usage(format!("the points are {D}-D, so --viewpoint takes {D} numbers"))
            })?);
        } else if let Some(viewpoint) = self.viewpoint_in(points) {
            cloud = cloud.viewpoint(viewpoint);
        }
        let found = cloud.contacts().with_context(|| self.input.display().to_string())?;
        found.notes().iter().for_each(report::note);
        let rows = found.indices().iter().map(|&index| points.rows[index]).collect();
        Ok(Observations { contacts: found.contacts().to_vec(), rows, points, level: None, outside })
    }
}

impl<const D: usize> Observations<'_, D> {
    pub(super) fn builder(&self) -> SurfaceBuilder<'_, D> {
        let builder = Surface::builder().outside(&self.outside);
        let (Some(values), Some(level)) = (&self.points.values, self.level) else {
            return builder.contacts(&self.contacts);
        };
        let builder = builder.measured(vectors(&self.points.coordinates), values, level);
        match &self.points.noise_stds {
            Some(noise_stds) => builder.measured_noise_stds(noise_stds),
            None => builder,
        }
    }
}
