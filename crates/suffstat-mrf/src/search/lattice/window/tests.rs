use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat_info::{Loss, Model, Scope};

use super::{
    local,
    state::{LatticeState, Objective},
};
use crate::{
    data::{Couplings, Rect, Samples},
    model::{gaussian::GaussianField, interpolation::Target},
    numeric::UNWATCHED,
};

const WIDTH: usize = 9;
const HEIGHT: usize = 8;
const WHOLE: Rect = Rect { rows: 0..HEIGHT, columns: 0..WIDTH };

/// With the whole lattice as its margin, a window must follow the exact cost through any flips.
fn check(state: &LatticeState<'_>, core: &Rect, rng: &mut Pcg64, exact: impl Fn(&[bool]) -> f64) {
    let mut claimed = 0.0;

    let flipped = local::search(state, core, &WHOLE, |window| {
        for step in 0..20 {
            let mut flips = Vec::new();
            window.prices([Scope::Adds, Scope::Drops][step % 2], &mut flips)?;
            let flip = flips[rng.random_range(0..flips.len())];
            window.flip(&[flip.sample])?;
            claimed += flip.price;
        }
        Ok(())
    });
    let mut kept = state.kept.to_vec();
    flipped.unwrap().into_iter().for_each(|pixel| kept[pixel] ^= true);
    let change = exact(&kept) - exact(state.kept);
    assert!((claimed - change).abs() < 1e-5 * (1.0 + change.abs()), "{claimed} against {change}");
}

proptest! {
    #![proptest_config(suffstat_testkit::config(12))]

    #[test]
    fn windows_price_as_the_lattice_does(channels in 1..3usize, seed: u64) {
        let mut rng = Pcg64::seed_from_u64(seed);
        let count = WIDTH * HEIGHT;
        let mut values: Vec<f64> = (0..count * channels).map(|_| rng.random_range(0.0..4.0)).collect();
        values[3 * WIDTH + 3..][..channels].fill(f64::NAN);
        let field = GaussianField::new(&Samples::image(WIDTH, HEIGHT, channels, values).unwrap()).unwrap();
        let (data, core) = (&field.0.data, Rect { rows: 2..7, columns: 1..6 });
        let kept: Vec<bool> = (0..count).map(|i| i == 0 || data.observed[i] && rng.random_bool(0.2)).collect();
        let weights = |kept: &[bool]| kept.iter().map(|&kept| f64::from(kept)).collect::<Vec<_>>();

        let loss = Loss::new(&field).unwrap();
        let residuals = &field.condition(&weights(&kept)).unwrap().groups[0].mode.residuals;
        let objective = Objective::Loss { precisions: &field.0.precisions, full_misfits: loss.full_misfits() };
        let state = LatticeState { data, couplings: &field.0.couplings, kept: &kept, residuals, objective };
        check(&state, &core, &mut rng, |kept| loss.of_weights(&weights(kept)).unwrap().value);

        let couplings = Couplings::new(&data.grid, |_| rng.random_range(0.1..1.0));
        let target = Target { masses: Vec::new(), data: data.clone(), couplings: couplings.clone(), refits_values: false, error_scale: 1.0 };
        let fit = |kept: &[bool]| target.residuals(kept, &[], 1e-14, UNWATCHED).unwrap();
        let valid = || data.observed.iter().cycle();
        let error = |residuals: Vec<f64>| residuals.iter().zip(valid()).map(|(d, &valid)| d * d * f64::from(valid)).sum::<f64>();
        let state = LatticeState { couplings: &couplings, residuals: &fit(&kept), objective: Objective::Error { scale: 1.0 }, ..state };
        check(&state, &core, &mut rng, |kept| error(fit(kept)));

        // A window refits its core alone, so refitting every value can only do better than it claims.
        let target = Target { refits_values: true, ..target };
        let fit = |kept: &[bool]| target.residuals(kept, &[], 1e-14, UNWATCHED).unwrap();
        let state = LatticeState { residuals: &fit(&kept), objective: Objective::RefittedError { scale: 1.0 }, ..state };
        let mut claimed = 0.0;
        let added = local::search(&state, &core, &WHOLE, |window| {
            let mut flips = Vec::new();
            window.prices(Scope::Adds, &mut flips)?;
            let best = flips.iter().min_by(|a, b| a.price.total_cmp(&b.price)).unwrap();
            claimed = best.price;
            window.flip(&[best.sample])
        });
        let mut more = kept.clone();
        more[added.unwrap()[0]] = true;
        let change = error(fit(&more)) - error(fit(&kept));
        assert!(change <= claimed + 1e-6 && claimed < 0.3 * change, "{claimed} against {change}");
    }
}
