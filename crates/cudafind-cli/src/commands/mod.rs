//! A file for each command: its arguments, and how its answer reads.

pub mod completions;
pub mod doctor;
pub mod find;
pub mod inspect;
pub mod list;
pub mod show;
