//! Turning what was found into findings: a file for each family of them.

pub(crate) mod absent;
pub(crate) mod components;
pub(crate) mod fixes;
mod refused;
pub(crate) mod selection;
pub(crate) mod suitability;

/// The most files or installs that one finding lists.
pub(crate) const MAX_ROWS: usize = 12;
