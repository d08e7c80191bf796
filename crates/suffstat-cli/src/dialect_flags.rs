//! The flags that settle what a table leaves open.

use clap::Args;
use suffstat_jobs::{DecimalMark, Dialect, Missing};

use crate::flags;

#[derive(Args)]
pub(crate) struct DialectFlags {
    /// The mark before the fraction of a table's numbers [default: the one that they show]
    #[arg(long, value_name = "MARK", value_parser = flags::word::<DecimalMark>(), help_heading = "Input")]
    decimal: Option<DecimalMark>,
    /// The form of a table's times, as for strftime, such as '%d/%m/%Y %H:%M' [default: the one that they show]
    #[arg(long, value_name = "FORMAT", help_heading = "Input")]
    time_format: Option<String>,
    /// A table's encoding, such as windows-1252 or shift_jis [default: UTF-8, or as its byte-order mark says]
    #[arg(long, value_name = "LABEL", help_heading = "Input")]
    encoding: Option<String>,
}

impl DialectFlags {
    pub(crate) fn dialect(&self) -> Dialect {
        let (time_format, encoding) = (self.time_format.clone(), self.encoding.clone());
        Dialect { decimal: self.decimal, time_format, encoding, missing: None }
    }
}

/// The same, with the marker of a hole.
#[derive(Args)]
pub(crate) struct HoledFlags {
    /// The number or word that marks a hole, such as 0 in a depth map, inf or unavailable; for a table it may be repeated, or be NAME=V for one column
    #[arg(long, value_name = "V", value_parser = marker, allow_hyphen_values = true, help_heading = "Input")]
    missing: Vec<String>,
    #[command(flatten)]
    form: DialectFlags,
}

impl HoledFlags {
    pub(crate) fn dialect(&self) -> Dialect {
        Dialect {
            missing: Missing::any_of(self.missing.iter().map(String::as_str)),
            ..self.form.dialect()
        }
    }
}

/// A marker may start with a hyphen, as `-inf` and `--` do, but the next flag is not one.
fn marker(text: &str) -> Result<String, &'static str> {
    match text.trim().as_bytes() {
        [] | [b'-', b'-', b'a'..=b'z', ..] => Err("expected a number or a word"),
        _ => Ok(text.trim().into()),
    }
}
