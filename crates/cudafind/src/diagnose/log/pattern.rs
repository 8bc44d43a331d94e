//! The patterns of signatures: literal text, with `*` for any gap and `{}` for the word that is the subject.

pub(super) struct Pattern(pub &'static str);

const SUBJECT: &str = "{}";

impl Pattern {
    /// Its longest literal, which the scan looks for.
    pub fn needle(&self) -> &'static str {
        self.0
            .split(SUBJECT)
            .flat_map(|side| side.split('*'))
            .max_by_key(|literal| literal.len())
            .unwrap_or_default()
    }

    /// The subject, or an empty one if the pattern has none, where `line` matches.
    pub fn subject<'a>(&self, line: &'a str) -> Option<&'a str> {
        let Some((before, after)) = self.0.split_once(SUBJECT) else { return past(line, self.0).map(|_| "") };
        let rest = past(line, before)?;
        let (next, others) = after.split_once('*').unwrap_or((after, ""));
        let (gap, tail) = if next.is_empty() { (rest, rest) } else { rest.split_once(next)? };
        past(tail, others)?;
        let mut words = gap.split(|character| !is_in_word(character)).filter(|word| !word.is_empty());
        // The subject is the word that touches a literal.
        let word = if before.is_empty() || before.ends_with('*') { words.next_back() } else { words.next() };
        Some(word?.trim_end_matches(['.', ':']))
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-+./\\:".contains(character)
}

/// What follows the literals of `pattern`, found in order.
fn past<'a>(text: &'a str, pattern: &str) -> Option<&'a str> {
    pattern
        .split('*')
        .filter(|literal| !literal.is_empty())
        .try_fold(text, |rest, literal| Some(rest.split_once(literal)?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_is_the_word_beside_the_literal() {
        let subject = |pattern, line| Pattern(pattern).subject(line);
        assert_eq!(
            subject("{}: No such file", "a.cu:1: fatal error: nv/target: No such file"),
            Some("nv/target")
        );
        assert_eq!(subject("reference to {}", "undefined reference to ‘cuInit’ here"), Some("cuInit"));
        assert_eq!(subject("ld*find {}: No*dir", "/bin/ld: cannot find -lcuda: No such dir"), Some("-lcuda"));
        assert_eq!(subject("one*two", "two one"), None);
    }
}
