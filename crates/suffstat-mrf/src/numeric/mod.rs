//! Arithmetic and loops that know nothing of fields.

pub(crate) mod fourier;
mod log_product;
mod logarithm;
mod number;
mod passes;
mod progress;

pub(crate) use self::{
    log_product::LogProduct,
    logarithm::ln,
    number::{Dual, LANES, Lanes, Number},
    passes::{by_chunks, for_each_chunk, tabulate, tabulate_in_runs},
    progress::{Report, UNWATCHED, of_part},
};
