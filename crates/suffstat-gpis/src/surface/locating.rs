//! Where some points lie on a surface, or on a mesh. [`suffstat_geometry::locate`] has the method. Here a surface
//! becomes its map, and the input is checked.

use suffstat_geometry::{
    Bounds, Disc, Jet, Location, MapError, Match, Measured, Pose, Surfel, Target, Triangles,
    locate,
    tuning::{GRAZING, STRAY_SHARE},
    vector::{cross, dot, norm, sub, unit},
};
use suffstat_numeric::parallel;

use super::{
    posterior::Surface,
    process::{Normal, Site},
};
use crate::{Contact, Error, error};

/// How points are located. A guess alone, such as `None` or `Some(pose)`, converts into this.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct LocateOptions<const D: usize> {
    guess: Option<Pose<D>>,
    noise_std: Option<f64>,
    probe_radius: f64,
}

impl<const D: usize> From<Option<Pose<D>>> for LocateOptions<D> {
    fn from(guess: Option<Pose<D>>) -> Self {
        Self { guess, ..Self::default() }
    }
}

impl<const D: usize> LocateOptions<D> {
    /// The std of each contact that has none of its own. By default it is the map's. Either is raised if the
    /// contacts scatter more.
    pub fn noise_std(self, noise_std: f64) -> Self {
        Self { noise_std: Some(noise_std), ..self }
    }

    /// Takes the points as the centres of a ball tip of this radius.
    pub fn probe_radius(self, probe_radius: f64) -> Self {
        Self { probe_radius, ..self }
    }

    #[inline(never)]
    fn locate(self, map: &dyn Target<D>, contacts: &[Contact<D>]) -> Result<Location<D>, Error> {
        self.noise_std.map(|std| error::positive("the noise", std)).transpose()?;
        if self.probe_radius != 0.0 {
            error::positive("the probe's radius", self.probe_radius)?;
        }
        error::check_point("guess", self.guess.unwrap_or_default().translation(), 0)?;
        let measured = |(index, contact): (usize, &Contact<D>)| {
            let Site { point, normal, noise_std, .. } = Site::of_contact(contact, index)?;
            Ok(Measured {
                point,
                normal: if let Normal::Measured(normal) = normal { Some(normal) } else { None },
                to_sensor: contact.origin.and_then(|origin| unit(sub(origin, point))),
                noise_std: noise_std.or(self.noise_std),
            })
        };
        let returned =
            contacts.iter().enumerate().filter(|(_, one)| one.point.iter().all(|x| x.is_finite()));
        let points = returned.map(measured).collect::<Result<Vec<_>, Error>>()?;
        let _span = tracing::info_span!("locate", points = points.len()).entered();
        Ok(locate(map, &points, self.guess, self.probe_radius)?)
    }
}

impl<const D: usize> Surface<D> {
    /// The pose that puts some contacts on this surface, with its covariance. They are in a frame of their own.
    ///
    /// A guess is refined. Without one, or if it leads to a poor fit, all poses are searched, and those that fit nearly
    /// as well are listed. Contacts that are not on the surface have no say, and one that is not finite is passed over.
    /// Measured normals help, and so do origins, which tell the two faces of a wall apart.
    ///
    /// ```
    /// use suffstat_gpis::{Contact, Pose, Surface};
    ///
    /// let egg = |t: f64| [2.0 * t.cos(), t.sin() * (1.0 + 0.3 * t.cos())];
    /// let outline: Vec<_> = (0..80).map(|i| egg(0.0785 * f64::from(i))).collect();
    /// let surface = Surface::fit(suffstat_gpis::Cloud::new(&outline).contacts()?.contacts())?;
    ///
    /// let truth = Pose::planar([5.0, -1.0], 2.0);
    /// let felt = (0..12).map(|i| Contact::without_normal(truth.inverse().apply(egg(0.5 * f64::from(i)))));
    /// let found = surface.locate(&felt.collect::<Vec<_>>(), None)?;
    /// assert!((found.pose.translation()[0] - 5.0).abs() < 0.02);
    /// # Ok::<(), suffstat_gpis::Error>(())
    /// ```
    ///
    /// # Errors
    /// A normal, an origin or an option that is not usable; or [contacts that get no pose](crate::NotLocated).
    pub fn locate(
        &self,
        contacts: &[Contact<D>],
        options: impl Into<LocateOptions<D>>,
    ) -> Result<Location<D>, Error> {
        self.located(contacts, options.into())
    }

