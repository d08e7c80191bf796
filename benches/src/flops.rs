//! The arithmetic of one lattice pass, as `suffstat-mrf` logs it when it orders a lattice.

use std::{
    fmt::Debug,
    sync::{Arc, Mutex},
};

use anyhow::{Context as _, Result};
use tracing::{
    Event, Subscriber,
    field::{Field, Visit},
};
use tracing_subscriber::{
    Layer,
    layer::{Context, SubscriberExt},
};

#[derive(Clone, Default)]
pub(crate) struct Flops(Arc<Mutex<Option<f64>>>);

pub(crate) fn listen() -> Result<Flops> {
    let flops = Flops::default();
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(flops.clone()))?;
    Ok(flops)
}

impl Flops {
    pub(crate) fn latest(&self) -> Result<f64> {
        self.0.lock().ok().and_then(|flops| *flops).context("no `lattice_flops` was logged")
    }
}

impl<S: Subscriber> Layer<S> for Flops {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        event.record(&mut self.clone());
    }
}

impl Visit for Flops {
    fn record_u64(&mut self, field: &Field, value: u64) {
        if let ("lattice_flops", Ok(mut flops)) = (field.name(), self.0.lock()) {
            *flops = Some(value as f64);
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn Debug) {}
}
