//! The tests that cut a branch off. Each refuses only what can't lead to a partition.

use super::Backtracker;

use crate::partition::graph::Node;
use crate::partition::rules::{Amount, Window};
use crate::runtime::Meter;

/// The sizes at which a group is worth a flood after each cell. Smaller groups close soon anyway,
/// and for larger ones the floods would take quadratic time.
const FLOOD_WHILE_GROWING: Window = Window::new(8, 256);

impl Backtracker {
    /// Whether the growing group, with this cell, can still reach its sum and keep to its pins and the side rules.
    #[inline]
    pub(super) fn may_join(&self, node: Node) -> bool {
        let problem = &*self.problem;
        let group = &self.growing;
        let windows = self.windows;
        let Amount { size, sum } = group.amount + problem.amount(node);
        let least = sum + windows.size.min.saturating_sub(size) * u64::from(problem.lightest);
        let most = sum + (windows.size.max - size) * u64::from(problem.heaviest);
        let keeps_pins = group.pins == 0 || problem.pin(node).is_none_or(|class| class == group.pinned_class);
        let room = windows.size.max - group.amount.size;
        let others = self.remaining.groups as u64 - 1;
        least <= windows.sum.max
            && most >= windows.sum.min
            && keeps_pins
            && self
                .side
                .as_ref()
                .is_none_or(|side| side.may_take(problem, self.closed.len(), node, room, others))
    }

    /// Whether the free cells, of which the growing group will take more, have room for the others.
    #[inline]
    pub(super) fn leaves_room(&mut self, meter: &Meter) -> bool {
        let others = self.remaining.groups as u64 - 1;
        if others == 0 || !FLOOD_WHILE_GROWING.contains(self.windows.size.max) {
            return true;
        }
        let least = self.problem.hull.map(|window| window.min);
        let first_offer = self.growing.first_offer as usize;
        let mut rest = self.remaining.rest - self.growing.amount;
        let mut declined_in_rest = (self.cursor - first_offer) as u64 - self.growing.amount.size;
        // A piece with a declined cell needs a group of its own. Any other may yet be swallowed.
        let mut needed = 0;
        let mut room = 0;
        let mut fits = |piece: Amount, declined: u64| {
            let groups = (piece.size / least.size).min(piece.sum.checked_div(least.sum).unwrap_or(u64::MAX));
            needed += u64::from(declined > 0);
            room += groups;
            declined == 0 || groups > 0
        };
        let all_fit = self.free.all_pieces(&self.problem, &self.offers[first_offer..], meter, &mut |piece| {
            let mut amount = Amount::default();
            let mut declined = 0;
            for node in piece {
                amount += self.problem.amount(node);
                declined += u64::from((self.offer_at[node] as usize) < self.cursor);
            }
            rest -= amount;
            declined_in_rest -= declined;
            fits(amount, declined)
        });
        all_fit && fits(rest, declined_in_rest) && needed <= others && room >= others
    }

    /// Whether, with the growing group closed, the pieces that are left can hold the other groups.
    pub(super) fn rest_can_be_filled(&mut self, meter: &Meter) -> bool {
        let problem = &*self.problem;
        let mut rest = self.remaining.rest - self.growing.amount;
        let mut held = Window::ZERO;
        let mut holds_groups = |piece: Amount| {
            let groups = problem.hull.groups_in(piece);
            held = held + groups;
            !groups.is_empty()
        };
        let seeds = &self.offers[self.growing.first_offer as usize..];
        let all_fit = self.free.all_pieces(problem, seeds, meter, &mut |piece| {
            let amount = problem.amount_of(piece);
            rest -= amount;
            holds_groups(amount)
        });
        all_fit && holds_groups(rest) && held.contains(self.remaining.groups as u64 - 1)
    }
}
