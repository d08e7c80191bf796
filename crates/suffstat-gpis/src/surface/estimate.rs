//! A surface's parameters by maximum evidence.
//!
//! The evidence alone is unbounded: f ≡ 0, with the normals explained as noise, beats every useful fit.
//! So the prior's gradient is held near unit length, and the normals' noise below it.

use suffstat_info::Observer;
use suffstat_numeric::{median_split, parallel, upper_median};

use super::{
    prior::{self, Prior, SurfaceParameters},
    process::Process,
    site::{Normal, Site, row_count},
    z_order::z_order,
};
use crate::{
    Error, KernelKind,
    optimise::minimise,
    radial::{Radial, THIN_PLATE_REACH},
    vector::{dot, squared_distance},
};

/// Larger sets are cut into spatial blocks of at most this many rows, whose evidences are summed.
const BLOCK_ROWS: usize = 640;
/// Beyond this many rows, the evidence is summed over only some small blocks, spread through the sites.
/// Many small ones are cheaper than a few large ones, and less at the mercy of one odd region.
const ALL_ROWS: usize = 4096;
const SAMPLED_BLOCKS: usize = 48;
const SAMPLED_BLOCK_ROWS: usize = 160;
/// Sites within this share of the extent are one point, written twice with rounding.
const REPEATED: f64 = 1e-7;
const MAX_EVALUATIONS: usize = 40;
/// The field far from all contacts, as a share of their extent. It is at most the length scale, so
/// that the extent of a building does not decide the smoothness of its walls.
const PRIOR_MEAN_SHARE: f64 = 0.25;

/// The parameters that the caller has fixed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Given {
    pub(super) kernel: KernelKind,
    pub(super) length_scale: Option<f64>,
    pub(super) signal_std: Option<f64>,
    pub(super) noise_std: Option<f64>,
    pub(super) normal_noise_std: Option<f64>,
    pub(super) prior_mean: Option<f64>,
}

impl Given {
    /// Whether nothing is left to estimate.
    pub(super) fn is_complete(&self) -> bool {
        [self.length_scale, self.signal_std, self.noise_std, self.normal_noise_std, self.prior_mean]
            .iter()
            .all(Option::is_some)
    }
}

/// The sizes that parameters are measured against.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// The diagonal of the data.
    pub(super) data: f64,
    /// The diagonal of the region in which the surface is traced.
    pub(super) domain: f64,
}

/// A parameter's start and range; fixed if the range is a point.
#[derive(Clone, Copy)]
struct Span {
    start: f64,
    range: [f64; 2],
}

impl Span {
    fn new(given: Option<f64>, unit: f64, [least, start, most]: [f64; 3]) -> Self {
        given.map_or(Self { start: start * unit, range: [least * unit, most * unit] }, |value| {
            Self { start: value, range: [value; 2] }
        })
    }

    fn is_free(&self) -> bool {
        self.range[0] < self.range[1]
    }
}

/// The unknowns: the length scale, the amplitude, the noise and the normals' noise.
struct Unknowns {
    kernel: KernelKind,
    prior_mean: f64,
    /// Whether the length scale bounds the prior mean.
    is_mean_bounded: bool,
    spans: [Span; 4],
    /// If set, the amplitude is the std of the prior's gradient, and the signal's std is this times the
    /// amplitude times the length scale. Otherwise the amplitude is the signal's std.
    per_slope: Option<f64>,
}

impl Unknowns {
    fn new<const D: usize>(
        sites: &[Site<D>],
        given: &Given,
        extent: Extent,
        spacing: f64,
    ) -> Result<Self, Error> {
        let radial = prior::radial(given.kernel)?;
        let mean = sites.iter().map(|site| site.value).sum::<f64>() / sites.len() as f64;
        let spread = (sites.iter().map(|site| (site.value - mean).powi(2)).sum::<f64>()
            / sites.len() as f64)
            .sqrt();
        let has_normals = sites.iter().any(|site| site.normal.direction().is_some());
        let is_distance_like = has_normals || spread == 0.0;

        let length_scale = given
            .length_scale
            .or((radial == Radial::ThinPlate).then_some(THIN_PLATE_REACH * extent.domain));
        // The spacing as a share of the extent. Thin or sprawling data have far finer scales than their box.
        let fine = Some(spacing / extent.data).filter(|&fine| fine > 0.0).unwrap_or(1.0);
        let (amplitude, noise) = match is_distance_like {
            true => (
                Span::new(given.signal_std, 1.0, [0.4, 1.0, 3.0]),
                Span::new(
                    given.noise_std,
                    extent.data,
                    [(2e-3 * fine).min(2e-5), fine.min(2e-3), 0.05],
                ),
            ),
            false => (
                Span::new(given.signal_std, spread, [0.03, 1.0, 300.0]),
                Span::new(given.noise_std, spread, [1e-3, 0.1, 2.0]),
            ),
        };
        // A slope of 1 along an estimated normal is a convention, which says nothing about noise.
        let is_any_measured = sites.iter().any(|site| matches!(site.normal, Normal::Measured(_)));
        let normal_noise = Span::new(
            given.normal_noise_std.or((!is_any_measured).then_some(0.1)),
            1.0,
            [0.005, 0.1, 0.5],
        );
        Ok(Self {
            kernel: given.kernel,
            prior_mean: given.prior_mean.unwrap_or(if is_distance_like {
                PRIOR_MEAN_SHARE * extent.data
            } else {
                mean
            }),
            is_mean_bounded: is_distance_like && given.prior_mean.is_none(),
            spans: [
                Span::new(
                    length_scale,
                    extent.data,
                    [(3.0 * fine).min(0.02), (1e3 * fine).min(0.4), 3.0],
                ),
                amplitude,
                noise,
                normal_noise,
            ],
            per_slope: (is_distance_like && given.signal_std.is_none())
                .then(|| radial.terms(0.0).slope.sqrt().recip()),
        })
    }

