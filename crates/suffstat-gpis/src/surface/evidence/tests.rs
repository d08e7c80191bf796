//! The votes.
