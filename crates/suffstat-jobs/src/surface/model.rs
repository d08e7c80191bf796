//! A fitted surface of either dimension: tracing it, asking it, and saving it.

use std::{fmt, path::Path, sync::Arc};

use serde::{Deserialize, Serialize};
use suffstat::{
    gpis::{self, Reading, Surface},
    info::Observer,
};
use suffstat_io::{PointOptions, Table};

use super::{
    access::AccessOptions,
    options::TraceOptions,
    planner,
    points::{PointInput, place_columns, vectors},
    shape::Shape,
};
use crate::{
    answers::{Answers, Places},
    array::{Array, Columns},
    error::{Error, Result, bad_data, noting},
    files::Files,
    origin::Origin,
    report::{Report, count},
};

/// `MODEL.json`: the library's record, and beside its keys the names of the coordinate columns.
#[derive(Serialize, Deserialize)]
pub(crate) struct SurfaceRecord<const D: usize> {
    #[serde(flatten)]
    pub(super) surface: Surface<D>,
    #[serde(default)]
    pub(super) coordinates: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum AnyRecord {
    Planar(Box<SurfaceRecord<2>>),
    Spatial(Box<SurfaceRecord<3>>),
}

/// Evaluates `$body` with the record of whichever dimension the model has.
macro_rules! with_record {
    ($model:expr, |$record:ident| $body:expr) => {
        match &*$model.0 {
            AnyRecord::Planar($record) => $body,
            AnyRecord::Spatial($record) => $body,
        }
    };
}

/// A curve in the plane or a surface in space, with its uncertainty. Clones are cheap.
#[derive(Clone)]
pub struct SurfaceModel(pub(crate) Arc<AnyRecord>);

/// An informative place to touch next. It serialises with the keys that a report gives it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The place, on the surface.
    pub point: Vec<f64>,
    /// Where to begin. The straight way from here is believed to be free, or is unseen.
    pub start: Vec<f64>,
    /// The unit direction in which to move toward it.
    pub approach: Vec<f64>,
    /// The surface's standard deviation there.
    pub std: f64,
    /// What the touch is expected to tell, in nats.
    #[serde(rename = "information_nats")]
    pub information: f64,
}

impl SurfaceModel {
    pub(crate) fn planar(record: SurfaceRecord<2>) -> Self {
        Self(Arc::new(AnyRecord::Planar(Box::new(record))))
    }

    pub(crate) fn spatial(record: SurfaceRecord<3>) -> Self {
        Self(Arc::new(AnyRecord::Spatial(Box::new(record))))
    }

    /// 2 or 3.
    pub fn dimension(&self) -> usize {
        if matches!(*self.0, AnyRecord::Planar(_)) { 2 } else { 3 }
    }

    /// Saves it as `.json`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        files.json(path, &*self.0)
    }

    /// Its contours or its mesh.
    ///
    /// # Errors
    /// Options that are out of range, or a stop by the observer.
    pub fn trace(&self, options: &TraceOptions, observer: &Observer) -> Result<Shape, Error> {
        options.check(self.dimension())?;
        let TraceOptions { resolution, max_std, whole } = *options;
        let tracing = gpis::TraceOptions::from(resolution).observer(observer.clone());
        let tracing = if whole { tracing.whole() } else { tracing };
        Ok(match &*self.0 {
            AnyRecord::Planar(record) => {
                let contours = record.surface.contours(tracing)?;
                let max_std = max_std.unwrap_or(f64::INFINITY);
                Shape::Contours(
                    contours.iter().flat_map(|contour| contour.trimmed(max_std)).collect(),
                )
            }
            AnyRecord::Spatial(record) => {
                let mesh = record.surface.mesh(tracing)?;
                Shape::Mesh(max_std.map(|max_std| mesh.trimmed(max_std)).unwrap_or(mesh))
            }
        })
    }

    /// The contacts that the surface does not explain, and that stay as point obstacles: one after another.
    pub fn obstacles(&self) -> Vec<f64> {
        with_record!(self, |record| record.surface.obstacles().concat())
    }

    /// The most informative places that the probe can reach, best first; fewer if the surface has no room.
    ///
    /// # Errors
    /// More than [`SurfaceOptions::MAX_SUGGESTIONS`](crate::SurfaceOptions::MAX_SUGGESTIONS), or options that do not suit the surface.
    pub fn suggest_for(
        &self,
        count: usize,
        access: &AccessOptions,
    ) -> Result<Vec<Suggestion>, Error> {
        with_record!(self, |record| record.suggest(count, access))
    }

    /// The field, the normal and the signed distance at each place, and whether it was seen.
    ///
    /// # Errors
    /// Those of [`query`](crate::query()).
    pub fn query(&self, places: &Places, observer: &Observer) -> Result<Answers, Error> {
        with_record!(self, |record| record.query(places, observer))
    }

    /// The signed distance alone, positive outside; NaN where no surface is found.
    ///
    /// # Errors
    /// Those of [`query`](crate::query()).
    pub fn distance(&self, places: &Places, observer: &Observer) -> Result<Vec<f64>, Error> {
        with_record!(self, |record| {
            let points = record.points(places)?;
            observer.report("querying", 0.0)?;
            let found = record.surface.signed_distances(vectors(&points.coordinates));
            let or_nan = |signed: f64| if signed.is_finite() { signed } else { f64::NAN };
            Ok(points.origin.blame(found)?.into_iter().map(or_nan).collect())
        })
    }

    /// Where rays first meet the surface: `range` (infinite for a miss), `range_std`, the point and the
    /// normal. The arrays have a row for each ray, or one row for all.
    ///
    /// # Errors
    /// Arrays of the wrong shape, a number that is not finite, or a direction of no length.
    pub fn cast(&self, origins: &Array, directions: &Array) -> Result<Columns, Error> {
        with_record!(self, |record| planner::cast(&record.surface, origins, directions))
    }

    /// Whether spheres, moved straight from `starts` to `ends`, stay in seen space and touch the surface
    /// with a chance of at most `risk`. Each list has an entry for each sphere, or one for all.
    ///
    /// # Errors
    /// Arrays of the wrong shape, a number that is not finite, a negative radius, or a risk outside (0, ½].
    pub fn clear(
        &self,
        starts: &Array,
        ends: &Array,
        radii: &[f64],
        risk: f64,
    ) -> Result<Vec<bool>, Error> {
        with_record!(self, |record| planner::clear(&record.surface, starts, ends, radii, risk))
    }
}

