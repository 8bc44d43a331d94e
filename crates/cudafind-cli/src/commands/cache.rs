use crate::arguments::Options;
use crate::report::{Report, or_unknown};
use clap::{Args, Subcommand};
use cudafind::handoff::{Made, MadeKind, Removal};
use cudafind::{Error, Finding, Machine};
use serde_json::{Value, json};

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
        /// Also remove what was in use on another node, where cudafind cannot see whether it still is
        #[arg(long)]
        force: bool,
    },
}

impl Cache {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.request().outside_project().machine()?;
        match self.action {
            Action::Dir => {
                let dir =
                    machine.cache_dir().ok_or_else(|| Error::failed("there is no directory for a cache"))?;
                let installs = machine.installs_dir().map(|dir| dir.to_string_lossy().into_owned());
                Ok(Report::new(json!({"dir": dir.to_string_lossy(), "installs_dir": installs}), Vec::new())
                    .data(dir))
            }
            Action::List => Ok(listed(
                &machine.made().into_iter().map(|made| (made, None)).collect::<Vec<_>>(),
                Vec::new(),
            )),
            Action::Clean { views, installs, force } => {
                Ok(clean(&machine, force, |kind| if kind == MadeKind::View { !installs } else { !views }))
            }
        }
    }
}

/// One that cannot be removed does not stop the rest.
fn clean(machine: &Machine, force: bool, is_wanted: impl Fn(MadeKind) -> bool) -> Report {
    let (mut entries, mut findings) = (Vec::new(), Vec::new());
    for made in machine.made().into_iter().filter(|made| is_wanted(made.kind)) {
        match machine.remove(&made, force) {
            Ok(removal) => entries.push((made, Some(removal))),
            Err(error) => findings.extend_from_slice(error.findings()),
        }
    }
    machine.forget_removed_views();
    listed(&entries, findings)
}

fn remark(made: &Made, removal: Option<&Removal>) -> String {
    match removal {
        None if made.is_finished => String::new(),
        None => "unfinished".to_owned(),
        Some(Removal::Removed) => "removed".to_owned(),
        Some(Removal::RemovedAroundChanges) => "removed, but for files that were added or changed".to_owned(),
        Some(Removal::InUse) => "kept: in use".to_owned(),
        Some(Removal::InUseOn(node)) => format!("kept: in use on {node}; if that has ended, add --force"),
    }
}

fn listed(entries: &[(Made, Option<Removal>)], findings: Vec<Finding>) -> Report {
    let described = |(made, removal): &(Made, Option<Removal>)| -> Value {
        json!({
            "kind": made.kind,
            "release": made.release,
            "path": made.path.to_string_lossy(),
            "finished": made.is_finished,
            "removed": matches!(removal, Some(Removal::Removed | Removal::RemovedAroundChanges)),
        })
    };
    let row = |(made, removal): &(Made, Option<Removal>)| {
        let path = made.path.display().to_string();
        vec![made.kind.to_string(), or_unknown(made.release), path, remark(made, removal.as_ref())]
    };
    let report = Report::new(json!({"entries": entries.iter().map(described).collect::<Vec<_>>()}), findings);
    report.table("", &entries.iter().map(row).collect::<Vec<_>>())
}
