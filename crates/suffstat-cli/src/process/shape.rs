//! What differs between a 2-D and a 3-D surface: tracing, writing and drawing it.

use std::path::Path;

use anyhow::Result;
use suffstat::gpis::{Contact, Contour, Mesh, Surface};
use suffstat_io::{Column, MeshData, Outputs, Points};

use super::observations::vectors;
use crate::{
    flags,
    plot::{ContourFigure, ContourLine, Format, MeshFigure, std_colours},
    report::{count, figure},
};

/// Half the width of a 95% band, in standard deviations.
const BAND: f64 = 1.96;

/// All that a picture shows beside the shape itself.
pub(super) struct Drawing<'a, const D: usize> {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) surface: &'a Surface<D>,
    pub(super) points: &'a Points,
    pub(super) kept: &'a [Contact<D>],
    pub(super) suggestions: &'a [[f64; D]],
}

impl<const D: usize> Drawing<'_, D> {
    fn kept_points(&self) -> Vec<[f64; D]> {
        self.kept.iter().map(|contact| contact.point).collect()
    }
}

/// How finely to trace a surface, and how much of it.
#[derive(Clone, Copy)]
pub(super) struct Tracing {
    pub(super) resolution: Option<usize>,
    pub(super) max_std: Option<f64>,
    pub(super) whole: bool,
}

pub(super) trait Shape<const D: usize>: Sized {
    const EXTENSIONS: &[&str];
    fn trace(surface: &Surface<D>, tracing: Tracing) -> Result<Self>;
    fn vertex_count(&self) -> usize;
    fn describe(&self) -> String;
    fn write(&self, outputs: &mut Outputs, path: &Path, drawing: &Drawing<D>) -> Result<()>;
    fn draw(&self, drawing: &Drawing<D>, format: Format) -> Result<Vec<u8>>;
}

fn std_range<'a>(stds: impl Iterator<Item = &'a f64>) -> String {
    let range = stds.map(|&std| [std; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    range.map_or_else(String::new, |[least, most]| {
        format!(", std from {} to {}", figure(least), figure(most))
    })
}

impl Shape<2> for Vec<Contour> {
    const EXTENSIONS: &[&str] = &["csv", "svg"];

    fn trace(surface: &Surface<2>, Tracing { resolution, max_std, .. }: Tracing) -> Result<Self> {
        Ok(surface
            .contours(resolution)?
            .iter()
            .flat_map(|contour| contour.trimmed(max_std.unwrap_or(f64::INFINITY)))
            .collect())
    }

    fn vertex_count(&self) -> usize {
        self.iter().map(|contour| contour.points().len()).sum()
    }

    fn describe(&self) -> String {
        let closed = self.iter().filter(|contour| contour.is_closed()).count();
        format!(
            "{closed} closed and {} open contours{}",
            self.len() - closed,
            std_range(self.iter().flat_map(Contour::stds))
        )
    }

    fn write(&self, outputs: &mut Outputs, path: &Path, drawing: &Drawing<2>) -> Result<()> {
        if flags::extension(path) == "svg" {
            return Ok(outputs.bytes(path, &self.draw(drawing, Format::Svg)?)?);
        }
        let numbers: Vec<f64> = self
            .iter()
            .enumerate()
            .flat_map(|(number, contour)| contour.stds().iter().map(move |_| number as f64))
            .collect();
        let [x, y]: [Vec<f64>; 2] = [0, 1]
            .map(|axis| self.iter().flat_map(Contour::points).map(|point| point[axis]).collect());
        let stds: Vec<f64> = self.iter().flat_map(Contour::stds).copied().collect();
        Ok(outputs.csv(
            path,
            &[("contour", &numbers), ("x", &x), ("y", &y), ("std", &stds)]
                .map(|(name, values)| Column::numbers(name, values)),
        )?)
    }

    fn draw(&self, drawing: &Drawing<2>, format: Format) -> Result<Vec<u8>> {
        let half_widths = |contour: &Contour| -> Result<Vec<f64>> {
            let readings = drawing.surface.query_all(contour.points())?;
            Ok(readings
                .iter()
                .map(|reading| BAND * reading.std / reading.gradient[0].hypot(reading.gradient[1]))
                .collect())
        };
        let half_widths = self.iter().map(half_widths).collect::<Result<Vec<_>>>()?;
        let lines = self.iter().zip(&half_widths).map(|(contour, half_widths)| ContourLine {
            points: contour.points(),
            stds: contour.stds(),
            half_widths,
        });
        let figure = ContourFigure {
            title: &drawing.title,
            subtitle: &drawing.subtitle,
            axis_names: [0, 1].map(|axis| &*drawing.points.coordinate_names[axis]),
            contours: lines.collect(),
            points: vectors(&drawing.points.coordinates),
            kept: &drawing.kept_points(),
            kept_normals: &drawing
                .kept
                .iter()
                .map(|contact| contact.normal)
                .collect::<Option<Vec<_>>>()
                .unwrap_or_default(),
            suggestions: drawing.suggestions,
        };
        figure.render(format)
    }
}

impl Shape<3> for Mesh {
    const EXTENSIONS: &[&str] = &["ply", "obj", "stl"];

    fn trace(
        surface: &Surface<3>,
        Tracing { resolution, max_std, whole }: Tracing,
    ) -> Result<Self> {
        let mesh = if whole { surface.whole_mesh(resolution) } else { surface.mesh(resolution) }?;
        Ok(match max_std {
            Some(max_std) => mesh.trimmed(max_std),
            None => mesh,
        })
    }

    fn vertex_count(&self) -> usize {
        self.vertices().len()
    }

    fn describe(&self) -> String {
        format!(
            "{}, {} vertices and {} triangles{}",
            if self.is_closed() { "closed" } else { "open" },
            count(self.vertex_count()),
            count(self.triangles().len()),
            std_range(self.stds().iter())
        )
    }

    fn write(&self, outputs: &mut Outputs, path: &Path, _: &Drawing<3>) -> Result<()> {
        let colours = &std_colours(self.stds());
        Ok(outputs.mesh(
            path,
            MeshData::new(self.vertices(), self.triangles()).stds(self.stds()).colours(colours),
        )?)
    }

    fn draw(&self, drawing: &Drawing<3>, format: Format) -> Result<Vec<u8>> {
        let figure = MeshFigure {
            title: &drawing.title,
            subtitle: &drawing.subtitle,
            vertices: self.vertices(),
            triangles: self.triangles(),
            stds: self.stds(),
            contacts: &drawing.kept_points(),
            suggestions: drawing.suggestions,
        };
        figure.render(format)
    }
}
