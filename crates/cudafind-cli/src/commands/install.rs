use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::{Error, Machine, Spec};
use serde_json::json;
use std::path::PathBuf;

/// Install a coherent toolkit for this user, without root
#[derive(Args)]
#[command(after_help = "Examples:\n  cudafind install\n  cudafind install 12.4 --with cublas,cudnn")]
pub struct Install {
    /// The default is the newest that the driver, the GPUs and PyTorch allow
    release: Option<Spec>,
    /// Components besides the compiler, the runtime, NVRTC and nvJitLink
    #[arg(long, value_name = "NAME,...")]
    with: Vec<String>,
}

impl Install {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let with: Vec<_> = self.with.iter().map(String::as_str).collect();
        let path = install(&options.request().machine()?, self.release.as_ref(), &with)?;
        Ok(Report::new(json!({"root": path.to_string_lossy()}), Vec::new()).data(path))
    }
}

pub fn install(machine: &Machine, release: Option<&Spec>, with: &[&str]) -> Result<PathBuf, Error> {
    let gpus: Vec<_> = machine.gpus().iter().map(|gpu| gpu.arch).collect();
    machine.install(release, with, &gpus)
}
