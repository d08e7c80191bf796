//! Finding a wall among contacts, and deciding whether to believe it.

use std::sync::{Arc, OnceLock};

use suffstat_geometry::{
    Coverage, ImplicitField, Neighbours, OrientedPoint,
    tuning::{COINCIDENT, GRAZING, LEAST_PART, PARALLEL, RING, ROUNDS, SAME_FACE, SAMPLE},
    vector::{add_scaled, dot, norm, unit},
};
use suffstat_numeric::{parallel, upper_median};

use super::{Attachment, Wall, on_sheet, openings::Openings, rim::Rim, sides::Sides};
use crate::Error;

use crate::surface::{
    evidence::gap_between_groups,
    field::interface::{Sheet, SmoothFit, SurfaceField},
    process::{Site, comparable_log_evidence, diagonal, points_of, samples_of},
    tuning::{ATTACHMENT_LINK, MOST_MISFIT, OUTLIER, SEALED},
};

/// A contact on the wall, and the sign of the sheet on its face.
#[derive(Clone, Copy, PartialEq)]
struct Member {
    sample: usize,
    side: f64,
}

impl<const D: usize> Wall<D> {
    pub(crate) fn find(evidence: &SmoothFit<'_, D>) -> Result<Option<Self>, Error> {
        let (contacts, sides) = (evidence.contacts, Sides::of(evidence.contacts));
        let is_two_sided = sides.opposed_share >= LEAST_PART && sides.thickness > 0.0;
        if !is_two_sided || is_skin(contacts, sides.thickness) {
            return Ok(None);
        }
        let level = (0..contacts.len()).filter(|&sample| sides.is_level[sample]);
        let mut members: Vec<_> =
            level.map(|sample| Member { sample, side: sides.signs[sample] }).collect();
        let (mut half_thickness, mut round) = (0.5 * sides.thickness, 0);
        let (mut prior, spacing) = (None, Rim::new(points_of(contacts)).spacing);
        let sheet = loop {
            evidence.observer.report("walls", round as f64 / ROUNDS as f64)?;
            let in_front = members.iter().filter(|member| member.side > 0.0).count();
            let is_one_sided = (in_front.min(members.len() - in_front) as f64)
                < LEAST_PART * contacts.len() as f64;
            if members.len() < contacts.len() / if round == 0 { 4 } else { 2 }
                || round > 0 && is_one_sided
            {
                return Ok(None);
            }
            let sites = sheet_sites(&members, contacts, half_thickness);
            // The parameters hardly move with the last few contacts.
            let fitted =
                prior.filter(|_| round > 1).map_or_else(|| evidence.estimated(&sites), Ok)?;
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
            members = sorted_again(&sheet, contacts, half_thickness, spacing);
        };
        let Outline { rim, edges } = Outline::of(&sheet, half_thickness, contacts);
        let mut wall = Self {
            smooth: evidence.smooth.clone(),
            sheet,
            half_thickness,
            rim,
            openings: Arc::default(),
            attachment: None,
            missed: OnceLock::new(),
        };
        let others = wall.others(contacts.len());
        let rest: Vec<_> = others.iter().map(|&sample| contacts[sample]).collect();
        let smooth = &*evidence.smooth.field;
        // Saying which face a contact is on takes a bit.
        let gain = log_evidence_of(wall.sheet.field())?
            + comparable_log_evidence(*smooth.prior(), &rest)?
            - contacts.len() as f64 * 2f64.ln()
            - log_evidence_of(smooth)?;
        // A smooth fit that observed no normals has evidence of other numbers.
        if gain <= 0.0 && evidence.has_measured_normals()
            || half_thickness <= 0.0
            || wall.rim.spacing <= 0.0
        {
            return Ok(None);
        }
        wall.attachment = wall.attachment_among(&others, evidence)?;
        wall.openings =
            Arc::new(Openings::find(&wall.sheet, half_thickness, &wall.rim, &edges, evidence));
        Ok(Some(wall))
    }

    /// With its sheet fitted to all the contacts that lie on it. It was found among those at these `places`.
    ///
    /// Scattered contacts draw its rim more closely too. Strokes leave the same gaps as a few of their readings do.
    pub(super) fn given(&self, all: &SmoothFit<'_, D>, places: &[usize]) -> Result<Self, Error> {
        let members = self.sheet.members.iter().map(|&member| places[member]).collect();
        let (few, half_thickness) = (Sheet { members, ..self.sheet.clone() }, self.half_thickness);
        let members = sorted_again(&few, all.contacts, half_thickness, self.rim.spacing);
        let sites = sheet_sites(&members, all.contacts, half_thickness);
        let prior = all.estimated(&sites)?;
        let sheet = Sheet::new(prior, members.iter().map(|member| member.sample).collect(), sites)?;
        let mut wall =
            Self { smooth: all.smooth.clone(), sheet, missed: OnceLock::new(), ..self.clone() };
        wall.attachment = wall.attachment_among(&wall.others(all.contacts.len()), all)?;
        if gap_between_groups(all.contacts) == 0.0 {
            let Outline { rim, edges } = Outline::of(&wall.sheet, half_thickness, all.contacts);
            if rim.spacing > 0.0 {
                wall.openings =
                    Arc::new(Openings::find(&wall.sheet, half_thickness, &rim, &edges, all));
                wall.rim = rim;
            }
        }

        Ok(wall)
    }

