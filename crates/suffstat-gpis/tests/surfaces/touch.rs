//! Simulated strokes, on objects that may stand on a table.

use std::array::from_fn;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Access, Cloud, Contact, Error, Floor, Form, LiveMap, NormalSource, Surface,
    geometry::vector::{add_scaled, norm, rejection, unit},
};

use crate::solids::{HALF_SIDES, NOISE, Solid};

fn scatter(rng: &mut Pcg64, std: f64) -> [f64; 3] {
    from_fn(|_| std * rng.sample::<f64, _>(StandardNormal))
}

/// Slides of 25 readings, 0.02 apart. Each has an error of `pose` that its readings share.
fn strokes(solid: Solid, count: usize, pose: f64) -> Vec<Contact<3>> {
    let (mut rng, mut contacts) = (Pcg64::seed_from_u64(3), Vec::new());
    for mut on in solid.truth(count, 4) {
        let (mut way, shift) = (scatter(&mut rng, 1.0), scatter(&mut rng, pose));
        for _ in 0..25 {
            let (point, normal) = (add_scaled(on.point, 1.0, shift), on.normal.unwrap());
            let noisy = Contact::new(
                add_scaled(point, 1.0, scatter(&mut rng, NOISE)),
                add_scaled(normal, 1.0, scatter(&mut rng, 0.04)),
            );
            contacts.push(noisy.with_origin(add_scaled(point, 0.1, normal)));
            way = unit(rejection(way, normal)).unwrap();
            on = solid.foot(add_scaled(add_scaled(on.point, 0.02, way), 0.03, normal)).unwrap();
        }
    }
    contacts
}

/// Of the distance, over true points.
struct Grade {
    error: f64,
    coverage: f64,
    std: f64,
}

fn graded(surface: &Surface<3>, solid: Solid) -> Grade {
    let truth: Vec<_> = solid.truth(400, 5).iter().map(|on| on.point).collect();
    let gaps: Vec<_> = surface.distance_all(&truth).unwrap().into_iter().flatten().collect();
    assert_eq!(gaps.len(), 400);
    Grade {
        error: gaps.iter().map(|gap| gap.signed.abs()).sum::<f64>() / 400.0,
        coverage: gaps.iter().filter(|gap| gap.signed.abs() < 1.96 * gap.std).count() as f64
            / 400.0,
        std: gaps.iter().map(|gap| gap.std).sum::<f64>() / 400.0,
    }
}

fn table() -> Floor<3> {
    Floor::new([0.0, 0.0, 2.0], -HALF_SIDES[2]).unwrap()
}

/// Of the box, from above and the sides.
fn touches_above_the_table() -> Vec<Contact<3>> {
    let mut contacts = Solid::Box.touches::<3>(150);
    contacts.retain(|contact| contact.normal.unwrap()[2] > -0.5);
    contacts
}

#[test]
fn between_strokes_the_band_covers_and_rays_do_no_harm() {
    for solid in [Solid::Box, Solid::Balls, Solid::Bowl] {
        let contacts = strokes(solid, 24, 0.0);
        let bare: Vec<_> =
            contacts.iter().map(|one| Contact::new(one.point, one.normal.unwrap())).collect();
        let plain = graded(&Surface::builder().contacts(&bare).smooth().fit().unwrap(), solid);
        let surface = Surface::fit(&contacts).unwrap();
        let Grade { error, coverage, std } = graded(&surface, solid);
        assert!((20..=26).contains(&surface.group_count()), "{}", surface.group_count());
        assert!(error < 1.15 * plain.error, "{solid:?}: {error} against {}", plain.error);
        assert!(coverage > 0.85 && std < 5.0 * error, "{solid:?}: {coverage}, {std} for {error}");
    }
}

#[test]
fn an_error_that_a_stroke_shares_is_not_averaged_away() {
    let contacts = strokes(Solid::Balls, 150, 3.0 * NOISE);
    let surface = Surface::builder().contacts(&contacts).smooth().fit().unwrap();
    let Grade { error, coverage, std } = graded(&surface, Solid::Balls);
    assert!(coverage > 0.92 && std < 3.0 * error, "{coverage}, {std} for {error}");
}

#[test]
fn named_groups_need_no_order_and_are_saved() {
    let in_order = strokes(Solid::Balls, 10, 0.0);
    let interleaved = (0..250).map(|place| place % 10 * 25 + place / 10);
    let named: Vec<_> = interleaved.map(|own| in_order[own].with_group(own as u32 / 25)).collect();
    let [found, named] = [in_order, named].map(|contacts| Surface::fit(&contacts).unwrap());
    assert_eq!(named.group_count(), 10);
    let [ours, theirs] = [&named, &found].map(|surface| graded(surface, Solid::Balls).std);
    assert!((ours / theirs - 1.0).abs() < 0.2, "{ours} against {theirs}");
    let loaded: Surface<3> = serde_json::from_str(&serde_json::to_string(&named).unwrap()).unwrap();
    assert_eq!(loaded.group_count(), 10);
    assert_eq!(loaded.query([0.3; 3]).unwrap(), named.query([0.3; 3]).unwrap());
    assert_eq!(Surface::fit(&Solid::Balls.touches::<3>(80)).unwrap().group_count(), 0);
}

