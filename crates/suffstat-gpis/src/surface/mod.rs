//! Implicit surfaces in two and three dimensions. `docs/architecture.md` lists the layers, and says
//! where a new kind of field or a new query goes.

mod evidence;
mod explore;
mod field;
mod fit;
mod live;
mod locating;
mod planning;
mod posterior;
mod process;
mod queries;
mod record;
mod selection;
#[cfg(test)]
mod shapes;
mod stored;
#[cfg(test)]
mod tests;
mod tuning;
mod uncertainty;

pub(crate) use self::record::{MapRecord, SurfaceRecord};
pub use self::{
    evidence::{Discarded, Logged, PosedGroup, Refinement},
    explore::{Access, Touch},
    field::Form,
    fit::SurfaceBuilder,
    live::{Admission, ContactId, Insertion, LiveMap, LiveMapBuilder},
    locating::{LocateOptions, MeshMap},
    planning::{Distance, Hit},
    posterior::{Reading, Surface},
    process::{Floor, SurfaceParameters},
    queries::TraceOptions,
};
