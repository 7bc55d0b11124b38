//! The search as its callers see it: one whole group at a time.

use super::free::Free;
use super::{Action, AnyWidth, Backtrack, Grower};
use crate::partition::exact::Move;
use crate::partition::runtime::Meter;

/// Later cells change the share that is done by too little to show.
const PICKS_IN_FRACTION: usize = 32;

macro_rules! at_any_width {
    ($search:expr, $grower:ident => $call:expr) => {
        match $search {
            AnyWidth::U64($grower) => $call,
            AnyWidth::U128($grower) => $call,
            AnyWidth::Words($grower) => $call,
        }
    };
}

impl Backtrack {
    pub fn next_move(&mut self, meter: &Meter) -> Move {
        at_any_width!(&mut self.0, grower => grower.next_move(meter))
    }

    /// Whether it is in the region of all cells.
    pub(super) fn is_at_top(&self) -> bool {
        at_any_width!(&self.0, grower => grower.closed.is_empty())
    }

    /// Gives up the region that it has just entered.
    pub fn skip(&mut self) {
        at_any_width!(&mut self.0, grower => grower.next = Action::Reopen);
    }

    /// Appends what tells the region that it has just entered from every other.
    pub fn write_region(&self, key: &mut Vec<u32>) {
        at_any_width!(&self.0, grower => {
            grower.remaining.write_to(key);
            grower.free.write_to(grower.anchor(), grower.growing.last_taken as usize, key);
        });
    }

    /// Appends the class and then the sites of the group that it cut off at this depth.
    pub fn write_group(&self, depth: usize, group: &mut Vec<u32>) {
        at_any_width!(&self.0, grower => grower.write_group(depth, group));
    }

    /// A guess at the share of the search that is done.
    pub fn fraction(&self) -> f64 {
        at_any_width!(&self.0, grower => grower.fraction())
    }
}

impl<F: Free> Grower<F> {
    fn next_move(&mut self, meter: &Meter) -> Move {
        while !meter.is_due() {
            meter.charge(15);
            let was_closing = matches!(self.next, Action::Close { .. } | Action::Hide { .. });
            match self.next {
                Action::Grow => self.grow(meter),
                Action::Close { from_class } => {
                    if self.close(from_class, meter) {
                        return Move::Complete;
                    }
                }
                Action::Reopen => self.reopen(),
                Action::Hide { from } => self.hide_offers(from, meter),
                Action::Show { from, class } => self.show_offers(from, class, meter),
            }
            match self.next {
                Action::Reopen => return Move::Leave,
                Action::Grow if was_closing && self.growing.amount.size == 0 => return Move::Enter,
                _ => {}
            }
        }
        Move::Pause
    }

    fn write_group(&self, depth: usize, words: &mut Vec<u32>) {
        let group = self.closed.get(depth).unwrap_or(&self.growing);
        let first = self.picks.partition_point(|pick| pick.offer < group.first_offer);
        let picks = &self.picks[first..][..group.amount.size as usize];
        words.push(self.solution.class_of[depth]);
        words.extend(picks.iter().map(|pick| self.offers[pick.offer as usize]));
    }

    /// Supposes that taking an offer to the first group and declining it are equal halves of the work.
    fn fraction(&self) -> f64 {
        let size = self.closed.first().unwrap_or(&self.growing).amount.size as usize;
        let picks = &self.picks[..size.min(PICKS_IN_FRACTION)];
        // The anchor, at offer 0, is no choice.
        let share = |offer: u32| 0.5_f64.powi(offer as i32);
        let declined = picks.windows(2).map(|pair| share(pair[0].offer) - share(pair[1].offer - 1));
        declined.sum()
    }
}
