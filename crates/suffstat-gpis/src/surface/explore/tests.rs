use suffstat_geometry::{
    Ray,
    vector::{add_scaled, dot, squared_distance},
};

use super::{access::Access, choice::Touch};
use crate::surface::{posterior::Surface, shapes::sphere};
use crate::{Contact, Error};

#[test]
fn a_batch_is_nearly_as_good_as_refitting_after_each_touch() {
    let fit = |contacts: &[Contact<3>]| {
        let builder = Surface::builder().contacts(contacts).length_scale(2.0).signal_std(0.8);
        builder.prior_mean(0.5).noise_std(0.01).normal_noise_std(0.05).fit().unwrap()
    };
    let gain = |contacts: &mut Vec<Contact<3>>, touch: Touch<3>| {
        let std = fit(contacts).query(touch.point).unwrap().std;
        contacts.push(Contact::new(touch.point, touch.approach.map(|x| -x)));
        0.5 * (std / 0.01).powi(2).ln_1p()
    };
    let (mut at_once, mut in_turn) = (sphere(30, 1), sphere(30, 1));
    let batch = fit(&at_once).suggest(10).unwrap();
    assert!(batch.is_sorted_by(|a, b| a.information >= b.information));
    let promised: f64 = batch.iter().map(|touch| touch.information).sum();
    let gained: f64 = batch.iter().map(|&touch| gain(&mut at_once, touch)).sum();
    let mut twin = 0.0;
    for _ in 0..10 {
        let touch = fit(&in_turn).suggest(1).unwrap()[0];
        twin += gain(&mut in_turn, touch);
    }
    assert!(gained > 0.95 * twin, "{gained} against {twin}");
    assert!((promised / gained - 1.0).abs() < 0.15, "{promised} against {gained}");
}

#[test]
fn among_even_contacts_the_first_touch_goes_to_the_ripples() {
    for centre in [0.0_f64, 2.0, 4.0] {
        let touch = |step| {
            let angle = std::f64::consts::TAU * f64::from(step) / 24.0;
            let is_rippled = f64::cos(angle - centre) > 0.8;
            let tilt = if is_rippled { 0.3 * f64::sin(9.0 * angle) } else { 0.0 };
            Contact::new([angle.cos(), angle.sin()], [(angle + tilt).cos(), (angle + tilt).sin()])
        };
        let contacts: Vec<_> = (0..24).map(touch).collect();
        let builder = Surface::builder().contacts(&contacts).noise_std(0.002);
        let first = builder.fit().unwrap().suggest(1).unwrap()[0];
        assert!(dot(first.point, [centre.cos(), centre.sin()]) > 0.7, "{first:?}");
    }
}

#[test]
fn the_first_touch_heads_into_the_gap_of_a_circle() {
    let on_circle = |step| [f64::cos(0.25 * step), f64::sin(0.25 * step)];
    let points = (-9..=9).map(f64::from).map(on_circle);
    let contacts: Vec<_> = points.map(|point| Contact::new(point, point)).collect();
    let curve = Surface::fit(&contacts).unwrap();
    let touch = curve.suggest(3).unwrap()[0];
    assert!(squared_distance(touch.point, [-1.0, 0.0]) < 0.05, "{touch:?}");
    assert!(dot(touch.approach, [1.0, 0.0]) > 0.99, "{touch:?}");
    assert!(curve.suggest(0).unwrap().is_empty());
    assert!(matches!(curve.suggest(257), Err(Error::BadParameter { .. })));
}

/// A simulated U that opens upward, with arms 0.2 thick and 0.6 apart.
fn trough(point: [f64; 2]) -> f64 {
    let [x, y] = point;
    let to_middle =
        if y < 0.0 { x.hypot(y) - 0.4 } else { (x.abs() - 0.4).hypot((y - 1.0).max(0.0)) };
    to_middle.abs() - 0.1
}

fn trough_contacts() -> Vec<Contact<2>> {
    let grid =
        (0..16 * 26).map(|i| [0.08 * f64::from(i % 16) - 0.6, 0.08 * f64::from(i / 16) - 0.7]);
    let touch = |[x, y]: [f64; 2]| {
        let here = trough([x, y]);
        let normal =
            [trough([x + 1e-7, y]), trough([x, y + 1e-7])].map(|moved| (moved - here) / 1e-7);
        Contact::new(add_scaled([x, y], -here, normal), normal)
    };
    grid.filter(|&point| trough(point).abs() < 0.045).map(touch).collect()
}

#[test]
fn approaches_to_a_trough_are_clear_and_never_rise() {
    let surface = Surface::builder().contacts(&trough_contacts()).noise_std(0.003).fit().unwrap();
    let touches = surface.suggest_for(40, &Access::default().up([0.0, 3.0])).unwrap();
    let is_within = |touch: &&Touch<2>| touch.point[0].abs() < 0.35 && touch.point[1] < 0.7;
    assert!(touches.iter().filter(is_within).count() >= 3, "{touches:?}");
    for touch in touches {
        assert!(touch.approach[1] <= 1e-12 && trough(touch.start) > 0.2, "{touch:?}");
        let behind = |step| add_scaled(touch.point, -0.01 * f64::from(step), touch.approach);
        assert!((0..300).all(|step| trough(behind(step)) > -0.02), "{touch:?}");
    }
}

#[test]
fn touches_and_their_starts_stay_in_the_box() {
    let surface = Surface::builder().contacts(&sphere(30, 1)).noise_std(0.01).fit().unwrap();
    let ask = |access: Access<3>| surface.suggest_for(5, &access);
    let touches = ask(Access::default().reachable([0.5, -2.0, -2.0], [1.2, 2.0, 2.0])).unwrap();
    assert_eq!(touches.len(), 5);
    assert!(touches.iter().all(|touch| touch.point[0] > 0.5 && touch.start[0] < 1.2 + 1e-12));
    assert!(ask(Access::default().reachable([5.0; 3], [6.0; 3])).unwrap().is_empty());
    assert!(ask(Access::default().reachable([1.0; 3], [0.0; 3])).is_err());
    assert!(ask(Access::default().up([0.0; 3])).is_err());
    assert!(ask(Access::default().up([f64::NAN; 3])).is_err());
}

#[test]
fn a_room_is_touched_from_within() {
    let on_wall = |step| [f64::cos(0.3 * f64::from(step)), f64::sin(0.3 * f64::from(step))];
    let contacts: Vec<_> = (0..20).map(on_wall).map(|p| Contact::new(p, p.map(|x| -x))).collect();
    let touches = Surface::fit(&contacts).unwrap().suggest(4).unwrap();
    assert_eq!(touches.len(), 4);
    for touch in touches {
        assert!(dot(touch.approach, touch.point) > 0.95 && dot(touch.start, touch.start) < 0.1);
    }
}

#[test]
fn a_miss_is_not_repeated() {
    let contacts: Vec<_> = sphere(60, 1).into_iter().filter(|at| at.point[2] < 0.6).collect();
    let mut misses: Vec<Ray<3>> = Vec::new();
    for _ in 0..5 {
        let builder = Surface::builder().contacts(&contacts).misses(&misses).noise_std(0.01);
        let touch = builder.fit().unwrap().suggest(1).unwrap()[0];
        assert!(misses.iter().all(|miss| miss.distance(touch.point) > 0.05), "{touch:?}");
        misses.push(Ray::new(touch.start, add_scaled(touch.point, 0.05, touch.approach)));
    }
}
