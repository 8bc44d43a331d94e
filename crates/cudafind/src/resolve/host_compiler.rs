//! The C++ compiler that nvcc runs, and whether nvcc accepts it.

use crate::catalog::known;
use crate::catalog::releases;
use crate::evidence::compiler::CompilerVersion;
use crate::evidence::header::HostConfig;
use crate::evidence::launch::{self, Command};
use crate::evidence::profile::Profile;
use crate::host::{Filter, Host};
use crate::resolve::Set;
use crate::sources::system;
use crate::sources::variables::COMPILER_VARIABLES;
use crate::text::{file_name, os_string, split_words};
use crate::{Layout, Release, Vendor, Version};
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// A C++ compiler for the host side of CUDA code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostCompiler {
    /// The program.
    pub path: PathBuf,
    /// Its version, where its files tell. MSVC's is written as `19.40`.
    pub version: Option<Version>,
    /// Its maker.
    pub vendor: Vendor,
    /// The variable that names it, if one does.
    pub(crate) chosen_by: Option<&'static str>,
}

static VISUAL_STUDIO: Filter =
    Filter { name: "visual studio", keep: |name| !name.contains("Installer") && !name.starts_with('.') };

impl HostCompiler {
    pub(crate) fn at(host: &Host, path: PathBuf) -> Self {
        let name = file_name(&path).to_ascii_lowercase();
        let hint = if name.contains("clang") {
            "clang"
        } else if name.contains("++") {
            "++"
        } else {
            "cc"
        };
        let (mut program, mut passed) = (path.clone(), Vec::new());
        while let Some(next) =
            launch::started_next(host, &program, hint, &passed).filter(|_| passed.len() < 8)
        {
            passed.push(std::mem::replace(&mut program, next));
        }
        let real = host.real(&program).unwrap_or(program);
        let in_name =
            |path: &Path| file_name(path).rsplit_once('-').and_then(|(_, version)| version.parse().ok());
        let (vendor, version) = if name == "cl.exe" {
            // Toolset 14.40 is compiler 19.40.
            let toolset =
                real.ancestors().find(|dir| dir.parent().is_some_and(|parent| parent.ends_with("MSVC")));
            let minor = toolset.and_then(|dir| Version::leading(&file_name(dir))?.numbers().nth(1));
            (Vendor::Msvc, minor.map(|minor| Version::from_numbers(19, &[minor])))
        } else {
            let vendor = if file_name(&real).contains("clang") { Vendor::Clang } else { Vendor::Gcc };
            let own = host.probe(&real, CompilerVersion(vendor)).ok().and_then(|version| (*version).clone());
            let of_llvm = || {
                real.ancestors().take(3).filter(|dir| file_name(dir).starts_with("llvm-")).find_map(in_name)
            };
            (vendor, own.or_else(|| in_name(&real)).or_else(of_llvm).or_else(|| in_name(&path)))
        };
        Self { path, version, vendor, chosen_by: None }
    }

    /// The C compiler of the same installation.
    pub(crate) fn c_compiler(&self, host: &Host) -> Option<PathBuf> {
        let name =
            file_name(&self.path).replace("clang++", "clang").replace("g++", "gcc").replace("c++", "cc");
        let is_c_compiler = |path: &PathBuf| {
            *path != self.path || ["gcc", "clang", "cl.exe"].iter().any(|c| name.contains(c))
        };
        Some(self.path.with_file_name(&name))
            .filter(|path| is_c_compiler(path) && !name.contains("nvcc") && host.is_file(path))
    }

    /// The number that nvcc's headers compare: the major, or `_MSC_VER`.
    pub(crate) fn number(&self) -> Option<u32> {
        let version = self.version.as_ref()?;
        Some(if self.vendor == Vendor::Msvc {
            version.major() * 100 + version.numbers().nth(1)?
        } else {
            version.major()
        })
    }

    /// What is not known counts as yes.
    pub(crate) fn suits(&self, set: &Set) -> bool {
        self.number().zip(accepted(set, self.vendor)).is_none_or(|(number, range)| range.contains(&number))
    }
}

/// The versions that this toolkit's own header lets through, or the table's where a distro removed the check.
pub(crate) fn accepted(set: &Set, vendor: Vendor) -> Option<RangeInclusive<u32>> {
    let header = set
        .get(known::CRT_HEADERS)
        .and_then(|crt| set.survey.host.probe(&crt.file, HostConfig).ok())
        .unwrap_or_default();
    let table = set.release.and_then(releases::host_compiler_limits);
    let since = |major, minor| set.release.is_some_and(|release| release >= Release::new(major, minor));
    match vendor {
        Vendor::Gcc => Some(if since(11, 4) { 6 } else { 4 }..=header.gcc.or(table.map(|(gcc, _)| gcc))?),
        Vendor::Clang => {
            Some(if since(12, 2) { 7 } else { 3 }..=header.clang.or(table.map(|(_, clang)| clang))?)
        }
        // From 19.41, Microsoft's own library refuses CUDA before 12.4.
        Vendor::Msvc => header
            .msvc
            .map(|(lowest, highest)| lowest..=if since(12, 4) { highest } else { highest.min(1940) }),
    }
}

