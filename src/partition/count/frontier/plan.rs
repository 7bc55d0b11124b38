//! Makes the signatures and the edges between them, and bounds the keys of each signature at each cell, before any state is made.
//!
//! A pass forwards finds the span of keys that can be reached, and a pass backwards narrows it to those
//! from which the rest of the grid might be finished. Most signatures are then left with no keys. All
//! pruning by amounts, pins and classes during the sweep is then one test of whether a key is in a span.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::keys::{CellSteps, KeySpan, PackedKey, Packing, Permutation, Transfer};
use super::signature::{self, Frontier, Planarity, Signature, SweepOrder, SweepStep, Transition};
use crate::partition::model::Problem;
use crate::partition::rules::Amount;
use crate::rows::Rows;
use crate::runtime::{Budget, Footprint, Meter, Stop, Work, bytes_of, cost};

/// The measured work of carrying bounds on the groups' amounts past one cell, and of making one signature (pattern of groups on
/// the frontier) that the cell leads to.
const TRANSFER_WORK: Work = 20;
const SUCCESSOR_WORK: Work = 150;

/// The fixed bytes that the plan takes for each layer, besides its bounds on the groups' amounts.
const LAYER_BYTES: usize = 128;

/// The share of a long count's progress that planning stands for.
const PLAN_SHARE: f64 = 0.1;

/// All that the frontier count needs to make each layer from the one before. Layer n is the states after n nodes.
pub struct SweepPlan<K> {
    pub problem: Arc<Problem>,
    pub order: SweepOrder,
    pub packing: Packing<K>,
    /// For each layer and signature (pattern of groups on the frontier), bounds on the amounts of the states that may lead to a
    /// partition. A signature past the end of a list has no such state.
    pub spans: Vec<Vec<KeySpan<K>>>,
    permutations: Vec<Permutation<K>>,
    /// For each of the order's `advances` (ways in which a node changes the frontier), which patterns of groups on the frontier
    /// lead to which.
    inlets: Vec<Inlets>,
    /// The memory that the plan takes.
    pub bytes: usize,
}

/// Which signatures (patterns of groups on the frontier) lead to which when the count passes a node. Steps that no partition can
/// take are left out.
pub struct Inlets {
    /// For each signature (pattern of groups on the frontier) after the node, the steps that lead to it.
    edges: Rows<SignatureEdge>,
    /// For each signature (pattern of groups on the frontier) before the node, the highest index of one that it leads to.
    pub last_uses: Vec<u32>,
}

/// The step from one layer to the next.
pub struct LayerStep<'a, K> {
    plan: &'a SweepPlan<K>,
    pub inlets: &'a Inlets,
    pub steps: CellSteps<K>,
    /// For each signature (pattern of groups on the frontier) of the earlier layer, the bounds on its states' amounts.
    before: &'a [KeySpan<K>],
}

impl<K: PackedKey> SweepPlan<K> {
    pub fn new(
        problem: &Arc<Problem>,
        order: SweepOrder,
        packing: Packing<K>,
        budget: &Budget,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut automaton = Automaton::new(problem, &order, packing);
        let mut spans = reachable(problem, &mut automaton, budget, meter)?;
        let is_useful = narrow(problem, &automaton, &mut spans, meter)?;
        let mut bytes = spans.iter().map(|layer| LAYER_BYTES + bytes_of(layer)).sum::<usize>();
        let mut inlets = Vec::new();
        for ((stage, advance), is_useful) in automaton.stages.iter().zip(&order.advances).zip(&is_useful) {
            let [sources, targets] =
                [advance.from, advance.to].map(|column| automaton.columns[column].ceilings.len());
            let stage = Inlets::new(stage, is_useful, sources, targets, meter)?;
            bytes += bytes_of(stage.edges.items()) + u32::BYTES * (targets + 2) + bytes_of(&stage.last_uses);
            inlets.push(stage);
        }
        bytes += 2 * bytes_of(&automaton.permutations);
        let permutations = automaton.permutations;
        Ok(Self { problem: Arc::clone(problem), order, packing, spans, permutations, inlets, bytes })
    }

    pub fn layer_step(&self, layer: usize) -> LayerStep<'_, K> {
        let SweepStep { node, advance } = self.order.steps[layer];
        LayerStep {
            plan: self,
            inlets: &self.inlets[advance as usize],
            steps: CellSteps::at(&self.problem, &self.packing, &self.order, node),
            before: &self.spans[layer],
        }
    }
}

