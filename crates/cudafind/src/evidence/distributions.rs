//! The packages of a Python environment, and what each requires.

use crate::catalog::frameworks;
use crate::evidence::records::is_nvidia;
use crate::host::{Bytes, Defect, Filter, Host, Probe};
use crate::text::{file_name, list_items};
use crate::{Manager, Target};
use pep440_rs::{Operator, Version, VersionSpecifier, VersionSpecifiers};
use pep508_rs::{ExtraName, MarkerEnvironment, MarkerEnvironmentBuilder, MarkerTree, PackageName};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

static RECORDS: Filter = Filter {
    name: "python packages",
    // pip renames a package to `~orch` while it replaces it, and leaves that behind if it is stopped.
    keep: |name| (name.ends_with(".dist-info") || name.ends_with(".egg-info")) && !name.starts_with('~'),
};

/// An installed Python package.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    /// In lower case, with `-` between its words.
    pub name: String,
    pub version: Version,
    /// Its `.dist-info` or `.egg-info`.
    pub record: PathBuf,
}

pub fn in_site(host: &Host, site: &Path) -> Vec<Distribution> {
    let parse = |record: PathBuf| {
        let stem = record.file_stem()?.to_str()?.to_owned();
        let mut words = stem.split('-');
        Some(Distribution {
            name: Manager::package_name(words.next()?),
            version: words.next()?.parse().ok()?,
            record,
        })
    };
    host.children(site, &RECORDS).into_iter().filter_map(parse).collect()
}

impl Distribution {
    pub fn site(&self) -> &Path {
        self.record.parent().unwrap_or(&self.record)
    }

    /// The requirement that only this version meets, whichever index built it.
    pub fn pin(&self) -> String {
        format!("{}=={}", self.name, self.version.clone().without_local())
    }

    /// What it requires of NVIDIA's packages and of frameworks, on `target`.
    pub fn requirements(&self, host: &Host, target: Target) -> Arc<Vec<Requirement>> {
        self.requirements_of(Subject::Cuda, host, target)
    }

    pub fn numpy_requirements(&self, host: &Host, target: Target) -> Arc<Vec<Requirement>> {
        self.requirements_of(Subject::Numpy, host, target)
    }

    fn requirements_of(&self, subject: Subject, host: &Host, target: Target) -> Arc<Vec<Requirement>> {
        let probe = Requirements { subject, target, python: python_of(self.site()) };
        host.probe(&self.record.join("METADATA"), probe).unwrap_or_default()
    }

    /// Whether its wheel was built for one platform, and so may hold compiled code.
    pub fn is_compiled(&self, host: &Host) -> bool {
        self.is(host, Tagged::ForOnePlatform)
    }

    /// Whether it was compiled from an index's source. What came from a URL or a directory may share its name with a
    /// stranger's package.
    pub fn is_from_indexed_source(&self, host: &Host) -> bool {
        self.is(host, Tagged::BuiltLocally)
            && !self.is(host, Tagged::ForManyPythons)
            && !host.is_present(&self.record.join("direct_url.json"))
    }

    fn is(&self, host: &Host, tagged: Tagged) -> bool {
        host.probe(&self.record.join("WHEEL"), tagged).is_ok_and(|is| *is)
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.name, self.version)
    }
}

/// The version of Python in a path such as `lib/python3.12/site-packages`.
pub fn python_of(site: &Path) -> Option<crate::Version> {
    let name = file_name(site.parent()?);
    crate::Version::leading(name.strip_prefix("python")?).filter(|version| version.len() == 2)
}

/// One package's need of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub name: String,
    /// The optional parts of that package that are wanted too.
    pub extras: Vec<String>,
    pub versions: VersionSpecifiers,
    /// The optional part of the package that has this need. `None` if it always has.
    pub for_extra: Option<String>,
}

