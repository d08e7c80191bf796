//! Past readings of every candidate sensor, and the covariance that they show.

use std::collections::BTreeSet;

use faer::Mat;
use suffstat_info::{Observer, Search};
use suffstat_numeric::{Cholesky, dense::product};

use super::{
    modes,
    search::{self, SensorSearch},
};
use crate::{Error, error, fills::fills};

/// The shrinkage that a history starts with.
const FIRST_SHRINKAGE: f64 = 0.01;

/// How the errors of different columns are added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Each in its column's standard deviations, so that units do not matter.
    Each,
    /// As they are, for columns that share a unit.
    Common,
}

/// What candidate sensors read in the past: the prior under which a few are chosen for all future
/// readings, as in the paper's eq. 1.
///
/// Its covariance is that of the rows, in at most 256 modes, and shrunk toward its diagonal. A column with holes
/// counts, and predicts the others, only as often as it was read.
///
/// ```
/// use suffstat_gpis::{History, info::Observer};
/// use suffstat_select::{Budget, Prune};
///
/// // Thirty places along a string, which swings in two modes.
/// let reading = |t: f64, x: f64| (1.3 * t).sin() * (0.1 * x).sin() + t.cos() * (0.2 * x).sin();
/// let rows: Vec<f64> = (0..3000).map(|i| reading(f64::from(i / 30), f64::from(i % 30))).collect();
/// let history = History::new(30, &rows, &Observer::default())?;
/// let sensors = Prune::new(Budget::Count(2)).run(&mut history.search())?;
///
/// let filler = history.filler(sensors.kept())?;
/// let now: Vec<f64> = filler.sensors().iter().map(|&x| reading(0.5, x as f64)).collect();
/// assert!((filler.fill(&now)?.mean[12] - reading(0.5, 12.0)).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct History {
    /// Less each column's mean, with the holes filled.
    pub(super) centred: Mat<f64>,
    /// The row and column of each hole.
    pub(super) holes: Vec<[usize; 2]>,
    pub(super) means: Vec<f64>,
    pub(super) variances: Vec<f64>,
    /// A row for each column. Times its transpose, it is the modes' part of the covariance.
    pub(super) loadings: Mat<f64>,
    /// The share of each column that was read.
    presence: Vec<f64>,
    fills: Vec<usize>,
    pub(super) shrinkage: f64,
    scale: Scale,
}

impl History {
    /// The most sensors that may be chosen.
    pub const MAX_SENSORS: usize = search::MAX_SENSORS;
    /// The fewest rows.
    pub const MIN_ROWS: usize = 3;

    /// From rows of `columns` readings each, in which NaN is a hole, and so are [`fills`](Self::fills).
    ///
    /// # Errors
    /// Too few rows, a column with no reading, a reading that is infinite, or a stop by the observer.
    pub fn new(columns: usize, rows: &[f64], observer: &Observer) -> Result<Self, Error> {
        let count = crate::kernel::point_count(columns, rows)?;
        if count < Self::MIN_ROWS {
            return Err(Error::BadParameter {
                name: "the number of rows",
                range: "at least 3",
                value: count as f64,
            });
        }
        let mut centred = Mat::from_fn(count, columns, |row, column| rows[row * columns + column]);
        let (mut holes, mut means, mut variances) = (Vec::new(), Vec::new(), Vec::new());
        let (mut presence, fills) = (Vec::new(), take_fills(&mut centred));
        for column in 0..columns {
            let entries = centred.col_as_slice_mut(column);
            holes.extend((0..count).filter(|&row| entries[row].is_nan()).map(|row| [row, column]));
            let seen: Vec<f64> = entries.iter().copied().filter(|entry| !entry.is_nan()).collect();
            seen.iter().try_for_each(|&entry| error::finite("a reading", entry).map(drop))?;
            let first = *seen.first().ok_or(Error::BadPoint {
                index: column,
                what: "count of readings",
                value: 0.0,
            })?;
            let mean =
                first + seen.iter().map(|entry| entry - first).sum::<f64>() / seen.len() as f64;
            let variance = seen.iter().map(|entry| (entry - mean).powi(2)).sum::<f64>()
                / (seen.len() - 1).max(1) as f64;
            // Standardised, a column in small units counts as much toward the modes as any.
            let scale = if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
            entries.iter_mut().for_each(|entry| {
                *entry = if entry.is_nan() { 0.0 } else { (*entry - mean) * scale }
            });
            means.push(mean);
            variances.push(variance);
            presence.push(seen.len() as f64 / count as f64);
        }
        modes::fill(&mut centred, &holes, observer)?;
        let modes = modes::loadings(centred.as_ref(), observer)?;
        let loadings = Mat::from_fn(columns, modes.ncols(), |column, mode| {
            modes[(column, mode)] * (variances[column] / (count - 1) as f64).sqrt()
        });
        for (column, variance) in variances.iter().enumerate() {
            centred.col_as_slice_mut(column).iter_mut().for_each(|entry| *entry *= variance.sqrt());
        }
        Ok(Self {
            centred,
            holes,
            means,
            variances,
            loadings,
            presence,
            fills,
            shrinkage: FIRST_SHRINKAGE,
            scale: Scale::Common,
        })
    }

