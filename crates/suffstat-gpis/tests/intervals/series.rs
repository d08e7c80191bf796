//! Forecasts.

use jiff::{ToSpan, civil::date};
use suffstat_gpis::{Coordinate, KernelFactor, KernelKind, Regression};

use crate::{ask, coverage, each, noisy, normal, rmse};

fn steps(count: u32, per_day: f64) -> Vec<f64> {
    (0..count).map(|step| f64::from(step) / per_day).collect()
}

/// The days count from Thursday, 1 January 1970.
fn dated(days: &[f64], values: &[f64]) -> Regression {
    Regression::builder(1, days, values)
        .coordinates([Coordinate::Date { origin: 0 }])
        .fit()
        .unwrap()
}

fn is_weekend(day: f64) -> bool {
    (day + 3.0) % 7.0 >= 5.0
}

/// Under a noise of 1, the last rows are forecast within that.
#[track_caller]
fn forecasts(days: &[f64], ahead: usize, truth: impl Fn(f64) -> f64) -> Regression {
    let (past, future) = days.split_at(days.len() - ahead);
    let model = dated(past, &noisy(&each(past, &truth), 1.0, 1));
    let error = rmse(&ask(&model, future), &each(future, &truth));
    assert!(error < 1.0, "{error} by {}", model.kernel().formula());
    model
}

#[test]
fn a_step_is_kept_and_dated() {
    let truth = |day| 40.0 * f64::from(day >= 120.0) - 5.0 * f64::from(is_weekend(day));
    let model = forecasts(&steps(200, 1.0), 28, truth);
    let factors = model.kernel().terms().iter().flat_map(|term| term.factors());
    assert_eq!(Vec::from_iter(factors.flat_map(KernelFactor::breaks)), [&120.0]);
}

#[test]
fn the_ends_of_a_month_are_no_wild_values() {
    let truth = |day: f64| {
        let date = date(1970, 1, 1) + (day as i64).days();
        30.0 * f64::from(date.day() == 1) - 20.0 * f64::from(date == date.last_of_month())
    };
    assert_eq!(forecasts(&steps(460, 1.0), 65, truth).discounted(), [0; 0]);
}

#[test]
fn weekends_change_a_smooth_day() {
    let truth = |day: f64| {
        let height = if is_weekend(day) { 45.0 } else { 30.0 };
        height * (-((day.fract() - 0.5) / 0.15).powi(2)).exp()
    };
    forecasts(&steps(12 * 35, 12.0), 12 * 7, truth);
}

#[test]
fn a_line_goes_on_and_a_new_slope_is_followed() {
    forecasts(&steps(300, 1.0), 100, |day| 0.3 * day - 50.0);
    forecasts(&steps(330, 1.0), 10, |day| 0.5 * (day - 200.0).max(0.0));
}

#[test]
fn forecasts_of_a_wandering_level_cover_and_widen() {
    let (days, mut covered) = (steps(110, 1.0), 0.0);
    for seed in 0..40 {
        let mut level = 0.0;
        let mut wander = |step| {
            level += step;
            level
        };
        let values = noisy(&Vec::from_iter(normal(seed).take(110).map(&mut wander)), 0.5, !seed);
        let model = dated(&days[..100], &values[..100]);
        let answers = model.predict(&days[100..], 0.95).unwrap();
        let (first, last) =
            (answers[0].upper - answers[0].lower, answers[9].upper - answers[9].lower);
        // The true widths are 4.7 and 12.7.
        assert!(first < last && first < 8.0 && last < 30.0, "{first} to {last}");
        assert_eq!(model.held_out().unwrap().horizon, Some(10.0));
        covered += coverage(&answers, &values[100..]) / 40.0;
    }
    assert!((0.9..0.995).contains(&covered), "{covered}");
}

#[test]
fn a_long_series_stays_exact() {
    let days = steps(Regression::MAX_EXACT_POINTS as u32 + 100, 1.0);
    let truth = each(&days, |day| (day / 300.0).sin());
    let values = noisy(&truth, 0.3, 2);
    let model = Regression::builder(1, &days, &values).kernel(KernelKind::Matern52).fit().unwrap();
    let answers = model.predict(&days, 0.95).unwrap();
    assert!(model.neighbours().is_none() && rmse(&answers, &truth) < 0.04);
    assert!((coverage(&answers, &noisy(&truth, 0.3, 3)) - 0.95).abs() < 0.01);
}

/// Four years of a yearly wave, under weather that lasts for days: the days, the wave and the readings.
fn weather(seed: u64) -> [Vec<f64>; 3] {
    let (days, mut spell) = (steps(1460, 1.0), 0.0);
    let climate = each(&days, |day| 8.0 * (day / 58.13).sin());
    let mut today = |(usual, change): (&f64, f64)| {
        spell = 0.7 * spell + 2.0 * change;
        usual + spell
    };
    let values = climate.iter().zip(normal(seed)).map(&mut today).collect();
    [days, climate, values]
}

#[test]
fn the_year_is_found_under_the_weather() {
    for seed in 0..3 {
        let [days, climate, values] = weather(seed);
        let answers = ask(&dated(&days[..1095], &values[..1095]), &days[1095..]);
        assert!(
            rmse(&answers, &climate[1095..]) < 1.5
                && answers[364].upper - answers[364].lower < 16.0
        );
    }
}

#[test]
fn a_date_beside_another_coordinate_keeps_the_year_and_does_not_wander_off() {
    let [days, climate, values] = weather(3);
    let rows = (0..1460).step_by(2).zip(normal(4));
    let (mut points, mut readings, mut truth) = (Vec::new(), Vec::new(), Vec::new());
    for (row, wind) in rows {
        points.extend([days[row], wind]);
        readings.push(values[row] + 3.0 * wind);
        truth.push(climate[row] + 3.0 * wind);
    }
    let builder = Regression::builder(2, &points[..1100], &readings[..550]);
    let model =
        builder.coordinates([Coordinate::Date { origin: 0 }, Coordinate::Number]).fit().unwrap();
    let answers = ask(&model, &points[1100..]);
    assert!(rmse(&answers, &truth[550..]) < 1.5 && answers[179].upper - answers[179].lower < 16.0);
}

#[test]
fn a_step_in_a_gap_may_have_come_at_any_time_in_it() {
    let days: Vec<f64> =
        steps(220, 1.0).into_iter().filter(|day| !(100.0..120.0).contains(day)).collect();
    let values = noisy(&each(&days, |day| if day < 110.0 { 0.0 } else { 5.0 }), 0.05, 1);
    let model = Regression::builder(1, &days, &values).fit().unwrap();
    assert!(model.kernel().formula().contains(KernelKind::Steps));
    let [before, within] = ask(&model, &[90.5, 109.5])[..] else { unreachable!() };
    assert!(
        before.std < 0.05
            && (within.mean - 2.5).abs() < 0.1
            && within.lower < 0.0
            && within.upper > 5.0
    );
}
