//! The rules of a search, checked and turned into whole-number windows.

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::balance::Quota;
use super::{Amount, Balance, Measure, PerMeasure, Window};
use crate::partition::graph::{Neighbourhood, Topology};
use crate::partition::runtime::{Meter, run_to_end};
use crate::{Cell, Error, Grid};

/// The rules as the user gave them.
#[derive(Debug, Clone)]
pub struct Question {
    pub grid: Grid,
    pub k: usize,
    pub topology: Topology,
    /// Each is `None` until it is set, so that a reason can point out a forgotten default.
    pub balances: PerMeasure<Option<Balance>>,
    pub pins: Vec<(Cell, usize)>,
}

impl Question {
    pub fn new(grid: &Grid, k: usize) -> Self {
        Self {
            grid: grid.clone(),
            k,
            topology: Topology::default(),
            balances: PerMeasure::default(),
            pins: Vec::new(),
        }
    }

    /// The pins without repeats.
    async fn checked_pins(&self, meter: &Meter) -> Result<Vec<(Cell, usize)>, Error> {
        let Self { grid, k, .. } = self;
        let mut lowest_groups = FxHashMap::with_capacity_and_hasher(self.pins.len(), FxBuildHasher);
        let (mut pins, mut conflict) = (Vec::with_capacity(self.pins.len()), None);
        for &(cell, group) in &self.pins {
            let Some(place) = grid.index_of(cell) else {
                return Err(Error::PinOutsideGrid { cell, rows: grid.rows(), cols: grid.cols() });
            };
            if grid.at(place).is_none() {
                return Err(Error::PinOnHole { cell });
            } else if group >= *k {
                return Err(Error::PinToMissingGroup { cell, group, k: *k });
            }
            let lowest = lowest_groups.entry(place as u32).or_insert_with(|| {
                pins.push((cell, group));
                group
            });
            if *lowest != group {
                let found = (cell, [group.min(*lowest), group.max(*lowest)]);
                (*lowest, conflict) = (found.1[0], Some(found.min(conflict.unwrap_or(found))));
            }
            meter.spend(40).await;
        }
        conflict.map_or(Ok(pins), |(cell, groups)| Err(Error::ConflictingPins { cell, groups }))
    }
}

/// What one rule asks of every group.
#[derive(Debug, Clone, Default)]
pub struct Quotas {
    /// One for each group, or a single one for all.
    list: SmallVec<[Quota; 1]>,
    pub is_default: bool,
    /// Whether the rule is `equal`, with no tolerance.
    pub is_equal: bool,
    /// Whether it has targets, and no tolerance beyond rounding.
    is_exact: bool,
}

impl Quotas {
    async fn new(question: &Question, measure: Measure, total: u64, meter: &Meter) -> Result<Self, Error> {
        let (equal, rule) = (&Balance::equal(), question.balances[measure].as_ref());
        let (is_default, rule) = (rule.is_none(), rule.unwrap_or(equal));
        Ok(Self {
            list: rule.quotas(measure, total, question.k, meter).await?,
            is_default,
            is_equal: rule == equal,
            is_exact: rule.is_exact(),
        })
    }

    /// What is asked while the deviation is minimized, and may be this large. An exact rule only gives the targets.
    pub fn within_deviation(&self, most: u64) -> Self {
        let list = self.list.iter().map(|&Quota { window, target, entry }| {
            let near = Window::new(target.min.saturating_sub(most), target.max.saturating_add(most));
            Quota { window: if self.is_exact { near } else { near.intersection(window) }, target, entry }
        });
        Self { list: list.collect(), is_default: false, is_equal: false, is_exact: false }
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
    pub neighbourhood: Arc<Neighbourhood>,
    /// What the whole grid holds.
    pub total: Amount,
    pub quotas: PerMeasure<Quotas>,
    /// Cells with their groups, without repeats.
    pub pins: Vec<(Cell, usize)>,
}

impl CheckedRules {
    pub async fn new(question: &Question, meter: &Meter) -> Result<Self, Error> {
        let Question { ref grid, k, ref topology, .. } = *question;
        if k == 0 {
            return Err(Error::NoGroups);
        }
        let total = Amount { size: grid.cell_count() as u64, sum: grid.total() };
        let mut quotas = PerMeasure::<Quotas>::default();
        for measure in Measure::ALL {
            quotas[measure] = Quotas::new(question, measure, total[measure], meter).await?;
        }
        topology.check(grid, meter).await?;
        Ok(Self {
            grid: grid.clone(),
            k,
            neighbourhood: Arc::new(Neighbourhood::new(topology, grid, meter).await),
            total,
            quotas,
            pins: question.checked_pins(meter).await?,
        })
    }

    pub fn unmetered(question: &Question) -> Result<Self, Error> {
        let meter = &Meter::default();
        run_to_end(meter, Self::new(question, meter))
    }
}
