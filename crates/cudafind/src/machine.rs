//! A machine as one request sees it.

use crate::catalog::{Query, Tie};
use crate::finding::Finding;
use crate::host::Host;
use crate::resolve::{Loss, Selection, select};
use crate::sources::Stage;
use crate::sources::options::Options;
use crate::sources::survey::Survey;
use crate::{Artifact, Driver, Error, Gpu, Install, Target, Toolkit};
use crate::{Reason, Source, findings};
use std::sync::{Arc, OnceLock};

/// The installs and the driver of a machine, and the toolkit selected from them.
#[derive(Clone)]
pub struct Machine {
    pub(crate) survey: Arc<Survey>,
    selection: OnceLock<Arc<Selection>>,
}

impl std::fmt::Debug for Machine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Machine").field("target", &self.survey.target).finish_non_exhaustive()
    }
}

/// An install that selection considered, and what came of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Considered<'a> {
    /// The install.
    pub install: &'a Install,
    /// The variable, option or default that led to it.
    pub source: Source,
    /// Whether it anchors the toolkit.
    pub selected: bool,
    /// Why it did not, if it was weighed at all.
    pub lost_because: Option<Reason>,
}

impl Machine {
    pub(crate) fn new(host: Arc<Host>, options: Options) -> Self {
        Self { survey: Arc::new(Survey::new(host, options)), selection: OnceLock::new() }
    }

    /// The same machine, as other options see it.
    #[cfg(any(feature = "diagnose", feature = "handoff"))]
    pub(crate) fn with_options(&self, options: Options) -> Self {
        self.changed(self.survey.host.clone(), options)
    }

    /// The same files, with the variables of `host`, which must be a copy of this machine's.
    #[cfg(any(feature = "diagnose", feature = "handoff"))]
    pub(crate) fn changed(&self, host: Arc<Host>, options: Options) -> Self {
        Self { survey: Arc::new(self.survey.again(host, options)), selection: OnceLock::new() }
    }

    pub(crate) fn selection(&self) -> &Arc<Selection> {
        self.selection.get_or_init(|| Arc::new(select(&self.survey)))
    }

    /// The toolkit, or why there is none.
    pub fn toolkit(&self) -> Result<Toolkit, Error> {
        let selection = self.selection();
        match &selection.set {
            Some(set) => Ok(Toolkit {
                set: set.clone(),
                selection: selection.clone(),
                selected_by: set.anchor.source.to_string(),
                view: Arc::default(),
            }),
            None => Err(Error::new(findings::finish(
                &self.survey,
                findings::without_toolkit(&self.survey, &selection.passed),
            ))),
        }
    }

    /// The artifact for `query`, with what is wrong around it. The driver's libraries need no toolkit.
    pub fn find(&self, query: &Query) -> Result<(Artifact, Vec<Finding>), Error> {
        match self.toolkit() {
            Ok(toolkit) => Ok((toolkit.get(query)?, toolkit.findings_about(query))),
            Err(_) if query.piece.family.tie == Tie::Driver && self.survey.target.has_cuda() => {
                let library = self.survey.driver_library(query.piece);
                library
                    .map(|library| (library, Vec::new()))
                    .ok_or_else(|| findings::no_driver(&self.survey, query.piece).into())
            }
            Err(error) => Err(error),
        }
    }

    /// Every install, once each, in the order of selection.
    pub fn installs(&self) -> Vec<Considered<'_>> {
        let selection = self.selection();
        let losses: std::collections::HashMap<_, _> =
            selection.passed.iter().map(|passed| (Arc::as_ptr(&passed.lead.install), &passed.loss)).collect();
        let considered = self.survey.everything().iter().filter_map(|lead| {
            let install = &*lead.install;
            let selected = selection.set.as_ref().is_some_and(|set| set.is_own(install));
            let is_alias = || matches!(lead.stage, Stage::Default | Stage::Others) && install.is_only_links();
            let lost_because =
                losses.get(&Arc::as_ptr(&lead.install)).map(|loss: &&Loss| Reason::from(*loss));
            (selected || install.is_usable() && !is_alias()).then_some(Considered {
                install,
                source: lead.source,
                selected,
                lost_because,
            })
        });
        considered.collect()
    }

    /// What is wrong with the variables and installs that selection met.
    pub fn findings(&self) -> Vec<Finding> {
        match self.toolkit() {
            Ok(toolkit) => toolkit.selection_findings(),
            Err(error) => error.findings().to_vec(),
        }
    }

    /// The driver, from its files or from the request.
    pub fn driver(&self) -> Option<&Driver> {
        self.survey.driver()
    }

    /// The GPUs that the request names.
    pub fn named_gpus(&self) -> Vec<Gpu> {
        self.survey.options.gpus.iter().map(|&arch| Gpu { name: arch.to_string(), arch }).collect()
    }

    /// The platform that libraries are wanted for.
    pub fn target(&self) -> Target {
        self.survey.target
    }
}
