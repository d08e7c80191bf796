//! Thin walls, from simulated contacts on both faces.

use std::f64::consts::PI;

use suffstat_gpis::{
    Contact, Form, Mesh, Surface,
    geometry::{
        Ray,
        vector::{cross, distance, dot},
    },
    info::{Loss, Model},
};

use crate::solids::{NOISE, Solid, THICKNESS};

fn volume(mesh: &Mesh) -> f64 {
    let cone = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| mesh.vertices()[vertex as usize]);
        dot(a, cross(b, c))
    };
    mesh.triangles().iter().map(cone).sum::<f64>() / 6.0
}

#[test]
fn a_bowl_holds_water_and_its_band_covers() {
    let surface = Surface::fit(&Solid::Bowl.touches(120)).unwrap();
    let Form::Wall { thickness, .. } = surface.form() else { panic!("{:?}", surface.form()) };
    assert!((thickness / THICKNESS - 1.0).abs() < 0.15, "{thickness}");
    let mesh = surface.mesh(Some(24)).unwrap();
    assert!(mesh.is_closed() && mesh.triangles().len() == 2 * mesh.vertices().len() - 4);
    assert!((volume(&mesh) / (2.0 * PI * THICKNESS) - 1.0).abs() < 0.2, "{}", volume(&mesh));
    let [_, coverage] = Solid::Bowl.error_and_coverage(&surface);
    assert!(coverage > 0.9, "{coverage}");
    for (height, clearance) in [(-0.7, 0.285), (-1.0, -0.015), (-1.2, 0.185)] {
        let found = surface.distance([0.0, 0.0, height]).unwrap().unwrap();
        assert!((found.signed - clearance).abs() < 0.02, "{found:?}");
    }
    assert!(surface.suggest(1).unwrap()[0].point[2] < 0.1);
}

#[test]
fn a_thin_flange_does_not_make_a_solid_hollow() {
    for count in [50, 75, 100, 150] {
        let surface = Surface::fit(&Solid::Flanged.touches(count)).unwrap();
        assert!(surface.mean([0.0; 2]).unwrap() < 0.0, "{count}: {:?}", surface.form());
    }
    assert!(Surface::fit(&Solid::Flanged.touches(100)).unwrap().mean([0.0; 3]).unwrap() < 0.0);
}

#[test]
fn a_wall_can_be_refused() {
    let contacts = Solid::Bowl.touches::<3>(60);
    assert!(matches!(Surface::fit(&contacts).unwrap().form(), Form::Wall { .. }));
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
            Surface::fit(&Solid::Bowl.touches::<3>(60).into_iter().map(scaled).collect::<Vec<_>>())
                .unwrap();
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
    let arc = Surface::fit(&Solid::Bowl.touches::<2>(120)).unwrap();
    assert!(matches!(arc.form(), Form::Wall { .. }));
    let contours = arc.contours(None).unwrap();
    assert!(contours.len() == 1 && contours[0].is_closed());
    let is_on_arc = |[x, y]: &[f64; 2]| (x.hypot(*y) - 1.0).abs() < THICKNESS && *y < 0.05;
    assert!(contours[0].points().iter().all(is_on_arc));
}

#[test]
fn a_gap_in_the_touches_is_bridged_and_a_hole_that_rays_passed_stays_open() {
    let bottom = [0.0, 0.0, -1.0];
    let mut contacts = Solid::Bowl.touches::<3>(300);
    contacts.retain(|contact| distance(contact.point, bottom) > 0.35);
    let through = [[0.0, 0.0], [0.15, 0.0], [-0.1, 0.1], [-0.1, -0.15]]
        .map(|[x, y]| Ray::new([x, y, 0.0], [x, y, -1.3]));
    for misses in [&through[..0], &through] {
        let surface = Surface::builder().contacts(&contacts).misses(misses).fit().unwrap();
        assert!(matches!(surface.form(), Form::Wall { .. }));
        let mesh = surface.mesh(Some(24)).unwrap();
        let handles = (mesh.triangles().len() + 4 - 2 * mesh.vertices().len()) / 4;
        assert!(mesh.is_closed() && handles == usize::from(!misses.is_empty()), "{handles}");
        let gap = surface.distance(bottom).unwrap().unwrap().signed;
        assert!(if misses.is_empty() { gap < 0.02 } else { gap > 0.1 }, "{gap}");
    }
}

#[test]
fn more_contacts_do_not_make_a_wall_or_creases_worse() {
    for solid in [Solid::Bowl, Solid::Box] {
        let [few, many] = [2000, 2600].map(|count| {
            let surface = Surface::fit(&solid.touches::<3>(count)).unwrap();
            assert_ne!(surface.form(), Form::Smooth, "{solid:?} from {count}");
            solid.error_and_coverage(&surface)[0]
        });
        assert!(many < 1.1 * few, "{solid:?}: {many} against {few}");
    }
}

#[test]
fn every_scattered_contact_draws_the_rim() {
    // A wavy cut leaves a rim that is not level.
    let past_the_cut = |[x, y, z]: [f64; 3]| z + 0.3 + 0.5 * x * y;
    let mut contacts = Solid::Bowl.touches::<3>(12_000);
    contacts.retain(|contact| past_the_cut(contact.point) < 0.0);
    let surface = Surface::fit(&contacts).unwrap();
    assert!(matches!(surface.form(), Form::Wall { .. }), "{:?}", surface.form());
    // Of a sample's rim, the outermost contacts would lie well outside.
    let outside = contacts
        .iter()
        .filter(|contact| surface.mean(contact.point).unwrap() > 5.0 * NOISE)
        .count();
    assert_eq!(outside, 0);
}

#[test]
fn rays_alone_show_a_wall() {
    let bare =
        |one: Contact<3>| Contact::without_normal(one.point).with_origin(one.origin.unwrap());
    let surface =
        Surface::fit(&Solid::Bowl.touches(200).into_iter().map(bare).collect::<Vec<_>>()).unwrap();
    assert!(matches!(surface.form(), Form::Wall { .. }));
    let [error, coverage] = Solid::Bowl.error_and_coverage(&surface);
    assert!(error < 0.3 * THICKNESS && coverage > 0.88, "{error} {coverage}");
    let loaded: Surface<3> =
        serde_json::from_str(&serde_json::to_string(&surface).unwrap()).unwrap();
    assert_eq!(loaded.query([0.0, 0.1, -1.0]).unwrap(), surface.query([0.0, 0.1, -1.0]).unwrap());
}

#[test]
fn the_band_widens_where_contacts_show_a_thicker_wall() {
    let mut contacts = Solid::Bowl.touches::<3>(250);
    let is_inner_base = |one: &Contact<3>| one.point[2] < -0.94 && one.normal.unwrap()[2] > 0.0;
    let mut raised = Vec::new();
    for contact in contacts.iter_mut().filter(|one| is_inner_base(one)).take(4) {
        contact.point[2] += 0.07;
        raised.push(contact.point);
    }
    let surface = Surface::fit(&contacts).unwrap();
    assert!(raised.len() == 4 && matches!(surface.form(), Form::Wall { .. }));
    assert!(surface.query_all(&raised).unwrap().iter().all(|at| at.mean.abs() < 1.96 * at.std));
}
