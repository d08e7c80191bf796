//! The vertices and faces of a PLY file. Its other elements are read only to see that the file is whole.

use std::{collections::HashMap, path::Path};

use npyz::half::f16;
use ply_rs_bw::{
    parser::Parser,
    ply::{
        ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyDef,
        PropertyType, ScalarType,
    },
};

use super::{
    MeshFile, TextBody, check_end, note_open_end, number, overclaim, reserve, split_header,
};
use crate::{Cause, Error, Table, source::read_bytes};

const FORMAT: &str = "PLY";

/// Gives a number's true value from that of its bytes as another type.
type Reread = fn(f64) -> f64;
/// By each property's stand-in name.
type OddTypes = HashMap<String, Reread>;

/// For a type that writers use and the format lacks, one of the same width that it has.
fn odd_type(name: &str) -> Option<(&'static str, Reread)> {
    Some(match name {
        "int64" | "long" => ("double", |read| read.to_bits() as i64 as f64),
        "uint64" | "ulong" => ("double", |read| read.to_bits() as f64),
        "float16" | "half" => ("ushort", |read| f16::from_bits(read as u16).into()),
        "bool" => ("uchar", |read| read),
        _ => return None,
    })
}

pub(crate) fn read(path: &Path) -> Result<MeshFile, Error> {
    let in_file = |cause: Cause| cause.in_file(path);
    let bytes = read_bytes(path).map_err(in_file)?;
    let (header_text, body) = split_header(&bytes, "end_header")
        .ok_or_else(|| in_file(Cause::malformed(FORMAT, "it has no end_header line")))?;
    let (header, odd) = parse_header(&header_text, body.len()).map_err(in_file)?;
    let vertex = (header.elements.get("vertex"))
        .ok_or_else(|| in_file(Cause::malformed(FORMAT, "it has no vertex element")))?;
    let names: Vec<_> = (vertex.properties.values())
        .filter(|property| matches!(property.data_type, PropertyType::Scalar(_)))
        .map(|property| property.name.clone())
        .collect();
    let mut values = reserve(vertex.count, names.len()).map_err(in_file)?;
    let (mut note, mut faces) = (None, Vec::new());
    if header.encoding == Encoding::Ascii {
        read_text(
            TextBody::new(path, FORMAT, &header_text, body),
            &header,
            &mut values,
            &mut faces,
        )?;
        note = note_open_end(body);
    } else {
        read_binary(body, &header, &mut values, &mut faces).map_err(in_file)?;
        let scalars = vertex
            .properties
            .iter()
            .filter(|(_, own)| matches!(own.data_type, PropertyType::Scalar(_)));
        for (column, (stand_in, _)) in scalars.enumerate() {
            if let Some(reread) = odd.get(stand_in) {
                values.iter_mut().skip(column).step_by(names.len()).for_each(|x| *x = reread(*x));
            }
        }
    }
    Ok(MeshFile { table: Table::named(path, names, values, note), faces })
}

/// The header, if a body of `body_bytes` could hold all its elements with every list empty.
fn parse_header(text: &str, body_bytes: usize) -> Result<(Header, OddTypes), Cause> {
    let (header, odd) = parse_with_any_names(text)?;
    let is_text = header.encoding == Encoding::Ascii;
    // In text a number takes a digit and a separator, which the very last may lack.
    let mut room = body_bytes + usize::from(is_text);
    for element in header.elements.values() {
        let least_bytes = element.properties.values().map(|property| {
            let (PropertyType::Scalar(first) | PropertyType::List(first, _)) = &property.data_type;
            if is_text { 2 } else { byte_size(first) }
        });
        room = (room.checked_sub(element.count.saturating_mul(least_bytes.sum())))
            .ok_or_else(|| overclaim(FORMAT, element.count as u64, &records(element)))?;
    }
    Ok((header, odd))
}

/// The parser takes only identifiers, and CloudCompare writes names such as `scalar_Roughness_(0.05)`.
/// So it is given a stand-in for each property's name, and for any odd type.
fn parse_with_any_names(text: &str) -> Result<(Header, OddTypes), Cause> {
    let (mut plain, mut names, mut odd) = (String::new(), HashMap::new(), OddTypes::new());
    for line in text.lines() {
        let mut words: Vec<_> = line.split_ascii_whitespace().collect();
        let name_at = if words.get(1) == Some(&"list") { 4 } else { 2 };
        if words.len() > name_at && words[0] == "property" {
            let stand_in = format!("p{}", names.len());
            if let Some((usual, reread)) = odd_type(words[name_at - 1]) {
                words[name_at - 1] = usual;
                odd.insert(stand_in.clone(), reread);
            }
            plain += &format!("{} {stand_in}", words[..name_at].join(" "));
            names.insert(stand_in, words[name_at..].join(" "));
        } else {
            plain += line;
        }
        plain.push('\n');
    }
    let header = Parser::<Record>::new().read_ply_header(&mut plain.as_bytes());
    let mut header = header.map_err(|e| Cause::malformed(FORMAT, e))?;
    for property in header.elements.values_mut().flat_map(|element| element.properties.values_mut())
    {
        if let Some(name) = names.remove(&property.name) {
            property.name = name;
        }
    }
    Ok((header, odd))
}

