//! Stored models must go on loading, and on giving the same answers. Never rewrite the files.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use suffstat_gpis::{Admission, Contact, LiveMap, Regression, Surface};

const REGRESSION: &str = include_str!("stored/regression-1.json");
const EXACT: &str = include_str!("stored/exact-surface-1.json");
const PATCHED: &str = include_str!("stored/patched-surface-1.json");
const MAP: &str = include_str!("stored/map-1.json");
const EACH_CONTACT: &str = include_str!("stored/map-1-each.json");

/// Keys that a later version changed or left out. The command adds the names of the columns.
const SUPERSEDED: [&str; 5] = ["version", "scaling", "retention", "standing", "coordinates"];

/// Also checks that all that was read is written again.
fn load<T: DeserializeOwned + Serialize>(text: &str) -> T {
    fn assert_holds(written: &Value, read: &Value) {
        if let (Some(written), Some(read)) = (written.as_array(), read.as_array()) {
            assert_eq!(written.len(), read.len());
            return written
                .iter()
                .zip(read)
                .for_each(|(written, read)| assert_holds(written, read));
        }
        let Some(keys) = read.as_object() else { return assert_eq!(written, read) };
        let kept = keys.iter().filter(|(key, _)| !SUPERSEDED.contains(&key.as_str()));
        kept.for_each(|(key, value)| assert_holds(&written[key], value));
    }
    let model: T = serde_json::from_str(text).unwrap();
    assert_holds(&serde_json::to_value(&model).unwrap(), &text.parse().unwrap());
    model
}

fn assert_recorded(found: [f64; 2], recorded: [f64; 2]) {
    let is_close = found.iter().zip(recorded).all(|(a, b)| (a - b).abs() < 1e-7 * (1.0 + b.abs()));
    assert!(is_close, "{found:?} against {recorded:?}");
}

/// The mean is pinned. A std may be corrected, but calibration narrows none below 0.7 of a process's own.
#[track_caller]
fn assert_answers<const D: usize>(surface: &Surface<D>, point: [f64; D], [mean, std]: [f64; 2]) {
    let reading = surface.query(point).unwrap();
    assert_recorded([reading.mean; 2], [mean; 2]);
    assert!(reading.std > 0.7 * std, "{reading:?}");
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
    assert_answers(&surface, [10.0, 0.0, 5.0], [-16.5873111, 2.51599178]);
    assert_answers(&surface, [30.0, -40.0, 20.0], [10.075195, 4.14697739]);
}

#[test]
fn a_patched_surface_gives_its_recorded_answers() {
    let curve: Surface<2> = load(PATCHED);
    assert!(!curve.is_exact());
    assert_answers(&curve, [0.7, 0.7], [0.0563456484, 0.00776602437]);
    assert_answers(&curve, [0.1, -0.2], [-0.445118137, 0.151068864]);
    assert_answers(&curve, [-3.0, 2.0], [0.694945385, 0.717194672]);
}

#[test]
fn a_live_map_gives_its_recorded_answers_and_goes_on() {
    let mut map: LiveMap<2> = load(MAP);
    assert_answers(map.surface(), [0.7, 0.7], [-0.0100846354, 0.0165772035]);
    assert_eq!(map.surface().seen(&[[1.4, 0.0], [0.0, 5.0]]), [true, false]);
    let admission = map.insert(Contact::new([0.0, 5.0], [0.0, -1.0])).unwrap();
    assert_eq!(admission, Admission::Admitted(24.into()));
}

#[test]
fn a_map_that_kept_each_contact_has_the_same_field_from_its_clusters() {
    let record: Value = EACH_CONTACT.parse().unwrap();
    let clusters = record["surface"]["atlas"]["clusters"].as_array().unwrap();
    assert!(clusters.iter().all(|cluster| cluster["members"].as_array().unwrap().len() == 2));
    let mut map: LiveMap<2> = serde_json::from_str(EACH_CONTACT).unwrap();
    assert_answers(map.surface(), [0.7, 0.7], [-0.0102117707, 0.0325899624]);
    let stated = map.surface().parameters();
    let ring = (0..100).map(|step| f64::from(step).sin_cos().into()).map(|p| Contact::new(p, p));
    assert_eq!(map.len(), clusters.len());
    map.insert_all(&ring.collect::<Vec<_>>(), &[]).unwrap();
    assert_eq!(map.surface().parameters(), stated);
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
