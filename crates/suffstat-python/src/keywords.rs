//! A call's keywords, as a job's options.

use std::str::FromStr;

use pyo3::{exceptions::PyValueError, prelude::*, types::PyDict};
use suffstat_jobs::{Dialect, Keep, KernelOptions, Missing, Named, PerColumn, SearchOptions};

use crate::errors::OrRaise;

/// Keywords by name. One that is `None` was not given.
#[derive(FromPyObject)]
pub(crate) struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    pub(crate) fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else {
            return Ok(None);
        };
        value.extract().map(Some).map_err(|error: T::Error| {
            let cause = Into::<PyErr>::into(error).value(self.py()).to_string();
            PyValueError::new_err(format!("`{name}` cannot be {value:?}: {cause}"))
        })
    }

    pub(crate) fn or_default<T: FromPyObjectOwned<'py> + Default>(
        &self,
        name: &str,
    ) -> PyResult<T> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    pub(crate) fn word<T: Named>(&self) -> PyResult<Option<T>> {
        self.get::<String>(T::SETTING.name())?.map(|word| T::named(&word).or_raise()).transpose()
    }

    /// A count, `"5%"` or `"auto"`.
    pub(crate) fn keep(&self) -> PyResult<Option<Keep>> {
        let Some(value) = self.get::<Bound<'py, PyAny>>("keep")? else { return Ok(None) };
        let parsed = value.str()?.to_cow()?.parse().map(Some);
        parsed
            .map_err(|error| PyValueError::new_err(format!("`keep` cannot be {value:?}: {error}")))
    }

    pub(crate) fn dialect(&self) -> PyResult<Dialect> {
        let missing = match self.get::<Bound<'py, PyAny>>("missing")? {
            None => None,
            Some(given) => Missing::any_of(markers(&given)?.iter().map(String::as_str)),
        };
        Ok(Dialect {
            decimal: self.word()?,
            time_format: self.get("time_format")?,
            encoding: self.get("encoding")?,
            missing,
        })
    }

    /// Pairs of a column's name, or `None`, and a text. Without a name, the text is as on the command line.
    pub(crate) fn per_column<T: FromStr + Copy>(&self, name: &str) -> PyResult<PerColumn<T>> {
        let mut all = PerColumn::default();
        for (column, text) in self.or_default::<Vec<(Option<String>, String)>>(name)? {
            let refusal = || PyValueError::new_err(format!("`{name}` cannot be {text:?}"));
            match column {
                Some(column) => all.named.push((column, text.parse().map_err(|_| refusal())?)),
                None => all.extend(&text.parse().map_err(|_| refusal())?),
            }
        }
        Ok(all)
    }

    pub(crate) fn search(&self) -> PyResult<SearchOptions> {
        Ok(SearchOptions {
            effort: self.word()?.unwrap_or_default(),
            seed: self.or_default("seed")?,
        })
    }

    pub(crate) fn kernel(&self) -> PyResult<KernelOptions> {
        let mut options = self.parameters()?;
        options.kernel = self.word()?;
        Ok(options)
    }

    pub(crate) fn parameters<K: Default>(&self) -> PyResult<KernelOptions<K>> {
        let mut options = KernelOptions::default();
        options.length_scale = self.get("length_scale")?;
        options.signal_std = self.get("signal_std")?;
        options.noise = self.get("noise")?;
        options.prior_mean = self.get("prior_mean")?;
        Ok(options)
    }
}

/// A number or a word, a list of them, or a dict of them by column, as on the command line.
fn markers(given: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    let mut all = Vec::new();
    if let Ok(by_name) = given.cast::<PyDict>() {
        for (name, own) in by_name {
            all.extend(markers(&own)?.iter().map(|marker| format!("{name}={marker}")));
        }
    } else if let Ok(list) = given.extract::<Vec<Bound<'_, PyAny>>>() {
        list.iter().try_for_each(|one| markers(one).map(|own| all.extend(own)))?;
    } else {
        all.push(
            given
                .extract::<f64>()
                .map_or_else(|_| given.extract(), |number| Ok(number.to_string()))?,
        );
    }
    Ok(all)
}
