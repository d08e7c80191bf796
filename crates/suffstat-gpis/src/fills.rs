//! Values that mark a hole, as −999 and 10³⁷ do.

/// The most distinct fill values at each end of the range.
const FILLS_PER_END: usize = 2;

/// The places of the values that mark a hole.
///
/// Such a value lies beyond a gap many times the range of the others. The more distinct values there are, the
/// less likely any gap is, so the usual factor falls from 500 for two to 10 for a hundred. Zero is a reading: a
/// shop was shut, or a machine was off.
pub(crate) fn fills(values: &[f64]) -> Vec<usize> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    let cuts = (0..=FILLS_PER_END).flat_map(|low| (0..=FILLS_PER_END).map(move |high| [low, high]));
    let rest_of = |[low, high]: [usize; 2]| {
        let rest = runs.get(low..runs.len().checked_sub(high)?).filter(|rest| rest.len() > 1)?;
        let (least, most) = (rest[0][0], rest[rest.len() - 1][0]);
        let usual = (most - least) * 1000.0 / rest.len().min(100) as f64;
        let is_fill = |run: &&[f64]| {
            run[0] != 0.0 && (least - run[0]).max(run[0] - most) > usual * needed_gap(run, least)
        };
        let mut ends = runs[..low].iter().chain(&runs[runs.len() - high..]);
        (ends.all(is_fill) && rest.len() >= low + high).then_some((low + high, least..=most))
    };
    let widest = cuts.filter_map(rest_of).max_by_key(|(count, _)| *count);
    let is_fill =
        |row: &usize| widest.as_ref().is_some_and(|(_, rest)| !rest.contains(&values[*row]));
    (0..values.len()).filter(is_fill).collect()
}

/// As a share of the usual gap, for a run of equal values. The more it looks like a code, the less it needs.
fn needed_gap(equal: &[f64], least_other: f64) -> f64 {
    let (value, is_repeated) = (equal[0], equal.len() > 1);
    let is_lone_negative = value < 0.0 && least_other >= 0.0;
    match is_nines(value) {
        true if is_lone_negative => 0.0,
        true if value < 0.0 => 0.1,
        true => 0.3,
        false if is_lone_negative && is_repeated && value.fract() == 0.0 => 0.02,
        false if is_repeated => 1.0,
        false => 10.0,
    }
}

/// Whether it is written as 99, −999 or 9999.9 are.
pub(crate) fn is_nines(value: f64) -> bool {
    value.abs() >= 99.0 && value.abs().to_string().bytes().all(|digit| b"9.".contains(&digit))
}
