//! Finding the pose of some points against a map. [`locate`] has the steps.

mod covariance;
mod curvature;
mod fit;
mod likelihood;
mod location;
mod points;
mod rivals;
mod search;
mod steps;
mod target;
mod triangles;
mod voxels;

pub use self::{
    location::{Alternative, Location, NotLocated, Start},
    points::Measured,
    steps::locate,
    target::{Disc, MapError, Match, Target},
    triangles::Triangles,
};
