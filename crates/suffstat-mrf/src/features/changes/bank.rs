//! Many filters that read the same samples, laid out for vector instructions.

use suffstat_numeric::with_simd;

use super::{
    filter::{Filter, Setting},
    noise::Motion,
};

const LANES: usize = 8;

/// Each number of a filter, for several filters.
type Batch = [[f64; LANES]; Filter::SIZE];

#[derive(Default)]
pub(super) struct Bank {
    /// Lanes past the count hold filters that are no longer wanted.
    batches: Vec<Batch>,
    count: usize,
}

#[inline(always)]
fn load(batch: &Batch, lane: usize) -> Filter {
    let mut numbers = [0.0; Filter::SIZE];
    for (number, lanes) in numbers.iter_mut().zip(batch) {
        *number = lanes[lane];
    }
    Filter::from_array(numbers)
}

#[inline(always)]
fn store(batch: &mut Batch, lane: usize, filter: Filter) {
    for (number, lanes) in filter.to_array().into_iter().zip(batch) {
        lanes[lane] = number;
    }
}

impl Bank {
    pub(super) fn get(&self, place: usize) -> Filter {
        load(&self.batches[place / LANES], place % LANES)
    }

    pub(super) fn cost(&self, place: usize) -> f64 {
        self.batches[place / LANES][0][place % LANES]
    }

    pub(super) fn push(&mut self, filter: Filter) {
        if self.count == LANES * self.batches.len() {
            self.batches.push(filter.to_array().map(|number| [number; LANES]));
        }
        store(&mut self.batches[self.count / LANES], self.count % LANES, filter);
        self.count += 1;
    }

    /// Only the filters at these ascending places.
    pub(super) fn keep(&mut self, places: &[usize]) {
        for (to, &from) in places.iter().enumerate().filter(|&(to, &from)| to != from) {
            let filter = self.get(from);
            store(&mut self.batches[to / LANES], to % LANES, filter);
        }
        self.count = places.len();
        self.batches.truncate(self.count.div_ceil(LANES));
    }

    pub(super) fn advance(&mut self, motion: &Motion) {
        self.for_each(
            #[inline(always)]
            |filter| filter.advance(motion),
        );
    }

    /// Gives each filter a value, and the place of the one that is then cheapest.
    pub(super) fn read(&mut self, setting: &Setting<'_>, value: f64) -> usize {
        self.for_each(
            #[inline(always)]
            |filter| _ = filter.read(setting, value),
        );
        let (mut least, mut leader) = (f64::INFINITY, 0);
        for (place, &cost) in
            self.batches.iter().flat_map(|batch| &batch[0]).take(self.count).enumerate()
        {
            if cost < least {
                (least, leader) = (cost, place);
            }
        }
        leader
    }

    #[inline(always)]
    fn for_each(&mut self, change: impl Fn(&mut Filter)) {
        with_simd(
            #[inline(always)]
            || {
                for stored in &mut self.batches {
                    // A copy of its own tells the compiler that no store changes the setting.
                    let mut batch = *stored;
                    for lane in 0..LANES {
                        let mut filter = load(&batch, lane);
                        change(&mut filter);
                        store(&mut batch, lane, filter);
                    }
                    *stored = batch;
                }
            },
        );
    }
}
