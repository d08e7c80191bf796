//! The paper's figures, as the text of SVG files.

pub(crate) mod junction;
mod sheet;
pub(crate) mod step;
