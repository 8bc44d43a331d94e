//! `run` does no harm, keeps a build on one toolkit, and leaves results that last.

#[path = "../support/mod.rs"]
mod support;

mod bound;
mod differential;
mod driver;
mod editors;
mod gpus;
mod harm;
mod lasting;
mod own_libraries;
mod toolchain;

use support::{Sandbox, real};

/// A described CUDA 13.0 that is selected, and a 12.4 in `old`.
fn two_toolkits() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.parts("12.4").tree("old");
    sandbox.with("CUDA_HOME", sandbox.parts("13.0").tree("new"))
}

/// Real wheels of CUDA 13.0, and the sample projects.
fn wheels() -> Sandbox {
    Sandbox::new().with_projects().in_venv(real::install("wheels-13.0"))
}

/// The value of a variable under `run OPTIONS`. Empty if it is not set.
#[track_caller]
fn variable(sandbox: &Sandbox, options: &str, name: &str) -> String {
    sandbox.shell(&format!("cudafind run {options} -- sh -c 'printf %s \"${name}\"'")).succeeds()
}

/// The value of a variable as `run` gives it to a command whose program, such as `make`, is a mock.
#[track_caller]
fn seen_by(sandbox: &Sandbox, command: &str, name: &str) -> String {
    with_mock(sandbox, command, name).run(&format!("run -- {command}")).succeeds()
}

/// With a program for `command` on PATH that only prints one variable.
fn with_mock(sandbox: &Sandbox, command: &str, name: &str) -> Sandbox {
    let program = command.split(' ').next().unwrap();
    sandbox.program(format!("mocks/{program}"), format!("#!/bin/sh\nprintf %s \"${name}\"\n"));
    sandbox.first_on_path(sandbox.path("mocks"))
}

/// What a script prints with no variable set and with cudafind's cache deleted.
#[track_caller]
fn in_clean_shell(sandbox: &Sandbox, script: &str) -> support::Outcome {
    sandbox.shell(&format!("rm -rf ~/.cache; env -i PATH=/usr/bin:/bin sh -ec '{script}'"))
}
