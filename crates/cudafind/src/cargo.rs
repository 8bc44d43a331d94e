//! The call that a `build.rs` makes.

use crate::catalog::{Kind, piece};
use crate::finding::Severity;
use crate::link::{LinkOrder, Linkage, queries};
use crate::text::{join_words, printable};
use crate::view::{RENAMED_STUBS_DIR, is_plain, tree};
use crate::{Error, Request, Toolkit, View};
use std::path::{Path, PathBuf};

/// Links the crate being built to these CUDA libraries, for Cargo's target.
///
/// ```no_run
/// // In build.rs:
/// let cuda = cudafind::link(&["cudart", "cublas"], cudafind::Linkage::Shared)?;
/// // For the `cc` crate: cc::Build::new().cuda(true).cudart("none").compiler(cuda.nvcc()?)
/// println!("{}", cuda.nvcc()?.display());
/// # Ok::<(), cudafind::Error>(())
/// ```
pub fn link(names: &[&str], linkage: Linkage) -> Result<Linked, Error> {
    Request::new().link(names, linkage)
}

/// The toolkit that a crate was linked to.
#[derive(Debug)]
pub struct Linked {
    toolkit: Toolkit,
    view: View,
    out_dir: PathBuf,
}

impl Request {
    /// As [`link`], for a request with options.
    pub fn link(self, names: &[&str], linkage: Linkage) -> Result<Linked, Error> {
        let out_dir = PathBuf::from(
            std::env::var_os("OUT_DIR")
                .ok_or_else(|| Error::failed("OUT_DIR is not set, so this is no build script"))?,
        );
        let request = std::env::var("TARGET").into_iter().fold(self, Self::target);
        let toolkit = request.resolve()?;
        let order = LinkOrder::new(&toolkit.set, &queries(names)?, linkage)?;
        // Cargo puts directories under OUT_DIR on the loader's path, also for the crates that depend on this one.
        let view =
            if is_plain(&out_dir) { toolkit.view_in(out_dir.join("cuda"))? } else { toolkit.view()? };
        let linked = Linked { toolkit, view, out_dir };
        for instruction in linked.instructions(&order) {
            println!("cargo:{}", printable(instruction));
        }
        Ok(linked)
    }
}

impl Linked {
    fn instructions(&self, order: &LinkOrder) -> Vec<String> {
        let (set, view) = (&self.toolkit.set, &self.view);
        let is_windows = set.survey.target.is_windows();
        let search = |dir: &Path| format!("rustc-link-search=native={}", dir.display());
        let mut lines = vec![search(&view.library_dir())];
        if is_windows {
            lines.push(search(&view.path().join("bin")));
        } else if order.has(Kind::Stub) {
            lines.push(search(&view.path().join(RENAMED_STUBS_DIR)));
        }
        lines.extend(order.pieces.iter().map(|&piece| match piece.kind {
            // Unbundled, because these archives are up to a gigabyte.
            Kind::Static => format!("rustc-link-lib=static:-bundle={}", order.stem(piece)),
            Kind::Stub if !is_windows => format!("rustc-link-lib=dylib={}-stub", order.stem(piece)),
            _ => format!("rustc-link-lib=dylib={}", order.stem(piece)),
        }));
        lines.extend(order.system_libraries().iter().map(|name| format!("rustc-link-lib=dylib={name}")));
        lines.extend(
            order
                .run_time_options(&view.library_dir())
                .iter()
                .map(|option| format!("rustc-link-arg={}", option.display())),
        );
        lines.push(format!("root={}", view.path().display()));

        let warnings =
            self.toolkit.selection_findings().into_iter().filter(|finding| finding.severity > Severity::Note);
        let warnings: Vec<_> = warnings.map(|finding| finding.to_string()).collect();
        lines.extend(
            warnings.iter().flat_map(|warning| warning.lines()).map(|line| format!("warning={line}")),
        );
        let used =
            order.pieces.iter().copied().chain([piece("nvcc", Kind::Tool), piece("cudart", Kind::Include)]);
        // Cargo reads these lines as UTF-8, and would rerun for ever on a path that it cannot find.
        let files =
            used.filter_map(|piece| set.lookup(piece).found.as_ref()?.file.to_str().map(str::to_owned));
        lines.extend(
            files
                .filter(|file| !file.contains(char::is_control))
                .map(|file| format!("rerun-if-changed={file}")),
        );
        self.toolkit.host_compiler();
        lines.extend(
            set.survey.host.record().variables.iter().map(|name| format!("rerun-if-env-changed={name}")),
        );
        lines
    }

    /// The toolkit.
    pub fn toolkit(&self) -> &Toolkit {
        &self.toolkit
    }

    /// The directories of the toolkit's headers, for `cc` or `bindgen`.
    pub fn include_dirs(&self) -> Vec<PathBuf> {
        self.view.include_dirs()
    }

    /// An nvcc that works with no further flags, for `cc::Build::compiler`.
    pub fn nvcc(&self) -> Result<PathBuf, Error> {
        self.toolkit.find("nvcc")?;
        let Some(compiler) = self.toolkit.host_compiler().filter(|_| cfg!(unix)) else {
            return Ok(self.view.nvcc());
        };
        let command = join_words([self.view.nvcc().as_path(), Path::new("-ccbin"), &compiler.path]);
        let (wrapper, script) = (
            self.out_dir.join("nvcc"),
            [b"#!/bin/sh\nexec ", command.as_encoded_bytes(), b" \"$@\"\n"].concat(),
        );
        tree::write_program(&wrapper, &script)
            .map_err(|error| Error::failed(format!("cannot write {}: {error}", wrapper.display())))?;
        Ok(wrapper)
    }
}
