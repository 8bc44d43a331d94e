//! The order in which installs count, and what makes a later one win.

use crate::support::described::SITE;
use crate::support::{Sandbox, assert_mentions};

#[test]
fn each_source_counts_in_its_turn() {
    let sandbox = Sandbox::rooted()
        .venv()
        .with("CUDA_HOME", "/by-home")
        .with("NVCC", "/by-nvcc/bin/nvcc")
        .with("CONDA_PREFIX", "/conda")
        .first_on_path("/on-path/bin");
    let trees = [
        ("12.0", "named"),
        ("12.1", "by-nvcc"),
        ("12.2", "by-home"),
        ("12.3", "conda"),
        ("12.4", "on-path"),
        ("12.5", "usr/local/cuda"),
        ("12.6", "usr/local/cuda-12.6"),
        ("12.9", "opt/cuda-12.9"),
    ];
    for (release, root) in trees {
        sandbox.parts(release).tree(root);
    }
    sandbox.mkdir("conda/conda-meta");
    sandbox.parts("13.0").wheels(SITE);
    assert_eq!(sandbox.release("--toolkit /named"), "12.0");
    for (release, gone) in [
        ("12.1", "by-nvcc"),
        ("12.2", "by-home"),
        ("13.0", "venv"),
        ("12.3", "conda"),
        ("12.4", "on-path"),
        ("12.5", "usr/local/cuda"),
        ("12.9", "opt"),
        ("12.6", "usr"),
    ] {
        assert_eq!(sandbox.release(""), release);
        sandbox.remove(gone);
    }
    assert_mentions(sandbox.run("show").fails(), &["no-toolkit", "looked in", "cudafind install"]);
}

fn three_toolkits() -> Sandbox {
    let sandbox = Sandbox::rooted().venv();
    for release in ["11.8", "12.4", "13.1"] {
        sandbox.parts(release).tree(&format!("usr/local/cuda-{release}"));
    }
    sandbox
}

#[test]
fn the_machine_decides_among_installs_that_nobody_named() {
    let sandbox = three_toolkits();
    let expected = [
        ("", "13.1"),
        ("--driver 550.54.14", "12.4"),
        ("--driver 535", "11.8"),
        ("--driver 580.65.06", "12.4"),
        ("--gpu 6.1", "12.4"),
        ("--gpu sm_35,70", "11.8"),
        ("--cuda <13", "12.4"),
    ];
    for (options, release) in expected {
        assert_eq!(sandbox.release(options), release, "{options}");
    }
    assert_mentions(sandbox.run("show --gpu 61").succeeds(), &["passed over", "does not support sm_61"]);
    sandbox.torch("11.8");
    assert_eq!(sandbox.release(""), "11.8");
}

#[test]
fn the_users_word_stands_and_gets_a_finding() {
    let sandbox = three_toolkits().with("CUDA_HOME", "/usr/local/cuda-13.1");
    for (options, code) in [
        ("--driver 550.54.14", "driver-too-old"),
        ("--driver 580.65.06", "ptx-too-new"),
        ("--gpu 61", "gpu-unsupported"),
    ] {
        assert_eq!(
            (sandbox.release(options), sandbox.problems(&format!("show {options}"))),
            ("13.1".into(), vec![code.to_owned()])
        );
    }
    sandbox.torch("12.4");
    assert_mentions(sandbox.finding("show", "version-skew"), &["PyTorch"]);
    assert_eq!(sandbox.run("show --toolkit /usr/local/cuda-12.4 --cuda 13").status, Some(1));
    assert_eq!(sandbox.run("show --toolkit /venv").status, Some(1));
}

#[test]
fn building_prefers_a_compiler_and_running_the_interpreters_packages() {
    let sandbox = three_toolkits();
    sandbox.parts("12.6").wheels(SITE);
    assert_eq!((sandbox.release(""), sandbox.release("--for run")), ("13.1".into(), "12.6".into()));
    assert_eq!(sandbox.run("find nvcc --for run").status, Some(1));

    sandbox.remove(SITE);
    let sandbox = sandbox
        .with("CUDA_HOME", "/usr/local/cuda-13.1")
        .with("LD_LIBRARY_PATH", "/usr/local/cuda-11.8/lib64/stubs:/usr/local/cuda-12.4/lib64");
    assert_eq!(
        sandbox.find("cudadevrt --for run"),
        sandbox.path("usr/local/cuda-12.4/targets/x86_64-linux/lib/libcudadevrt.a")
    );
}

#[test]
fn a_requirement_passes_over_toolkits_that_lack_it() {
    let sandbox = three_toolkits();
    sandbox.parts("12.4").cublas("usr/local/cuda-12.4/lib64", "usr/local/cuda-12.4/include");
    assert_eq!(sandbox.release("--require CUBLAS,libcudart_static.a"), "12.4");
    assert_mentions(
        sandbox.run("show --require cufft").fails(),
        &["no-toolkit", "has no cufft", "--with cufft"],
    );
    assert_mentions(sandbox.run("--require cufft show --require cublas").fails(), &["with cufft, cublas"]);
}

#[test]
fn a_release_too_old_to_install_gets_another_fix() {
    let sandbox = Sandbox::rooted();
    for (spec, fix) in
        [("11.8", "cuda-toolkit-archive"), ("<12", "cuda-toolkit-archive"), (">11", "cudafind install '>11'")]
    {
        assert_mentions(sandbox.run(&format!("show --cuda {spec}")).fails(), &[fix]);
    }
}

#[test]
fn packages_are_found_wherever_python_would_find_them() {
    let places = [
        "home/.local/lib/python3.12/site-packages",
        "usr/lib/python3/dist-packages",
        "usr/local/lib/python3.12/dist-packages",
        "on/python/path",
    ];
    for site in places {
        let sandbox = Sandbox::rooted().with("PYTHONPATH", "/nowhere:/on/python/path");
        sandbox.parts("13.0").wheels(site).tool("usr/bin/python3.12");
        sandbox.parts("13.1").wheels("home/.local/lib/python3.9/site-packages");
        sandbox.link("usr/bin/python3", "python3.12");
        assert_eq!(sandbox.release(""), "13.0", "{site}");
        sandbox.parts("12.4").tree("usr/local/cuda");
        assert_eq!((sandbox.release(""), sandbox.release("--for run")), ("12.4".into(), "13.0".into()));
    }
}

#[test]
fn an_interpreter_can_be_named() {
    let sandbox = three_toolkits().without("VIRTUAL_ENV");
    sandbox.parts("13.0").wheels(SITE).tool("usr/bin/python3.12");
    sandbox.link("venv/bin/python", "/usr/bin/python3.12");
    for python in ["/venv", "/venv/bin/python", &format!("/{SITE}")] {
        assert_eq!(sandbox.release(&format!("--python {python}")), "13.0", "{python}");
    }
    assert_eq!(sandbox.run("show --python /nowhere").status, Some(2));
}

#[test]
fn condas_base_counts_only_after_the_systems_default() {
    let sandbox = Sandbox::rooted().with("CONDA_PREFIX", "/base").with("CONDA_DEFAULT_ENV", "base");
    sandbox.parts("13.1").tree("base");
    sandbox.mkdir("base/conda-meta");
    sandbox.parts("12.4").tree("opt/cuda");
    assert_eq!(
        (sandbox.release(""), sandbox.with("CONDA_DEFAULT_ENV", "work").release("")),
        ("12.4".into(), "13.1".into())
    );
}
