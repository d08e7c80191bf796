//! The ASPRS's LAS format for lidar, and LAZ, its compressed form.

use std::{io::Cursor, panic::catch_unwind, path::Path};

use las::{
    Header, Point, Reader,
    point::{Classification, Format},
    raw,
};

use super::overclaim;
use crate::{Cause, Error, MAX_VALUES, Table, source::read_bytes};

const FORMAT: &str = "LAS";
const NAMES: [&str; 5] = ["x", "y", "z", "intensity", "classification"];
/// Points are unpacked so many at a time, so that memory follows the data and not the header.
const BATCH: u64 = 4096;

pub(crate) struct LasCloud {
    pub(crate) table: Table,
    /// Each row's place among the file's points, from 0.
    pub(crate) records: Vec<usize>,
}

pub(crate) fn read(path: &Path) -> Result<LasCloud, Error> {
    let survey = read_bytes(path).and_then(|bytes| {
        check_claims(&bytes)?;
        // The decompressor indexes by what it decodes, without checks.
        catch_unwind(|| decode(path, bytes))
            .unwrap_or_else(|_| Err(malformed("the compressed points are damaged")))
    });
    survey.map_err(|cause| cause.in_file(path))
}

fn malformed(detail: impl std::fmt::Display) -> Cause {
    Cause::malformed(FORMAT, detail)
}

fn decode(path: &Path, bytes: Vec<u8>) -> Result<LasCloud, Cause> {
    let mut reader = Reader::new(Cursor::new(bytes)).map_err(malformed)?;
    let record_bytes = u64::from(reader.header().point_format().len());
    if reader.header().laz_vlr().is_ok_and(|packing| packing.items_size() != record_bytes) {
        return Err(malformed("the compressed fields do not make up a point"));
    }
    let (mut values, mut records, mut total) = (Vec::new(), Vec::new(), 0);
    let mut outside = 0usize;
    for _ in 0..reader.header().number_of_points().div_ceil(BATCH) {
        for point in reader.read_points(BATCH).map_err(malformed)?.points() {
            let point = point.map_err(malformed)?;
            if !is_rejected(&point) {
                let class = u8::from(point.classification);
                values.extend([point.x, point.y, point.z, point.intensity.into(), class.into()]);
                records.push(total);
                outside += usize::from(!is_within_bounds(&point, reader.header()));
            }
            total += 1;
        }
    }
    if total == 0 {
        return Err(Cause::Empty);
    } else if records.is_empty() {
        let what = "a survey whose every point is withheld or classed as noise";
        return Err(Cause::unsupported(what, "clear those marks, or choose another file"));
    }
    let rejected = total - records.len();
    let note = (rejected > 0)
        .then(|| format!("left out {rejected} point(s) that are withheld or classed as noise"));
    // LAZ has no checksum, so this is the only trace that damage leaves.
    let doubt = (outside > 0).then(|| {
        format!("{outside} point(s) lie outside the bounds in the header; the file may be damaged")
    });
    let notes = note.into_iter().chain(doubt);
    Ok(LasCloud {
        table: Table::named(path, NAMES.map(String::from).into(), values, notes),
        records,
    })
}

/// Writers may find the bounds before they round to the file's step.
fn is_within_bounds(point: &Point, header: &Header) -> bool {
    let (las::Bounds { min, max }, steps) = (header.bounds(), header.transforms());
    let axes = [
        (point.x, min.x, max.x, steps.x),
        (point.y, min.y, max.y, steps.y),
        (point.z, min.z, max.z, steps.z),
    ];
    axes.iter().all(|(value, min, max, step)| (min - step.scale..=max + step.scale).contains(value))
}

fn is_rejected(point: &Point) -> bool {
    point.is_withheld
        || matches!(point.classification, Classification::LowPoint | Classification::HighNoise)
}

/// The libraries allocate by the file's sizes without checking them.
fn check_claims(bytes: &[u8]) -> Result<(), Cause> {
    const COMPRESSED: u8 = 0x80;
    /// From the start of an extended record to its length.
    const EXTENDED_LENGTH_AT: u64 = 20;
    let header = raw::Header::read_from(bytes).map_err(malformed)?;
    let large_count = header.large_file.map_or(0, |large| large.number_of_point_records);
    let count = large_count.max(header.number_of_point_records.into());
    let (size, start) = (bytes.len() as u64, u64::from(header.offset_to_point_data));
    let is_whole = match header.point_data_record_format & COMPRESSED {
        0 => {
            count.saturating_mul(header.point_data_record_length.into())
                <= size.saturating_sub(start)
        }
        _ => chunks_fit(bytes, &header).unwrap_or(false),
    };
    if !is_whole {
        return Err(overclaim(FORMAT, count, "points"));
    } else if count > (MAX_VALUES / NAMES.len()) as u64 {
        return Err(Cause::TooLarge { what: "points", limit: MAX_VALUES / NAMES.len() });
    }
    let is_within = |extended: raw::header::Evlr| {
        let length = at(bytes, extended.start_of_first_evlr.saturating_add(EXTENDED_LENGTH_AT));
        length.is_some_and(|length| u64::from_le_bytes(length) <= size)
    };
    match header.evlr.is_none_or(is_within) {
        true => Ok(()),
        false => Err(malformed("an extended record runs past the end of the file")),
    }
}

/// Whether a LAZ file could hold the chunks that it lists. `None` if a size lies outside it.
fn chunks_fit(bytes: &[u8], header: &raw::Header) -> Option<bool> {
    /// In the point formats from 6 on, each field is packed as a layer, and these are in all.
    const COMMON_LAYERS: u64 = 9;
    let size_at = |place: u64| at(bytes, place).map(u32::from_le_bytes).map(u64::from);
    // The points start with the place of the table of chunks. A writer that could not seek leaves
    // −1 there, and puts the place last in the file.
    let start = u64::from(header.offset_to_point_data);
    let table = match u64::from_le_bytes(at(bytes, start)?) {
        u64::MAX => u64::from_le_bytes(*bytes.last_chunk()?),
        place => place,
    };
    let chunk_count = size_at(table.checked_add(4)?)?;
    let format = Format::new(header.point_data_record_format).ok()?;
    let record_bytes = u64::from(header.point_data_record_length);
    let optional = [format.has_color, format.has_nir, format.has_waveform].map(u64::from);
    let extra_bytes = record_bytes.checked_sub(format.len().into())?;
    let layers = COMMON_LAYERS + optional.iter().sum::<u64>() + extra_bytes;
    let mut chunk = start + 8;
    while format.is_extended && chunk < table {
        // A chunk is one plain point, a count, the layers' sizes and the layers.
        let sizes = chunk + record_bytes + 4;
        let packed: Option<u64> = (0..layers).map(|layer| size_at(sizes + 4 * layer)).sum();
        chunk = sizes + 4 * layers + packed?;
    }
    Some(chunk <= table && chunk_count <= table)
}

fn at<const N: usize>(bytes: &[u8], place: u64) -> Option<[u8; N]> {
    bytes.get(usize::try_from(place).ok()?..)?.first_chunk().copied()
}