    fn free(&self) -> impl Iterator<Item = usize> {
        (0..4).filter(|&which| self.spans[which].is_free())
    }

    fn prior(&self, logs: &[f64]) -> Result<Prior, Error> {
        let mut values = self.spans.map(|span| span.start);
        self.free().zip(logs).for_each(|(which, log)| values[which] = log.exp());
        let [length_scale, amplitude, noise_std, normal_noise_std] = values;
        let signal_std =
            self.per_slope.map_or(amplitude, |per_slope| per_slope * amplitude * length_scale);
        Prior::new(SurfaceParameters {
            kernel: self.kernel,
            length_scale,
            signal_std,
            noise_std,
            normal_noise_std,
            prior_mean: if self.is_mean_bounded {
                self.prior_mean.min(length_scale)
            } else {
                self.prior_mean
            },
        })
    }
}

pub(super) fn estimate<const D: usize>(
    sites: &[Site<D>],
    given: &Given,
    extent: Extent,
    observer: &Observer,
) -> Result<Prior, Error> {
    let _span = tracing::info_span!("estimate", sites = sites.len()).entered();
    let blocks = if row_count(sites) <= ALL_ROWS { blocks(sites) } else { sampled_blocks(sites) };
    let unknowns = Unknowns::new(sites, given, extent, spacing(&blocks, REPEATED * extent.data))?;
    let start: Vec<f64> = unknowns.free().map(|which| unknowns.spans[which].start.ln()).collect();
    let first = unknowns.prior(&start)?;
    if start.is_empty() {
        return Ok(first);
    }
    let bounds: Vec<[f64; 2]> =
        unknowns.free().map(|which| unknowns.spans[which].range.map(f64::ln)).collect();
    let (mut evaluations, mut stopped) = (0, Ok(()));
    let best = minimise(&start, &bounds, MAX_EVALUATIONS, |logs, gradient| {
        evaluations += 1;
        if stopped.is_ok() {
            stopped =
                observer.report("estimating", f64::from(evaluations) / MAX_EVALUATIONS as f64);
        }
        let prior = unknowns.prior(logs).ok().filter(|_| stopped.is_ok())?;
        let evidences: Option<Vec<NegativeLogEvidence>> = parallel::tasks(&blocks, |_, block| {
            Some(negative_log_evidence(&Process::new(prior, block.clone()).ok()?))
        })
        .into_iter()
        .collect();
        let evidences = evidences?;
        let mut slopes: [f64; 4] = std::array::from_fn(|which| {
            evidences.iter().map(|evidence| evidence.slopes[which]).sum()
        });
        if prior.parameters.prior_mean < unknowns.prior_mean {
            slopes[0] += evidences.iter().map(|evidence| evidence.mean_slope).sum::<f64>();
        }
        if unknowns.per_slope.is_some() {
            slopes[0] += slopes[1];
        }
        gradient.iter_mut().zip(unknowns.free()).for_each(|(entry, which)| *entry = slopes[which]);
        Some(evidences.iter().map(|evidence| evidence.nats).sum())
    });
    stopped?;
    best.map_or(Ok(first), |logs| unknowns.prior(&logs))
}

/// The log evidence, summed over blocks if the sites are too many for one process. Unlike that of patches,
/// which summarise their sites, it can be compared between models.
pub(super) fn comparable_log_evidence<const D: usize>(
    prior: Prior,
    sites: &[Site<D>],
) -> Result<f64, Error> {
    let blocks = if row_count(sites) <= ALL_ROWS { vec![sites.to_vec()] } else { blocks(sites) };
    parallel::tasks(blocks, |_, block| Ok(Process::new(prior, block)?.log_evidence()))
        .into_iter()
        .sum()
}

