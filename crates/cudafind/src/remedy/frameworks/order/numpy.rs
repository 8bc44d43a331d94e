//! Keeping NumPy to the versions that a package can be imported with.

use super::Order;
use crate::catalog::frameworks::Framework;
use crate::catalog::frameworks::numpy::{NUMPY, limit};
use crate::evidence::distributions::Requirement;
use pep440_rs::Version;

impl Order<'_> {
    /// Whether every installed package accepts one of the `wanted` versions of NumPy.
    pub fn may_have_numpy(&self, wanted: &Requirement) -> bool {
        let environment = self.environment;
        environment
            .installed
            .iter()
            .filter_map(|by| environment.numpy_need(by))
            .all(|need| need.overlaps(wanted))
    }

    /// Installs the NumPy that the package called `name` wants, unless another package forbids it.
    pub fn hold_numpy(&mut self, name: &str, wanted: &Requirement) {
        match self.environment.get(NUMPY) {
            _ if !self.may_have_numpy(wanted) => self.advise(format!(
                "install a newer {name}, or give it an environment of its own: another package needs this NumPy"
            )),
            Some(numpy) if self.environment.is_from_conda(numpy) => self.install_with_conda([wanted.to_string()]),
            _ => self.install(wanted.to_string()),
        }
    }

    /// An installer would keep or fetch a NumPy that breaks this version, as its requirements do not forbid that.
    pub(super) fn suit_numpy_to(&mut self, framework: &Framework, version: &Version) {
        let wanted = limit(framework, &version.only_release()).and_then(Requirement::parse);
        if let Some(wanted) = wanted.filter(|wanted| !self.environment.is_met(wanted)) {
            self.hold_numpy(framework.name, &wanted);
        }
    }
}
