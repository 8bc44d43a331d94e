//! Cargo builds: unmodified ones under `run`, and the example that calls the library from its build script.

use crate::builds::Case;
use crate::support::{Sandbox, assert_mentions, real};
use std::path::Path;
use std::sync::Mutex;

/// Builds share a target directory, so that dependencies compile once, and so must take turns.
static TURN: Mutex<()> = Mutex::new(());

fn with_cargo(sandbox: &Sandbox) -> Sandbox {
    sandbox.with_registries().with("CARGO_TARGET_DIR", real::scratch("cargo")).with("CARGO_INCREMENTAL", "0")
}

pub fn unmodified(case: Case) {
    let _turn = TURN.lock();
    let case = Case { sandbox: with_cargo(&case.sandbox), ..case };
    case.build(
        "cargo build --quiet --manifest-path src/cargo/Cargo.toml && cp $CARGO_TARGET_DIR/debug/unmodified .",
        &["./unmodified"],
    );
}

fn example(sandbox: &Sandbox, arguments: &str) -> crate::support::Outcome {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/crate/Cargo.toml");
    with_cargo(sandbox).shell(&format!("cargo run --manifest-path {} {arguments}", manifest.display()))
}

#[test]
#[ignore = "needs real installs: run scripts/test"]
fn the_example_crate_links_either_way_and_follows_the_toolkit() {
    let _turn = TURN.lock();
    let sandbox = Sandbox::new();
    let wheels = sandbox.in_venv(real::install("wheels-13.0"));
    assert_mentions(example(&wheels, "").succeeds(), &["compiled with 13000, linked with 13000"]);
    let again = example(&wheels, "");
    assert!(!again.stderr.contains("Compiling"), "{again:?}");

    let conda = sandbox.with("CUDA_HOME", real::install("conda-12.4"));
    assert_mentions(example(&conda, "").succeeds(), &["compiled with 12040, linked with 12040"]);
    assert_mentions(
        example(&conda, "--features static").succeeds(),
        &["compiled with 12040, linked with 12040"],
    );
    let needed = sandbox
        .shell(&format!("readelf -d {}", real::scratch("cargo/debug/cudafind-example").display()))
        .succeeds();
    assert!(!needed.contains("libcudart"), "{needed}");

    assert_mentions(
        example(&sandbox.with_debian(), "--features static").succeeds(),
        &["compiled with 11080"],
    );
    assert_mentions(
        example(&sandbox.with("CUDAFIND_CUDA", "12.1"), "").fails(),
        &["error[no-toolkit]", "fix: cudafind install 12.1\n"],
    );
}
