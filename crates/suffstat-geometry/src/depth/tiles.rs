//! A depth image as few contacts. A square of pixels that lie on one plane, to within their noise, is one *tile*. Any
//! other is quartered, so outlines and thin things keep their detail.

use suffstat_numeric::parallel;

use super::frame::DepthFrame;
use crate::symmetric::Symmetric;
use crate::tuning::{
    BEAM_ANGLE, DEPTH_LAG, NEGLIGIBLE, NOISE_BAND, TILE_ANGLE, TILE_ERRORS, TILE_FILL,
};
use crate::vector::{add_scaled, distance, dot, unit};

/// Some neighbouring pixels, as one contact in the camera's frame.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    /// Their middle.
    pub point: [f64; 3],
    /// Pixels too close together to show a plane have none.
    pub face: Option<TileFace>,
    /// They lie about this far out from the middle.
    pub radius: f64,
    /// The std of one of their depths,
    pub pixel_std: f64,
    /// and that of the middle's.
    pub std: f64,
}

/// The plane of a tile.
#[derive(Clone, Copy, Debug)]
pub struct TileFace {
    /// Toward the camera.
    pub normal: [f64; 3],
    /// Where its outermost pixels meet it.
    pub corners: [[f64; 3]; 4],
}

/// The tiles of a frame.
#[derive(Clone, Debug)]
pub struct Tiling {
    /// In no particular order.
    pub tiles: Vec<Tile>,
    /// For each pixel that has a depth, its number and that of its tile.
    pub members: Vec<[usize; 2]>,
}

#[derive(Clone, Copy)]
struct Square {
    column: usize,
    row: usize,
    side: usize,
}

#[derive(Clone, Copy)]
struct Pixel {
    number: usize,
    /// 1, and the column and the row from the square's middle.
    place: [f64; 3],
    depth: f64,
}

impl DepthFrame {
    /// No pixel's noise is taken to be below `noise_std`, and detail is kept down to three times that.
    pub fn tiles(&self, noise_std: f64) -> Tiling {
        let squares = self.squares(TILE_ANGLE);
        let parts = parallel::by_ranges(squares.len(), 32, &|run| {
            let mut tiling = Tiling { tiles: Vec::new(), members: Vec::new() };
            squares[run].iter().for_each(|&square| self.tile(square, noise_std, &mut tiling));
            tiling
        });
        let mut all = Tiling { tiles: Vec::new(), members: Vec::with_capacity(self.depths.len()) };
        for Tiling { tiles, members } in parts {
            all.members
                .extend(members.iter().map(|[pixel, tile]| [*pixel, tile + all.tiles.len()]));
            all.tiles.extend(tiles);
        }
        all
    }

    /// The ends of an even fan of rays through free space. Each goes as far as the nearest of the pixels around it.
    pub fn free_ends(&self) -> Vec<[f64; 3]> {
        let end = |square: &Square| {
            let pixels = self.within(*square);
            let depth = pixels.iter().map(|pixel| pixel.depth).fold(f64::MAX, f64::min);
            (2 * pixels.len() >= square.side.pow(2))
                .then(|| self.seen_at(*square, [1.0, 0.0, 0.0], depth))
        };
        parallel::map(&self.squares(BEAM_ANGLE), end).into_iter().flatten().collect()
    }

    /// They cover the image. The side is the greatest power of two that spans no more than this angle.
    fn squares(&self, angle: f64) -> Vec<Square> {
        let ([width, height], [fx, fy]) = (self.size(), self.camera.focal_lengths.map(f64::abs));
        let side = 1 << ((angle * fx.min(fy)) as usize).clamp(1, width.max(height)).ilog2();
        let in_row = |row| (0..width).step_by(side).map(move |column| Square { column, row, side });
        (0..height).step_by(side).flat_map(in_row).collect()
    }

    fn within(&self, Square { column, row, side }: Square) -> Vec<Pixel> {
        let ([width, height], middle) = (self.size(), 0.5 * (side - 1) as f64);
        let mut pixels = Vec::with_capacity(side * side);
        for y in row..height.min(row + side) {
            for x in column..width.min(column + side) {
                let (number, place) =
                    (y * width + x, [1.0, (x - column) as f64 - middle, (y - row) as f64 - middle]);
                if self.depths[number] > 0.0 {
                    pixels.push(Pixel { number, place, depth: self.depths[number] });
                }
            }
        }
        pixels
    }

