//! The jobs for signals and images.

mod arrays;
mod channels;
mod draws;
mod features;
mod figure;
mod fill_value;
mod footprint;
mod input;
mod kept;
mod model;
mod resample;
mod restore;
mod robust;
mod score;
mod select;
mod selection;
mod sketch;
mod source;
mod stream;
mod thin;
mod timeline;
mod triangles;

pub use self::{
    arrays::{ArrayOptions, TimeColumn},
    draws::{DrawOptions, draw},
    features::{FeatureOptions, Features, features},
    input::{FileOptions, SampleInput},
    kept::Kept,
    model::{Couplings, FieldOptions},
    resample::Curve,
    restore::{RestoreOptions, Restored, restore},
    score::{Positions, score},
    select::{Misfit, SelectOptions, select},
    selection::Selection,
    stream::{thin_file_stream, thin_stream},
    thin::{Interpolate, ThinOptions, Weight, thin},
};
pub(crate) use kept::KeptRecord;
