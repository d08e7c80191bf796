//! Fitting the other columns to some sensors, and measuring the error on rows that the fit did not see.

use faer::{Mat, MatRef};
use suffstat_numeric::{
    Cholesky, Version,
    dense::{add_product, dot, product, squared_norm},
    parallel, upper_median,
};

use super::{
    Filler, History,
    filler::{Format, Record},
};
use crate::Error;

/// The shares of a history from which all later rows are predicted.
const ORIGINS: [f64; 5] = [0.5, 0.6, 0.7, 0.8, 0.9];
/// With this many later rows in which every sensor was read, the others are not used.
const ENOUGH_ROWS: usize = 30;
const SHRINKAGES: [f64; 9] = [1e-7, 1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.25, 0.5];

/// Sums over some rows.
struct Moments {
    count: f64,
    sums: Vec<f64>,
    /// Of each sensor with each column.
    products: Mat<f64>,
}

impl Moments {
    fn of(rows: MatRef<'_, f64>, sensors: &[usize]) -> Self {
        let sums = rows.col_iter().map(|column| column.iter().sum()).collect();
        let products =
            product(rows.transpose(), readings(rows, sensors).as_ref()).transpose().to_owned();
        Self { count: rows.nrows() as f64, sums, products }
    }

    fn without(&self, part: &Self) -> Self {
        let sums = self.sums.iter().zip(&part.sums).map(|(all, part)| all - part).collect();
        let (rows, columns) = (self.products.nrows(), self.products.ncols());
        let products =
            Mat::from_fn(rows, columns, |i, j| self.products[(i, j)] - part.products[(i, j)]);
        Self { count: self.count - part.count, sums, products }
    }

    /// The sensors' shrunk covariance, and each column's regression on them.
    fn regress(
        &self,
        sensors: &[usize],
        variances: &[f64],
        shrinkage: f64,
    ) -> Result<[Mat<f64>; 2], Error> {
        let mut gains = Mat::from_fn(sensors.len(), self.sums.len(), |i, column| {
            let centred =
                self.products[(i, column)] - self.sums[sensors[i]] * self.sums[column] / self.count;
            (1.0 - shrinkage) * centred / (self.count - 1.0)
        });
        let own = |i: usize| (shrinkage * variances[sensors[i]]).max(1e-200);
        let covariance = Mat::from_fn(sensors.len(), sensors.len(), |i, j| {
            gains[(i, sensors[j])] + if i == j { own(i) } else { 0.0 }
        });
        Cholesky::new(covariance.clone())
            .map_err(|pivot| Error::Singular { index: sensors[pivot.0] })?
            .solve(gains.as_mut());
        for (place, &sensor) in sensors.iter().enumerate() {
            (0..sensors.len()).for_each(|i| gains[(i, sensor)] = f64::from(i == place));
        }
        Ok([covariance, gains])
    }
}

fn readings(rows: MatRef<'_, f64>, sensors: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.nrows(), sensors.len(), |row, i| rows[(row, sensors[i])])
}

/// The errors on later rows.
struct Errors {
    /// For each shrinkage, each column's sum of squares.
    squares: Vec<Vec<f64>>,
    /// The terms in each column's sums.
    counts: Vec<f64>,
}

impl History {
    fn later_errors(&self, sensors: &[usize], whole: &Moments) -> Result<Errors, Error> {
        let all = self.centred.as_ref();
        let (count, columns) = all.shape();
        let origins = ORIGINS.map(|share| ((share * count as f64) as usize).clamp(2, count - 1));
        // A sensor's hole was filled from the very columns that it is to predict.
        let mut is_blind = vec![false; count];
        self.holes
            .iter()
            .filter(|hole| sensors.binary_search(&hole[1]).is_ok())
            .for_each(|hole| is_blind[hole[0]] = true);
        if is_blind[origins[0]..].iter().filter(|&&is_blind| !is_blind).count() < ENOUGH_ROWS {
            is_blind.fill(false);
        }
        let (mut squares, mut counts) =
            (vec![vec![0.0; columns]; SHRINKAGES.len()], vec![0.0; columns]);
        for origin in origins {
            let later = all.get(origin.., ..);
            let past = whole.without(&Moments::of(later, sensors));
            let truth =
                Mat::from_fn(later.nrows(), columns, |row, column| match is_blind[origin + row] {
                    true => 0.0,
                    false => later[(row, column)] - past.sums[column] / past.count,
                });
            let holes = || self.holes.iter().filter(|[row, _]| *row >= origin && !is_blind[*row]);
            let read = readings(truth.as_ref(), sensors);
            let outcomes =
                parallel::tasks(SHRINKAGES.iter().zip(&mut squares), |_, (&shrinkage, squares)| {
                    let ([_, gains], mut errors) =
                        (past.regress(sensors, &self.variances, shrinkage)?, truth.clone());
                    add_product(errors.as_mut(), -1.0, read.as_ref(), gains.as_ref());
                    holes().for_each(|&[row, column]| errors[(row - origin, column)] = 0.0);
                    squares
                        .iter_mut()
                        .zip(errors.col_iter())
                        .for_each(|(sum, errors)| *sum += squared_norm(errors));
                    Ok(())
                });
            outcomes.into_iter().collect::<Result<(), Error>>()?;
            let seen = is_blind[origin..].iter().filter(|&&is_blind| !is_blind).count() as f64;
            counts.iter_mut().for_each(|count| *count += seen);
            holes().for_each(|&[_, column]| counts[column] -= 1.0);
        }
        Ok(Errors { squares, counts })
    }

    /// The model that fills in all other columns from these sensors. Its shrinkage is the one that predicts
    /// later rows best, from several origins, and its stds are the errors on them.
    ///
    /// # Errors
    /// A sensor that is no column, or more than [`MAX_SENSORS`](Self::MAX_SENSORS).
    pub fn filler(&self, sensors: &[usize]) -> Result<Filler, Error> {
        let (sensors, all) = (self.checked(sensors)?, self.centred.as_ref());
        let (whole, weights) = (Moments::of(all, &sensors), self.weights());
        let Errors { squares, counts } = self.later_errors(&sensors, &whole)?;
        let total = |index: &usize| dot(&squares[*index], &weights);
        let best = (0..SHRINKAGES.len()).min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(0);

        // A column that has never varied may yet, so each gets one more row, with the median error.
        let errors =
            (0..all.ncols()).map(|column| weights[column] * squares[best][column] / counts[column]);
        let usual = upper_median(errors.filter(|&square| square > 0.0));
        let std = |column: usize| {
            let (variance, usual) = (self.variances[column], usual / weights[column]);
            let prior = match variance > 0.0 {
                // Where no later row shows the error, the sensors are not credited with anything.
                true if counts[column] == 0.0 => variance,
                true => usual.min(variance),
                false => usual,
            };
            ((squares[best][column] + prior) / (counts[column] + 1.0)).sqrt()
        };
        let mut stds: Vec<f64> = (0..all.ncols()).map(std).collect();
        sensors.iter().for_each(|&sensor| stds[sensor] = 0.0);
        let [covariance, gains] = whole.regress(&sensors, &self.variances, SHRINKAGES[best])?;
        let flat = |matrix: Mat<f64>| {
            (0..matrix.ncols()).flat_map(|column| matrix.col_as_slice(column).to_vec()).collect()
        };
        Ok(Filler(Record {
            format: Format::Placement,
            version: Version::NEWEST,
            sensors,
            means: self.means.clone(),
            stds,
            gains: flat(gains),
            covariance: flat(covariance),
            shrinkage: SHRINKAGES[best],
        }))
    }
}
