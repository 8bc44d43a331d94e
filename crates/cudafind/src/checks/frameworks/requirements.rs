//! Packages that are required for the use of CUDA and are not installed, as after `pip install --no-deps`.

use super::{Fault, Judge};
use crate::catalog::frameworks::variants::Variant;
use crate::catalog::frameworks::{self, TORCH};
use crate::catalog::{self, Registry};
use crate::evidence::distributions::{Distribution, Requirement};
use crate::programs::packages::{Package, is_native};

impl<'a> Judge<'a, '_> {
    pub(super) fn absent_requirements(&self, package: &Package) -> Option<Fault<'a>> {
        let (environment, cuda) = (self.environment, package.cuda().filter(|_| self.has_gpu())?);
        // A library may come from anywhere, and the loader decides. PyTorch and a framework's parts have their own checks.
        let is_judged_elsewhere = |name: &String| {
            is_native(name)
                || *name == TORCH.name && self.needs_torch(package)
                || package.framework.is_some_and(|row| row.includes(name) && package.plugin.is_some())
                || catalog::families()
                    .any(|family| family.package_names(Registry::PyPi, cuda.release()).contains(name))
        };
        let is_absent = |need: &&Requirement| {
            need.for_extra.is_none()
                && environment.get(&need.name).is_none()
                && !is_judged_elsewhere(&need.name)
                && !environment.installed.iter().any(|other| stands_in_for(other, &need.name))
        };
        let absent: Vec<_> =
            environment.requirements(&package.distribution).iter().filter(is_absent).cloned().collect();
        // conda has requirements of its own.
        (!absent.is_empty() && !environment.is_from_conda(&package.distribution))
            .then_some(Fault::Lacks(absent))
    }
}

/// Whether `other` is another build of the package `name`, as `pytorch-triton` is of `triton`.
fn stands_in_for(other: &Distribution, name: &str) -> bool {
    frameworks::of_package(name)
        .is_some_and(|row| row.is_installed_by(name) && row.is_installed_by(&other.name))
        || Variant::of(name).project == Variant::of(&other.name).project
}
