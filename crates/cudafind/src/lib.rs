//! Finds CUDA on any machine, and chooses a set of pieces that work together.
//!
//! ```
//! match cudafind::Request::new().resolve() {
//!     Ok(toolkit) => {
//!         for artifact in toolkit.artifacts() {
//!             println!("{} {}", artifact.name, artifact.path.display());
//!         }
//!     }
//!     // The error says where it looked, and how to get a toolkit.
//!     Err(error) => eprintln!("{error}"),
//! }
//! ```
//!
//! Discovery runs no program that it finds, loads no library, and never searches the current directory.

// The core has helpers that only an optional feature calls. A build with every feature checks them all.
#![cfg_attr(
    not(all(feature = "diagnose", feature = "handoff", feature = "load")),
    allow(dead_code, unused_imports)
)]

#[macro_use(named_enum)]
extern crate cudafind_base;

mod cargo;
#[cfg(feature = "diagnose")]
pub mod diagnose;
#[cfg(all(any(test, fuzzing), feature = "diagnose"))]
pub mod fuzzing;
#[cfg(feature = "handoff")]
pub mod handoff;
mod host_compiler;
mod link;
#[cfg(feature = "load")]
pub mod load;
mod machine;
mod request;
#[cfg(feature = "diagnose")]
pub mod snapshot;
mod toolkit;
mod view;

pub use cargo::{Linked, link};
pub use catalog::{Kind, Query, names};
pub use checks::absent::Candidate;
#[doc(inline)]
pub use cudafind_base::text;
pub use cudafind_base::{Arch, Cpu, Error, Gpu, InvalidInput, Os, Release, Spec, Target, Version};
pub use cudafind_discovery::Artifact;
pub use driver::Driver;
pub use evidence::compiler::Vendor;
pub use finding::{Code, Finding, Severity, in_order};
#[cfg(feature = "handoff")]
pub use handoff::Environment;
pub use host_compiler::HostCompiler;
pub use layouts::{Install, Layout};
pub use link::Linkage;
pub use machine::{Considered, Machine};
pub use options::Purpose;
pub use request::Request;
pub use toolkit::Toolkit;
pub use view::View;

use cudafind_base::{catalog, files, finding, host, lists, storage};
use cudafind_discovery::{checks, driver, layouts, loader, options, resolve, sources, survey};
use cudafind_evidence as evidence;
