//! The cheapest division of a signal into levels and lines, by optimal partitioning.
//!
//! Starts that can never win are pruned, as in PELT (Killick, Fearnhead and Eckley, 2012). Old ones are
//! also thinned geometrically, which bounds the work; each cut is then moved to its best place.

use std::ops::Range;

/// A start is kept for this many times the largest power of two that divides it.
const PATIENCE: usize = 16;

/// Sums over a run of one channel, about its first sample.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub(super) count: f64,
    origin: [f64; 2],
    x: f64,
    xx: f64,
    y: f64,
    xy: f64,
    yy: f64,
}

impl Sums {
    #[inline]
    fn add(&mut self, x: f64, y: f64) {
        if self.count == 0.0 {
            self.origin = [x, y];
        }
        let (x, y) = (x - self.origin[0], y - self.origin[1]);
        self.count += 1.0;
        (self.x, self.xx, self.y, self.xy, self.yy) =
            (self.x + x, self.xx + x * x, self.y + y, self.xy + x * y, self.yy + y * y);
    }

    /// The centred sums of xx, xy and yy.
    #[inline]
    fn centred(&self) -> [f64; 3] {
        let share = self.count.recip();
        [
            (self.xx - self.x * self.x * share).max(1e-300),
            self.xy - self.x * self.y * share,
            self.yy - self.y * self.y * share,
        ]
    }

    pub(super) fn slope(&self, is_line: bool) -> f64 {
        let [xx, xy, _] = self.centred();
        if is_line { xy / xx } else { 0.0 }
    }

    pub(super) fn at(&self, x: f64, is_line: bool) -> f64 {
        self.origin[1]
            + self.y / self.count
            + self.slope(is_line) * (x - self.origin[0] - self.x / self.count)
    }
}

/// Valid samples, each channel in units of its noise.
pub(super) struct Series {
    pub(super) times: Vec<f64>,
    pub(super) channels: Vec<Vec<f64>>,
}

/// What a run costs as a level, and as a line, in units of half a nat.
#[derive(Clone, Copy)]
pub(super) struct Costs {
    pub(super) misfits: [f64; 2],
    pub(super) totals: [f64; 2],
}

impl Costs {
    pub(super) fn is_line(self) -> bool {
        self.totals[1] < self.totals[0]
    }

    fn least(self) -> f64 {
        self.totals[0].min(self.totals[1])
    }
}

impl Series {
    /// Of a level and of a line: 3 and 4.5 times ln n for one channel.
    pub(super) fn prices(&self) -> [f64; 2] {
        [1.0, 2.5].map(|each| {
            (2.0 + each * self.channels.len() as f64) * (self.times.len().max(2) as f64).ln()
        })
    }

    #[inline]
    fn extend(&self, sums: &mut [Sums], sample: usize) {
        sums.iter_mut()
            .zip(&self.channels)
            .for_each(|(sums, values)| sums.add(self.times[sample], values[sample]));
    }

    pub(super) fn sums(&self, run: Range<usize>) -> Vec<Sums> {
        let mut sums = vec![Sums::default(); self.channels.len()];
        run.for_each(|sample| self.extend(&mut sums, sample));
        sums
    }

    #[inline]
    pub(super) fn costs(sums: &[Sums], prices: [f64; 2]) -> Costs {
        let mut misfits = [0.0; 2];
        for [xx, xy, yy] in sums.iter().map(Sums::centred) {
            misfits = [misfits[0] + yy, misfits[1] + yy - xy * xy / xx];
        }
        Costs { misfits, totals: [misfits[0] + prices[0], misfits[1] + prices[1]] }
    }

    /// The first sample of each segment, and then the number of samples.
    pub(super) fn partition(&self) -> Vec<usize> {
        let (count, width, prices) = (self.times.len(), self.channels.len(), self.prices());
        let (mut best, mut starts_of) = (vec![0.0; count + 1], vec![0; count + 1]);
        let (mut starts, mut sums, mut totals): (Vec<usize>, _, Vec<f64>) =
            (Vec::new(), Vec::new(), Vec::new());
        for end in 1..=count {
            starts.push(end - 1);
            sums.resize(starts.len() * width, Sums::default());
            totals.clear();
            best[end] = f64::INFINITY;
            for (&start, sums) in starts.iter().zip(sums.chunks_exact_mut(width)) {
                self.extend(sums, end - 1);
                let total = best[start] + Self::costs(sums, prices).least();
                if total < best[end] {
                    (best[end], starts_of[end]) = (total, start);
                }
                totals.push(total);
            }
            if end % 4 == 0 {
                let mut kept = 0;
                for place in 0..starts.len() {
                    let start = starts[place];
                    let is_due = (end - start) >> start.trailing_zeros().min(40) <= PATIENCE;
                    if totals[place] <= best[end] + 2.0 * prices[1] - prices[0]
                        && (is_due || totals[place] <= best[end] + 2.0)
                    {
                        starts[kept] = start;
                        sums.copy_within(place * width..(place + 1) * width, kept * width);
                        kept += 1;
                    }
                }
                starts.truncate(kept);
                sums.truncate(kept * width);
            }
        }
        let mut cuts: Vec<usize> =
            std::iter::successors(Some(count), |&end| (end > 0).then(|| starts_of[end])).collect();
        cuts.reverse();
        for place in 1..cuts.len() - 1 {
            cuts[place] = self.best_cut(cuts[place - 1]..cuts[place + 1]);
        }
        cuts
    }

    fn best_cut(&self, run: Range<usize>) -> usize {
        let growing = |samples: &mut dyn Iterator<Item = usize>| -> Vec<f64> {
            let (mut sums, prices) = (self.sums(0..0), self.prices());
            samples
                .map(|sample| {
                    self.extend(&mut sums, sample);
                    Self::costs(&sums, prices).least()
                })
                .collect()
        };
        let (before, after) = (growing(&mut run.clone()), growing(&mut run.clone().rev()));
        let total = |length: &usize| before[length - 1] + after[run.len() - length - 1];
        run.start + (1..run.len()).min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(1)
    }
}
