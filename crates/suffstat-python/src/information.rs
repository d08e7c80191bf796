//! Entropy, mutual information and sufficiency.

use pyo3::prelude::*;
use suffstat_jobs::{Variable, information};

use crate::{
    arrays::Numbers,
    keywords::Keywords,
    results::Report,
    runner::{run, run_with},
    table::Table,
};

fn whole(numbers: &Numbers) -> Vec<usize> {
    numbers.0.values().iter().map(|&number| number as usize).collect()
}

#[pyfunction]
pub(crate) fn entropy(py: Python<'_>, probabilities: Numbers) -> PyResult<f64> {
    run(py, |_| information::entropy(&probabilities.0))
}

#[pyfunction]
pub(crate) fn entropy_of_counts(py: Python<'_>, counts: Numbers) -> PyResult<f64> {
    run(py, |_| information::entropy_of_counts(&whole(&counts)))
}

#[pyfunction]
pub(crate) fn mutual_information(
    py: Python<'_>,
    x: Numbers,
    y: Numbers,
    neighbours: usize,
) -> PyResult<Report> {
    Report::told(
        py,
        &run(py, |observer| information::mutual_information(&x.0, &y.0, neighbours, observer))?,
    )
}

#[pyfunction]
pub(crate) fn mutual_information_of_labels(
    py: Python<'_>,
    x: Numbers,
    y: Numbers,
) -> PyResult<Report> {
    Report::told(
        py,
        &run(py, |_| information::mutual_information_of_labels(&whole(&x), &whole(&y)))?,
    )
}

#[pyfunction]
pub(crate) fn sufficiency(
    state: &Table,
    data: &Table,
    feature: &Table,
    keywords: Keywords<'_>,
) -> PyResult<Report> {
    let report = run_with(&keywords, |observer| {
        let tables = [state.0.table()?, data.0.table()?, feature.0.table()?];
        let [state, data, feature] = tables.each_ref().map(|table| Variable::whole(table));
        suffstat_jobs::sufficiency(&state, &data, &feature, observer)
    })?;
    Report::told(keywords.py(), &report)
}

#[pyfunction]
pub(crate) fn sufficiency_score(py: Python<'_>, joint: Numbers, feature: Numbers) -> PyResult<f64> {
    run(py, |_| information::sufficiency_score(&joint.0, &feature.0))
}
