//! A thin wall as one sheet with a thickness: |g| < h, within a rim, and with whatever stands out of it.
//!
//! A smooth field would have to turn from −1 to 1 in slope across the wall. The middle sheet g has
//! no such turn, and contacts on both faces inform it.

mod facing;
mod find;
mod openings;
mod record;
mod rim;
mod sides;

use std::sync::{Arc, OnceLock};

use suffstat_geometry::{
    ImplicitField, Jet, Neighbours,
    tuning::DRIFT,
    vector::{add_scaled, norm, sub, unit},
};
use suffstat_numeric::parallel;

pub(crate) use self::facing::facing_their_rays;
use self::{
    openings::{Openings, Places},
    rim::Rim,
};
use super::interface::{Calibrated, Form, Sheet, SmoothFit, Structure, Subset};
use crate::Error;
use crate::surface::{
    process::{Normal, Site, samples_of},
    record::StoredStructure,
    tuning::{ATTACHMENT_LINK, ATTACHMENT_REACH, RIM_STD, THICKNESS_SPREAD},
    uncertainty::Sided,
};

#[derive(Clone)]
pub(crate) struct Wall<const D: usize> {
    smooth: Calibrated<D>,
    /// The middle sheet. A contact observes that it is ±h there.
    sheet: Sheet<D>,
    /// h.
    half_thickness: f64,
    rim: Arc<Rim<D>>,
    openings: Arc<Openings<D>>,
    attachment: Option<Attachment<D>>,
    /// The samples that it passes over. They are found when a std is first asked for.
    missed: OnceLock<Arc<Places<D>>>,
}

/// What stands out of one face, such as a handle: a smooth solid that near by continues that face.
#[derive(Clone)]
struct Attachment<const D: usize> {
    solid: Sheet<D>,
    /// The sign of g on that face.
    side: f64,
    /// The contacts that are not on the wall, kept or not.
    points: Vec<[f64; D]>,
    tree: Arc<Neighbours<D>>,
    /// Of the contacts that the wall was found among.
    spacing: f64,
}

/// Which term of the field decides it at a point.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Face,
    Rim,
    Attachment,
}

impl<const D: usize> Attachment<D> {
    fn new(solid: Sheet<D>, side: f64, points: Vec<[f64; D]>, spacing: f64) -> Self {
        Self { solid, side, tree: Arc::new(Neighbours::new(&points)), points, spacing }
    }

    /// Negative within its reach.
    fn remoteness(&self, point: [f64; D]) -> Jet<D> {
        let gap = self
            .tree
            .nearest(point)
            .map_or([f64::MAX; D], |near| sub(point, self.points[near.index]));
        Jet::length(gap) + Jet::constant(-ATTACHMENT_REACH * self.spacing)
    }
}

/// What a contact on the face where g has this sign observes of g.
fn on_sheet<const D: usize>(contact: &Site<D>, side: f64, half_thickness: f64) -> Site<D> {
    let normal = contact
        .normal
        .direction()
        .map_or(Normal::Unknown, |normal| Normal::Measured(normal.map(|x| side * x)));
    Site { value: side * half_thickness, normal, ..*contact }
}

impl<const D: usize> Wall<D> {
    /// How far a contact near by shows it to be wrong, as on a base that is thicker than the rest.
    fn contradiction(&self, point: [f64; D]) -> f64 {
        let missed = self.missed.get_or_init(|| {
            let (samples, slack) =
                (samples_of(self.smooth.field.sites()).enumerate(), self.slack());
            let others =
                samples.filter(|(sample, _)| self.sheet.members.binary_search(sample).is_err());
            Arc::new(Places::new(
                others
                    .map(|(_, site)| site.point)
                    .filter(|&place| self.value(place).abs() > slack)
                    .collect(),
            ))
        });
        let spacing = self.rim.spacing;
        let weighed =
            missed.tree.within(point, ATTACHMENT_LINK * spacing).into_iter().map(|near| {
                self.value(missed.points[near.index]).abs().min(spacing)
                    * (1.0 - near.distance() / (ATTACHMENT_LINK * spacing))
            });
        weighed.fold(0.0, f64::max)
    }

    fn field(&self, point: [f64; D], half_thickness: f64) -> (Jet<D>, Term) {
        let middle = self.sheet.field().jet(point);
        let height = middle.scaled(middle.value.signum());
        let (face, beyond) = (
            height + Jet::constant(-half_thickness),
            self.openings.beyond(&self.rim, point, middle.gradient),
        );
        let wall =
            if face.value >= beyond.value { (face, Term::Face) } else { (beyond, Term::Rim) };
        let Some(attachment) = &self.attachment else { return wall };
        let remoteness = attachment.remoteness(point);
        if remoteness.value >= wall.0.value {
            return wall;
        }
        // The solid fills the vessel too, and goes on past the rim. It counts only clear of those.
        let past_rim = beyond
            .min(height.scaled(-1.0) + Jet::constant(half_thickness + 0.3 * attachment.spacing));
        let solid = attachment
            .solid
            .field()
            .jet(point)
            .max(middle.scaled(-attachment.side))
            .max(remoteness)
            .max(past_rim);
        if solid.value < wall.0.value { (solid, Term::Attachment) } else { wall }
    }
}