/// nvcc's arguments without any `-ccbin`, and the value of the last one.
pub(crate) fn without_bindir(arguments: Vec<OsString>) -> (Vec<OsString>, Option<PathBuf>) {
    let (mut arguments, mut others, mut bindir) = (arguments.into_iter(), Vec::new(), None);
    while let Some(argument) = arguments.next() {
        let bytes = argument.as_encoded_bytes();
        match bytes.strip_prefix(b"-ccbin").or(bytes.strip_prefix(b"--compiler-bindir")) {
            Some([]) => bindir = arguments.next().or(bindir),
            Some([b'=', value @ ..]) => bindir = Some(os_string(value.to_vec())),
            _ => others.push(argument),
        }
    }
    (others, bindir.map(PathBuf::from))
}

/// The compiler that the user named, whether or not it exists.
pub(crate) fn named(set: &Set) -> Option<HostCompiler> {
    let host = &set.survey.host;
    let in_flags = |name| without_bindir(split_words(host.var(name)?)?).1;
    let setting = |name: &'static str| match name {
        _ if COMPILER_VARIABLES.contains(&name) => {
            without_bindir(Command::parse(host, host.var(name)?)?.arguments).1
        }
        _ if name.ends_with("FLAGS") => in_flags(name),
        _ => host.var(name).map(PathBuf::from),
    };
    // In the order in which they win: nvcc keeps the last -ccbin that it sees.
    let names = ["NVCC_APPEND_FLAGS", "CUDAHOSTCXX", "CUDACXX", "NVCC", "NVCC_PREPEND_FLAGS", "NVCC_CCBIN"];
    let (name, written) = names.into_iter().find_map(|name| Some((name, setting(name)?)))?;
    let on_path = || host.programs(set.survey.search_path(), written.to_str()?).next();
    let path = host.locate(&written).or_else(on_path).unwrap_or(written.clone());
    let path = if host.is_dir(&path) {
        // nvcc looks for `gcc` there, and links with the `g++` beside it.
        let (c, cxx) =
            (path.join(if set.survey.target.is_windows() { "cl.exe" } else { "gcc" }), path.join("g++"));
        if host.is_file(&c) && host.is_file(&cxx) { cxx } else { c }
    } else {
        path
    };
    Some(HostCompiler { chosen_by: Some(name), ..HostCompiler::at(host, path) })
}

/// What the names of the compilers for the target start with.
pub(crate) fn prefix(set: &Set) -> String {
    if set.survey.is_cross() { set.survey.target.multiarch() + "-" } else { String::new() }
}

/// The compiler that nvcc takes from PATH when nothing names one and its profile adds nothing.
pub(crate) fn on_path(set: &Set) -> Option<HostCompiler> {
    let survey = &set.survey;
    let name = if survey.target.is_windows() { "cl.exe".to_owned() } else { prefix(set) + "g++" };
    let path =
        survey.search_path().iter().map(|dir| dir.join(&name)).find(|path| survey.host.is_file(path))?;
    let compiler = HostCompiler::at(&survey.host, path);
    // nvcc preprocesses and compiles with `gcc`, which may not be the twin of `g++`.
    let is_gnu = !survey.target.is_windows() && !survey.is_cross();
    let gcc = is_gnu.then(|| survey.host.programs(survey.search_path(), "gcc").next()).flatten();
    gcc.map(|gcc| HostCompiler::at(&survey.host, gcc)).filter(|gcc| !gcc.suits(set)).or(Some(compiler))
}

/// The compiler that this nvcc really runs when it is started as it is.
pub(crate) fn in_use(set: &Set) -> Option<HostCompiler> {
    let host = &set.survey.host;
    let nvcc = set.get(known::NVCC)?;
    let by_profile = || {
        let profile = Profile::beside(host, &nvcc.file).ok().filter(|_| !set.survey.is_cross())?;
        let dirs: Vec<_> =
            profile.directory(host, "compiler-bindir").into_iter().chain(profile.search_path(host)).collect();
        let shim = host.programs(&dirs, "g++").next()?;
        // Debian's is a script that takes the newest compiler in range.
        if nvcc.install()?.layout() == Layout::Debian {
            installed(set)
        } else {
            Some(HostCompiler::at(host, shim))
        }
    };
    named(set).or_else(by_profile).or_else(|| on_path(set))
}

