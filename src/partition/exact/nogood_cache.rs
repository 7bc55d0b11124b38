//! Nogood recording (Dechter, 1990): a bounded memory of subproblems that have no partition.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::partition::runtime::Budget;

/// More entries would pause the search noticeably while the table grows.
const MOST_ENTRIES: usize = 1 << 19;
const FIRST_ENTRIES: usize = 1 << 6;

/// A cache with one place for each key. Keys are kept whole: it may forget, but is never wrong. A new key
/// overwrites an old one, which keeps it within its memory where a hash set would grow.
#[derive(Debug, Clone)]
pub struct NogoodCache<K> {
    entries: Vec<Option<K>>,
    inserted: usize,
    most_entries: usize,
}

impl<K: Copy + Eq + Hash> NogoodCache<K> {
    pub fn new(budget: &Budget) -> Self {
        // The old table lives on while the new one fills.
        let most_entries = (budget.left() / 2 / size_of::<Option<K>>()).min(MOST_ENTRIES);
        Self { entries: Vec::new(), inserted: 0, most_entries }
    }

    #[inline]
    pub fn contains(&self, key: &K) -> bool {
        self.entries.get(self.place(key)).is_some_and(|entry| entry.as_ref() == Some(key))
    }

    pub fn insert(&mut self, key: K) {
        self.inserted += 1;
        let grown = (self.entries.len() * 2).max(FIRST_ENTRIES);
        if self.inserted > self.entries.len() / 2 && grown <= self.most_entries {
            let old = std::mem::replace(&mut self.entries, vec![None; grown]);
            old.into_iter().flatten().for_each(|key| self.store(key));
        }
        self.store(key);
    }

    fn store(&mut self, key: K) {
        let place = self.place(&key);
        if let Some(entry) = self.entries.get_mut(place) {
            *entry = Some(key);
        }
    }

    #[inline]
    fn place(&self, key: &K) -> usize {
        FxBuildHasher.hash_one(key) as usize & self.entries.len().wrapping_sub(1)
    }
}
