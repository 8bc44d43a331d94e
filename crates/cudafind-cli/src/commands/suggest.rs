use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::{Code, Error, Finding, Severity};
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  cudafind suggest torch torchvision
  cudafind suggest torch==2.7.1 jax
  cudafind suggest vllm --driver 570 --gpu A100";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Suggest {
    /// torch, torchvision, torchaudio, torchcodec, xformers, jax, tensorflow, onnxruntime, cupy, numba-cuda, vllm, ctranslate2,
    /// nvmath-python or cuda-python, perhaps with versions
    #[arg(value_name = "PACKAGE", required = true)]
    packages: Vec<String>,
}

impl Suggest {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.machine()?;
        let fix = machine.suggest(&self.packages)?;
        let unknown = match (machine.driver().is_some(), machine.gpus().is_empty()) {
            (false, _) => Some((
                Code::DriverMissing,
                "there is no NVIDIA driver here, so this is for the newest; name one with --driver",
            )),
            (true, true) => {
                Some((Code::GpuUnknown, "no GPU is known, so this is for a recent one; name one with --gpu"))
            }
            (true, false) => None,
        };
        let notes = unknown.map(|(code, summary)| Finding::new(Severity::Note, code, summary));
        let command = fix.render(crate::calling_shell::calling_shell());
        Ok(Report::new(json!({"command": command}), Vec::from_iter(notes)).data(command))
    }
}
