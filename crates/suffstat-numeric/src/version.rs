//! The version of a stored format. Once released, every version must go on loading.

use serde::{Deserialize, Serialize};

/// A version of one format, of which this release reads all up to `NEWEST`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Version<const NEWEST: u32>(u32);

impl<const NEWEST: u32> Version<NEWEST> {
    /// The version that this release writes.
    pub const NEWEST: Self = Self(NEWEST);
}

/// A file is newer than this release.
#[derive(Debug, thiserror::Error)]
#[error(
    "it has format version {found}, but this release reads only up to version {newest}; upgrade suffstat"
)]
pub struct UnknownVersion {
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
