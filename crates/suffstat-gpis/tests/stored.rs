//! Stored models must go on loading, and on giving the same answers. Never rewrite the files.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use suffstat_gpis::{Admission, Contact, LiveMap, Regression, Surface, SurfaceParameters};

const REGRESSION: &str = include_str!("stored/regression-1.json");
const EXACT: &str = include_str!("stored/exact-surface-1.json");
const PATCHED: &str = include_str!("stored/patched-surface-1.json");
const MAP: &str = include_str!("stored/map-1.json");

/// Also checks that the model is written as it was read.
fn load<T: DeserializeOwned + Serialize>(text: &str) -> T {
    let (model, mut record): (T, Value) =
        (serde_json::from_str(text).unwrap(), text.parse().unwrap());
    // The command adds the names of the columns.
    record.as_object_mut().unwrap().remove("coordinates");
    assert_eq!(serde_json::to_value(&model).unwrap(), record);
    model
}

fn assert_recorded(found: [f64; 2], recorded: [f64; 2]) {
    let is_close = found.iter().zip(recorded).all(|(a, b)| (a - b).abs() < 1e-7 * (1.0 + b.abs()));
    assert!(is_close, "{found:?} against {recorded:?}");
}

fn mean_and_std<const D: usize>(surface: &Surface<D>, point: [f64; D]) -> [f64; 2] {
    surface.query(point).map(|reading| [reading.mean, reading.std]).unwrap()
}

#[test]
fn a_regression_gives_its_recorded_answers() {
    let old: Regression = serde_json::from_str(REGRESSION).unwrap();
    let rewritten: Regression = load(&serde_json::to_string(&old).unwrap());
    for model in [old, rewritten] {
        let at = |point: [f64; 2]| [model.mean(&point).unwrap()[0], model.std(&point).unwrap()[0]];
        assert_eq!(model.value_name(), Some("height"));
        assert_recorded(at([0.4, 0.6]), [1.77251198, 0.15356151]);
        assert_recorded(at([1.5, -0.2]), [-2.4017045, 1.06737969]);
    }
}

#[test]
fn an_exact_surface_gives_its_recorded_answers() {
    let surface: Surface<3> = load(EXACT);
    assert!(surface.is_exact());
    assert_recorded(mean_and_std(&surface, [10.0, 0.0, 5.0]), [-16.5873111, 2.51599178]);
    assert_recorded(mean_and_std(&surface, [30.0, -40.0, 20.0]), [10.075195, 4.14697739]);
}

#[test]
fn a_patched_surface_gives_its_recorded_answers() {
    let curve: Surface<2> = load(PATCHED);
    assert!(!curve.is_exact());
    assert_recorded(mean_and_std(&curve, [0.7, 0.7]), [0.0563456484, 0.00776602437]);
    assert_recorded(mean_and_std(&curve, [0.1, -0.2]), [-0.445118137, 0.151068864]);
    assert_recorded(mean_and_std(&curve, [-3.0, 2.0]), [0.694945385, 0.717194672]);
}

#[test]
fn the_surface_of_a_live_map_is_stored_on_its_own() {
    let mut map = LiveMap::builder(SurfaceParameters::for_object(2.0, 0.01)).build().unwrap();
    let on_circle = |step: u32| f64::from(step).sin_cos().into();
    (0..60).map(on_circle).for_each(|point| _ = map.insert(Contact::new(point, point)).unwrap());
    let loaded: Surface<2> = load(&serde_json::to_string(map.surface()).unwrap());
    assert!(!loaded.is_exact());
    assert_recorded(mean_and_std(&loaded, [0.7, 0.7]), mean_and_std(map.surface(), [0.7, 0.7]));
}

#[test]
fn a_live_map_gives_its_recorded_answers_and_goes_on() {
    let mut map: LiveMap<2> = load(MAP);
    assert_recorded(mean_and_std(map.surface(), [0.7, 0.7]), [-0.0100846354, 0.0165772035]);
    assert_eq!(map.surface().seen(&[[1.4, 0.0], [0.0, 5.0]]), [true, false]);
    let admission = map.insert(Contact::new([0.0, 5.0], [0.0, -1.0])).unwrap();
    assert_eq!(admission, Admission::Admitted(24.into()));
}

#[test]
fn a_newer_version_is_refused() {
    fn assert_refused<T: DeserializeOwned>(text: &str) {
        let newer = text.replacen(r#""version":1,"#, r#""version":99,"#, 1);
        let message = serde_json::from_str::<T>(&newer).err().unwrap().to_string();
        assert!(message.contains("version 99") && message.contains("upgrade"), "{message}");
    }
    assert_refused::<Regression>(REGRESSION);
    assert_refused::<Surface<3>>(EXACT);
    assert_refused::<Surface<2>>(PATCHED);
    assert_refused::<LiveMap<2>>(MAP);
}
