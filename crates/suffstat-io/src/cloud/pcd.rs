//! The Point Cloud Library's PCD format.

use std::path::Path;

use pcd_rs::{DataKind, DynReader, Field, FieldDef, PcdMeta, ViewPoint};

use super::{TextBody, check_end, note_open_end, number, overclaim, reserve, split_header};
use crate::{Cause, Error, MAX_FILE_BYTES, Table, WrittenPose, source::read_bytes};

const FORMAT: &str = "PCD";
/// LZF's densest token turns 3 bytes into 264.
const LZF_MAX_RATIO: u64 = 88;

pub(crate) struct PcdCloud {
    pub(crate) table: Table,
    /// `None` for the default pose, which writers also leave when they know none.
    pub(crate) viewpoint: Option<WrittenPose>,
}

pub(crate) fn read(path: &Path) -> Result<PcdCloud, Error> {
    let in_file = |cause: Cause| cause.in_file(path);
    let bytes = read_bytes(path).map_err(in_file)?;
    let (header, body) =
        split_header(&bytes, "DATA").ok_or_else(|| in_file(malformed("it has no DATA line")))?;
    let whole_header = with_defaults(&header);
    let meta = PcdMeta::from_reader(whole_header.as_bytes()).map_err(malformed).map_err(in_file)?;
    check_claims(&meta, body).map_err(in_file)?;
    let viewpoint = viewpoint(&meta.viewpoint).map_err(in_file)?;
    let columns = meta.field_defs.iter().filter(|field| is_column(field));
    let names: Vec<_> = columns.map(|field| field.name.clone()).collect();
    let mut values = reserve(meta.num_points as usize, names.len()).map_err(in_file)?;
    let mut note = None;
    if meta.data == DataKind::Ascii {
        read_text(TextBody::new(path, FORMAT, &header, body), &meta, &mut values)?;
        note = note_open_end(body);
    } else {
        read_binary(&whole_header, body, &meta, &mut values).map_err(in_file)?;
    }
    Ok(PcdCloud { table: Table::named(path, names, values, note), viewpoint })
}

/// Adds the entries that the Point Cloud Library lets a file leave out, and `pcd_rs` does not.
fn with_defaults(header: &str) -> String {
    let entry = |key: &str| {
        header.lines().find_map(|line| {
            let mut words = line.split_ascii_whitespace();
            words.next().filter(|word| word.eq_ignore_ascii_case(key)).and(words.next())
        })
    };
    let defaults = [("VERSION", Some("0.7")), ("WIDTH", entry("POINTS")), ("HEIGHT", Some("1"))];
    let absent = defaults.into_iter().filter(|(key, _)| entry(key).is_none());
    absent.filter_map(|(key, value)| Some(format!("{key} {}\n", value?))).collect::<String>()
        + header
}

fn malformed(detail: impl std::fmt::Display) -> Cause {
    Cause::malformed(FORMAT, detail)
}

/// Padding and descriptors of several numbers are left out.
fn is_column(field: &FieldDef) -> bool {
    field.count == 1 && !field.is_padding()
}

fn viewpoint(pose: &ViewPoint) -> Result<Option<WrittenPose>, Cause> {
    let (position, quaternion) =
        ([pose.tx, pose.ty, pose.tz], [pose.qx, pose.qy, pose.qz, pose.qw]);
    if !position.iter().chain(&quaternion).all(|number| number.is_finite()) {
        return Err(malformed("the VIEWPOINT is not finite"));
    }
    Ok((*pose != ViewPoint::default())
        .then_some(WrittenPose::Quaternion { translation: position, quaternion }))
}

/// The library allocates and indexes by the header's sizes without checking them.
fn check_claims(meta: &PcdMeta, body: &[u8]) -> Result<(), Cause> {
    let PcdMeta { width, height, num_points: count, .. } = *meta;
    let total = |bytes_each: fn(&FieldDef) -> u64| {
        let sizes = meta.field_defs.iter().map(|f| f.count.saturating_mul(bytes_each(f)));
        sizes.fold(0, u64::saturating_add).saturating_mul(count)
    };
    let data_bytes = total(|field| field.kind.byte_size() as u64);
    let too_short = || overclaim(FORMAT, count, "points");
    match meta.data {
        _ if count == 0 => return Err(Cause::Empty),
        // A number takes a digit and a separator, which the very last may lack.
        DataKind::Ascii if total(|_| 2) > body.len() as u64 + 1 => return Err(too_short()),
        DataKind::Ascii => {}
        DataKind::Binary if data_bytes > body.len() as u64 => return Err(too_short()),
        DataKind::Binary => check_end(FORMAT, &body[data_bytes as usize..])?,
        DataKind::BinaryCompressed => {
            let [packed, unpacked, ..] = *body.as_chunks().0 else { return Err(too_short()) };
            let [packed, unpacked] = [packed, unpacked].map(u32::from_le_bytes).map(u64::from);
            if packed + 8 > body.len() as u64 {
                return Err(overclaim(FORMAT, packed, "compressed bytes"));
            } else if data_bytes > packed * LZF_MAX_RATIO {
                return Err(too_short());
            } else if data_bytes != unpacked {
                return Err(malformed(format_args!(
                    "{count} points take {data_bytes} bytes, but the data unpack to {unpacked}"
                )));
            } else if unpacked > MAX_FILE_BYTES as u64 {
                return Err(Cause::TooLarge { what: "unpacked bytes", limit: MAX_FILE_BYTES });
            }
        }
    }
    if width.checked_mul(height) != Some(count) {
        return Err(malformed(format_args!(
            "WIDTH {width} by HEIGHT {height} is not POINTS {count}"
        )));
    }
    Ok(())
}

fn read_text(mut body: TextBody, meta: &PcdMeta, values: &mut Vec<f64>) -> Result<(), Error> {
    let expected = meta.field_defs.iter().map(|field| field.count as usize).sum();
    body.read(meta.num_points as usize, "points", |mut words| {
        if words.len() != expected {
            return Err(Cause::Ragged { found: words.len(), expected });
        }
        for field in &meta.field_defs {
            if is_column(field) {
                values.push(number(words[0], &field.name)?);
            }
            words = &words[field.count as usize..];
        }
        Ok(())
    })?;
    body.finish()
}

fn read_binary(
    header: &str,
    body: &[u8],
    meta: &PcdMeta,
    values: &mut Vec<f64>,
) -> Result<(), Cause> {
    let file = std::io::Read::chain(header.as_bytes(), body);
    for record in DynReader::from_reader(file).map_err(malformed)? {
        let record = record.map_err(malformed)?;
        // A record has no entry for padding.
        let fields = record.0.iter().zip(meta.field_defs.iter().filter(|f| !f.is_padding()));
        values.extend(fields.filter(|(_, field)| is_column(field)).map(|(data, _)| first(data)));
    }
    Ok(())
}

fn first(field: &Field) -> f64 {
    match field {
        Field::I8(values) => values[0].into(),
        Field::I16(values) => values[0].into(),
        Field::I32(values) => values[0].into(),
        Field::I64(values) => values[0] as f64,
        Field::U8(values) => values[0].into(),
        Field::U16(values) => values[0].into(),
        Field::U32(values) => values[0].into(),
        Field::U64(values) => values[0] as f64,
        Field::F32(values) => values[0].into(),
        Field::F64(values) => values[0],
    }
}
