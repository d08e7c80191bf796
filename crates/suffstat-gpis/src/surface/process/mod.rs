//! One Gaussian process that observes a field's values and slopes: its algebra, parameters and loss.

mod basis;
mod conditioned;
mod domain;
mod estimate;
mod evidence;
mod exact_search;
mod floor;
mod local_search;
mod prior;
mod relinearise;
mod rows;
mod screened;
mod site;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    basis::{Basis, COLUMN_BLOCK, Coefficients},
    conditioned::Process,
    domain::Domain,
    estimate::{Extent, Given, comparable_log_evidence, estimate},
    exact_search::exact_search,
    local_search::search_in_windows,
    prior::Prior,
    relinearise::{Turn, affordable_rounds, relinearised},
    rows::Spread,
    site::{Group, Normal, Site, are_contacts, diagonal, points_of, row_count, samples_of},
};
pub use self::{floor::Floor, prior::SurfaceParameters};