    fn seen_at(&self, square: Square, [_, x, y]: [f64; 3], depth: f64) -> [f64; 3] {
        let middle = 0.5 * (square.side - 1) as f64;
        self.camera.back_project(
            [square.column as f64 + middle + x, square.row as f64 + middle + y],
            depth,
        )
    }

    fn tile(&self, square: Square, noise_std: f64, tiling: &mut Tiling) {
        let mut pixels = self.within(square);
        let Some(nearest) = pixels.iter().min_by_key(|pixel| pixel.depth.to_bits()).copied() else {
            return;
        };
        let pixel_std = |pixel: &Pixel| self.noise_stds[pixel.number].max(noise_std);
        let mut add = |tile, pixels: &[Pixel]| {
            tiling.members.extend(pixels.iter().map(|pixel| [pixel.number, tiling.tiles.len()]));
            tiling.tiles.push(tile);
        };
        if let Some(tile) = self.flat(square, &pixels, pixel_std(&nearest)) {
            return add(tile, &pixels);
        }
        let width = square.side as f64 * nearest.depth / self.camera.focal_lengths[0].abs();
        if square.side > 1 && width > 2.0 * NOISE_BAND * noise_std {
            let side = square.side / 2;
            for [x, y] in [[0, 0], [side, 0], [0, side], [side, side]] {
                self.tile(
                    Square { column: square.column + x, row: square.row + y, side },
                    noise_std,
                    tiling,
                );
            }
            return;
        }
        // So small a square is a point, or one for each surface that it looks on.
        pixels.sort_unstable_by_key(|pixel| (pixel.depth.to_bits(), pixel.number));
        let mut rest = &pixels[..];
        while let Some(first) = rest.first() {
            let std = pixel_std(first);
            let layer;
            (layer, rest) = rest.split_at(
                rest.partition_point(|one| one.depth <= first.depth + 2.0 * NOISE_BAND * std),
            );
            let points = layer.iter().map(|pixel| self.seen_at(square, pixel.place, pixel.depth));
            let point = points
                .clone()
                .fold([0.0; 3], |sum, one| add_scaled(sum, 1.0 / layer.len() as f64, one));
            let radius = points.map(|one| distance(one, point)).fold(0.0, f64::max);
            add(Tile { point, face: None, radius, pixel_std: std, std }, layer);
        }
    }

    /// On a plane, the inverse of the depth is linear in the column and the row.
    fn flat(&self, square: Square, pixels: &[Pixel], pixel_std: f64) -> Option<Tile> {
        let count = pixels.len() as f64;
        if square.side <= 2 || count < TILE_FILL * square.side.pow(2) as f64 {
            return None;
        }
        let (mut moments, mut sums) = (Symmetric::ZERO, [0.0; 3]);
        for pixel in pixels {
            moments.add_square(1.0, pixel.place);
            sums = add_scaled(sums, pixel.depth.recip(), pixel.place);
        }
        let plane = moments.inverse(NEGLIGIBLE).times(sums);
        let (mut squares, mut worst) = (0.0, 0f64);
        for pixel in pixels {
            let error = pixel.depth * (dot(plane, pixel.place) * pixel.depth - 1.0) / pixel_std;
            (squares, worst) = (squares + error * error, worst.max(error.abs()));
        }
        if (squares / count).sqrt() > TILE_ERRORS[0] || worst > TILE_ERRORS[1] {
            return None;
        }
        let middle = moments.0[0].map(|sum| sum / count);
        let point = self.seen_at(square, middle, dot(plane, middle).recip());
        let [x, y] = [0, 1].map(|axis| plane[axis + 1] * self.camera.focal_lengths[axis]);
        let normal = unit([-x, -y, (x * point[0] + y * point[1] - 1.0) / point[2]])?;
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[x, y]| {
            let outermost = pixels
                .iter()
                .map(|pixel| pixel.place)
                .max_by_key(|&place| dot(place, [0.0, x, y]) as i64);
            outermost.map_or(point, |place| self.seen_at(square, place, dot(plane, place).recip()))
        });
        let radius =
            square.side as f64 * point[2] / self.camera.focal_lengths[0].abs() / 2f64.sqrt();
        let std = pixel_std * (DEPTH_LAG as f64 / count.sqrt()).min(1.0);
        Some(Tile { point, face: Some(TileFace { normal, corners }), radius, pixel_std, std })
    }
}
