//! Bounds the keys of each signature at each cell, before any state is made.
//!
//! A pass forwards finds the span of keys that can be reached, and a pass backwards narrows it to those
//! from which the rest of the grid might be finished. Most signatures are then left with nothing.

use std::sync::Arc;

use super::automaton::{Automaton, Edge, Stage};
use super::order::SweepOrder;
use super::packing::{PackedKey, Packing, Span};
use super::transfer::{CellSteps, Permutation, Transfer};
use crate::partition::model::Problem;
use crate::runtime::{Budget, Meter, Stop, Work, bytes_of};

/// Bytes for each layer, whatever it holds.
const LAYER_BYTES: usize = 128;

/// The share of a long count's progress that planning stands for.
const PLAN_SHARE: f64 = 0.1;

/// Layer n is the states after n steps of the order.
pub struct SweepPlan<K> {
    pub problem: Arc<Problem>,
    pub order: SweepOrder,
    pub packing: Packing<K>,
    /// By layer and signature. Signatures past the end have none.
    pub spans: Vec<Vec<Span<K>>>,
    permutations: Vec<Permutation<K>>,
    inlets: Vec<Inlets>,
    pub bytes: usize,
}

/// The edges of a stage, by the signature that they lead to.
pub struct Inlets {
    edges: Vec<Edge>,
    starts: Vec<u32>,
    /// By signature before the stage: the last signature that it leads to.
    pub last_uses: Vec<u32>,
}

/// The step from one layer to the next.
pub struct LayerStep<'a, K> {
    plan: &'a SweepPlan<K>,
    pub inlets: &'a Inlets,
    pub steps: CellSteps<K>,
    before: &'a [Span<K>],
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
            bytes += bytes_of(&stage.edges) + bytes_of(&stage.starts) + bytes_of(&stage.last_uses);
            inlets.push(stage);
        }
        bytes += 2 * bytes_of(&automaton.permutations);
        let permutations = automaton.permutations;
        Ok(Self { problem: Arc::clone(problem), order, packing, spans, permutations, inlets, bytes })
    }

    pub fn layer_step(&self, layer: usize) -> LayerStep<'_, K> {
        let (node, stage) = self.order.steps[layer];
        LayerStep {
            plan: self,
            inlets: &self.inlets[stage as usize],
            steps: CellSteps::at(&self.problem, &self.packing, &self.order, node),
            before: &self.spans[layer],
        }
    }
}

impl SweepPlan<u64> {
    /// The same plan for keys of 128 bits, whose fields lie where they did.
    pub fn widened(self, packing: Packing<u128>, meter: &Meter) -> Result<SweepPlan<u128>, Stop> {
        let Self { problem, order, inlets, mut bytes, .. } = self;
        let mut spans = Vec::new();
        let mut permutations = Vec::new();
        for layer in self.spans {
            bytes += bytes_of(&layer);
            meter.spend(20 + 2 * layer.len() as Work)?;
            spans.push(
                layer.iter().map(|span| Span { least: span.least.into(), most: span.most.into() }).collect(),
            );
        }
        for permutation in &self.permutations {
            permutations.push(Permutation::new(permutation.transition, &packing));
            meter.spend(100)?;
        }
        bytes += 2 * (bytes_of(&permutations) - bytes_of(&self.permutations));
        Ok(SweepPlan { problem, order, packing, spans, permutations, inlets, bytes })
    }
}

impl<K: PackedKey> LayerStep<'_, K> {
    /// Every way into a span of a signature: the signature before, its keys that go there, and how.
    #[inline]
    pub fn sources(
        &self,
        signature: usize,
        span: Span<K>,
    ) -> impl Iterator<Item = (usize, Span<K>, Transfer<'_, K>)> {
        let Inlets { edges, starts, .. } = self.inlets;
        let SweepPlan { packing, permutations, .. } = self.plan;
        let edges = edges[starts[signature] as usize..starts[signature + 1] as usize].iter();
        let is_live = |edge: &&Edge| self.before.get(edge.from as usize).is_some_and(|span| !span.is_empty());
        edges.filter(is_live).flat_map(move |edge| {
            let transfers = self.steps.transfers(&permutations[edge.permutation as usize], packing);
            transfers.filter_map(move |transfer| {
                Some((edge.from as usize, transfer.preimage(span, packing)?, transfer))
            })
        })
    }
}

