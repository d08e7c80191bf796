//! Surfaces against finite differences, fresh fits and the generic loss.

use std::ops::ControlFlow;

use proptest::prelude::*;
use suffstat_geometry::vector::{add_scaled, norm};
use suffstat_info::{Curvature, Loss, Model, ModelError, Observer, Posterior, Scope};
use suffstat_testkit::assert_close;

use super::{
    live::LiveMap,
    posterior::Surface,
    queries::TraceOptions,
    shapes::{KERNELS, PROBE, fixed, sphere},
};
use crate::{Contact, Error, KernelKind, cloud::Cloud};

proptest! {
    #![proptest_config(suffstat_testkit::config(16))]

    #[test]
    fn gradients_are_derivatives(kernel in 0..4usize, seed: u64) {
        let surface = fixed(&sphere(13, seed), KERNELS[kernel]);
        let reading = surface.query(PROBE).unwrap();
        assert_close(reading.mean, surface.mean(PROBE).unwrap(), 1e-12);
        for axis in 0..3 {
            let at = |step| surface.mean(add_scaled(PROBE, step, std::array::from_fn(|i| f64::from(i == axis)))).unwrap();
            assert_close(reading.gradient[axis], (at(1e-5) - at(-1e-5)) / 2e-5, 1e-6);
        }
    }

    #[test]
    fn the_field_follows_rotation_shift_and_units(angle in 0.0..6.0f64, seed: u64) {
        let turn = |[x, y, z]: [f64; 3]| [x * angle.cos() - z * angle.sin(), y, x * angle.sin() + z * angle.cos()];
        let moved = |point| turn(point).map(|x| 1000.0 * x + 3.6e6);
        let contacts = sphere(15, seed);
        let others: Vec<_> = contacts.iter().map(|c| Contact { point: moved(c.point), normal: c.normal.map(turn), ..*c }).collect();
        let builder = Surface::builder().contacts(&others).length_scale(1500.0).signal_std(800.0).noise_std(20.0);
        let far = builder.normal_noise_std(0.1).prior_mean(500.0).fit().unwrap().query(moved(PROBE)).unwrap();
        let near = fixed(&contacts, KernelKind::Matern32).query(PROBE).unwrap();
        assert_close(far.mean / 1000.0, near.mean, 1e-8);
        assert_close(far.std / 1000.0, near.std, 1e-8);
        assert!(norm(add_scaled(far.gradient, -1.0, turn(near.gradient))) < 1e-7);
    }

    #[test]
    fn the_hessian_is_the_derivative_of_the_misfits(along in 0..9usize, seed: u64) {
        let surface = fixed(&sphere(9, seed), KernelKind::Matern32);
        let direction: Vec<f64> = (0..9).map(|sample| f64::from(sample == along)).collect();
        let at = |step: f64| surface.condition(&direction.iter().map(|x| 0.4 + step * x).collect::<Vec<_>>()).unwrap();
        let (product, [below, above]) = (surface.hessian_product(&at(0.0), &direction).unwrap(), [-1e-4, 1e-4].map(|step| at(step).expected_misfits()));
        (0..9).for_each(|i| assert_close(product[i], (below[i] - above[i]) / 2e-4, 1e-5));
        assert_close(surface.hessian_diagonal(&at(0.0))[along], product[along], 1e-10);
    }

    #[test]
    fn the_search_agrees_with_conditioning_again(flips in proptest::collection::vec(0..12usize, 1..25), seed: u64) {
        let contacts = sphere(12, seed);
        let builder = Surface::builder().contacts(&contacts).outside(&[[0.0; 3]]).length_scale(1.5).signal_std(0.8);
        let surface = builder.noise_std(0.05).normal_noise_std(0.2).fit().unwrap();
        let (loss, mut search) = (Loss::new(&surface).unwrap(), surface.search().unwrap());
        search.flip(&flips).unwrap();
        let weights = surface.subset_weights(&search.kept()).unwrap();
        let cost = loss.of_weights(&weights).unwrap().value;
        assert_close(search.cost().unwrap().value, cost, 1e-8);
        let (generic, mut prices) = (loss.flip_prices(&weights, &surface.condition(&weights).unwrap()), Vec::new());
        [Scope::Drops, Scope::Adds].into_iter().for_each(|scope| search.prices(scope, &mut prices).unwrap());
        assert_eq!(prices.len(), 12);
        for flip in prices {
            let mut flipped = weights.clone();
            flipped[flip.sample] = 1.0 - flipped[flip.sample];
            assert_close(flip.price, loss.of_weights(&flipped).unwrap().value - cost, 1e-7);
            assert_close(flip.price, generic[flip.sample], 1e-6);
        }
    }
}

#[test]
fn estimates_give_a_calibrated_sphere() {
    let surface = Surface::fit(&sphere(150, 1)).unwrap();
    assert!((0.003..0.012).contains(&surface.parameters().noise_std), "{:?}", surface.parameters());
    let mesh = surface.mesh(Some(24)).unwrap();
    assert!(mesh.vertices().iter().all(|&vertex| (norm(vertex) - 1.0).abs() < 0.02));
    assert_eq!(mesh.triangles().len(), 2 * mesh.vertices().len() - 4);
    assert!(
        surface.query([0.0; 3]).unwrap().p_inside() > 0.99
            && surface.query([1.3; 3]).unwrap().p_inside() < 0.01
    );
}

