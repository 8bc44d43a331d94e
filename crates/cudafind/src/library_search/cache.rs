//! `/etc/ld.so.cache`, read directly, because `ldconfig` may be missing or foreign.

use crate::catalog::{self, Kind, LIBRARIES};
use crate::host::{Bytes, Defect, Probe};
use std::sync::LazyLock;

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_SIZE: usize = 48;
const ENTRY_SIZE: usize = 24;

/// The first two letters after `lib` in the catalog's names. They rule out most of a cache before any name is parsed.
static STARTS: LazyLock<Vec<[u8; 2]>> = LazyLock::new(|| {
    let mut starts = Vec::new();
    let libraries = catalog::pieces().filter(|piece| piece.kind == Kind::Shared);
    for start in libraries.filter_map(|piece| piece.component.stem.as_bytes().first_chunk()) {
        if !starts.contains(start) {
            starts.push(*start);
        }
    }
    starts
});

/// The name and path of each entry, in the order that the loader tries them.
pub enum Entries<'a> {
    Cuda,
    /// One at a time, so that a snapshot does not name every library on the machine.
    Named(&'a str),
}

impl Entries<'_> {
    /// Whether the name that `text` starts with may be wanted.
    fn may_want(&self, text: &[u8]) -> bool {
        match self {
            Self::Cuda => matches!(*text, [b'l', b'i', b'b', one, two, ..] if STARTS.contains(&[one, two])),
            Self::Named(wanted) => text.starts_with(wanted.as_bytes()),
        }
    }

    fn wants(&self, name: &[u8]) -> bool {
        match self {
            Self::Cuda => str::from_utf8(name).is_ok_and(LIBRARIES.keep),
            Self::Named(wanted) => name == wanted.as_bytes(),
        }
    }
}

impl Probe for Entries<'_> {
    type Fact = Vec<(String, String)>;

    fn key(&self) -> String {
        match self {
            Self::Cuda => "loader cache".to_owned(),
            Self::Named(name) => format!("cached {name}"),
        }
    }

    fn read(&self, file: Bytes) -> Result<Self::Fact, Defect> {
        let contents = file.read(0, 16 << 20);
        // Before glibc 2.32, a table in an older format comes first.
        let cache = &contents[memchr::memmem::find(&contents, MAGIC).ok_or(Defect::Malformed)?..];
        let number =
            |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        let string = |at: usize| {
            let rest = cache.get(at..)?;
            Some(&rest[..memchr::memchr(0, &rest[..rest.len().min(4096)])?])
        };
        let entry = |entry: &[u8; ENTRY_SIZE]| {
            let start =
                number(entry, 4).filter(|&at| cache.get(at..).is_some_and(|text| self.may_want(text)))?;
            let name = string(start).filter(|name| self.wants(name))?;
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            Some((text(name), text(string(number(entry, 8)?)?)))
        };
        let count = number(cache, MAGIC.len()).ok_or(Defect::Truncated)?;
        let table = cache.get(HEADER_SIZE..).unwrap_or_default().as_chunks().0;
        Ok(table.iter().take(count.min(100_000)).filter_map(entry).collect::<Vec<_>>())
    }
}
