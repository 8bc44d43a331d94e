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
        Ok(Report::new(show::fields(&machine, &machine.gpus()), machine.diagnose()).verdict())
    }
}
