//! Watching and stopping long calls.

use std::{fmt, ops::ControlFlow, sync::Arc};

use crate::ModelError;

/// How far a long call has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// A word for a progress bar, such as "pruning". The wording may change between releases.
    pub stage: &'static str,
    /// The share of this stage that is done, from 0 to 1.
    pub fraction: f64,
}

/// A callback that sees [`Progress`] and can stop the call. The default one does nothing.
#[derive(Clone, Default)]
pub struct Observer(Option<Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>>);

impl Observer {
    /// Calls `watch` now and then; [`ControlFlow::Break`] ends the call with [`ModelError::Stopped`].
    pub fn new(watch: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(watch)))
    }

    /// Tells the observer that `fraction` of `stage` is done.
    ///
    /// # Errors
    /// [`ModelError::Stopped`] if it asks to stop.
    pub fn report(&self, stage: &'static str, fraction: f64) -> Result<(), ModelError> {
        let fraction = if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) };
        match &self.0 {
            Some(watch) if watch(Progress { stage, fraction }).is_break() => {
                Err(ModelError::Stopped)
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observer").finish_non_exhaustive()
    }
}
