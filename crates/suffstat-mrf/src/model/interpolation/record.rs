//! The stored form of [`KeptSamples`]. The newest version is written, and every version is read.
//!
//! | Version | Differs in that it |
//! |---|---|
//! | 3 | has no `rows`, `pyramid`, `residuals`, `single`, `reserved`, `limits` or `seamless`, and an image's bands share their holes |
//! | 2 | also has lists of `values` and `errors` in place of `channels`, which share `holes` and `wrap` |
//! | 1 | also has no `wrap` or `triangles`, and may have no `local_errors` |

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use suffstat_numeric::Version;

use super::{
    Kind, Wrap,
    channel::{KeptChannel, runs_of},
    kept::KeptSamples,
    knots::Knots,
    levels::Levels,
    local::{ChannelError, LocalErrors},
    pyramid::Pyramid,
    residuals,
    rows::{Coding, Rows},
    triangle_mesh::CornerValues,
};
use crate::{
    data::{Grid, GuideMark},
    error::Error,
};

/// The newest version of the `suffstat-kept` format. No other stored format shares it.
const KEPT_VERSION: u32 = 4;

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
    /// An image's include its stand-ins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<f64>,
    /// With one of the next three, in place of `values`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ladder: Option<Levels>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    levels: Vec<i64>,
    /// An image's levels, each less its prediction.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    residuals: Vec<i64>,
    /// In place of `ladder`, with `rows`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pyramid: Option<Pyramid>,
    /// The level or the correction of every pixel, or none in a hole. They stand for `holes` and `steps` too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rows: Vec<Vec<Option<i64>>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    whole: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    single: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reserved: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    limits: Option<[f64; 2]>,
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
        // An image's bands have their own only if they keep all. A signal on levels may keep nearly all.
        let is_aligned = |(own, channel): (&[f64], &KeptChannel)| {
            own.iter().zip(&kept.indices).all(|(x, &i)| !x.is_nan() || channel.is_hole(i))
        };
        let has_levels = kept.channels.iter().any(|channel| channel.levels.is_some());
        let shares_steps = match kept.grid.is_one_row() {
            true => {
                !(has_levels && 2 * kept.indices.len() > kept.grid.sample_count())
                    && kept.values.chunks(kept.indices.len()).zip(&kept.channels).all(is_aligned)
            }
            false => kept.corner_values.is_some() || kept.guide.is_some() || !kept.keeps_all(),
        };
        let vertex_values = kept.vertex_values();
        let stored = |(place, values)| StoredChannel::of(kept, place, values, shares_steps);
        Self {
            format: Format::Kept,
            version: Version::NEWEST,
            grid,
            steps: steps_between(kept.indices.iter().copied().filter(|_| shares_steps)),
            channels: vertex_values.chunks(kept.indices.len()).enumerate().map(stored).collect(),
            guide: kept.guide,
            triangles: kept.corner_values.clone(),
            shared: BeforeVersion3::default(),
        }
    }
}

impl StoredChannel {
    fn of(kept: &KeptSamples, place: usize, vertex_values: &[f64], shares_steps: bool) -> Self {
        let (channel, width) = (&kept.channels[place], kept.grid.width());
        let Kind { is_whole, wrap, is_single, reserved, limits } = channel.kind;
        let mut stored = Self {
            ladder: channel.levels,
            whole: is_whole,
            single: is_single,
            reserved,
            limits,
            wrap,
            errors: channel.error,
            local_errors: channel.local.clone(),
            ..Self::default()
        };
        if let Some(Rows { coding, numbers }) = &channel.rows {
            let rows = numbers.chunks(width).map(<[_]>::to_vec).collect();
            return match *coding {
                Coding::Levels(ladder) => Self { rows, ladder: Some(ladder), ..stored },
                Coding::Corrections(pyramid) => Self { rows, pyramid: Some(pyramid), ..stored },
            };
        }
        let before = place.checked_sub(1).map_or(&[][..], |last| &kept.channels[last].holes);
        let ends = channel.holes.iter().flat_map(|hole| [hole.start, hole.end]);
        stored.holes = (channel.holes != before).then(|| steps_between(ends));
        let has_stand_ins = shares_steps && !kept.grid.is_one_row();
        let Knots { indices, values } = match has_stand_ins {
            true => Knots { indices: kept.indices.clone(), values: vertex_values.to_vec() },
            false => kept.knots(place),
        };
        stored.steps = (!shares_steps).then(|| steps_between(channel.ranks(&indices)));
        let levels = |ladder: Levels| values.iter().map(|&x| ladder.nearest(x)).collect::<Vec<_>>();
        match channel.levels.map(levels) {
            Some(levels) if has_stand_ins => {
                stored.residuals = residuals::of_levels(width, &indices, &levels);
            }
            Some(levels) => stored.levels = levels,
            None => stored.values = values,
        }
        stored
    }

