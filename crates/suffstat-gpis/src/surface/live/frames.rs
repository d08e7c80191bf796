//! Depth frames into a live map.

use suffstat_geometry::{
    DepthFrame, Pose, Ray, Tile,
    tuning::NOISE_BAND,
    vector::{add_scaled, dot, norm, sub, unit},
};
use suffstat_numeric::parallel;

use super::map::{Admission, Insertion, LiveMap, Offer};
use crate::surface::{
    evidence::PosedFrame,
    process::{Normal, Site},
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
        let Insertion { admissions: of_tiles, forgotten } = self.take(
            &offers,
            |update, own| update.forget_by_frame(&PosedFrame::new(frame, pose, range), own),
            &ends.iter().map(beam).collect::<Vec<_>>(),
        );
        let mut admissions = vec![Admission::NoReturn; frame.size().iter().product()];
        tiling.members.into_iter().for_each(|[pixel, tile]| admissions[pixel] = of_tiles[tile]);
        Ok(Insertion { admissions, forgotten })
    }

    /// A flat tile that already holds a cluster measures that again. Otherwise a camera that moves would fill every
    /// wall with clusters, as closely as they can lie.
    fn offer(&self, tile: &Tile, pose: &Pose<3>) -> Offer<3> {
        let side = tile.normal.or(unit(tile.point.map(|x| -x))).map(|side| pose.rotate(side));
        let site = Site {
            normal: side.map_or(Normal::Unknown, Normal::Estimated),
            noise_std: Some(tile.std).filter(|&std| std > self.settings.noise_std),
            ..Site::measured(pose.apply(tile.point), 0.0)
        };
        let Some(normal) = tile.normal.and(side) else {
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
