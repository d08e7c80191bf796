//! The surfels of a field that does not change.

use std::sync::Arc;

use suffstat_numeric::parallel;

use super::{lattice::Cells, points::loose_points};
use crate::tuning::{COINCIDENT, GRAZING, PARALLEL, RING};
use crate::vector::{distance, dot, norm};
use crate::{Bounds, Chord, Foot, ImplicitField, Line, Surfel, Surfels, Tree, project};

/// Whether a zero of the field at a point is surface.
pub(super) type IsSupported<const D: usize> = Arc<dyn Fn([f64; D]) -> bool + Send + Sync>;

/// Surfels that were traced from a field: one in each cell that its zero level set crosses.
pub struct SurfelTree<const D: usize> {
    tree: Tree<Surfel<D>, D>,
    tolerance: f64,
    is_supported: IsSupported<D>,
}

impl<const D: usize> SurfelTree<D> {
    /// Of the pieces of surface in `domain` that pass near a seed, in cells of the side `cell`.
    /// [`Tracer::surfels`](crate::Tracer::surfels) chooses those from a surface's samples.
    pub fn trace(
        field: &dyn ImplicitField<D>,
        domain: Bounds<D>,
        cell: f64,
        seeds: &[[f64; D]],
    ) -> Self {
        let cells = Cells::even(domain, cell);
        Self::near(
            field,
            &cells,
            &loose_points(field, &cells, seeds).points,
            &[],
            Arc::new(|_| true),
        )
    }

    /// Of the zeros beside the `traced` points. A sample gets a surfel too if none of those shows its
    /// face, which is then finer than the cells.
    pub(super) fn near(
        field: &dyn ImplicitField<D>,
        cells: &Cells<D>,
        traced: &[[f64; D]],
        samples: &[[f64; D]],
        is_supported: IsSupported<D>,
    ) -> Self {
        // Far from the origin, the coordinates' own rounding sets the limit.
        let tolerance =
            COINCIDENT * cells.bounds.diagonal() + 4.0 * f64::EPSILON * norm(cells.bounds.centre());
        let reach = cells.size * (D as f64).sqrt();
        let surfels = |points| {
            let feet = parallel::map(points, |&point| {
                project(field, point, reach, tolerance).filter(|foot| is_supported(foot.point))
            });
            feet.into_iter().flatten().map(|foot| Surfel { foot, reach })
        };
        let mut tree = Tree::of(surfels(traced).collect());
        for new in surfels(samples) {
            let is_alike = |old: &Surfel<D>| {
                let (Foot { point, normal, .. }, old) = (new.foot, old.foot);
                dot(old.normal, normal) > PARALLEL
                    && old.height(point).abs() <= GRAZING * distance(old.point, point)
            };
            let mut is_shown = false;
            tree.covering(new.foot.point, |hull| 0.5 * hull.reach, |old| is_shown |= is_alike(old));
            if !is_shown {
                tree.set(new);
            }
        }
        Self { tree, tolerance, is_supported }
    }
}

impl<const D: usize> Surfels<D> for SurfelTree<D> {
    fn nearest(&self, to: [f64; D]) -> [Option<Surfel<D>>; RING] {
        self.tree.nearest(to).map(|near| Some(*near?.item))
    }

    fn all(&self) -> Vec<Surfel<D>> {
        self.tree.items().into_iter().copied().collect()
    }

    fn next_chord(&self, line: Line<D>, passed: f64) -> Option<Chord> {
        self.tree.next_chord(line, passed)
    }

    fn is_supported(&self, foot: &Foot<D>) -> bool {
        (self.is_supported)(foot.point)
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }
}
