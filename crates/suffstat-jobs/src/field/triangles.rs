//! Thinning an image to triangles, and their mesh.

use std::path::Path;

use suffstat::{
    Summary,
    info::Observer,
    mrf::{Interpolation, KeptSamples},
};
use suffstat_io::MeshData;

use super::{
    fill_value,
    input::SampleInput,
    selection::Selection,
    thin::{ThinOptions, bounds_for, described},
};
use crate::{
    error::{Result, usage},
    files::Files,
    message::{Message, Setting, message},
};

pub(super) fn thin(
    input: &SampleInput,
    options: &ThinOptions,
    observer: &Observer,
    notes: &mut Vec<Message>,
) -> Result<Selection> {
    if options.guide.is_some() {
        return Err(usage![Setting::Guide, " is for Laplace's equation, and not for triangles"]);
    }
    notes.extend(input.notes.iter().cloned().chain(fill_value::suspicion(&input.samples)));
    let (bounds, solver) = (options.bounds(), options.solver(input, observer, notes)?.prune());
    let is_refitted = options.refit_values && bounds.is_empty();
    if options.refit_values && !is_refitted {
        notes.push(message![
            "refitting could break the bound, so the triangles keep their measured values"
        ]);
    }
    let mut interpolation = Interpolation::new(&input.samples).refit_values(is_refitted);
    if options.keep_extremes {
        interpolation = interpolation.keep_extremes();
    }
    let restoration = input.name.blame(match &bounds[..] {
        [] => suffstat::triangulate(&interpolation, &solver),
        _ => suffstat::triangulate_within(
            &interpolation,
            &bounds_for(&bounds, input.samples.channel_count())?,
            &solver,
        ),
    })?;
    Ok(described(input, None, Summary::unscored(restoration), is_refitted, notes))
}

/// A vertex is its column, its row counted from the bottom, and its value.
pub(super) fn save_mesh(kept: &KeptSamples, files: &mut Files, path: &Path) -> Result<()> {
    let triangles =
        kept.triangles().filter(|triangles| triangles.values.len() == triangles.pixels.len());
    let triangles = triangles.ok_or_else(|| {
        usage!["a mesh needs an image of one channel, and triangles from ", Setting::Interpolate]
    })?;
    let (width, height) = (kept.grid().width(), kept.grid().height());
    let vertex = |(pixel, &value): (&usize, &f64)| {
        [(pixel % width) as f64, (height - 1 - pixel / width) as f64, value]
    };
    let vertices: Vec<[f64; 3]> =
        triangles.pixels.iter().zip(&triangles.values).map(vertex).collect();
    let faces: Vec<[u32; 3]> = triangles.faces.iter().map(|&[a, b, c]| [a, c, b]).collect();
    Ok(files.outputs.mesh(path, MeshData::new(&vertices, &faces))?)
}