#[test]
fn an_object_is_closed_at_its_floor_and_touches_of_that_are_counted() {
    let mut contacts = touches_above_the_table();
    let count = contacts.len();
    contacts.extend([0.9, -1.0].map(|x| Contact::new([x, 0.2, -HALF_SIDES[2]], [0.0, 0.0, 1.0])));
    let surface = Surface::builder().contacts(&contacts).floor(table()).fit().unwrap();
    assert_eq!(surface.discarded().floor, [count, count + 1]);
    let loaded: Surface<3> =
        serde_json::from_str(&serde_json::to_string(&surface).unwrap()).unwrap();
    for surface in [surface.keeping(&(0..count).step_by(2).collect::<Vec<_>>()).unwrap(), loaded] {
        let mesh = surface.mesh(Some(24)).unwrap();
        let lowest = mesh.vertices().iter().map(|vertex| vertex[2]).fold(0.0, f64::min);
        assert!(mesh.is_closed() && (lowest + HALF_SIDES[2]).abs() < NOISE, "{lowest}");
        let [above, below] = [-0.3, -0.4].map(|z| surface.query([0.0, 0.0, z]).unwrap().p_inside());
        assert!(above > 0.7 && below < 0.01, "{above} {below}");
    }
    let high = Floor::new([0.0, 0.0, 1.0], 1.0).unwrap();
    let refused = Surface::builder().contacts(&contacts).floor(high).fit();
    assert!(matches!(refused, Err(Error::NothingAboveFloor)));
}

#[test]
fn a_ball_can_follow_the_suggestions_above_a_table() {
    let contacts = touches_above_the_table();
    let lowest = contacts.iter().map(|contact| contact.point[2]).fold(0.0, f64::min);
    let surface = Surface::builder().contacts(&contacts).smooth().fit().unwrap();
    let from_above = surface.suggest_for(20, &Access::default().up([0.0, 0.0, 1.0])).unwrap();
    assert!(from_above.len() == 20 && from_above.iter().all(|touch| touch.point[2] >= lowest));

    let radius = 0.08;
    let touches =
        surface.suggest_for(20, &Access::default().floor(table()).radius(radius)).unwrap();
    assert_eq!(touches.len(), 20);
    for touch in touches {
        for step in 3..10 {
            let centre = add_scaled(touch.point, -f64::from(step) * radius, touch.approach);
            assert!(Solid::Box.distance(centre) > radius, "{touch:?}");
            assert!(centre[2] > radius - HALF_SIDES[2] - 1e-9, "{touch:?}");
        }
    }
}

#[test]
fn rays_hold_after_a_selection_in_every_form() {
    for solid in [Solid::Bowl, Solid::Ell, Solid::Balls] {
        let contacts = solid.touches::<3>(200);
        let whole = Surface::fit(&contacts).unwrap();
        assert_eq!(whole.form() == Form::Smooth, matches!(solid, Solid::Balls));
        let kept = whole.keeping(&(0..200).step_by(20).collect::<Vec<_>>()).unwrap();
        let loaded: Surface<3> =
            serde_json::from_str(&serde_json::to_string(&kept).unwrap()).unwrap();
        let passed = contacts.iter().map(|one| add_scaled(one.point, 0.05, one.normal.unwrap()));
        let solid_places = passed.filter(|&place| {
            assert_eq!(kept.mean(place).unwrap(), loaded.mean(place).unwrap());
            solid.distance(place) > 0.03 && kept.mean(place).unwrap() < 0.0
        });
        assert!(solid_places.count() <= 2, "{solid:?}");
    }
}

#[test]
fn points_that_fill_a_volume_fit_no_surface() {
    let mut rng = Pcg64::seed_from_u64(1);
    let blob: Vec<_> = (0..2000).map(|_| scatter(&mut rng, 1.0)).collect();
    assert!(matches!(Cloud::new(&blob).contacts(), Err(Error::Shapeless)));
    for solid in [Solid::Balls, Solid::Ell, Solid::Bowl] {
        let noisy = |on: &Contact<3>| add_scaled(on.point, 1.0, scatter(&mut rng, 0.03));
        let rough: Vec<_> = solid.truth(600, 1).iter().map(noisy).collect();
        assert!(Cloud::new(&rough).contacts().is_ok(), "{solid:?}");
    }
}

