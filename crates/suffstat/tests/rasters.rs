//! Generated rasters of each kind of number, with holes: what is stored, restored and meshed.

use proptest::prelude::*;
use suffstat::{
    Budget, ErrorBound, Interpolate, ThinOptions, Thinned,
    mrf::{Grid, KeptSamples, Samples, Triangles},
};

/// From −1 to 1, smooth on the scale of some ten pixels, plus `rough` times a scatter.
fn ground(column: usize, row: usize, seed: u64, rough: f64) -> f64 {
    let [x, y, phase] = [column as f64, row as f64, (seed % 1000) as f64];
    let scatter = (x * 12.9898 + y * 78.233 + phase).sin() * 43758.5453;
    0.5 * ((x / 7.0 + phase).sin() + (y / 5.0 + x / 11.0 - phase).cos()) + rough * scatter.fract()
}

#[derive(Clone, Copy, Debug)]
enum Numbers {
    Whole,
    Single,
    Double,
    /// Whole ones in an `f32`, beyond where it holds them all.
    Sparse,
}

impl Numbers {
    fn of(self, height: f64) -> f64 {
        match self {
            Self::Whole => height.round(),
            Self::Single => f64::from((height + 9000.0) as f32),
            Self::Double => height + 6_378_137.0,
            Self::Sparse => f64::from((height + 5e7) as f32),
        }
    }
}

/// Each band has holes of its own, and 0 marks them.
fn raster(sides: impl Strategy<Value = [usize; 3]>) -> impl Strategy<Value = (Numbers, Samples)> {
    use Numbers::*;
    let numbers = prop::sample::select(&[Whole, Single, Double, Sparse][..]);
    let roughness = prop::sample::select(&[0.0, 0.05][..]);
    (sides, numbers, roughness, -1.0..0.0, any::<u64>()).prop_map(
        |([width, height, bands], numbers, rough, water, seed)| {
            let value = |place: usize| {
                let (column, row, band) =
                    (place % width, place / width % height, (place / width / height) as u64);
                let value = numbers.of(100.0 * ground(column, row, seed ^ band, rough));
                let is_hole = value == 0.0 || ground(column, row, seed / 1000 + band, 0.1) < water;
                if column + row == 1 {
                    numbers.of(7.0)
                } else if is_hole {
                    f64::NAN
                } else {
                    value
                }
            };
            let values = (0..width * height * bands).map(value).collect();
            (
                numbers,
                Samples::planar(Grid::lattice(width, height).unwrap(), values)
                    .unwrap()
                    .reserving(0.0),
            )
        },
    )
}

fn within(bound: f64) -> ThinOptions {
    ErrorBound::Max(vec![bound]).into()
}

fn reread(thinned: &Thinned) -> KeptSamples {
    serde_json::from_str(&serde_json::to_string(thinned.kept()).unwrap()).unwrap()
}

