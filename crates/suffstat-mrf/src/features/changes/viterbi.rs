//! The cheapest history under a given noise, by Viterbi's search with one filter for each survivor.
//!
//! Before each sample, the cheapest history so far suffers each kind of shock. Histories whose last cuts are of
//! one kind, and close together for their age, then compete. That leaves a number that grows as the logarithm of
//! a segment's length, so the search is not exact.

use suffstat_info::{ModelError, Observer};

use super::{
    bank::Bank,
    filter::{Filter, Setting, Shock},
    history::{Cut, History},
};

/// The samples between two rounds of competition.
const ROUND: usize = 8;
/// A history is dropped once it trails by a cut's price and so many nats.
const HOPELESS: f64 = 20.0;
/// The samples between two calls of the observer.
const WATCHED: usize = 1 << 16;

/// How a history ends: its last cut, after the history of an earlier link.
///
/// The first two links have no cut, and stand for a level start and a sloped one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Link {
    cut: Option<Cut>,
    before: usize,
}

/// What a cut costs, in nats.
pub(super) struct Prices<'a> {
    pub(super) anywhere: f64,
    /// The ascending samples whose places need no naming, and the price at those.
    pub(super) known: &'a [usize],
    pub(super) at_known: f64,
}

pub(super) fn cheapest(
    setting: &Setting<'_>,
    prices: &Prices<'_>,
    observer: &Observer,
) -> Result<History, ModelError> {
    let (series, mut motion) = (setting.series, setting.noise.motion(1.0));
    let mut links: Vec<Link> = (0..2).map(|before| Link { cut: None, before }).collect();
    let (mut survivors, mut bank) = (links.clone(), Bank::default());
    [false, true].into_iter().for_each(|is_sloped| bank.push(Filter::start(setting, is_sloped)));
    let (mut best, mut best_link) = (bank.get(0), 0);
    let mut known = prices.known.iter().peekable();
    for (sample, &value) in series.values.iter().enumerate() {
        if sample % WATCHED == WATCHED - 1 {
            observer.report("finding changes", sample as f64 / series.count() as f64)?;
        }
        motion = setting.motion_to(sample, motion);
        bank.advance(&motion);
        best.advance(&motion);
        best.cost += known.next_if_eq(&&sample).map_or(prices.anywhere, |_| prices.at_known);
        // One sample is no segment.
        if sample > 1 {
            for shock in Shock::ALL {
                bank.push(best.shocked(shock, setting, sample));
                survivors.push(Link { cut: Some(Cut { sample, shock }), before: best_link });
            }
        }
        let leader = bank.read(setting, value);
        best = bank.get(leader);
        if survivors[leader].cut.is_none() {
            best_link = survivors[leader].before;
        } else if survivors[leader] != links[best_link] {
            best_link = links.len();
            links.push(survivors[leader]);
        }
        if sample % ROUND == 0 {
            let kept = winners(&survivors, &bank, sample, best.cost + prices.anywhere + HOPELESS);
            survivors = kept.iter().map(|&place| survivors[place]).collect();
            bank.keep(&kept);
        }
    }
    let mut cuts = Vec::new();
    while let Link { cut: Some(cut), before } = links[best_link] {
        cuts.push(cut);
        best_link = before;
    }
    cuts.reverse();
    Ok(History { is_sloped: best_link == 1, cuts })
}

/// Of the histories whose last cuts are of one kind and in one block, the cheapest. A block is about as long as
/// it is old.
fn winners(survivors: &[Link], bank: &Bank, now: usize, limit: f64) -> Vec<usize> {
    let mut is_kept: Vec<bool> =
        (0..survivors.len()).map(|place| bank.cost(place) <= limit || limit.is_nan()).collect();
    let mut holders = [None::<(usize, usize)>; Shock::ALL.len()];
    for (place, survivor) in survivors.iter().enumerate() {
        let Some(Cut { sample, shock }) = survivor.cut.filter(|_| is_kept[place]) else { continue };
        let block = (now - sample).max(1).ilog2();
        let holder = &mut holders[shock as usize];
        match holder.filter(|(_, start)| start >> block == sample >> block) {
            Some((rival, _)) if bank.cost(rival) <= bank.cost(place) => is_kept[place] = false,
            rival => {
                rival.into_iter().for_each(|(rival, _)| is_kept[rival] = false);
                *holder = Some((place, sample));
            }
        }
    }
    (0..survivors.len()).filter(|&place| is_kept[place]).collect()
}
