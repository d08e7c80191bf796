//! What corrects a process's own std: contacts that were held out, and space that is known to be free.

mod calibration;
mod free_space;
mod sidedness;

pub(crate) use self::{
    calibration::{Calibration, HeldOut, can_calibrate},
    free_space::{Beam, FreeSpace, affordable_cell},
    sidedness::{Sided, probability_inside},
};
