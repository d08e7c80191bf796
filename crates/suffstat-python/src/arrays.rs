//! Arrays and columns, to and from NumPy.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::{prelude::*, types::PyDict};
use suffstat_jobs::{Array, Columns};

use crate::errors::OrRaise;

/// A copy of an array of doubles, which other Python threads cannot change under a job.
pub(crate) struct Numbers(pub(crate) Array);

impl FromPyObject<'_, '_> for Numbers {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let array: PyReadonlyArrayDyn<'_, f64> = object.extract()?;
        let values = match array.is_c_contiguous() {
            true => array.to_vec()?,
            false => array.as_array().iter().copied().collect(),
        };
        Array::new(array.shape().to_vec(), values).map(Self).or_raise()
    }
}

impl<'py> IntoPyObject<'py> for Numbers {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let (shape, values) = self.0.into_parts();
        shaped(py, values, shape)
    }
}

pub(crate) fn shaped<T: numpy::Element>(
    py: Python<'_>,
    values: Vec<T>,
    shape: Vec<usize>,
) -> PyResult<Bound<'_, PyAny>> {
    Ok(PyArray1::from_vec(py, values).reshape(shape)?.into_any())
}

pub(crate) fn indices<'py>(py: Python<'py>, indices: &[usize]) -> Bound<'py, PyArray1<i64>> {
    PyArray1::from_iter(py, indices.iter().map(|&index| index as i64))
}

/// Of two columns with one name, the later is kept, as an answer is over a coordinate.
pub(crate) fn columns<'py>(py: Python<'py>, columns: &Columns) -> PyResult<Bound<'py, PyDict>> {
    let named = PyDict::new(py);
    for (name, values) in columns.iter() {
        named.set_item(name, PyArray1::from_slice(py, values))?;
    }
    Ok(named)
}
