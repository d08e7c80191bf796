//! Why a job failed, and whose mistake it was.

use std::{fmt, io, iter};

use suffstat::info::ModelError;

use crate::message::{Message, message};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: Message,
    notes: Vec<Message>,
}

/// Whose mistake an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is out of range, or does not go with the others or with this kind of input.
    Usage,
    /// The input is damaged or ambiguous, or no model can be fitted to it.
    Data,
    /// The system refused to read or write a file.
    System(io::ErrorKind),
    /// The observer asked to stop.
    Stopped,
}

/// An error of bad usage, from the parts of its message.
macro_rules! usage {
    ($($part:expr),+ $(,)?) => {
        $crate::error::Error::new($crate::error::ErrorKind::Usage, $crate::message::message![$($part),+])
    };
}

/// An error of bad data, from the parts of its message.
macro_rules! bad_data {
    ($($part:expr),+ $(,)?) => {
        $crate::error::Error::new($crate::error::ErrorKind::Data, $crate::message::message![$($part),+])
    };
}
pub(crate) use {bad_data, usage};

impl Error {
    /// Whose mistake it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong and where.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// The notes that the job had made before it failed.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    pub(crate) fn new(kind: ErrorKind, message: Message) -> Self {
        Self { kind, message, notes: Vec::new() }
    }

    /// Puts a place, such as a file's name, before the message.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self { message: self.message.at(place), ..self }
    }
}

/// Runs `job` with a list for its notes. If it fails, the error keeps them.
pub(crate) fn noting<T>(job: impl FnOnce(&mut Vec<Message>) -> Result<T>) -> Result<T> {
    let mut notes = Vec::new();
    job(&mut notes).map_err(|error| Error { notes, ..error })
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<suffstat::Error> for Error {
    fn from(error: suffstat::Error) -> Self {
        let kind = match error {
            suffstat::Error::Model(ModelError::Stopped)
            | suffstat::Error::Info(suffstat::info::Error::Stopped) => ErrorKind::Stopped,
            suffstat::Error::Unsuited(_) => ErrorKind::Usage,
            _ => ErrorKind::Data,
        };
        let causes = iter::successors(Some(&error as &dyn std::error::Error), |&e| e.source());
        Self::new(kind, message![causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")])
    }
}

macro_rules! through_the_facade {
    ($($source:ty),+) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                suffstat::Error::from(error).into()
            }
        }
    )+};
}

through_the_facade!(
    suffstat::info::Error,
    ModelError,
    suffstat::gpis::Error,
    suffstat::mrf::Error,
    suffstat::solvers::Error
);

impl From<suffstat_io::Error> for Error {
    fn from(error: suffstat_io::Error) -> Self {
        let kind = match &error.cause {
            suffstat_io::Cause::Io(cause) => ErrorKind::System(cause.kind()),
            _ => ErrorKind::Data,
        };
        Self::new(kind, error.message())
    }
}

impl From<suffstat_plot::Error> for Error {
    fn from(error: suffstat_plot::Error) -> Self {
        Self::new(ErrorKind::Data, message![error.to_string()])
    }
}
