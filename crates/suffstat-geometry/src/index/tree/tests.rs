//! The tree against a plain list.

use std::array::from_fn;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::vector::distance;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Ball(Key<2>, f64);

impl Item<2> for Ball {
    type Summary = ();

    fn key(&self) -> Key<2> {
        self.0
    }

    fn reach(&self) -> f64 {
        self.1
    }

    fn summary(&self) {}
}

#[test]
fn searches_match_a_list_through_changes_and_a_clone_keeps_its_own() {
    let (mut rng, mut tree, mut list) = (Pcg64::seed_from_u64(1), Tree::new(0.1), Vec::new());
    let mut snapshot = None;
    for id in 0..1500 {
        // Whole numbers give ties and repeats.
        let point: [f64; 2] = from_fn(|_| f64::from(rng.random_range(-20..20)));
        list.push(Ball(Key { id, point }, 5.0 * rng.random::<f64>()));
        tree.set(list[list.len() - 1]);
        if id % 3 == 2 {
            let gone = list.remove(rng.random_range(0..list.len())).0;
            assert!(tree.take(gone).is_some() && tree.get(gone).is_none());
        }
        if id == 500 {
            snapshot = Some((tree.clone(), list.clone()));
        }
    }
    for (tree, mut list) in
        [(Tree::of(list.clone()), list.clone()), (tree, list), snapshot.unwrap()]
    {
        assert!(tree.items().into_iter().eq(&list));
        for x in -30..30 {
            let point = [f64::from(x), 3.0];
            let gap = |ball: &Ball| distance(ball.0.point, point);
            list.sort_by_key(|ball| (gap(ball).to_bits(), ball.0.id));
            assert_eq!(tree.nearest::<7>(point).map(|near| *near.unwrap().item), list[..7]);
            let mut count = 0;
            tree.covering(point, |hull| hull.reach, |_| count += 1);
            assert_eq!(count, list.iter().filter(|ball| gap(ball) <= ball.1).count());

            let line = Line { origin: [point[0], -40.0], direction: [0.0, 1.0] };
            let entry = |&Ball(Key { point: [x, y], .. }, reach): &Ball| {
                y + 40.0 - (reach * reach - (x - point[0]).powi(2)).sqrt()
            };
            let first = list.iter().map(entry).fold(f64::INFINITY, f64::min);
            assert_eq!(
                tree.next_chord(line, 0.0).map_or(f64::INFINITY, |one| one.stretch.entry),
                first
            );
        }
        list.sort_by(|a, b| b.1.total_cmp(&a.1));
        assert!(tree.least(9, |hull| hull.reach.recip()).into_iter().eq(&list[..9]));
    }
}
