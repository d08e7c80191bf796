//! The variance that a changing set of sensors leaves in all columns.
//!
//! With Σ = W Wᵀ + Ψ and L the factor of the sensors' own covariance, what is left is C = Σ − V Vᵀ, where
//! V = Σ(all, sensors) L⁻ᵀ. A flip changes C by rank one, and its price needs only C's diagonal and the
//! lengths of its rows. So a flip costs O(columns × (modes + sensors)), and C is never formed.

use faer::{Mat, MatRef};
use suffstat_info::{Accuracy, Cost, Flip, ModelError, Scope, Search};
use suffstat_numeric::{
    Cholesky,
    dense::{add_product, dot, product},
};

pub(super) const MAX_SENSORS: usize = 1000;

pub(super) struct SensorSearch {
    loadings: Mat<f64>,
    own: Vec<f64>,
    /// The sensors, in the order of the factor's rows.
    order: Vec<usize>,
    /// So many of the first were there before the search, and stay.
    installed: usize,
    factor: Cholesky,
    /// V.
    explained: Mat<f64>,
    /// Cᵢᵢ, and the squared length of each row of C.
    variances: Vec<f64>,
    squares: Vec<f64>,
    work: u64,
}

impl SensorSearch {
    /// From W and the diagonal of Ψ.
    pub(super) fn new(loadings: Mat<f64>, own: Vec<f64>) -> Self {
        let variance = |(column, own): (usize, &f64)| {
            own + loadings.row(column).iter().map(|x| x * x).sum::<f64>()
        };
        Self {
            variances: own.iter().enumerate().map(variance).collect(),
            squares: squared_rows(&loadings, &own),
            explained: Mat::zeros(own.len(), 0),
            order: Vec::new(),
            installed: 0,
            factor: Cholesky::empty(),
            work: 0,
            loadings,
            own,
        }
    }

    /// Given these distinct sensors for good.
    pub(super) fn with_installed(mut self, sensors: &[usize]) -> Result<Self, ModelError> {
        sensors.iter().try_for_each(|&sensor| self.add(sensor))?;
        Ok(Self { installed: sensors.len(), ..self })
    }

    /// C times a vector.
    fn times(&mut self, vector: &[f64]) -> Vec<f64> {
        let mut result = Mat::from_fn(vector.len(), 1, |row, _| self.own[row] * vector[row]);
        for (columns, sign) in [(&self.loadings, 1.0), (&self.explained, -1.0)] {
            let along: Vec<f64> = (0..columns.ncols())
                .map(|index| dot(columns.col_as_slice(index), vector))
                .collect();
            add_product(
                result.as_mut(),
                sign,
                columns.as_ref(),
                MatRef::from_column_major_slice(&along, along.len(), 1),
            );
            self.work += (vector.len() * (along.len() + 8)) as u64;
        }
        result.col_as_slice(0).to_vec()
    }

    /// Follows C as it gains `sign` v vᵀ. `mixed` is the old C times v.
    fn follow(&mut self, v: &[f64], mixed: &[f64], sign: f64) {
        let length = dot(v, v);
        for (column, (v, mixed)) in v.iter().zip(mixed).enumerate() {
            self.variances[column] += sign * v * v;
            self.squares[column] += v * (2.0 * sign * mixed + length * v);
        }
    }

    fn add(&mut self, sensor: usize) -> Result<(), ModelError> {
        let (count, old) = (self.own.len(), self.order.len());
        let mut v =
            self.times(&(0..count).map(|column| f64::from(column == sensor)).collect::<Vec<_>>());
        let (left, known) = (v[sensor].max(self.own[sensor]), self.explained.subrows(sensor, 1));
        let whole = left + known.row(0).iter().map(|x| x * x).sum::<f64>();
        self.factor
            .append(known.transpose(), Mat::from_fn(1, 1, |_, _| whole))
            .map_err(|_| ModelError::Singular { sample: sensor })?;
        v.iter_mut().for_each(|entry| *entry /= left.sqrt());
        let mixed = self.times(&v);
        self.follow(&v, &mixed, -1.0);
        self.explained.reserve(count, (old + 1).next_multiple_of(32));
        self.explained.resize_with(count, old + 1, |row, _| v[row]);
        self.order.push(sensor);
        Ok(())
    }

    fn remove(&mut self, place: usize) {
        self.factor.remove(place..place + 1, self.explained.as_mut());
        self.order.remove(place);
        let v = self.explained.col_as_slice(self.order.len()).to_vec();
        let mixed = self.times(&v);
        self.follow(&v, &mixed, 1.0);
        self.explained.truncate(self.own.len(), self.order.len());
    }
}

impl Search for SensorSearch {
    fn sample_count(&self) -> usize {
        self.own.len()
    }

    fn kept(&self) -> Vec<usize> {
        let mut kept = self.order[self.installed..].to_vec();
        kept.sort_unstable();
        kept
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        let mut left = self.variances.clone();
        self.order.iter().for_each(|&sensor| left[sensor] = 0.0);
        Ok(Cost::new(left.iter().map(|variance| variance.max(0.0)).sum(), Accuracy::Exact))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        if scope == Scope::Drops {
            let root = self.factor.inverse_root();
            let gains = product(self.explained.as_ref(), root.as_ref());
            let square = |matrix: &Mat<f64>, place| {
                dot(matrix.col_as_slice(place), matrix.col_as_slice(place))
            };
            let drop = |(place, &sample): (usize, &usize)| Flip {
                sample,
                price: square(&gains, place) / square(&root, place),
            };
            flips.extend(self.order.iter().enumerate().skip(self.installed).map(drop));
            self.work += (self.own.len() * self.order.len().pow(2) / 8) as u64;
        } else if self.order.len() < MAX_SENSORS {
            let mut is_kept = vec![false; self.own.len()];
            self.order.iter().for_each(|&sensor| is_kept[sensor] = true);
            let price = |sample: usize| {
                -self.squares[sample].max(0.0) / self.variances[sample].max(self.own[sample])
            };
            flips.extend(
                (0..is_kept.len())
                    .filter(|&sample| !is_kept[sample])
                    .map(|sample| Flip { sample, price: price(sample) }),
            );
        }
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        for &sample in samples {
            let count = self.sample_count();
            match self.order.iter().position(|&sensor| sensor == sample) {
                Some(place) if place < self.installed => {}
                Some(place) => self.remove(place),
                None if sample < count => self.add(sample)?,
                None => return Err(ModelError::NoSuchSample { sample, count }),
            }
        }
        Ok(())
    }

    fn flips_are_local(&self) -> bool {
        true
    }

    fn work(&self) -> u64 {
        self.work
    }
}

/// The squared length of each row of W Wᵀ + diag(`own`).
fn squared_rows(loadings: &Mat<f64>, own: &[f64]) -> Vec<f64> {
    let by_column = loadings.transpose().to_owned();
    let mixed =
        product(product(by_column.as_ref(), loadings.as_ref()).as_ref(), by_column.as_ref());
    let square = |(column, own): (usize, &f64)| {
        let loading = by_column.col_as_slice(column);
        dot(loading, mixed.col_as_slice(column)) + own * (2.0 * dot(loading, loading) + own)
    };
    own.iter().enumerate().map(square).collect()
}
