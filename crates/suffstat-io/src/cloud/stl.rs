//! The distinct vertices of an STL file, in the order of their first use, and its facets.
//!
//! `stl_io` is not used here. It rounds text to single precision, stops at the first of several
//! solids, and takes a binary file whose title starts with `solid` for text.

use std::{collections::HashMap, path::Path};

use super::{MeshFile, check_end, number, overclaim};
use crate::{Cause, Error, Table, source::read_bytes};

const FORMAT: &str = "STL";
const TITLE_BYTES: usize = 80;
/// A normal, three corners and two spare bytes.
const FACET_BYTES: usize = 50;

pub(crate) fn read(path: &Path) -> Result<MeshFile, Error> {
    let in_file = |cause: Cause| cause.in_file(path);
    let bytes = read_bytes(path).map_err(in_file)?;
    // Within the size limit, a binary file's count of facets has a high byte that no text has.
    let is_binary = bytes.get(TITLE_BYTES + 3).is_some_and(|&byte| byte < b'\t');
    let corners = match is_binary {
        true => binary_corners(&bytes[TITLE_BYTES..]).map_err(in_file)?,
        false => text_corners(path, &String::from_utf8_lossy(&bytes))?,
    };
    if corners.is_empty() {
        return Err(in_file(Cause::Empty));
    }
    let (mut numbers, mut vertices) = (HashMap::new(), Vec::new());
    // Adding zero turns −0 into 0.
    let mut number = |corner: &[f64; 3]| {
        *numbers.entry(corner.map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
            vertices.push(*corner);
            vertices.len() - 1
        })
    };
    let faces = corners.chunks(3).map(|facet| facet.iter().map(&mut number).collect()).collect();
    let names = ["x", "y", "z"].map(String::from).into();
    Ok(MeshFile { table: Table::named(path, names, vertices.into_flattened(), None), faces })
}

fn binary_corners(bytes: &[u8]) -> Result<Vec<[f64; 3]>, Cause> {
    let (count, body) = bytes.split_first_chunk().ok_or(Cause::Empty)?;
    let count = u32::from_le_bytes(*count);
    let (facets, rest) = (body.split_at_checked((count as usize).saturating_mul(FACET_BYTES)))
        .ok_or_else(|| overclaim(FORMAT, count.into(), "facets"))?;
    check_end(FORMAT, rest)?;
    let corners = facets.as_chunks::<FACET_BYTES>().0.iter().flat_map(|facet| {
        let vectors = facet.as_chunks::<4>().0.as_chunks::<3>().0;
        vectors[1..].iter().map(|corner| corner.map(|x| f32::from_le_bytes(x).into()))
    });
    Ok(corners.collect())
}

fn text_corners(path: &Path, text: &str) -> Result<Vec<[f64; 3]>, Error> {
    let (mut corners, mut is_ended) = (Vec::new(), false);
    for (index, line) in text.lines().enumerate() {
        let mut words = line.split_ascii_whitespace();
        let Some(keyword) = words.next() else { continue };
        if keyword.eq_ignore_ascii_case("vertex") {
            let corner = corner(&words.collect::<Vec<_>>());
            corners.push(corner.map_err(|cause| cause.at_line(path, index + 1))?);
            is_ended = false;
        }
        is_ended |= keyword.eq_ignore_ascii_case("endsolid");
    }
    match is_ended {
        true => Ok(corners),
        false => Err(Cause::malformed(FORMAT, "it does not end with endsolid").in_file(path)),
    }
}

fn corner(words: &[&str]) -> Result<[f64; 3], Cause> {
    match words {
        [x, y, z] => Ok([number(x, "x")?, number(y, "y")?, number(z, "z")?]),
        _ => Err(Cause::malformed(FORMAT, format_args!("a vertex has {} numbers", words.len()))),
    }
}
