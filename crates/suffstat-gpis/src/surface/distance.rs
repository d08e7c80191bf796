//! Signed distance to a surface, by a search for its nearest point.

use super::{Surface, calibration::DRIFT, finder::Found, skin::Skin};
use crate::{
    Error, error,
    vector::{add_scaled, dot, norm, squared_distance, sub, unit},
};

/// The most discs of the index from which one search starts, nearest first. More are needed only where
/// many parts of the surface are equally near to within the discs' error.
const MAX_STARTS: usize = 8;
/// A disc is no start if it lies within this many radii of a place already searched,
const SAME_BASIN: f64 = 2.0;
/// and the cosine between their normals is above this.
const SAME_FACE: f64 = 0.9;
/// A point is on the surface within this share of the domain's diagonal.
const ON_SURFACE: f64 = 1e-8;
/// A slide ends when the line to the query is within this angle of the normal, in radians. The
/// distance's relative error is of the order of its square.
const ALIGNED: f64 = 1e-3;
/// The most steps of one projection or one slide.
const MAX_STEPS: usize = 40;

/// How far a point is from a surface, in the units of the coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distance<const D: usize> {
    /// The distance to `nearest`: negative inside, positive outside.
    pub signed: f64,
    /// Its standard deviation. To first order it is the field's std over its slope, at `nearest`. It
    /// grows in unseen space that the contacts do not enclose, where something else could be nearer.
    pub std: f64,
    /// The nearest point on the mean's zero level set.
    pub nearest: [f64; D],
    /// The gradient of `signed`: the unit direction in which clearance grows fastest.
    pub gradient: [f64; D],
}

/// A point of the zero level set.
#[derive(Clone, Copy)]
pub(super) struct Foot<const D: usize> {
    pub(super) point: [f64; D],
    pub(super) normal: [f64; D],
    pub(super) slope: f64,
}

impl<const D: usize> Foot<D> {
    pub(super) fn distance(&self, to: [f64; D]) -> f64 {
        squared_distance(self.point, to).sqrt()
    }

    /// The tangential part of the way to a point.
    pub(super) fn pull(&self, to: [f64; D]) -> [f64; D] {
        let way = sub(to, self.point);
        add_scaled(way, -dot(way, self.normal), self.normal)
    }
}

