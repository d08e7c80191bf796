//! From points to a surface, its shape and its report.

use std::path::Path;

use suffstat::{
    gpis::{Contact, NormalSource},
    info::Observer,
};
use suffstat_plot::Format;

use super::{
    conventions,
    figure::Drawing,
    fitting::Fitted,
    model::{SurfaceModel, SurfaceRecord},
    no_return::has_returned,
    observations::Observations,
    options::SurfaceOptions,
    points::{PointInput, vectors},
    refined::RefinedPoses,
    shape::Shape,
    summary::{describe_form, describe_groups, describe_model, describe_rays, describe_touches},
};
use crate::{
    array::{Array, Columns},
    error::{Error, Result, bad_data, noting},
    files::{Files, extension},
    memory::Need,
    message::{Message, Setting, message},
    report::{Report, accuracy, count, figure},
};

/// Up to this share of the contacts may be off the traced surface without a note.
const MISSED_SHARE: f64 = 0.05;

/// A surface, its shape, and the contacts that it rests on.
#[derive(Clone, Debug)]
pub struct FittedSurface {
    model: SurfaceModel,
    shape: Shape,
    kept_rows: Vec<usize>,
    kept: Columns,
    poses: RefinedPoses,
    drawing: Drawing,
    report: Report,
}

/// Fits a curve or surface, with its uncertainty, to 2-D or 3-D contacts.
///
/// # Errors
/// Options that do not suit the points, points that cannot be fitted, or a stop by the observer.
pub fn surface(
    points: &PointInput,
    options: &SurfaceOptions,
    observer: &Observer,
) -> Result<FittedSurface, Error> {
    noting(|notes| {
        notes.extend(
            [points].into_iter().chain(&options.free_space).flat_map(|points| points.notes.clone()),
        );
        options.check(points)?;
        points.origin.blame(need(points).check("thin or split the points"))?;
        let points = &*points.in_world(options, notes)?;
        match points.dimension() {
            2 => surface_in(SurfaceModel::planar, points, options, observer, notes),
            _ => surface_in(SurfaceModel::spatial, points, options, observer, notes),
        }
    })
}

/// Fitted to the peak resident size of runs on a thousand to 400,000 contacts.
fn need(points: &PointInput) -> Need {
    const MAX_EXACT_ROWS: f64 = 4096.0;
    let count = points.rows.len() as f64;
    let rows = count * if points.normals.is_some() { 1.0 + points.dimension() as f64 } else { 2.0 };
    let bytes = if rows <= MAX_EXACT_ROWS { 22.0 * rows * rows } else { 6e7 + 650.0 * count };
    Need { bytes, multiplies_matrices: true }
}

fn surface_in<const D: usize>(
    into_model: fn(SurfaceRecord<D>) -> SurfaceModel,
    points: &PointInput,
    options: &SurfaceOptions,
    observer: &Observer,
    notes: &mut Vec<Message>,
) -> Result<FittedSurface> {
    let origin = &points.origin;
    origin.blame(conventions::check::<D>(points, options))?;
    let mut observations = Observations::<D>::new(points, options, observer, notes)?;
    let ray_count = observations.ray_origins().count();
    let Fitted { surface, kept, loss, log_evidence, groups, poses } =
        origin.blame(Fitted::new(&mut observations, options, observer, notes))?;
    let coordinates = points.coordinate_names.clone();
    let model = into_model(SurfaceRecord { surface: surface.clone(), coordinates });
    // Much of the tracing is on one thread.
    let (shape, obstacles) =
        rayon::join(|| model.trace(&options.trace, observer), || surface.obstacles().len());
    let shape = origin.blame(shape)?;
    let vertices = shape.stds().len();
    if vertices == 0 {
        let empty = "there is no surface to draw: the level is never crossed near the points, or ";
        notes.push(message![empty, Setting::MaxStd, " left nothing"]);
    } else if options.level.is_none()
        && options.trace.max_std.is_none()
        && kept.len() == observations.contacts.len()
    {
        let missed =
            shape.share_missed(&observations.contacts, 4.0 * surface.parameters().noise_std);
        notes.extend((missed > MISSED_SHARE).then(|| message![
            format!("about {:.0}% of the contacts lie far from the traced surface; if they are on thin parts, raise ", 100.0 * missed),
            Setting::Resolution
        ]));
    }
    let touches = model.suggest_for(options.suggest.unwrap_or(0), &options.access)?;
    if options.suggest.is_some_and(|asked| touches.len() < asked) {
        notes.push(message![format!(
            "the surface that can be reached has room for only {} suggestions",
            touches.len()
        )]);
    }

    let (used, given) = (observations.contacts.len(), points.rows.len() + points.mixed_pixels);
    let share = format!("{} of {} points", count(kept.len()), count(given));
    let lost = (kept.len() < used).then(|| {
        format!(
            "{} nats ({}) against all {} contacts",
            figure(loss.value),
            accuracy(loss),
            count(used)
        )
    });
    let mut report = Report::new(notes);
    report
        .key("points", given)
        .key("points_used", used)
        .key("kept", kept.len())
        .key("vertices", vertices)
        .key("loss_nats", loss.value)
        .key("loss_exact", loss.is_exact())
        .line("Kept", format!("{share} from {}", origin.name()));
    if let Some(lost) = &lost {
        report.line("Lost", lost);
    }
    let misses = points.hits.iter().flatten().zip(vectors::<D>(&points.coordinates));
    let misses = misses.filter(|&(&hit, &end)| !hit && has_returned(end)).count();
    describe_rays(&mut report, ray_count, misses);
    describe_groups(&mut report, groups);
    poses.describe(&mut report, surface.refinement());
    observations.discards.describe(&mut report, obstacles);
    report.line("Surface", shape.describe());
    describe_model(&mut report, &surface, log_evidence);
    if options.suggest.is_some() {
        describe_touches(&mut report, &touches);
    }

    let [noise, length] =
        [surface.parameters().noise_std, surface.parameters().length_scale].map(figure);
    let drawing = Drawing {
        title: origin.title(&format!("a surface from {share}")),
        subtitle: match (lost, describe_form(surface.form())) {
            (Some(lost), _) => format!("Lost {lost}."),
            (None, Some(form)) => format!("Found {form}."),
            (None, None) => format!("Noise {noise}, length scale {length}."),
        },
        points: if surface.refinement().has_moved() {
            drawn(points, &observations)
        } else {
            points.clone()
        },
        ray_origins: observations.ray_origins().flatten().collect(),
        suggestions: touches.into_iter().flat_map(|touch| touch.point).collect(),
    };
    let indices = || kept.iter().map(|&sample| observations.indices[sample]);
    let kept_rows: Vec<_> = indices().map(|index| points.rows[index]).collect();
    let contacts = kept.iter().map(|&sample| &observations.contacts[sample]);
    let frames = points.frames_of(indices().filter(|_| points.frames.len() > 1));
    let kept = table_of(contacts, points.groups.is_some(), &kept_rows, &frames);
    Ok(FittedSurface { model, shape, kept_rows, kept, poses, drawing, report })
}

