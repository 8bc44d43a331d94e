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

#[macro_use]
mod macros;

mod artifact;
mod cargo;
mod catalog;
mod checks;
#[cfg(feature = "diagnose")]
pub mod diagnose;
mod driver;
mod error;
mod evidence;
mod finding;
#[cfg(all(any(test, fuzzing), feature = "diagnose"))]
pub mod fuzzing;
mod gpu;
#[cfg(feature = "handoff")]
pub mod handoff;
mod host;
mod host_compiler;
mod layouts;
mod link;
#[cfg(feature = "load")]
pub mod load;
mod loader;
mod machine;
mod order;
mod request;
mod resolve;
#[cfg(feature = "diagnose")]
pub mod snapshot;
mod sources;
mod storage;
mod survey;
mod target;
pub mod text;
mod toolkit;
mod version;
mod view;

pub use artifact::Artifact;
pub use cargo::{Linked, link};
pub use catalog::{Kind, Query, names};
pub use driver::Driver;
pub use error::{Error, InvalidInput};
pub use finding::{Code, Finding, Severity, in_order};
pub use gpu::{Arch, Gpu};
#[cfg(feature = "handoff")]
pub use handoff::Environment;
pub use host_compiler::{HostCompiler, Vendor};
pub use layouts::{Install, Layout};
pub use link::Linkage;
pub use machine::{Considered, Machine};
pub use request::{Purpose, Request};
pub use target::{Cpu, Os, Target};
pub use toolkit::{Candidate, Toolkit};
pub use version::{Release, Spec, Version};
pub use view::View;

/// A long chain of iterators behind one type, so that it is compiled once and not again for each use.
type Lazy<'a, T> = Box<dyn Iterator<Item = T> + 'a>;
