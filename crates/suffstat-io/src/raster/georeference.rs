//! Where a picture's pixels lie on the Earth.

use serde::{Deserialize, Serialize};

/// Keys and values of GeoTIFF 1.1.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const USER_DEFINED: u16 = 32767;
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;
const PROJECTION_CITATION: u16 = 3073;
const ASCII_PARAMS: u16 = 34737;
/// GDAL and ArcGIS read a coordinate system as well-known text from a citation that starts so.
const CITED_TEXT: &str = "ESRI PE String = ";

/// A GeoTIFF's placement and coordinate system: its tags, carried from file to file as they are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Georeference {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) pixel_scale: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) tiepoints: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) transformation: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) rpc_coefficients: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) key_directory: Vec<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) double_params: Vec<f64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) ascii_params: String,
}

/// An affine map from pixels to map coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PixelMap {
    /// The outer corner of the first pixel.
    pub(super) corner: [f64; 2],
    /// The step to the next column, and to the next row.
    pub(super) across: [f64; 2],
    pub(super) down: [f64; 2],
}

impl PixelMap {
    /// For a picture that has no place: x is the column, and y the row counted from the bottom.
    pub fn upright(height: usize) -> Self {
        Self { corner: [-0.5, height as f64 - 0.5], across: [1.0, 0.0], down: [0.0, -1.0] }
    }

    /// The coordinates of a pixel's centre. They are rounded to the power of ten that is about a millionth of a pixel,
    /// so that tiles with different corners give the same numbers for a pixel that they share.
    pub fn centre(&self, column: usize, row: usize) -> [f64; 2] {
        let side = self.determinant().abs().sqrt();
        // The margin keeps a side of 1, or of 0.1, from depending on its last digit.
        let per_unit = 10f64.powi(6 - (1.001 * side).log10().floor() as i32);
        let [column, row] = [column, row].map(|index| index as f64 + 0.5);
        [0, 1].map(|axis| {
            let exact = self.corner[axis] + column * self.across[axis] + row * self.down[axis];
            (exact * per_unit).round() / per_unit + 0.0
        })
    }

    /// Whether the picture is seen from above as it is shown, and not mirrored.
    pub fn is_upright(&self) -> bool {
        self.determinant() < 0.0
    }

    fn determinant(&self) -> f64 {
        self.across[0] * self.down[1] - self.across[1] * self.down[0]
    }

    pub(super) fn is_sound(&self) -> bool {
        (1e-100..1e100).contains(&self.determinant().abs())
            && self.corner.iter().all(|x| x.abs() < 1e100)
    }

    fn shifted(self, pixels: f64) -> Self {
        let corner =
            [0, 1].map(|axis| self.corner[axis] + pixels * (self.across[axis] + self.down[axis]));
        Self { corner, ..self }
    }

    /// From the centre of the first pixel, as a world file has it.
    pub(super) fn of_centre(centre: [f64; 2], across: [f64; 2], down: [f64; 2]) -> Self {
        Self { corner: centre, across, down }.shifted(-0.5)
    }
}

impl Georeference {
    /// `None` if the pixels are placed only by control points or by a sensor's model, or not at all.
    pub fn pixel_map(&self) -> Option<PixelMap> {
        let map = match (&self.pixel_scale[..], &self.tiepoints[..], &self.transformation[..]) {
            (&[width, height, ..], &[column, row, _, x, y, ..], _) if width * height != 0.0 => {
                // GDAL takes a negative height for a slip, and so do we.
                let corner = [x - column * width, y + row * height.abs()];
                PixelMap { corner, across: [width, 0.0], down: [0.0, -height.abs()] }
            }
            (_, _, &[a, b, _, x, c, d, _, y, ..]) => {
                PixelMap { corner: [x, y], across: [a, c], down: [b, d] }
            }
            _ => return None,
        };
        Some(map.shifted(-self.tie_offset())).filter(PixelMap::is_sound)
    }

    /// Whether its coordinates are longitudes and latitudes.
    pub fn is_in_degrees(&self) -> bool {
        let cited = self.ascii_params.strip_prefix(CITED_TEXT).unwrap_or_default();
        self.key(MODEL_TYPE) == Some(GEOGRAPHIC) || cited.starts_with("GEOGC")
    }

    fn key(&self, key: u16) -> Option<u16> {
        let mut entries = self.key_directory.chunks_exact(4).skip(1);
        entries.find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
    }

    /// How far into a pixel the tags' own coordinates lie.
    fn tie_offset(&self) -> f64 {
        if self.key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.5 } else { 0.0 }
    }

    pub(super) fn set_pixel_map(&mut self, map: PixelMap) {
        let PixelMap { corner: [x, y], across: [a, c], down: [b, d] } =
            map.shifted(self.tie_offset());
        (self.pixel_scale, self.tiepoints, self.transformation) =
            match [b, c] == [0.0; 2] && d < 0.0 {
                true => (vec![a, -d, 0.0], vec![0.0, 0.0, 0.0, x, y, 0.0], Vec::new()),
                false => {
                    let rows = [[a, b, 0.0, x], [c, d, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
                    (Vec::new(), Vec::new(), rows.concat())
                }
            };
    }

    /// Replaces the coordinate system by one in well-known text. `None` if that is too long for a key.
    pub(super) fn set_system(&mut self, text: &str) -> Option<()> {
        let ascii = |letter: char| if letter.is_ascii() && letter != '|' { letter } else { '?' };
        let citation = format!("{CITED_TEXT}{}|", text.chars().map(ascii).collect::<String>());
        let keys = [
            [1, 1, 0, 3],
            [MODEL_TYPE, 0, 1, USER_DEFINED],
            [RASTER_TYPE, 0, 1, self.key(RASTER_TYPE).unwrap_or(1)],
            [PROJECTION_CITATION, ASCII_PARAMS, citation.len().try_into().ok()?, 0],
        ];
        (self.key_directory, self.double_params, self.ascii_params) =
            (keys.concat(), Vec::new(), citation);
        Some(())
    }
}
