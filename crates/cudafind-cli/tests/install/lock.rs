//! `lock`, and installs that follow one.

use crate::support::{Sandbox, assert_mentions};

/// A micromamba whose channel has `cuda-version` 12.4, with the hash `$HASH`, for every platform but Arm's.
const MICROMAMBA: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
echo "$CONDA_SUBDIR $*" >>asked
case "$CONDA_SUBDIR $*" in
linux-aarch64*) echo '{"message": "nothing provides cuda-nvcc"}'; exit 1 ;;
*--dry-run*) echo '{"actions": {"LINK": [{"name": "cuda-version", "version": "12.4", "build": "h0_3", "sha256": "'$HASH'"}]}}' ;;
*) while [ "$1" != --prefix ]; do shift; done; cp -a complete "$2" ;;
esac
"#;

fn pinned(pin: &str) -> Sandbox {
    let sandbox = Sandbox::new().with("HASH", "a".repeat(64)).with_only("micromamba", MICROMAMBA);
    let parts = sandbox.parts("12.4");
    parts
        .cublas("complete/targets/x86_64-linux/lib", "complete/targets/x86_64-linux/include")
        .tree("complete");
    sandbox.write("cudafind.toml", pin);
    sandbox
}

fn read(sandbox: &Sandbox, file: &str) -> String {
    std::fs::read_to_string(sandbox.path(file)).unwrap()
}

#[test]
fn a_lock_has_each_platform_that_has_packages_and_no_address() {
    let sandbox =
        pinned("cuda = '12'\nrequire = ['cublas']").with("CONDA_CHANNEL_ALIAS", "http://127.0.0.1:1/mirror");
    let locked = sandbox.json("lock");
    assert_eq!(
        locked["platforms"],
        serde_json::json!(["x86_64-pc-windows-msvc", "x86_64-unknown-linux-gnu"])
    );
    assert_mentions(&locked["findings"][0], &["aarch64", "nothing provides cuda-nvcc"]);
    let lock = read(&sandbox, "cudafind.lock");
    assert_mentions(
        &lock,
        &["format = 1\nrelease = \"12.4\"\nwith = [\"cublas\"]", "build = \"h0_3\", sha256 = [\"aaaa"],
    );
    assert!(!lock.contains("127.0.0.1"));

    let asked = read(&sandbox, "asked");
    let for_windows = asked.lines().find(|line| line.starts_with("win-64")).unwrap();
    assert!(
        for_windows.contains("libcublas-dev") && !for_windows.contains("cuda-driver-dev"),
        "{for_windows}"
    );
}

#[test]
fn a_lock_that_matches_its_pin_changes_only_when_upgraded() {
    let sandbox = pinned("cuda = '12'");
    assert_eq!(sandbox.json("lock")["changed"], true);
    let later = sandbox.with("HASH", "b".repeat(64));
    assert_eq!(later.json("lock")["changed"], false);
    assert_eq!(later.json("lock --upgrade")["changed"], true);

    sandbox.write("cudafind.toml", "cuda = '12'\nrequire = 'cublas'");
    sandbox.write("asked", "");
    assert_eq!(sandbox.json("lock")["changed"], true);
    assert_mentions(read(&sandbox, "asked").lines().next().unwrap(), &["cuda-version=12.4 "]);
}

#[test]
fn there_is_no_lock_without_a_pin_or_outside_it() {
    assert_mentions(Sandbox::new().refusal("lock"), &["nothing to lock", "fix: cudafind pin"]);
    let sandbox = pinned("cuda = '13'");
    assert_mentions(sandbox.run("lock --cuda 12.4").fails(), &["nothing was locked", "the pin is 13"]);
    assert!(!sandbox.path("cudafind.lock").exists());
}

#[test]
fn locked_fails_unless_the_lock_is_there_and_matches() {
    let sandbox = pinned("cuda = '12'");
    let refusal = || sandbox.refusal("run --install --locked -- true");
    assert_mentions(refusal(), &["cudafind.lock is missing", "fix: cudafind lock"]);
    sandbox.run("lock").succeeds();
    for (pin, difference) in [
        ("cuda = '12.6'", "the lock is of CUDA 12.4, and the pin is 12.6"),
        ("cuda = '12'\nrequire = 'nccl'", "the pin requires nccl"),
        ("cuda = '12'\ngpu = '12.0'", "cannot compile for sm_120"),
    ] {
        sandbox.write("cudafind.toml", pin);
        assert_mentions(refusal(), &[difference, "fix: cudafind lock"]);
    }
    sandbox.write("cudafind.toml", "cuda = '12'");
    assert_mentions(sandbox.refusal("install --locked --with cufft"), &["only what"]);

    sandbox.write("cudafind.lock", "format = 1\n<<<<<<< HEAD\n");
    assert_mentions(refusal(), &["line 2", "fix: cudafind lock"]);
    assert_eq!(sandbox.json("lock")["changed"], true);
    sandbox.write("cudafind.lock", "format = 2\n");
    for refusal in [refusal(), sandbox.refusal("lock")] {
        assert_mentions(refusal, &["format 2", "upgrade cudafind"]);
    }
}

#[test]
fn locked_takes_no_install_but_the_locks() {
    let sandbox = pinned("cuda = '12'");
    let unlocked = sandbox.run("install 12.4").succeeds();
    sandbox.run("lock").succeeds();
    assert_mentions(sandbox.run("show --locked").fails(), &["cudafind install --locked"]);

    let swapped = sandbox.with("HASH", "b".repeat(64)).run("install --locked").fails();
    assert_mentions(swapped, &["cuda-version 12.4 does not have the lock's SHA-256"]);

    let locked = sandbox.run("install --locked").succeeds();
    assert_ne!(locked, unlocked);
    assert_mentions(read(&sandbox, "asked").lines().last().unwrap(), &["cuda-version ==12.4 h0_3"]);
    assert!(sandbox.find("nvcc --locked").starts_with(locked.trim_end()));
    assert_eq!(sandbox.run("install").succeeds(), locked);

    sandbox.remove(format!("{}/nvvm/bin/cicc", locked.trim_end()));
    let nvcc = sandbox.find("nvcc --install --locked");
    assert!(nvcc.parent().unwrap().with_file_name("nvvm/bin/cicc").exists());
}

#[test]
fn under_locked_a_missing_component_is_added_to_the_pin() {
    let sandbox = pinned("cuda = '12'");
    sandbox.shell("cudafind lock && cudafind install --locked").succeeds();
    sandbox.parts("12.4").library("complete/lib64", "cufft", "11", "11.2.1");
    let finding = sandbox.finding("find cufft --locked", "missing-component");
    sandbox.shell(finding["fix"].as_str().unwrap()).succeeds();
    assert!(sandbox.find("cufft --locked").exists());
    assert_mentions(read(&sandbox, "cudafind.lock"), &["with = [\"cufft\"]"]);
}

#[test]
fn a_locked_release_that_does_not_suit_is_locked_again_if_the_pin_allows_another() {
    let sandbox = pinned("cuda = '12'");
    sandbox.run("lock").succeeds();
    sandbox.run("install --locked").succeeds();
    let plan = || sandbox.run("doctor --locked --gpu 120 --json").json()["plan"].to_string();
    assert_mentions(plan(), &["cudafind lock --cuda '>=12.8,<13'", "cudafind install --locked"]);
    sandbox.write("cudafind.toml", "cuda = '12.4'");
    assert_mentions(plan(), &["cudafind pin '>=12.8'"]);
}
