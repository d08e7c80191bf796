//! The measures of information, in closed form and estimated.

mod closed_forms;
mod estimates;
