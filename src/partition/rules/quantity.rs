//! The quantities of a question, each with what its rule asks of every group.

use smallvec::{SmallVec, smallvec};

use super::balance::Quota;
use super::{Balance, Measure, Window};
use crate::runtime::Meter;
use crate::{Error, Grid};

/// The size, the sum or a layer.
#[derive(Debug, Clone)]
pub struct Quantity {
    pub measure: Measure,
    /// With holes just where the map has them. The size has none, since every cell counts 1.
    pub values: Option<Grid>,
    pub total: u64,
    /// One for each group, or a single one for all.
    quotas: SmallVec<[Quota; 1]>,
    /// Whether its rule was never set.
    pub is_default: bool,
    /// Whether the rule is `equal`, with no tolerance.
    pub is_equal: bool,
    /// Whether it has targets, and no tolerance beyond rounding.
    pub is_exact: bool,
}

impl Quantity {
    pub fn new(
        measure: Measure,
        grid: &Grid,
        rule: Option<&Balance>,
        k: usize,
        meter: &Meter,
    ) -> Result<Self, Error> {
        let equal = &Balance::equal();
        let is_default = rule.is_none();
        let rule = rule.unwrap_or(equal);
        let values = (measure != Measure::Size).then(|| grid.clone());
        let total = values.as_ref().map_or(grid.cell_count() as u64, Grid::total);
        let quotas = rule.quotas(measure, total, k, meter)?;
        Ok(Self {
            measure,
            values,
            total,
            quotas,
            is_default,
            is_equal: rule == equal,
            is_exact: rule.is_exact(),
        })
    }

    /// A size without a rule.
    pub fn any_size(total: u64) -> Self {
        let any = Window::new(0, u64::MAX);
        let quotas = smallvec![Quota { window: any, target: any, entry: 0 }];
        Self {
            measure: Measure::Size,
            values: None,
            total,
            quotas,
            is_default: false,
            is_equal: false,
            is_exact: false,
        }
    }

    /// The same, counted in larger units, if every group may have a whole number of those.
    pub fn in_units_of(&self, unit: u64) -> Option<Self> {
        let mut divided = Self { total: self.total / unit, ..self.clone() };
        for Quota { window, .. } in &mut divided.quotas {
            *window = Some(window.intersection(Window::POSITIVE).divided_by(unit))
                .filter(|window| !window.is_empty())?;
        }
        Some(divided)
    }

    /// The value of a place that is no hole.
    #[inline]
    pub fn at(&self, place: usize) -> u32 {
        self.values.as_ref().map_or(1, |values| values.at(place).unwrap_or(0))
    }

    /// Asks what holds while the deviation is minimized: `near` gives the amounts that a group with some target may have. An exact
    /// rule only gives the targets. It is asked for each of `groups`, or just once if that is 1 and the rule has no list.
    pub fn aim_at(&mut self, groups: usize, near: &dyn Fn(usize, Window) -> Window) {
        self.quotas.resize(self.quotas.len().max(groups), self.quotas[0]);
        for (group, Quota { window, target, .. }) in self.quotas.iter_mut().enumerate() {
            *window =
                if self.is_exact { near(group, *target) } else { near(group, *target).intersection(*window) };
        }
        self.is_default = false;
        self.is_equal = false;
        self.is_exact = false;
    }

    /// Whether some share of the total is outside some group's window.
    pub fn can_bind(&self) -> bool {
        self.quotas.iter().any(|quota| quota.window.min > 0 || quota.window.max < self.total)
    }

    /// How far the amounts of `k` groups can move within their windows, as a share of the total. Less binds more.
    pub fn slack(&self, k: usize) -> f64 {
        let ends = |end: fn(Window) -> u64| {
            let all: f64 = self.quotas.iter().map(|quota| end(quota.window).min(self.total) as f64).sum();
            all * (k / self.quotas.len()) as f64 / self.total.max(1) as f64
        };
        if self.can_bind() {
            (1.0 - ends(|window| window.min)).min(ends(|window| window.max) - 1.0)
        } else {
            f64::MAX
        }
    }

    pub fn is_shared(&self) -> bool {
        self.quotas.len() == 1
    }

    #[inline]
    pub fn of(&self, group: usize) -> Quota {
        self.quotas[if self.is_shared() { 0 } else { group }]
    }
}