    /// The samples that are not on its sheet.
    fn others(&self, count: usize) -> Vec<usize> {
        (0..count).filter(|sample| self.sheet.members.binary_search(sample).is_err()).collect()
    }

    /// The contacts that it passes over stay as point obstacles, but are in no mesh. If they are enough to be a
    /// part, it must make up for them: held-out contacts must lie nearer to it than to the smooth fit.
    pub(crate) fn explains_enough(&self, evidence: &SmoothFit<'_, D>) -> bool {
        let (contacts, slack) = (evidence.contacts, self.slack());
        parallel::filter(contacts, |contact| self.value(contact.point).abs() > slack).len() < RING
            || self.held_out_error(contacts)
                < held_out_distance(&*evidence.smooth.field) * contacts.len() as f64
    }

    /// A contact this near is on it.
    pub(super) fn slack(&self) -> f64 {
        OUTLIER * self.sheet.field().prior().parameters.noise_std + 0.25 * self.rim.spacing
    }

    /// The contacts' summed distances from it, with each of the sheet's held out in turn.
    pub(crate) fn held_out_error(&self, contacts: &[Site<D>]) -> f64 {
        let (members, held_out) = (&self.sheet.members, self.sheet.field().held_out());
        let others = self.others(contacts.len()).into_iter();
        let sum: f64 = held_out.iter().map(|one| one.residual.abs()).sum();
        sum * members.len() as f64 / held_out.len() as f64
            + others.map(|sample| self.value(contacts[sample].point).abs()).sum::<f64>()
    }

    /// From the contacts that stand clear of the wall in groups, on the face that has most of them.
    fn attachment_among(
        &self,
        others: &[usize],
        evidence: &SmoothFit<'_, D>,
    ) -> Result<Option<Attachment<D>>, Error> {
        let (contacts, spacing) = (evidence.contacts, self.rim.spacing);
        let clearance = self.half_thickness
            + OUTLIER * self.sheet.field().prior().parameters.noise_std
            + 0.1 * spacing;
        let height = |&sample: &usize| self.sheet.field().value(contacts[sample].point);
        let mut clear: Vec<_> =
            others.iter().copied().filter(|sample| height(sample).abs() > clearance).collect();
        let side = clear.iter().map(|sample| height(sample).signum()).sum::<f64>().signum();
        clear.retain(|sample| side * height(sample) > 0.0);
        let points: Vec<_> = clear.iter().map(|&sample| contacts[sample].point).collect();
        let tree = Neighbours::new(&points);
        let is_accompanied =
            |point: &[f64; D]| tree.radius(*point, RING / 2) <= ATTACHMENT_LINK * spacing;
        let points: Vec<_> = points.iter().copied().filter(is_accompanied).collect();
        let stands_out =
            |point: &&[f64; D]| self.sheet.field().value(**point).abs() > clearance + 0.5 * spacing;
        if points.iter().filter(stands_out).count() < RING {
            return Ok(None);
        }
        let tree = Neighbours::new(&points);
        let is_near = |&sample: &usize| {
            let Site { point, normal, .. } = contacts[sample];
            let is_other_face = side * height(&sample) < clearance
                && side
                    * dot(
                        normal.direction().unwrap_or([0.0; D]),
                        self.sheet.field().jet(point).gradient,
                    )
                    < -GRAZING;
            !is_other_face && tree.radius(point, 1) <= 1.5 * ATTACHMENT_LINK * spacing
        };
        let members: Vec<_> = (0..contacts.len()).filter(is_near).collect();
        let own: Vec<_> = samples_of(evidence.smooth.field.sites()).collect();
        let sites: Vec<_> = members.iter().map(|&sample| *own[sample]).collect();
        Ok(Some(Attachment::new(
            Sheet::new(evidence.estimated(&sites)?, members, sites)?,
            side,
            points,
            spacing,
        )))
    }
}

/// Where a sheet's contacts end.
struct Outline<const D: usize> {
    rim: Arc<Rim<D>>,
    /// The contacts on the wall's edge.
    edges: Vec<OrientedPoint<D>>,
}

