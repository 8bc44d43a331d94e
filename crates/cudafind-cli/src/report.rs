//! What a command has to say, and how that becomes output and an exit status.

use crate::arguments::Options;
use crate::terminal::{printable, table};
use anstyle::{AnsiColor, Style};
use cudafind::{Error, Finding, Severity};
use serde_json::{Value, json};
use std::ffi::OsStr;
use std::io::{self, Write};

const FAILED: u8 = 1;
pub const USAGE: u8 = 2;

pub const BOLD: Style = Style::new().bold();

#[derive(Default)]
pub struct Report {
    /// The fields of the JSON document, besides `schema` and `findings`.
    fields: Value,
    /// For a person. It may have colours, and user text in it has been made printable.
    text: String,
    /// What follows the findings of a verdict.
    closing: String,
    /// For a program, byte for byte.
    data: Vec<u8>,
    findings: Vec<Finding>,
    /// Whether the findings are the answer, so that they go to standard output and an error among them fails.
    is_verdict: bool,
    status: u8,
    /// The status of a command that was run, which no finding changes.
    exact_status: Option<u8>,
}

impl Report {
    pub fn new(fields: Value, findings: Vec<Finding>) -> Self {
        Self { fields, findings, ..Self::default() }
    }

    /// An answer that is a JSON document already, with or without `--json`.
    pub fn document(json: String) -> Self {
        Self::default().data(json)
    }

    pub fn line(mut self, line: impl AsRef<str>) -> Self {
        self.text.extend([line.as_ref(), "\n"]);
        self
    }

    pub fn table(mut self, indent: &str, rows: &[Vec<String>]) -> Self {
        self.text += &table(indent, rows);
        self
    }

    /// Ends the output with a line that a script will read.
    pub fn data(self, data: impl AsRef<OsStr>) -> Self {
        Self { data: [data.as_ref().as_encoded_bytes(), b"\n"].concat(), ..self }
    }

    pub fn closing(self, closing: String) -> Self {
        Self { closing, ..self }
    }

    pub fn verdict(self) -> Self {
        Self { is_verdict: true, ..self }
    }

    pub fn failed_if(self, failed: bool) -> Self {
        Self { status: if failed { FAILED } else { self.status }, ..self }
    }

    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    pub fn with_exact_status(self, status: u8) -> Self {
        Self { exact_status: Some(status), ..self }
    }

    /// Its text so far.
    pub fn into_text(self) -> String {
        self.text
    }

    /// The exit status that it stands for.
    pub fn status(&self, options: &Options) -> u8 {
        if let Some(status) = self.exact_status {
            return status;
        }
        let worst = self.findings.iter().map(|finding| finding.severity).max();
        let fails = options.strict && worst >= Some(Severity::Warning)
            || self.is_verdict && worst == Some(Severity::Error);
        self.status.max(if fails { FAILED } else { 0 })
    }

    pub fn deliver(mut self, options: &Options) -> u8 {
        self.findings = for_this_shell(self.findings);
        let status = self.status(options);
        match if options.json && (status != USAGE || self.exact_status.is_some()) && !self.fields.is_null() {
            self.write_json()
        } else {
            self.write_text()
        } {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let _ = writeln!(io::stderr(), "error: cannot write the answer: {error}");
                FAILED
            }
            _ => status,
        }
    }

    fn write_json(self) -> io::Result<()> {
        let mut document = self.fields;
        (document["schema"], document["findings"]) = (json!(1), json!(self.findings));
        io::stdout().write_all(format!("{document:#}\n").as_bytes())
    }

    fn write_text(self) -> io::Result<()> {
        let findings: String = self.findings.iter().map(coloured).collect();
        let (before, after) = if self.is_verdict {
            (self.text + &findings + &self.closing, String::new())
        } else {
            (self.text, findings)
        };
        if !before.is_empty() {
            anstream::stdout().write_all(before.as_bytes())?;
        }
        say(&after);
        // Terminals obey the escapes that a path may hold. Pipes get its exact bytes.
        let is_dangerous = self.data.contains(&0x1b) && io::IsTerminal::is_terminal(&io::stdout());
        let shown = || {
            String::from_utf8_lossy(&self.data)
                .lines()
                .map(|line| printable(line) + "\n")
                .collect::<String>()
                .into_bytes()
        };
        io::stdout().write_all(&if is_dangerous { shown() } else { self.data.clone() })?;
        io::stdout().flush()
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        Self {
            status: if error.is_usage() { USAGE } else { FAILED },
            ..Self::new(json!({}), error.findings().to_vec())
        }
    }
}

/// `findings` with their fixes in the syntax of the shell that started cudafind.
pub fn for_this_shell(findings: Vec<Finding>) -> Vec<Finding> {
    if findings.iter().all(|finding| finding.cure.is_none()) {
        return findings;
    }
    let shell = crate::calling_shell::calling_shell();
    findings.into_iter().map(|finding| finding.for_shell(shell)).collect()
}

/// Writes to standard error, which may be closed.
pub fn say(text: &str) {
    if !text.is_empty() {
        let _ = anstream::stderr().write_all(text.as_bytes());
    }
}

/// One table of `--explain`.
pub fn say_table(heading: &str, rows: &[Vec<String>]) {
    let rows = table("  ", rows);
    say(&format!("{heading}:\n{}", if rows.is_empty() { "  none\n" } else { &rows }));
}

pub fn coloured(finding: &Finding) -> String {
    let colour = match finding.severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    let style = colour.on_default().bold();
    format!("{style}{}[{}]{style:#}: {}\n", finding.severity, finding.code, finding.body())
}

/// A value that may be unknown, for a table.
pub fn or_unknown(value: Option<impl ToString>) -> String {
    value.map_or("?".to_owned(), |value| value.to_string())
}
