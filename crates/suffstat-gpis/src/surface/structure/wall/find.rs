//! Finding a wall among contacts, and deciding whether to believe it.

use std::sync::Arc;

use suffstat_numeric::parallel;

use super::{Attachment, Rim, Sheet, Term, Wall, on_sheet, sides::Sides};
use crate::{
    Error,
    neighbours::Neighbours,
    surface::{
        engine::Engine,
        estimate::{Extent, comparable_log_evidence, estimate},
        prior::Prior,
        site::Site,
        structure::Evidence,
    },
    vector::{Bounds, add_scaled, dot, norm, sub, unit},
};

/// With a smaller share of opposed neighbours, no wall is tried. Nor is one believed that has a
/// smaller share of the contacts on either face.
const LEAST_OPPOSED: f64 = 0.015;
/// Rounds of fitting the sheet and sorting the contacts again.
const ROUNDS: usize = 3;
/// A contact is on the wall if its normal is within about 35° of the sheet's,
const ALIGNED: f64 = 0.82;
/// and it lies within this many standard deviations of a face.
const DEVIATIONS: f64 = 3.5;
/// Held out, it has at most this mean squared error over its variance. Those on a rounded rim have more.
const MOST_MISFIT: f64 = 5.0;
/// The fewest contacts in a group, each within `LINK` spacings of another, that make an attachment.
const LEAST_ATTACHED: usize = 6;
const LINK: f64 = 2.0;
/// The greatest share of the contacts that a wall may leave unexplained, and of the rays that may pierce it.
const MOST_UNEXPLAINED: f64 = 0.04;

/// A contact on the wall, and the sign of the sheet on its face.
#[derive(Clone, Copy, PartialEq)]
struct Member {
    sample: usize,
    side: f64,
}

impl<const D: usize> Wall<D> {
    pub(in crate::surface::structure) fn find(
        evidence: &Evidence<'_, D>,
    ) -> Result<Option<Self>, Error> {
        let (contacts, sides) = (evidence.contacts, Sides::of(evidence.contacts));
        if sides.opposed_share < LEAST_OPPOSED || sides.thickness <= 0.0 {
            return Ok(None);
        }
        let level = (0..contacts.len()).filter(|&sample| sides.is_level[sample]);
        let mut members: Vec<_> =
            level.map(|sample| Member { sample, side: sides.signs[sample] }).collect();
        let (mut half_thickness, mut round) = (0.5 * sides.thickness, 0);
        let mut prior = None;
        let sheet = loop {
            evidence.observer.report("walls", round as f64 / ROUNDS as f64)?;
            let in_front = members.iter().filter(|member| member.side > 0.0).count();
            let is_one_sided = (in_front.min(members.len() - in_front) as f64)
                < LEAST_OPPOSED * contacts.len() as f64;
            if members.len() < contacts.len() / if round == 0 { 4 } else { 2 }
                || round > 0 && is_one_sided
            {
                return Ok(None);
            }
            let sites: Vec<_> = members
                .iter()
                .map(|member| on_sheet(&contacts[member.sample], member.side, half_thickness))
                .collect();
            // The parameters hardly move with the last few contacts.
            let fitted =
                prior.filter(|_| round > 1).map_or_else(|| estimated(&sites, evidence), Ok)?;
            let sheet = Sheet::new(
                *prior.insert(fitted),
                members.iter().map(|member| member.sample).collect(),
                sites,
            )?;
            round += 1;
            if round == ROUNDS {
                break sheet;
            }
            if !is_one_sided {
                half_thickness = best_half_thickness(&sheet, half_thickness);
            }
            members = sorted_again(&sheet, contacts, half_thickness);
        };
        // Contacts on the rim itself are on no face, but show best where it is.
        let reach = half_thickness + DEVIATIONS * sheet.engine.prior().parameters.noise_std;
        let faces = Rim::new(sheet.engine.sites().iter().map(|site| site.point).collect());
        let is_within = |point: &[f64; D]| {
            let middle = sheet.engine.jet(*point);
            middle.value.abs() < reach
                && faces.beyond(*point, middle.gradient).value < faces.spacing
        };
        let points = contacts.iter().enumerate().filter(|(sample, contact)| {
            sheet.members.binary_search(sample).is_ok() || is_within(&contact.point)
        });
        let rim = Arc::new(
            Rim::new(points.map(|(_, contact)| contact.point).collect())
                .levelled(&|point| sheet.engine.jet(point).gradient),
        );
        let mut wall = Self { sheet, half_thickness, rim, attachment: None };
        let others: Vec<_> = (0..contacts.len())
            .filter(|sample| wall.sheet.members.binary_search(sample).is_err())
            .collect();
        let rest: Vec<_> = others.iter().map(|&sample| contacts[sample]).collect();
        let of_sheet = match &wall.sheet.engine {
            Engine::Exact(process) => process.log_evidence(),
            patched => comparable_log_evidence(*patched.prior(), patched.sites())?,
        };
        // Saying which face a contact is on takes a bit.
        let gain = of_sheet + comparable_log_evidence(*evidence.smooth.engine.prior(), &rest)?
            - contacts.len() as f64 * 2f64.ln()
            - evidence.smooth_log_evidence;
        if gain <= 0.0 || half_thickness <= 0.0 || wall.rim.spacing <= 0.0 {
            return Ok(None);
        }
        wall.attachment = wall.attachment_among(&others, evidence)?;
        Ok(wall.is_consistent(evidence).then_some(wall))
    }

