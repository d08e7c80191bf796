//! Refusing a job that cannot fit in memory, since a failed allocation aborts the process.

use std::{fs, hint::black_box};

use crate::{
    error::{Error, ErrorKind, Result},
    message::message,
};

/// The last-level cache, where the system does not say.
const USUAL_CACHE_BYTES: f64 = 32.0 * 1024.0 * 1024.0;

/// What a job takes at its peak, beyond what it already holds.
pub(crate) struct Need {
    pub(crate) bytes: f64,
    /// Each thread that multiplies dense matrices reserves a buffer, of which it touches little.
    pub(crate) multiplies_matrices: bool,
}

impl Need {
    /// Checks that it can be had. `remedy` says how to need less.
    pub(crate) fn check(&self, remedy: &str) -> Result<()> {
        suffstat_io::check_memory(self.bytes, || self.buffers()).map_err(|error| {
            let words = format!("{error}; {remedy}, use fewer threads, or allow more");
            Error::new(ErrorKind::System(error.kind()), message![words])
        })
    }

    /// The address space that each thread reserves, in bytes.
    fn buffers(&self) -> Vec<f64> {
        // A thread's first allocation reserves a heap for it, which must be counted as taken.
        rayon::broadcast(|_| drop(black_box(Box::new(0_u8))));
        if !self.multiplies_matrices {
            return Vec::new();
        }
        let cache = fs::read_to_string("/sys/devices/system/cpu/cpu0/cache/index3/size").ok();
        let kibibytes = cache.and_then(|text| text.trim().strip_suffix('K')?.parse::<f64>().ok());
        // faer packs each of a product's two operands into a buffer the size of that cache.
        let buffer = 2.0 * kibibytes.map_or(USUAL_CACHE_BYTES, |size| 1024.0 * size);
        let caller = usize::from(rayon::current_thread_index().is_none());
        vec![buffer; rayon::current_num_threads() + caller]
    }
}
