//! Points in the plane or in space, with what was measured at them.

use std::{collections::HashMap, path::Path};

use crate::{
    Cause, Error, Message, PointOptions, ReadOption, Table, WrittenPose,
    cloud::{las, obj, pcd, ply, pts, stl},
    error::excerpt,
    message,
    number::truth,
    point_roles::Roles,
    source::{extension, read_text},
    unnamed_columns::{Convention, is_unnamed, numbers},
};

/// At least one point. Every number is finite and in the file's own units.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Points {
    /// The number of coordinates: 2 or 3.
    pub dimension: usize,
    /// Point after point.
    pub coordinates: Vec<f64>,
    /// Laid out as the coordinates, and of any length. A missing normal is zero.
    pub normals: Option<Vec<f64>>,
    /// Where each point's ray began, laid out as the coordinates.
    pub origins: Option<Vec<f64>>,
    /// Whether each point lies on a surface. If not, its ray ended there, in free space.
    pub hits: Option<Vec<bool>>,
    /// The number of each point's group, from 0 in the order in which their labels first appear. A point
    /// with no label has none.
    pub groups: Option<Vec<Option<u32>>>,
    /// The standard deviation of each point's noise, if a column was named.
    pub noise_stds: Option<Vec<f64>>,
    /// The value at each point, if a column was named.
    pub values: Option<Vec<f64>>,
    /// The sensor's pose, if the file records it: a PCD's `VIEWPOINT`, unless that is the default.
    pub viewpoint: Option<WrittenPose>,
    /// Whether the file has the default `VIEWPOINT`. The sensor was then at the origin, or the writer
    /// did not know where it was, so `viewpoint` is `None`.
    pub assumed_viewpoint: bool,
    /// Each point's data row, from 0.
    pub rows: Vec<usize>,
    /// The names of the coordinates' columns; `x`, `y` and `z` if the file has none.
    pub coordinate_names: Vec<String>,
    /// Choices made in reading that the user should hear of.
    pub notes: Vec<Message>,
}

/// Reads a table (`csv`, `tsv`, `txt`, `dat`, `parquet`, or `-` for standard input), a cloud as text (`xyz`,
/// `xyzn`, `xyzrgb`, `pts`, `asc`), an `npy` array with one point a row, or a `ply`, `pcd`, `obj`,
/// `stl`, `las` or `laz` file, by its extension in any letter case.
///
/// A cloud's columns are its vertex properties or fields. PLY is text or binary in either byte order;
/// PCD is text, binary or compressed. An OBJ's normals are read if no vertex has two different ones.
/// An STL gives its distinct vertices. LAS points that are withheld or classed as noise are left out.
///
/// Columns named `x,y[,z][,nx,ny[,nz]]` are found in any case and order, also within longer names
/// such as `normal_x` or `/tip/linear/x`. `I,J,K` are a normal too. Without names, the
/// coordinates come first, and further columns are a normal only if they have unit length. A normal
/// with 1 in a column `estimated_normal` counts as missing.
/// Rows that lack a coordinate, or the noise or value asked for,
/// are skipped with a note. Rays are read from `ox,oy[,oz]` (or `origin_x` and so on) and `hit`,
/// and the labels of groups, as numbers or text, from `group`.
///
/// # Errors
/// If the file is unreadable, damaged or over a size limit; if its columns are ambiguous or of the
/// wrong dimension; if a number is infinite or a noise negative; if an origin is missing, or a hit
/// is neither 0 nor 1; or if no row is complete.
pub fn read_points(path: impl AsRef<Path>, options: &PointOptions) -> Result<Points, Error> {
    let path = path.as_ref();
    let plain = |table: &Table| gather(table, options, Convention::Table);
    let text = |convention| {
        let text = read_text(path, options.dialect.encoding.as_deref())
            .map_err(|cause| cause.in_file(path))?;
        match pts::parse(path, &text)? {
            Some(table) => gather(&table, options, convention),
            None => gather(&Table::parse(path, text, &options.dialect)?, options, convention),
        }
    };
    match extension(path).as_str() {
        "csv" | "tsv" | "txt" | "dat" | "" => text(Convention::Table),
        "xyz" | "pts" | "asc" => text(Convention::Xyz),
        "xyzn" => text(Convention::XyzNormal),
        "xyzrgb" => text(Convention::XyzColour),
        "parquet" => plain(&Table::read_with(path, &options.dialect)?),
"npy" => plain(&Table::read_npy(path)?),
        "ply" => plain(&ply::read(path)?.table),
        "obj" => plain(&obj::read(path)?.table),
        "stl" => plain(&stl::read(path)?.table),
        "pcd" => {
            let pcd::PcdCloud { table, viewpoint } = pcd::read(path)?;
            Ok(Points { viewpoint, assumed_viewpoint: viewpoint.is_none(), ..plain(&table)? })
        }
        "las" | "laz" => {
            let las::LasCloud { table, records } = las::read(path)?;
            let points = plain(&table)?;
            Ok(Points { rows: points.rows.iter().map(|&row| records[row]).collect(), ..points })
        }
        _ => Err(Cause::Extension {
            supported: ".csv, .tsv, .txt, .dat, .parquet, .xyz, .xyzn, .xyzrgb, .pts, .asc, .npy, .ply, .pcd, \
                        .obj, .stl, .las or .laz",
        }
        .in_file(path)),
    }
}

