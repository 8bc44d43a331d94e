//! `cudafind._native`: conversions between Python's values and the library's.
//!
//! No call releases the interpreter lock. `os.fork` and `os.putenv` need it, so neither can happen in the
//! middle of a lookup or a load.

mod request;
mod results;
mod toolkit;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{request::Request, toolkit::Toolkit};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn fingerprint() -> u64 {
        cudafind::load::fingerprint()
    }

    #[pyfunction]
    fn forget() {
        cudafind::load::forget();
    }
}
