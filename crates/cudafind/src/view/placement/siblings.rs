//! What a toolkit's view means for the other views in its cache, which build directories may still name.

use crate::catalog::known;
use crate::checks::store::Stored;
use crate::resolve::Set;
use crate::store::views::{Placed, Tree, Views};
use crate::text::{file_name, quote_word};
use crate::view::identity::{self, COMPILER};
use crate::view::tree::sources;
use std::path::Path;

/// Makes the views of this release that were cleaned away again, as far as their installs are what they were.
pub(super) fn restore(set: &Set, views: &Views) {
    let is_sound = |tree: &Tree| {
        let anchors = sources(tree).first().map(|root| set.survey.installs_at(root)).unwrap_or_default();
        anchors
            .iter()
            .any(|anchor| [anchor.release(), anchor.release_of(known::CUDART)].contains(&set.release))
    };
    // They are a courtesy to old builds, which must not stop this one.
    let _ = views.restore(&identity::name_start(set), is_sound);
}

/// Stops the views whose nvcc has been upgraded in place, and so is not the release that they say.
pub(super) fn retire_outdated(set: &Set, views: &Views) {
    let Some((now, nvcc)) = set.get(known::NVCC).and_then(|nvcc| Some((nvcc.release?.to_string(), nvcc)))
    else {
        return;
    };
    let origin = identity::origin(set);
    for (path, manifest) in views.list() {
        let Some(manifest) = manifest.filter(|manifest| origin.is_some() && manifest.origin == origin) else {
            continue;
        };
        if let Some(then) = manifest.says(COMPILER).filter(|then| *then != now)
            && views.has_compiler(&path, &nvcc.file)
        {
            let _ = views.retire(
                &path,
                refusal(&format!(
                    "this nvcc was CUDA {then}, and its install has become {now}. \
                 Configure the build afresh under `cudafind run`, as with `cmake --fresh`"
                )),
            );
        }
    }
}

/// A script that only fails.
pub(super) fn refusal(reason: &str) -> Vec<u8> {
    let message = quote_word(format!("cudafind: {reason}"));
    [b"#!/bin/sh\necho ", message.as_encoded_bytes(), b" >&2\nexit 1\n"].concat()
}

/// An earlier view of the same toolkit that lacks libraries of its new one.
pub(super) fn left_behind(set: &Set, views: &Views, placed: &Placed) -> Option<Stored> {
    let Placed { path, tree, is_new: true, .. } = placed else { return None };
    let ours = sources(tree);
    let is_of_release =
        |other: &Path| other != path && file_name(other).starts_with(&identity::name_start(set));
    views.list().into_iter().filter(|(other, _)| is_of_release(other)).find_map(|(earlier, manifest)| {
        let older = views.tree(&earlier, &manifest?)?;
        let theirs = sources(&older);
        if theirs.first() != ours.first() || !theirs.iter().all(|source| ours.contains(source)) {
            return None;
        }
        let is_library = |link: &Path| link.extension().is_some_and(|end| end == "so");
        let new = tree.links().filter(|(link, target)| target.is_absolute() && older.link(link).is_none());
        let mut lacking: Vec<_> =
            new.filter(|(link, _)| is_library(link)).map(|(link, _)| file_name(link).into_owned()).collect();
        lacking.sort_unstable();
        lacking.dedup();
        lacking.truncate(3);
        (!lacking.is_empty()).then_some(Stored::ViewLeftBehind { earlier, lacking })
    })
}
