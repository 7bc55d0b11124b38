//! Draws a partition by walking back through the layers, each step in proportion to its ways.

use std::sync::Arc;

use super::layer::Layer;
use super::packing::{Key, Span};
use super::plan::Plan;
use super::shape::{Act, MOST_PLACES, NO_SLOT, Turn};
use crate::partition::count::Urn;
use crate::partition::count::weight::Weight;
use crate::partition::model::{NONE, Solution};
use crate::partition::runtime::Random;

pub struct Paths<K, W> {
    pub plan: Arc<Plan<K>>,
    pub layers: Vec<Layer<K, W>>,
    /// The ways to the last state. There are some.
    pub total: W,
}

impl<K: Key, W: Weight> Paths<K, W> {
    /// The turns of the partition with this index, from the last cell to the first, each with its class.
    fn path(&self, mut index: W) -> Vec<(Turn, u32)> {
        let (mut shape, mut key) = (0, self.plan.packing.last);
        let mut path = Vec::with_capacity(self.layers.len());
        for (number, layer) in self.layers.iter().enumerate().rev().skip(1) {
            let crossing = self.plan.crossing(number);
            let mut sources = crossing.sources(shape, Span::only(key)).peekable();
            while let Some((source, span, transfer)) = sources.next() {
                // Looking a state up misses the cache, and the last candidate needs no look.
                let is_certain = span.least == span.most && sources.peek().is_none();
                let chosen =
                    if is_certain { Some(span.least) } else { self.choose(layer, source, span, &mut index) };
                if let Some(chosen) = chosen {
                    (shape, key) = (source, chosen);
                    path.push((transfer.shuffle.turn, transfer.class));
                    break;
                }
            }
        }
        path
    }

    /// The key in a span whose ways hold `index`. The ways of the keys before it are taken off.
    fn choose(&self, layer: &Layer<K, W>, shape: usize, span: Span<K>, index: &mut W) -> Option<K> {
        let segments = layer.segments_of(shape).iter();
        segments.filter(|segment| segment.ends.0 <= span.most && span.least <= segment.ends.1).find_map(
            |segment| {
                let page = layer.page(segment.page);
                let states = &page[segment.range()];
                let rest = states[states.partition_point(|state| state.0 < span.least)..].iter();
                let candidates = rest.take_while(|state| state.0 <= span.most);
                let mut states = candidates.filter(|state| self.plan.packing.contains(span, state.0));
                states.find(|state| !index.take_off(&state.1)).map(|state| state.0)
            },
        )
    }
}

impl<K: Key, W: Weight> Urn for Paths<K, W> {
    fn draw(&self, random: &mut Random, solution: &mut Solution) {
        let layout = self.plan.problem.layout;
        let (mut group_in, mut is_mirrored) = ([NONE; MOST_PLACES + 1], false);
        solution.class_of.clear();
        for (place, (turn, class)) in self.path(self.total.draw_below(random)).into_iter().rev().enumerate() {
            let before = group_in;
            for (from, to) in turn.kept_slots() {
                group_in[to] = before[from];
            }
            if turn.act != Act::Skip {
                let mut group = before[usize::from(turn.from)];
                if turn.from == NO_SLOT {
                    group = solution.class_of.len() as u32;
                    solution.class_of.push(NONE);
                }
                // The group's last cell comes last, and tells the class.
                solution.class_of[group as usize] = class;
                group_in[usize::from(turn.to)] = group;
                let (y, x) = (place / layout.width, place % layout.width);
                solution.slot_of[layout.site(y, if is_mirrored { layout.width - 1 - x } else { x })] = group;
            }
            is_mirrored ^= turn.mirrors;
        }
    }
}
