//! Arithmetic and loops that know nothing of fields.

mod dot;
mod log_product;
mod median;
mod parallel;
mod progress;
mod vectorised;

pub(crate) use self::{
    dot::dot,
    log_product::LogProduct,
    median::{Middle, median},
    parallel::{
        by_chunks, by_ranges, join, share_out, share_out_runs, tabulate, tabulate_in_runs,
        try_tasks,
    },
    progress::{Report, UNWATCHED, of_part},
    vectorised::vectorised,
};
