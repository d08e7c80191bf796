//! Making a surface respect its free space.
//!
//! Most of a ray's path is already outside, and tells the process nothing. In each round the places
//! that it has wrong become soft observations, the anchors, and it is fitted again.

use std::{array::from_fn, sync::Arc};

use suffstat_geometry::{
    Bounds, Neighbours,
    tuning::{NOISE_BAND, STRAY_SHARE},
};
use suffstat_info::Observer;
use suffstat_numeric::parallel;

use crate::Error;
use crate::surface::{
    field::{SurfaceField, refitted},
    process::{Domain, Site, are_contacts, samples_of},
    tuning::{ANCHOR_ROUNDS, FREE_BALL, SHELL, SHELL_STEPS, STALLED},
    uncertainty::{FreeSpace, Sided},
};

/// A place whose side the surface has wrong, or doubts.
#[derive(Clone, Copy)]
struct Violation<const D: usize> {
    sided: Sided<D>,
    /// The distance to the nearest contact.
    clearance: f64,
}

type SmoothField<const D: usize> = Arc<dyn SurfaceField<D>>;

pub(crate) struct Anchoring<'a, const D: usize> {
    pub(crate) free_space: &'a FreeSpace<D>,
    pub(crate) domain: Domain<D>,
    pub(crate) observer: &'a Observer,
}

