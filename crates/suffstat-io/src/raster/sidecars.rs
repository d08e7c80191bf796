//! The files beside a picture that GDAL reads with it: a world file, a mask, a sensor's model, and `.aux.xml`.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use roxmltree::{Document, Node};

use super::{
    Decoded, PixelMap,
    items::{Item, escaped},
    rpc, tiff,
};
use crate::{
    Cause, Error, Message,
    source::{last_extension, read_bytes, read_text},
};

/// The elements of a band in `.aux.xml`, and the roles of the same facts in a TIFF.
const BAND_ROLES: [(&str, &str); 5] = [
    ("Scale", "scale"),
    ("Offset", "offset"),
    ("UnitType", "unittype"),
    ("Description", "description"),
    ("ColorInterp", "colorinterp"),
];
/// These describe the file or its values as they are now, and would be wrong of any other.
const PASSING_DOMAINS: [&str; 2] = ["IMAGE_STRUCTURE", "DERIVED_SUBDATASETS"];

/// The first file whose name is the stem and one of these endings, in lower or upper case.
fn beside(stem: &Path, endings: &[&str]) -> Option<PathBuf> {
    let spelled = endings.iter().flat_map(|ending| [ending.to_string(), ending.to_uppercase()]);
    let joined =
        |ending: String| PathBuf::from(OsString::from_iter([stem.as_os_str(), ending.as_ref()]));
    spelled.map(joined).find(|path| path.is_file())
}

/// The files that GDAL would read with a picture of this name, in place of what that holds itself.
pub fn overriding_sidecars(picture: &Path) -> impl Iterator<Item = PathBuf> {
    [".aux.xml", ".msk", ".ovr"].into_iter().filter_map(|ending| beside(picture, &[ending]))
}

/// In GDAL's order of precedence: `.aux.xml`, the picture's own tags, and last the others.
pub(crate) fn apply(path: &Path, picture: &mut Decoded) -> Result<(), Error> {
    let own = last_extension(path);
    let short: String =
        ".".chars().chain(own.chars().take(1)).chain(own.chars().last()).chain(['w']).collect();
    let is_placed = picture.georeference.as_ref().is_some_and(|own| own.pixel_map().is_some());
    let stem = &path.with_extension("");
    let world = beside(stem, &[&short, &format!(".{own}w"), ".wld"]);
    if let Some(other) = beside(stem, &[".tab", ".aux"]).filter(|_| !is_placed && world.is_none()) {
        picture.notes.push(format!("{} may place the picture, but is not read; gdal_translate writes that into a GeoTIFF", other.display()).into());
    }
    type Read = fn(&Path, &mut Decoded) -> Result<(), Cause>;
    let files: [(_, Read); 4] = [
        (world.filter(|_| !is_placed), read_world_file),
        (beside(path, &[".msk"]).filter(|_| !picture.profile.masked), read_mask),
        (beside(stem, &[".rpb", "_rpc.txt", "_RPC.txt"]), read_sensor_model),
        (beside(path, &[".aux.xml"]), read_auxiliary),
    ];
    for (file, read) in files.into_iter().filter_map(|(file, read)| Some((file?, read))) {
        let before = (picture.georeference.clone(), picture.profile.masked);
        read(&file, picture).map_err(|cause| cause.in_file(&file))?;
        if picture.is_turned && before != (picture.georeference.clone(), picture.profile.masked) {
            let what = "a place or a mask for a picture that its orientation tag turns";
            return Err(Cause::unsupported(what, "save the picture upright").in_file(&file));
        }
        picture.notes.push(format!("{} was read with the picture", file.display()).into());
    }
    Ok(())
}

fn place(
    picture: &mut Decoded,
    format: &'static str,
    text: &str,
    map: fn([f64; 6]) -> PixelMap,
) -> Result<(), Cause> {
    let numbers: Option<Vec<f64>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
    let map =
        numbers.and_then(|numbers| numbers.try_into().ok()).map(map).filter(PixelMap::is_sound);
    let map =
        map.ok_or_else(|| Cause::malformed(format, "it lacks six numbers that place the pixels"))?;
    picture.georeference.get_or_insert_default().set_pixel_map(map);
    Ok(())
}

fn read_world_file(path: &Path, picture: &mut Decoded) -> Result<(), Cause> {
    let map = |[a, d, b, e, x, y]: [f64; 6]| PixelMap::of_centre([x, y], [a, d], [b, e]);
    // Each number has a line, so a comma can only be a decimal one.
    place(picture, "world file", &read_text(path, None)?.replace(',', "."), map)
}

