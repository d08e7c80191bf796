//! Orthographic cameras, and where to put them so that a mesh can be recognised.

pub(crate) type Vector = [f64; 3];

pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// `a + weight * b`.
pub(crate) fn add(a: Vector, weight: f64, b: Vector) -> Vector {
    [a[0] + weight * b[0], a[1] + weight * b[1], a[2] + weight * b[2]]
}

/// Of length 1, or zero if `a` is.
pub(crate) fn unit(a: Vector) -> Vector {
    let length = dot(a, a).sqrt();
    if length > 0.0 { a.map(|part| part / length) } else { a }
}

/// A right-handed orthonormal frame.
#[derive(Clone, Copy)]
pub(crate) struct Camera {
    right: Vector,
    up: Vector,
    towards_eye: Vector,
    pub caption: &'static str,
}

/// A guess at which way is up, and the side from which such a model is usually seen.
struct Convention {
    up: Vector,
    front: Vector,
    caption: &'static str,
}

const Z_UP: Convention =
    Convention { up: [0.0, 0.0, 1.0], front: [0.0, -1.0, 0.0], caption: "z up" };
const Y_UP: Convention =
    Convention { up: [0.0, 1.0, 0.0], front: [0.0, 0.0, 1.0], caption: "y up" };
/// A depth camera's frame: it looks along z, and y runs down its image.
const Y_DOWN: Convention =
    Convention { up: [0.0, -1.0, 0.0], front: [0.0, 0.0, -1.0], caption: "y down" };

impl Camera {
    /// Three cameras with z upright, then three with y upright. They go round the mesh, or stay
    /// before it if it is one-sided and faces `front`, a unit vector.
    pub(crate) fn around(front: Option<Vector>) -> Vec<Self> {
        let y_upright = if front.is_some_and(|front| front[2] < -0.5) { Y_DOWN } else { Y_UP };
        let rows = [Z_UP, y_upright].map(|convention| {
            let angles = match front {
                Some(front) => convention.angles_before(front),
                None => [[35.0, 28.0], [140.0, 22.0], [255.0, -22.0]],
            };
            angles.map(|angles| convention.camera(angles))
        });
        rows.concat()
    }

    /// The components to the right, upward and towards the eye.
    pub(crate) fn see(self, vector: Vector) -> Vector {
        [dot(self.right, vector), dot(self.up, vector), dot(self.towards_eye, vector)]
    }
}

impl Convention {
    /// Azimuths and elevations near a direction, in degrees.
    fn angles_before(&self, front: Vector) -> [[f64; 2]; 3] {
        let elevation = dot(front, self.up).clamp(-1.0, 1.0).asin().to_degrees();
        let azimuth = dot(front, cross(self.up, self.front)).atan2(dot(front, self.front));
        // Near a pole the azimuth is noise.
        let azimuth = if elevation.abs() > 65.0 { 0.0 } else { azimuth.to_degrees() };
        let oblique = (elevation + 15.0).clamp(-50.0, 50.0);
        [[azimuth - 35.0, oblique], [azimuth, elevation], [azimuth + 35.0, oblique]]
    }

    fn camera(&self, degrees: [f64; 2]) -> Camera {
        let [azimuth, elevation] = degrees.map(f64::to_radians);
        let side = cross(self.up, self.front);
        let level = add(self.front.map(|part| part * azimuth.cos()), azimuth.sin(), side);
        let towards_eye = add(level.map(|part| part * elevation.cos()), elevation.sin(), self.up);
        let right = cross(self.up, level);
        Camera { right, up: cross(towards_eye, right), towards_eye, caption: self.caption }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_camera_sees_the_front_of_a_one_sided_scan() {
        for code in (0..27).filter(|&code| code != 13) {
            let front = unit([code % 3, code / 3 % 3, code / 9].map(|k| f64::from(k - 1)));
            for camera in Camera::around(Some(front)) {
                assert!(camera.see(front)[2] > 0.7, "{front:?}");
                let volume = dot(cross(camera.right, camera.up), camera.towards_eye);
                assert!((volume - 1.0).abs() < 1e-12);
            }
        }
    }
}
