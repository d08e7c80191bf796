//! The contacts of a whole log that no longer stand at its end.

use rustc_hash::FxHashMap;
use suffstat_geometry::{
    Item, Key, Neighbours, Tree,
    tuning::{NOISE_BAND, SAME_FACE, STD_PER_MEDIAN},
    vector::{dot, sub},
};
use suffstat_info::Observer;
use suffstat_numeric::{parallel, upper_median};

use super::{
    log::{Log, Logged},
    place::Place,
    tally::{Tally, Voted},
    votes::Votes,
};
use crate::Error;
use crate::surface::{
    process::{Floor, Prior, Site},
    tuning::{CONFIRMATION, PASSES},
};

/// The contacts that a fit left out, by their places in the list that it was given. Each list ascends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discarded {
    /// Other scans went through their places, repeatedly: a passer-by, an opened door, a false return.
    pub passed: Vec<usize>,
    /// Later touches found that the surface around them had moved.
    pub moved: Vec<usize>,
    /// They are of the [floor](crate::SurfaceBuilder::floor) itself, or lie below it.
    pub floor: Vec<usize>,
}

/// The contacts in one small cube, which vote and go together.
#[derive(Clone)]
struct Voxel<const D: usize> {
    key: Key<D>,
    place: Place<D>,
}

impl<const D: usize> Item<D> for Voxel<D> {
    type Summary = ();

    fn key(&self) -> Key<D> {
        self.key
    }

    fn reach(&self) -> f64 {
        self.place.noise_std.max(self.place.patch_radius())
    }

    fn summary(&self) {}
}

impl<const D: usize> Voted<D> for Voxel<D> {
    fn place(&self, _: f64) -> Place<D> {
        self.place
    }

    fn votes(&self) -> Votes {
        Votes::default()
    }
}

impl Discarded {
    /// `noise_std` is that of a contact without its own.
    pub(crate) fn from_log<const D: usize>(
        log: &Log<'_, D>,
        scans: &[Vec<Logged>],
        noise_std: f64,
        observer: &Observer,
    ) -> Result<Self, Error> {
        if scans.len() as f64 <= PASSES {
            return Ok(Self::default());
        }
        let _span = tracing::info_span!("votes", scans = scans.len()).entered();
        let (mut voxels, homes) = voxels(log, noise_std);
        if scans.iter().any(|scan| scan.len() == 1) {
            let tree = Neighbours::of(&voxels, |voxel| voxel.key.point);
            let gaps = parallel::map(&voxels, |voxel| tree.radius(voxel.key.point, 2 * D - 1));
            voxels.iter_mut().zip(gaps).for_each(|(voxel, gap)| voxel.place.gap = gap);
        }
        let hits = Tree::of(voxels.clone());
        let mut tally = Tally::new(&hits, noise_std, 0);
        for (number, scan) in scans.iter().enumerate() {
            observer.report("scans", number as f64 / scans.len() as f64)?;
            tally.count(&log.measurements(scan));
        }
        let mut discarded = Self::default();
        for (contact, home) in homes.into_iter().enumerate() {
            match tally.votes(&voxels[home]) {
                votes if votes.patch.has_moved => discarded.moved.push(contact),
                votes if votes.is_gone() => discarded.passed.push(contact),
                _ => {}
            }
        }
        Ok(discarded)
    }

    /// Adds those below the floor by more than their noise, and those at its height that face up.
    ///
    /// A step that lies between contacts passes for noise, and would take a thin part for the table. So the table's
    /// contacts reach no further above it than they scatter below.
    pub(crate) fn and_on<const D: usize>(
        mut self,
        floor: Floor<D>,
        log: &Log<'_, D>,
        prior: &Prior,
    ) -> Self {
        let (contacts, height) = (log.contacts, |site: &Site<D>| floor.clearance(site.point));
        let faces_up = |contact: usize| {
            contacts[contact].normal.direction().is_none_or(|normal| {
                let is_unsigned =
                    contacts[contact].has_estimated_normal() && log.origins[contact].is_none();
                dot(normal, floor.up) > SAME_FACE
                    || is_unsigned && dot(normal, floor.up) < -SAME_FACE
            })
        };
        let level = (0..contacts.len())
            .filter(|&contact| faces_up(contact))
            .map(|contact| -height(&contacts[contact]));
        let depths: Vec<_> = level.filter(|&depth| depth >= 0.0).collect();
        let scatter = if depths.is_empty() { 0.0 } else { STD_PER_MEDIAN * upper_median(depths) };
        let is_on_floor = |&contact: &usize| {
            let (site, noise_std) =
                (&contacts[contact], prior.value_noise_variance(&contacts[contact]).sqrt());
            let top = if faces_up(contact) {
                CONFIRMATION * noise_std.min(scatter)
            } else {
                -NOISE_BAND * noise_std
            };
            height(site) <= top && !self.contains(contact)
        };
        self.floor = (0..contacts.len()).filter(is_on_floor).collect();
        self
    }

    fn contains(&self, contact: usize) -> bool {
        [&self.passed, &self.moved, &self.floor]
            .iter()
            .any(|list| list.binary_search(&contact).is_ok())
    }

    /// Of a list with an entry for each contact, those of the contacts that stand: the surface's samples.
    pub fn standing<T>(&self, mut entries: Vec<T>) -> Vec<T> {
        let mut contacts = 0..;
        entries.retain(|_| contacts.next().is_some_and(|contact| !self.contains(contact)));
        entries
    }

    /// Whether every contact stands.
    pub fn is_empty(&self) -> bool {
        self.passed.is_empty() && self.moved.is_empty() && self.floor.is_empty()
    }
}

/// The voxels, and the one that each contact is in. Each is so small that any of its contacts confirms it.
fn voxels<const D: usize>(log: &Log<'_, D>, noise_std: f64) -> (Vec<Voxel<D>>, Vec<usize>) {
    let noises = || log.contacts.iter().map(|site| site.noise_std.unwrap_or(noise_std));
    let (least, mut voxels) = (noises().fold(f64::INFINITY, f64::min), Vec::new());
    let mut numbers = FxHashMap::default();
    let homes = log.contacts.iter().zip(noises()).map(|(site, noise_std)| {
        let level = (noise_std / least).log2().floor();
        let side = 0.5 * CONFIRMATION * least * level.exp2();
        let cell = sub(site.point, log.contacts[0].point).map(|x| (x / side).floor() as i64);
        *numbers.entry((level as i64, cell)).or_insert_with(|| {
            let place = Place { point: site.point, normal: site.normal, noise_std, gap: 0.0 };
            voxels.push(Voxel { key: Key { id: voxels.len() as u64, point: site.point }, place });
            voxels.len() - 1
        })
    });
    let homes = homes.collect();
    (voxels, homes)
}
