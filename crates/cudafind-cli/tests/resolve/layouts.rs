//! Where each layout keeps its files.

use crate::support::described::{AARCH64, Elf};
use crate::support::{Sandbox, assert_mentions};

fn roots(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.json("list");
    let root = |install: &serde_json::Value| {
        install["root"].as_str().unwrap().replace(sandbox.path("").to_str().unwrap(), "/")
    };
    listed["installs"].as_array().unwrap().iter().map(root).collect()
}

#[test]
fn an_install_is_listed_once_however_many_links_lead_to_it() {
    let sandbox = Sandbox::rooted()
        .with("CUDA_HOME", "/usr/local/cuda")
        .with("LD_LIBRARY_PATH", "/usr/local/cuda-12/lib64:/usr/local/lib")
        .first_on_path("/usr/local/cuda/bin");
    sandbox.parts("12.4").tree("usr/local/cuda-12.4");
    sandbox.link("etc/alternatives/cuda", "/usr/local/cuda-12.4");
    sandbox.link("usr/local/cuda", "/etc/alternatives/cuda");
    sandbox.link("usr/local/cuda-12", "cuda-12.4");
    sandbox.link("usr/bin/nvcc", "/usr/local/cuda/bin/nvcc");
    sandbox.link("usr/local/lib/libcudart.so.12", "../cuda/lib64/libcudart.so.12");
    assert_eq!(
        (roots(&sandbox), sandbox.problems("show")),
        (vec!["/usr/local/cuda-12.4".to_owned()], vec![])
    );
}

#[test]
fn targets_is_searched_with_or_without_the_links_to_it() {
    let sandbox = Sandbox::rooted().with("SPACK_ROOT", "/spack");
    let root = sandbox.parts("12.2").tree("spack/opt/spack/linux-rhel8-zen2/gcc-12.2.0/cuda-12.2.1-abcdefg");
    sandbox.remove(root.join("lib64"));
    sandbox.remove(root.join("include"));
    assert_eq!(sandbox.find("libcudart_static.a"), root.join("targets/x86_64-linux/lib/libcudart_static.a"));
    assert_eq!(sandbox.find("cuda_runtime_api.h"), root.join("targets/x86_64-linux/include"));
}

#[test]
fn cupti_is_found_in_either_place_for_headers_and_libraries_apart() {
    for (lib, include) in [
        ("extras/CUPTI/lib64", "extras/CUPTI/include"),
        ("extras/CUPTI/lib64", "include"),
        ("lib64", "extras/CUPTI/include"),
    ] {
        let sandbox = Sandbox::rooted();
        sandbox.parts("11.8").tree("opt/cuda");
        sandbox.parts("11.8").library(&format!("opt/cuda/{lib}"), "cupti", "11.8", "2022.3.0");
        let header = sandbox.write(format!("opt/cuda/{include}/cupti.h"), "\n");
        assert!(sandbox.find("cupti").ends_with("libcupti.so.11.8"));
        assert_eq!(
            sandbox.find("cupti.h").join("cupti.h").canonicalize().unwrap(),
            header.canonicalize().unwrap()
        );
    }
}

#[test]
fn a_hollow_root_is_part_of_the_distributions_install() {
    let sandbox = Sandbox::rooted().with("CUDA_HOME", "/usr/lib/cuda");
    sandbox.parts("10.1").headers("usr/include").runtime("usr/lib/x86_64-linux-gnu");
    let libdevice = sandbox.write("usr/lib/cuda/nvvm/libdevice/libdevice.10.bc", b"BC\xc0\xde");
    sandbox.mkdir("usr/lib/cuda/lib64");
    sandbox.link("usr/lib/x86_64-linux-gnu/libcufft.so", "libcufft.so.10");
    assert_eq!((roots(&sandbox), sandbox.problems("show")), (vec!["/usr".to_owned()], vec![]));
    assert_eq!(sandbox.find("libdevice"), libdevice);
}

#[test]
fn cuda_10_finds_cublas_in_the_systems_directories() {
    let sandbox = Sandbox::rooted();
    sandbox.parts("10.1").tree("usr/local/cuda");
    sandbox.parts("10.2").cublas("usr/lib/x86_64-linux-gnu", "usr/include");
    assert_eq!(sandbox.find("cublas.h"), sandbox.path("usr/include"));
}

#[test]
fn old_fedora_keeps_its_headers_one_level_down() {
    let sandbox = Sandbox::rooted();
    sandbox.parts("10.1").headers("usr/include/cuda").runtime("usr/lib64");
    assert_eq!(sandbox.find("cuda_runtime.h"), sandbox.path("usr/include/cuda"));
}

