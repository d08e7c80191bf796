//! Which few measurements carry the information, what do they reconstruct, and exactly how much was lost?
//!
//! ```
//! use suffstat::{Budget, mrf::Samples};
//!
//! let steps = (0..600).map(|i| [0.0, 4.0, 1.0][i / 200] + 0.05 * (i as f64 * 2.4).sin());
//! let signal = Samples::signal(steps.collect())?;
//!
//! let summary = suffstat::select(&signal, Budget::Count(12))?;
//! println!("kept {:?}, lost {:.1} nats", summary.kept().indices(), summary.loss().value);
//! assert!(summary.rmse_with_prior() < 0.1);
//!
//! let thinned = suffstat::thin(&signal, Budget::Count(12))?;
//! assert!(signal.rmse(thinned.kept().restore()?.values())? < 0.1);
//! # Ok::<(), suffstat::Error>(())
//! ```
//!
//! | To | Call | Feature |
//! |---|---|---|
//! | find the samples that tell most about a signal or image | [`select`] | `mrf` |
//! | find its changes or its keypoints | [`mrf::Segments`], [`mrf::Keypoints`] | `mrf` |
//! | grade a feature of your own, from samples | [`info::sufficiency`] | |
//! | keep samples that must restore on their own, which those of `select` do poorly | [`thin`] | `mrf` |
//! | fill the holes of a signal or image, with a std | [`fill`] | both |
//! | find the contacts that carry a surface | [`select_contacts`] | `gpis` |
//! | choose the sensors that predict the rest | [`place`] | `gpis` |
//! | grade anyone's choice | [`score`], [`score_contacts`] | |
//!
//! `select`, `thin`, `fill` and `score` give what the commands of those names give. Their options are
//! [`SelectOptions`], [`ThinOptions`], [`FillOptions`] and [`ScoreOptions`]. Tables and colour images come in through
//! [`Samples::from_rows`](mrf::Samples::from_rows) and [`Samples::image`](mrf::Samples::image).
//!
//! Both features are on by default. "The paper" is "Features as Sufficient Statistics" (Geiger, Rudra
//! and Maloney, 1997).

#[cfg(feature = "gpis")]
mod contacts;
mod error;
#[cfg(feature = "mrf")]
mod field;
#[cfg(all(feature = "gpis", feature = "mrf"))]
mod fill;
#[cfg(feature = "gpis")]
mod place;

#[cfg(feature = "gpis")]
pub use contacts::{ContactOptions, ContactSummary, score_contacts, select_contacts};
pub use error::{Error, Unsuited};
#[cfg(feature = "mrf")]
pub use field::{
    Couplings, ErrorBound, Interpolate, Levels, ModelOptions, ScoreOptions, SelectOptions, Summary,
    ThinOptions, Thinned, Weight, score, select, thin,
};
#[cfg(all(feature = "gpis", feature = "mrf"))]
pub use fill::{Dates, FillOptions, Filled, FilledChannel, fill};
#[cfg(feature = "gpis")]
pub use place::{PlaceOptions, Placed, SensorBudget, place};
#[cfg(feature = "gpis")]
pub use suffstat_gpis as gpis;
pub use suffstat_info as info;
#[cfg(feature = "mrf")]
pub use suffstat_mrf as mrf;
pub use suffstat_select as solvers;
pub use suffstat_select::{Budget, Effort, Method, Nats, SearchOptions};
