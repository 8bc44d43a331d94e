use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::Error;

const EXAMPLES: &str = "\
Examples:
  cudafind snapshot > machine.json
  cudafind doctor --replay machine.json";

/// Record what discovery reads, for a bug report or for `compare`
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Snapshot {
    /// What `compare` calls this machine. Under Slurm it is the node's name
    #[arg(long)]
    name: Option<String>,
}

impl Snapshot {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        Ok(Report::document(options.machine()?.snapshot(self.name.as_deref())))
    }
}
