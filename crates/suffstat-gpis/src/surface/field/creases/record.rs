//! Creased sheets to their stored form and back.

use std::sync::Arc;

use super::{Creased, blend::Joins, face::Face, join::Join};
use crate::surface::{
    field::{
        interface::{Calibrated, Sheet},
        trend::Trend,
    },
    record::{StoredCreases, StoredFace, StoredJoin, damaged, open_vector},
};
use crate::{Error, error};

impl<const D: usize> Creased<D> {
    pub(crate) fn stored(&self) -> StoredCreases {
        let face = |Face { trend, sheet }: &Face<D>| StoredFace {
            centre: trend.centre.into(),
            gradient: trend.gradient.into(),
            is_merged: sheet.field().merged_about().is_some(),
            sheet: sheet.stored(),
        };
        let join = |join: &Join<D>| StoredJoin {
            centre: join.centre.into(),
            radius: join.radius,
            terms: join.terms.clone(),
        };
        StoredCreases {
            sheets: self.faces.iter().map(face).collect(),
            joins: self.joins.all.iter().map(join).collect(),
            unexplained: self.unexplained,
        }
    }

    pub(crate) fn open(stored: StoredCreases, smooth: Calibrated<D>) -> Result<Self, Error> {
        let StoredCreases { sheets, joins, unexplained } = stored;
        if !(0.0..=1.0).contains(&unexplained) {
            return Err(damaged("the unexplained share", "from 0 to 1", unexplained));
        }
        let join = |(index, StoredJoin { centre, radius, terms }): (usize, _)| {
            if let Some(&sheet) = terms.iter().flatten().find(|&&sheet| sheet >= sheets.len()) {
                return Err(damaged(
                    "a join's sheet",
                    "less than the number of sheets",
                    sheet as f64,
                ));
            }
            let centre = open_vector("coordinate", &centre, index)?;
            Ok(Join { centre, radius: error::positive("a join's radius", radius)?, terms })
        };
        let joins = Arc::new(Joins::new(
            joins.into_iter().enumerate().map(join).collect::<Result<_, _>>()?,
        ));
        let face = |(index, StoredFace { centre, gradient, is_merged, sheet }): (usize, _)| {
            let centre = open_vector("coordinate", &centre, index)?;
            let trend = Trend { centre, gradient: open_vector("gradient", &gradient, index)? };
            Ok(Face {
                trend,
                sheet: Sheet::open(sheet, &smooth, is_merged.then_some(trend), |_, contact| {
                    trend.residual(contact)
                })?,
            })
        };
        let faces = sheets.into_iter().enumerate().map(face).collect::<Result<_, Error>>()?;
        Ok(Self { smooth, faces, joins, unexplained })
    }
}
