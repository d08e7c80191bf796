//! From the sample that a model was chosen on to all rows.

use super::{
    comparison::Comparison,
    sample::{Blocks, Effort},
    search::Search,
    starts::Scales,
    student::{Misfits, Tails},
};
use crate::{
    Error,
    regression::{data::Data, process::Kalman},
};

/// A value that a sample missed is wild if it is this many times as far out as those that were believed there.
const FAR_PAST: f64 = 3.0;
/// Gaussian noise must also reach that far in fewer than this share of tables of the size.
const BY_CHANCE: f64 = 0.01;

impl<'a> Search<'a> {
    /// `best` holds the rows `sampled`. A table's parameters are estimated again on the way, from more of them.
    pub(super) fn extend(
        &self,
        best: &mut Comparison<'a>,
        data: &Data,
        mut sampled: Vec<usize>,
    ) -> Result<(), Error> {
        let all = Scales { transform: best.transform, starts: best.starts }.apply(data);
        let (kernel, noise_std) = (best.best.kernel.clone(), best.best.noise_std);
        let is_series =
            Kalman::system(&all, &kernel, best.evidence.noise_variance(&kernel, noise_std))
                .is_some();
        let (is_open, is_dated) = (self.request.is_open(), best.starts.embedding.date().is_some());
        let may_be_wild = is_open && self.request.tails.is_none();
        let believed =
            if may_be_wild && sampled.len() < data.count() { best.wildest() } else { 0.0 };
        if !is_series && data.count() > Effort::QUICK.exact {
            let rows = Effort::FINE.sample(&all, &kernel);
            let sample = all.subset(&rows);
            let blocks = Effort::FINE.for_dates(is_dated).blocks(&sample, &kernel);
            let has_grown = rows.len() > sampled.len();
            best.move_to(sample, blocks, &sampled);
            if has_grown {
                best.settle_inflation();
                if may_be_wild {
                    best.discount_beyond(believed);
                }
            }
            best.refit()?;
            if best.tails == Tails::Student {
                best.conclude_reweighing();
            }
            sampled = rows;
            if sampled.len() == data.count() {
                return Ok(());
            }
        }

        let needs_residuals =
            may_be_wild || best.tails == Tails::Student || !best.noise.law.0.is_empty();
        let blocks = (needs_residuals && !is_series)
            .then(|| Effort::of_all(all.count(), is_dated).blocks(&all, &best.best.kernel));
        best.move_to(all, blocks.flatten(), &sampled);
        if sampled.len() == data.count() || !is_open {
            return Ok(());
        }
        if is_series && self.request.seeks_steps {
            best.find_steps_again();
        }
        if may_be_wild {
            best.discount_beyond(believed);
        }
        Ok(())
    }
}

impl Comparison<'_> {
    fn wildest(&self) -> f64 {
        Misfits::of(&self.evidence, &self.best).and_then(|misfits| misfits.wildest()).unwrap_or(0.0)
    }

    /// A sample may have missed every wild value. One far past those that were `believed` there is not the noise's own tail.
    fn discount_beyond(&mut self, believed: f64) {
        let by_chance = (2.0 * (self.evidence.data.count() as f64 / BY_CHANCE).ln()).sqrt();
        if self.tails == Tails::Gaussian
            && self.wildest() > by_chance.max(FAR_PAST * believed)
            && let Some(mut heavy) = self.discounting(false)
        {
            heavy.settle_inflation();
            let has_won = heavy.has_strays(self);
            self.settle_with(heavy, has_won);
        }
    }

    /// Goes over to `data`, with the parameters held. If those are the rows that it holds, `order` has their places there.
    fn move_to(&mut self, mut data: Data, blocks: Blocks, order: &[usize]) {
        let (held, is_same) = (&self.evidence.data, data.count() == order.len());
        self.unshaped.clone_from(&data.loudness);
        for (place, &row) in order.iter().enumerate().filter(|_| is_same) {
            (data.loudness[row], data.inflation[row]) =
                (held.loudness[place], held.inflation[place]);
        }
        self.evidence = self.evidence.of(data, blocks);
        if !is_same && !self.noise.law.0.is_empty() {
            let cavities = self.evidence.cavities(&self.best).unwrap_or_default();
            let mut levels = self.evidence.data.values.clone();
            levels.iter_mut().zip(cavities).for_each(|(level, cavity)| *level -= cavity.residual);
            self.apply_law(&levels);
        }
        if !is_same
            && self.tails == Tails::Student
            && let Some(heavy) = self.discounting(true)
        {
            self.evidence = heavy.evidence;
        }
    }
}
