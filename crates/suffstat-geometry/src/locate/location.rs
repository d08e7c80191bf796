//! What locating finds.

use crate::Pose;

/// Where some points lie in a map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Location<const D: usize> {
    /// From the points' frame to the map's.
    pub pose: Pose<D>,
    /// The rows of the covariance of a small motion that is applied before the pose, in the points' own frame: the
    /// translation, and then the rotation vector or the angle, in radians. So it is 6×6, or 3×3 in 2-D.
    ///
    /// It is wide along any direction that the points do not fix, and takes in the alternatives that are no symmetries.
    pub covariance: Vec<Vec<f64>>,
    /// The other poses that a search found to fit nearly as well, the best first.
    pub alternatives: Vec<Alternative<D>>,
    /// The number of independent directions that the points do not fix, such as a can's spin.
    pub free_directions: usize,
    /// The number of points that were used: the distinct ones, or a sample of those.
    pub points_used: usize,
    /// The share of them that lie on the map.
    pub share_on_map: f64,
    /// The typical std of their distances from it.
    pub scatter: f64,
    /// Where the pose was found from.
    pub start: Start,
    /// The given normals contradicted the map, and were left out.
    pub has_ignored_normals: bool,
}

/// Where a [`Location`] was found from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The guess.
    Guess,
    /// A search of all poses. If there was a guess, it led to a fit that was clearly worse.
    Search,
}

/// Another pose of the same points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alternative<const D: usize> {
    /// From the points' frame to the map's.
    pub pose: Pose<D>,
    /// The log likelihood by which it fits worse.
    pub nats: f64,
    /// Whether it differs by a symmetry of the whole map, so that no further points could tell the two apart.
    pub is_symmetry: bool,
}

/// Why points were given no pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum NotLocated {
    /// Any so few distinct points fit many poses.
    TooFew {
        /// How many there are.
        count: usize,
    },
    /// The map has no surface.
    EmptyMap,
    /// At the guess, they lie further from the map than they are wide.
    FarFromGuess {
        /// That of the nearest fifth of them.
        distance: f64,
    },
    /// No pose puts a fair share of them on the map.
    NoFit,
    /// They span too little of the map for all poses to be tried.
    TooSmall,
}

impl std::fmt::Display for NotLocated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooFew { count } => write!(
                f,
                "{count} distinct point(s) are too few to locate; it takes 7 in 3-D or 4 in 2-D, or 3 with normals and a known noise"
            ),
            Self::EmptyMap => write!(f, "the map has no surface to locate against"),
            Self::FarFromGuess { distance } => write!(
                f,
                "at the guess, most points lie {distance:.3} or more from any surface; check the guess and the units, or leave it out to search"
            ),
            Self::NoFit => write!(
                f,
                "no pose puts the points on the map; check that they are of the same thing, in the same units, or give more"
            ),
            Self::TooSmall => {
                write!(
                    f,
                    "the points span too little of the map for all poses to be tried; give a guess"
                )
            }
        }
    }
}

impl std::error::Error for NotLocated {}
