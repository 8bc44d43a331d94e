//! The toolkit. `_native.pyi` describes each member.

use crate::request::query;
use crate::results::{self, each, text};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::ffi::{OsStr, OsString};

/// A set of CUDA pieces that work together.
#[pyclass(frozen, module = "cudafind")]
pub struct Toolkit(pub cudafind::Toolkit);

#[pymethods]
impl Toolkit {
    #[getter]
    fn release(&self) -> Option<String> {
        text(self.0.release())
    }

    #[getter]
    fn layout(&self) -> &'static str {
        self.0.layout().name()
    }

    #[getter]
    fn root(&self) -> &OsStr {
        self.0.root().as_os_str()
    }

    #[getter]
    fn selected_by(&self) -> &str {
        self.0.selected_by()
    }

    #[getter]
    fn artifacts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        each(py, &self.0.artifacts(), results::artifact)
    }

    #[getter]
    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        each(py, &self.0.findings(), results::finding)
    }

    #[getter]
    fn host_compiler(&self) -> Option<OsString> {
        self.0.host_compiler().map(|compiler| compiler.path.into())
    }

    #[pyo3(signature = (name, kind = None))]
    fn find<'py>(&self, py: Python<'py>, name: &str, kind: Option<&str>) -> PyResult<Bound<'py, PyAny>> {
        let query = query(py, name, kind)?;
        let found = self.0.get(&query).map_err(|error| results::error(py, &error, self.0.candidates(&query)))?;
        results::artifact(py, &found)
    }

    #[pyo3(signature = (name, kind = None))]
    fn candidates<'py>(&self, py: Python<'py>, name: &str, kind: Option<&str>) -> PyResult<Bound<'py, PyTuple>> {
        each(py, &self.0.candidates(&query(py, name, kind)?), results::candidate)
    }

    fn __repr__(&self) -> String {
        format!("<cudafind.Toolkit: {:?}>", self.0)
    }
}
