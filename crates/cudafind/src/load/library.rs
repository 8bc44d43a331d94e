//! A library that is in the process to stay.

use super::system;
use crate::{Artifact, Code, Error, Finding};
use std::ffi::c_void;

/// A loaded library. It is never unloaded, so its symbols outlive it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Library {
    /// Its file and version.
    pub artifact: Artifact,
    /// The place that it came from, as in [`Located`](super::Located), or `was-already-loaded-from-elsewhere`.
    pub found_via: String,
    /// Whether something other than cudafind loaded it first.
    pub loaded_elsewhere: bool,
    pub(super) handle: usize,
}

impl Library {
    /// The handle for `dlsym` or `GetProcAddress`. Do not close it.
    pub fn handle(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.handle)
    }

    /// A function that it exports, or a pointer to a variable.
    ///
    /// # Safety
    ///
    /// `T` must be the symbol's true type.
    pub unsafe fn symbol<T: Copy>(&self, name: &str) -> Result<T, Error> {
        // SAFETY: the handle stays open for good, and the caller vouches for the type.
        let symbol = unsafe {
            let library = std::mem::ManuallyDrop::new(system::from_handle(self.handle));
            library.get::<T>(name).map(|symbol| *symbol)
        };
        symbol.map_err(|_| {
            let summary = format!("{} has no symbol {name}", self.artifact.name);
            let finding = Finding::error(Code::SymbolMissing, summary);
            finding.file("", &self.artifact.path, self.artifact.facts.described()).into()
        })
    }
}
