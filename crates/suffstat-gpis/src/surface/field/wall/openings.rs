//! Where a wall is open, and where it was merely not touched.
//!
//! A ray through its sheet shows an *opening*, and so does a contact on its edge. One that lies among the contacts
//! is a *hole*. A gap that the contacts surround, with no opening in it, is *bridged*.

use std::cell::RefCell;

use suffstat_geometry::{
    Bounds, Chord, Foot, Jet, Neighbours, OrientedPoint, Ray, Stretch, SurfelTree, Surfels, march,
    pieces, sample,
    tuning::{DENSE, GRAZING, PROBES, RING},
    vector::{add_scaled, distance, dot, sub, tangents},
};
use suffstat_numeric::parallel;

use super::rim::Rim;
use crate::surface::{
    field::interface::{Sheet, SmoothFit},
    process::{diagonal, points_of},
    tuning::{BRIDGE_CELLS, DOMAIN_MARGIN, INFORMING_COSINE, OUTLIER},
};

/// Some places, to be searched.
pub(super) struct Places<const D: usize> {
    pub(super) points: Vec<[f64; D]>,
    pub(super) tree: Neighbours<D>,
}

impl<const D: usize> Places<D> {
    pub(super) fn new(points: Vec<[f64; D]>) -> Self {
        Self { tree: Neighbours::new(&points), points }
    }

    /// The distance from the nearest.
    pub(super) fn remoteness(&self, place: [f64; D]) -> Option<Jet<D>> {
        self.tree.nearest(place).map(|near| Jet::length(sub(place, self.points[near.index])))
    }
}

impl<const D: usize> Default for Places<D> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

#[derive(Default)]
pub(super) struct Openings<const D: usize> {
    pub(super) all: Places<D>,
    pub(super) holes: Places<D>,
    /// The centres of the balls within which the wall goes on,
    pub(super) bridges: Places<D>,
    /// and their radii.
    pub(super) radii: Vec<f64>,
}

/// Where a ray went through the sheet.
#[derive(Clone, Copy)]
struct Crossing<const D: usize> {
    foot: Foot<D>,
    /// How far from the sheet's plane the nearer end of the ray is.
    depth: f64,
}

impl<const D: usize> Openings<D> {
    pub(super) fn find(
        sheet: &Sheet<D>,
        half_thickness: f64,
        rim: &Rim<D>,
        edges: &[OrientedPoint<D>],
        evidence: &SmoothFit<'_, D>,
    ) -> Self {
        let slack = half_thickness + OUTLIER * sheet.field().prior().parameters.noise_std;
        let mut crossings = crossings(sheet, evidence);
        crossings.retain(|crossing| crossing.depth > slack);
        let mut all: Vec<_> = crossings.iter().map(|crossing| crossing.foot.point).collect();

        // The sheet may have been passed only because it is misplaced.
        crossings.retain(|Crossing { foot, .. }| {
            rim.beyond(foot.point, foot.normal).value < -0.5 * rim.spacing
        });
        let stds = sheet.fit.stds(&crossings.iter().map(|one| one.foot.point).collect::<Vec<_>>());
        let holes =
            crossings.iter().zip(stds).filter(|(one, std)| one.depth > slack + OUTLIER * std);
        let holes = Places::new(holes.map(|(one, _)| one.foot.point).collect());

        all.extend(
            edges
                .iter()
                .filter_map(|edge| Some(add_scaled(edge.point, 0.5 * rim.spacing, edge.normal?))),
        );
        let all = Places::new(all);
        let (centres, radii) = bridges(sheet, rim, &all)
            .into_iter()
            .map(|(centre, radius)| (centre, radius.hypot(half_thickness)))
            .unzip();
        Self { all, holes, bridges: Places::new(centres), radii }
    }

    /// How far a place lies beyond the wall's edges, along a sheet with this gradient. A hole ends halfway to the
    /// contacts.
    pub(super) fn beyond(&self, rim: &Rim<D>, place: [f64; D], gradient: [f64; D]) -> Jet<D> {
        let balls = self.bridges.tree.k_nearest(place, RING).into_iter().map(|near| {
            Jet::length(sub(place, self.bridges.points[near.index]))
                + Jet::constant(-self.radii[near.index])
        });
        let outline = rim.under_lid(place, balls.fold(rim.beyond_hull(place, gradient), Jet::min));
        self.holes.remoteness(place).map_or(outline, |hole| {
            outline.max((rim.remoteness(place) + hole.scaled(-1.0)).scaled(0.5))
        })
    }

