//! The generalised winding number of oriented points (Barill and others, 2018).
//!
//! It is 1 inside a closed surface whose normals point out, 0 outside, and between the two behind an
//! open one. Far groups of points count as one dipole, so a query takes logarithmic time.

use std::f64::consts::PI;

use super::tree::{Hull, Item, Key, Summary, Tree};
use crate::tuning::FAR_FIELD;
use crate::vector::{add_scaled, dot, norm, squared_distance, sub};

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

/// The solid angle of a whole turn.
fn full_turn<const D: usize>() -> f64 {
    2.0 * PI * (D - 1) as f64
}

/// The winding number at one point, for which a tree is not worth building.
pub(crate) fn exact_winding_number<const D: usize>(dipoles: &[Dipole<D>], at: [f64; D]) -> f64 {
    dipoles.iter().map(|dipole| dipole.solid_angle(at)).sum::<f64>() / full_turn::<D>()
}

/// Some dipoles as one, at their centre of area.
#[derive(Clone, Copy)]
pub(crate) struct Group<const D: usize> {
    sum: Dipole<D>,
    area: f64,
}

impl<const D: usize> Summary for Group<D> {
    fn join(self, other: Self) -> Self {
        let (a, b, area) = (self.sum, other.sum, self.area + other.area);
        let share = other.area / area.max(f64::MIN_POSITIVE);
        let point = add_scaled(a.point, share, sub(b.point, a.point));
        Self { sum: Dipole { point, moment: add_scaled(a.moment, 1.0, b.moment) }, area }
    }
}

impl<const D: usize> Item<D> for Dipole<D> {
    type Summary = Group<D>;

    fn key(&self) -> Key<D> {
        Key::at(self.point)
    }

    fn summary(&self) -> Group<D> {
        Group { sum: *self, area: norm(self.moment) }
    }
}

pub(crate) struct Winding<const D: usize>(Tree<Dipole<D>, D>);

impl<const D: usize> Winding<D> {
    pub(crate) fn new(dipoles: Vec<Dipole<D>>) -> Self {
        Self(Tree::of(dipoles))
    }

    pub(crate) fn at(&self, point: [f64; D]) -> f64 {
        let from_afar = |&Hull { bounds, summary: Group { sum, .. }, .. }: &Hull<Group<D>, D>| {
            let far = (0.5 * FAR_FIELD).powi(2) * squared_distance(bounds.low, bounds.high);
            (squared_distance(sum.point, point) > far).then(|| sum.solid_angle(point))
        };
        self.0.sum(from_afar, |dipole| dipole.solid_angle(point)) / full_turn::<D>()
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
            let twin = exact_winding_number(&dipoles, point);
            assert!(
                (twin - expected).abs() < 0.01 && (whole.at(point) - twin).abs() < 0.06,
                "{radius}"
            );
        }
        assert!((half.at([0.0; 3]) - 0.5).abs() < 0.03);
    }
}
