use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::Error;
use cudafind::handoff::Shell;
use serde_json::{Map, json};

const EXAMPLES: &str = "\
Examples:
  eval \"$(cudafind env)\"
  cudafind env --shell fish | source
  eval \"`cudafind env --shell csh`\"
  cudafind env --shell powershell | Out-String | Invoke-Expression";

/// Print the environment of `run`, for a shell to evaluate
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Env {
    /// sh, bash, zsh, fish, csh or powershell. The default is the one that started cudafind, or else sh
    #[arg(long, value_parser = Shell::named)]
    shell: Option<Shell>,
}

impl Env {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let environment = options.machine()?.toolkit()?.environment()?;
        let variables: Map<_, _> = environment
            .changes()
            .map(|(name, value)| (name.to_owned(), json!(value.map(|value| value.to_string_lossy()))))
            .collect();
        let report = Report::new(json!({"variables": variables}), environment.findings().to_vec());
        let shell = self.shell.unwrap_or_else(calling_shell);
        Ok(if report.status(options) == 0 { report.data(environment.script(shell)?) } else { report })
    }
}

/// Not `$SHELL`, which is the login shell and not the one that runs a script.
#[cfg(unix)]
fn calling_shell() -> Shell {
    let name = std::fs::read_to_string(format!("/proc/{}/comm", std::os::unix::process::parent_id()));
    name.ok().and_then(|name| Shell::named(&name).ok()).unwrap_or(Shell::Sh)
}

#[cfg(not(unix))]
fn calling_shell() -> Shell {
    Shell::Powershell
}
