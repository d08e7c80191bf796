//! Numbers as callers hold them.

use crate::error::{Error, bad_data};

/// An array in row-major order: the last index runs fastest. NaN is a hole.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub(crate) shape: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

impl Array {
    /// An array of this shape.
    ///
    /// # Errors
    /// The values do not fill the shape.
    pub fn new(shape: Vec<usize>, values: Vec<f64>) -> Result<Self, Error> {
        let size = shape.iter().try_fold(1_usize, |size, &side| size.checked_mul(side));
        if size != Some(values.len()) {
            return Err(bad_data![format!(
                "{} values do not have the shape {shape:?}",
                values.len()
            )]);
        }
        Ok(Self { shape, values })
    }

    /// The length along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// All of the values.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Its shape and its values.
    pub fn into_parts(self) -> (Vec<usize>, Vec<f64>) {
        (self.shape, self.values)
    }

    /// Arrays of one shape along a new first axis.
    pub(crate) fn stacked(arrays: impl Iterator<Item = Self>) -> Self {
        let mut all = Self { shape: vec![0], values: Vec::new() };
        for Self { shape, mut values } in arrays {
            all.shape = [&[all.shape[0] + 1], &shape[..]].concat();
            all.values.append(&mut values);
        }
        all
    }

    /// Channels of this shape as one array, with a last axis for them if there are several.
    pub(crate) fn of_channels(mut shape: Vec<usize>, channels: &[Vec<f64>]) -> Self {
        let places = 0..shape.iter().product();
        let values = places.flat_map(|i| channels.iter().map(move |channel| channel[i])).collect();
        shape.extend(Some(channels.len()).filter(|&count| count > 1));
        Self { shape, values }
    }
}

/// One of `count` interleaved columns.
pub(crate) fn column(interleaved: &[f64], column: usize, count: usize) -> Vec<f64> {
    interleaved.iter().skip(column).step_by(count).copied().collect()
}

/// Named columns of one length, in order. NaN is an empty cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns(Vec<(String, Vec<f64>)>);

const AXES: [&str; 3] = ["x", "y", "z"];

impl Columns {
    /// The last column with this name, so that a coordinate cannot hide an answer.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        self.iter().filter(|(other, _)| *other == name).map(|(_, values)| values).last()
    }

    /// Each column's name and values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[f64])> {
        self.0.iter().map(|(name, values)| (&**name, &**values))
    }

    pub(crate) fn push(&mut self, name: &str, values: impl IntoIterator<Item = f64>) {
        self.0.push((name.into(), values.into_iter().collect()));
    }

    /// [`push_vectors`](Self::push_vectors) in one pass.
    pub(crate) fn push_arrays<const D: usize>(
        &mut self,
        prefix: &str,
        vectors: impl Iterator<Item = [f64; D]>,
    ) {
        let mut columns = [(); D].map(|()| Vec::with_capacity(vectors.size_hint().0));
        vectors.for_each(|vector| {
            columns.iter_mut().zip(vector).for_each(|(column, x)| column.push(x))
        });
        self.0.extend(AXES.iter().map(|name| format!("{prefix}{name}")).zip(columns));
    }

    /// The vectors that were pushed with this `prefix`, one after another; none if there were none.
    pub(crate) fn vectors(&self, prefix: &str) -> Vec<f64> {
        let columns: Vec<_> =
            AXES.iter().filter_map(|name| self.get(&format!("{prefix}{name}"))).collect();
        let rows = 0..columns.first().map_or(0, |first| first.len());
        rows.flat_map(|row| columns.iter().map(move |column| column[row])).collect()
    }

    /// Adds `x`, `y` and perhaps `z` of these vectors, each name after `prefix`.
    pub(crate) fn push_vectors(&mut self, prefix: &str, dimension: usize, vectors: &[f64]) {
        for (axis, name) in AXES.iter().enumerate().take(dimension) {
            self.push(&format!("{prefix}{name}"), column(vectors, axis, dimension));
        }
    }
}
