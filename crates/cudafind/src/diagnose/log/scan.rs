//! One pass over a log of any size, in constant memory.

use super::pattern::Pattern;
use super::phrases::Phrases;
use super::signatures::{SIGNATURES, Signature};
use memchr::{memchr, memchr_iter, memchr2, memchr3, memrchr};
use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read};
use std::sync::LazyLock;

const CHUNK: usize = 256 << 10;

/// How far to each side of a phrase a line is read.
const REACH: usize = 400;

/// The most files, symbols or architectures that are reported for one signature.
const MAX_SUBJECTS: usize = 6;

const MAX_SEEN: usize = 4096;
const ESCAPE: u8 = 0x1b;
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// The first line that shows one signature about one subject.
pub(super) struct Sighting {
    pub signature: &'static Signature,
    pub subject: String,
    pub line: String,
    pub number: u64,
}

#[derive(Default)]
pub(super) struct Scan {
    pub sightings: Vec<Sighting>,
    pub lines: u64,
}

pub(super) fn scan(mut log: impl Read) -> io::Result<Scan> {
    let (mut scanner, mut buffer, mut ends_in_a_line) = (Scanner::new(), vec![0; CHUNK], false);
    let mut filled = 0;
    loop {
        let read = match log.read(&mut buffer[filled..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read?,
        };
        filled += read;
        if read > 0 && filled < CHUNK {
            continue;
        }
        // A line that is cut short waits for its end. One too long for that is searched in overlapping parts.
        let text = &mut buffer[..filled];
        let (end, kept) = match memrchr(b'\n', text) {
            _ if read == 0 => (filled, filled),
            Some(newline) if newline >= CHUNK / 2 => (newline + 1, newline + 1),
            _ => (filled, filled - 8 * REACH),
        };
        let rest = text[kept..].to_vec();
        let text = without_decoration(&mut text[..end]);
        scanner.search(text, kept < end);
        ends_in_a_line = text.last().map_or(ends_in_a_line, |last| *last != b'\n');
        if read == 0 {
            scanner.scan.lines += u64::from(ends_in_a_line);
            scanner.scan.sightings.sort_by_key(|sighting| sighting.number);
            return Ok(scanner.scan);
        }
        filled = rest.len();
        buffer[..filled].copy_from_slice(&rest);
    }
}

/// Removes terminal escapes, and the NULs of UTF-16 that has no byte-order mark or was appended to other text.
/// The no-break spaces of a log copied from a web page become spaces.
fn without_decoration(text: &mut [u8]) -> &[u8] {
    let Some(first) = memchr3(0, ESCAPE, NO_BREAK_SPACE[0], text) else { return text };
    let mut length = text.len();
    if memchr(0, &text[first..]).is_some() {
        length = first;
        for index in first..text.len() {
            text[length] = text[index];
            length += usize::from(text[index] != 0);
        }
    }
    let text = &mut text[..length];
    let (mut read, mut written) = (0, 0);
    while read < text.len() {
        let rest = &text[read..];
        let mut marks = memchr::memchr2_iter(ESCAPE, NO_BREAK_SPACE[0], rest);
        let plain = marks
            .find(|&at| rest[at] == ESCAPE || rest[at..].starts_with(NO_BREAK_SPACE))
            .unwrap_or(rest.len());
        text.copy_within(read..read + plain, written);
        (read, written) = (read + plain, written + plain);
        if text[read..].starts_with(NO_BREAK_SPACE) {
            text[written] = b' ';
            (read, written) = (read + NO_BREAK_SPACE.len(), written + 1);
        } else {
            read += escape_length(&text[read..]);
        }
    }
    &text[..written]
}

/// The length of the colour code or the hyperlink that starts `text`. It never runs past a line.
fn escape_length(text: &[u8]) -> usize {
    let run =
        |within: fn(&u8) -> bool| 2 + text[2..].iter().take(2048).take_while(|byte| within(byte)).count();
    match text.get(1) {
        Some(b'[') => {
            let parameters = run(|byte| (0x20..0x40).contains(byte));
            parameters + usize::from(text.get(parameters).is_some_and(|last| (0x40..0x7f).contains(last)))
        }
        Some(b']') => {
            let body = run(|byte| *byte >= 0x20);
            body + usize::from(text.get(body) == Some(&7))
        }
        Some(b'\\') => 2,
        Some(b'(') if text.get(2) == Some(&b'B') => 3,
        _ => 1,
    }
}

/// Each pattern with its signature's place in the table.
static PATTERNS: LazyLock<Vec<(usize, Pattern)>> = LazyLock::new(|| {
    let of = |(index, signature): (usize, &Signature)| {
        signature.patterns.iter().map(move |text| (index, Pattern(text)))
    };
    SIGNATURES.iter().enumerate().flat_map(of).collect()
});

static NEEDLES: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::new(PATTERNS.iter().map(|(_, pattern)| pattern.needle())));

