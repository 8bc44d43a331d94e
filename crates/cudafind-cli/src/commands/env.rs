use crate::arguments::{Command, Options};
use crate::calling_shell::calling_shell;
use crate::report::Report;
use clap::{Args, Subcommand};
use cudafind::{Environment, Error, InvalidInput, Shell};
use serde_json::{Map, json};
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};

const EXAMPLES: &str = r#"Examples:
  eval "$(cudafind env)"
  cudafind env --shell fish | source
  eval "`cudafind env --shell csh`"
  cudafind env --shell powershell | Out-String | Invoke-Expression
  cudafind env --shell cmd >"%TEMP%\cudafind-env.bat" && call "%TEMP%\cudafind-env.bat" >nul
  cudafind env --shell github >>"$GITHUB_ENV""#;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Env {
    /// sh, bash, zsh, fish, csh, powershell, cmd or github. The default is the shell that started cudafind
    #[arg(long, value_parser = Reader::named)]
    shell: Option<Reader>,
}

/// What will read the output.
#[derive(Clone, Copy)]
enum Reader {
    Shell(Shell),
    GithubActions,
}

impl Reader {
    fn named(name: &str) -> Result<Self, InvalidInput> {
        match name.trim().to_ascii_lowercase().as_str() {
            "github" | "github-actions" => Ok(Self::GithubActions),
            _ => Shell::named(name).map(Self::Shell),
        }
    }

    fn caller() -> Self {
        Self::Shell(calling_shell())
    }

    /// What to print in place of an environment. `eval` of nothing succeeds, and the script would go on without CUDA.
    fn failure(self) -> Option<&'static str> {
        match self {
            _ if io::stdout().is_terminal() => None,
            Self::GithubActions => None,
            Self::Shell(Shell::Powershell) => Some("throw 'cudafind env failed'"),
            Self::Shell(Shell::Cmd) => Some("@exit /b 1"),
            Self::Shell(_) => Some("false"),
        }
    }
}

impl Env {
    pub fn run(self, options: &Options) -> Result<Report, Error> {
        let reader = self.shell.unwrap_or_else(Reader::caller);
        let report = answer(options, reader).unwrap_or_else(Report::from);
        Ok(match reader.failure() {
            Some(failure) if report.status(options) != 0 && !options.json => report.data(failure),
            _ => report,
        })
    }
}

fn answer(options: &Options, reader: Reader) -> Result<Report, Error> {
    let environment = options.machine()?.toolkit()?.environment()?;
    let variables: Map<_, _> = environment
        .changes()
        .map(|(name, value)| (name.to_owned(), json!(value.map(|value| value.to_string_lossy()))))
        .collect();
    let report = Report::new(json!({"variables": variables}), environment.findings().to_vec());
    if report.status(options) != 0 || options.json {
        return Ok(report);
    }
    Ok(match reader {
        Reader::Shell(shell) => report.data(environment.script(shell)?),
        Reader::GithubActions => {
            let lines = environment.github_lines()?;
            put_first_on_github_path(&environment)?;
            report.data(lines)
        }
    })
}

/// Before each step, the runner puts the directories in `$GITHUB_PATH` ahead of any PATH from `$GITHUB_ENV`.
/// Another toolkit that an earlier step added there would otherwise give the job its nvcc.
#[allow(
    clippy::disallowed_methods,
    reason = "the file is the runner's, and is output as much as `$GITHUB_ENV` is"
)]
fn put_first_on_github_path(environment: &Environment) -> Result<(), Error> {
    let Some(file) = std::env::var_os("GITHUB_PATH").filter(|file| !file.is_empty()) else { return Ok(()) };
    let programs = environment.view().path().join("bin");
    let file = std::fs::File::options().append(true).create(true).open(file);
    file.and_then(|mut file| writeln!(file, "{}", programs.display()))
        .map_err(|error| Error::failed(format!("cannot add to $GITHUB_PATH: {error}")))
}

/// Makes `eval` fail for a command line that was meant for `env` and could not be parsed.
pub fn after_usage_error(words: &[OsString]) {
    let words: Vec<_> = words.iter().skip(1).filter_map(|word| word.to_str()).collect();
    if words.iter().find(|word| Command::has_subcommand(word)) != Some(&"env") {
        return;
    }
    let mut from_option = words.iter().flat_map(|word| word.split('=')).skip_while(|word| *word != "--shell");
    let named = from_option.nth(1).and_then(|name| Reader::named(name).ok());
    if let Some(failure) = named.unwrap_or_else(Reader::caller).failure() {
        // A closed pipe is the reader's choice.
        let _ = writeln!(io::stdout(), "{failure}");
    }
}
