//! Strips against faer's factor.

use faer::{Mat, Side, linalg::solvers::DenseSolveCore};

use super::*;

fn entry(i: usize, j: usize) -> f64 {
    let place = |i: usize| (i * 37 % 101) as f64 / 20.0;
    (-(place(i) - place(j)).abs()).exp() + if i == j { 0.01 } else { 0.0 }
}

/// With NaN wherever the content is said not to matter.
fn filling(
    size: usize,
    entry: impl Fn(usize, usize) -> f64 + Sync,
) -> impl Fn(usize, &mut [Column]) + Sync {
    move |first, columns| {
        for (j, column) in columns.iter_mut().enumerate() {
            for (i, own) in (first..).zip(&mut column.0) {
                *own = if i < j {
                    f64::NAN
                } else if i < size {
                    entry(i, j)
                } else {
                    0.0
                };
            }
        }
    }
}

#[test]
fn every_size_gives_the_plain_factor_solution_and_inverse() {
    let mut ours = Strips::default();
    for size in (1..80).rev() {
        ours.factor(size, &filling(size, entry)).unwrap();
        let twin = Mat::from_fn(size, size, entry).llt(Side::Lower).unwrap();
        for (i, j) in (0..size).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            assert!((ours.entry(i, j) - twin.L()[(i, j)]).abs() < 1e-12);
        }
        let mut right = Mat::from_fn(size, STRIP, |i, j| ((i + 7 * j) as f64).sin());
        let mut strip = vec![Column([f64::NAN; STRIP]); ours.width()];
        (0..size).for_each(|i| strip[i].0 = std::array::from_fn(|j| right[(i, j)]));
        ours.whiten(&mut strip);
        let (inverse, mut solved) = (twin.inverse(), right.col_as_slice(0).to_vec());
        ours.forward(&mut solved);
        ours.backward(&mut solved);
        assert!((&inverse * right.col(0)).iter().zip(solved).all(|(a, b)| (a - b).abs() < 1e-9));
        let mut seen = 0;
        ours.visit_inverse(|first, columns| {
            for (i, j) in (first..columns.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                seen += usize::from((columns[j].0[i - first] - inverse[(i, j)]).abs() < 1e-9);
            }
        });
        assert_eq!(seen, size * (size + 1) / 2);
        crate::dense::solve_lower(twin.L(), right.as_mut());
        for (i, j) in (0..size).flat_map(|i| (0..STRIP).map(move |j| (i, j))) {
            assert!((strip[i].0[j] - right[(i, j)]).abs() < 1e-10);
        }
    }
}

#[test]
fn the_first_bad_pivot_is_named() {
    for bad in [0, 5, 23, 24, 49] {
        let spoilt = |i, j| if i == j && i >= bad { -1.0 } else { entry(i, j) };
        let refusal = Strips::default().factor(50, &filling(50, spoilt));
        assert!(matches!(refusal, Err(BadPivot(row)) if row == bad));
    }
}
