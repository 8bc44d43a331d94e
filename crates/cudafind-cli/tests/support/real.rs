//! The real installs and tools that `scripts/fetch-installs` and `scripts/install-tools` put in the cache.

use super::Sandbox;
use std::path::{Path, PathBuf};

/// An entry of the cache. A test never passes for want of one.
#[track_caller]
pub fn install(name: &str) -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let user_cache =
        || variable("XDG_CACHE_HOME").unwrap_or_else(|| variable("HOME").unwrap().join(".cache"));
    let cache = variable("CUDAFIND_TEST_CACHE").unwrap_or_else(|| user_cache().join("cudafind-tests"));
    assert!(
        cache.join(format!("{name}.done")).exists(),
        "{name} is not in {}: run scripts/test",
        cache.display()
    );
    cache.join(name).canonicalize().unwrap()
}

/// The site-packages of a cached environment.
pub fn site(name: &str) -> PathBuf {
    install(name).join("lib").read_dir().unwrap().next().unwrap().unwrap().path().join("site-packages")
}

pub fn cu13(name: &str) -> PathBuf {
    site(name).join("nvidia/cu13")
}

impl Sandbox {
    /// As after `source bin/activate`.
    pub fn in_venv(&self, venv: impl AsRef<Path>) -> Self {
        self.with("VIRTUAL_ENV", venv.as_ref()).first_on_path(venv.as_ref().join("bin"))
    }

    /// As after `conda activate`, with the environment's own activation scripts.
    pub fn in_conda(&self, prefix: impl AsRef<Path>) -> Self {
        let mut sandbox =
            self.with("CONDA_PREFIX", prefix.as_ref()).first_on_path(prefix.as_ref().join("bin"));
        let activate =
            r#"for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script" >&2; done; env -0"#;
        let listed = super::Outcome::of(sandbox.command("/bin/bash").args(["-c", activate])).succeeds();
        sandbox.variables.extend(
            listed
                .split('\0')
                .filter_map(|pair| pair.split_once('='))
                .map(|(name, value)| (name.into(), value.into())),
        );
        sandbox
    }

    /// With CMake, Ninja and Meson on PATH.
    pub fn with_tools(&self) -> Self {
        let path =
            [self.variables[std::ffi::OsStr::new("PATH")].clone(), install("tools").join("bin").into()];
        self.with("PATH", path.join(std::ffi::OsStr::new(":")))
    }

    /// The files of cached CUDA 13 wheels, rearranged as NVIDIA's installer lays them out.
    pub fn real_tree(&self, wheels: &str, root: &str) -> PathBuf {
        let (from, target) = (cu13(wheels), format!("{root}/targets/x86_64-linux"));
        for dir in ["bin", "nvvm"] {
            self.copy(from.join(dir), format!("{root}/{dir}"));
        }
        for (dir, link) in [("include", "include"), ("lib", "lib64")] {
            self.copy(from.join(dir), format!("{target}/{dir}"));
            self.link(format!("{root}/{link}"), format!("targets/x86_64-linux/{dir}"));
        }
        self.link(format!("{target}/lib/libcudart.so"), "libcudart.so.13");
        self.copy(
            install("conda-13.1").join("targets/x86_64-linux/lib/stubs/libcuda.so"),
            format!("{target}/lib/stubs/libcuda.so"),
        );
        self.path(root)
    }
}

/// A directory for build products that are worth keeping between runs.
pub fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// The release of cached wheels, from the name of the runtime's record.
pub fn release_of(wheels: &str) -> String {
    let names =
        site(wheels).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let record = names.into_iter().find(|name| name.starts_with("nvidia_cuda_runtime")).unwrap();
    record.split('-').nth(1).unwrap().split('.').take(2).collect::<Vec<_>>().join(".")
}

/// A release as CUDA's headers write it.
pub fn code(release: &str) -> u32 {
    let (major, minor) = release.split_once('.').unwrap();
    major.parse::<u32>().unwrap() * 1000 + minor.parse::<u32>().unwrap() * 10
}

impl Sandbox {
    /// With the sample projects in `src`.
    pub fn with_projects(&self) -> Self {
        self.copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/projects"), "src");
        self.with_tools()
    }

    pub fn with_uv(&self) -> Self {
        let uv = install("uv");
        let sandbox = self.with_registries().first_on_path(uv.join("bin"));
        sandbox.with("UV_CACHE_DIR", uv.with_file_name("uv-cache")).with("UV_SYSTEM_CERTS", "1")
    }

    pub fn with_micromamba(&self) -> Self {
        let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .map(|dir| dir.join("micromamba"))
            .find(|path| path.exists());
        let link = self.link("mamba/micromamba", on_path.expect("micromamba is on PATH"));
        let sandbox = self.with_registries().first_on_path(self.path("mamba")).with("MAMBA_EXE", link);
        sandbox.with("CONDA_PKGS_DIRS", install("uv").with_file_name("mamba").join("pkgs"))
    }

    /// With this process's Cargo, and the settings by which it and pip reach their registries.
    pub fn with_registries(&self) -> Self {
        let home = PathBuf::from(std::env::var_os("HOME").unwrap());
        let sandbox = self.with("CARGO_HOME", home.join(".cargo")).with("RUSTUP_HOME", home.join(".rustup"));
        let is_setting = |name: &str| {
            ["CARGO_HOME", "RUSTUP_", "PIP_", "UV_", "SSL_", "_CA_", "_proxy", "_PROXY"]
                .iter()
                .any(|part| name.contains(part))
        };
        let sandbox = std::env::vars()
            .filter(|(name, _)| is_setting(name))
            .fold(sandbox, |sandbox, (name, value)| sandbox.with(&name, value));
        sandbox.first_on_path(Path::new(env!("CARGO")).parent().unwrap())
    }
}
