//! The `cudafind` command, as a function, so that the Python package can offer it too.

mod arguments;
mod calling_shell;
mod commands;
mod report;
mod start;
mod terminal;
mod watch;

use arguments::{Arguments, Command};
use report::Report;
use std::ffi::OsString;

/// Runs the command line `words`, whose first is the program's name, and returns its exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    main_from(cudafind::Request::new(), words)
}

/// The same, with the command line's options added to `base`.
pub fn main_from(base: cudafind::Request, words: Vec<OsString>) -> u8 {
    let Arguments { command, mut options } = match Arguments::read(words.clone()) {
        Ok(arguments) => arguments,
        Err(usage) => {
            // A closed pipe is the reader's choice.
            let _ = usage.print();
            if !usage.use_stderr() {
                return 0;
            }
            commands::env::after_usage_error(&words);
            return report::USAGE;
        }
    };
    options.base = base;
    let outcome = match command.unwrap_or(Command::Show) {
        Command::Show => commands::show::run(&options),
        Command::List => commands::list::run(&options),
        Command::Find(find) => find.run(&options),
        Command::Run(run) => run.run(&options),
        Command::Env(env) => env.run(&options),
        Command::Emit(emit) => emit.run(&options),
        Command::View(view) => view.run(&options),
        Command::Install(install) => install.run(&options),
        Command::Pin(pin) => pin.run(&options),
        Command::Lock(lock) => lock.run(&options),
        Command::Cache(cache) => cache.run(&options),
        Command::Doctor(doctor) => doctor.run(&options),
        Command::Inspect(inspect) => inspect.run(&options),
        Command::Suggest(suggest) => suggest.run(&options),
        Command::Snapshot(snapshot) => snapshot.run(&options),
        Command::Compare(compare) => compare.run(&options),
        Command::Completions(completions) => Ok(completions.run()),
    };
    outcome.unwrap_or_else(Report::from).deliver(&options)
}
