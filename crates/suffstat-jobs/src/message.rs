//! Sentences that mention options, which each front spells in its own way.

use std::fmt;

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

/// One line for the user: a note, or what an error says. It displays an option by its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message(pub(crate) Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Words(String),
    Setting(Setting),
    Reading(suffstat_io::Message),
}

/// A [`Message`] of texts and [`Setting`]s, one after another.
macro_rules! message {
    ($($part:expr),+ $(,)?) => {
        $crate::message::Message(vec![$($crate::message::Part::from($part)),+])
    };
}
pub(crate) use message;

impl Message {
    /// The line, with `spell` called for each option and any value that is suggested for it.
    pub fn spelled(&self, spell: &dyn Fn(Setting, Option<&str>) -> String) -> String {
        let parts = self.0.iter().map(|part| match part {
            Part::Words(words) => words.clone(),
            Part::Setting(setting) => spell(*setting, None),
            Part::Reading(message) => {
                message.spelled(&|option, value| spell(Setting::Reading(option), value))
            }
        });
        parts.collect()
    }

    /// Puts a place, such as a file's name, before it.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.insert(0, format!("{place}: ").into());
        self
    }

    pub(crate) fn of_reading(messages: &[suffstat_io::Message]) -> Vec<Self> {
        messages.iter().map(|message| Self(vec![Part::Reading(message.clone())])).collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&|setting, value| match value {
            Some(value) => format!("`{}` = {value}", setting.name()),
            None => format!("`{}`", setting.name()),
        }))
    }
}

impl From<&str> for Part {
    fn from(words: &str) -> Self {
        Self::Words(words.into())
    }
}

impl From<String> for Part {
    fn from(words: String) -> Self {
        Self::Words(words)
    }
}

impl From<Setting> for Part {
    fn from(setting: Setting) -> Self {
        Self::Setting(setting)
    }
}
