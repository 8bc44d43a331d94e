//! What builds must be told of a view. It is kept beside the view, so that using one opens none of its libraries.

use super::loading;
use super::plan::Remembered;
use crate::Artifact;
use crate::catalog::{self, Family, Kind, Piece, Tie, known};
use crate::link::run_path::{self, Home};
use crate::resolve::{Set, host_compiler};
use std::ffi::OsString;
use std::path::PathBuf;

named_enum! {
    /// Something that is so of a toolkit and its machine.
    pub enum Trait {
        Compiler = "compiler",
        CcclDir = "cccl directory",
        NvmlStub = "nvml stub",
        Driver = "driver",
        LoadsWithoutView = "loads without the view",
        /// Builds are to use another host compiler than the one that nvcc takes unasked, or the user named one.
        NamedHostCompiler = "named host compiler",
        /// TensorFlow is installed, and the toolkit has the libdevice that it needs.
        TensorFlow = "tensorflow",
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    traits: Vec<Trait>,
    /// The families that have a prefix of their own in the view, by name.
    addons: Vec<OsString>,
    pub homes: Vec<Home>,
    pub recorded_on_request: Vec<PathBuf>,
    pub supplied_by_environment: Vec<PathBuf>,
    pub unreachable_driver_dir: Option<PathBuf>,
}

const TRAITS: &str = "traits";
const ADDONS: &str = "addons";
const HOMES: &str = "homes";
const ON_REQUEST: &str = "recorded on request";
const SUPPLIED: &str = "supplied by the environment";
const DRIVER_DIR: &str = "unreachable driver";

impl Summary {
    pub fn of(set: &Set, artifacts: &[Artifact]) -> Self {
        let homes = run_path::homes(set, artifacts);
        let driver =
            set.get(known::DRIVER).filter(|_| !set.survey.is_cross() && !set.survey.target.is_windows());
        let holds = |it: &Trait| match it {
            Trait::Compiler => set.get(known::NVCC).is_some(),
            Trait::CcclDir => set.has_cccl_dir(),
            Trait::NvmlStub => set.may_have(known::NVML_STUB.family),
            Trait::Driver => driver.is_some(),
            Trait::LoadsWithoutView => loading::does_without_view(set, &homes),
            Trait::NamedHostCompiler => set.get(known::NVCC).is_some() && !host_compiler::is_default(set),
            Trait::TensorFlow => {
                set.survey.has_python_package("tensorflow") && set.get(known::LIBDEVICE).is_some()
            }
        };
        let addons = catalog::families().filter(|family| family.tie == Tie::Addon && set.may_have(family));
        Self {
            traits: Trait::ALL.iter().copied().filter(holds).collect(),
            addons: addons.map(|family| family.name.into()).collect(),
            recorded_on_request: loading::recorded_on_request(set, &homes),
            supplied_by_environment: loading::supplied_by_environment(set, &homes),
            unreachable_driver_dir: driver.and_then(|driver| loading::unreachable_dir(set, &driver.path)),
            homes,
        }
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn addons(&self) -> impl Iterator<Item = &'static Family> {
        catalog::families().filter(|family| self.addons.iter().any(|name| name == family.name))
    }

    pub fn remembered(&self) -> Remembered {
        let home = |home: &Home| {
            [
                home.piece.component.name.into(),
                (&home.soname).into(),
                (&home.dir).into(),
                home.reach.name().into(),
            ]
        };
        let dirs = |dirs: &[PathBuf]| dirs.iter().map(OsString::from).collect();
        let lists = [
            (TRAITS, self.traits.iter().map(|it| it.name().into()).collect()),
            (ADDONS, self.addons.clone()),
            (HOMES, self.homes.iter().flat_map(home).collect()),
            (ON_REQUEST, dirs(&self.recorded_on_request)),
            (SUPPLIED, dirs(&self.supplied_by_environment)),
            (DRIVER_DIR, dirs(self.unreachable_driver_dir.as_slice())),
        ];
        lists.into_iter().map(|(key, words)| (key.to_owned(), words)).collect()
    }

    pub fn recalled(remembered: &Remembered) -> Self {
        let words = |key| remembered.get(key).map_or(&[][..], Vec::as_slice);
        let dirs = |key| words(key).iter().map(PathBuf::from).collect::<Vec<_>>();
        let home = |[name, soname, dir, reach]: &[OsString; 4]| {
            let (piece, soname) = (Piece::named(name.to_str()?, Kind::Shared)?, soname.to_str()?.to_owned());
            Some(Home { piece, soname, dir: dir.into(), reach: reach.to_str()?.parse().ok()? })
        };
        Self {
            traits: words(TRAITS).iter().filter_map(|name| name.to_str()?.parse().ok()).collect(),
            addons: words(ADDONS).to_vec(),
            homes: words(HOMES).as_chunks().0.iter().filter_map(home).collect(),
            recorded_on_request: dirs(ON_REQUEST),
            supplied_by_environment: dirs(SUPPLIED),
            unreachable_driver_dir: dirs(DRIVER_DIR).pop(),
        }
    }
}