impl fmt::Debug for SurfaceModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SurfaceModel").field("dimension", &self.dimension()).finish_non_exhaustive()
    }
}

impl<const D: usize> SurfaceRecord<D> {
    fn suggest(&self, count: usize, access: &AccessOptions) -> Result<Vec<Suggestion>> {
        let touches = self.surface.suggest_for(count, &access.checked()?)?;
        let suggestions = touches.into_iter().map(|touch| Suggestion {
            point: touch.point.to_vec(),
            start: touch.start.to_vec(),
            approach: touch.approach.to_vec(),
            std: touch.std,
            information: touch.information,
        });
        Ok(suggestions.collect())
    }

    /// By the model's names if the places have them, and otherwise as any points are read.
    fn points(&self, places: &Places) -> Result<PointInput> {
        let has_names = self.coordinates.iter().all(|name| name.parse::<usize>().is_err());
        match places {
            Places::File(path, dialect) => {
                let names = if has_names { &*self.coordinates } else { &[] };
                let options = PointOptions {
                    likely_coords: names.to_vec(),
                    dialect: dialect.clone(),
                    ..place_columns(D)
                };
                let points = PointInput::read(path, &options)?;
                let found = &points.coordinate_names;
                let axis =
                    |name: &String| names.iter().position(|own| own.eq_ignore_ascii_case(name));
                let is_named_xyz = |names: &[String]| {
                    names.iter().zip(["x", "y", "z"]).all(|(name, axis)| name == axis)
                };
                // A file without names also has its columns called x, y and z.
                if !is_named_xyz(found)
                    && (0..D).any(|place| axis(&found[place]).is_some_and(|axis| axis != place))
                {
                    let mismatch = format!(
                        "the model's coordinates are {names:?}, but the columns are {found:?}; name them alike"
                    );
                    return points.origin.blame(Err(bad_data![mismatch]));
                }
                Ok(points)
            }
            Places::Table(table) => {
                let named = self.coordinates.iter().filter_map(|name| table.column(name).ok());
                let named =
                    Some(named.collect::<Vec<_>>()).filter(|named| has_names && named.len() == D);
                points_in::<D>(table, &named.unwrap_or_else(|| table.numeric_columns()))
            }
        }
    }

    fn query(&self, places: &Places, observer: &Observer) -> Result<Answers> {
        let points = self.points(places)?;
        noting(|notes| {
            notes.extend_from_slice(&points.notes);
            let places = vectors::<D>(&points.coordinates);
            observer.report("querying", 0.0)?;
            let readings = points.origin.blame(self.surface.query_all(places))?;
            observer.report("querying", 0.5)?;
            let distances = self.surface.distance_all(places)?;
            let normals: Vec<_> =
                readings.iter().map(|reading| reading.normal().unwrap_or([f64::NAN; D])).collect();

            let mut columns = Columns::default();
            columns.push_vectors("", D, &points.coordinates);
            columns.push("mean", readings.iter().map(|reading| reading.mean));
            columns.push("std", readings.iter().map(|reading| reading.std));
            columns.push("p_inside", readings.iter().map(Reading::p_inside));
            columns.push_vectors("n", D, normals.as_flattened());
            columns.push(
                "distance",
                distances.iter().map(|found| found.map_or(f64::NAN, |d| d.signed)),
            );
            columns.push(
                "distance_std",
                distances.iter().map(|found| found.map_or(f64::NAN, |d| d.std)),
            );
            let gradients =
                distances.iter().flat_map(|found| found.map_or([f64::NAN; D], |d| d.gradient));
            columns.push_vectors("g", D, &gradients.collect::<Vec<_>>());
            columns.push("seen", self.surface.seen(places).into_iter().map(f64::from));

            let mut report = Report::new(notes);
            report
                .key("points", places.len())
                .line("Queried", format!("{} points", count(places.len())));
            Ok(Answers { columns, written: Vec::new(), labels: Vec::new(), report })
        })
    }
}

fn points_in<const D: usize>(table: &Table, columns: &[usize]) -> Result<PointInput> {
    if columns.len() != D {
        let mismatch =
            format!("the surface is {D}-D, but {} column(s) hold numbers", columns.len());
        return Origin::of(table).blame(Err(bad_data![mismatch]));
    }
    let columns =
        columns.iter().map(|&column| table.numbers(column)).collect::<Result<Vec<_>, _>>()?;
    PointInput::of_array(Array::of_channels(vec![table.row_count()], &columns))
}
