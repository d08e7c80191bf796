//! The README and the manual as programs.
//!
//! A block that is marked `sh`, `python` or `rust` is an example, and a `text` block after it shows what it prints.
//! A page's examples in one language run in order, in a new folder that holds only `docs/data`.

mod output;
mod page;
mod tools;

pub use self::{
    output::agrees,
    page::{Example, Language, Page, root},
    tools::{Library, Run, Tools},
};
