//! Sentences that mention reading options, which each front spells in its own way.

use std::fmt;

/// An option of [`SampleOptions`](crate::SampleOptions) or [`PointOptions`](crate::PointOptions).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadOption {
    /// [`SampleOptions::columns`](crate::SampleOptions::columns).
    Column,
    /// [`SampleOptions::time_column`](crate::SampleOptions::time_column).
    Time,
    /// [`SampleOptions::missing`](crate::SampleOptions::missing).
    Missing,
    /// [`SampleOptions::repeated_times`](crate::SampleOptions::repeated_times).
    RepeatedTimes,
    /// [`PointOptions::coords`](crate::PointOptions::coords).
    Coords,
    /// [`PointOptions::normals`](crate::PointOptions::normals).
    Normals,
    /// [`PointOptions::origins`](crate::PointOptions::origins).
    Origins,
    /// [`PointOptions::hit_column`](crate::PointOptions::hit_column).
    HitColumn,
}

impl ReadOption {
    /// Its name in snake case, such as `repeated_times`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Column => "column",
            Self::Time => "time",
            Self::Missing => "missing",
            Self::RepeatedTimes => "repeated_times",
            Self::Coords => "coords",
            Self::Normals => "normals",
            Self::Origins => "origins",
            Self::HitColumn => "hit_column",
        }
    }
}

/// One line for the user, with the options that it mentions kept apart from its words.
///
/// It displays with each option as a long flag, such as `--repeated-times mean`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Words(String),
    Option { option: ReadOption, value: Option<&'static str> },
}

impl Message {
    /// The line, with `spell` called for each option and any value that is suggested for it.
    ///
    /// ```
    /// use suffstat_io::Cause;
    ///
    /// let line = Cause::AllMissing.message().spelled(&|option, _| format!("{}=", option.name()));
    /// assert_eq!(line, "every value is missing; check column= and missing=");
    /// ```
    pub fn spelled(&self, spell: &dyn Fn(ReadOption, Option<&'static str>) -> String) -> String {
        let parts = self.0.iter().map(|part| match part {
            Part::Words(words) => words.clone(),
            Part::Option { option, value } => spell(*option, *value),
        });
        parts.collect()
    }

    pub(crate) fn new(words: impl Into<String>) -> Self {
        Self(Vec::new()).words(words)
    }

    pub(crate) fn words(self, words: impl Into<String>) -> Self {
        self.with(Part::Words(words.into()))
    }

    pub(crate) fn option(self, option: ReadOption) -> Self {
        self.with(Part::Option { option, value: None })
    }

    pub(crate) fn option_set_to(self, option: ReadOption, value: &'static str) -> Self {
        self.with(Part::Option { option, value: Some(value) })
    }

    pub(crate) fn then(self, rest: Self) -> Self {
        rest.0.into_iter().fold(self, Self::with)
    }

    fn with(mut self, part: Part) -> Self {
        self.0.push(part);
        self
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&|option, value| {
            let value = value.map(|value| format!(" {value}")).unwrap_or_default();
            format!("--{}{value}", option.name().replace('_', "-"))
        }))
    }
}
