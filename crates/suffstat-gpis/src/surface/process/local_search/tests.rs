//! The search by windows against the exact one, on simulated contacts.

use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;
use suffstat_geometry::{
    ImplicitField,
    vector::{add_scaled, dot, norm, squared_distance},
};
use suffstat_info::{Accuracy, Flip, Scope, Search};
use suffstat_select::{Budget, Prune, Selection};

use super::search_in_windows;
use crate::KernelKind;
use crate::surface::process::{
    Normal, Prior, Process, Site, SurfaceParameters, exact_search::exact_search,
};

fn prior() -> Prior {
    let parameters = SurfaceParameters {
        kernel: KernelKind::Matern32,
        length_scale: 1.5,
        signal_std: 0.8,
        noise_std: 0.003,
        normal_noise_std: 0.3,
        prior_mean: 0.8,
    };
    Prior::new(parameters).unwrap()
}

/// Touches of a sphere with a narrow bump.
fn touches(count: usize, seed: u64, noise: f64) -> Vec<Site<3>> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let touch = |_| {
        let way: [f64; 3] = rng.sample(UnitSphere);
        let bump = 0.5 * (20.0 * (way[2] - 1.0)).exp();
        let along = add_scaled([0.0, 0.0, 1.0], -way[2], way);
        let normal = add_scaled(way, -20.0 * bump / (1.0 + bump), along);
        let radius = 1.0 + bump + noise * rng.sample::<f64, _>(StandardNormal);
        let normal = Normal::Measured(normal.map(|x| x / norm(normal)));
        Site { normal, ..Site::measured(way.map(|x| x * radius), 0.0) }
    };
    (0..count).map(touch).collect()
}

/// Touches with an anchor among them, and one in five without a normal.
fn mixed(count: usize) -> Vec<Site<3>> {
    let mut sites = touches(count, 1, 0.003);
    sites.iter_mut().step_by(5).for_each(|site| site.normal = Normal::Unknown);
    sites.insert(count / 2, Site { is_anchor: true, ..Site::measured([0.0; 3], -0.5) });
    sites
}

fn exact(sites: &[Site<3>]) -> crate::exact::Growth<'static> {
    exact_search(&Process::new(prior(), sites.to_vec()).unwrap(), Accuracy::Exact).unwrap()
}

fn select(sites: &[Site<3>], budget: Budget) -> Selection {
    Prune::new(budget).run(&mut search_in_windows(&prior(), sites).unwrap()).unwrap()
}

fn prices(search: &mut dyn Search, scope: Scope) -> Vec<Flip> {
    let mut flips = Vec::new();
    search.prices(scope, &mut flips).unwrap();
    flips.sort_by_key(|flip| flip.sample);
    flips
}

#[test]
fn one_patch_is_the_exact_search() {
    let sites = mixed(30);
    let (mut ours, mut twin) = (search_in_windows(&prior(), &sites).unwrap(), exact(&sites));
    for flips in [&[][..], &[3, 20, 29, 15], &[20, 7, 8, 7]] {
        ours.flip(flips).unwrap();
        twin.flip(flips).unwrap();
        assert_eq!(ours.kept(), twin.kept());
        assert!((ours.cost().unwrap().value - twin.cost().unwrap().value).abs() < 1e-6);
        for scope in [Scope::Adds, Scope::Drops, Scope::AddsNear(0)] {
            let (ours, twin) = (prices(&mut *ours, scope), prices(&mut twin, scope));
            assert_eq!(ours.len(), twin.len());
            for (a, b) in ours.iter().zip(twin) {
                assert!(a.sample == b.sample && (a.price - b.price).abs() < 1e-6, "{a:?}, {b:?}");
            }
        }
    }
    assert!(ours.flip(&[30]).is_err());
}

#[test]
fn subsets_and_their_loss_are_near_the_exact_search() {
    let sites = mixed(500);
    for count in [10, 50, 200] {
        let (ours, mut twin) = (select(&sites, Budget::Count(count)), exact(&sites));
        assert_eq!((ours.kept().len(), ours.cost().accuracy), (count, Accuracy::Approximate));
        twin.flip(ours.kept()).unwrap();
        let loss = twin.cost().unwrap().value;
        let best = Prune::new(Budget::Count(count)).run(&mut exact(&sites)).unwrap().cost().value;
        assert!(loss < 1.1 * best, "{loss} against {best}");
        assert!((ours.cost().value / loss - 1.0).abs() < 0.2, "{:?} against {loss}", ours.cost());
    }
}

#[test]
fn every_budget_is_met() {
    let sites = mixed(300);
    let all = select(&sites, Budget::Share(1.0));
    assert_eq!((all.kept().len(), all.cost().value), (300, 0.0));
    assert!(select(&sites, Budget::Count(0)).kept().is_empty());
    let limit = select(&sites, Budget::Count(60)).cost().value;
    let within = select(&sites, Budget::MaxCost(limit));
    assert!(within.cost().value <= limit && within.kept().len().abs_diff(60) < 10);
    let [many, few] = [2.0, 8.0].map(|nats| select(&sites, Budget::Lambda(nats)).kept().len());
    assert!(0 < few && few < many && many < 300, "{few} and {many}");
}

#[test]
fn threads_change_nothing() {
    let sites = mixed(1500);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| select(&sites, Budget::Count(80)))
    });
    assert_eq!((one.kept(), one.cost()), (three.kept(), three.cost()));
}

fn farthest_points(sites: &[Site<3>], count: usize) -> Vec<usize> {
    let mut gaps = vec![f64::INFINITY; sites.len()];
    let pick = |_| {
        let next = (0..sites.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap();
        for (gap, site) in gaps.iter_mut().zip(sites) {
            *gap = gap.min(squared_distance(site.point, sites[next].point));
        }
        next
    };
    (0..count).map(pick).collect()
}

/// The root mean square distance from the true shape to the surface of the kept sites.
fn error(sites: &[Site<3>], kept: &[usize]) -> f64 {
    let process = Process::new(prior(), kept.iter().map(|&site| sites[site]).collect()).unwrap();
    let jets = touches(2000, 9, 0.0).into_iter().map(|site| process.jet(site.point));
    let squares = jets.map(|jet| jet.value.powi(2) / dot(jet.gradient, jet.gradient));
    (squares.sum::<f64>() / 2000.0).sqrt()
}

#[test]
fn fewer_contacts_than_patches_beat_farthest_points() {
    let sites = touches(5000, 2, 0.003);
    let ours = error(&sites, select(&sites, Budget::Count(60)).kept());
    let farthest = error(&sites, &farthest_points(&sites, 60));
    assert!(ours < 0.9 * farthest, "{ours} against {farthest}");
}
