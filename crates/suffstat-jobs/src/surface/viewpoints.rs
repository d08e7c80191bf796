//! The two readings of a PCD's `VIEWPOINT`. PCL's viewer moves the points by it, and PCL's filters take it only to say
//! where the sensor stood among them.

use std::borrow::Cow;

use suffstat::gpis::{
    Pose,
    geometry::{
        CloudFrame, PosedCloud, frame_of,
        vector::{norm, resized},
    },
};

use super::{
    options::SurfaceOptions,
    points::{Frame, PointInput, Viewpoint},
};
use crate::{
    error::{Result, bad_data},
    message::{Message, Setting, message},
};

/// As a share of the points' usual range: a sensor this near the origin sends about the same rays under both readings.
const NEGLIGIBLE_OFFSET: f64 = 0.01;

impl PointInput {
    /// With each file that states a viewpoint in the world's frame.
    pub(super) fn in_world(
        &self,
        options: &SurfaceOptions,
        notes: &mut Vec<Message>,
    ) -> Result<Cow<'_, Self>> {
        let stated = |(number, frame): (usize, &Frame)| match frame.viewpoint {
            Viewpoint::Stated(pose) => Some((number, pose)),
            _ => None,
        };
        let stated: Vec<_> = self.frames.iter().enumerate().filter_map(stated).collect();
        if stated.is_empty() || self.chosen_frame(options, notes)? == CloudFrame::World {
            return Ok(Cow::Borrowed(self));
        }
        let mut moved = self.clone();
        for (number, pose) in stated {
            // A pose that was given leads from the sensor to the world too, and so replaces the file's.
            if moved.frames[number].pose.is_none() {
                self.origin.blame(
                    moved.move_frame(number, &pose).map_err(|error| error.at("VIEWPOINT")),
                )?;
            }
            moved.frames[number].viewpoint = Viewpoint::Unknown;
        }
        Ok(Cow::Owned(moved))
    }

    fn chosen_frame(
        &self,
        options: &SurfaceOptions,
        notes: &mut Vec<Message>,
    ) -> Result<CloudFrame> {
        if let Some(frame) = options.pcd_frame {
            return Ok(frame);
        }
        let clouds: Vec<_> =
            (0..self.frames.len()).filter_map(|frame| self.as_written(frame)).collect();
        let is_posed = self.frames.iter().all(|frame| frame.pose.is_some());
        let are_alike = is_posed
            || clouds.len() == self.frames.len()
                && clouds.iter().all(|cloud| cloud.pose == clouds[0].pose);
        let starts_rays = !options.no_viewpoint
            && options.viewpoint.is_none()
            && self.ray_origins.is_none()
            && self.values.is_none();
        let is_at_origin = |cloud: &PosedCloud| {
            let ranges = cloud.points.iter().map(|&point| norm(point));
            norm(cloud.pose.translation()) * cloud.points.len() as f64
                <= NEGLIGIBLE_OFFSET * ranges.sum::<f64>()
        };
        // The readings then differ by one motion of the whole, and the points stay as they were written.
        if are_alike && (!starts_rays || clouds.iter().all(is_at_origin)) {
            return Ok(CloudFrame::World);
        }
        let choices = || {
            message![
                Setting::PcdFrame,
                " as sensor to move them by it, as PCL's viewer does, or as world to leave them"
            ]
        };
        let frame = frame_of(&clouds).ok_or_else(|| {
            bad_data!["the points do not show whether they are in the sensor's frame or the world's, so the VIEWPOINT is ambiguous; give ", choices()]
        });
        let frame = self.origin.blame(frame)?;
        let finding = match frame {
            CloudFrame::Sensor if is_posed => {
                "the sensor's frame, so the given poses replace the VIEWPOINT; "
            }
            CloudFrame::Sensor => "the sensor's frame, and were moved by their VIEWPOINT; ",
            CloudFrame::World => "the world's frame, so their VIEWPOINT only places the sensor; ",
        };
        notes.push(message![
            "the points appear to be in ",
            finding,
            Setting::PcdFrame,
            " overrules that"
        ]);
        Ok(frame)
    }

    /// Of an input that is a PCD.
    fn as_written(&self, number: usize) -> Option<PosedCloud> {
        let (frame, dimension) = (&self.frames[number], self.dimension());
        let pose = match frame.viewpoint {
            Viewpoint::Stated(pose) => pose,
            Viewpoint::Assumed => Pose::default(),
            Viewpoint::Unknown => return None,
        };
        let spatial = |flat: &[f64]| -> Vec<[f64; 3]> {
            let vector = |point: usize| match flat[point * dimension..][..dimension] {
                [x, y, z] => [x, y, z],
                ref planar => resized([planar[0], planar[1]]),
            };
            self.points_of(number).map(vector).collect()
        };
        let back = frame.pose.unwrap_or_default().inverse();
        Some(PosedCloud {
            points: spatial(&self.coordinates).into_iter().map(|point| back.apply(point)).collect(),
            normals: self
                .normals
                .iter()
                .flat_map(|normals| spatial(normals))
                .map(|normal| back.rotate(normal))
                .collect(),
            pose,
        })
    }
}
