//! What a snapshot asks of a machine, so that a replay with other options finds the answers on record.

use crate::catalog::{self, Family, HEADERS, Kind, Piece, Query};
use crate::project::Project;
use crate::sources::options::Options;
use crate::{Arch, Machine, Purpose};
use std::collections::HashSet;

/// Besides one of each release, this many installs are recorded fully enough to be named by `--toolkit`.
const MAX_NAMEABLE: usize = 20;

/// Some files are read only to be judged against a GPU and a driver, and others only when a build does not suit
/// those. So the machine is also examined for an old GPU, an old driver and a new GPU.
const OTHER_MACHINES: [(&str, Arch); 3] =
    [("580", Arch::new(50)), ("470", Arch::new(80)), ("580", Arch::new(120))];

pub(super) fn ask_all(machine: &Machine) {
    let (host, options) = (&machine.survey.host, &machine.survey.options);
    let with = |options| machine.with_options(options);
    // The command that replays looks for a project, even if the program that records did not.
    if options.project.is_none() && host.root().is_none() {
        drop(host.current_dir().map(|dir| Project::around(host, &dir)));
    }
    for &purpose in Purpose::ALL {
        let open = Options {
            purpose,
            toolkit: None,
            cuda: None,
            require: Vec::new(),
            driver: None,
            gpus: Vec::new(),
            ..options.clone()
        };
        let unconstrained = with(open.clone());
        diagnose(&unconstrained);
        find(&unconstrained, catalog::families().map(Family::main_piece));
        examine_each_file(&unconstrained);
        let mut releases = HashSet::new();
        for (index, considered) in unconstrained.installs().into_iter().enumerate() {
            let release = considered.install.release();
            if releases.insert(release) || index < MAX_NAMEABLE {
                let toolkit = Some(considered.install.root().to_owned());
                diagnose(&with(Options { toolkit, cuda: release.map(Into::into), ..open.clone() }));
            }
        }
    }
    for (driver, gpu) in OTHER_MACHINES {
        with(Options { driver: driver.parse().ok(), gpus: vec![gpu], ..options.clone() }).doctor();
    }
    diagnose(machine);
    find(machine, catalog::pieces());
}

/// A part of [`ask_all`] that reads most kinds of file.
pub(super) fn ask_some(machine: &Machine) {
    machine.diagnose();
    examine_each_file(machine);
}

fn diagnose(machine: &Machine) {
    machine.doctor();
    machine.installs();
    if let Ok(toolkit) = machine.toolkit() {
        toolkit.host_compiler();
        crate::resolve::architectures::of(&toolkit.set);
        catalog::pieces().for_each(|piece| drop(toolkit.set.lookup(piece)));
    }
}

/// A miss reads more than a lookup does, to say where the piece can be had.
fn find(machine: &Machine, pieces: impl Iterator<Item = Piece>) {
    for piece in pieces {
        drop(machine.find(&Query::from(piece)));
    }
}

/// Even those that no toolkit took, which `find --explain` lists.
fn examine_each_file(machine: &Machine) {
    let survey = &machine.survey;
    for family in catalog::families() {
        survey.named_for(family);
        for holder in survey.holders(family).iter() {
            for piece in family.pieces() {
                for found in holder.install.files(piece, holder.install.major()) {
                    if piece.kind == Kind::Include {
                        survey.host.children(&found.path, &HEADERS);
                    }
                }
            }
        }
    }
}
