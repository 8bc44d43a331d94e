//! `/etc/ld.so.cache`, read directly, because `ldconfig` may be missing or foreign.

use crate::catalog::LIBRARIES;
use crate::host::{Bytes, Defect, Probe};

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_SIZE: usize = 48;
const ENTRY_SIZE: usize = 24;

/// The name and path of each entry, in the order that the loader tries them.
pub(crate) enum Entries {
    Cuda,
    All,
}

impl Probe for Entries {
    type Fact = Vec<(String, String)>;

    fn key(&self) -> String {
        if matches!(self, Self::Cuda) { "loader cache" } else { "whole loader cache" }.to_owned()
    }

    fn read(&self, file: Bytes) -> Result<Self::Fact, Defect> {
        let contents = file.read(0, 16 << 20);
        // Before glibc 2.32, a table in an older format comes first.
        let cache = &contents[memchr::memmem::find(&contents, MAGIC).ok_or(Defect::Malformed)?..];
        let number =
            |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        let string = |at: usize| {
            let rest = cache.get(at..)?;
            str::from_utf8(&rest[..memchr::memchr(0, &rest[..rest.len().min(4096)])?]).ok()
        };
        let entry = |entry: &[u8; ENTRY_SIZE]| {
            let name = string(number(entry, 4)?)
                .filter(|name| matches!(self, Self::All) || (LIBRARIES.keep)(name))?;
            Some((name.to_owned(), string(number(entry, 8)?)?.to_owned()))
        };
        let count = number(cache, MAGIC.len()).ok_or(Defect::Truncated)?;
        let table = cache.get(HEADER_SIZE..).unwrap_or_default().as_chunks().0;
        Ok(table.iter().take(count.min(100_000)).filter_map(entry).collect())
    }
}
