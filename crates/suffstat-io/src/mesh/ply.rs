//! The PLY format.

use std::io::Write;

use ply_rs_bw::ply::{
    Addable, ElementDef, Encoding, Header, PropertyAccess, PropertyDef, PropertyType, ScalarType,
};
use ply_rs_bw::writer::Writer;

use super::data::MeshData;
use crate::Cause;

const DOUBLES: [&str; 4] = ["x", "y", "z", "std"];
/// The std again, under the name and type that MeshLab shows.
const QUALITY: &str = "quality";
const CHANNELS: [&str; 3] = ["red", "green", "blue"];

#[derive(Default)]
struct Vertex {
    doubles: [f64; 4],
    colour: [u8; 3],
}

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self::default()
    }

    fn get_double(&self, name: &str) -> Option<f64> {
        DOUBLES.iter().position(|&other| other == name).map(|index| self.doubles[index])
    }

    fn get_float(&self, name: &str) -> Option<f32> {
        (name == QUALITY).then_some(self.doubles[3] as f32)
    }

    fn get_uchar(&self, name: &str) -> Option<u8> {
        CHANNELS.iter().position(|&other| other == name).map(|index| self.colour[index])
    }
}

struct Face([u32; 3]);

impl PropertyAccess for Face {
    fn new() -> Self {
        Self([0; 3])
    }

    fn get_list_uint(&self, _name: &str) -> Option<&[u32]> {
        Some(&self.0)
    }
}

pub(super) fn encode(sink: &mut impl Write, mesh: &MeshData) -> Result<(), Cause> {
    let (mut vertex, mut face) = (ElementDef::new("vertex".into()), ElementDef::new("face".into()));
    (vertex.count, face.count) = (mesh.vertices.len(), mesh.triangles.len());
    let doubles = &DOUBLES[..3 + usize::from(mesh.stds.is_some())];
    let channels = if mesh.colours.is_some() { &CHANNELS[..] } else { &[] };
    let singles = if mesh.stds.is_some() { &[QUALITY][..] } else { &[] };
    for (names, scalar) in
        [(doubles, ScalarType::Double), (channels, ScalarType::UChar), (singles, ScalarType::Float)]
    {
        for &name in names {
            let kind = PropertyType::Scalar(scalar.clone());
            vertex.properties.add(PropertyDef::new(name.into(), kind));
        }
    }
    let indices = PropertyType::List(ScalarType::UChar, ScalarType::UInt);
    face.properties.add(PropertyDef::new("vertex_indices".into(), indices));
    let mut header = Header::new();
    header.encoding = Encoding::BinaryLittleEndian;
    header.elements.add(vertex.clone());
    header.elements.add(face.clone());

    let (vertex_writer, face_writer) = (Writer::new(), Writer::new());
    vertex_writer.write_header(sink, &header)?;
    for (index, &[x, y, z]) in mesh.vertices.iter().enumerate() {
        let std = mesh.stds.map_or(0.0, |stds| stds[index]);
        let colour = mesh.colours.map_or([0; 3], |colours| colours[index]);
        let element = Vertex { doubles: [x, y, z, std], colour };
        vertex_writer.write_little_endian_element(sink, &element, &vertex)?;
    }
    for &triangle in mesh.triangles {
        face_writer.write_little_endian_element(sink, &Face(triangle), &face)?;
    }
    Ok(())
}
