//! How the samples between two knots of a chain lie about the chord that joins the knots.
//!
//! A sample has a share s of the way from the first knot to the second, and a height e above the chord.
//! Sums about the chord stay as small as the errors, where running sums of the values would cancel.
//! Every sum is weighted by the samples' masses.
//! Before the first knot the chord is level and s = 1; after the last, s = 0.

/// The sums over the samples strictly between two knots.
#[derive(Clone, Copy, Default)]
pub(super) struct Chord {
    count: f64,
    /// For the weights s.
    rising: Flank,
    /// Σ e.
    heights: f64,
    /// Σ e².
    pub(super) error: f64,
}

/// Sums for weights h that rise from 0 to 1 at a knot.
#[derive(Clone, Copy, Default)]
pub(super) struct Flank {
    /// Σ h.
    sum: f64,
    /// Σ h².
    square: f64,
    /// Σ h e.
    moment: f64,
}

/// A sample's share and height.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) share: f64,
    pub(super) height: f64,
    /// How much its squared error counts.
    pub(super) mass: f64,
}

/// What one more knot, at the apex, could add to a chord.
pub(super) struct Hat {
    pub(super) apex: Point,
    pub(super) sides: [Flank; 2],
}

/// The least squared error of a knot and everything on one side of it, as a function of the shift u
/// of its value: `weight` u² − 2 `moment` u, plus a constant.
#[derive(Clone, Copy)]
pub(super) struct Message {
    weight: f64,
    moment: f64,
}

impl Flank {
    #[inline]
    fn add(&mut self, weight: f64, Point { height, mass, .. }: Point) {
        let weighted = mass * weight;
        self.sum += weighted;
        self.square += weighted * weight;
        self.moment += weighted * height;
    }

    #[inline(always)]
    pub(super) fn scaled(self, by: f64) -> Self {
        Self { sum: by * self.sum, square: by * by * self.square, moment: by * self.moment }
    }

    /// Σ h (1 − h).
    fn overlap(self) -> f64 {
        self.sum - self.square
    }
}

/// A [`Flank`] for each sample of a gap, with each of its sums in a list of its own.
#[derive(Default)]
pub(super) struct Flanks([Vec<f64>; 3]);

impl Flanks {
    /// Gives each sample the flank of itself alone, with some weight.
    #[inline(always)]
    pub(super) fn set(&mut self, samples: impl ExactSizeIterator<Item = (f64, Point)>) {
        self.0.iter_mut().for_each(|list| list.resize(samples.len(), 0.0));
        let [sums, squares, moments] = &mut self.0;
        for (((sum, square), moment), (weight, point)) in
            sums.iter_mut().zip(squares).zip(moments).zip(samples)
        {
            let weighted = point.mass * weight;
            (*sum, *square, *moment) = (weighted, weighted * weight, weighted * point.height);
        }
    }

    /// Replaces each on the `left` by the sum of those before it, and each on the `right` by the sum of those after.
    #[inline(always)]
    pub(super) fn accumulate(left: &mut Self, right: &mut Self) {
        for (left, right) in left.0.iter_mut().zip(&mut right.0) {
            let (mut before, mut after) = (0.0, 0.0);
            for (left, right) in left.iter_mut().zip(right.iter_mut().rev()) {
                (*left, before, *right, after) = (before, before + *left, after, after + *right);
            }
        }
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = Flank> {
        let [sums, squares, moments] = &self.0;
        sums.iter().zip(squares).zip(moments).map(|((&sum, &square), &moment)| Flank {
            sum,
            square,
            moment,
        })
    }
}

impl Chord {
    #[inline]
    pub(super) fn add(&mut self, point: Point) {
        self.count += point.mass;
        self.rising.add(point.share, point);
        self.heights += point.mass * point.height;
        self.error += point.mass * point.height * point.height;
    }

    /// The flanks of the first knot and of the second.
    #[inline(always)]
    pub(super) fn flanks(&self) -> [Flank; 2] {
        let Flank { sum, square, moment } = self.rising;
        let falling = Flank {
            sum: self.count - sum,
            square: self.count - 2.0 * sum + square,
            moment: self.heights - moment,
        };
        [falling, self.rising]
    }

