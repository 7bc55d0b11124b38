//! Cuts groups off a region by picking them from a catalogue.

use std::ops::Range;
use std::sync::Arc;

use super::catalogue::{Catalogue, Order};
use crate::partition::exact::Move;
use crate::partition::graph::Word;
use crate::partition::model::Remaining;
use crate::partition::rules::Amount;
use crate::partition::runtime::Meter;

#[derive(Debug, Clone)]
pub struct Picker<W> {
    catalogue: Arc<Catalogue<W>>,
    /// It leaves out the group of the last frame.
    remaining: Remaining,
    frames: Vec<Frame<W>>,
}

#[derive(Debug, Clone)]
struct Frame<W> {
    region: W,
    groups: Range<usize>,
    /// The next group to try. The one before it is cut off.
    next: usize,
}

impl<W: Word> Picker<W> {
    pub fn new(catalogue: Catalogue<W>) -> Self {
        let groups = catalogue.groups_in(catalogue.cells);
        let frames = vec![Frame { region: catalogue.cells, next: groups.start, groups }];
        Self { remaining: Remaining::new(&catalogue.problem), catalogue: Arc::new(catalogue), frames }
    }

    pub fn order(&self) -> Order {
        self.catalogue.order
    }

    #[inline]
    pub fn next_move(&mut self, meter: &Meter) -> Move {
        let catalogue = &*self.catalogue;
        let Some(frame) = self.frames.last_mut() else { return Move::Leave };
        while !meter.is_due() {
            let Some(group) = catalogue.first_within(frame.region, frame.next..frame.groups.end, meter)
            else {
                self.skip();
                return Move::Leave;
            };
            frame.next = group + 1;
            let (class, amount) = role_of(catalogue, group);
            if !self.remaining.allows(&catalogue.problem, class, amount) {
                continue;
            }
            if self.remaining.groups_left == 1 {
                return Move::Complete;
            }
            let (region, sum) = (frame.region ^ catalogue.masks[group], self.remaining.rest.sum - amount.sum);
            if let Some(piece) = catalogue.next_piece(region, sum, self.remaining.groups_left - 1, meter) {
                self.remaining.place(&catalogue.problem, class, amount);
                let groups = catalogue.groups_in(piece);
                self.frames.push(Frame { region, next: groups.start, groups });
                return Move::Enter;
            }
        }
        Move::Pause
    }

    #[inline]
    pub fn skip(&mut self) {
        self.frames.pop();
        if let Some(frame) = self.frames.last() {
            let (class, amount) = role_of(&self.catalogue, frame.next - 1);
            self.remaining.lift(&self.catalogue.problem, class, amount);
        }
    }

    #[inline]
    pub fn write_region(&self, key: &mut Vec<u32>) {
        self.remaining.write_to(key);
        self.frames.last().map_or(W::ZERO, |frame| frame.region).write_to(key);
    }

    pub fn write_group(&self, depth: usize, words: &mut Vec<u32>) {
        let (catalogue, group) = (&*self.catalogue, self.frames[depth].next - 1);
        words.push(catalogue.roles[group].class);
        words.extend(catalogue.geometry.sites(catalogue.masks[group]).map(|site| site as u32));
    }

    /// Supposes that each group of a region leads to the same work.
    pub fn fraction(&self) -> f64 {
        self.frames.iter().rev().fold(0.0, |of_current, frame| {
            let done = (frame.next - frame.groups.start).saturating_sub(1);
            (done as f64 + of_current) / frame.groups.len().max(1) as f64
        })
    }
}

#[inline]
fn role_of<W: Word>(catalogue: &Catalogue<W>, group: usize) -> (usize, Amount) {
    let role = catalogue.roles[group];
    (role.class as usize, Amount { size: role.size.into(), sum: role.sum })
}
