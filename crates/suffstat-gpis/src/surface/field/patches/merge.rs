//! Standing in for many sites with a few, whose noise is less for it.

use suffstat_geometry::{
    Bounds,
    vector::{add_scaled, dot, sub, unit},
};

use crate::surface::{
    process::{Normal, Prior, Site},
    tuning::{FINEST_CELL, MERGED_COSINE, MERGED_ROUGHNESS, MERGED_SCATTER},
};

/// The sites that a voxel size is first tried on, for each that the summary may have.
const TRIAL_SITES: usize = 8;

/// At most a set number of sites that stand for some others.
pub(crate) struct Merged<const D: usize> {
    pub(crate) sites: Vec<Site<D>>,
    /// Whether detail was merged away that the noise would not have hidden.
    pub(super) hides_detail: bool,
}

/// Precision-weighted sums, with points taken from the first member's.
struct Sums<const D: usize> {
    first: Site<D>,
    /// The next group in the same voxel.
    next: Option<usize>,
    mass: u32,
    /// How many normals it counts as.
    weight: f64,
    precision: f64,
    value: f64,
    offset: [f64; D],
    square: f64,
    normal: [f64; D],
    offset_along_normal: f64,
}

impl<const D: usize> Sums<D> {
    fn new(first: Site<D>, next: Option<usize>) -> Self {
        Self {
            first,
            next,
            mass: 0,
            weight: 0.0,
            precision: 0.0,
            value: 0.0,
            offset: [0.0; D],
            square: 0.0,
            normal: [0.0; D],
            offset_along_normal: 0.0,
        }
    }

    /// This keeps the two sides of a thin wall or a sharp edge apart.
    #[inline]
    fn admits(&self, site: &Site<D>) -> bool {
        match (self.first.normal, site.normal) {
            (Normal::Measured(a), Normal::Measured(b))
            | (Normal::Estimated(a), Normal::Estimated(b)) => dot(a, b) > MERGED_COSINE,
            (a, b) => a == b,
        }
    }

    #[inline]
    fn add(&mut self, site: &Site<D>, precision: f64) {
        let (offset, normal) =
            (sub(site.point, self.first.point), site.normal.direction().unwrap_or([0.0; D]));
        self.mass += 1;
        self.weight += site.weight;
        self.precision += precision;
        self.value += precision * site.value;
        self.offset = add_scaled(self.offset, precision, offset);
        self.square += precision * dot(offset, offset);
        self.normal = add_scaled(self.normal, precision, normal);
        self.offset_along_normal += precision * dot(offset, normal);
    }

    /// How much the field varies within the group, beyond a plane: a variance.
    fn roughness(&self, prior: &Prior) -> f64 {
        let centre = self.offset.map(|sum| sum / self.precision);
        let square = (self.square / self.precision - dot(centre, centre)).max(0.0);
        prior.parameters.signal_std.powi(2) * (1.0 - prior.explained(square)).max(0.0)
    }

    fn site(&self, prior: &Prior) -> Site<D> {
        if self.mass == 1 {
            return self.first;
        }
        let [centre, normal] =
            [self.offset, self.normal].map(|sum| sum.map(|x| x / self.precision));
        // The centroid of a curved piece lies off it, by half the covariance of position and normal.
        let sag = 0.5 * (self.offset_along_normal / self.precision - dot(centre, normal));
        // The mean normal is the normal at the centroid only to within a part of the normals' scatter.
        let scatter = if self.first.normal != Normal::Unknown {
            (1.0 - dot(normal, normal)).max(0.0)
        } else {
            0.0
        };
        let weight = (self.weight.recip()
            + MERGED_SCATTER * scatter / prior.parameters.normal_noise_std.powi(2))
        .recip();
        let variance = self.precision.recip() + MERGED_ROUGHNESS * self.roughness(prior);
        Site {
            point: add_scaled(self.first.point, 1.0, centre),
            value: self.value / self.precision - sag,
            normal: match (self.first.normal, unit(normal)) {
                (Normal::Measured(_), Some(mean)) => Normal::Measured(mean),
                (Normal::Estimated(_), Some(mean)) => Normal::Estimated(mean),
                _ => Normal::Unknown,
            },
            noise_std: Some((variance * weight).sqrt()),
            weight,
            is_anchor: false,
            group: None,
        }
    }
}

impl<const D: usize> Merged<D> {
    /// Merges `sites`, which lie in `region`, on the finest voxels that leave at most `most`.
    pub(crate) fn new<'a>(
        prior: &Prior,
        region: Bounds<D>,
        sites: impl ExactSizeIterator<Item = &'a Site<D>> + Clone,
        most: usize,
    ) -> Self {
        if sites.len() <= most {
            return Self { sites: sites.copied().collect(), hides_detail: false };
        }
        // A sheet through the region fills somewhat more voxels than one face has.
        let mut across = ((most as f64 / 2.0).powf(1.0 / (D as f64 - 1.0)) as usize).max(1);
        // Some of the sites are enough to rule out the voxels that are much too fine.
        let mut stride = (sites.len() / (TRIAL_SITES * most)).max(1);
        loop {
            let voxel = region.longest_side().max(f64::MIN_POSITIVE) / across as f64;
            let groups = grouped(prior, region.low, voxel, across, sites.clone().step_by(stride));
            if groups.len() <= most || across == 1 {
                if std::mem::replace(&mut stride, 1) > 1 {
                    continue;
                }
                let roughness: f64 =
                    groups.iter().map(|sums| sums.roughness(prior) * sums.precision).sum();
                return Self {
                    sites: groups.iter().map(|sums| sums.site(prior)).collect(),
                    // Merging is harmless while the field varies within a group by less than the
                    // noise that the group has left.
                    hides_detail: voxel > FINEST_CELL * prior.parameters.noise_std
                        && roughness > groups.len() as f64,
                };
            }
            across = ((across as f64 * (most as f64 / groups.len() as f64).sqrt()) as usize)
                .clamp(1, across - 1);
        }
    }
}

fn grouped<'a, const D: usize>(
    prior: &Prior,
    low: [f64; D],
    voxel: f64,
    across: usize,
    sites: impl Iterator<Item = &'a Site<D>>,
) -> Vec<Sums<D>> {
    let mut heads: Vec<Option<usize>> = vec![None; across.pow(D as u32)];
    let mut groups: Vec<Sums<D>> = Vec::new();
    let (per_length, common) = (voxel.recip(), prior.parameters.noise_std.powi(-2));
    for site in sites {
        let slot = (0..D).fold(0, |slot, axis| {
            slot * across
                + usize::from(((site.point[axis] - low[axis]) * per_length) as u16).min(across - 1)
        });
        let found = std::iter::successors(heads[slot], |&index| groups[index].next)
            .find(|&index| groups[index].admits(site));
        let index = found.unwrap_or_else(|| {
            let next = heads[slot].replace(groups.len());
            groups.push(Sums::new(*site, next));
            groups.len() - 1
        });
        groups[index].add(site, site.weight * site.noise_std.map_or(common, |std| std.powi(-2)));
    }
    groups
}