impl SweepPlan<u64> {
    /// Converts the plan to pack each state's amounts in 128 bits in place of 64. Every field keeps its position.
    #[inline]
    pub fn widened(self, packing: Packing<u128>, meter: &Meter) -> Result<SweepPlan<u128>, Stop> {
        let Self { problem, order, inlets, mut bytes, .. } = self;
        let mut spans = Vec::new();
        let mut permutations = Vec::new();
        for layer in self.spans {
            bytes += bytes_of(&layer);
            meter.spend(cost::VISIT + cost::times(layer.len(), cost::SCAN))?;
            spans.push(
                layer
                    .iter()
                    .map(|span| KeySpan { least: span.least.into(), most: span.most.into() })
                    .collect(),
            );
        }
        for permutation in &self.permutations {
            permutations.push(Permutation::new(permutation.transition, &packing));
            meter.spend(cost::ALLOCATION)?;
        }
        bytes += 2 * (bytes_of(&permutations) - bytes_of(&self.permutations));
        Ok(SweepPlan { problem, order, packing, spans, permutations, inlets, bytes })
    }
}

impl<K: PackedKey> LayerStep<'_, K> {
    /// Every way to reach the states of `signature` (a pattern of groups on the frontier) whose amounts lie in `span`. Each is a
    /// signature of the layer before, the bounds that its amounts must meet, and how the cell changes them.
    #[inline]
    pub fn sources(
        &self,
        signature: usize,
        span: KeySpan<K>,
    ) -> impl Iterator<Item = (usize, KeySpan<K>, Transfer<'_, K>)> {
        let SweepPlan { packing, permutations, .. } = self.plan;
        let edges = self.inlets.edges[signature].iter();
        let is_live =
            |edge: &&SignatureEdge| self.before.get(edge.from as usize).is_some_and(|span| !span.is_empty());
        edges.filter(is_live).flat_map(move |edge| {
            let transfers = self.steps.transfers(&permutations[edge.permutation as usize], packing);
            transfers.filter_map(move |transfer| {
                Some((edge.from as usize, transfer.preimage(span, packing)?, transfer))
            })
        })
    }
}

/// For each layer and signature (pattern of groups on the frontier), bounds on the amounts of all states that can be reached from
/// the first cell.
fn reachable<K: PackedKey>(
    problem: &Problem,
    automaton: &mut Automaton<'_, K>,
    budget: &Budget,
    meter: &Meter,
) -> Result<Vec<Vec<KeySpan<K>>>, Stop> {
    let packing = automaton.packing;
    let order = automaton.order;
    let mut spans = vec![vec![KeySpan::only(K::ZERO)]];
    let mut bytes = 0;
    for (layer, &SweepStep { node, advance }) in order.steps.iter().enumerate() {
        let steps = CellSteps::at(problem, &packing, order, node);
        let stage = advance as usize;
        let mut next = Vec::new();
        for (signature, &span) in spans[layer].iter().enumerate().filter(|(_, span)| !span.is_empty()) {
            automaton.expand(stage, signature, meter);
            if !budget.has(automaton.bytes() as u64 + bytes as u64) {
                return Err(Stop::MemoryLimit);
            }
            let ceilings = &automaton.columns[order.advances[stage].to].ceilings;
            next.resize(ceilings.len(), KeySpan::EMPTY);
            let stage = &automaton.stages[stage];
            for edge in &stage.edges[stage.edges_from(signature)] {
                for transfer in steps.transfers(&automaton.permutations[edge.permutation as usize], &packing)
                {
                    let image = transfer.image(span, &packing);
                    if let Some(image) =
                        image.and_then(|image| packing.capped(image, ceilings[edge.to as usize]))
                    {
                        packing.widen(&mut next[edge.to as usize], image);
                    }
                    meter.charge(TRANSFER_WORK);
                }
            }
            meter.spend(2 * cost::TOUCH)?;
        }
        next.shrink_to_fit();
        bytes += LAYER_BYTES + bytes_of(&next);
        meter.spend(steps.cost)?;
        meter.control().set_fraction(PLAN_SHARE * layer as f64 / order.steps.len() as f64);
        spans.push(next);
    }
    Ok(spans)
}

