//! What a regression's coordinates mean, and the points that its kernel sees.

use jiff::{Span as Days, civil};
use serde::{Deserialize, Serialize};

use super::{compression::Compression, data::Data};
use crate::{
    Error, error,
    kernel::{Metric, Span},
};

/// The mean length of a year, in days.
pub(super) const YEAR: f64 = 365.2425;
/// The days that every month has on the month's clock.
pub(super) const MONTH: f64 = 31.0;
/// So many of a month's days are counted from its end.
const LAST_DAYS: i8 = 2;

/// What one coordinate of a [`Regression`](crate::Regression) holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Coordinate {
    /// A quantity in any unit.
    #[default]
    Number,
    /// A code for one of some kinds, which have no order. Ask with a new code about a kind that was never seen.
    Label,
    /// A time in days, on which the day, the week, the month and the year may come round.
    Date {
        /// The midnight that is 0, in days since 1970.
        origin: i32,
    },
    /// In degrees east. It lies on a globe if there is a latitude too.
    Longitude,
    /// In degrees north.
    Latitude,
}

/// Turns the user's points into the kernel's. Each coordinate keeps its axis, and more axes may follow.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Embedding {
    pub(super) coordinates: Vec<Coordinate>,
    /// The longitude and latitude that face up. Those coordinates become the offsets east and north of there,
    /// and one more axis is up. All are in degrees of arc.
    pub(super) globe: Option<[f64; 2]>,
    /// Whether the month's and the year's clocks of the first date follow, last.
    pub(super) calendar: bool,
    pub(super) compressions: Vec<Compression>,
}

impl Embedding {
    pub(super) fn flat(coordinates: Vec<Coordinate>) -> Self {
        Self { coordinates, globe: None, calendar: false, compressions: Vec::new() }
    }

    /// The globe is turned so that a region faces up. For points all around it, north stays along its axis.
    pub(super) fn on_globe(self, points: &[f64]) -> Self {
        let Some([east, north]) = self.angles() else { return self };
        let (mut sum, count) = ([0.0; 3], points.len() / self.coordinates.len());
        for point in points.chunks_exact(self.coordinates.len()) {
            let direction = direction(point[east], point[north], [0.0; 2]);
            sum = std::array::from_fn(|axis| sum[axis] + direction[axis]);
        }
        let [x, y, up] = sum;
        let is_regional = x.hypot(y).hypot(up) > 0.5 * count as f64;
        let latitude = if is_regional { y.atan2(x.hypot(up)) } else { 0.0 };
        Self { globe: Some([x.atan2(up), latitude].map(f64::to_degrees)), ..self }
    }

    pub(super) fn with_calendar(self) -> Self {
        Self { calendar: self.date().is_some(), ..self }
    }

    /// With the numbers that are skewed in `data` on a logarithmic scale, if there are any.
    pub(super) fn compressing(&self, data: &Data) -> Option<Self> {
        let axes = (0..self.coordinates.len())
            .filter(|&axis| self.coordinates[axis] == Coordinate::Number);
        let compressions: Vec<_> =
            axes.filter_map(|axis| Compression::of(axis, data.axis(axis))).collect();
        (!compressions.is_empty()).then(|| Self { compressions, ..self.clone() })
    }

    pub(super) fn compressed_axes(&self) -> Vec<usize> {
        self.compressions.iter().map(|compression| compression.axis).collect()
    }

    /// The axes of the longitude and the latitude.
    fn angles(&self) -> Option<[usize; 2]> {
        let find = |wanted| self.coordinates.iter().position(|&own| own == wanted);
        Some([find(Coordinate::Longitude)?, find(Coordinate::Latitude)?])
    }

    /// The same, if they lie on the globe.
    pub(super) fn globe_axes(&self) -> Option<[usize; 2]> {
        self.globe.and(self.angles())
    }

    /// The axis of the first date.
    pub(super) fn date(&self) -> Option<usize> {
        self.coordinates.iter().position(|own| matches!(own, Coordinate::Date { .. }))
    }

