use crate::arguments::Options;
use crate::report::{BOLD, Report};
use clap::Args;
use cudafind::Error;
use cudafind::diagnose::{CodeKind, Inspected, Need};
use cudafind::text::printable;
use serde_json::json;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cudafind inspect build/app
  cudafind inspect .venv/lib/python3.12/site-packages
  cudafind inspect --gpu sm_120 --driver 570 libkernels.so";

/// Say which CUDA libraries binaries will load, and whether their GPU code will run
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Inspect {
    /// Programs, libraries, or directories of them. None is run
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Inspect {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let inspection = options.machine()?.inspect(&self.paths);
        let report = Report::new(json!({"files": inspection.files}), inspection.findings.clone()).verdict();
        if inspection.files.is_empty() && inspection.findings.is_empty() {
            return Ok(report.line("nothing there loads CUDA or holds GPU code"));
        }
        Ok(inspection.files.iter().fold(report, describe))
    }
}

fn describe(report: Report, file: &Inspected) -> Report {
    let need = |need: &Need| {
        let path = need.path.as_ref().map_or("-".to_owned(), |path| path.display().to_string());
        let how = if need.opened { ", opened by name" } else { "" };
        vec![need.name.clone(), path, format!("{}{how}", need.rule)]
    };
    let code = |kind: CodeKind| {
        let of_kind = file.gpu_code.iter().filter(|code| code.kind == kind);
        let archs: Vec<_> = of_kind.clone().map(|code| code.arch.to_string()).collect();
        let release = of_kind.filter_map(|code| code.release).max();
        let release =
            release.map(|release| format!("  (needs a driver for CUDA {release})")).unwrap_or_default();
        (!archs.is_empty()).then(|| vec![kind.to_string(), archs.join(" ") + &release])
    };
    let code = [CodeKind::Cubin, CodeKind::Ptx].into_iter().filter_map(code);
    let mut rows: Vec<_> = file.needs.iter().map(need).chain(code).collect();
    if rows.is_empty() {
        rows.push(vec!["loads no CUDA library and holds no GPU code".to_owned()]);
    }
    report.line(format!("{BOLD}{}{BOLD:#}", printable(&file.path))).table("  ", &rows)
}
