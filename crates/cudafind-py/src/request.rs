//! Keyword arguments as a request, and what can be asked of one.

use crate::results::{self, OrRaise};
use crate::toolkit::Toolkit;
use cudafind::{Kind, Query};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::ffi::OsString;
use std::path::PathBuf;

#[pyclass(frozen, module = "cudafind._native")]
pub struct Request(cudafind::Request);

#[pymethods]
impl Request {
    #[new]
    fn new(interpreter: Option<(OsString, Vec<OsString>)>, options: &Bound<PyDict>) -> PyResult<Self> {
        let mut request = cudafind::Request::new();
        if let Some((prefix, sites)) = interpreter {
            request = request.interpreter(prefix.into(), sites.into_iter().map(PathBuf::from).collect());
        }
        for (name, value) in options.iter().filter(|(_, value)| !value.is_none()) {
            request = with_option(request, name.extract()?, &value)?;
        }
        Ok(Self(request))
    }

    fn toolkit(&self, py: Python) -> PyResult<Toolkit> {
        self.0.resolve_in_process().or_raise(py).map(Toolkit)
    }

    /// The artifact, and its `found_via`.
    fn locate<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        kind: Option<&str>,
    ) -> PyResult<(Bound<'py, PyAny>, String)> {
        let query = query(py, name, kind)?;
        let located = self.0.locate(&query);
        let located =
            located.map_err(|error| results::error(py, &error, self.0.candidates_in_process(&query)))?;
        Ok((results::artifact(py, &located.artifact)?, located.found_via))
    }

    fn load<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let query = query(py, name, Some(Kind::Shared.name()))?;
        let candidates = || self.0.clone().purpose(cudafind::Purpose::Run).candidates_in_process(&query);
        // SAFETY: running the library's initialisers is what the caller asks for.
        let library =
            unsafe { self.0.load(name) }.map_err(|error| results::error(py, &error, candidates()))?;
        results::library(py, &library)
    }

    /// Runs the command line, and returns its exit status.
    fn command(&self, words: Vec<OsString>) -> u8 {
        cudafind_cli::main_from(self.0.clone(), words)
    }
}

pub fn query(py: Python, name: &str, kind: Option<&str>) -> PyResult<Query> {
    kind.map(str::parse).transpose().and_then(|kind| Query::new(name, kind)).or_raise(py)
}

fn with_option(request: cudafind::Request, name: &str, value: &Bound<PyAny>) -> PyResult<cudafind::Request> {
    let path = || value.extract::<PathBuf>();
    Ok(match name {
        "toolkit" => request.toolkit(path()?),
        "cuda" => request.cuda(value.str()?),
        "require" => request.require(&list(value)?),
        "python" => request.python(path()?),
        "purpose" => request.purpose(value.extract::<&str>()?.parse().or_raise(value.py())?),
        "driver" => request.driver(value.str()?),
        "gpu" => request.gpu(list(value)?),
        "target" => request.target(value.str()?),
        "root" => request.root(path()?),
        "replay" => request.replay(path()?),
        _ => return Err(PyTypeError::new_err(format!("got an unexpected keyword argument '{name}'"))),
    })
}

/// One value or several, as the command line would spell them.
fn list(value: &Bound<PyAny>) -> PyResult<String> {
    match value.try_iter() {
        Ok(items) if !value.is_instance_of::<PyString>() => {
            let items: PyResult<Vec<_>> = items.map(|item| Ok(item?.str()?.to_string())).collect();
            Ok(items?.join(","))
        }
        _ => Ok(value.str()?.to_string()),
    }
}
