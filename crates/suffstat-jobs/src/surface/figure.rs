//! The picture of a surface and its contacts.

use suffstat::gpis::{Contour, Mesh, Surface};
use suffstat_plot::{ContourFigure, ContourLine, Format, MeshFigure};

use super::points::{PointInput, vectors};
use crate::error::Result;

/// Half the width of a 95% band, in standard deviations.
const BAND: f64 = 1.96;

/// All that a picture shows beside the shape itself. Vectors lie one after another.
#[derive(Clone, Debug)]
pub(super) struct Drawing {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) points: PointInput,
    pub(super) kept: Vec<f64>,
    /// NaN for a contact that has none.
    pub(super) kept_normals: Vec<f64>,
    pub(super) suggestions: Vec<f64>,
}

impl Drawing {
    pub(super) fn contours(
        &self,
        surface: &Surface<2>,
        contours: &[Contour],
        format: Format,
    ) -> Result<Vec<u8>> {
        let half_widths = |contour: &Contour| -> Result<Vec<f64>> {
            let readings = surface.query_all(contour.points())?;
            Ok(readings
                .iter()
                .map(|reading| BAND * reading.std / reading.gradient[0].hypot(reading.gradient[1]))
                .collect())
        };
        let half_widths = contours.iter().map(half_widths).collect::<Result<Vec<_>>>()?;
        let lines = (contours.iter().zip(&half_widths))
            .map(|(contour, widths)| ContourLine::new(contour.points(), contour.stds(), widths));
        let all_have_normals = self.kept_normals.iter().all(|component| !component.is_nan());
        let axis_names = [0, 1].map(|axis| &*self.points.coordinate_names[axis]);
        let figure = ContourFigure::new(axis_names, lines.collect())
            .title(&self.title)
            .subtitle(&self.subtitle)
            .points(vectors(&self.points.coordinates))
            .kept(vectors(&self.kept))
            .kept_normals(if all_have_normals { vectors(&self.kept_normals) } else { &[] })
            .suggestions(vectors(&self.suggestions));
        Ok(figure.render(format)?)
    }

    pub(super) fn mesh(&self, mesh: &Mesh, format: Format) -> Result<Vec<u8>> {
        let figure = MeshFigure::new(mesh.vertices(), mesh.triangles(), mesh.stds())
            .title(&self.title)
            .subtitle(&self.subtitle)
            .contacts(vectors(&self.kept))
            .suggestions(vectors(&self.suggestions));
        Ok(figure.render(format)?)
    }
}
