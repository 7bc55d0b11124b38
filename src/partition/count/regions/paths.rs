//! Drawing a partition as a path through the graph of live regions.

use num_bigint::BigUint;

use super::graph::Graph;
use super::survey::{EMPTY, Node, Survey, Visit};
use super::table::{Entry, Table};
use super::{keep, work_of};
use crate::partition::count::Urn;
use crate::partition::count::weight::Weight;
use crate::partition::model::Solution;
use crate::partition::runtime::{Meter, OutOfMemory, Random};

pub struct Paths {
    graph: Graph<Entry>,
    groups: Table,
    root: Node,
    /// By node: the number of its partitions.
    weights: Vec<BigUint>,
}

impl Paths {
    /// Gives `None` if there is no partition.
    pub async fn new(mut survey: Survey, meter: &Meter) -> Result<Option<Self>, OutOfMemory> {
        let (mut graph, mut groups) = (Graph::new(), Table::new());
        let Some(root) = build(&mut graph, &mut groups, &mut survey, meter).await? else { return Ok(None) };
        let mut weights = vec![BigUint::from(1_u8)];
        for node in 1..=root {
            let mut weight = BigUint::ZERO;
            for place in graph.edges_of(node) {
                weight += &weights[graph.edge(place).rest as usize];
                meter.spend(work_of(&weight)).await;
            }
            keep(weight, &mut weights, &mut survey.budget)?;
        }
        Ok(Some(Self { graph, groups, root, weights }))
    }
}

async fn build(
    graph: &mut Graph<Entry>,
    groups: &mut Table,
    survey: &mut Survey,
    meter: &Meter,
) -> Result<Option<Node>, OutOfMemory> {
    graph.open(&mut survey.budget)?;
    loop {
        match survey.advance(meter)? {
            Visit::Enter => graph.open(&mut survey.budget)?,
            Visit::Reach(node) => graph.link(node, groups, survey, meter)?,
            Visit::Leave if survey.depth() == 0 => return graph.store(&mut survey.budget, meter),
            Visit::Leave => graph.close(groups, survey, meter)?,
            Visit::Pause => survey.pause(meter).await,
        }
    }
}

impl Urn for Paths {
    /// Draws the index of a path, and follows the edges whose share of the indices holds it.
    fn draw(&self, random: &mut Random, solution: &mut Solution) {
        let mut index = self.weights[self.root as usize].draw_below(random);
        let mut node = self.root;
        solution.class_of.clear();
        while node != EMPTY {
            let mut place = self.graph.edges_of(node).start;
            while index.take_off(&self.weights[self.graph.edge(place).rest as usize]) {
                place += 1;
            }
            let edge = self.graph.edge(place);
            let group = self.groups.key(edge.group);
            for &site in &group[1..] {
                solution.slot_of[site as usize] = solution.class_of.len() as u32;
            }
            solution.class_of.push(group[0]);
            node = edge.rest;
        }
    }
}
