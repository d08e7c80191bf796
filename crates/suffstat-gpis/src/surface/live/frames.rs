//! Depth frames into a live map.

use suffstat_geometry::{
    DepthFrame, ImplicitField, Jet, Pose, Ray, Tile, TileFace,
    tuning::{ALIGNED, NOISE_BAND},
    vector::{add_scaled, dot, norm, sub, unit},
};
use suffstat_numeric::parallel;

use super::map::{Admission, Insertion, LiveMap, Offer};
use crate::surface::{
    evidence::PosedFrame,
    process::{Normal, Site},
    tuning::UNEXPLAINED,
    uncertainty::Beam,
};
use crate::{Contact, Error};

impl LiveMap<3> {
    /// Takes a depth frame, whose `pose` leads from the camera to the world. It costs a small share of what its
    /// pixels would as points.
    ///
    /// Each square of up to 2° whose pixels lie on one plane, to within their noise, is one contact. Outlines and thin things
    /// keep their detail, down to a cluster. The frame is one scan, and votes on every contact in its view. No pixel's noise is
    /// taken to be less than the map's, and a probe's radius does not apply.
    ///
    /// # Errors
    /// A point 10⁹ length scales from the others. The map is then unchanged.
    pub fn insert_frame(&mut self, frame: &DepthFrame, pose: Pose<3>) -> Result<Insertion, Error> {
        let (noise_std, origin) = (self.settings.noise_std, pose.translation());
        let (tiling, ends) = parallel::join(|| frame.tiles(noise_std), || frame.free_ends());
        let contact =
            |tile: &Tile| Contact::without_normal(pose.apply(tile.point)).with_origin(origin);
        self.check(&tiling.tiles.iter().map(contact).collect::<Vec<_>>(), &[])?;

        let offers = parallel::map(&tiling.tiles, |tile| self.offer(tile, &pose));
        let range =
            tiling.tiles.iter().map(|tile| norm(tile.point) + tile.radius).fold(0.0, f64::max);
        let beam =
            |&end| Beam { ray: Ray::new(origin, pose.apply(end)), contact_noise: Some(noise_std) };
        let Insertion { admissions: of_tiles, mut forgotten } = self.take(
            &offers,
            |update, own| update.forget_by_frame(&PosedFrame::new(frame, pose, range), own),
            &ends.iter().map(beam).collect::<Vec<_>>(),
        );
        let missed = parallel::map(&tiling.tiles, |tile| self.missed_corners(tile, &pose)).concat();
        if !missed.is_empty() {
            forgotten.extend(self.take(&missed, |update, own| update.confirm(own), &[]).forgotten);
        }
        let mut admissions = vec![Admission::NoReturn; frame.size().iter().product()];
        tiling.members.into_iter().for_each(|[pixel, tile]| admissions[pixel] = of_tiles[tile]);
        Ok(Insertion { admissions, forgotten })
    }

    fn site_on(&self, tile: &Tile, point: [f64; 3], pose: &Pose<3>) -> Site<3> {
        let side = tile.face.map(|face| face.normal).or(unit(point.map(|x| -x)));
        Site {
            normal: side.map_or(Normal::Unknown, |side| Normal::Estimated(pose.rotate(side))),
            noise_std: Some(tile.std).filter(|&std| std > self.settings.noise_std),
            ..Site::measured(pose.apply(point), 0.0)
        }
    }

    /// The field rounds an edge over about the spacing of the contacts, and so may pass over the part of a tile beside one.
    fn missed_corners(&self, tile: &Tile, pose: &Pose<3>) -> Vec<Offer<3>> {
        let is_tilted = |face: &TileFace| {
            let slope = unit(self.atlas.jet(pose.apply(tile.point)).gradient);
            slope.is_none_or(|slope| dot(slope, pose.rotate(face.normal)) < ALIGNED)
        };
        let is_missed = |site: &Site<3>| {
            let Jet { value, gradient } = self.atlas.jet(site.point);
            value.abs() > UNEXPLAINED * tile.pixel_std * norm(gradient).min(1.0)
        };
        let corners = tile.face.filter(is_tilted).into_iter().flat_map(|face| face.corners);
        let sites = corners.map(|corner| self.site_on(tile, corner, pose)).filter(is_missed);
        sites.map(|site| Offer { site, home: None, spread: 0.0 }).collect()
    }

    /// A flat tile that already holds a cluster measures that again. Otherwise a camera that moves would fill every
    /// wall with clusters, as closely as they can lie.
    fn offer(&self, tile: &Tile, pose: &Pose<3>) -> Offer<3> {
        let site = self.site_on(tile, tile.point, pose);
        let Some(normal) = tile.face.map(|face| pose.rotate(face.normal)) else {
            return Offer { site, home: None, spread: tile.radius };
        };
        let tolerance = NOISE_BAND * tile.pixel_std;
        let height = |point| dot(sub(point, site.point), normal);
        let home = self
            .atlas
            .home(&site, tile.radius)
            .filter(|home| height(home.point).abs() <= tolerance);
        let point =
            home.map_or(site.point, |home| add_scaled(home.point, -height(home.point), normal));
        Offer { site: Site { point, ..site }, home, spread: 0.0 }
    }
}
