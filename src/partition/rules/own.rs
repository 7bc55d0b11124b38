//! The user's own rules about whole groups.

use std::fmt;
use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use smallvec::SmallVec;

use crate::runtime::{Fingerprint, Meter, Work};
use crate::{Cell, Error, Grid};

/// It is given a group's cells in reading order.
#[derive(Clone)]
pub struct GroupTest(pub Arc<Test>);

type Test = dyn Fn(&[Cell]) -> bool + Send + Sync;

impl fmt::Debug for GroupTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GroupTest")
    }
}

/// Sets of places, each ascending and each once, in the order in which they were added.
#[derive(Debug, Default)]
pub struct GroupList {
    places: Vec<u32>,
    /// By set: where it ends.
    ends: Vec<usize>,
    table: HashTable<usize>,
}

impl GroupList {
    /// With room for this many sets. Growing a table of millions would take too long between two looks at the limits.
    pub fn with_capacity(sets: usize) -> Self {
        Self { table: HashTable::with_capacity(sets), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn get<'a>(places: &'a [u32], ends: &[usize], set: usize) -> &'a [u32] {
        &places[set.checked_sub(1).map_or(0, |before| ends[before])..ends[set]]
    }

    /// The table goes by the low bits.
    fn hash(set: &[u32]) -> u64 {
        set.fingerprint().rotate_left(32)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.ends.len()).map(|set| Self::get(&self.places, &self.ends, set))
    }

    pub fn contains(&self, set: &[u32]) -> bool {
        self.table.find(Self::hash(set), |&known| Self::get(&self.places, &self.ends, known) == set).is_some()
    }

    pub fn insert(&mut self, set: &[u32]) {
        if !self.contains(set) {
            let Self { places, ends, table } = self;
            places.extend_from_slice(set);
            ends.push(places.len());
            table.insert_unique(Self::hash(set), ends.len() - 1, |&known| {
                Self::hash(Self::get(places, ends, known))
            });
        }
    }
}

#[derive(Debug)]
pub struct OwnRules {
    cols: usize,
    tests: Vec<GroupTest>,
    /// The sets that are in every list of `choose_from`, if there is one.
    pub offered: Option<GroupList>,
    /// Every group that meets all rules of a call, once an attempt has been made to list them. Tests are then asked no more.
    pub passed: OnceLock<Option<GroupList>>,
}

impl OwnRules {
    /// Gives `None` if there are none.
    pub fn new(
        grid: &Grid,
        tests: &[GroupTest],
        lists: &[Arc<[Vec<Cell>]>],
        meter: &Meter,
    ) -> Result<Option<Arc<Self>>, Error> {
        let mut offered = None::<GroupList>;
        let mut places = Vec::new();
        for list in lists {
            let mut kept = GroupList::with_capacity(list.len());
            for set in list.iter() {
                places.clear();
                for &cell in set {
                    places.push(grid.place_for(cell, "set of `choose_from`")? as u32);
                }
                places.sort_unstable();
                places.dedup();
                if !places.is_empty() && offered.as_ref().is_none_or(|earlier| earlier.contains(&places)) {
                    kept.insert(&places);
                }
                meter.spend(60 + 10 * set.len() as Work)?;
            }
            offered = Some(kept);
        }
        let rules = Self { cols: grid.cols(), tests: tests.to_vec(), offered, passed: OnceLock::new() };
        Ok((!tests.is_empty() || !lists.is_empty()).then(|| Arc::new(rules)))
    }

    /// Places are ascending, here and below.
    pub fn is_offered(&self, places: &[u32]) -> bool {
        self.offered.as_ref().is_none_or(|offered| offered.contains(places))
    }

    /// Whether a group passes every test.
    pub fn is_allowed(&self, places: &[u32], meter: &Meter) -> bool {
        if self.tests.is_empty()
            || self.passed.get().and_then(Option::as_ref).is_some_and(|passed| passed.contains(places))
        {
            return true;
        }
        let cells: SmallVec<[Cell; 32]> =
            places.iter().map(|&place| Cell::at_index(place as usize, self.cols)).collect();
        self.tests.iter().all(|test| meter.call(|| test.0(&cells)))
    }

    /// Whether a group that meets the other rules meets these too.
    pub fn admit(&self, places: &[u32], meter: &Meter) -> bool {
        match self.passed.get() {
            Some(Some(passed)) => passed.contains(places),
            _ => self.is_offered(places) && self.is_allowed(places, meter),
        }
    }
}
