//! The solver for a kernel with a state-space form, in time linear in the rows.
//!
//! A Kalman filter runs forward, and the smoother of de Jong (1989) runs back, which inverts nothing. Only
//! the beliefs at the ends of segments are kept, so a query reruns one segment.

use std::sync::OnceLock;

use suffstat_numeric::{dense::dot, parallel};

use super::{
    belief::Belief,
    sums::{Cavity, Inverse, Level, Moments, Slopes, Sums},
    system::{Block, Motion, Move, System},
};
use crate::{Error, Kernel, StandardKernel, regression::data::Data};

/// The rows of a segment.
const SEGMENT: usize = 4096;

#[derive(Clone, Debug)]
pub(in crate::regression) struct Kalman {
    system: System,
    noise_variance: f64,
    /// The rows, by time.
    order: Vec<usize>,
    /// The states before each segment, and after the last.
    starts: Vec<Belief>,
    /// What later rows say, after each segment.
    ends: OnceLock<Vec<Belief>>,
    /// The last segment's pass, which the smoother need not run again.
    last: Pass,
    pub(in crate::regression) sums: Sums,
}

/// A row that is measured, or a point that is asked about.
#[derive(Clone, Copy)]
enum Event<'a> {
    Row(usize),
    Query(&'a [f64]),
}

/// What the filter found at each event, before taking it in.
#[derive(Clone, Debug, Default)]
struct Pass {
    /// Each state's covariance with the reading, event by event.
    gains: Vec<f64>,
    /// The predictions of the value and of a one.
    predicted: Vec<[f64; 2]>,
    /// Of the prediction, with a row's noise.
    variances: Vec<f64>,
}

/// What the smoother tells as it goes back.
trait Visitor {
    fn row(&mut self, _row: usize, _inverse: Inverse, _later: &Belief) {}
    fn query(&mut self, _means: [f64; 2], _variance: f64) {}
    /// `later` is of the states at the end of the move.
    fn moved(&mut self, _block: &Block, _moved: Move, _later: &Belief) {}
}

impl Visitor for () {}

impl Kalman {
    /// The kernel's system, if it has one that suits the data: with noise, and no row before a walk starts.
    pub(in crate::regression) fn system(
        data: &Data,
        kernel: &impl Kernel,
        noise_variance: f64,
    ) -> Option<System> {
        let system = System::of(kernel.built_in()?)?;
        let first = data.axis(system.axis).iter().copied().fold(f64::INFINITY, f64::min);
        let is_noisy = (0..data.count()).all(|row| data.noise_variance(row, noise_variance) > 0.0);
        (is_noisy && system.backward_variance(first) == 0.0).then(|| system.among(data))
    }

    pub(in crate::regression) fn new(
        data: &Data,
        system: System,
        noise_variance: f64,
        origin: f64,
    ) -> Result<Self, Error> {
        let mut kalman = Self {
            order: data.order_along(system.axis),
            starts: vec![Belief::zero(system.size())],
            ends: OnceLock::new(),
            last: Pass::default(),
            sums: Sums { origin, count: data.count(), ..Sums::default() },
            system,
            noise_variance,
        };
        for segment in 0..kalman.segments() {
            let (pass, end) = kalman.filter(data, segment, &kalman.events(segment));
            let (rows, sums) = (&kalman.order[segment * SEGMENT..], &mut kalman.sums);
            for ((&row, [value, one]), &variance) in
                rows.iter().zip(&pass.predicted).zip(&pass.variances)
            {
                if variance.is_nan() || variance <= 0.0 {
                    return Err(Error::Singular { index: row });
                }
                let (value, one) = (data.values[row] - origin - value, 1.0 - one);
                sums.values += value * value / variance;
                sums.mixed += value * one / variance;
                sums.ones += one * one / variance;
                sums.log_det += variance.ln();
            }
            kalman.starts.push(end);
            kalman.last = pass;
        }
        Ok(kalman)
    }

    fn segments(&self) -> usize {
        self.order.len().div_ceil(SEGMENT)
    }