/// Goes from the last layer to the first, and narrows the bounds in `spans` to the amounts that lead into the next layer's
/// bounds. Gives, for each step between two patterns of groups on the frontier, whether any state can take it.
fn narrow<K: PackedKey>(
    problem: &Problem,
    automaton: &Automaton<'_, K>,
    spans: &mut [Vec<KeySpan<K>>],
    meter: &Meter,
) -> Result<Vec<Vec<bool>>, Stop> {
    let mut is_useful: Vec<Vec<bool>> =
        automaton.stages.iter().map(|stage| vec![false; stage.edges.len()]).collect();
    let packing = &automaton.packing;
    let Some((last, earlier)) = spans.split_last_mut() else { return Ok(is_useful) };
    // Only one state ends a partition: no group is left on the frontier, and every class has all its groups.
    let can_end =
        last.first().is_some_and(|&blank| !blank.is_empty() && packing.contains(blank, packing.last));
    last.truncate(usize::from(can_end));
    last.fill(KeySpan::only(packing.last));
    let mut after = &*last;
    for (layer, before) in earlier.iter_mut().enumerate().rev() {
        let SweepStep { node, advance } = automaton.order.steps[layer];
        let is_useful = &mut is_useful[advance as usize];
        let stage = &automaton.stages[advance as usize];
        let steps = CellSteps::at(problem, packing, automaton.order, node);
        for (signature, span) in before.iter_mut().enumerate().filter(|(_, span)| !span.is_empty()) {
            let reached = std::mem::replace(span, KeySpan::EMPTY);
            for place in stage.edges_from(signature) {
                let edge = stage.edges[place];
                let Some(&goal) = after.get(edge.to as usize).filter(|goal| !goal.is_empty()) else {
                    continue;
                };
                for transfer in steps.transfers(&automaton.permutations[edge.permutation as usize], packing) {
                    let useful = transfer.preimage(goal, packing);
                    if let Some(useful) = useful.and_then(|useful| packing.intersection(useful, reached)) {
                        packing.widen(span, useful);
                        is_useful[place] = true;
                    }
                    meter.charge(TRANSFER_WORK);
                }
            }
            meter.spend(2 * cost::TOUCH)?;
        }
        before.truncate(before.iter().rposition(|span| !span.is_empty()).map_or(0, |last| last + 1));
        before.shrink_to_fit();
        meter.spend(steps.cost)?;
        after = before;
    }
    Ok(is_useful)
}

impl Inlets {
    fn new(
        stage: &Stage,
        is_useful: &[bool],
        sources: usize,
        targets: usize,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let useful =
            stage.edges.iter().zip(is_useful).filter(|(_, is_useful)| **is_useful).map(|(&edge, _)| edge);
        let mut last_uses = vec![0; sources];
        meter.for_each(useful.clone(), cost::SCAN, |edge| {
            last_uses[edge.from as usize] = edge.to.max(last_uses[edge.from as usize]);
        })?;
        let edges = Rows::grouped(targets, useful.map(|edge| (edge.to as usize, edge)), meter)?;
        Ok(Self { edges, last_uses })
    }
}

/// The bytes that planning takes for each signature (pattern of groups on the frontier), each step between two, and each
/// renumbering of the open groups, with room for its containers to grow.
const SIGNATURE_BYTES: usize = 160;
const EDGE_BYTES: usize = 40;
const PERMUTATION_BYTES: usize = 500;

/// A step from one signature (pattern of groups on the frontier) to another. It holds their indices, and the index of the way in
/// which it renumbers the open groups.
#[derive(Clone, Copy, Default)]
struct SignatureEdge {
    from: u32,
    to: u32,
    permutation: u32,
}

impl Footprint for SignatureEdge {
    const BYTES: usize = 12;
}

/// The signatures (patterns of groups on the frontier) found for one layout of the frontier, such as that before one column of a
/// grid.
#[derive(Default)]
struct SignatureColumn<K> {
    /// Maps each pattern of groups on the frontier to its index in `signatures`.
    numbers: FxHashMap<Signature, u32>,
    signatures: Vec<Signature>,
    /// For each signature (pattern of groups on the frontier), the most that its open groups may hold, given the cells that they
    /// still need.
    ceilings: Vec<K>,
}

/// The steps between signatures (patterns of groups on the frontier), for all nodes that change the frontier in one same way.
#[derive(Default)]
struct Stage {
    edges: Vec<SignatureEdge>,
    /// For each signature (pattern of groups on the frontier), the range of `edges` that leave it, once those have been made.
    outgoing: Vec<Option<Range<u32>>>,
}

impl Stage {
    /// The indices in `edges` of the steps that leave one signature (pattern of groups on the frontier).
    #[inline]
    fn edges_from(&self, signature: usize) -> Range<usize> {
        self.outgoing[signature].as_ref().map_or(0..0, |range| range.start as usize..range.end as usize)
    }
}

