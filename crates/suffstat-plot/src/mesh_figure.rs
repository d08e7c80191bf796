//! Shaded views of a mesh, coloured by its uncertainty.

use image::{Rgb, RgbImage};
use plotters::style::RGBColor;
use rayon::prelude::*;

use crate::axis::Range;
use crate::camera::{Camera, Vector, add, cross, dot, unit};
use crate::canvas::{Anchor, Canvas, Point, Rect, TextStyle};
use crate::colour_scale::Ramp;
use crate::encode::Format;
use crate::error::{Result, require};
use crate::frame::is_finite;
use crate::guides::Key;
use crate::std_scale::StdScale;
use crate::theme;
use crate::z_buffer::{Fragment, ZBuffer};

/// More dots than this would bury the surface.
const MOST_CONTACTS: usize = 2000;
/// The length of the mean normal from which a mesh is one-sided; a hemisphere's is 0.5.
const ONE_SIDED: f64 = 0.25;
/// One vertex in this many may lie beyond each side of a view.
const OUTLYING: usize = 70;
/// They are left out if they would make the view this many times as wide.
const MOST_EXTENT: f64 = 1.4;
const VIEW: [f64; 2] = [496.0, 420.0];
const GAP: f64 = 16.0;
/// Samples along the side of a pixel.
const SAMPLES: f64 = 2.0;
/// How far from the visible surface a point still lies on it, in samples.
const ON_SURFACE: f64 = 24.0;
const BACKDROP: [u8; 3] = [246, 248, 250];

/// Six views: a row with z upright and a row with y upright.
pub struct MeshFigure<'a> {
    /// The heading.
    pub title: &'a str,
    /// A line under the heading.
    pub subtitle: &'a str,
    /// The mesh's points.
    pub vertices: &'a [[f64; 3]],
    /// Anticlockwise as seen from the front.
    pub triangles: &'a [[u32; 3]],
    /// One for each vertex.
    pub stds: &'a [f64],
    /// The points that the mesh rests on.
    pub contacts: &'a [[f64; 3]],
    /// Hits that the mesh leaves out.
    pub obstacles: &'a [[f64; 3]],
    /// Places to touch next, best first.
    pub suggestions: &'a [[f64; 3]],
}

/// What all views share.
struct Scene<'a> {
    figure: &'a MeshFigure<'a>,
    normals: Vec<Vector>,
    colours: Vec<[u8; 3]>,
    /// Where a one-sided mesh faces.
    front: Option<Vector>,
}

/// One view, with its markers in pixels from its top left corner.
struct View {
    camera: Camera,
    pixels: RgbImage,
    cutaway: bool,
    contacts: Vec<Point>,
    obstacles: Vec<Point>,
    suggestions: Vec<Option<Point>>,
}

impl MeshFigure<'_> {
    /// The bytes of the figure's file. Fails if a vertex is missing or lacks its std.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let count = self.vertices.len();
        require(self.stds.len() == count, "each vertex needs one std")?;
        let known = self.triangles.as_flattened().iter().all(|&corner| (corner as usize) < count);
        require(known, "a triangle names a vertex that the mesh does not have")?;
        let [width, height] = VIEW;
        if self.triangles.is_empty() {
            let mut canvas = Canvas::titled(self.title, self.subtitle, 200.0);
            let body = Rect { left: 0.0, top: theme::HEADER, width: theme::WIDTH, height: 160.0 };
            canvas.notice(body, "The mesh is empty: there is no surface to show.");
            return canvas.encode(format);
        }

        let scale = StdScale::new(Ramp::Surface, self.stds);
        let scene = Scene::new(self, scale);
        let cameras = Camera::around(scene.front);
        let views: Vec<View> = cameras.into_par_iter().map(|camera| scene.view(camera)).collect();

        let body = 2.0 * (height + GAP);
        let mut canvas = Canvas::titled(self.title, self.subtitle, body + 92.0);
        canvas.legend([
            Key::dot(theme::INK, "contact").only_if(!self.shown_contacts().is_empty()),
            Key::dot(theme::OBSTACLE, "point obstacle").only_if(!self.obstacles.is_empty()),
            Key::dot(theme::SUGGESTION, "suggested next").only_if(!self.suggestions.is_empty()),
        ]);
        for (index, view) in views.into_iter().enumerate() {
            let left = theme::MARGIN + (index % 3) as f64 * (width + GAP);
            let top = theme::HEADER + (index / 3) as f64 * (height + GAP);
            view.draw(&mut canvas, Rect { left, top, width, height });
        }
        scale.draw(&mut canvas, theme::WIDTH / 2.0, theme::HEADER + body + 8.0);
        canvas.encode(format)
    }

    fn shown_contacts(&self) -> &[Vector] {
        if self.contacts.len() > MOST_CONTACTS { &[] } else { self.contacts }
    }
}

