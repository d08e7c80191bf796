//! Rigid motions of the plane and of space.

use std::array::from_fn;

use crate::symmetric::Symmetric;
use crate::tuning::{NEGLIGIBLE, ROUNDS, WRITTEN_ROTATION};
use crate::vector::{add_scaled, cross, distance, dot, norm, resized, sub};

/// A small motion: a translation, and then a rotation vector. In 2-D only x, y and the turn about z are used.
pub(crate) type Twist = [f64; 6];

pub(crate) fn twist([x, y, z]: [f64; 3], [a, b, c]: [f64; 3]) -> Twist {
    [x, y, z, a, b, c]
}

/// The translation and the rotation vector.
pub(crate) fn halves([x, y, z, a, b, c]: Twist) -> [[f64; 3]; 2] {
    [[x, y, z], [a, b, c]]
}

/// How fast each entry of a twist moves a point along a direction.
#[inline]
pub(crate) fn leverage<const D: usize>(point: [f64; D], direction: [f64; D]) -> Twist {
    twist(resized(direction), cross(resized(point), resized(direction)))
}

/// A rotation, and then a translation. It takes the points of one frame, such as a sensor's, to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose<const D: usize> {
    rotation: [[f64; D]; D],
    translation: [f64; D],
}

impl<const D: usize> Default for Pose<D> {
    fn default() -> Self {
        Self::shift([0.0; D])
    }
}

impl<const D: usize> Pose<D> {
    /// The entries of a twist that a pose has.
    pub(crate) const FREEDOMS: &[usize] = if D == 2 { &[0, 1, 5] } else { &[0, 1, 2, 3, 4, 5] };

    /// A translation alone.
    pub fn shift(translation: [f64; D]) -> Self {
        Self { rotation: Symmetric::diagonal([1.0; D]).0, translation }
    }

    /// From the rows of a rotation, whose digits may have been rounded. `None` if it scales, shears or mirrors
    /// by more than 1%, or a number is not finite.
    pub fn new(rotation: [[f64; D]; D], translation: [f64; D]) -> Option<Self> {
        let mut pose = Self { rotation, translation };
        // Each of Newton's steps toward the nearest rotation squares the error.
        for _ in 0..ROUNDS {
            let Self { rotation, .. } = pose;
            let twice = pose.after(&pose.inverse()).after(&pose).rotation;
            pose.rotation = from_fn(|i| add_scaled(rotation[i], 0.5, sub(rotation[i], twice[i])));
        }
        let [x, y, z] = pose.resized::<3>().rotation;
        let is_near = (0..D).all(|i| distance(rotation[i], pose.rotation[i]) <= WRITTEN_ROTATION);
        (is_near && (dot(cross(x, y), z) - 1.0).abs() < NEGLIGIBLE && norm(translation).is_finite())
            .then_some(pose)
    }

    /// The rows of its rotation.
    pub fn rotation(&self) -> [[f64; D]; D] {
        self.rotation
    }

    /// Where it takes the origin.
    pub fn translation(&self) -> [f64; D] {
        self.translation
    }

    /// The D + 1 rows of its homogeneous matrix.
    pub fn matrix(&self) -> Vec<Vec<f64>> {
        let rows = (0..D).map(|i| [&self.rotation[i][..], &[self.translation[i]]].concat());
        rows.chain([[&[0.0; D][..], &[1.0]].concat()]).collect()
    }

    /// Where it takes a direction.
    #[inline]
    pub fn rotate(&self, direction: [f64; D]) -> [f64; D] {
        self.rotation.map(|row| dot(row, direction))
    }

    /// The direction that it takes to this one.
    #[inline]
    pub(crate) fn rotate_back(&self, direction: [f64; D]) -> [f64; D] {
        (0..D).fold([0.0; D], |sum, i| add_scaled(sum, direction[i], self.rotation[i]))
    }

    /// Where it takes a point.
    #[inline]
    pub fn apply(&self, point: [f64; D]) -> [f64; D] {
        add_scaled(self.rotate(point), 1.0, self.translation)
    }

    /// The motion that undoes it.
    #[must_use]
    pub fn inverse(&self) -> Self {
        Self {
            rotation: from_fn(|i| self.rotation.map(|row| row[i])),
            translation: self.rotate_back(self.translation).map(|x| -x),
        }
    }

    /// The motion `first`, and then this one: the product of their matrices.
    #[must_use]
    pub fn after(&self, first: &Self) -> Self {
        Self {
            rotation: self.rotation.map(|row| first.rotate_back(row)),
            translation: self.apply(first.translation),
        }
    }

    /// The same motion in space. One of the plane turns about z.
    pub fn spatial(&self) -> Pose<3> {
        self.resized()
    }

    /// The plane is z = 0, and the caller knows that the motion stays in it.
    fn resized<const N: usize>(&self) -> Pose<N> {
        let mut pose = Pose::shift(resized(self.translation));
        (0..D.min(N)).for_each(|i| pose.rotation[i] = resized(self.rotation[i]));
        pose
    }

    /// The rotation that takes the axes to these unit vectors.
    pub(crate) fn of_axes(axes: [[f64; D]; D]) -> Self {
        Self { rotation: axes, translation: [0.0; D] }.inverse()
    }