    /// From the contacts that stand clear of the wall in groups, on the face that has most of them.
    fn attachment_among(
        &self,
        others: &[usize],
        evidence: &Evidence<'_, D>,
    ) -> Result<Option<Attachment<D>>, Error> {
        let (contacts, spacing) = (evidence.contacts, self.rim.spacing);
        let clearance = self.half_thickness
            + DEVIATIONS * self.sheet.engine.prior().parameters.noise_std
            + 0.1 * spacing;
        let height = |&sample: &usize| self.sheet.engine.mean(contacts[sample].point);
        let mut clear: Vec<_> =
            others.iter().copied().filter(|sample| height(sample).abs() > clearance).collect();
        let side = clear.iter().map(|sample| height(sample).signum()).sum::<f64>().signum();
        clear.retain(|sample| side * height(sample) > 0.0);
        let points: Vec<_> = clear.iter().map(|&sample| contacts[sample].point).collect();
        let tree = Neighbours::new(&points);
        let in_company =
            |point: &[f64; D]| tree.within(*point, LINK * spacing).len() >= LEAST_ATTACHED / 2;
        let points: Vec<_> = points.iter().copied().filter(in_company).collect();
        let stands_out =
            |point: &&[f64; D]| self.sheet.engine.mean(**point).abs() > clearance + 0.5 * spacing;
        if points.iter().filter(stands_out).count() < LEAST_ATTACHED {
            return Ok(None);
        }
        let tree = Neighbours::new(&points);
        let is_near = |&sample: &usize| {
            let Site { point, normal, .. } = contacts[sample];
            let is_other_face = side * height(&sample) < clearance
                && side
                    * dot(
                        normal.direction().unwrap_or([0.0; D]),
                        self.sheet.engine.jet(point).gradient,
                    )
                    < -0.3;
            !is_other_face && !tree.within(point, 1.5 * LINK * spacing).is_empty()
        };
        let members: Vec<_> = (0..contacts.len()).filter(is_near).collect();
        let sites: Vec<_> = members.iter().map(|&sample| contacts[sample]).collect();
        Ok(Some(Attachment::new(
            Sheet::new(estimated(&sites, evidence)?, members, sites)?,
            side,
            points,
        )))
    }

