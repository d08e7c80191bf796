//! Surfaces from what sensors give: rays, no normals, one side, rooms. All are simulated.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;
use suffstat_gpis::{Contact, Error, Ray, Surface};

/// A point of a lobed ball about 2 across, which is star-shaped.
fn lobed([x, y, z]: [f64; 3]) -> [f64; 3] {
    [x, y, z].map(|c| c * (1.0 + 1.2 * x * y * z + 0.1 * (5.0 * z).sin()))
}

fn noisy<const D: usize>(point: [f64; D], std: f64, rng: &mut Pcg64) -> [f64; D] {
    point.map(|x| x + std * rng.sample::<f64, _>(StandardNormal))
}

/// Touches of the lobed ball, each from straight above.
fn probed(count: usize, rng: &mut Pcg64) -> Vec<Contact<3>> {
    let touch = |_| {
        let way: [f64; 3] = rng.sample(UnitSphere);
        Contact::without_normal(noisy(lobed(way), 0.003, rng)).with_origin(way.map(|x| 2.0 * x))
    };
    (0..count).map(touch).collect()
}

fn coverage<const D: usize>(surface: &Surface<D>, truth: &[[f64; D]]) -> f64 {
    let readings = surface.query_all(truth).unwrap();
    readings.iter().filter(|at| at.mean.abs() < 1.96 * at.std).count() as f64 / truth.len() as f64
}

fn skin(rng: &mut Pcg64) -> Vec<[f64; 3]> {
    (0..500).map(|_| lobed(rng.sample(UnitSphere))).collect()
}

#[test]
fn the_band_covers_without_normals() {
    let mut rng = Pcg64::seed_from_u64(1);
    let surface = Surface::fit(&probed(150, &mut rng)).unwrap();
    let truth = skin(&mut rng);
    assert!((0.92..=1.0).contains(&coverage(&surface, &truth)), "{}", coverage(&surface, &truth));
    assert!(surface.query_all(&truth).unwrap().iter().map(|at| at.std).sum::<f64>() < 500.0 * 0.04);
}

#[test]
fn a_solid_ends_soon_after_its_touches() {
    let mut rng = Pcg64::seed_from_u64(6);
    let touch = |_| {
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        let along = rng.random_range(0.0..4.0);
        Contact::without_normal([along, 0.3 * cos, 0.3 * sin]).with_origin([along, cos, sin])
    };
    let surface = Surface::fit(&(0..60).map(touch).collect::<Vec<_>>()).unwrap();
    assert!(surface.mesh(Some(24)).unwrap().is_closed());
}

#[test]
fn a_region_of_wrong_guesses_is_turned_back() {
    let mut rng = Pcg64::seed_from_u64(2);
    let guess = |contact: Contact<3>| {
        let side = if contact.point[0] > 0.3 { -1.0 } else { 1.0 };
        Contact::with_estimated_normal(contact.point, contact.point.map(|x| side * x))
    };
    let surface =
        Surface::fit(&probed(150, &mut rng).into_iter().map(guess).collect::<Vec<_>>()).unwrap();
    for point in skin(&mut rng) {
        let [within, beyond] =
            [0.85, 1.15].map(|scale| surface.mean(point.map(|x| scale * x)).unwrap());
        assert!(within < 0.0 && beyond > 0.0, "{point:?}");
    }
}

#[test]
fn one_view_does_not_claim_the_hidden_side() {
    let mut rng = Pcg64::seed_from_u64(3);
    let on_face = |_| [rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0), 0.0];
    let face: Vec<_> = (0..200).map(on_face).collect();
    let touch = |&point| {
        Contact::without_normal(noisy(point, 0.002, &mut rng)).with_origin([0.0, 0.0, 3.0])
    };
    let surface = Surface::fit(&face.iter().map(touch).collect::<Vec<_>>()).unwrap();
    let places = [[0.0, 0.0, 1.0], [0.0, 0.0, -1.0], [3.0, 0.0, -0.5]];
    let [front, behind, beside] = places.map(|place| surface.query(place).unwrap().p_inside());
    assert!(
        front < 0.05 && behind < 0.99 && (0.05..0.95).contains(&beside),
        "{front} {behind} {beside}"
    );
    assert_eq!(surface.seen(&places), [true, false, false]);
}