#[test]
fn signs_alone_orient_bare_contacts() {
    let ring: Vec<_> = (0..20)
        .map(|i| {
            Contact::without_normal([(0.314 * f64::from(i)).cos(), (0.314 * f64::from(i)).sin()])
        })
        .collect();
    assert!(matches!(Surface::fit(&ring), Err(Error::NoOrientation)));
    let surface = Surface::builder()
        .contacts(&ring)
        .inside(&[[0.0; 2]])
        .outside(&[[2.0, 0.0]])
        .fit()
        .unwrap();
    assert!(surface.mean([0.3, 0.3]).unwrap() < 0.0 && surface.mean([-1.4, 0.0]).unwrap() > 0.0);
    assert_eq!(surface.sample_count(), 20);
}

#[test]
fn a_measured_field_gives_its_level_set() {
    let points: Vec<[f64; 2]> =
        (0..81).map(|i| [f64::from(i % 9 - 4), f64::from(i / 9 - 4)]).collect();
    let values: Vec<f64> = points.iter().map(|[x, y]| 100.0 + x * x + y * y).collect();
    let contours = Surface::builder()
        .measured(&points, &values, 106.25)
        .fit()
        .unwrap()
        .contours(Some(50))
        .unwrap();
    assert!(contours.len() == 1 && contours[0].is_closed());
    assert!(contours[0].points().iter().all(|&point| (norm(point) - 2.5).abs() < 0.02));
}

#[test]
fn degenerate_contacts_give_a_model_or_an_error() {
    let one = Contact::new([1.0, 2.0, 3.0], [0.0, 0.0, 5.0]);
    for contacts in [vec![one], vec![one; 30]] {
        let surface = Surface::fit(&contacts).unwrap();
        assert!(surface.query([1.0, 2.0, 3.01]).unwrap().mean > 0.0);
        assert!(surface.mesh(Some(8)).unwrap().stds().iter().all(|std| std.is_finite()));
    }
    assert!(matches!(Surface::<3>::fit(&[]), Err(Error::NoPoints)));
    assert!(matches!(Surface::fit(&[Contact::new([0.0; 3], [0.0; 3])]), Err(Error::NoOrientation)));
    assert!(matches!(
        Surface::fit(&[one, Contact::without_normal([f64::NAN; 3])]),
        Err(Error::BadPoint { index: 1, .. })
    ));
    assert!(matches!(
        Surface::builder().contacts(&[one]).kernel(KernelKind::Linear).fit(),
        Err(Error::RegressionKernel { .. })
    ));
    assert!(matches!(
        fixed(&sphere(9, 0), KernelKind::ThinPlate).query([9.0; 3]),
        Err(Error::OutsideDomain { .. })
    ));
}

#[test]
fn a_one_sided_scan_ends_near_its_contacts() {
    let cap: Vec<_> = sphere(400, 3).into_iter().filter(|contact| contact.point[2] > 0.8).collect();
    let builder = Surface::builder().contacts(&cap).length_scale(2.0).signal_std(0.8);
    let surface = builder.prior_mean(0.5).noise_std(0.01).normal_noise_std(0.1).fit().unwrap();
    let [seen, whole] = [
        surface.mesh(Some(16)).unwrap(),
        surface.mesh(TraceOptions::from(Some(16)).whole()).unwrap(),
    ];
    let lowest = |mesh: &crate::Mesh| mesh.vertices().iter().map(|v| v[2]).fold(1.0, f64::min);
    let [seen_to, whole_to] = [&seen, &whole].map(lowest);
    assert!(!seen.is_closed() && seen_to > 0.6 && seen_to > whole_to + 0.1, "{seen_to} {whole_to}");
}

#[test]
fn an_observer_stops_tracing_normals_and_reestimation() {
    let stop = Observer::new(|_| ControlFlow::Break(()));
    let is_stopped = |error| matches!(error, Some(Error::Model(ModelError::Stopped)));
    let contacts = sphere(30, 4);
    let surface = fixed(&contacts, KernelKind::Matern32);
    let watched = TraceOptions::default().observer(stop.clone());
    assert!(is_stopped(surface.mesh(watched.clone()).err()));
    assert!(is_stopped(surface.mesh(watched.clone().whole()).err()));
    let curve = Surface::fit(&[Contact::new([0.0; 2], [1.0, 0.0])]).unwrap();
    assert!(is_stopped(curve.contours(watched).err()));

    let points: Vec<_> = contacts.iter().map(|contact| contact.point).collect();
    assert!(is_stopped(Cloud::new(&points).observer(stop.clone()).contacts().err()));

    let mut map = LiveMap::builder(surface.parameters()).observer(stop).build().unwrap();
    contacts.iter().for_each(|&contact| _ = map.insert(contact).unwrap());
    assert!(is_stopped(map.reestimate().err()));
    assert_eq!(map.surface().parameters(), surface.parameters());
}

#[test]
fn a_steep_field_gives_the_same_distance_and_std() {
    let points: Vec<_> = (0..49).map(|i| [f64::from(i % 7), f64::from(i / 7)]).collect();
    let distance = |scale: f64, level: f64| {
        let values: Vec<_> = points.iter().map(|point| scale * point[0]).collect();
        let builder = Surface::builder().measured(&points, &values, scale * level);
        let builder = builder.length_scale(9.0).signal_std(4.0 * scale).noise_std(0.01 * scale);
        builder.prior_mean(-scale * level).fit().unwrap().distance([1.0, 3.0]).unwrap()
    };
    let (gentle, steep) = (distance(1.0, 3.5).unwrap(), distance(50.0, 3.5).unwrap());
    assert!((steep.signed + 2.5).abs() < 0.02, "{steep:?}");
    assert!((steep.std / gentle.std - 1.0).abs() < 1e-4);
    assert_eq!(distance(1.0, 100.0), None);
}
