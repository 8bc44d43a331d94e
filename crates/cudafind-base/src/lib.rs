//! What the rest of cudafind stands on: its values, its findings, the catalog, and the host.
//!
//! Use the `cudafind` crate. What that does not export may change in any release.

#[doc(hidden)]
#[macro_use]
pub mod macros;

#[doc(hidden)]
pub mod catalog;
mod error;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod finding;
mod gpu;
#[doc(hidden)]
pub mod host;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod lists;
#[doc(hidden)]
pub mod storage;
mod target;
pub mod text;
mod version;

pub use error::{Error, InvalidInput};
pub use gpu::{Arch, Gpu};
pub use target::{Cpu, Os, Target};
pub use version::{Release, Spec, Version};
