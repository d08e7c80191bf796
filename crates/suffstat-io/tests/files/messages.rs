//! Errors and notes, with their options spelled by the caller.

use suffstat_io::{Message, PointOptions, SampleFile, SampleOptions, read_points, read_samples};

use crate::tables::saved;

fn as_keywords(message: &Message) -> String {
    message.spelled(&|name, value| format!("{name}={}", value.unwrap_or_default()))
}

#[test]
fn an_error_keeps_its_place_and_the_users_own_words() {
    let file = saved("--time,y\n0,1\n0,2\n");
    let error = read_samples(&file, &SampleOptions::default().time_column("--time")).unwrap_err();
    let line = |remedy: &str| {
        format!(
            "{}, line 3: time \"0\" in column \"--time\" repeats line 2; average the repeats with {remedy}",
            file.path().display()
        )
    };
    assert_eq!(as_keywords(&error.message()), line("repeated_times=mean, or choose another time="));
    assert_eq!(error.to_string(), line("`repeated_times` = mean, or choose another `time`"));
}

#[test]
fn columns_of_an_array_are_refused_by_option() {
    let error = read_samples("a.npy", &SampleOptions::default().columns(["y"])).unwrap_err();
    assert!(as_keywords(&error.message()).ends_with("not supported; leave out column= and time="));
    assert_eq!(error.cause.message().to_string(), error.cause.to_string());
}

#[test]
fn notes_name_their_options() {
    let file = saved("0,5\n1,3\n2,4\n");
    let Ok(SampleFile::Signal(signal)) = read_samples(&file, &SampleOptions::default()) else {
        panic!("a table is a signal");
    };
    assert!(as_keywords(&signal.notes()[0]).ends_with("guessed; time= sets it"));

    let points = read_points(saved("east,north\n1,2\n3,1\n"), &PointOptions::default()).unwrap();
    assert!(as_keywords(&points.notes[0]).ends_with("coordinates; coords= sets them"));
}
