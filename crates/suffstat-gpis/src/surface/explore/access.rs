//! Where a probe can go.

use std::array::from_fn;

use suffstat_geometry::{
    Bounds, Line,
    tuning::{GRAZING, SAME_FACE},
    vector::{add_scaled, dot, norm, unit},
};

use crate::surface::{posterior::Surface, process::Floor};
use crate::{Error, error};

/// What a probe can reach. By default it can go anywhere, from any side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Access<const D: usize> {
    up: Option<[f64; D]>,
    floor: Option<Floor<D>>,
    radius: Option<f64>,
    pub(super) reachable: Option<Bounds<D>>,
}

impl<const D: usize> Access<D> {
    /// No approach rises in this direction, as for an object on a table. It may have any length.
    ///
    /// Unless a floor is known, the table may be just below the lowest contact, so no touch is lower than that.
    pub fn up(self, up: [f64; D]) -> Self {
        Self { up: Some(up), ..self }
    }

    /// The probe stays above this floor, and does not rise from it. By default it is the surface's own.
    pub fn floor(self, floor: Floor<D>) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// The probe is a ball of this radius, whose centre follows the approach. It has room all the way, and
    /// meets the surface within 45° of head-on. By default it is [the surface's own](Surface::for_probe).
    pub fn radius(self, radius: f64) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// Every touch, and the start of its approach, lies in the box with these corners.
    pub fn reachable(self, low: [f64; D], high: [f64; D]) -> Self {
        Self { reachable: Some(Bounds { low, high }), ..self }
    }

    /// With `up` of unit length, and the floor that holds around this surface.
    pub(crate) fn around(&self, surface: &Surface<D>) -> Result<Self, Error> {
        let radius =
            Some(self.radius.unwrap_or(surface.probe_radius)).filter(|&radius| radius != 0.0);
        radius.map(|radius| error::positive("the probe's radius", radius)).transpose()?;
        for side in self.reachable.iter().flat_map(Bounds::sides) {
            error::positive("each side of the reachable box", side)?;
        }
        let known = self.floor.or(surface.domain.floor);
        let up = self.up.map(|up| Floor::new(up, 0.0)).transpose()?.or(known).map(|level| level.up);
        let floor = known.or_else(|| up.map(|up| Floor { up, height: surface.support.lowest(up) }));
        Ok(Self { up, floor, radius, ..*self })
    }

    pub(super) fn ball_radius(&self) -> f64 {
        self.radius.unwrap_or(0.0)
    }

    /// Whether a ball with its centre here is above the floor.
    pub(super) fn is_above_floor(&self, centre: [f64; D]) -> bool {
        self.floor.is_none_or(|floor| floor.clearance(centre) >= self.ball_radius())
    }

    /// The cosine to the normal below which the probe would glance off, or meet the surface elsewhere.
    fn least_cosine(&self) -> f64 {
        if self.radius.is_some() { SAME_FACE } else { GRAZING }
    }

    /// Whether it could touch a surface here, if nothing were in the way.
    pub(crate) fn admits(&self, point: [f64; D], normal: [f64; D]) -> bool {
        self.reachable.is_none_or(|within| within.contains(point))
            && self.floor.is_none_or(|floor| floor.clearance(point) >= 0.0)
            && self.squarest(normal).is_some()
    }

    /// The allowed direction that is nearest to head-on, unless even that glances off.
    fn squarest(&self, normal: [f64; D]) -> Option<[f64; D]> {
        let head_on = normal.map(|x| -x);
        let level = |up| add_scaled(head_on, -dot(head_on, up).max(0.0), up);
        let allowed = self.up.map_or(head_on, level);
        unit(allowed).filter(|_| norm(allowed) >= self.least_cosine())
    }

    /// The directions in which to try a surface of this normal, the most nearly head-on first.
    pub(crate) fn directions(&self, normal: [f64; D]) -> impl Iterator<Item = [f64; D]> {
        let (up, least) = (self.up, self.least_cosine());
        let oblique = std::iter::once_with(move || {
            let mut all: Vec<_> = compass().chain(up.map(|up| up.map(|x| -x))).collect();
            all.retain(|&way| {
                dot(way, normal) <= -least && up.is_none_or(|up| dot(way, up) <= 0.0)
            });
            all.sort_by(|&a, &b| dot(a, normal).total_cmp(&dot(b, normal)));
            all
        });
        self.squarest(normal).into_iter().chain(oblique.flatten())
    }

    /// How far the probe can back away from a point that it reaches.
    pub(crate) fn room(&self, back: Line<D>) -> f64 {
        self.reachable
            .map_or(f64::INFINITY, |within| within.stretch(back, 0.0).map_or(0.0, |part| part.exit))
    }
}

/// Unit vectors spread evenly: 11° apart on a circle, or about 18° on a Fibonacci sphere.
fn compass<const D: usize>() -> impl Iterator<Item = [f64; D]> {
    let count = if D == 2 { 32 } else { 128 };
    (0..count).map(move |index| {
        let share = (f64::from(index) + 0.5) / f64::from(count);
        let (turns, height) = match D {
            2 => (share, 0.0),
            _ => (f64::from(index) * 0.5 * (5f64.sqrt() - 1.0), 1.0 - 2.0 * share),
        };
        let (sin, cos) = (std::f64::consts::TAU * turns).sin_cos();
        let radius = f64::sqrt(1.0 - height * height);
        from_fn(|axis| [radius * cos, radius * sin, height][axis])
    })
}
