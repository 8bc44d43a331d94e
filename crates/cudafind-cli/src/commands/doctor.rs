use super::show;
use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::Error;

/// Check everything, and say how to fix what is wrong
#[derive(Args)]
pub struct Doctor {}

impl Doctor {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.machine()?;
        let findings =
            machine.toolkit().map_or_else(|error| error.findings().to_vec(), |toolkit| toolkit.findings());
        Ok(Report::new(show::fields(&machine, &machine.named_gpus()), findings).verdict())
    }
}
