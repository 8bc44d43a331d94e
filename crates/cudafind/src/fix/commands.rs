//! The programs that carry a step out.

use super::Step;
use super::manager::Words;
use std::ffi::OsString;

impl Step {
    /// The commands of a step that is no matter of the shell's own variables. `options` go to cudafind.
    pub(crate) fn commands(&self, options: &[OsString]) -> Option<Vec<Words>> {
        Some(match self {
            Self::InstallToolkit { .. } | Self::RunUnder { .. } => vec![self.own_command(options)],
            Self::InstallPackages { manager, requirements, again } => manager.install(requirements, *again),
            Self::InstallFromIndex { manager, requirements, index } => {
                manager.install_from(index, requirements)
            }
            Self::RemovePackages { manager, names } => manager.remove(names),
            Self::RestorePackages { manager } => Vec::from_iter(manager.restore()),
            Self::DeclareDriver { manager, major } => Vec::from_iter(manager.declare_driver(*major)),
            Self::RemoveRecord { record } => vec![vec!["rm".into(), "-r".into(), record.into()]],
            Self::Run { words, as_root } => {
                vec![as_root.then(|| "sudo".into()).into_iter().chain(words.iter().cloned()).collect()]
            }
            _ => return None,
        })
    }

    /// The command line of a step that cudafind itself carries out.
    pub(super) fn own_command(&self, options: &[OsString]) -> Words {
        let mut words = vec!["cudafind".to_owned()];
        let list = |option: &str, items: &[String]| {
            (!items.is_empty()).then(|| [option.to_owned(), items.join(",")])
        };
        let chooses_toolkit = match self {
            Self::InstallToolkit { cuda, with } => {
                words.push("install".to_owned());
                words.extend(cuda.as_ref().map(ToString::to_string));
                words.extend(list("--with", with).into_iter().flatten());
                true
            }
            Self::UseToolkit { cuda, require, install } | Self::RunUnder { cuda, require, install, .. } => {
                words.push(if matches!(self, Self::RunUnder { .. }) { "run" } else { "env" }.to_owned());
                words.extend(install.then(|| "--install".to_owned()));
                words.extend(cuda.iter().flat_map(|cuda| ["--cuda".to_owned(), cuda.to_string()]));
                words.extend(list("--require", require).into_iter().flatten());
                cuda.is_some()
            }
            _ => false,
        };
        let mut words: Words = words.into_iter().map(Into::into).collect();
        // A step that chooses another toolkit cannot also keep the one that was named.
        let kept = options
            .chunks(2)
            .filter(|option| !chooses_toolkit || option[0] != "--toolkit" && option[0] != "--cuda");
        words.extend(kept.flatten().cloned());
        if let Self::RunUnder { command, .. } = self {
            words.push("--".into());
            words.extend(command.iter().cloned());
        }
        words
    }
}
