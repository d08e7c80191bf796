//! The Delaunay triangulation of some pixels and an image's corners, in exact integer arithmetic.
//!
//! Where four pixels lie on one circle, the diagonal avoids the one that comes last, row by row. So the
//! triangles depend only on the pixels, and not on the order in which they came.

/// No triangle.
pub(crate) const NONE: u32 = u32::MAX;
/// The side of the blocks of pixels that each remember a triangle to start a walk from.
const BLOCK: usize = 8;

/// A column and a row.
pub(crate) type Pixel = [i32; 2];
/// In the order that makes [`area`] positive.
pub(crate) type Corners = [Pixel; 3];

/// Twice the signed area.
#[inline]
pub(crate) fn area([a, b, c]: Corners) -> i64 {
    i64::from(b[0] - a[0]) * i64::from(c[1] - a[1])
        - i64::from(b[1] - a[1]) * i64::from(c[0] - a[0])
}

/// Whether a pixel lies within a triangle's circle.
#[inline]
fn encircles(corners: Corners, pixel: Pixel) -> bool {
    let facing = |side: usize| area([pixel, corners[(side + 1) % 3], corners[(side + 2) % 3]]);
    let square = |side: usize| {
        i64::from(corners[side][0] - pixel[0]).pow(2)
            + i64::from(corners[side][1] - pixel[1]).pow(2)
    };
    let depth: i128 = (0..3).map(|side| i128::from(square(side)) * i128::from(facing(side))).sum();
    if depth != 0 {
        return depth > 0;
    }
    let rank = |[column, row]: Pixel| [row, column];
    (0..3)
        .max_by_key(|&side| rank(corners[side]))
        .is_some_and(|last| rank(corners[last]) > rank(pixel) && facing(last) > 0)
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub(crate) corners: Corners,
    /// Across the side that faces each corner.
    neighbours: [u32; 3],
    is_live: bool,
}

/// The triangles that adding or dropping a pixel removes, and those that it makes.
#[derive(Default)]
pub(crate) struct Retriangulation {
    pub(crate) old: Vec<u32>,
    pub(crate) new: Vec<Corners>,
    /// Each side of the boundary, in order of its own ends, and the triangle beyond it.
    boundary: Vec<([Pixel; 2], u32)>,
    polygon: Vec<Pixel>,
}

pub(crate) struct Delaunay {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) triangles: Vec<Triangle>,
    vacant: Vec<u32>,
    hints: Vec<u32>,
    latest: u32,
}

fn side(corners: &Corners, facing: usize) -> [Pixel; 2] {
    [corners[(facing + 1) % 3], corners[(facing + 2) % 3]]
}

impl Delaunay {
    /// Of the corners alone. Each side must be at least 2.
    pub(crate) fn new(width: usize, height: usize) -> Self {
        let [right, bottom] = [width, height].map(|side| side as i32 - 1);
        let triangle =
            |corners, other| Triangle { corners, neighbours: [other, NONE, NONE], is_live: true };
        let triangles = vec![
            triangle([[0, 0], [right, 0], [0, bottom]], 1),
            triangle([[right, bottom], [0, bottom], [right, 0]], 0),
        ];
        Self {
            width,
            height,
            triangles,
            vacant: Vec::new(),
            hints: vec![0; width.div_ceil(BLOCK) * height.div_ceil(BLOCK)],
            latest: 0,
        }
    }

