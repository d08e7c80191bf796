//! The votes on one hit, and a tally against a count of every ray on every hit.

use proptest::prelude::*;
use suffstat_geometry::{Item, Key, Ray, Tree, vector::distance};

use super::{Measurement, Place, Tally, Voted, Votes, votes::Vote};
use crate::surface::{
    process::{Normal, Site},
    tuning::CONFIRMATION,
};

const NOISE: f64 = 0.02;

/// The passes that it takes to be rid of a hit with this history.
fn passes_after(history: impl IntoIterator<Item = Vote>) -> usize {
    let mut votes = Votes::default();
    history.into_iter().for_each(|vote| votes.cast(vote, 1));
    let mut passes = 0;
    while !votes.is_gone() {
        votes.cast(Vote::Pass, 2);
        passes += 1;
    }
    passes
}

#[test]
fn a_hit_takes_more_passes_the_longer_it_stood_and_the_more_it_survived() {
    use Vote::{Blip, Confirm, Pass, Thin};
    assert_eq!(passes_after([Confirm]), 3);
    assert_eq!(passes_after([Confirm; 4]), 5);
    assert!((7..=8).contains(&passes_after([Confirm; 1000])));
    assert_eq!(passes_after([Confirm, Pass, Pass, Confirm]), 8);
    assert_eq!(passes_after([Thin, Thin]), 10);
    // What had gone and is hit again starts afresh.
    assert_eq!(passes_after([Confirm, Pass, Pass, Pass, Confirm]), 3);
    assert_eq!([Blip, Thin].map(|vote| passes_after([Pass, Pass, Pass, vote])), [0, 3]);
}

#[derive(Clone)]
struct Post(Key<2>);

impl Item<2> for Post {
    type Summary = ();

    fn key(&self) -> Key<2> {
        self.0
    }

    fn reach(&self) -> f64 {
        NOISE
    }

    fn summary(&self) {}
}

impl Voted<2> for Post {
    fn place(&self, noise_std: f64) -> Place<2> {
        Place { point: self.0.point, normal: Normal::Unknown, noise_std, gap: 0.0 }
    }

    fn votes(&self) -> Votes {
        Votes::confirmed(1)
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(64))]

    #[test]
    fn a_scan_votes_as_a_count_of_each_ray_on_each_hit_does(
        points in prop::collection::vec(prop::array::uniform2(-1.0..1.0f64), 1..200),
        ends in prop::collection::vec((prop::array::uniform2(-1.0..1.0f64), any::<bool>()), 2..100),
    ) {
        let posts: Vec<_> = (0..).zip(points).map(|(id, point)| Post(Key { id, point })).collect();
        let reading = |&(end, is_hit): &([f64; 2], bool)| Measurement {
            ray: Ray::new([0.0, -1.0], end),
            contact: is_hit.then(|| Site::measured(end, 0.0)),
        };
        let (scan, tree): (Vec<_>, _) = (ends.iter().map(reading).collect(), Tree::of(posts.clone()));
        let mut tally = Tally::new(&tree, NOISE, 0);
        tally.count(&scan);
        for post in &posts {
            let point = post.0.point;
            let confirms = |one: &Measurement<2>| {
                one.contact.is_some() && distance(one.ray.end, point) <= CONFIRMATION * NOISE
            };
            let (votes, mut twin) = (tally.votes(post), post.votes());
            if scan.iter().any(confirms) {
                prop_assert_eq!(votes.confirmed_at, 1);
                continue;
            }
            if scan.iter().any(|one| post.place(NOISE).is_passed(point, &one.ray)) {
                twin.cast(Vote::Pass, 1);
            }
            prop_assert_eq!(votes, twin);
        }
    }
}
