//! Whether clouds that record their sensor's pose are in the sensor's frame, or in the world's already.

use suffstat_numeric::upper_median;

use super::occlusion::hidden_share;
use crate::tuning::{
    DECISIVE, EVEN_SWEEP, FEWEST_BEAMS, GRAZING, HIDDEN_SHARE, LARGE_SAMPLE, PROBES, RING,
};
use crate::vector::{add_scaled, distance, dot, sub, unit};
use crate::{Neighbours, Pose, sample};

/// The frame that a cloud's points are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloudFrame {
    /// The sensor's own, so that its pose takes them to the world.
    Sensor,
    /// The world's. The pose only says where the sensor stood.
    World,
}

/// A cloud as it was written.
#[derive(Clone, Debug)]
pub struct PosedCloud {
    /// In the order of the file.
    pub points: Vec<[f64; 3]>,
    /// One for each point, of which any may be zero; or none.
    pub normals: Vec<[f64; 3]>,
    /// Of its sensor.
    pub pose: Pose<3>,
}

/// The frame of clouds that were all written alike, or `None` if their points do not show it.
///
/// Seen from where a scanner really was, its beams are evenly spaced, whatever they met. That decides if the rows kept their
/// order. Otherwise no point lies behind others or faces away from there, and several clouds meet. None of those may disagree.
pub fn frame_of(clouds: &[PosedCloud]) -> Option<CloudFrame> {
    let from_both = |fault: fn(&PosedCloud, [f64; 3]) -> f64| {
        let mean = |sensor: fn(&PosedCloud) -> [f64; 3]| {
            clouds.iter().map(|cloud| fault(cloud, sensor(cloud))).sum::<f64>()
                / clouds.len() as f64
        };
        [mean(|_| [0.0; 3]), mean(|cloud| cloud.pose.translation())]
    };
    let [own, world] = from_both(unevenness);
    if let Some(frame) = lesser([own, world], 0.0).filter(|_| own.min(world) < EVEN_SWEEP[1]) {
        return Some(frame);
    }
    let hidden = |cloud: &PosedCloud, sensor| {
        hidden_share(&cloud.points.iter().map(|&point| sub(point, sensor)).collect::<Vec<_>>())
    };
    let verdicts = [
        lesser(from_both(hidden), HIDDEN_SHARE / DECISIVE),
        lesser(from_both(facing_away), HIDDEN_SHARE / DECISIVE),
        lesser(
            [CloudFrame::World, CloudFrame::Sensor].map(|frame| overlap(clouds, frame)),
            HIDDEN_SHARE,
        ),
    ];
    let mut given = verdicts.into_iter().flatten();
    given.next().filter(|&first| given.all(|other| other == first))
}

/// From a fault of the sensor's frame and that of the world's, of which the greater must be at least `least`.
fn lesser([own, world]: [f64; 2], least: f64) -> Option<CloudFrame> {
    (own.max(world) > least.max(DECISIVE * own.min(world))).then_some(if own < world {
        CloudFrame::Sensor
    } else {
        CloudFrame::World
    })
}

/// How far the directions of four rows in a run typically are from one smooth sweep, as a share of their step. It is
/// never less than the rounding of a file's digits.
fn unevenness(cloud: &PosedCloud, sensor: [f64; 3]) -> f64 {
    let runs: Vec<_> = cloud.points.windows(4).collect();
    let jerk = |run: &&[[f64; 3]]| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|row| unit(sub(run[row], sensor)));
        let jerk = distance(add_scaled(a?, 3.0, c?), add_scaled(d?, 3.0, b?)) / distance(b?, c?);
        // A turn at a steady rate has a third difference of its own.
        Some((jerk - distance(b?, c?).powi(2)).abs()).filter(|jerk| jerk.is_finite())
    };
    match runs.len() < FEWEST_BEAMS {
        true => 1.0,
        false => upper_median(sample(&runs, PROBES).iter().filter_map(jerk)) + EVEN_SWEEP[0],
    }
}

fn facing_away(cloud: &PosedCloud, sensor: [f64; 3]) -> f64 {
    let cosine = |(&point, &normal)| Some(dot(unit(normal)?, unit(sub(sensor, point))?));
    let cosines: Vec<_> = cloud.points.iter().zip(&cloud.normals).filter_map(cosine).collect();
    cosines.iter().filter(|&&cosine| cosine < -GRAZING).count() as f64 / cosines.len().max(1) as f64
}

/// The share of each cloud's points that lie among the next one's, were they in this frame.
fn overlap(clouds: &[PosedCloud], frame: CloudFrame) -> f64 {
    let placed = |cloud: &PosedCloud, most| {
        let pose = if frame == CloudFrame::Sensor { cloud.pose } else { Pose::default() };
        sample(&cloud.points, most).into_iter().map(|point| pose.apply(point)).collect::<Vec<_>>()
    };
    let share = |pair: &[PosedCloud]| {
        let (probes, next) = (placed(&pair[0], PROBES), placed(&pair[1], LARGE_SAMPLE));
        let tree = Neighbours::new(&next);
        let is_among = |&&point: &&[f64; 3]| {
            tree.nearest(point)
                .is_some_and(|near| near.distance() <= tree.radius(next[near.index], RING))
        };
        probes.iter().filter(is_among).count() as f64 / probes.len().max(1) as f64
    };
    clouds.windows(2).map(share).sum::<f64>() / (clouds.len() - 1).max(1) as f64
}