/// The signatures (patterns of groups on the frontier) and the steps between them. They are made when first reached, and shared
/// by all layers.
struct Automaton<'a, K> {
    order: &'a SweepOrder,
    frontier: Frontier,
    packing: Packing<K>,
    /// The most that any group may hold.
    largest: Amount,
    most_tag: usize,
    columns: Vec<SignatureColumn<K>>,
    /// For each way in which a node changes the frontier, the steps between the patterns of groups before and after it.
    stages: Vec<Stage>,
    permutations: Vec<Permutation<K>>,
    permutation_numbers: FxHashMap<Transition, u32>,
    planarity: Planarity,
    bytes: usize,
}

impl<'a, K: PackedKey> Automaton<'a, K> {
    /// Begins with only the empty pattern of groups, which has index 0 in every layout of the frontier.
    fn new(problem: &Problem, order: &'a SweepOrder, packing: Packing<K>) -> Self {
        let mut automaton = Self {
            order,
            frontier: Frontier {
                places: order.places,
                k: problem.k,
                width: order.lattice.map_or(0, |lattice| lattice.width),
            },
            packing,
            largest: problem.hull.map(|window| window.max),
            most_tag: problem.classes.len() - problem.unpinned_classes,
            columns: (0..order.columns).map(|_| SignatureColumn::default()).collect(),
            stages: order.advances.iter().map(|_| Stage::default()).collect(),
            permutations: Vec::new(),
            permutation_numbers: FxHashMap::default(),
            planarity: Planarity::default(),
            bytes: 0,
        };
        for column in 0..order.columns {
            automaton.number(Signature::default(), column);
        }
        automaton
    }

    fn bytes(&self) -> usize {
        self.bytes + self.planarity.bytes()
    }

    /// Makes the steps that leave the signature (pattern of groups on the frontier) with index `from`, if they are not there yet.
    #[inline]
    fn expand(&mut self, stage: usize, from: usize, meter: &Meter) {
        let advance = self.order.advances[stage];
        if self.stages[stage].outgoing.get(from).is_some_and(Option::is_some) {
            return;
        }
        let start = self.stages[stage].edges.len() as u32;
        self.frontier.successors(
            self.columns[advance.from].signatures[from],
            advance,
            |signature, transition| {
                meter.charge(SUCCESSOR_WORK);
                let Some(to) = self.number(signature, advance.to) else { return };
                let permutation = *self.permutation_numbers.entry(transition).or_insert_with(|| {
                    self.permutations.push(Permutation::new(transition, &self.packing));
                    self.bytes += PERMUTATION_BYTES;
                    self.permutations.len() as u32 - 1
                });
                self.stages[stage].edges.push(SignatureEdge { from: from as u32, to, permutation });
                self.bytes += EDGE_BYTES;
            },
        );
        let Stage { edges, outgoing } = &mut self.stages[stage];
        outgoing.resize(outgoing.len().max(from + 1), None);
        outgoing[from] = Some(start..edges.len() as u32);
    }

    /// The index of a signature (pattern of groups on the frontier) in the frontier's layout `x`, which is added if it is new.
    /// Gives `None` if one of its groups could never be finished.
    fn number(&mut self, signature: Signature, x: usize) -> Option<u32> {
        let column = &mut self.columns[x];
        let vacancy = match column.numbers.entry(signature) {
            Entry::Occupied(known) => return Some(*known.get()),
            Entry::Vacant(vacancy) => vacancy,
        };
        let groups = signature.open_groups();
        let pieces = signature.pieces();
        let has_gaps = pieces > groups && self.order.lattice.is_some_and(|lattice| !lattice.diagonal);
        let bridges = if has_gaps { signature::bridges(signature, x) } else { [0; 16] };
        let mut ceiling = self.packing.last;
        for (slot, &bridge) in bridges[1..=groups].iter().enumerate() {
            // An open group holds at least one cell, and needs room for the `bridge` cells that join its pieces and for a last
            // cell.
            let size = self.largest.size.saturating_sub(1 + u64::from(bridge));
            if size == 0 {
                return None;
            }
            let most = self.packing.fields(Amount { size, ..self.largest }, self.most_tag);
            ceiling = ceiling | most << self.packing.start(slot);
        }
        // The paths that join each group's pieces can be forced to cross only if at least two groups are in several pieces.
        if has_gaps && pieces > groups + 1 && !self.planarity.allows(signature) {
            return None;
        }
        column.signatures.push(signature);
        column.ceilings.push(ceiling);
        self.bytes += SIGNATURE_BYTES;
        Some(*vacancy.insert(column.signatures.len() as u32 - 1))
    }
}