    #[inline(never)]
    pub(crate) fn located(
        &self,
        contacts: &[Contact<D>],
        options: LocateOptions<D>,
    ) -> Result<Location<D>, Error> {
        options.locate(&SurfaceMap(self), contacts)
    }
}

struct SurfaceMap<'a, const D: usize>(&'a Surface<D>);

impl<const D: usize> SurfaceMap<'_, D> {
    fn disc(&self, surfel: Surfel<D>) -> Disc<D> {
        Disc { surfel, beyond: self.0.support.beyond(surfel.foot.point).unwrap_or(0.0).max(0.0) }
    }

    fn nearest_disc(&self, point: [f64; D], facing: Option<[f64; D]>) -> Option<Disc<D>> {
        let near = self.0.support.surfels().nearest(point);
        Disc::choose(near.into_iter().flatten(), point, facing).map(|surfel| self.disc(surfel))
    }
}

impl<const D: usize> Target<D> for SurfaceMap<'_, D> {
    fn bounds(&self) -> Bounds<D> {
        self.0.domain.bounds
    }

    fn discs(&self, _: f64) -> Vec<Disc<D>> {
        parallel::map(&self.0.support.surfels().all(), |&surfel| self.disc(surfel))
    }

    fn rough(&self, point: [f64; D], facing: Option<[f64; D]>) -> Option<Match<D>> {
        Some(self.nearest_disc(point, facing)?.matching(point))
    }

    /// Near the surface, the field over its slope is the distance. Further off, or on a wall's far face, the disc stands.
    fn fine(&self, point: [f64; D], facing: Option<[f64; D]>) -> Option<Match<D>> {
        let disc = self.nearest_disc(point, facing)?;
        let (rough, reach) = (disc.matching(point), disc.surfel.reach);
        if rough.height.abs() > reach || !self.0.domain.is_defined(point) {
            return Some(rough);
        }
        let Jet { value, gradient } = self.0.solid().jet(point);
        let height = value / norm(gradient);
        let agrees = |&normal: &_| {
            dot(normal, rough.normal) > -GRAZING && (height - rough.height).abs() <= reach
        };
        Some(unit(gradient).filter(agrees).map_or(rough, |normal| Match {
            height,
            gradient: normal,
            normal,
            ..rough
        }))
    }

    /// The poses that the map was made from move it as a whole, which is no error of a pose within it.
    fn errors(&self, points: &[[f64; D]]) -> Vec<MapError> {
        let error = |(std, &point)| MapError { std, reach: self.0.support.spacing(point) };
        self.0.fit.stds(points).into_iter().zip(points).map(error).collect()
    }

    fn noise_std(&self) -> f64 {
        self.0.parameters().noise_std
    }
}

/// A mesh of a known part, in which points can be located. Its faces are taken to be exact.
pub struct MeshMap(Triangles);

impl std::fmt::Debug for MeshMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MeshMap").field("bounds", &self.0.bounds()).finish_non_exhaustive()
    }
}

impl MeshMap {
    /// Each triangle has three indices of vertices, anticlockwise from outside. A closed mesh may be wound either way.
    ///
    /// # Errors
    /// A vertex that is not finite, an index that is out of range, or no face with any area.
    pub fn new(vertices: &[[f64; 3]], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        error::all_finite("coordinate", vertices.as_flattened(), 3)?;
        if let Some(&index) =
            triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len())
        {
            let (name, range) = ("a face's index", "below the number of vertices");
            return Err(Error::BadParameter { name, range, value: index.into() });
        }
        let faces = triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize]));
        // The faces of a closed mesh have no net area, and enclose a volume whose sign is that of their winding.
        let (mut net, mut area, mut volume) = ([0.0; 3], 0.0, 0.0);
        for [a, b, c] in faces.clone() {
            let across = cross(sub(b, a), sub(c, a));
            (net, area, volume) =
                (sub(net, across), area + norm(across), volume + dot(sub(a, vertices[0]), across));
        }
        let is_inward = volume < 0.0 && norm(net) < STRAY_SHARE * area;
        let outward = faces.map(|[a, b, c]| if is_inward { [a, c, b] } else { [a, b, c] });
        Triangles::new(outward).map(Self).ok_or(Error::NoFaces)
    }

    /// As [`Surface::locate`]. Without a stated noise, that is estimated from the contacts alone.
    ///
    /// # Errors
    /// Those of [`Surface::locate`].
    pub fn locate(
        &self,
        contacts: &[Contact<3>],
        options: impl Into<LocateOptions<3>>,
    ) -> Result<Location<3>, Error> {
        options.into().locate(&self.0, contacts)
    }
}
