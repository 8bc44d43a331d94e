//! What a file is, read from the file itself: a probe for each format.

pub(crate) mod archive;
pub(crate) mod binary;
pub(crate) mod compiler;
pub(crate) mod elf;
mod examine;
pub(crate) mod fatbin;
pub(crate) mod header;
pub(crate) mod nvcc;
mod pe;
pub(crate) mod profile;
pub(crate) mod records;
pub(crate) mod script;
pub(crate) mod settings;
mod stamps;

pub(crate) use examine::{Evidence, Unusable, check, examine, major_of_soname};
