//! No kind of field lets a body through a hit that stands, whatever it makes of that hit.

use std::array::from_fn;

use proptest::prelude::*;
use suffstat_gpis::{
    Capsule, Contact, Form, LiveMap, Surface,
    geometry::vector::{add_scaled, unit},
    info::Model,
};

use crate::solids::{NOISE, Solid};

#[derive(Clone, Copy, Debug)]
enum Kind {
    Exact,
    Patches,
    Wall,
    Creases,
    Atlas,
    Kept,
}

/// A thin thing that stands out from the solid at one of its contacts, and was touched once.
#[derive(Clone, Debug)]
struct Bristle {
    root: prop::sample::Index,
    height: f64,
    /// Roughly, the way from which it was touched.
    side: [f64; 3],
}

/// A body with a hit somewhere in it.
#[derive(Clone, Debug)]
struct Body {
    radius: f64,
    /// From the hit to the body's axis, in radii.
    offset: [f64; 3],
    /// From there to the two ends.
    moves: [f64; 2],
    way: [f64; 3],
}

fn bristles() -> impl Strategy<Value = Vec<Bristle>> {
    let parts = (any::<prop::sample::Index>(), 0.01..0.25, prop::array::uniform3(0.1..1.0));
    prop::collection::vec(
        parts.prop_map(|(root, height, side)| Bristle { root, height, side }),
        1..4,
    )
}

fn bodies() -> impl Strategy<Value = Vec<Body>> {
    let size = || prop_oneof![Just(0.0), 0.0..0.05];
    let parts = (
        size(),
        prop::array::uniform3(-0.57..0.57),
        [size(), size()],
        prop::array::uniform3(-1.0..1.0),
    );
    prop::collection::vec(
        parts.prop_map(|(radius, offset, moves, way)| Body { radius, offset, moves, way }),
        4,
    )
}

fn first<const D: usize>(vector: [f64; 3]) -> [f64; D] {
    from_fn(|axis| vector[axis])
}

impl Body {
    fn around<const D: usize>(&self, hit: [f64; D]) -> Capsule<D> {
        let (middle, way) = (add_scaled(hit, self.radius, first(self.offset)), first(self.way));
        let [start, end] = [-self.moves[0], self.moves[1]].map(|by| add_scaled(middle, by, way));
        Capsule::segment(start, end, self.radius)
    }
}

fn check<const D: usize>(
    kind: Kind,
    bristles: &[Bristle],
    bodies: &[Body],
) -> Result<(), TestCaseError> {
    let mut contacts: Vec<Contact<D>> = match kind {
        Kind::Patches => Solid::Balls.touches(1400),
        Kind::Wall => Solid::Bowl.touches(if D == 2 { 120 } else { 250 }),
        Kind::Creases => Solid::Box.touches(if D == 2 { 90 } else { 250 }),
        Kind::Exact | Kind::Atlas | Kind::Kept => Solid::Balls.touches(120),
    };
    let count = contacts.len();
    for bristle in bristles {
        let (root, side) =
            (contacts[bristle.root.index(count)], unit(first(bristle.side)).unwrap());
        let tip = add_scaled(root.point, bristle.height, unit(root.normal.unwrap()).unwrap());
        contacts.push(Contact::new(tip, side).with_origin(add_scaled(tip, 0.02, side)));
    }
    let builder = Surface::builder().contacts(&contacts).noise_std(NOISE);
    let surface = match kind {
        Kind::Wall | Kind::Creases => builder.fit()?,
        Kind::Exact | Kind::Patches => builder.smooth().fit()?,
        Kind::Kept => {
            builder.smooth().fit()?.keeping(&(0..count).step_by(2).collect::<Vec<_>>())?
        }
        Kind::Atlas => {
            let mut map = LiveMap::with_noise(NOISE).build()?;
            prop_assert_eq!(map.insert_all(&contacts, &[])?.forgotten, []);
            map.surface().clone()
        }
    };
    prop_assume!(match kind {
        Kind::Wall => matches!(surface.form(), Form::Wall { .. }),
        Kind::Creases => matches!(surface.form(), Form::Creased { .. }),
        _ => true,
    });
    prop_assert!(
        matches!(kind, Kind::Atlas | Kind::Kept) || surface.sample_count() == contacts.len()
    );
    let loaded: Surface<D> = serde_json::from_str(&serde_json::to_string(&surface)?)?;
    prop_assert_eq!(loaded.obstacles(), surface.obstacles());
    let hits: Vec<_> = contacts.iter().rev().take(60).map(|contact| contact.point).collect();
    for body in bodies {
        let bodies: Vec<_> = hits.iter().map(|&hit| body.around(hit)).collect();
        prop_assert!(!loaded.clear_all(&bodies, 0.5)?.contains(&true));
    }
    // The surface or an obstacle is near each, by its noise or by the error of a coarse surface.
    let near = if matches!(kind, Kind::Kept) { 0.1 } else { 8.0 * NOISE };
    let distances = loaded.signed_distances(&hits)?;
    prop_assert!(distances.iter().all(|distance| distance.abs() <= near), "{distances:?}");
    Ok(())
}

macro_rules! safety {
    ($($name:ident: $kind:ident;)*) => {$(
        mod $name {
            use super::*;

            proptest! {
                #![proptest_config(suffstat_testkit::config(8))]

                #[test]
                fn in_the_plane(bristles in bristles(), bodies in bodies()) {
                    check::<2>(Kind::$kind, &bristles, &bodies)?;
                }
            }

            proptest! {
                #![proptest_config(suffstat_testkit::config(2))]

                #[test]
                fn in_space(bristles in bristles(), bodies in bodies()) {
                    check::<3>(Kind::$kind, &bristles, &bodies)?;
                }
            }
        }
    )*};
}

safety! {
    exact: Exact;
    patches: Patches;
    wall: Wall;
    creases: Creases;
    atlas: Atlas;
    kept: Kept;
}

#[test]
fn bodies_that_touch_a_sparsely_touched_box_are_clear_no_more_often_than_the_risk() {
    let mut contacts: Vec<Contact<3>> = Solid::Flanged.touches(60);
    contacts.iter_mut().for_each(|contact| contact.normal = None);
    let surface = Surface::fit(&contacts).unwrap();
    let touching =
        |on: &Contact<3>| Capsule::sphere(add_scaled(on.point, 0.02, on.normal.unwrap()), 0.021);
    let bodies: Vec<_> = Solid::Flanged.truth(1000, 9).iter().map(touching).collect();
    for (risk, most) in [(0.01, 10), (1e-4, 0)] {
        let clear = surface.clear_all(&bodies, risk).unwrap().into_iter().filter(|&is| is).count();
        assert!(clear <= most, "{clear} at {risk}");
    }
    let starts: Vec<_> =
        contacts.iter().map(|one| Capsule::sphere(one.origin.unwrap(), 0.0)).collect();
    assert!(surface.clear_all(&starts, 0.01).unwrap().into_iter().filter(|&is| is).count() > 10);
}
