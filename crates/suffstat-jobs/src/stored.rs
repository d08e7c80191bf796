//! Opening any stored file.

use std::{path::Path, sync::Arc};

use serde::{Deserialize, de::DeserializeOwned};
use suffstat::gpis::MeshMap;
use suffstat_io::read_faces;

use crate::{
    error::{Error, Result, bad_data},
    field::{Kept, KeptRecord},
    message::Setting,
    origin::Origin,
    placement::{self, PlacementModel},
    regression::{self, Envelope, RegressionModel},
    surface::{AnyMap, LiveModel, Map, SurfaceModel},
};

/// What a stored file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stored {
    /// Samples to restore from.
    Kept(Box<Kept>),
    /// A model to query.
    Model(Model),
    /// A live map, to go on with.
    Map(LiveModel),
}

/// A model that answers at new points. Clones are cheap.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// From [`fit`](crate::fit()).
    Regression(RegressionModel),
    /// From [`surface`](crate::surface()).
    Surface(SurfaceModel),
    /// From [`place`](crate::place()).
    Placement(PlacementModel),
}

/// Opens any file that a job saved as `.json` or `.suff`.
///
/// # Errors
/// The file is unreadable, damaged, too new or of another kind.
pub fn load(path: &Path) -> Result<Stored, Error> {
    match crate::extension(path) == "suff" {
        true => Kept::read(path).map(|kept| Stored::Kept(Box::new(kept))),
        false => Json::File(path).open(),
    }
}

impl Stored {
    /// The text of its `.json` file.
    ///
    /// # Errors
    /// It cannot be serialised.
    pub fn to_json(&self) -> Result<String, Error> {
        let text = match self {
            Self::Kept(kept) => serde_json::to_string(&kept.record()),
            Self::Model(Model::Regression(model)) => serde_json::to_string(&*model.0),
            Self::Model(Model::Surface(model)) => serde_json::to_string(&*model.0),
            Self::Model(Model::Placement(model)) => serde_json::to_string(&*model.0),
            Self::Map(map) => serde_json::to_string(map),
        };
        text.map_err(|error| bad_data![error.to_string()])
    }

    /// [`load`] for the text of a file.
    ///
    /// # Errors
    /// Those of [`load`].
    pub fn from_json(text: &str) -> Result<Self, Error> {
        Json::Text(text).open()
    }
}

impl Model {
    /// [`load`] for a file that must hold a model. A live map gives its surface.
    ///
    /// # Errors
    /// Those of [`load`], or a file of kept samples.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (json, name) = (Json::File(path), path.display());
        let heading: Heading = json.parse()?;
        json.model(&heading)?.ok_or_else(|| match heading.format.as_deref() {
            Some(KEPT) => {
                bad_data![format!("{name} holds kept samples, not a model; use `suffstat restore`")]
            }
            _ => bad_data![
                format!("{name} is not a model that `fit` or `surface "),
                Setting::Save,
                "` wrote"
            ],
        })
    }
}

impl Map {
    /// Reads a saved surface or live map (`.json`), or a mesh with faces (`.ply`, `.obj`, `.stl`).
    ///
    /// # Errors
    /// The file is unreadable or damaged, holds another kind of model, or has no faces.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let origin = Origin::file(path);
        if crate::extension(path) != "json" {
            let mesh = read_faces(path)?;
            return Ok(Self::Mesh(Arc::new(
                origin.blame(MeshMap::new(&mesh.vertices, &mesh.triangles))?,
            )));
        }
        match Model::read(path)? {
            Model::Surface(model) => Ok(Self::Surface(model)),
            _ => origin.blame(Err(bad_data!["it holds no surface or live map to locate against"])),
        }
    }
}

const KEPT: &str = "suffstat-kept";
const MAP: &str = "suffstat-map";

#[derive(Deserialize)]
struct Heading {
    format: Option<String>,
}

#[derive(Deserialize)]
struct SurfaceHeading {
    dimension: Option<usize>,
    range_limit: Option<f64>,
}

#[derive(Clone, Copy)]
enum Json<'a> {
    File(&'a Path),
    Text(&'a str),
}

impl Json<'_> {
    fn origin(self) -> Origin {
        if let Self::File(path) = self { Origin::file(path) } else { Origin::default() }
    }

    fn parse<T: DeserializeOwned>(self) -> Result<T> {
        match self {
            Self::File(path) => Ok(suffstat_io::read_json(path)?),
            Self::Text(text) => {
                serde_json::from_str(text).map_err(|error| bad_data![error.to_string()])
            }
        }
    }

    fn model(self, heading: &Heading) -> Result<Option<Model>> {
        Ok(match heading.format.as_deref() {
            Some(regression::FORMAT) => {
                let mut envelope: Envelope = self.parse()?;
                let regression = envelope.regression.take().map_or_else(|| self.parse(), Ok)?;
                let record = self.origin().blame(envelope.around(regression))?;
                Some(Model::Regression(RegressionModel::new(record)))
            }
            Some("suffstat-surface") => {
                Some(Model::Surface(match self.parse::<SurfaceHeading>()?.dimension {
                    Some(2) => SurfaceModel::planar(self.parse()?),
                    _ => SurfaceModel::spatial(self.parse()?),
                }))
            }
            Some(placement::FORMAT) => {
                Some(Model::Placement(PlacementModel(Arc::new(self.parse()?))))
            }
            Some(MAP) => Some(Model::Surface(self.map()?.surface())),
            _ => None,
        })
    }

    fn map(self) -> Result<LiveModel> {
        let SurfaceHeading { dimension, range_limit } = self.parse()?;
        let map = match dimension {
            Some(2) => AnyMap::Planar(self.parse()?),
            _ => AnyMap::Spatial(self.parse()?),
        };
        Ok(LiveModel { map, range_limit })
    }

    fn open(self) -> Result<Stored> {
        let origin = self.origin();
        let heading: Heading = self.parse()?;
        if heading.format.as_deref() == Some(KEPT) {
            return Ok(Stored::Kept(Box::new(self.parse::<KeptRecord>()?.open(origin)?)));
        }
        if heading.format.as_deref() == Some(MAP) {
            return self.map().map(Stored::Map);
        }
        let model = self.model(&heading)?.map(Stored::Model);
        origin.blame(model.ok_or_else(|| bad_data!["it holds neither kept samples nor a model"]))
    }
}
