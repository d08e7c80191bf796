//! The points of a cloud while they are being prepared.

/// A cloud of fewer points is a set of touches, any of which may be the only one on its part.
pub(super) const DENSE: usize = 2000;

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

/// The normal, reversed if `side` is negative.
pub(super) fn signed<const D: usize>(normal: [f64; D], side: f64) -> [f64; D] {
    if side < 0.0 { normal.map(|x| -x) } else { normal }
}
