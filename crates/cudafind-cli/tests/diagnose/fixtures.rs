//! Small real programs and libraries, and applying the fixes that findings print.

use crate::support::{Outcome, Sandbox, described::Elf, problems};
use serde_json::Value;
use std::path::PathBuf;

pub const KERNEL: &str = "#include <cuda_runtime.h>\n__global__ void k(int *p) { *p = 1; }\nint main() {}\n";

/// Reports one sm_90 GPU, unless `START` does otherwise.
const DRIVER: &str = r#"
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    int cuInit(unsigned flags) { START; return getpid() == 0; }
    int cuDeviceGetCount(int *count) { *count = 1; return 0; }
    int cuDeviceGet(int *device, int index) { *device = index; return 0; }
    int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "Test GPU"); return 0; }
    int cuDeviceGetAttribute(int *value, int which, int device) { *value = which == 75 ? 9 : 0; return 0; }
"#;

impl Sandbox {
    /// Compiles C. `flags` go through a shell.
    pub fn compile(&self, output: &str, source: &str, flags: &str) -> PathBuf {
        self.write(format!("{output}.c"), source);
        self.shell(&format!("gcc -w {output}.c -o {output} -Wl,--no-as-needed {flags}")).succeeds();
        self.path(output)
    }

    /// A library whose soname is its file name.
    pub fn library(&self, path: &str, source: &str, flags: &str) -> PathBuf {
        let soname = path.rsplit('/').next().unwrap();
        self.compile(path, source, &format!("-shared -fPIC -Wl,-soname,{soname} {flags}"))
    }

    /// With a driver on the loader's path whose `cuInit` begins with the statement `start`.
    pub fn with_driver(&self, start: &str) -> Self {
        self.library("driver/libcuda.so.1", &DRIVER.replace("START", start), "");
        self.with("LD_LIBRARY_PATH", self.path("driver"))
    }

    /// A described driver library of this version in `dir`.
    pub fn driver_files(&self, dir: &str, version: &str) {
        self.write(format!("{dir}/libcuda.so.{version}"), Elf::library("libcuda.so.1").bytes());
        self.link(format!("{dir}/libcuda.so.1"), format!("libcuda.so.{version}"));
    }

    pub fn kernel_module(&self, version: &str) {
        let line = format!("NVRM version: NVIDIA UNIX x86_64 Kernel Module  {version}  Tue Oct 14 2025\n");
        self.write("proc/driver/nvidia/version", line);
    }

    /// The one warning or error of a command, which must have this code.
    #[track_caller]
    pub fn only(&self, words: &str, code: &str) -> Value {
        let document = self.json(words);
        assert_eq!(problems(&document), [code], "{:#}", document["findings"]);
        let is_it = |finding: &&Value| finding["code"] == code && finding["severity"] != "note";
        document["findings"].as_array().unwrap().iter().find(is_it).unwrap().clone()
    }

    #[track_caller]
    pub fn has_no_problems(&self, words: &str) {
        let document = self.json(words);
        assert!(problems(&document).is_empty(), "{words}: {:#}", document["findings"]);
    }

    /// Pastes the finding's fix into a shell, then runs `script` there.
    pub fn after_fix(&self, finding: &Value, script: &str) -> Outcome {
        self.shell(&format!("{}\n{script}", finding["fix"].as_str().unwrap()))
    }

    /// `script` fails with `symptom`; its log gives one finding, `code`; and that finding's fix makes it work.
    #[track_caller]
    pub fn mends(&self, script: &str, symptom: &str, code: &str) -> Value {
        let log = self.shell(script).fails();
        assert!(log.contains(symptom), "no {symptom:?} in:\n{log}");
        self.write("failure.log", log);
        let finding = self.only("doctor --log failure.log", code);
        assert!(finding["severity"] == "error" && finding.to_string().contains("log line"), "{finding:#}");
        self.after_fix(&finding, script).succeeds();
        finding
    }
}
