//! The plane that a face departs from.

use suffstat_geometry::{
    Jet,
    vector::{add_scaled, dot, sub},
};

use crate::surface::process::{Normal, Site};

/// An affine function. Its gradient is the contacts' mean normal, which is short if they curl round.
#[derive(Clone, Copy)]
pub(crate) struct Trend<const D: usize> {
    /// Where it is zero.
    pub(super) centre: [f64; D],
    pub(super) gradient: [f64; D],
}

impl<const D: usize> Trend<D> {
    pub(super) const ZERO: Self = Self { centre: [0.0; D], gradient: [0.0; D] };

    pub(super) fn through(contacts: &[Site<D>], members: &[usize]) -> Self {
        let share = (members.len() as f64).recip();
        members.iter().map(|&member| &contacts[member]).fold(Self::ZERO, |sum, contact| Self {
            centre: add_scaled(sum.centre, share, contact.point),
            gradient: add_scaled(
                sum.gradient,
                share,
                contact.normal.direction().unwrap_or([0.0; D]),
            ),
        })
    }

    pub(super) fn jet(&self, point: [f64; D]) -> Jet<D> {
        Jet { value: dot(sub(point, self.centre), self.gradient), gradient: self.gradient }
    }

    /// What a contact observes of the field less this.
    pub(super) fn residual(&self, contact: &Site<D>) -> Site<D> {
        let normal = contact.normal.direction().map(|normal| sub(normal, self.gradient));
        Site {
            value: contact.value - self.jet(contact.point).value,
            normal: normal.map_or(Normal::Unknown, Normal::Measured),
            ..*contact
        }
    }

    /// The contact that has this residual.
    pub(super) fn restored(&self, residual: &Site<D>) -> Site<D> {
        Self { gradient: self.gradient.map(|x| -x), ..*self }.residual(residual)
    }
}
