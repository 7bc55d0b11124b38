//! A lower bound on the cost, by the nodes that must leave their home. Each such move costs at least 1.
//!
//! A move takes a node out of one group and into one other. So count the nodes that the groups which hold too much must lose,
//! heaviest first, or else the nodes that the groups which hold too little must gain.
//!
//! ```text
//! 1a 1a 1b     Group a sums to 10, and may have 7. Losing the 5 would take one move, but only
//! 5a 1a 1b     ones lie on its border. So the first move takes a 1, and there must be a second.
//! 1a 1a 1b
//! ```
//!
//! That example uses that groups are connected. Unless some group gives up all its nodes, the i-th node that a group loses or
//! gains lies within i steps of its border. The bound takes a few passes over the map for each quantity.

use std::collections::BinaryHeap;

use crate::partition::graph::{Bfs, ClassId, GroupId, NodeId};
use crate::partition::model::{Costs, NodeQuantity, Problem};
use crate::runtime::{Meter, Stop, cost};

/// The search for nodes that a group could gain ends this many steps from the group, or once it has found `NEAR_PER_NODE` nodes
/// for each of the group's. Further gains are taken to be as heavy as the map's heaviest node. Higher limits would give a higher
/// bound, and take longer.
const MOST_STEPS: usize = 8;
const NEAR_PER_NODE: usize = 8;

/// Which nodes the bound lets change their group: any, or only those that lie on a group's border once earlier moves are made.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Moves {
    Anywhere,
    FromBorders,
}

/// The nodes that a group may lose, or that it may gain.
#[derive(Default)]
struct Movable {
    /// Pairs (i, node), ascending by i: the node can be the i-th that the group loses or gains, and no earlier.
    nodes: Vec<(usize, NodeId)>,
    /// `nodes` lists every node that the group could lose or gain in this many moves. Later moves are assumed to take any node.
    known_moves: usize,
}

/// The groups as they would be if every node went to its home, whatever the windows say.
struct Homes<'a> {
    problem: &'a Problem,
    /// For each node, the group that it is pinned to, or else its home (its one cheapest group), or else `NONE`.
    labels: Vec<GroupId>,
    /// The number of unpinned cells without a single cheapest group. The bound lets them join any group at no extra cost.
    homeless: u64,
    /// The largest value of each quantity.
    heaviest: Vec<u32>,
    bfs: Bfs,
    meter: &'a Meter,
}

pub fn least_cost(problem: &Problem, costs: &Costs, meter: &Meter) -> Result<u64, Stop> {
    let labels = meter.filled(GroupId::NONE, problem.graph.len())?;
    let heaviest = vec![1; problem.quantity_count()];
    let mut homes = Homes { problem, bfs: Bfs::new(labels.len()), labels, homeless: 0, heaviest, meter };
    let mut groups: Vec<Vec<NodeId>> = meter.filled(Vec::new(), problem.k)?;
    let mut cost_at_home = 0;
    for node in problem.graph.cells() {
        for (heaviest, quantity) in homes.heaviest.iter_mut().zip(problem.quantities()) {
            *heaviest = quantity.value(node).max(*heaviest);
        }
        let pin = problem.pin(node).map(|class| GroupId(problem.classes[class].numbers[0]));
        cost_at_home += pin.map_or_else(|| costs.least(node), |group| costs.of(node, group)) as u64;
        homes.labels[node] = pin.or_else(|| costs.home(node)).unwrap_or(GroupId::NONE);
        match groups.get_mut(homes.labels[node].index()) {
            Some(nodes) => nodes.push(node),
            None => homes.homeless += 1,
        }
        meter.spend(cost::TOUCH + cost::edges(costs.savings(node).len()))?;
    }
    let classes = problem.class_of_numbers(meter)?;
    let anywhere = homes.least_moves(&groups, &classes, Moves::Anywhere)?;
    let from_borders = homes.least_moves(&groups, &classes, Moves::FromBorders)?;
    // The bound `from_borders`, which moves only nodes on a border, assumes that every group keeps one of its nodes. Emptying a
    // group takes as many moves as it has nodes.
    let unpinned = groups.iter().zip(&classes).filter(|&(_, &class)| problem.classes[class].pins.is_empty());
    let smallest = unpinned.map(|(nodes, _)| nodes.len() as u64).min().unwrap_or(problem.total.size);
    let moves = anywhere.max(from_borders.min(smallest));
    if moves == 0 && homes.homeless == 0 && !homes.are_valid(&groups)? {
        return Ok(cost_at_home + 1);
    }
    Ok(cost_at_home + moves)
}

