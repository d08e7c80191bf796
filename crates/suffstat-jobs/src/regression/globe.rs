//! Knowing a longitude and a latitude by their names.

use suffstat::gpis::Coordinate;

/// Marks the first longitude and latitude among plain numbers, if there are both and they can be degrees.
pub(super) fn mark(kinds: &mut [Coordinate], names: &[String], columns: &[Vec<f64>]) {
    let find = |word: &str, short: &[&str], limit: f64| {
        (0..kinds.len()).find(|&axis| {
            let name = names[axis].to_lowercase();
            let is_named = name.contains(word)
                || name.split(|c: char| !c.is_alphabetic()).any(|part| short.contains(&part));
            is_named
                && kinds[axis] == Coordinate::Number
                && !columns[axis].iter().any(|x| x.abs() > limit)
        })
    };
    if let (Some(east), Some(north)) =
        (find("longitude", &["lon", "long", "lng"], 360.0), find("latitude", &["lat"], 90.0))
        && east != north
    {
        (kinds[east], kinds[north]) = (Coordinate::Longitude, Coordinate::Latitude);
    }
}