impl<'a> Scene<'a> {
    fn new(figure: &'a MeshFigure<'a>, scale: StdScale) -> Self {
        let mut normals = vec![[0.0; 3]; figure.vertices.len()];
        let (mut facing, mut area) = ([0.0; 3], 0.0);
        for corners in figure.triangles {
            let [a, b, c] = corners.map(|corner| figure.vertices[corner as usize]);
            let normal = cross(add(b, -1.0, a), add(c, -1.0, a));
            if is_finite(&normal) {
                (facing, area) = (add(facing, 1.0, normal), area + dot(normal, normal).sqrt());
                for &corner in corners {
                    normals[corner as usize] = add(normals[corner as usize], 1.0, normal);
                }
            }
        }
        Self {
            figure,
            normals: normals.into_iter().map(unit).collect(),
            colours: figure.stds.iter().map(|&std| scale.colour(std)).collect(),
            front: (dot(facing, facing).sqrt() > ONE_SIDED * area).then(|| unit(facing)),
        }
    }

    fn view(&self, camera: Camera) -> View {
        let MeshFigure { vertices, triangles, obstacles, suggestions, .. } = *self.figure;
        let mut seen: Vec<Vector> =
            vertices.iter().chain(obstacles).chain(suggestions).map(|&v| camera.see(v)).collect();
        let ranges = [0, 1, 2].map(|axis| {
            let mut along: Vec<f64> = seen.iter().map(|vertex| vertex[axis]).collect();
            let (mesh, marked) = along.split_at_mut(vertices.len());
            let (obstacles, suggested) = marked.split_at_mut(obstacles.len());
            let obstacles = (!obstacles.is_empty()).then(|| framed(obstacles));
            Range::of(
                framed(mesh)
                    .into_iter()
                    .chain(obstacles.into_iter().flatten())
                    .chain(suggested.iter().copied()),
            )
        });
        let centre = ranges.map(|range| range.low.midpoint(range.high));
        let [width, height] = VIEW.map(|side| side * SAMPLES);
        let [wide, high, _] = ranges.map(|range| range.high - range.low);
        let zoom = 0.86 * (width / wide).min(height / high);
        let place = |seen: Vector| {
            let [x, y, z] = add(seen, -1.0, centre);
            [width / 2.0 + zoom * x, height / 2.0 - zoom * y, zoom * z]
        };
        seen.iter_mut().for_each(|vertex| *vertex = place(*vertex));

        let buffer = ZBuffer::new([width as u32, height as u32], &seen, triangles);
        let pixels = RgbImage::from_fn(width as u32, height as u32, |x, y| {
            Rgb(buffer.at(x, y).map_or(BACKDROP, |fragment| self.shade(fragment, camera)))
        });
        let shown = |point: Vector, highest: f64| {
            let [x, y, nearness] = place(camera.see(point));
            let surface = buffer.at(x as u32, y as u32).map(|seen| f64::from(seen.nearness));
            let above = surface.map_or(f64::INFINITY, |surface| nearness - surface);
            let framed = (0.0..width).contains(&x) && (0.0..height).contains(&y);
            (framed && above > -ON_SURFACE && above <= highest)
                .then_some([x / SAMPLES, y / SAMPLES])
        };
        // In a cutaway, a contact that floats before the surface lay on a wall that was cut.
        let visible =
            |&point: &Vector| shown(point, if buffer.cutaway { ON_SURFACE } else { f64::INFINITY });
        let spread = obstacles.iter().step_by(obstacles.len().div_ceil(MOST_CONTACTS).max(1));
        View {
            camera,
            pixels: image::imageops::thumbnail(&pixels, VIEW[0] as u32, VIEW[1] as u32),
            cutaway: buffer.cutaway,
            contacts: self.figure.shown_contacts().iter().filter_map(visible).collect(),
            obstacles: spread.filter_map(|&point| shown(point, f64::INFINITY)).collect(),
            suggestions: suggestions.iter().map(visible).collect(),
        }
    }

    /// Lit from over the viewer's left shoulder, with a faint highlight.
    fn shade(&self, fragment: Fragment, camera: Camera) -> [u8; 3] {
        const LIGHT: Vector = [-0.42, 0.56, 0.714];
        const HALFWAY: Vector = [-0.227, 0.302, 0.926];
        let (mut normal, mut colour) = ([0.0; 3], [0.0; 3]);
        let corners = self.figure.triangles[fragment.triangle as usize];
        for (corner, weight) in corners.into_iter().zip(fragment.weights) {
            normal = add(normal, weight.into(), self.normals[corner as usize]);
            colour = add(colour, weight.into(), self.colours[corner as usize].map(f64::from));
        }
        let side = if fragment.back { -1.0 } else { 1.0 };
        let normal = camera.see(unit(normal)).map(|part| side * part);
        let light = 0.44 + 0.50 * dot(normal, LIGHT).max(0.0) + 0.16 * normal[2].max(0.0);
        let highlight = 38.0 * dot(normal, HALFWAY).max(0.0).powi(28);
        colour.map(|part| {
            (if fragment.back { light * (0.3 * part + 40.0) } else { light * part + highlight })
                as u8
        })
    }
}

