//! One pass over a log of any size, in constant memory.

use super::pattern::Pattern;
use super::phrases::Phrases;
use super::signatures::{self, Signature};
use super::subject::{Expected, Subject};
use super::symptom::Symptom;
use super::tone::{self, Tone};
use super::{decoration, languages, sentence};
use memchr::{memchr_iter, memchr2, memrchr2};
use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read};
use std::sync::LazyLock;

const CHUNK: usize = 256 << 10;

/// How far to each side of a phrase a message is read.
const REACH: usize = 400;

/// The most files, symbols or architectures that are reported for one signature.
const MAX_SUBJECTS: usize = 6;

const MAX_SEEN: usize = 4096;

/// The first line that shows one signature about one subject.
pub(super) struct Sighting {
    pub signature: &'static Signature,
    pub subject: Subject,
    /// The subject as the log spells it.
    pub word: String,
    pub line: String,
    pub number: u64,
    pub tone: Tone,
}

impl Sighting {
    /// Whether the program may have carried on after it.
    pub fn is_passing(&self) -> bool {
        match self.tone {
            Tone::Warning => true,
            Tone::Error => false,
            Tone::Status if self.signature.symptom == Symptom::NoToolkit => true,
            _ => self.signature.is_passing,
        }
    }
}

#[derive(Default)]
pub(super) struct Scan {
    pub sightings: Vec<Sighting>,
    pub lines: u64,
}

pub(super) fn scan(mut log: impl Read) -> io::Result<Scan> {
    let (mut scanner, mut buffer) = (Scanner::new(), Vec::with_capacity(2 * CHUNK));
    // The buffer starts with text that is clean already, and the first `searched` bytes of that are only context.
    let (mut clean, mut searched) = (0, 0);
    loop {
        let is_last = log.by_ref().take(CHUNK as u64).read_to_end(&mut buffer)? < CHUNK;
        let whole = if is_last { buffer.len() } else { clean + decoration::whole_part(&buffer[clean..]) };
        clean += decoration::remove(&mut buffer[clean..whole]);
        buffer.drain(clean..whole);
        let until = if is_last { clean } else { clean.saturating_sub(2 * REACH).max(searched) };
        searched = scanner.search(&buffer[..clean], searched, until);
        if is_last {
            scanner.scan.lines += u64::from(buffer.last().is_some_and(|last| *last != b'\n'));
            return Ok(scanner.scan);
        }
        let done = searched.saturating_sub(REACH);
        buffer.drain(..done);
        (clean, searched) = (clean - done, searched - done);
    }
}

static SIGNATURES: LazyLock<Vec<&Signature>> = LazyLock::new(|| signatures::all().collect());

/// Each pattern with its signature's place in the table.
static PATTERNS: LazyLock<Vec<(usize, Pattern)>> = LazyLock::new(|| {
    let of = |(index, signature): (usize, &Signature)| {
        signature.patterns.iter().map(move |text| (index, Pattern(text)))
    };
    signatures::all().enumerate().flat_map(of).collect()
});

/// The needle of each pattern, then those of sentences, and last the phrases of other languages.
fn needles() -> impl Iterator<Item = &'static str> {
    let english =
        PATTERNS.iter().map(|(_, pattern)| pattern.needle()).chain(sentence::NEEDLES.iter().copied());
    english.chain(languages::phrases().map(|(foreign, _)| foreign))
}

static NEEDLES: LazyLock<Phrases> = LazyLock::new(|| Phrases::new(needles()));

fn needles_in(text: &str) -> BTreeSet<usize> {
    NEEDLES.find_in(text.as_bytes()).map(|(needle, _)| needle).collect()
}

struct Scanner {
    /// Lines that have been read. A failing build repeats itself.
    seen: HashSet<Vec<u8>>,
    /// For each signature, the subjects that it has been seen about, and whether that was in passing.
    subjects: Vec<Vec<(Subject, bool)>>,
    scan: Scan,
}

impl Scanner {
    fn new() -> Self {
        Self { seen: HashSet::new(), subjects: vec![Vec::new(); SIGNATURES.len()], scan: Scan::default() }
    }

    /// Whether another line with this signature could add anything.
    fn wants(&self, index: usize) -> bool {
        let signature = SIGNATURES[index];
        let most = if signature.expected == Expected::Nothing { 1 } else { MAX_SUBJECTS };
        signature.symptom != Symptom::Harmless && self.count(index, false) < most
    }

    fn count(&self, index: usize, in_passing: bool) -> usize {
        self.subjects[index].iter().filter(|(_, was_passing)| *was_passing == in_passing).count()
    }

    /// Reads the lines with a needle that starts between `from` and `until`. Returns where the next search starts.
    fn search(&mut self, text: &[u8], mut from: usize, until: usize) -> usize {
        let mut counted = from;
        while from < until {
            let is_wanted =
                |needle| PATTERNS.get(needle).is_none_or(|(index, _): &(usize, _)| self.wants(*index));
            let Some((_, hit)) = NEEDLES.find_in(&text[from..]).find(|(needle, _)| is_wanted(*needle)) else {
                break;
            };
            let (start, end) = (from + hit.start, from + hit.end);
            if start >= until {
                break;
            }
            let (before, after) = (start.saturating_sub(REACH), text.len().min(end + REACH));
            let first = memrchr2(b'\n', b'\r', &text[before..start]).map_or(before, |at| before + at + 1);
            let last = memchr2(b'\n', b'\r', &text[end..after]).map(|at| end + at);
            self.count_lines(&text[counted..start]);
            self.read_line(&text[first..last.unwrap_or(after)], &text[before..first], &text[before..after]);
            (from, counted) = (last.unwrap_or(end), start);
        }
        let next = from.max(until);
        self.count_lines(&text[counted..next]);
        next
    }

