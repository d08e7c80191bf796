//! The version of stored models. Once released, every version must go on loading.

use serde::{Deserialize, Serialize};

/// A format version that this release can read.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Version(u32);

impl Version {
    pub(crate) const CURRENT: Self = Self(1);
}

#[derive(Debug, thiserror::Error)]
#[error(
    "it has format version {0}, but this release reads only up to version {current}; upgrade suffstat",
    current = Version::CURRENT.0
)]
pub(crate) struct UnknownVersion(u32);

impl TryFrom<u32> for Version {
    type Error = UnknownVersion;

    fn try_from(version: u32) -> Result<Self, UnknownVersion> {
        match (1..=Self::CURRENT.0).contains(&version) {
            true => Ok(Self(version)),
            false => Err(UnknownVersion(version)),
        }
    }
}
