//! Where each point's ray began, and which rays found a surface.

use suffstat::gpis::{Ray, geometry::vector::resized};

use super::{
    no_return,
    options::SurfaceOptions,
    points::{Frame, PointInput, Viewpoint, vectors},
    poses::map_vectors,
};
use crate::{
    error::{Result, bad_data},
    message::{Message, Setting, message},
    report::count,
};

/// The input's points, sorted by what each one shows.
pub(super) struct Rays<const D: usize> {
    /// For each point. `None` where it is unknown, or the ray has no length.
    pub(super) origins: Vec<Option<[f64; D]>>,
    /// The points that lie on a surface, by their place in the input.
    pub(super) hits: Vec<usize>,
    pub(super) misses: Vec<Ray<D>>,
    /// The place of each in the input.
    pub(super) miss_indices: Vec<usize>,
    /// The beams that did not come back.
    pub(super) no_returns: usize,
    /// The ends of the misses that have no origin.
    pub(super) free_points: Vec<[f64; D]>,
}

impl<const D: usize> Rays<D> {
    pub(super) fn new(
        points: &PointInput,
        options: &SurfaceOptions,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let ends = vectors::<D>(&points.coordinates);
        let mut origins = origins(points, options, notes);
        let is_lost = no_return::find(points, &origins, &mut None, notes);
        let empty: Vec<_> =
            (0..ends.len()).filter(|&i| origins[i] == Some(ends[i]) && !is_lost[i]).collect();
        if let Some(&first) = empty.first() {
            notes.push(message![format!(
                "{} ray(s) have no length, first data row {}; their points are used without a ray",
                count(empty.len()),
                points.rows[first]
            )]);
        }
        empty.into_iter().for_each(|index| origins[index] = None);

        let mut rays = Self {
            origins,
            hits: Vec::new(),
            misses: Vec::new(),
            miss_indices: Vec::new(),
            no_returns: 0,
            free_points: Vec::new(),
        };
        for (index, &end) in ends.iter().enumerate() {
            match (points.is_hit(index), rays.origins[index]) {
                _ if is_lost[index] => rays.no_returns += 1,
                (true, _) => rays.hits.push(index),
                (false, Some(origin)) => {
                    rays.misses.push(Ray::new(origin, end));
                    rays.miss_indices.push(index);
                }
                (false, None) => rays.free_points.push(end),
            }
        }
        if rays.no_returns == ends.len() && !ends.is_empty() {
            return points
                .origin
                .blame(Err(bad_data!["no point is finite, so there is no surface to fit"]));
        }
        if rays.hits.is_empty() && !ends.is_empty() {
            return points.origin.blame(Err(bad_data![
                "every ray is a miss, so there is no surface to fit; mark a hit with 1 and a miss with 0"
            ]));
        }
        if !rays.free_points.is_empty() {
            notes.push(message![
                format!(
                    "{} miss(es) have no origin, so only their ends are taken to be free; give ",
                    count(rays.free_points.len())
                ),
                Setting::Reading(suffstat_io::ReadOption::Origins),
                " or ",
                Setting::Viewpoint,
            ]);
        }
        Ok(rays)
    }
}

/// The given viewpoint, or else the point's own origin, or else its frame's.
pub(super) fn origins<const D: usize>(
    points: &PointInput,
    options: &SurfaceOptions,
    notes: &mut Vec<Message>,
) -> Vec<Option<[f64; D]>> {
    let mut origins = Vec::with_capacity(points.rows.len());
    for frame in &points.frames {
        origins.extend(std::iter::repeat_n(sensor(frame, options), frame.point_count));
    }
    match &points.ray_origins {
        Some(_) if options.viewpoint.is_some() => {
            notes.push(message![Setting::Viewpoint, " replaces the input's own origins"]);
        }
        Some(own) => {
            let known = origins.iter_mut().zip(vectors(own)).filter(|(_, own)| !own[0].is_nan());
            known.for_each(|(origin, &own)| *origin = Some(own));
        }
        None => {}
    }
    origins
}

/// Where a frame's sensor was, in the world.
fn sensor<const D: usize>(frame: &Frame, options: &SurfaceOptions) -> Option<[f64; D]> {
    let mut position = match (&options.viewpoint, frame.viewpoint) {
        (Some(given), _) => *given.first_chunk()?,
        _ if options.no_viewpoint => return None,
        (None, Viewpoint::Stated(stated)) => resized(stated.translation()),
        (None, Viewpoint::Assumed | Viewpoint::Unknown) => frame.pose.map(|_| [0.0; D])?,
    };
    if let Some(pose) = frame.pose {
        map_vectors(&mut position, D, |point| pose.apply(point));
    }
    Some(position)
}
