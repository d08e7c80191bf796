//! The roles that a caller gives to the columns of a file of points.

use crate::Dialect;

/// Which columns are which, where the file does not say. Each is a name, or a number from 0.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PointOptions {
    /// The two or three coordinates. With none, they are found by their names or their number.
    pub coords: Vec<String>,
    /// The coordinates, if the file has columns of all these names and none are given otherwise.
    pub likely_coords: Vec<String>,
    /// The normal's components, one for each coordinate, or `none` to read no normals.
    pub normals: Vec<String>,
    /// Where each point's ray began, one column for each coordinate, or `none` to read no origins.
    pub origins: Vec<String>,
    /// Whether each ray hit (1 or true) or missed (0 or false), or `none` to read no such column.
    pub hit: Option<String>,
    /// The label that readings taken together share, or `none` to read no such column.
    pub group: Option<String>,
    /// The standard deviation of each point's noise.
    pub noise: Option<String>,
    /// A value measured at each point.
    pub value: Option<String>,
    /// The number of coordinates that the points must have.
    pub dimension: Option<usize>,
    /// How a table is written.
    pub dialect: Dialect,
}

impl PointOptions {
    /// These options for a file with these columns.
    pub(crate) fn for_names(&self, names: &[String]) -> Self {
        let is_present =
            |name: &String| names.iter().any(|other| other.to_lowercase() == name.to_lowercase());
        match self.coords.is_empty() && self.likely_coords.iter().all(is_present) {
            true => Self { coords: self.likely_coords.clone(), ..self.clone() },
            false => self.clone(),
        }
    }
}