    /// Adds the samples of a shorter chord, whose ends lie at these points.
    #[inline]
    fn absorb(&mut self, part: &Self, [from, to]: [Point; 2]) {
        let (run, rise) = (to.share - from.share, to.height - from.height);
        let Flank { sum, square, moment } = part.rising;
        let (shares, heights) = (
            part.count * from.share + run * sum,
            part.heights + part.count * from.height + rise * sum,
        );
        let moments = moment + from.height * sum + rise * square;
        self.count += part.count;
        self.rising.sum += shares;
        self.rising.square += from.share * (shares + run * sum) + run * run * square;
        self.rising.moment += from.share * heights + run * moments;
        self.heights += heights;
        self.error +=
            part.error + from.height * (part.heights + heights) + rise * (moment + moments);
    }

    /// The chord that is left when the knot between two is dropped.
    #[inline]
    pub(super) fn merge([before, after]: [&Self; 2], apex: Point) -> Self {
        let mut merged = Self::default();
        merged.absorb(before, [Point { share: 0.0, height: 0.0, ..apex }, apex]);
        merged.absorb(after, [apex, Point { share: 1.0, height: 0.0, ..apex }]);
        merged.add(apex);
        merged
    }
}

impl Message {
    /// From a knot with nothing beyond it.
    pub(super) const ALONE: Self = Self { weight: 1.0, moment: 0.0 };

    /// The message at the far knot of a chord, and the error that freeing this knot saves.
    #[inline]
    pub(super) fn across(self, near: Flank, far: Flank, far_mass: f64) -> (Self, f64) {
        let (weight, moment) = (self.weight + near.square, self.moment + near.moment);
        let multiplier = far.overlap() / weight;
        let message = Self {
            weight: far_mass + far.square - multiplier * far.overlap(),
            moment: far.moment - multiplier * moment,
        };
        (message, moment * moment / weight)
    }
}

impl Hat {
    /// The hat function of a knot, over the chord that would be left without it.
    #[inline]
    pub(super) fn between([before, after]: [&Chord; 2], apex: Point) -> Self {
        let lifted =
            |side: Flank| Flank { moment: side.moment + apex.height * side.square, ..side };
        Self { apex, sides: [lifted(before.flanks()[1]), lifted(after.flanks()[0])] }
    }

    #[inline(always)]
    fn whole(&self) -> Flank {
        let [left, right] = self.sides;
        Flank {
            sum: left.sum + right.sum + self.apex.mass,
            square: left.square + right.square + self.apex.mass,
            moment: left.moment + right.moment + self.apex.mass * self.apex.height,
        }
    }

    /// The squared error that the knot saves if every knot keeps its measured value.
    #[inline(always)]
    pub(super) fn measured_gain(&self) -> f64 {
        let whole = self.whole();
        self.apex.height * (2.0 * whole.moment - self.apex.height * whole.square)
    }

    /// The same if all values are refitted, given the messages at the ends of the chord.
    #[inline(always)]
    pub(super) fn refitted_gain(&self, chord: &Chord, [first, second]: [Message; 2]) -> f64 {
        let ([falling, rising], whole) = (chord.flanks(), self.whole());
        let (a, b, c) =
            (first.weight + falling.square, second.weight + rising.square, rising.overlap());
        let ([left, right], share) = (self.sides, self.apex.share);
        let with_second =
            share * left.square + self.apex.mass * share + right.sum - (1.0 - share) * right.square;
        let with_first = whole.sum - with_second;
        // The part of the hat function that moving the two ends could give.
        let shrink = (a * b - c * c).recip();
        let mimic = [
            (b * with_first - c * with_second) * shrink,
            (a * with_second - c * with_first) * shrink,
        ];
        let slope = whole.moment
            - mimic[0] * (first.moment + falling.moment)
            - mimic[1] * (second.moment + rising.moment);
        slope * slope / (whole.square - mimic[0] * with_first - mimic[1] * with_second)
    }
}
