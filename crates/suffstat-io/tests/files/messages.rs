//! Errors and notes, with their options spelled by the caller.

use suffstat_io::{Message, SampleOptions, read_samples};

use crate::scratch::{points, saved};

fn as_keywords(message: &Message) -> String {
    message.spelled(&|name, value| format!("{name}={}", value.unwrap_or_default()))
}

#[test]
fn an_error_keeps_its_place_and_the_users_own_words() {
    let file = saved("csv", "--time,y\n0,1\n0,2\n");
    let options = SampleOptions { time: Some("--time".into()), ..Default::default() };
    let error = read_samples(&file, &options).unwrap_err();
    let (keywords, plain) = (as_keywords(&error.message()), error.to_string());
    let start = format!(
        "{}, line 3: time \"0\" in column \"--time\" repeats line 2; ",
        file.path().display()
    );
    assert!(keywords.starts_with(&start) && plain.starts_with(&start), "{keywords}");
    assert!(keywords.ends_with("another time=, take the rows in sequence with time=none, or average the repeats with repeated_times=mean"));
    assert!(plain.ends_with("another `time`, take the rows in sequence with `time` = none, or average the repeats with `repeated_times` = mean"));
}

#[test]
fn columns_of_an_array_are_refused_by_option() {
    let options = SampleOptions { columns: vec!["y".into()], ..Default::default() };
    let error = read_samples("a.npy", &options).unwrap_err();
    assert!(as_keywords(&error.message()).ends_with("not supported; leave out column= and time="));
    assert_eq!(error.cause.message().to_string(), error.cause.to_string());
}

#[test]
fn notes_name_their_options() {
    let signal = crate::tables::read("0,5\n1,3\n2,4\n");
    assert!(as_keywords(&signal.notes()[0]).ends_with("guessed; time= sets it"));

    let points = points("csv", "east,north\n1,2\n3,1\n").unwrap();
    assert!(as_keywords(&points.notes[0]).ends_with("coordinates; coords= sets them"));
}
