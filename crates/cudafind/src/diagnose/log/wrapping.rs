//! Messages that CMake, a terminal or a mail program has broken into lines.

use std::ops::RangeInclusive;

/// The lengths at which lines are broken between words.
const WRAPPED: RangeInclusive<usize> = 55..=135;

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether the two lines seem to have been one, which was broken at a space.
fn is_broken_between_words(line: &str, next: &str) -> bool {
    let is_word =
        |word: &str| word.trim_end_matches([',', '.']).bytes().all(|byte| byte.is_ascii_alphabetic());
    let (Some(last), Some(first)) = (line.split_whitespace().next_back(), next.split_whitespace().next())
    else {
        return false;
    };
    let is_unfinished = WRAPPED.contains(&line.len()) && !last.ends_with(['.', '!', ';']);
    let goes_on = line.ends_with(' ')
        || indent(line) > 0 && indent(line) == indent(next)
        || is_word(first) && first.starts_with(char::is_lowercase);
    is_unfinished && goes_on && (is_word(last) || is_word(first))
}

/// A terminal breaks a line wherever it is full.
fn is_broken_in_a_word(line: &str, next: &str) -> bool {
    line.len() >= *WRAPPED.start()
        && line.ends_with(char::is_alphabetic)
        && next.starts_with(char::is_lowercase)
        && !next.contains(": error")
}

/// `line` with the neighbours that it may have been broken from, for each way of breaking. `earlier` ends where it
/// starts, and `later` starts where it ends.
pub(super) fn mended(earlier: &str, line: &str, later: &str) -> impl Iterator<Item = String> {
    let join = |is_broken: fn(&str, &str) -> bool, joint: &str| {
        let above = earlier.lines().next_back().filter(|above| is_broken(above, line));
        let below = later.lines().nth(1).filter(|below| is_broken(line, below));
        above.or(below)?;
        Some(on_one_line(&Vec::from_iter([above, Some(line), below].into_iter().flatten()).join(joint)))
    };
    [join(is_broken_between_words, " "), join(is_broken_in_a_word, "")].into_iter().flatten()
}

pub(super) fn on_one_line(passage: &str) -> String {
    passage.split_whitespace().collect::<Vec<_>>().join(" ")
}