    /// The places among all readings of those that were taken for marks of holes, such as −999, column by column.
    pub fn fills(&self) -> &[usize] {
        &self.fills
    }

    /// Sets how errors are added up. It starts as [`Scale::Common`].
    pub fn set_scale(&mut self, scale: Scale) {
        self.scale = scale;
    }

    /// What each column's squared error is multiplied by.
    pub(super) fn weights(&self) -> Vec<f64> {
        let weight = |&variance: &f64| match self.scale {
            Scale::Each if variance > 0.0 => variance.recip(),
            _ => 1.0,
        };
        self.variances.iter().map(weight).collect()
    }

    /// The root mean square of an error for each column, on its [scale](Self::set_scale).
    pub fn pooled(&self, errors: &[f64]) -> f64 {
        let squares =
            errors.iter().zip(self.weights()).map(|(error, weight)| weight * error * error);
        (squares.sum::<f64>() / errors.len() as f64).sqrt()
    }

    /// Each column's variance over the rows.
    pub fn variances(&self) -> &[f64] {
        &self.variances
    }

    /// The share of each column's variance that is taken to be its own, beyond what the modes leave.
    pub fn shrinkage(&self) -> f64 {
        self.shrinkage
    }

    /// Sets the shrinkage, such as the one that a [`Filler`](super::Filler) found best.
    ///
    /// # Errors
    /// Unless it is from 10⁻⁸ to 1.
    pub fn set_shrinkage(&mut self, shrinkage: f64) -> Result<(), Error> {
        if !(1e-8..=1.0).contains(&shrinkage) {
            return Err(Error::BadParameter {
                name: "the shrinkage",
                range: "from 1e-8 to 1",
                value: shrinkage,
            });
        }
        self.shrinkage = shrinkage;
        Ok(())
    }

    /// The covariance on its scale is W Wᵀ plus these on its diagonal.
    ///
    /// A column that is read a share p of the time, and else taken at its mean, has p of its variance and p of its
    /// covariances. Its filled holes would follow the modes without any noise.
    fn shrunk(&self) -> (Mat<f64>, Vec<f64>) {
        let (rows, modes, weights) = (self.loadings.nrows(), self.loadings.ncols(), self.weights());
        let kept = |row: usize| self.presence[row] * (weights[row] * (1.0 - self.shrinkage)).sqrt();
        let kept: Vec<f64> = (0..rows).map(kept).collect();
        let loadings =
            Mat::from_fn(rows, modes, |row, mode| kept[row] * self.loadings[(row, mode)]);
        let own = |row: usize| {
            let variance = self.presence[row] * weights[row] * self.variances[row];
            let shared: f64 = loadings.row(row).iter().map(|loading| loading * loading).sum();
            (variance - shared).max(self.shrinkage * variance).max(1e-200)
        };
        let own = (0..rows).map(own).collect();
        (loadings, own)
    }

