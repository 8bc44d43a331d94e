use crate::arguments::Options;
use crate::report::Report;
use clap::Args;
use cudafind::Error;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
#[command(after_help = "Examples:\n  cudafind view\n  cudafind view ./cuda")]
pub struct View {
    /// Where to make it: new, empty or an earlier view. The default is in the cache
    dir: Option<PathBuf>,
}

impl View {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.machine()?;
        let toolkit = machine.toolkit()?;
        let view = self.dir.map_or_else(|| toolkit.view(), |dir| toolkit.view_in(dir))?;
        let findings = [machine.findings(), view.findings().to_vec()].concat();
        Ok(Report::new(json!({"view": view.path().to_string_lossy()}), findings).data(view.path()))
    }
}
