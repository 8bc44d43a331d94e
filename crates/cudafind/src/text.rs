//! Paths and other user text, on their way into and out of shells and terminals.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::str::Utf8Chunk;

pub fn os_string(bytes: Vec<u8>) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// The last component of `path`, for comparing with known names.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The words that a POSIX shell would see, or `None` if a quote is left open.
pub fn split_words(line: &OsStr) -> Option<Vec<OsString>> {
    Some(shlex::bytes::split(line.as_encoded_bytes())?.into_iter().map(os_string).collect::<Vec<_>>())
}

/// `word`, quoted for a POSIX shell if it needs to be.
pub fn quote_word(word: impl AsRef<OsStr>) -> OsString {
    let word = word.as_ref();
    if is_plain_word(word) {
        return word.to_owned();
    }
    let quoted = shlex::bytes::Quoter::new().allow_nul(true).quote(word.as_encoded_bytes());
    os_string(quoted.expect("only a NUL is ever refused").into_owned())
}

/// Whether Unix shells take `word` as it is. shlex quotes more, which would clutter every `-DNAME=value`.
pub fn is_plain_word(word: &OsStr) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+=:,./@".contains(byte);
    !word.is_empty() && word.as_encoded_bytes().iter().all(is_plain)
}

/// A POSIX shell command line with these words.
pub fn join_words(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> OsString {
    words.into_iter().map(quote_word).collect::<Vec<_>>().join(OsStr::new(" "))
}

/// `word`, quoted for a command that a person will paste: it has no control characters.
pub fn pasteable(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref();
    match word.to_str() {
        Some(text) if !text.contains(char::is_control) => quote_word(word).to_string_lossy().into_owned(),
        _ => format!("$'{}'", word.as_encoded_bytes().utf8_chunks().map(escaped).collect::<String>()),
    }
}

/// Letters stay as they are, because tcsh takes each escaped byte for a whole character.
fn escaped(chunk: Utf8Chunk) -> String {
    let mut text = String::new();
    for character in chunk.valid().chars() {
        if character.is_ascii() || character.is_control() {
            text += &character.to_string().as_bytes().escape_ascii().to_string();
        } else {
            text.push(character);
        }
    }
    text + &chunk.invalid().escape_ascii().to_string()
}

/// `text` with its control characters spelled out, so that a terminal shows it and does not obey it.
pub fn printable(text: impl AsRef<OsStr>) -> String {
    let text = text.as_ref();
    let mut shown = String::new();
    for character in text.to_string_lossy().chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Lines of cells, padded so that the columns align. The last cell of a row takes no part in that.
pub fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(printable).collect::<Vec<_>>()).collect::<Vec<_>>();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(&row[..row.len().saturating_sub(1)]) {
            *width = cell.chars().count().max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let padding = |cell: &str, width: usize| " ".repeat(width.saturating_sub(cell.chars().count()) + 2);
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell}{}", padding(cell, width)));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// The items of a list as people type one: with commas, semicolons or spaces between them.
pub fn list_items(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ';', ' ', '\t', '\r', '\n']).filter(|item| !item.is_empty())
}
