//! Contacts and misses, as the scans in which they were measured.

use std::ops::Range;

use rustc_hash::FxHashMap;
use suffstat_geometry::{Ray, scans};

use crate::surface::process::Site;

/// One entry of a sensor's log: a contact or a miss, by its place in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logged {
    /// A ray that hit.
    Contact(usize),
    /// A ray that met nothing.
    Miss(usize),
}

/// One reading.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measurement<const D: usize> {
    /// It has no length if the contact's origin is not known.
    pub(crate) ray: Ray<D>,
    /// Absent for a miss.
    pub(crate) contact: Option<Site<D>>,
}

pub(crate) struct Log<'a, const D: usize> {
    pub(crate) contacts: &'a [Site<D>],
    /// One for each contact.
    pub(crate) origins: &'a [Option<[f64; D]>],
    pub(crate) misses: &'a [Ray<D>],
}

impl<const D: usize> Log<'_, D> {
    fn ray(&self, entry: Logged) -> Ray<D> {
        match entry {
            Logged::Contact(index) => {
                let end = self.contacts[index].point;
                Ray::new(self.origins[index].unwrap_or(end), end)
            }
            Logged::Miss(index) => self.misses[index],
        }
    }

    pub(crate) fn measurements(&self, entries: &[Logged]) -> Vec<Measurement<D>> {
        let measurement = |&entry: &Logged| Measurement {
            ray: self.ray(entry),
            contact: match entry {
                Logged::Contact(index) => Some(self.contacts[index]),
                Logged::Miss(_) => None,
            },
        };
        entries.iter().map(measurement).collect()
    }

    /// Of entries in the order of time. The single moves of one named group are one scan.
    pub(crate) fn scans_in(&self, order: impl Iterator<Item = Logged>) -> Vec<Vec<Logged>> {
        let (order, rays): (Vec<_>, Vec<_>) = order.map(|entry| (entry, self.ray(entry))).unzip();
        let group = |scan: &Range<usize>| match order[scan.clone()] {
            [Logged::Contact(contact)] => self.contacts[contact].group,
            _ => None,
        };
        let scans = scans(&rays);
        let joined = scans.chunk_by(|a, b| group(a).is_some() && group(a) == group(b));
        joined.map(|run| order[run[0].start..run[run.len() - 1].end].to_vec()).collect()
    }

    /// Of these contacts in their order, and of the misses, whose times are not known. A miss joins the last
    /// scan from its origin. If there is none it comes first, so that it undoes no hit.
    pub(crate) fn scans(&self, contacts: impl Iterator<Item = usize>) -> Vec<Vec<Logged>> {
        let mut scans = self.scans_in(contacts.map(Logged::Contact));
        if self.misses.is_empty() {
            return scans;
        }
        let origin = |entry| self.ray(entry).origin.map(f64::to_bits);
        let last: FxHashMap<_, _> =
            scans.iter().enumerate().map(|(number, scan)| (origin(scan[0]), number)).collect();
        let mut others = Vec::new();
        for miss in (0..self.misses.len()).map(Logged::Miss) {
            last.get(&origin(miss)).map_or(&mut others, |&number| &mut scans[number]).push(miss);
        }
        self.scans_in(others.into_iter()).into_iter().chain(scans).collect()
    }
}
