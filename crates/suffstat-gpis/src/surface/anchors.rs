//! Making a surface respect its free space.
//!
//! Most of a ray's path is already outside, and tells the process nothing. In each round the places
//! that it has wrong become soft observations, the anchors, and it is fitted again.

use std::array::from_fn;

use suffstat_info::Observer;
use suffstat_numeric::parallel;

use super::{
    Surface,
    sidedness::Sided,
    site::{Normal, Site},
};
use crate::{Error, neighbours::Neighbours, vector::Bounds};

const MAX_ROUNDS: usize = 10;
/// Real logs contradict themselves: people walk by, and doors open. A large fit tolerates one wrong
/// place for so many contacts, and from this round on stops when this share of them outlasts a round.
const CONTACTS_PER_VIOLATION: usize = 200;
const MIN_ROUNDS: usize = 2;
const STALLED: f64 = 0.6;
/// Within this many noise deviations of a contact, a ray does not contradict it.
const STANDOFF: f64 = 3.0;
/// An anchor speaks, for one round, for the places within this share of its clearance.
const SPREAD: f64 = 0.6;

/// Contacts of this closure enclose a solid, which then ends within this share of their diagonal.
const ENCLOSING: f64 = 0.6;
const SHELL: f64 = 0.2;
/// The places along each side of that box.
const SHELL_STEPS: usize = 16;

/// A place whose side the surface has wrong, or doubts.
#[derive(Clone, Copy)]
struct Violation<const D: usize> {
    sided: Sided<D>,
    /// The distance to the nearest contact.
    clearance: f64,
}

impl<const D: usize> Surface<D> {
    /// Adds anchors until the field agrees with the free space, or as nearly as the contacts allow.
    pub(super) fn respect_free_space(&mut self, observer: &Observer) -> Result<(), Error> {
        if self.free_space.is_empty() {
            return Ok(());
        }
        let standoff = STANDOFF * self.parameters().noise_std;
        self.keep_outside(self.free_space.path_points(&self.domain, standoff), observer)
    }

    /// Without measured normals, nothing stops a solid from running on past its last contacts. If they
    /// enclose it, places well beyond them are taken to be outside.
    pub(super) fn close_off(&mut self, observer: &Observer) -> Result<(), Error> {
        let is_unsure = self.is_exact()
            && self.samples().all(|site| matches!(site.normal, Normal::Estimated(_)));
        let data = Bounds::around(self.samples().map(|site| site.point));
        let Some(data) = data.filter(|_| is_unsure && self.coverage().closure() > ENCLOSING) else {
            return Ok(());
        };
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
        self.keep_outside(on_faces.map(place).collect(), observer)
    }

    fn keep_outside(&mut self, mut path: Vec<[f64; D]>, observer: &Observer) -> Result<(), Error> {
        let _span = tracing::info_span!("free space").entered();
        let standoff = STANDOFF * self.parameters().noise_std;
        path.retain(|&point| self.check(point, 0).is_ok());
        let own_noises = self.samples().filter_map(|site| Some((site.point, site.noise_std?)));
        let (noisy, noise_stds): (Vec<_>, Vec<_>) = own_noises.unzip();
        let noisy = Neighbours::new(&noisy);
        let ends = self.free_space.hits.iter().map(|ray| ray.end);
        let contacts =
            Neighbours::new(&ends.chain(self.samples().map(|site| site.point)).collect::<Vec<_>>());
        let is_within_noise = |violation: &Violation<D>| {
            let own = noisy.nearest(violation.sided.point).map(|near| noise_stds[near.index]);
            violation.clearance <= own.map_or(standoff, |std| STANDOFF * std)
        };
        let violation = |sided: Sided<D>| Violation {
            sided,
            clearance: contacts
                .nearest(sided.point)
                .map_or(0.0, |near| near.squared_distance.sqrt()),
        };
        let tolerated = self.samples().count() / CONTACTS_PER_VIOLATION;
        let mut solid = Vec::new();
        for round in 0..MAX_ROUNDS {
            observer.report("free space", round as f64 / MAX_ROUNDS as f64)?;
            let still_solid = |points: &[[f64; D]]| {
                let solid = parallel::filter(points, |&point| self.engine.mean(point) < 0.0);
                let mut solid =
                    parallel::map(&solid, |&point| violation(Sided { point, sign: 1.0 }));
                solid.retain(|violation| !is_within_noise(violation));
                solid
            };
            // Anchors seldom make new solid, so the whole path is looked at only once the old has gone.
            let mut violations = still_solid(&solid);
            let is_stalled =
                round >= MIN_ROUNDS && violations.len() as f64 > STALLED * solid.len() as f64;
            if is_stalled && !self.is_exact() {
                break;
            }
            if violations.len() <= tolerated {
                violations = still_solid(&path);
            }
            if round > 0 && violations.len() <= tolerated {
                violations.clear();
            }
            solid = violations.iter().map(|violation| violation.sided.point).collect();
            violations.extend(self.doubted_sides(round == 0).into_iter().map(violation));
            let anchors = self.anchors(&spread_out(violations));
            if anchors.is_empty() {
                break;
            }
            self.engine = self.engine.with(anchors)?;
        }
        Ok(())
    }

    /// The points whose side is wrong and, the first time, those whose side is merely unsure.
    fn doubted_sides(&self, is_first_round: bool) -> Vec<Sided<D>> {
        let sided = &self.free_space.sided;
        if !is_first_round {
            return parallel::filter(sided, |sided| {
                sided.sign * self.engine.mean(sided.point) <= 0.0
            });
        }
        let stds = self.engine.stds(&sided.iter().map(|sided| sided.point).collect::<Vec<_>>());
        let is_doubted = |(sided, std): &(&Sided<D>, f64)| {
            !sided.is_settled(self.engine.mean(sided.point), *std)
        };
        sided.iter().zip(stds).filter(is_doubted).map(|(sided, _)| *sided).collect()
    }

    fn anchors(&self, violations: &[Violation<D>]) -> Vec<Site<D>> {
        let points: Vec<_> = violations.iter().map(|violation| violation.sided.point).collect();
        let noise_std = self.parameters().noise_std;
        let is_distance = self.is_of_contacts();
        let anchor = |(violation, std): (&Violation<D>, f64)| {
            let Violation { sided, clearance } = *violation;
            // A distance is at most the clearance, and so half of it on average.
            let most = if is_distance { 0.5 * clearance } else { f64::INFINITY };
            sided.anchor(self.engine.mean(sided.point), std, most, noise_std)
        };
        violations.iter().zip(self.engine.stds(&points)).filter_map(anchor).collect()
    }
}

/// Those that lie apart, the farthest from any contact first.
fn spread_out<const D: usize>(mut violations: Vec<Violation<D>>) -> Vec<Violation<D>> {
    violations.sort_by(|a, b| b.clearance.total_cmp(&a.clearance));
    let tree =
        Neighbours::new(&violations.iter().map(|found| found.sided.point).collect::<Vec<_>>());
    let (mut is_spoken_for, mut chosen) = (vec![false; violations.len()], Vec::new());
    for (index, violation) in violations.iter().enumerate() {
        if !is_spoken_for[index] {
            let near = tree.within(violation.sided.point, SPREAD * violation.clearance);
            near.into_iter().for_each(|near| is_spoken_for[near.index] = true);
            chosen.push(*violation);
        }
    }
    chosen
}