struct Scanner {
    /// Lines that have been read. A failing build repeats itself.
    seen: HashSet<Vec<u8>>,
    subjects: Vec<Vec<String>>,
    scan: Scan,
}

impl Scanner {
    fn new() -> Self {
        Self { seen: HashSet::new(), subjects: vec![Vec::new(); SIGNATURES.len()], scan: Scan::default() }
    }

    /// Where `is_cut`, the end of `text` comes again at the start of the next.
    fn search(&mut self, text: &[u8], is_cut: bool) {
        let (mut from, mut counted) = (0, 0);
        while let Some((_, hit)) = NEEDLES.find_in(&text[from..]).next() {
            let (start, end) = (from + hit.start, from + hit.end);
            let (before, after) = (start.saturating_sub(REACH), text.len().min(end + REACH));
            let first =
                memchr::memrchr2(b'\n', b'\r', &text[before..start]).map_or(before, |at| before + at + 1);
            let last = memchr2(b'\n', b'\r', &text[end..after]).map(|at| end + at);
            if is_cut && last.is_none() && after == text.len() {
                break;
            }
            self.scan.lines += memchr_iter(b'\n', &text[counted..start]).count() as u64;
            self.read_line(&text[first..last.unwrap_or(after)]);
            (from, counted) = (last.unwrap_or(end), start);
        }
        self.scan.lines += memchr_iter(b'\n', &text[counted..]).count() as u64;
    }

    /// The first signature in the table that fits the line explains it.
    fn read_line(&mut self, bytes: &[u8]) {
        if self.seen.contains(bytes) {
            return;
        }
        if self.seen.len() < MAX_SEEN {
            self.seen.insert(bytes.to_vec());
        }
        let candidates: BTreeSet<_> = NEEDLES.find_in(bytes).map(|(candidate, _)| candidate).collect();
        let line = String::from_utf8_lossy(bytes);
        for (index, pattern) in candidates.into_iter().map(|candidate| &PATTERNS[candidate]) {
            let (signature, subjects) = (&SIGNATURES[*index], &mut self.subjects[*index]);
            let Some(subject) = pattern.subject(&line) else { continue };
            if subjects.len() == MAX_SUBJECTS || subjects.iter().any(|known| known == subject) {
                return;
            }
            if signature.subject.admits(subject) {
                subjects.push(subject.to_owned());
                let (subject, line) = (subject.to_owned(), line.trim().to_owned());
                return self.scan.sightings.push(Sighting {
                    signature,
                    subject,
                    line,
                    number: self.scan.lines + 1,
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_is_long_enough_and_reaches_its_own_signature() {
        use super::super::signatures::Subject;
        for signature in SIGNATURES {
            for pattern in signature.patterns {
                assert!(Pattern(pattern).needle().len() >= super::super::phrases::SHORTEST, "{pattern}");
                let subject = match signature.subject {
                    Subject::None => "",
                    Subject::File => "cublas",
                    Subject::Library => "libcublas.so.12",
                    Subject::Symbol => "cublasCreate_v2",
                    Subject::Arch => "compute_89",
                };
                let line = pattern.replace('*', " ").replace("{}", subject);
                let sightings = scan(line.as_bytes()).unwrap().sightings;
                assert_eq!(
                    sightings.first().map(|first| first.signature.meaning),
                    Some(signature.meaning),
                    "{line}"
                );
            }
        }
    }
}
