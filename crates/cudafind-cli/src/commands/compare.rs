use crate::arguments::Options;
use crate::report::{BOLD, Report};
use crate::terminal::printable;
use clap::Args;
use cudafind::snapshot::{Comparison, Group};
use cudafind::{Code, Error};
use serde_json::json;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cudafind compare works.json fails.json
  srun --nodes 64 --label cudafind snapshot | cudafind compare -";

/// The most machines that are named for one group. `--json` names them all.
const MAX_NAMED: usize = 8;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// Files with one snapshot, or one on each line. `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
}

impl Compare {
    pub fn run(self, _: &Options) -> Result<Report, Error> {
        let mut comparison = Comparison::default();
        self.files.iter().try_for_each(|file| comparison.add_file(file))?;
        let groups = comparison.groups();
        let machines: usize = groups.iter().map(|group| group.machines.len()).sum();
        let report = Report::new(json!({"machines": machines, "groups": groups}), Vec::new());
        let report =
            report.line(format!("{}, in {}", counted(machines, "machine"), counted(groups.len(), "group")));
        Ok(groups.iter().fold(report, describe))
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn describe(report: Report, Group { machines, summary, differences }: &Group) -> Report {
    let named = machines[..machines.len().min(MAX_NAMED)].join(", ")
        + if machines.len() > MAX_NAMED { ", ..." } else { "" };
    let or_none = |value: Option<&String>| value.map_or("none".to_owned(), String::clone);
    let is_main = |key: &str| ["toolkit", "driver", "GPUs"].contains(&key) || key.parse::<Code>().is_ok();
    let rows: Vec<_> = if differences.is_empty() {
        let findings = summary.keys().map(String::as_str).filter(|key| key.parse::<Code>().is_ok());
        ["toolkit", "driver", "GPUs"]
            .into_iter()
            .chain(findings)
            .map(|key| vec![key.to_owned(), or_none(summary.get(key))])
            .collect()
    } else {
        // With another toolkit, it goes without saying that every library differs.
        let telling =
            differences.iter().filter(|(key, _)| is_main(key) || !differences.contains_key("toolkit"));
        telling
            .map(|(key, (own, usual))| {
                vec![
                    key.clone(),
                    format!("{}  (first group: {})", or_none(own.as_ref()), or_none(usual.as_ref())),
                ]
            })
            .collect()
    };
    report
        .line("")
        .line(format!("{BOLD}{}{BOLD:#}: {}", counted(machines.len(), "machine"), printable(named)))
        .table("  ", &rows)
}
