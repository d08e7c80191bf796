//! Eliminating the insides of eight diamonds at once, one in each vector lane.
//!
//! An eliminated column holds the reciprocal of its pivot, then its multipliers. A node outside the lattice is
//! coupled to nothing, so that every diamond takes the same steps.

use suffstat_info::ModelError;
use suffstat_numeric::with_simd;

use crate::{
    data::{Couplings, Diamond, Link, OUTSIDE},
    numeric::{LANES, Lanes, LogProduct, Number},
};

#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub(super) diamond: &'a Diamond,
    /// The pixels at each node.
    pub(super) pixels: &'a [[u32; LANES]],
    pub(super) couplings: &'a Couplings,
}

impl Batch<'_> {
    /// The `values` at a node's pixels.
    #[inline(always)]
    pub(super) fn gather(&self, node: usize, values: &[f64], outside: f64) -> Lanes {
        let mut lanes = Lanes::default();
        for (lane, &pixel) in lanes.0.iter_mut().zip(&self.pixels[node]) {
            *lane = values.get(pixel as usize).copied().unwrap_or(outside);
        }
        lanes
    }

    /// Visits the pixel and the value in each lane of these nodes.
    #[inline(always)]
    pub(super) fn scatter(
        &self,
        first: usize,
        values: &[Lanes],
        mut visit: impl FnMut(usize, f64),
    ) {
        for (pixels, values) in self.pixels[first..].iter().zip(values) {
            for (&pixel, value) in pixels.iter().zip(values.0) {
                if pixel != OUTSIDE {
                    visit(pixel as usize, value);
                }
            }
        }
    }

    #[inline(always)]
    fn strengths(&self, link: &Link) -> Lanes {
        let count = self.couplings.grid.sample_count();
        let strengths = &self.couplings.strengths[if link.is_down { count } else { 0 }..];
        let (from, to) = (&self.pixels[link.ends[0]], &self.pixels[link.ends[1]]);
        let mut lanes = Lanes::default();
        for lane in 0..LANES {
            if from[lane].max(to[lane]) != OUTSIDE {
                lanes.0[lane] = strengths[from[lane] as usize];
            }
        }
        lanes
    }

    /// The diamonds' share of Q: their couplings, and the `data` of their insides.
    pub(super) fn assemble(&self, data: &[f64], entries: &mut Vec<Lanes>) {
        let diamond = self.diamond;
        entries.clear();
        entries.resize(diamond.rows.len(), Lanes::default());
        with_simd(
            #[inline(always)]
            || {
                for link in &diamond.links {
                    let strengths = self.strengths(link);
                    entries[link.entry] = strengths.negated();
                    for end in link.ends {
                        let entry = &mut entries[diamond.diagonal(end)];
                        *entry = *entry + strengths;
                    }
                }
                for node in 0..diamond.inner_count {
                    let entry = &mut entries[diamond.diagonal(node)];
                    *entry = *entry + self.gather(node, data, 1.0);
                }
            },
        );
    }

    /// Eliminates the insides, which leaves their Schur complement on the rims.
    pub(super) fn eliminate<N: Number>(&self, entries: &mut [N]) {
        let diamond = self.diamond;
        let mut column = vec![N::default(); 2 * diamond.rim_count()];
        with_simd(
            #[inline(always)]
            || {
                for node in 0..diamond.inner_count {
                    let (diagonal, below) = (diamond.diagonal(node), diamond.below(node));
                    let reciprocal = entries[diagonal].recip();
                    entries[diagonal] = reciprocal;
                    let column = &mut column[..below.len()];
                    column.copy_from_slice(&entries[below.clone()]);
                    let mut meetings = diamond.meetings(node);
                    for (place, own) in below.enumerate() {
                        let (multiplier, rest) = (column[place] * reciprocal, &column[place..]);
                        entries[own] = multiplier;
                        for (&meeting, &other) in meetings.iter().zip(rest) {
                            let entry = &mut entries[usize::from(meeting)];
                            *entry = *entry - multiplier * other;
                        }
                        meetings = &meetings[rest.len()..];
                    }
                }
            },
        );
    }

    /// The log determinant of the eliminated insides.
    pub(super) fn log_det(&self, factor: &[Lanes]) -> Result<f64, ModelError> {
        let mut reciprocals = [LogProduct::default(); LANES];
        for node in 0..self.diamond.inner_count {
            for (lane, &reciprocal) in factor[self.diamond.diagonal(node)].0.iter().enumerate() {
                if !(reciprocal > 0.0 && reciprocal.is_finite()) {
                    return Err(ModelError::Singular { sample: self.pixels[node][lane] as usize });
                }
                reciprocals[lane].multiply(reciprocal);
            }
        }
        Ok(-reciprocals.into_iter().map(LogProduct::ln).sum::<f64>())
    }

    /// Takahashi's recursion: the covariance at every entry, from that at the rims' entries.
    pub(super) fn invert<N: Number>(&self, factor: &[N], on_rims: impl Fn(usize) -> N) -> Vec<N> {
        let (diamond, rim_entries) = (self.diamond, self.diamond.rim_entries());
        let mut covariance = Vec::with_capacity(rim_entries.end);
        covariance.resize(rim_entries.start, N::default());
        covariance.extend((0..rim_entries.len()).map(on_rims));
        let mut sums = vec![N::default(); 2 * diamond.rim_count()];
        with_simd(
            #[inline(always)]
            || {
                for node in (0..diamond.inner_count).rev() {
                    let (diagonal, below) = (diamond.diagonal(node), diamond.below(node));
                    let (multipliers, mut meetings) =
                        (&factor[below.clone()], diamond.meetings(node));
                    let (sums, mut variance) = (&mut sums[..below.len()], factor[diagonal]);
                    sums.fill(N::default());
                    for (place, own) in below.enumerate() {
                        let multiplier = multipliers[place];
                        let mut sum =
                            sums[place] + covariance[usize::from(meetings[0])] * multiplier;
                        let later = sums[place + 1..].iter_mut().zip(&multipliers[place + 1..]);
                        for ((other_sum, &other), &meeting) in later.zip(&meetings[1..]) {
                            let entry = covariance[usize::from(meeting)];
                            sum = sum + entry * other;
                            *other_sum = *other_sum + entry * multiplier;
                        }
                        meetings = &meetings[multipliers.len() - place..];
                        covariance[own] = sum.negated();
                        variance = variance + sum * multiplier;
                    }
                    covariance[diagonal] = variance;
                }
            },
        );
        covariance
    }

    /// At each node, Σⱼ gᵢⱼ (Σᵢᵢ − Σᵢⱼ) over the couplings in the diamond.
    pub(super) fn prior_shares(&self, covariance: &[Lanes]) -> Vec<Lanes> {
        let mut shares = vec![Lanes::default(); self.diamond.node_count()];
        with_simd(
            #[inline(always)]
            || {
                for link in &self.diamond.links {
                    let strengths = self.strengths(link);
                    for end in link.ends {
                        let excess =
                            covariance[self.diamond.diagonal(end)] - covariance[link.entry];
                        shares[end] = shares[end] + strengths * excess;
                    }
                }
            },
        );
        shares
    }

    /// Carries the insides' right-hand side to the rims. Returns it at each node.
    pub(super) fn forward(&self, factor: &[Lanes], right: &[f64]) -> Vec<Lanes> {
        let diamond = self.diamond;
        let mut values = vec![Lanes::default(); diamond.node_count()];
        with_simd(
            #[inline(always)]
            || {
                for node in 0..diamond.inner_count {
                    let (own, below) =
                        (values[node] + self.gather(node, right, 0.0), diamond.below(node));
                    values[node] = own;
                    for (&row, &multiplier) in
                        diamond.rows[below.clone()].iter().zip(&factor[below])
                    {
                        let value = &mut values[usize::from(row)];
                        *value = *value - multiplier * own;
                    }
                }
            },
        );
        values
    }

    /// Turns what [`forward`](Self::forward) gave into the solution, given that on the skeleton.
    pub(super) fn backward(&self, factor: &[Lanes], solved: &[f64], values: &mut [Lanes]) {
        let diamond = self.diamond;
        for (node, value) in values.iter_mut().enumerate().skip(diamond.inner_count) {
            *value = self.gather(node, solved, 0.0);
        }
        with_simd(
            #[inline(always)]
            || {
                for node in (0..diamond.inner_count).rev() {
                    let (mut own, below) =
                        (values[node] * factor[diamond.diagonal(node)], diamond.below(node));
                    for (&row, &multiplier) in
                        diamond.rows[below.clone()].iter().zip(&factor[below])
                    {
                        own = own - multiplier * values[usize::from(row)];
                    }
                    values[node] = own;
                }
            },
        );
    }
}