    fn events(&self, segment: usize) -> Vec<Event<'static>> {
        self.order
            .iter()
            .skip(segment * SEGMENT)
            .take(SEGMENT)
            .map(|&row| Event::Row(row))
            .collect()
    }

    fn point<'a>(data: &'a Data, event: Event<'a>) -> &'a [f64] {
        match event {
            Event::Row(row) => data.point(row),
            Event::Query(point) => point,
        }
    }

    /// The time of the last row before a segment.
    fn start_time(&self, data: &Data, segment: usize) -> f64 {
        let before = (segment * SEGMENT).min(self.order.len()).checked_sub(1);
        before.map_or(f64::NEG_INFINITY, |place| data.axis(self.system.axis)[self.order[place]])
    }

    fn filter(&self, data: &Data, segment: usize, events: &[Event<'_>]) -> (Pass, Belief) {
        let (size, mut time) = (self.system.size(), self.start_time(data, segment));
        let (mut belief, mut weights) = (self.starts[segment].clone(), vec![0.0; size]);
        let (mut pass, mut root) =
            (Pass { gains: vec![0.0; events.len() * size], ..Pass::default() }, vec![0.0; size]);
        for (&event, gain) in events.iter().zip(pass.gains.chunks_exact_mut(size)) {
            let point = Self::point(data, event);
            belief.advance(&self.system, time, point[self.system.axis]);
            time = point[self.system.axis];
            self.system.read(point, &mut weights);
            belief.times(&weights, gain);
            let ([value, one], mut variance) = (belief.read(&weights), dot(gain, &weights));
            if let Event::Row(row) = event {
                variance += data.noise_variance(row, self.noise_variance);
                let misses = [data.values[row] - self.sums.origin - value, 1.0 - one];
                belief.shift(gain, misses.map(|miss| miss / variance));
                let per_std = variance.sqrt().recip();
                root.iter_mut().zip(&*gain).for_each(|(root, gain)| *root = gain * per_std);
                belief.subtract_square(&root);
            }
            pass.predicted.push([value, one]);
            pass.variances.push(variance);
        }
        (pass, belief)
    }

    /// Takes `later` from the end of a segment back to its start.
    fn smooth(
        &self,
        data: &Data,
        segment: usize,
        (events, pass): (&[Event<'_>], &Pass),
        later: &mut Belief,
        visitor: &mut dyn Visitor,
    ) {
        let (size, axis) = (self.system.size(), self.system.axis);
        let (mut weights, mut pulled) = (vec![0.0; size], vec![0.0; size]);
        for (index, &event) in events.iter().enumerate().rev() {
            let (point, gain) = (Self::point(data, event), &pass.gains[index * size..][..size]);
            let ([value, one], variance) = (pass.predicted[index], pass.variances[index]);
            later.times(gain, &mut pulled);
            let ([by_values, by_ones], explained) = (later.read(gain), dot(gain, &pulled));
            match event {
                Event::Query(_) => visitor.query(
                    [value + by_values, one + by_ones],
                    variance - explained + self.system.backward_variance(point[axis]),
                ),
                Event::Row(row) => {
                    let inverse = Inverse {
                        values: (data.values[row] - self.sums.origin - value - by_values)
                            / variance,
                        ones: (1.0 - one - by_ones) / variance,
                        diagonal: (1.0 + explained / variance) / variance,
                    };
                    self.system.read(point, &mut weights);
                    for (pulled, weight) in pulled.iter_mut().zip(&weights) {
                        *pulled = *pulled / variance - 0.5 * inverse.diagonal * weight;
                    }
                    later.shift(&weights, [inverse.values, inverse.ones]);
                    later.subtract_pair(&weights, &pulled);
                    visitor.row(row, inverse, later);
                }
            }
            let before = match index.checked_sub(1) {
                Some(before) => Self::point(data, events[before])[axis],
                None => self.start_time(data, segment),
            };
            for block in &self.system.blocks {
                let moved = block.moved(before, point[axis]);
                visitor.moved(block, moved, later);
                later.retreat(block.states.clone(), moved);
            }
        }
    }

    /// Goes back over all rows, and gives what the later ones say after each segment.
    fn smooth_all(&self, data: &Data, visitor: &mut dyn Visitor) -> Vec<Belief> {
        let (mut later, mut ends) = (Belief::zero(self.system.size()), Vec::new());
        for segment in (0..self.segments()).rev() {
            let events = self.events(segment);
            let rerun = (!ends.is_empty()).then(|| self.filter(data, segment, &events).0);
            ends.push(later.clone());
            let pass = rerun.as_ref().unwrap_or(&self.last);
            self.smooth(data, segment, (&events, pass), &mut later, visitor);
        }
        ends.reverse();
        ends
    }

    pub(super) fn moments(&self, data: &Data, level: &Level, points: &[f64]) -> Vec<Moments> {
        struct Answers<'a>(&'a Level, Vec<Moments>);
        impl Visitor for Answers<'_> {
            fn query(&mut self, [value, one]: [f64; 2], variance: f64) {
                let Self(level, answers) = self;
                answers.push(Moments {
                    mean: level.mean + value - level.shift * one,
                    variance: variance + (level.std * (1.0 - one)).powi(2),
                });
            }
        }

        let time = |event: &Event<'_>| Self::point(data, *event)[self.system.axis];
        let query =
            |index: usize| Event::Query(&points[index * data.dimension..][..data.dimension]);
        let mut asked: Vec<usize> = (0..points.len() / data.dimension).collect();
        asked.sort_by(|&a, &b| time(&query(a)).total_cmp(&time(&query(b))));
        let ends: Vec<f64> =
            (1..=self.segments()).map(|next| self.start_time(data, next)).collect();
        // What lies past the last row is a segment of its own, without rows.
        let segment_of = |index: usize| ends.partition_point(|&end| end < time(&query(index)));
        let has_past = asked.first().is_some_and(|&first| segment_of(first) + 1 < self.segments());
        let known = has_past.then(|| self.ends.get_or_init(|| self.smooth_all(data, &mut ())));
        let runs = asked.chunk_by(|&a, &b| segment_of(a) == segment_of(b));
        let answers = parallel::tasks(runs.flat_map(|run| run.chunks(4 * SEGMENT)), |_, run| {
            let segment = segment_of(run[0]);
            let mut events = self.events(segment);
            events.extend(run.iter().map(|&index| query(index)));
            events.sort_by(|a, b| time(a).total_cmp(&time(b)));
            let later = known.and_then(|ends| ends.get(segment)).cloned();
            let mut later = later.unwrap_or_else(|| Belief::zero(self.system.size()));
            let (pass, mut answers) =
                (self.filter(data, segment, &events).0, Answers(level, Vec::new()));
            self.smooth(data, segment, (&events, &pass), &mut later, &mut answers);
            answers.1.reverse();
            answers.1
        });
        let mut moments = vec![Moments::default(); asked.len()];
        asked.iter().zip(answers.concat()).for_each(|(&index, answer)| moments[index] = answer);
        moments
    }

    /// For each row its cavity, and what the rows say of a jump in the level just before it.
    pub(in crate::regression) fn residuals(&self, data: &Data, level: &Level) -> Vec<Smoothed> {
        struct Rows<'a>(&'a Level, Option<usize>, Vec<Smoothed>);
        impl Visitor for Rows<'_> {
            fn row(&mut self, row: usize, inverse: Inverse, later: &Belief) {
                let Self(level, state, rows) = self;
                let jump = state.map(|state| {
                    let [values, ones] = [0, 1].map(|side| later.vectors[side][state]);
                    Inverse { values, ones, diagonal: later.entry(state, state) }.cavity(level)
                });
                rows[row] = Smoothed { cavity: inverse.cavity(level), jump };
            }
        }
        let mut rows = Rows(level, self.system.level(), vec![Smoothed::default(); data.count()]);
        self.smooth_all(data, &mut rows);
        rows.2
    }

    /// Slopes by variances come from the smoother, as Koopman and Shephard (1992) showed. Those by a length
    /// scale or period take one more filter each, so only the `wanted` ones are found.
    pub(in crate::regression) fn slopes(
        &self,
        data: &Data,
        kernel: &StandardKernel,
        wanted: &[usize],
        (level, evidence): (&Level, &(dyn Fn(Sums) -> f64 + Sync)),
    ) -> Option<Slopes> {
        const STEP: f64 = 1e-6;
        let (system, logs) = (&self.system, kernel.log_parameters());
        let nudged = |parameter: &usize| {
            let (mut kernel, mut logs) = (kernel.clone(), logs.clone());
            logs[*parameter] += STEP;
            kernel.set_log_parameters(&logs);
            Some(System::of(&kernel)?.among(data))
        };
        let others = wanted.iter().map(nudged).collect::<Option<Vec<_>>>()?;
        let by_filter = |_, other: &System| {
            let is_rescaled = |(old, new): (&Block, &Block)| {
                old == new || old.basis == new.basis && matches!(old.motion, Motion::Walk { .. })
            };
            (!system.blocks.iter().zip(&other.blocks).all(is_rescaled)).then(|| {
                let moved = Self::new(data, other.clone(), self.noise_variance, self.sums.origin);
                moved.map_or(f64::NAN, |moved| evidence(moved.sums) - evidence(self.sums))
            })
        };
        let zeros = vec![0.0; system.size()];
        let mut score = Score { data, level, noise: 0.0, gains: zeros.clone(), drifts: zeros };
        let (_, changes) = parallel::join(
            || self.smooth_all(data, &mut score),
            || parallel::tasks(&others, by_filter),
        );
        let mut slopes = vec![0.0; logs.len()];
        for ((&parameter, other), change) in wanted.iter().zip(&others).zip(changes) {
            slopes[parameter] = change.unwrap_or_else(|| score.change(system, other)) / STEP;
        }
        Some(Slopes { kernel: slopes, noise: score.noise })
    }
}

