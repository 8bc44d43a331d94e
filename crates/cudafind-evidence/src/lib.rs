//! What a file is, read from the file itself: a probe for each format.
//!
//! Use the `cudafind` crate. What that does not export may change in any release.

#![allow(missing_docs)]

pub mod archive;
pub mod binary;
pub mod compiler;
pub mod elf;
mod examine;
pub mod fatbin;
pub mod header;
pub mod nvcc;
mod pe;
pub mod profile;
pub mod records;
pub mod script;
pub mod settings;
mod stamps;
mod structures;

pub use examine::{Evidence, Unusable, check, examine, major_of_soname, version_header};

use cudafind_base::{Arch, Cpu, Os, Release, Target, Version, catalog, files, host, lists, named_enum, text};
