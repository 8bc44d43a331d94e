use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::{Arch, Error, Machine, Spec};
use serde_json::json;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  cudafind install\n  cudafind install 12.4 --with cublas,cudnn\n  cudafind install --with all"
)]
pub struct Install {
    /// The default is the newest that the driver, the GPUs and the installed frameworks allow
    release: Option<Spec>,
    /// Components besides the compiler, the runtime, NVRTC and nvJitLink; `all` is the rest of the toolkit
    #[arg(long, value_name = "NAME,...")]
    with: Vec<String>,
}

impl Install {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let with: Vec<_> = self.with.iter().map(String::as_str).collect();
        let machine = options.request().machine()?;
        let path = machine.install(self.release.as_ref(), &with, &architectures(&machine))?;
        Ok(Report::new(json!({"root": path.to_string_lossy()}), Vec::new()).data(path))
    }
}

pub fn architectures(machine: &Machine) -> Vec<Arch> {
    machine.gpus().iter().map(|gpu| gpu.arch).collect()
}