/// The slow way: each pixel's height in any triangle that holds it.
fn heights_of(mesh: &Triangles, grid: &Grid) -> Vec<Option<f64>> {
    let place = |pixel: usize| [(pixel % grid.width()) as f64, (pixel / grid.width()) as f64];
    let area =
        |[a, b, c]: [[f64; 2]; 3]| (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    let height = |at: [f64; 2], face: &[u32; 3]| {
        let [a, b, c] = face.map(|vertex| place(mesh.pixels[vertex as usize]));
        let shares = [[at, b, c], [a, at, c], [a, b, at]].map(|part| area(part) / area([a, b, c]));
        let terms =
            shares.iter().zip(face).map(|(share, &vertex)| share * mesh.values[vertex as usize]);
        shares.iter().all(|&share| share >= 0.0).then(|| terms.sum())
    };
    (0..grid.sample_count())
        .map(|pixel| mesh.faces.iter().find_map(|face| height(place(pixel), face)))
        .collect()
}

proptest! {
    #![proptest_config(suffstat_testkit::config(48))]

    #[test]
    fn what_is_stored_restores_within_the_bound(
        (numbers, samples) in raster([2..40usize, 2..40, 1..4]),
        bound in prop::sample::select(&[0.0, 1e-4, 0.7, 2.5, 20.0, 1e9][..]),
        refit_values: bool,
        interpolate in prop::option::of(Just(Interpolate::Triangles)),
    ) {
        let thinned = suffstat::thin(&samples, ThinOptions { refit_values, interpolate, ..within(bound) }).unwrap();
        let (restored, mut worst) = (reread(&thinned).restore().unwrap(), 0f64);
        for (&was, &now) in samples.values().iter().zip(restored.values()) {
            prop_assert_eq!(was.is_nan(), now.is_nan());
            let is_stored = match numbers {
                Numbers::Whole => now.fract() == 0.0 && now != 0.0,
                Numbers::Single | Numbers::Sparse => f64::from(now as f32) == now,
                Numbers::Double => true,
            };
            prop_assert!(now.is_nan() || is_stored && (was - now).abs() <= bound, "{now} for {was}");
            worst = worst.max((was - now).abs());
        }
        prop_assert_eq!(worst, thinned.max_error());
    }

    #[test]
    fn refitted_values_are_stored_as_they_were_measured_against(
        (_, samples) in raster([6..24usize, 6..24, 1..4]),
        interpolate in prop::option::of(Just(Interpolate::Laplace)),
    ) {
        let options = ThinOptions { refit_values: true, interpolate, ..Budget::Share(0.2).into() };
        let thinned = suffstat::thin(&samples, options).unwrap();
        let rmse = samples.rmse(reread(&thinned).restore().unwrap().values()).unwrap();
        prop_assert!((rmse - thinned.rmse()).abs() <= 1e-9 * rmse);
    }

    #[test]
    fn a_mesh_covers_no_hole_and_keeps_the_bound((_, samples) in raster([8..30usize, 8..30, 1..2]), bound in 0.0..30.0, way in 0..3, is_reread: bool) {
        let options = ThinOptions { refit_values: way == 1, seamless: way == 2, interpolate: Some(Interpolate::Triangles), ..within(bound) };
        let thinned = suffstat::thin(&samples, options).unwrap();
        let mesh = if is_reread { reread(&thinned).mesh(None).unwrap() } else { thinned.mesh().unwrap() }.unwrap();
        let mut left_out = 0;
        for (height, &value) in heights_of(&mesh, samples.grid()).into_iter().zip(samples.values()) {
            prop_assert!(height.is_none_or(|height| (height - value).abs() <= bound + 1e-6), "{height:?} for {value}");
            left_out += usize::from(height.is_none() && !value.is_nan());
        }
        prop_assert_eq!(left_out, mesh.left_out);
    }

    #[test]
    fn tiles_keep_the_same_pixels_on_the_side_that_they_share((_, samples) in raster([21..22usize, 8..40, 1..2]), bound in 0.0..30.0) {
        let seam = |first: usize, side: usize| {
            let values = samples.values().chunks(21).flat_map(|row| &row[first..first + 11]).copied();
            let tile = Samples::image(11, samples.grid().height(), 1, values).ok()?;
            let thinned = suffstat::thin(&tile, ThinOptions { seamless: true, ..within(bound) }).unwrap();
            assert!(thinned.max_error() <= bound);
            Some(Vec::from_iter(thinned.kept().indices().iter().filter(|&pixel| pixel % 11 == side).map(|pixel| pixel / 11)))
        };
        if let (Some(west), Some(east)) = (seam(0, 10), seam(10, 0)) {
            prop_assert_eq!(west, east);
        }
    }
}

fn surface(height: impl Fn(usize, usize) -> f64) -> Samples {
    Samples::image(120, 100, 1, (0..12_000).map(|pixel| height(pixel % 120, pixel / 120))).unwrap()
}

#[test]
fn the_smallest_file_suits_the_ground() {
    let stored = |samples: Samples| {
        let thinned = suffstat::thin(&samples, ThinOptions { refit_values: true, ..within(0.5) });
        serde_json::to_value(thinned.unwrap().kept()).unwrap()
    };
    let rough = stored(surface(|x, y| 100.0 * ground(x, y, 0, 0.1)));
    assert!(rough["channels"][0]["rows"].is_array() && rough["channels"][0]["ladder"].is_object());
    assert!(
        stored(surface(|x, y| 100.0 * ground(x, y, 0, 0.0)))["channels"][0]["pyramid"].is_object()
    );
    assert!(
        stored(surface(|x, y| 0.031 * (99 * x + 119 * y).abs_diff(99 * 119) as f64))["triangles"]
            .is_object()
    );
}

#[test]
fn values_of_any_size_take_about_the_same_room() {
    let bits = |size: f64| {
        let samples = surface(|x, y| size * ground(x, y, 0, 0.1));
        let thinned =
            suffstat::thin(&samples, ThinOptions { refit_values: true, ..within(0.01 * size) })
                .unwrap();
        assert!(thinned.max_error() <= 0.01 * size);
        thinned.kept().estimated_bits()
    };
    for size in [1e-40, 1e-9, 3e16, 1e30, 1e90] {
        assert!(bits(size) < 1.3 * bits(1.0), "{size}");
    }
}

#[test]
fn a_band_without_a_kept_value_is_still_restored() {
    let mut values = vec![f64::NAN; 50];
    (values[1], values[48]) = (7.0, -3.0);
    let samples = Samples::planar(Grid::lattice(5, 5).unwrap(), values).unwrap();
    let thinned = suffstat::thin(&samples, Budget::Count(1)).unwrap();
    assert_eq!(samples.rmse(reread(&thinned).restore().unwrap().values()).unwrap(), 0.0);
}

#[test]
fn triangles_are_the_default_and_have_the_loss_that_score_gives() {
    let samples = surface(|x, y| 100.0 * ground(x, y, 0, 0.05));
    let thinned = suffstat::thin(&samples, Budget::Count(200)).unwrap();
    let scored = suffstat::score(&samples, thinned.kept().indices(), Default::default()).unwrap();
    assert!(thinned.kept().triangles().is_some());
    assert_eq!(thinned.summary().unwrap().loss().value, scored.loss().value);
}

#[test]
fn rounding_refitted_values_costs_next_to_nothing() {
    let interpolation =
        suffstat::mrf::Interpolation::new(&surface(|x, y| 100.0 * ground(x, y, 0, 0.05)))
            .refit_values(true);
    let exact = interpolation.keep(&Vec::from_iter((0..12_000).step_by(23))).unwrap();
    let ratio = interpolation.rounded(exact.clone()).unwrap().rmse() / exact.rmse();
    assert!((1.0..1.005).contains(&ratio), "{ratio}");
}
