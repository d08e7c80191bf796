//! A distance under which rows are near if a kernel has them alike.
//!
//! It is found by asking the kernel, so it serves sums, products and kernels of the user's own.

use suffstat_numeric::{parallel, quantile, upper_median};

use crate::{
    Batch, Kernel,
    kernel::{Metric, prior_variance},
    regression::data::Data,
};

/// The rows around which the kernel is asked.
const PROBES: usize = 9;
/// The unit of distance is that to so many neighbours.
const NEIGHBOURS: f64 = 64.0;
/// The most rows that a probe is compared with.
const COMPARED: usize = 1 << 16;
/// The steps along an axis that are tried, as powers of 2 times its range.
const OCTAVES: [i32; 2] = [-30, 10];
/// An axis is left out if all rows lie within this share of the greatest distance along any.
const NEGLIGIBLE: f64 = 1e-2;
/// Label codes are spread by this, so that any two are as far apart as their cap allows.
const CODE_SPREAD: f64 = 1e9;

#[derive(Clone, Debug)]
pub(in crate::regression) struct Space {
    pub(super) rulers: Vec<Ruler>,
    /// Half the variance of the difference between a row and the farthest of its neighbours, without noise.
    pub(in crate::regression) semivariance: f64,
}

/// How one axis counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruler {
    axis: usize,
    origin: f64,
    per_unit: f64,
    /// The distance between any two labels; infinite for a number.
    cap: f64,
    /// The distance between the outermost rows.
    pub(super) extent: f64,
}

fn semivariance(kernel: &impl Kernel, a: &[f64], b: &[f64]) -> f64 {
    let mut between = [0.0];
    kernel.row(a, Batch::of(b.len(), b), &mut between);
    prior_variance(kernel, a).midpoint(prior_variance(kernel, b)) - between[0]
}

impl Space {
    pub(in crate::regression) fn of(data: &Data, kernel: &impl Kernel) -> Self {
        let count = data.count();
        let probes: Vec<&[f64]> =
            (0..PROBES).map(|probe| data.point((2 * probe + 1) * count / (2 * PROBES))).collect();
        let others = data.subset(&super::shuffled(count, COMPARED));
        let variances =
            parallel::tabulate(others.count(), |row| prior_variance(kernel, others.point(row)));
        let reached = parallel::tasks(&probes, |_, probe| {
            let (mut row, own) = (vec![0.0; others.count()], prior_variance(kernel, probe));
            kernel.row(probe, others.batch(), &mut row);
            let apart =
                row.iter().zip(&variances).map(|(between, other)| own.midpoint(*other) - between);
            let apart = apart.filter(|&apart| apart > 1e-13 * own);
            let share = (NEIGHBOURS / count as f64).clamp(4.0 / COMPARED as f64, 0.5);
            // Where even neighbours are strangers, the unit is the distance at which they half are.
            let [near, usual] = [share, 0.5].map(|share| quantile(apart.clone(), share));
            near.min(0.5 * usual)
        });
        let level = upper_median(reached);
        let mut rulers: Vec<Ruler> = (0..data.dimension)
            .filter_map(|axis| Ruler::of(data, kernel, axis, &probes, level))
            .collect();
        let widest = rulers.iter().map(|ruler| ruler.extent).fold(0.0, f64::max).min(1.0);
        rulers.retain(|ruler| ruler.extent > NEGLIGIBLE * widest);
        if rulers.is_empty() {
            rulers.push(Ruler {
                axis: 0,
                origin: 0.0,
                per_unit: 0.0,
                cap: f64::INFINITY,
                extent: 0.0,
            });
        }
        Self { rulers, semivariance: level }
    }

    pub(in crate::regression) fn width(&self) -> usize {
        self.rulers.len()
    }

    pub(super) fn place(&self, point: &[f64]) -> impl Iterator<Item = f64> {
        self.rulers.iter().map(|ruler| (point[ruler.axis] - ruler.origin) * ruler.per_unit)
    }

    pub(super) fn caps(&self) -> Vec<f64> {
        self.rulers.iter().map(|ruler| ruler.cap).collect()
    }
}

impl Ruler {
    pub(super) fn is_label(&self) -> bool {
        self.cap.is_finite()
    }

    /// Its unit is the step over which the semivariance reaches `level`. `None` if the rows do not differ along it.
    fn of(
        data: &Data,
        kernel: &impl Kernel,
        axis: usize,
        probes: &[&[f64]],
        level: f64,
    ) -> Option<Self> {
        let along = data.axis(axis).iter();
        let [low, high] =
            along.fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)]);
        let range = Some(high - low).filter(|&range| range > 0.0 && level > 0.0)?;
        let rise = |step: f64| {
            let rises = probes.iter().map(|&probe| {
                let mut moved = probe.to_vec();
                moved[axis] += if probe[axis] < low.midpoint(high) { step } else { -step };
                semivariance(kernel, probe, &moved) / level
            });
            upper_median(rises)
        };
        let is_label = kernel.built_in().is_some_and(|kernel| {
            let mut spans = kernel.factors().flat_map(|factor| &factor.spans);
            spans.any(|span| span.axis == axis && span.metric == Metric::Label)
        });
        if is_label {
            let cap = rise(range).max(0.0);
            let cap = cap.max(cap.sqrt());
            return Some(Self { axis, origin: low, per_unit: CODE_SPREAD * cap, cap, extent: cap });
        }
        let mut steps = (4 * OCTAVES[0]..4 * OCTAVES[1])
            .map(|quarter| range * (f64::from(quarter) / 4.0).exp2());
        let unit = steps.find(|&step| rise(step) >= 1.0)?;
        Some(Self {
            axis,
            origin: low,
            per_unit: unit.recip(),
            cap: f64::INFINITY,
            extent: range / unit,
        })
    }
}
