//! The stored form of [`KeptSamples`]. The newest version is written, and every version is read.
//!
//! | Version | Differs in that it |
//! |---|---|
//! | 2 | has lists of `values` and `errors` in place of `channels`, which share `holes` and `wrap` |
//! | 1 | also has no `wrap` or `triangles`, and may have no `local_errors` |

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use suffstat_numeric::Version;

use super::{
    Kind, Wrap,
    channel::{KeptChannel, Knots},
    kept::KeptSamples,
    levels::Levels,
    local::{ChannelError, LocalErrors},
    triangle_mesh::CornerValues,
};
use crate::{
    data::{Grid, GuideMark},
    error::Error,
};

/// The newest version of the `suffstat-kept` format. No other stored format shares it.
const KEPT_VERSION: u32 = 3;

impl Serialize for KeptSamples {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Record::from(self).serialize(serializer)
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
    /// The first kept index, then the step to each next one. Empty if each channel has its own.
    steps: Vec<usize>,
    #[serde(default)]
    channels: Vec<StoredChannel>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    guide: Option<GuideMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    triangles: Option<CornerValues>,
    #[serde(flatten, skip_serializing)]
    shared: BeforeVersion3,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredChannel {
    /// The lengths of alternating runs of present and missing samples, from the first present run.
    /// Absent if they are those of the channel before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    holes: Option<Vec<usize>>,
    /// Its own kept samples, in steps that count only the samples where it has a value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<usize>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<f64>,
    /// With `levels`, in place of `values`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ladder: Option<Levels>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    levels: Vec<i64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    whole: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wrap: Option<Wrap>,
    errors: ChannelError,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    local_errors: Option<LocalErrors>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BeforeVersion3 {
    values: Vec<Vec<f64>>,
    holes: Vec<usize>,
    errors: Vec<ChannelError>,
    local_errors: Option<LocalErrors>,
    wrap: Option<Wrap>,
}

impl BeforeVersion3 {
    fn channels(self) -> Result<Vec<StoredChannel>, Unreadable> {
        let count = self.values.len();
        require(self.errors.len() == count, "errors")?;
        let channel = |(place, (values, errors))| StoredChannel {
            holes: (place == 0).then(|| self.holes.clone()),
            values,
            wrap: self.wrap,
            errors,
            local_errors: self.local_errors.as_ref().map(|all| all.of_channel(place, count)),
            ..StoredChannel::default()
        };
        Ok(self.values.into_iter().zip(self.errors).enumerate().map(channel).collect())
    }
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

fn require(fits: bool, what: &'static str) -> Result<(), Unreadable> {
    if fits { Ok(()) } else { Err(Unreadable::Misfit(what)) }
}

fn is_size(value: f64) -> bool {
    (0.0..1e150).contains(&value)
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

impl From<&KeptSamples> for Record {
    fn from(kept: &KeptSamples) -> Self {
        let grid = match kept.grid.times() {
            Some(times) => StoredGrid::Times(times.to_vec()),
            None if kept.grid.is_lattice() => {
                StoredGrid::Lattice { width: kept.grid.width(), height: kept.grid.height() }
            }
            None => StoredGrid::Chain(kept.grid.sample_count()),
        };
        let shares_steps = kept.channels.iter().all(|channel| channel.levels.is_none())
            && (kept.values.chunks(kept.indices.len()).zip(&kept.channels)).all(
                |(own, channel)| {
                    own.iter()
                        .zip(&kept.indices)
                        .all(|(value, &i)| !value.is_nan() || channel.is_hole(i))
                },
            );
        let stored = |(place, channel): (usize, &KeptChannel)| {
            let Knots { indices, values } = kept.knots(place);
            let before = place.checked_sub(1).map_or(&[][..], |last| &kept.channels[last].holes);
            let ends = channel.holes.iter().flat_map(|hole| [hole.start, hole.end]);
            let levels = channel.levels.map(|own| values.iter().map(|&x| own.nearest(x)).collect());
            StoredChannel {
                holes: (channel.holes != before).then(|| steps_between(ends)),
                steps: (!shares_steps).then(|| steps_between(channel.ranks(&indices))),
                values: if levels.is_some() { Vec::new() } else { values },
                ladder: channel.levels,
                levels: levels.unwrap_or_default(),
                whole: channel.kind.is_whole,
                wrap: channel.kind.wrap,
                errors: channel.error,
                local_errors: channel.local.clone(),
            }
        };
        Self {
            format: Format::Kept,
            version: Version::NEWEST,
            grid,
            steps: steps_between(kept.indices.iter().copied().filter(|_| shares_steps)),
            channels: kept.channels.iter().enumerate().map(stored).collect(),
            guide: kept.guide,
            triangles: kept.corner_values.clone(),
            shared: BeforeVersion3::default(),
        }
    }
}

impl StoredChannel {
    /// `shared` are the record's kept samples, and `before` is the channel before this one.
    fn open(
        self,
        count: usize,
        shared: &[usize],
        before: Option<&KeptChannel>,
    ) -> Result<(Knots, KeptChannel), Unreadable> {
        let holes = match self.holes.as_deref().map(running_totals) {
            Some(ends) => {
                let is_inside = ends.last().is_none_or(|&end| end <= count);
                require(ends.len().is_multiple_of(2) && is_inside, "holes")?;
                ends.chunks_exact(2).map(|pair| pair[0]..pair[1]).collect()
            }
            None => before.map(|before| before.holes.clone()).unwrap_or_default(),
        };
        require(is_size(self.errors.overall) && is_size(self.errors.at_kept), "errors")?;
        require(self.wrap.is_none_or(|wrap| wrap.period > 0.0), "period and range")?;
        require(self.ladder.is_none_or(|ladder| ladder.is_valid()), "levels")?;
        let channel = KeptChannel {
            holes,
            kind: Kind { is_whole: self.whole, wrap: self.wrap },
            levels: self.ladder,
            error: self.errors,
            local: self.local_errors,
        };
        let indices = match &self.steps {
            Some(steps) => channel.samples(&running_totals(steps)),
            None => shared.iter().copied().filter(|&sample| !channel.is_hole(sample)).collect(),
        };
        require(
            indices.last().is_some_and(|&last| last < count) && indices.is_sorted_by(|a, b| a < b),
            "kept positions",
        )?;
        let values = match self.ladder {
            Some(ladder) => self.levels.iter().map(|&level| ladder.value(level)).collect(),
            None => self.values,
        };
        require(values.len() == indices.len() && !values.iter().any(|x| x.is_nan()), "values")?;
        Ok((Knots { indices, values }, channel))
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
        let (count, shared) = (grid.sample_count(), running_totals(&record.steps));
        let stored =
            if record.channels.is_empty() { record.shared.channels()? } else { record.channels };
        require((1..=4 * Grid::MAX_SAMPLES / count).contains(&stored.len()), "values")?;
        let (mut knots, mut channels) = (Vec::<Knots>::new(), Vec::new());
        for channel in stored {
            let (own, channel) = channel.open(count, &shared, channels.last())?;
            let is_shared = knots.first().is_none_or(|first| first.indices == own.indices);
            require(is_shared || grid.is_one_row(), "kept positions")?;
            knots.push(own);
            channels.push(channel);
        }
        require(
            record.guide.is_none_or(|mark| is_size(mark.edge_sensitivity)),
            "guide's settings",
        )?;
        let spans = |corner_values: &CornerValues| {
            grid.width().min(grid.height()) > 1 && corner_values.corners.len() == 4 * channels.len()
        };
        require(record.triangles.as_ref().is_none_or(spans), "triangles")?;
        let kept = Self {
            corner_values: record.triangles,
            guide: record.guide,
            ..Self::of_knots(grid, &knots, channels)
        };
        for (channel, own) in kept.channels.iter().zip(&knots) {
            let layout = kept.error_layout(channel, &own.indices);
            require(channel.local.as_ref().is_none_or(|local| local.fits(layout)), "local errors")?;
        }
        Ok(kept)
    }
}