impl Requirement {
    /// Any marker in `text` is ignored.
    ///
    /// pep508_rs reads each part. Its parser of the whole panics at some damaged names, and links a regex engine that
    /// slows every start.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.split([';', '@']).next()?;
        let (name, rest) =
            text.split_at(text.find(['[', '(', '<', '>', '=', '!', '~']).unwrap_or(text.len()));
        let (extras, versions) =
            rest.strip_prefix('[').map_or(Some(("", rest)), |rest| rest.split_once(']'))?;
        let extras = list_items(extras).map(|extra| Some(extra.parse::<ExtraName>().ok()?.to_string()));
        Some(Self {
            name: name.trim().parse::<PackageName>().ok().filter(|_| !name.trim().is_empty())?.to_string(),
            extras: extras.collect::<Option<_>>()?,
            versions: versions.trim_matches(['(', ')', ' ']).parse().ok()?,
            for_extra: None,
        })
    }

    /// Its versions as an installer takes them, such as `>=9.8,<10`.
    pub fn bounds(&self) -> String {
        self.versions.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
    }

    /// The same for any build of the versions that it names.
    pub fn without_local(&self) -> Self {
        let pin =
            self.exact().map(|pin| VersionSpecifier::equals_version(pin.clone().without_local()).into());
        Self { versions: pin.unwrap_or_else(|| self.versions.clone()), ..self.clone() }
    }

    /// The same for the versions that `other` allows too, without the bounds that the rest imply.
    pub fn within(self, other: &Self) -> Self {
        let implies =
            |strict: &VersionSpecifier, loose: &VersionSpecifier| match (strict.operator(), loose.operator())
            {
                (_, Operator::NotEqual) => !strict.contains(loose.version()),
                (Operator::GreaterThanEqual, Operator::GreaterThanEqual) => {
                    strict.version() >= loose.version()
                }
                (Operator::LessThan, Operator::LessThan) => strict.version() <= loose.version(),
                _ => strict == loose,
            };
        let mut bounds = self.versions.to_vec();
        for new in other.versions.iter() {
            if !bounds.iter().any(|old| implies(old, new)) {
                bounds.retain(|old| !implies(new, old));
                bounds.push(new.clone());
            }
        }
        Self { versions: bounds.into_iter().collect(), ..self }
    }

    /// Whether some version meets both. If one does, so does one at the higher of their floors, or just above it.
    pub fn overlaps(&self, other: &Self) -> bool {
        let Some(floor) = self.floor().max(other.floor()) else { return true };
        let above = Version::new(floor.release().iter().chain(&[0, 0, 1]));
        [floor, &above].into_iter().any(|version| self.allows(version) && other.allows(version))
    }

    pub fn allows(&self, version: &Version) -> bool {
        self.versions.contains(version)
    }

    /// The oldest version that it allows.
    pub fn floor(&self) -> Option<&Version> {
        use Operator::{LessThan, LessThanEqual, NotEqual, NotEqualStar};
        let bounds = self.versions.iter();
        let lower = bounds
            .filter(|bound| !matches!(bound.operator(), LessThan | LessThanEqual | NotEqual | NotEqualStar));
        lower.map(|bound| bound.version()).max()
    }

    /// Whether it allows only versions that are older than `version`.
    pub fn ends_before(&self, version: &Version) -> bool {
        !self.allows(version) && self.floor().is_none_or(|floor| floor < version)
    }

    /// The one version that it allows.
    pub fn exact(&self) -> Option<&Version> {
        let pin = self.versions.iter().find(|bound| *bound.operator() == Operator::Equal);
        pin.map(|bound| bound.version())
    }
}

/// As an installer takes it.
impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let extras =
            if self.extras.is_empty() { String::new() } else { format!("[{}]", self.extras.join(",")) };
        write!(formatter, "{}{extras}{}", self.name, self.bounds())
    }
}

/// Parsing a requirement is slow, and most are about other things.
#[derive(Clone, Copy)]
enum Subject {
    Cuda,
    Numpy,
}

impl Subject {
    fn is_that_of(self, requirement: &str) -> bool {
        let name = Manager::package_name(requirement);
        match self {
            Self::Cuda => is_nvidia(&name) || frameworks::is_part_of_one(&name),
            Self::Numpy => name == frameworks::numpy::NUMPY,
        }
    }
}

struct Requirements {
    subject: Subject,
    target: Target,
    python: Option<crate::Version>,
}

impl Requirements {
    fn environment(&self) -> Option<MarkerEnvironment> {
        // Where the path does not say, any current version will do: these packages seldom depend on it.
        let python = self.python.as_ref().map_or("3.12".to_owned(), ToString::to_string);
        let (os_name, system, platform, machine) = match self.target.is_windows() {
            true => ("nt", "Windows", "win32", "AMD64"),
            false => ("posix", "Linux", "linux", self.target.cpu.name()),
        };
        let builder = MarkerEnvironmentBuilder {
            implementation_name: "cpython",
            implementation_version: &python,
            os_name,
            platform_machine: machine,
            platform_python_implementation: "CPython",
            platform_release: "",
            platform_system: system,
            platform_version: "",
            python_full_version: &python,
            python_version: &python,
            sys_platform: platform,
        };
        builder.try_into().ok()
    }
}

impl Probe for Requirements {
    type Fact = Vec<Requirement>;

    fn key(&self) -> String {
        match self.subject {
            Subject::Cuda => format!("requirements on {}", self.target),
            Subject::Numpy => format!("requirements of numpy on {}", self.target),
        }
    }

