//! Turning what was found into findings: a file for each family of them.

pub(crate) mod components;
pub(crate) mod fixes;
pub(crate) mod selection;
pub(crate) mod suitability;
