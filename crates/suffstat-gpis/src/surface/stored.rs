//! A surface to its [record](SurfaceRecord) and back. One version is written, and all are read.

use std::sync::{Arc, OnceLock};

use suffstat_geometry::{
    Bounds,
    tuning::NEGLIGIBLE,
    vector::{norm, sub},
};

use super::{
    evidence::Refinement,
    field::{Atlas, Calibrated, Creased, Layout, Obstacle, Patches, Wall, smooth_field},
    posterior::Surface,
    process::{Domain, Floor, Site, samples_of},
    record::{
        StoredFloor, StoredObstacles, StoredStructure, SurfaceRecord, open_points, open_vector,
    },
    uncertainty::{Calibration, FreeSpace},
};
use crate::{Error, error};

impl<const D: usize> From<Surface<D>> for SurfaceRecord {
    #[inline(never)]
    fn from(surface: Surface<D>) -> Self {
        let mut record = Self::new(surface.field().prior(), surface.domain.bounds);
        record.probe_radius = Some(surface.probe_radius).filter(|&radius| radius > 0.0);
        record.pose_std = Some(surface.refinement.remaining_std).filter(|&std| std > 0.0);
        record.free_space = (!surface.free_space.is_empty()).then(|| surface.free_space.stored());
        record.calibration = Some(surface.fit.smooth().calibration.stored());
        record.structure_calibration =
            surface.field().structure().map(|_| surface.fit.calibration.stored());
        record.floor =
            surface.domain.floor.map(|Floor { up, height }| StoredFloor { up: up.into(), height });
        surface.field().store(&mut record);
        if record.atlas.is_none() {
            let obstacles = surface.support.obstacles();
            record.obstacles = Some(StoredObstacles {
                points: obstacles.iter().flat_map(|obstacle| obstacle.point).collect(),
                noises: obstacles.iter().map(|obstacle| obstacle.noise_std).collect(),
            });
        }
        record
    }
}

impl<const D: usize> TryFrom<SurfaceRecord> for Surface<D> {
    type Error = Error;

    #[inline(never)]
    fn try_from(record: SurfaceRecord) -> Result<Self, Error> {
        let (prior, probe_radius) = (record.prior::<D>()?, record.probe_radius.unwrap_or(0.0));
        if let Some(atlas) = record.atlas {
            return Self::of_atlas(Arc::new(Atlas::open(atlas, prior)?)).for_probe(probe_radius);
        }
        let [low, high] = &record.domain;
        let bounds =
            Bounds { low: open_vector("domain", low, 0)?, high: open_vector("domain", high, 1)? };
        let size = error::positive("the domain's size", bounds.longest_side())?;
        let sites = record.sites.into_iter().enumerate().map(|(index, stored)| stored.open(index));
        let sites: Vec<Site<D>> = sites.collect::<Result<_, _>>()?;
        let floor = |StoredFloor { up, height }| {
            let up = open_vector("up direction", &up, 0)?;
            // It was of unit length, and scaling it again would change its last digits.
            Floor::new(up, height).map(|checked| {
                if norm(sub(checked.up, up)) < NEGLIGIBLE { Floor { up, height } } else { checked }
            })
        };
        let domain = Domain::new(bounds, &prior).above(record.floor.map(floor).transpose()?);
        let count = samples_of(&sites).count();
        if count > Self::MAX_POINTS {
            return Err(Error::TooManyPoints { count, limit: Self::MAX_POINTS });
        }
        domain.check(sites.iter().map(|site| site.point))?;

        let field = match record.patches {
            Some(layout) => Arc::new(Patches::new(prior, Layout::open(layout, &sites)?, sites)?),
            None => smooth_field(prior, sites)?,
        };
        let smooth = match record.calibration {
            Some(stored) => Calibrated { field, calibration: Arc::new(Calibration::open(stored)?) },
            None => Calibrated::new(field),
        };
        let calibration = record.structure_calibration.map(Calibration::open).transpose()?;
        let calibration = Arc::new(calibration.unwrap_or_default());
        let fit = match record.structure {
            Some(StoredStructure::Wall(wall)) => {
                Calibrated { field: Arc::new(Wall::open(*wall, smooth)?), calibration }
            }
            Some(StoredStructure::Creased(creases)) => {
                Calibrated { field: Arc::new(Creased::open(creases, smooth)?), calibration }
            }
            None => smooth,
        };
        let free_space = match record.free_space {
            Some(stored) => FreeSpace::open(stored, bounds, prior.parameters.noise_std)?,
            None => FreeSpace::empty(size),
        };
        let obstacles = record.obstacles.as_ref().map(open_obstacles).transpose()?;
        let remaining_std = error::finite("the poses' std", record.pose_std.unwrap_or(0.0))?;
        let refinement = Arc::new(Refinement { remaining_std, ..Refinement::default() });
        Self { refinement, ..Self::new(fit, free_space, domain, obstacles, OnceLock::new()) }
            .for_probe(probe_radius)
    }
}

fn open_obstacles<const D: usize>(stored: &StoredObstacles) -> Result<Vec<Obstacle<D>>, Error> {
    let points = open_points(&stored.points)?;
    error::length("obstacles' noises", points.len(), stored.noises.len())?;
    let obstacle =
        |(&point, &noise)| Ok(Obstacle { point, noise_std: error::positive("the noise", noise)? });
    points.iter().zip(&stored.noises).map(obstacle).collect()
}