impl<const D: usize> Anchoring<'_, D> {
    /// Adds anchors until the field agrees with the free space, or as nearly as the contacts allow.
    pub(crate) fn respect_free_space(
        &self,
        field: SmoothField<D>,
    ) -> Result<SmoothField<D>, Error> {
        if self.free_space.is_empty() {
            return Ok(field);
        }
        let path = self.free_points(&*field).into_iter().map(|point| Sided::new(point, 1.0));
        self.hold(field, path.collect())
    }

    /// Places that rays passed, clear of this field's noise.
    pub(crate) fn free_points(&self, field: &dyn SurfaceField<D>) -> Vec<[f64; D]> {
        self.free_space.path_points(NOISE_BAND * field.prior().parameters.noise_std)
    }

    /// Takes places well beyond the contacts, which fill the box `data`, to be outside.
    pub(super) fn close_off(
        &self,
        field: SmoothField<D>,
        data: Bounds<D>,
    ) -> Result<SmoothField<D>, Error> {
        let shell = data.grown(SHELL * data.diagonal());
        let steps = (0..SHELL_STEPS.pow(D as u32)).map(|index| -> [usize; D] {
            from_fn(|axis| index / SHELL_STEPS.pow(axis as u32) % SHELL_STEPS)
        });
        let on_faces =
            steps.filter(|steps| steps.contains(&0) || steps.contains(&(SHELL_STEPS - 1)));
        let place = |steps: [usize; D]| {
            from_fn(|axis| {
                shell.low[axis]
                    + shell.sides()[axis] * steps[axis] as f64 / (SHELL_STEPS - 1) as f64
            })
        };
        let places = on_faces.map(place).filter(|&place| self.domain.is_above_floor(place));
        self.hold(field, places.map(|place| Sided::new(place, 1.0)).collect())
    }

    /// Adds anchors until the field is on the right side along this `path`, and at the points of known side.
    pub(crate) fn hold(
        &self,
        mut field: SmoothField<D>,
        mut path: Vec<Sided<D>>,
    ) -> Result<SmoothField<D>, Error> {
        let _span = tracing::info_span!("free space").entered();
        let standoff = NOISE_BAND * field.prior().parameters.noise_std;
        path.retain(|sided| self.domain.is_defined(sided.point));
        let own_noises =
            samples_of(field.sites()).filter_map(|site| Some((site.point, site.noise_std?)));
        let (noisy, noise_stds): (Vec<_>, Vec<_>) = own_noises.unzip();
        let noisy = Neighbours::new(&noisy);
        let ends = self.free_space.hits().map(|ray| ray.end);
        let contacts = Neighbours::new(
            &ends.chain(samples_of(field.sites()).map(|site| site.point)).collect::<Vec<_>>(),
        );
        let is_within_noise = |violation: &Violation<D>| {
            let own = noisy.nearest(violation.sided.point).map(|near| noise_stds[near.index]);
            violation.clearance <= own.map_or(standoff, |std| NOISE_BAND * std)
        };
        let violation = |sided: Sided<D>| Violation {
            sided,
            clearance: contacts.nearest(sided.point).map_or(0.0, |near| near.distance()),
        };
        // Real logs contradict themselves: people walk by, and doors open.
        let tolerated = (STRAY_SHARE * samples_of(field.sites()).count() as f64) as usize;
        let mut solid = Vec::new();
        for round in 0..ANCHOR_ROUNDS[1] {
            self.observer.report("free space", round as f64 / ANCHOR_ROUNDS[1] as f64)?;
            let still_solid = |points: &[Sided<D>]| {
                let solid = parallel::filter(points, |sided| {
                    sided.agreement(field.value(sided.point)) < 0.0
                });
                let mut solid = parallel::map(&solid, |&sided| violation(sided));
                solid.retain(|violation| !is_within_noise(violation));
                solid
            };
            // Anchors seldom make new solid, so the whole path is looked at only once the old has gone.
            let mut violations = still_solid(&solid);
            let is_stalled =
                round >= ANCHOR_ROUNDS[0] && violations.len() as f64 > STALLED * solid.len() as f64;
            if is_stalled && field.process().is_none() {
                break;
            }
            if violations.len() <= tolerated {
                violations = still_solid(&path);
            }
            if round > 0 && violations.len() <= tolerated {
                violations.clear();
            }
            solid = violations.iter().map(|violation| violation.sided).collect();
            violations.extend(self.doubted_sides(&*field, round == 0).into_iter().map(violation));
            let anchors = Self::anchors(&*field, &spread_out(violations));
            if anchors.is_empty() {
                break;
            }
            field = refitted(&*field, [field.sites(), &anchors].concat())?;
        }
        Ok(field)
    }

    /// The points whose side is wrong and, the first time, those whose side is merely unsure.
    fn doubted_sides(&self, field: &dyn SurfaceField<D>, is_first_round: bool) -> Vec<Sided<D>> {
        let sided = &self.free_space.sided;
        if !is_first_round {
            return parallel::filter(sided, |sided| {
                sided.agreement(field.value(sided.point)) <= 0.0
            });
        }
        let stds = field.stds(&sided.iter().map(|sided| sided.point).collect::<Vec<_>>());
        let is_doubted =
            |(sided, std): &(&Sided<D>, f64)| !sided.is_settled(field.value(sided.point), *std);
        sided.iter().zip(stds).filter(is_doubted).map(|(sided, _)| *sided).collect()
    }

    fn anchors(field: &dyn SurfaceField<D>, violations: &[Violation<D>]) -> Vec<Site<D>> {
        let points: Vec<_> = violations.iter().map(|violation| violation.sided.point).collect();
        let noise_std = field.prior().parameters.noise_std;
        let is_distance = are_contacts(field.sites());
        let anchor = |(violation, std): (&Violation<D>, f64)| {
            let Violation { sided, clearance } = *violation;
            // A distance is at most the clearance, and so half of it on average.
            let most = if is_distance { 0.5 * clearance } else { f64::INFINITY };
            sided.anchor(field.value(sided.point), std, most, noise_std)
        };
        violations.iter().zip(field.stds(&points)).filter_map(anchor).collect()
    }
}

/// Those that lie apart, the farthest from any contact first.
fn spread_out<const D: usize>(mut violations: Vec<Violation<D>>) -> Vec<Violation<D>> {
    violations.sort_by(|a, b| b.clearance.total_cmp(&a.clearance));
    let tree = Neighbours::of(&violations, |found| found.sided.point);
    let (mut is_spoken_for, mut chosen) = (vec![false; violations.len()], Vec::new());
    for (index, violation) in violations.iter().enumerate() {
        if !is_spoken_for[index] {
            let near = tree.within(violation.sided.point, FREE_BALL * violation.clearance);
            near.into_iter().for_each(|near| is_spoken_for[near.index] = true);
            chosen.push(*violation);
        }
    }
    chosen
}