impl<const D: usize> Surface<D> {
    /// The signed distance from a point to the surface, or `None` if no zero of the field is found.
    ///
    /// The first query of a fitted surface indexes all of it, at about the cost of a coarse mesh, so
    /// that no nearer part is overlooked. In a map made from rays, only surface among the contacts
    /// counts, and not the edge of what is unseen.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    pub fn distance(&self, point: [f64; D]) -> Result<Option<Distance<D>>, Error> {
        let mut distance = [None];
        self.distance_into(&[point], &mut distance).map(|()| distance[0])
    }

    /// The distances of many points, on threads; much faster than one at a time.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    pub fn distance_all(&self, points: &[[f64; D]]) -> Result<Vec<Option<Distance<D>>>, Error> {
        let mut distances = vec![None; points.len()];
        self.distance_into(points, &mut distances).map(|()| distances)
    }

    /// [`distance_all`](Self::distance_all) into a given list. On a live map it allocates nothing. A fitted
    /// surface needs working memory for its stds.
    ///
    /// # Errors
    /// Those of [`query`](Self::query), or lists of different lengths.
    #[inline(never)]
    pub fn distance_into(
        &self,
        points: &[[f64; D]],
        distances: &mut [Option<Distance<D>>],
    ) -> Result<(), Error> {
        self.check_batch(points, distances.len())?;
        let finder = self.finder()?;
        let distance = |index: usize, Found { foot, std }: Found<D>| {
            let point = points[index];
            let signed = finder.signed_distance(point, || Some(foot));
            // The way from the foot is the gradient at an edge too, but on the surface it is only rounding.
            let away = unit(sub(point, foot.point))
                .filter(|_| signed.abs() > ON_SURFACE / ALIGNED * self.domain.diagonal());
            Distance {
                signed,
                std: std.hypot(DRIFT * finder.depth_in_unknown(point, &foot)),
                nearest: foot.point,
                gradient: away.map_or(foot.normal, |away| away.map(|x| x * signed.signum())),
            }
        };
        finder.fill_with_stds(distances, |index| finder.nearest_foot(points[index]), distance);
        Ok(())
    }

    /// The signed distances alone, which cost far less than their stds; infinite if there is no surface.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    pub fn signed_distances(&self, points: &[[f64; D]]) -> Result<Vec<f64>, Error> {
        let mut distances = vec![0.0; points.len()];
        self.signed_distances_into(points, &mut distances).map(|()| distances)
    }

    /// [`signed_distances`](Self::signed_distances) into a given list. Once the surface is indexed, it
    /// allocates nothing unless the surface is creased.
    ///
    /// # Errors
    /// Those of [`query`](Self::query), or lists of different lengths.
    #[inline(never)]
    pub fn signed_distances_into(
        &self,
        points: &[[f64; D]],
        distances: &mut [f64],
    ) -> Result<(), Error> {
        self.check_batch(points, distances.len())?;
        let finder = self.finder()?;
        finder.fill(distances, |index| {
            finder.signed_distance(points[index], || finder.nearest_foot(points[index]))
        });
        Ok(())
    }

    fn check_batch(&self, points: &[[f64; D]], answers: usize) -> Result<(), Error> {
        error::length("places for answers", points.len(), answers)?;
        points.iter().enumerate().try_for_each(|(index, &point)| self.check(point, index))
    }

    /// Descends from the point itself, which also finds surface beyond the traced domain, and then from
    /// each disc of the index that is nearer than the best point yet.
    pub(super) fn nearest_foot(&self, skin: &Skin<D>, to: [f64; D]) -> Option<Foot<D>> {
        let counts = |foot: &Foot<D>| self.counts(skin, foot.point);
        let descend =
            |start| self.project(start).filter(counts).map(|foot| self.slide(foot, to, &counts));
        let mut best = descend(to);
        if self.calibration.is_none() && self.is_exact() {
            best = self.nearest_from_samples(to, best, &descend);
        }
        let mut searched = [[best; 2]; MAX_STARTS + 1];
        for round in 1..=MAX_STARTS {
            // A gain within the slide's own tolerance is none.
            let least =
                best.map_or(f64::INFINITY, |foot| (1.0 - ALIGNED * ALIGNED) * foot.distance(to));
            let is_new = |start: &Foot<D>| {
                !searched[..round].iter().flatten().flatten().any(|old| {
                    old.distance(start.point) < SAME_BASIN * skin.radius
                        && dot(old.normal, start.normal) > SAME_FACE
                        && start.distance(to) >= least
                })
            };
            let Some(start) = skin.nearest_disc(to, least, is_new) else { break };
            let foot = self.slide(start, to, &counts);
            searched[round] = [Some(start), Some(foot)];
            if foot.distance(to) < least {
                best = Some(foot);
            }
        }
        best
    }

    /// Newton's method along the gradient. It gives up where the field is too flat to lead anywhere.
    pub(super) fn project(&self, mut point: [f64; D]) -> Option<Foot<D>> {
        let size = self.domain.diagonal();
        // Far from the origin, the coordinates' own rounding sets the limit.
        let tolerance = ON_SURFACE * size + 4.0 * f64::EPSILON * norm(point);
        for _ in 0..MAX_STEPS {
            self.check(point, 0).ok()?;
            let jet = self.jet(point);
            let (normal, slope) = (unit(jet.gradient)?, norm(jet.gradient));
            let height = jet.value / slope;
            if height.abs() <= tolerance {
                return Some(Foot { point, normal, slope });
            }
            if height.abs() > 10.0 * size {
                break;
            }
            point = add_scaled(point, -height.clamp(-0.1 * size, 0.1 * size), normal);
        }
        None
    }

    /// Gradient descent of the squared distance along the surface, with secant step lengths.
    fn slide(&self, mut foot: Foot<D>, to: [f64; D], counts: &dyn Fn(&Foot<D>) -> bool) -> Foot<D> {
        let (size, mut rate) = (self.domain.diagonal(), 1.0_f64);
        for _ in 0..MAX_STEPS {
            let (pull, distance) = (foot.pull(to), foot.distance(to));
            rate = rate.min(0.05 * size / norm(pull));
            if norm(pull) <= ALIGNED * distance || rate * norm(pull) <= ON_SURFACE * size {
                break;
            }
            let next = self.project(add_scaled(foot.point, rate, pull));
            match next.filter(|next| next.distance(to) < distance && counts(next)) {
                Some(next) => {
                    let step = sub(next.point, foot.point);
                    let bend = dot(step, sub(pull, next.pull(to)));
                    rate = if bend > 0.0 { dot(step, step) / bend } else { 4.0 * rate };
                    foot = next;
                }
                None => rate *= 0.25,
            }
        }
        foot
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_distr::UnitSphere;
    use rand_pcg::Pcg64;

    use super::*;
    use crate::Contact;

    /// A ball with four lobes, whose radius runs from 0.7 to 1.3.
    fn lobed(rng: &mut Pcg64) -> Surface<3> {
        let radius = |p: [f64; 3]| 1.0 + 1.5 * p[0] * p[1] * p[2] / norm(p).powi(3);
        let touch = |_| {
            let direction: [f64; 3] = rng.sample(UnitSphere);
            let point = direction.map(|x| x * radius(direction));
            let rise = |axis| {
                let moved = std::array::from_fn(|i| point[i] + 1e-6 * f64::from(i == axis));
                (norm(moved) - radius(moved)) / 1e-6
            };
            Contact::new(point, std::array::from_fn(rise))
        };
        let contacts: Vec<_> = (0..60).map(touch).collect();
        let builder = Surface::builder().contacts(&contacts).length_scale(1.5).signal_std(0.6);
        builder.noise_std(0.01).normal_noise_std(0.05).prior_mean(0.5).fit().unwrap()
    }

    #[test]
    fn distances_match_a_full_search_of_a_fine_mesh() {
        let mut rng = Pcg64::seed_from_u64(1);
        let surface = lobed(&mut rng);
        let mesh = surface.mesh(Some(100)).unwrap();
        for radius in [0.02, 0.3, 0.6, 1.0, 1.5, 4.0, 100.0] {
            let draw = |_| rng.sample::<[f64; 3], _>(UnitSphere).map(|x| x * radius);
            let points: Vec<_> = (0..100).map(draw).collect();
            for (&point, found) in points.iter().zip(surface.distance_all(&points).unwrap()) {
                let (found, vertices) = (found.unwrap(), mesh.vertices().iter());
                let gaps = vertices.map(|&vertex| squared_distance(vertex, point).sqrt());
                let (ours, twin) = (found.signed.abs(), gaps.fold(f64::INFINITY, f64::min));
                // The mesh is within 0.002 of the surface, and has a vertex within 0.025 of any point.
                assert!(ours < twin + 0.002, "{ours} against {twin} at {point:?}");
                assert!(twin < ours.hypot(0.025) + 0.002, "{ours} against {twin} at {point:?}");
                assert!(surface.mean(found.nearest).unwrap().abs() < 1e-6);
                assert!(radius == 1.0 || (found.signed < 0.0) == (radius < 1.0));
            }
        }
    }

    #[test]
    fn a_steep_field_gives_the_same_distance_and_std() {
        let points: Vec<_> = (0..49).map(|i| [f64::from(i % 7), f64::from(i / 7)]).collect();
        let distance = |scale: f64, level: f64| {
            let values: Vec<_> = points.iter().map(|point| scale * point[0]).collect();
            let builder = Surface::builder().measured(&points, &values, scale * level);
            let builder = builder.length_scale(9.0).signal_std(4.0 * scale).noise_std(0.01 * scale);
            builder.prior_mean(-scale * level).fit().unwrap().distance([1.0, 3.0]).unwrap()
        };
        let (gentle, steep) = (distance(1.0, 3.5).unwrap(), distance(50.0, 3.5).unwrap());
        assert!((steep.signed + 2.5).abs() < 0.02, "{steep:?}");
        assert!((steep.std / gentle.std - 1.0).abs() < 1e-4);
        assert_eq!(distance(1.0, 100.0), None);
    }
}
