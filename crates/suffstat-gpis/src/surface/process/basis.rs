//! Covariances between sites and points, in kernel units, computed with vector instructions.

use std::{array::from_fn, ops::Range};

use faer::MatMut;
use suffstat_geometry::{
    Jet,
    vector::{dot, sub},
};

use suffstat_numeric::with_simd;

use super::{
    prior::Prior,
    site::{Normal, Site},
};
use crate::radial::{Radial, Terms, vectorised};

/// The sites or queries whose columns one task takes: enough for matrix products to reach their full speed.
pub(crate) const COLUMN_BLOCK: usize = 192;
const LANES: usize = 8;
type Lanes = [f64; LANES];

/// The positions of some sites, and which rows of the covariance each one owns.
#[derive(Clone, Debug)]
pub(crate) struct Basis<const D: usize> {
    pub(super) radial: Radial,
    origin: [f64; D],
    inverse_length: f64,
    /// Eight sites to a pack, axis by axis. The last pack is padded with the origin.
    packs: Vec<[Lanes; D]>,
    /// Each site's first row, and then the number of rows.
    first_rows: Vec<usize>,
    /// Of each site with an estimated normal. The list ends with the last such site.
    directions: Vec<[f64; D]>,
}

/// The weights of eight sites' values and gradients in a posterior mean; zero where there is none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coefficients<const D: usize> {
    value: Lanes,
    gradient: [Lanes; D],
}

impl<const D: usize> Basis<D> {
    /// Positions are taken from `origin`, which should be near the sites so that no digits are lost.
    pub(crate) fn new(prior: &Prior, origin: [f64; D], sites: &[Site<D>]) -> Self {
        let inverse_length = prior.parameters.length_scale.recip();
        let mut basis = Self {
            radial: prior.radial,
            origin,
            inverse_length,
            packs: Vec::with_capacity(sites.len().div_ceil(LANES)),
            first_rows: Vec::with_capacity(sites.len() + 1),
            directions: Vec::with_capacity(
                sites.iter().rposition(Site::has_estimated_normal).map_or(0, |last| last + 1),
            ),
        };
        basis.first_rows.push(0);
        sites.iter().for_each(|site| basis.push(site));
        basis
    }

    pub(crate) fn origin(&self) -> [f64; D] {
        self.origin
    }

    fn push(&mut self, site: &Site<D>) {
        let (index, place) = (self.site_count(), self.place(site.point));
        self.packs.resize(index / LANES + 1, [[0.0; LANES]; D]);
        (0..D).for_each(|axis| self.packs[index / LANES][axis][index % LANES] = place[axis]);
        self.first_rows.push(self.row_count() + site.row_count());
        if let Normal::Estimated(direction) = site.normal {
            self.directions.resize(index + 1, direction);
        }
    }

    /// The direction of each of the site's rows after the first.
    #[inline(always)]
    pub(crate) fn directions(&self, site: usize) -> &[[f64; D]] {
        match self.rows(site).len() {
            1 => &[],
            2 => &self.directions[site..=site],
            _ => &Normal::AXES,
        }
    }

    pub(crate) fn site_count(&self) -> usize {
        self.first_rows.len() - 1
    }

    pub(crate) fn row_count(&self) -> usize {
        self.first_rows[self.site_count()]
    }

    #[inline(always)]
    pub(crate) fn rows(&self, site: usize) -> Range<usize> {
        self.first_rows[site]..self.first_rows[site + 1]
    }

    pub(crate) fn site_of_row(&self, row: usize) -> usize {
        self.first_rows.partition_point(|&first| first <= row) - 1
    }

    /// A point in kernel units.
    #[inline(always)]
    pub(crate) fn place(&self, point: [f64; D]) -> [f64; D] {
        from_fn(|axis| (point[axis] - self.origin[axis]) * self.inverse_length)
    }

    #[inline(always)]
    pub(crate) fn place_of(&self, site: usize) -> [f64; D] {
        from_fn(|axis| self.packs[site / LANES][axis][site % LANES])
    }

