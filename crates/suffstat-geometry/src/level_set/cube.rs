//! Cutting a cube: the segments across its six faces join up into polygons.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::{
    square::Square,
    wavefront::{Edge, inside_bits},
};

/// Anticlockwise when seen from outside the cube.
const FACES: [Square; 6] = [
    Square([0, 4, 6, 2]),
    Square([1, 3, 7, 5]),
    Square([0, 1, 5, 4]),
    Square([2, 6, 7, 3]),
    Square([0, 2, 3, 1]),
    Square([4, 5, 7, 6]),
];

/// The polygons for each pattern of signs, when no face joins its inside corners.
static TABLE: LazyLock<Vec<Vec<Polygon>>> =
    LazyLock::new(|| (0..=u8::MAX).map(|inside| trace(inside, [false; 6])).collect());

/// A loop of crossed edges, anticlockwise when seen from where the field is positive.
#[derive(Clone)]
pub(super) struct Polygon {
    pub(super) edges: Vec<Edge>,
    /// Whether no fan from one of its own vertices will do. If one will, that vertex is first.
    pub(super) needs_centre: bool,
}

impl Polygon {
    /// A diagonal must not lie in a face, where the next cube might draw it too and so give one
    /// edge four triangles.
    fn new(mut edges: Vec<Edge>) -> Self {
        let count = edges.len();
        let apex = (0..count).find(|&apex| {
            (2..count - 1).all(|step| !share_a_face(edges[apex], edges[(apex + step) % count]))
        });
        edges.rotate_left(apex.unwrap_or(0));
        Self { edges, needs_centre: apex.is_none() }
    }
}

fn share_a_face(a: Edge, b: Edge) -> bool {
    (0..3).any(|axis| axis != a.axis && axis != b.axis && (a.corner ^ b.corner) & 1 << axis == 0)
}

pub(super) fn polygons(values: &[f64; 8]) -> Cow<'static, [Polygon]> {
    let (inside, joined) = (inside_bits(values), FACES.map(|face| face.joins_inside(values)));
    match joined.contains(&true) {
        true => Cow::Owned(trace(inside, joined)),
        false => Cow::Borrowed(&TABLE[usize::from(inside)]),
    }
}

fn trace(inside: u8, joined: [bool; 6]) -> Vec<Polygon> {
    let mut segments: Vec<_> =
        FACES.iter().zip(joined).flat_map(|(face, joined)| face.segments(inside, joined)).collect();
    let mut polygons = Vec::new();
    while let Some([mut edge, _]) = segments.first().copied() {
        let mut edges = Vec::new();
        // Followed forwards, the segments would face the inside.
        while let Some(found) = segments.iter().position(|&[_, to]| to == edge) {
            edges.push(edge);
            [edge, _] = segments.swap_remove(found);
        }
        polygons.push(Polygon::new(edges));
    }
    polygons
}
