//! Drawing a partition as a path through the DAG of live regions.

use std::sync::Arc;

use num_bigint::BigUint;

use super::dag::RegionDag;
use super::key_table::{Entry, KeyTable};
use super::memo::{EMPTY, MemoEvent, MemoSearch, RegionId};
use super::tally::{keep, work_of};
use crate::partition::count::path_count::PathCount;
use crate::partition::count::sampler::{Counted, UniformSampler};
use crate::partition::model::Solution;
use crate::runtime::{Meter, Random, Stop};

struct DagSampler {
    dag: RegionDag<Entry>,
    groups: KeyTable,
    root: RegionId,
    /// By region: the number of its partitions.
    weights: Vec<BigUint>,
}

/// Builds the graph, and counts the paths from each of its regions.
pub fn build(mut memo: MemoSearch, meter: &Meter) -> Result<Counted, Stop> {
    let mut dag = RegionDag::new();
    let mut groups = KeyTable::new();
    dag.open(&memo.budget)?;
    let root = loop {
        match memo.advance(meter)? {
            MemoEvent::Enter => dag.open(&memo.budget)?,
            MemoEvent::Reach(region) => dag.link(region, &mut groups, &mut memo, meter)?,
            MemoEvent::Leave if memo.depth() == 0 => break dag.store(&memo.budget, meter)?,
            MemoEvent::Leave => dag.close(&mut groups, &mut memo, meter)?,
            MemoEvent::Pause => memo.pause(meter)?,
        }
    };
    let Some(root) = root else { return Ok(Counted::default()) };
    let mut weights = vec![BigUint::from(1_u8)];
    for region in 1..=root {
        let mut weight = BigUint::ZERO;
        for place in dag.edges_of(region) {
            weight += &weights[dag.edge(place).rest as usize];
            meter.spend(work_of(&weight))?;
        }
        keep(weight, &mut weights, &memo.budget)?;
    }
    let count = weights[root as usize].clone();
    Ok(Counted { count, sampler: Some(Arc::new(DagSampler { dag, groups, root, weights })) })
}

impl UniformSampler for DagSampler {
    /// Draws the index of a path, and follows the edges whose share of the indices holds it.
    fn draw(&self, random: &mut Random, solution: &mut Solution) {
        let mut index = self.weights[self.root as usize].draw_below(random);
        let mut region = self.root;
        solution.class_of.clear();
        while region != EMPTY {
            let mut place = self.dag.edges_of(region).start;
            while index.take_off(&self.weights[self.dag.edge(place).rest as usize]) {
                place += 1;
            }
            let edge = self.dag.edge(place);
            solution.add_written_group(self.groups.key(edge.group));
            region = edge.rest;
        }
    }
}
