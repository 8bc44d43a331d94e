//! What the loader prints, and programs that load libraries themselves.

use super::Expected::{Library, Symbol};
use super::Symptom::*;
use super::{Signature, sign};
use crate::catalog::known;

pub(super) const LACKS_SYMBOL: &str =
    "the library that was loaded is older than the one built against, and lacks {}";

#[rustfmt::skip]
pub(super) static SIGNATURES: &[Signature] = &[
    sign(LibraryDamaged, "{} is not a whole library", &[
        "{}: file too short", "{}: invalid ELF header", "{}: file not recognized", "{}: cannot read file data",
    ]).about(Library),
    sign(SymbolMissing, LACKS_SYMBOL, &[
        "undefined symbol: {}", "symbol {} version*not defined in file", "symbol {}, version*not defined in file",
        "Can't find {}: *undefined symbol", "procedure entry point {} could not be located", "AttributeError: function {} not found",
    ]).about(Symbol),
    sign(LibraryTooOld, "{} was loaded beside a part of another version", &["{}: undefined symbol", "{}: symbol *not defined in file"]).about(Library),
    sign(LibraryTooOld, "a library was loaded that lacks the version {}", &["version {}' not found"]).about(Library),
    sign(LibraryMissing, "the loader found no {}", &[
        "{}: cannot open shared object file", "nvrtc*failed to open {}", "Could not load dynamic library {}",
        "Could not load library {}", "Unable to load any of {}", "{} not found in the system path",
        "{}.so.*[0-9] not found in the system path", "Library {} is not found",
        "Failure finding {}", "{} => not found", "Could not find module {}", "because {} was not found", "Could not locate {}",
        "Failed to load library {}", "Error loading*which depends on {}", "Error loading {} or one of its dependencies",
        "Unable to dynamically load the {} shared library", "Could not dlopen library {}", "Couldn't open CUDA library {}",
        "error while loading shared libraries: {}", "Cannot find {} in the system", "failed to open {}", "Failure loading {}",
        "Missing import: {}", "Library not loaded: {}", "Unable to load DLL {}", "Unable to load shared library {}",
        "could not satisfy dependency {}", "Failed to dlopen {}",
        "dynamic library ({}) that", "Error loading library {}", "Can not load {}", "make sure {} is in your library path",
        "Failed to open library {}", "DllNotFoundException: {}",
    ]).about(Library),

    sign(LoadFailed(Some(known::NVRTC)), "NVRTC could not load its library of built-in functions", &[
        "nvrtc*failed to load builtins", "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE", "NVRTC Error(7)",
    ]),
];
