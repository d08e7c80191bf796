//! Files past the size limits are refused with far less memory than they claim.
#![cfg(target_os = "linux")]

use std::{fs::File, process::Command};

use image::{ExtendedColorType, codecs::jpeg::JpegEncoder};

use crate::folder::{Ended, Folder, PROGRAM};

/// Runs within 300 MB of address space.
fn capped(folder: &Folder, line: &str) -> Ended {
    let script = format!("ulimit -v 300000 && exec \"$0\" {line} --threads 1");
    folder.finish(Command::new("sh").args(["-c", &script, PROGRAM]))
}

fn npy(side: u16) -> Vec<u8> {
    let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({side}, {side})}}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}

fn png(side: u16) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder = png::Encoder::new(&mut bytes, side.into(), side.into());
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    bytes
}

fn jpeg(side: u16) -> Vec<u8> {
    let mut bytes = Vec::new();
    JpegEncoder::new(&mut bytes).encode(&[0; 64], 8, 8, ExtendedColorType::L8).unwrap();
    let frame = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    bytes[frame + 5..][..4].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
    bytes
}

fn tiff(side: u16) -> Vec<u8> {
    // Width, height, bits, grey, and the one strip's place, rows and length.
    let tags = [(256, side), (257, side), (258, 8), (262, 1), (273, 8), (278, side), (279, 9)];
    let entries = tags.map(|(tag, value)| [tag, 4, 1, 0, value, 0]);
    let words = [&[0x4949, 42, 8, 0, 7], entries.as_flattened(), &[0, 0]].concat();
    words.into_iter().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_picture_that_claims_more_than_it_holds() {
    // Just within the limit on values, which would take 2 GB.
    let (folder, side) = (Folder::new(), 16_000);
    let pgm = format!("P5\n{side} {side}\n255\nabc").into_bytes();
    for (name, bytes) in [
        ("in.npy", npy(side)),
        ("in.png", png(side)),
        ("in.jpg", jpeg(side)),
        ("in.tif", tiff(side)),
        ("in.pgm", pgm),
    ] {
        folder.write(name, bytes);
        capped(&folder, &format!("select {name}"))
            .assert_refused(1, &[name, "more than the file holds"]);
    }
}

#[test]
fn a_picture_past_the_limit_on_values() {
    let folder = Folder::new();
    for (name, bytes) in [("in.png", png(17_000)), ("in.tif", tiff(17_000))] {
        // Long enough to hold the picture, were it blank and well compressed.
        folder.write(name, [bytes, vec![0; 100_000]].concat());
        capped(&folder, &format!("select {name}")).assert_refused(1, &[name, "268435456 values"]);
    }
}

#[test]
fn a_cloud_that_claims_more_than_it_holds() {
    let folder = Folder::new();
    let ply = "ply\nformat binary_little_endian 1.0\nelement vertex 80000000\nproperty float x\n\
               property float y\nproperty float z\nend_header\n0123456789ab";
    let pcd = "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 80000000\n\
               HEIGHT 1\nPOINTS 80000000\nDATA binary\n0123456789ab";
    for (name, content) in [("in.ply", ply), ("in.pcd", pcd)] {
        folder.write(name, content);
        capped(&folder, &format!("surface {name}")).assert_refused(1, &[name, "claims 80000000"]);
    }
}

#[test]
fn a_file_past_the_limit_on_bytes_or_past_the_memory() {
    let folder = Folder::new();
    for (length, cause) in [((1 << 31) + 1, "2147483648 bytes"), (1 << 30, "needs about 1.3 GB")] {
        for (command, name) in
            [("select", "in.csv"), ("surface", "in.ply"), ("restore -o r.npy", "k.json")]
        {
            // A sparse file, which takes no room on the disk.
            File::create(folder.path(name)).unwrap().set_len(length).unwrap();
            capped(&folder, &format!("{command} {name}")).assert_refused(1, &[name, cause]);
        }
    }
}

#[test]
fn a_table_that_is_too_wide_or_too_long_to_fit() {
    let folder = Folder::with("wide.csv", format!("{}1\n", "1,".repeat(1 << 14)).repeat(2));
    capped(&folder, "select wide.csv").assert_refused(1, &["wide.csv", "16384 columns"]);
    folder.write("long.csv", format!("x,z,y\n{}", "1,3,2\n".repeat(20_001)));
    capped(&folder, "fit long.csv --value y --neighbours 30000")
        .assert_refused(1, &["long.csv", "20000"]);
}

#[test]
fn kept_samples_that_claim_too_large_a_grid() {
    let folder = Folder::new();
    let stored = include_str!("stored/image.json").replace("\"width\":4", "\"width\":400000000");
    folder.write("k.json", stored);
    capped(&folder, "restore k.json -o out.npy").assert_refused(1, &["k.json", "268435456"]);
}

#[test]
fn a_job_past_the_memory_is_refused_with_its_size() {
    let folder = Folder::with(
        "in.npy",
        [npy(1000), (0..1_000_000).map(|i| (i % 251) as u8).collect()].concat(),
    );
    folder.write("large.npy", [npy(6000), vec![0; 36_000_000]].concat());
    folder.write("k.csv", "index\n0\n");
    folder.write(
        "k.json",
        include_str!("stored/image.json").replace("\"width\":4", "\"width\":4000000"),
    );
    folder.write(
        "t.csv",
        (0..9000).map(|x| format!("{x},{},{}\n", x % 7, x % 11)).collect::<String>(),
    );
    for line in [
        "select in.npy",
        "thin in.npy",
        "score in.npy --kept k.csv",
        "restore k.json -o out.npy",
        "fit t.csv --value 1 --neighbours 9000",
        "fill in.npy",
        "thin large.npy",
    ] {
        let name = line.split(' ').nth(1).unwrap();
        capped(&folder, line).assert_refused(1, &[name, "needs about", "B of memory"]);
    }
}

#[test]
fn a_table_past_the_memory_is_refused_with_its_size() {
    let folder = Folder::with("in.csv", format!("a,b\n{}", "1,2\n".repeat(3_000_000)));
    for line in ["thin in.csv --max-error 1", "features in.csv", "place in.csv"] {
        capped(&folder, line).assert_refused(1, &["in.csv", "needs about", "B of memory"]);
    }
    // This one can be read and thinned, but not packed.
    let row =
        |row: usize| format!("{row},{},{},{}\n", row * row % 101, row * row % 103, row * row % 107);
    folder
        .write("long.csv", "time,a,b,c\n".to_owned() + &(0..200_000).map(row).collect::<String>());
    capped(&folder, "thin long.csv --max-error 0 -o kept.suff").assert_refused(1, &["needs about"]);
    folder.write("small.csv", "time,v\n0,1\n5,2\n");
    folder.run("thin small.csv --keep 2 -o kept.suff");
    capped(&folder, "restore kept.suff --at in.csv -o out.csv")
        .assert_refused(1, &["in.csv", "needs about"]);
}
