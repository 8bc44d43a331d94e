//! The components that were asked for, and why they cannot be had if they cannot.

use crate::catalog::installable::{self, Source};
use crate::catalog::{Kind, NEWEST_MAJOR, Piece, Quirk, Tie};
use crate::text::list_items;
use crate::{Error, Query, Release, Target};

/// What `--with` takes for the whole toolkit.
pub const ALL: &str = "all";

/// What was asked for besides the base.
#[derive(Clone, Default)]
pub(super) struct Wish {
    pub additions: Vec<Piece>,
    pub is_all: bool,
}

impl Wish {
    pub fn new(with: &[&str], required: &[Query]) -> Result<Self, Error> {
        let mut wish = Self::default();
        let mut pieces: Vec<_> = required.iter().map(|query| query.piece).collect();
        for name in with.iter().flat_map(|list| list_items(list)) {
            if name.eq_ignore_ascii_case(ALL) {
                wish.is_all = true;
            } else {
                pieces.push(installable::named(name)?);
            }
        }
        Ok(Self { additions: installable::additions(pieces), ..wish })
    }

    pub fn source(&self, release: Release, target: Target) -> Option<Source> {
        Source::of(&self.additions, release, target)
    }

    pub fn pieces(&self, source: Source, release: Release, target: Target) -> Vec<Piece> {
        let whole = if self.is_all { source.whole_toolkit(release, target) } else { Vec::new() };
        installable::additions(whole.into_iter().chain(self.additions.iter().copied()))
    }

    /// The names of its pieces, with `all` for those that it stands for.
    pub fn short_names(&self, source: Source, release: Release, target: Target) -> Vec<String> {
        let whole = Self { additions: Vec::new(), is_all: self.is_all }.pieces(source, release, target);
        let beyond = self
            .additions
            .iter()
            .filter(|piece| !whole.contains(piece))
            .map(|piece| installable::with_name(*piece));
        self.is_all.then(|| ALL.to_owned()).into_iter().chain(beyond).collect()
    }

    /// Why no source has all of it for any of `releases`.
    pub fn refusal(&self, releases: &[Release], target: Target) -> Error {
        let has = |source: Source, piece: Piece| {
            releases.iter().any(|release| source.supplies(piece, *release, target))
        };
        let is_installable =
            |piece: &Piece| releases.iter().any(|release| Source::of(&[*piece], *release, target).is_some());
        let (oldest, newest) = (releases[0], releases[releases.len() - 1]);
        let cuda = match newest {
            _ if newest.major == installable::LAST_MAJOR => "any release".to_owned(),
            _ if newest == oldest => format!("CUDA {newest}"),
            _ if newest.major == oldest.major => format!("CUDA {}", newest.major),
            _ => format!("CUDA {} to {}", oldest.major, newest.major),
        };
        let Some(&piece) = self.additions.iter().find(|piece| !is_installable(piece)) else {
            let lacked_by = |source| {
                self.additions
                    .iter()
                    .find(|piece| !has(source, **piece))
                    .map(|piece| installable::with_name(*piece))
            };
            return Error::failed(match (lacked_by(Source::Wheels), lacked_by(Source::Conda)) {
                (Some(in_conda), Some(in_wheels)) => format!(
                    "{in_conda} comes only from conda-forge, and {in_wheels} only from PyPI: install them one at a time"
                ),
                _ => format!("no one install of {cuda} can have all of these: install them one at a time"),
            });
        };
        let (name, family) = (installable::with_name(piece), piece.family);
        let wheels = installable::wheel_requirements(
            family,
            *releases.iter().rfind(|release| release.major <= NEWEST_MAJOR).unwrap_or(&oldest),
        );
        let instead = match family.removed {
            Some((gone, successor)) if gone <= oldest => format!("CUDA {gone} removed it; use {successor}"),
            _ if family.tie == Tie::Driver => "it comes with the driver".to_owned(),
            _ if piece.has(Quirk::Retired) => {
                format!("current versions of {} no longer have it", family.name)
            }
            _ if !family.packages.platforms.include(target) => format!("it is not made for {target}"),
            _ if family.since.is_some_and(|since| since > newest) => {
                "it came with a later release".to_owned()
            }
            _ if piece.kind != Kind::Static && !wheels.is_empty() => {
                format!(
                    "`pip install {}` puts it in a Python environment, where cudafind finds it",
                    wheels[0]
                )
            }
            _ => "take it from NVIDIA's own downloads or from your distribution".to_owned(),
        };
        Error::failed(format!("{name} cannot be installed with {cuda}: {instead}"))
    }
}
