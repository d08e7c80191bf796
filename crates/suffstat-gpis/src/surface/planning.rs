//! A planner's questions. [`suffstat_geometry`] finds the points of the field's surface. Here the point
//! obstacles join them, and each gets its std.

use statrs::distribution::{ContinuousCDF, Normal};
use suffstat_geometry::{
    Capsule, Foot, Line, Nearest, Ray,
    tuning::{DRIFT, WIDEST_GAP},
    vector::{distance, dot, norm, sub, unit},
};
use suffstat_numeric::parallel;

use super::{
    field::Obstacle,
    posterior::{Reading, Surface},
    tuning::SEALED,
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
    /// grows where the field is unsure of the point's own side, as surface could then be nearer.
    pub std: f64,
    /// The nearest point on the mean's zero level set, or a nearer [point obstacle](Surface::obstacles).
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
    /// The outward unit normal there. It points along the ray if the ray came from inside. That of a
    /// [point obstacle](Surface::obstacles) faces the ray.
    pub normal: [f64; D],
}

/// What a search ended on.
#[derive(Clone, Copy)]
struct Met<const D: usize> {
    foot: Foot<D>,
    /// Of a point obstacle. The field's surface has the field's.
    std: Option<f64>,
}

impl<const D: usize> Met<D> {
    /// A point has no normal of its own, and is given one that faces whoever asks.
    fn of_point(point: [f64; D], normal: [f64; D], std: f64) -> Self {
        Self { foot: Foot { point, normal, slope: 1.0 }, std: Some(std) }
    }
}

/// The nearer of the field's surface and the point obstacles.
#[derive(Clone, Copy)]
struct Gap<const D: usize> {
    met: Met<D>,
    signed: f64,
    gradient: [f64; D],
}

