//! `inspect` of healthy installs whose files look unfit when each is taken alone.

use crate::others::cupy;
use crate::support::described::SITE;
use crate::support::{Sandbox, assert_mentions, problems};
use crate::wheels::{FOR_12, binary, environment, fatbin, library};
use serde_json::Value;

#[track_caller]
fn without_a_fault(sandbox: &Sandbox, gpu: u32) -> Value {
    let document = sandbox.json(&format!("inspect /venv --driver 550 --gpu {gpu}"));
    assert!(problems(&document).is_empty(), "{:#}", document["findings"]);
    document
}

#[track_caller]
fn file<'a>(document: &'a Value, name: &str) -> &'a Value {
    let is_it = |file: &&Value| file["path"].as_str().unwrap().ends_with(name);
    document["files"].as_array().unwrap().iter().find(is_it).unwrap()
}

#[test]
fn vllms_kernels_for_one_gpu_are_optional() {
    let sandbox = environment();
    sandbox.torch_for_12();
    let part = |cubins| binary("libtorch_cpu.so libcudart.so.12", "", cubins);
    let files = [("vllm/_C.abi3.so", part(FOR_12)), ("vllm/_flashmla_C.abi3.so", part("90"))];
    sandbox.wheel("vllm-0.10.1", &["torch==2.7.1"], &files);
    let document = without_a_fault(&sandbox, 80);
    assert_eq!(document["packages"][1]["verdict"], "ok");
    assert_mentions(&document["packages"][1]["reason"], &["optional vllm/_flashmla_C.abi3.so"]);
}

#[test]
fn a_library_that_torch_links_and_calls_only_on_newer_gpus_is_no_fault() {
    let sandbox = environment();
    sandbox.whole_torch("2.5.1", "12.4", "9.1.0.70");
    let sparse = "libcusparseLt-f80c68d1.so.0";
    let rpath = "$ORIGIN:$ORIGIN/../../nvidia/cuda_runtime/lib";
    sandbox.write(format!("{SITE}/torch/lib/{sparse}"), binary("", "", "80 90"));
    sandbox.write(
        format!("{SITE}/torch/lib/libtorch_cuda.so"),
        binary(&format!("libcudart.so.12 {sparse}"), rpath, FOR_12),
    );
    let record = sandbox.path(format!("{SITE}/torch-2.5.1.dist-info/RECORD"));
    let listed = std::fs::read_to_string(&record).unwrap();
    sandbox.write(record, format!("{listed}torch/lib/{sparse},sha256=x,1\n"));
    let document = without_a_fault(&sandbox, 75);
    assert_eq!(document["packages"][0]["verdict"], "ok");
    assert_mentions(&file(&document, "libtorch_cuda.so")["needs"], &[sparse]);
}

#[test]
fn a_cudnn_that_was_renamed_for_a_wheel_is_the_wheels_own() {
    let sandbox = environment().with("LD_LIBRARY_PATH", format!("/{SITE}/nvidia/cublas/lib"));
    sandbox.nvidia("nvidia_cublas_cu12-12.6.4.1", "cublas", "libcublas.so.12 libcublasLt.so.12");
    let (own, cudnn) = ("libctranslate2-d3638643.so.4", "libcudnn-74a4c495.so.9.1.0");
    let (own_path, cudnn_path) = (format!("ctranslate2.libs/{own}"), format!("ctranslate2.libs/{cudnn}"));
    let files = [
        ("ctranslate2/_ext.abi3.so", binary(own, "$ORIGIN/../ctranslate2.libs", "")),
        (&own_path, binary(cudnn, "$ORIGIN", FOR_12)),
        (&cudnn_path, library(cudnn)),
    ];
    sandbox.wheel("ctranslate2-4.6.0", &[], &files);
    assert_mentions(&file(&without_a_fault(&sandbox, 86), own)["needs"], &[&cudnn_path]);
}

#[test]
fn cupy_takes_the_wheels_cublas_before_the_systems() {
    let sandbox = environment().with("LD_LIBRARY_PATH", "/opt/lib");
    cupy(&sandbox, 12, FOR_12);
    sandbox.nvidia("nvidia_cuda_nvrtc_cu12-12.6.77", "cuda_nvrtc", "libnvrtc.so.12");
    sandbox.nvidia("nvidia_cublas_cu12-12.6.4.1", "cublas", "libcublas.so.12");
    sandbox.write("opt/lib/libcublas.so.12", library("libcublas.so.12"));
    let needs = file(&without_a_fault(&sandbox, 86), "thrust.abi3.so")["needs"].to_string();
    assert!(needs.contains("nvidia/cublas/lib/libcublas.so.12") && !needs.contains("opt/lib"), "{needs}");
}

#[test]
fn a_file_of_gpu_code_in_a_package_is_one_of_its_optional_parts() {
    let sandbox = environment();
    let files = [("frames/_core.so", binary("", "", FOR_12)), ("frames/udf/shim.fatbin", fatbin("90"))];
    sandbox.wheel("frames-1.0", &[], &files);
    assert_mentions(&without_a_fault(&sandbox, 80)["packages"][0]["reason"], &["optional udf/shim.fatbin"]);
}
