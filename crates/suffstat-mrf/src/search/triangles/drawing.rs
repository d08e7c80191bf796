//! What one triangle costs, found by drawing it over the image, eight pixels at a time.

use suffstat_numeric::with_simd;

use crate::{
    data::Samples,
    model::interpolation::{
        delaunay::{Corners, Delaunay, Pixel, Plane},
        triangle_mesh::CornerValues,
    },
    numeric::LANES,
};

const STEPS: [f64; LANES] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// What a pixel's error costs.
pub(super) enum Penalty {
    /// Its square, times this.
    Square(f64),
    /// In units of each channel's bound, whose inverses these are: much if it is beyond that, and else a
    /// little, which rises steeply so that moves make room for further drops.
    Beyond(Vec<f64>),
}

/// What one triangle costs, and its worst pixel.
#[derive(Clone, Copy, Default)]
pub(super) struct TriangleError {
    pub(super) cost: f64,
    pub(super) error: f64,
    pub(super) worst: usize,
}

/// What the vertices of a mesh are made of.
#[derive(Clone, Debug)]
pub(super) struct Vertices {
    /// The value that each valid pixel has as a vertex, in every band.
    pub(super) heights: Samples,
    pub(super) corner_values: CornerValues,
}

/// An image, and how a mesh over it is judged.
pub(super) struct Canvas {
    pub(super) samples: Samples,
    pub(super) vertices: Vertices,
    pub(super) penalty: Penalty,
}

impl Canvas {
    pub(super) fn cost(&self, mesh: &Delaunay, triangles: &[Corners]) -> f64 {
        with_simd(
            #[inline(always)]
            || {
                let mut cost = 0.0;
                for &corners in triangles {
                    cost += self.draw::<false>(mesh, corners).cost;
                }
                cost
            },
        )
    }

    /// Its worst pixel is one that could be added.
    pub(super) fn error(&self, mesh: &Delaunay, corners: Corners) -> TriangleError {
        with_simd(
            #[inline(always)]
            || self.draw::<true>(mesh, corners),
        )
    }

    #[inline(always)]
    fn draw<const FINDS_WORST: bool>(&self, mesh: &Delaunay, corners: Corners) -> TriangleError {
        let mut found = TriangleError::default();
        for channel in 0..self.samples.channel_count() {
            let own = match &self.penalty {
                Penalty::Square(scale) => self.draw_band::<FINDS_WORST>(
                    mesh,
                    corners,
                    channel,
                    1.0,
                    #[inline(always)]
                    |error, _| scale * error * error,
                ),
                Penalty::Beyond(inverses) => self.draw_band::<FINDS_WORST>(
                    mesh,
                    corners,
                    channel,
                    inverses[channel],
                    #[inline(always)]
                    |error, is_vertex| {
                        let (fourth, beyond) =
                            ((error * error) * (error * error), if is_vertex { 0.0 } else { 1e3 });
                        if error > 1.0 { beyond } else { 1e-4 * fourth * fourth }
                    },
                ),
            };
            found = TriangleError {
                cost: found.cost + own.cost,
                ..if own.error > found.error { own } else { found }
            };
        }
        found
    }

    /// `cost` is given a pixel's error in this `unit`, and whether the pixel is a corner.
    #[inline(always)]
    fn draw_band<const FINDS_WORST: bool>(
        &self,
        mesh: &Delaunay,
        corners: Corners,
        channel: usize,
        unit: f64,
        cost: impl Fn(f64, bool) -> f64,
    ) -> TriangleError {
        let (values, [a, b, c]) = (self.samples.channel(channel), corners);
        let heights = [
            self.height(mesh, channel, a),
            self.height(mesh, channel, b),
            self.height(mesh, channel, c),
        ];
        let plane = Plane::through(corners, heights);
        let vertices = [mesh.sample(a) as f64, mesh.sample(b) as f64, mesh.sample(c) as f64];
        let [mut costs, mut errors, mut places] = [[0.0; LANES]; 3];
        mesh.spans(
            corners,
            #[inline(always)]
            |row, columns| {
                let (free, mut column) = (self.free_columns(mesh, row), columns.start);
                // Most rows are shorter than the lanes, so even an empty one is drawn sooner than tested for.
                loop {
                    let (first, start) = (mesh.sample([column, row]), plane.at([column, row]));
                    let (data, length) =
                        (lanes_from(values, first), f64::from(columns.end - column));
                    for lane in 0..LANES {
                        let error =
                            unit * (start + plane.slopes[0] * STEPS[lane] - data[lane]).abs();
                        // A hole's NaN becomes 0.
                        let error =
                            if (STEPS[lane] < length) & (error > 0.0) { error } else { 0.0 };
                        let (place, across) =
                            (first as f64 + STEPS[lane], f64::from(column) + STEPS[lane]);
                        let is_vertex = (place == vertices[0])
                            | (place == vertices[1])
                            | (place == vertices[2]);
                        costs[lane] += cost(error, is_vertex);
                        if FINDS_WORST {
                            let is_worst = (error > errors[lane])
                                & !is_vertex
                                & (across >= free[0])
                                & (across < free[1]);
                            errors[lane] = if is_worst { error } else { errors[lane] };
                            places[lane] = if is_worst { place } else { places[lane] };
                        }
                    }
                    column += LANES as i32;
                    if column >= columns.end {
                        break;
                    }
                }
            },
        );
        let mut found = TriangleError { cost: costs.iter().sum(), ..TriangleError::default() };
        if FINDS_WORST {
            found.error =
                errors.iter().fold(0.0, |most, &error| if error > most { error } else { most });
            let firsts = (0..LANES)
                .map(|lane| if errors[lane] == found.error { places[lane] } else { f64::MAX });
            found.worst = firsts
                .fold(f64::MAX, |first, place| if place < first { place } else { first })
                as usize;
        }
        found
    }

