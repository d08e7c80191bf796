//! A progress bar on standard error, shown only on a terminal.

use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use suffstat_jobs::Observer;

const STEPS: u64 = 1000;

/// An observer that draws a bar, and clears it when the last clone is dropped.
pub(crate) fn bar() -> Observer {
    let style = ProgressStyle::with_template("{msg:>12} {bar:40} {percent:>3}%")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    Observer::new(move |progress| {
        bar.set_message(progress.stage);
        bar.set_position((progress.fraction * STEPS as f64) as u64);
        ControlFlow::Continue(())
    })
}