    /// The axes of the month's clock and the year's.
    pub(super) fn clocks(&self) -> Option<[usize; 2]> {
        let first = self.coordinates.len() + usize::from(self.globe_axes().is_some());
        self.date().filter(|_| self.calendar).map(|_| [first, first + 1])
    }

    pub(super) fn width(&self) -> usize {
        self.coordinates.len()
            + usize::from(self.globe_axes().is_some())
            + 2 * usize::from(self.clocks().is_some())
    }

    /// How each coordinate is measured.
    pub(super) fn spans(&self) -> Vec<Span> {
        let east = self.globe_axes().map(|[east, _]| east);
        let span = |(axis, own): (usize, &Coordinate)| Span {
            axis,
            metric: match own {
                Coordinate::Label => Metric::Label,
                _ if Some(axis) == east => Metric::Plane(self.coordinates.len()),
                _ => Metric::Line,
            },
        };
        self.coordinates.iter().enumerate().map(span).collect()
    }

    /// Refuses coordinates that are not finite, or not on the globe or in the calendar.
    pub(super) fn embed(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        let dimension = self.coordinates.len();
        error::all_finite("coordinate", points, dimension)?;
        let (globe, date) = (self.globe.zip(self.angles()), self.clocks().and(self.date()));
        let mut embedded = Vec::with_capacity(points.len() / dimension * self.width());
        for (index, point) in points.chunks_exact(dimension).enumerate() {
            let start = embedded.len();
            embedded.extend_from_slice(point);
            self.compressions
                .iter()
                .for_each(|compression| compression.apply(&mut embedded[start..]));
            if let Some((top, [east, north])) = globe {
                if point[north].abs() > 90.0 {
                    return Err(Error::BadPoint { index, what: "latitude", value: point[north] });
                }
                let [x, y, up] = direction(point[east], point[north], top).map(f64::to_degrees);
                (embedded[start + east], embedded[start + north]) = (x, y);
                embedded.push(up);
            }
            if let Some(axis) = date
                && let Coordinate::Date { origin } = self.coordinates[axis]
            {
                let bad = Error::BadPoint { index, what: "date", value: point[axis] };
                embedded.extend(clocks(f64::from(origin) + point[axis]).ok_or(bad)?);
            }
        }
        Ok(embedded)
    }
}

/// A place on the unit sphere: east, north and up, as seen at `top`.
fn direction(longitude: f64, latitude: f64, top: [f64; 2]) -> [f64; 3] {
    let [(sin_east, cos_east), (sin, cos), (sin_top, cos_top)] =
        [longitude - top[0], latitude, top[1]].map(|angle| angle.to_radians().sin_cos());
    [
        cos * sin_east,
        sin * cos_top - cos * cos_east * sin_top,
        sin * sin_top + cos * cos_east * cos_top,
    ]
}

/// Two counts of days. On the first, every month has 31, so that its first days and its last ones line up.
/// On the second, every month is a twelfth of the year.
fn clocks(days: f64) -> Option<[f64; 2]> {
    let whole = Days::new().try_days(days.floor() as i64).ok()?;
    let date = civil::date(1970, 1, 1).checked_add(whole).ok()?;
    let months = 12.0 * f64::from(date.year() - 1970) + f64::from(date.month() - 1);
    let (past, length) = (date.day() - 1, date.days_in_month());
    let slot = if length - past > LAST_DAYS { past } else { past + 31 - length };
    let share = (f64::from(past) + days - days.floor()) / f64::from(length);
    Some([MONTH * months + f64::from(slot), YEAR / 12.0 * (months + share)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_and_last_days_of_months_line_up() {
        // 2024-01-31, 2024-02-01, 2024-02-29 and 2024-03-01.
        let days = [19_753.0, 19_754.0, 19_782.0, 19_783.0].map(|day| clocks(day).unwrap());
        assert_eq!(days.map(|[month, _]| month % MONTH), [30.0, 0.0, 30.0, 0.0]);
        assert!((days[3][1] - days[1][1] - YEAR / 12.0).abs() < 1e-9);
        assert_eq!(clocks(1e12), None);
    }
}
