//! An install counts only when it is whole and of the release asked for, and `install` mends one that is not.

use crate::support::{Sandbox, assert_mentions};
use crate::world::{TOOLKITS, with_managers};
use std::fs;

/// Runs the fix of the finding about a damaged install.
fn mend(sandbox: &Sandbox, words: &str) {
    sandbox.shell(sandbox.finding(words, "damaged-file")["fix"].as_str().unwrap()).succeeds();
}

#[test]
fn the_printed_command_mends_an_install_in_place() {
    for (words, root) in [("13.1 --with cublas", "nvidia/cu13"), ("12.4", ".")] {
        let sandbox = with_managers();
        let top = sandbox.printed(&format!("install {words}"));
        let whole = sandbox.contents(&top);
        let planted = sandbox.write(top.join("notes"), "mine");
        for damage in ["rm nvvm/bin/cicc", "rm lib/libcudart.so*", "rm include/crt/deep/inner.h", "rm -r bin"]
        {
            sandbox.shell(&format!("cd {}/{root}; {damage}", top.display())).succeeds();
            mend(&sandbox, "doctor");
            assert_eq!(sandbox.problems("show"), [""; 0], "{damage}");
        }
        sandbox.remove(planted);
        assert_eq!(sandbox.contents(&top), whole);
        assert_eq!(sandbox.names_in(TOOLKITS).len(), 1);
        sandbox.run("cache clean").succeeds();
        assert_eq!(sandbox.names_in(TOOLKITS), [""; 0]);
    }
}

#[test]
fn a_build_is_not_given_a_damaged_install_unless_it_names_it() {
    let sandbox = with_managers();
    let top = sandbox.printed("install 13.1");
    sandbox.run("run -- true").succeeds();
    sandbox.remove(top.join("nvidia/cu13/include/crt/deep/inner.h"));
    assert_mentions(
        sandbox.run("run -- true").fails(),
        &["has lost a file", "inner.h", "fix: cudafind install 13.1"],
    );
    assert_eq!(sandbox.finding("find nvcc", "damaged-file")["fix"], "cudafind install 13.1");
    sandbox.with("CUDAFIND_TOOLKIT", &top).run("run -- true").succeeds();
    sandbox.run("run --install -- true").succeeds();
    assert_eq!((sandbox.downloads(), sandbox.problems("show")), (2, vec![]));
}

#[test]
fn damage_to_an_install_that_only_lends_a_library_stops_no_build() {
    let sandbox = with_managers();
    let top = sandbox.printed("install 13.0 --with cublas");
    sandbox.remove(top.join("nvidia/cu13/nvvm/bin/cicc"));
    let sandbox = sandbox.venv();
    sandbox.upgrade_wheels("13.0");
    let outcome = sandbox.run("run -- true");
    assert_mentions(&outcome.stderr, &["warning[damaged-file]", "fix: cudafind install 13.0 --with cublas"]);
    outcome.succeeds();
}

#[test]
fn an_install_gains_the_library_that_a_later_build_links_and_keeps_its_release() {
    let sandbox = with_managers();
    sandbox.run("install 13.0").succeeds();
    sandbox.program("managers/cc", "#!/bin/sh\ntest -e $CUDA_HOME/lib64/libcublas.so");
    sandbox.run("run -- cc -lcublas").fails();
    for _ in 0..2 {
        sandbox.run("run --install -- cc -lcublas").succeeds();
    }
    assert_eq!((sandbox.downloads(), sandbox.release("")), (2, "13.0".to_owned()));
}

#[test]
fn a_patched_header_is_no_damage_and_mending_keeps_what_it_replaces() {
    let sandbox = with_managers();
    let root = sandbox.printed("install 13.1").join("nvidia/cu13");
    let header = sandbox.write(root.join("include/crt/deep/inner.h"), "mine");
    sandbox.run("run --strict -- true").succeeds();
    sandbox.run("install 13.1").succeeds();
    assert_eq!(sandbox.downloads(), 1);

    sandbox.shell(&format!("truncate -s 10 {}/nvvm/bin/cicc", root.display())).succeeds();
    mend(&sandbox, "doctor");
    assert_eq!(sandbox.problems("show"), [""; 0]);
    assert_eq!(fs::read_to_string(header.with_file_name(".inner.h.changed-1")).unwrap(), "mine");
}