#[test]
fn a_stub_is_known_by_its_contents_wherever_it_is() {
    let sandbox =
        Sandbox::rooted().with("EBROOTCUDA", "/easybuild").with("LD_LIBRARY_PATH", "/easybuild/stubs/lib64");
    sandbox.parts("12.4").tree("easybuild");
    sandbox.write("easybuild/stubs/lib64/libcuda.so.1", Elf::driver_stub().bytes());
    assert_mentions(sandbox.run("find cuda").fails(), &["a stub"]);
    assert!(sandbox.json("show")["driver"].is_null());
}

#[test]
fn a_driver_is_found_wherever_it_is_mounted() {
    for dir in [
        "usr/lib/wsl/lib",
        "usr/local/nvidia/lib64",
        "run/opengl-driver/lib",
        ".singularity.d/libs",
        "usr/lib/x86_64-linux-gnu",
    ] {
        let sandbox = Sandbox::rooted();
        let driver = sandbox.write(format!("{dir}/libcuda.so.1"), Elf::library("libcuda.so.1").bytes());
        assert_eq!(sandbox.find("cuda"), driver);
    }
}

#[test]
fn a_cross_build_takes_this_machines_tools_and_the_targets_libraries() {
    for target in ["sbsa-linux", "aarch64-linux"] {
        let sandbox = Sandbox::rooted().with("CUDA_HOME", "/cuda");
        sandbox.parts("12.4").tree("cuda");
        assert_mentions(sandbox.run("show --target aarch64-linux-gnu").fails(), &["no-toolkit"]);
        sandbox
            .parts("12.4")
            .on(AARCH64)
            .headers(&format!("cuda/targets/{target}/include"))
            .runtime(&format!("cuda/targets/{target}/lib"));
        let cross = sandbox.with("CUDAFIND_TARGET", "aarch64-unknown-linux-gnu");
        assert_eq!((cross.find("nvcc"), cross.problems("show")), (sandbox.path("cuda/bin/nvcc"), vec![]));
        assert_eq!(cross.find("cudart"), sandbox.path(format!("cuda/targets/{target}/lib/libcudart.so.12")));
        assert_eq!(cross.run("find cuda --kind stub").status, Some(1));
    }
}

#[test]
fn an_arm_image_is_for_arm_alone() {
    let sandbox = Sandbox::rooted();
    sandbox.parts("12.6").on(AARCH64).tree("usr/local/cuda");
    sandbox.remove("usr/local/cuda/include");
    sandbox.parts("12.6").on(AARCH64).library("usr/lib/aarch64-linux-gnu/tegra", "cuda", "1", "1.1");
    assert_eq!(sandbox.problems("show"), ["wrong-architecture", "no-toolkit"]);
    let arm = sandbox.with("CUDAFIND_TARGET", "arm64");
    assert_eq!(arm.find("cuda.h"), sandbox.path("usr/local/cuda/targets/sbsa-linux/include"));
    assert!(arm.find("cuda").ends_with("tegra/libcuda.so.1"));
}

#[test]
fn a_toolkit_made_of_links_is_one_install() {
    for farm in ["cp -rs $PWD/real farm", "mkdir farm; ln -s $PWD/real/* farm"] {
        let sandbox = Sandbox::new();
        sandbox.parts("12.4").tree("real");
        sandbox.shell(farm).succeeds();
        let sandbox = sandbox
            .with("CUDA_HOME", sandbox.path("farm"))
            .with("LD_LIBRARY_PATH", sandbox.path("farm/lib64"))
            .first_on_path(sandbox.path("farm/bin"));
        assert_eq!((roots(&sandbox), sandbox.problems("show")), (vec!["/farm".to_owned()], vec![]), "{farm}");
    }
}

#[test]
fn libraries_for_another_major_in_the_systems_directories_are_no_fault() {
    let sandbox = Sandbox::rooted();
    sandbox.parts("11.8").headers("usr/include").runtime("usr/lib64");
    sandbox
        .parts("12.4")
        .released("usr/lib64", "cudart")
        .released("usr/lib64", "nvJitLink")
        .released("usr/lib64", "nvjpeg");
    assert_eq!((sandbox.release(""), sandbox.problems("show")), ("11.8".into(), vec![]));
    assert_eq!(sandbox.run("find nvjpeg").status, Some(1));
}
