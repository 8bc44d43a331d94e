//! What a project's file asks its package manager for.

use crate::Manager;
use crate::host::{Bytes, Defect, Probe};
use toml::de::{DeTable, DeValue};

/// The names of the packages of one kind. For wheels, `None` if the file describes no package to add to.
pub(super) enum Declared {
    /// In a `pyproject.toml`.
    Wheels,
    /// In pixi's manifest, which may be a `pyproject.toml` too.
    CondaPackages,
}

impl Probe for Declared {
    type Fact = Option<Vec<String>>;

    fn key(&self) -> String {
        match self {
            Self::Wheels => "dependencies",
            Self::CondaPackages => "pixi dependencies",
        }
        .to_owned()
    }

    fn read(&self, file: Bytes) -> Result<Self::Fact, Defect> {
        let text = file.text(1 << 20);
        let top = DeValue::Table(DeTable::parse(&text).map_err(|_| Defect::Malformed)?.into_inner());
        let under = |keys: &[&str]| keys.iter().try_fold(&top, |value, key| Some(value.get(*key)?.get_ref()));
        let names_in = |keys: &[&str]| {
            under(keys).and_then(DeValue::as_table).into_iter().flatten().map(|(name, _)| &**name.get_ref())
        };
        if matches!(self, Self::CondaPackages) {
            let names = names_in(&["dependencies"]).chain(names_in(&["tool", "pixi", "dependencies"]));
            return Ok(Some(names.map(str::to_owned).collect()));
        }
        let listed = under(&["project", "dependencies"]).and_then(DeValue::as_array).into_iter().flatten();
        let requirements = listed.filter_map(|item| item.get_ref().as_str()).chain(names_in(&[
            "tool",
            "poetry",
            "dependencies",
        ]));
        let is_package = under(&["project"]).or(under(&["tool", "poetry"])).is_some();
        Ok(is_package.then(|| requirements.map(Manager::package_name).collect()))
    }
}
