//! Whether one sensor could have seen all of a cloud.

/// Few enough points that their spacing is well above a sensor's noise.
const SAMPLE_SIZE: usize = 1000;
/// The points that count as lying around a point, on its own sheet.
const NEIGHBOURS: usize = 6;
/// In a scan, only points at the edges of objects line up with another sheet: under a tenth of them
/// in a furnished room. On a closed object up to half do, as front and back interleave.
const MAX_ALIGNED_SHARE: f64 = 0.15;

struct Sighting<const D: usize> {
    point: [f64; D],
    direction: [f64; D],
    range: f64,
}

/// Whether the points form one layer as seen from the origin, with none behind others.
pub(super) fn is_visible_from_origin<const D: usize>(points: &[[f64; D]]) -> bool {
    let sightings: Vec<_> = sample(points.len())
        .map(|index| (points[index], distance(points[index], [0.0; D])))
        .filter(|&(_, range)| range > 0.0)
        .map(|(point, range)| Sighting { point, direction: point.map(|x| x / range), range })
        .collect();
    let aligned = sightings.iter().filter(|own| lines_up_with_another_sheet(own, &sightings));
    aligned.count() as f64 <= MAX_ALIGNED_SHARE * sightings.len() as f64
}

/// One index from each of equal stretches, at a place that no scan pattern keeps step with.
fn sample(count: usize) -> impl Iterator<Item = usize> {
    let size = count.min(SAMPLE_SIZE);
    (0..size).map(move |stretch| {
        let place = stretch as f64 + (stretch as f64 * std::f64::consts::SQRT_2).fract();
        (place * count as f64 / size as f64) as usize
    })
}

/// Whether the point nearest in direction differs in range by more than the neighbours' distance.
fn lines_up_with_another_sheet<const D: usize>(own: &Sighting<D>, all: &[Sighting<D>]) -> bool {
    let others = || all.iter().filter(|other| other.point != own.point);
    let angle = |other: &Sighting<D>| distance(other.direction, own.direction);
    others().min_by(|a, b| angle(a).total_cmp(&angle(b))).is_some_and(|aligned| {
        let step = (aligned.range - own.range).abs();
        others().filter(|other| distance(other.point, own.point) < step).count() >= NEIGHBOURS
    })
}

fn distance<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    (0..D).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}
