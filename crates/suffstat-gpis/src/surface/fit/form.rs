//! Choosing a surface's form: smooth, a thin wall, or creased.
//!
//! Walls and creases are sought among scattered contacts, each of which can be held out alone. Of strokes or of a
//! dense scan, a few stand for the rest, and what is found among them is then given all. It is believed only if
//! doing all that without some groups, or some contacts, predicts those better than the smooth fit does.

use std::sync::Arc;

use suffstat_geometry::{
    Neighbours, project, sample,
    tuning::{DENSE, LARGE_SAMPLE, RING, SAME_FACE, SAMPLE},
    vector::{distance, dot},
};
use suffstat_info::Observer;
use suffstat_numeric::parallel;

use crate::Error;
use crate::surface::{
    evidence::{are_enough, groups_of, scattered},
    field::{
        Calibrated, Creased, Fold, SmoothFit, SurfaceField, Wall, facing_their_rays, predicted,
        smooth_field,
    },
    process::{Given, Normal, Site, samples_of},
    tuning::{COVERAGE, ERROR_SIGNIFICANCE, FOLDS, NOISE_TOLERANCE},
    uncertainty::{Calibration, FreeSpace, HeldOut},
};

/// The smooth fit, unless a wall or creases explain the contacts better. If both do, the better.
pub(super) fn best_form<const D: usize>(
    smooth: Calibrated<D>,
    free_space: &FreeSpace<D>,
    given: &Given,
    observer: &Observer,
) -> Result<Calibrated<D>, Error> {
    if is_resolved(smooth.field.sites()) {
        return Ok(smooth);
    }
    let Some(contacts) = with_normals(smooth.field.sites(), free_space) else { return Ok(smooth) };
    let _span = tracing::info_span!("structure").entered();
    let all = SmoothFit { smooth: &smooth, contacts: &contacts, free_space, given, observer };
    let kinds: &[_] = if !all.has_measured_normals() {
        &[Sought::Wall]
    } else if are_enough(&contacts) {
        // Among a few of each group, a contact that is held out alone says too little to choose between the two.
        &[Sought::Wall, Sought::Creases]
    } else if contacts.len() > DENSE {
        &[Sought::Either]
    } else {
        return Ok(among_scattered(&all, Sought::Either)?.unwrap_or(smooth));
    };
    for &sought in kinds {
        let Some(found) = Found::among(&all, sought)? else { continue };
        if let Some(held_out) = Trial::of(&all, sought)?.won() {
            let calibration = match are_enough(&contacts) {
                true => smooth.calibration.for_structure(&held_out),
                false => Calibration::of(&held_out, smooth.field.prior(), &contacts),
            };
            return Ok(Calibrated { calibration: Arc::new(calibration), ..found.given(&all)? });
        }
    }
    Ok(smooth)
}

/// Whether a scan is so dense that the smooth fit follows it: the contacts with a neighbour across an edge or a wall
/// are fewer than a band may miss. They are commoner in a sample, which therefore settles most scans.
fn is_resolved<const D: usize>(sites: &[Site<D>]) -> bool {
    let are_rare_among = |sites: &[Site<D>]| {
        let (tree, probes) = (Neighbours::of(sites, |site| site.point), sample(sites, DENSE));
        let at_a_turn = parallel::filter(&probes, |site| {
            tree.k_nearest(site.point, RING + 1).iter().any(|near| {
                let normals = site.normal.direction().zip(sites[near.index].normal.direction());
                normals.is_some_and(|(own, other)| dot(own, other) < SAME_FACE)
            })
        });
        (at_a_turn.len() as f64) < (1.0 - COVERAGE) * probes.len() as f64
    };
    sites.len() > LARGE_SAMPLE
        && (are_rare_among(&sample(sites, LARGE_SAMPLE)) || are_rare_among(sites))
}

/// The samples among these sites, if all are contacts that have measured normals, or all have rays instead.
fn with_normals<const D: usize>(
    sites: &[Site<D>],
    free_space: &FreeSpace<D>,
) -> Option<Vec<Site<D>>> {
    let contacts = || samples_of(sites).copied().collect::<Vec<_>>();
    if samples_of(sites).all(|site| site.value == 0.0 && matches!(site.normal, Normal::Measured(_)))
    {
        return Some(contacts());
    }
    (free_space.has_rays() && samples_of(sites).all(Site::has_estimated_normal))
        .then(|| facing_their_rays(&contacts(), free_space))?
}

#[derive(Clone, Copy, PartialEq)]
enum Sought {
    Wall,
    Creases,
    Either,
}

/// A wall or creases, and the places of the contacts that it was found among.
struct Found<const D: usize> {
    fit: Calibrated<D>,
    places: Vec<usize>,
}

impl<const D: usize> Found<D> {
    fn among(all: &SmoothFit<'_, D>, sought: Sought) -> Result<Option<Self>, Error> {
        let places = scattered(all.contacts);
        let contacts: Vec<_> = places.iter().map(|&place| all.contacts[place]).collect();
        let smooth = match places.len() == all.contacts.len() {
            true => all.smooth.clone(),
            false => Calibrated::new(smooth_field(all.estimated(&contacts)?, contacts.clone())?),
        };
        let fit =
            among_scattered(&SmoothFit { smooth: &smooth, contacts: &contacts, ..*all }, sought)?;
        Ok(fit.map(|fit| Self { fit, places }))
    }

