//! The points of a cloud while they are being prepared.

/// A point of a cloud, with its normal as far as that is known.
#[derive(Clone, Copy, Debug)]
pub struct CloudPoint<const D: usize> {
    /// Its place in the input.
    pub index: usize,
    /// Where it is.
    pub point: [f64; D],
    /// Of unit length.
    pub normal: Option<[f64; D]>,
}

pub(super) fn without_normal<const D: usize>(sites: &[CloudPoint<D>]) -> usize {
    sites.iter().filter(|site| site.normal.is_none()).count()
}

pub(super) fn points_of<const D: usize>(sites: &[CloudPoint<D>]) -> Vec<[f64; D]> {
    sites.iter().map(|site| site.point).collect()
}
