//! The roles that a caller gives to the columns of a file of points.

/// Which columns are which, where the file does not say. Each is a name, or a number from 0.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct PointOptions {
    pub(crate) coords: Vec<String>,
    likely_coords: Vec<String>,
    pub(crate) normals: Vec<String>,
    pub(crate) origins: Vec<String>,
    pub(crate) hit: Option<String>,
    pub(crate) noise: Option<String>,
    pub(crate) value: Option<String>,
    pub(crate) dimension: Option<usize>,
}

impl PointOptions {
    /// The two or three coordinates. With none, they are found by their names or their number.
    pub fn coords(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.coords = columns.into_iter().map(Into::into).collect();
        self
    }

    /// The coordinates, if the file has columns of all these names and none are given otherwise.
    pub fn likely_coords(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.likely_coords = names.into_iter().map(Into::into).collect();
        self
    }

    /// These options for a file with these columns.
    pub(crate) fn for_names(&self, names: &[String]) -> Self {
        let is_present =
            |name: &String| names.iter().any(|other| other.to_lowercase() == name.to_lowercase());
        match self.coords.is_empty() && self.likely_coords.iter().all(is_present) {
            true => self.clone().coords(&self.likely_coords),
            false => self.clone(),
        }
    }

    /// The normal's components, one for each coordinate, or `none` to read no normals.
    pub fn normals(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.normals = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Where each point's ray began, one column for each coordinate, or `none` to read no origins.
    pub fn origins(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.origins = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Whether each ray hit (1 or true) or missed (0 or false), or `none` to read no such column.
    pub fn hit_column(mut self, column: impl Into<String>) -> Self {
        self.hit = Some(column.into());
        self
    }

    /// The standard deviation of each point's noise.
    pub fn noise_column(mut self, column: impl Into<String>) -> Self {
        self.noise = Some(column.into());
        self
    }

    /// A value measured at each point.
    pub fn value_column(mut self, column: impl Into<String>) -> Self {
        self.value = Some(column.into());
        self
    }

    /// The number of coordinates that the points must have.
    pub fn dimension(mut self, dimension: usize) -> Self {
        self.dimension = Some(dimension);
        self
    }
}
