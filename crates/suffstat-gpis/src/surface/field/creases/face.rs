//! One smooth face: a plane, and a sheet on the contacts' departures from it.

use std::{array::from_fn, sync::Arc};

use faer::Mat;
use suffstat_geometry::{
    ImplicitField, Jet, sample,
    tuning::GRAZING,
    vector::{dot, rejection, sub, unit},
};
use suffstat_numeric::{Cholesky, dense::inner_product};

use super::scale::{Graph, Scale};
use crate::Error;
use crate::surface::{
    field::{interface::Sheet, summary::Summary, trend::Trend},
    process::{Prior, Process, Site},
    tuning::{PLANE_ERRORS, SHEET_SAMPLE, SHEET_SLOPES},
};

/// A sheet before it is fitted.
#[derive(Clone, Copy)]
pub(crate) struct SheetPrior<const D: usize> {
    pub(super) trend: Trend<D>,
    pub(crate) prior: Prior,
}

/// How well some contacts predict another.
#[derive(Clone, Copy)]
pub(crate) struct Prediction {
    /// Of its place and normal, up to a constant.
    pub(super) log_density: f64,
    /// Its distance from the predicted surface.
    pub(crate) error: f64,
    /// The squared errors of its place and of its normal's tilt, over their variances.
    pub(super) value_misfit: f64,
    pub(super) tilt_misfit: f64,
}

impl<const D: usize> SheetPrior<D> {
    /// The best for these contacts, with its log evidence on at most `SHEET_SAMPLE` of them.
    pub(crate) fn best(
        graph: &Graph<'_, D>,
        scale: &Scale,
        members: &[usize],
    ) -> Option<(Self, f64)> {
        let (trend, few) = (Trend::through(graph.contacts, members), sample(members, SHEET_SAMPLE));
        let mut best: Option<(Self, f64)> = None;
        let least = PLANE_ERRORS * scale.unit.normal_noise_std / (members.len() as f64).sqrt();
        for slope_std in SHEET_SLOPES.into_iter().filter(|&std| std >= least) {
            let sheet = Self { trend, prior: scale.prior(slope_std).ok()? };
            let Some(process) = sheet.given(graph, &few) else { break };
            // The trend's D numbers were fitted, each to within this share of its range.
            let log_evidence = process.log_evidence() + D as f64 * slope_std.ln();
            if best.is_some_and(|best| best.1 >= log_evidence) {
                break;
            }
            best = Some((sheet, log_evidence));
        }
        best
    }

    fn residuals(&self, contacts: &[Site<D>], members: &[usize]) -> Vec<Site<D>> {
        members.iter().map(|&member| self.trend.residual(&contacts[member])).collect()
    }

    fn given(&self, graph: &Graph<'_, D>, members: &[usize]) -> Option<Process<D>> {
        Process::new(self.prior, self.residuals(graph.contacts, members)).ok()
    }

    /// From the `count` members that are nearest to the contact, without itself.
    pub(crate) fn predict(
        &self,
        graph: &Graph<'_, D>,
        members: &[usize],
        count: usize,
        contact: usize,
    ) -> Option<Prediction> {
        let mut near = graph.nearest_of(members, &[contact], count + 1);
        near.retain(|&member| member != contact);
        let (process, site) =
            (self.given(graph, &near)?, self.trend.residual(&graph.contacts[contact]));
        let (jet, columns) = (process.jet(site.point), process.whitened_columns(&site));
        let (value_unit, slope_unit) =
            (self.prior.parameters.signal_std, self.prior.gradient_unit());
        let mut covariance =
            Mat::from_fn(D + 1, D + 1, |i, j| -inner_product(columns.col(i), columns.col(j)));
        for (row, noise) in self.prior.noises(&site).enumerate() {
            covariance[(row, row)] += process.basis.prior_variance(row) + noise;
        }
        let (error, turn) = (site.value - jet.value, sub(site.normal.direction()?, jet.gradient));
        let (turn, normal) = (turn.map(|x| x / slope_unit), graph.normal(contact));
        let tilt = rejection(turn, normal);
        let tilt_variances: [f64; D] = from_fn(|axis| covariance[(axis + 1, axis + 1)]);
        let value_misfit = (error / value_unit).powi(2) / covariance[(0, 0)];

        let errors = [&[error / value_unit][..], &turn].concat();
        let factor = Cholesky::new(covariance).ok()?;
        let misfit: f64 =
            factor.solved(errors.clone()).iter().zip(errors).map(|(a, b)| a * b).sum();
        Some(Prediction {
            log_density: -0.5 * (misfit + factor.log_det())
                - value_unit.ln()
                - D as f64 * slope_unit.ln(),
            error: error.abs(),
            value_misfit,
            tilt_misfit: (0..D).map(|axis| tilt[axis].powi(2) / tilt_variances[axis]).sum(),
        })
    }

    /// For any number of members.
    pub(super) fn fit_merged(
        &self,
        contacts: &[Site<D>],
        members: Vec<usize>,
    ) -> Result<Face<D>, Error> {
        let field = Summary::new(self.prior, self.trend, self.residuals(contacts, &members))?;
        Ok(Face { trend: self.trend, sheet: Sheet::of(Arc::new(field), members) })
    }

    pub(crate) fn fit(&self, contacts: &[Site<D>], members: Vec<usize>) -> Result<Face<D>, Error> {
        let sites = self.residuals(contacts, &members);
        Ok(Face { trend: self.trend, sheet: Sheet::new(self.prior, members, sites)? })
    }
}

pub(crate) struct Face<const D: usize> {
    pub(super) trend: Trend<D>,
    pub(crate) sheet: Sheet<D>,
}

impl<const D: usize> Face<D> {
    /// Whether it faces at all the way that a contact does.
    pub(super) fn may_hold(&self, contact: &Site<D>) -> bool {
        let normals = unit(self.jet(contact.point).gradient).zip(contact.normal.direction());
        normals.is_some_and(|(own, measured)| dot(own, measured) > GRAZING)
    }
}

impl<const D: usize> ImplicitField<D> for Face<D> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.trend.jet(point) + self.sheet.field().jet(point)
    }

    fn value(&self, point: [f64; D]) -> f64 {
        self.trend.jet(point).value + self.sheet.field().value(point)
    }
}
