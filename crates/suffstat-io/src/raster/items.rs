//! GDAL's metadata: named texts of a picture and of its bands, among them their scales, units and names.

use serde::{Deserialize, Serialize};

/// How a band's stored values become physical ones: times `scale`, plus `offset`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scaling {
    /// 1 unless the file says otherwise.
    pub scale: f64,
    /// 0 unless the file says otherwise.
    pub offset: f64,
}

impl Scaling {
    /// That of a file which gives none.
    pub const NONE: Self = Self { scale: 1.0, offset: 0.0 };

    /// The physical value.
    pub fn apply(self, stored: f64) -> f64 {
        stored * self.scale + self.offset
    }
}

/// The item by which a pixel is a hole only if all its bands have these values.
pub(super) const NODATA_VALUES: &str = "NODATA_VALUES";

/// One `Item` of the TIFF tag `GDAL_METADATA`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Item {
    pub(super) name: String,
    /// Counted from 0 among the file's bands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) band: Option<usize>,
    /// `scale`, `offset`, `unittype`, `description` or `colorinterp`, for those that GDAL itself reads.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) role: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) domain: String,
    /// GDAL escapes a value twice. This is still escaped once.
    pub(super) value: String,
}

pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

impl Item {
    /// Statistics describe values that are about to change.
    pub(super) fn lasts(&self) -> bool {
        !self.name.starts_with("STATISTICS_")
    }

    pub(super) fn parse_all(xml: &str) -> Result<Vec<Self>, roxmltree::Error> {
        if xml.trim().is_empty() {
            return Ok(Vec::new());
        }
        let document = roxmltree::Document::parse(xml)?;
        let item = |node: roxmltree::Node<'_, '_>| {
            let text = |name| node.attribute(name).unwrap_or_default().to_owned();
            Self {
                name: text("name"),
                band: text("sample").parse().ok(),
                role: text("role").to_lowercase(),
                domain: text("domain"),
                value: node.text().unwrap_or_default().into(),
            }
        };
        let nodes = document.root_element().children().filter(|node| node.has_tag_name("Item"));
        Ok(nodes.map(item).filter(Self::lasts).collect())
    }

    pub(super) fn xml(items: &[Self]) -> String {
        let line = |Self { name, band, role, domain, value }: &Self| {
            let band = band.map(|band| band.to_string()).unwrap_or_default();
            let given = [("sample", &band), ("role", role), ("domain", domain)].into_iter();
            let attributes: String = (given.filter(|(_, text)| !text.is_empty()))
                .map(|(key, text)| format!(" {key}=\"{}\"", escaped(text)))
                .collect();
            format!("  <Item name=\"{}\"{attributes}>{}</Item>\n", escaped(name), escaped(value))
        };
        format!("<GDALMetadata>\n{}</GDALMetadata>\n", items.iter().map(line).collect::<String>())
    }
}
