//! A thin wall as one sheet with a thickness: |g| < h, within a rim, and with whatever stands out of it.
//!
//! A smooth field would have to turn from −1 to 1 in slope across the wall. The middle sheet g has
//! no such turn, and contacts on both faces inform it.

mod find;
mod record;
mod rim;
mod sides;

use std::sync::Arc;

use suffstat_numeric::parallel;

use self::rim::Rim;
use super::parts::Part;
use crate::{
    Error,
    level_set::Field,
    neighbours::Neighbours,
    surface::{
        calibration::Calibration,
        engine::Engine,
        jet::Jet,
        prior::Prior,
        sharpen::sharpen,
        site::{Normal, Site},
    },
    vector::{add_scaled, dot, sub, unit},
};

pub(super) use self::record::Stored;

/// An attachment is believed up to this many spacings from its contacts.
const ATTACHMENT_REACH: f64 = 1.2;
/// The std of the thickness from place to place, as a share of it.
const THICKNESS_SPREAD: f64 = 0.07;
/// The std of the rim's place, in spacings.
const RIM_STD: f64 = 0.3;

#[derive(Clone)]
pub(in crate::surface) struct Wall<const D: usize> {
    /// The middle sheet. A contact observes that it is ±h there.
    sheet: Sheet<D>,
    /// h.
    half_thickness: f64,
    rim: Arc<Rim<D>>,
    attachment: Option<Attachment<D>>,
}

/// A process on some of the samples.
#[derive(Clone)]
struct Sheet<const D: usize> {
    engine: Engine<D>,
    members: Vec<usize>,
    calibration: Calibration<D>,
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
}

/// Which term of the field decides it at a point.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Face,
    Rim,
    Attachment,
}

impl<const D: usize> Sheet<D> {
    fn new(prior: Prior, members: Vec<usize>, sites: Vec<Site<D>>) -> Result<Self, Error> {
        let engine = Engine::new(prior, sites)?;
        Ok(Self { calibration: Calibration::of(&engine, &[]), engine, members })
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        let stds = self.engine.stds(points);
        parallel::tabulate(points.len(), |index| {
            stds[index] * self.calibration.variance_factor(points[index]).sqrt()
        })
    }

    fn keeping(&self, numbers: &[Option<usize>]) -> Result<Option<Self>, Error> {
        let kept = self
            .members
            .iter()
            .zip(self.engine.sites())
            .filter_map(|(&sample, site)| Some((numbers[sample]?, *site)));
        let (members, sites): (Vec<_>, Vec<_>) = kept.unzip();
        (!members.is_empty()).then(|| Self::new(*self.engine.prior(), members, sites)).transpose()
    }
}

impl<const D: usize> Attachment<D> {
    fn new(solid: Sheet<D>, side: f64, points: Vec<[f64; D]>) -> Self {
        Self { solid, side, tree: Arc::new(Neighbours::new(&points)), points }
    }

    /// Negative within its reach.
    fn remoteness(&self, point: [f64; D], spacing: f64) -> Jet<D> {
        let gap = self
            .tree
            .nearest(point)
            .map_or([f64::MAX; D], |near| sub(point, self.points[near.index]));
        Jet::length(gap) + Jet::constant(-ATTACHMENT_REACH * spacing)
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
    pub(super) fn thickness(&self) -> f64 {
        2.0 * self.half_thickness
    }

    pub(super) fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.field(point, self.half_thickness).0
    }

    fn field(&self, point: [f64; D], half_thickness: f64) -> (Jet<D>, Term) {
        let (middle, spacing) = (self.sheet.engine.jet(point), self.rim.spacing);
        let height = middle.scaled(middle.value.signum());
        let (face, beyond) =
            (height + Jet::constant(-half_thickness), self.rim.beyond(point, middle.gradient));
        let wall =
            if face.value >= beyond.value { (face, Term::Face) } else { (beyond, Term::Rim) };
        let Some(attachment) = &self.attachment else { return wall };
        let remoteness = attachment.remoteness(point, spacing);
        if remoteness.value >= wall.0.value {
            return wall;
        }
        // The solid fills the vessel too, and goes on past the rim. It counts only clear of those.
        let past_rim =
            beyond.min(height.scaled(-1.0) + Jet::constant(half_thickness + 0.3 * spacing));
        let solid = attachment
            .solid
            .engine
            .jet(point)
            .max(middle.scaled(-attachment.side))
            .max(remoteness)
            .max(past_rim);
        if solid.value < wall.0.value { (solid, Term::Attachment) } else { wall }
    }

