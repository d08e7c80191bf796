//! Sentences that mention options, which each front spells in its own way.

use std::fmt;

/// An option of [`SampleOptions`](crate::SampleOptions) or [`PointOptions`](crate::PointOptions).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadOption {
    /// [`SampleOptions::columns`](crate::SampleOptions::columns).
    Column,
    /// [`SampleOptions::time`](crate::SampleOptions::time).
    Time,
    /// [`Dialect::missing`](crate::Dialect::missing).
    Missing,
    /// [`Dialect::decimal`](crate::Dialect::decimal).
    Decimal,
    /// [`Dialect::time_format`](crate::Dialect::time_format).
    TimeFormat,
    /// [`Dialect::encoding`](crate::Dialect::encoding).
    Encoding,
    /// [`SampleOptions::repeated_times`](crate::SampleOptions::repeated_times).
    RepeatedTimes,
    /// [`PointOptions::coords`](crate::PointOptions::coords).
    Coords,
    /// [`PointOptions::normals`](crate::PointOptions::normals).
    Normals,
    /// [`PointOptions::origins`](crate::PointOptions::origins).
    Origins,
    /// [`PointOptions::hit`](crate::PointOptions::hit).
    HitColumn,
}

impl ReadOption {
    /// Its name in snake case, such as `repeated_times`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Column => "column",
            Self::Time => "time",
            Self::Missing => "missing",
            Self::Decimal => "decimal",
            Self::TimeFormat => "time_format",
            Self::Encoding => "encoding",
            Self::RepeatedTimes => "repeated_times",
            Self::Coords => "coords",
            Self::Normals => "normals",
            Self::Origins => "origins",
            Self::HitColumn => "hit_column",
        }
    }

    pub(crate) fn set_to(self, value: &'static str) -> Message {
        Message::option(self.name(), Some(value))
    }
}

/// One line for the user, with the options that it mentions kept apart from its words.
///
/// It displays an option by its name, in backticks.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(Vec<Phrase>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Phrase {
    Words(String),
    Option { name: &'static str, value: Option<&'static str> },
}

impl Message {
    /// A mention of the option with this name in snake case, and any value that is suggested for it.
    pub fn option(name: &'static str, value: Option<&'static str>) -> Self {
        Self(vec![Phrase::Option { name, value }])
    }

    /// This, followed by words, an option or another message.
    #[must_use]
    pub fn then(mut self, rest: impl Into<Self>) -> Self {
        self.0.extend(rest.into().0);
        self
    }

    /// Puts a place, such as a file's name, before it.
    #[must_use]
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self::from(format!("{place}: ")).then(self)
    }

    /// The line, with `spell` called on each option's name and any value that is suggested for it.
    ///
    /// ```
    /// use suffstat_io::Cause;
    ///
    /// let line = Cause::AllMissing.message().spelled(&|name, _| format!("{name}="));
    /// assert_eq!(line, "every value is missing; check column= and missing=");
    /// ```
    pub fn spelled(&self, spell: &dyn Fn(&str, Option<&str>) -> String) -> String {
        let phrases = self.0.iter().map(|phrase| match phrase {
            Phrase::Words(words) => words.clone(),
            Phrase::Option { name, value } => spell(name, *value),
        });
        phrases.collect()
    }
}

/// A [`Message`] of texts, options and other messages, one after another.
#[macro_export]
macro_rules! message {
    ($($part:expr),+ $(,)?) => {
        $crate::Message::default()$(.then($part))+
    };
}

impl From<String> for Message {
    fn from(words: String) -> Self {
        Self(vec![Phrase::Words(words)])
    }
}

impl From<&str> for Message {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl From<ReadOption> for Message {
    fn from(option: ReadOption) -> Self {
        Self::option(option.name(), None)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&|name, value| match value {
            Some(value) => format!("`{name}` = {value}"),
            None => format!("`{name}`"),
        }))
    }
}
