//! Loading the libraries of a toolkit into this process.
