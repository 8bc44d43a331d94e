//! Bounded reads from a file that may be huge, damaged or changing.

use memchr::memmem;

pub trait Source {
    /// Fills as much of `buffer` as there is to read, and returns how much that was.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> usize;
}

impl Source for &[u8] {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> usize {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.get(offset..)).unwrap_or_default();
        let length = rest.len().min(buffer.len());
        buffer[..length].copy_from_slice(&rest[..length]);
        length
    }
}

/// The most that is read into memory at once, or searched in one part of a file.
const MAX_READ: u64 = 64 << 20;

/// A stretch of a file.
#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    source: &'a dyn Source,
    start: u64,
    len: u64,
}

impl<'a> Bytes<'a> {
    pub fn new(source: &'a dyn Source, len: u64) -> Self {
        Self { source, start: 0, len }
    }

    #[allow(clippy::len_without_is_empty, reason = "no probe is given an empty file")]
    pub fn len(self) -> u64 {
        self.len
    }

    /// The part at `offset`, if all of it is there.
    pub fn part(self, offset: u64, len: u64) -> Option<Self> {
        (offset.checked_add(len)? <= self.len).then(|| Self { start: self.start + offset, len, ..self })
    }

    /// At most the first `len` bytes.
    pub fn first(self, len: u64) -> Self {
        Self { len: self.len.min(len), ..self }
    }

    /// Up to `len` bytes at `offset`.
    pub fn read(self, offset: u64, len: u64) -> Vec<u8> {
        let mut buffer = Vec::new();
        self.read_into(offset, len, &mut buffer);
        buffer
    }

    pub fn all(self) -> Vec<u8> {
        self.read(0, self.len)
    }

    /// The first `limit` bytes, as text.
    pub fn text(self, limit: u64) -> String {
        String::from_utf8_lossy(&self.read(0, limit)).into_owned()
    }

    fn read_into(self, offset: u64, len: u64, buffer: &mut Vec<u8>) {
        let len = len.min(self.len.saturating_sub(offset)).min(MAX_READ) as usize;
        if buffer.len() < len {
            *buffer = vec![0; len];
        }
        buffer.truncate(len);
        let read = if buffer.is_empty() { 0 } else { self.source.read_at(self.start + offset, buffer) };
        buffer.truncate(read);
    }

    /// The NUL-terminated string at `offset`.
    pub fn string(self, offset: u64) -> Vec<u8> {
        let mut attempts = [256, 1 << 16].into_iter().map(|len| self.read(offset, len));
        attempts.find_map(|bytes| Some(bytes[..memchr::memchr(0, &bytes)?].to_vec())).unwrap_or_default()
    }

    /// The first answer that `parse` gives for what follows an occurrence of `needle`.
    ///
    /// The search spreads out from `near`, so that a good guess reads little of a large file.
    pub fn search<T>(self, needle: &[u8], near: u64, parse: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let mut answer = None;
        self.search_until(needle, near, &mut |rest| {
            answer = parse(rest);
            answer.is_some()
        });
        answer
    }

    fn search_until(self, needle: &[u8], near: u64, is_it: &mut dyn FnMut(&[u8]) -> bool) {
        const OVERLAP: u64 = 256;
        // A larger buffer costs more in page faults than it saves in calls.
        const STEP: u64 = 48 << 10;
        let (finder, mut buffer) = (memmem::Finder::new(needle), Vec::new());
        let near = near.min(self.len);
        let (mut low, mut high) = (near, near);
        while (low > 0 || high < self.len) && high - low < MAX_READ {
            let (lower, higher) = (low.saturating_sub(STEP), (high + STEP).min(self.len));
            for (start, len) in
                [(high, higher - high), (lower, low - lower)].into_iter().filter(|(_, len)| *len > 0)
            {
                self.read_into(start, len + OVERLAP, &mut buffer);
                let mut hits = finder.find_iter(&buffer).take_while(|&at| (at as u64) < len);
                if hits.any(|at| is_it(&buffer[at + needle.len()..])) {
                    return;
                }
            }
            (low, high) = (lower, higher);
        }
    }
}
