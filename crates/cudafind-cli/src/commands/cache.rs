use crate::arguments::Options;
use crate::report::{Report, or_unknown};
use clap::{Args, Subcommand};
use cudafind::handoff::{Made, MadeKind};
use cudafind::{Error, Machine};
use serde_json::{Value, json};

/// Manage the views and installs that cudafind made
#[derive(Args)]
#[command(after_help = "Examples:\n  cudafind cache list\n  cudafind cache clean --views")]
pub struct Cache {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Print the directory of the views
    Dir,
    /// List the views and installs
    List,
    /// Remove them, except those that a running build is using
    Clean {
        /// Remove only the views
        #[arg(long, conflicts_with = "installs")]
        views: bool,
        /// Remove only the installs
        #[arg(long)]
        installs: bool,
    },
}

impl Cache {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.request().machine()?;
        match self.action {
            Action::Dir => {
                let dir =
                    machine.cache_dir().ok_or_else(|| Error::failed("there is no directory for a cache"))?;
                let installs = machine.installs_dir().map(|dir| dir.to_string_lossy().into_owned());
                Ok(Report::new(json!({"dir": dir.to_string_lossy(), "installs_dir": installs}), Vec::new())
                    .data(dir))
            }
            Action::List => Ok(listed(machine.made().into_iter().map(|made| (made, "")).collect())),
            Action::Clean { views, installs } => {
                clean(&machine, |kind| if kind == MadeKind::View { !installs } else { !views })
            }
        }
    }
}

fn clean(machine: &Machine, is_wanted: impl Fn(MadeKind) -> bool) -> Result<Report, Error> {
    machine.remove_leftovers();
    let outcome = |made: Made| {
        machine.remove(&made).map(|removed| (made, if removed { "removed" } else { "kept: in use" }))
    };
    Ok(listed(
        machine
            .made()
            .into_iter()
            .filter(|made| is_wanted(made.kind))
            .map(outcome)
            .collect::<Result<_, _>>()?,
    ))
}

fn listed(entries: Vec<(Made, &str)>) -> Report {
    let described = |(made, outcome): &(Made, &str)| -> Value {
        json!({"kind": made.kind, "release": made.release, "path": made.path.to_string_lossy(), "removed": *outcome == "removed"})
    };
    let row = |(made, outcome): &(Made, &str)| {
        vec![
            made.kind.to_string(),
            or_unknown(made.release),
            made.path.display().to_string(),
            outcome.to_string(),
        ]
    };
    let report =
        Report::new(json!({"entries": entries.iter().map(described).collect::<Vec<_>>()}), Vec::new());
    report.table("", &entries.iter().map(row).collect::<Vec<_>>())
}
