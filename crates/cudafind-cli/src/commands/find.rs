use crate::arguments::Options;
use crate::report::{Report, say_table};
use clap::Args;
use cudafind::{Error, Kind, Query, Toolkit};
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  cudafind find nvcc
  cudafind find libcudart_static.a
  cudafind find cupti --kind include
  cudafind find cuda --kind stub";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Find {
    /// A component (nvcc, cudart, libdevice) or a file name (libcudart_static.a, cupti.h)
    name: String,
    /// tool, shared, static, stub, include (a directory) or bitcode
    #[arg(long)]
    kind: Option<Kind>,
}

impl Find {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let query = Query::new(&self.name, self.kind)?;
        let machine = options.machine()?;
        if options.explain
            && let Ok(toolkit) = machine.toolkit()
        {
            explain(&toolkit, &query);
        }
        Ok(match machine.find(&query) {
            Ok((artifact, findings)) => {
                Report::new(json!({"artifact": artifact}), findings).data(&artifact.path)
            }
            Err(error) => {
                let candidates =
                    machine.toolkit().map(|toolkit| toolkit.candidates(&query)).unwrap_or_default();
                Report::new(json!({"artifact": null, "candidates": candidates}), error.findings().to_vec())
                    .failed_if(true)
            }
        })
    }
}

fn explain(toolkit: &Toolkit, query: &Query) {
    let candidates = toolkit.candidates(query).into_iter();
    let rows: Vec<_> =
        candidates.map(|candidate| vec![candidate.path.display().to_string(), candidate.reason]).collect();
    say_table(&format!("candidates for {} ({})", query.name(), query.kind()), &rows);
}
