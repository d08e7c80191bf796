//! Fitting the other columns to some sensors, and measuring the error on rows that the fit did not see.

use faer::{Mat, MatRef};
use suffstat_numeric::{
    Cholesky, Version,
    dense::{add_product, product, squared_norm},
    parallel, upper_median,
};

use super::{
    Filler, History,
    filler::{Format, Record},
};
use crate::Error;

/// Runs of rows are held out in turn, because neighbouring rows of a history are alike.
const FOLDS: usize = 5;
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

impl History {
    /// The model that fills in all other columns from these sensors. Its shrinkage is the one that predicts
    /// held-out rows best, and its stds are the errors on them.
    ///
    /// # Errors
    /// A sensor that is no column, or more than [`MAX_SENSORS`](Self::MAX_SENSORS).
    pub fn filler(&self, sensors: &[usize]) -> Result<Filler, Error> {
        let (sensors, all) = (self.checked(sensors)?, self.centred.as_ref());
        let (count, columns, folds) = (all.nrows(), all.ncols(), FOLDS.min(all.nrows()));
        let whole = Moments::of(all, &sensors);
        let mut squares = vec![vec![0.0; columns]; SHRINKAGES.len()];
        for fold in 0..folds {
            let rows = fold * count / folds..(fold + 1) * count / folds;
            let held = all.get(rows.clone(), ..);
            let rest = whole.without(&Moments::of(held, &sensors));
            let truth = Mat::from_fn(held.nrows(), columns, |row, column| {
                held[(row, column)] - rest.sums[column] / rest.count
            });
            let read = readings(truth.as_ref(), &sensors);
            let outcomes =
                parallel::tasks(SHRINKAGES.iter().zip(&mut squares), |_, (&shrinkage, squares)| {
                    let ([_, gains], mut errors) =
                        (rest.regress(&sensors, &self.variances, shrinkage)?, truth.clone());
                    add_product(errors.as_mut(), -1.0, read.as_ref(), gains.as_ref());
                    for &[row, column] in self.holes.iter().filter(|hole| rows.contains(&hole[0])) {
                        errors[(row - rows.start, column)] = 0.0;
                    }
                    squares
                        .iter_mut()
                        .zip(errors.col_iter())
                        .for_each(|(sum, errors)| *sum += squared_norm(errors));
                    Ok(())
                });
            outcomes.into_iter().collect::<Result<(), Error>>()?;
        }
        let total = |index: &usize| squares[*index].iter().sum::<f64>();
        let best = (0..SHRINKAGES.len()).min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(0);

        let mut seen = vec![count as f64; columns];
        self.holes.iter().for_each(|hole| seen[hole[1]] -= 1.0);
        // A column that has never varied may yet, so each gets one more row, with the median error.
        let errors = squares[best].iter().zip(&seen).map(|(sum, seen)| sum / seen);
        let usual = upper_median(errors.filter(|&square| square > 0.0));
        let mut stds: Vec<f64> = (0..columns)
            .map(|column| {
                let prior = if self.variances[column] > 0.0 {
                    usual.min(self.variances[column])
                } else {
                    usual
                };
                ((squares[best][column] + prior) / (seen[column] + 1.0)).sqrt()
            })
            .collect();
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
