//! Building, sorting and thinning lists, in ways that compile quickly.
//!
//! The standard `collect`, `extend`, sort and hash set each bring dozens of functions for every type that they are
//! used with. Unoptimised, that is a third of the time that a build script waits for this library.

use std::cmp::Ordering;

/// `collect::<Vec<_>>()`, as one loop.
pub trait ToList: Iterator + Sized {
    fn to_list(self) -> Vec<Self::Item> {
        let mut list = Vec::new();
        list.push_all(self);
        list
    }
}

impl<I: Iterator> ToList for I {}

/// `extend`, as one loop.
pub trait PushAll<T> {
    fn push_all(&mut self, items: impl IntoIterator<Item = T>);
}

impl<T> PushAll<T> for Vec<T> {
    fn push_all(&mut self, items: impl IntoIterator<Item = T>) {
        for item in items {
            self.push(item);
        }
    }
}

/// A chain of iterators behind one type, so that it is compiled once and not again for each use.
pub struct Lazy<'a, T>(Box<dyn FnMut() -> Option<T> + 'a>);

impl<'a, T> Lazy<'a, T> {
    pub fn new(mut items: impl Iterator<Item = T> + 'a) -> Self {
        Self(Box::new(move || items.next()))
    }

    /// The items of `first`, then those of a list that is made only if they do not suffice.
    pub fn continued(
        first: impl IntoIterator<Item = T, IntoIter: 'a>,
        rest: impl FnOnce() -> Vec<T> + 'a,
    ) -> Self
    where
        T: 'a,
    {
        let (mut first, mut make, mut rest) = (first.into_iter(), Some(rest), Vec::new().into_iter());
        Self(Box::new(move || {
            if make.is_some() {
                if let Some(item) = first.next() {
                    return Some(item);
                }
                rest = make.take()?().into_iter();
            }
            rest.next()
        }))
    }
}

impl<T> Iterator for Lazy<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        (self.0)()
    }
}

/// The paths, names and addresses that a list has had so far.
#[derive(Default)]
pub struct Seen(foldhash::HashSet<Vec<u8>>);

impl Seen {
    pub fn is_new(&mut self, key: &[u8]) -> bool {
        self.0.insert(key.to_vec())
    }

    pub fn is_new_path(&mut self, path: &std::path::Path) -> bool {
        self.is_new(path.as_os_str().as_encoded_bytes())
    }

    pub fn is_new_object<T>(&mut self, object: &T) -> bool {
        self.is_new(&std::ptr::from_ref(object).addr().to_ne_bytes())
    }
}

fn sorted_indices(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices = (0..len).to_list();
    indices.sort_by(|&one, &other| compare(one, other));
    indices
}

/// Moves to each place the item that `sources` names for it.
fn arrange<T>(items: &mut [T], mut sources: Vec<usize>) {
    // Each cycle of the permutation is followed once.
    for start in 0..items.len() {
        let mut place = start;
        while sources[place] != start {
            items.swap(place, sources[place]);
            place = std::mem::replace(&mut sources[place], place);
        }
        sources[place] = place;
    }
}

/// A stable sort that works out each key once.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    if items.len() < 2 {
        return;
    }
    let mut keys = Vec::new();
    for item in &*items {
        keys.push(key(item));
    }
    arrange(items, order_of(&keys));
}

pub fn sort<T: Ord>(items: &mut [T]) {
    arrange(items, order_of(items));
}

fn order_of<K: Ord>(keys: &[K]) -> Vec<usize> {
    sorted_indices(keys.len(), &|one, other| keys[one].cmp(&keys[other]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_agrees_with_the_standard_stable_sort() {
        for len in 0..40 {
            let mut ours = (0..len).map(|index| (index * index * 7 % 11, index)).to_list();
            let mut standard = ours.clone();
            sort_by_key(&mut ours, |(key, _)| *key);
            standard.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, standard);
        }
    }
}
