//! From points to what a surface observes.

use std::{borrow::Cow, collections::HashMap};

use suffstat::{
    gpis::{
        Cloud, Contact, Discarded, Logged, Ray, Refinement, Surface, SurfaceBuilder,
        geometry::is_visible_from_origin,
    },
    info::Observer,
};

use super::{
    discards::Discards,
    options::SurfaceOptions,
    points::{PointInput, Viewpoint, vectors},
    rays::Rays,
    refined::RefinedPoses,
};
use crate::{
    error::Result,
    given::set_given,
    message::{Message, Setting, message},
};

pub(super) struct Observations<'a, const D: usize> {
    /// One for each sample of the surface, measured points included.
    pub(super) contacts: Vec<Contact<D>>,
    /// The input's point that each one stands for.
    pub(super) indices: Vec<usize>,
    pub(super) discards: Discards,
    misses: Vec<Ray<D>>,
    /// Of the rays.
    order: Vec<Logged>,
    outside: Vec<[f64; D]>,
    points: &'a PointInput,
    level: Option<f64>,
}

impl<'a, const D: usize> Observations<'a, D> {
    pub(super) fn new(
        points: &'a PointInput,
        options: &SurfaceOptions,
        observer: &Observer,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let mut outside: Vec<_> = options
            .free_space
            .iter()
            .flat_map(|free| vectors(&free.coordinates))
            .copied()
            .collect();
        let (places, level) = (vectors::<D>(&points.coordinates), options.level);
        if level.is_some() {
            let contacts = places.iter().copied().map(Contact::without_normal).collect();
            let indices = (0..places.len()).collect();
            let (discards, misses, order) = Default::default();
            return Ok(Self { contacts, indices, discards, misses, order, outside, points, level });
        }

        let Rays { origins, hits, misses, miss_indices, no_returns, free_points } =
            Rays::new(points, options, notes)?;
        outside.extend(free_points);
        let ends = pick(places, &hits);
        let normals = points.normals.as_deref().map(|normals| pick(vectors(normals), &hits));
        let likely = points.likely_noise_stds.as_deref().filter(|_| options.model.noise.is_none());
        let noise_stds = points.noise_stds.as_deref().or(likely).map(|stds| pick(stds, &hits));
        // A cloud takes an origin for every point or for none. A ray of no length says nothing.
        let starts: Option<Vec<_>> = match hits.iter().any(|&hit| origins[hit].is_some()) {
            true => Some(hits.iter().map(|&hit| origins[hit].unwrap_or(places[hit])).collect()),
            false => assumed_viewpoint(&ends, points, options, notes)
                .map(|origin| vec![origin; hits.len()]),
        };
        let mut cloud = Cloud::new(&ends).orient(options.orient).observer(observer.clone());
        set_given!(cloud:
            normals(&normals),
            noise_stds(&noise_stds),
            origins(&starts),
            probe_radius(options.probe_radius),
        );
        let found = points.origin.blame(cloud.contacts())?;
        notes.extend(found.notes().iter().map(|note| message![note.to_string()]));
        let cloud_notes = found.notes().to_vec();
        let (indices, mut contacts) =
            (pick(&hits, found.indices()).into_owned(), found.into_contacts());
        // The points of one input share its pose.
        let is_posed =
            points.frames.len() > 1 && points.frames.iter().any(|frame| frame.pose.is_some());
        let frames = points.frames_of(indices.iter().copied().filter(|_| is_posed));
        for (number, (contact, &index)) in contacts.iter_mut().zip(&indices).enumerate() {
            contact.origin = contact.origin.filter(|_| origins[index].is_some());
            contact.group = match &points.groups {
                Some(groups) => groups[index],
                None => frames.get(number).map(|&frame| frame as u32),
            };
        }
        let mut discards =
            Discards { no_return: no_returns, mixed: points.mixed_pixels, ..Discards::default() };
        cloud_notes.into_iter().for_each(|note| discards.add(note));

        let mut order = vec![None; places.len()];
        let ray =
            |index: usize| Some([origins[index]?, places[index]].map(|end| end.map(f64::to_bits)));
        // A sensor that stands still repeats its readings. They were merged, but each is a vote.
        if discards.merged > 0 {
            let firsts: HashMap<_, _> = (0..)
                .zip(&indices)
                .filter_map(|(contact, &index)| Some((ray(index)?, contact)))
                .collect();
            for &hit in hits.iter() {
                order[hit] =
                    ray(hit).and_then(|ray| firsts.get(&ray)).copied().map(Logged::Contact);
            }
        }
        (0..)
            .zip(&indices)
            .for_each(|(contact, &index)| order[index] = Some(Logged::Contact(contact)));
        (0..).zip(miss_indices).for_each(|(miss, index)| order[index] = Some(Logged::Miss(miss)));
        let order = order.into_iter().flatten().collect();
        Ok(Self { contacts, indices, discards, misses, order, outside, points, level })
    }

