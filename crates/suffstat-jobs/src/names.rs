//! Options that are chosen by a word.

use suffstat::{
    Effort,
    gpis::{KernelKind, Orientation, Scale, Transform},
};

use crate::{
    error::{Error, usage},
    message::Setting,
};

/// An option that is one of a few words.
pub trait Named: Copy + 'static {
    /// The option.
    const SETTING: Setting;
    /// Each word and what it chooses.
    const NAMES: &[(&str, Self)];

    /// What a word chooses.
    ///
    /// # Errors
    /// It is none of [`NAMES`](Self::NAMES).
    fn named(word: &str) -> Result<Self, Error> {
        let found = Self::NAMES.iter().find(|(name, _)| *name == word);
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = Self::NAMES.iter().map(|(name, _)| name).collect();
            usage![Self::SETTING, format!(" must be one of {names:?}, not {word:?}")]
        })
    }
}

/// The word that chooses this.
pub(crate) fn name_of<T: Named + PartialEq>(choice: T) -> &'static str {
    T::NAMES.iter().find(|(_, other)| *other == choice).map_or("", |(name, _)| name)
}

impl Named for Effort {
    const SETTING: Setting = Setting::Effort;
    const NAMES: &[(&str, Self)] =
        &[("fast", Self::Fast), ("normal", Self::Normal), ("max", Self::Max)];
}

impl Named for KernelKind {
    const SETTING: Setting = Setting::Kernel;
    const NAMES: &[(&str, Self)] = &[
        ("se", Self::SquaredExponential),
        ("matern32", Self::Matern32),
        ("matern52", Self::Matern52),
        ("thin-plate", Self::ThinPlate),
        ("linear", Self::Linear),
    ];
}

impl Named for Transform {
    const SETTING: Setting = Setting::Transform;
    const NAMES: &[(&str, Self)] = &[("none", Self::None), ("log", Self::Log)];
}

impl Named for Scale {
    const SETTING: Setting = Setting::Scale;
    const NAMES: &[(&str, Self)] = &[("each", Self::Each), ("common", Self::Common)];
}

impl Named for suffstat_io::RepeatedTimes {
    const SETTING: Setting = Setting::Reading(suffstat_io::ReadOption::RepeatedTimes);
    const NAMES: &[(&str, Self)] = &[("refuse", Self::Refuse), ("mean", Self::Mean)];
}

impl Named for suffstat_io::DecimalMark {
    const SETTING: Setting = Setting::Reading(suffstat_io::ReadOption::Decimal);
    const NAMES: &[(&str, Self)] = &[("point", Self::Point), ("comma", Self::Comma)];
}

impl Named for Orientation {
    const SETTING: Setting = Setting::Orient;
    const NAMES: &[(&str, Self)] = &[("given", Self::Given), ("outward", Self::Outward)];
}

impl Named for suffstat::gpis::geometry::CloudFrame {
    const SETTING: Setting = Setting::PcdFrame;
    const NAMES: &[(&str, Self)] = &[("sensor", Self::Sensor), ("world", Self::World)];
}
