//! Installs made of tiny files that say what the real ones say, for tests that need no CUDA.

use super::Sandbox;
use std::path::PathBuf;

pub const X86_64: u16 = 62;
pub const AARCH64: u16 = 183;

/// An ELF file with constants and a dynamic section, and no code.
#[derive(Clone, Default)]
pub struct Elf {
    pub machine: u16,
    pub constants: String,
    pub soname: String,
    pub needed: Vec<String>,
}

impl Elf {
    pub fn saying(constants: &str) -> Self {
        Self { machine: X86_64, constants: constants.to_owned(), ..Self::default() }
    }

    pub fn of_release(release: &str) -> Self {
        Self::saying(&format!("Cuda compilation tools, release {release}, V{release}.1"))
    }

    pub fn library(soname: &str) -> Self {
        Self { soname: soname.to_owned(), needed: vec!["libc.so.6".to_owned()], ..Self::saying("") }
    }

    pub fn driver_stub() -> Self {
        Self { needed: Vec::new(), ..Self::library("libcuda.so.1") }
    }

    pub fn on(self, machine: u16) -> Self {
        Self { machine, ..self }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let words = |fields: &[(u64, usize)]| {
            fields.iter().flat_map(|&(value, size)| value.to_le_bytes()[..size].to_vec()).collect::<Vec<u8>>()
        };
        let strings_at = 64 + 2 * 56;
        let (mut strings, mut dynamic) = (b"\0.rodata\0".to_vec(), words(&[(5, 8), (strings_at, 8)]));
        let soname = Some((14, &self.soname)).filter(|_| !self.soname.is_empty());
        for (tag, name) in self.needed.iter().map(|name| (1, name)).chain(soname) {
            dynamic.extend(words(&[(tag, 8), (strings.len() as u64, 8)]));
            strings.extend(name.bytes().chain([0]));
        }
        let constants = [self.constants.as_bytes(), b"\0"].concat();
        let dynamic_at = strings_at + strings.len() as u64;
        let constants_at = dynamic_at + dynamic.len() as u64;
        let sections_at = constants_at + constants.len() as u64;
        let segment = |kind, at, size| {
            words(&[(kind, 4), (4, 4), (at, 8), (at, 8), (at, 8), (size, 8), (size, 8), (1, 8)])
        };
        let section = |name, at, size: usize| {
            words(&[(name, 4), (1, 4), (0, 8), (0, 8), (at, 8), (size as u64, 8), (0, 8), (1, 8), (0, 8)])
        };
        [
            b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec(),
            words(&[(3, 2), (self.machine.into(), 2), (1, 4), (0, 8), (64, 8), (sections_at, 8), (0, 4)]),
            words(&[(64, 2), (56, 2), (2, 2), (64, 2), (2, 2), (0, 2)]),
            segment(1, 0, sections_at),
            segment(2, dynamic_at, dynamic.len() as u64),
            strings.clone(),
            dynamic,
            constants.clone(),
            section(0, strings_at, strings.len()),
            section(1, constants_at, constants.len()),
        ]
        .concat()
    }

    pub fn archive(&self) -> Vec<u8> {
        let object = self.bytes();
        [format!("!<arch>\n{:<48}{:<10}`\n", "object.o/", object.len()).into_bytes(), object].concat()
    }
}

/// Writes the parts of one release for one processor.
pub struct Parts<'a> {
    sandbox: &'a Sandbox,
    release: &'a str,
    major: u32,
    machine: u16,
}

const PROFILE: &str =
    "TOP = $(_HERE_)/..\nNVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice\nPATH += $(TOP)/nvvm/bin:$(_HERE_):\n";

