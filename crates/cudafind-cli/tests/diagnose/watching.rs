//! `doctor -- COMMAND` and `run --doctor`.

use crate::support::{Sandbox, assert_mentions};

fn with_toolkit() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.with("CUDA_HOME", sandbox.parts("12.4").tree("cuda"))
}

#[test]
fn output_input_and_status_pass_through() {
    let sandbox = with_toolkit();
    for way in ["doctor", "run --doctor"] {
        let outcome = sandbox.shell(&format!("echo in | cudafind {way} -- sh -c 'cat; echo err >&2'"));
        assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(0), "in\n", "err\n"));
        for (command, status) in [("sh -c 'echo out; exit 2'", 2), ("sh -c 'echo out; kill $$'", 143)] {
            let outcome = sandbox.shell(&format!("cudafind {way} -- {command}"));
            assert_eq!((outcome.status, &*outcome.stdout), (Some(status), "out\n"));
            assert_mentions(outcome.stderr, &["log-unrecognised"]);
        }
        assert_eq!(sandbox.run(&format!("{way} -- no-such-program")).status, Some(127));
    }
}

#[test]
fn a_failure_is_explained_and_its_plan_runs_the_same_command() {
    let sandbox = with_toolkit();
    let script = "#!/bin/sh\ncommand -v nvcc >/dev/null || { echo \"$0: 2: nvcc: not found\" >&2; exit 127; }\necho built \"$1\"\n";
    sandbox.program("build", script);
    let outcome = sandbox.run_args(["doctor", "--json", "--", "./build", "two words"]);
    assert_eq!(outcome.status, Some(127));
    let plan = outcome.json()["plan"].clone();
    assert_eq!(plan[0]["kind"], "run-under");
    assert_eq!(sandbox.shell(plan[0]["command"].as_str().unwrap()).succeeds(), "built two words\n");
}

#[test]
fn a_plan_that_repeats_a_cmake_build_says_that_its_directory_remembers() {
    let sandbox = with_toolkit();
    let fix = |first: &str| {
        let script = format!("echo {first}; echo 'a.c:1: fatal error: cuda_runtime.h: No such file'; exit 1");
        let plan = sandbox.run_args(["doctor", "--json", "--", "sh", "-c", &script]).json()["plan"].clone();
        assert_eq!(plan[0]["kind"], "run-under");
        plan[0]["command"].as_str().unwrap().to_owned()
    };
    assert_mentions(fix("CMakeFiles/a.dir/a.o"), &["cmake --fresh"]);
    assert!(!fix("a.o").contains('#'));
}

#[test]
fn a_plan_does_not_repeat_the_path_of_the_nvcc_that_failed() {
    let sandbox = with_toolkit();
    sandbox
        .program("old/nvcc", "#!/bin/sh\necho 'a.cu:1: fatal error: cuda_runtime.h: No such file'; exit 1");
    let plan = sandbox.run("doctor --json -- old/nvcc a.cu").json()["plan"].clone();
    assert_mentions(&plan[0]["command"], &["-- nvcc a.cu"]);
}

#[test]
fn a_server_that_the_command_leaves_running_is_not_waited_for() {
    // The server lives until the file appears, which is only after cudafind has ended.
    let script = "timeout 60 cudafind doctor -- sh -c '(until [ -e done ]; do sleep 0.1; done) & echo started' || status=$?; touch done; sleep 0.3; exit ${status:-0}";
    assert_eq!(with_toolkit().shell(script).succeeds(), "started\n");
}