#[test]
fn mending_never_writes_through_a_link() {
    let sandbox = with_managers();
    let bin = sandbox.printed("install 13.1").join("nvidia/cu13/bin");
    sandbox.parts("12.4").tree("other");
    let other = sandbox.contents("other");
    sandbox.remove(&bin);
    sandbox.link(&bin, sandbox.path("other/bin"));
    mend(&sandbox, "doctor");
    assert_eq!((sandbox.contents("other"), sandbox.release("")), (other, "13.1".to_owned()));
    assert!(!bin.is_symlink());
}

#[test]
fn newer_packages_replace_a_damaged_install_whole() {
    let sandbox = with_managers();
    let top = sandbox.printed("install 13.1");
    let newer = |name: &str| sandbox.write(format!("packages/13.1/second/{name}.dist-info/RECORD"), "");
    newer("nvidia_newer-2");
    sandbox.remove(top.join("nvidia/cu13/nvvm/bin/cicc"));
    assert_eq!(sandbox.printed("install 13.1"), top);
    assert!(top.join("nvidia_newer-2.dist-info").exists());

    // Under a build the old one stays, and stops counting.
    let build = sandbox.build("");
    newer("nvidia_newest-3");
    sandbox.remove(top.join("nvidia/cu13/nvvm/bin/cicc"));
    let second = sandbox.printed("install 13.1");
    assert!(second != top && top.join("nvidia/cu13/bin/nvcc").exists());
    assert!(sandbox.find("nvcc").starts_with(second));
    drop(build);
    sandbox.run("cache clean").succeeds();
    assert_eq!(sandbox.names_in(TOOLKITS), [""; 0]);
}

#[test]
fn an_emptied_marker_is_written_again() {
    let sandbox = with_managers();
    let top = sandbox.printed("install 13.1");
    let whole = sandbox.contents(&top);
    sandbox.write(top.join(".cudafind-install"), "");
    mend(&sandbox, "show");
    assert_eq!(sandbox.contents(&top), whole);
}

#[test]
fn another_release_than_was_asked_for_is_not_kept() {
    let sandbox = with_managers();
    assert_mentions(sandbox.with("GIVE", "13.0").run("install 13.1").fails(), &["gave CUDA 13.0"]);
    assert_eq!(sandbox.names_in(TOOLKITS), [""; 0]);
}

#[test]
fn parallel_jobs_download_once_with_and_without_flock() {
    for sandbox in [with_managers(), with_managers().without_flock()] {
        let sandbox = sandbox.with("MIDWAY", "sleep 0.3");
        let jobs: Vec<_> = (0..8).map(|_| sandbox.start("run --install -- true")).collect();
        for outcome in jobs.into_iter().map(|job| job.wait_with_output().unwrap()) {
            assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
        }
        assert_eq!((sandbox.downloads(), sandbox.names_in(TOOLKITS)), (1, vec!["13.0".to_owned()]));
    }
}

#[test]
fn an_orphaned_package_manager_spoils_no_later_install() {
    for (first, second, has_flock) in
        [("13.0", "13.1", true), ("13.0", "13.1", false), ("12.4", "12.4", false)]
    {
        let sandbox = if has_flock { with_managers() } else { with_managers().without_flock() };
        // The orphan goes on when the second manager is midway, and holds `running` open until it ends.
        sandbox.shell("mkfifo resume running").succeeds();
        let (resume, running) = (sandbox.path("resume"), sandbox.path("running"));
        let (resume, running) = (resume.display(), running.display());
        let orphaned =
            sandbox.with("MIDWAY", format!("kill -KILL $PPID; read go <{resume}; exec 9>{running}"));
        assert!(!orphaned.start(&format!("install {first}")).wait().unwrap().success());
        assert_eq!(sandbox.problems("show"), ["no-toolkit"]);
        assert_mentions(sandbox.run("cache clean").succeeds(), &["kept: in use"]);

        let meeting = sandbox.with("MIDWAY", format!("echo >{resume}; cat {running}"));
        let top = meeting.printed(&format!("install {second}"));
        assert_eq!((sandbox.release(""), sandbox.problems("show")), (second.to_owned(), vec![]));
        assert!(sandbox.find("cudart").starts_with(top));
        assert_mentions(sandbox.run("cache list").succeeds(), &["unfinished"]);
        // Its descriptors are closed one by one, so its lease may outlast the pipe by a moment.
        sandbox.shell("while cudafind cache clean | grep -q kept; do sleep 0.1; done").succeeds();
        assert_eq!(sandbox.names_in(TOOLKITS), [""; 0]);
    }
}
