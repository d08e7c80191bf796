//! The options that messages mention, which each front spells in its own way.

pub use suffstat_io::Message;
use suffstat_io::ReadOption;
pub(crate) use suffstat_io::message;

macro_rules! settings {
    ($($variant:ident: $name:literal,)+) => {
        /// An option that a [`Message`] mentions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            /// An option of reading a file.
            Reading(ReadOption),
            $(#[doc = concat!("The option `", $name, "`.")] $variant,)+
        }

        impl Setting {
            /// Its name in snake case, such as `max_error`.
            pub fn name(self) -> &'static str {
                match self {
                    Self::Reading(option) => option.name(),
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

settings! {
    Guide: "guide",
    Keep: "keep",
    MaxLoss: "max_loss",
    Lambda: "lambda",
    MaxRmse: "max_rmse",
    MaxError: "max_error",
    RefitValues: "refit_values",
    Method: "method",
    Effort: "effort",
    Misfit: "misfit",
    Sigma: "sigma",
    Mu: "mu",
    Rho: "rho",
    Scores: "scores",
    Std: "std",
    Kernel: "kernel",
    LengthScale: "length_scale",
    LengthScales: "length_scales",
    SignalStd: "signal_std",
    Noise: "noise",
    NoiseColumn: "noise_column",
    WeightColumn: "weight_column",
    Labels: "labels",
    Transform: "transform",
    Interval: "interval",
    Scale: "scale",
    Installed: "installed",
    NormalNoise: "normal_noise",
    PriorMean: "prior_mean",
    PriorMeanStd: "prior_mean_std",
    Neighbours: "neighbours",
    Value: "value",
    Level: "level",
    ProbeRadius: "probe_radius",
    Viewpoint: "viewpoint",
    NoViewpoint: "no_viewpoint",
    FreeSpace: "free_space",
    Resolution: "resolution",
    MaxStd: "max_std",
    Suggest: "suggest",
    Save: "save",
    Orient: "orient",
    Intrinsics: "intrinsics",
    DepthScale: "depth_scale",
    Poses: "poses",
    Pose: "pose",
    PoseNoise: "pose_noise",
    SavePoses: "save_poses",
    PcdFrame: "pcd_frame",
    Guess: "guess",
    Up: "up",
    Floor: "floor",
    Radius: "radius",
    Reachable: "reachable",
    Dimension: "dimension",
    Capacity: "capacity",
    OutlierGate: "outlier_gate",
    Period: "period",
    KeepExtremes: "keep_extremes",
    Weight: "weight",
    Stream: "stream",
    At: "at",
    FillHoles: "fill_holes",
    Interpolate: "interpolate",
        Seamless: "seamless",
    Edges: "edges",
    Couplings: "couplings",
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self::option(setting.name(), None)
    }
}
