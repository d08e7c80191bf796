//! Where to touch next.

mod access;
mod approach;
mod candidate;
mod choice;
#[cfg(test)]
mod tests;

pub(crate) use self::choice::best_touches;
pub use self::{access::Access, choice::Touch};
