//! Poses that were written under another convention than ours. The inputs then line up only if they are read that way.

use suffstat::gpis::{
    Pose,
    geometry::{
        Bounds, Neighbours, sample,
        tuning::{LARGE_SAMPLE, PROBES},
        vector::resized,
    },
};

use super::{
    no_return::has_returned,
    options::SurfaceOptions,
    points::{PointInput, vectors},
};
use crate::{
    error::{Result, bad_data},
    message::{Message, Setting, message},
};

/// The most inputs that are compared, spread over all.
const COMPARED: usize = 6;
/// As a share of an input's diagonal: a point this near one of another input meets it.
const NEAR: f64 = 0.003;
/// Another reading is right if it makes so many times as many points meet, and at least this share of them.
const BETTER: f64 = 1.8;
const LEAST_SHARE: f64 = 0.1;

/// A way in which poses are written, other than ours.
#[derive(Clone, Copy)]
enum Convention {
    WorldToSensor,
    ScalarFirst,
    /// As in OpenGL, Blender and NeRF.
    LookingBackward,
    /// The points count so many for each unit of the poses.
    FinerPoints(u16),
    /// The poses count so many for each unit of the points.
    FinerPoses(u16),
}

impl Convention {
    /// The units are centimetres and millimetres, those of KITTI's and TUM's depths, and one of those for another.
    const ALL: [Self; 11] = [
        Self::WorldToSensor,
        Self::ScalarFirst,
        Self::LookingBackward,
        Self::FinerPoints(5),
        Self::FinerPoints(100),
        Self::FinerPoints(256),
        Self::FinerPoints(1000),
        Self::FinerPoints(5000),
        Self::FinerPoses(5),
        Self::FinerPoses(100),
        Self::FinerPoses(1000),
    ];

    /// The pose that was meant, from the one that was read.
    fn meant(self, read: &Pose<3>) -> Option<Pose<3>> {
        let ([w, x, y, z], translation) = (read.quaternion(), read.translation());
        match self {
            Self::WorldToSensor => Some(read.inverse()),
            Self::ScalarFirst => Pose::of_quaternion(translation, [x, y, z, w]),
            Self::LookingBackward => {
                Some(read.after(&Pose::of_quaternion([0.0; 3], [1.0, 0.0, 0.0, 0.0])?))
            }
            Self::FinerPoints(scale) => scaled(read, f64::from(scale)),
            Self::FinerPoses(scale) => scaled(read, f64::from(scale).recip()),
        }
    }

    fn remedy(self, dimension: usize) -> Message {
        let unit = |finer: &str, scale: u16, coarser: &str| {
            message![
                format!(
                    "the {finer} count about {scale} for each unit of the {coarser}: bring them to one unit, for depth images with "
                ),
                Setting::DepthScale
            ]
        };
        match self {
            Self::WorldToSensor => {
                message!["the poses lead from the world to the sensor: invert them"]
            }
            Self::ScalarFirst => message![
                "each quaternion has qw first: put it last, or name the columns in a header"
            ],
            Self::LookingBackward if dimension == 2 => {
                message!["the scans are mirrored: negate their y"]
            }
            Self::LookingBackward => message![
                "the camera looks along −z, with y up: negate the second and third columns of each rotation"
            ],
            Self::FinerPoints(scale) => unit("points", scale, "poses"),
            Self::FinerPoses(scale) => unit("poses", scale, "points"),
        }
    }
}

fn scaled(pose: &Pose<3>, factor: f64) -> Option<Pose<3>> {
    Pose::new(pose.rotation(), pose.translation().map(|x| x * factor))
}

/// A sample of one input, in its sensor's frame.
struct View {
    pose: Pose<3>,
    probes: Vec<[f64; 3]>,
    tree: Neighbours<3>,
    near: f64,
}

impl View {
    fn new<const D: usize>(moved: &[[f64; D]], pose: Pose<3>) -> Option<Self> {
        let (few, back) = (sample(moved, LARGE_SAMPLE), pose.inverse());
        let points: Vec<_> = few
            .into_iter()
            .filter(|&point| has_returned(point))
            .map(|point| back.apply(resized(point)))
            .collect();
        let probes = sample(&points, PROBES / 2);
        let near = NEAR * Bounds::around(probes.iter().copied())?.diagonal();
        Some(Self { pose, probes, tree: Neighbours::new(&points), near })
    }
}

/// The share of the points that meet one of another view, under these poses.
fn meeting_share(views: &[View], poses: &[Pose<3>]) -> f64 {
    let share = |own: usize| {
        let others: Vec<_> = (0..views.len())
            .filter(|&other| other != own)
            .map(|other| (&views[other], poses[other].inverse().after(&poses[own])))
            .collect();
        let meets = |&&point: &&[f64; 3]| {
            others.iter().any(|(view, to_view)| {
                view.tree
                    .nearest(to_view.apply(point))
                    .is_some_and(|found| found.distance() <= view.near)
            })
        };
        views[own].probes.iter().filter(meets).count() as f64 / views[own].probes.len() as f64
    };
    (0..views.len()).map(share).sum::<f64>() / views.len() as f64
}

/// Refuses posed inputs that line up far better under another convention. A stated pose noise vouches for the poses.
pub(super) fn check<const D: usize>(points: &PointInput, options: &SurfaceOptions) -> Result<()> {
    if points.frames.len() < 2 || !options.pose_noise.is_empty() {
        return Ok(());
    }
    let mut rest = vectors::<D>(&points.coordinates);
    let posed = points
        .frames
        .iter()
        .filter_map(|frame| rest.split_off(..frame.point_count).zip(frame.pose));
    let posed: Vec<_> = posed.collect();
    let spread = posed.iter().step_by(posed.len().div_ceil(COMPARED).max(1));
    let views: Vec<_> = spread.filter_map(|&(moved, pose)| View::new(moved, pose)).collect();
    if views.len() < 2 {
        return Ok(());
    }
    let as_read = meeting_share(&views, &Vec::from_iter(views.iter().map(|view| view.pose)));
    if BETTER * as_read > 1.0 {
        return Ok(());
    }
    let share_under = |meant: &dyn Fn(&Pose<3>) -> Option<Pose<3>>| {
        let poses: Option<Vec<_>> = views.iter().map(|view| meant(&view.pose)).collect();
        poses.map_or(0.0, |poses| meeting_share(&views, &poses))
    };
    // Views that look alike, as along a corridor, also meet if they are merely put in one place.
    let heaped = share_under(&|pose| scaled(pose, 0.0));
    let tried =
        Convention::ALL.map(|convention| (share_under(&|pose| convention.meant(pose)), convention));
    let tried = tried.into_iter().filter(|&(share, convention)| {
        !matches!(convention, Convention::FinerPoses(_)) || share > BETTER * heaped
    });
    match tried.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((share, convention)) if share > LEAST_SHARE.max(BETTER * as_read) => Err(bad_data![
            format!(
                "under these poses {:.0}% of the points meet those of another input, but {:.0}% do if ",
                100.0 * as_read,
                100.0 * share
            ),
            convention.remedy(D),
            "; to use the poses as they are, give ",
            Setting::PoseNoise
        ]),
        _ => Ok(()),
    }
}
