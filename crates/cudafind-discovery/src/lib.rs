//! Finds the installs of a machine, selects a set of pieces from them, and says what is wrong with it.
//!
//! Use the `cudafind` crate. What that does not export may change in any release.

#![allow(missing_docs)]

#[macro_use(named_enum)]
extern crate cudafind_base;

mod artifact;
pub mod checks;
pub mod driver;
pub mod layouts;
pub mod loader;
pub mod memo;
pub mod options;
pub mod resolve;
pub mod sources;
pub mod survey;

pub use artifact::Artifact;

use cudafind_base::{Arch, Cpu, InvalidInput, Release, Spec, Target, Version};
use cudafind_base::{catalog, finding, host, lists, storage, text};
use cudafind_evidence as evidence;
use driver::Driver;
use layouts::Install;
use options::Purpose;
