//! Solving for one right-hand side.

use pulp::{Simd, WithSimd};

use super::{
    Column, STRIP, Strips,
    part::{load, parts, store, subtract},
};

pub(super) struct Forward<'a> {
    pub(super) factor: &'a Strips,
    pub(super) right: &'a mut [f64],
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { factor, right } = self;
        for first in (0..factor.size).step_by(STRIP) {
            let ((earlier, square), (known, own)) =
                (factor.strip(first).split_at(first), right.split_at_mut(first));
            let mut sums = Column::default();
            for part in 0..parts::<S>() {
                let mut part_sums = load::<S>(&sums, part);
                for (column, &known) in earlier.iter().zip(&*known) {
                    subtract(simd, &mut part_sums, load::<S>(column, part), known);
                }
                store::<S>(&mut sums, part, part_sums);
            }
            for (j, (column, reciprocal)) in
                square.iter().zip(&factor.reciprocals[first..]).enumerate()
            {
                own[j] = (own[j] + sums.0[j]) * reciprocal;
                for part in 0..parts::<S>() {
                    let mut part_sums = load::<S>(&sums, part);
                    subtract(simd, &mut part_sums, load::<S>(column, part), own[j]);
                    store::<S>(&mut sums, part, part_sums);
                }
            }
        }
    }
}

pub(super) struct Backward<'a> {
    pub(super) factor: &'a Strips,
    pub(super) right: &'a mut [f64],
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { factor, right } = self;
        for first in (0..factor.size).step_by(STRIP).rev() {
            let ((earlier, square), (unknown, own)) =
                (factor.strip(first).split_at(first), right.split_at_mut(first));
            let mut solved = Column::default();
            for (j, column) in square.iter().enumerate().rev() {
                // The latest unknown comes last, so that the others need not wait for it.
                let later =
                    column.0[j + 1..square.len()].iter().zip(&solved.0[j + 1..square.len()]).rev();
                own[j] = later.fold(own[j], |rest, (entry, x)| rest - entry * x)
                    * factor.reciprocals[first + j];
                solved.0[j] = own[j];
            }
            for (unknown, column) in unknown.iter_mut().zip(earlier) {
                let mut sum = simd.splat_f64s(0.0);
                for (&entry, &x) in
                    S::as_simd_f64s(&column.0).0.iter().zip(S::as_simd_f64s(&solved.0).0)
                {
                    sum = simd.mul_add_e_f64s(entry, x, sum);
                }
                *unknown -= simd.reduce_sum_f64s(sum);
            }
        }
    }
}
