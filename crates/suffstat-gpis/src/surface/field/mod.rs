//! The kinds of field that a surface can have. Each implements [`SurfaceField`], and gets every query.
//!
//! | Field | For |
//! |---|---|
//! | `exact` | Up to about a thousand contacts: one process |
//! | `patches` | More: local processes on an octree |
//! | `wall` | A thin wall, as one sheet with a thickness |
//! | `creases` | Smooth sheets that meet in sharp edges |
//! | `summary` | One such sheet of many contacts, which are merged |
//! | `atlas` | A live map: a small process around each cluster of contacts |

mod atlas;
mod creases;
mod exact;
mod floored;
mod held_out;
mod interface;
mod obstacles;
mod patches;
mod smooth;
mod stacked;
mod summary;
mod support;
mod traced;
mod trend;
mod wall;

pub use self::interface::Form;
pub(crate) use self::{
    atlas::{Atlas, Update, worth_of},
    creases::Creased,
    held_out::{Fold, predicted},
    interface::{Calibrated, Sheet, SmoothFit, Subset, SurfaceField},
    obstacles::{Obstacle, allow_for_error, hits_of, unexplained},
    patches::{Layout, Patches},
    smooth::{refitted, smooth_field},
    stacked::Stack,
    support::{Proposal, Proposals, Support},
    traced::{Traced, coverage_of, is_scene},
    wall::{Wall, facing_their_rays},
};
