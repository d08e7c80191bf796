//! What a depth frame says of a hit.

use suffstat_geometry::{
    DepthFrame, Pose, Ray,
    vector::{distance, norm, resized},
};

use super::{place::Place, votes::Vote};
use crate::surface::tuning::CONFIRMATION;

pub(crate) struct PosedFrame<'a> {
    frame: &'a DepthFrame,
    /// From the camera to the world,
    pub(super) pose: Pose<3>,
    /// and back.
    to_camera: Pose<3>,
    /// It saw nothing further off.
    pub(super) range: f64,
}

impl<'a> PosedFrame<'a> {
    pub(crate) fn new(frame: &'a DepthFrame, pose: Pose<3>, range: f64) -> Self {
        Self { frame, pose, to_camera: pose.inverse(), range }
    }

    /// On the hit with this contact. The nearest of the pixels around it decides whether it was passed, so that
    /// neither an outline nor a thin thing goes.
    pub(super) fn vote<const D: usize>(&self, contact: [f64; 3], place: Place<D>) -> Option<Vote> {
        let seen = self.to_camera.apply(contact);
        let mut pixels = self.frame.pixels_toward(seen)?;
        let nearest = pixels.clone().min_by_key(|&pixel| self.frame.point(pixel)[2].to_bits())?;
        let noise_std = place.noise_std.max(self.frame.noise_std(nearest));
        let on_its_line = |pixel: usize| seen.map(|x| x * self.frame.point(pixel)[2] / seen[2]);
        if pixels.any(|pixel| distance(on_its_line(pixel), seen) <= CONFIRMATION * noise_std) {
            return Some(Vote::Confirm);
        }
        let [origin, end] =
            [[0.0; 3], on_its_line(nearest)].map(|point| resized(self.pose.apply(point)));
        let is_passed = norm(on_its_line(nearest)) > norm(seen)
            && Place { noise_std, ..place }.is_passed(resized(contact), &Ray::new(origin, end));
        is_passed.then_some(Vote::Pass)
    }
}
