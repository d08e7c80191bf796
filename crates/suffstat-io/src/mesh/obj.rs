//! The OBJ format.

use std::io::Write;

use super::data::MeshData;
use crate::Cause;

pub(super) fn encode(sink: &mut impl Write, mesh: &MeshData) -> Result<(), Cause> {
    for [x, y, z] in mesh.vertices {
        writeln!(sink, "v {x:?} {y:?} {z:?}")?;
    }
    for triangle in mesh.triangles {
        let [a, b, c] = triangle.map(|index| u64::from(index) + 1);
        writeln!(sink, "f {a} {b} {c}")?;
    }
    Ok(())
}
