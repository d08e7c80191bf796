//! Where some points lie in a map.

use std::{path::Path, sync::Arc};

use serde_json::json;
use suffstat::{
    gpis::{self, Contact, Location, MeshMap, Pose, geometry::Start},
    info::Observer,
};

use super::{
    model::{AnyRecord, SurfaceModel},
    no_return::has_returned,
    points::{PointInput, vectors},
    poses::{Poses, matrices, push_poses},
};
use crate::{
    array::{Array, Columns},
    checks::{Range, in_range},
    error::{Error, Result, bad_data, noting},
    files::Files,
    given::set_given,
    message::{Message, Setting, message},
    report::{Report, count, figure},
};

/// What points are located in. Clones are cheap.
#[derive(Clone, Debug)]
pub enum Map {
    /// A fitted surface, or a live map's.
    Surface(SurfaceModel),
    /// A known part.
    Mesh(Arc<MeshMap>),
}

impl Map {
    /// From V × 3 vertices, and F × 3 indices of them.
    ///
    /// # Errors
    /// Other shapes, an index that is no vertex's, or no face with any area.
    pub fn of_mesh(vertices: &Array, faces: &Array) -> Result<Self, Error> {
        let ([_, 3], [_, 3]) = (&vertices.shape[..], &faces.shape[..]) else {
            let shapes = format!("{:?} and {:?}", vertices.shape, faces.shape);
            return Err(bad_data![format!("a mesh has V×3 vertices and F×3 faces, not {shapes}")]);
        };
        if let Some(index) = faces.values.iter().find(|&&index| index != f64::from(index as u32)) {
            return Err(bad_data![format!("a face has the index {index}")]);
        }
        let triangles: Vec<_> =
            vectors::<3>(&faces.values).iter().map(|face| face.map(|i| i as u32)).collect();
        Ok(Self::Mesh(Arc::new(MeshMap::new(vectors(&vertices.values), &triangles)?)))
    }
}

/// The options of [`locate`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LocateOptions {
    /// One pose to start from. Without it, all are searched.
    pub guess: Option<Poses>,
    /// The std of each point that has none of its own.
    pub noise: Option<f64>,
    /// The points are the centres of a ball tip of this radius.
    pub probe_radius: Option<f64>,
}

/// The pose of some points.
#[derive(Clone, Debug)]
pub struct Located {
    dimension: usize,
    /// The best, and then the alternatives.
    poses: Vec<Pose<3>>,
    covariance: Vec<Vec<f64>>,
    report: Report,
}

/// Finds the pose that puts points on a map, with its covariance. Misses are passed over.
///
/// # Errors
/// Points of another dimension, too few, or that fit the map nowhere; or an option out of range.
pub fn locate(
    map: &Map,
    points: &PointInput,
    options: &LocateOptions,
    observer: &Observer,
) -> Result<Located, Error> {
    noting(|notes| {
        notes.extend_from_slice(&points.notes);
        in_range(&[
            (Setting::Noise, options.noise, Range::Positive),
            (Setting::ProbeRadius, options.probe_radius, Range::NonNegative),
        ])?;
        observer.report("locating", 0.0)?;
        match map {
            Map::Mesh(mesh) => {
                locate_in(|contacts, how| mesh.locate(contacts, how), points, options, notes)
            }
            Map::Surface(model) => match &*model.0 {
                AnyRecord::Planar(record) => locate_in(
                    |contacts, how| record.surface.locate(contacts, how),
                    points,
                    options,
                    notes,
                ),
                AnyRecord::Spatial(record) => locate_in(
                    |contacts, how| record.surface.locate(contacts, how),
                    points,
                    options,
                    notes,
                ),
            },
        }
    })
}

fn locate_in<const D: usize>(
    find: impl Fn(&[Contact<D>], gpis::LocateOptions<D>) -> Result<Location<D>, gpis::Error>,
    points: &PointInput,
    options: &LocateOptions,
    notes: &mut Vec<Message>,
) -> Result<Located> {
    points.check_dimension::<D>()?;
    let guess =
        options.guess.as_ref().map(|guess| guess.single::<D>(Setting::Guess)).transpose()?;
    let mut how = gpis::LocateOptions::from(guess);
    set_given!(how: noise_std(options.noise), probe_radius(options.probe_radius));
    let likely = points.likely_noise_stds.as_ref().filter(|_| options.noise.is_none());
    let contact = |index: usize| {
        let origin = points.ray_origins.as_deref().map(|origins| vectors::<D>(origins)[index]);
        let mut contact = points.contact(index, origin.filter(|&origin| has_returned(origin)));
        contact.noise_std = contact.noise_std.or(likely.map(|stds| stds[index]));
        contact
    };
    let hits = (0..points.rows.len()).filter(|&index| points.is_hit(index));
    let contacts: Vec<_> =
        hits.map(contact).filter(|contact| has_returned(contact.point)).collect();
    let location = points.origin.blame(find(&contacts, how))?;
    notes.extend(doubts(&location, guess.is_some()));

    let poses =
        [location.pose].into_iter().chain(location.alternatives.iter().map(|other| other.pose));
    let mut report = Report::new(notes);
    describe(&mut report, &location, points);
    Ok(Located {
        dimension: D,
        poses: poses.map(|pose| pose.spatial()).collect(),
        covariance: location.covariance,
        report,
    })
}

