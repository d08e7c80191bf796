//! Fitting a surface to observations, and keeping those that the budget allows.

use suffstat::{
    Budget, ContactOptions,
    gpis::Surface,
    info::{Cost, Model, Observer},
};

use super::{observations::Observations, options::SurfaceOptions, refined::RefinedPoses};
use crate::{
    error::Result,
    given::set_given,
    message::{Message, message},
};

/// A surface, and which of the observations it was given.
pub(super) struct Fitted<const D: usize> {
    pub(super) surface: Surface<D>,
    pub(super) kept: Vec<usize>,
    pub(super) loss: Cost,
    /// Of all the observations.
    pub(super) log_evidence: f64,
    /// The number of groups among them.
    pub(super) groups: usize,
    pub(super) poses: RefinedPoses,
}

impl<const D: usize> Fitted<D> {
    pub(super) fn new(
        observations: &mut Observations<D>,
        options: &SurfaceOptions,
        observer: &Observer,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let (budget, given) = (options.budget()?, &options.model);
        let mut builder = observations
            .builder()
            .kernel(given.kernel.unwrap_or_default())
            .observer(observer.clone());
        set_given!(builder:
            length_scale(given.length_scale),
            signal_std(given.signal_std),
            noise_std(given.noise),
            normal_noise_std(options.normal_noise),
            prior_mean(given.prior_mean),
            floor(options.access.floor()?),
        );
        if let [shift, ref turn @ ..] = options.pose_noise[..] {
            builder = builder.pose_noise(shift, turn.first().copied());
        }
        let surface = if options.smooth { builder.smooth() } else { builder }.fit()?;
        let surface = surface.for_probe(options.probe_radius.unwrap_or(0.0))?;
        let poses = observations.correct(surface.refinement());
        notes.extend(poses.notes(surface.refinement(), &options.pose_noise));
        observations.discard(surface.discarded());
        let (log_evidence, available) = (surface.log_evidence(), surface.sample_count());
        let groups = surface.group_count();
        match budget {
            Some(Budget::Count(asked)) if asked > available => {
                notes.push(message![format!(
                    "there are only {available} contacts, so all are kept"
                )]);
            }
            Some(budget) => {
                let SurfaceOptions { method, search, .. } = *options;
                let choice = ContactOptions { budget, method, search, observer: observer.clone() };
                let summary = suffstat::select_contacts(&surface, choice)?;
                let (surface, kept) = (summary.surface().clone(), summary.kept().to_vec());
                return Ok(Self {
                    surface,
                    kept,
                    loss: summary.loss(),
                    log_evidence,
                    groups,
                    poses,
                });
            }
            None => {}
        }
        Ok(Self {
            surface,
            kept: (0..available).collect(),
            loss: Cost::exact(0.0),
            log_evidence,
            groups,
            poses,
        })
    }
}
