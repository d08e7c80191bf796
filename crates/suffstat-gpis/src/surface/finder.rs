//! What a planner's queries need of a surface: nearest points, crossings, and what was seen.

use suffstat_numeric::parallel;

use super::{Surface, atlas::Atlas, distance::Foot, skin::Skin};
use crate::Error;

/// The searches that one task makes in a fitted surface, each of which takes many evaluations of the field.
const FITTED_RUN: usize = 8;
/// And in a live map, where each takes about a microsecond.
const LIVE_RUN: usize = 128;

/// A surface that is ready to be searched from many threads.
#[derive(Clone, Copy)]
pub(super) struct Finder<'a, const D: usize> {
    pub(super) surface: &'a Surface<D>,
    index: Index<'a, D>,
}

#[derive(Clone, Copy)]
enum Index<'a, const D: usize> {
    Fitted(&'a Skin<D>),
    /// A live map changes too often to be traced, and its charts are an index already.
    Live(&'a Atlas<D>),
}

/// A point of the surface, and how well it is known.
#[derive(Clone, Copy)]
pub(super) struct Found<const D: usize> {
    pub(super) foot: Foot<D>,
    /// Of the surface's position along its normal.
    pub(super) std: f64,
}

impl<const D: usize> Surface<D> {
    pub(super) fn finder(&self) -> Result<Finder<'_, D>, Error> {
        let index = match self.engine.atlas() {
            Some(atlas) => Index::Live(atlas),
            None => Index::Fitted(self.skin()?),
        };
        Ok(Finder { surface: self, index })
    }
}

impl<const D: usize> Finder<'_, D> {
    pub(super) fn nearest_foot(self, to: [f64; D]) -> Option<Foot<D>> {
        match self.index {
            Index::Fitted(skin) => self.surface.nearest_foot(skin, to),
            Index::Live(atlas) => atlas.nearest_foot(to),
        }
    }

    /// Infinite if there is no surface. `foot` gives the nearest point, if that is needed.
    pub(super) fn signed_distance(
        self,
        to: [f64; D],
        foot: impl FnOnce() -> Option<Foot<D>>,
    ) -> f64 {
        match self.index {
            Index::Fitted(_) => foot()
                .map_or(f64::INFINITY, |foot| foot.distance(to))
                .copysign(self.surface.value(to)),
            Index::Live(atlas) => atlas.signed_distance(to),
        }
    }

    pub(super) fn first_crossing(self, origin: [f64; D], direction: [f64; D]) -> Option<Foot<D>> {
        match self.index {
            Index::Fitted(skin) => self.surface.first_crossing(skin, origin, direction),
            Index::Live(atlas) => atlas.first_crossing(origin, direction),
        }
    }

    /// The side of the cells in which space is recorded as seen.
    pub(super) fn cell(self) -> f64 {
        match self.index {
            Index::Fitted(_) if self.surface.free_space.has_rays() => self.surface.free_space.cell,
            Index::Fitted(_) => self.surface.coverage().typical_reach(),
            Index::Live(atlas) => atlas.cell(),
        }
    }

    /// How far a point lies into space where there could be surface that nothing has met: neither seen,
    /// nor enclosed by the contacts, nor the air around a closed object. A live map does not know what
    /// it encloses, so there the whole way to the `foot` counts.
    pub(super) fn depth_in_unknown(self, point: [f64; D], foot: &Foot<D>) -> f64 {
        let surface = self.surface;
        match self.index {
            Index::Live(atlas) if atlas.is_seen(point) => 0.0,
            Index::Live(_) => foot.distance(point),
            Index::Fitted(_) => {
                let coverage = surface.coverage();
                let is_known = surface.calibration.is_none()
                    || !surface.may_stray()
                    || !coverage.is_open()
                    || surface.free_space.is_swept(&surface.domain, point);
                coverage.gap(point).filter(|_| !is_known).map_or(0.0, |gap| {
                    let doubt = 1.0 - coverage.winding_number(point).abs().min(1.0);
                    doubt * (gap.distance - gap.reach).max(0.0)
                })
            }
        }
    }

    pub(super) fn with_std(self, foot: Foot<D>) -> Found<D> {
        Found { foot, std: self.surface.std(foot.point) / foot.slope }
    }

    /// Sets each answer from its number, on threads.
    pub(super) fn fill<T: Send>(self, answers: &mut [T], answer: impl Fn(usize) -> T + Sync) {
        let run = match self.index {
            Index::Fitted(_) => FITTED_RUN,
            Index::Live(_) => LIVE_RUN,
        };
        parallel::fill(answers, run, answer);
    }

    /// Sets each answer from the point that `find` gives for it.
    pub(super) fn fill_with_stds<T: Send>(
        self,
        answers: &mut [Option<T>],
        find: impl Fn(usize) -> Option<Foot<D>> + Sync,
        answer: impl Fn(usize, Found<D>) -> T + Sync,
    ) {
        if let Index::Live(_) = self.index {
            return self.fill(answers, |index| Some(answer(index, self.with_std(find(index)?))));
        }
        // A process finds many stds together far faster than one by one.
        let mut feet = vec![None; answers.len()];
        self.fill(&mut feet, find);
        let points: Vec<_> = feet.iter().flatten().map(|foot| foot.point).collect();
        let mut stds = self.surface.stds(&points).into_iter();
        let mut with_std = |foot: Foot<D>| Some(Found { foot, std: stds.next()? / foot.slope });
        let found: Vec<_> = feet.into_iter().map(|foot| with_std(foot?)).collect();
        self.fill(answers, |index| Some(answer(index, found[index]?)));
    }
}
