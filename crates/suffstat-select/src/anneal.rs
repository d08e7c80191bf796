//! Exchange for a search whose flips are dear: single swaps in its windows, slowly cooled.
//!
//! While it is warm, a window may also gain or lose samples at a common price, so that they flow to
//! where they are worth most. That price is steered to hold the size of the subset.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat_info::{Flip, ModelError, Scope, Search};

use crate::{batch::rank, budget::Goal, walk::Walk};

/// How often each sample of a window is moved, on average, in one visit.
const MOVES: usize = 8;
/// The first temperature, as a share of the price of a sample.
const WARMTH: f64 = 0.1;
/// The price of a sample starts at this quantile of the prices of dropping one.
const PRICE_QUANTILE: f64 = 0.05;
/// The powers of the subset's size over its goal by which the price changes for good, and for one sweep.
const STEERING: f64 = 2.0;
const DAMPING: f64 = 4.0;
/// The share of the sweeps, at the end, that are cold and keep the size.
const COLD_SHARE: f64 = 0.15;
/// A flip this many temperatures above the cheapest is never drawn.
const HOPELESS: f64 = 12.0;

#[derive(Clone, Copy)]
struct Climate {
    temperature: f64,
    /// What a kept sample must be worth; `None` keeps their number.
    price: Option<f64>,
}

/// Sweeps over the windows, and ends on the result if its exact cost is lower than at the start.
pub(crate) fn anneal(walk: &mut Walk<'_>, sweeps: usize) -> Result<(), ModelError> {
    let mut best = walk.checkpoint()?;
    let size = walk.kept_count;
    let mut price = first_price(walk)?;
    let cold = (COLD_SHARE * sweeps as f64).ceil() as usize;
    let warm = if price > 0.0 { sweeps - cold } else { 0 };
    for sweep in 0..sweeps {
        walk.observer.report("exchanging", sweep as f64 / sweeps as f64)?;
        let climate = if sweep < warm {
            let temperature = WARMTH * price * (1.0 - sweep as f64 / warm as f64);
            let excess = walk.kept_count as f64 / size as f64;
            Climate { temperature, price: Some(price * excess.powf(DAMPING)) }
        } else {
            walk.reach(Goal::Count(size))?;
            Climate { temperature: 0.0, price: None }
        };
        let seed: u64 = walk.rng.random();
        walk.search.visit_windows(walk.sweeps, &|number, window| {
            stir(window, climate, &mut Pcg64::seed_from_u64(seed ^ number))
        })?;
        walk.sweeps += 1;
        walk.kept_count = walk.search.kept().len();
        if walk.kept_count < walk.search.min_kept() {
            return walk.go_to(&best.kept);
        }
        price *= (walk.kept_count as f64 / size as f64).powf(STEERING);
    }
    walk.keep_if_better(&mut best).map(drop)
}

fn first_price(walk: &mut Walk<'_>) -> Result<f64, ModelError> {
    walk.flips.clear();
    walk.search.prices(Scope::Drops, &mut walk.flips)?;
    walk.flips.retain(|flip| flip.price.is_finite());
    walk.flips.sort_unstable_by(|a, b| a.price.total_cmp(&b.price));
    let place = (PRICE_QUANTILE * walk.flips.len() as f64) as usize;
    Ok(walk.flips.get(place).map_or(0.0, |flip| flip.price))
}

/// Takes out a sample at random and puts one back, again and again.
fn stir(window: &mut dyn Search, climate: Climate, rng: &mut Pcg64) -> Result<(), ModelError> {
    let (mut kept, mut flips) = (window.kept(), Vec::new());
    for _ in 0..MOVES * (kept.len() + 1) {
        // One place more than there are samples gives a new one its chance.
        let place = rng.random_range(0..=kept.len());
        let taken = (place < kept.len()).then(|| kept.swap_remove(place));
        if taken.is_none() && climate.price.is_none() {
            continue;
        }
        window.flip(taken.as_slice())?;
        flips.clear();
        window.prices(taken.map_or(Scope::Adds, Scope::AddsNear), &mut flips)?;
        let put = match climate.price {
            Some(price) => draw(&mut flips, -price, climate.temperature, rng),
            None => cheapest(&flips, taken).or(taken),
        };
        window.flip(put.as_slice())?;
        kept.extend(put);
    }
    Ok(())
}

/// A tie goes to the sample that was `taken` out.
pub(crate) fn cheapest(flips: &[Flip], taken: Option<usize>) -> Option<usize> {
    // Four at a time, so that no comparison waits for the last.
    let lesser = |least: f64, price: f64| if price < least { price } else { least };
    let (runs, rest) = flips.as_chunks::<4>();
    let lanes = runs.iter().fold([f64::INFINITY; 4], |least, run| {
        std::array::from_fn(|i| lesser(least[i], run[i].price))
    });
    let least = rest.iter().map(|flip| flip.price).chain(lanes).fold(f64::INFINITY, lesser);
    // No dearer price has the rank of the least.
    let ceiling = least.max(least + 1e-5 * least.abs() + f64::MIN_POSITIVE).min(f64::MAX);
    let mut best = None;
    for flip in flips {
        if flip.price <= ceiling {
            let key = (rank(flip.price), Some(flip.sample) != taken);
            if best.is_none_or(|(least, _)| key < least) {
                best = Some((key, flip.sample));
            }
        }
    }
    best.map(|(_, sample)| sample)
}

/// Draws a flip by its Boltzmann weight, or none, which has the price `none_price`.
fn draw(
    flips: &mut Vec<Flip>,
    none_price: f64,
    temperature: f64,
    rng: &mut Pcg64,
) -> Option<usize> {
    let least = flips.iter().map(|flip| flip.price).fold(none_price, f64::min);
    flips.retain(|flip| flip.price < least + HOPELESS * temperature);
    let weight = |price: f64| ((least - price) / temperature).exp();
    let total = weight(none_price) + flips.iter().map(|flip| weight(flip.price)).sum::<f64>();
    let mut left = total * rng.random::<f64>();
    let drawn = flips.iter().find(|flip| {
        left -= weight(flip.price);
        left < 0.0
    });
    drawn.map(|flip| flip.sample)
}