/// The points, with those that are contacts where the fit took them to be.
fn drawn<const D: usize>(points: &PointInput, observations: &Observations<D>) -> PointInput {
    let mut points = points.clone();
    for (contact, &index) in observations.contacts.iter().zip(&observations.indices) {
        points.coordinates[index * D..][..D].copy_from_slice(&contact.point);
    }
    points
}

/// `frames` is empty if there was only one input.
fn table_of<'a, const D: usize>(
    contacts: impl Iterator<Item = &'a Contact<D>> + Clone,
    has_given_groups: bool,
    rows: &[usize],
    frames: &[usize],
) -> Columns {
    let (mut columns, each) = (Columns::default(), || contacts.clone());
    columns.push("index", rows.iter().map(|&row| row as f64));
    columns.push_arrays("", each().map(|one| one.point));
    if each().any(|one| one.normal.is_some()) {
        columns.push_arrays("n", each().map(|one| one.normal.unwrap_or([f64::NAN; D])));
    }
    if each().any(|one| one.origin.is_some()) {
        // A contact without a ray has one of no length.
        columns.push_arrays("o", each().map(|one| one.origin.unwrap_or(one.point)));
    }
    if has_given_groups && each().any(|one| one.group.is_some()) {
        columns.push("group", each().map(|one| one.group.map_or(f64::NAN, f64::from)));
    }
    if !frames.is_empty() {
        columns.push("frame", frames.iter().map(|&frame| frame as f64));
    }
    let estimates = each().map(|one| one.normal_source == NormalSource::Estimated);
    if estimates.clone().any(|is| is) {
        columns.push("estimated_normal", estimates.map(f64::from));
    }
    columns
}

impl FittedSurface {
    /// The model, to query, to trace again or to save.
    pub fn model(&self) -> &SurfaceModel {
        &self.model
    }

    /// The mesh or the contours, traced as the options asked.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// What was kept, the shape's size, the parameters, and any suggestions.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Each kept contact's row, or pixel, in the input that it came from.
    pub fn indices(&self) -> &[usize] {
        &self.kept_rows
    }

    /// The kept contacts: `index`, the coordinates, and the normals and origins if any has one.
    /// `group` numbers any named groups. If inputs were joined, `frame` numbers them from 0. If any normal was estimated,
    /// `estimated_normal` marks it with 1, and it reads back as missing.
    pub fn kept(&self) -> &Columns {
        &self.kept
    }

    /// Saves the [kept contacts](Self::kept) as `.csv`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save_kept(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        files.table(path, &self.kept)
    }

    /// The refined pose of each group, as homogeneous matrices along a first axis. Inputs that were given poses are a
    /// group each, unless they name their own. The pose of a group that was given none is the motion that corrected it.
    pub fn poses(&self) -> Array {
        self.poses.matrices(self.model.dimension())
    }

    /// Saves [those](Self::poses) as a table: the `frame` and `index` of each group's first point, and `tx` to `qw`.
    ///
    /// # Errors
    /// There are no groups, another extension, or a file that cannot be made.
    pub fn save_poses(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        if self.poses.is_empty() {
            return Err(bad_data![
                "the points are in no groups, so there are no poses for ",
                Setting::SavePoses
            ]);
        }
        files.table(path, &self.poses.table())
    }

    /// Saves the mesh (`.ply`, `.obj`, `.stl`) or the contours (`.csv`, or drawn as `.svg`).
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save_shape(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        Shape::check_path(self.model.dimension(), path)?;
        match &*extension(path) {
            "svg" => files.picture(path, |format| self.plot(format)),
            _ => self.shape.save(files, path),
        }
    }

    /// Draws the surface, coloured by its uncertainty. A plane with many contours or rays is drawn as
    /// a map of walls and of free and unseen space.
    ///
    /// # Errors
    /// The picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        self.drawing.render(&self.model, &self.shape, &self.kept, format)
    }
}
