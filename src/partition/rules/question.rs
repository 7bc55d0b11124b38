//! The rules of a search, checked and turned into whole-number windows.

use smallvec::SmallVec;

use super::balance::Quota;
use super::{Amount, Balance, Measure, PerMeasure};
use crate::{Adjacency, Cell, Error, Grid};

/// The rules as the user gave them.
#[derive(Debug, Clone)]
pub struct Question {
    pub grid: Grid,
    pub k: usize,
    pub adjacency: Adjacency,
    /// Each is `None` until it is set, so that a reason can point out a forgotten default.
    pub balances: PerMeasure<Option<Balance>>,
    pub pins: Vec<(Cell, usize)>,
}

impl Question {
    pub fn new(grid: &Grid, k: usize) -> Self {
        Self {
            grid: grid.clone(),
            k,
            adjacency: Adjacency::Four,
            balances: PerMeasure::default(),
            pins: Vec::new(),
        }
    }

    /// The pins in reading order, without repeats.
    fn checked_pins(&self) -> Result<Vec<(Cell, usize)>, Error> {
        let Self { grid, k, .. } = self;
        for &(cell, group) in &self.pins {
            if grid.index_of(cell).is_none() {
                return Err(Error::PinOutsideGrid { cell, rows: grid.rows(), cols: grid.cols() });
            }
            if grid.get(cell).is_none() {
                return Err(Error::PinOnHole { cell });
            }
            if group >= *k {
                return Err(Error::PinToMissingGroup { cell, group, k: *k });
            }
        }
        let mut pins = self.pins.clone();
        pins.sort_unstable();
        pins.dedup();
        match pins.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(Error::ConflictingPins { cell: pair[0].0, groups: [pair[0].1, pair[1].1] }),
            None => Ok(pins),
        }
    }
}

/// What one rule asks of every group.
#[derive(Debug, Clone)]
pub struct Quotas {
    /// One for each group, or a single one for all.
    list: SmallVec<[Quota; 1]>,
    pub is_default: bool,
    /// Whether the rule is `equal`, with no tolerance.
    pub is_equal: bool,
}

impl Quotas {
    fn new(rule: Option<&Balance>, measure: Measure, total: u64, k: usize) -> Result<Self, Error> {
        let equal = &Balance::equal();
        let (is_default, rule) = (rule.is_none(), rule.unwrap_or(equal));
        Ok(Self { list: rule.quotas(measure, total, k)?, is_default, is_equal: rule == equal })
    }

    pub fn is_shared(&self) -> bool {
        self.list.len() == 1
    }

    #[inline]
    pub fn of(&self, group: usize) -> Quota {
        self.list[if self.is_shared() { 0 } else { group }]
    }
}

/// A question that makes sense. The engines and the verifier both start from here.
#[derive(Debug, Clone)]
pub struct CheckedRules {
    pub grid: Grid,
    pub k: usize,
    pub adjacency: Adjacency,
    /// What the whole grid holds.
    pub total: Amount,
    pub quotas: PerMeasure<Quotas>,
    /// Cells with their groups, in reading order and without repeats.
    pub pins: Vec<(Cell, usize)>,
}

impl CheckedRules {
    pub fn new(question: &Question) -> Result<Self, Error> {
        let Question { ref grid, k, adjacency, .. } = *question;
        if k == 0 {
            return Err(Error::NoGroups);
        }
        let total = Amount { size: grid.cell_count() as u64, sum: grid.total() };
        let quotas = PerMeasure::try_from_fn(|measure| {
            Quotas::new(question.balances[measure].as_ref(), measure, total[measure], k)
        })?;
        Ok(Self { grid: grid.clone(), k, adjacency, total, quotas, pins: question.checked_pins()? })
    }
}
