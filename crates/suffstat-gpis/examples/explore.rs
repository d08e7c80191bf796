//! Explores a simulated pebble by touch, choosing each next contact.
//!
//! With no arguments it prints the error as it goes. With `SHAPES SEEDS` it counts, for that many pebbles
//! and runs on each, the chosen touches that reach the error of 200 random ones.

mod pebble;

use pebble::Pebble;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use suffstat_gpis::{Contact, Surface};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RANDOM_TOUCHES: usize = 200;
/// The first round is random. After each, the error is measured.
const ROUND: usize = 10;

/// The probe's noise is stated, for random and chosen touches alike. Chosen ones have no close pairs
/// that would reveal it, so its estimate falls to nothing and the surface follows every error.
fn fit(contacts: &[Contact<3>]) -> Result<Surface<3>> {
    Ok(Surface::builder().contacts(contacts).noise_std(pebble::NOISE_STD).fit()?)
}

struct Trial {
    pebble: Pebble,
    /// Points of the true surface, spread evenly by area.
    truth: Vec<[f64; 3]>,
    rng: Pcg64,
}

impl Trial {
    fn new(shape: u64, seed: u64) -> Self {
        let (pebble, mut rng) = (Pebble::new(shape), Pcg64::seed_from_u64(shape << 32 | seed));
        let truth = (0..1000).map(|_| pebble.random_point(&mut rng)).collect();
        Self { pebble, truth, rng }
    }

    /// The root mean square distance from the true surface to the fitted one, in millimetres.
    fn error(&self, surface: &Surface<3>) -> Result<f64> {
        let distances = surface.distance_all(&self.truth)?.into_iter();
        let squares: Option<f64> = distances.map(|found| Some(found?.signed.powi(2))).sum();
        Ok((squares.ok_or("there is no surface")? / self.truth.len() as f64).sqrt())
    }

    fn random_touches(&mut self, count: usize) -> Vec<Contact<3>> {
        (0..count).map(|_| self.pebble.touch_at_random(&mut self.rng)).collect()
    }

    fn random_error(&mut self) -> Result<f64> {
        let contacts = self.random_touches(RANDOM_TOUCHES);
        self.error(&fit(&contacts)?)
    }

    /// Touches until the error is at most `goal`, and says how many touches that took.
    fn explore(&mut self, goal: f64, watch: impl Fn(usize, f64)) -> Result<usize> {
        let mut contacts = self.random_touches(ROUND);
        loop {
            let mut surface = fit(&contacts)?;
            let error = self.error(&surface)?;
            watch(contacts.len(), error);
            if error <= goal {
                return Ok(contacts.len());
            }
            for _ in 0..ROUND {
                let next = surface.suggest(1)?.pop().ok_or("there is nothing to touch")?;
                let contact = self.pebble.touch(next.point, &mut self.rng);
                contacts.push(contact);
                surface = fit(&contacts)?;
            }
        }
    }
}

fn demonstrate() -> Result<()> {
    let mut trial = Trial::new(0, 0);
    let goal = trial.random_error()?;
    println!("{RANDOM_TOUCHES} random touches of a simulated pebble: error {goal:.3} mm");
    trial
        .explore(goal, |count, error| println!("{count:3} chosen touches: error {error:.3} mm"))?;
    Ok(())
}

fn compare(shapes: u64, seeds: u64) -> Result<()> {
    println!("shape  seed  error of {RANDOM_TOUCHES} random (mm)  chosen touches to match");
    let mut total = 0;
    for shape in 0..shapes {
        for seed in 0..seeds {
            let mut trial = Trial::new(shape, seed);
            let goal = trial.random_error()?;
            let count = trial.explore(goal, |_, _| ())?;
            println!("{shape:5}  {seed:4}  {goal:24.3}  {count:23}");
            total += count;
        }
    }
    println!("{:.1} on average, in rounds of {ROUND}", total as f64 / (shapes * seeds) as f64);
    Ok(())
}

fn main() -> Result<()> {
    let arguments = std::env::args().skip(1).map(|text| text.parse().ok());
    match arguments.collect::<Vec<_>>()[..] {
        [] => demonstrate(),
        [Some(shapes @ 1..), Some(seeds @ 1..)] => compare(shapes, seeds),
        _ => Err("usage: explore [SHAPES SEEDS]".into()),
    }
}
