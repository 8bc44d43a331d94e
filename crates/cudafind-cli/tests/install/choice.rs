//! Which release and which packages are asked for.

use crate::support::described::SITE;
use crate::support::{Outcome, Sandbox, assert_mentions};

#[test]
fn the_default_is_the_newest_release_that_the_machine_allows() {
    let sandbox = Sandbox::new();
    assert!(sandbox.asked_for("install").ends_with("nvjitlink,nvml,profiler]>=13.0"));
    assert!(sandbox.asked_for("install --driver 590.44.01").ends_with("]>=13.0,<13.2"));
    assert_mentions(
        sandbox.asked_for("install --driver 550.54.14"),
        &["micromamba create", "cuda-version>=12.0,<12.5"],
    );
    assert_mentions(
        sandbox.asked_for("install --driver 580.65.06 --gpu 6.1"),
        &["cuda-version>=12.0,<12.10"],
    );
    assert_mentions(
        sandbox.asked_for("install 13 --with cublas,cudnn"),
        &["cublas]>=13.0,<14.0 nvidia-cudnn-cu13"],
    );
    assert_mentions(sandbox.asked_for("install --gpu 10.7"), &["]>=13.4"]);
    assert_mentions(sandbox.refusal("install 11.8"), &["older than 12.0"]);
}

#[test]
fn pytorchs_own_minor_is_the_newest_that_is_taken() {
    for (torch, driver, range) in [
        ("12.6", "580.65.06", ">=12.0,<12.7 "),
        ("12.8", "550.54.14", ">=12.0,<12.9 "),
        ("13.2", "615.10", ">=13.0,<13.3"),
    ] {
        let sandbox = Sandbox::new().venv();
        sandbox.torch(torch);
        assert_mentions(sandbox.asked_for(&format!("run --install --driver {driver} -- true")), &[range]);
    }
}

#[test]
fn jax_and_cupy_are_followed_up_to_the_runtime_that_they_load() {
    for record in ["jax_cuda12_plugin-0.6.2", "cupy_cuda12x-13.4.1"] {
        let sandbox = Sandbox::new().venv();
        sandbox.mkdir(format!("{SITE}/{record}.dist-info"));
        assert_mentions(sandbox.asked_for("install"), &["cuda-version>=12.0,<12.10"]);
        sandbox.parts("12.6").wheels(SITE);
        assert_mentions(sandbox.asked_for("install"), &["cuda-version>=12.0,<12.7"]);
    }
}

#[test]
fn a_toolkit_that_nobody_named_gives_way_to_one_that_suits() {
    let sandbox = Sandbox::new().venv();
    let toolkit = sandbox.parts("13.1").tree("cuda");
    sandbox.link("only/uv+micromamba/nvcc", toolkit.join("bin/nvcc"));
    assert_mentions(sandbox.asked_for("show --install --driver 550.54.14"), &["cuda-version>=12.0,<12.5"]);
    sandbox.torch("13.0");
    assert_mentions(sandbox.asked_for("show --install"), &["]>=13.0,<13.1"]);
    for named in [sandbox.with("CUDA_HOME", &toolkit), sandbox.with("CUDAFIND_CUDA", "13.1")] {
        assert_eq!(named.with_only("uv micromamba", "#!/bin/sh\nexit 1").release("--install"), "13.1");
    }
}

#[test]
fn each_name_comes_from_a_source_that_has_it() {
    let sandbox = Sandbox::new();
    for (words, asked) in [
        ("13.0 --with nvptxcompiler", "nvptxcompiler]"),
        ("13.1 --with cuobjdump", "<13.2 nvidia-cuda-cuobjdump>=13.1,<14"),
        ("13.2 --with cuobjdump", "cuobjdump]>=13.2,<13.3"),
        ("13.0 --with nvml", ",nvml,"),
        ("13.1 --with nvprune,cublas", "libcublas-dev cuda-nvprune"),
        ("13.1 --with cuda-gdb,ncu", "cuda-gdb nsight-compute"),
        ("13.0 --with libcublas_static.a", "libcublas-dev libcublas-static"),
        ("13.0 --with cufilt_static", "cuda-cuxxfilt"),
        ("12.4 --with cudss", "libcudss-dev"),
        ("--with nvprof", "cuda-version>=12.0,<12.10"),
    ] {
        assert_mentions(sandbox.asked_for(&format!("install {words}")), &[asked]);
    }
}

#[test]
fn what_no_source_has_is_refused_before_any_download() {
    let sandbox = Sandbox::new();
    for (words, reason) in [
        ("--with nsys", "nsys cannot be installed with any release"),
        ("13 --with tensorrt", "pip install tensorrt-cu13-libs"),
        ("12.4 --with cusolvermp", "pip install nvidia-cusolvermp-cu12"),
        ("13.0 --with nvprof", "use nsys or ncu"),
        ("12.2 --with nvfatbin", "a later release"),
        ("--with cudnn_ops_infer", "no longer have it"),
        ("--with cudnn_static", "cudnn_static cannot"),
        ("--with nvcudla", "comes with the driver"),
        ("13.0 --with cublas_static,cublasmp", "one at a time"),
    ] {
        assert_mentions(sandbox.refusal(&format!("install {words}")), &[reason]);
    }
}

