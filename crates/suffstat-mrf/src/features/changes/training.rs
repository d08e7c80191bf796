//! The search for the cheapest account: noise and cuts are fitted in turn, from several starts.
//!
//! Each can stand in for the other, so one start would not do. A loose noise hides steps, and a stiff one is
//! content with a staircase.

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    account::{Account, WORTHWHILE},
    noise::{Noise, Part, Tail},
    series::Series,
};

/// The most rounds of cutting and fitting from one start, and the most sweeps over the parameters in one fit.
const ROUNDS: usize = 4;
const SWEEPS: usize = 3;
/// A long series' noise is first fitted to so many runs of so many samples.
const RUNS: usize = 6;
pub(super) const RUN: usize = 512;
/// A cut that gains less than so many times its price may stand for a wander that the excerpt did not show.
const DOUBTFUL: f64 = 6.0;

/// The samples to which a noise is first fitted: all of a short series, and runs spread over a long one.
pub(super) fn excerpted(series: &Series) -> impl Iterator<Item = usize> + Clone + use<> {
    let count = series.count();
    let (runs, length) = if count > RUNS * RUN { (RUNS, RUN) } else { (1, count) };
    let start = move |run: usize| run * (count - length) / (runs - 1).max(1);
    (0..runs).flat_map(move |run| start(run)..start(run) + length)
}

/// The noise that explains most with no cut: a quick measure by which to compare two views of a series.
pub(super) fn uncut(series: &Series) -> Account {
    let series = &series.only(excerpted(series));
    let mut account = Account::blank(Noise::only(Part::White)).scored(series);
    let robust = |part| Noise {
        tail: Tail { weight: 0.2, persists: part != Part::White },
        ..Noise::only(part)
    };
    account.prefer(series, Part::ALL.map(robust));
    fitted(account, series, SWEEPS)
}

/// The cheapest account of the excerpt that is found, given the [`uncut`] one.
pub(super) fn best(
    series: &Series,
    uncut: Account,
    observer: &Observer,
) -> Result<Account, ModelError> {
    let excerpt = series.only(excerpted(series));
    let loose = uncut.noise;
    let mut starts = vec![uncut];
    // The typical move of an exact signal is a step, and says nothing of its noise.
    let white = Noise::only(Part::White);
    let white = white.scaled((excerpt.roughness::<41>(0) / white.roughness()).min(1.0));
    for noise in [
        white,
        Noise::only(Part::Walk),
        Noise { tail: Tail::NORMAL, volatility: 0.0, ..loose },
        Noise { bend: 0.0, ..loose },
        loose.stationary_parts(),
    ] {
        if noise.fresh() > 0.0 && starts.iter().all(|start| start.noise != noise) {
            starts.push(Account::blank(noise));
        }
    }
    let settle = |start: usize| settled(starts[start].clone(), &excerpt, observer);
    Ok(cheapest(parallel::try_tasks(starts.len(), &settle)?))
}

fn cheapest(accounts: Vec<Account>) -> Account {
    let by_cost = |a: &Account, b: &Account| a.score.cost.total_cmp(&b.score.cost);
    accounts.into_iter().min_by(by_cost).expect("there is always a start")
}

/// Cuts and fits in turn, while that pays.
fn settled(
    mut account: Account,
    series: &Series,
    observer: &Observer,
) -> Result<Account, ModelError> {
    for _ in 0..ROUNDS {
        let next = account.recut(series, &[], observer)?;
        if next.history == account.history && account.score.cost.is_finite() {
            break;
        }
        let next = fitted(next, series, SWEEPS);
        if next.score.cost > account.score.cost - WORTHWHILE {
            break;
        }
        account = next;
    }
    Ok(account)
}

