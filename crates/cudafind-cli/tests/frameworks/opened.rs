//! Packages without a row that open CUDA's libraries by name.

use crate::support::described::SITE;
use crate::wheels::{FOR_12, binary, environment, fatbin, library, with_sections};

#[test]
fn a_wheel_that_is_required_is_taken_to_be_opened() {
    let sandbox = environment();
    let files = [("solver/_core.so", binary("", "", FOR_12))];
    sandbox.wheel("solver-1.0", &["nvidia-cusparse-cu12>=12.3"], &files);
    sandbox.doctor(550, 86).is(&["library-missing"], &["install nvidia-cusparse-cu12>=12.3"]);
    sandbox.write("opt/lib/libcusparse.so.12", library("libcusparse.so.12"));
    sandbox.with("LD_LIBRARY_PATH", "/opt/lib").doctor(550, 86).is_healthy(&["solver ok"]);
}

#[test]
fn a_build_for_the_gpu_needs_the_one_cublas_that_it_names() {
    let with = |package: &str, names: &str| {
        let sections = [
            (".dynsym", [1 | 0x12 << 32, 0, 0].map(u64::to_le_bytes).concat()),
            (".dynstr", b"\0dlopen\0".to_vec()),
            (".rodata", names.into()),
            (".nv_fatbin", fatbin(FOR_12)),
        ];
        let sandbox = environment();
        sandbox.wheel(package, &[], &[("solver/_core.so", with_sections(binary("", "", ""), &sections))]);
        sandbox.doctor(550, 86)
    };
    let plan = ["install nvidia-cublas-cu12", "export LD_LIBRARY_PATH=nvidia/cublas/lib"];
    with("solver_gpu-1.0", "libcublas.so.12\0libnccl.so.2\0").is(&["library-missing"], &plan);
    with("solver_gpu-1.0", "libcublas.so.12\0libcublas.so.13\0").is_healthy(&["solver-gpu ok"]);
    with("solver-1.0", "libcublas.so.12\0").is_healthy(&["solver ok"]);
}

#[test]
fn paddle_gets_the_names_without_a_version_that_it_opens() {
    let sandbox = environment();
    let files = [("paddle/libs/libphi.so", binary("libcudart.so.11.0", "$ORIGIN", FOR_12))];
    sandbox.wheel("paddlepaddle_gpu-2.6.2", &[], &files);
    sandbox.write(format!("{SITE}/paddle/libs/libcudart.so.11.0"), library("libcudart.so.11.0"));
    sandbox.write("usr/local/cuda/lib64/libcublas.so", library("libcublas.so.11"));
    let plan = [
        "install nvidia-cudnn-cu11==8.*",
        "ln -sf libcudnn.so.8 nvidia/cudnn/lib/libcudnn.so",
        "export LD_LIBRARY_PATH=nvidia/cudnn/lib",
    ];
    sandbox.doctor(550, 86).is(&["library-missing"], &plan);
    sandbox.write("usr/local/cuda/lib64/libcudnn.so", library("libcudnn.so.8"));
    sandbox.doctor(550, 86).is_healthy(&["paddlepaddle-gpu ok"]);
}
