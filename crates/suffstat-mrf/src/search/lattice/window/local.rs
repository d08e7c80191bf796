//! The search in one window.
//!
//! Release the core's kept pixels, and let r be the data less the field that is left. With Φ the
//! field's response to a unit source at each core pixel, G its part in the core, H = Φᵀ W Φ and b = Φᵀ W r,
//! each objective is a form that [`Swept`] follows:
//!
//! | Objective | Matrix | Right-hand side | It falls by |
//! |---|---|---|---|
//! | loss | G + noise | r | ½ q + ½ log det, less the misfits given all the data |
//! | squared error | G + t H | r + t b | dq/dt |
//! | with refitted values | H | b | q |

use faer::Mat;
use suffstat_info::{Accuracy, Cost, Flip, ModelError, Scope, Search};

use super::{
    green::Green,
    priced::Priced,
    state::{LatticeState, Objective},
    swept::Swept,
};
use crate::{
    data::{Grid, Rect},
    model::interpolation::PIN,
    numeric::Dual,
};

/// Hands the window to `visit`, and returns the pixels that it left flipped.
pub(super) fn search(
    state: &LatticeState<'_>,
    core: &Rect,
    region: &Rect,
    visit: impl FnOnce(&mut dyn Search) -> Result<(), ModelError>,
) -> Result<Vec<usize>, ModelError> {
    let Some(response) = Response::new(state, core, region) else { return Ok(Vec::new()) };
    let Response { pixels, green, gram, gaps, overlaps } = &response;
    let size = pixels.len();
    match state.objective {
        Objective::Loss { precisions, .. } => {
            let mut matrix = green.clone();
            (0..size).for_each(|i| matrix[i * size + i] += precisions[pixels[i]].recip());
            Window::run(state, pixels, Swept::new(matrix, gaps.clone()), visit)
        }
        Objective::RefittedError { .. } => {
            Window::run(state, pixels, Swept::new(gram.clone(), overlaps.clone()), visit)
        }
        Objective::Error { .. } => {
            let dual = |(values, slopes): (&Vec<f64>, &Vec<f64>)| -> Vec<Dual> {
                values.iter().zip(slopes).map(|(&value, &slope)| Dual { value, slope }).collect()
            };
            let right_hand_sides = gaps.iter().zip(overlaps).map(dual).collect();
            Window::run(state, pixels, Swept::new(dual((green, gram)), right_hand_sides), visit)
        }
    }
}

struct Response {
    /// The core's valid pixels.
    pixels: Vec<usize>,
    /// G and H, row by row. The loss needs no H.
    green: Vec<f64>,
    gram: Vec<f64>,
    /// r and b, for each channel.
    gaps: Vec<Vec<f64>>,
    overlaps: Vec<Vec<f64>>,
}

impl Response {
    /// `None` if the core has no valid pixel, or the region is numerically singular.
    fn new(state: &LatticeState<'_>, core: &Rect, region: &Rect) -> Option<Self> {
        let (data, inner) = (state.data, core.within(region));
        let valid = core.pixels(data.grid.width()).zip(inner.pixels(region.width()));
        let (pixels, places): (Vec<usize>, Vec<usize>) =
            valid.filter(|&(pixel, _)| data.observed[pixel]).unzip();
        let size = Some(pixels.len()).filter(|&size| size > 0)?;

        let precision = |pixel: usize| match state.objective {
            _ if !state.kept[pixel] => 0.0,
            Objective::Loss { precisions, .. } => precisions[pixel],
            _ => PIN,
        };
        let mut diagonal: Vec<f64> = region.pixels(data.grid.width()).map(precision).collect();
        places.iter().for_each(|&place| diagonal[place] = 0.0);
        let shape = Grid::part(region.width(), region.height());
        let solver = Green::new(region.cut(state.couplings, &shape, &mut diagonal), &diagonal)?;

        let mut responses = Mat::zeros(size, region.area());
        places.iter().enumerate().for_each(|(i, &place)| responses[(i, place)] = 1.0);
        let in_core = |responses: &Mat<f64>| -> Vec<f64> {
            let columns: Vec<_> = places.iter().map(|&at| responses.col_as_slice(at)).collect();
            columns.concat()
        };
        let is_loss = matches!(state.objective, Objective::Loss { .. });
        solver.solve(responses.as_mut(), inner.rows.start, usize::from(is_loss) * inner.rows.start);
        let green = in_core(&responses);

        let (count, sources) = (data.sample_count(), core_sources(state, &pixels));
        let mut gaps: Vec<Vec<f64>> = (state.residuals.chunks_exact(count))
            .map(|residuals| pixels.iter().map(|&pixel| -residuals[pixel]).collect())
            .collect();
        add_sources(&mut gaps, &green, &sources);
        if is_loss {
            return Some(Self { pixels, green, gram: Vec::new(), gaps, overlaps: Vec::new() });
        }

        let mut overlaps = vec![vec![0.0; size]; data.channel_count()];
        for (place, pixel) in region.pixels(data.grid.width()).enumerate() {
            let response = responses.col_as_slice_mut(place);
            if !data.observed[pixel] {
                response.fill(0.0);
            }
            for (overlaps, residuals) in overlaps.iter_mut().zip(state.residuals.chunks(count)) {
                add(overlaps, -residuals[pixel], response);
            }
        }
        solver.solve(responses.as_mut(), 0, inner.rows.start);
        let gram = in_core(&responses);
        add_sources(&mut overlaps, &gram, &sources);
        Some(Self { pixels, green, gram, gaps, overlaps })
    }
}

fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

/// For each channel, the point source at each of these pixels that gives the current field.
fn core_sources(state: &LatticeState<'_>, pixels: &[usize]) -> Vec<Vec<f64>> {
    let channels = state.data.channels().zip(state.residuals.chunks(state.data.sample_count()));
    let of_channel = |(y, d): (&[f64], &[f64])| {
        let source = |&i: &usize| match state.kept[i] {
            true => (state.couplings.around(i))
                .map(|(j, strength)| strength * ((y[i] - y[j]) + (d[i] - d[j])))
                .sum(),
            false => 0.0,
        };
        pixels.iter().map(source).collect()
    };
    channels.map(of_channel).collect()
}

/// Adds `matrix` times each channel's sources to its right-hand side.
fn add_sources(right_hand_sides: &mut [Vec<f64>], matrix: &[f64], sources: &[Vec<f64>]) {
    for (sums, sources) in right_hand_sides.iter_mut().zip(sources) {
        let terms = sources.iter().zip(matrix.chunks_exact(sources.len()));
        terms
            .filter(|(source, _)| **source != 0.0)
            .for_each(|(&source, row)| add(sums, source, row));
    }
}

/// Its samples are the core's valid pixels, and its cost counts from the subset that it began with.
struct Window<'a, N> {
    objective: Objective<'a>,
    pixels: &'a [usize],
    swept: Swept<N>,
    is_kept: Vec<bool>,
    cost: f64,
}

impl<'a, N: Priced> Window<'a, N> {
    fn run(
        state: &LatticeState<'a>,
        pixels: &'a [usize],
        mut swept: Swept<N>,
        visit: impl FnOnce(&mut dyn Search) -> Result<(), ModelError>,
    ) -> Result<Vec<usize>, ModelError> {
        let is_kept: Vec<bool> = pixels.iter().map(|&pixel| state.kept[pixel]).collect();
        (0..pixels.len()).filter(|&i| is_kept[i]).for_each(|i| swept.flip(i));
        let mut window = Self { objective: state.objective, pixels, swept, is_kept, cost: 0.0 };
        visit(&mut window)?;
        let states = pixels.iter().zip(window.is_kept);
        Ok(states.filter(|&(&pixel, kept)| kept != state.kept[pixel]).map(|(&i, _)| i).collect())
    }

    #[inline]
    fn price(&self, sample: usize) -> f64 {
        let sign = if self.is_kept[sample] { -1.0 } else { 1.0 };
        let (gain, pivot) = (self.swept.gain(sample), sign * self.swept.diagonal[sample].value());
        match self.objective {
            // Only rounding gives a pivot the wrong sign.
            _ if pivot <= 0.0 => f64::INFINITY,
            Objective::Error { scale } | Objective::RefittedError { scale } => -scale * gain,
            Objective::Loss { precisions, full_misfits } => {
                let (pixel, channels) = (self.pixels[sample], self.swept.channel_count() as f64);
                let precision = precisions[pixel];
                let volume = if sign > 0.0 { pivot * precision } else { pivot / precision };
                sign * full_misfits[pixel] - 0.5 * (gain + channels * volume.ln())
            }
        }
    }
}

impl<N: Priced> Search for Window<'_, N> {
    fn sample_count(&self) -> usize {
        self.pixels.len()
    }

    fn kept(&self) -> Vec<usize> {
        let mut kept = self.swept.members.clone();
        kept.sort_unstable();
        kept
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        Ok(Cost::new(self.cost, Accuracy::Approximate))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let samples =
            (0..self.pixels.len()).filter(|&i| self.is_kept[i] == (scope == Scope::Drops));
        flips.extend(samples.map(|sample| Flip { sample, price: self.price(sample) }));
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        let count = self.pixels.len();
        for &sample in samples {
            if sample >= count {
                return Err(ModelError::NoSuchSample { sample, count });
            }
            self.cost += self.price(sample);
            self.swept.flip(sample);
            self.is_kept[sample] ^= true;
        }
        Ok(())
    }

    fn flips_are_local(&self) -> bool {
        true
    }
}
