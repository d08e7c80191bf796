//! The mesh of an image that was thinned to triangles.

use std::path::Path;

use suffstat::mrf::KeptSamples;
use suffstat_io::MeshData;

use crate::{
    error::{Result, usage},
    files::Files,
    message::Setting,
};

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
