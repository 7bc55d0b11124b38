//! Drawing a partition as a path through the graph of live regions.

use num_bigint::BigUint;

use super::dag::RegionDag;
use super::key_table::{Entry, KeyTable};
use super::memo::{EMPTY, MemoEvent, MemoSearch, RegionId};
use super::tally::{keep, work_of};
use crate::partition::count::path_count::PathCount;
use crate::partition::count::sampler::UniformSampler;
use crate::partition::graph::ClassId;
use crate::partition::model::Solution;
use crate::partition::runtime::{Meter, OutOfMemory, Random};

pub struct DagSampler {
    dag: RegionDag<Entry>,
    groups: KeyTable,
    root: RegionId,
    /// By node: the number of its partitions.
    weights: Vec<BigUint>,
}

impl DagSampler {
    /// Gives `None` if there is no partition.
    pub async fn new(mut memo: MemoSearch, meter: &Meter) -> Result<Option<Self>, OutOfMemory> {
        let (mut dag, mut groups) = (RegionDag::new(), KeyTable::new());
        let Some(root) = build(&mut dag, &mut groups, &mut memo, meter).await? else { return Ok(None) };
        let mut weights = vec![BigUint::from(1_u8)];
        for node in 1..=root {
            let mut weight = BigUint::ZERO;
            for place in dag.edges_of(node) {
                weight += &weights[dag.edge(place).rest as usize];
                meter.spend(work_of(&weight)).await;
            }
            keep(weight, &mut weights, &memo.budget)?;
        }
        Ok(Some(Self { dag, groups, root, weights }))
    }
}

async fn build(
    dag: &mut RegionDag<Entry>,
    groups: &mut KeyTable,
    memo: &mut MemoSearch,
    meter: &Meter,
) -> Result<Option<RegionId>, OutOfMemory> {
    dag.open(&memo.budget)?;
    loop {
        match memo.advance(meter)? {
            MemoEvent::Enter => dag.open(&memo.budget)?,
            MemoEvent::Reach(node) => dag.link(node, groups, memo, meter)?,
            MemoEvent::Leave if memo.depth() == 0 => return dag.store(&memo.budget, meter),
            MemoEvent::Leave => dag.close(groups, memo, meter)?,
            MemoEvent::Pause => memo.pause(meter).await,
        }
    }
}

impl UniformSampler for DagSampler {
    /// Draws the index of a path, and follows the edges whose share of the indices holds it.
    fn draw(&self, random: &mut Random, solution: &mut Solution) {
        let mut index = self.weights[self.root as usize].draw_below(random);
        let mut node = self.root;
        solution.class_of.clear();
        while node != EMPTY {
            let mut place = self.dag.edges_of(node).start;
            while index.take_off(&self.weights[self.dag.edge(place).rest as usize]) {
                place += 1;
            }
            let edge = self.dag.edge(place);
            let group = self.groups.key(edge.group);
            let id = solution.add_group(ClassId(group[0]));
            for &cell in &group[1..] {
                solution.group_of[cell as usize] = id;
            }
            node = edge.rest;
        }
    }
}
