//! What every finding goes through on its way to the user.

use crate::Finding;
use crate::sources::survey::Survey;
use std::ffi::OsString;

/// The options that say what machine or toolkit is meant. A fix that runs cudafind again must give them again.
const KEPT: [(&str, &str); 7] = [
    ("CUDAFIND_TOOLKIT", "--toolkit"),
    ("CUDAFIND_CUDA", "--cuda"),
    ("CUDAFIND_REQUIRE", "--require"),
    ("CUDAFIND_PYTHON", "--python"),
    ("CUDAFIND_DRIVER", "--driver"),
    ("CUDAFIND_GPU", "--gpu"),
    ("CUDAFIND_TARGET", "--target"),
];

/// Those that were given as options. The next command inherits the variables by itself.
pub fn options_to_keep(survey: &Survey) -> Vec<OsString> {
    let mut words = Vec::new();
    // Cargo names the target even where it is this machine.
    for (variable, option) in
        KEPT.into_iter().filter(|(_, option)| *option != "--target" || survey.is_cross())
    {
        let given = survey.options.as_variables.iter().find(|(name, _)| *name == variable);
        if let Some((_, value)) = given.filter(|(_, value)| survey.host.actual_var(variable) != Some(value)) {
            words.extend([option.into(), value.clone()]);
        }
    }
    words
}

pub fn finish(survey: &Survey, findings: Vec<Finding>) -> Vec<Finding> {
    let with_options = |finding: Finding| match finding.cure.clone() {
        Some(cure) => finding.fix(crate::Fix { options: options_to_keep(survey), ..cure }),
        None => finding,
    };
    super::recorded::supported(&survey.host, findings).into_iter().map(with_options).collect()
}
