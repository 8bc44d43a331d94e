use crate::arguments::Options;
use crate::report::{Report, coloured, for_this_shell, say};
use crate::start::become_command;
use crate::terminal::printable;
use clap::Args;
use cudafind::Error;
use serde_json::json;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::Command;

const EXAMPLES: &str = "\
Examples:
  cudafind run -- cmake -B build
  cudafind run --cuda 12 -- pip install --no-build-isolation .
  cudafind run --install -- nvcc kernel.cu";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// Explain the command if it fails
    #[arg(long)]
    doctor: bool,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

impl Run {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.machine_for(&options.request(), &self.command)?;
        let environment = machine.environment_for(&self.command)?;
        let report = Report::new(json!({}), environment.findings().to_vec());
        if report.status(options) != 0 {
            return Ok(report);
        }
        say(&for_this_shell(environment.findings().to_vec()).iter().map(coloured).collect::<String>());
        let mut command = Command::new(&self.command[0]);
        environment.apply(command.args(&self.command[1..]));
        if self.doctor {
            return crate::watch::run_and_explain(command, &self.command, options.request());
        }
        let error = become_command(command);
        let failure =
            Report::from(Error::failed(format!("cannot run {}: {error}", printable(&self.command[0]))));
        // As a shell does.
        Ok(failure.with_status(if error.kind() == ErrorKind::NotFound { 127 } else { 126 }))
    }
}
