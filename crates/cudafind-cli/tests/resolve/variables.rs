//! The variables that name a toolkit, as people write them.

use crate::support::{Sandbox, assert_mentions};

#[test]
fn a_plain_slip_is_honoured_and_corrected() {
    let sandbox = Sandbox::new();
    let root = sandbox.parts("12.4").tree("home/cuda").display().to_string();
    let other = sandbox.parts("13.0").tree("other").display().to_string();
    let slips = [
        "\"@\"",
        "'@'",
        " @\r",
        ":@:OTHER",
        "/nowhere;@",
        "@/bin",
        "@/bin/nvcc",
        "@/lib64",
        "@/include/",
        "~/cuda",
        "home/cuda",
    ];
    for slip in slips {
        let sandbox = sandbox.with("CUDA_HOME", slip.replace('@', &root).replace("OTHER", &other));
        assert_eq!(sandbox.release(""), "12.4", "{slip}");
        assert_eq!(
            sandbox.finding("show", "env-invalid")["fix"],
            format!("export CUDA_HOME={root}"),
            "{slip}"
        );
    }
}

#[test]
fn harmless_spellings_get_no_finding() {
    let sandbox = Sandbox::new();
    let root = sandbox.parts("12.4").tree("my cuda[13]: it's*");
    let link = sandbox.link("link", &root);
    let sandbox =
        sandbox.with("CUDA_PATH", "").with("CUDA_ROOT", link).with("CUDA_BIN_PATH", root.join("bin"));
    for value in [root.clone(), root.join(""), root.join("bin/.."), root.join("targets/x86_64-linux")] {
        let sandbox = sandbox.with("CUDA_HOME", &value);
        assert_eq!(
            (sandbox.find("nvcc"), sandbox.problems("show")),
            (root.join("bin/nvcc"), vec![]),
            "{value:?}"
        );
    }
}

#[test]
fn a_variable_that_leads_nowhere_is_passed_over() {
    let sandbox = Sandbox::new();
    let sandbox = sandbox.with("CUDA_HOME", sandbox.parts("12.4").tree("cuda"));
    for (value, reason) in [
        (sandbox.path("gone"), "does not exist"),
        (sandbox.mkdir("hollow/bin/.."), "holds no CUDA"),
        (sandbox.link("loop", "loop"), "loops"),
    ] {
        for name in ["CUDA_PATH", "CUDACXX"] {
            let sandbox = sandbox.with(name, &value);
            assert_eq!(sandbox.release(""), "12.4");
            assert_mentions(sandbox.finding("show", "env-invalid"), &[reason, &format!("unset {name}")]);
        }
    }
}

#[test]
fn variables_that_disagree_are_named_and_the_first_wins() {
    let sandbox = Sandbox::new();
    let sandbox = sandbox
        .with("CUDA_PATH", sandbox.parts("12.4").tree("a"))
        .with("CUDA_HOME", sandbox.parts("13.0").tree("b"));
    assert_eq!((sandbox.release(""), sandbox.release("--cuda 13")), ("12.4".into(), "13.0".into()));
    assert_eq!(sandbox.finding("show", "env-conflict")["fix"], "unset CUDA_HOME");
    assert_eq!(sandbox.run("show --strict").status, Some(1));
    assert_eq!(sandbox.with("CUDACXX", sandbox.path("b/bin/nvcc")).release(""), "13.0");
}

#[test]
fn versioned_variables_are_listed_when_the_plain_one_is_empty() {
    let sandbox = Sandbox::new();
    let sandbox = sandbox.with("CUDA_PATH", "").with("CUDA_PATH_V11_8", sandbox.parts("11.8").tree("v11.8"));
    assert_eq!((sandbox.release(""), sandbox.problems("show")), ("11.8".into(), vec![]));
}
