//! Signed distance to a surface, by a search for its nearest point.

use super::{Surface, coverage::Coverage};
use crate::{
    Error,
    neighbours::Neighbours,
    parallel,
    vector::{add_scaled, dot, norm, squared_distance, sub, unit},
};

/// The nearest samples that are considered as starts.
const STARTS: usize = 32;
/// A sample this many times as far as the best point yet is no start.
const TOO_FAR: f64 = 1.5;
/// Nor is one that lies, from a place already searched, within this share of its own distance.
const SAME_BASIN: f64 = 0.4;
/// From afar, a basin is no wider than this share of the domain's diagonal.
const WIDEST_BASIN: f64 = 0.06;
/// A point is on the surface within this share of the domain's diagonal.
const ON_SURFACE: f64 = 1e-8;
/// A slide ends when the line to the query is within this angle of the normal, in radians. The
/// distance's relative error is of the order of its square.
const ALIGNED: f64 = 1e-3;
/// The most steps of one projection or one slide.
const MAX_STEPS: usize = 40;
/// The searches that one task makes.
const SEARCH_RUN: usize = 8;

/// How far a point is from a surface, in the units of the coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distance<const D: usize> {
    /// The distance to `nearest`: negative inside, positive outside.
    pub signed: f64,
    /// Its standard deviation, to first order: the field's std over its slope, at `nearest`. It does
    /// not allow for another, less certain part of the surface being nearer than it seems.
    pub std: f64,
    /// The nearest point found on the mean's zero level set.
    pub nearest: [f64; D],
}

/// A point of the zero level set.
#[derive(Clone, Copy)]
pub(super) struct Foot<const D: usize> {
    pub(super) point: [f64; D],
    pub(super) normal: [f64; D],
    pub(super) slope: f64,
}

impl<const D: usize> Foot<D> {
    fn distance(&self, to: [f64; D]) -> f64 {
        squared_distance(self.point, to).sqrt()
    }

    /// The tangential part of the way to a point.
    fn pull(&self, to: [f64; D]) -> [f64; D] {
        let way = sub(to, self.point);
        add_scaled(way, -dot(way, self.normal), self.normal)
    }
}

impl<const D: usize> Surface<D> {
    /// The signed distance from a point to the surface, or `None` if no zero of the field is found.
    ///
    /// The search is local, from the point itself and from the nearest samples in several directions.
    /// Where parts of the surface are almost equally near, it can settle on the farther one. In a map
    /// made from rays, only surface among the contacts counts, and not the edge of what is unseen.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    pub fn distance(&self, point: [f64; D]) -> Result<Option<Distance<D>>, Error> {
        Ok(self.distance_all(&[point])?[0])
    }

    /// The distances of many points; much faster than one at a time, as each call indexes the samples.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    #[inline(never)]
    pub fn distance_all(&self, points: &[[f64; D]]) -> Result<Vec<Option<Distance<D>>>, Error> {
        points.iter().enumerate().try_for_each(|(index, &point)| self.check(point, index))?;
        let samples: Vec<[f64; D]> = self.samples().map(|site| site.point).collect();
        let neighbours = Neighbours::new(&samples);
        let among = (self.free_space.has_rays() && self.may_stray() && self.coverage().is_open())
            .then(|| self.coverage());
        let search = |&point: &[f64; D]| {
            let nearest = neighbours.k_nearest(point, STARTS);
            let foot =
                self.nearest_foot(point, nearest.iter().map(|near| samples[near.index]), among)?;
            Some((foot, foot.distance(point).copysign(self.jet(point).value)))
        };
        let found: Vec<_> = parallel::tasks(points.chunks(SEARCH_RUN), |_, run| {
            run.iter().map(search).collect::<Vec<_>>()
        })
        .concat();
        let feet: Vec<_> = found.iter().flatten().map(|(foot, _)| foot.point).collect();
        let mut readings = self.query_all(&feet)?.into_iter();
        let mut distance = |(foot, signed): (Foot<D>, f64)| {
            Some(Distance { signed, std: readings.next()?.std / foot.slope, nearest: foot.point })
        };
        Ok(found.into_iter().map(|found| distance(found?)).collect())
    }

    /// `samples` come nearest first.
    fn nearest_foot(
        &self,
        to: [f64; D],
        samples: impl Iterator<Item = [f64; D]>,
        among: Option<&Coverage<D>>,
    ) -> Option<Foot<D>> {
        let counts = |foot: &Foot<D>| among.is_none_or(|among| among.remoteness(foot.point) <= 1.0);
        let descend =
            |start| self.project(start).filter(counts).map(|foot| self.slide(foot, to, &counts));
        let mut best = descend(to);
        let mut searched: Vec<_> = best.iter().map(|foot| foot.point).collect();
        for sample in samples {
            let least = best.map_or(f64::INFINITY, |foot| foot.distance(to));
            let gap = squared_distance(sample, to).sqrt();
            if gap > TOO_FAR * least {
                break;
            }
            let basin = (SAME_BASIN * gap).min(WIDEST_BASIN * self.domain.diagonal());
            if gap >= least && searched.iter().any(|&old| norm(sub(old, sample)) < basin) {
                continue;
            }
            let Some(foot) = descend(sample) else { continue };
            searched.extend([sample, foot.point]);
            if foot.distance(to) < least {
                best = Some(foot);
            }
        }
        best
    }

    /// Newton's method along the gradient. It gives up where the field is too flat to lead anywhere.
    fn project(&self, mut point: [f64; D]) -> Option<Foot<D>> {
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
