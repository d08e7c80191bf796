//! A surface's parameters by maximum evidence.
//!
//! The evidence alone is unbounded: f ≡ 0, with the normals explained as noise, beats every useful fit.
//! So the prior's gradient is held near unit length, and the normals' noise below it.
//!
//! Contacts that lie far apart cannot tell a small noise from none, and the evidence then drifts toward 0. A
//! weak prior that vanishes at 0 holds it (as in Chung, Rabe-Hesketh, Dorie, Gelman and Liu 2013): a half-Cauchy
//! law, whose scale is where the search starts.

use suffstat_geometry::{
    tuning::{COINCIDENT, LEAST_NOISE, MAX_STEPS},
    vector::squared_distance,
    z_order,
};
use suffstat_info::Observer;
use suffstat_numeric::{median_split, parallel, upper_median};

use super::{
    conditioned::Process,
    evidence::{NegativeLogEvidence, negative_log_evidence},
    prior::{Prior, SurfaceParameters, radial_of},
    site::{Normal, Site, row_count},
};
use crate::{
    Error, KernelKind,
    optimise::minimise,
    radial::{Radial, THIN_PLATE_SCALE},
    surface::tuning::{
        BLOCK_ROWS, LEAST_NORMAL_NOISE, MAX_EXACT_ROWS, PRIOR_MEAN_SHARE, SAMPLED_BLOCK_ROWS,
        SAMPLED_BLOCKS,
    },
};

/// The parameters that the caller has fixed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Given {
    pub(crate) kernel: KernelKind,
    pub(crate) length_scale: Option<f64>,
    pub(crate) signal_std: Option<f64>,
    pub(crate) noise_std: Option<f64>,
    pub(crate) normal_noise_std: Option<f64>,
    pub(crate) prior_mean: Option<f64>,
}

/// The sizes that parameters are measured against.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// The diagonal of the data.
    pub(crate) data: f64,
    /// The diagonal of the region in which the surface is traced.
    pub(crate) domain: f64,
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

/// The length scale, the amplitude, the noise and the normals' noise.
struct FreeParameters {
    kernel: KernelKind,
    prior_mean: f64,
    /// Whether the length scale bounds the prior mean.
    is_mean_bounded: bool,
    spans: [Span; 4],
    /// If set, the amplitude is the std of the prior's gradient, and the signal's std is this times the
    /// amplitude times the length scale. Otherwise the amplitude is the signal's std.
    per_slope: Option<f64>,
}

impl FreeParameters {
    fn new<const D: usize>(
        sites: &[Site<D>],
        given: &Given,
        extent: Extent,
        spacing: f64,
    ) -> Result<Self, Error> {
        let radial = radial_of(given.kernel)?;
        let mean = sites.iter().map(|site| site.value).sum::<f64>() / sites.len() as f64;
        let spread = (sites.iter().map(|site| (site.value - mean).powi(2)).sum::<f64>()
            / sites.len() as f64)
            .sqrt();
        let has_normals = sites.iter().any(|site| site.normal.direction().is_some());
        let is_distance_like = has_normals || spread == 0.0;

        let length_scale = given
            .length_scale
            .or((radial == Radial::ThinPlate).then_some(THIN_PLATE_SCALE * extent.domain));
        // The spacing as a share of the extent. Thin or sprawling data have far finer scales than their box.
        let fine = Some(spacing / extent.data).filter(|&fine| fine > 0.0).unwrap_or(1.0);
        // If every site has a noise of its own, the evidence says nothing of the common one.
        let own: Option<Vec<_>> = sites.iter().map(|site| site.noise_std).collect();
        let unused_noise = own.map(upper_median);
        let (amplitude, noise) = match is_distance_like {
            true => (
                Span::new(given.signal_std, 1.0, [0.4, 1.0, 3.0]),
                Span::new(
                    given.noise_std.or(unused_noise),
                    extent.data,
                    [(2e-3 * fine).min(LEAST_NOISE), fine.min(2e-3), 0.05],
                ),
            ),
            false => (
                Span::new(given.signal_std, spread, [0.03, 1.0, 300.0]),
                Span::new(given.noise_std.or(unused_noise), spread, [1e-3, 0.1, 2.0]),
            ),
        };
        // A slope of 1 along an estimated normal is a convention, which says nothing about noise.
        let is_any_measured = sites.iter().any(|site| matches!(site.normal, Normal::Measured(_)));
        let normal_noise = Span::new(
            given.normal_noise_std.or((!is_any_measured).then_some(0.1)),
            1.0,
            [LEAST_NORMAL_NOISE, 0.1, 0.5],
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

pub(crate) fn estimate<const D: usize>(
    sites: &[Site<D>],
    given: &Given,
    extent: Extent,
    observer: &Observer,
) -> Result<Prior, Error> {
    let _span = tracing::info_span!("estimate", sites = sites.len()).entered();
    let blocks =
        if row_count(sites) <= MAX_EXACT_ROWS { blocks(sites) } else { sampled_blocks(sites) };
    let unknowns =
        FreeParameters::new(sites, given, extent, spacing(&blocks, COINCIDENT * extent.data))?;
    let start: Vec<f64> = unknowns.free().map(|which| unknowns.spans[which].start.ln()).collect();
    let first = unknowns.prior(&start)?;
    if start.is_empty() {
        return Ok(first);
    }
    let bounds: Vec<[f64; 2]> =
        unknowns.free().map(|which| unknowns.spans[which].range.map(f64::ln)).collect();
    let (mut evaluations, mut stopped) = (0, Ok(()));
    let best = minimise(&start, &bounds, MAX_STEPS, |logs, gradient| {
        evaluations += 1;
        if stopped.is_ok() {
            stopped = observer.report("estimating", f64::from(evaluations) / MAX_STEPS as f64);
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
        let excess = (prior.parameters.noise_std / unknowns.spans[2].start).powi(2);
        slopes[2] += (excess - 1.0) / (excess + 1.0);
        gradient.iter_mut().zip(unknowns.free()).for_each(|(entry, which)| *entry = slopes[which]);
        Some(
            evidences.iter().map(|evidence| evidence.nats).sum::<f64>() + excess.ln_1p()
                - 0.5 * excess.ln(),
        )
    });
    stopped?;
    best.map_or(Ok(first), |logs| unknowns.prior(&logs))
}

/// The log evidence, summed over blocks if the sites are too many for one process. Unlike that of patches,
/// which summarise their sites, it can be compared between models.
pub(crate) fn comparable_log_evidence<const D: usize>(
    prior: Prior,
    sites: &[Site<D>],
) -> Result<f64, Error> {
    let blocks =
        if row_count(sites) <= MAX_EXACT_ROWS { vec![sites.to_vec()] } else { blocks(sites) };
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
    let ordered = z_order(sites, |site| site.point);
    let stretches = ordered.chunks(sites.len().div_ceil(SAMPLED_BLOCKS).max(length));
    stretches.map(|stretch| stretch.iter().take(length).map(|&&site| site).collect()).collect()
}
