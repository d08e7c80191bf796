//! Points in the plane or in space, from a file or from arrays.

use std::path::Path;

use suffstat_io::{PointOptions, read_points};

use crate::{
    array::Array,
    error::{Error, Result, bad_data},
    message::Message,
    origin::Origin,
};

/// 2-D or 3-D points, with whatever was measured at them.
#[derive(Clone, Debug)]
pub struct PointInput {
    pub(super) origin: Origin,
    /// One for each dimension.
    pub(super) coordinate_names: Vec<String>,
    /// Point after point, as are the normals.
    pub(super) coordinates: Vec<f64>,
    pub(super) normals: Option<Vec<f64>>,
    pub(super) noise_stds: Option<Vec<f64>>,
    pub(super) values: Option<Vec<f64>>,
    /// Where the file says that the sensor was.
    pub(super) viewpoint: Option<[f64; 3]>,
    /// Whether the file has a default in place of that.
    pub(super) assumed_viewpoint: bool,
    /// Each point's data row.
    pub(super) rows: Vec<usize>,
    pub(super) notes: Vec<Message>,
}

pub(super) fn vectors<const D: usize>(flat: &[f64]) -> &[[f64; D]] {
    flat.as_chunks().0
}

impl PointInput {
    /// Reads a table, or an `.xyz`, `.npy`, `.ply`, `.pcd` or `.obj` file.
    ///
    /// # Errors
    /// The file is unreadable or damaged, or its columns are ambiguous.
    pub fn read(path: &Path, options: &PointOptions) -> Result<Self, Error> {
        let points = read_points(path, options)?;
        Ok(Self {
            origin: Origin::file(path),
            notes: Message::of_reading(&points.messages),
            coordinate_names: points.coordinate_names,
            coordinates: points.coordinates,
            normals: points.normals,
            noise_stds: points.noise_stds,
            values: points.values,
            viewpoint: points.viewpoint,
            assumed_viewpoint: points.assumed_viewpoint,
            rows: points.rows,
        })
    }

    /// Points of shape N × 2 or N × 3.
    ///
    /// # Errors
    /// Another shape.
    pub fn of_array(points: Array) -> Result<Self, Error> {
        let [count, dimension @ 2..=3] = points.shape[..] else {
            return Err(bad_data![format!(
                "points have the shape N×2 or N×3, not {:?}",
                points.shape
            )]);
        };
        Ok(Self {
            origin: Origin::default(),
            notes: Vec::new(),
            coordinate_names: ["x", "y", "z"][..dimension]
                .iter()
                .map(|&name| name.into())
                .collect(),
            coordinates: points.values,
            normals: None,
            noise_stds: None,
            values: None,
            viewpoint: None,
            assumed_viewpoint: false,
            rows: (0..count).collect(),
        })
    }

    /// Adds an outward normal of any length at each point; zero where there is none.
    ///
    /// # Errors
    /// They do not have the shape of the points.
    pub fn normals(self, normals: Array) -> Result<Self, Error> {
        let shape = [self.rows.len(), self.dimension()];
        Ok(Self { normals: Some(shaped("normals", normals, &shape)?), ..self })
    }

    /// Adds the standard deviation of each point's noise.
    ///
    /// # Errors
    /// There is not one for each point.
    pub fn noise_stds(self, stds: Array) -> Result<Self, Error> {
        Ok(Self { noise_stds: Some(shaped("noise stds", stds, &[self.rows.len()])?), ..self })
    }

    /// Adds the value of a field at each point, for a level set.
    ///
    /// # Errors
    /// There is not one for each point.
    pub fn values(self, values: Array) -> Result<Self, Error> {
        Ok(Self { values: Some(shaped("values", values, &[self.rows.len()])?), ..self })
    }

    /// 2 or 3.
    pub fn dimension(&self) -> usize {
        self.coordinate_names.len()
    }
}

fn shaped(what: &str, array: Array, shape: &[usize]) -> Result<Vec<f64>> {
    if array.shape != shape {
        return Err(bad_data![format!(
            "the {what} need the shape {shape:?}, not {:?}",
            array.shape
        )]);
    }
    Ok(array.values)
}
