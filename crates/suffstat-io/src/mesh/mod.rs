//! Triangle meshes, written as PLY, OBJ or STL.

mod data;
mod obj;
mod ply;
mod stl;

use std::io::Write;

pub use self::data::MeshData;
use crate::Cause;

pub(crate) fn encode(sink: &mut impl Write, mesh: &MeshData, extension: &str) -> Result<(), Cause> {
    mesh.check()?;
    match extension {
        "ply" => ply::encode(sink, mesh),
        "obj" => obj::encode(sink, mesh),
        "stl" => stl::encode(sink, mesh),
        _ => Err(Cause::Extension { supported: ".ply, .obj or .stl" }),
    }
}