    fn given(self, all: &SmoothFit<'_, D>) -> Result<Calibrated<D>, Error> {
        match self.fit.field.structure().filter(|_| self.places.len() < all.contacts.len()) {
            Some(structure) => structure.extended(all, &self.places),
            None => Ok(self.fit),
        }
    }
}

fn among_scattered<const D: usize>(
    evidence: &SmoothFit<'_, D>,
    sought: Sought,
) -> Result<Option<Calibrated<D>>, Error> {
    // Two sheets take two rings of contacts.
    if evidence.contacts.len() < 2 * RING {
        return Ok(None);
    }
    let wall = match sought {
        Sought::Creases => None,
        Sought::Wall => Wall::find(evidence)?,
        Sought::Either => Wall::find(evidence)?.filter(|wall| wall.explains_enough(evidence)),
    };
    let rival = wall.as_ref().map_or(f64::INFINITY, |wall| wall.held_out_error(evidence.contacts));
    let creased = if sought == Sought::Wall { None } else { Creased::find(evidence, rival)? };
    Ok(match (creased, wall) {
        (Some(creased), _) => Some(Calibrated::already(Arc::new(creased))),
        (None, wall) => wall.map(|wall| Calibrated::already(Arc::new(wall))),
    })
}

/// How a structure did against the smooth fit, on contacts that neither was given.
#[derive(Default)]
struct Trial<const D: usize> {
    /// For each group, or each contact that is in none: how much nearer it lay to the structure, in sum.
    gains: Vec<f64>,
    held_out: Vec<HeldOut<D>>,
    folds: usize,
    /// The folds in which there was a structure to try.
    found: usize,
}

impl<const D: usize> Trial<D> {
    fn of(all: &SmoothFit<'_, D>, sought: Sought) -> Result<Self, Error> {
        let (sites, groups) = (all.smooth.field.sites(), groups_of(all.smooth.field.sites()));
        let folds: Vec<_> = match are_enough(sites) {
            true => (0..(LARGE_SAMPLE / sites.len()).clamp(1, FOLDS).min(groups.len()))
                .map(|number| Fold::of_sets(sites, &groups, number))
                .collect(),
            false => (0..(SAMPLE / sites.len()).clamp(1, FOLDS))
                .map(|number| Fold::new(sites, number))
                .collect(),
        };
        let mut whole = Self { folds: folds.len(), ..Self::default() };
        for part in parallel::tasks(folds, |_, fold| Self::of_fold(fold, all, sought)) {
            let Some(Self { gains, held_out, .. }) = part? else { continue };
            whole.gains.extend(gains);
            whole.held_out.extend(held_out);
            whole.found += 1;
        }
        Ok(whole)
    }

    fn of_fold(
        fold: Fold<D>,
        all: &SmoothFit<'_, D>,
        sought: Sought,
    ) -> Result<Option<Self>, Error> {
        let Some(contacts) = with_normals(&fold.shown, all.free_space) else { return Ok(None) };
        let is_grouped = are_enough(&contacts);
        let smooth = Calibrated {
            field: smooth_field(*all.smooth.field.prior(), fold.shown)?,
            ..all.smooth.clone()
        };
        let rest = SmoothFit { smooth: &smooth, contacts: &contacts, ..*all };
        let Some(found) = Found::among(&rest, sought)? else { return Ok(None) };
        // Between groups, a few contacts of each predict nearly as well as all of them.
        let found = if is_grouped { found.fit } else { found.given(&rest)? };
        let (mut hidden, shown) =
            (sample(&fold.hidden, SAMPLE), Neighbours::of(&contacts, |site| site.point));
        hidden.sort_by_key(|site| site.group);
        let gains = parallel::map(&hidden, |site| {
            let farthest = shown.radius(site.point, 1);
            error(&*smooth.field, site.point, farthest) - error(&*found.field, site.point, farthest)
        });
        let mut gains = gains.into_iter();
        let sets = hidden.chunk_by(|a, b| a.group.is_some() && a.group == b.group);
        let gains = sets.map(|set| gains.by_ref().take(set.len()).sum()).collect();
        Ok(Some(Self { gains, held_out: predicted(&*found.field, &hidden), folds: 1, found: 1 }))
    }

    /// Its predictions, if most folds found it and a paired test favours it.
    fn won(self) -> Option<Vec<HeldOut<D>>> {
        let (sum, squares) = (
            self.gains.iter().sum::<f64>(),
            self.gains.iter().map(|gain| gain * gain).sum::<f64>(),
        );
        let error = (squares - sum * sum / self.gains.len() as f64).max(0.0).sqrt();
        (2 * self.found > self.folds && sum > ERROR_SIGNIFICANCE * error).then_some(self.held_out)
    }
}

/// The distance from a point to a field's surface, which is no farther than the nearest contact. A field that is
/// bent through a thin wall has little slope, so its value would flatter it.
fn error<const D: usize>(field: &dyn SurfaceField<D>, point: [f64; D], farthest: f64) -> f64 {
    let foot =
        project(field, point, farthest, NOISE_TOLERANCE * field.prior().parameters.noise_std);
    foot.map_or(farthest, |foot| distance(foot.point, point).min(farthest))
}
