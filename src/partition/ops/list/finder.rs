//! Further results from the engines of `find`, for as long as the complete lister is slow to give any.
//!
//! A search that must reach every partition can be lost for ever in its first dead end, while `find` with
//! another seed is done at once. Each side's results are kept, so that the other does not repeat them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::Error;
use crate::partition::model::{Costs, Problem};
use crate::partition::ops::find;
use crate::partition::portfolio;
use crate::partition::result::{Ended, Labelling};
use crate::partition::rules::CheckedRules;
use crate::runtime::{Budget, MILLISECOND, Meter, Random, Settings, Work, bytes_of, luby};

/// A lister that has given this many results needs no more help. On a grid of up to `SMALL_GRID` places it
/// does not get lost, and keeping many would slow it.
const LISTED_ALONE_FROM: usize = 4096;
const LISTED_ALONE_ON_SMALL_GRID: usize = 16;
const SMALL_GRID: usize = 100;

/// What the set of found results takes for each, besides its labels.
const FOUND_BYTES: usize = 96;

/// The least work of one turn of the lister.
const SHORTEST_TURN: Work = 4 * MILLISECOND;

/// While the lister gives nothing, the finder may work this many times longer than it if that gives new
/// results, and this many times shorter if not.
const PREFERENCE: Work = 4;

#[derive(Debug, Clone)]
pub struct Finder {
    first: First,
    /// Its further results that the lister has yet to meet.
    found: FxHashSet<Vec<u32>>,
    /// The lister's results, back to back, for as long as the finder `is_active`.
    listed: Vec<u32>,
    pub is_active: bool,
    budget: Budget,
    /// The work of the first result.
    usual_work: Work,
    /// The work that the lister has done in vain, less the finder's own.
    credit: i64,
    attempts: u64,
    pub latest: Option<Labelling>,
}

/// The first result, which is looked for apart because nearly every listing has no other.
#[derive(Debug, Clone)]
struct First {
    /// Empty once the lister has met it.
    labels: Vec<u32>,
    /// Where the last result differed from it. The next one most likely differs there too.
    difference: usize,
}

impl Finder {
    /// `set_up` is about the work that the lister needs before it can start.
    pub fn new(first: &Labelling, usual_work: Work, set_up: Work, settings: Settings) -> Self {
        Self {
            first: First { labels: first.labels.to_vec(), difference: 0 },
            found: FxHashSet::default(),
            listed: Vec::new(),
            is_active: true,
            budget: Budget::new(settings.memory / 8),
            usual_work,
            credit: (set_up / PREFERENCE.pow(3)) as i64 - SHORTEST_TURN as i64 / 4,
            attempts: 0,
            latest: None,
        }
    }

    /// How long the lister may go on without a result.
    pub fn lister_turn(&self) -> Work {
        if self.is_active { SHORTEST_TURN.max(self.usual_work / PREFERENCE) } else { Work::MAX }
    }

    pub fn note_idle_turn(&mut self) {
        self.credit = self.credit.saturating_add_unsigned(self.lister_turn());
    }

    pub fn is_due(&self) -> bool {
        self.is_active && self.credit > 0
    }

    /// Makes one attempt, and returns whether `latest` is then a new result.
    pub fn attempt(
        &mut self,
        rules: &CheckedRules,
        problem: &Arc<Problem>,
        settings: Settings,
        meter: &Meter,
    ) -> Result<bool, Error> {
        self.attempts += 1;
        let start = meter.total();
        let seed = Random::new(settings.seed ^ self.attempts << 32).bits();
        let patience =
            luby(self.attempts) * (4 * self.usual_work + SHORTEST_TURN + 1000 * problem.total.size);
        let verdict = meter.within(patience, || {
            Ended::split(portfolio::decide(problem, Settings { seed, ..settings }, meter))
        })?;
        let mut is_new = false;
        if let Some(Ok(solution)) = verdict {
            let partition = find::verified(rules, problem, &solution, &Costs::NONE, meter)?.labelling;
            is_new = self.keep(partition.labels.to_vec());
            self.latest = Some(partition);
            meter.charge(self.listed.len() as Work / 8);
        }
        let work = meter.total() - start;
        self.credit -= if is_new { work / PREFERENCE } else { work * PREFERENCE + SHORTEST_TURN } as i64;
        Ok(is_new)
    }

    fn keep(&mut self, labels: Vec<u32>) -> bool {
        if labels == self.first.labels
            || self.found.contains(&labels)
            || self.listed.chunks(labels.len()).any(|listed| listed == labels)
        {
            return false;
        }
        self.is_active = self.budget.take(bytes_of(&labels) + FOUND_BYTES).is_ok();
        self.is_active && self.found.insert(labels)
    }

    /// Whether a result of the lister has not been given before.
    #[inline]
    pub fn lets_pass(&mut self, labels: &[u32]) -> bool {
        if self.is_active {
            self.note_listed(labels);
        }
        self.first.differs_from(labels) && (self.found.is_empty() || !self.found.remove(labels))
    }

    fn note_listed(&mut self, labels: &[u32]) {
        let most = if labels.len() <= SMALL_GRID { LISTED_ALONE_ON_SMALL_GRID } else { LISTED_ALONE_FROM };
        self.is_active = self.listed.len() < most.saturating_mul(labels.len())
            && self.budget.reserve(&mut self.listed, labels.len()).is_ok();
        if self.is_active { self.listed.extend_from_slice(labels) } else { self.listed = Vec::new() }
    }
}

impl First {
    #[inline]
    fn differs_from(&mut self, labels: &[u32]) -> bool {
        if self.labels.get(self.difference).is_none_or(|&label| label != labels[self.difference]) {
            return true;
        }
        let difference = self.labels.iter().zip(labels).position(|(one, other)| one != other);
        match difference {
            Some(index) => self.difference = index,
            None => self.labels = Vec::new(),
        }
        difference.is_some()
    }
}
