use super::show;
use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::diagnose::Trial;
use cudafind::text::printable;
use cudafind::{Error, Severity};
use serde_json::json;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cudafind doctor
  cudafind doctor --compile
  cudafind doctor --log build.log
  pip install . 2>&1 | cudafind doctor --log -
  cudafind doctor --driver 550.54.14 --gpu sm_90";

/// Check everything, and say how to fix what is wrong
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Doctor {
    /// Also build a kernel, and run it if there is a GPU
    #[arg(long)]
    compile: bool,
    /// Also explain the log of a failed build or run; - is standard input
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
}

impl Doctor {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.machine()?;
        let mut findings = match &self.log {
            Some(log) => machine.diagnose_log(log)?,
            None => machine.diagnose(),
        };
        let gpus = machine.gpus();
        let mut fields = show::fields(&machine, &gpus);
        let trial = self.compile.then(|| machine.try_compiling(findings.clone()));
        if let Some(trial) = &trial {
            fields["compile"] = json!({"steps": trial.steps, "ran_on_gpu": trial.ran_on_gpu});
            findings = trial.findings.clone();
        }

        let is_healthy = findings.iter().all(|finding| finding.severity == Severity::Note);
        let mut report = Report::new(fields, findings).verdict();
        if let Ok(toolkit) = machine.toolkit() {
            report = show::headline(report, &toolkit);
        }
        report = report.table("  ", &show::surroundings(&machine, &gpus)).line("");
        report = trial.iter().fold(report, with_commands);
        Ok(if is_healthy { report.line("found nothing wrong with this machine") } else { report })
    }
}

fn with_commands(report: Report, trial: &Trial) -> Report {
    let Some(last) = trial.steps.last() else { return report };
    let report = report.line("in the environment of `cudafind env`:");
    let report = trial
        .steps
        .iter()
        .fold(report, |report, step| report.line(format!("  $ {}", printable(&step.command))));
    match (last.succeeded, trial.ran_on_gpu) {
        (true, true) => report.line("the kernel was built, and ran on the GPU"),
        (true, false) => report.line("the kernel was built, and not run: that needs this machine's own GPU"),
        (false, _) => report,
    }
    .line("")
}