#[test]
fn all_is_every_library_and_build_tool_of_the_toolkit() {
    let sandbox = Sandbox::new();
    let wheels = sandbox.asked_for("install 13.2 --with all");
    assert_mentions(
        &wheels,
        &["cublas,cufft,cufile,cuobjdump,cupti,curand,cusolver,cusparse", "npp", "nvml", "profiler"],
    );
    let conda = sandbox.asked_for("install 12.4 --with ALL,cudnn");
    assert_mentions(
        &conda,
        &["libcusolver-dev", "cuda-nvml-dev", "cuda-nvtx-dev", "cuda-profiler-api", "cuda-nvprune", " cudnn"],
    );
    assert!(!wheels.contains("cudnn") && !conda.contains("nsight"));
}

#[test]
fn the_fix_for_a_missing_archive_installs_from_a_source_that_has_it() {
    let sandbox = Sandbox::new().venv();
    sandbox.parts("13.0").wheels(SITE);
    let following = |name: &str| {
        let finding = sandbox.finding(&format!("find {name}"), "missing-component");
        sandbox.asked_for(finding["fix"].as_str().unwrap().strip_prefix("cudafind ").unwrap())
    };
    assert_mentions(following("libcublas_static.a"), &["cuda-version=13.0", "libcublas-static"]);
    assert_mentions(following("libcufilt.a"), &["cuda-version=13.0", "cuda-cuxxfilt"]);
}

#[test]
fn nothing_is_installed_unasked_or_needlessly() {
    let sandbox = Sandbox::new();
    assert_mentions(sandbox.refusal("run -- true"), &["fix: cudafind install"]);
    let named = sandbox.with("CUDA_HOME", sandbox.parts("13.0").tree("cuda"));
    assert_eq!(named.with_only("uv", "#!/bin/sh\nexit 1").release("--install"), "13.0");
}

#[test]
fn with_no_conda_cuda_12_comes_through_uv_or_pip() {
    let sandbox = Sandbox::new();
    assert_mentions(
        sandbox.asked_of("uv", "install 12.4"),
        &["uv run", "--with py-rattler", "cuda-version=12.4"],
    );
    assert_mentions(
        sandbox.asked_of("python3", "install 12.4"),
        &["python3 -I -m pip install", "py-rattler"],
    );
    let outcome = sandbox.with_only("", "").run("install 12.4");
    assert_mentions(outcome.fails(), &["needs uv, Python with pip, micromamba"]);
}

/// Installs with a micromamba that has only 12.4, copies that to its prefix, `$2`, and then runs `afterwards`.
fn install_described(sandbox: &Sandbox, words: &str, afterwards: &str) -> Outcome {
    sandbox.parts("12.4").tree("complete");
    let script = format!(
        r#"#!/bin/sh
        case "$*" in
        *--dry-run*) echo '{{"actions": {{"LINK": [{{"name": "cuda-version", "version": "12.4"}}]}}}}'; exit ;;
        *cuda-version=12.4*) ;;
        *) exit 1 ;;
        esac
        while [ "$1" != --prefix ]; do shift; done
        cp -a complete "$2"; {afterwards}"#
    );
    sandbox.program("managers/micromamba", script);
    sandbox.first_on_path(sandbox.path("managers")).run(words)
}

#[test]
fn a_release_that_the_channel_lacks_gives_way_to_the_one_before() {
    let sandbox = Sandbox::new();
    let installed = install_described(&sandbox, "install --driver 555.42.02", "").succeeds();
    assert!(installed.ends_with("/12.4\n"), "{installed}");
}

#[test]
fn an_install_that_another_user_can_change_is_passed_over() {
    let sandbox = Sandbox::new();
    install_described(&sandbox, "install 12.4", r#"chmod -R g+w "$2""#).succeeds();
    assert_eq!(sandbox.problems("show"), [""; 0]);
    for dir in ["cudafind", "cudafind/toolkits"] {
        sandbox.shell(&format!("chmod o+w home/.local/share/{dir}")).succeeds();
        assert_eq!(sandbox.problems("show"), ["damaged-file", "no-toolkit"]);
        sandbox.write("snapshot", sandbox.run("snapshot").succeeds());
        let finding = sandbox.finding("show", "damaged-file");
        assert_mentions(&finding, &["another user can write"]);
        sandbox.shell(&format!("{}\ncudafind --strict", finding["fix"].as_str().unwrap())).succeeds();
        assert_eq!(sandbox.problems("show --replay snapshot"), ["damaged-file", "no-toolkit"]);
    }
}

#[test]
fn an_interrupted_install_is_never_found() {
    let sandbox = Sandbox::new();
    let interrupt =
        r#"mkdir -p "$2/conda-meta" ~/.conda; echo "$2" >~/.conda/environments.txt; kill -KILL $PPID"#;
    assert_eq!(install_described(&sandbox, "install 12.4", interrupt).status, None);
    assert_eq!(sandbox.problems("show"), ["no-toolkit"]);
}

#[test]
fn a_build_gets_the_libraries_that_it_needs() {
    let sandbox = Sandbox::new();
    let has = |words: &str, extra: &str| {
        let asked = sandbox.asked_for(&format!("run --install {words}"));
        asked.split(['[', ',', ']']).any(|word| word == extra)
    };
    assert!(has("-- nvcc a.cu", "nvml") && has("-- nvcc a.cu", "profiler") && !has("-- nvcc a.cu", "cublas"));
    assert!(has("-- nvcc a.cu -lcublas -lcuda -lm -lcudnn", "cublas") && !has("-- nvcc -lcublas", "cufft"));
    sandbox.write("Makefile", "# -lcusparse\nLIBS=-lcufft\nall:\n\tnvcc a.cu $(LIBS) -lcurand\n");
    assert!(has("-- make", "cufft") && has("-- make", "curand") && !has("-- make", "cusparse"));
    assert!(has("-- pip install package", "cusolver"));
    assert!(!has("--require cublas -- pip install package", "cusolver"));
}