impl<const D: usize> ImplicitField<D> for Wall<D> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.field(point, self.half_thickness).0
    }

    fn thickness(&self) -> Option<f64> {
        Some(2.0 * self.half_thickness)
    }

    fn thickened(&self, cell: f64) -> Option<Box<dyn ImplicitField<D> + '_>> {
        Some(Box::new(Thickened { wall: self, half_thickness: self.half_thickness.max(cell) }))
    }
}

impl<const D: usize> Structure<D> for Wall<D> {
    fn calibrated_stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        let (mut stds, spacing) = (self.sheet.fit.stds(points), self.rim.spacing);
        let fields = parallel::map(points, |&point| self.field(point, self.half_thickness));
        for ((std, (jet, term)), &point) in stds.iter_mut().zip(&fields).zip(points) {
            *std = std.hypot(THICKNESS_SPREAD * 2.0 * self.half_thickness);
            if *term == Term::Rim {
                // Where the touches merely stop, the wall may go on. Far out from a real rim, the sheet's own
                // std is about a place that is not there.
                let doubt = match self.openings.is_nearer(&self.rim, point) {
                    true => std.min(0.5 * jet.value),
                    false => DRIFT * jet.value,
                };
                *std = (RIM_STD * spacing).max(doubt);
            }
            *std = std.max(self.contradiction(point));
        }
        if let Some(attachment) = &self.attachment {
            let near: Vec<_> = (0..points.len())
                .filter(|&index| {
                    fields[index].1 == Term::Attachment
                        || attachment.remoteness(points[index]).value < 0.0
                })
                .collect();
            let own = attachment
                .solid
                .fit
                .stds(&near.iter().map(|&index| points[index]).collect::<Vec<_>>());
            near.into_iter().zip(own).for_each(|(index, own)| stds[index] = stds[index].max(own));
        }
        stds
    }

    fn record(&self) -> StoredStructure {
        StoredStructure::Wall(Box::new(self.stored()))
    }

    fn form(&self) -> Form {
        Form::Wall { thickness: 2.0 * self.half_thickness }
    }

    fn smooth(&self) -> &Calibrated<D> {
        &self.smooth
    }

    fn sheets(&self) -> Vec<&Sheet<D>> {
        vec![&self.sheet]
    }

    fn extended(&self, all: &SmoothFit<'_, D>, places: &[usize]) -> Result<Calibrated<D>, Error> {
        Ok(Calibrated::already(Arc::new(self.given(all, places)?)))
    }

    fn keeping(&self, subset: &dyn Subset<D>) -> Result<Option<Calibrated<D>>, Error> {
        let on_its_side = |&point: &[f64; D]| {
            let (jet, term) = self.field(point, self.half_thickness);
            let sign = self.sheet.field().value(point).signum();
            (jet.value > 0.0 && term != Term::Rim).then_some(Sided {
                point,
                sign,
                level: sign * self.half_thickness,
            })
        };
        let sides =
            parallel::map(subset.free_points(), on_its_side).into_iter().flatten().collect();
        let sheet = subset.sheet(&self.sheet, sides)?;
        let mut kept = Self {
            smooth: subset.smooth(Vec::new())?,
            sheet,
            missed: OnceLock::new(),
            ..self.clone()
        };
        if let Some(attachment) = &mut kept.attachment {
            let outside = parallel::filter(subset.free_points(), |&point| {
                attachment.remoteness(point).value < 0.0
                    && attachment.solid.field().value(point) > 0.0
            });
            let sides = outside.into_iter().map(|point| Sided::new(point, 1.0)).collect();
            attachment.solid = subset.sheet(&attachment.solid, sides)?;
        }
        kept.attachment.take_if(|attachment| attachment.solid.members.is_empty());
        Ok((!kept.sheet.members.is_empty()).then(|| Calibrated::already(Arc::new(kept))))
    }
}

/// A wall made two cells thick, so that no cell misses it.
struct Thickened<'a, const D: usize> {
    wall: &'a Wall<D>,
    half_thickness: f64,
}

impl<const D: usize> ImplicitField<D> for Thickened<'_, D> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.wall.field(point, self.half_thickness).0
    }

    fn has_creases(&self) -> bool {
        true
    }

    /// Squeezes the thickened wall to the real one. The squeeze fades out beside it, so nothing folds.
    fn restored(&self, mut point: [f64; D]) -> [f64; D] {
        let (real, thick, middle) =
            (self.wall.half_thickness, self.half_thickness, self.wall.sheet.field());
        let height = middle.value(point);
        let share = (height.abs() / thick).min(1.5 - 0.5 * height.abs() / thick).max(0.0);
        let target = (height.abs() - share * (thick - real)).copysign(height);
        for _ in 0..2 {
            let Jet { value, gradient } = middle.jet(point);
            let Some(normal) = unit(gradient) else { break };
            // The sheet's slope is about 1, and a far smaller one leads nowhere.
            point = add_scaled(point, (target - value) / norm(gradient).max(0.5), normal);
        }
        point
    }
}