fn read_sensor_model(path: &Path, picture: &mut Decoded) -> Result<(), Cause> {
    let found = rpc::coefficients(&read_text(path, None)?);
    picture.georeference.get_or_insert_default().rpc_coefficients =
        found.ok_or_else(|| Cause::malformed("RPC", "it lacks some of the coefficients"))?;
    Ok(())
}

fn read_mask(path: &Path, picture: &mut Decoded) -> Result<(), Cause> {
    picture.apply_mask(&tiff::decode(&read_bytes(path)?)?.array)
}

fn read_auxiliary(path: &Path, picture: &mut Decoded) -> Result<(), Cause> {
    let malformed = |detail: &dyn std::fmt::Display| Cause::malformed("GDAL auxiliary XML", detail);
    let text = read_text(path, None)?;
    let document = Document::parse(&text).map_err(|error| malformed(&error))?;
    if !document.root_element().has_tag_name("PAMDataset") {
        return Err(malformed(&"it holds no PAMDataset"));
    }
    let mut nodata = vec![picture.nodata; picture.array.shape[2]];
    for node in document.root_element().children().filter(Node::is_element) {
        match (node.tag_name().name(), content(node)) {
            ("GeoTransform", text) => {
                let map = |[x, a, b, y, d, e]: [f64; 6]| PixelMap {
                    corner: [x, y],
                    across: [a, d],
                    down: [b, e],
                };
                place(picture, "GDAL auxiliary XML", &text.replace(',', " "), map)?;
            }
            ("SRS", "") => {}
            ("SRS", text) => (picture.georeference.get_or_insert_default().set_system(text))
                .ok_or_else(|| malformed(&"its coordinate system is too long"))?,
            ("PAMRasterBand", _) => {
                let number = node.attribute("band").and_then(|own| own.parse::<usize>().ok());
                let band = number.filter(|own| (1..=nodata.len()).contains(own));
                let band = band
                    .ok_or_else(|| malformed(&"it describes a band that the picture lacks"))?
                    - 1;
                for fact in node.children().filter(Node::is_element) {
                    match fact.has_tag_name("NoDataValue") {
                        true => nodata[band] = tiff::parse_nodata(content(fact))?,
                        false => read_labels(fact, Some(band), path, picture)?,
                    }
                }
            }
            _ => read_labels(node, None, path, picture)?,
        }
    }
    if let Some(alpha) = picture.profile.alpha {
        nodata.remove(alpha.band);
    }
    if nodata.iter().any(|own| own.map(f64::to_bits) != nodata[0].map(f64::to_bits)) {
        return Err(super::decoded::differing_nodata());
    }
    picture.nodata = nodata[0];
    Ok(())
}

fn content<'a>(node: Node<'a, '_>) -> &'a str {
    node.text().unwrap_or_default().trim()
}

fn read_labels(
    node: Node<'_, '_>,
    band: Option<usize>,
    path: &Path,
    picture: &mut Decoded,
) -> Result<(), Cause> {
    let (element, domain) = (node.tag_name().name(), node.attribute("domain").unwrap_or_default());
    let item = |name: &str, role: &str, from| Item {
        name: name.into(),
        band,
        role: role.into(),
        domain: domain.into(),
        value: escaped(content(from)),
    };
    let role = BAND_ROLES.iter().find(|own| own.0 == element && band.is_some());
    let found: Vec<Item> = match (element, role) {
        (_, Some((_, role))) => vec![item(&role.to_uppercase(), role, node)],
        ("Histograms", _) => Vec::new(),
        ("Metadata", _) if PASSING_DOMAINS.contains(&domain) => Vec::new(),
        ("Metadata", _) if node.attribute("format").is_none() => {
            node.children().filter_map(|own| Some(item(own.attribute("key")?, "", own))).collect()
        }
        ("GCPList", _) => {
            return Err(Cause::unsupported(
                "a list of control points",
                "save them within a GeoTIFF, with gdal_translate",
            ));
        }
        _ => {
            let note = format!("{}: its <{element}> is not written to any output", path.display());
            picture.notes.push(Message::from(note));
            Vec::new()
        }
    };
    for new in found.into_iter().filter(Item::lasts) {
        let items = &mut picture.profile.items;
        items
            .retain(|old| (&old.name, old.band, &old.domain) != (&new.name, new.band, &new.domain));
        items.push(new);
    }
    Ok(())
}
