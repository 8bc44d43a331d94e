//! The toolkit. `_native.pyi` describes each member.

use crate::request::query;
use crate::results::{self, OrRaise, each, text};
use cudafind::Linkage;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::collections::BTreeMap;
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
        let found =
            self.0.get(&query).map_err(|error| results::error(py, &error, self.0.candidates(&query)))?;
        results::artifact(py, &found)
    }

    #[pyo3(signature = (name, kind = None))]
    fn candidates<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        kind: Option<&str>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        each(py, &self.0.candidates(&query(py, name, kind)?), results::candidate)
    }

    #[getter]
    fn view(&self, py: Python) -> PyResult<OsString> {
        Ok(self.0.view().or_raise(py)?.path().into())
    }

    #[getter]
    fn nvcc(&self, py: Python) -> PyResult<OsString> {
        // Without a compiler, the view's nvcc only says what to install.
        self.find(py, "nvcc", None)?;
        Ok(self.0.view().or_raise(py)?.nvcc().into())
    }

    #[getter]
    fn include_dirs(&self, py: Python) -> PyResult<Vec<OsString>> {
        Ok(self.0.include_dirs().or_raise(py)?.into_iter().map(Into::into).collect())
    }

    #[pyo3(signature = (*names, r#static = false))]
    fn link_arguments(&self, py: Python, names: Vec<String>, r#static: bool) -> PyResult<Vec<OsString>> {
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        self.0.link_arguments(&names, if r#static { Linkage::Static } else { Linkage::Shared }).or_raise(py)
    }

    fn environment(&self, py: Python) -> PyResult<BTreeMap<OsString, OsString>> {
        let mut variables: BTreeMap<_, _> = std::env::vars_os().collect();
        for (name, value) in self.0.environment().or_raise(py)?.changes() {
            // Windows has `Path` for `PATH`.
            variables
                .retain(|known, _| !(known == name || cfg!(windows) && known.eq_ignore_ascii_case(name)));
            variables.extend(value.map(|value| (name.into(), value.into())));
        }
        Ok(variables)
    }

    fn __repr__(&self) -> String {
        format!("<cudafind.Toolkit: {:?}>", self.0)
    }
}
