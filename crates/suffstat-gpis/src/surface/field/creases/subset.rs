//! The same sheets and joins, from the contacts that a selection kept.

use suffstat_geometry::{
    ImplicitField,
    vector::{add_scaled, norm, unit},
};
use suffstat_numeric::parallel;

use super::{Creased, face::Face, join::Join};
use crate::Error;
use crate::surface::{
    field::interface::Subset,
    process::{Normal, Site},
    uncertainty::Sided,
};

impl<const D: usize> Creased<D> {
    /// A face that keeps no contact is its prior: a plane, with the doubt of that. `None` if all are.
    ///
    /// The contacts were chosen for the sheets, and are too few on a plane for the smooth field that stands between the
    /// joins. So the sheets guide it.
    pub(super) fn of_subset(&self, subset: &dyn Subset<D>) -> Result<Option<Self>, Error> {
        let (free, mut sides) = (subset.free_points(), vec![Vec::new(); self.faces.len()]);
        for (&point, deciding) in
            free.iter().zip(parallel::map(free, |&point| self.deciding(point)))
        {
            if let Some((sheet, _)) = deciding.filter(|(_, field)| field.value > 0.0) {
                let level = -self.faces[sheet].trend.jet(point).value;
                sides[sheet].push(Sided { point, sign: 1.0, level });
            }
        }
        let face = |(old, sides): (&Face<D>, _)| {
            Ok(Face { trend: old.trend, sheet: subset.sheet(&old.sheet, sides)? })
        };
        let faces: Vec<_> = self.faces.iter().zip(sides).map(face).collect::<Result<_, Error>>()?;
        if faces.iter().all(|face| face.sheet.members.is_empty()) {
            return Ok(None);
        }
        let guides =
            parallel::map(&self.joins.all, |join| foot(join, &faces)).into_iter().flatten();
        Ok(Some(Self {
            smooth: subset.smooth(guides.collect())?,
            faces,
            joins: self.joins.clone(),
            ..*self
        }))
    }
}

/// Where these faces put the surface at a join's centre.
fn foot<const D: usize>(join: &Join<D>, faces: &[Face<D>]) -> Option<Site<D>> {
    let field =
        faces[join.deciding_sheet(|sheet| faces[sheet].value(join.centre))?].jet(join.centre);
    let (normal, height) = (unit(field.gradient)?, field.value / norm(field.gradient));
    let on_surface = Site::measured(add_scaled(join.centre, -height, normal), 0.0);
    (height.abs() < join.radius).then_some(Site {
        normal: Normal::Measured(normal),
        is_anchor: true,
        ..on_surface
    })
}