    /// The expected squared error of all columns together, on its scale, given a changing set of sensors. It starts
    /// with none.
    pub fn search(&self) -> Box<dyn Search + Send> {
        Box::new(self.empty_search())
    }

    /// The same beside sensors that are `installed`. Those are in every set, and it does not list them.
    ///
    /// # Errors
    /// A sensor that is no column, or too many.
    pub fn search_beside(&self, installed: &[usize]) -> Result<Box<dyn Search + Send>, Error> {
        Ok(Box::new(self.empty_search().with_installed(&self.checked(installed)?)?))
    }

    fn empty_search(&self) -> SensorSearch {
        let (loadings, own) = self.shrunk();
        SensorSearch::new(loadings, own)
    }

    /// The graded sufficiency of some sensors: the nats that all columns would tell about the modes, less
    /// what these tell. It is the loss on average over readings, and 0 for a sufficient set.
    ///
    /// # Errors
    /// A sensor that is no column.
    pub fn graded_sufficiency(&self, sensors: &[usize]) -> Result<f64, Error> {
        let (loadings, own) = self.shrunk();
        let information = |columns: &[usize]| {
            let whitened = Mat::from_fn(columns.len(), loadings.ncols(), |i, mode| {
                loadings[(columns[i], mode)] / own[columns[i]].sqrt()
            });
            let mut precision = product(whitened.transpose(), whitened.as_ref());
            (0..loadings.ncols()).for_each(|mode| precision[(mode, mode)] += 1.0);
            Cholesky::new(precision)
                .map(|factor| 0.5 * factor.log_det())
                .map_err(|_| Error::Singular { index: 0 })
        };
        let all: Vec<usize> = (0..own.len()).collect();
        Ok((information(&all)? - information(&self.checked(sensors)?)?).max(0.0))
    }

    /// In ascending order, each once.
    pub(super) fn checked(&self, sensors: &[usize]) -> Result<Vec<usize>, Error> {
        let (mut sensors, count) = (sensors.to_vec(), self.means.len());
        sensors.sort_unstable();
        sensors.dedup();
        match sensors.last() {
            Some(&sample) if sample >= count => {
                Err(suffstat_info::ModelError::NoSuchSample { sample, count }.into())
            }
            _ if sensors.len() > Self::MAX_SENSORS => {
                Err(Error::TooManyPoints { count: sensors.len(), limit: Self::MAX_SENSORS })
            }
            _ => Ok(sensors),
        }
    }
}

/// Turns the fills of each column into NaN, and gives their places, counted row by row. A negative code that is
/// clear in one column is a fill too in any other whose least value it is.
fn take_fills(readings: &mut Mat<f64>) -> Vec<usize> {
    let read =
        |entries: &[f64]| Vec::from_iter(entries.iter().copied().filter(|entry| entry.is_finite()));
    let of_column = |column| {
        let values = read(readings.col_as_slice(column));
        let mut marks: Vec<f64> = fills(&values).into_iter().map(|place| values[place]).collect();
        marks.sort_by(f64::total_cmp);
        marks.dedup();
        marks
    };
    let all: Vec<Vec<f64>> = (0..readings.ncols()).map(of_column).collect();
    let codes = BTreeSet::from_iter(
        all.iter().flatten().filter(|&&mark| mark < 0.0).map(|mark| mark.to_bits()),
    );
    let (mut places, columns) = (Vec::new(), readings.ncols());
    for (column, mut marks) in all.into_iter().enumerate() {
        let entries = readings.col_as_slice_mut(column);
        let [least, most] =
            [f64::min, f64::max].map(|pick| entries.iter().copied().fold(f64::NAN, pick));
        marks.extend((least < most && codes.contains(&least.to_bits())).then_some(least));
        for (row, entry) in
            entries.iter_mut().enumerate().filter(|(_, entry)| marks.contains(entry))
        {
            *entry = f64::NAN;
            places.push(row * columns + column);
        }
    }
    places
}
