//! The points of a cloud while they are being prepared.

/// An input point on its way to becoming a contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site<const D: usize> {
    pub(super) index: usize,
    pub(super) point: [f64; D],
    /// Of unit length.
    pub(super) normal: Option<[f64; D]>,
}

pub(super) fn without_normal<const D: usize>(sites: &[Site<D>]) -> usize {
    sites.iter().filter(|site| site.normal.is_none()).count()
}

pub(super) fn points_of<const D: usize>(sites: &[Site<D>]) -> Vec<[f64; D]> {
    sites.iter().map(|site| site.point).collect()
}