/// Takes an excerpt's noise to the whole series, which may show a slower wander or a longer tail.
pub(super) fn extended(
    of_excerpt: Account,
    series: &Series,
    observer: &Observer,
) -> Result<Account, ModelError> {
    if series.count() <= RUNS * RUN {
        return Ok(of_excerpt);
    }
    let noise = of_excerpt.noise;
    let mut starts =
        vec![noise, noise.stationary_parts(), Noise { fading: 0.0, ..noise.stationary_parts() }];
    starts.retain(|start| start.fresh() > 0.8 * noise.fresh());
    starts.dedup();
    let cut = |start: usize| Account::blank(starts[start]).recut(series, &[], observer);
    let first = cheapest(parallel::try_tasks(starts.len(), &cut)?);
    let first = or_curving(first, series, observer)?;

    let (mut doubting, price) = (first.clone(), first.cut_price(series));
    let mut gains = first.history.gains(&first.setting(series)).into_iter();
    doubting.history.cuts.retain(|_| gains.next().is_some_and(|gain| gain > DOUBTFUL * price));
    if doubting.history == first.history && first.score.spikes < 3 {
        return Ok(first);
    }
    let doubting = fitted(doubting.scored(series), series, 1);
    observer.report("finding changes", 0.0)?;
    Ok(cheapest(vec![doubting.recut(series, &[], observer)?, first]))
}

/// A slow curve is straight within each run of an excerpt, and then seems to be made of kinks.
fn or_curving(
    kinked: Account,
    series: &Series,
    observer: &Observer,
) -> Result<Account, ModelError> {
    let mut curving = kinked.clone();
    curving.history.cuts.retain(|cut| !cut.shock.turns());
    if 4 * curving.history.cuts.len() >= 3 * kinked.history.cuts.len() {
        return Ok(kinked);
    }
    let (noise, mut curving) = (kinked.noise, curving.scored(series));
    let shares = Part::Bend.trial_shares(series.times[series.count() - 1]);
    curving
        .prefer(series, shares.iter().map(|share| noise.with(Part::Bend, share * noise.fresh())));
    let curving = fitted(curving, series, 1);
    Ok(cheapest(vec![kinked, curving.recut(series, &[], observer)?]))
}

/// Fits the noise to the cuts, one parameter at a time.
fn fitted(mut account: Account, series: &Series, sweeps: usize) -> Account {
    for _ in 0..sweeps {
        let before = account.score.cost;
        for part in Part::ALL {
            let noise = account.noise;
            let shares = if noise.variance(part) > 0.0 {
                vec![0.0]
            } else {
                part.trial_shares(series.times[series.count() - 1])
            };
            account
                .prefer(series, shares.iter().map(|share| noise.with(part, share * noise.fresh())));
            if account.noise.variance(part) > 0.0 {
                slide(&mut account, series, &|noise, factor| {
                    noise.with(part, factor * noise.variance(part))
                });
            }
        }
        if account.noise.fading > 0.0 {
            // A memory near the length of the series is a walk.
            let longest = 0.5 + 0.1 * series.count() as f64;
            let memory =
                |noise: Noise, factor: f64| (noise.memory * factor.sqrt()).clamp(0.5, longest);
            slide(&mut account, series, &|noise, factor| Noise {
                memory: memory(noise, factor),
                ..noise
            });
        }
        let noise = account.noise;
        account.prefer(series, noise.tail.neighbours().map(|tail| Noise { tail, ..noise }));
        let noise = account.noise;
        account.prefer(series, [0.0, 0.01, 0.05].map(|volatility| Noise { volatility, ..noise }));
        if account.score.cost > before - 1.0 {
            break;
        }
    }
    account
}

/// Moves a parameter by large factors while that pays, and then by small ones.
fn slide(account: &mut Account, series: &Series, moved: &dyn Fn(Noise, f64) -> Noise) {
    for (factor, tries) in [(6.0, 8), (2.0, 2)] {
        for _ in 0..tries {
            let noise = account.noise;
            if !account.prefer(series, [factor, 1.0 / factor].map(|factor| moved(noise, factor))) {
                break;
            }
        }
    }
}
