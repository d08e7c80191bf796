//! The search of a surface with many sites.

use suffstat_info::{ModelError, Search};

use super::{prior::Prior, process::Process, search::Growth, site::Site};
use crate::Error;

/// A search over the sites that are not anchors, starting with none kept.
pub(super) fn search<const D: usize>(
    prior: &Prior,
    sites: &[Site<D>],
) -> Result<Box<dyn Search + Send>, ModelError> {
    let process = Process::new(*prior, sites.to_vec()).map_err(|error| ModelError::Singular {
        sample: if let Error::Singular { index } = error { index } else { 0 },
    })?;
    Ok(Box::new(Growth::new(&process)?))
}
