use crate::arguments::Options;
use crate::report::{BOLD, Report, or_unknown};
use crate::terminal::printable;
use cudafind::{Artifact, Error, Gpu, Machine, Toolkit};
use serde_json::{Value, json};

/// The most installs that one screen says were passed over.
const MAX_PASSED: usize = 5;

pub fn run(options: &Options) -> Result<Report, Error> {
    let machine = options.machine()?;
    let gpus = machine.named_gpus();
    let fields = if options.json { fields(&machine, &gpus) } else { Value::Null };
    Ok(match machine.toolkit() {
        Ok(toolkit) => {
            let report = headline(Report::new(fields, toolkit.findings()), &toolkit);
            let report = report.table("", &decisions(&machine));
            report
                .line("")
                .table("  ", &contents(&toolkit))
                .line("")
                .table("  ", &surroundings(&machine, &gpus))
        }
        Err(error) => Report::new(fields, error.findings().to_vec()).failed_if(true),
    })
}

/// The JSON fields of `show` and `doctor`.
pub fn fields(machine: &Machine, gpus: &[Gpu]) -> Value {
    let toolkit = machine.toolkit().ok();
    let toolkit = toolkit.as_ref();
    json!({
        "toolkit": toolkit.map(|toolkit| json!({
            "release": toolkit.release(),
            "layout": toolkit.layout(),
            "root": toolkit.root().to_string_lossy(),
            "selected_by": toolkit.selected_by(),
            "passed_over": toolkit.passed_over().map(|(install, reason)| json!({
                "root": install.root().to_string_lossy(),
                "reason": reason.to_string(),
                "refusal": reason,
            })).collect::<Vec<_>>(),
        })),
        "project": machine.project_file().map(|file| json!({"file": file.to_string_lossy()})),
        "settings": machine.settings().iter().map(|setting| json!({
            "name": setting.name,
            "value": setting.value,
            "from": setting.given_by(),
        })).collect::<Vec<_>>(),
        "artifacts": toolkit.map(Toolkit::artifacts).unwrap_or_default(),
        "host_compiler": toolkit.and_then(Toolkit::host_compiler).map(|compiler| json!({
            "path": compiler.path.to_string_lossy(),
            "version": compiler.version,
        })),
        "driver": machine.driver().map(|driver| json!({
            "path": driver.path.as_ref().map(|path| path.to_string_lossy()),
            "version": driver.version,
            "cuda": driver.cuda,
        })),
        "gpus": gpus,
    })
}

/// Which toolkit it is, and why.
pub fn headline(report: Report, toolkit: &Toolkit) -> Report {
    let (release, layout) = (or_unknown(toolkit.release()), toolkit.layout());
    let report =
        report.line(format!("{BOLD}CUDA {release}{BOLD:#}  {}  ({layout})", printable(toolkit.root())));
    let passed = toolkit.passed_over().take(MAX_PASSED).map(|(install, reason)| {
        vec![
            "passed over".to_owned(),
            install.root().display().to_string(),
            or_unknown(install.release()),
            reason.to_string(),
        ]
    });
    report
        .line(format!("selected by {}", printable(toolkit.selected_by())))
        .table("", &passed.collect::<Vec<_>>())
}

/// In a project that has a pin, what decided each setting.
fn decisions(machine: &Machine) -> Vec<Vec<String>> {
    let Some(file) = machine.project_file() else { return Vec::new() };
    let rows = machine.settings().into_iter().map(|setting| {
        let mut source = format!("from {}", setting.given_by());
        if let Some(pinned) = &setting.outranked {
            source += &format!(", which outranks {pinned} in {}", file.display());
        }
        vec![setting.name.to_owned(), setting.value, source]
    });
    rows.collect()
}

/// A row for the main file of each family. `--json` has them all.
fn contents(toolkit: &Toolkit) -> Vec<Vec<String>> {
    let row = |artifact: Artifact| {
        let version = artifact
            .version
            .as_ref()
            .map(ToString::to_string)
            .or(artifact.release.map(|release| format!("({release})")));
        let path = artifact.path.strip_prefix(toolkit.root()).unwrap_or(&artifact.path);
        vec![
            artifact.name.to_owned(),
            artifact.kind.to_string(),
            or_unknown(version),
            path.display().to_string(),
        ]
    };
    toolkit.artifacts().into_iter().filter(Artifact::is_principal).map(row).collect()
}

/// The host compiler, the driver and the GPUs.
pub fn surroundings(machine: &Machine, gpus: &[Gpu]) -> Vec<Vec<String>> {
    let row = |label: &str, what: String, path: Option<&std::path::Path>| {
        vec![label.to_owned(), what, path.map(|path| path.display().to_string()).unwrap_or_default()]
    };
    let compiler = machine.toolkit().ok().and_then(|toolkit| toolkit.host_compiler());
    let compiler = compiler.map(|compiler| {
        row(
            "host compiler",
            format!("{} {}", compiler.vendor, or_unknown(compiler.version)),
            Some(&compiler.path),
        )
    });
    let driver = machine.driver().map_or(row("driver", "none".to_owned(), None), |driver| {
        let level = driver.cuda.map(|cuda| format!(" (CUDA {cuda})")).unwrap_or_default();
        row("driver", or_unknown(driver.version.as_ref()) + &level, driver.path.as_deref())
    });
    let gpus = gpus.iter().map(|gpu| {
        let name = Some(gpu.name.clone()).filter(|name| *name != gpu.arch.to_string());
        vec!["GPU".to_owned(), gpu.arch.to_string(), name.unwrap_or_default()]
    });
    compiler.into_iter().chain([driver]).chain(gpus).collect()
}
