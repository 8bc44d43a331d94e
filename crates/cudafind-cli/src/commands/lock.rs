use crate::arguments::Options;
use crate::report::Report;
use crate::terminal::printable;
use clap::Args;
use cudafind::Error;
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  cudafind pin 12.4 && cudafind lock
  cudafind run --install --locked -- make    on any machine, with the same compiler";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Lock {
    /// Take the newest packages that the pin allows, even if the lock still matches it
    #[arg(long)]
    upgrade: bool,
}

impl Lock {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let machine = options.request().in_own_project().machine()?;
        let locked = machine.lock(self.upgrade, &super::install::architectures(&machine))?;
        let platforms: Vec<_> = locked.platforms.iter().map(ToString::to_string).collect();
        let fields = json!({
            "file": locked.file.to_string_lossy(),
            "release": locked.release,
            "platforms": platforms,
            "changed": locked.is_changed,
        });
        let heading = if locked.is_changed { "locked in" } else { "already locked in" };
        let rows = [
            vec!["cuda".to_owned(), locked.release.to_string()],
            vec!["for".to_owned(), platforms.join(", ")],
        ];
        let report = Report::new(fields, locked.findings);
        Ok(report.line(format!("{heading} {}", printable(&locked.file))).table("  ", &rows))
    }
}