fn reachable<K: PackedKey>(
    problem: &Problem,
    automaton: &mut Automaton<'_, K>,
    budget: &Budget,
    meter: &Meter,
) -> Result<Vec<Vec<Span<K>>>, Stop> {
    let packing = automaton.packing;
    let order = automaton.order;
    let mut spans = vec![vec![Span::only(K::ZERO)]];
    let mut bytes = 0;
    for (layer, &(node, stage)) in order.steps.iter().enumerate() {
        let steps = CellSteps::at(problem, &packing, order, node);
        let stage = stage as usize;
        let mut next = Vec::new();
        for (signature, &span) in spans[layer].iter().enumerate().filter(|(_, span)| !span.is_empty()) {
            automaton.expand(stage, signature, meter);
            if !budget.has(automaton.bytes() as u64 + bytes as u64) {
                return Err(Stop::MemoryLimit);
            }
            let ceilings = &automaton.columns[order.advances[stage].to].ceilings;
            next.resize(ceilings.len(), Span::EMPTY);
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
                    meter.charge(20);
                }
            }
            meter.spend(10)?;
        }
        next.shrink_to_fit();
        bytes += LAYER_BYTES + bytes_of(&next);
        meter.spend(steps.cost)?;
        meter.control().set_fraction(PLAN_SHARE * layer as f64 / order.steps.len() as f64);
        spans.push(next);
    }
    Ok(spans)
}

/// Gives, by stage and edge, whether the edge is of use in any layer.
fn narrow<K: PackedKey>(
    problem: &Problem,
    automaton: &Automaton<'_, K>,
    spans: &mut [Vec<Span<K>>],
    meter: &Meter,
) -> Result<Vec<Vec<bool>>, Stop> {
    let mut is_useful: Vec<Vec<bool>> =
        automaton.stages.iter().map(|stage| vec![false; stage.edges.len()]).collect();
    let packing = &automaton.packing;
    let Some((last, earlier)) = spans.split_last_mut() else { return Ok(is_useful) };
    last.truncate(usize::from(
        last.first().is_some_and(|&blank| !blank.is_empty() && packing.contains(blank, packing.last)),
    ));
    last.fill(Span::only(packing.last));
    let mut after = &*last;
    for (layer, before) in earlier.iter_mut().enumerate().rev() {
        let (node, stage) = automaton.order.steps[layer];
        let stage = stage as usize;
        let is_useful = &mut is_useful[stage];
        let stage = &automaton.stages[stage];
        let steps = CellSteps::at(problem, packing, automaton.order, node);
        for (signature, span) in before.iter_mut().enumerate().filter(|(_, span)| !span.is_empty()) {
            let reached = std::mem::replace(span, Span::EMPTY);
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
                    meter.charge(20);
                }
            }
            meter.spend(10)?;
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
        let mut starts = vec![0; targets + 2];
        let mut last_uses = vec![0; sources];
        let useful =
            || stage.edges.iter().zip(is_useful).filter_map(|(&edge, &is_useful)| is_useful.then_some(edge));
        for edge in useful() {
            starts[edge.to as usize + 2] += 1;
            last_uses[edge.from as usize] = edge.to.max(last_uses[edge.from as usize]);
            meter.spend(3)?;
        }
        for signature in 1..starts.len() {
            starts[signature] += starts[signature - 1];
        }
        let mut edges = meter.filled(Edge::default(), starts[targets + 1] as usize)?;
        for edge in useful() {
            let next = &mut starts[edge.to as usize + 1];
            edges[*next as usize] = edge;
            *next += 1;
            meter.spend(5)?;
        }
        Ok(Self { edges, starts, last_uses })
    }
}