fn doubts<const D: usize>(location: &Location<D>, has_guess: bool) -> Vec<Message> {
    let rivals = location.alternatives.iter().filter(|other| !other.is_symmetry).count();
    let doubts = [
        (has_guess && location.start == Start::Search).then(|| {
            message!["the points fit poorly near ", Setting::Guess, ", and a search found a better pose"]
        }),
        location.has_ignored_normals.then(|| {
            message!["the normals contradict the map, and were left out; they must face outward, in the points' frame"]
        }),
        (rivals > 0).then(|| {
            message![format!(
                "the pose is ambiguous: {rivals} other(s) fit nearly as well, and widen the covariance; give more points, or {}", if has_guess { "a nearer " } else { "" }), Setting::Guess]
        }),
    ];
    doubts.into_iter().flatten().collect()
}

fn describe<const D: usize>(report: &mut Report, location: &Location<D>, points: &PointInput) {
    let Location { pose, covariance, alternatives, free_directions, share_on_map, scatter, .. } =
        location;
    let alternative = |other: &gpis::Alternative<D>| json!({"pose": other.pose.matrix(), "nats": other.nats, "is_symmetry": other.is_symmetry});
    let stds: Vec<_> = covariance.iter().enumerate().map(|(i, row)| row[i].sqrt()).collect();
    let (given, used) = (points.rows.len() + points.mixed_pixels, location.points_used);
    report
        .key("pose", json!(pose.matrix()))
        .key("covariance", json!(covariance))
        .key("std", json!(stds));
    report.key("alternatives", alternatives.iter().map(alternative).collect::<Vec<_>>());
    report
        .key("free_directions", *free_directions)
        .key("searched", location.start == Start::Search);
    report
        .key("points", given)
        .key("points_used", used)
        .key("share_on_map", *share_on_map)
        .key("scatter", *scatter);

    let share =
        if used < given { format!("{} of {}", count(used), count(given)) } else { count(given) };
    report.line("Located", format!("{share} points from {}", points.origin.name()));
    report.line(
        "Fit",
        format!("{:.0}% lie on the map, and scatter by {}", 100.0 * share_on_map, figure(*scatter)),
    );
    for (index, row) in pose.matrix().iter().take(D).enumerate() {
        let entries: Vec<_> = row.iter().map(|entry| format!("{entry:9.6}")).collect();
        report.line(if index == 0 { "Pose" } else { "" }, entries.join(" "));
    }
    let listed = |stds: &[f64]| stds.iter().map(|&std| figure(std)).collect::<Vec<_>>().join(", ");
    report
        .line("Std", format!("shift {}; turn {} radians", listed(&stds[..D]), listed(&stds[D..])));
    if *free_directions > 0 {
        report.line("Free", format!("{free_directions} direction(s) that the points do not fix"));
    }
    if !alternatives.is_empty() {
        let symmetries = alternatives.iter().filter(|other| other.is_symmetry).count();
        report.line(
            "Others",
            format!(
                "{} pose(s) fit nearly as well, {symmetries} of them by a symmetry of the map",
                alternatives.len()
            ),
        );
    }
}

impl Located {
    /// Homogeneous matrices from the points' frame to the map's: the best, and then those that fit nearly as well.
    pub fn poses(&self) -> Array {
        matrices(&self.poses, self.dimension)
    }

    /// The [covariance](Location::covariance) of the best.
    pub fn covariance(&self) -> Array {
        Array { shape: vec![self.covariance.len(); 2], values: self.covariance.concat() }
    }

    /// The pose, how well it fits, and any others.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Saves the best pose as one row `tx,ty,tz,qx,qy,qz,qw`.
    ///
    /// # Errors
    /// An extension that is no table's, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        let mut columns = Columns::default();
        push_poses(&mut columns, &self.poses[..1]);
        files.table(path, &columns)
    }
}
