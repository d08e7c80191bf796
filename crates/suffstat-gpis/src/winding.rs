//! The generalised winding number of oriented points (Barill and others, 2018).
//!
//! It is 1 inside a closed surface whose normals point out, 0 outside, and between the two behind an
//! open one. Far groups of points count as one dipole, so a query takes logarithmic time.

use std::f64::consts::PI;

use suffstat_numeric::median_split;

use crate::vector::{add_scaled, dot, norm, squared_distance, sub};

/// A group counts as one dipole from this many times its radius.
const FAR: f64 = 2.5;
const LEAF: usize = 4;

/// A small piece of surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dipole<const D: usize> {
    pub(crate) point: [f64; D],
    /// The normal times the area.
    pub(crate) moment: [f64; D],
}

impl<const D: usize> Dipole<D> {
    /// The solid angle that it fills. Close by, that is bounded as for a disc of its area.
    fn solid_angle(&self, from: [f64; D]) -> f64 {
        let (gap, area) = (sub(self.point, from), norm(self.moment));
        let squared_radius = if D == 2 { (area / 2.0).powi(2) } else { area / PI };
        let square = dot(gap, gap).max(squared_radius).max(f64::MIN_POSITIVE);
        dot(gap, self.moment) / square / if D == 2 { 1.0 } else { square.sqrt() }
    }
}

/// The winding number at one point, for which a tree is not worth building.
pub(crate) fn exact<const D: usize>(dipoles: &[Dipole<D>], at: [f64; D]) -> f64 {
    dipoles.iter().map(|dipole| dipole.solid_angle(at)).sum::<f64>() / (2.0 * PI * (D - 1) as f64)
}

/// A node of the tree, in the order of a depth-first walk.
#[derive(Clone, Copy, Debug)]
struct Group<const D: usize> {
    sum: Dipole<D>,
    /// The squared distance from which the sum stands for the members; 0 for a single dipole.
    far: f64,
    /// The first node that is not within this one.
    after: usize,
}

#[derive(Debug)]
pub(crate) struct Winding<const D: usize> {
    groups: Vec<Group<D>>,
}

impl<const D: usize> Winding<D> {
    pub(crate) fn new(mut dipoles: Vec<Dipole<D>>) -> Self {
        let mut winding = Self { groups: Vec::with_capacity(2 * dipoles.len()) };
        winding.grow(&mut dipoles);
        winding
    }

    fn grow(&mut self, dipoles: &mut [Dipole<D>]) {
        let Some(&Dipole { point: first, .. }) = dipoles.first() else { return };
        let area =
            dipoles.iter().map(|dipole| norm(dipole.moment)).sum::<f64>().max(f64::MIN_POSITIVE);
        let mut sum = Dipole { point: first, moment: [0.0; D] };
        for dipole in &*dipoles {
            sum.point = add_scaled(sum.point, norm(dipole.moment) / area, sub(dipole.point, first));
            sum.moment = add_scaled(sum.moment, 1.0, dipole.moment);
        }
        let spread = dipoles.iter().map(|dipole| squared_distance(dipole.point, sum.point));
        let place = self.groups.len();
        self.groups.push(Group { sum, far: FAR * FAR * spread.fold(0.0, f64::max), after: 0 });
        if dipoles.len() > LEAF {
            median_split(dipoles, D, |dipole, axis| dipole.point[axis]);
            let (low, high) = dipoles.split_at_mut(dipoles.len() / 2);
            self.grow(low);
            self.grow(high);
        } else if dipoles.len() > 1 {
            dipoles.chunks_mut(1).for_each(|one| self.grow(one));
        }
        self.groups[place].after = self.groups.len();
    }

    pub(crate) fn at(&self, point: [f64; D]) -> f64 {
        let (mut place, mut angle) = (0, 0.0);
        while let Some(group) = self.groups.get(place) {
            if squared_distance(group.sum.point, point) >= group.far {
                angle += group.sum.solid_angle(point);
                place = group.after;
            } else {
                place += 1;
            }
        }
        angle / (2.0 * PI * (D - 1) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_agrees_with_the_plain_sum_and_with_a_sphere() {
        let dipole = |index| {
            let (z, angle) =
                ((f64::from(index) + 0.5) / 1000.0 - 1.0, 2.399_963 * f64::from(index));
            let point = [(1.0 - z * z).sqrt() * angle.cos(), (1.0 - z * z).sqrt() * angle.sin(), z];
            Dipole { point, moment: point.map(|x| x * 4.0 * PI / 2000.0) }
        };
        let dipoles: Vec<_> = (0..2000).map(dipole).collect();
        let (whole, half) = (Winding::new(dipoles.clone()), Winding::new(dipoles[..1000].to_vec()));
        for (radius, expected) in [(0.0, 1.0), (0.8, 1.0), (1.2, 0.0), (9.0, 0.0)] {
            let point = [0.6 * radius, 0.0, 0.8 * radius];
            let twin =
                dipoles.iter().map(|dipole| dipole.solid_angle(point)).sum::<f64>() / (4.0 * PI);
            assert!(
                (twin - expected).abs() < 0.01 && (whole.at(point) - twin).abs() < 0.06,
                "{radius}"
            );
        }
        assert!((half.at([0.0; 3]) - 0.5).abs() < 0.03);
    }
}
