//! The stored form of [`KeptSamples`]. The newest version is written, and every version is read.
//!
//! | Version | Differs in that it |
//! |---|---|
//! | 1 | has no `wrap` or `triangles`, and may have no `local_errors` |

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use suffstat_info::Observer;
use suffstat_numeric::Version;

use super::{
    Wrap,
    kept::KeptSamples,
    local::{ChannelError, LocalErrors},
    triangle_mesh::CornerValues,
};
use crate::{
    data::{Grid, GuideMark},
    error::Error,
};

/// The newest version of the `suffstat-kept` format. No other stored format shares it.
const KEPT_VERSION: u32 = 2;

impl Serialize for KeptSamples {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Record::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for KeptSamples {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Record::deserialize(deserializer)?.try_into().map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    // These two come first, so that another kind of file is named as such before its fields confuse.
    format: Format,
    version: Version<KEPT_VERSION>,
    grid: StoredGrid,
    /// The first kept index, then the step to each next one.
    steps: Vec<usize>,
    /// A list for each channel.
    values: Vec<Vec<f64>>,
    /// The lengths of alternating runs of present and missing samples, from the first present run.
    holes: Vec<usize>,
    /// One for each channel.
    errors: Vec<ChannelError>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    guide: Option<GuideMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    local_errors: Option<LocalErrors>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wrap: Option<Wrap>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    triangles: Option<CornerValues>,
}

#[derive(Serialize, Deserialize)]
enum Format {
    #[serde(rename = "suffstat-kept")]
    Kept,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredGrid {
    Chain(usize),
    Times(Vec<f64>),
    Lattice { width: usize, height: usize },
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("its {0} do not fit its grid")]
    Misfit(&'static str),
    #[error(transparent)]
    Grid(#[from] Error),
}

fn steps_between(ascending: impl Iterator<Item = usize>) -> Vec<usize> {
    ascending.scan(0, |last, next| Some(next - std::mem::replace(last, next))).collect()
}

fn running_totals(steps: &[usize]) -> Vec<usize> {
    let totals = steps.iter().scan(0usize, |total, &step| {
        *total = total.saturating_add(step);
        Some(*total)
    });
    totals.collect()
}

impl From<KeptSamples> for Record {
    fn from(kept: KeptSamples) -> Self {
        let grid = match kept.grid.times() {
            Some(times) => StoredGrid::Times(times.to_vec()),
            None if kept.grid.is_lattice() => {
                StoredGrid::Lattice { width: kept.grid.width(), height: kept.grid.height() }
            }
            None => StoredGrid::Chain(kept.grid.sample_count()),
        };
        Self {
            format: Format::Kept,
            version: Version::NEWEST,
            grid,
            steps: steps_between(kept.indices.iter().copied()),
            values: kept.values.chunks_exact(kept.indices.len()).map(<[f64]>::to_vec).collect(),
            holes: steps_between(kept.holes.iter().flat_map(|hole| [hole.start, hole.end])),
            errors: kept.errors,
            guide: kept.guide,
            local_errors: kept.local,
            wrap: kept.wrap,
            triangles: kept.corner_values,
        }
    }
}

impl TryFrom<Record> for KeptSamples {
    type Error = Unreadable;

    fn try_from(record: Record) -> Result<Self, Unreadable> {
        let grid = match record.grid {
            StoredGrid::Chain(count) => Grid::chain(count)?,
            StoredGrid::Times(times) => Grid::timed_chain(times)?,
            StoredGrid::Lattice { width, height } => Grid::lattice(width, height)?,
        };
        let count = grid.sample_count();
        let (indices, bounds) = (running_totals(&record.steps), running_totals(&record.holes));
        let require = |fits: bool, what| if fits { Ok(()) } else { Err(Unreadable::Misfit(what)) };
        require(
            indices.last().is_some_and(|&last| last < count) && indices.is_sorted_by(|a, b| a < b),
            "kept positions",
        )?;
        require(
            bounds.len().is_multiple_of(2) && bounds.last().is_none_or(|&end| end <= count),
            "holes",
        )?;
        require(
            indices
                .iter()
                .all(|&index| bounds.partition_point(|&bound| bound <= index).is_multiple_of(2)),
            "holes",
        )?;
        let whole_channels = record.values.iter().all(|channel| channel.len() == indices.len());
        require(
            whole_channels && (1..=4 * Grid::MAX_SAMPLES / count).contains(&record.values.len()),
            "values",
        )?;
        let is_size = |value: f64| (0.0..1e150).contains(&value);
        require(
            record.errors.len() == record.values.len()
                && record
                    .errors
                    .iter()
                    .all(|error| is_size(error.overall) && is_size(error.at_kept)),
            "errors",
        )?;
        require(
            record.guide.is_none_or(|mark| is_size(mark.edge_sensitivity)),
            "guide's settings",
        )?;
        require(record.wrap.is_none_or(|wrap| wrap.period > 0.0), "period and range")?;
        let spans = |corner_values: &CornerValues| {
            grid.width().min(grid.height()) > 1
                && corner_values.corners.len() == 4 * record.values.len()
        };
        require(record.triangles.as_ref().is_none_or(spans), "triangles")?;
        let kept = Self {
            corner_values: record.triangles,
            local: record.local_errors,
            wrap: record.wrap,
            grid,
            indices,
            values: record.values.concat(),
            holes: bounds.chunks_exact(2).map(|pair| pair[0]..pair[1]).collect(),
            errors: record.errors,
            guide: record.guide,
            guided: None,
            fills_holes: false,
            observer: Observer::default(),
        };
        require(
            kept.local.as_ref().is_none_or(|local| local.fits(kept.error_layout())),
            "local errors",
        )?;
        Ok(kept)
    }
}
