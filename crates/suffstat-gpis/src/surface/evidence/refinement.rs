//! The poses of groups, refined against one another.

use rustc_hash::FxHashMap;
use suffstat_geometry::{
    Alignment, Group, Measured, Pose, PoseNoise, Ray, align, sample,
    tuning::{LARGE_SAMPLE, PROBES},
    vector::{add_scaled, sub, unit},
};

use super::groups::posed_groups;
use crate::surface::process::{Normal, Site};
use crate::{Contact, Error, error};

/// What a fit made of the poses of its [groups](Contact::group).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Refinement<const D: usize> {
    /// In the order of their numbers, or else of their contacts.
    pub groups: Vec<PosedGroup<D>>,
    /// As stated or estimated. It is 0 if the poses were believed, or nothing showed them to be off.
    pub noise: PoseNoise,
    /// The std by which the poses may still move the surface. It is part of the surface's own.
    pub remaining_std: f64,
    /// The std of the gaps between groups, if those are clear, but the poses were believed since moving them would close
    /// less than half. The surface's std allows for the gaps.
    pub unexplained_std: Option<f64>,
    /// The places among the `groups` of those that still disagree with the others, far more than most do.
    pub misfits: Vec<usize>,
}

/// Contacts that share a pose.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PosedGroup<const D: usize> {
    /// Their places among those that were given.
    pub contacts: Vec<usize>,
    /// The motion that the fit gave them. Their refined pose is this [after](Pose::after) their given one.
    pub correction: Pose<D>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StatedPoseNoise {
    pub(crate) shift: f64,
    pub(crate) turn: Option<f64>,
}

impl<const D: usize> Refinement<D> {
    /// There is a site for each contact.
    pub(crate) fn new(
        contacts: &[Contact<D>],
        sites: &[Site<D>],
        stated: Option<StatedPoseNoise>,
    ) -> Result<Self, Error> {
        let (shift, turn) =
            (stated.map(|stated| stated.shift), stated.and_then(|stated| stated.turn));
        let given = || shift.into_iter().chain(turn).filter(|&std| std != 0.0);
        given().try_for_each(|std| error::positive("the pose noise", std).map(drop))?;
        let origins: Vec<_> = contacts.iter().map(|contact| contact.origin).collect();
        let members = posed_groups(sites, &origins, given().count() > 0);
        let is_tried = if stated.is_some() { given().count() > 0 } else { members.len() > 1 };
        let _span = tracing::info_span!("refine poses", groups = members.len()).entered();
        let groups =
            || members.iter().map(|places| group(places, sites, &origins)).collect::<Vec<_>>();
        let Alignment { corrections, noise, remaining_std, unexplained_std, misfits } =
            if is_tried { align(&groups(), shift, turn) } else { Alignment::none(members.len()) };
        let posed = |(contacts, correction)| PosedGroup { contacts, correction };
        Ok(Self {
            groups: members.into_iter().zip(corrections).map(posed).collect(),
            noise,
            remaining_std,
            unexplained_std,
            misfits,
        })
    }

    /// Moves the contacts that were given to the fit, with their normals and origins, to where it took them to be.
    pub fn correct(&self, contacts: &mut [Contact<D>]) {
        for PosedGroup { contacts: places, correction } in
            self.groups.iter().filter(|_| self.has_moved())
        {
            for &place in places {
                let Some(contact) = contacts.get_mut(place) else { continue };
                contact.point = correction.apply(contact.point);
                contact.normal = contact.normal.map(|normal| correction.rotate(normal));
                contact.origin = contact.origin.map(|origin| correction.apply(origin));
            }
        }
    }

    /// Whether any pose was taken to be off.
    pub fn has_moved(&self) -> bool {
        self.noise != PoseNoise::default()
    }

    /// A miss moves with the contacts that have its origin. `None` if nothing moves.
    pub(crate) fn moved(
        &self,
        contacts: &[Contact<D>],
        misses: &[Ray<D>],
    ) -> Option<(Vec<Contact<D>>, Vec<Ray<D>>)> {
        let mut moved = self.has_moved().then(|| contacts.to_vec())?;
        self.correct(&mut moved);
        let mut by_origin = FxHashMap::default();
        for group in self.groups.iter().filter(|_| !misses.is_empty()) {
            let origins = group.contacts.iter().filter_map(|&place| contacts[place].origin);
            by_origin.extend(origins.map(|origin| (origin.map(f64::to_bits), &group.correction)));
        }
        let miss = |ray: &Ray<D>| match by_origin.get(&ray.origin.map(f64::to_bits)) {
            Some(correction) => Ray::new(correction.apply(ray.origin), correction.apply(ray.end)),
            None => *ray,
        };
        Some((moved, misses.iter().map(miss).collect()))
    }
}

/// It turns about the middle of its rays' origins, or without rays about its own.
fn group<const D: usize>(
    places: &[usize],
    sites: &[Site<D>],
    origins: &[Option<[f64; D]>],
) -> Group<D> {
    let measured = |&place: &usize| {
        let Site { point, normal, noise_std, .. } = sites[place];
        let own = if let Normal::Measured(normal) = normal { Some(normal) } else { None };
        let to_sensor = origins[place].and_then(|origin| unit(sub(origin, point)));
        Measured { point, normal: own, to_sensor: to_sensor.or(normal.direction()), noise_std }
    };
    let few = sample(places, PROBES);
    let pivots = few.iter().map(|&place| origins[place].unwrap_or(sites[place].point));
    let pivot = pivots.fold([0.0; D], |sum, one| add_scaled(sum, 1.0 / few.len() as f64, one));
    Group { points: sample(places, 2 * LARGE_SAMPLE).iter().map(measured).collect(), pivot }
}