    pub(super) fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        let (mut stds, spacing) = (self.sheet.stds(points), self.rim.spacing);
        let fields = parallel::map(points, |&point| self.field(point, self.half_thickness));
        for (std, (jet, term)) in stds.iter_mut().zip(&fields) {
            *std = std.hypot(THICKNESS_SPREAD * self.thickness());
            if *term == Term::Rim {
                // Far out, the sheet's own std is about a place that is not there.
                *std = (RIM_STD * spacing).max(std.min(0.5 * jet.value));
            }
        }
        if let Some(attachment) = &self.attachment {
            let near: Vec<_> = (0..points.len())
                .filter(|&index| {
                    fields[index].1 == Term::Attachment
                        || attachment.remoteness(points[index], spacing).value < 0.0
                })
                .collect();
            let own =
                attachment.solid.stds(&near.iter().map(|&index| points[index]).collect::<Vec<_>>());
            near.into_iter().zip(own).for_each(|(index, own)| stds[index] = stds[index].max(own));
        }
        stds
    }

    pub(super) fn parts(&self) -> Vec<Part<'_, D>> {
        vec![Part {
            prior: self.sheet.engine.prior(),
            members: &self.sheet.members,
            sites: self.sheet.engine.sites(),
        }]
    }

    pub(super) fn keeping(&self, numbers: &[Option<usize>]) -> Result<Option<Self>, Error> {
        let Some(sheet) = self.sheet.keeping(numbers)? else { return Ok(None) };
        let attachment = match &self.attachment {
            Some(old) => {
                old.solid.keeping(numbers)?.map(|solid| Attachment { solid, ..old.clone() })
            }
            None => None,
        };
        Ok(Some(Self {
            sheet,
            attachment,
            rim: self.rim.clone(),
            half_thickness: self.half_thickness,
        }))
    }

    /// The field in which to trace it with cells of this size.
    pub(in crate::surface) fn traced(&self, cell: f64) -> Thickened<'_, D> {
        Thickened { wall: self, half_thickness: self.half_thickness.max(cell) }
    }
}

/// A wall made two cells thick, so that no cell misses it. Its vertices are then moved back.
pub(in crate::surface) struct Thickened<'a, const D: usize> {
    wall: &'a Wall<D>,
    half_thickness: f64,
}

impl<const D: usize> Thickened<'_, D> {
    /// Points on both faces.
    pub(in crate::surface) fn seeds(&self) -> Vec<[f64; D]> {
        let sites = self.wall.sheet.engine.sites().iter();
        sites
            .map(|site| self.moved(site.point, |_| self.half_thickness.copysign(site.value)))
            .collect()
    }

    /// The point moved across the sheet, to the height that `height` makes of its own.
    fn moved(&self, mut point: [f64; D], height: impl Fn(f64) -> f64) -> [f64; D] {
        let mut target = None;
        for _ in 0..2 {
            let Jet { value, gradient } = self.wall.sheet.engine.jet(point);
            let Some(normal) = unit(gradient) else { break };
            // The sheet's slope is about 1, and a far smaller one leads nowhere.
            let step =
                (*target.get_or_insert(height(value)) - value) / dot(gradient, normal).max(0.5);
            point = add_scaled(point, step, normal);
        }
        point
    }
}

impl<const D: usize> Field<D> for Thickened<'_, D> {
    fn values(&self, points: &[[f64; D]]) -> Vec<f64> {
        parallel::map(points, |&point| self.wall.field(point, self.half_thickness).0.value)
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.wall.stds(points)
    }

    fn moves_vertices(&self) -> bool {
        true
    }

    /// Squeezes the thickened wall to the real one. The squeeze fades out beside it, so nothing folds.
    fn place(&self, vertices: &mut [[f64; D]], links: &[[u32; 2]]) {
        sharpen(vertices, links, &|point| self.wall.field(point, self.half_thickness).0);
        let (real, thick) = (self.wall.half_thickness, self.half_thickness);
        let squeezed = |height: f64| {
            let size = height.abs();
            let share = (size / thick).min(1.5 - 0.5 * size / thick).max(0.0);
            (size - share * (thick - real)).copysign(height)
        };
        vertices.copy_from_slice(&parallel::map(vertices, |&vertex| self.moved(vertex, squeezed)));
    }
}