    /// Where a steady screw motion at this rate leads: the exponential map.
    pub(crate) fn screw(motion: Twist) -> Self {
        let [shift, turn] = halves(motion);
        let angle = norm(turn).max(NEGLIGIBLE);
        let axis = turn.map(|x| x / angle);
        let (sin, versine) = (angle.sin(), 2.0 * (0.5 * angle).sin().powi(2));
        let axes = Symmetric::diagonal([1.0; 3]).0.map(|unit| wound(unit, axis, sin, versine));
        let translation = wound(shift, axis, versine / angle, 1.0 - sin / angle);
        Pose { translation, ..Pose::of_axes(axes) }.resized()
    }

    /// The shortest [`screw`](Self::screw) that leads to it.
    pub(crate) fn twist(&self) -> Twist {
        let spatial = self.resized::<3>();
        let [x, y, z, w] = spatial.quaternion();
        let sine = norm([x, y, z]).max(NEGLIGIBLE);
        let (half, axis) = (sine.atan2(w), [x, y, z].map(|x| x / sine));
        let shift = wound(spatial.translation, axis, -half, 1.0 - half / half.tan());
        twist(shift, axis.map(|x| 2.0 * half * x))
    }

    /// About how far apart it and another put points that lie at this `radius` from the origin.
    pub(crate) fn gap(&self, other: &Self, radius: f64) -> f64 {
        let turn =
            distance::<D>(from_fn(|i| distance(self.rotation[i], other.rotation[i])), [0.0; D]);
        norm([distance(self.translation, other.translation), radius * turn / (D as f64).sqrt()])
    }
}

/// `vector`, plus multiples of its cross product with an axis, taken once and twice.
fn wound(vector: [f64; 3], axis: [f64; 3], once: f64, twice: f64) -> [f64; 3] {
    let across = cross(axis, vector);
    add_scaled(add_scaled(vector, once, across), twice, cross(axis, across))
}

impl Pose<2> {
    /// A turn to the left by `angle`, in radians, and then a translation.
    pub fn planar(translation: [f64; 2], angle: f64) -> Self {
        Self { translation, ..Self::screw(twist([0.0; 3], [0.0, 0.0, angle])) }
    }
}

impl Pose<3> {
    /// From a quaternion x, y, z, w. `None` unless its length is within 1% of 1, and all is finite.
    pub fn of_quaternion(translation: [f64; 3], quaternion: [f64; 4]) -> Option<Self> {
        let length = norm(quaternion);
        let [x, y, z, w] = quaternion.map(|part| part / length);
        let axes = Symmetric::diagonal([1.0; 3]).0.map(|unit| wound(unit, [x, y, z], 2.0 * w, 2.0));
        ((length - 1.0).abs() <= WRITTEN_ROTATION && norm(translation).is_finite())
            .then_some(Self { translation, ..Self::of_axes(axes) })
    }

    /// x, y, z and w, of which w is not negative.
    pub fn quaternion(&self) -> [f64; 4] {
        let [[a, b, c], [d, e, f], [g, h, i]] = self.rotation;
        // Each is the quaternion times four of one of its entries. The longest loses least to rounding.
        let multiples = [
            [1.0 + a - e - i, b + d, c + g, h - f],
            [b + d, 1.0 - a + e - i, f + h, c - g],
            [c + g, f + h, 1.0 - a - e + i, d - b],
            [h - f, c - g, d - b, 1.0 + a + e + i],
        ];
        let longest = (0..4).fold(3, |k, j| if multiples[j][j] > multiples[k][k] { j } else { k });
        let multiple = multiples[longest];
        multiple.map(|part| part / norm(multiple).copysign(multiple[3]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(suffstat_testkit::config(64))]

        #[test]
        fn a_screw_is_many_small_steps_and_each_form_gives_it_back(
            motion in prop::array::uniform6(-1.8..1.8f64),
        ) {
            let (pose, [shift, turn]) = (Pose::<3>::screw(motion), halves(motion));
            let step = |point| add_scaled(point, 1e-5, add_scaled(shift, 1.0, cross(turn, point)));
            let stepped = (0..100_000).fold([1.0, 2.0, 3.0], |point, _| step(point));
            prop_assert!(distance(pose.apply([1.0, 2.0, 3.0]), stepped) < 1e-3);
            prop_assert!(distance(pose.twist(), motion) < 1e-9);
            prop_assert!(pose.after(&pose.inverse()).gap(&Pose::default(), 1.0) < 1e-12);
            let again = Pose::of_quaternion(pose.translation, pose.quaternion());
            prop_assert!(again.is_some_and(|again| again.gap(&pose, 1.0) < 1e-12));
            let rounded = pose.rotation.map(|row| row.map(|x| (1e3 * x).round() / 1e3));
            prop_assert!(Pose::new(rounded, pose.translation).is_some_and(|near| near.gap(&pose, 1.0) < 1e-3));
        }
    }

    #[test]
    fn mirrors_scalings_and_holes_are_no_poses() {
        for rotation in
            [[[1.0, 0.0], [0.0, -1.0]], [[1.1, 0.0], [0.0, 1.1]], [[f64::NAN; 2]; 2], [[0.0; 2]; 2]]
        {
            assert_eq!(Pose::new(rotation, [0.0; 2]), None);
        }
        let quarter = Pose::planar([5.0, 1.0], std::f64::consts::FRAC_PI_2);
        assert!(distance(quarter.apply([1.0, 0.0]), [5.0, 2.0]) < 1e-12);
    }
}
