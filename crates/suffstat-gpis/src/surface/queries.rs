//! A planner's questions, and meshes. [`suffstat_geometry`] finds the points; here they get their stds.

use statrs::distribution::{self, ContinuousCDF};
use suffstat_geometry::{
    Capsule, Clearance, Contour, Foot, Line, Mesh, Nearest, Trim,
    vector::{distance, dot, norm, unit},
};
use suffstat_info::Observer;
use suffstat_numeric::parallel;

use super::{
    explore::{Access, Touch, best_touches},
    posterior::Surface,
    tuning::DRIFT,
};
use crate::{
    Error,
    error::{self, MAX_MAGNITUDE, check_point},
};

/// The searches that one task makes. Each takes several evaluations of the field.
const RUN: usize = 16;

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

/// How a surface is traced. A resolution alone, such as `None` or `Some(64)`, converts into this.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TraceOptions {
    resolution: Option<usize>,
    is_whole: bool,
    observer: Observer,
}

impl From<Option<usize>> for TraceOptions {
    fn from(resolution: Option<usize>) -> Self {
        Self { resolution, ..Self::default() }
    }
}

impl TraceOptions {
    /// The number of cells along the data's longest side. By default it follows the spacing of the
    /// points, and thin parts get finer cells.
    pub fn resolution(self, cells: usize) -> Self {
        Self { resolution: Some(cells), ..self }
    }

    /// Leaves nothing out. The result is a manifold, open only where it leaves the data's bounding box
    /// by 0.3 of its diagonal.
    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    /// Who watches the progress.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }
}

impl<const D: usize> Surface<D> {
    /// The finest resolution that may be asked for.
    pub const MAX_RESOLUTION: usize = if D == 2 { 100_000 } else { 2048 };
    /// The most touches that may be asked for at once.
    pub const MAX_SUGGESTIONS: usize = 256;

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
        error::length("places for answers", points.len(), distances.len())?;
        self.domain.check(points.iter().copied())?;
        let zero_set = self.zero_set();
        let find = |index: usize| zero_set.nearest(points[index]);
        self.fill_with_stds(
            distances,
            find,
            |nearest| nearest.foot,
            |index, nearest, std| {
                let (signed, Nearest { foot, away, .. }) =
                    (self.signed(points[index], Some(nearest)), nearest);
                Distance {
                    signed,
                    std: std.hypot(DRIFT * self.depth_in_unknown(points[index])),
                    nearest: foot.point,
                    gradient: away.map_or(foot.normal, |away| away.map(|x| x * signed.signum())),
                }
            },
        );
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
    /// allocates nothing unless the surface is a wall or creased.
    ///
    /// # Errors
    /// Those of [`query`](Self::query), or lists of different lengths.
    #[inline(never)]
    pub fn signed_distances_into(
        &self,
        points: &[[f64; D]],
        distances: &mut [f64],
    ) -> Result<(), Error> {
        error::length("places for answers", points.len(), distances.len())?;
        self.domain.check(points.iter().copied())?;
        let zero_set = self.zero_set();
        parallel::fill(distances, RUN, |index| {
            self.signed(points[index], zero_set.nearest(points[index]))
        });
        Ok(())
    }