    #[inline(always)]
    fn height(&self, mesh: &Delaunay, channel: usize, [column, row]: Pixel) -> f64 {
        match self.vertices.heights.channel(channel)[mesh.sample([column, row])] {
            hole if hole.is_nan() => {
                self.vertices.corner_values.corners
                    [4 * channel + usize::from(column > 0) + 2 * usize::from(row > 0)]
            }
            value => value,
        }
    }

    /// The first column of a row that is on no seam, and one past the last.
    #[inline(always)]
    pub(super) fn free_columns(&self, mesh: &Delaunay, row: i32) -> [f64; 2] {
        match self.vertices.corner_values.seamless {
            false => [0.0, mesh.width as f64],
            true if row == 0 || row == mesh.height as i32 - 1 => [0.0; 2],
            true => [1.0, (mesh.width - 1) as f64],
        }
    }
}

/// With zeros past the end.
#[inline(always)]
fn lanes_from(values: &[f64], first: usize) -> [f64; LANES] {
    let rest = &values[first..];
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut lanes = [0.0; LANES];
        lanes[..rest.len()].copy_from_slice(rest);
        lanes
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::interpolation::delaunay::area;

    /// Whether a pixel is inside once it is nudged right and, by much less, down. On the last column or row, the
    /// nudge is the other way.
    fn owns(mesh: &Delaunay, [a, b, c]: Corners, [column, row]: Pixel) -> bool {
        let sign = |at: i32, length: usize| if at + 1 == length as i32 { -1 } else { 1 };
        let (right, down) = (sign(column, mesh.width), sign(row, mesh.height));
        [[a, b], [b, c], [c, a]].into_iter().all(|[from, to]| {
            (area([from, to, [column, row]]), right * (from[1] - to[1]), down * (to[0] - from[0]))
                > (0, 0, 0)
        })
    }

    proptest! {
        #![proptest_config(suffstat_testkit::config(64))]

        #[test]
        fn lanes_find_what_a_look_at_each_pixel_does(
            width in 2..40usize,
            height in 2..12usize,
            pool in prop::collection::vec(prop::option::weighted(0.9, -1.0..1.0f64), 480),
            picks in prop::collection::btree_set(0..480usize, 0..60),
        ) {
            let corners = Delaunay::corner_samples(width, height);
            let value = |pixel: usize| pool[pixel].unwrap_or(if corners.contains(&pixel) { 0.5 } else { f64::NAN });
            let samples = Samples::image(width, height, 1, (0..width * height).map(value)).unwrap();
            let kept: Vec<_> = picks.into_iter().filter(|&pixel| pixel < width * height && !value(pixel).is_nan()).collect();
            let vertices = Vertices { heights: samples.clone(), corner_values: CornerValues::of(&samples) };
            let (mesh, canvas) = (Delaunay::of(width, height, &kept), Canvas { samples, vertices, penalty: Penalty::Square(2.0) });
            for (_, corners) in mesh.live() {
                let plane = Plane::through(corners, corners.map(|corner| value(mesh.sample(corner))));
                let error = |pixel: usize| (plane.at(mesh.pixel(pixel)) - value(pixel)).abs().max(0.0);
                let errors = (0..width * height).filter(|&pixel| owns(&mesh, corners, mesh.pixel(pixel))).map(error);
                let (cost, most) = errors.fold((0.0, 0.0f64), |(cost, most), own| (cost + 2.0 * own * own, most.max(own)));
                let ours = canvas.error(&mesh, corners);
                prop_assert!((ours.cost - cost).abs() < 1e-9 && (canvas.cost(&mesh, &[corners]) - cost).abs() < 1e-9);
                prop_assert!((ours.error - most).abs() < 1e-9 && (most < 1e-9 || (error(ours.worst) - most).abs() < 1e-9));
            }
        }
    }
}
