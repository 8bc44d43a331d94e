//! Text on its way to a terminal.

use std::ffi::OsStr;
use std::io::Write;
use tabwriter::TabWriter;

/// `text` with its control characters spelled out, so that a terminal shows it and does not obey it.
pub fn printable(text: impl AsRef<OsStr>) -> String {
    let shown = |it: char| if it.is_control() { it.escape_default().to_string() } else { it.to_string() };
    text.as_ref().to_string_lossy().chars().map(shown).collect()
}

/// A line for each row, with the cells in columns.
pub fn table(indent: &str, rows: &[Vec<String>]) -> String {
    let mut columns = TabWriter::new(Vec::new()).minwidth(0);
    for row in rows {
        let cells: Vec<_> = row.iter().map(printable).collect();
        writeln!(columns, "{indent}{}", cells.join("\t")).expect("it writes to memory");
    }
    let lines = columns.into_inner().expect("it writes to memory");
    String::from_utf8_lossy(&lines).lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