    /// Where a ray first crosses the surface, from either side, or `None` if it meets nothing.
    ///
    /// The direction may have any length. The surface is the one that [`distance`](Self::distance)
    /// measures to, as far as a [whole](TraceOptions::whole) mesh follows it.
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
        let zero_set = self.zero_set();
        let find = |index: usize| {
            zero_set.first_crossing(Line {
                origin: origins[index],
                direction: unit(directions[index])?,
            })
        };
        self.fill_with_stds(
            hits,
            find,
            |&foot| foot,
            |index, Foot { point, normal, .. }, std| {
                let cosine = dot(normal, directions[index]).abs() / norm(directions[index]);
                Hit { range: distance(point, origins[index]), std: std / cosine, point, normal }
            },
        );
        Ok(())
    }

    /// Whether a sphere or its straight move is clear: all of it was [seen](Self::seen), and nowhere
    /// along it is the chance more than `risk` that the nearest surface reaches into it.
    ///
    /// The chance is that of a normal law with the mean and std of [`distance`](Self::distance). It holds
    /// for each place, and is not summed over a move. Without rays, only space near contacts was seen.
    ///
    /// # Errors
    /// A negative radius, a risk that is not above 0 and at most ½, or those of [`query`](Self::query).
    pub fn is_clear(&self, body: Capsule<D>, risk: f64) -> Result<bool, Error> {
        let mut is_clear = [false];
        self.clear_into(&[body], risk, &mut is_clear).map(|()| is_clear[0])
    }

    /// Whether each of many bodies [is clear](Self::is_clear), on threads.
    ///
    /// # Errors
    /// Those of [`is_clear`](Self::is_clear).
    pub fn clear_all(&self, bodies: &[Capsule<D>], risk: f64) -> Result<Vec<bool>, Error> {
        let mut are_clear = vec![false; bodies.len()];
        self.clear_into(bodies, risk, &mut are_clear).map(|()| are_clear)
    }

    /// [`clear_all`](Self::clear_all) into a given list. It allocates as [`distance_into`](Self::distance_into) does.
    ///
    /// # Errors
    /// Those of [`is_clear`](Self::is_clear), or lists of different lengths.
    #[inline(never)]
    pub fn clear_into(
        &self,
        bodies: &[Capsule<D>],
        risk: f64,
        are_clear: &mut [bool],
    ) -> Result<(), Error> {
        error::length("places for answers", bodies.len(), are_clear.len())?;
        if !(risk > 0.0 && risk <= 0.5) {
            let (name, range) = ("the risk", "above 0 and at most 0.5");
            return Err(Error::BadParameter { name, range, value: risk });
        }
        self.domain.check(bodies.iter().map(|body| body.start))?;
        self.domain.check(bodies.iter().map(|body| body.end))?;
        if let Some(index) =
            bodies.iter().position(|body| !(0.0..=MAX_MAGNITUDE).contains(&body.radius))
        {
            return Err(Error::BadPoint { index, what: "radius", value: bodies[index].radius });
        }
        let (zero_set, deviations) =
            (self.zero_set(), -distribution::Normal::standard().inverse_cdf(risk));
        let clearance = |centre| {
            let nearest = zero_set.nearest(centre);
            let margin = nearest.map_or(0.0, |near| deviations * self.std_along_normal(near.foot));
            Clearance { distance: self.signed(centre, nearest), margin }
        };
        parallel::fill(are_clear, RUN, |index| {
            bodies[index].is_clear(self.support.cell(), |point| self.is_seen(point), clearance)
        });
        Ok(())
    }

    /// [`suggest_for`](Self::suggest_for) a probe that can go anywhere.
    ///
    /// # Errors
    /// A count above [`MAX_SUGGESTIONS`](Self::MAX_SUGGESTIONS).
    pub fn suggest(&self, count: usize) -> Result<Vec<Touch<D>>, Error> {
        self.suggest_for(count, &Access::default())
    }

    /// The `count` points of the surface whose touch is expected to tell most, the best first.
    ///
    /// Each discounts those near it, by conditioning a local Gaussian model of the field's error on it,
    /// so they lie apart. A ray that missed, or went through the surface, discounts the places near its
    /// path. There are fewer if the probe can reach no more.
    ///
    /// An approach is a straight line that meets no believed solid, all the way from outside. Where most
    /// of the surface has no such line, as in a room, it starts halfway to the solid behind it.
    ///
    /// A fitted surface goes by its std, which is greater where the samples were hard to predict, so ridges
    /// and dents get more touches than plains. A live map goes by the distance from its contacts.
    ///
    /// State the [noise](crate::SurfaceBuilder::noise_std) if it is known: contacts that all lie apart
    /// say little about it, and its estimate can then be far too small.
    ///
    /// # Errors
    /// A count above [`MAX_SUGGESTIONS`](Self::MAX_SUGGESTIONS), an up direction of no length, or an
    /// empty box.
    #[inline(never)]
    pub fn suggest_for(&self, count: usize, access: &Access<D>) -> Result<Vec<Touch<D>>, Error> {
        if count > Self::MAX_SUGGESTIONS {
            return Err(Error::BadParameter {
                name: "the number of suggestions",
                range: "at most 256",
                value: count as f64,
            });
        }
        Ok(best_touches(self, count, &access.checked()?))
    }

    /// Infinite if there is no surface. Far from the contacts the field's sign is a guess, which a ray
    /// overrules if the point is also in front of the nearest surface.
    fn signed(&self, point: [f64; D], nearest: Option<Nearest<D>>) -> f64 {
        match nearest {
            Some(near) if near.foot.height(point) > 0.0 && self.free_space.grid.contains(point) => {
                near.distance
            }
            _ => nearest
                .map_or(f64::INFINITY, |near| near.distance)
                .copysign(self.field().value(point)),
        }
    }

    /// How far a point lies into space where there could be surface that nothing has met: neither seen,
    /// nor enclosed by the contacts, nor the air around a closed object.
    fn depth_in_unknown(&self, point: [f64; D]) -> f64 {
        let coverage = self.support.coverage();
        if !coverage.is_open() || self.support.is_seen(point) {
            return 0.0;
        }
        self.support.beyond(point).max(0.0) * (1.0 - coverage.winding_number(point).abs().min(1.0))
    }

    fn std_along_normal(&self, foot: Foot<D>) -> f64 {
        self.reading(foot.point).std / foot.slope
    }

    /// Sets each answer from what `find` gives for its number, and the std of the surface's position there.
    fn fill_with_stds<F: Copy + Send + Sync, T: Send>(
        &self,
        answers: &mut [Option<T>],
        find: impl Fn(usize) -> Option<F> + Sync,
        foot: fn(&F) -> Foot<D>,
        answer: impl Fn(usize, F, f64) -> T + Sync,
    ) {
        if !self.field().batches_stds() {
            let each = |index| {
                find(index).map(|found| answer(index, found, self.std_along_normal(foot(&found))))
            };
            return parallel::fill(answers, RUN, each);
        }
        let mut found = vec![None; answers.len()];
        parallel::fill(&mut found, RUN, find);
        let points: Vec<_> = found.iter().flatten().map(|found| foot(found).point).collect();
        let mut stds = self.stds(&points).into_iter();
        let found: Vec<_> = found.into_iter().map(|found| Some((found?, stds.next()?))).collect();
        parallel::fill(answers, RUN, |index| {
            found[index].map(|(found, std)| answer(index, found, std / foot(&found).slope))
        });
    }

    /// Checks the options, and says what is to be left out.
    fn trim(&self, options: &TraceOptions) -> Result<Trim, Error> {
        if let Some(cells) =
            options.resolution.filter(|cells| !(2..=Self::MAX_RESOLUTION).contains(cells))
        {
            let (name, range) = ("the resolution", "from 2 to 2,048 (100,000 in 2-D)");
            return Err(Error::BadParameter { name, range, value: cells as f64 });
        }
        Ok(if options.is_whole { Trim::Never } else { self.traced.trim() })
    }
}