impl Homes<'_> {
    fn least_moves(
        &mut self,
        groups: &[Vec<NodeId>],
        classes: &[ClassId],
        moves: Moves,
    ) -> Result<u64, Stop> {
        let mut lost = 0_u64;
        let mut gained = 0_u64;
        for (nodes, &class) in groups.iter().zip(classes) {
            // One move can serve every quantity, so only the quantity that needs the most moves counts.
            let mut leaving = 0;
            let mut joining = 0;
            for (index, quantity) in self.problem.quantities().enumerate() {
                let window = quantity.windows[class];
                let heaviest = self.heaviest[index];
                let mut held = 0;
                self.meter.for_each(nodes, cost::TOUCH, |&node| held += u64::from(quantity.value(node)))?;
                if held > window.max {
                    let movable = self.inside(nodes, moves)?;
                    leaving =
                        leaving.max(movable.moves_for(held - window.max, quantity, heaviest, self.meter)?);
                } else if held < window.min {
                    let movable =
                        if moves == Moves::FromBorders { self.outside(nodes)? } else { Movable::default() };
                    joining =
                        joining.max(movable.moves_for(window.min - held, quantity, heaviest, self.meter)?);
                }
            }
            lost = lost.saturating_add(leaving);
            gained = gained.saturating_add(joining);
            self.meter.spend(cost::VISIT)?;
        }
        Ok(lost.max(gained.saturating_sub(self.homeless)))
    }

    /// The nodes that a group can lose.
    fn inside(&mut self, nodes: &[NodeId], moves: Moves) -> Result<Movable, Stop> {
        let Self { problem, labels, bfs, meter, .. } = self;
        let mut movable = Movable { nodes: Vec::new(), known_moves: usize::MAX };
        let is_own = |other: &NodeId| labels[*other] == labels[nodes[0]];
        bfs.clear();
        meter.for_each(nodes, cost::VISIT, |&node| {
            if moves == Moves::Anywhere || !problem.graph.neighbours(node).all(|other| is_own(&other)) {
                bfs.start(node);
            }
        })?;
        while let Some(node) = bfs.expand(|node| problem.graph.around(node).filter(is_own)) {
            movable.nodes.push((bfs.depth() + 1, node));
            meter.spend(cost::VISIT)?;
        }
        Ok(movable)
    }

    /// The nodes that a group can gain across its border.
    fn outside(&mut self, nodes: &[NodeId]) -> Result<Movable, Stop> {
        let Self { problem, bfs, meter, .. } = self;
        let mut near = Vec::new();
        bfs.clear();
        meter.for_each(nodes, cost::SCAN, |&node| _ = bfs.start(node))?;
        while let Some(node) = bfs.expand(|node| problem.graph.neighbours(node)) {
            if bfs.depth() > MOST_STEPS || near.len() > NEAR_PER_NODE * nodes.len() {
                return Ok(Movable { nodes: near, known_moves: bfs.depth() - 1 });
            } else if bfs.depth() > 0 {
                near.push((bfs.depth(), node));
            }
            meter.spend(cost::edges(problem.graph.arcs.degree(node)))?;
        }
        Ok(Movable { nodes: near, known_moves: MOST_STEPS })
    }

    /// Whether these groups, whose amounts lie in their windows, are connected and meet the `together` and `apart` rules.
    fn are_valid(&mut self, groups: &[Vec<NodeId>]) -> Result<bool, Stop> {
        let Self { problem, labels, bfs, meter, .. } = self;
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

impl Movable {
    /// The fewest nodes that a group must lose, or gain, to change by `amount`, if each move takes the heaviest node within
    /// reach.
    fn moves_for(
        &self,
        mut amount: u64,
        quantity: &NodeQuantity,
        heaviest: u32,
        meter: &Meter,
    ) -> Result<u64, Stop> {
        let mut values = BinaryHeap::new();
        let mut nodes = self.nodes.iter().peekable();
        let mut moves = 0;
        while amount > 0 && moves < self.known_moves {
            moves += 1;
            while let Some(&(_, node)) = nodes.next_if(|&&(first_move, _)| first_move <= moves) {
                values.push(quantity.value(node));
                meter.spend(cost::VISIT)?;
            }
            let Some(value) = values.pop() else { return Ok(u64::MAX) };
            amount = amount.saturating_sub(value.into());
            meter.spend(2 * cost::VISIT)?;
        }
        Ok(moves as u64 + amount.div_ceil(heaviest.into()))
    }
}
