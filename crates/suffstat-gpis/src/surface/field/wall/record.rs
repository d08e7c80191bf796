//! A wall to its stored form and back.

use std::sync::{Arc, OnceLock};

use super::{
    Attachment, Wall, on_sheet,
    openings::{Openings, Places},
    rim::{Lid, Rim},
};
use crate::surface::{
    field::interface::{Calibrated, Sheet},
    process::{Normal, Site, samples_of},
    record::{StoredAttachment, StoredWall, open_points, open_vector},
};
use crate::{Error, error};

fn side(in_front: bool) -> f64 {
    if in_front { 1.0 } else { -1.0 }
}

impl<const D: usize> Wall<D> {
    pub(crate) fn stored(&self) -> StoredWall {
        let is_guessed = self.smooth.field.sites().iter().any(Site::has_estimated_normal);
        let gradients = samples_of(self.sheet.field().sites())
            .filter(|_| is_guessed)
            .filter_map(|site| site.normal.direction());
        StoredWall {
            gradients: gradients.flatten().collect(),
            thickness: 2.0 * self.half_thickness,
            sheet: self.sheet.stored(),
            in_front: samples_of(self.sheet.field().sites()).map(|site| site.value > 0.0).collect(),
            rim: self.rim.points.concat(),
            lid: self.rim.lid.map_or(Vec::new(), |lid| [lid.point, lid.normal].concat()),
            openings: self.openings.all.points.concat(),
            holes: self.openings.holes.points.concat(),
            bridges: self
                .openings
                .bridges
                .points
                .iter()
                .map(|&centre| centre.into())
                .zip(self.openings.radii.iter().copied())
                .collect(),
            attachment: self.attachment.as_ref().map(|attachment| StoredAttachment {
                solid: attachment.solid.stored(),
                in_front: attachment.side > 0.0,
                points: attachment.points.concat(),
                spacing: Some(attachment.spacing),
            }),
        }
    }

    pub(crate) fn open(stored: StoredWall, smooth: Calibrated<D>) -> Result<Self, Error> {
        let half_thickness = 0.5 * error::positive("the thickness", stored.thickness)?;
        error::length("sides", stored.sheet.members.len(), stored.in_front.len())?;
        let mut rim = Rim::new(open_points(&stored.rim)?.to_vec());
        rim.lid =
            open_points(&stored.lid)?.first_chunk().map(|&[point, normal]| Lid { point, normal });
        error::positive("the spacing of a wall's contacts", rim.spacing)?;
        let attachment = |stored: StoredAttachment| -> Result<_, Error> {
            let solid = Sheet::open(stored.solid, &smooth, None, |_, contact| *contact)?;
            let spacing =
                error::positive("an attachment's spacing", stored.spacing.unwrap_or(rim.spacing))?;
            Ok(Attachment::new(
                solid,
                side(stored.in_front),
                open_points(&stored.points)?.to_vec(),
                spacing,
            ))
        };
        let places = |flat: &[f64]| open_points(flat).map(|points| Places::new(points.to_vec()));
        let bridge = |(index, (centre, radius)): (usize, &(Vec<f64>, f64))| {
            Ok((
                open_vector("coordinate", centre, index)?,
                error::positive("a bridge's radius", *radius)?,
            ))
        };
        let (centres, radii) =
            stored.bridges.iter().enumerate().map(bridge).collect::<Result<_, Error>>()?;
        let gradients = open_points(&stored.gradients)?;
        let (all, holes) = (places(&stored.openings)?, places(&stored.holes)?);
        Ok(Self {
            openings: Arc::new(Openings { all, holes, bridges: Places::new(centres), radii }),
            sheet: Sheet::open(stored.sheet, &smooth, None, |place, contact| {
                let site = on_sheet(contact, side(stored.in_front[place]), half_thickness);
                Site {
                    normal: gradients
                        .get(place)
                        .map_or(site.normal, |&gradient| Normal::Measured(gradient)),
                    ..site
                }
            })?,
            attachment: stored.attachment.map(attachment).transpose()?,
            rim: Arc::new(rim),
            half_thickness,
            smooth,
            missed: OnceLock::new(),
        })
    }
}
