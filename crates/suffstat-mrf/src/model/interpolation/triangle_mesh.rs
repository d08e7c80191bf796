//! Restoring an image as flat triangles between its kept pixels.

use serde::{Deserialize, Serialize};

use super::delaunay::{Delaunay, Plane};
use crate::data::{Grid, Samples};

/// Refitting ends after so many steps of conjugate gradients, or when the gradient has fallen this far.
const MAX_STEPS: usize = 200;
const TOLERANCE: f64 = 1e-16;

/// What triangles need beside the kept pixels. The stored record calls it `triangles`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CornerValues {
    /// Channel after channel, the values at the image's four corners. They serve for those that are holes.
    pub(crate) corners: Vec<f64>,
    /// The vertices on the image's sides are shared with its neighbours, so that none may be added there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) seamless: bool,
}

impl CornerValues {
    /// A corner that is a hole takes the value of the nearest valid pixel.
    pub(crate) fn of(samples: &Samples) -> Self {
        let (width, count) = (samples.grid().width(), samples.grid().sample_count());
        let nearest = Delaunay::corner_samples(width, samples.grid().height()).map(|corner| {
            let distance = |&pixel: &usize| {
                (pixel / width).abs_diff(corner / width).pow(2)
                    + (pixel % width).abs_diff(corner % width).pow(2)
            };
            let valid = (0..count).filter(|&pixel| samples.is_observed(pixel));
            if samples.is_observed(corner) {
                corner
            } else {
                valid.min_by_key(distance).unwrap_or(corner)
            }
        });
        Self {
            corners: samples
                .channels()
                .flat_map(|channel| nearest.map(|pixel| channel[pixel]))
                .collect(),
            seamless: false,
        }
    }
}

/// A triangle mesh over an image.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Triangles {
    /// The pixel of each vertex: the kept ones, and then any corners of the image that were not kept.
    pub pixels: Vec<usize>,
    /// Their values, channel after channel.
    pub values: Vec<f64>,
    /// The vertices of each triangle, clockwise as the image is shown.
    pub faces: Vec<[u32; 3]>,
    /// Where holes were cut out, the valid pixels that no triangle could reach.
    pub left_out: usize,
}

pub(crate) struct TriangleMesh {
    mesh: Delaunay,
    pub(crate) triangles: Triangles,
}

impl TriangleMesh {
    /// Through the `values`, channel after channel, at the ascending `kept` pixels.
    pub(crate) fn new(
        grid: &Grid,
        kept: &[usize],
        values: &[f64],
        corner_values: &CornerValues,
    ) -> Self {
        let (width, height, count) = (grid.width(), grid.height(), kept.len());
        let (mesh, corners) =
            (Delaunay::of(width, height, kept), Delaunay::corner_samples(width, height));
        let extra: Vec<usize> =
            (0..4).filter(|&place| kept.binary_search(&corners[place]).is_err()).collect();
        let pixels: Vec<usize> =
            kept.iter().copied().chain(extra.iter().map(|&place| corners[place])).collect();
        let channels = values.chunks_exact(count).zip(corner_values.corners.chunks_exact(4));
        let values = channels
            .flat_map(|(own, corners)| {
                own.iter().copied().chain(extra.iter().map(|&place| corners[place]))
            })
            .collect();
        let vertex = |pixel| {
            let sample = mesh.sample(pixel);
            kept.binary_search(&sample).unwrap_or_else(|_| {
                count + pixels[count..].partition_point(|&other| other < sample)
            }) as u32
        };
        let faces = mesh.live().map(|(_, corners)| corners.map(vertex)).collect();
        Self { mesh, triangles: Triangles { pixels, values, faces, left_out: 0 } }
    }

    /// The image, channel after channel.
    pub(super) fn restored(&self) -> Vec<f64> {
        let (Triangles { pixels, values, faces, .. }, count) =
            (&self.triangles, self.mesh.width * self.mesh.height);
        let mut image = vec![0.0; count * (values.len() / pixels.len())];
        for (image, values) in image.chunks_exact_mut(count).zip(values.chunks_exact(pixels.len()))
        {
            for ((_, corners), face) in self.mesh.live().zip(faces) {
                let plane = Plane::through(corners, face.map(|vertex| values[vertex as usize]));
                self.mesh.spans(corners, |row, columns| {
                    columns.for_each(|column| {
                        image[self.mesh.sample([column, row])] = plane.at([column, row])
                    })
                });
            }
            pixels.iter().zip(values).for_each(|(&pixel, &value)| image[pixel] = value);
        }
        image
    }

