//! How far each group is from its windows, and what that costs.
//!
//! Energies are in units of the temperature. A group pays for the squares of its errors, and a flat
//! fine for having any. It also pays a *price* for each cell and each unit of value. Prices integrate
//! the errors, so they settle wherever they hold a group against the pull of its border.

use super::goals::Goals;
use super::terrain::{Load, Terrain};
use crate::partition::runtime::Meter;

/// The most error, in nodes, that a price responds to at once.
const MOST_RESPONSE: f64 = 3.0;

/// The weights of the energy's terms.
#[derive(Debug, Clone, Copy, Default)]
pub struct Weights {
    /// For the border between two typical nodes.
    pub border: f64,
    /// For a corner, against a side. Corners smooth the way between shapes, but aren't border.
    pub corner: f64,
    /// For the square of an error of one typical node.
    pub size: f64,
    pub sum: f64,
    /// For a group that is outside its windows at all.
    pub fine: f64,
}

/// One group's account.
#[derive(Debug, Clone, Copy, Default)]
pub struct Account {
    /// What it holds above its windows' lower ends.
    pub excess: Load,
    /// The widths of its windows.
    pub room: Load,
    /// For each cell, and each unit of value beyond the drift.
    pub prices: (f64, f64),
    /// Added to the fine for this group alone.
    pub surcharge: f64,
    /// The penalty for its errors as they stand.
    penalty: f64,
}

impl Account {
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.holds(self.excess)
    }

    #[inline]
    fn holds(&self, excess: Load) -> bool {
        (excess.size as u64 <= self.room.size as u64) & (excess.sum as u64 <= self.room.sum as u64)
    }

    /// How far outside the windows an excess is, in size and in sum.
    #[inline]
    fn errors(&self, excess: Load, drift: f64) -> (f64, f64) {
        let size = (excess.size - excess.size.min(self.room.size).max(0)) as f64;
        let sum = excess.sum as f64 - drift * size;
        let room = self.room.sum as f64;
        // Plain comparisons, because `clamp` pays for handling NaN.
        let capped = if sum < room { sum } else { room };
        (size, sum - if capped > 0.0 { capped } else { 0.0 })
    }
}

pub struct Energy {
    pub accounts: Vec<Account>,
    /// The groups outside their windows.
    pub invalid: usize,
    drift: f64,
    /// The size of a typical node, and how far its sum is from the drift.
    pub units: (f64, f64),
    /// The weights, for errors in cells and in value.
    size_weight: f64,
    sum_weight: f64,
    fine: f64,
}

impl Energy {
    pub async fn new(terrain: &impl Terrain, goals: &Goals<'_>, labels: &[u32], meter: &Meter) -> Self {
        let mut accounts = Vec::with_capacity(goals.len());
        for bounds in (0..goals.len()).map(|group| goals.bounds(group)) {
            let least = Load { size: bounds.size.min as i64, sum: bounds.sum.min as i64 };
            let most = Load { size: bounds.size.max as i64, sum: bounds.sum.max as i64 };
            accounts.push(Account {
                excess: Load::default() - least,
                room: most - least,
                ..Account::default()
            });
            meter.spend(10).await;
        }
        let mut deviation = 0.0;
        for node in terrain.nodes() {
            let (load, account) = (terrain.load(node), &mut accounts[labels[node] as usize]);
            account.excess = account.excess + load;
            deviation += (load.sum as f64 - goals.drift * load.size as f64).abs();
            meter.spend(4).await;
        }
        let nodes = terrain.node_count() as f64;
        Self {
            invalid: accounts.iter().filter(|account| !account.is_valid()).count(),
            accounts,
            drift: goals.drift,
            // The mean deviation, unlike the standard one, is not swamped by a few huge values.
            units: (goals.problem.total.size as f64 / nodes, (1.2 * deviation / nodes).max(0.33)),
            size_weight: 0.0,
            sum_weight: 0.0,
            fine: 0.0,
        }
    }

    /// Also brings the penalties up to date with the surcharges.
    pub fn set_weights(&mut self, weights: &Weights) {
        self.size_weight = weights.size / self.units.0.powi(2);
        self.sum_weight = weights.sum / self.units.1.powi(2);
        self.fine = weights.fine;
        for group in 0..self.accounts.len() {
            let account = &self.accounts[group];
            self.accounts[group].penalty = self.penalty(account, account.excess);
        }
    }

    #[inline]
    fn penalty(&self, account: &Account, excess: Load) -> f64 {
        let (size, sum) = account.errors(excess, self.drift);
        let fine = f64::from(u8::from(!account.holds(excess))) * (self.fine + account.surcharge);
        self.size_weight * size * size + self.sum_weight * sum * sum + fine
    }

    /// The change in energy, borders aside, if `load` moved.
    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    pub fn change(&self, from: u32, to: u32, load: Load) -> f64 {
        let (from, to) = (&self.accounts[from as usize], &self.accounts[to as usize]);
        let (size, sum) = (load.size as f64, load.sum as f64);
        self.penalty(from, from.excess - load) - from.penalty + self.penalty(to, to.excess + load)
            - to.penalty
            + size * (to.prices.0 - from.prices.0)
            + (sum - self.drift * size) * (to.prices.1 - from.prices.1)
    }

    #[inline]
    pub fn transfer(&mut self, from: u32, to: u32, load: Load) {
        for (group, load) in [(from as usize, Load::default() - load), (to as usize, load)] {
            let account = &self.accounts[group];
            let excess = account.excess + load;
            let penalty = self.penalty(account, excess);
            self.invalid =
                self.invalid + usize::from(account.is_valid()) - usize::from(account.holds(excess));
            let account = &mut self.accounts[group];
            (account.excess, account.penalty) = (excess, penalty);
        }
    }

    /// Moves a group's prices against its errors, at these rates for size and sum.
    #[inline]
    pub fn reprice(&mut self, group: usize, rates: (f64, f64)) {
        let (size, sum) = self.scaled_errors(&self.accounts[group]);
        let prices = &mut self.accounts[group].prices;
        prices.0 += rates.0 * size.clamp(-MOST_RESPONSE, MOST_RESPONSE) / self.units.0;
        prices.1 += rates.1 * sum.clamp(-MOST_RESPONSE, MOST_RESPONSE) / self.units.1;
    }

    /// The mean error of a group, in typical nodes.
    pub fn mean_error(&self) -> f64 {
        let errors = self.accounts.iter().map(|account| self.scaled_errors(account));
        errors.map(|(size, sum)| size.abs() + sum.abs()).sum::<f64>() / self.accounts.len() as f64
    }

    fn scaled_errors(&self, account: &Account) -> (f64, f64) {
        let (size, sum) = account.errors(account.excess, self.drift);
        (size / self.units.0, sum / self.units.1)
    }
}
