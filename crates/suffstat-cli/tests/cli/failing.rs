//! Closed streams, hopeless options and awkward names.

use std::{io, process::Command};

use crate::folder::{Folder, PROGRAM};

#[test]
fn closed_streams_leave_the_exit_status_as_it_is() {
    let folder = Folder::with("in.csv", "v\n1\n2\n4\n");
    for (line, status) in [("thin in.csv --keep 99", 0), ("thin absent.csv", 1), ("thin", 2)] {
        let (_, closed) = io::pipe().unwrap();
        let mut command = Command::new(PROGRAM);
        command.args(line.split(' ')).stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(folder.finish(&mut command).status, Some(status), "{line}");
    }
}

#[test]
fn the_resolution_is_checked_before_the_points_are_used() {
    let folder = Folder::with("in.csv", "x,y,z,hit\n1,2,3,0\n");
    folder.attempt("surface in.csv --resolution 2049").assert_refused(2, &["--resolution", "2048"]);
}

#[test]
fn any_name_gives_well_formed_svg() {
    let folder = Folder::with("in.csv", "a<&]]>\u{1}\u{ffff}\u{fffe}b\n1\n2\n4\n");
    folder.run("thin in.csv --plot plot.svg");
    assert!(folder.text("plot.svg").contains("a&lt;&amp;]]&gt;   b"));
}
