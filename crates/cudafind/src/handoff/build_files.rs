//! What a build's own files say of CUDA, read without running them.

use super::command::{Invocation, Tool};
use crate::Version;
use crate::host::Host;
use std::path::{Path, PathBuf};

const MAX_SIZE: u64 = 8 << 20;

const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

pub(super) fn text(host: &Host, file: &Path) -> Option<String> {
    host.read_unrecorded(file, |bytes| Ok(bytes.text(MAX_SIZE))).ok()
}

/// An assignment in a Makefile or a CMakeLists.txt.
#[derive(Debug)]
pub(super) struct Assignment {
    pub name: String,
    pub value: String,
    /// Whether the environment's value comes first, as with `?=`.
    pub is_default: bool,
    /// Whether it is inside a condition, and so may not apply.
    pub is_conditional: bool,
}

#[derive(Debug)]
pub(super) struct Makefile {
    pub path: PathBuf,
    pub assignments: Vec<Assignment>,
    /// Whether a recipe gives `LDFLAGS` to the linker itself, which does not know a compiler's `-Wl,`.
    pub runs_linker: bool,
    pub text: String,
}

impl Makefile {
    /// The one that `make` is told to read, or that is where any other build starts.
    pub fn of(host: &Host, build: &Invocation) -> Option<Self> {
        let option = |names| build.option(names).filter(|_| build.tool == Some(Tool::Make));
        let dir = build.locate(host, option(&["-C", "--directory"]).unwrap_or("."));
        let names = option(&["-f", "--file", "--makefile"]).map_or(MAKEFILES.to_vec(), |name| vec![name]);
        names.iter().map(|name| dir.join(name)).find_map(|path| Some(Self::parse(text(host, &path)?, path)))
    }

    fn parse(text: String, path: PathBuf) -> Self {
        let (mut assignments, mut conditions) = (Vec::new(), Vec::new());
        for line in text.lines().filter(|line| !line.starts_with('\t')) {
            let line = line.split('#').next().unwrap_or_default().trim().trim_start_matches("export ");
            match line.split([' ', '(']).next().unwrap_or_default() {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" | "define" => conditions.push(line),
                "endif" | "endef" => drop(conditions.pop()),
                _ => {
                    let Some((left, value)) = line.split_once('=') else { continue };
                    let name = left.trim_end_matches([':', '?', ' ', '\t']);
                    let is_guard = |condition: &&str| condition.split_whitespace().eq(["ifndef", name]);
                    assignments.push(Assignment {
                        name: name.to_owned(),
                        value: value.trim().trim_matches('"').to_owned(),
                        is_default: left.ends_with('?') || conditions.iter().any(is_guard),
                        is_conditional: !conditions.is_empty(),
                    });
                }
            }
        }
        let is_linker = |line: &str| ["$(LD) ", "${LD} ", "ld "].iter().any(|ld| line.trim().starts_with(ld));
        let runs_linker = text.lines().any(|line| is_linker(line) && line.contains("LDFLAGS"));
        Self { path, assignments, runs_linker, text }
    }

    /// Its words outside comments.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let code = self.text.lines().filter_map(|line| line.split('#').next());
        code.flat_map(|line| line.split([' ', '\t', '=']))
    }

    /// Whether setting the variable would take away a value that the Makefile has for it.
    pub fn has_default(&self, name: &str) -> bool {
        self.assignments.iter().any(|it| it.name == name && it.is_default && !it.value.is_empty())
    }
}

/// The plain `set(NAME value)` commands of a CMakeLists.txt.
pub(super) fn cmake_assignments(text: &str) -> Vec<Assignment> {
    let (mut assignments, mut depth) = (Vec::new(), 0_usize);
    for (command, arguments) in text.lines().filter_map(|line| line.split_once('(')) {
        match command.trim().to_ascii_lowercase().as_str() {
            "if" | "function" | "macro" => depth += 1,
            "endif" | "endfunction" | "endmacro" => depth = depth.saturating_sub(1),
            "set" => {
                let words = shlex::split(arguments.split(')').next().unwrap_or_default()).unwrap_or_default();
                if let [name, value, rest @ ..] = &words[..] {
                    assignments.push(Assignment {
                        name: name.clone(),
                        value: value.clone(),
                        is_default: !rest.is_empty() && rest.last().is_some_and(|last| last != "FORCE"),
                        is_conditional: depth > 0,
                    });
                }
            }
            _ => {}
        }
    }
    assignments
}

/// The value of an entry of a CMakeCache.txt.
pub(super) fn cached<'a>(cache: &'a str, name: &str) -> Option<&'a str> {
    cache.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.split_once('=')?.1))
}

/// The manifest, the lock and the arguments of a Cargo command.
pub(super) struct CargoFiles {
    manifest: String,
    lock: String,
    arguments: String,
}

impl CargoFiles {
    pub fn of(host: &Host, build: &Invocation) -> Self {
        let manifest = build.locate(host, build.option(&["--manifest-path"]).unwrap_or("Cargo.toml"));
        let nearest = |name| manifest.ancestors().skip(1).find_map(|dir| text(host, &dir.join(name)));
        let [manifest, lock] = ["Cargo.toml", "Cargo.lock"].map(|name| nearest(name).unwrap_or_default());
        Self { manifest, lock, arguments: build.words.join(" ") }
    }

    pub fn mention(&self, word: &str) -> bool {
        [&self.manifest, &self.lock, &self.arguments].iter().any(|text| text.contains(word))
    }

    /// The lowest version of a crate in the lock, or else the highest that the manifest allows.
    pub fn version_of(&self, name: &str) -> Option<Version> {
        let table = |text: &str| text.parse::<toml_edit::DocumentMut>().unwrap_or_default();
        let (manifest, lock) = (table(&self.manifest), table(&self.lock));
        let locked = || {
            let packages = lock.get("package")?.as_array_of_tables()?.iter();
            let named =
                packages.filter(|package| package.get("name").and_then(|it| it.as_str()) == Some(name));
            named.filter_map(|package| Version::leading(package.get("version")?.as_str()?)).min()
        };
        let required = || {
            let dependency = manifest.get("dependencies")?.get(name)?;
            let requirement = dependency.get("version").unwrap_or(dependency).as_str()?;
            let version = Version::leading(requirement.trim_start_matches(['=', '^', '~', ' ']))?;
            let last_patch = Version::from_numbers(version.major(), &[version.numbers().nth(1)?, u32::MAX]);
            Some(if requirement.starts_with('=') { version } else { last_patch })
        };
        locked().or_else(required)
    }
}
