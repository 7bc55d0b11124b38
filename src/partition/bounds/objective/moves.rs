//! A lower bound on the cost, by the nodes that must leave their home. Each such move costs at least 1.
//!
//! Each move takes a node out of one group and into one other. So count what the groups that hold too much must lose, heaviest
//! nodes first, or else what those that hold too little must gain. Groups are connected, so unless one of them leaves all its
//! nodes, the i-th that a group loses or gains lies within i steps of its border.

use std::collections::BinaryHeap;

use crate::partition::graph::{Bfs, GroupId, Node};
use crate::partition::model::{Costs, Problem};
use crate::runtime::{Meter, Stop, Work};

/// Beyond this many steps, or so many nodes for each of its own, a group may gain any node of the map.
const MOST_STEPS: usize = 8;
const NEAR_PER_NODE: usize = 8;

struct Homes<'a> {
    problem: &'a Problem,
    /// By node: the number of its home or of its pin, if it has one.
    labels: Vec<GroupId>,
    bfs: Bfs,
    meter: &'a Meter,
}

pub fn least_cost(problem: &Problem, costs: &Costs, meter: &Meter) -> Result<u64, Stop> {
    let labels = meter.filled(GroupId::NONE, problem.graph.len())?;
    let mut homes = Homes { problem, bfs: Bfs::new(labels.len()), labels, meter };
    let mut groups: Vec<Vec<Node>> = meter.filled(Vec::new(), problem.k)?;
    let mut heaviest = vec![1; problem.quantity_count()];
    let mut floor = 0;
    let mut homeless = 0;
    for node in problem.graph.cells() {
        for (heaviest, load) in heaviest.iter_mut().zip(problem.loads(node)) {
            *heaviest = load.max(*heaviest);
        }
        let pin = problem.pin(node).map(|class| GroupId(problem.classes[class].numbers[0]));
        floor += pin.map_or_else(|| costs.least(node), |group| costs.of(node, group)) as u64;
        homes.labels[node] = pin.or_else(|| costs.home(node)).unwrap_or(GroupId::NONE);
        match groups.get_mut(homes.labels[node].index()) {
            Some(nodes) => nodes.push(node),
            None => homeless += 1,
        }
        meter.spend(15 + 3 * costs.savings(node).len() as Work)?;
    }
    let classes = problem.class_of_numbers(meter)?;
    let mut moves = [0; 2];
    for (is_near, moves) in [false, true].into_iter().zip(&mut moves) {
        let mut lost = 0_u64;
        let mut gained = 0_u64;
        for (nodes, &class) in groups.iter().zip(&classes) {
            // One move can serve every quantity, so only the one that needs the most moves counts.
            let mut leaving = 0;
            let mut joining = 0;
            for (quantity, window) in problem.windows(class).enumerate() {
                let mut held = 0;
                meter.for_each(nodes, 4, |&node| held += u64::from(homes.load(node, quantity)))?;
                if held > window.max {
                    let reach = homes.inside(nodes, is_near)?;
                    leaving = homes.steps(&reach, quantity, held - window.max, (usize::MAX, 1))?.max(leaving);
                } else if held < window.min {
                    let (reach, depth) = if is_near { homes.outside(nodes)? } else { (Vec::new(), 0) };
                    joining = homes
                        .steps(&reach, quantity, window.min - held, (depth, heaviest[quantity]))?
                        .max(joining);
                }
            }
            lost = lost.saturating_add(leaving);
            gained = gained.saturating_add(joining);
            meter.spend(10)?;
        }
        *moves = lost.max(gained.saturating_sub(homeless));
    }
    let unpinned = groups.iter().zip(&classes).filter(|pair| problem.classes[*pair.1].pins.is_empty());
    let smallest = unpinned.map(|pair| pair.0.len() as u64).min().unwrap_or(problem.total.size);
    let moves = moves[0].max(moves[1].min(smallest));
    Ok(floor + if moves == 0 && homeless == 0 { u64::from(!homes.are_valid(&groups)?) } else { moves })
}

impl Homes<'_> {
    fn load(&self, node: Node, quantity: usize) -> u32 {
        self.problem.loads(node).nth(quantity).unwrap_or(0)
    }

    /// A group's nodes, each with the steps from its border and nearest first. Unless `is_near`, all count as on it.
    fn inside(&mut self, nodes: &[Node], is_near: bool) -> Result<Vec<(usize, Node)>, Stop> {
        let Self { problem, labels, bfs, meter } = self;
        let mut reach = Vec::new();
        let is_own = |other: &Node| labels[*other] == labels[nodes[0]];
        bfs.clear();
        meter.for_each(nodes, 15, |&node| {
            if !is_near || !problem.graph.neighbours(node).all(|other| is_own(&other)) {
                bfs.start(node);
            }
        })?;
        while let Some(node) = bfs.expand(|node| problem.graph.around(node).filter(is_own)) {
            reach.push((bfs.depth() + 1, node));
            meter.spend(15)?;
        }
        Ok(reach)
    }

    /// The same for the nodes round a group, and the steps up to which that is all of them.
    fn outside(&mut self, nodes: &[Node]) -> Result<(Vec<(usize, Node)>, usize), Stop> {
        let Self { problem, bfs, meter, .. } = self;
        let mut reach = Vec::new();
        bfs.clear();
        meter.for_each(nodes, 3, |&node| _ = bfs.start(node))?;
        while let Some(node) = bfs.expand(|node| problem.graph.neighbours(node)) {
            if bfs.depth() > MOST_STEPS || reach.len() > NEAR_PER_NODE * nodes.len() {
                return Ok((reach, bfs.depth() - 1));
            }
            reach.extend((bfs.depth() > 0).then_some((bfs.depth(), node)));
            meter.spend(5 + 3 * problem.graph.arcs.degree(node) as Work)?;
        }
        Ok((reach, MOST_STEPS))
    }

    /// How many nodes it takes to move an amount, if each step takes the heaviest within reach. After the steps of `beyond`,
    /// each takes its load.
    fn steps(
        &self,
        reach: &[(usize, Node)],
        quantity: usize,
        mut amount: u64,
        beyond: (usize, u32),
    ) -> Result<u64, Stop> {
        let mut loads = BinaryHeap::new();
        let mut reach = reach.iter().peekable();
        let mut steps = 0;
        while amount > 0 && steps < beyond.0 {
            steps += 1;
            while let Some(&(_, node)) = reach.next_if(|entry| entry.0 <= steps) {
                loads.push(self.load(node, quantity));
                self.meter.spend(15)?;
            }
            let Some(load) = loads.pop() else { return Ok(u64::MAX) };
            amount = amount.saturating_sub(load.into());
            self.meter.spend(30)?;
        }
        Ok(steps as u64 + amount.div_ceil(beyond.1.into()))
    }

    /// Whether these groups, whose amounts are right, are connected and meet the sets.
    fn are_valid(&mut self, groups: &[Vec<Node>]) -> Result<bool, Stop> {
        let Self { problem, labels, bfs, meter } = self;
        bfs.clear();
        for nodes in groups {
            let members =
                |node| problem.graph.around(node).filter(|&other| labels[other] == labels[nodes[0]]);
            if bfs.flood(nodes[0], members, meter)?.len() < nodes.len() || !problem.sets.allow(nodes) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