#[test]
fn a_live_map_takes_the_centres_of_a_ball_tip() {
    let radius = 0.1;
    for has_normals in [true, false] {
        let mut map = LiveMap::<3>::with_noise(NOISE).probe_radius(radius).build().unwrap();
        for on in Solid::Balls.truth::<3>(400, 2).into_iter().filter(|on| on.point[0] < 0.0) {
            let normal = on.normal.unwrap();
            let centre = add_scaled(on.point, radius, normal);
            let felt = if has_normals {
                Contact::new(centre, normal)
            } else {
                Contact::without_normal(centre)
            };
            map.insert(felt.with_origin(add_scaled(centre, 0.2, normal))).unwrap();
        }
        let gap = map.surface().distance([-1.25, 0.0, 0.0]).unwrap().unwrap();
        assert!(
            (gap.signed - 0.2).abs() < 0.02 && (norm(gap.gradient) - 1.0).abs() < 1e-6,
            "{gap:?}"
        );
        assert!(matches!(
            map.insert(Contact::without_normal([0.0; 3])),
            Err(Error::ProbeWithoutNormal { .. })
        ));
    }
}

/// From above, on a grid of 0.1: a table at height 0, and on it a plate of this `height`.
fn probed_plate(height: f64) -> Vec<Contact<3>> {
    let mut rng = Pcg64::seed_from_u64(1);
    let contact = |index: i32| {
        let [x, y] = [index % 15 - 7, index / 15 - 7].map(|step| 0.1 * f64::from(step));
        let z = if x.abs().max(y.abs()) < 0.45 { height } else { 0.0 };
        Contact::new([x, y, z + scatter(&mut rng, 3e-4)[0]], [0.0, 0.0, 1.0])
    };
    (0..225).map(contact).collect()
}

#[test]
fn a_plate_is_not_taken_for_its_table_and_reaches_down_to_it() {
    let floor = Floor::new([0.0, 0.0, 1.0], 0.0).unwrap();
    for height in [0.03, 0.08, 0.4] {
        let surface =
            Surface::builder().contacts(&probed_plate(height)).floor(floor).fit().unwrap();
        assert_eq!(surface.discarded().floor.len(), 225 - 81, "{height}");
        assert!(surface.query([0.0, 0.0, 0.3 * height]).unwrap().p_inside() > 0.5, "{height}");
    }
}

#[test]
fn guessed_normals_that_took_the_table_from_below_are_turned() {
    let on_table = [0.9, -1.0].map(|x| Contact::new([x, 0.2, -HALF_SIDES[2]], [0.0, 0.0, 1.0]));
    let mut contacts = [&touches_above_the_table()[..], &on_table].concat();
    for contact in &mut contacts {
        (contact.normal, contact.origin) = (contact.normal.map(|normal| normal.map(|x| -x)), None);
        contact.normal_source = NormalSource::Estimated;
    }
    let surface = Surface::builder().contacts(&contacts).floor(table()).fit().unwrap();
    assert_eq!(surface.discarded().floor.len(), 2);
    assert!(surface.mean([0.0; 3]).unwrap() < 0.0 && surface.mean([0.0, 0.0, 0.5]).unwrap() > 0.0);
}

#[test]
fn a_live_map_goes_on_between_strokes() {
    for solid in [Solid::Box, Solid::Balls] {
        let (contacts, mut live) =
            (strokes(solid, 24, 0.0), LiveMap::with_noise(NOISE).build().unwrap());
        contacts.chunks(25).for_each(|stroke| _ = live.insert_all(stroke, &[]).unwrap());
        let to_stroke = |on: &Contact<3>| {
            contacts
                .iter()
                .map(|one| norm(add_scaled(one.point, -1.0, on.point)))
                .fold(f64::MAX, f64::min)
        };
        let (own, gap) = (
            graded(live.surface(), solid),
            solid.truth(400, 5).iter().map(to_stroke).sum::<f64>() / 400.0,
        );
        assert!(
            own.coverage > 0.9 && own.error < 0.3 * gap,
            "{} and {} in gaps of {gap}",
            own.coverage,
            own.error
        );
        let is_stopped = |on: &&Contact<3>| {
            let way = unit(on.point).unwrap();
            live.surface().cast(add_scaled(on.point, 3.0, way), way.map(|x| -x)).unwrap().is_some()
        };
        assert!(solid.truth(100, 6).iter().filter(is_stopped).count() >= 95);
    }
}

#[test]
fn a_low_plate_on_the_floor_is_in_the_mesh() {
    for height in [0.003, 0.01] {
        let mut rng = Pcg64::seed_from_u64(7);
        let touch = |_| {
            Contact::new(
                [rng.random(), rng.random(), height + scatter(&mut rng, 2e-4)[0]],
                [0.0, 0.0, 1.0],
            )
        };
        let (contacts, floor): (Vec<_>, _) =
            ((0..120).map(touch).collect(), Floor::new([0.0, 0.0, 1.0], 0.0).unwrap());
        let mesh =
            Surface::builder().contacts(&contacts).floor(floor).fit().unwrap().mesh(None).unwrap();
        for contact in contacts {
            let is_near = |vertex: &[f64; 3]| {
                (vertex[2] - height).abs() < 1e-3
                    && norm(add_scaled(*vertex, -1.0, contact.point)) < 0.03
            };
            assert!(mesh.vertices().iter().any(is_near), "{height}: {contact:?}");
        }
    }
}
