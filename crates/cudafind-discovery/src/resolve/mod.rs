//! Choosing one set of files that work together.
//!
//! `select` chooses the install that anchors the toolkit. A `Set` then answers for each piece, from the
//! anchor or, within `rules`, from another install. No answer depends on what was asked before.

mod compiler;
mod rules;
mod select;
mod set;

pub use select::{Loss, Passed, Selection, select};
pub use set::{Refusal, Refused, Set};