    fn count_lines(&mut self, text: &[u8]) {
        self.scan.lines += memchr_iter(b'\n', text).count() as u64;
    }

    /// The first signature in the table that fits the line explains it. `passage` is the line with its neighbours.
    fn read_line(&mut self, bytes: &[u8], earlier: &[u8], passage: &[u8]) {
        if self.seen.contains(bytes) {
            return;
        }
        let line = String::from_utf8_lossy(bytes);
        let (mut english, mut needles) = (line.clone(), needles_in(&line));
        if needles.last().is_some_and(|last| *last >= PATTERNS.len() + sentence::NEEDLES.len()) {
            english = languages::in_english(&line).into();
            needles = needles_in(&english);
        }
        let english = tone::without_advice(&english);
        let patterns = needles.iter().filter_map(|needle| PATTERNS.get(*needle));
        let is_wrapped = patterns.clone().any(|(index, _)| SIGNATURES[*index].is_wrapped);
        if !is_wrapped && self.seen.len() < MAX_SEEN {
            self.seen.insert(bytes.to_vec());
        }
        let unwrapped = if is_wrapped { on_one_line(passage) } else { String::new() };
        let fit = |(index, pattern): &(usize, Pattern)| {
            let signature = SIGNATURES[*index];
            let capture = pattern.capture(if signature.is_wrapped { &unwrapped } else { english })?;
            Some((*index, signature.expected.read(&capture)?, capture.word.to_owned()))
        };
        let said = || {
            needles.last().filter(|last| **last >= PATTERNS.len())?;
            let sentence = sentence::read(english)?;
            let index = SIGNATURES.iter().position(|signature| {
                matches!(signature.expected, Expected::Sentence(topics, complaints)
                    if topics.contains(&sentence.topic) && complaints.contains(&sentence.complaint))
            })?;
            Some((index, sentence.subject, sentence.word))
        };
        let by_pattern = patterns.clone().find_map(fit);
        let by_sentence =
            by_pattern.as_ref().is_none_or(|(index, ..)| SIGNATURES[*index].symptom.is_about_the_log());
        let Some((index, subject, word)) = by_sentence.then(said).flatten().or(by_pattern) else { return };
        if self.wants(index) {
            let tone = tone::of(&line, &String::from_utf8_lossy(earlier));
            let (line, number) = (line.trim().to_owned(), self.scan.lines + 1);
            self.record(index, Sighting { signature: SIGNATURES[index], subject, word, line, number, tone });
        }
    }

    fn record(&mut self, index: usize, sighting: Sighting) {
        let is_passing = sighting.is_passing() && !sighting.signature.symptom.is_about_the_log();
        let seen = (sighting.subject.clone(), is_passing);
        let is_no_report = sighting.tone == Tone::Quoted
            || sighting.tone == Tone::Warning && sighting.signature.symptom.is_other_failure();
        if is_no_report
            || self.subjects[index].contains(&seen)
            || self.count(index, is_passing) >= MAX_SUBJECTS
        {
            return;
        }
        if is_passing {
            // What counts is a failure after it, whatever came before.
            let failures = self.subjects.iter_mut().zip(&*SIGNATURES);
            failures
                .filter(|(_, signature)| signature.symptom.is_other_failure())
                .for_each(|(seen, _)| seen.clear());
        }
        self.subjects[index].push(seen);
        self.scan.sightings.push(sighting);
    }
}

fn on_one_line(passage: &[u8]) -> String {
    String::from_utf8_lossy(passage).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::super::phrases::SHORTEST;
    use super::*;

    #[test]
    fn every_needle_is_long_enough() {
        assert_eq!(Vec::from_iter(needles().filter(|needle| needle.len() < SHORTEST)), [""; 0]);
    }

    #[test]
    fn every_pattern_reaches_its_own_signature() {
        let is_lost = |(index, pattern): &&(usize, Pattern)| {
            let signature = SIGNATURES[*index];
            let number;
            let subject = match signature.expected {
                Expected::Number(numbers) => {
                    number = numbers[0].to_string();
                    &number
                }
                Expected::Nothing | Expected::Sentence(..) => "",
                Expected::Identifier => "CUSPARSE_CSRMV_ALG1",
                Expected::BasicIdentifier => "cudaMalloc",
                Expected::File => "cublas",
                Expected::FileName => "cublas_v2.h",
                Expected::Path => "/opt/cuda/lib64/libcublas.so",
                Expected::Library => "libcublas.so.12",
                Expected::Symbol => "cublasCreate_v2",
                Expected::Arch => "compute_89",
                Expected::Release => "12.4",
            };
            let line = pattern.0.replace('*', " x ").replace("{}", subject);
            let sightings = scan(line.as_bytes()).unwrap().sightings;
            let expected = Some(signature.meaning).filter(|_| signature.symptom != Symptom::Harmless);
            sightings.first().map(|first| first.signature.meaning) != expected
        };
        assert_eq!(Vec::from_iter(PATTERNS.iter().filter(is_lost).map(|(_, pattern)| pattern.0)), [""; 0]);
    }
}