/// The ends of the coordinates, unless a few far ones would shrink the rest, as a room's are through its doors.
fn framed(along: &mut [f64]) -> [f64; 2] {
    let (all, last) = (Range::of(along.iter().copied()), along.len() - 1);
    let ranks = [last / OUTLYING, last - last / OUTLYING];
    let bulk = Range::of(ranks.map(|rank| *along.select_nth_unstable_by(rank, f64::total_cmp).1));
    let is_straggling = all.high - all.low > MOST_EXTENT * (bulk.high - bulk.low);
    let Range { low, high } = if is_straggling { bulk } else { all };
    [low, high]
}

impl View {
    fn draw(self, canvas: &mut Canvas, area: Rect) {
        canvas.picture(self.pixels, area);
        let on_page = |[x, y]: Point| [area.left + x, area.top + y];
        for &contact in &self.contacts {
            if self.contacts.len() > 150 {
                canvas.dot(on_page(contact), 1.5, theme::INK);
            } else {
                canvas.ringed_dot(on_page(contact), 2.6, theme::INK);
            }
        }
        let radius = if self.obstacles.len() > 150 { 1.2 } else { 2.8 };
        self.obstacles.iter().for_each(|&dot| canvas.dot(on_page(dot), radius, theme::OBSTACLE));
        for (index, suggestion) in self.suggestions.into_iter().enumerate().rev() {
            if let Some(suggestion) = suggestion {
                canvas.numbered_dot(on_page(suggestion), index + 1);
            }
        }
        let caption =
            format!("{}{}", self.camera.caption, if self.cutaway { ", cutaway" } else { "" });
        let style = TextStyle::new(theme::TICK_SIZE, theme::MUTED);
        canvas.text(&caption, on_page([12.0, 17.0]), style, area.width);
        draw_triad(canvas, self.camera, on_page([42.0, area.height - 42.0]));
    }
}

fn draw_triad(canvas: &mut Canvas, camera: Camera, origin: Point) {
    let axes = [
        ("x", [1.0, 0.0, 0.0], RGBColor(196, 60, 50)),
        ("y", [0.0, 1.0, 0.0], RGBColor(36, 134, 70)),
        ("z", [0.0, 0.0, 1.0], theme::ESTIMATE),
    ];
    for (name, axis, colour) in axes {
        let [x, y, _] = camera.see(axis);
        let along = |length: f64| [origin[0] + length * x, origin[1] - length * y];
        canvas.line([origin, along(24.0)], 2.0, colour);
        // An axis seen end on has no direction in which to put its name.
        if x.hypot(y) > 0.15 {
            let style = TextStyle::new(13.0, colour).anchored(Anchor::Middle);
            canvas.text(name, along(24.0 + 9.0 / x.hypot(y)), style, f64::INFINITY);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHEET: MeshFigure = MeshFigure {
        title: "title",
        subtitle: "subtitle",
        vertices: &[[0.0, 0.0, 4e6], [3.0, 0.0, 4e6], [0.0, 3.0, 4e6]],
        triangles: &[[0, 1, 2]],
        stds: &[0.1, 0.2, 0.3],
        contacts: &[[1.0, 1.0, 4e6], [1.0, 1.0, 4e6 - 0.3]],
        obstacles: &[],
        suggestions: &[],
    };

    #[test]
    fn a_sheet_is_seen_from_its_front_and_hides_what_is_behind_it() {
        let scene = Scene::new(&SHEET, StdScale::new(Ramp::Surface, SHEET.stds));
        for camera in Camera::around(scene.front) {
            let view = scene.view(camera);
            assert!(!view.cutaway);
            let [[x, y]] = view.contacts[..] else { panic!("{:?}", view.contacts) };
            assert_ne!(view.pixels[(x as u32, y as u32)].0, BACKDROP);
        }
    }

    #[test]
    fn an_empty_mesh_says_so_and_a_broken_one_is_refused() {
        let svg = MeshFigure { triangles: &[], ..SHEET }.render(Format::Svg).unwrap();
        assert!(String::from_utf8(svg).unwrap().contains("The mesh is empty"));
        assert!(MeshFigure { triangles: &[[0, 1, 3]], ..SHEET }.render(Format::Svg).is_err());
    }
}
