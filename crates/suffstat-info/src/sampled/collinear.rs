//! Coordinates that nearly follow from others, as the end of a trip does from its start.
//!
//! What they add lies in a small difference, which ranks do not show.

use super::draws::Draws;

/// The most coordinates that are looked through.
const WIDEST: usize = 64;
/// A coordinate nearly follows from the earlier ones if they leave a share of its variance between these. Below
/// the first, what is left is rounding.
const LEFT: std::ops::Range<f64> = 1e-22..0.01;

/// With a further coordinate for each of those: what a linear fit to the earlier ones leaves of it.
pub(super) fn with_differences(draws: &Draws) -> Draws {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (mut basis, mut all) = (Vec::<Vec<f64>>::new(), draws.clone());
    for axis in (0..draws.dimension).filter(|_| (2..=WIDEST).contains(&draws.dimension)) {
        let mut column: Vec<f64> =
            draws.values[axis..].iter().step_by(draws.dimension).copied().collect();
        let size = column.iter().fold(f64::MIN_POSITIVE, |size, value| value.abs().max(size));
        let mean = column.iter().map(|value| value / size).sum::<f64>() / column.len() as f64;
        column.iter_mut().for_each(|value| *value = *value / size - mean);
        let whole = dot(&column, &column);
        for unit in &basis {
            let along = dot(&column, unit);
            column.iter_mut().zip(unit).for_each(|(value, unit)| *value -= along * unit);
        }
        let left = dot(&column, &column);
        if LEFT.contains(&(left / whole)) {
            all = all.beside(&Draws::ranked(1, &column));
        }
        if left > LEFT.start * whole {
            basis.push(column.iter().map(|value| value / left.sqrt()).collect());
        }
    }
    all
}
