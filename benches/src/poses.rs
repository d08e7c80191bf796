//! The inputs of the jobs on poses and depth frames.

use anyhow::{Context, Result};
use serde::Deserialize;
use suffstat::gpis::{Contact, DepthFrame, LiveMap, Pinhole, Pose, Surface};

/// Points in three dimensions, one after another.
#[derive(Deserialize)]
pub(crate) struct Locating {
    map: Vec<f64>,
    normals: Vec<f64>,
    points: Vec<f64>,
    /// Three rows of a matrix, or none.
    guess: Vec<f64>,
}

impl Locating {
    pub(crate) fn surface(&self) -> Result<Surface<3>> {
        let pairs = self.map.as_chunks().0.iter().zip(self.normals.as_chunks().0);
        Ok(Surface::fit(
            &pairs.map(|(&point, &normal)| Contact::new(point, normal)).collect::<Vec<_>>(),
        )?)
    }

    /// Its matrix, row by row.
    pub(crate) fn pose(&self, surface: &Surface<3>) -> Result<Vec<f64>> {
        let guess = |&rows: &[[f64; 4]; 3]| {
            Pose::new(rows.map(|[x, y, z, _]| [x, y, z]), rows.map(|row| row[3]))
                .context("the guess is no pose")
        };
        let guess = self.guess.as_chunks().0.first_chunk().map(guess).transpose()?;
        let points: Vec<_> =
            self.points.as_chunks().0.iter().copied().map(Contact::without_normal).collect();
        Ok(surface.locate(&points, guess)?.pose.matrix().concat())
    }
}

/// From a camera whose axis meets the middle of the image.
#[derive(Deserialize)]
pub(crate) struct Frame {
    depths: Vec<f64>,
    width: usize,
    focal: f64,
    noise: f64,
    places: Vec<f64>,
}

impl Frame {
    pub(crate) fn map(&self) -> Result<LiveMap<3>> {
        let principal_point =
            [self.width, self.depths.len() / self.width].map(|side| 0.5 * (side - 1) as f64);
        let camera = Pinhole { focal_lengths: [self.focal; 2], principal_point };
        let mut map = LiveMap::with_noise(self.noise).build()?;
        map.insert_frame(
            &DepthFrame::new(self.depths.clone(), self.width, camera),
            Pose::default(),
        )?;
        Ok(map)
    }

    pub(crate) fn distances(&self) -> Result<Vec<f64>> {
        Ok(self.map()?.surface().signed_distances(self.places.as_chunks().0)?)
    }
}
