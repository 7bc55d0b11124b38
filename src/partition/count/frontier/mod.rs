//! Frontier-based search, or the transfer-matrix method (Kawahara, Horiyama, Hotta and Minato, "Generating all patterns of graph
//! partitions within a disparity bound", 2017).
//!
//! The cells are given to groups one at a time, in a fixed order. The *frontier* is the cells that are done and still have
//! neighbours that are not. The rest of the grid can see only the frontier, so all ways to do the first cells that look alike there
//! are merged into one *state*, with the number of ways to reach it. The states after one cell are a *layer*.
//!
//! ```text
//! a B A      The capitals are the frontier, and `?` is the next cell. From left to right:
//! A ? .        signature   pieces 1 2 3, of the groups 1 2 1
//! . . .        key         the first group has 3 cells, the second has 1, and no group is closed
//! ```
//!
//! A state is a *signature*, which says how the frontier's cells are connected and grouped (`signature.rs`), and a *key*, which
//! packs what each open group holds (`keys.rs`). `plan.rs` bounds the keys of each signature, and `sweep.rs` makes the layers.
//!
//! A cell is committed to its group at once, and a group is closed at its last cell. So each partition is exactly one path through
//! the states, and the ways to the last state are the count. Time is linear in the number of cells, and exponential in the length
//! of the frontier.

mod keys;
mod plan;
mod signature;
mod sweep;

use std::sync::Arc;

use num_bigint::BigUint;

use super::path_count::{Counted, ExactSampler, PathCount, Purpose};
use crate::partition::graph::{ClassId, GroupId};
use crate::partition::model::{Problem, Solution};
use crate::runtime::{Budget, Meter, Random, Settings, Stop};
use keys::{KeySpan, PackedKey, Packing, Widths};
use plan::SweepPlan;
use signature::{Action, MOST_PLACES, NO_SLOT, SweepOrder, SweepStep, Transition};
use sweep::{Failure, StateLayer};

/// The order in which the frontier count takes the cells, if it accepts the problem: there are no side rules, the frontier is
/// short, and a state's amounts fit in 128 bits.
pub fn order(problem: &Problem, meter: &Meter) -> Result<Option<SweepOrder>, Stop> {
    if problem.has_side_rules() {
        return Ok(None);
    }
    Ok(SweepOrder::of(problem, meter)?
        .filter(|order| Widths::of(problem, order.places).total() <= u128::BITS as usize))
}

