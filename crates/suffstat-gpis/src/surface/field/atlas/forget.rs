//! Forgetting the clusters that later scans show to have gone.

use suffstat_geometry::Key;

use super::{Charted, update::Update};
use crate::surface::evidence::{Measurement, Place, PosedFrame, Tally, Voted, Votes};

impl<const D: usize> Voted<D> for Charted<D> {
    fn place(&self, noise_std: f64) -> Place<D> {
        let site = self.site();
        Place {
            point: site.point,
            normal: site.normal,
            noise_std: site.noise_std.unwrap_or(noise_std),
            gap: self.chart.as_ref().map_or(0.0, |chart| chart.gap),
        }
    }

    fn votes(&self) -> Votes {
        self.cluster.votes
    }
}

impl<const D: usize> Update<'_, D> {
    /// Counts the votes of scans whose contacts have been added.
    pub(crate) fn forget(&mut self, scans: impl Iterator<Item = Vec<Measurement<D>>>) {
        self.vote(|tally| scans.for_each(|scan| tally.count(&scan)));
    }

    /// The same for a frame, whose pixels became or joined these clusters.
    pub(crate) fn forget_by_frame(&mut self, frame: &PosedFrame<'_>, own: &[Key<D>]) {
        self.vote(|tally| tally.count_frame(frame, own));
    }

    /// Gives these clusters the vote of the readings that they came of.
    pub(crate) fn confirm(&mut self, own: &[Key<D>]) {
        self.vote(|tally| tally.confirm(own));
    }

    fn vote(&mut self, count: impl FnOnce(&mut Tally<'_, Charted<D>, D>)) {
        self.refit();
        let atlas = &*self.atlas;
        let mut tally = Tally::new(&atlas.charts, atlas.noise_std(), atlas.scans);
        count(&mut tally);
        let (scans, changes) = (tally.clock, tally.changes());
        self.atlas.scans = scans;
        for (key, votes) in changes {
            match votes.is_gone() {
                true => self.delete(key),
                false => self.edit(key, |cluster| cluster.votes = votes),
            }
        }
    }
}
