//! The exact terms of the loss on the small process of one window.

use faer::{Mat, MatMut};
use suffstat_info::{Flip, ModelError};
use suffstat_numeric::dense::inner_product;

use super::windows::{Window, arrange, middle_of};
use crate::{
    Error,
    exact::{Block, drop_ratio},
    surface::process::{
        conditioned::Process, exact_search::site_misfits, prior::Prior, site::Site,
    },
};

/// Multiplications that a matrix product does in one step of work.
const PRODUCTS_PER_STEP: usize = 8;
/// The work of putting one point in a k-d tree. Finding it again is twice that.
pub(crate) const INDEX_WORK: u64 = 100;

impl Window {
    pub(super) fn lookup_work(&self) -> u64 {
        2 * INDEX_WORK * (self.own.len() + self.given.len()) as u64
    }
}

/// The work of filling some columns and solving for them with a factor of `rows` rows.
fn solve_work(rows: usize, columns: usize) -> u64 {
    (rows * columns * (2 + rows / (2 * PRODUCTS_PER_STEP))) as u64
}

/// All sites, in the spatial order.
pub(crate) struct OrderedSites<const D: usize> {
    prior: Prior,
    pub(crate) sites: Vec<Site<D>>,
    /// The sample at each place; none for an anchor.
    pub(crate) samples: Vec<Option<usize>>,
}

impl<const D: usize> OrderedSites<D> {
    pub(crate) fn new(prior: &Prior, sites: &[Site<D>]) -> Self {
        let mut order: Vec<usize> = (0..sites.len()).collect();
        arrange(&mut order, sites);
        let mut numbers = 0..;
        let samples: Vec<_> =
            sites.iter().map(|site| if site.is_anchor { None } else { numbers.next() }).collect();
        Self {
            prior: *prior,
            sites: order.iter().map(|&site| sites[site]).collect(),
            samples: order.iter().map(|&site| samples[site]).collect(),
        }
    }

    pub(crate) fn centre(&self, places: &[usize]) -> [f64; D] {
        middle_of(places.iter().map(|&place| self.sites[place].point))
    }

    fn process(&self, places: &[usize], work: &mut u64) -> Result<Process<D>, ModelError> {
        let sites = places.iter().map(|&place| self.sites[place]).collect();
        let process = Process::new(self.prior, sites).map_err(|error| {
            let index = if let Error::Singular { index } = error { index } else { 0 };
            ModelError::Singular { sample: self.samples[places[index]].unwrap_or(0) }
        })?;
        *work += solve_work(process.factor.size(), process.factor.size() / 2);
        Ok(process)
    }

    /// The process of the given sites and then the window's own.
    fn joint(&self, window: &Window, work: &mut u64) -> Result<Process<D>, ModelError> {
        self.process(&[&window.given[..], &window.own].concat(), work)
    }

    /// eᵢ(1) of the window's own sites.
    pub(crate) fn misfits(&self, window: &Window, work: &mut u64) -> Result<Vec<f64>, ModelError> {
        let process = self.joint(window, work)?;
        *work += solve_work(process.factor.size(), process.factor.size() / 2);
        Ok(site_misfits(&process).split_off(window.given.len()))
    }

    /// What the window's own sites add to the log Z of the given ones.
    pub(crate) fn log_partition(&self, window: &Window, work: &mut u64) -> Result<f64, ModelError> {
        let process = self.joint(window, work)?;
        let (mut whitened, noises, rows) =
            (process.targets(), process.noises(), process.factor.size());
        process.factor.whiten(MatMut::from_column_major_slice_mut(&mut whitened, rows, 1));
        let term = |row: usize| {
            0.5 * (noises[row].ln() - whitened[row].powi(2))
                - process.factor.lower()[(row, row)].ln()
        };
        Ok((process.basis.rows(window.given.len()).start..rows).map(term).sum())
    }

    /// The price of dropping each of the window's own samples.
    pub(super) fn drop_prices(
        &self,
        window: &Window,
        misfits: &[f64],
        work: &mut u64,
    ) -> Result<Vec<Flip>, ModelError> {
        let process = self.joint(window, work)?;
        let root = process.factor.inverse_root();
        *work += solve_work(root.nrows(), root.nrows() / 2);
        let stds: Vec<f64> = process.noises().into_iter().map(f64::sqrt).collect();
        let flip = |(&place, site): (&usize, usize)| {
            let rows = process.basis.rows(site);
            let ratio =
                drop_ratio(root.get(.., rows.clone()), &process.weights[rows.clone()], &stds[rows]);
            Some(Flip { sample: self.samples[place]?, price: ratio - misfits[place] })
        };
        Ok(window.own.iter().zip(window.given.len()..).filter_map(flip).collect())
    }

    /// The price of adding each of the window's own samples to the given sites.
    pub(super) fn add_prices(
        &self,
        window: &Window,
        misfits: &[f64],
        work: &mut u64,
    ) -> Result<Vec<Flip>, ModelError> {
        let process = self.process(&window.given, work)?;
        let (basis, mut width) = (&process.basis, 0);
        let spans: Vec<_> = (window.own.iter().map(|&place| self.sites[place].row_count()))
            .map(|rows| {
                width += rows;
                width - rows..width
            })
            .collect();
        // The last column holds the targets.
        let mut columns = Mat::zeros(basis.row_count(), width + 1);
        for (&place, span) in window.own.iter().zip(&spans) {
            let columns = columns.get_mut(.., span.clone());
            basis.columns_of(&self.sites[place], columns);
        }
        columns.col_as_slice_mut(width).copy_from_slice(&process.targets());
        process.factor.whiten(columns.as_mut());
        *work += solve_work(basis.row_count(), 2 * width);

        let dot = |a: usize, b: usize| inner_product(columns.col(a), columns.col(b));
        let flip = |(&place, span): (&usize, std::ops::Range<usize>)| {
            let site = &self.sites[place];
            let (mut stds, mut targets) = ([0.0; 4], [0.0; 4]);
            stds.iter_mut()
                .zip(self.prior.noises(site))
                .for_each(|(std, noise)| *std = noise.sqrt());
            targets.iter_mut().zip(self.prior.targets(site)).for_each(|(to, from)| *to = from);
            let prior = |i: usize, j: usize| if i == j { basis.prior_variance(i) } else { 0.0 };
            let block = Block::new(
                span.len(),
                |i, j| (prior(i, j) - dot(span.start + i, span.start + j)) / (stds[i] * stds[j]),
                |i| (dot(span.start + i, width) - targets[i]) / stds[i],
            );
            let price = block.log_flip_ratio(1.0) + misfits[place];
            Some(Flip { sample: self.samples[place]?, price })
        };
        Ok(window.own.iter().zip(spans).filter_map(flip).collect())
    }
}
