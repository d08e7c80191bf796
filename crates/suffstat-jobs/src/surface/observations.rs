//! From points to what a surface observes.

use suffstat::{
    gpis::{Cloud, Contact, Surface, SurfaceBuilder},
    info::Observer,
};

use super::{
    options::SurfaceOptions,
    points::{PointInput, vectors},
};
use crate::{
    error::{Result, usage},
    given::set_given,
    message::{Message, Setting, message},
};

pub(super) struct Observations<'a, const D: usize> {
    /// One for each sample of the surface, measured points included.
    pub(super) contacts: Vec<Contact<D>>,
    /// The data row that each one stands for.
    pub(super) rows: Vec<usize>,
    points: &'a PointInput,
    level: Option<f64>,
    outside: &'a [[f64; D]],
}

impl<'a, const D: usize> Observations<'a, D> {
    pub(super) fn new(
        points: &'a PointInput,
        options: &'a SurfaceOptions,
        observer: &Observer,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let outside =
            options.free_space.as_ref().map_or(&[][..], |free| vectors(&free.coordinates));
        let (places, level) = (vectors::<D>(&points.coordinates), options.level);
        if level.is_some() {
            let contacts = places.iter().copied().map(Contact::without_normal).collect();
            return Ok(Self { contacts, rows: points.rows.clone(), points, level, outside });
        }

        let mut cloud = Cloud::new(places);
        set_given!(cloud:
            normals(points.normals.as_deref().map(vectors)),
            noise_stds(&points.noise_stds),
            probe_radius(options.probe_radius),
            viewpoint(viewpoint(points, options, notes)?),
        );
        let found = points.origin.blame(cloud.contacts_with(observer))?;
        notes.extend(found.notes().iter().map(|note| message![note.to_string()]));
        let rows = found.indices().iter().map(|&index| points.rows[index]).collect();
        Ok(Self { contacts: found.contacts().to_vec(), rows, points, level, outside })
    }

    pub(super) fn builder(&self) -> SurfaceBuilder<'_, D> {
        let builder = Surface::builder().outside(self.outside);
        let (Some(values), Some(level)) = (&self.points.values, self.level) else {
            return builder.contacts(&self.contacts);
        };
        let builder = builder.measured(vectors(&self.points.coordinates), values, level);
        match &self.points.noise_stds {
            Some(noise_stds) => builder.measured_noise_stds(noise_stds),
            None => builder,
        }
    }
}

/// Where the sensor was: as given, or else as the file says.
fn viewpoint<const D: usize>(
    points: &PointInput,
    options: &SurfaceOptions,
    notes: &mut Vec<Message>,
) -> Result<Option<[f64; D]>> {
    if let Some(given) = &options.viewpoint {
        return given[..].try_into().map(Some).map_err(|_| {
            usage![
                format!("the points are {D}-D, so "),
                Setting::Viewpoint,
                format!(" takes {D} numbers")
            ]
        });
    }
    // Writers leave a PCD's viewpoint at the origin also when they do not know it.
    if options.no_viewpoint || points.assumed_viewpoint && points.normals.is_some() {
        return Ok(None);
    }
    if points.assumed_viewpoint {
        notes.push(message![
            "took the sensor to be at the origin, as the file says; if it was not, give ",
            Setting::Viewpoint,
            " or ",
            Setting::NoViewpoint,
        ]);
        return Ok(Some([0.0; D]));
    }
    Ok(points.viewpoint.and_then(|viewpoint| viewpoint.first_chunk().copied()))
}
