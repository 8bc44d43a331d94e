//! What a project's tool can put back by itself.

use crate::Manager;
use crate::host::files::MAX_SIZE;
use crate::host::{Bytes, Defect, Host, Probe};
use crate::programs::packages::is_native;

/// Whether the project's lock has each of NVIDIA's wheels among `requirements`. Poetry has left them out where it took
/// a package's requirements from another platform's wheel, and no lock has those of a package that was added by hand.
pub fn lock_has_all(host: &Host, manager: &Manager, requirements: &[String]) -> bool {
    let lock = match manager {
        Manager::UvProject { dir, .. } => dir.join("uv.lock"),
        Manager::Poetry { dir, .. } => dir.join("poetry.lock"),
        _ => return false,
    };
    let mut wheels =
        requirements.iter().map(|text| Manager::package_name(text)).filter(|name| is_native(name));
    wheels.all(|name| host.probe(&lock, LockedWheels).map_or(true, |locked| locked.contains(&name)))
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
