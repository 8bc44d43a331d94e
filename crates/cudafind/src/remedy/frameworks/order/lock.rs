//! What a project's tool can put back by itself.

use super::Order;
use crate::host::files::MAX_SIZE;
use crate::host::{Bytes, Defect, Probe};
use crate::programs::packages::is_native;
use crate::remedy::manifests::Declared;
use crate::{Manager, Step};

impl Order<'_> {
    /// The steps that restore what is required without adding it to the project. `None` if it must be added, or there is
    /// no project.
    pub(super) fn by_project(&self, manager: &Manager) -> Option<Vec<Step>> {
        let host = self.environment.host();
        let (dir, lock, declared) = match manager {
            Manager::UvProject { dir, declared, .. } => (dir, "uv.lock", declared),
            Manager::Poetry { dir, declared, .. } => (dir, "poetry.lock", declared),
            _ => return None,
        };
        // Poetry has left wheels out where it took a package's requirements from another platform's, and no lock has
        // those of a package that was added by hand.
        let mut unlocked: Vec<_> = self.restored.iter().map(|text| Manager::package_name(text)).collect();
        unlocked.retain(|name| {
            is_native(name)
                && host.probe(&dir.join(lock), LockedWheels).is_ok_and(|locked| !locked.contains(name))
        });
        if !unlocked.is_empty() {
            let file = dir.join("pyproject.toml");
            let overridden = host.probe(&file, Declared::Overrides).ok()?;
            unlocked.retain(|name| overridden.iter().flatten().any(|other| other == name));
            let (names, file) = (unlocked.join(", "), file.display());
            let advice = format!(
                "take {names} out of the overridden and excluded dependencies in {file}, then run `uv sync`"
            );
            return (!unlocked.is_empty()).then(|| vec![Step::advice(advice)]);
        }
        Some(match self.restored_for.iter().all(|name| declared.contains(name)) {
            _ if self.restored.is_empty() => Vec::new(),
            true => vec![Step::RestorePackages { manager: manager.clone() }],
            // It may belong to an extra or a group, which the project's tool leaves out unless it is told.
            false => vec![Step::InstallPackages {
                manager: manager.without_project(),
                requirements: self.restored.clone(),
                again: false,
            }],
        })
    }
}

struct LockedWheels;

impl Probe for LockedWheels {
    type Fact = Vec<String>;

    fn key(&self) -> String {
        "locked wheels".to_owned()
    }

    fn read(&self, file: Bytes) -> Result<Self::Fact, Defect> {
        let text = file.text(MAX_SIZE);
        let names = text.lines().filter_map(|line| line.strip_prefix("name = \"")).map(Manager::package_name);
        Ok(names.filter(|name| is_native(name)).collect())
    }
}
