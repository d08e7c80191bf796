//! A planner's questions to a surface: what rays meet, and whether bodies are clear.

use suffstat::gpis::{Capsule, Hit, Surface};

use super::points::vectors;
use crate::{
    array::{Array, Columns},
    error::{Result, bad_data},
};

/// The rows of an N×D array.
fn rows<'a, const D: usize>(array: &'a Array, what: &str) -> Result<&'a [[f64; D]]> {
    match array.shape() {
        &[_, width] if width == D => Ok(vectors(array.values())),
        shape => {
            Err(bad_data![format!("the surface is {D}-D, but the {what} have the shape {shape:?}")])
        }
    }
}

/// Pairs the rows of two lists, of which one may have a single row for all.
fn paired<A: Copy, B: Copy>(first: &[A], second: &[B], what: [&str; 2]) -> Result<Vec<(A, B)>> {
    match (first, second) {
        (&[one], _) => Ok(second.iter().map(|&each| (one, each)).collect()),
        (_, &[one]) => Ok(first.iter().map(|&each| (each, one)).collect()),
        _ if first.len() == second.len() => {
            Ok(first.iter().copied().zip(second.iter().copied()).collect())
        }
        _ => Err(bad_data![format!(
            "there are {} {}, but {} {}; give as many, or one for all",
            first.len(),
            what[0],
            second.len(),
            what[1]
        )]),
    }
}

pub(super) fn cast<const D: usize>(
    surface: &Surface<D>,
    origins: &Array,
    directions: &Array,
) -> Result<Columns> {
    let (origins, directions) = (rows(origins, "origins")?, rows(directions, "directions")?);
    let (origins, directions): (Vec<_>, Vec<_>) =
        paired(origins, directions, ["origins", "directions"])?.into_iter().unzip();
    let hits = surface.cast_all(&origins, &directions)?;
    let vectors_of = |part: fn(Hit<D>) -> [f64; D]| -> Vec<f64> {
        hits.iter().flat_map(|hit| hit.map_or([f64::NAN; D], part)).collect()
    };
    let mut columns = Columns::default();
    columns.push("range", hits.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| hit.range)));
    columns.push("range_std", hits.iter().map(|hit| hit.map_or(f64::NAN, |hit| hit.std)));
    columns.push_vectors("", D, &vectors_of(|hit| hit.point));
    columns.push_vectors("n", D, &vectors_of(|hit| hit.normal));
    Ok(columns)
}

pub(super) fn clear<const D: usize>(
    surface: &Surface<D>,
    starts: &Array,
    ends: &Array,
    radii: &[f64],
    risk: f64,
) -> Result<Vec<bool>> {
    let moves = paired(rows(starts, "points")?, rows(ends, "ends")?, ["points", "ends"])?;
    let bodies: Vec<_> = paired(&moves, radii, ["points", "radii"])?
        .into_iter()
        .map(|((start, end), radius)| Capsule::segment(start, end, radius))
        .collect();
    Ok(surface.clear_all(&bodies, risk)?)
}