impl Surface<2> {
    /// The curve, as ordered contours with a std at each point.
    ///
    /// An outline that the contacts mostly enclose stays closed. Walls, and anything else seen from one
    /// side, end about a spacing beyond their contacts.
    ///
    /// # Errors
    /// A resolution out of range, or a stop by the observer.
    pub fn contours(&self, options: impl Into<TraceOptions>) -> Result<Vec<Contour>, Error> {
        self.traced_contours(&options.into())
    }

    fn traced_contours(&self, options: &TraceOptions) -> Result<Vec<Contour>, Error> {
        let (trim, stds) = (self.trim(options)?, |points: &[_]| self.stds(points));
        Ok(self.traced.tracer().contours(options.resolution, trim, &stds, &options.observer)?)
    }
}

impl Surface<3> {
    /// The surface, as a welded mesh wound outward, with a std at each vertex.
    ///
    /// A closed object stays closed, and the holes among its contacts are bridged. A surface that does
    /// not close, or of which less than a fifth lies among the contacts, is a one-sided scan: its mesh
    /// ends about a spacing beyond them.
    ///
    /// # Errors
    /// A resolution out of range, or a stop by the observer.
    pub fn mesh(&self, options: impl Into<TraceOptions>) -> Result<Mesh, Error> {
        self.traced_mesh(&options.into())
    }

    fn traced_mesh(&self, options: &TraceOptions) -> Result<Mesh, Error> {
        let (trim, stds) = (self.trim(options)?, |points: &[_]| self.stds(points));
        Ok(self.traced.tracer().mesh(options.resolution, trim, &stds, &options.observer)?)
    }
}
