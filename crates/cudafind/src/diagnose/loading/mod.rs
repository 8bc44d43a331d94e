//! Which libraries a process would end up with, and what is wrong with them.

mod copies;
mod faults;
mod names;
mod opened;
mod process;
mod symbols;
mod verdicts;
mod wheels;

pub(super) use names::{cuda_library, owner_of};
pub(super) use opened::names_in;
pub(super) use process::{Binding, Linker, Process, Scope};
pub(super) use verdicts::{Verdicts, Wanted};
pub(super) use wheels::{Preloads, libraries_in};
