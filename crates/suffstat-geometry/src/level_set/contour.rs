//! Level sets in the plane.

use suffstat_info::{ModelError, Observer};

use super::{
    lattice::{Cells, Lattice},
    sharpen::settle_vertices,
    specks,
    square::Square,
    wavefront::{self, inside_bits},
};
use crate::ImplicitField;
use crate::vector::{add_scaled, dot, norm, squared_distance, sub};

/// One curve of a level set, with the inside on its left and the uncertainty at each point.
///
/// Points are interpolated linearly in a lattice, and kept a thousandth of a cell from its corners
/// so that no two coincide.
#[derive(Clone, Debug, PartialEq)]
pub struct Contour {
    points: Vec<[f64; 2]>,
    stds: Vec<f64>,
}

impl Contour {
    /// At least two points in order, in the data's units. A closed contour ends on its first.
    pub fn points(&self) -> &[[f64; 2]] {
        &self.points
    }

    /// The field's standard deviation at each point, in the field's units.
    pub fn stds(&self) -> &[f64] {
        &self.stds
    }

    /// Whether it returns to its first point.
    pub fn is_closed(&self) -> bool {
        self.points.first() == self.points.last()
    }

    /// The point at arc length `length` from the contour's nearest point to `from`: forwards if
    /// positive, backwards if negative, and round again if the contour is closed.
    ///
    /// `None` if that passes an end of an open contour, or if an argument is not finite.
    pub fn walk(&self, from: [f64; 2], length: f64) -> Option<[f64; 2]> {
        let mut arcs = vec![0.0];
        let (mut least_gap, mut start) = (f64::INFINITY, None);
        for (index, side) in self.points.windows(2).enumerate() {
            let along = sub(side[1], side[0]);
            let share = (dot(sub(from, side[0]), along) / dot(along, along)).clamp(0.0, 1.0);
            let gap = squared_distance(from, add_scaled(side[0], share, along));
            if gap < least_gap {
                (least_gap, start) = (gap, Some(arcs[index] + share * norm(along)));
            }
            arcs.push(arcs[index] + norm(along));
        }
        let (arc, total) = (start? + length, *arcs.last()?);
        let arc = if self.is_closed() { arc.rem_euclid(total) } else { arc };
        let side = arcs
            .windows(2)
            .position(|ends| ends[0] < ends[1] && ends[0] <= arc && arc <= ends[1])?;
        let share = (arc - arcs[side]) / (arcs[side + 1] - arcs[side]);
        Some(add_scaled(self.points[side], share, sub(self.points[side + 1], self.points[side])))
    }

    /// The stretches along which the standard deviation is at most `max_std`.
    #[must_use]
    pub fn trimmed(&self, max_std: f64) -> Vec<Self> {
        self.masked(&self.stds.iter().map(|&std| std <= max_std).collect::<Vec<_>>())
    }

    /// The runs of two or more points that pass; `keep` has one entry for each point.
    pub(super) fn masked(&self, keep: &[bool]) -> Vec<Self> {
        let mut order: Vec<_> = (0..self.points.len()).collect();
        if self.is_closed()
            && let Some(gap) = keep.iter().position(|&passes| !passes)
        {
            // Starting in a gap keeps the run through the first point in one piece.
            order.pop();
            order.rotate_left(gap);
        }
        let contour = |run: &[usize]| Self {
            points: run.iter().map(|&index| self.points[index]).collect(),
            stds: run.iter().map(|&index| self.stds[index]).collect(),
        };
        order.split(|&index| !keep[index]).filter(|run| run.len() > 1).map(contour).collect()
    }
}

/// The curves of the zero level set that pass within about a cell of a seed, those with most
/// points first.
pub(super) fn contours(
    field: &dyn ImplicitField<2>,
    cells: &Cells<2>,
    seeds: &[[f64; 2]],
    stds: impl FnOnce(&[[f64; 2]]) -> Result<Vec<f64>, ModelError>,
    observer: &Observer,
) -> Result<Vec<Contour>, ModelError> {
    const CELL: Square = Square([0, 1, 3, 2]);
    let lattice = Lattice::new(cells);
    let (crossed, mut crossings) = wavefront::follow(field, &lattice, seeds, observer)?;
    if crossed.is_empty() {
        return Ok(Vec::new());
    }
    let mut links = Vec::new();
    for cell in &crossed {
        let values = crossings.values(cell);
        let segments = CELL.segments(inside_bits(&values), CELL.joins_inside(&values));
        links.extend(segments.map(|ends| ends.map(|edge| crossings.vertex(cell, edge))));
    }
    let keep = specks::worth_keeping(&lattice, &crossings.places, links.iter().copied());
    let mut points: Vec<_> = crossings.places.iter().map(|&place| lattice.point(place)).collect();
    settle_vertices(field, &mut points, links.iter().copied());
    let stds = stds(&points)?;
    let mut chains = chains(points.len(), &links);
    chains.retain(|chain| keep[chain[0]]);
    chains.sort_by_key(|chain| std::cmp::Reverse(chain.len()));
    let contour = |chain: Vec<usize>| Contour {
        points: chain.iter().map(|&vertex| points[vertex]).collect(),
        stds: chain.iter().map(|&vertex| stds[vertex]).collect(),
    };
    Ok(chains.into_iter().map(contour).collect())
}

/// Directed links joined end to end. At most one enters each vertex, and at most one leaves it.
fn chains(vertices: usize, links: &[[u32; 2]]) -> Vec<Vec<usize>> {
    let (mut next, mut is_head) = (vec![None; vertices], vec![true; vertices]);
    for &[from, to] in links {
        next[from as usize] = Some(to as usize);
        is_head[to as usize] = false;
    }
    // Once the open chains are taken from their heads, only loops remain.
    let starts = (0..vertices).filter(|&vertex| is_head[vertex]).chain(0..vertices);
    let chain =
        |start| std::iter::successors(Some(start), |&vertex: &usize| next[vertex].take()).collect();
    starts.map(chain).filter(|chain: &Vec<usize>| chain.len() > 1).collect()
}
