//! A spatial order of sites, in which halving the whole again and again gives compact runs.

use std::ops::Range;

use suffstat_geometry::{Bounds, Neighbour, Neighbours};
use suffstat_numeric::{median_split, parallel};

use crate::surface::{process::site::Site, tuning::PREDICTORS};

/// A run of at most this many sites is not halved.
pub(crate) const LEAF_SITES: usize = 2 * PREDICTORS;
/// Earlier sites are looked for among this many times as many neighbours.
const EARLIER_AMONG: usize = 4;

/// The places that a result is about, and those that it is conditioned on.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Window {
    pub(crate) own: Vec<usize>,
    pub(crate) given: Vec<usize>,
}

/// Sorts indices of `sites` into the spatial order.
pub(super) fn arrange<const D: usize>(order: &mut [usize], sites: &[Site<D>]) {
    if order.len() > LEAF_SITES {
        median_split(order, D, |&site, axis| sites[site].point[axis]);
        let (low, high) = order.split_at_mut(order.len() / 2);
        parallel::join(|| arrange(low, sites), || arrange(high, sites));
    }
}

pub(super) fn middle_of<const D: usize>(points: impl IntoIterator<Item = [f64; D]>) -> [f64; D] {
    Bounds::around(points).map_or([0.0; D], |bounds| bounds.centre())
}

/// Some of the places of the spatial order, with their neighbourhoods.
pub(crate) struct Subset<const D: usize> {
    /// Ascending.
    places: Vec<usize>,
    points: Vec<[f64; D]>,
    neighbours: Neighbours<D>,
    site_count: usize,
}

impl<const D: usize> Subset<D> {
    pub(crate) fn new(sites: &[Site<D>], places: Vec<usize>) -> Self {
        let points: Vec<_> = places.iter().map(|&place| sites[place].point).collect();
        Self { neighbours: Neighbours::new(&points), places, points, site_count: sites.len() }
    }

    pub(crate) fn places(&self) -> &[usize] {
        &self.places
    }

    pub(super) fn into_neighbours(self) -> Neighbours<D> {
        self.neighbours
    }

    pub(crate) fn contains(&self, place: usize) -> bool {
        self.places.binary_search(&place).is_ok()
    }

    /// The runs of places that are not members.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = [0].into_iter().chain(self.places.iter().map(|place| place + 1));
        starts.zip(self.places.iter().chain([&self.site_count])).map(|(start, &end)| start..end)
    }

    /// The nearest members, nearest first, each under its place.
    pub(crate) fn nearest(&self, to: [f64; D], count: usize) -> Vec<Neighbour> {
        let found = self.neighbours.k_nearest(to, count).into_iter();
        found.map(|near| Neighbour { index: self.places[near.index], ..near }).collect()
    }

    /// The members among `places`, and a halo of others near their `centre`; ascending.
    pub(crate) fn around(&self, centre: [f64; D], places: &[usize]) -> Vec<usize> {
        let mut members: Vec<_> = places.iter().copied().filter(|&at| self.contains(at)).collect();
        let count = members.len() + PREDICTORS;
        members.extend(self.halo(centre, count, |place| !members.contains(&place)));
        members.sort_unstable();
        members
    }

    /// The members in a run, given the nearest others.
    pub(super) fn surrounded(&self, run: Range<usize>) -> Window {
        self.window(&run, PREDICTORS, |place| !run.contains(&place))
    }

    /// The members in a run, given the nearest that come before it.
    pub(super) fn preceded(&self, run: Range<usize>) -> Window {
        self.window(&run, EARLIER_AMONG * PREDICTORS, |place| place < run.start)
    }

    fn window(&self, run: &Range<usize>, among: usize, admits: impl Fn(usize) -> bool) -> Window {
        let ranks = self.ranks(run);
        let centre = middle_of(self.points[ranks.clone()].iter().copied());
        let given = self.halo(centre, ranks.len() + among, admits);
        Window { own: self.places[ranks].to_vec(), given }
    }

    /// The first that `admits` takes of the `count` nearest members; ascending.
    fn halo(&self, centre: [f64; D], count: usize, admits: impl Fn(usize) -> bool) -> Vec<usize> {
        let near = self.nearest(centre, count).into_iter().map(|near| near.index);
        let mut halo: Vec<_> = near.filter(|&place| admits(place)).take(PREDICTORS).collect();
        halo.sort_unstable();
        halo
    }

    /// Where a run's members lie in `places`.
    fn ranks(&self, run: &Range<usize>) -> Range<usize> {
        let rank = |bound: usize| self.places.partition_point(|&place| place < bound);
        rank(run.start)..rank(run.end)
    }

    /// Halves the order until each run is a leaf, or has at most `most_members` members and `longest`
    /// places, and makes a window of each. Windows that own nothing are left out.
    pub(crate) fn windows(
        &self,
        most_members: usize,
        longest: usize,
        window: impl Fn(Range<usize>) -> Window + Send + Sync,
    ) -> Vec<Window> {
        let (mut runs, mut pending) = (Vec::new(), Vec::new());
        pending.extend(Some(0..self.site_count).filter(|all| !all.is_empty()));
        while let Some(run) = pending.pop() {
            let is_small = run.len() <= longest && self.ranks(&run).len() <= most_members;
            if is_small || run.len() <= LEAF_SITES {
                runs.push(run);
            } else {
                let middle = run.start + run.len() / 2;
                pending.extend([middle..run.end, run.start..middle]);
            }
        }
        parallel::tasks(runs, |_, run| window(run))
            .into_iter()
            .filter(|window| !window.own.is_empty())
            .collect()
    }
}
