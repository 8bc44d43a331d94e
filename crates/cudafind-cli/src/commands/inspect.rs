use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::Error;

/// Say which CUDA libraries binaries will load, and whether their GPU code will run
#[derive(Args)]
pub struct Inspect {}

impl Inspect {
    pub fn run(self, _: &Options) -> Result<Report, Error> {
        Err(Error::failed("inspect is not built yet"))
    }
}