impl<const D: usize> Surface<D> {
    /// The signed distance from a point to the surface or a [point obstacle](Self::obstacles), or `None` if
    /// there is neither.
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
        self.index_hits();
        self.fill_with_stds(
            distances,
            |index| self.gap(points[index]),
            |gap| gap.met,
            |_, Gap { met, signed, gradient }, std| Distance {
                signed,
                std,
                nearest: met.foot.point,
                gradient,
            },
        );
        self.allow_for_nearer_surface(points, distances);
        Ok(())
    }

    /// Raises each std to where the distance is no surer to differ from 0 than the field is at the point.
    fn allow_for_nearer_surface(&self, points: &[[f64; D]], distances: &mut [Option<Distance<D>>]) {
        let is_in_doubt = |index: usize, gap: &Distance<D>| {
            let grid = &self.free_space.grid;
            let is_passed = gap.signed > grid.side() && grid.contains(points[index]);
            DRIFT * gap.signed.abs() > gap.std && !is_passed
        };
        let widen = |gap: &mut Distance<D>, point, Reading { mean, std, .. }: Reading<D>| {
            // Contacts that enclose an object leave room for nothing much larger than their gaps, and those that seal it for nothing.
            let coverage = self.support.coverage();
            let openness = ((SEALED - coverage.closure()) / (SEALED - 0.5)).max(0.0);
            let most = match coverage.is_open() {
                true => f64::INFINITY,
                false => openness * WIDEST_GAP * self.support.spacing(point),
            };
            gap.std =
                gap.std.max((gap.signed.abs() * (std / mean.abs()).min(DRIFT)).min(DRIFT * most));
        };
        let gaps = distances.iter_mut().enumerate().filter_map(|(index, gap)| {
            gap.as_mut().filter(|gap| is_in_doubt(index, gap)).map(|gap| (points[index], gap))
        });
        if !self.field().batches_stds() {
            return gaps.for_each(|(point, gap)| widen(gap, point, self.reading(point)));
        }
        let (places, gaps): (Vec<_>, Vec<_>) = gaps.unzip();
        for ((gap, &place), reading) in gaps.into_iter().zip(&places).zip(self.readings(&places)) {
            widen(gap, place, reading);
        }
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
        self.index_hits();
        parallel::fill(distances, RUN, |index| {
            self.gap(points[index])
                .map_or_else(|| self.signed(points[index], None), |gap| gap.signed)
        });
        Ok(())
    }

    /// Where a ray first crosses the surface, from either side, or `None` if it meets nothing.
    ///
    /// The direction may have any length. The surface is the one that [`distance`](Self::distance)
    /// measures to, as far as a [whole](crate::TraceOptions::whole) mesh follows it. A point obstacle
    /// stops the rays that come within three noise deviations of it. In a map, so does a gap among hits that is
    /// no wider than their spacing.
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
        self.index_hits();
        self.fill_with_stds(
            hits,
            |index| {
                self.first_met(Line { origin: origins[index], direction: unit(directions[index])? })
            },
            |&met| met,
            |index, Met { foot: Foot { point, normal, .. }, .. }, std| {
                let cosine = dot(normal, directions[index]).abs() / norm(directions[index]);
                Hit { range: distance(point, origins[index]), std: std / cosine, point, normal }
            },
        );
        Ok(())
    }

    /// Whether a sphere or its straight move is clear: all of it was [seen](Self::seen), it holds no hit that
    /// stands, and the chance that any surface reaches into it is at most `risk`.
    ///
    /// That chance is summed over the move. It allows for the std of the [`distance`](Self::distance), and for
    /// surface that hides between the contacts. Without rays, only space near contacts was seen.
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
        self.index_hits();
        parallel::fill(are_clear, RUN, |index| self.admits(&bodies[index], risk));
        Ok(())
    }

    /// Builds what the threads would otherwise each build.
    fn index_hits(&self) {
        self.support.surfels();
        self.support.room(self.domain.bounds.centre());
        self.support.chance_of_surprise();
    }

    fn admits(&self, body: &Capsule<D>, risk: f64) -> bool {
        let (cell, grid) = (self.support.cell(), &self.free_space.grid);
        if !body.lies_within(cell, |point| self.is_seen(point)) {
            return false;
        }
        // Where rays went, nothing hides that is much larger than their cells.
        let widest =
            if body.lies_within(cell, |point| grid.contains(point)) { cell } else { f64::INFINITY };
        let margin = |point: [f64; D], std: f64, chance_of_more: f64, widest: f64| {
            // The errors of the surface a spacing apart are separate chances, which share the risk.
            let spacing = self.support.spacing(point);
            let risk = risk / (1.0 + body.length() / spacing);
            let deviations = |risk: f64| -Normal::standard().inverse_cdf(risk.min(0.5));
            // A feature that no contact found is at most about as large as their spacing.
            let unfound = deviations(risk / chance_of_more) * DRIFT * spacing.min(widest);
            unfound.hypot(deviations(risk) * std)
        };
        body.fits(cell, |centre| {
            let nearest = self.zero_set().nearest(centre);
            let surface = self.signed(centre, nearest)
                - nearest.map_or(0.0, |near| {
                    margin(
                        near.foot.point,
                        self.std_along_normal(near.foot),
                        self.support.chance_of_surprise(),
                        widest,
                    )
                });
            let obstacle = self.support.nearest_obstacle(centre, f64::INFINITY);
            let obstacle = obstacle.map_or(f64::INFINITY, |Obstacle { point, noise_std }| {
                // It is part of just such a feature, which is about as large as it stands out.
                let size = widest.min(self.field().value(point).abs());
                distance(point, centre) - margin(point, noise_std, 1.0, size)
            });
            // A margin that is not a number leaves no room.
            if surface > 0.0 { surface.min(obstacle).min(self.support.room(centre)) } else { 0.0 }
        })
    }

    /// How far a point lies from the surface and from every hit; negative inside.
    pub(super) fn clearance(&self, point: [f64; D]) -> f64 {
        self.signed(point, self.zero_set().nearest(point)).min(self.support.room(point))
    }

    /// The side is always the field's, as a point has none.
    fn gap(&self, point: [f64; D]) -> Option<Gap<D>> {
        let nearest = self.zero_set().nearest(point);
        let signed = self.signed(point, nearest);
        let outward = |away: [f64; D]| away.map(|x| x * signed.signum());
        if let Some(obstacle) = self.support.nearest_obstacle(point, signed.abs()) {
            let way = sub(point, obstacle.point);
            let gradient =
                outward(unit(way).unwrap_or(std::array::from_fn(|axis| f64::from(axis == 0))));
            let met = Met::of_point(obstacle.point, gradient, obstacle.noise_std);
            return Some(Gap { met, signed: norm(way).copysign(signed), gradient });
        }
        let Nearest { foot, away, .. } = nearest?;
        Some(Gap {
            met: Met { foot, std: None },
            signed,
            gradient: away.map_or(foot.normal, outward),
        })
    }

    /// A point obstacle stops a line where that comes nearest to it.
    fn first_met(&self, line: Line<D>) -> Option<Met<D>> {
        let (crossing, bounds) = (self.zero_set().first_crossing(line), self.domain.bounds);
        let far = distance(line.origin, bounds.centre()) + bounds.diagonal();
        let mut first = crossing.map(|foot| Met { foot, std: None });
        let way = |first: Option<Met<D>>| {
            Ray::new(line.origin, first.map_or(line.at(far), |met| met.foot.point))
        };
        let (back, cell) = (line.direction.map(|x| -x), self.support.cell());
        // The hits around the crossing are those that placed it.
        let is_apart = |place| crossing.is_none_or(|foot| foot.height(place).abs() > 2.0 * cell);
        if let Some(place) = self.support.first_fence(way(first), &is_apart) {
            first = Some(Met::of_point(place, back, DRIFT * cell));
        }
        self.support.obstacles_along(way(first), &mut |Obstacle { point, noise_std }| {
            let range = dot(sub(point, line.origin), line.direction);
            if (0.0..way(first).length()).contains(&range) {
                first = Some(Met::of_point(line.at(range), back, noise_std));
            }
        });
        first
    }

    /// Infinite if there is no surface. Far from the contacts the field's sign is a guess, which a ray
    /// overrules unless the point lies behind the nearest surface.
    fn signed(&self, point: [f64; D], nearest: Option<Nearest<D>>) -> f64 {
        match nearest {
            Some(near)
                if !near.foot.faces_away_from(point) && self.free_space.grid.contains(point) =>
            {
                near.distance
            }
            _ => nearest
                .map_or(f64::INFINITY, |near| near.distance)
                .copysign(self.solid().value(point)),
        }
    }

    fn std_along_normal(&self, foot: Foot<D>) -> f64 {
        self.reading(foot.point).std / foot.slope
    }

    /// Sets each answer from what `find` gives for its number, and the std of the surface's position there.
    fn fill_with_stds<F: Copy + Send + Sync, T: Send>(
        &self,
        answers: &mut [Option<T>],
        find: impl Fn(usize) -> Option<F> + Sync,
        met: fn(&F) -> Met<D>,
        answer: impl Fn(usize, F, f64) -> T + Sync,
    ) {
        if !self.field().batches_stds() {
            let std = |Met { foot, std }| std.unwrap_or_else(|| self.std_along_normal(foot));
            let each = |index| find(index).map(|found| answer(index, found, std(met(&found))));
            return parallel::fill(answers, RUN, each);
        }
        let mut found = vec![None; answers.len()];
        parallel::fill(&mut found, RUN, find);
        let points: Vec<_> = found.iter().flatten().map(|found| met(found).foot.point).collect();
        let mut stds = self.stds(&points).into_iter();
        let found: Vec<_> = found.into_iter().map(|found| Some((found?, stds.next()?))).collect();
        parallel::fill(answers, RUN, |index| {
            let (found, of_field) = found[index]?;
            let Met { foot, std } = met(&found);
            Some(answer(index, found, std.unwrap_or(of_field / foot.slope)))
        });
    }
}
