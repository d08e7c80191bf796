//! Giving all the contacts to sheets that were found among a few of them.

use std::sync::Arc;

use suffstat_geometry::{
    tuning::{PARALLEL, STD_PER_MEDIAN},
    vector::{dot, unit},
};
use suffstat_numeric::{parallel, upper_median};

use super::{
    Creased,
    blend::Joins,
    face::{Face, SheetPrior},
    join::stop_at_unfound_faces,
};
use crate::Error;
use crate::surface::{
    field::interface::SmoothFit,
    tuning::{JOIN_DEVIATION, MINOR_SHARE, OUTLIER},
};

impl<const D: usize> Creased<D> {
    /// Each contact goes to the sheet that it lies on. Where those around a join lie on none, they show something
    /// that the few missed, and the smooth field stands.
    pub(super) fn given(&self, all: &SmoothFit<'_, D>) -> Result<Self, Error> {
        let (contacts, mut joins) = (all.contacts, self.joins.all.clone());
        let found = parallel::map(contacts, |contact| self.deciding(contact.point));
        let usual = STD_PER_MEDIAN
            * upper_median(found.iter().flatten().map(|(_, field)| field.value.abs()));
        let mut members = vec![Vec::new(); self.faces.len()];
        let (mut around, mut off) = (vec![0.0; joins.len()], vec![0.0; joins.len()]);
        for (sample, (contact, found)) in contacts.iter().zip(found).enumerate() {
            let Some(((sheet, field), near)) = found.zip(self.joins.tree.nearest(contact.point))
            else {
                continue;
            };
            let deviation = usual
                .max(contact.noise_std.unwrap_or(0.0))
                .max(JOIN_DEVIATION * joins[near.index].radius);
            let cosine =
                unit(field.gradient).zip(contact.normal.direction()).map(|(a, b)| dot(a, b));
            around[near.index] += 1.0;
            if field.value.abs() > OUTLIER * deviation {
                off[near.index] += 1.0;
            } else if cosine.is_some_and(|cosine| cosine > PARALLEL) {
                members[sheet].push(sample);
            }
        }
        for (join, (around, off)) in joins.iter_mut().zip(around.iter().zip(&off)) {
            if *off > MINOR_SHARE * around {
                join.terms.clear();
            }
        }
        stop_at_unfound_faces(&mut joins, &self.faces, contacts);
        let fit = |(old, members): (&Face<D>, Vec<usize>)| {
            SheetPrior { trend: old.trend, prior: *old.sheet.field().prior() }
                .fit_merged(contacts, members)
        };
        Ok(Self {
            smooth: all.smooth.clone(),
            faces: self.faces.iter().zip(members).map(fit).collect::<Result<_, _>>()?,
            joins: Arc::new(Joins::new(joins)),
            unexplained: self.unexplained.max(off.iter().sum::<f64>() / contacts.len() as f64),
        })
    }
}