    /// The values of the first `count` vertices that restore the samples with the least squared error. Its bands
    /// must have the same holes.
    pub(crate) fn refitted(&self, samples: &Samples, count: usize) -> Vec<f64> {
        let (Triangles { pixels, values, faces, .. }, restored) =
            (&self.triangles, self.restored());
        let (mut grams, mut right_hand_side) =
            (vec![[[0.0; 3]; 3]; faces.len()], vec![0.0; values.len()]);
        for (((_, corners), face), gram) in self.mesh.live().zip(faces).zip(&mut grams) {
            let hats = [0, 1, 2]
                .map(|own| Plane::through(corners, [0, 1, 2].map(|other| f64::from(other == own))));
            self.mesh.spans(corners, |row, columns| {
                for pixel in columns
                    .map(|column| [column, row])
                    .filter(|&pixel| samples.is_observed(self.mesh.sample(pixel)))
                {
                    let (weights, sample) =
                        (hats.each_ref().map(|hat| hat.at(pixel)), self.mesh.sample(pixel));
                    (0..9).for_each(|entry| {
                        gram[entry / 3][entry % 3] += weights[entry / 3] * weights[entry % 3]
                    });
                    let channels = samples
                        .channels()
                        .zip(restored.chunks_exact(samples.grid().sample_count()));
                    for ((data, restored), right_hand_side) in
                        channels.zip(right_hand_side.chunks_exact_mut(pixels.len()))
                    {
                        (0..3).for_each(|own| {
                            right_hand_side[face[own] as usize] +=
                                weights[own] * (data[sample] - restored[sample])
                        });
                    }
                }
            });
        }
        // The image's last pixel is in no triangle's spans.
        let last =
            Some(count - 1).filter(|&vertex| pixels[vertex] + 1 == samples.grid().sample_count());
        let times = |vector: &[f64], is_diagonal: bool| {
            let mut product = vec![0.0; pixels.len()];
            last.into_iter().for_each(|vertex| product[vertex] = vector[vertex]);
            for (face, gram) in faces.iter().zip(&grams) {
                for entry in (0..9).step_by(if is_diagonal { 4 } else { 1 }) {
                    product[face[entry / 3] as usize] += gram[entry / 3][entry % 3]
                        * vector.get(face[entry % 3] as usize).unwrap_or(&0.0);
                }
            }
            product.truncate(count);
            product
        };
        let diagonal = times(&vec![1.0; count], true);
        let of_channel = |(values, right_hand_side): (&[f64], &[f64])| {
            conjugate_gradients(
                &|vector| times(vector, false),
                &diagonal,
                &values[..count],
                &right_hand_side[..count],
            )
        };
        values
            .chunks_exact(pixels.len())
            .zip(right_hand_side.chunks_exact(pixels.len()))
            .flat_map(of_channel)
            .collect()
    }
}

/// `start` plus the solution for `right_hand_side`.
fn conjugate_gradients(
    times: &dyn Fn(&[f64]) -> Vec<f64>,
    diagonal: &[f64],
    start: &[f64],
    right_hand_side: &[f64],
) -> Vec<f64> {
    let (mut solution, mut residual, mut direction) =
        (start.to_vec(), right_hand_side.to_vec(), vec![0.0; start.len()]);
    let (mut first, mut last) = (None, f64::INFINITY);
    for _ in 0..MAX_STEPS {
        let size: f64 = residual
            .iter()
            .zip(diagonal)
            .map(|(residual, scale)| residual * residual / scale)
            .sum();
        if size <= TOLERANCE * *first.get_or_insert(size) {
            break;
        }
        (0..start.len())
            .for_each(|i| direction[i] = residual[i] / diagonal[i] + size / last * direction[i]);
        let product = times(&direction);
        let step = size / direction.iter().zip(&product).map(|(a, b)| a * b).sum::<f64>();
        (0..start.len()).for_each(|i| {
            (solution[i], residual[i]) =
                (solution[i] + step * direction[i], residual[i] - step * product[i])
        });
        last = size;
    }
    solution
}