    /// Moves the contacts to where a fit took them to be.
    pub(super) fn correct(&mut self, refinement: &Refinement<D>) -> RefinedPoses {
        let poses = RefinedPoses::new(refinement, &self.contacts, &self.indices, self.points);
        refinement.correct(&mut self.contacts);
        poses
    }

    /// Leaves the contacts that are samples of the surface.
    pub(super) fn discard(&mut self, discarded: &Discarded) {
        let Discarded { passed, moved, floor, .. } = discarded;
        (self.discards.passed, self.discards.moved, self.discards.floor) =
            (passed.len(), moved.len(), floor.len());
        self.contacts = discarded.standing(std::mem::take(&mut self.contacts));
        self.indices = discarded.standing(std::mem::take(&mut self.indices));
    }

    pub(super) fn builder(&self) -> SurfaceBuilder<'_, D> {
        let builder = Surface::builder().outside(&self.outside);
        let (Some(values), Some(level)) = (&self.points.values, self.level) else {
            return builder.contacts(&self.contacts).misses(&self.misses).order(&self.order);
        };
        let builder = builder.measured(vectors(&self.points.coordinates), values, level);
        match &self.points.noise_stds {
            Some(noise_stds) => builder.measured_noise_stds(noise_stds),
            None => builder,
        }
    }

    /// The origin of every ray that is observed, whether it hit or missed.
    pub(super) fn ray_origins(&self) -> impl Iterator<Item = [f64; D]> {
        let of_hits = self.contacts.iter().filter_map(|contact| contact.origin);
        of_hits.chain(self.misses.iter().map(|miss| miss.origin))
    }
}

/// The `indices` ascend, so as many as there are items are all of them.
fn pick<'a, T: Copy>(items: &'a [T], indices: &[usize]) -> Cow<'a, [T]> {
    if indices.len() == items.len() {
        items.into()
    } else {
        indices.iter().map(|&index| items[index]).collect()
    }
}

/// A PCD's default viewpoint is too doubtful to start rays from, but it can orient estimated normals
/// if the points could have been seen from there.
fn assumed_viewpoint<const D: usize>(
    ends: &[[f64; D]],
    points: &PointInput,
    options: &SurfaceOptions,
    notes: &mut Vec<Message>,
) -> Option<[f64; D]> {
    let is_assumed = points.frames.iter().all(|frame| frame.viewpoint == Viewpoint::Assumed);
    if !is_assumed || options.no_viewpoint || points.normals.is_some() {
        return None;
    }
    if !is_visible_from_origin(ends) {
        notes.push(message![
            "the file's viewpoint, the origin, was passed over: from there some points lie behind others; if a sensor saw them all, give ",
            Setting::Viewpoint,
        ]);
        return None;
    }
    notes.push(message![
        "took the sensor to be at the origin, as the file says; if it was not, give ",
        Setting::Viewpoint,
        " or ",
        Setting::NoViewpoint,
    ]);
    Some([0.0; D])
}
