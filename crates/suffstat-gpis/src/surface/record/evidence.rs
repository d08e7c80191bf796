//! The stored forms of free space and of the calibration. Lists of points are flat.

use serde::{Deserialize, Serialize};

use crate::{
    Error, Ray, error,
    surface::{
        calibration::{Calibration, Witness},
        free_space::FreeSpace,
        sidedness::Sided,
    },
    vector::Bounds,
};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredFreeSpace {
    cell: f64,
    hits: Vec<Fan>,
    misses: Vec<Fan>,
    inside: Vec<f64>,
    outside: Vec<f64>,
}

/// Consecutive rays from one origin.
#[derive(Serialize, Deserialize)]
struct Fan {
    origin: Vec<f64>,
    ends: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCalibration {
    scale: f64,
    drift: f64,
    roughness: f64,
    points: Vec<f64>,
    misfits: Vec<f64>,
}

pub(in crate::surface) fn points<const D: usize>(flat: &[f64]) -> Result<&[[f64; D]], Error> {
    error::length("coordinates", flat.len().next_multiple_of(D), flat.len())?;
    error::all_finite("coordinate", flat, D).map(|()| flat.as_chunks().0)
}

fn fans<const D: usize>(rays: &[Ray<D>]) -> Vec<Fan> {
    let fan = |rays: &[Ray<D>]| Fan {
        origin: rays[0].origin.into(),
        ends: rays.iter().flat_map(|ray| ray.end).collect(),
    };
    rays.chunk_by(|a, b| a.origin == b.origin).map(fan).collect()
}

fn rays<const D: usize>(fans: &[Fan]) -> Result<Vec<Ray<D>>, Error> {
    let mut rays = Vec::new();
    for fan in fans {
        error::length("coordinates of an origin", D, fan.origin.len())?;
        let origin = points(&fan.origin)?[0];
        rays.extend(points(&fan.ends)?.iter().map(|&end| Ray::new(origin, end)));
    }
    Ok(rays)
}

impl StoredFreeSpace {
    pub(super) fn of<const D: usize>(free_space: &FreeSpace<D>) -> Self {
        let [inside, outside] = [-1.0, 1.0].map(|sign| {
            free_space
                .sided
                .iter()
                .filter(|sided| sided.sign == sign)
                .flat_map(|sided| sided.point)
                .collect()
        });
        Self {
            cell: free_space.cell,
            hits: fans(&free_space.hits),
            misses: fans(&free_space.misses),
            inside,
            outside,
        }
    }

    pub(super) fn open<const D: usize>(self, domain: &Bounds<D>) -> Result<FreeSpace<D>, Error> {
        let mut sided = Vec::new();
        for (flat, sign) in [(&self.inside, -1.0), (&self.outside, 1.0)] {
            sided.extend(points(flat)?.iter().map(|&point| Sided { point, sign }));
        }
        let mut free_space = FreeSpace::new(rays(&self.hits)?, rays(&self.misses)?, sided);
        if free_space.has_rays() {
            free_space.restore_cell(domain, error::positive("the side of a cell", self.cell)?)?;
        }
        Ok(free_space)
    }
}

impl StoredCalibration {
    pub(super) fn of<const D: usize>(calibration: &Calibration<D>) -> Self {
        let Calibration { witnesses, scale, drift, roughness, .. } = calibration;
        Self {
            scale: *scale,
            drift: *drift,
            roughness: *roughness,
            points: witnesses.iter().flat_map(|witness| witness.point).collect(),
            misfits: witnesses.iter().map(|witness| witness.misfit).collect(),
        }
    }

    pub(super) fn open<const D: usize>(self) -> Result<Calibration<D>, Error> {
        let points = points::<D>(&self.points)?;
        error::length("misfits", points.len(), self.misfits.len())?;
        if let Some(index) = self.misfits.iter().position(|misfit| !(0.0..1e100).contains(misfit)) {
            return Err(Error::BadPoint { index, what: "misfit", value: self.misfits[index] });
        }
        let witnesses =
            points.iter().zip(self.misfits).map(|(&point, misfit)| Witness { point, misfit });
        Ok(Calibration::new(
            witnesses.collect(),
            error::positive("the scale", self.scale)?,
            error::positive("the drift", self.drift)?,
        )
        .with_roughness(error::finite("the roughness", self.roughness)?))
    }
}
