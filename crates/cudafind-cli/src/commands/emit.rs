use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::handoff::Format;
use cudafind::{Error, Linkage};
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  g++ $(cudafind emit cflags) main.cpp $(cudafind emit libs cublas cudart)
  cudafind emit libs --static cusolver
  cudafind emit cmake > cuda.cmake && cmake -C cuda.cmake -B build
  cudafind emit arch torch --gpu 8.0,9.0";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Emit {
    /// cflags, libs, arch, cmake, meson, bazel, pkg-config, make, modulefile or clangd
    format: Format,
    /// The components that the build uses; for arch, one of nvcc, cmake and torch
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Link static libraries
    #[arg(long = "static")]
    is_static: bool,
    /// shared (the default) or static
    #[arg(long, conflicts_with = "is_static")]
    kind: Option<Linkage>,
}

impl Emit {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.machine()?;
        let toolkit = machine.toolkit()?;
        // Asking the driver takes longer than all the rest, and a file that is kept should not depend on it.
        let gpus = if matches!(self.format, Format::Arch | Format::Bazel) {
            machine.gpus()
        } else {
            machine.named_gpus()
        };
        let gpus: Vec<_> = gpus.iter().map(|gpu| gpu.arch).collect();
        let names: Vec<_> = self.names.iter().map(String::as_str).collect();
        let linkage = self.kind.unwrap_or(if self.is_static { Linkage::Static } else { Linkage::Shared });
        let text = toolkit.emit(self.format, &names, linkage, &gpus)?;
        Ok(Report::new(json!({"format": self.format, "text": text}), machine.findings()).data(text))
    }
}
