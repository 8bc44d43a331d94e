//! Values that are worked out once.

use crate::catalog::Kind;
use foldhash::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// The key of every memo in this crate, so that one hash map is compiled for them all.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// A directory, perhaps for one CUDA major.
    Place(PathBuf, Option<u32>),
    /// A family or a component, perhaps for one CUDA major.
    Name(&'static str, Option<u32>),
    /// A piece of the install at this address.
    Piece(usize, &'static str, Kind),
}

/// Working one value out may ask for another.
pub struct Memo<K, V>(Mutex<(HashMap<K, usize>, Vec<V>)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::new((HashMap::default(), Vec::new())))
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let (places, values) = &*lock()
            && let Some(&place) = places.get(&key)
        {
            return values[place].clone();
        }
        let value = work_out();
        let (places, values) = &mut *lock();
        let place = *places.entry(key).or_insert(values.len());
        if place == values.len() {
            values.push(value);
        }
        values[place].clone()
    }
}