fn byte_size(scalar: &ScalarType) -> usize {
    match scalar {
        ScalarType::Char | ScalarType::UChar => 1,
        ScalarType::Short | ScalarType::UShort => 2,
        ScalarType::Int | ScalarType::UInt | ScalarType::Float => 4,
        ScalarType::Double => 8,
    }
}

fn records(element: &ElementDef) -> String {
    format!("{} records", element.name)
}

/// An element without properties takes no room, whatever its count.
fn stored_elements(header: &Header) -> impl Iterator<Item = &ElementDef> {
    header.elements.values().filter(|element| !element.properties.is_empty())
}

fn holds_corners(element: &ElementDef, list: &PropertyDef) -> bool {
    element.name == "face" && list.name.starts_with("vertex_ind")
}

fn read_text(
    mut body: TextBody,
    header: &Header,
    values: &mut Vec<f64>,
    faces: &mut Vec<Vec<usize>>,
) -> Result<(), Error> {
    for element in stored_elements(header) {
        let is_vertex = element.name == "vertex";
        body.read(element.count, &records(element), |words| {
            let mut expected = 0usize;
            for property in element.properties.values() {
                let word = words.get(expected);
                expected = expected.saturating_add(1);
                match (&property.data_type, word) {
                    (PropertyType::Scalar(_), Some(word)) if is_vertex => {
                        values.push(number(word, &property.name)?);
                    }
                    (PropertyType::List(..), Some(word)) => {
                        let length = word.parse().map_err(|_| {
                            Cause::malformed(FORMAT, format_args!("a list has length {word}"))
                        })?;
                        if holds_corners(element, property) {
                            let corners = words.iter().skip(expected).take(length);
                            faces.push(
                                corners.map(|word| word.parse().unwrap_or(usize::MAX)).collect(),
                            );
                        }
                        expected = expected.saturating_add(length);
                    }
                    _ => {}
                }
            }
            let found = words.len();
            if found == expected { Ok(()) } else { Err(Cause::Ragged { found, expected }) }
        })?;
    }
    body.finish()
}

fn read_binary(
    mut body: &[u8],
    header: &Header,
    values: &mut Vec<f64>,
    faces: &mut Vec<Vec<usize>>,
) -> Result<(), Cause> {
    let parser = Parser::<Record>::new();
    for element in stored_elements(header) {
        let is_vertex = element.name == "vertex";
        let mut lists = element
            .properties
            .values()
            .filter(|property| matches!(property.data_type, PropertyType::List(..)));
        let corners = lists.position(|property| holds_corners(element, property));
        for index in 0..element.count {
            // The parser grows a list as it reads, so a false length ends with the file.
            let record = match header.encoding {
                Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut body, element),
                _ => parser.read_little_endian_element(&mut body, element),
            };
            let Record { scalars, mut lists } = record.map_err(|error| {
                let (name, count) = (&element.name, element.count);
                let problem = match error.kind() {
                    std::io::ErrorKind::UnexpectedEof => "runs past the end of the file".into(),
                    _ => error.to_string(),
                };
                Cause::malformed(FORMAT, format_args!("{name} {index} of {count}: {problem}"))
            })?;
            if is_vertex {
                values.extend_from_slice(&scalars);
            }
            if let Some(list) = corners.filter(|&list| list < lists.len()) {
                faces.push(lists.swap_remove(list));
            }
        }
    }
    check_end(FORMAT, body)
}

/// A record's properties, in the header's order.
struct Record {
    scalars: Vec<f64>,
    /// As indices. What is no index is out of any range.
    lists: Vec<Vec<usize>>,
}

fn indices<T: TryInto<usize>>(list: Vec<T>) -> Vec<usize> {
    list.into_iter().map(|index| index.try_into().unwrap_or(usize::MAX)).collect()
}

impl PropertyAccess for Record {
    fn new() -> Self {
        Self { scalars: Vec::with_capacity(16), lists: Vec::new() }
    }

    fn set_property(&mut self, _name: &str, property: Property) -> PropertyAccessResult {
        match property {
            Property::Char(value) => self.scalars.push(value.into()),
            Property::UChar(value) => self.scalars.push(value.into()),
            Property::Short(value) => self.scalars.push(value.into()),
            Property::UShort(value) => self.scalars.push(value.into()),
            Property::Int(value) => self.scalars.push(value.into()),
            Property::UInt(value) => self.scalars.push(value.into()),
            Property::Float(value) => self.scalars.push(value.into()),
            Property::Double(value) => self.scalars.push(value),
            Property::ListChar(list) => self.lists.push(indices(list)),
            Property::ListUChar(list) => self.lists.push(indices(list)),
            Property::ListShort(list) => self.lists.push(indices(list)),
            Property::ListUShort(list) => self.lists.push(indices(list)),
            Property::ListInt(list) => self.lists.push(indices(list)),
            Property::ListUInt(list) => self.lists.push(indices(list)),
            _ => self.lists.push(Vec::new()),
        }
        PropertyAccessResult::Set
    }
}
