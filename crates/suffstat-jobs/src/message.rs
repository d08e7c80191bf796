//! The options that messages mention, which each front spells in its own way.

pub use suffstat_io::Message;
use suffstat_io::ReadOption;

/// An option that a [`Message`] mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is described at the field that has its name")]
pub enum Setting {
    /// An option of reading a file.
    Reading(ReadOption),
    Guide,
    Keep,
    MaxLoss,
    Lambda,
    MaxRmse,
    MaxError,
    RefitValues,
    Method,
    Effort,
    Misfit,
    Sigma,
    Mu,
    Rho,
    Scores,
    Std,
    Kernel,
    LengthScale,
    SignalStd,
    Noise,
    NoiseColumn,
    NormalNoise,
    PriorMean,
    PriorMeanStd,
    Value,
    Level,
    ProbeRadius,
    Viewpoint,
    NoViewpoint,
    FreeSpace,
    Resolution,
    MaxStd,
    Suggest,
    Save,
    Orient,
    Intrinsics,
    DepthScale,
    Poses,
    Up,
    Reachable,
    Dimension,
    Capacity,
    OutlierGate,
    Period,
    KeepExtremes,
    Weight,
    Stream,
    At,
    Interpolate,
    Edges,
    Couplings,
}

impl Setting {
    /// Its name in snake case, such as `max_error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reading(option) => option.name(),
            Self::Guide => "guide",
            Self::Keep => "keep",
            Self::MaxLoss => "max_loss",
            Self::Lambda => "lambda",
            Self::MaxRmse => "max_rmse",
            Self::MaxError => "max_error",
            Self::RefitValues => "refit_values",
            Self::Method => "method",
            Self::Effort => "effort",
            Self::Misfit => "misfit",
            Self::Sigma => "sigma",
            Self::Mu => "mu",
            Self::Rho => "rho",
            Self::Scores => "scores",
            Self::Std => "std",
            Self::Kernel => "kernel",
            Self::LengthScale => "length_scale",
            Self::SignalStd => "signal_std",
            Self::Noise => "noise",
            Self::NoiseColumn => "noise_column",
            Self::NormalNoise => "normal_noise",
            Self::PriorMean => "prior_mean",
            Self::PriorMeanStd => "prior_mean_std",
            Self::Value => "value",
            Self::Level => "level",
            Self::ProbeRadius => "probe_radius",
            Self::Viewpoint => "viewpoint",
            Self::NoViewpoint => "no_viewpoint",
            Self::FreeSpace => "free_space",
            Self::Resolution => "resolution",
            Self::MaxStd => "max_std",
            Self::Suggest => "suggest",
            Self::Save => "save",
            Self::Orient => "orient",
            Self::Intrinsics => "intrinsics",
            Self::DepthScale => "depth_scale",
            Self::Poses => "poses",
            Self::Up => "up",
            Self::Reachable => "reachable",
            Self::Dimension => "dimension",
            Self::Capacity => "capacity",
            Self::OutlierGate => "outlier_gate",
            Self::Period => "period",
            Self::KeepExtremes => "keep_extremes",
            Self::Weight => "weight",
            Self::Stream => "stream",
            Self::At => "at",
            Self::Interpolate => "interpolate",
            Self::Edges => "edges",
            Self::Couplings => "couplings",
        }
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self::option(setting.name(), None)
    }
}

/// A [`Message`] of texts and [`Setting`]s, one after another.
macro_rules! message {
    ($($part:expr),+ $(,)?) => {
        $crate::message::Message::default()$(.then($part))+
    };
}
pub(crate) use message;