    fn read(&self, file: Bytes) -> Result<Self::Fact, Defect> {
        let environment = self.environment().ok_or(Defect::Malformed)?;
        let headers = headers(file)?;
        let values =
            |key: &'static str| headers.lines().filter_map(move |line| Some(line.strip_prefix(key)?.trim()));
        let extras: Vec<ExtraName> =
            values("Provides-Extra:").filter_map(|extra| extra.parse().ok()).collect();
        // Parsing a marker is slow, and NVIDIA's metapackage repeats a long one.
        let mut markers = HashMap::new();
        let mut requirements = Vec::new();
        for line in values("Requires-Dist:").filter(|line| self.subject.is_that_of(line)) {
            let Some(requirement) = Requirement::parse(line) else { continue };
            let Some((_, marker)) = line.split_once(';') else {
                requirements.push(requirement);
                continue;
            };
            let parts = markers.entry(marker).or_insert_with(|| parts_marked(marker, &environment, &extras));
            let for_part =
                |part: &Option<String>| Requirement { for_extra: part.clone(), ..requirement.clone() };
            requirements.extend(parts.iter().map(for_part));
        }
        Ok(requirements)
    }
}

/// The `extras` for which a marker holds, or only `None` if it holds without any.
fn parts_marked(written: &str, environment: &MarkerEnvironment, extras: &[ExtraName]) -> Vec<Option<String>> {
    // pep508_rs panics while it words the error for some text that is not ASCII.
    let Some(marker) = written.is_ascii().then(|| written.parse::<MarkerTree>().ok()).flatten() else {
        return Vec::new();
    };
    if marker.evaluate(environment, &[]) {
        return vec![None];
    }
    // Trying a marker is slow, and NVIDIA's metapackage has dozens of extras.
    let quoted = written.split(['\'', '"']).skip(1).step_by(2);
    let named: Vec<ExtraName> = quoted.filter_map(|word| word.parse().ok()).collect();
    let holds =
        |extra: &&ExtraName| named.contains(extra) && marker.evaluate(environment, &[(*extra).clone()]);
    extras.iter().filter(holds).map(|extra| Some(extra.to_string())).collect()
}

/// What comes before the description, which can be a whole manual.
fn headers(file: Bytes) -> Result<String, Defect> {
    for limit in [16 << 10, 256 << 10, 8 << 20] {
        let text = file.text(limit).replace("\r\n", "\n");
        match text.split_once("\n\n") {
            Some((headers, _)) => return Ok(headers.to_owned()),
            None if file.len() <= limit => return Ok(text),
            None => {}
        }
    }
    Err(Defect::TooLarge)
}

/// Whether a wheel has a tag of this kind.
enum Tagged {
    ForOnePlatform,
    /// As a build tags it, which PyPI does not accept.
    BuiltLocally,
    /// As makers tag what they publish, which some only rename for PyPI.
    ForManyPythons,
}

impl Probe for Tagged {
    type Fact = bool;

    fn key(&self) -> String {
        match self {
            Self::ForOnePlatform => "for one platform",
            Self::BuiltLocally => "built locally",
            Self::ForManyPythons => "for many pythons",
        }
        .to_owned()
    }

    fn read(&self, file: Bytes) -> Result<bool, Defect> {
        let text = file.text(4096);
        let mut tags = text.lines().filter_map(|line| line.strip_prefix("Tag:")?.trim().rsplit_once('-'));
        Ok(tags.any(|(python, platform)| match self {
            Self::ForOnePlatform => platform != "any",
            Self::BuiltLocally => platform.starts_with("linux_"),
            Self::ForManyPythons => python.ends_with("-abi3"),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::Requirement;

    #[test]
    fn a_damaged_requirement_is_none() {
        for text in ["torch-==2", "torch[a_]", "torch[a", "torch é", "", "==2", "torch 2"] {
            assert_eq!(Requirement::parse(text), None, "{text}");
        }
    }

    #[test]
    fn bounds_that_others_imply_are_left_out() {
        for (one, other, both) in [
            ("jax>=0.4,!=0.7.0", "jax>=0.11,>=0.6", "jax>=0.11"),
            ("jax>=0.4,!=0.7.0,<2", "jax!=0.7.0,<1,>=0.5", "jax>=0.5,!=0.7.0,<1"),
            ("jax[cuda12]", "jax[cpu]==0.6", "jax[cuda12]==0.6"),
        ] {
            let [one, other] = [one, other].map(|text| Requirement::parse(text).unwrap());
            assert_eq!(one.within(&other).to_string(), both);
        }
    }

    #[test]
    fn each_form_of_requirement_is_read() {
        for (text, meant) in [
            ("Torch [A_b, c] == 2.*", "torch[a-b,c]==2.*"),
            ("torch (>=2,<3) ; os_name == 'nt'", "torch>=2,<3"),
            ("torch @ file:///torch.whl", "torch"),
            ("torch[a] ", "torch[a]"),
        ] {
            assert_eq!(Requirement::parse(text).unwrap().to_string(), meant);
        }
    }
}
