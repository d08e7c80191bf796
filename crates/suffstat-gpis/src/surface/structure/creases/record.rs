//! The stored form of creased sheets. They name their contacts by number, and loading fits them again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use suffstat_info::ModelError;

use super::{
    Creased,
    blend::Joins,
    join::Join,
    sheet::{Sheet, SheetPrior, Trend},
};
use crate::{
    Error, error,
    surface::{Surface, SurfaceParameters, prior::Prior, site::Site},
};

#[derive(Serialize, Deserialize)]
pub(in crate::surface) struct Stored {
    sheets: Vec<StoredSheet>,
    joins: Vec<StoredJoin>,
    unexplained: f64,
}

#[derive(Serialize, Deserialize)]
struct StoredSheet {
    centre: Vec<f64>,
    gradient: Vec<f64>,
    length_scale: f64,
    signal_std: f64,
    noise: f64,
    normal_noise: f64,
    members: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct StoredJoin {
    centre: Vec<f64>,
    radius: f64,
    terms: Vec<Vec<usize>>,
}

fn vector<const D: usize>(numbers: &[f64]) -> Result<[f64; D], Error> {
    error::length("coordinates", D, numbers.len())?;
    error::all_finite("coordinate", numbers, D)?;
    Ok(std::array::from_fn(|axis| numbers[axis]))
}

impl StoredSheet {
    fn of<const D: usize>(sheet: &Sheet<D>) -> Self {
        let parameters = sheet.engine.prior().parameters;
        Self {
            centre: sheet.trend.centre.to_vec(),
            gradient: sheet.trend.gradient.to_vec(),
            length_scale: parameters.length_scale,
            signal_std: parameters.signal_std,
            noise: parameters.noise_std,
            normal_noise: parameters.normal_noise_std,
            members: sheet.members.clone(),
        }
    }

    fn open<const D: usize>(
        self,
        smooth: &Surface<D>,
        contacts: &[Site<D>],
    ) -> Result<Sheet<D>, Error> {
        if let Some(&sample) = self.members.iter().find(|&&sample| sample >= contacts.len()) {
            return Err(ModelError::NoSuchSample { sample, count: contacts.len() }.into());
        }
        let prior = Prior::new(SurfaceParameters {
            length_scale: self.length_scale,
            signal_std: self.signal_std,
            noise_std: self.noise,
            normal_noise_std: self.normal_noise,
            prior_mean: 0.0,
            ..smooth.parameters()
        })?;
        let trend = Trend { centre: vector(&self.centre)?, gradient: vector(&self.gradient)? };
        SheetPrior { trend, prior }.fit(contacts, self.members)
    }
}

impl StoredJoin {
    fn open<const D: usize>(self, sheet_count: usize) -> Result<Join<D>, Error> {
        if let Some(&sheet) = self.terms.iter().flatten().find(|&&sheet| sheet >= sheet_count) {
            let (name, range) = ("a join's sheet", "less than the number of sheets");
            return Err(Error::BadParameter { name, range, value: sheet as f64 });
        }
        let radius = error::positive("a join's radius", self.radius)?;
        Ok(Join { centre: vector(&self.centre)?, radius, terms: self.terms })
    }
}

impl<const D: usize> Creased<D> {
    pub(in crate::surface::structure) fn stored(&self) -> Stored {
        let join = |join: &Join<D>| StoredJoin {
            centre: join.centre.to_vec(),
            radius: join.radius,
            terms: join.terms.clone(),
        };
        Stored {
            sheets: self.sheets.iter().map(StoredSheet::of).collect(),
            joins: self.joins.all.iter().map(join).collect(),
            unexplained: self.unexplained,
        }
    }

    pub(in crate::surface::structure) fn open(
        Stored { sheets, joins, unexplained }: Stored,
        smooth: &Surface<D>,
        contacts: &[Site<D>],
    ) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&unexplained) {
            let (name, range) = ("the unexplained share", "from 0 to 1");
            return Err(Error::BadParameter { name, range, value: unexplained });
        }
        let joins =
            joins.into_iter().map(|join| join.open(sheets.len())).collect::<Result<_, _>>()?;
        let sheets = sheets.into_iter().map(|sheet| sheet.open(smooth, contacts));
        Ok(Self {
            sheets: sheets.collect::<Result<_, _>>()?,
            joins: Arc::new(Joins::new(joins)),
            unexplained,
        })
    }
}
