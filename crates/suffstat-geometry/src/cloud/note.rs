//! What was done to a cloud, in words for its user.

use std::fmt;

/// A change made in giving a cloud its normals, or a doubt about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CloudNote {
    /// Points equal to an earlier one were merged into it, and their normals averaged. So were rounded copies.
    RepeatsMerged {
        /// The number of points removed.
        count: usize,
    },
    /// Normals were given, but every one was zero.
    NormalsAllZero,
    /// Normals were estimated from neighbouring points.
    NormalsEstimated {
        /// The number of normals.
        count: usize,
    },
    /// Given normals were reversed to agree with their neighbours, or to point outward.
    NormalsFlipped {
        /// The number of normals.
        count: usize,
    },
    /// Contacts have no normal, because their neighbours span no tangent plane.
    NormalsUnknown {
        /// The number of contacts.
        count: usize,
    },
    /// Points that lie on no surface were dropped.
    StraysDropped {
        /// The number of points.
        count: usize,
    },
    /// A dense 2-D trace was reduced to one point in each cell of a grid.
    TraceBinned {
        /// The number of distinct points in the trace.
        points: usize,
        /// The number of cells that they occupy.
        cells: usize,
    },
    /// Cells of a binned trace lay off its outline, and were dropped.
    SlipsDropped {
        /// The number of cells.
        count: usize,
    },
    /// Given normals were at odds with the positions, and were set aside.
    NormalsRejected {
        /// The number of normals.
        count: usize,
    },
    /// Given normals faced away from the origins of their rays, and were reversed.
    NormalsFlippedByRays {
        /// The number of normals.
        count: usize,
    },
    /// Hardly any of the points lie flat among their neighbours.
    DoubtfulShape,
}

impl fmt::Display for CloudNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, count, noun, rest) = match *self {
            Self::NormalsAllZero => return f.write_str("the given normals are all zero"),
            Self::DoubtfulShape => return f.write_str("hardly any points lie flat among their neighbours: they may fit no surface, or be too few for its detail"),
Self::TraceBinned { points, cells } => {
                return write!(f, "binned a trace of {points} points into {cells} cells");
            }
            Self::RepeatsMerged { count } => ("merged", count, "repeated point", ""),
            Self::NormalsEstimated { count } => ("estimated", count, "normal", ""),
            Self::NormalsFlipped { count } => ("flipped", count, "normal", " that pointed inward"),
            Self::NormalsRejected { count } => (
                "ignored",
                count,
                "given normal",
                " at odds with the positions; check their columns and their frame",
            ),
            Self::NormalsFlippedByRays { count } => {
                ("flipped", count, "normal", " that faced away from the sensor")
            }
            Self::NormalsUnknown { count } => {
                ("found no normal for", count, "point", ": the neighbours span no tangent plane")
            }
            Self::StraysDropped { count } => ("dropped", count, "stray point", ""),
            Self::SlipsDropped { count } => ("dropped", count, "cell", " off the trace's outline"),
        };
        write!(f, "{verb} {count} {noun}{}{rest}", if count == 1 { "" } else { "s" })
    }
}
