//! The facade's refusals, with options that each front spells in its own way.

use suffstat::Unsuited;

use crate::{
    error::{Error, usage},
    message::Setting,
};

pub(super) fn spelled(unsuited: Unsuited) -> Error {
    match unsuited {
        Unsuited::RefittedExtremes => {
            usage![Setting::KeepExtremes, " cannot be used with ", Setting::RefitValues]
        }
        Unsuited::PeriodOnImage => usage![Setting::Period, " is for signals"],
        Unsuited::TimeOnImage => usage![Setting::Weight, " is for signals"],
        Unsuited::TrianglesOnSignal => usage![Setting::Interpolate, " is for images"],
        Unsuited::MaxErrorOnLaplace => usage![
            Setting::MaxError,
            " on an image needs triangles; give Laplace's equation ",
            Setting::MaxRmse
        ],
        Unsuited::GuidedTriangles => {
            usage![Setting::Guide, " is for Laplace's equation, and not for triangles"]
        }
        Unsuited::SeamsWithoutBound => {
            usage![Setting::Seamless, " is for an image under ", Setting::MaxError]
        }
        Unsuited::SeamsOfWholeTile => usage![
            Setting::Seamless,
            " cannot be used with ",
            Setting::RefitValues,
            " or ",
            Setting::KeepExtremes,
            ", which depend on the whole tile"
        ],
        Unsuited::PosteriorCouplings => {
            usage![Setting::Couplings, " from the posterior are for an image without a guide"]
        }
        Unsuited::MisfitOnImage => usage![Setting::Misfit, " is for signals, and this is an image"],
        other => usage![other.to_string()],
    }
}
