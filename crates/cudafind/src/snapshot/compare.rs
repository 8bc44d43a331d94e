//! Grouping many snapshots, to show what sets the odd machines apart.

use crate::Error;
use crate::host::snapshot::{Formats, MAX_SIZE, malformed, open_text};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

type Summary = BTreeMap<String, String>;

/// All of a snapshot that is not skipped.
#[derive(Deserialize)]
struct Heading {
    schema: Option<serde_json::Value>,
    format_version: Option<serde_json::Value>,
    name: Option<String>,
    #[serde(default)]
    summary: Summary,
}

/// Machines with the same toolkit, driver, GPUs and findings.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// Each by the name in its snapshot, or else by where that was read.
    pub machines: Vec<String>,
    /// What they have in common.
    pub summary: Summary,
    /// Where they differ from the largest group: what they have, and what it has.
    pub differences: BTreeMap<String, (Option<String>, Option<String>)>,
}

/// Snapshots, read one at a time so that memory does not grow with their size.
#[derive(Default)]
pub struct Comparison {
    groups: HashMap<Summary, Vec<String>>,
}

impl Comparison {
    /// Adds the snapshots in a file, which holds one, or one on each line. `-` is standard input.
    pub fn add_file(&mut self, file: &Path) -> Result<(), Error> {
        let failed = |place: &str, reason: String| {
            Error::failed(format!("cannot read the snapshot in {place}: {reason}"))
        };
        let shown = file.display().to_string();
        let mut reader = BufReader::with_capacity(
            1 << 16,
            open_text(file).map_err(|error| failed(&shown, error.to_string()))?,
        );
        let (mut text, mut line_number, mut count) = (Vec::new(), 0, 0);
        loop {
            let start = text.len();
            let room = MAX_SIZE + 1 - start as u64;
            let read = reader
                .by_ref()
                .take(room)
                .read_until(b'\n', &mut text)
                .map_err(|error| failed(&shown, error.to_string()))?;
            line_number += 1;
            let place = if count == 0 { shown.clone() } else { format!("{shown}:{line_number}") };
            if read as u64 == room {
                return Err(failed(&place, format!("it is larger than {} MB", MAX_SIZE >> 20)));
            }
            // One that was laid out for reading ends with a brace in the first column.
            let is_unfinished =
                read > 0 && (text.trim_ascii() == b"{" || start > 0 && !text[start..].starts_with(b"}"));
            if is_unfinished {
                continue;
            }
            if !text.trim_ascii().is_empty() {
                self.add(&text, &place).map_err(|reason| failed(&place, reason))?;
                count += 1;
            }
            text.clear();
            if read == 0 {
                return if count > 0 { Ok(()) } else { Err(failed(&shown, "it is empty".to_owned())) };
            }
        }
    }

    fn add(&mut self, text: &[u8], place: &str) -> Result<(), String> {
        // `srun --label` and pdsh put the task or the host before each line, and `cat` keeps byte-order marks.
        let (label, json) = text.split_at(memchr::memchr(b'{', text).unwrap_or(0));
        let label = str::from_utf8(label).ok().and_then(|label| label.trim().strip_suffix(':'));
        let heading: Heading = serde_json::from_slice(json).map_err(|error| malformed(&error))?;
        Formats { schema: heading.schema, format_version: heading.format_version }.check()?;
        let name = heading.name.unwrap_or_else(|| label.unwrap_or(place).to_owned());
        self.groups.entry(heading.summary).or_default().push(name);
        Ok(())
    }

    /// The groups, largest first.
    pub fn groups(self) -> Vec<Group> {
        let mut groups: Vec<_> = self.groups.into_iter().collect();
        groups.sort_by(|(_, one), (_, other)| other.len().cmp(&one.len()).then_with(|| one.cmp(other)));
        let usual = groups.first().map(|(summary, _)| summary.clone()).unwrap_or_default();
        let group = |(summary, machines): (Summary, _)| {
            let keys: BTreeSet<_> = summary
                .keys()
                .chain(usual.keys())
                .filter(|key| summary.get(*key) != usual.get(*key))
                .collect();
            let differences = keys
                .into_iter()
                .map(|key| (key.clone(), (summary.get(key).cloned(), usual.get(key).cloned())))
                .collect();
            Group { machines, differences, summary }
        };
        groups.into_iter().map(group).collect()
    }
}
