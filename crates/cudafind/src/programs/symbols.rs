//! The symbols that a file imports from a CUDA library, and that the copy it gets does not have.

use super::names::owner_of;
use crate::catalog::Piece;
use crate::evidence::elf::Elf;
use crate::host::{Defect, Host};
use crate::memo::Memo;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Enough to show, and to test another copy by.
const MAX_KEPT: usize = 16;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lacking {
    pub count: usize,
    pub first: Vec<String>,
}

/// A symbol, and the library that its version ties it to.
type Import = (String, Option<String>);

type Exports = HashSet<Box<[u8]>>;

/// Symbol tables are too large to record, so only the comparisons of them are.
pub struct Tables<'a> {
    host: &'a Host,
    exports: Memo<PathBuf, Option<Arc<Exports>>>,
    imports: Memo<PathBuf, Arc<[Import]>>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl<'a> Tables<'a> {
    pub fn new(host: &'a Host) -> Self {
        Self { host, exports: Memo::default(), imports: Memo::default() }
    }

    /// `None` for a file without a table that can be read.
    fn exports(&self, library: &Path) -> Option<Arc<Exports>> {
        let read = || {
            self.host.read_unrecorded(library, |file| {
                let symbols = Elf::parse(file)?.symbols().ok_or(Defect::Malformed)?;
                // Counted first, so that the set need not grow.
                let names: Vec<_> = symbols.exports().collect();
                Ok(Arc::new(names.into_iter().map(Box::from).collect()))
            })
        };
        self.exports.get(library.to_owned(), || read().ok())
    }

    /// C++ names are left out unless a version ties them to a library: they are most of a framework's.
    fn imports(&self, importer: &Path) -> Arc<[Import]> {
        let read = || {
            self.host.read_unrecorded(importer, |file| {
                let elf = Elf::parse(file)?;
                let symbols = elf.symbols().ok_or(Defect::Malformed)?;
                let imports = elf.tied_imports(&symbols).into_iter();
                let imports = imports.filter(|(name, library)| library.is_some() || !name.starts_with(b"_Z"));
                Ok(imports.map(|(name, library)| (text(name), library.map(text))).collect())
            })
        };
        self.imports.get(importer.to_owned(), || read().unwrap_or_default())
    }

    fn defines(&self, library: &Path, symbol: &str) -> bool {
        self.exports(library).is_some_and(|exports| exports.contains(symbol.as_bytes()))
    }

    /// What `importer` expects of the library `name`, and neither `taken` nor any of `loaded` defines.
    ///
    /// A symbol with no version is expected of it if it has the library's prefix, or one of `copies` has it.
    pub fn lacking<'p>(
        &self,
        importer: &Path,
        (name, piece): (&str, Piece),
        taken: &Path,
        loaded: impl Iterator<Item = &'p Path> + Clone,
        copies: impl Fn() -> Arc<[PathBuf]>,
    ) -> Arc<Lacking> {
        let compare = || {
            let Some(exports) = self.exports(taken) else { return Lacking::default() };
            let (imports, copies) = (self.imports(importer), std::cell::LazyCell::new(&copies));
            let is_expected = |(symbol, library): &&Import| match library {
                Some(library) => library == name,
                None => {
                    owner_of(symbol) == Some(piece) || copies.iter().any(|copy| self.defines(copy, symbol))
                }
            };
            let absent =
                imports.iter().filter(|(symbol, _)| !exports.contains(symbol.as_bytes())).filter(is_expected);
            let absent =
                absent.filter(|(symbol, _)| !loaded.clone().any(|other| self.defines(other, symbol)));
            let mut symbols: Vec<_> = absent.map(|(symbol, _)| symbol.clone()).collect();
            symbols.sort();
            Lacking { count: symbols.len(), first: symbols.into_iter().take(MAX_KEPT).collect() }
        };
        self.host
            .derived(importer, format!("symbols not in {}", taken.display()), compare)
            .unwrap_or_default()
    }

    pub fn defines_all(&self, library: &Path, symbols: &[String]) -> bool {
        let compare = || symbols.iter().all(|symbol| self.defines(library, symbol));
        self.host.derived(library, format!("defines {}", symbols.join(" ")), compare).is_ok_and(|all| *all)
    }
}
