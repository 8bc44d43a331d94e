//! The ELF loader.

use super::{Scope, mix};
use libloading::os::unix::Library;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

unsafe extern "C" {
    static mut environ: *const *const c_char;
}

pub(super) unsafe fn open(path: &Path, scope: Scope) -> Result<usize, libloading::Error> {
    let mut flags = libc::RTLD_NOW;
    if scope.global {
        flags |= libc::RTLD_GLOBAL;
    }
    #[cfg(target_env = "gnu")]
    if scope.own_symbols_first {
        flags |= libc::RTLD_DEEPBIND;
    }
    // SAFETY: the caller accepts the library's initialisers.
    Ok(unsafe { Library::open(Some(path), flags) }?.into_raw().expose_provenance())
}

pub(super) unsafe fn from_handle(handle: usize) -> Library {
    // SAFETY: the caller has it from `open`.
    unsafe { Library::from_raw(std::ptr::with_exposed_provenance_mut(handle)) }
}

/// The path under which `libraries` lists a library that `open` loaded. This loader keeps the one it was given.
pub(super) fn path_of(_: usize) -> Option<PathBuf> {
    None
}

/// The libraries in the process that `keep` wants, in the order of loading.
pub(super) fn libraries(keep: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    each_object(&mut |object| {
        // SAFETY: the loader's name for an object is null or a C string.
        let name = (!object.dlpi_name.is_null()).then(|| unsafe { CStr::from_ptr(object.dlpi_name) });
        let path = Path::new(OsStr::from_bytes(name.unwrap_or_default().to_bytes()));
        if keep(path) {
            found.push((path.to_owned(), object.dlpi_addr));
        }
        ControlFlow::Continue(())
    });
    let absolute = |(path, address): (PathBuf, _)| {
        if path.is_absolute() { Some(path) } else { mapped_at(address as usize) }
    };
    found.into_iter().filter_map(absolute).collect()
}

/// A relative name was relative to a directory that the process may have left. The kernel knows the file.
fn mapped_at(address: usize) -> Option<PathBuf> {
    let (maps, start) = (std::fs::read("/proc/self/maps").ok()?, format!("{address:x}-"));
    let line = maps.split(|&byte| byte == b'\n').find(|line| line.starts_with(start.as_bytes()))?;
    Some(OsStr::from_bytes(&line[memchr::memchr(b'/', line)?..]).into())
}

pub(super) fn fingerprint() -> u64 {
    let mut hash = 0;
    each_object(&mut |object| {
        hash = mix(mix(1, object.dlpi_adds), object.dlpi_subs);
        ControlFlow::Break(())
    });
    // `setenv` never changes a string in place, so the addresses stand for the values.
    // SAFETY: a list that ends in null. As with `getenv`, no thread may set a variable meanwhile.
    unsafe {
        let mut entry = environ;
        while !entry.is_null() && !(*entry).is_null() {
            hash = mix(hash, (*entry).addr() as u64);
            entry = entry.add(1);
        }
    }
    hash
}

type Visitor<'a> = &'a mut dyn FnMut(&libc::dl_phdr_info) -> ControlFlow<()>;

fn each_object(mut visit: Visitor) {
    unsafe extern "C" fn forward(object: *mut libc::dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader lends a valid object, and hands back the pointer given below.
        unsafe { (*visit.cast::<Visitor>())(&*object) }.is_break().into()
    }
    // SAFETY: `visit` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(forward), (&raw mut visit).cast()) };
}