    /// Calls `visit` for each of the `sites`, with its number, its offset from `place`, and the
    /// kernel's terms there.
    #[inline(always)]
    fn for_each_site(
        &self,
        place: [f64; D],
        sites: Range<usize>,
        mut visit: impl FnMut(usize, [f64; D], Terms),
    ) {
        vectorised!(self.radial, |radial| {
            for (index, pack) in
                self.packs[..sites.end.div_ceil(LANES)].iter().enumerate().skip(sites.start / LANES)
            {
                let (gaps, squares) = offsets(pack, place);
                let [mut value, mut slope, mut curvature, mut bend] = [[0.0; LANES]; 4];
                for lane in 0..LANES {
                    Terms {
                        value: value[lane],
                        slope: slope[lane],
                        curvature: curvature[lane],
                        bend: bend[lane],
                    } = radial.terms(squares[lane]);
                }
                for site in sites.start.max(index * LANES)..sites.end.min((index + 1) * LANES) {
                    let lane = site % LANES;
                    let terms = Terms {
                        value: value[lane],
                        slope: slope[lane],
                        curvature: curvature[lane],
                        bend: bend[lane],
                    };
                    visit(site, from_fn(|axis| gaps[axis][lane]), terms);
                }
            }
        })
    }

    /// The covariance of each row of the first `sites` with the field's value at `place`.
    pub(crate) fn value_column(&self, place: [f64; D], sites: usize, column: &mut [f64]) {
        self.for_each_site(
            place,
            0..sites,
            #[inline(always)]
            |site, gap, terms| {
                let (value, slopes) = column[self.rows(site)].split_at_mut(1);
                value[0] = terms.value;
                if let Some(slopes) = slopes.first_chunk_mut() {
                    *slopes = gap.map(|gap| -terms.slope * gap);
                } else if let [slope] = slopes {
                    *slope = -terms.slope * dot(self.directions[site], gap);
                }
            },
        );
    }

    /// The covariance of each row, from site `first` on, with the value at `place` and with the slope
    /// there in each of some directions: none, one, or the axes.
    pub(crate) fn columns(
        &self,
        place: [f64; D],
        directions: &[[f64; D]],
        first: usize,
        mut columns: MatMut<'_, f64>,
    ) {
        self.for_each_site(
            place,
            first..self.site_count(),
            #[inline(always)]
            |site, gap, terms| {
                let (row, own) = (self.first_rows[site], self.directions(site));
                columns[(row, 0)] = terms.value;
                if let (&[u], &[v]) = (own, directions) {
                    let (along_u, along_v) = (dot(u, gap), dot(v, gap));
                    columns[(row + 1, 0)] = -terms.slope * along_u;
                    columns[(row, 1)] = terms.slope * along_v;
                    columns[(row + 1, 1)] =
                        terms.slope * dot(u, v) - terms.curvature * along_u * along_v;
                    return;
                }
                if own.len() == D && directions.len() == D {
                    for a in 0..D {
                        columns[(row + 1 + a, 0)] = -terms.slope * gap[a];
                        columns[(row, 1 + a)] = terms.slope * gap[a];
                        for b in 0..D {
                            columns[(row + 1 + b, 1 + a)] = if a == b { terms.slope } else { 0.0 }
                                - terms.curvature * gap[a] * gap[b];
                        }
                    }
                    return;
                }
                for (row, &u) in (row + 1..).zip(own) {
                    columns[(row, 0)] = -terms.slope * dot(u, gap);
                }
                for (column, &v) in (1..).zip(directions) {
                    columns[(row, column)] = terms.slope * dot(v, gap);
                    for (row, &u) in (row + 1..).zip(own) {
                        columns[(row, column)] =
                            terms.slope * dot(u, v) - terms.curvature * dot(u, gap) * dot(v, gap);
                    }
                }
            },
        );
    }

    /// [`columns`](Self::columns) for the rows of any site.
    pub(crate) fn columns_of(&self, site: &Site<D>, columns: MatMut<'_, f64>) {
        self.columns(self.place(site.point), site.normal.observed_directions(), 0, columns);
    }

    /// The prior variance of a site's value (`row` 0) or of a component of its gradient.
    pub(crate) fn prior_variance(&self, row: usize) -> f64 {
        if row == 0 { 1.0 } else { self.radial.terms(0.0).slope }
    }

