//! The user's own rules about whole groups: the tests of `allow`, and the lists of `choose_from`.
//!
//! Throughout this file, a group is a slice of ascending places.

use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;

use crate::Error;
use crate::partition::graph::{AnyMap, Closure, GivenPlace, Place};
use crate::rows::Rows;
use crate::runtime::{Fingerprint, Meter, cost};

/// A test of `allow`, which says whether a group is acceptable.
pub type GroupTest = Closure<dyn Fn(&[Place]) -> bool + Send + Sync>;

/// A list of `choose_from` as the user gave it.
pub type GivenGroups = Arc<[Vec<GivenPlace>]>;

/// A set of groups, which keeps the order in which they were added.
#[derive(Debug, Default)]
pub struct GroupList {
    groups: Rows<Place>,
    /// Finds a group's row in `groups` by the hash of its places.
    table: HashTable<usize>,
}

impl GroupList {
    /// An empty list with room for this many groups. Growing a table of millions would delay a stop.
    pub fn with_capacity(groups: usize) -> Self {
        Self { groups: Rows::default(), table: HashTable::with_capacity(groups) }
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Place]> {
        self.groups.iter()
    }

    pub fn contains(&self, group: &[Place]) -> bool {
        self.table.find(hash(group), |&row| self.groups[row] == *group).is_some()
    }

    pub fn insert(&mut self, group: &[Place]) {
        if !self.contains(group) {
            self.groups.push_row(group.iter().copied());
            self.table.insert_unique(hash(group), self.groups.len() - 1, |&row| hash(&self.groups[row]));
        }
    }
}

fn hash(group: &[Place]) -> u64 {
    let state = group.iter().fold(0, |state, place| u64::from(place.0).stir(state));
    // The high bits of a fingerprint are the well mixed ones, and the table picks a bucket by the low bits.
    state.fingerprint().rotate_left(32)
}

#[derive(Debug)]
pub struct OwnRules {
    tests: Vec<GroupTest>,
    /// The groups that are in every list of `choose_from`, or `None` if there is no such list.
    pub offered: Option<GroupList>,
    /// Every group that meets all rules, so that engines need not call the user's tests again. It is set after the first attempt
    /// to list these groups, and is `None` if they were too many.
    pub passed: OnceLock<Option<GroupList>>,
}

impl OwnRules {
    /// Checks and combines the user's `allow` tests and `choose_from` lists. Gives `None` if there are neither.
    pub fn new(
        map: &AnyMap,
        tests: &[GroupTest],
        lists: &[GivenGroups],
        meter: &Meter,
    ) -> Result<Option<Arc<Self>>, Error> {
        if tests.is_empty() && lists.is_empty() {
            return Ok(None);
        }
        let mut offered = None::<GroupList>;
        let mut group = Vec::new();
        for list in lists {
            let mut kept = GroupList::with_capacity(list.len());
            for given in list.iter() {
                group.clear();
                for &place in given {
                    group.push(map.checked_place(place, "set of `choose_from`")?);
                }
                group.sort_unstable();
                group.dedup();
                if !group.is_empty() && offered.as_ref().is_none_or(|earlier| earlier.contains(&group)) {
                    kept.insert(&group);
                }
                meter.spend(cost::HASH + cost::times(given.len(), cost::VISIT))?;
            }
            offered = Some(kept);
        }
        Ok(Some(Arc::new(Self { tests: tests.to_vec(), offered, passed: OnceLock::new() })))
    }

    /// Whether a group is in every list of `choose_from`.
    pub fn is_offered(&self, group: &[Place]) -> bool {
        self.offered.as_ref().is_none_or(|offered| offered.contains(group))
    }

    /// Asks every test of `allow` about a group.
    pub fn is_allowed(&self, group: &[Place], meter: &Meter) -> bool {
        self.tests.iter().all(|test| meter.call(|| test.0(group)))
    }

    /// Whether a group that meets all other rules meets the user's own too. It looks in `passed` if it can.
    pub fn admit(&self, group: &[Place], meter: &Meter) -> bool {
        match self.passed.get() {
            Some(Some(passed)) => passed.contains(group),
            _ => self.is_offered(group) && self.is_allowed(group, meter),
        }
    }
}
