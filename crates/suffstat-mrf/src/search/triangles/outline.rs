//! The mesh of a height map, with its holes cut out.

use suffstat_info::Search;

use super::{
    drawing::{Penalty, Vertices},
    mesh_error::MeshError,
};
use crate::{
    data::Samples,
    error::Error,
    model::interpolation::{
        KeptSamples, Triangles,
        delaunay::area,
        triangle_mesh::{CornerValues, TriangleMesh},
    },
};

impl KeptSamples {
    /// The surface of an image of one band, without its holes. `None` for any other samples, and for those that
    /// Laplace's equation restores.
    ///
    /// The valid pixels around each hole become vertices too. That changes the triangles there, so more are added
    /// until the mesh is again as close to the `original` image as it was. Without that, it is made to
    /// match the drawn triangles at every valid pixel, which keeps their error and takes more vertices.
    ///
    /// # Errors
    /// Those of [`restore`](Self::restore).
    pub fn mesh(&self, original: Option<&Samples>) -> Result<Option<Triangles>, Error> {
        let has_triangles = self.corner_values.is_some()
            || self.grid.width().min(self.grid.height()) > 1 && self.keeps_all();
        if self.channels.len() > 1 || !has_triangles {
            return Ok(None);
        }
        if self.corner_values.is_some() && self.next_hole(0).is_none() {
            return Ok(self.triangles());
        }
        let truth = match original.filter(|own| *own.grid() == self.grid) {
            Some(original) => original.only(&[0]),
            None => Samples::planar(self.grid.clone(), self.unrounded()?)?,
        };
        let mut heights = truth.values().to_vec();
        self.indices.iter().zip(&self.values).for_each(|(&pixel, &value)| heights[pixel] = value);
        let vertices = Vertices {
            corner_values: self.corner_values.clone().unwrap_or_else(|| CornerValues::of(&truth)),
            heights: truth.with_values(heights),
        };
        let search = |kept: &[usize]| MeshError::new(&truth, &vertices, kept, Penalty::Square(1.0));
        let drawn = search(&self.indices);
        // Two planes through the same points differ in their last digits.
        let (low, high) = truth.ranges()[0].clone().into_inner();
        let tolerance = drawn.worst_error() + 64.0 * f64::EPSILON * low.abs().max(high.abs());
        let rim = (0..self.grid.sample_count())
            .filter(|&pixel| drawn.is_free(pixel) && touches_a_hole(&truth, pixel));
        let mut cut = search(&rim.chain(self.indices.iter().copied()).collect::<Vec<_>>());
        cut.grow(&self.observer, |_, _, worst| f64::from(worst <= tolerance))?;

        let kept = cut.kept();
        let values: Vec<f64> = kept.iter().map(|&pixel| vertices.heights.values()[pixel]).collect();
        let mesh = TriangleMesh::new(&self.grid, &kept, &values, &vertices.corner_values);
        Ok(Some(outside_holes(mesh.triangles, &truth)))
    }
}

fn touches_a_hole(image: &Samples, pixel: usize) -> bool {
    let (width, height) = (image.grid().width(), image.grid().height());
    let around = |middle: usize, size: usize| middle.saturating_sub(1)..size.min(middle + 2);
    let is_holed = |row| {
        image.values()[row * width..][around(pixel % width, width)].iter().any(|x| x.is_nan())
    };
    around(pixel / width, height).any(is_holed)
}

/// Without the triangles that have a hole's centre in or on them, and the vertices that no others use.
fn outside_holes(all: Triangles, image: &Samples) -> Triangles {
    let width = image.grid().width();
    let holes: Vec<usize> = (0..image.values().len()).filter(|&i| !image.is_observed(i)).collect();
    let place = |pixel: usize| [(pixel % width) as i32, (pixel / width) as i32];
    let covers_a_hole = |face: &[u32; 3]| {
        let pixels = face.map(|vertex| all.pixels[vertex as usize]);
        let span = |values: [usize; 3]| {
            values[0].min(values[1]).min(values[2])..=values[0].max(values[1]).max(values[2])
        };
        let (columns, [a, b, c]) = (span(pixels.map(|own| own % width)), pixels.map(place));
        let is_inside =
            |hole| [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| area([from, to, hole]) >= 0);
        span(pixels.map(|own| own / width)).any(|row| {
            let first = holes.partition_point(|&hole| hole < row * width + columns.start());
            let within =
                holes[first..].iter().take_while(|&&hole| hole <= row * width + columns.end());
            within.map(|&hole| place(hole)).any(is_inside)
        })
    };
    let faces: Vec<[u32; 3]> =
        all.faces.iter().copied().filter(|face| !covers_a_hole(face)).collect();
    let mut used = faces.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let left_out = left_out(&all.pixels, &faces, image);
    let renumbered = |vertex| used.partition_point(|&other| other < vertex) as u32;
    Triangles {
        pixels: used.iter().map(|&vertex| all.pixels[vertex as usize]).collect(),
        values: used.iter().map(|&vertex| all.values[vertex as usize]).collect(),
        left_out,
        faces: faces.into_iter().map(|face| face.map(renumbered)).collect(),
    }
}

/// The valid pixels in none of these faces. Each is beside a hole, and so a vertex, unless it lies on a seam.
fn left_out(vertices: &[usize], faces: &[[u32; 3]], image: &Samples) -> usize {
    let (width, height) = (image.grid().width(), image.grid().height());
    let is_on_side = |pixel: usize| {
        [0, width - 1].contains(&(pixel % width)) || [0, height - 1].contains(&(pixel / width))
    };
    let mut is_out: Vec<bool> = (0..width * height).map(is_on_side).collect();
    vertices.iter().for_each(|&pixel| is_out[pixel] = true);
    for face in faces {
        let [a, b, c] = face.map(|vertex| vertices[vertex as usize]);
        for (from, to) in
            [(a, b), (b, c), (c, a)].map(|(one, other)| (one.min(other), one.max(other)))
        {
            let step = match (from / width == to / width, from % width == to % width) {
                (true, _) => 1,
                (_, true) => width,
                _ => to - from,
            };
            (from..=to).step_by(step).for_each(|pixel| is_out[pixel] = false);
        }
    }
    (0..width * height).filter(|&pixel| is_out[pixel] && image.is_observed(pixel)).count()
}
