//! Whole strips of covariances, with one row in each vector lane.

use faer::Mat;
use suffstat_numeric::{
    BadPivot, lower_of_strips,
    strips::{Column, STRIP, Strips},
    with_simd,
};

use super::basis::Basis;
use crate::radial::{Terms, vectorised};

type Lanes = [f64; STRIP];

/// The rows of one strip. Each is the field's value at a place, or its slope there in some direction.
pub(super) struct Rows<const D: usize> {
    places: [Lanes; D],
    /// 1 for a value, and otherwise 0.
    values: Lanes,
    /// 0 for a value.
    directions: [Lanes; D],
}

impl<const D: usize> Rows<D> {
    const NONE: Self =
        Self { places: [[0.0; STRIP]; D], values: [0.0; STRIP], directions: [[0.0; STRIP]; D] };

    /// The basis's own, from the `first` on.
    pub(super) fn of(basis: &Basis<D>, first: usize) -> Self {
        let (mut rows, mut site) = (Self::NONE, basis.site_of_row(first));
        for (lane, row) in (first..basis.row_count()).take(STRIP).enumerate() {
            site += usize::from(row == basis.rows(site).end);
            let slope = (row - basis.rows(site).start).checked_sub(1);
            let direction = slope.map_or([0.0; D], |slope| basis.directions(site)[slope]);
            rows.set(lane, basis.place_of(site), direction, f64::from(slope.is_none()));
        }
        rows
    }

    fn values_at(basis: &Basis<D>, points: &[[f64; D]]) -> Self {
        let mut rows = Self::NONE;
        for (lane, &point) in points.iter().enumerate() {
            rows.set(lane, basis.place(point), [0.0; D], 1.0);
        }
        rows
    }

    fn set(&mut self, lane: usize, place: [f64; D], direction: [f64; D], value: f64) {
        self.values[lane] = value;
        for axis in 0..D {
            (self.places[axis][lane], self.directions[axis][lane]) = (place[axis], direction[axis]);
        }
    }

    /// Writes their covariance with as many of the basis's rows as there are `columns`.
    pub(super) fn covariances(&self, basis: &Basis<D>, columns: &mut [Column]) {
        self.fill(
            basis,
            columns,
            #[inline(always)]
            |terms, _| terms,
        );
    }

    /// Writes the slopes of those in the logarithm of the length scale, in the caller's units of length.
    pub(super) fn length_slopes(&self, basis: &Basis<D>, columns: &mut [Column]) {
        self.fill(
            basis,
            columns,
            #[inline(always)]
            |terms, square| Terms {
                value: terms.slope * square,
                slope: terms.curvature * square - 2.0 * terms.slope,
                curvature: terms.bend - 4.0 * terms.curvature,
                bend: 0.0,
            },
        );
    }

    /// For the radial function whose terms `of` gives, from the kernel's and the squared distance.
    #[inline(always)]
    fn fill(&self, basis: &Basis<D>, columns: &mut [Column], of: impl Fn(Terms, f64) -> Terms) {
        let Some(last) = columns.len().checked_sub(1) else { return };
        vectorised!(basis.radial, |radial| {
            for site in 0..=basis.site_of_row(last) {
                let (place, first) = (basis.place_of(site), basis.rows(site).start);
                // The covariance with the site's value, and with its gradient.
                let (mut value, mut gradient) = ([0.0; STRIP], [[0.0; STRIP]; D]);
                for lane in 0..STRIP {
                    let (mut gap, mut square, mut along) = ([0.0; D], 0.0, 0.0);
                    for axis in 0..D {
                        gap[axis] = self.places[axis][lane] - place[axis];
                        square += gap[axis] * gap[axis];
                        along += gap[axis] * self.directions[axis][lane];
                    }
                    let terms = of(radial.terms(square), square);
                    value[lane] = self.values[lane] * terms.value - terms.slope * along;
                    let outward = self.values[lane] * terms.slope - terms.curvature * along;
                    for axis in 0..D {
                        gradient[axis][lane] =
                            outward * gap[axis] + terms.slope * self.directions[axis][lane];
                    }
                }
                columns[first].0 = value;
                for (column, direction) in
                    columns[first + 1..].iter_mut().zip(basis.directions(site))
                {
                    let mut sums = [0.0; STRIP];
                    for axis in 0..D {
                        for lane in 0..STRIP {
                            sums[lane] += direction[axis] * gradient[axis][lane];
                        }
                    }
                    column.0 = sums;
                }
            }
        })
    }
}

impl<const D: usize> Basis<D> {
    /// The covariance of all rows; only the lower triangle is valid.
    pub(crate) fn gram(&self) -> Mat<f64> {
        lower_of_strips(self.row_count(), &|first, columns| {
            Rows::of(self, first).covariances(self, columns)
        })
    }
}

/// Writes the strip of K + R that starts at the row `first`, given the diagonal of R.
pub(super) fn noisy_strip<const D: usize>(
    basis: &Basis<D>,
    noises: &[f64],
    first: usize,
    columns: &mut [Column],
) {
    Rows::of(basis, first).covariances(basis, columns);
    for (lane, (column, noise)) in columns[first..].iter_mut().zip(&noises[first..]).enumerate() {
        column.0[lane] += noise;
    }
}

/// The factor of a small process, made only to find some stds. Its room is reused from one to the next.
#[derive(Default)]
pub(crate) struct Spread {
    factor: Strips,
    strip: Vec<Column>,
}

impl Spread {
    /// The posterior stds at some points, in kernel units, given the noise variance of each row.
    pub(crate) fn stds_into<const D: usize>(
        &mut self,
        basis: &Basis<D>,
        noises: &[f64],
        points: &[[f64; D]],
        stds: &mut [f64],
    ) -> Result<(), BadPivot> {
        self.factor
            .factor(noises.len(), &|first, columns| noisy_strip(basis, noises, first, columns))?;
        self.strip.resize(self.factor.width(), Column::default());
        for (points, stds) in points.chunks(STRIP).zip(stds.chunks_mut(STRIP)) {
            Rows::values_at(basis, points).covariances(basis, &mut self.strip[..noises.len()]);
            self.factor.whiten(&mut self.strip);
            let mut explained = [0.0; STRIP];
            with_simd(
                #[inline(always)]
                || {
                    for column in &self.strip[..noises.len()] {
                        for (sum, entry) in explained.iter_mut().zip(column.0) {
                            *sum += entry * entry;
                        }
                    }
                },
            );
            // Only rounding can take the difference below zero.
            stds.iter_mut()
                .zip(explained)
                .for_each(|(std, sum)| *std = (1.0 - sum).max(0.0).sqrt());
        }
        Ok(())
    }
}
