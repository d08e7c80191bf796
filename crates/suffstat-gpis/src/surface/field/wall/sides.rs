//! Which face of a wall each contact is on.

use suffstat_geometry::{
    Neighbours, pieces,
    tuning::{ALIGNED, NEIGHBOURS, PARALLEL},
    vector::{add_scaled, distance, dot, norm, sub},
};
use suffstat_numeric::upper_median;

use crate::surface::{
    process::Site,
    tuning::{BEND_VOTE, LEVEL_STEP, MINOR_SHARE},
};

pub(crate) struct Sides {
    /// ±1 for each contact, such that the normals times these vary smoothly.
    pub(crate) signs: Vec<f64>,
    /// Whether it is in a broad stretch of one face, as those on a handle are not.
    pub(super) is_level: Vec<bool>,
    /// The share of neighbouring pairs that are opposed.
    pub(super) opposed_share: f64,
    /// How far, typically, one of such a pair lies behind the other.
    pub(crate) thickness: f64,
}

impl Sides {
    pub(crate) fn of<const D: usize>(contacts: &[Site<D>]) -> Self {
        let tree = Neighbours::of(contacts, |contact| contact.point);
        let normal = |index: usize| normal_of(&contacts[index]);
        let (mut votes, mut depths, mut links) =
            (vec![Vec::new(); contacts.len()], Vec::new(), Vec::new());
        for (own, contact) in contacts.iter().enumerate() {
            let near = tree.k_nearest(contact.point, NEIGHBOURS * (D - 1) / 2 + 1);
            for other in near.iter().map(|near| near.index).filter(|&other| other != own) {
                let (chord, cosine) =
                    (sub(contacts[other].point, contact.point), dot(normal(own), normal(other)));
                let vote = vote(contact, &contacts[other]);
                votes[own].push((other, vote));
                votes[other].push((own, vote));
                let step =
                    0.5 * dot(chord, add_scaled(normal(own), cosine.signum(), normal(other)));
                links.extend(
                    (cosine > ALIGNED && step.abs() < LEVEL_STEP * norm(chord))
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
        let least = (MINOR_SHARE * contacts.len() as f64) as usize;
        let is_level =
            stretches.iter().map(|&stretch| sizes[stretch as usize] > least.max(2)).collect();
        let pairs: usize = votes.iter().map(Vec::len).sum();
        Self {
            signs: convex_side_out(contacts, agreed_signs(contacts, &votes)),
            is_level,
            opposed_share: 2.0 * depths.len() as f64 / pairs as f64,
            thickness: upper_median(depths),
        }
    }
}

/// A process is positive far from its sites, so a sheet that is positive on its convex side goes on curving round
/// where it was not touched, and one that is not flares out.
fn convex_side_out<const D: usize>(contacts: &[Site<D>], signs: Vec<f64>) -> Vec<f64> {
    let share = (contacts.len() as f64).recip();
    let centre =
        contacts.iter().fold([0.0; D], |sum, contact| add_scaled(sum, share, contact.point));
    let outward = contacts
        .iter()
        .zip(&signs)
        .map(|(contact, sign)| sign * dot(normal_of(contact), sub(contact.point, centre)));
    let turn = outward.sum::<f64>().signum();
    signs.into_iter().map(|sign| sign * turn).collect()
}

fn normal_of<const D: usize>(contact: &Site<D>) -> [f64; D] {
    contact.normal.direction().unwrap_or([0.0; D])
}

/// Positive if two contacts seem to be on one face, and larger the surer that is.
fn vote<const D: usize>(one: &Site<D>, other: &Site<D>) -> f64 {
    let (chord, [a, b]) = (sub(other.point, one.point), [one, other].map(normal_of));
    // Mirrored in the plane between them, one normal gives the other round any bend.
    let mirrored =
        dot(a, b) - 2.0 * dot(a, chord) * dot(b, chord) / dot(chord, chord).max(f64::MIN_POSITIVE);
    if dot(a, b).abs() > PARALLEL { dot(a, b) } else { BEND_VOTE * mirrored }
}

/// Settles, one after another, the contact on which those already settled agree most.
fn agreed_signs<const D: usize>(contacts: &[Site<D>], votes: &[Vec<(usize, f64)>]) -> Vec<f64> {
    let (mut signs, mut sums) = (vec![0.0; votes.len()], vec![0.0_f64; votes.len()]);
    loop {
        let (open, settled): (Vec<_>, Vec<_>) =
            (0..votes.len()).partition(|&index| signs[index] == 0.0);
        let surest = open.iter().max_by(|&&a, &&b| sums[a].abs().total_cmp(&sums[b].abs()));
        let Some(&(mut next)) = surest else { return signs };
        if sums[next] == 0.0 {
            // No neighbours span the gap to the rest, so the nearest pair across it decides.
            let pairs = open.iter().flat_map(|&far| settled.iter().map(move |&near| [near, far]));
            let gap =
                |pair: &[usize; 2]| distance(contacts[pair[0]].point, contacts[pair[1]].point);
            if let Some([near, far]) = pairs.min_by(|a, b| gap(a).total_cmp(&gap(b))) {
                (next, sums[far]) = (far, signs[near] * vote(&contacts[near], &contacts[far]));
            }
        }
        signs[next] = sums[next].signum();
        votes[next].iter().for_each(|&(other, vote)| sums[other] += signs[next] * vote);
    }
}
