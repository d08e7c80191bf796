//! Arithmetic and loops that know nothing of fields.

mod log_product;
mod passes;
mod progress;

pub(crate) use self::{
    log_product::LogProduct,
    passes::{by_chunks, tabulate, tabulate_in_runs},
    progress::{Report, UNWATCHED, of_part},
};
