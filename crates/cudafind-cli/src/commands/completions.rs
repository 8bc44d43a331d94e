use super::find::Find;
use crate::arguments::Arguments;
use crate::report::Report;
use clap::{Args, CommandFactory};
use serde_json::json;

#[derive(Args)]
#[command(after_help = "Example:\n  source <(cudafind completions bash)")]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Report {
        let with_names =
            |find| Find::augment_args(find).mut_arg("name", |name| name.value_parser(cudafind::names()));
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Arguments::command().mut_subcommand("find", |find| find.defer(with_names)),
            "cudafind",
            &mut script,
        );
        let script = String::from_utf8_lossy(&script);
        Report::new(json!({"text": script}), Vec::new()).data(script.trim_end())
    }
}
