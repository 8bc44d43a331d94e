//! What is wrong with a machine, a binary or a failed build, and how to fix it.

mod causes;
mod child;
mod compiler;
mod driver;
mod glibc;
mod gpus;
mod packages;
mod remedies;

use crate::checks::suitability;
use crate::{Finding, Gpu, Machine};

impl Machine {
    /// The GPUs that the request names, or else this machine's. A foreign target or root has none.
    ///
    /// The driver is asked in a child process, with a time limit.
    pub fn gpus(&self) -> Vec<Gpu> {
        if self.survey.options.gpus.is_empty() { gpus::usable(&self.survey) } else { self.named_gpus() }
    }

    /// All that is wrong with the toolkit, its compiler, the packages, the driver and the loader, causes first.
    pub fn diagnose(&self) -> Vec<Finding> {
        let (survey, set) = (&*self.survey, self.selection().set.as_deref());
        let gpus: Vec<_> = self.gpus().iter().map(|gpu| gpu.arch).collect();
        let mut findings = match self.toolkit() {
            Ok(toolkit) => toolkit.findings(),
            Err(error) => error.findings().to_vec(),
        };
        if let Some(set) = set {
            findings.extend(suitability::of_toolkit(set, &gpus));
            findings.extend(compiler::check(set));
            findings.extend(glibc::check(set));
        }
        findings.extend(packages::check(survey, set));
        findings.extend(driver::check(survey));
        causes::only_causes(findings)
    }
}