impl Parts<'_> {
    pub fn on(self, machine: u16) -> Self {
        Self { machine, ..self }
    }

    pub fn tool(&self, path: &str) -> &Self {
        self.sandbox.program(path, Elf::of_release(self.release).on(self.machine).bytes());
        self
    }

    /// `bin` and `nvvm` under `root`.
    pub fn compiler(&self, root: &str) -> &Self {
        for tool in ["bin/nvcc", "bin/ptxas", "bin/nvlink", "bin/fatbinary", "bin/cudafe++", "nvvm/bin/cicc"]
        {
            self.tool(&format!("{root}/{tool}"));
        }
        self.sandbox.write(format!("{root}/bin/nvcc.profile"), PROFILE);
        self.sandbox.write(format!("{root}/nvvm/libdevice/libdevice.10.bc"), b"BC\xc0\xde");
        self
    }

    pub fn headers(&self, dir: &str) -> &Self {
        let code = self.major * 1000 + self.release.split('.').nth(1).unwrap().parse::<u32>().unwrap() * 10;
        self.sandbox.write(format!("{dir}/cuda_runtime_api.h"), format!("#define CUDART_VERSION {code}\n"));
        self.sandbox.write(format!("{dir}/cuda.h"), format!("#define CUDA_VERSION {code}\n"));
        let cccl = if self.major >= 13 { "cccl/cuda/std/version" } else { "cuda/std/version" };
        for header in ["cuda_runtime.h", "crt/host_config.h", cccl] {
            self.sandbox.write(format!("{dir}/{header}"), "\n");
        }
        self
    }

    /// The file named by its whole version, with links for its soname and for the linker.
    pub fn library(&self, dir: &str, stem: &str, soname: &str, version: &str) -> &Self {
        let (soname, file) = (format!("lib{stem}.so.{soname}"), format!("lib{stem}.so.{version}"));
        let constants = if ["nvrtc", "nvJitLink"].contains(&stem) {
            Elf::of_release(self.release).constants
        } else {
            String::new()
        };
        self.sandbox.link(format!("{dir}/lib{stem}.so"), &soname);
        self.sandbox.link(format!("{dir}/{soname}"), &file);
        self.sandbox.write(
            format!("{dir}/{file}"),
            Elf { constants, ..Elf::library(&soname) }.on(self.machine).bytes(),
        );
        self
    }

    /// A library that is numbered after the release.
    pub fn released(&self, dir: &str, stem: &str) -> &Self {
        let soname = if stem == "nvrtc-builtins" { self.release.to_owned() } else { self.major.to_string() };
        self.library(dir, stem, &soname, &format!("{}.1", self.release))
    }

    pub fn runtime(&self, dir: &str) -> &Self {
        for archive in ["libcudart_static.a", "libcudadevrt.a"] {
            self.sandbox.write(format!("{dir}/{archive}"), Elf::saying("").on(self.machine).archive());
        }
        self.released(dir, "cudart")
    }

    pub fn cublas(&self, lib: &str, include: &str) -> &Self {
        self.sandbox.write(format!("{include}/cublas.h"), "\n");
        self.sandbox
            .write(format!("{include}/cublas_api.h"), format!("#define CUBLAS_VER_MAJOR {}\n", self.major));
        self.released(lib, "cublas").released(lib, "cublasLt")
    }

    /// The whole of NVIDIA's tree, with no math libraries.
    pub fn tree(&self, root: &str) -> PathBuf {
        let target = if self.machine == AARCH64 { "targets/sbsa-linux" } else { "targets/x86_64-linux" };
        let lib = format!("{root}/{target}/lib");
        self.compiler(root).headers(&format!("{root}/{target}/include")).runtime(&lib);
        self.sandbox.write(format!("{lib}/stubs/libcuda.so"), Elf::driver_stub().on(self.machine).bytes());
        self.sandbox.link(format!("{root}/include"), format!("{target}/include"));
        self.sandbox.link(format!("{root}/lib64"), format!("{target}/lib"));
        self.sandbox.path(root)
    }

    /// The runtime's wheel in `site`, and from CUDA 13 the compiler's too.
    pub fn wheels(&self, site: &str) -> &Self {
        if self.major >= 13 {
            let root = format!("{site}/nvidia/cu{}", self.major);
            return self.compiler(&root).headers(&format!("{root}/include")).runtime(&format!("{root}/lib"));
        }
        self.headers(&format!("{site}/nvidia/cuda_runtime/include"))
            .released(&format!("{site}/nvidia/cuda_runtime/lib"), "cudart")
    }
}

/// Where [`Sandbox::venv`] keeps its packages.
pub const SITE: &str = "venv/lib/python3.12/site-packages";

impl Sandbox {
    pub fn parts<'a>(&'a self, release: &'a str) -> Parts<'a> {
        Parts {
            sandbox: self,
            release,
            major: release.split('.').next().unwrap().parse().unwrap(),
            machine: X86_64,
        }
    }

    /// With an empty virtual environment active.
    pub fn venv(&self) -> Self {
        self.mkdir(SITE);
        self.write("venv/pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = false\n");
        self.with("VIRTUAL_ENV", self.path("venv"))
    }

    pub fn torch(&self, cuda: &str) {
        self.write(
            format!("{SITE}/torch/version.py"),
            format!("__version__ = '2.9.0'\ncuda: Optional[str] = '{cuda}'\n"),
        );
    }
}