    /// Whether it passes through nearly all contacts, and nearly no ray passes through it.
    fn is_consistent(&self, evidence: &Evidence<'_, D>) -> bool {
        let slack =
            DEVIATIONS * self.sheet.engine.prior().parameters.noise_std + 0.25 * self.rim.spacing;
        let missed = parallel::filter(evidence.contacts, |contact| {
            self.jet(contact.point).value.abs() > slack
        })
        .len();
        let free_space = &evidence.smooth.free_space;
        let rays = crate::sample::sample(&[&free_space.hits[..], &free_space.misses].concat(), 300);
        let pierced = parallel::filter(&rays, |ray| {
            let (back, length) = (
                unit(sub(ray.origin, ray.end)).unwrap_or([0.0; D]),
                norm(sub(ray.origin, ray.end)),
            );
            // Steps as long as the field's value cannot pass over the wall.
            let mut along = 2.0 * slack + self.thickness();
            for _ in 0..64 {
                let point = add_scaled(ray.end, along, back);
                let (jet, term) = self.field(point, self.half_thickness);
                if along >= length || jet.value < 0.0 && term == Term::Face {
                    let gradient = self.sheet.engine.jet(point).gradient;
                    return along < length
                        && self.rim.beyond(point, gradient).value < -self.rim.spacing;
                }
                along += jet.value.max(self.half_thickness);
            }
            false
        });
        missed as f64 <= MOST_UNEXPLAINED * evidence.contacts.len() as f64
            && pierced.len() as f64 <= MOST_UNEXPLAINED * rays.len() as f64
    }
}

fn estimated<const D: usize>(
    sites: &[Site<D>],
    evidence: &Evidence<'_, D>,
) -> Result<Prior, Error> {
    let size =
        Bounds::around(sites.iter().map(|site| site.point)).map_or(0.0, |bounds| bounds.diagonal());
    let size = if size > 0.0 { size } else { evidence.smooth.domain.diagonal() };
    estimate(sites, evidence.given, Extent { data: size, domain: size }, evidence.observer)
}

/// The h of greatest evidence, by generalised least squares. Patches leave it as it is.
fn best_half_thickness<const D: usize>(sheet: &Sheet<D>, old: f64) -> f64 {
    let Engine::Exact(process) = &sheet.engine else { return old };
    let mut sides = vec![0.0; process.basis.row_count()];
    for (index, site) in process.sites.iter().enumerate() {
        sides[process.basis.rows(index).start] =
            site.value.signum() / process.prior.parameters.signal_std;
    }
    let along = |weights: &[f64]| {
        sides.iter().zip(weights).map(|(side, weight)| side * weight).sum::<f64>()
    };
    (old - along(&process.weights) / along(&process.factor.solved(sides.clone())))
        .clamp(0.5 * old, 2.0 * old)
}

/// The contacts that lie on a face of this sheet. One that the sheet was fitted to is judged without itself.
fn sorted_again<const D: usize>(
    sheet: &Sheet<D>,
    contacts: &[Site<D>],
    half_thickness: f64,
) -> Vec<Member> {
    let stds = sheet.engine.stds(&contacts.iter().map(|contact| contact.point).collect::<Vec<_>>());
    let spacing = Rim::new(contacts.iter().map(|contact| contact.point).collect()).spacing;
    let witnesses = &sheet.calibration.witnesses;
    let member = |sample: usize| {
        let (contact, jet) = (&contacts[sample], sheet.engine.jet(contacts[sample].point));
        let cosine = dot(unit(jet.gradient)?, contact.normal.direction()?);
        // Where the sheet is unsure, it must not adopt whatever lies about.
        let variance = stds[sample].min(half_thickness.max(0.15 * spacing)).powi(2)
            + sheet.engine.prior().value_noise_variance(contact)
            + (0.3 * half_thickness).powi(2);
        let is_near =
            (jet.value - half_thickness.copysign(cosine)).powi(2) < DEVIATIONS.powi(2) * variance;
        let held_out = sheet
            .members
            .binary_search(&sample)
            .ok()
            .filter(|_| witnesses.len() == sheet.members.len());
        let is_predicted = held_out.is_none_or(|place| witnesses[place].misfit < MOST_MISFIT);
        (cosine.abs() > ALIGNED && is_near && is_predicted)
            .then_some(Member { sample, side: cosine.signum() })
    };
    parallel::tabulate(contacts.len(), member).into_iter().flatten().collect()
}
