//! The picture of a surface and its contacts.

use suffstat::gpis::{Contour, Mesh, Surface};
use suffstat_plot::{ContourFigure, ContourLine, Format, MapFigure, MeshFigure};

use super::{
    model::{AnyRecord, SurfaceModel},
    occupancy::OccupancyGrid,
    points::{PointInput, vectors},
    shape::Shape,
};
use crate::{
    array::{Array, Columns},
    error::{Error, Result, usage},
};

/// Half the width of a 95% band, in standard deviations.
const BAND: f64 = 1.96;
/// With more contours than this, or more rays, bands and markers would bury the walls.
const MOST_OUTLINES: usize = 12;
const MOST_OUTLINE_RAYS: usize = 1000;
/// More normals than this merge into a fur.
const MOST_NORMALS: usize = 1000;

/// All that a picture shows beside the shape and the kept contacts. Vectors lie one after another.
#[derive(Clone, Debug)]
pub(super) struct Drawing {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) points: PointInput,
    /// One for each ray, whether its contact was kept or not.
    pub(super) ray_origins: Vec<f64>,
    pub(super) suggestions: Vec<f64>,
}

impl SurfaceModel {
    /// Draws a shape that was [traced](Self::trace) from it, without the contacts.
    ///
    /// # Errors
    /// The picture cannot be encoded.
    pub fn plot(&self, shape: &Shape, format: Format) -> Result<Vec<u8>, Error> {
        let drawing = Drawing {
            title: "A surface and its uncertainty".into(),
            subtitle: shape.describe(),
            points: PointInput::of_array(Array::new(vec![0, self.dimension()], Vec::new())?)?,

            ray_origins: Vec::new(),
            suggestions: Vec::new(),
        };
        drawing.render(self, shape, &Columns::default(), format)
    }
}

impl Drawing {
    pub(super) fn render(
        &self,
        model: &SurfaceModel,
        shape: &Shape,
        kept: &Columns,
        format: Format,
    ) -> Result<Vec<u8>> {
        let points = &kept.vectors("");
        match (shape, &*model.0) {
            (Shape::Mesh(mesh), _) => {
                self.mesh(mesh, vectors(points), vectors(&model.obstacles()), format)
            }
            (Shape::Contours(contours), AnyRecord::Planar(record)) => {
                self.planar(&record.surface, contours, vectors(points), &kept.vectors("n"), format)
            }
            (Shape::Contours(_), AnyRecord::Spatial(_)) => {
                Err(usage!["only a 2-D surface has contours"])
            }
        }
    }

    /// A few outlines with their bands and contacts, or else a map.
    fn planar(
        &self,
        surface: &Surface<2>,
        contours: &[Contour],
        kept: &[[f64; 2]],
        normals: &[f64],
        format: Format,
    ) -> Result<Vec<u8>> {
        let rays = vectors::<2>(&self.ray_origins).len();
        match contours.len() > MOST_OUTLINES || rays > MOST_OUTLINE_RAYS {
            true => self.map(surface, contours, kept, format),
            false => self.outlines(surface, contours, kept, normals, format),
        }
    }

    fn axis_names(&self) -> [&str; 2] {
        [0, 1].map(|axis| &*self.points.coordinate_names[axis])
    }

    fn map(
        &self,
        surface: &Surface<2>,
        contours: &[Contour],
        kept: &[[f64; 2]],
        format: Format,
    ) -> Result<Vec<u8>> {
        let walls: Vec<_> = contours.iter().map(Contour::points).collect();
        let (sensors, suggestions) = (vectors(&self.ray_origins), vectors(&self.suggestions));
        let obstacles = &surface.obstacles();
        let shown = [&walls.concat(), &obstacles[..], kept, sensors, suggestions].concat();
        let OccupancyGrid { corners, columns, cells } = OccupancyGrid::around(&shown, surface);
        let figure = MapFigure {
            title: &self.title,
            subtitle: &self.subtitle,
            axis_names: self.axis_names(),
            corners,
            columns,
            cells: &cells,
            walls: &walls,
            obstacles,
            sensors,
            suggestions,
        };
        Ok(figure.render(format)?)
    }

    fn outlines(
        &self,
        surface: &Surface<2>,
        contours: &[Contour],
        kept: &[[f64; 2]],
        normals: &[f64],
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
        let lines = (contours.iter().zip(&half_widths)).map(|(line, half_widths)| ContourLine {
            points: line.points(),
            stds: line.stds(),
            half_widths,
        });
        let shows_normals =
            kept.len() <= MOST_NORMALS && normals.iter().all(|component| !component.is_nan());
        let figure = ContourFigure {
            title: &self.title,
            subtitle: &self.subtitle,
            axis_names: self.axis_names(),
            contours: lines.collect(),
            points: vectors(&self.points.coordinates),
            kept,
            obstacles: &surface.obstacles(),
            kept_normals: if shows_normals { vectors(normals) } else { &[] },
            suggestions: vectors(&self.suggestions),
        };
        Ok(figure.render(format)?)
    }

    fn mesh(
        &self,
        mesh: &Mesh,
        contacts: &[[f64; 3]],
        obstacles: &[[f64; 3]],
        format: Format,
    ) -> Result<Vec<u8>> {
        let figure = MeshFigure {
            title: &self.title,
            subtitle: &self.subtitle,
            vertices: mesh.vertices(),
            triangles: mesh.triangles(),
            stds: mesh.stds(),
            contacts,
            obstacles,
            suggestions: vectors(&self.suggestions),
        };
        Ok(figure.render(format)?)
    }
}
