//! Which face of a wall each contact is on.

use crate::{
    median::median,
    neighbours::Neighbours,
    surface::site::Site,
    vector::{dot, sub},
};

const NEIGHBOURS: usize = 10;
/// Normals are parallel or opposed if the size of their cosine is above this.
const PARALLEL: f64 = 0.85;
/// The say of two contacts that lie round a bend from each other.
const BEND_VOTE: f64 = 0.2;

pub(super) struct Sides {
    /// ±1 for each contact, such that the normals times these vary smoothly.
    pub(super) signs: Vec<f64>,
    /// Whether most of its neighbours are parallel or opposed to it, as on a wall.
    pub(super) is_level: Vec<bool>,
    /// The share of neighbouring pairs that are opposed.
    pub(super) opposed_share: f64,
    /// How far, typically, one of such a pair lies behind the other.
    pub(super) thickness: f64,
}

impl Sides {
    pub(super) fn of<const D: usize>(contacts: &[Site<D>]) -> Self {
        let tree =
            Neighbours::new(&contacts.iter().map(|contact| contact.point).collect::<Vec<_>>());
        let normal = |index: usize| contacts[index].normal.direction().unwrap_or([0.0; D]);
        let (mut votes, mut depths, mut is_level) =
            (vec![Vec::new(); contacts.len()], Vec::new(), Vec::new());
        for (own, contact) in contacts.iter().enumerate() {
            let (near, mut level) =
                (tree.k_nearest(contact.point, NEIGHBOURS * (D - 1) / 2 + 1), 0);
            for other in near.iter().map(|near| near.index).filter(|&other| other != own) {
                let (chord, cosine) =
                    (sub(contacts[other].point, contact.point), dot(normal(own), normal(other)));
                // Mirrored in the plane between them, one normal gives the other round any bend.
                let mirrored = cosine
                    - 2.0 * dot(normal(own), chord) * dot(normal(other), chord)
                        / dot(chord, chord).max(f64::MIN_POSITIVE);
                let vote = if cosine.abs() > PARALLEL { cosine } else { BEND_VOTE * mirrored };
                votes[own].push((other, vote));
                votes[other].push((own, vote));
                level += usize::from(cosine.abs() > PARALLEL);
                depths.extend(
                    (cosine < -PARALLEL).then(|| 0.5 * dot(chord, sub(normal(other), normal(own)))),
                );
            }
            is_level.push(2 * level + 1 >= near.len());
        }
        let pairs: usize = votes.iter().map(Vec::len).sum();
        Self {
            signs: agreed_signs(&votes),
            is_level,
            opposed_share: 2.0 * depths.len() as f64 / pairs as f64,
            thickness: median(depths),
        }
    }
}

/// Settles, one after another, the contact on which those already settled agree most.
fn agreed_signs(votes: &[Vec<(usize, f64)>]) -> Vec<f64> {
    let (mut signs, mut sums) = (vec![0.0; votes.len()], vec![0.0_f64; votes.len()]);
    while let Some(next) = (0..votes.len())
        .filter(|&index| signs[index] == 0.0)
        .max_by(|&a, &b| sums[a].abs().total_cmp(&sums[b].abs()))
    {
        signs[next] = sums[next].signum();
        votes[next].iter().for_each(|&(other, vote)| sums[other] += signs[next] * vote);
    }
    signs
}
