//! Why a figure could not be drawn.

/// Why a figure could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The arrays are empty, disagree in length, or point past each other's ends.
    #[error("{0}")]
    Mismatch(String),
    /// The drawing could not be turned into a file's bytes.
    #[error("{0}")]
    Encoding(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Mismatch(otherwise.into())) }
}

pub(crate) fn encoding(cause: impl std::fmt::Display) -> Error {
    Error::Encoding(cause.to_string())
}
