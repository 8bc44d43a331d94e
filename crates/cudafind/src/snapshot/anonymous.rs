//! Taking people's names out of a snapshot. Each is replaced everywhere by one stand-in, so paths still join up.

use crate::catalog::Query;
use crate::host::Host;
use crate::text::file_name;
use serde_json::Value;
use std::collections::BTreeSet;

/// Names that are nobody's, and that discovery or the format itself depends on.
const COMMON: &str = "bin conda cuda debian dir envs etc file home include lib lib64 link linux local nix nvidia opt packages \
    program python root share site store system targets tmp user usr venv wheels";

/// A shorter name may be part of any file's, so it is replaced only where it is a whole directory's.
const SHORTEST_IN_A_WORD: usize = 4;

pub(super) fn scrub(document: &mut Value, host: &Host) {
    let logins = ["USER", "LOGNAME", "USERNAME", "SUDO_USER"]
        .iter()
        .filter_map(|name| Some(host.var(name)?.to_string_lossy().into_owned()));
    let homes = host.home().into_iter().flat_map(|home| host.real(&home).into_iter().chain([home]));
    let mut names: BTreeSet<String> = logins.chain(homes.map(|home| file_name(&home).into_owned())).collect();
    // Other people's too, as in a colleague's environment on PATH.
    let text = document.to_string().replace("\\\\", "/");
    let after_homes =
        ["\"/home/", ":/home/", " /home/", "/Users/"].iter().flat_map(|homes| text.split(homes).skip(1));
    names.extend(
        after_homes.filter_map(|rest| rest.split(['/', '"', ':', ';', ' ', '\'']).next()).map(str::to_owned),
    );

    let is_stand_in =
        |name: &str| name.trim_end_matches(|character: char| character.is_ascii_digit()) == "user";
    names.retain(|name| {
        !name.is_empty()
            && !is_stand_in(name)
            && !COMMON.split(' ').any(|common| common == name)
            && Query::known(name).is_none()
    });
    let stand_ins = (1..).map(|number| format!("user{number}")).filter(|stand_in| !text.contains(stand_in));
    let mut renames: Vec<_> = names.into_iter().zip(stand_ins).collect();
    renames.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    let rename = |text: &str| {
        renames.iter().fold(text.to_owned(), |text, (name, stand_in)| replaced(&text, name, stand_in))
    };

    rename_strings(document, &rename);
    if let Value::Object(tree) = &mut document["tree"] {
        rename_keys(tree, &rename);
        tree.values_mut().filter_map(Value::as_object_mut).for_each(|entries| rename_keys(entries, &rename));
    }
}

fn replaced(text: &str, name: &str, stand_in: &str) -> String {
    let is_edge = |character: char| match name.len() {
        SHORTEST_IN_A_WORD.. => !character.is_alphabetic(),
        _ => "/\\:; \"'".contains(character),
    };
    let (mut result, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(name) {
        if text[..at].chars().next_back().is_none_or(is_edge)
            && text[at + name.len()..].chars().next().is_none_or(is_edge)
        {
            result.extend([&text[copied..at], stand_in]);
            copied = at + name.len();
        }
    }
    result + &text[copied..]
}

fn rename_strings(value: &mut Value, rename: &impl Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = rename(text),
        Value::Array(items) => items.iter_mut().for_each(|item| rename_strings(item, rename)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rename_strings(field, rename)),
        _ => {}
    }
}

fn rename_keys(map: &mut serde_json::Map<String, Value>, rename: &impl Fn(&str) -> String) {
    *map = std::mem::take(map).into_iter().map(|(key, value)| (rename(&key), value)).collect();
}