    /// Of the corners and these samples.
    pub(crate) fn of(width: usize, height: usize, samples: &[usize]) -> Self {
        let (mut mesh, mut change, mut order) =
            (Self::new(width, height), Retriangulation::default(), samples.to_vec());
        // Row by row, every insertion would meet long slivers. So a scattered few go first.
        order.sort_by_key(|&sample| {
            ((sample as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1).ilog2()
        });
        for sample in
            order.into_iter().filter(|sample| !Self::corner_samples(width, height).contains(sample))
        {
            mesh.plan_addition(mesh.pixel(sample), &mut change);
            mesh.apply(&mut change);
        }
        mesh
    }

    pub(crate) fn corner_samples(width: usize, height: usize) -> [usize; 4] {
        [0, width - 1, width * (height - 1), width * height - 1]
    }

    #[inline]
    pub(crate) fn pixel(&self, sample: usize) -> Pixel {
        [(sample % self.width) as i32, (sample / self.width) as i32]
    }

    #[inline]
    pub(crate) fn sample(&self, [column, row]: Pixel) -> usize {
        row as usize * self.width + column as usize
    }

    pub(crate) fn live(&self) -> impl Iterator<Item = (u32, Corners)> {
        (0..)
            .zip(&self.triangles)
            .filter(|(_, triangle)| triangle.is_live)
            .map(|(id, triangle)| (id, triangle.corners))
    }

    fn block(&self, [column, row]: Pixel) -> usize {
        row as usize / BLOCK * self.width.div_ceil(BLOCK) + column as usize / BLOCK
    }

    /// A triangle that holds the pixel, perhaps on its border.
    fn locate(&self, pixel: Pixel) -> u32 {
        let distance = |id: &u32| {
            let Triangle { corners: [first, ..], is_live, .. } = self.triangles[*id as usize];
            if is_live {
                (first[0] - pixel[0]).abs() + (first[1] - pixel[1]).abs()
            } else {
                i32::MAX
            }
        };
        let mut id = [self.latest, self.hints[self.block(pixel)]]
            .into_iter()
            .min_by_key(distance)
            .unwrap_or(self.latest);
        loop {
            let Triangle { corners, neighbours, .. } = &self.triangles[id as usize];
            let is_beyond = |&facing: &usize| {
                area([pixel, side(corners, facing)[0], side(corners, facing)[1]]) < 0
            };
            match (0..3).find(is_beyond) {
                Some(facing) => id = neighbours[facing],
                None => return id,
            }
        }
    }

    /// Gathers the connected triangles around a pixel that `belongs`, and their boundary.
    fn gather(
        &self,
        pixel: Pixel,
        change: &mut Retriangulation,
        belongs: impl Fn(Corners) -> bool,
    ) {
        let Retriangulation { old, new, boundary, .. } = change;
        old.clear();
        new.clear();
        boundary.clear();
        old.push(self.locate(pixel));
        let mut next = 0;
        while let Some(&id) = old.get(next) {
            let Triangle { corners, neighbours, .. } = &self.triangles[id as usize];
            for (facing, &other) in neighbours.iter().enumerate() {
                match self.triangles.get(other as usize) {
                    _ if old.contains(&other) => {}
                    Some(beyond) if belongs(beyond.corners) => old.push(other),
                    _ => boundary.push((side(corners, facing), other)),
                }
            }
            next += 1;
        }
    }

    /// The pixel must not be a vertex.
    pub(crate) fn plan_addition(&self, pixel: Pixel, change: &mut Retriangulation) {
        self.gather(pixel, change, |corners| encircles(corners, pixel));
        change.new.extend(
            change
                .boundary
                .iter()
                .map(|&([from, to], _)| [pixel, from, to])
                .filter(|&corners| area(corners) > 0),
        );
    }

    /// Lists the triangles at a vertex as the old ones, and no new ones.
    pub(crate) fn gather_star(&self, vertex: Pixel, change: &mut Retriangulation) {
        self.gather(vertex, change, |corners| corners.contains(&vertex));
    }

    /// The pixel must be a vertex, and no corner of the image.
    pub(crate) fn plan_removal(&self, pixel: Pixel, change: &mut Retriangulation) {
        self.gather_star(pixel, change);
        let Retriangulation { new, boundary, polygon, .. } = change;
        let after = |from: Pixel| {
            boundary.iter().find(|(ends, _)| ends[0] == from).map(|(ends, _)| ends[1])
        };
        let first = after(pixel).unwrap_or(boundary[0].0[0]);
        polygon.clear();
        polygon.extend(std::iter::successors(Some(first), |&from| {
            after(from).filter(|&to| to != first && to != pixel)
        }));
        while polygon.len() >= 3 {
            let ear = |tip: usize| {
                [polygon.len() - 1, 0, 1].map(|shift| polygon[(tip + shift) % polygon.len()])
            };
            let is_delaunay = |&tip: &usize| {
                let corners = ear(tip);
                area(corners) > 0
                    && !polygon
                        .iter()
                        .any(|other| !corners.contains(other) && encircles(corners, *other))
            };
            let Some(tip) = (0..polygon.len()).find(is_delaunay) else { break };
            new.push(ear(tip));
            polygon.remove(tip);
        }
    }

    /// Afterwards `change.old` lists the new triangles.
    pub(crate) fn apply(&mut self, change: &mut Retriangulation) {
        change.old.iter().for_each(|&id| self.triangles[id as usize].is_live = false);
        self.vacant.append(&mut change.old);
        for &corners in &change.new {
            let triangle = Triangle { corners, neighbours: [NONE; 3], is_live: true };
            self.latest = self.vacant.pop().unwrap_or_else(|| {
                self.triangles.push(triangle);
                self.triangles.len() as u32 - 1
            });
            self.triangles[self.latest as usize] = triangle;
            let centre =
                [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<i32>() / 3);
            corners.into_iter().chain([centre]).for_each(|pixel| {
                let block = self.block(pixel);
                self.hints[block] = self.latest;
            });
            change.old.push(self.latest);
        }
        for &id in &change.old {
            for facing in 0..3 {
                let [from, to] = side(&self.triangles[id as usize].corners, facing);
                let beyond = change
                    .boundary
                    .iter()
                    .find(|(ends, _)| *ends == [from, to])
                    .map(|(_, other)| other);
                let others = beyond
                    .map_or(&change.old[..], std::slice::from_ref)
                    .iter()
                    .filter(|&&other| other != NONE);
                let mut sides = others.flat_map(|&other| (0..3).map(move |back| (other, back)));
                if let Some((other, back)) = sides.find(|&(other, back)| {
                    side(&self.triangles[other as usize].corners, back) == [to, from]
                }) {
                    self.triangles[id as usize].neighbours[facing] = other;
                    self.triangles[other as usize].neighbours[back] = id;
                }
            }
        }
    }

    /// Visits a triangle's row and columns, row by row. Every pixel but the image's last is in one triangle.
    #[inline(always)]
    pub(crate) fn spans(&self, corners: Corners, mut visit: impl FnMut(i32, std::ops::Range<i32>)) {
        let [a, b, c] = corners.map(|[column, row]| i64::from(row) << 32 | i64::from(column));
        let sorted = [a.min(b).min(c), a.min(b).max(a.max(b).min(c)), a.max(b).max(c)];
        let [top, middle, bottom] = sorted.map(|key| [key as i32, (key >> 32) as i32]);
        // The first column that is not left of a side is the whole part of a line in the row. Half a step keeps
        // that line off whole numbers, so that rounding cannot matter. A side along the right border also owns its pixels.
        let line = |from: Pixel, to: Pixel| {
            let (run, per_rise) = (to[0] - from[0], f64::from(to[1] - from[1]).recip());
            let owns = i32::from((run == 0) & (from[0] == self.width as i32 - 1));
            [
                f64::from(from[0] + 1 + owns) - 0.5 * per_rise,
                f64::from(run) * per_rise,
                f64::from(from[1]),
            ]
        };
        let (long, shorts) = (line(top, bottom), [line(top, middle), line(middle, bottom)]);
        let is_on_last_row = middle[1] == self.height as i32 - 1;
        for row in top[1]..bottom[1] + i32::from(is_on_last_row) {
            let column =
                |[start, slope, first]: [f64; 3]| (start + slope * (f64::from(row) - first)) as i32;
            let (long, short) = match row < bottom[1] {
                true => (column(long), column(shorts[usize::from(row >= middle[1])])),
                false => (bottom[0], middle[0]),
            };
            visit(row, long.min(short)..long.max(short));
        }
    }
}

/// The plane through a triangle's corners.
pub(crate) struct Plane {
    origin: Pixel,
    level: f64,
    pub(crate) slopes: [f64; 2],
}

impl Plane {
    #[inline(always)]
    pub(crate) fn through(corners @ [a, b, c]: Corners, values: [f64; 3]) -> Self {
        let [[bx, by], [cx, cy]] =
            [b, c].map(|corner| [corner[0] - a[0], corner[1] - a[1]].map(f64::from));
        let (to_b, to_c, share) =
            (values[1] - values[0], values[2] - values[0], (area(corners) as f64).recip());
        Self {
            origin: a,
            level: values[0],
            slopes: [(to_b * cy - to_c * by) * share, (to_c * bx - to_b * cx) * share],
        }
    }

    #[inline(always)]
    pub(crate) fn at(&self, [column, row]: Pixel) -> f64 {
        self.level
            + self.slopes[1] * f64::from(row - self.origin[1])
            + self.slopes[0] * f64::from(column - self.origin[0])
    }
}
