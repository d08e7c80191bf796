//! Points in the plane or in space, from a file or from arrays.

use std::{collections::HashMap, path::Path};

use suffstat::gpis::{Contact, Pose};
use suffstat_io::{PointOptions, Points, WrittenPose, read_points};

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
    /// Where each point's ray began; NaN for the points of a frame that does not say.
    pub(super) ray_origins: Option<Vec<f64>>,
    pub(super) hits: Option<Vec<bool>>,
    pub(super) groups: Option<Vec<Option<u32>>>,
    pub(super) noise_stds: Option<Vec<f64>>,
    /// Estimated from a depth image. A stated noise overrules them.
    pub(super) likely_noise_stds: Option<Vec<f64>>,
    pub(super) values: Option<Vec<f64>>,
    /// The inputs that were joined, in the order of their points.
    pub(super) frames: Vec<Frame>,
    /// The pixels of depth images that were left out, because they hang between two surfaces.
    pub(super) mixed_pixels: usize,
    /// Each point's data row, or pixel, in its own frame.
    pub(super) rows: Vec<usize>,
    pub(super) notes: Vec<Message>,
}

/// The points of one file or array.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub(super) point_count: usize,
    /// In the frame's own coordinates.
    pub(super) viewpoint: Viewpoint,
    /// By which its points have been moved.
    pub(super) pose: Option<Pose<3>>,
}

/// Where a file says that the sensor was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Viewpoint {
    Unknown,
    /// At the origin, which writers also leave when they do not know.
    Assumed,
    Stated(Pose<3>),
}

pub(super) fn vectors<const D: usize>(flat: &[f64]) -> &[[f64; D]] {
    flat.as_chunks().0
}

impl PointInput {
    /// Reads a table, an array or a cloud, in any format of [`read_points`].
    ///
    /// # Errors
    /// The file is unreadable or damaged, or its columns are ambiguous.
    pub fn read(path: &Path, options: &PointOptions) -> Result<Self, Error> {
        Ok(Self::of_file(path, read_points(path, options)?))
    }

    /// Reads points of this dimension that are only places, such as those of a query or of
    /// [free space](crate::SurfaceOptions::free_space). Any columns of rays are passed over.
    ///
    /// # Errors
    /// Those of [`read`](Self::read).
    pub fn read_places(path: &Path, dimension: usize) -> Result<Self, Error> {
        Self::read(path, &place_columns(dimension))
    }

