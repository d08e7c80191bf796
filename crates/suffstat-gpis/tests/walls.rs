//! Thin walls, from simulated contacts on both faces.

use std::f64::consts::PI;

use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Contact, Form, Mesh, Surface,
    info::{Loss, Model},
};

const THICKNESS: f64 = 0.02;

/// A touch on either face of a wall whose middle is the unit sphere, in this direction.
fn touch<const D: usize>(way: [f64; D], noise: f64, rng: &mut Pcg64) -> Contact<D> {
    let side = if rng.random() { 1.0 } else { -1.0 };
    let mut jitter = |std: f64| std * rng.sample::<f64, _>(StandardNormal);
    let point = way.map(|x| x * (1.0 + 0.5 * side * THICKNESS) + jitter(noise));
    Contact::new(point, way.map(|x| side * x + jitter(10.0 * noise)))
}

/// The lower half of such a wall.
fn bowl(count: usize, noise: f64, seed: u64) -> Vec<Contact<3>> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let touch = |_| {
        let [x, y, z]: [f64; 3] = rng.sample(UnitSphere);
        touch([x, y, -z.abs()], noise, &mut rng)
    };
    (0..count).map(touch).collect()
}

fn volume(mesh: &Mesh) -> f64 {
    let cone = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| mesh.vertices()[vertex as usize]);
        (0..3)
            .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
            .sum::<f64>()
    };
    mesh.triangles().iter().map(cone).sum::<f64>() / 6.0
}

#[test]
fn a_bowl_holds_water_and_its_band_covers() {
    let surface = Surface::fit(&bowl(120, 0.004, 1)).unwrap();
    let Form::Wall { thickness, .. } = surface.form() else { panic!("{:?}", surface.form()) };
    assert!((thickness / THICKNESS - 1.0).abs() < 0.15, "{thickness}");
    let mesh = surface.mesh(Some(24)).unwrap();
    assert!(mesh.is_closed() && mesh.triangles().len() == 2 * mesh.vertices().len() - 4);
    assert!((volume(&mesh) / (2.0 * PI * THICKNESS) - 1.0).abs() < 0.2, "{}", volume(&mesh));
    let truth: Vec<_> = bowl(400, 0.0, 2).iter().map(|contact| contact.point).collect();
    let covered = surface
        .query_all(&truth)
        .unwrap()
        .iter()
        .filter(|at| at.mean.abs() < 1.96 * at.std)
        .count();
    assert!(covered > 360, "{covered}");
    for (height, clearance) in [(-0.7, 0.29), (-1.0, -0.01), (-1.2, 0.19)] {
        let found = surface.distance([0.0, 0.0, height]).unwrap().unwrap();
        assert!((found.signed - clearance).abs() < 0.02, "{found:?}");
    }
    assert!(surface.suggest(1).unwrap()[0].point[2] < 0.1);
}

#[test]
fn a_wall_is_stored_whole_and_can_be_refused() {
    let contacts = bowl(60, 0.004, 3);
    let surface =
        Surface::fit(&contacts).unwrap().keeping(&(0..60).step_by(2).collect::<Vec<_>>()).unwrap();
    let loaded: Surface<3> =
        serde_json::from_str(&serde_json::to_string(&surface).unwrap()).unwrap();
    assert!(matches!(loaded.form(), Form::Wall { .. }));
    for place in [[0.0, 0.1, -0.9], [1.0, 0.0, 0.3]] {
        let [ours, twin] = [&loaded, &surface].map(|surface| surface.query(place).unwrap());
        assert!((ours.mean - twin.mean).abs() < 1e-9 && (ours.std - twin.std).abs() < 1e-9);
    }
    assert_eq!(Surface::builder().contacts(&contacts).smooth().fit().unwrap().form(), Form::Smooth);
}

#[test]
fn the_loss_of_a_wall_is_that_of_conditioning_again_in_any_unit() {
    let kept: Vec<_> = (0..60).step_by(3).collect();
    let [metres, millimetres] = [1.0, 1000.0].map(|unit| {
        let scaled = |contact: Contact<3>| {
            Contact::new(contact.point.map(|x| unit * x), contact.normal.unwrap())
        };
        let surface =
            Surface::fit(&bowl(60, 0.004, 3).into_iter().map(scaled).collect::<Vec<_>>()).unwrap();
        let mut search = surface.search().unwrap();
        search.flip(&kept).unwrap();
        let (ours, twin) = (
            search.cost().unwrap().value,
            Loss::new(&surface).unwrap().of_subset(&kept).unwrap().value,
        );
        assert!(
            surface.sample_count() == 60 && (ours / twin - 1.0).abs() < 1e-6,
            "{ours} against {twin}"
        );
        ours
    });
    assert!((metres / millimetres - 1.0).abs() < 0.02, "{metres} against {millimetres}");
}

#[test]
fn an_arc_seen_from_both_sides_is_one_thin_outline() {
    let mut rng = Pcg64::seed_from_u64(4);
    let on_arc = |step| {
        touch([f64::cos(0.05 * f64::from(step)), f64::sin(0.05 * f64::from(step))], 0.003, &mut rng)
    };
    let arc = Surface::fit(&(0..60).map(on_arc).collect::<Vec<_>>()).unwrap();
    assert!(matches!(arc.form(), Form::Wall { .. }));
    let contours = arc.contours(None).unwrap();
    assert!(contours.len() == 1 && contours[0].is_closed());
    assert!(
        contours[0]
            .points()
            .iter()
            .all(|[x, y]| (x.hypot(*y) - 1.0).abs() < THICKNESS && *y > -0.05)
    );
}
