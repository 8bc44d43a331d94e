//! Sorting that is compiled once.
//!
//! The standard sort is compiled again for each call, and every build script that uses this crate would wait for that.

use std::cmp::Ordering;

fn sorted_indices(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..len).collect();
    indices.sort_by(|&one, &other| compare(one, other));
    indices
}

/// A stable sort that works out each key once.
pub fn sort_by_key<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    if items.len() < 2 {
        return;
    }
    let (mut keys, mut unsorted) = (Vec::new(), Vec::new());
    for item in std::mem::take(items) {
        keys.push(key(&item));
        unsorted.push(Some(item));
    }
    for index in sorted_indices(keys.len(), &|one, other| keys[one].cmp(&keys[other])) {
        items.push(unsorted[index].take().expect("each index comes once"));
    }
}
