//! Nogood recording (Dechter, 1990): a bounded memory of subproblems that have no partition.

use crate::runtime::{Budget, Fingerprint, Footprint};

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

impl<K: Copy + Eq + Fingerprint + Footprint> NogoodCache<K> {
    pub fn new(budget: &Budget) -> Self {
        // The old table lives on while the new one fills. An `Option` adds up to 16 bytes to a key.
        let most_entries = (budget.left() / 2 / (K::BYTES + 16)).min(MOST_ENTRIES);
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
        (((key.fingerprint() >> 32) * self.entries.len() as u64) >> 32) as usize
    }
}
