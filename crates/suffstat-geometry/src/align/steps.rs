//! From groups of points to the corrections of their poses.

use suffstat_numeric::{parallel, quantile, upper_median};

use super::{
    adjustment::{Adjustment, PoseNoise},
    links::{Link, links},
    verdict::Comparison,
    view::{Group, View},
};
use crate::Pose;
use crate::tuning::{ALIGNED_POINTS, FEWEST};
use crate::vector::distance;

/// The poses of some groups, refined.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment<const D: usize> {
    /// For each group, the motion of the world that takes its points to where they belong.
    pub corrections: Vec<Pose<D>>,
    /// As stated or estimated; 0 if no group was moved.
    pub noise: PoseNoise,
    /// The std by which the poses may still move the surface.
    pub remaining_std: f64,
    /// The std of the gaps between groups, if those are clear but their poses explain too little of them to be moved.
    pub unexplained_std: Option<f64>,
    /// The groups that still disagree with those that they overlap, far more than most do.
    pub misfits: Vec<usize>,
}

impl<const D: usize> Alignment<D> {
    /// Of so many groups that stay as they are.
    pub fn none(count: usize) -> Self {
        let corrections = vec![Pose::default(); count];
        Self {
            corrections,
            noise: PoseNoise::default(),
            remaining_std: 0.0,
            unexplained_std: None,
            misfits: Vec::new(),
        }
    }
}

/// Moves overlapping groups of points onto one another, as far as the noise of their poses allows.
///
/// `shift` and `turn` are that noise. A shift alone implies the turn that moves the points as far. With neither, both are
/// estimated from half of the overlaps, and a group is moved only if that closes most of its gaps in the other half.
pub fn align<const D: usize>(
    groups: &[Group<D>],
    shift: Option<f64>,
    turn: Option<f64>,
) -> Alignment<D> {
    let levers = groups
        .iter()
        .flat_map(|group| group.points.iter().map(|one| distance(one.point, group.pivot)));
    let (lever, unmoved) = (upper_median(levers), Alignment::none(groups.len()));
    if lever == 0.0 {
        return unmoved;
    }
    let each = (ALIGNED_POINTS / groups.len()).max(2 * FEWEST);
    let views = parallel::tasks(groups, |_, group| View::new(group, each));
    let reach = upper_median(views.iter().flat_map(|view| &view.facets).map(|facet| facet.reach));
    let links = if reach > 0.0 { links(&views, reach, each * groups.len()) } else { Vec::new() };
    let (mut adjustment, mut unexplained_std) = (Adjustment::new(&views, lever), None);
    match shift {
        Some(shift) => adjustment.noise = PoseNoise { shift, turn: turn.unwrap_or(shift / lever) },
        None => {
            let (noise, comparison) = trial(Adjustment::new(&views, lever), &links);
            (adjustment.noise, adjustment.is_free) =
                (noise, comparison.groups_to_move(groups.len()));
            unexplained_std = comparison.disagreement(&adjustment.is_free);
        }
    }
    // A gap holds the errors of two groups, and where they overlap the surface is their mean.
    let believed_std = 0.5 * unexplained_std.unwrap_or(0.0);
    if !adjustment.is_free.contains(&true) {
        return Alignment {
            unexplained_std,
            remaining_std: believed_std,
            misfits: adjustment.misfits(&links),
            ..unmoved
        };
    }
    adjustment.settle(&links, false);
    let correction = |group: usize| match adjustment.is_free[group] {
        true => adjustment.poses[group].after(&Pose::shift(views[group].pivot).inverse()),
        false => Pose::default(),
    };
    Alignment {
        corrections: (0..groups.len()).map(correction).collect(),
        noise: adjustment.noise,
        remaining_std: adjustment
            .remaining_std(&links)
            .hypot(believed_std)
            .hypot(adjustment.bend(&links)),
        misfits: adjustment.misfits(&links),
        unexplained_std,
    }
}

/// The noise that half of the links show, and what moving the groups does to the other half.
fn trial<const D: usize>(
    mut adjustment: Adjustment<'_, D>,
    links: &[Link],
) -> (PoseNoise, Comparison) {
    let (held_out, shown): (Vec<Link>, Vec<_>) = links.iter().partition(|link| link.is_held_out);
    let before = adjustment.gaps(&held_out);
    let shift = quantile(before.iter().flatten().map(|gap| gap.height.abs()), 0.9);
    adjustment.noise = PoseNoise { shift, turn: shift / adjustment.lever };
    adjustment.settle(&shown, true);
    (adjustment.noise, Comparison::new(&held_out, &before, &adjustment.gaps(&held_out)))
}