/// A square room 4 across, scanned from within. Beams through a door in the right wall are misses.
fn room() -> Surface<2> {
    let (mut rng, mut contacts, mut misses) = (Pcg64::seed_from_u64(4), Vec::new(), Vec::new());
    for step in 0..360 {
        let (sin, cos) = (TAU * f64::from(step) / 360.0).sin_cos();
        let end = [cos, sin].map(|x| 2.0 * x / cos.abs().max(sin.abs()));
        if end[0] > 0.0 && end[1].abs() < 0.5 {
            misses.push(Ray::new([0.0; 2], end.map(|x| 2.0 * x)));
        } else {
            contacts
                .push(Contact::without_normal(noisy(end, 0.005, &mut rng)).with_origin([0.0; 2]));
        }
    }
    Surface::builder().contacts(&contacts).misses(&misses).fit().unwrap()
}

#[test]
fn a_room_is_free_and_its_walls_end_with_the_data() {
    let room = room();
    for (place, clearance) in [([0.0, 0.0], 2.0), ([-1.5, 0.3], 0.5), ([2.0, 0.0], 0.5)] {
        let found = room.distance(place).unwrap().unwrap();
        assert!((found.signed - clearance).abs() < 0.1, "{found:?}");
    }
    assert_eq!(room.seen(&[[1.0, 1.0], [3.5, 0.0], [-3.0, 0.0]]), [true, true, false]);
    let contours = room.contours(None).unwrap();
    let mut points = contours.iter().flat_map(|contour| contour.points());
    assert!(points.all(|[x, y]| (x.abs().max(y.abs()) - 2.0).abs() < 0.15 && (*x < 0.0 || y.abs() > 0.35)));
    assert!(contours.iter().map(|contour| contour.points().len()).sum::<usize>() > 1000);
}

#[test]
fn rays_survive_saving_and_dropping_contacts() {
    let room = room();
    let loaded: Surface<2> = serde_json::from_str(&serde_json::to_string(&room).unwrap()).unwrap();
    let grid: Vec<_> =
        (0..400).map(|i| [i % 20, i / 20].map(|k| 0.4 * f64::from(k) - 3.8)).collect();
    assert_eq!(loaded.seen(&grid), room.seen(&grid));
    for (ours, twin) in loaded.query_all(&grid).unwrap().iter().zip(room.query_all(&grid).unwrap())
    {
        assert!((ours.mean - twin.mean).abs() < 1e-6 && (ours.std - twin.std).abs() < 1e-6);
    }
    let few = loaded.keeping(&[40, 60, 200]).unwrap();
    let within = grid.iter().filter(|[x, y]| x.abs().max(y.abs()) < 1.7);
    assert!(within.into_iter().all(|&place| few.mean(place).unwrap() > 0.0));
}

#[test]
fn a_rod_far_thinner_than_the_default_cells_is_meshed() {
    let mut rng = Pcg64::seed_from_u64(5);
    let touch = |_| {
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        Contact::new([rng.random_range(0.0..4.0), 0.006 * cos, 0.006 * sin], [0.0, cos, sin])
    };
    let contacts: Vec<_> = (0..2000).map(touch).collect();
    let mesh =
        Surface::builder().contacts(&contacts).noise_std(1e-4).fit().unwrap().mesh(None).unwrap();
    let mut is_meshed = [false; 40];
    for &[x, y, z] in mesh.vertices().iter().filter(|vertex| (0.0..4.0).contains(&vertex[0])) {
        assert!((y.hypot(z) - 0.006).abs() < 0.002, "{x} {y} {z}");
        is_meshed[(10.0 * x) as usize] = true;
    }
    assert_eq!(is_meshed, [true; 40]);
}

#[test]
fn bad_rays_are_errors() {
    let lost = Contact::without_normal([1.0, 0.0]).with_origin([f64::NAN, 0.0]);
    assert!(matches!(Surface::fit(&[lost]), Err(Error::BadPoint { what: "origin", .. })));
    let misses = [Ray::new([0.0; 2], [1.0; 2])];
    assert!(matches!(Surface::builder().misses(&misses).fit(), Err(Error::NoPoints)));
}
