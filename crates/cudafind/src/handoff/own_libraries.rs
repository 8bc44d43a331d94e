//! The copies of cuDNN, NCCL and their like that a build brings itself.
//!
//! The toolkit's directories come first in what is linked and on the loader's path. So a build's own copy must take
//! the place of the toolkit's, or its programs would run with another than they were built against.

use super::bound::{self, FLAG_VARIABLES};
use super::build_files;
use super::command::{Commands, Invocation, Tool};
use crate::catalog::{self, Family, Kind, Tie};
use crate::host::Host;
use crate::sources::survey::Survey;
use crate::sources::variables::directory_of;
use crate::store::views::MANIFEST;
use crate::{Install, Layout};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// How Makefiles and CMake's files spell the directory that they are in.
const OWN_DIRECTORY: [&str; 7] = [
    "$(CURDIR)",
    "$(PWD)",
    "$(shell pwd)",
    "${CMAKE_SOURCE_DIR}",
    "${CMAKE_CURRENT_SOURCE_DIR}",
    "${CMAKE_CURRENT_LIST_DIR}",
    "${PROJECT_SOURCE_DIR}",
];

/// What marks a line that gives the linker directories, whichever libraries they are for.
const FOR_THE_LINKER: [&str; 3] = ["-L", "-rpath", "link_directories"];

/// Generated files may name thousands of paths.
const MAX_PATHS: usize = 200;

/// For each library of which the builds name a copy, the variable that selects it, and that copy's path.
pub fn named_by(survey: &Survey, commands: &Commands) -> Vec<(&'static str, PathBuf)> {
    let is_apart = |family: &&Family| family.tie == Tie::Addon;
    let families: Vec<_> = catalog::families().filter(is_apart).collect();
    let paths = paths_in(&survey.host, commands, &families);
    let copy_of = |family: &'static Family| {
        let path = paths.iter().find(|path| leads_to_a_copy(survey, path, family))?;
        Some((family.variables.iter().next()?, path.clone()))
    };
    families.iter().copied().filter_map(copy_of).collect()
}

/// The paths on each line that speaks of one of `families` or of the linker, the most binding first.
fn paths_in(host: &Host, commands: &Commands, families: &[&Family]) -> Vec<PathBuf> {
    let names = |family: &&Family| [family.name, family.members[0].stem].map(str::to_ascii_lowercase);
    let names: BTreeSet<_> = families.iter().flat_map(names).collect();
    let is_telling = |line: &&str| {
        let lower = line.to_ascii_lowercase();
        names.iter().any(|name| lower.contains(name)) || FOR_THE_LINKER.iter().any(|mark| line.contains(mark))
    };
    let mut paths = Vec::new();
    for build in commands.builds() {
        let here = build.locate(host, ".");
        for word in build.words.iter().filter(|word| is_telling(&word.as_str())) {
            // As one word, the value may have spaces.
            paths.extend(word.split_once('=').map(|(_, value)| build.locate(host, value)));
            paths.extend(paths_on(host, word, &here));
        }
        for (dir, text) in texts_of(host, build) {
            let code = text.lines().filter_map(|line| line.split('#').next());
            code.filter(is_telling).for_each(|line| paths.extend(paths_on(host, line, &dir)));
        }
    }
    let mut seen = BTreeSet::new();
    paths.into_iter().filter(|path| seen.insert(path.clone())).take(MAX_PATHS).collect()
}

/// The flags, the top file and the remembered settings of a build, each with the directory that its paths start from.
fn texts_of(host: &Host, build: &Invocation) -> Vec<(PathBuf, String)> {
    let flags = FLAG_VARIABLES.iter().filter_map(|name| host.var(name));
    let mut texts: Vec<_> =
        flags.map(|flags| (build.locate(host, "."), flags.to_string_lossy().into_owned())).collect();
    let mut add = |file: &Path, text: &str| texts.push((directory_of(host, file), text.to_owned()));
    let mut lists = Vec::from_iter(bound::cmake_lists(host, build));
    for file in bound::build_dirs(host, build).iter().map(|dir| dir.join("CMakeCache.txt")) {
        let Some(cache) = build_files::text(host, &file) else { continue };
        lists.extend(
            build_files::cached(&cache, "CMAKE_HOME_DIRECTORY")
                .map(|dir| Path::new(dir).join("CMakeLists.txt")),
        );
        add(&file, &cache);
    }
    for file in lists {
        add(&file, &build_files::text(host, &file).unwrap_or_default());
    }
    if let Some(makefile) = (build.tool == Some(Tool::Make)).then(|| build.makefile(host)).flatten() {
        add(&makefile.path, &makefile.text);
    }
    texts
}

/// Each word of `line` that is the path of something, from `dir`.
fn paths_on(host: &Host, line: &str, dir: &Path) -> Vec<PathBuf> {
    let line = OWN_DIRECTORY.iter().fold(line.to_owned(), |line, own| line.replace(own, "."));
    let words = line.split([' ', '\t', '=', ',', ';', '"', '\'', '(', ')']);
    let words = words.map(|word| word.trim_start_matches("-L").trim_start_matches("-I"));
    let literal = words.filter(|word| !word.is_empty() && !word.starts_with('-') && !word.contains('$'));
    let paths = literal.take(MAX_PATHS).map(|word| host.locate(word).unwrap_or_else(|| dir.join(word)));
    paths.filter(|path| host.is_present(path)).collect()
}

/// Whether `path` is in an install of `family` alone, from which a build can link it.
fn leads_to_a_copy(survey: &Survey, path: &Path, family: &'static Family) -> bool {
    let (host, library) = (&survey.host, family.main_piece());
    let can_be_linked = |install: &Install, file: &Path| {
        host.same_file(path, file)
            || host.is_file(&file.with_file_name(library.file_name(survey.target)))
            || family.pieces().any(|piece| piece.kind == Kind::Include && install.has(piece))
    };
    // A build directory remembers the copy that it was given.
    let is_view = |dir: &Path| host.is_file(&dir.join(MANIFEST));
    survey.installs_at(&directory_of(host, path)).iter().any(|install| {
        // Projects list the system's directories and toolkits as places to try, and not as their choice.
        matches!(install.layout(), Layout::Nvidia | Layout::Nix | Layout::Split)
            && install.healthy(library).is_some_and(|(file, _)| can_be_linked(install, &file))
            && install.core_release().is_none()
            && !install.root().ends_with("usr/local")
            && !install.root().ancestors().any(is_view)
    })
}
