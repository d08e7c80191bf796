//! Writing: exact, safe to open, and all or nothing.

use std::fs;

use proptest::prelude::*;
use suffstat_io::{
    BitDepth, Cause, Column, Image, Outputs, SampleFile, SampleOptions, Table, read_json,
    read_samples,
};

#[test]
fn a_failure_leaves_earlier_files_whole() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("kept.csv");
    fs::write(&kept, "earlier").unwrap();
    let mut outputs = Outputs::new();
    outputs.bytes(&kept, b"later").unwrap();
    let float = Image::new(1, 1, 1, BitDepth::Float, vec![0.5]);
    let error = outputs.image(folder.path().join("float.png"), &float, None).unwrap_err();
    assert!(error.to_string().contains("write .tif or .npy"));
    drop(outputs);
    assert_eq!(fs::read_to_string(kept).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn bad_targets_are_found_beforehand() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::write(at("in.csv"), "1").unwrap();
    fs::create_dir(at("sub")).unwrap();
    let cause = |second| {
        Outputs::check([at("out.csv"), at(second)], [at("in.csv")]).err().map(|error| error.cause)
    };
    assert!(matches!(cause("sub/../in.csv"), Some(Cause::OutputIsInput)));
    assert!(matches!(cause("sub/../out.csv"), Some(Cause::RepeatedOutput)));
    assert!(matches!(cause("absent/out.csv"), Some(Cause::NoFolder(_))));
    assert!(matches!(cause("sub"), Some(Cause::NotAFile)));
    assert!(cause("sub/out.csv").is_none() && !at("out.csv").exists());
}

#[test]
fn text_stays_text_in_an_ordinary_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, plain) = (folder.path().join("out.csv"), folder.path().join("plain"));
    let columns = [
        Column::text("@note", ["=1+1", "a,\"b\"", "-5"]),
        Column::numbers("y", &[3.0, f64::NAN, 1e-300]),
    ];
    let mut outputs = Outputs::new();
    outputs.table(&path, &columns).unwrap();
    outputs.commit().unwrap();
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        "'@note,y\n'=1+1,3\n\"a,\"\"b\"\"\",\n-5,1e-300\n"
    );
    fs::write(&plain, "").unwrap();
    assert_eq!(
        fs::metadata(path).unwrap().permissions(),
        fs::metadata(plain).unwrap().permissions()
    );
}

#[test]
fn clipping_is_counted() {
    let folder = tempfile::tempdir().unwrap();
    let image = Image::new(4, 1, 1, BitDepth::Eight, vec![-3.0, -0.4, 255.4, 256.0]);
    assert_eq!(Outputs::new().image(folder.path().join("out.png"), &image, None).unwrap(), 2);
}

proptest! {
    #![proptest_config(suffstat_testkit::config(32))]

    #[test]
    fn numbers_read_back_exactly(values in prop::collection::vec(prop_oneof![any::<f64>(), -1e3..1e3], 1..30)) {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        let mut outputs = Outputs::new();
        outputs.table(at("a.csv"), &[Column::numbers("y", &values)]).unwrap();
        outputs.npy(at("a.npy"), &[values.len()], &values).unwrap();
        outputs.json(at("a.json"), &values).unwrap();
        outputs.commit().unwrap();
        prop_assert_eq!(&Table::read(at("a.csv")).unwrap().numbers(0).unwrap(), &values);
        prop_assert_eq!(&read_json::<Vec<f64>>(at("a.json")).unwrap(), &values);
        let Ok(SampleFile::Signal(signal)) = read_samples(at("a.npy"), &SampleOptions::default()) else { panic!() };
        prop_assert_eq!(signal.values(), values);
    }
}
