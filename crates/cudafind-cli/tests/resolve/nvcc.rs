//! nvcc as people really have it.

use crate::support::{Sandbox, assert_mentions};

fn with_toolkit() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.parts("12.4").tree("cuda");
    sandbox.first_on_path(sandbox.path("front/bin"))
}

#[test]
fn a_wrapper_script_is_read_through_and_never_run() {
    let bodies = [
        r#"exec @/cuda/bin/nvcc "$@""#,
        "ROOT=@/cuda\nexec ccache \"${ROOT}/bin/nvcc\" -ccbin g++ \"$@\"",
        r#"exec "$(dirname "$(readlink -f "$0")")/../../cuda/bin/nvcc" "$@""#,
        "here=`dirname $0`\n$here/../../cuda/bin/nvcc $*",
        r#"exec "${ELSEWHERE:-@/cuda}/bin/nvcc" "$@""#,
    ];
    for body in bodies {
        let sandbox = with_toolkit();
        let body = body.replace("@/", &sandbox.path("").display().to_string());
        sandbox.program("front/bin/nvcc", format!("#!/bin/sh\ntouch ran\n{body}\n"));
        assert_eq!(
            (sandbox.find("nvcc"), sandbox.problems("show")),
            (sandbox.path("cuda/bin/nvcc"), vec![]),
            "{body}"
        );
        assert_eq!(sandbox.json("list")["installs"].as_array().unwrap().len(), 1);
        assert!(!sandbox.path("ran").exists());
    }
}

#[test]
fn a_launchers_link_leads_to_the_next_nvcc() {
    let sandbox = with_toolkit();
    sandbox.link("front/bin/nvcc", "/usr/bin/ccache");
    let sandbox = sandbox.first_on_path(sandbox.path("cuda/bin")).first_on_path(sandbox.path("front/bin"));
    assert_eq!((sandbox.find("nvcc"), sandbox.problems("show")), (sandbox.path("cuda/bin/nvcc"), vec![]));
}

#[test]
fn a_variable_may_carry_a_launcher_and_arguments() {
    let sandbox = Sandbox::new();
    let nvcc = sandbox.parts("12.4").tree("my cuda").join("bin/nvcc");
    for value in ["@", "'@' -O3", "ccache \"@\" --compiler-bindir /usr/bin", "env A=1 /usr/bin/sccache '@'"] {
        let sandbox = sandbox.with("NVCC", value.replace('@', nvcc.to_str().unwrap()));
        assert_eq!((sandbox.find("nvcc"), sandbox.problems("show")), (nvcc.clone(), vec![]), "{value}");
    }
}

#[test]
fn a_link_or_a_copy_without_its_profile_is_never_the_answer() {
    for place in
        [Sandbox::link as fn(&Sandbox, &'static str, std::path::PathBuf) -> _, |sandbox, to, from| {
            sandbox.copy(from, to)
        }]
    {
        let sandbox = with_toolkit();
        let displaced = place(&sandbox, "front/bin/nvcc", sandbox.path("cuda/bin/nvcc"));
        let sandbox = sandbox.with("CUDA_PATH_V12_4", sandbox.path("cuda"));
        for sandbox in [sandbox.clone(), sandbox.with("CUDACXX", &displaced)] {
            assert_eq!(sandbox.find("nvcc"), sandbox.path("cuda/bin/nvcc"));
            assert_mentions(
                sandbox.finding("find nvcc", "nvcc-broken"),
                &["front/bin/nvcc", "profile", "warning"],
            );
        }
    }
}

#[test]
fn an_nvcc_that_cannot_reach_its_stages_is_refused() {
    for missing in ["nvvm/bin/cicc", "bin/ptxas", "bin/nvcc.profile"] {
        let sandbox = with_toolkit();
        sandbox.remove(format!("cuda/{missing}"));
        let printed = sandbox.with("CUDA_HOME", sandbox.path("cuda")).run("find nvcc").fails();
        assert_mentions(printed, &["error[nvcc-broken]", missing.rsplit('/').next().unwrap()]);
    }
}
