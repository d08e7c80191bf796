//! The kept values of one channel.

use super::kind::Kind;

/// The samples at which one channel has a kept value, ascending, and those values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Knots {
    pub(crate) indices: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

impl Knots {
    pub(super) fn rounded(mut self, kind: Kind) -> Self {
        self.values.iter_mut().for_each(|value| *value = kind.rounded(*value));
        self
    }
}