    /// Whether something shows a place to be past a real edge: an opening that is about as near as the contacts.
    pub(super) fn is_nearer(&self, rim: &Rim<D>, place: [f64; D]) -> bool {
        self.all
            .remoteness(place)
            .is_some_and(|open| open.value < rim.remoteness(place).value + rim.spacing)
    }
}

/// Of a sample of the rays, where they do not graze.
fn crossings<const D: usize>(sheet: &Sheet<D>, evidence: &SmoothFit<'_, D>) -> Vec<Crossing<D>> {
    let (hits, misses): (Vec<_>, Vec<_>) =
        (evidence.free_space.hits().collect(), evidence.free_space.misses().collect());
    let (size, sites) = (diagonal(evidence.contacts), points_of(sheet.field().sites()));
    let Some(bounds) = Bounds::around(sites).map(|bounds| bounds.grown(0.5 * DOMAIN_MARGIN * size))
    else {
        return Vec::new();
    };
    let of_ray = |ray: &Ray<D>| {
        let (line, found) = (ray.line()?, RefCell::new(Vec::new()));
        let Stretch { entry, exit } = bounds.stretch(line, 0.0)?;
        let chord =
            Chord { stretch: Stretch { entry, exit: exit.min(ray.length()) }, reach: 0.5 * size };
        let note = |&foot: &Foot<D>| {
            let depth = foot.height(ray.origin).abs().min(foot.height(ray.end).abs());
            let is_square = dot(foot.normal, line.direction).abs() > GRAZING;
            found.borrow_mut().extend(is_square.then_some(Crossing { foot, depth }));
            false
        };
        march(sheet.field(), line, chord, sheet.field().prior().parameters.noise_std, &note);
        Some(found.into_inner())
    };
    let rays = [sample(&hits, DENSE), sample(&misses, DENSE)].concat();
    parallel::map(&rays, of_ray).into_iter().flatten().flatten().collect()
}

/// Balls that cover the gaps in which there is no opening.
fn bridges<const D: usize>(
    sheet: &Sheet<D>,
    rim: &Rim<D>,
    openings: &Places<D>,
) -> Vec<([f64; D], f64)> {
    let (middle, contacts) = (sheet.field(), sample(sheet.field().sites(), PROBES));
    let Some(bounds) = Bounds::around(rim.points.iter().copied()) else { return Vec::new() };
    let cell = (0.5 * rim.spacing).max(bounds.diagonal() / BRIDGE_CELLS);
    let domain = bounds.grown(rim.spacing);
    let surfels = SurfelTree::trace(middle, domain, cell, &points_of(&contacts)).all();
    let feet: Vec<_> = surfels.iter().map(|surfel| surfel.foot).collect();
    // Contacts on the far side of a vessel surround nothing on this side.
    let depth_among_contacts = |foot: &Foot<D>| {
        let alike = contacts.iter().filter(|site| {
            site.normal
                .direction()
                .is_some_and(|normal| dot(normal, foot.normal) > INFORMING_COSINE)
        });
        let offsets: Vec<_> = alike.map(|site| sub(site.point, foot.point)).collect();
        let farthest = |way| offsets.iter().map(|&offset| dot(offset, way)).fold(0.0, f64::max);
        tangents(foot.normal, 4 * RING).into_iter().map(farthest).fold(f64::MAX, f64::min)
    };
    let balls = parallel::map(&feet, |foot| {
        let depth = (rim.beyond_hull(foot.point, foot.normal).value > 0.0)
            .then(|| depth_among_contacts(foot))?;
        (depth > 0.5 * rim.spacing).then(|| (foot.point, depth.min(2.0 * cell)))
    });
    let balls: Vec<_> = balls.into_iter().flatten().collect();
    let tree = Neighbours::of(&balls, |ball| ball.0);
    let links = (0..).zip(&balls).flat_map(|(own, ball)| {
        tree.within(ball.0, 2.0 * cell).into_iter().map(move |near| [own, near.index as u32])
    });
    let (gaps, mut is_open) = (pieces(balls.len(), links), vec![false; balls.len()]);
    for (&gap, &(centre, radius)) in gaps.iter().zip(&balls) {
        let near = openings.tree.nearest(centre);
        is_open[gap as usize] |=
            near.is_some_and(|near| distance(centre, openings.points[near.index]) < radius);
    }
    gaps.iter()
        .zip(balls)
        .filter(|(gap, _)| !is_open[**gap as usize])
        .map(|(_, ball)| ball)
        .collect()
}
