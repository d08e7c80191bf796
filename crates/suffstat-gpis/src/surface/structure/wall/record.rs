//! The stored form of a wall. Its sheets name their contacts by number, and loading fits them again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use suffstat_info::ModelError;

use super::{Attachment, Rim, Sheet, Wall, on_sheet, rim::Lid};
use crate::{
    Error, error,
    surface::{Surface, SurfaceParameters, prior::Prior, record::points, site::Site},
};

#[derive(Serialize, Deserialize)]
pub(in crate::surface) struct Stored {
    thickness: f64,
    sheet: StoredSheet,
    /// For each member, whether the sheet's gradient is its normal, and not the opposite.
    in_front: Vec<bool>,
    rim: Vec<f64>,
    /// A point of a level rim and then its normal, or empty.
    lid: Vec<f64>,
    attachment: Option<StoredAttachment>,
}

#[derive(Serialize, Deserialize)]
struct StoredAttachment {
    solid: StoredSheet,
    in_front: bool,
    points: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredSheet {
    length_scale: f64,
    signal_std: f64,
    noise: f64,
    normal_noise: f64,
    prior_mean: f64,
    members: Vec<usize>,
}

fn side(in_front: bool) -> f64 {
    if in_front { 1.0 } else { -1.0 }
}

impl StoredSheet {
    fn of<const D: usize>(sheet: &Sheet<D>) -> Self {
        let SurfaceParameters {
            length_scale,
            signal_std,
            noise_std,
            normal_noise_std,
            prior_mean,
            ..
        } = sheet.engine.prior().parameters;
        Self {
            length_scale,
            signal_std,
            noise: noise_std,
            normal_noise: normal_noise_std,
            prior_mean,
            members: sheet.members.clone(),
        }
    }

    /// `observed` makes a site of a member's place in the list and its contact.
    fn open<const D: usize>(
        self,
        smooth: &Surface<D>,
        contacts: &[Site<D>],
        observed: impl Fn(usize, &Site<D>) -> Site<D>,
    ) -> Result<Sheet<D>, Error> {
        let Self { length_scale, signal_std, noise, normal_noise, prior_mean, members } = self;
        let prior = Prior::new(SurfaceParameters {
            length_scale,
            signal_std,
            noise_std: noise,
            normal_noise_std: normal_noise,
            prior_mean,
            ..smooth.parameters()
        })?;
        let site = |(place, &sample): (usize, &usize)| {
            Ok(observed(
                place,
                contacts
                    .get(sample)
                    .ok_or(ModelError::NoSuchSample { sample, count: contacts.len() })?,
            ))
        };
        let sites = members.iter().enumerate().map(site).collect::<Result<_, Error>>()?;
        Sheet::new(prior, members, sites)
    }
}

impl<const D: usize> Wall<D> {
    pub(in crate::surface::structure) fn stored(&self) -> Stored {
        Stored {
            thickness: self.thickness(),
            sheet: StoredSheet::of(&self.sheet),
            in_front: self.sheet.engine.sites().iter().map(|site| site.value > 0.0).collect(),
            rim: self.rim.points.concat(),
            lid: self.rim.lid.map_or(Vec::new(), |lid| [lid.point, lid.normal].concat()),
            attachment: self.attachment.as_ref().map(|attachment| StoredAttachment {
                solid: StoredSheet::of(&attachment.solid),
                in_front: attachment.side > 0.0,
                points: attachment.points.concat(),
            }),
        }
    }

    pub(in crate::surface::structure) fn open(
        stored: Stored,
        smooth: &Surface<D>,
        contacts: &[Site<D>],
    ) -> Result<Self, Error> {
        let half_thickness = 0.5 * error::positive("the thickness", stored.thickness)?;
        error::length("sides", stored.sheet.members.len(), stored.in_front.len())?;
        let mut rim = Rim::new(points(&stored.rim)?.to_vec());
        rim.lid = points(&stored.lid)?.first_chunk().map(|&[point, normal]| Lid { point, normal });
        error::positive("the spacing of a wall's contacts", rim.spacing)?;
        let attachment = |stored: StoredAttachment| -> Result<_, Error> {
            let solid = stored.solid.open(smooth, contacts, |_, contact| *contact)?;
            Ok(Attachment::new(solid, side(stored.in_front), points(&stored.points)?.to_vec()))
        };
        Ok(Self {
            sheet: stored.sheet.open(smooth, contacts, |place, contact| {
                on_sheet(contact, side(stored.in_front[place]), half_thickness)
            })?,
            half_thickness,
            rim: Arc::new(rim),
            attachment: stored.attachment.map(attachment).transpose()?,
        })
    }
}
