//! Draws a partition by walking back through the layers, each step in proportion to its ways.

use super::layer::Layer;
use super::order::{MOST_PLACES, SweepOrder};
use super::packing::{PackedKey, Span};
use super::plan::SweepPlan;
use super::signature::{Action, NO_SLOT, Transition};
use crate::partition::count::path_count::PathCount;
use crate::partition::count::sampler::UniformSampler;
use crate::partition::graph::{ClassId, GroupId};
use crate::partition::model::Solution;
use crate::runtime::Random;

pub struct LayerSampler<K, W> {
    pub plan: SweepPlan<K>,
    pub layers: Vec<Layer<K, W>>,
    /// The ways to the last state. There are some.
    pub total: W,
}

impl<K: PackedKey, W: PathCount> LayerSampler<K, W> {
    /// The transitions of the partition with this index, from the last cell to the first, each with its class.
    fn path(&self, mut index: W) -> Vec<(Transition, ClassId)> {
        let mut signature = 0;
        let mut key = self.plan.packing.last;
        let mut path = Vec::with_capacity(self.layers.len());
        for (number, layer) in self.layers.iter().enumerate().rev().skip(1) {
            let step = self.plan.layer_step(number);
            let mut sources = step.sources(signature, Span::only(key)).peekable();
            while let Some((source, span, transfer)) = sources.next() {
                // Looking a state up misses the cache, and the last candidate needs no look.
                let is_certain = span.least == span.most && sources.peek().is_none();
                let chosen =
                    if is_certain { Some(span.least) } else { self.choose(layer, source, span, &mut index) };
                if let Some(chosen) = chosen {
                    signature = source;
                    key = chosen;
                    path.push((transfer.permutation.transition, transfer.class));
                    break;
                }
            }
        }
        path
    }

    /// The key in a span whose ways hold `index`. The ways of the keys before it are taken off.
    fn choose(&self, layer: &Layer<K, W>, signature: usize, span: Span<K>, index: &mut W) -> Option<K> {
        let segments = layer.segments_of(signature).iter();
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

impl<K: PackedKey, W: PathCount> UniformSampler for LayerSampler<K, W> {
    fn draw(&self, random: &mut Random, solution: &mut Solution) {
        write_path(&self.plan.order, &self.path(self.total.draw_below(random)), solution);
    }
}

/// Gives each cell its group, from the transitions of a partition, last cell first.
fn write_path(order: &SweepOrder, path: &[(Transition, ClassId)], solution: &mut Solution) {
    let mut group_in = [GroupId::NONE; MOST_PLACES + 1];
    let mut is_mirrored = false;
    solution.class_of.clear();
    for (place, &(transition, class)) in path.iter().rev().enumerate() {
        let before = group_in;
        for (from, to) in transition.kept_slots() {
            group_in[to] = before[from];
        }
        if transition.action != Action::Skip {
            let mut group = before[usize::from(transition.from)];
            if transition.from == NO_SLOT {
                group = solution.add_group(ClassId::NONE);
            }
            // The group's last cell comes last, and tells the class.
            solution.class_of[group] = class;
            group_in[usize::from(transition.to)] = group;
            let node = order.steps[place].0;
            solution.group_of
                [order.lattice.filter(|_| is_mirrored).map_or(node, |lattice| lattice.mirrored(node))] =
                group;
        }
        is_mirrored ^= transition.mirrors;
    }
}
