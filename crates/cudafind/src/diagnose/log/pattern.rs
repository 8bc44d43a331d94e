//! The patterns of signatures: literal text, with `*` for any gap and `{}` for the word that is the subject.
//!
//! Letter case does not count.

pub(super) struct Pattern(pub &'static str);

const SUBJECT: &str = "{}";

/// What a line has in the place of `{}`.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Capture<'a> {
    /// The word that touches a literal.
    pub word: &'a str,
    /// All the text between the two literals, for a subject that may hold spaces.
    pub gap: &'a str,
}

impl Pattern {
    /// Its longest literal, which the scan looks for.
    pub fn needle(&self) -> &'static str {
        let literals = self.0.split(SUBJECT).flat_map(|side| side.split('*'));
        literals.max_by_key(|literal| literal.len()).unwrap_or_default()
    }

    /// `None` unless `line` matches. A pattern without a subject captures nothing.
    pub fn capture<'a>(&self, line: &'a str) -> Option<Capture<'a>> {
        let Some((before, after)) = self.0.split_once(SUBJECT) else {
            return past(line, self.0).map(|_| Capture::default());
        };
        let rest = past(line, before)?;
        let (next, others) = after.split_once('*').unwrap_or((after, ""));
        let (gap, tail) = if next.is_empty() { (rest, rest) } else { split_at(rest, next)? };
        past(tail, others)?;
        let words =
            gap.split(|character| !is_in_word(character)).map(|word| word.trim_end_matches(['.', ':']));
        let mut words = words.filter(|word| !word.is_empty());
        let word = if before.is_empty() || before.ends_with('*') { words.next_back() } else { words.next() };
        Some(Capture { word: word?, gap })
    }
}

pub(super) fn any_fits(patterns: &[&str], line: &str) -> bool {
    patterns.iter().any(|pattern| past(line, pattern).is_some())
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-+./\\:".contains(character)
}

/// What is before and after the first `literal` in `text`.
fn split_at<'a>(text: &'a str, literal: &str) -> Option<(&'a str, &'a str)> {
    let start = text.to_ascii_lowercase().find(&literal.to_ascii_lowercase())?;
    Some((&text[..start], &text[start + literal.len()..]))
}

/// What follows the literals of `pattern`, found in order.
fn past<'a>(text: &'a str, pattern: &str) -> Option<&'a str> {
    pattern
        .split('*')
        .filter(|literal| !literal.is_empty())
        .try_fold(text, |rest, literal| Some(split_at(rest, literal)?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_is_the_word_beside_the_literal() {
        let word = |pattern, line| Pattern(pattern).capture(line).map(|capture| capture.word);
        assert_eq!(
            word("{}: No such file", "a.cu:1: fatal error: nv/target: No such file"),
            Some("nv/target")
        );
        assert_eq!(word("reference to {}", "undefined reference to ‘cuInit’ here"), Some("cuInit"));
        assert_eq!(word("ld*find {}: No*dir", "/bin/ld: cannot find -lcuda: No such dir"), Some("-lcuda"));
        assert_eq!(word("one*two", "two one"), None);
    }
}