fn gather(table: &Table, options: &PointOptions, convention: Convention) -> Result<Points, Error> {
    let Roles { coords, normals, origins, hit, group, estimated, noise, value, notes } =
        Roles::assign(table, &options.for_names(table.names()), convention)?;
    let mut notes = [table.notes(), &notes].concat();
    let read = |columns: &[usize]| numbers(table, columns);
    let (axes, mut components) = (read(&coords)?, read(&normals)?);
    notes.extend(estimated.and_then(|marks| forget_estimates(table, marks, &mut components)));
    let (noises, values) = (read(noise.as_slice())?, read(value.as_slice())?);
    if let Some(row) = noises.iter().flatten().position(|&std| std < 0.0) {
        return Err(table.error_at(row, Cause::NegativeNoise { row, value: noises[0][row] }));
    }

    let needed = || axes.iter().chain(&noises).chain(&values);
    let (rows, skipped): (Vec<_>, Vec<_>) =
        (0..axes[0].len()).partition(|&row| needed().all(|column| !column[row].is_nan()));
    let needed_names = || table.listed(coords.iter().copied().chain(noise).chain(value));
    if rows.is_empty() {
        return Err(table.error(Cause::NoCompleteRow { columns: needed_names() }));
    }
    if let Some(first) = skipped.first() {
        let (count, names) = (skipped.len(), needed_names());
        notes.push(Message::from(format!(
            "skipped {count} row(s) that lack one of {names:?}, first data row {first}"
        )));
    }
    let origins = read(&origins)?;
    if let Some(&row) = rows.iter().find(|&&row| origins.iter().any(|axis| axis[row].is_nan())) {
        return Err(table.error_at(row, Cause::MissingOrigin { row }));
    }
    let hits = hit.map(|column| rows.iter().map(|&row| is_hit(table, row, column)).collect());
    let interleaved = |columns: &[Vec<f64>]| {
        let mut numbers = Vec::with_capacity(rows.len() * columns.len());
        for &row in &rows {
            let is_whole = columns.iter().all(|column| !column[row].is_nan());
            numbers.extend(columns.iter().map(|column| if is_whole { column[row] } else { 0.0 }));
        }
        numbers
    };
    let if_any = |columns: &[Vec<f64>]| (!columns.is_empty()).then(|| interleaved(columns));
    let name = |(&column, axis): (&usize, &str)| match is_unnamed(table) {
        true => axis.to_owned(),
        false => table.names()[column].clone(),
    };
    Ok(Points {
        dimension: coords.len(),
        coordinates: interleaved(&axes),
        normals: if_any(&components),
        origins: if_any(&origins),
        hits: hits.transpose()?,
        groups: group.map(|column| group_numbers(table, &rows, column)),
        noise_stds: if_any(&noises),
        values: if_any(&values),
        viewpoint: None,
        assumed_viewpoint: false,
        coordinate_names: coords.iter().zip(["x", "y", "z"]).map(name).collect(),
        rows,
        notes,
    })
}

/// Makes the marked normals missing, so that a guess does not come back as a measurement.
fn forget_estimates(
    table: &Table,
    marks: usize,
    components: &mut Vec<Vec<f64>>,
) -> Option<Message> {
    let count = components.first()?.len();
    let marked: Vec<_> =
        (0..count).filter(|&row| truth(&table.written(row, marks)) == Some(true)).collect();
    for component in components.iter_mut() {
        marked.iter().for_each(|&row| component[row] = f64::NAN);
    }
    if marked.len() == count {
        components.clear();
    }
    (!marked.is_empty()).then(|| {
        let fact =
            format!("{} normal(s) are marked as estimated, and count as missing", marked.len());
        message![fact, "; naming them with ", ReadOption::Normals, " takes them as measured"]
    })
}

fn group_numbers(table: &Table, rows: &[usize], column: usize) -> Vec<Option<u32>> {
    let mut numbers = HashMap::new();
    let number = |&row: &usize| {
        let (label, next) = (table.written(row, column), numbers.len() as u32);
        (!table.is_hole(&label)).then(|| *numbers.entry(label).or_insert(next))
    };
    rows.iter().map(number).collect()
}

fn is_hit(table: &Table, row: usize, column: usize) -> Result<bool, Error> {
    let text = table.written(row, column);
    truth(&text).ok_or_else(|| {
        let (column, text) = (excerpt(&table.names()[column], 60), excerpt(&text, 60));
        table.error_at(row, Cause::NotAHit { row, column, text })
    })
}