/// Counts the partitions by the frontier method. A state's packed amounts and its count begin in 64 bits. Once either needs more,
/// both get 128, since a state then takes 32 bytes anyway.
///
/// The sweeps are a tenth of the crate's code. This and its callers are `inline`, so that only programs that count build them.
#[inline]
pub fn count(
    problem: &Arc<Problem>,
    order: SweepOrder,
    purpose: Purpose,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, Stop> {
    let widths = Widths::of(problem, order.places);
    let budget = &Budget::new(settings.memory);
    meter.control().set_fraction(0.0);
    let wide = Packing::<u128>::new(problem, widths);
    let plan = if widths.total() <= u64::BITS as usize {
        let plan = SweepPlan::new(problem, order, Packing::<u64>::new(problem, widths), budget, meter)?;
        match sweep_in::<u64, u64>(plan, purpose, settings, meter)? {
            Swept::Counted(counted) => return Ok(counted),
            Swept::Overflowed(plan) => plan.widened(wide, meter)?,
        }
    } else {
        SweepPlan::new(problem, order, wide, budget, meter)?
    };
    let plan = match sweep_in::<u128, u128>(plan, purpose, settings, meter)? {
        Swept::Counted(counted) => return Ok(counted),
        Swept::Overflowed(plan) => *plan,
    };
    match sweep_in::<u128, BigUint>(plan, purpose, settings, meter)? {
        Swept::Counted(counted) => Ok(counted),
        Swept::Overflowed(_) => unreachable!("a big integer holds any count"),
    }
}

/// How a pass over all cells ended, with counts kept in one integer type.
enum Swept<K> {
    Counted(Counted),
    /// A count overflowed its integer type. The plan is handed back, so that counting can start again with a wider type.
    Overflowed(Box<SweepPlan<K>>),
}

fn sweep_in<K: PackedKey, W: PathCount>(
    plan: SweepPlan<K>,
    purpose: Purpose,
    settings: Settings,
    meter: &Meter,
) -> Result<Swept<K>, Stop> {
    if plan.spans[0].is_empty() {
        return Ok(Swept::Counted(Counted::default()));
    }
    meter.control().start_over();
    let layers = match sweep::layers::<K, W>(&plan, purpose, settings, meter) {
        Ok(layers) => layers,
        Err(Failure::Overflow) => return Ok(Swept::Overflowed(Box::new(plan))),
        Err(Failure::Stopped(stop)) => return Err(stop),
    };
    // The last layer has one state at most: the one in which every group is closed.
    let last = layers.last().filter(|layer| layer.page_count() > 0);
    let Some(total) = last.map(|layer| layer.page(0)[0].1.clone()) else {
        return Ok(Swept::Counted(Counted::default()));
    };
    let count = total.clone().into();
    let sampler: Option<Arc<dyn ExactSampler>> = match purpose {
        Purpose::Count => None,
        Purpose::Sample => Some(Arc::new(LayerSampler { plan, layers, total })),
    };
    Ok(Swept::Counted(Counted { count, sampler }))
}

/// Draws a partition by walking back through the layers, and takes each step in proportion to the ways that lead through it.
struct LayerSampler<K, W> {
    plan: SweepPlan<K>,
    layers: Vec<StateLayer<K, W>>,
    /// The number of partitions, which is not 0.
    total: W,
}

impl<K: PackedKey, W: PathCount> LayerSampler<K, W> {
    /// For the partition with this index, how each cell joins a group and the class of any group that it finishes, last cell
    /// first.
    fn path(&self, mut index: W) -> Vec<(Transition, ClassId)> {
        let mut signature = 0;
        let mut key = self.plan.packing.last;
        let mut path = Vec::with_capacity(self.layers.len());
        for (number, layer) in self.layers.iter().enumerate().rev().skip(1) {
            let step = self.plan.layer_step(number);
            let mut sources = step.sources(signature, KeySpan::only(key)).peekable();
            while let Some((source, span, transfer)) = sources.next() {
                // If only one state of the earlier layer is still possible, it is taken without a lookup, which would miss the
                // cache.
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

    /// Picks a state in proportion to its count, among those of `signature` whose packed amounts are in `span`. It takes each
    /// count off `index`, and gives the amounts of the first state whose count is more than is left.
    fn choose(
        &self,
        layer: &StateLayer<K, W>,
        signature: usize,
        span: KeySpan<K>,
        index: &mut W,
    ) -> Option<K> {
        for segment in layer.segments_of(signature) {
            if segment.first_key > span.most || segment.last_key < span.least {
                continue;
            }
            let page = layer.page(segment.page);
            let states = &page[segment.range()];
            let first = states.partition_point(|(key, _)| *key < span.least);
            for (key, ways) in states[first..].iter().take_while(|(key, _)| *key <= span.most) {
                if self.plan.packing.contains(span, *key) && !index.take_off(ways) {
                    return Some(*key);
                }
            }
        }
        None
    }
}

impl<K: PackedKey, W: PathCount> ExactSampler for LayerSampler<K, W> {
    fn draw(&self, random: &mut Random, solution: &mut Solution) {
        write_path(&self.plan.order, &self.path(self.total.draw_below(random)), solution);
    }
}

/// Writes a drawn partition into `solution`. The `path` says how each cell joins a group, from the last cell to the first.
fn write_path(order: &SweepOrder, path: &[(Transition, ClassId)], solution: &mut Solution) {
    // The group in each slot.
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
            // Only a group's last cell knows the class, and overwrites what its earlier cells wrote here.
            solution.class_of[group] = class;
            group_in[usize::from(transition.to)] = group;
            let SweepStep { mut node, .. } = order.steps[place];
            if is_mirrored && let Some(lattice) = order.lattice {
                node = lattice.mirrored(node);
            }
            solution.group_of[node] = group;
        }
        is_mirrored ^= transition.mirrors;
    }
}