impl<const D: usize> Outline<D> {
    fn of(sheet: &Sheet<D>, half_thickness: f64, contacts: &[Site<D>]) -> Self {
        // Contacts on the rim itself are on no face, but show best where it is.
        let slack = half_thickness + OUTLIER * sheet.field().prior().parameters.noise_std;
        let faces = Rim::new(points_of(sheet.field().sites()));
        let is_within = |point: &[f64; D]| {
            let middle = sheet.field().jet(*point);
            middle.value.abs() < slack
                && faces.beyond(*point, middle.gradient).value < faces.spacing
        };
        let points = contacts.iter().enumerate().filter(|(sample, contact)| {
            sheet.members.binary_search(sample).is_ok() || is_within(&contact.point)
        });
        // The normal of a contact on the wall's edge lies along the sheet.
        let is_on_edge = |contact: &Site<D>| {
            let middle = sheet.field().jet(contact.point);
            let cosine =
                unit(middle.gradient).zip(contact.normal.direction()).map(|(a, b)| dot(a, b));
            middle.value.abs() < slack + 0.25 * faces.spacing
                && cosine.is_some_and(|cosine| cosine.abs() < SAME_FACE)
        };
        let edges: Vec<_> =
            parallel::filter(contacts, is_on_edge).iter().map(Site::oriented).collect();
        let rim = Rim::new(points.map(|(_, contact)| contact.point).collect())
            .levelled(&edges, &|point| sheet.field().jet(point).gradient);
        Self { rim: Arc::new(rim), edges }
    }
}

fn sheet_sites<const D: usize>(
    members: &[Member],
    contacts: &[Site<D>],
    half_thickness: f64,
) -> Vec<Site<D>> {
    members
        .iter()
        .map(|member| on_sheet(&contacts[member.sample], member.side, half_thickness))
        .collect()
}

/// Whether the contacts enclose what a wall would leave hollow. So it is with a solid that has a thin fin,
/// whose skin one sheet fits as well as it does a vessel.
fn is_skin<const D: usize>(contacts: &[Site<D>], thickness: f64) -> bool {
    let points: Vec<_> = contacts.iter().map(Site::oriented).collect();
    let coverage = Coverage::new(&points, COINCIDENT * diagonal(contacts));
    let depth = thickness + coverage.typical_reach();
    let behind = points.iter().filter_map(|one| Some(add_scaled(one.point, -depth, one.normal?)));
    upper_median(behind.map(|place| coverage.winding_number(place))) > SEALED
}

/// The mean distance of a held-out contact from a field. One that is bent through a thin wall has little slope,
/// so its values alone would flatter it.
fn held_out_distance<const D: usize>(field: &dyn SurfaceField<D>) -> f64 {
    let held_out = field.held_out();
    let sum: f64 = held_out.iter().map(|one| one.residual.abs()).sum();
    let slope = upper_median(held_out.iter().map(|one| norm(field.jet(one.point).gradient)));
    sum / held_out.len() as f64 / slope
}

/// Of a field's samples alone, in a form that can be compared between fields.
fn log_evidence_of<const D: usize>(field: &dyn SurfaceField<D>) -> Result<f64, Error> {
    let contacts: Vec<_> = samples_of(field.sites()).copied().collect();
    match field.process() {
        Some(process) if process.sites.len() == contacts.len() => Ok(process.log_evidence()),
        _ => comparable_log_evidence(*field.prior(), &contacts),
    }
}

/// The h of greatest evidence, by generalised least squares. Patches leave it as it is.
fn best_half_thickness<const D: usize>(sheet: &Sheet<D>, old: f64) -> f64 {
    let Some(process) = sheet.field().process() else { return old };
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
    spacing: f64,
) -> Vec<Member> {
    // Among very many contacts the sheet is sure everywhere, and its stds would take long.
    let stds = match contacts.len() > SAMPLE {
        true => vec![0.0; contacts.len()],
        false => sheet.field().stds(&points_of(contacts)),
    };
    let misfits = &sheet.fit.calibration.misfits;
    let member = |sample: usize| {
        let (contact, jet) = (&contacts[sample], sheet.field().jet(contacts[sample].point));
        let cosine = dot(unit(jet.gradient)?, contact.normal.direction()?);
        // Where the sheet is unsure, it must not adopt whatever lies about.
        let variance = stds[sample].min(half_thickness.max(0.15 * spacing)).powi(2)
            + sheet.field().prior().value_noise_variance(contact)
            + (0.3 * half_thickness).powi(2);
        let is_near =
            (jet.value - half_thickness.copysign(cosine)).powi(2) < OUTLIER.powi(2) * variance;
        let held_out = sheet
            .members
            .binary_search(&sample)
            .ok()
            .filter(|_| misfits.len() == sheet.members.len());
        let is_predicted = held_out.is_none_or(|place| misfits[place] < MOST_MISFIT);
        (cosine.abs() > PARALLEL && is_near && is_predicted)
            .then_some(Member { sample, side: cosine.signum() })
    };
    parallel::tabulate(contacts.len(), member).into_iter().flatten().collect()
}
