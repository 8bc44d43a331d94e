//! A build that brings its own cuDNN or NCCL runs with that one.

use crate::support::{Sandbox, assert_mentions, real};
use crate::{in_clean_shell, seen_by, two_toolkits, with_mock};

/// The NCCL that a program gets if it is linked by `command`.
#[track_caller]
fn first_nccl(sandbox: &Sandbox, command: &str) -> String {
    let recorded = seen_by(sandbox, command, "LD_RUN_PATH");
    let dir = recorded.split(':').find(|dir| sandbox.path(dir).join("libnccl.so.2").exists()).unwrap();
    dir.strip_prefix(sandbox.path("").to_str().unwrap()).unwrap().trim_start_matches('/').to_owned()
}

#[test]
fn a_copy_that_the_build_names_replaces_the_toolkits() {
    let sandbox = two_toolkits();
    for dir in ["new/lib64", "my libs/lib", "src/vendor/lib"] {
        sandbox.parts("13.0").library(dir, "nccl", "2", "2.27.3");
    }
    let toolkits = first_nccl(&sandbox, "make");
    assert!(toolkits.starts_with("new/"), "{toolkits}");
    for command in ["cmake -DNCCL_ROOT=src/vendor", "make LIBS=-Lsrc/vendor/lib"] {
        assert_eq!(first_nccl(&sandbox, command), "src/vendor/lib", "{command}");
    }
    assert_eq!(first_nccl(&sandbox.with("LDFLAGS", "-Wl,-rpath,src/vendor/lib"), "make"), "src/vendor/lib");
    let spaced =
        with_mock(&sandbox, "make", "LD_RUN_PATH").run_args(["run", "--", "make", "NCCL_HOME=my libs"]);
    assert_mentions(spaced.succeeds(), &["my libs/lib"]);
    assert_eq!(first_nccl(&sandbox, "cmake -DOTHER_ROOT=src/vendor"), toolkits);
    let given = seen_by(&sandbox, "cmake", "NCCL_HOME");
    sandbox.write("b/CMakeCache.txt", format!("NCCL_LIBRARY:FILEPATH={given}/lib/libnccl.so\n"));
    assert_eq!(first_nccl(&sandbox, "ninja -C b"), toolkits);

    sandbox.write("src/Makefile", "# NCCL := $(CURDIR)/vendor\r\n");
    assert_eq!(first_nccl(&sandbox, "make -C src"), toolkits);
    sandbox.write("src/Makefile", "NCCL := $(CURDIR)/vendor\r\n");
    assert_eq!(first_nccl(&sandbox, "make -C src"), "src/vendor/lib");
}

#[test]
#[ignore = "needs real installs: run scripts/test"]
fn a_cmake_project_runs_with_the_nccl_in_its_source_tree() {
    let sandbox = Sandbox::new().with_tools().in_venv(real::install("wheels-cu12"));
    let sandbox = sandbox.with("CUDA_HOME", real::install("conda-12.4"));
    sandbox.write("own.c", "int ncclGetVersion(int *version) { *version = 7; return 0; }\n");
    sandbox.write(
        "src/main.c",
        "#include <stdio.h>\nint ncclGetVersion(int *);\n\
         int main(void) { int version; ncclGetVersion(&version); printf(\"NCCL %d.\", version); }\n",
    );
    sandbox.write(
        "src/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_executable(main main.c)\n\
         target_link_libraries(main ${CMAKE_SOURCE_DIR}/vendor/libnccl.so.2)\n",
    );
    let script = "mkdir src/vendor; gcc -shared own.c -Wl,-soname,libnccl.so.2 -o src/vendor/libnccl.so.2
        cudafind run -- gcc src/main.c -lnccl -o toolkits
        cudafind run -- cmake -G Ninja -S src -B b; cudafind run -- ninja -C b; cudafind run -- b/main";
    assert_mentions(sandbox.shell(script).succeeds(), &["NCCL 7."]);
    assert_eq!(in_clean_shell(&sandbox, "b/main; ./toolkits").succeeds(), "NCCL 7.NCCL 22602.");
}
