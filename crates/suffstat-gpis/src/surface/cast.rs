//! Where a ray first meets a surface.

use super::{Form, Surface, distance::Foot, site::check_point, skin::Skin};
use crate::{
    Error, error,
    vector::{add_scaled, dot, norm, unit},
};

/// The longest and the shortest step along a ray, in radii of the index's discs.
const LONGEST_STEP: f64 = 0.5;
const SHORTEST_STEP: f64 = 1.0 / 32.0;
/// These narrow a step to about 10⁻⁸ of the domain.
const BISECTIONS: usize = 20;

/// Where a ray meets a surface, in the units of the coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<const D: usize> {
    /// The distance from the ray's origin.
    pub range: f64,
    /// Its standard deviation, to first order: the surface's, over the cosine of the angle of incidence.
    /// It does not allow for the ray passing an edge, or meeting something in unseen space on its way.
    pub std: f64,
    /// The point met.
    pub point: [f64; D],
    /// The outward unit normal there. It points along the ray if the ray came from inside.
    pub normal: [f64; D],
}

impl<const D: usize> Surface<D> {
    /// Where a ray first crosses the surface, from either side, or `None` if it meets nothing.
    ///
    /// The direction may have any length. The surface is the one that [`distance`](Self::distance)
    /// measures to, as far as a [whole mesh](Surface::whole_mesh) follows it.
    ///
    /// # Errors
    /// An origin or a direction that is not finite, or a direction of no length.
    pub fn cast(&self, origin: [f64; D], direction: [f64; D]) -> Result<Option<Hit<D>>, Error> {
        let mut hit = [None];
        self.cast_into(&[origin], &[direction], &mut hit).map(|()| hit[0])
    }

    /// Casts many rays, on threads.
    ///
    /// # Errors
    /// Those of [`cast_into`](Self::cast_into).
    pub fn cast_all(
        &self,
        origins: &[[f64; D]],
        directions: &[[f64; D]],
    ) -> Result<Vec<Option<Hit<D>>>, Error> {
        let mut hits = vec![None; origins.len()];
        self.cast_into(origins, directions, &mut hits).map(|()| hits)
    }

    /// [`cast_all`](Self::cast_all) into a given list. It allocates as [`distance_into`](Self::distance_into) does.
    ///
    /// # Errors
    /// Those of [`cast`](Self::cast), or lists of different lengths.
    #[inline(never)]
    pub fn cast_into(
        &self,
        origins: &[[f64; D]],
        directions: &[[f64; D]],
        hits: &mut [Option<Hit<D>>],
    ) -> Result<(), Error> {
        error::length("directions", origins.len(), directions.len())?;
        error::length("places for answers", origins.len(), hits.len())?;
        for (index, (&origin, &direction)) in origins.iter().zip(directions).enumerate() {
            check_point("coordinate", origin, index)?;
            check_point("direction", direction, index)?;
            unit(direction).ok_or(Error::BadPoint { index, what: "direction", value: 0.0 })?;
        }
        let finder = self.finder()?;
        finder.fill_with_stds(
            hits,
            |index| finder.first_crossing(origins[index], unit(directions[index])?),
            |index, found| {
                let (Foot { point, normal, .. }, direction) = (found.foot, directions[index]);
                let cosine = dot(normal, direction).abs() / norm(direction);
                let range = found.foot.distance(origins[index]);
                Hit { range, std: found.std / cosine, point, normal }
            },
        );
        Ok(())
    }

    /// Steps along the stretches of the ray that pass near the index, until the field changes sign.
    pub(super) fn first_crossing(
        &self,
        skin: &Skin<D>,
        origin: [f64; D],
        direction: [f64; D],
    ) -> Option<Foot<D>> {
        // From very far away, a short step would be lost in rounding.
        let skipped = skin.next_stretch(origin, direction, 0.0)?.entry;
        let origin = add_scaled(origin, skipped, direction);
        let at = |range| add_scaled(origin, range, direction);
        let shortest = match self.form() {
            Form::Wall { thickness } => {
                (0.5 * thickness).clamp(1e-4 * skin.radius, SHORTEST_STEP * skin.radius)
            }
            _ => SHORTEST_STEP * skin.radius,
        };
        let mut range = 0.0;
        while let Some(stretch) = skin.next_stretch(origin, direction, range) {
            range = stretch.entry;
            let mut jet = self.jet(at(range));
            loop {
                let height = jet.value.abs() / norm(jet.gradient);
                let next = range + height.min(LONGEST_STEP * skin.radius).max(shortest);
                if next <= range {
                    return None;
                }
                let (was_inside, last) = (jet.value < 0.0, range);
                (jet, range) = (self.jet(at(next)), next);
                if (jet.value < 0.0) != was_inside {
                    let point = self.zero_between(at(last), at(next), was_inside);
                    if self.check(point, 0).is_ok() && self.counts(skin, point) {
                        let gradient = self.jet(point).gradient;
                        return Some(Foot {
                            point,
                            normal: unit(gradient)?,
                            slope: norm(gradient),
                        });
                    }
                }
                if range >= stretch.exit {
                    break;
                }
            }
        }
        None
    }

    fn zero_between(
        &self,
        mut near: [f64; D],
        mut far: [f64; D],
        is_near_inside: bool,
    ) -> [f64; D] {
        let middle = |a: [f64; D], b: [f64; D]| std::array::from_fn(|i| 0.5 * (a[i] + b[i]));
        for _ in 0..BISECTIONS {
            let point = middle(near, far);
            *(if (self.value(point) < 0.0) == is_near_inside { &mut near } else { &mut far }) =
                point;
        }
        middle(near, far)
    }
}
