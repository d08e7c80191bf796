//! The paper's model, as the user sets it.

use suffstat_info::Observer;
use suffstat_mrf::{FieldBuilder, GaussianField, Samples, Sketch};

use crate::error::{Error, Unsuited};

/// The paper's model of a signal or image: a [`GaussianField`]. Numbers are estimated unless given.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// σ: the standard deviation of the noise, in the samples' units.
    pub noise_std: Option<f64>,
    /// μ: how strongly equal neighbours are coupled, in 1/units².
    pub smoothness: Option<f64>,
    /// ρ: how quickly a coupling weakens across an edge, in 1/units²; 0 ignores edges.
    pub edge_sensitivity: Option<f64>,
    /// Take the edges from these samples, such as the colour view of a depth map.
    pub guide: Option<Samples>,
    /// Without a guide, whose differences loosen an image's couplings.
    pub couplings: Couplings,
}

/// Whose differences loosen an image's couplings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Couplings {
    /// The pixels' own, as in the paper.
    #[default]
    Data,
    /// Those of the posterior mean, as in a [`Sketch`], so that noise is no edge.
    Posterior,
}

impl ModelOptions {
    /// The field that these options put on some samples, for its draws or for a solver of your own.
    ///
    /// # Errors
    /// A number out of range, options that do not suit the samples, or a stop by the observer.
    pub fn field(&self, samples: &Samples, observer: &Observer) -> Result<GaussianField, Error> {
        let builder = self.builder(samples, observer);
        Ok(match self.couplings {
            Couplings::Data => builder.build()?,
            Couplings::Posterior if self.guide.is_some() || !samples.grid().is_lattice() => {
                return Err(Unsuited::PosteriorCouplings.into());
            }
            Couplings::Posterior => {
                builder.edges_from(Sketch::new(samples, observer)?.mean()).build()?
            }
        })
    }

    pub(super) fn builder<'a>(
        &'a self,
        samples: &'a Samples,
        observer: &Observer,
    ) -> FieldBuilder<'a> {
        let mut builder = GaussianField::builder(samples).observer(observer.clone());
        builder = self.noise_std.into_iter().fold(builder, FieldBuilder::noise_std);
        builder = self.smoothness.into_iter().fold(builder, FieldBuilder::smoothness);
        builder = self.edge_sensitivity.into_iter().fold(builder, FieldBuilder::edge_sensitivity);
        self.guide.iter().fold(builder, FieldBuilder::guide)
    }
}
