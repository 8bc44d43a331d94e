use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::Error;

const EXAMPLES: &str = "\
Examples:
  cudafind snapshot > machine.json
  cudafind doctor --replay machine.json
  srun --nodes 64 --label cudafind snapshot --keep-names | cudafind compare -";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Snapshot {
    /// Keep paths and the host name, for use inside one site
    #[arg(long)]
    keep_names: bool,
    /// What `compare` calls this machine
    #[arg(long)]
    name: Option<String>,
}

impl Snapshot {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let (machine, name) = (options.machine()?, self.name.as_deref());
        let snapshot =
            if self.keep_names { machine.snapshot_keeping_names(name) } else { machine.snapshot(name) };
        Ok(Report::document(snapshot))
    }
}