/// What all rows say at one of them.
#[derive(Clone, Copy, Default)]
pub(in crate::regression) struct Smoothed {
    pub(in crate::regression) cavity: Cavity,
    /// The size of a jump in the level, and the variance of that. Absent if no level wanders.
    pub(in crate::regression) jump: Option<Cavity>,
}

/// The slopes of the evidence by the noise variance and by each state's.
struct Score<'a> {
    data: &'a Data,
    level: &'a Level,
    noise: f64,
    gains: Vec<f64>,
    /// The part of `gains` that is owed to a walk's drift.
    drifts: Vec<f64>,
}

impl Visitor for Score<'_> {
    fn row(&mut self, row: usize, inverse: Inverse, _: &Belief) {
        self.noise += inverse.noise_slope(self.level) * self.data.noise_share(row);
    }

    fn moved(&mut self, block: &Block, moved: Move, later: &Belief) {
        let ([values, ones], level) = (&later.vectors, self.level);
        let slope = |i: usize, j: usize| {
            let [a, b] = [i, j].map(|k| values[k] - level.shift * ones[k]);
            0.5 * (a * b + level.estimated_variance * ones[i] * ones[j] - later.entry(i, j))
        };
        for i in block.states.clone() {
            match moved {
                Move::Apart { gain, drift, .. } => {
                    self.gains[i] += slope(i, i) * gain;
                    self.drifts[i] += slope(i, i) * drift;
                }
                Move::Together { gain, .. } => {
                    let row = block.states.clone().zip(gain[i - block.states.start]);
                    self.gains[i] += row.map(|(j, gain)| slope(i, j) * gain).sum::<f64>();
                }
            }
        }
    }
}

impl Score<'_> {
    /// In the evidence, for a system whose variances and walks are a little different.
    fn change(&self, old: &System, new: &System) -> f64 {
        let of_block = |(before, after): (&Block, &Block)| {
            let quickening = match (&before.motion, &after.motion) {
                (Motion::Walk { scale: before, .. }, Motion::Walk { scale: after, .. }) => {
                    before / after - 1.0
                }
                _ => 0.0,
            };
            let of_state = |i: usize| {
                self.gains[i] * (new.variances[i] - old.variances[i])
                    + self.drifts[i] * old.variances[i] * quickening
            };
            before.states.clone().map(of_state).sum::<f64>()
        };
        old.blocks.iter().zip(&new.blocks).map(of_block).sum()
    }
}
