//! A stream that is stopped, refused or cut short loses nothing, and harms no file.
#![cfg(unix)]

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Write},
    process::{Command, Stdio},
};

use crate::folder::{Folder, PROGRAM};

/// A step, and then a level that is held until the stream ends. The zigzag before them settles at once.
fn rows() -> String {
    let value =
        |row: usize| if row < 1000 { row % 2 * 9 } else { 20 + 70 * usize::from(row > 2000) };
    "v\n".to_owned() + &(0..3000).map(|row| format!("{}\n", value(row))).collect::<String>()
}

#[test]
fn a_signal_makes_it_write_what_it_holds() {
    let folder = Folder::with("in.csv", rows());
    let whole = folder.attempt("thin in.csv --stream --max-error 0.5 -o -").stdout;
    assert!(whole.ends_with("2001,90\n2999,90\n"));
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let mut job = Command::new(PROGRAM);
        job.args("thin - --stream --max-error 0.5 -o -".split(' '));
        let pipes = job.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut job = pipes.spawn().unwrap();
        // The line that is cut short might be the start of any number.
        let mut input = job.stdin.take().unwrap();
        input.write_all((rows() + "9").as_bytes()).unwrap();
        let (mut output, mut kept) = (BufReader::new(job.stdout.take().unwrap()), String::new());
        output.read_line(&mut kept).unwrap();
        folder.finish(Command::new("sh").args(["-c", &format!("kill -{signal} {}", job.id())]));
        output.read_to_string(&mut kept).unwrap();
        assert_eq!((job.wait().unwrap().code(), &kept), (Some(status), &whole));
    }
}

#[test]
fn a_refused_input_leaves_the_output_alone() {
    let folder = Folder::with("old.csv", "yesterday\n");
    for (table, flags, words) in [
        ("a\n1\n2\n", "--column b --max-error 1", "\"b\""),
        ("a\n1\n2\n", "--max-error 1%", "share of the range"),
        ("time,v\n1,0\n2,5\n2,6\n", "--max-error 1", "line 4"),
        ("", "--max-error 1", "no data"),
    ] {
        folder.write("in.csv", table);
        let ended = folder.attempt(&format!("thin in.csv --stream {flags} -o old.csv"));
        assert!(ended.status != Some(0) && ended.stderr.contains(words), "{ended:?}");
        assert_eq!(folder.text("old.csv"), "yesterday\n");
    }
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = Folder::with("in.csv", rows());
    std::os::unix::fs::symlink("in.csv", folder.path("link.csv")).unwrap();
    for (input, output) in [("in.csv", "in.csv"), ("in.csv", "link.csv"), ("-", "in.csv")] {
        let mut job = Command::new(PROGRAM);
        job.args(["thin", input, "--stream", "--max-error", "1", "-o", output]);
        let ended = folder.finish(job.stdin(File::open(folder.path("in.csv")).unwrap()));
        assert!(ended.status != Some(0) && folder.text("in.csv") == rows(), "{ended:?}");
    }
}

#[test]
fn the_rows_above_a_late_fault_are_written() {
    let good: String = (0..30_000).map(|time| format!("{time},{}\n", time.min(20_000))).collect();
    let folder = Folder::with("in.csv", format!("time,v\n{good}5,0\n30001,0\n"));
    let ended = folder.attempt("thin in.csv --stream --max-error 0.4 -o out.csv");
    ended.assert_refused(1, &["line 30002", "not later"]);
    assert_eq!(folder.column("out.csv", "index"), [0.0, 20_000.0, 29_999.0]);
}