    /// Σ (1 − r²/reach²)² over the sites within `reach`. Once it passes `enough`, any such value.
    pub(crate) fn density(&self, place: [f64; D], reach: f64, enough: f64) -> Jet<D> {
        let (mut density, scale) = (Jet::constant(0.0), reach.powi(-2));
        let of_whole_packs: f64 = with_simd(
            #[inline(always)]
            || {
                let mut sums = [0.0; LANES];
                for pack in &self.packs[..self.site_count() / LANES] {
                    for (sum, square) in sums.iter_mut().zip(offsets(pack, place).1) {
                        let nearness = 1.0 - square * scale;
                        *sum += if nearness > 0.0 { nearness * nearness } else { 0.0 };
                    }
                }
                sums.iter().sum()
            },
        );
        if of_whole_packs >= enough {
            return Jet::constant(of_whole_packs);
        }
        for site in 0..self.site_count() {
            let gap = sub(self.place_of(site), place);
            let nearness = (1.0 - dot(gap, gap) * scale).max(0.0);
            density = density
                + Jet {
                    value: nearness * nearness,
                    gradient: gap.map(|gap| 4.0 * nearness * scale * gap),
                };
            if density.value >= enough {
                break;
            }
        }
        density
    }

    /// Lays out one weight for each row for [`mean`](Self::mean) and [`jet`](Self::jet).
    pub(crate) fn coefficients(&self, weights: &[f64]) -> Vec<Coefficients<D>> {
        let mut packs = vec![
            Coefficients { value: [0.0; LANES], gradient: [[0.0; LANES]; D] };
            self.packs.len()
        ];
        for site in 0..self.site_count() {
            let (pack, weights) = (&mut packs[site / LANES], &weights[self.rows(site)]);
            pack.value[site % LANES] = weights[0];
            for (direction, weight) in self.directions(site).iter().zip(&weights[1..]) {
                (0..D)
                    .for_each(|axis| pack.gradient[axis][site % LANES] += weight * direction[axis]);
            }
        }
        packs
    }

    pub(crate) fn mean(&self, coefficients: &[Coefficients<D>], place: [f64; D]) -> f64 {
        vectorised!(self.radial, |radial| {
            let mut sums = [0.0; LANES];
            for (pack, weights) in self.packs.iter().zip(coefficients) {
                let (gaps, squares) = offsets(pack, place);
                let along = weights.along(&gaps);
                for lane in 0..LANES {
                    let terms = radial.terms(squares[lane]);
                    sums[lane] += terms.value * weights.value[lane] - terms.slope * along[lane];
                }
            }
            sums.iter().sum()
        })
    }

    pub(crate) fn jet(&self, coefficients: &[Coefficients<D>], place: [f64; D]) -> Jet<D> {
        // Were the lanes summed in there, the compiler would put the axes in its vectors instead.
        let (values, gradients) = vectorised!(self.radial, |radial| {
            let (mut values, mut gradients) = ([0.0; LANES], [[0.0; LANES]; D]);
            for (pack, weights) in self.packs.iter().zip(coefficients) {
                let (gaps, squares) = offsets(pack, place);
                let along = weights.along(&gaps);
                let [mut slopes, mut radials] = [[0.0; LANES]; 2];
                for lane in 0..LANES {
                    let terms = radial.terms(squares[lane]);
                    values[lane] += terms.value * weights.value[lane] - terms.slope * along[lane];
                    radials[lane] =
                        terms.slope * weights.value[lane] - terms.curvature * along[lane];
                    slopes[lane] = terms.slope;
                }
                for axis in 0..D {
                    for lane in 0..LANES {
                        gradients[axis][lane] += radials[lane] * gaps[axis][lane]
                            + slopes[lane] * weights.gradient[axis][lane];
                    }
                }
            }
            (values, gradients)
        });
        Jet { value: values.iter().sum(), gradient: gradients.map(|lanes| lanes.iter().sum()) }
    }
}

impl<const D: usize> Coefficients<D> {
    /// The gradient's weights dotted with the offsets.
    #[inline(always)]
    fn along(&self, gaps: &[Lanes; D]) -> Lanes {
        let mut along = [0.0; LANES];
        for (weights, gaps) in self.gradient.iter().zip(gaps) {
            for lane in 0..LANES {
                along[lane] += weights[lane] * gaps[lane];
            }
        }
        along
    }
}

/// Each site's offset from `place`, and its square.
#[inline(always)]
fn offsets<const D: usize>(pack: &[Lanes; D], place: [f64; D]) -> ([Lanes; D], Lanes) {
    let (mut gaps, mut squares) = (*pack, [0.0; LANES]);
    for axis in 0..D {
        for lane in 0..LANES {
            gaps[axis][lane] -= place[axis];
            squares[lane] += gaps[axis][lane] * gaps[axis][lane];
        }
    }
    (gaps, squares)
}
