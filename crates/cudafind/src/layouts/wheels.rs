//! NVIDIA's wheels: one merged `nvidia/cu13` from CUDA 13, and a directory for each component before that.

use super::python;
use super::{Layout, Shape};
use crate::Target;
use crate::catalog::{self, Family, LIBRARIES};
use crate::evidence::major_of_soname;
use crate::host::{Filter, Host};
use crate::text::file_name;
use std::path::{Path, PathBuf};

pub use crate::catalog::installable::FIRST_MERGED;

static PARTS: Filter =
    Filter { name: "wheels", keep: |name| merged_major(name).is_some() || family_of(name).is_some() };

fn merged_major(name: &str) -> Option<u32> {
    name.strip_prefix("cu")?.parse().ok()
}

/// The family whose wheel unpacks into `nvidia/<name>`.
fn family_of(name: &str) -> Option<&'static Family> {
    let is_its = |dir: &str| dir.strip_prefix("nvidia/").and_then(|dir| dir.split('/').next()) == Some(name);
    catalog::families().find(|family| family.packages.wheel_dirs.iter().any(is_its))
}

pub(super) fn recognise(host: &Host, target: Target, root: &Path) -> Option<Vec<Shape>> {
    let name = file_name(root);
    if root.parent().is_some_and(|parent| parent.ends_with("nvidia")) && (PARTS.keep)(&name) {
        let mut shapes = in_site(host, root.parent()?.parent()?);
        if shapes.iter().any(|shape| shape.root == root) {
            shapes.retain(|shape| shape.root == root);
        } else if family_of(&name).is_some_and(Family::is_toolkit) {
            shapes.retain(|shape| shape.root.ends_with("nvidia"));
        }
        return Some(shapes);
    }
    if host.is_file(&root.join("pyvenv.cfg")) {
        let sites = python::environment_sites(host, target, root);
        return Some(sites.iter().flat_map(|site| in_site(host, site)).collect::<Vec<_>>());
    }
    let site = if name == "nvidia" { root.parent()? } else { root };
    (!host.children(&site.join("nvidia"), &PARTS).is_empty()).then(|| in_site(host, site))
}

/// An install for each CUDA major in a site-packages, newest first.
pub(crate) fn in_site(host: &Host, site: &Path) -> Vec<Shape> {
    let Ok(site) = host.real(site) else { return Vec::new() };
    let nvidia = site.join("nvidia");
    let parts = host.children(&nvidia, &PARTS);
    let shape = |root: &Path, prefixes, major| Shape {
        major,
        site: Some(site.clone()),
        ..Shape::new(Layout::Wheels, root, prefixes)
    };

    let merged = |part: &PathBuf| {
        let (major, root) = (merged_major(&file_name(part))?, host.real(part).ok()?);
        (major >= FIRST_MERGED).then(|| shape(&root, vec![root.clone()], Some(major)))
    };
    let mut shapes: Vec<_> = parts.iter().rev().filter_map(merged).collect();

    let separate: Vec<_> =
        parts.iter().filter(|part| family_of(&file_name(part)).is_some_and(Family::is_toolkit)).collect();
    // cu11 and cu12 wheels unpack into the same directories, so only their sonames tell them apart.
    let mut majors: Vec<u32> = Vec::new();
    for part in ["cuda_runtime", "cuda_nvrtc", "cublas"] {
        if separate.iter().any(|dir| dir.ends_with(part)) {
            for dir in ["lib", "bin"] {
                for library in host.children(&nvidia.join(part).join(dir), &LIBRARIES) {
                    majors.extend(major_of_soname(&file_name(&library)));
                }
            }
        }
    }
    majors.sort_unstable();
    majors.reverse();
    majors.dedup();
    shapes.extend(majors.iter().map(|&major| shape(&nvidia, Vec::new(), Some(major))));
    // With no toolkit at all, cuDNN and its like may still be here to fill a gap.
    if majors.is_empty() && (!separate.is_empty() || shapes.is_empty()) {
        shapes.push(shape(&nvidia, Vec::new(), None));
    }
    shapes
}

/// The prefixes that a family's own wheel has in this install's site-packages.
pub(super) fn family_prefixes(shape: &Shape, family: &Family, major: Option<u32>) -> Vec<PathBuf> {
    let Some(site) = shape.site.as_ref().filter(|_| shape.prefixes.is_empty() || !family.is_toolkit()) else {
        return Vec::new();
    };
    let major = shape.major.or(major).unwrap_or(FIRST_MERGED).to_string();
    family.packages.wheel_dirs.iter().map(|dir| site.join(dir.replace('*', &major))).collect()
}

/// The name of the wheel that has `family` for a CUDA major, without `-cu12`.
pub fn project(family: &Family, major: u32) -> Option<String> {
    // Wheels that are released apart keep one name for every major.
    let name = family.wheel_project(major).or_else(|| family.wheel_project(catalog::NEWEST_MAJOR))?;
    Some(name.trim_end_matches("-libs").to_owned())
}
