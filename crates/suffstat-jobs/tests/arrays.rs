//! The jobs on arrays in memory, against the same data in files.

use std::{fs, ops::ControlFlow};

use suffstat_jobs::*;

fn array(shape: &[usize], values: impl IntoIterator<Item = f64>) -> Array {
    Array::new(shape.to_vec(), values.into_iter().collect()).unwrap()
}

fn wave() -> SampleInput {
    let values = (0..200).map(|i| (f64::from(i) / 9.0).sin());
    SampleInput::of_array(array(&[200], values), ArrayOptions::default()).unwrap()
}

fn circle() -> PointInput {
    let unit = (0..24)
        .flat_map(|i| <[f64; 2]>::from((f64::from(i) * std::f64::consts::TAU / 24.0).sin_cos()));
    let unit = array(&[24, 2], unit);
    PointInput::of_array(unit.clone()).unwrap().normals(unit).unwrap()
}

fn places(shape: &[usize], values: &[f64]) -> Places {
    Places::Table(Table::of_array(shape, values.to_vec(), None).unwrap().into())
}

#[test]
fn unsorted_timed_channels_give_what_their_file_gives() {
    let times: Vec<f64> = (0..60).map(|row| f64::from((row * 7) % 60).powi(2) + 5.0).collect();
    let rows = || times.iter().map(|time| [(time / 300.0).sin(), 1e3 * (time / 900.0).cos()]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.csv");
    let lines = times.iter().zip(rows()).map(|(time, [a, b])| format!("{time},{a},{b}\n"));
    fs::write(&path, format!("time,a,b\n{}", lines.collect::<String>())).unwrap();
    let [a, b] = [0, 1].map(|channel| Cells::numbers(rows().map(|row| row[channel]).collect()));
    let columns =
        vec![("time".into(), Cells::numbers(times.clone())), ("a".into(), a), ("b".into(), b)];
    let (table, reading) =
        (Table::of_columns(columns, &Dialect::default()).unwrap(), SampleOptions::default());
    let mut options = ThinOptions::default();
    options.keep = Some(Keep::Count(12));

    let data = array(&[60, 2], rows().flatten());
    let [from_file, from_array] =
        [SampleInput::read(&path, &reading), SampleInput::of_table(&table, &reading)]
            .map(|input| thin(&input.unwrap(), &options, &Observer::default()).unwrap());
    let stored = |thinned: &Selection| Stored::Kept(Box::new(thinned.kept())).to_json().unwrap();
    assert_eq!(stored(&from_array), stored(&from_file));
    assert_eq!(from_array.report().to_json(), from_file.report().to_json());
    assert_eq!(from_array.report().notes().len(), 1);

    let Stored::Kept(kept) = Stored::from_json(&stored(&from_array)).unwrap() else {
        panic!("not kept samples")
    };
    let restored = restore(&kept, &RestoreOptions::default(), &Observer::default()).unwrap();
    let at_kept = |all: &Array| -> Vec<f64> {
        kept.indices().iter().flat_map(|row| all.values()[2 * row..][..2].to_vec()).collect()
    };
    assert_eq!(kept.values().values(), at_kept(&data));
    assert_eq!(at_kept(&restored.values()), at_kept(&data));
    assert_eq!(
        restored.times().unwrap().cells.unwrap(),
        times.iter().map(f64::to_string).collect::<Vec<_>>()
    );
}

#[test]
fn a_colour_image_comes_back_in_its_own_layout() {
    let data = array(&[4, 5, 3], (0..60).map(|i| f64::from(i * i % 17)));
    let input = SampleInput::of_array(data.clone(), ArrayOptions::default()).unwrap();
    let (all, observer) = (Positions::Indices((0..20).collect()), Observer::default());
    let kept = score(&input, &all, &FieldOptions::default(), &observer).unwrap().kept();
    assert_eq!(restore(&kept, &RestoreOptions::default(), &observer).unwrap().values(), data);
}

#[test]
fn the_caller_spells_the_options_in_an_error() {
    let mut options = ThinOptions::default();
    let refusal = |options: &ThinOptions| {
        let error = thin(&wave(), options, &Observer::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Usage);
        error.message().spelled(&|name, _| format!("{name}="))
    };
    options.max_rmse = Some(-1.0);
    assert_eq!(refusal(&options), "max_rmse= must be a finite number that is not negative, not -1");
    options.keep = Some("5%".parse().unwrap());
    assert_eq!(refusal(&options), "keep= cannot be used with max_rmse=");
    assert_eq!(Method::named("direct").unwrap(), Method::Direct);
    assert_eq!(Method::named("best").unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn arrays_that_do_not_fit_are_bad_data() {
    let timed = |times: &[f64]| {
        let [times, values] = [times, &[1.0, 2.0]].map(|column| Cells::numbers(column.to_vec()));
        let table = Table::of_columns(
            vec![("time".into(), times), ("v".into(), values)],
            &Dialect::default(),
        );
        let options = SampleOptions { time: Some("time".into()), ..Default::default() };
        table.map_err(Error::from).and_then(|table| SampleInput::of_table(&table, &options)).err()
    };
    for error in [
        timed(&[0.0]),
        timed(&[1.0, 1.0]),
        timed(&[0.0, f64::NAN]),
        Array::new(vec![2, 2], vec![0.0]).err(),
        SampleInput::of_array(array(&[3, 0], []), ArrayOptions::default()).err(),
        Table::of_array(&[3, 0], vec![], None).err().map(Into::into),
        PointInput::of_array(array(&[1, 4], [0.0; 4])).err(),
        circle().normals(array(&[1, 2], [0.0; 2])).err(),
        Stored::from_json("{}").err(),
    ] {
        assert_eq!(error.unwrap().kind(), ErrorKind::Data);
    }
}

#[test]
fn a_saved_model_answers_as_it_did() {
    let observer = Observer::default();
    let line = array(&[20, 2], (0..20).map(f64::from).flat_map(|x| [x, (x / 4.0).sin()]));
    let regression = fit(
        &Table::of_array(line.shape(), line.values().to_vec(), None).unwrap(),
        "1",
        &FitOptions::default(),
        &observer,
    )
    .unwrap();
    let curve = surface(&circle(), &SurfaceOptions::default(), &observer).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let paths = ["regression.json", "curve.json"].map(|name| folder.path().join(name));
    Files::write(|files| {
        regression.model().save(files, &paths[0])?;
        curve.model().save(files, &paths[1])
    })
    .unwrap();

    for (path, at, column, expected) in [
        (&paths[0], places(&[1], &[6.5]), "mean", (6.5_f64 / 4.0).sin()),
        (&paths[1], places(&[1, 2], &[1.2, 0.0]), "distance", 0.2),
    ] {
        let Stored::Model(model) = load(path).unwrap() else { panic!("not a model") };
        let found = query(&model, &at, None, &observer).unwrap().columns().get(column).unwrap()[0];
        assert!((found - expected).abs() < 0.02, "{column} is {found}");
    }
    let distance = curve.model().distance(&places(&[1, 2], &[0.0, 0.8]), &observer).unwrap();
    assert!((distance[0] + 0.2).abs() < 0.02);
}

#[test]
fn an_observer_stops_each_job() {
    let stop = Observer::new(|_| ControlFlow::Break(()));
    let kept = thin(&wave(), &ThinOptions::default(), &Observer::default()).unwrap().kept();
    let table =
        Table::of_array(&[9, 2], (0..18).map(|i| f64::from(i).sin()).collect(), None).unwrap();
    let curve = surface(&circle(), &SurfaceOptions::default(), &Observer::default()).unwrap();
    for error in [
        select(&wave(), &SelectOptions::default(), &stop).err(),
        thin(&wave(), &ThinOptions::default(), &stop).err(),
        score(&wave(), &Positions::Indices(vec![3]), &FieldOptions::default(), &stop).err(),
        restore(&kept, &RestoreOptions::default(), &stop).err(),
        fit(&table, "1", &FitOptions::default(), &stop).err(),
        surface(&circle(), &SurfaceOptions::default(), &stop).err(),
        curve.model().query(&places(&[1, 2], &[0.0; 2]), &stop).err(),
    ] {
        assert_eq!(error.unwrap().kind(), ErrorKind::Stopped);
    }
}

#[test]
fn origins_and_hits_come_from_arrays() {
    let with_origin = || circle().origins(array(&[2], [3.0, 0.0])).unwrap();
    let faces_origin = (0..24).map(|i| f64::from((3..=9).contains(&i)));
    let points = with_origin().hits(array(&[24], faces_origin)).unwrap();
    let fitted = surface(&points, &SurfaceOptions::default(), &Observer::default()).unwrap();
    assert_eq!(fitted.indices(), [3, 4, 5, 6, 7, 8, 9]);
    assert_eq!(fitted.kept().get("ox").unwrap(), [3.0; 7]);

    let second_is =
        |odd: f64, count| (0..count).map(move |i| if i == count / 24 { odd } else { 1.0 });
    for error in [
        circle().origins(array(&[24, 2], second_is(f64::INFINITY, 48))).unwrap_err(),
        circle().hits(array(&[24], second_is(0.5, 24))).unwrap_err(),
    ] {
        assert!(error.to_string().contains("row 1 "), "{error}");
    }
}

#[test]
fn a_depth_image_and_its_pose_come_from_arrays() {
    let camera = DepthCamera::all_in(&array(&[4], [10.0, 10.0, 2.5, 2.5]), Some(100.0)).unwrap()[0];
    let wall =
        DepthInput::of_array(array(&[6, 6], [200.0; 36]), &camera).unwrap().points().unwrap();
    let poses = Poses::of_array(array(&[1, 7], [1.0, 0.0, 0.0, 0.5, 0.5, 0.5, 0.5])).unwrap();
    let points = PointInput::join(vec![wall], Some(&poses)).unwrap();
    let mut options = SurfaceOptions::default();
    options.trace.resolution = Some(6);
    let kept = surface(&points, &options, &Observer::default()).unwrap().kept().clone();
    for (name, expected) in [("x", 3.0), ("ox", 1.0)] {
        assert!(kept.get(name).unwrap().iter().all(|value| (value - expected).abs() < 1e-12));
    }
}
