//! From groups of points to the corrections of their poses.

use suffstat_numeric::{parallel, quantile, upper_median};

use super::{
    adjustment::{Adjustment, PoseNoise},
    links::{Gap, Link, links},
    view::{Group, View},
};
use crate::Pose;
use crate::tuning::{ALIGNED_POINTS, CLEAR_STDS, FEWEST, LEAST_GAIN, TAILS};
use crate::vector::distance;

/// The poses of some groups, refined.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment<const D: usize> {
    /// For each group, the motion of the world that takes its points to where they belong.
    pub corrections: Vec<Pose<D>>,
    /// As stated or estimated.
    pub noise: PoseNoise,
    /// The std by which the poses may still move the surface.
    pub remaining_std: f64,
}

/// Moves overlapping groups of points onto one another, as far as the noise of their poses allows.
///
/// `shift` and `turn` are that noise. A shift alone implies the turn that moves the points as far. With neither, both are
/// estimated, from half of the overlaps. The answer is then `None`, unless that brings the other half closer too.
pub fn align<const D: usize>(
    groups: &[Group<D>],
    shift: Option<f64>,
    turn: Option<f64>,
) -> Option<Alignment<D>> {
    let each = (ALIGNED_POINTS / groups.len().max(1)).max(2 * FEWEST);
    let views = parallel::tasks(groups, |_, group| View::new(group, each));
    let levers = groups
        .iter()
        .flat_map(|group| group.points.iter().map(|one| distance(one.point, group.pivot)));
    let lever = Some(upper_median(levers)).filter(|&lever| lever > 0.0)?;
    let reach = upper_median(views.iter().flat_map(|view| &view.facets).map(|facet| facet.reach));
    let links =
        if reach > 0.0 { links(&views, reach, each * groups.len() / 2) } else { Vec::new() };
    let noise = match shift {
        Some(shift) => PoseNoise { shift, turn: turn.unwrap_or(shift / lever) },
        None => estimated_noise(&views, &links, lever)?,
    };
    let mut adjustment = Adjustment::new(&views, noise, lever);
    adjustment.settle(&links, false);
    let correction =
        |(pose, view): (&Pose<D>, &View<D>)| pose.after(&Pose::shift(view.pivot).inverse());
    Some(Alignment {
        corrections: adjustment.poses.iter().zip(&views).map(correction).collect(),
        noise,
        remaining_std: adjustment.remaining_std(&links),
    })
}

fn estimated_noise<const D: usize>(
    views: &[View<D>],
    links: &[Link],
    lever: f64,
) -> Option<PoseNoise> {
    let (held_out, shown): (Vec<Link>, Vec<_>) = links.iter().partition(|link| link.is_held_out);
    let mut adjustment = Adjustment::new(views, PoseNoise::default(), lever);
    let before = adjustment.gaps(&held_out);
    let shift = quantile(before.iter().flatten().map(|gap| gap.height.abs()), 0.9);
    adjustment.noise = PoseNoise { shift, turn: shift / lever };
    adjustment.settle(&shown, true);

    let gain = |(before, after): (Option<_>, Option<_>)| {
        let [before, after]: [Gap; 2] = [before?, after?];
        let cost = |height: f64| (height * height / (TAILS * after.variance)).ln_1p();
        Some(0.5 * (TAILS + 1.0) * (cost(before.height) - cost(after.height)))
    };
    let gains: Vec<f64> =
        before.into_iter().zip(adjustment.gaps(&held_out)).filter_map(gain).collect();
    let (total, chance) =
        (gains.iter().sum::<f64>(), gains.iter().map(|gain| gain * gain).sum::<f64>().sqrt());
    (total > LEAST_GAIN * gains.len() as f64 && total > CLEAR_STDS * chance)
        .then_some(adjustment.noise)
}