    /// `shared` are the record's kept samples, and `before` is the channel before this one.
    fn open(
        self,
        grid: &Grid,
        shared: &[usize],
        before: Option<&KeptChannel>,
    ) -> Result<(Knots, KeptChannel), Unreadable> {
        let count = grid.sample_count();
        require(is_size(self.errors.overall) && is_size(self.errors.at_kept), "errors")?;
        require(self.wrap.is_none_or(|wrap| wrap.period > 0.0), "period and range")?;
        require(self.ladder.is_none_or(|ladder| ladder.is_valid()), "levels")?;
        require(self.limits.is_none_or(|[low, high]| low <= high), "limits")?;
        let Self { whole: is_whole, single: is_single, reserved, limits, wrap, .. } = self;
        let mut channel = KeptChannel {
            kind: Kind { is_whole, wrap, is_single, reserved, limits },
            levels: self.ladder,
            error: self.errors,
            local: self.local_errors,
            ..KeptChannel::default()
        };
        let coding = self.pyramid.map(Coding::Corrections).or(self.ladder.map(Coding::Levels));
        if let Some(coding) = coding.filter(|_| !self.rows.is_empty()) {
            let is_full = |row: &Vec<_>| row.len() == grid.width();
            require(self.rows.len() == grid.height() && self.rows.iter().all(is_full), "rows")?;
            let rows = Rows { coding, numbers: self.rows.concat().into() };
            let knots = rows.knots(grid.width()).rounded(channel.kind);
            require(
                !knots.values.is_empty() && knots.values.iter().all(|x| x.is_finite()),
                "rows",
            )?;
            let holes = runs_of(rows.numbers.iter().map(Option::is_none));
            return Ok((knots, KeptChannel { holes, levels: None, rows: Some(rows), ..channel }));
        }
        channel.holes = match self.holes.as_deref().map(running_totals) {
            Some(ends) => {
                let is_inside = ends.last().is_none_or(|&end| end <= count);
                require(ends.len().is_multiple_of(2) && is_inside, "holes")?;
                ends.chunks_exact(2).map(|pair| pair[0]..pair[1]).collect()
            }
            None => before.map(|before| before.holes.clone()).unwrap_or_default(),
        };
        let indices = match &self.steps {
            Some(steps) => channel.samples(&running_totals(steps)),
            None if !grid.is_one_row() => shared.to_vec(),
            None => shared.iter().copied().filter(|&sample| !channel.is_hole(sample)).collect(),
        };
        require(
            indices.last().is_some_and(|&last| last < count) && indices.is_sorted_by(|a, b| a < b),
            "kept positions",
        )?;
        let levels = match self.residuals.is_empty() {
            true => self.levels,
            false => residuals::to_levels(grid.width(), &indices, &self.residuals),
        };
        let values = match self.ladder {
            Some(ladder) => levels.iter().map(|&level| ladder.value(level)).collect(),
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
            let (own, channel) = channel.open(&grid, &shared, channels.last())?;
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
        let mut kept = Self {
            corner_values: record.triangles,
            guide: record.guide,
            ..Self::of_knots(grid, &knots, channels)
        };
        let has_rows = kept.channels.iter().any(|channel| channel.rows.is_some());
        if !has_rows && knots.iter().all(|own| own.indices.len() == kept.indices.len()) {
            let values = std::mem::take(&mut kept.values);
            kept.set_vertex_values(values);
        } else {
            let is_undrawn =
                kept.keeps_all() && kept.guide.is_none() && kept.corner_values.is_none();
            require(if kept.grid.is_one_row() { !has_rows } else { is_undrawn }, "kept positions")?;
        }
        for (channel, own) in kept.channels.iter().zip(&knots) {
            let layout = kept.error_layout(channel, &own.indices);
            require(channel.local.as_ref().is_none_or(|local| local.fits(layout)), "local errors")?;
        }
        Ok(kept)
    }
}