/// The compiler to build with: the user's choice, or else one that nvcc accepts.
pub(crate) fn for_builds(set: &Set) -> Option<HostCompiler> {
    let host = &set.survey.host;
    // Activating a conda environment names its compiler, which is no choice for another toolkit.
    let is_condas = |compiler: &HostCompiler| {
        let prefix = host.path_var("CONDA_PREFIX");
        compiler.chosen_by == Some("NVCC_PREPEND_FLAGS")
            && prefix.is_some_and(|prefix| compiler.path.starts_with(prefix))
    };
    let suits = |compiler: &HostCompiler| compiler.suits(set);
    let of_cxx = || {
        let written = Command::parse(host, host.var("CXX").filter(|_| !set.survey.is_cross())?)?.program;
        let path = host
            .locate(&written)
            .or_else(|| host.programs(set.survey.search_path(), written.to_str()?).next());
        Some(HostCompiler::at(host, path.filter(|path| is_plain_compiler(path) && host.is_program(path))?))
    };
    let named = named(set).filter(|compiler| !is_condas(compiler) || suits(compiler));
    let usual = || {
        of_cxx().filter(suits).or_else(|| in_use(set).filter(suits)).or_else(|| on_path(set).filter(suits))
    };
    named.or_else(usual).or_else(|| installed(set)).or_else(|| on_path(set))
}

/// Whether builds get the right compiler without being told.
pub(crate) fn is_default(set: &Set) -> bool {
    let Some(compiler) = for_builds(set) else { return true };
    let is_it = |default: HostCompiler| set.survey.host.same_file(&default.path, &compiler.path);
    named(set).is_none() && !set.survey.is_cross() && on_path(set).is_some_and(is_it)
}

/// Whether its name is one of gcc's, clang's or MSVC's. MPI's and Kokkos's wrappers and NVIDIA's `nvc++` are for the
/// build to call, and nvcc is not to.
fn is_plain_compiler(path: &Path) -> bool {
    file_name(path)
        .trim_end_matches(".exe")
        .split('-')
        .any(|part| ["g++", "c++", "clang++", "cl"].contains(&part))
}

/// The newest installed compiler that nvcc accepts.
pub(crate) fn installed(set: &Set) -> Option<HostCompiler> {
    let vendors: &[Vendor] =
        if set.survey.target.is_windows() { &[Vendor::Msvc] } else { &[Vendor::Gcc, Vendor::Clang] };
    vendors.iter().find_map(|&vendor| installed_by(set, vendor))
}

fn installed_by(set: &Set, vendor: Vendor) -> Option<HostCompiler> {
    let (survey, prefix) = (&set.survey, prefix(set));
    let host = &survey.host;
    let suitable = |path| {
        Some(HostCompiler::at(host, path))
            .filter(|compiler| compiler.version.is_some() && compiler.suits(set))
    };
    let majors =
        accepted(set, vendor).map(|range| range.rev().take(20).collect::<Vec<_>>()).unwrap_or_default();
    let spellings = |name: String| {
        majors.iter().map(|major| format!("{name}-{major}")).chain([name.clone()]).collect::<Vec<_>>()
    };
    let names = match vendor {
        Vendor::Msvc => return msvc_compilers(host).into_iter().rev().find_map(suitable),
        Vendor::Clang if survey.is_cross() => return None,
        Vendor::Clang => spellings("clang++".to_owned()),
        // conda's name, and Fedora's for the one that it keeps for CUDA.
        Vendor::Gcc => [
            spellings(format!("{prefix}g++")),
            vec![format!("{}-conda-linux-gnu-g++", survey.target.cpu.name()), format!("{prefix}cuda-g++")],
        ]
        .concat(),
    };
    let toolsets =
        majors.iter().map(|major| host.system_path(&format!("/opt/rh/gcc-toolset-{major}/root/usr/bin")));
    let extra = toolsets.chain([set.anchor.install.root().join("bin"), host.system_path("/usr/bin")]);
    let dirs: Vec<_> =
        survey.search_path().iter().cloned().chain(extra).filter(|dir| host.is_dir(dir)).collect();
    names.into_iter().find_map(|name| host.programs(&dirs, &name).find_map(suitable))
}

/// Each installed edition of Visual Studio, oldest first.
pub(crate) fn visual_studios(host: &Host) -> Vec<PathBuf> {
    let mut editions = Vec::new();
    for folder in ["Program Files (x86)", "Program Files"] {
        let root = system::program_files(host, folder).join("Microsoft Visual Studio");
        for year in host.children(&root, &VISUAL_STUDIO) {
            editions.extend(host.children(&year, &VISUAL_STUDIO));
        }
    }
    editions.retain(|edition| host.is_dir(&edition.join("VC")));
    editions
}

/// The `cl.exe` of each of their toolsets, oldest first.
pub(crate) fn msvc_compilers(host: &Host) -> Vec<PathBuf> {
    let mut compilers = Vec::new();
    for studio in visual_studios(host) {
        for toolset in host.children(&studio.join("VC/Tools/MSVC"), &VISUAL_STUDIO) {
            compilers.push(toolset.join("bin/Hostx64/x64/cl.exe"));
        }
    }
    compilers.retain(|cl| host.is_file(cl));
    compilers
}
