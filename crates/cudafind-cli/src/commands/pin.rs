use crate::arguments::Options;
use crate::report::Report;
use crate::terminal::printable;
use clap::Args;
use cudafind::{Error, Spec};
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  cudafind pin                    the release that is selected now
  cudafind pin 12.4 --require cublas,nccl --gpu 8.0,9.0
  cudafind pin '>=12.4,<13'
  cudafind pin --gpu A100         only the GPUs, if a release is pinned already";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Pin {
    /// A release or a range of them. The default is the selected release
    #[arg(value_name = "SPEC")]
    release: Option<Spec>,
}

impl Pin {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let release = match self.release {
            Some(release) => Some(release),
            None => default_release(options)?,
        };
        let pinned = options.request().pin(release)?;
        let settings = pinned.settings.iter();
        let fields = json!({
            "file": pinned.file.to_string_lossy(),
            "pin": settings.clone().map(|(name, values)| (name.to_string(), json!(values.join(",")))).collect::<serde_json::Map<_, _>>(),
        });
        let rows: Vec<_> = settings.map(|(name, values)| vec![name.to_string(), values.join(", ")]).collect();
        let report = Report::new(fields, pinned.findings);
        Ok(report.line(format!("pinned in {}", printable(&pinned.file))).table("  ", &rows))
    }
}

/// `None` leaves the file's release as it is.
fn default_release(options: &Options) -> Result<Option<Spec>, Error> {
    let request = options.request().in_own_project();
    let changes_a_list = !(options.require.is_empty() && options.gpu.is_empty());
    let names_a_release = options.cuda.is_some() || options.toolkit.is_some();
    if changes_a_list && !names_a_release && request.machine()?.pinned_releases().is_some() {
        return Ok(None);
    }
    let release = match (options.machine_for(&request, &[])?.toolkit(), &options.cuda) {
        (Ok(toolkit), _) => toolkit.release(),
        // A project may be pinned on a machine that has no CUDA.
        (Err(_), Some(asked)) => return Ok(Some(asked.parse()?)),
        (Err(error), None) => return Err(error),
    };
    let unknown = || {
        Error::failed("the selected toolkit is of an unknown release; name one, as in `cudafind pin 12.4`")
    };
    Ok(Some(release.ok_or_else(unknown)?.into()))
}