    pub(super) fn of_file(path: &Path, points: Points) -> Self {
        let viewpoint = match points.viewpoint {
            Some(WrittenPose::Quaternion { translation, quaternion }) => {
                // A writer that knows only the position may leave zeros for the rest.
                Viewpoint::Stated(
                    Pose::of_quaternion(translation, quaternion)
                        .unwrap_or(Pose::shift(translation)),
                )
            }
            None if points.assumed_viewpoint => Viewpoint::Assumed,
            _ => Viewpoint::Unknown,
        };
        Self {
            origin: Origin::file(path),
            notes: points.notes,
            coordinate_names: points.coordinate_names,
            coordinates: points.coordinates,
            normals: points.normals,
            ray_origins: points.origins,
            hits: points.hits,
            groups: points.groups,
            noise_stds: points.noise_stds,
            likely_noise_stds: None,
            mixed_pixels: 0,
            values: points.values,
            frames: vec![Frame { point_count: points.rows.len(), viewpoint, pose: None }],
            rows: points.rows,
        }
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
            coordinate_names: ["x", "y", "z"].map(String::from)[..dimension].into(),
            coordinates: points.values,
            frames: vec![Frame { point_count: count, viewpoint: Viewpoint::Unknown, pose: None }],
            rows: (0..count).collect(),
            origin: Origin::default(),
            notes: Vec::new(),
            normals: None,
            noise_stds: None,
            likely_noise_stds: None,
            mixed_pixels: 0,
            values: None,
            ray_origins: None,
            hits: None,
            groups: None,
        })
    }

    /// Adds an outward normal of any length at each point; zero or NaN where there is none.
    ///
    /// # Errors
    /// They do not have the shape of the points.
    pub fn normals(self, normals: Array) -> Result<Self, Error> {
        let shape = [self.rows.len(), self.dimension()];
        let mut normals = shaped("normals", normals, &shape)?;
        let missing =
            normals.chunks_mut(shape[1]).filter(|normal| normal.iter().all(|x| x.is_nan()));
        missing.for_each(|normal| normal.fill(0.0));
        Ok(Self { normals: Some(normals), ..self })
    }

    /// Adds where each point's ray began: one origin for each point, or one for all.
    ///
    /// # Errors
    /// They have neither the shape of the points nor that of one point, or one is not finite.
    pub fn origins(self, origins: Array) -> Result<Self, Error> {
        let (count, dimension) = (self.rows.len(), self.dimension());
        let origins = match origins.shape == [dimension] {
            true => origins.values.repeat(count),
            false => shaped("origins", origins, &[count, dimension])?,
        };
        if let Some(index) = origins.iter().position(|coordinate| !coordinate.is_finite()) {
            let row = index / dimension;
            return Err(bad_data![format!(
                "the origin in row {row} is not finite; fill it in, or remove the row"
            )]);
        }
        Ok(Self { ray_origins: Some(origins), ..self })
    }

    /// Adds whether each ray hit: 1, or 0 if its point is where it ended in free space.
    ///
    /// # Errors
    /// There is not one for each point, or one is neither 0 nor 1.
    pub fn hits(self, hits: Array) -> Result<Self, Error> {
        let hits = shaped("hits", hits, &[self.rows.len()])?;
        if let Some(row) = hits.iter().position(|&hit| hit != 0.0 && hit != 1.0) {
            return Err(bad_data![format!(
                "the hit in row {row} is {}; give 1 for a hit and 0 for a miss",
                hits[row]
            )]);
        }
        Ok(Self { hits: Some(hits.iter().map(|&hit| hit == 1.0).collect()), ..self })
    }

    /// Adds each point's group: a number that readings taken together share, or NaN for none.
    ///
    /// # Errors
    /// There is not one for each point.
    pub fn groups(self, labels: Array) -> Result<Self, Error> {
        let mut numbers = HashMap::new();
        let number = |label: f64| {
            let next = numbers.len() as u32;
            (!label.is_nan()).then(|| *numbers.entry(label.to_bits()).or_insert(next))
        };
        let groups = shaped("groups", labels, &[self.rows.len()])?.into_iter().map(number);
        Ok(Self { groups: Some(groups.collect()), ..self })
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

    pub(super) fn check_dimension<const D: usize>(&self) -> Result<()> {
        match self.dimension() {
            own if own == D => Ok(()),
            own => self
                .origin
                .blame(Err(bad_data![format!("the map is {D}-D, but the points are {own}-D")])),
        }
    }

    /// The places of the points of one of the inputs that were joined.
    pub(super) fn points_of(&self, frame: usize) -> std::ops::Range<usize> {
        let start = self.frames[..frame].iter().map(|frame| frame.point_count).sum();
        start..start + self.frames[frame].point_count
    }

    pub(super) fn is_hit(&self, index: usize) -> bool {
        self.hits.as_ref().is_none_or(|hits| hits[index])
    }

    /// A point as it was given, with the `origin` of its ray.
    pub(super) fn contact<const D: usize>(
        &self,
        index: usize,
        origin: Option<[f64; D]>,
    ) -> Contact<D> {
        let mut contact = Contact::without_normal(vectors(&self.coordinates)[index]);
        contact.normal = self
            .normals
            .as_deref()
            .map(|normals| vectors(normals)[index])
            .filter(|&normal| normal != [0.0; D]);
        contact.origin = origin.filter(|&origin| origin != contact.point);
        contact.noise_std = self.noise_stds.as_ref().map(|stds| stds[index]);
        contact.group = self.groups.as_ref().and_then(|groups| groups[index]);
        contact
    }
}

pub(super) fn place_columns(dimension: usize) -> PointOptions {
    let (origins, hit) = (vec!["none".into()], Some("none".into()));
    PointOptions { dimension: Some(dimension), origins, hit, ..Default::default() }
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