/// The median distance from a site to the nearest other one that is beyond `least`.
fn spacing<const D: usize>(blocks: &[Vec<Site<D>>], least: f64) -> f64 {
    let gaps = blocks.iter().flat_map(|block| {
        block.iter().filter_map(|site| {
            let squares = block.iter().map(|other| squared_distance(site.point, other.point));
            squares.filter(|&square| square > least * least).reduce(f64::min)
        })
    });
    upper_median(gaps).sqrt()
}

/// Compact groups of sites, by repeated halving along the longest side.
fn blocks<const D: usize>(sites: &[Site<D>]) -> Vec<Vec<Site<D>>> {
    let mut blocks = vec![sites.iter().collect::<Vec<_>>()];
    while blocks.iter().any(|block| {
        block.iter().take(BLOCK_ROWS + 1).map(|site| site.row_count()).sum::<usize>() > BLOCK_ROWS
    }) {
        let halves = blocks.into_iter().flat_map(|mut block| {
            median_split(&mut block, D, |site, axis| site.point[axis]);
            [block.split_off(block.len() / 2), block]
        });
        blocks = halves.collect();
    }
    blocks.into_iter().map(|block| block.into_iter().copied().collect()).collect()
}

/// Runs of neighbouring sites, evenly spaced among them all.
fn sampled_blocks<const D: usize>(sites: &[Site<D>]) -> Vec<Vec<Site<D>>> {
    let length = SAMPLED_BLOCK_ROWS * sites.len() / row_count(sites);
    let ordered = z_order(sites);
    let stretches = ordered.chunks(sites.len().div_ceil(SAMPLED_BLOCKS).max(length));
    stretches.map(|stretch| stretch.iter().take(length).map(|&&site| site).collect()).collect()
}

/// Minus the log evidence, and its slopes in the logarithms of the length scale, the signal's std, the
/// noise and the normals' noise.
pub(super) struct NegativeLogEvidence {
    pub(super) nats: f64,
    pub(super) slopes: [f64; 4],
    /// Its slope in the logarithm of the prior mean.
    pub(super) mean_slope: f64,
}

/// Each slope is ½ tr(W ∂(K + R)), with W = (K + R)⁻¹ − α αᵀ.
pub(super) fn negative_log_evidence<const D: usize>(process: &Process<D>) -> NegativeLogEvidence {
    let Process { basis, weights, sites, .. } = process;
    let (inverse, noises) = (process.factor.inverse(), process.noises());
    let w = |row: usize, column: usize| inverse[(row, column)] - weights[row] * weights[column];
    let mut slopes = [0.0; 4];
    let mut all_noise = 0.0;
    for (index, site) in sites.iter().enumerate() {
        let own = basis.rows(index);
        for row in own.clone() {
            let term = w(row, row) * noises[row];
            all_noise += term;
            if row > own.start {
                slopes[3] += term;
                slopes[0] -= w(row, row) * basis.prior_variance(1);
            } else if site.noise_std.is_none() {
                slopes[2] += term;
            }
        }
        basis.for_each_site(
            basis.place_of(index),
            index + 1,
            #[inline(always)]
            |other, gap, terms| {
                let (square, first) = (dot(gap, gap), basis.rows(other).start);
                let (slope, curvature) = (
                    terms.curvature * square - 2.0 * terms.slope,
                    terms.bend - 4.0 * terms.curvature,
                );
                let rows = || (first + 1..).zip(basis.directions(other));
                let mut sum = w(first, own.start) * terms.slope * square;
                for (row, &u) in rows() {
                    sum -= w(row, own.start) * slope * dot(u, gap);
                }
                for (column, &v) in (own.start + 1..).zip(basis.directions(index)) {
                    sum += w(first, column) * slope * dot(v, gap);
                    for (row, &u) in rows() {
                        sum += w(row, column)
                            * (slope * dot(u, v) - curvature * dot(u, gap) * dot(v, gap));
                    }
                }
                slopes[0] += sum;
            },
        );
    }
    slopes[1] = basis.row_count() as f64 - process.misfit() - all_noise;
    let SurfaceParameters { prior_mean, signal_std, .. } = process.prior.parameters;
    let pull: f64 = (0..sites.len()).map(|site| weights[basis.rows(site).start]).sum();
    NegativeLogEvidence {
        nats: -process.log_evidence(),
        slopes,
        mean_slope: -pull * prior_mean / signal_std,
    }
}
