//! Finding any of some hundred phrases in text, faster than an automaton can step through each byte.
//!
//! Every phrase is long enough to cover a sampled position, so most of the text is only sampled.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::ops::Range;

const STRIDE: usize = 4;
const SAMPLE: usize = 6;
pub(super) const SHORTEST: usize = SAMPLE + STRIDE - 1;

/// The set of samples fits the processor's first cache.
const HASH_BITS: u32 = 18;

pub(super) struct Phrases {
    automaton: AhoCorasick,
    /// The hashes of the samples that can fall at the start of a phrase.
    starts: Box<[u64; 1 << (HASH_BITS - 6)]>,
}

/// Of the first `SAMPLE` bytes.
fn hash(bytes: [u8; 8]) -> usize {
    ((u64::from_le_bytes(bytes) << (64 - 8 * SAMPLE)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS))
        as usize
}

impl Phrases {
    pub fn new(phrases: &[&str]) -> Self {
        let mut starts = Box::new([0; 1 << (HASH_BITS - 6)]);
        for sample in phrases.iter().flat_map(|phrase| phrase.as_bytes()[..SHORTEST].windows(SAMPLE)) {
            let hash = hash(std::array::from_fn(|index| sample.get(index).copied().unwrap_or(0)));
            starts[hash / 64] |= 1 << (hash % 64);
        }
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(phrases);
        Self { automaton: automaton.expect("the phrases are far below the automaton's limits"), starts }
    }

    /// Where an early phrase is. None ends before it starts.
    pub fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        let near = |at: usize| {
            let window = at.saturating_sub(STRIDE)..text.len().min(at + self.automaton.max_pattern_len());
            Some(self.automaton.find(aho_corasick::Input::new(text).span(window))?.range())
        };
        let mut at = 0;
        while let Some(sample) = text.get(at..).and_then(|rest| rest.first_chunk()) {
            let hash = hash(*sample);
            if self.starts[hash / 64] >> (hash % 64) & 1 != 0
                && let Some(found) = near(at)
            {
                return Some(found);
            }
            at += STRIDE;
        }
        near(at.min(text.len()))
    }

    /// The index of each phrase in a short text, in order and once.
    pub fn all_in(&self, text: &[u8]) -> Vec<usize> {
        let mut found: Vec<_> =
            self.automaton.find_overlapping_iter(text).map(|hit| hit.pattern().as_usize()).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_at_every_offset_and_at_either_end() {
        let phrases = Phrases::new(&["Error 803", "unsupported GNU version"]);
        for (before, after) in (0..20).flat_map(|before| (0..12).map(move |after| (before, after))) {
            let text = format!("{}Error 803{}", "E".repeat(before), "3".repeat(after));
            assert_eq!(phrases.find(text.as_bytes()), Some(before..before + 9), "{text}");
        }
        assert_eq!(phrases.find(b"Error 80 unsupported GNU"), None);
    }
}
