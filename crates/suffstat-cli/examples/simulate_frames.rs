//! Writes simulated depth frames of a ball and a crate in the corner of a room into the folder that it is given:
//! `0.png` to `3.png` in millimetres, and `poses.txt` in metres. Each pose is written about a centimetre off.

use std::{env, error::Error, fs, path::PathBuf};

use image::{ImageBuffer, Luma};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat::gpis::{
    Pose,
    geometry::vector::{add_scaled, cross, distance, norm, sub, unit},
};

const SIZE: [u32; 2] = [128, 96];
const FOCAL_LENGTH: f64 = 140.0;
const NOISE: f64 = 0.002;
const POSE_NOISE: f64 = 0.01;

/// The distance to the nearest thing.
fn scene(point: [f64; 3]) -> f64 {
    let ball = distance(point, [0.9, 0.45, 0.25]) - 0.25;
    let crate_ = norm(sub(point, [0.35, 0.95, 0.2]).map(|x| (x.abs() - 0.2).max(0.0)));
    point.into_iter().fold(ball.min(crate_), f64::min)
}

fn looking_at_the_corner(from: [f64; 3]) -> Option<Pose<3>> {
    let ahead = unit(sub([0.5, 0.5, 0.2], from))?;
    let right = unit(cross(ahead, [0.0, 0.0, 1.0]))?;
    let down = cross(ahead, right);
    Pose::new([0, 1, 2].map(|axis| [right[axis], down[axis], ahead[axis]]), from)
}

fn depth(pose: &Pose<3>, pixel: [u32; 2]) -> f64 {
    let [x, y] = [0, 1]
        .map(|axis| (f64::from(pixel[axis]) - 0.5 * f64::from(SIZE[axis] - 1)) / FOCAL_LENGTH);
    let way = pose.rotate([x, y, 1.0]);
    (0..500)
        .fold(0.0, |depth, _| depth + scene(add_scaled(pose.translation(), depth, way)) / norm(way))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args().nth(1).ok_or("name a folder")?);
    let (mut rng, mut poses) = (Pcg64::seed_from_u64(0), String::from("# tx ty tz qx qy qz qw\n"));
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    for (frame, angle) in [0.45, 0.68, 0.89, 1.12f64].into_iter().enumerate() {
        let pose = looking_at_the_corner([2.3 * angle.cos(), 2.3 * angle.sin(), 1.3])
            .ok_or("no such pose")?;
        let millimetres = |column, row| {
            Luma([(1e3 * (depth(&pose, [column, row]) + NOISE * normal())).round() as u16])
        };
        ImageBuffer::from_fn(SIZE[0], SIZE[1], millimetres)
            .save(folder.join(format!("{frame}.png")))?;
        let written = pose.translation().map(|x| x + POSE_NOISE * normal());
        let cells: Vec<_> =
            written.iter().chain(&pose.quaternion()).map(|x| format!("{x:.5}")).collect();
        poses += &(cells.join(" ") + "\n");
    }
    Ok(fs::write(folder.join("poses.txt"), poses)?)
}
