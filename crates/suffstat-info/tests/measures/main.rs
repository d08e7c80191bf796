//! The measures of information, in closed form and estimated.

mod checks;
mod closed_forms;
mod estimates;
mod graded;
