//! Which hits still stand: one rule for a fit and for a live map.
//!
//! Each scan votes on the hits that it comes near. It *confirms* a hit if one of its rays ends there, and
//! otherwise *passes* it if one goes through the hit's own place and on. A hit goes after a run of passes.
//!
//! A probe's single moves hardly ever meet an old hit so exactly. They vote on the *patch* of surface
//! that a hit stands for, and a smooth stretch whose patches were all crossed has moved.

mod fitted;
mod frame;
mod groups;
mod log;
mod place;
mod refinement;
mod tally;
#[cfg(test)]
mod tests;
mod votes;

pub(crate) use self::frame::PosedFrame;
pub(crate) use self::groups::{
    are_enough, find_groups, gap_between_groups, groups_of, held_out_sets, scattered,
};
pub(crate) use self::refinement::StatedPoseNoise;
pub use self::refinement::{PosedGroup, Refinement};
pub use self::{fitted::Discarded, log::Logged};
pub(crate) use self::{
    log::{Log, Measurement},
    place::Place,
    tally::{Tally, Voted},
    votes::Votes,
};
