//! Ending a stream in good order on Ctrl-C or SIGTERM.

use std::{
    io,
    ops::ControlFlow,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};
use suffstat_jobs::Observer;

/// A shell reports a process that a signal ended as this plus the signal's number.
const SIGNALLED: i32 = 128;

/// The exit status for the signal that has come, or 0. Signals belong to the whole process.
static STATUS: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// An observer that asks to stop once either signal has come. A second one ends the process at once.
pub(crate) fn watch() -> io::Result<Observer> {
    let has_come = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, SIGNALLED + signal, has_come.clone())?;
        flag::register_usize(signal, STATUS.clone(), (SIGNALLED + signal) as usize)?;
        flag::register(signal, has_come.clone())?;
    }
    Ok(Observer::new(move |_| match has_come.load(Ordering::Relaxed) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    }))
}

/// The exit status of a job that was [watched](watch) and interrupted.
pub(crate) fn status() -> Option<u8> {
    Some(STATUS.load(Ordering::Relaxed) as u8).filter(|&status| status > 0)
}
