//! Which face of a wall each contact is on.

use suffstat_numeric::upper_median;

use crate::{
    level_set::pieces,
    neighbours::Neighbours,
    surface::site::Site,
    vector::{add_scaled, dot, norm, sub},
};

const NEIGHBOURS: usize = 10;
/// Normals are parallel or opposed if the size of their cosine is above this.
const PARALLEL: f64 = 0.85;
/// Neighbours are on one stretch of a face if their cosine is above this, and they lie off each other's
/// tangent planes by less than this share of their distance.
const LEVEL: f64 = 0.93;
const STEP: f64 = 0.15;
/// A broad stretch holds this share of the contacts.
const LEAST_STRETCH: f64 = 0.04;
/// The say of two contacts that lie round a bend from each other.
const BEND_VOTE: f64 = 0.2;

pub(super) struct Sides {
    /// ±1 for each contact, such that the normals times these vary smoothly.
    pub(super) signs: Vec<f64>,
    /// Whether it is in a broad stretch of one face, as those on a handle are not.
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
        let (mut votes, mut depths, mut links) =
            (vec![Vec::new(); contacts.len()], Vec::new(), Vec::new());
        for (own, contact) in contacts.iter().enumerate() {
            let near = tree.k_nearest(contact.point, NEIGHBOURS * (D - 1) / 2 + 1);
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
                let step =
                    0.5 * dot(chord, add_scaled(normal(own), cosine.signum(), normal(other)));
                links.extend(
                    (cosine > LEVEL && step.abs() < STEP * norm(chord))
                        .then_some([own as u32, other as u32]),
                );
                depths.extend(
                    (cosine < -PARALLEL).then(|| 0.5 * dot(chord, sub(normal(other), normal(own)))),
                );
            }
        }
        let (stretches, mut sizes) =
            (pieces(contacts.len(), links.into_iter()), vec![0; contacts.len()]);
        stretches.iter().for_each(|&stretch| sizes[stretch as usize] += 1);
        let least = (LEAST_STRETCH * contacts.len() as f64) as usize;
        let is_level =
            stretches.iter().map(|&stretch| sizes[stretch as usize] > least.max(2)).collect();
        let pairs: usize = votes.iter().map(Vec::len).sum();
        Self {
            signs: agreed_signs(&votes),
            is_level,
            opposed_share: 2.0 * depths.len() as f64 / pairs as f64,
            thickness: upper_median(depths),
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
