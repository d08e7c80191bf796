//! The version of a stored format. Once released, every version must go on loading.

use serde::{Deserialize, Serialize};

/// A version of one format, of which this release reads all up to `NEWEST`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Version<const NEWEST: u32>(u32);

impl<const NEWEST: u32> Version<NEWEST> {
    pub(crate) const FIRST: Self = Self(1);
    pub(crate) const NEWEST: Self = Self(NEWEST);
}

#[derive(Debug, thiserror::Error)]
#[error(
    "it has format version {found}, but this release reads only up to version {newest}; upgrade suffstat"
)]
pub(crate) struct UnknownVersion {
    found: u32,
    newest: u32,
}

impl<const NEWEST: u32> TryFrom<u32> for Version<NEWEST> {
    type Error = UnknownVersion;

    fn try_from(found: u32) -> Result<Self, UnknownVersion> {
        match (1..=NEWEST).contains(&found) {
            true => Ok(Self(found)),
            false => Err(UnknownVersion { found, newest: NEWEST }),
        }
    }
}
