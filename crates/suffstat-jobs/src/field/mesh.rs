//! The mesh of a height map, where it stands on the map.

use std::path::Path;

use suffstat::mrf::{KeptSamples, Samples};
use suffstat_io::{MeshData, PixelMap};

use super::source::Source;
use crate::{
    error::{Result, usage},
    files::Files,
    message::{Setting, message},
    report::count,
};

pub(super) fn save_mesh(
    samples: &KeptSamples,
    original: Option<&Samples>,
    source: &Source,
    files: &mut Files,
    path: &Path,
) -> Result<()> {
    let (Source::Image(raster), Some(mesh)) = (source, samples.mesh(original)?) else {
        return Err(usage![
            "a mesh needs an image of one channel, and triangles from ",
            Setting::Interpolate
        ]);
    };
    if mesh.faces.is_empty() {
        return Err(usage![
            "no three valid pixels lie side by side, so the mesh would be empty; `fill` the holes first"
        ]);
    }
    let (width, height, scaling) =
        (samples.grid().width(), samples.grid().height(), raster.scaling());
    let map = raster.pixel_map().unwrap_or(PixelMap::upright(height));
    let vertex = |(pixel, &value): (&usize, &f64)| {
        let [x, y] = map.centre(pixel % width, pixel / width);
        [x, y, scaling.apply(value)]
    };
    let vertices: Vec<[f64; 3]> = mesh.pixels.iter().zip(&mesh.values).map(vertex).collect();
    let facing_up = |&[a, b, c]: &[u32; 3]| if map.is_upright() { [a, c, b] } else { [a, b, c] };
    let faces: Vec<[u32; 3]> = mesh.faces.iter().map(facing_up).collect();
    files.outputs.mesh(path, MeshData::new(&vertices, &faces))?;

    let mut note = |text| files.notes.push(message![format!("{}: ", path.display()), text]);
    match raster.georeference.as_deref() {
        Some(own) if own.pixel_map().is_none() => note(message![
            "x and y are pixels, as no affine map places this raster; warp it first, as gdalwarp does"
        ]),
        Some(own) if own.is_in_degrees() => note(message![
            "x and y are degrees and z is not, so its slopes are not true ones; project the raster first, as \
             gdalwarp -t_srs does"
        ]),
        _ => {}
    }
    if mesh.left_out > 0 {
        note(message![format!(
            "{} valid pixel(s) stand alone or in a line between holes, and are in no triangle",
            count(mesh.left_out)
        )]);
    }
    if samples.triangles().is_none() {
        note(message![
            "every pixel is a vertex; for fewer, ask for triangles with ",
            Setting::Interpolate
        ]);
    }
    Ok(())
}
