//! Proofs from the narrow places and the pins of a map. This engine never finds a partition.
//!
//! It has three arguments. Each relaxes the question, so that whatever it rules out is no partition.
//!
//! **Pins.** A breadth-first search from a group's pin, with the pins of other groups as walls, must reach the group's other
//! pins within its size, and enough cells and value. That takes up to one pass over the map for each pinned group.
//!
//! **Articulation points.** Take out one cell. One group passes through it, and every other group lies whole within one of the
//! pieces that are left. So the pieces must have room for k − 1 groups, and whatever those can't cover must fit into the one.
//! One depth-first search tries all cells (Hopcroft and Tarjan, 1973).
//!
//! ```text
//! # 1 #     Two groups of 2 or 3 cells: without the centre there are four pieces of one cell.
//! 1 1 1     None of those holds a whole group, so the group through the centre must take all five.
//! # 1 #
//! ```
//!
//! **Flow**, after the single-commodity flow of Shirabe ("A model of contiguity for spatial unit allocation", 2005). Join each
//! cell of a pinned group to a pin by a tree, and send the cell its weight (1, or its value) along that tree. A cell then passes
//! on no more than its group can still hold after the path to it. The flow forgets which group is which. If even so it can't give
//! each pinned group its least amount, or serve every cell where all groups are pinned, no partition can. That takes one or two
//! maximum flows in a network with two vertices for each cell:
//!
//! ```text
//! group ──► inlet of a pin ──(limited)──► outlet ──► inlets of the unpinned neighbours
//! ```

use std::collections::BinaryHeap;
use std::ops::Range;

use super::islands::{Filling, GroupSupply, Piece};
use crate::partition::graph::flow::{FlowNetwork, Terminal, UNLIMITED};
use crate::partition::graph::{Bfs, ClassId, NodeId};
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Lack, Proof};
use crate::partition::rules::{Amount, Measure, Window};
use crate::runtime::{Budget, Meter, Stop, Work, cost};

/// A way to prove that there is no partition, from the pins or the narrow passages of a map. Each is sound on its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Pins,
    Articulation,
    Flow(Measure),
}

impl Argument {
    /// All ways of proof, in the order in which they are tried: first the cheap ones, whose reasons are also easiest for a user
    /// to check.
    pub const ALL: [Self; 4] =
        [Self::Pins, Self::Articulation, Self::Flow(Measure::Size), Self::Flow(Measure::Sum)];

    fn accepts(self, problem: &Problem, budget: &Budget) -> bool {
        match self {
            Self::Pins => problem.has_pins(),
            Self::Articulation => !problem.graph.is_open() && budget.has(articulation_bytes(problem)),
            Self::Flow(measure) => {
                problem.has_pins() && problem.total[measure] > 0 && budget.has(flow_bytes(problem))
            }
        }
    }

    pub async fn check(self, problem: &Problem, budget: &Budget, meter: &Meter) -> Result<(), Ended> {
        match self {
            _ if !self.accepts(problem, budget) => Ok(()),
            Self::Pins => check_pins(problem, meter).await,
            Self::Articulation => check_articulation_points(problem, meter),
            Self::Flow(measure) => Relaxation { problem, measure, meter }.check().await,
        }
    }
}

/// Whether this engine could refute the problem within the memory budget: it has pins, or its map may have articulation points.
pub fn accepts(problem: &Problem, budget: &Budget) -> bool {
    Argument::ALL.iter().any(|argument| argument.accepts(problem, budget))
}

/// Tries the proofs from pins, articulation points and flows in turn, and ends with the first that shows there is no partition.
pub async fn check(problem: &Problem, budget: &Budget, meter: &Meter) -> Result<(), Ended> {
    for argument in Argument::ALL {
        argument.check(problem, budget, meter).await?;
        meter.pause().await?;
    }
    Ok(())
}

/// Each pinned group must be able to join its pins, and to grow to its least size and sum.
async fn check_pins(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let mut bfs = Bfs::new(problem.graph.len());
    for id in problem.pinned_classes() {
        meter.charge(2 * cost::VISIT + cost::times(bfs.reached().len(), cost::SCAN));
        meter.pause().await?;
        let class = &problem.classes[id];
        let pins = class.pins.len() as u64;
        let most = class.windows.size.max;
        if pins > most {
            let at = problem.graph.place(class.pins[0]);
            return Err(Proof::TooManyPins { at, group: class.numbers[0], pins, most }.into());
        }
        let furthest = spread(problem, id, class.pins[0], &mut bfs, meter)?;
        // Two pins may both be near the first and still too far from each other, so the search is repeated from the furthest pin.
        if pins > 2 {
            spread(problem, id, furthest, &mut bfs, meter)?;
        }
    }
    Ok(())
}

/// Searches breadth-first from one pin of a group, avoiding other groups' pins, until it has reached the group's other pins and
/// its least size and sum. Gives the furthest pin, or a proof if the search falls short.
fn spread(
    problem: &Problem,
    id: ClassId,
    start: NodeId,
    bfs: &mut Bfs,
    meter: &Meter,
) -> Result<NodeId, Ended> {
    let graph = &problem.graph;
    let class = &problem.classes[id];
    let group = class.numbers[0];
    let size = class.windows.size;
    let at = graph.place(start);
    let open_neighbours =
        |node| graph.neighbours(node).filter(|&other| problem.pin(other).is_none_or(|owner| owner == id));
    let mut reached = Amount::default();
    let mut pins = 0;
    let mut furthest = start;
    bfs.clear();
    bfs.start(start);
    while let Some(node) = bfs.expand(open_neighbours) {
        reached += problem.amount(node);
        if problem.pin(node).is_some() {
            pins += 1;
            furthest = node;
            let path = bfs.depth() as u64 + 1;
            if path > size.max {
                return Err(
                    Proof::PinsTooFar { at, other: graph.place(node), group, path, most: size.max }.into()
                );
            }
        }
        if pins == class.pins.len() && reached.size >= size.min && reached.sum >= class.windows.sum.min {
            return Ok(furthest);
        }
        meter.spend(cost::VISIT + cost::TOUCH)?;
    }
    if let Some(&lost) = class.pins.iter().find(|&&pin| !bfs.has_reached(pin)) {
        return Err(Proof::PinsCutOff { at, other: graph.place(lost), group }.into());
    }
    let measure = if reached.size < size.min { Measure::Size } else { Measure::Sum };
    Err(Proof::PinWalledIn { at, group, lack: lack(problem, measure, size.min, reached.size) }.into())
}

/// Describes a shortfall for a proof: with figures if it is of cells, and otherwise with only the name of the quantity.
fn lack(problem: &Problem, measure: Measure, needed: u64, available: u64) -> Lack {
    if measure == Measure::Size { Lack::Cells { needed, available } } else { Lack::Value(problem.measure) }
}

/// The most memory that the search for articulation points needs for one cell: a [`DfsFrame`], a [`Split`] and a [`Piece`].
const BYTES_PER_CELL: u64 = 168;

fn articulation_bytes(problem: &Problem) -> u64 {
    4 * problem.graph.len() as u64 + BYTES_PER_CELL * problem.total.size
}

/// Takes each articulation point, and each pin, out of the map in turn. Refutes the problem if the pieces that are left can't
/// hold the other k − 1 groups, or leave too much for the group of the cell that was taken out.
fn check_articulation_points(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let graph = &problem.graph;
    let supply = GroupSupply::of(problem, meter)?;
    let mut dfs = Dfs { problem, supply: &supply, order: vec![0; graph.len()], clock: 0, splits: Vec::new() };
    let mut all = Filling::default();
    let mut islands = Vec::new();
    for root in graph.nodes() {
        if graph.is_cell(root) && dfs.order[root] == 0 {
            let first = dfs.splits.len();
            let island = dfs.explore(root, meter)?;
            all = all + supply.fill(island);
            islands.push((island, first..dfs.splits.len()));
        }
        meter.spend(cost::SCAN)?;
    }
    for (island, splits) in islands {
        for split in &dfs.splits[splits] {
            // Without this cell, the map consists of the other islands, the rest of this island on the side of the search's root,
            // and the pieces that the cell cuts off from that root.
            let filling = all - supply.fill(island) + supply.fill(island - split.behind) + split.filling;
            check_split(problem, split.node, filling)?;
            meter.spend(3 * cost::VISIT)?;
        }
    }
    Ok(())
}

/// Without `node`, the map falls into pieces. Refutes the problem if they can't hold the other k − 1 groups, or if what those
/// must leave uncovered is too much for the group of `node`.
fn check_split(problem: &Problem, node: NodeId, filling: Filling) -> Result<(), Proof> {
    let left = filling.left + problem.amount(node);
    let windows = problem.pin(node).map_or(problem.hull, |class| problem.classes[class].windows);
    let pieces = filling.pieces.into();
    if let Some(measure) = Measure::PAIR.into_iter().find(|&measure| left[measure] > windows[measure].max) {
        let lack = lack(problem, measure, left.size, windows.size.max);
        return Err(Proof::CutLeavesTooMuch { at: problem.graph.place(node), pieces, lack });
    } else if filling.groups as usize + 1 < problem.k {
        return Err(Proof::CutHoldsTooFew {
            at: problem.graph.place(node),
            pieces,
            groups: filling.groups.into(),
        });
    }
    Ok(())
}

/// A cell, and its *dead ends*: the pieces that taking it out would cut off from the root of the search.
#[derive(Clone, Copy)]
struct Split {
    node: NodeId,
    /// The totals of the cell itself and of all that it cuts off from the root of the depth-first search.
    behind: Piece,
    /// Bounds on how well whole groups can fill the pieces that the cell cuts off from the root of the depth-first search.
    filling: Filling,
}

/// A cell on the path from the root of the depth-first search.
struct DfsFrame {
    split: Split,
    next_neighbour: u32,
    /// The cell's low point: the lowest depth-first number of any neighbour of a cell in its subtree.
    low: u32,
    subtree: Piece,
}

struct Dfs<'a> {
    problem: &'a Problem,
    supply: &'a GroupSupply<'a>,
    /// The search numbers the nodes from 1 as it reaches them. A node that it has not reached has 0.
    order: Vec<u32>,
    clock: u32,
    splits: Vec<Split>,
}

impl Dfs<'_> {
    /// Searches the island of `root` depth-first. Adds to `splits` each cell that is pinned or cuts something off, and gives the
    /// island's totals.
    fn explore(&mut self, root: NodeId, meter: &Meter) -> Result<Piece, Stop> {
        let problem = self.problem;
        let mut path = Vec::new();
        let mut frame = self.enter(root);
        loop {
            let node = frame.split.node;
            if (frame.next_neighbour as usize) < problem.graph.around(node).len() {
                let other = problem.graph.arcs.nth(node, frame.next_neighbour as usize);
                frame.next_neighbour += 1;
                if self.order[other] > 0 {
                    frame.low = frame.low.min(self.order[other]);
                } else if problem.graph.is_cell(other) {
                    path.push(std::mem::replace(&mut frame, self.enter(other)));
                    meter.spend(cost::VISIT + cost::TOUCH)?;
                }
                continue;
            }
            if frame.split.filling.pieces > 0 || problem.pin(node).is_some() {
                self.splits.push(frame.split);
            }
            let Some(mut parent) = path.pop() else { return Ok(frame.subtree) };
            parent.low = parent.low.min(frame.low);
            parent.subtree = parent.subtree + frame.subtree;
            if frame.low >= self.order[parent.split.node] {
                parent.split.behind = parent.split.behind + frame.subtree;
                parent.split.filling = parent.split.filling + self.supply.fill(frame.subtree);
            }
            frame = parent;
            meter.spend(cost::VISIT + cost::TOUCH)?;
        }
    }

    #[inline]
    fn enter(&mut self, node: NodeId) -> DfsFrame {
        self.clock += 1;
        self.order[node] = self.clock;
        let cell = Piece::of_cell(self.problem, node);
        let split = Split { node, behind: cell, filling: Filling::default() };
        DfsFrame { split, next_neighbour: 0, low: self.clock, subtree: cell }
    }
}

/// In the table of how much flow each cell can pass on, marks a cell that no pinned group can reach.
const UNREACHED: u64 = u64::MAX;

/// The bytes that a [`FlowNetwork`] takes for a vertex, and for an arc together with its way back.
const VERTEX_BYTES: u64 = 44;
const LINK_BYTES: u64 = 32;

/// The bytes needed for the proof by maximum flow. The heap of [`Relaxation::onward`] is not counted: it is smaller than the flow
/// network, and is freed before that is built.
fn flow_bytes(problem: &Problem) -> u64 {
    let nodes = problem.graph.len();
    8 * nodes as u64
        + VERTEX_BYTES * (2 * nodes + problem.classes.len()) as u64
        + LINK_BYTES * links(problem) as u64
}

/// The most arcs that the network has: one to each neighbour, one through each cell, and one to each pin.
fn links(problem: &Problem) -> usize {
    problem.graph.edge_ends() + 2 * problem.total.size as usize
}

/// The maximum flow lets other engines run after this much work for each vertex and arc. It must be well above what one search of
/// the network takes, or the flow would never rise. More would keep other engines waiting longer.
const TURN_PER_ENTRY: Work = 50;

fn inlet(node: NodeId) -> u32 {
    2 * node.0
}

fn outlet(node: NodeId) -> u32 {
    2 * node.0 + 1
}

/// A relaxation of the problem to a maximum flow, in which pinned groups send one quantity (size or sum) from their pins to
/// cells.
struct Relaxation<'a> {
    problem: &'a Problem,
    measure: Measure,
    meter: &'a Meter,
}

impl Relaxation<'_> {
    async fn check(&self) -> Result<(), Ended> {
        let Self { problem, meter, .. } = *self;
        let is_all_pinned = problem.unpinned_classes == 0;
        let onward = self.onward()?;
        if is_all_pinned {
            for node in problem.graph.nodes() {
                if problem.graph.is_cell(node) && onward[node] == UNREACHED {
                    return Err(Proof::OutOfReach { at: problem.graph.place(node) }.into());
                }
                meter.spend(cost::SCAN)?;
            }
        }
        let mut network = self.network(&onward)?;
        self.send(&mut network, |window| window.min).await?;
        self.check_groups(&mut network)?;
        if is_all_pinned {
            self.send(&mut network, |window| window.max - window.min).await?;
            self.check_cells(&mut network)?;
        }
        Ok(())
    }

    fn weight(&self, node: NodeId) -> u64 {
        self.problem.amount(node)[self.measure]
    }

    fn window(&self, class: ClassId) -> Window {
        self.problem.classes[class].windows[self.measure]
    }

    /// The vertices of the flow network that stand for the pinned groups. They are numbered after the two vertices of every node.
    fn sources(&self) -> Range<u32> {
        let first = 2 * self.problem.graph.len();
        first as u32..(first + self.problem.classes.len() - self.problem.unpinned_classes) as u32
    }

    fn source(&self, class: ClassId) -> u32 {
        self.sources().start + class.0 - self.problem.unpinned_classes as u32
    }

    /// For each node, the most that any pinned group can still hold after its pins and a path to that node (Dijkstra's method).
    fn onward(&self) -> Result<Vec<u64>, Stop> {
        let Self { problem, meter, .. } = *self;
        let mut onward = meter.filled(UNREACHED, problem.graph.len())?;
        let mut heap = BinaryHeap::with_capacity(problem.total.size as usize);
        for class in self.problem.pinned_classes() {
            let pins = &problem.classes[class].pins;
            let mut room = self.window(class).max;
            for &pin in pins {
                room = room.saturating_sub(self.weight(pin));
                meter.spend(cost::SCAN)?;
            }
            for &pin in pins {
                onward[pin] = room;
                heap.push((room, pin));
                meter.spend(cost::VISIT)?;
            }
        }
        // The path that leaves its group the most room is popped first, so the first path to reach a cell is the best.
        while let Some((room, node)) = heap.pop() {
            for other in problem.graph.neighbours(node) {
                if onward[other] == UNREACHED
                    && let Some(room) = room.checked_sub(self.weight(other))
                {
                    onward[other] = room;
                    heap.push((room, other));
                }
            }
            meter.spend(cost::HEAP + cost::VISIT)?;
        }
        Ok(onward)
    }

    fn network(&self, onward: &[u64]) -> Result<FlowNetwork, Stop> {
        let Self { problem, meter, .. } = *self;
        let graph = &problem.graph;
        let degree = |node| if graph.is_cell(node) { 1 + graph.arcs.degree(node).max(1) } else { 0 };
        let of_nodes = graph.nodes().flat_map(|node| [degree(node); 2]);
        let of_groups = problem.pinned_classes().map(|class| problem.classes[class].pins.len());
        let mut network = FlowNetwork::default();
        network.reset(of_nodes.chain(of_groups), meter)?;
        for node in graph.nodes() {
            meter.spend(cost::SCAN)?;
            if onward[node] == UNREACHED {
                continue;
            }
            network.tie(inlet(node), Terminal::Sink, self.weight(node) as i64);
            network.join(inlet(node), outlet(node), onward[node] as i64, 0);
            if let Some(class) = problem.pin(node) {
                network.join(self.source(class), inlet(node), UNLIMITED, 0);
            }
            for other in graph.neighbours(node).filter(|&other| problem.pin(other).is_none()) {
                network.join(outlet(node), inlet(other), UNLIMITED, 0);
            }
            meter.spend(cost::times(degree(node), cost::VISIT))?;
        }
        Ok(network)
    }

    /// Adds `more(window)` to the flow that each pinned group may send, where `window` is that group's. Then raises the flow to
    /// its maximum.
    async fn send(&self, network: &mut FlowNetwork, more: fn(Window) -> u64) -> Result<(), Stop> {
        let Self { problem, meter, .. } = *self;
        meter.for_each(problem.pinned_classes(), cost::TOUCH, |class| {
            network.tie(self.source(class), Terminal::Source, more(self.window(class)) as i64);
        })?;
        // The most work between two pauses. In a long corridor a whole phase of Dinitz's method takes quadratic time, and one
        // that is cut short still leaves a valid flow.
        let turn = cost::times(self.sources().end as usize + links(problem), TURN_PER_ENTRY);
        loop {
            network.fill_tree(meter)?;
            if meter.within(turn, || network.run_phase(meter))? == Some(false) {
                return Ok(());
            }
            meter.pause().await?;
        }
    }

    /// The first of these vertices that could still take flow from the source, or give flow to the sink, as `terminal` says. If
    /// there is one, `network.has_reached(terminal, ..)` then tells which vertices lie on its side of the saturated cut.
    fn first_stuck(
        &self,
        network: &mut FlowNetwork,
        vertices: Range<u32>,
        terminal: Terminal,
    ) -> Result<Option<u32>, Stop> {
        for vertex in vertices {
            if network.supply(vertex).signum() == terminal.sign() {
                network.reach_only_from(terminal, vertex, self.meter)?;
                return Ok(Some(vertex));
            }
            self.meter.spend(cost::SCAN)?;
        }
        Ok(None)
    }

    /// Refutes the problem if, in the maximum flow, some pinned group could not send its least allowed amount to the cells.
    fn check_groups(&self, network: &mut FlowNetwork) -> Result<(), Ended> {
        let Self { problem, measure, meter } = *self;
        let Some(stuck) = self.first_stuck(network, self.sources(), Terminal::Source)? else { return Ok(()) };
        let mut groups = 0;
        let mut needed = 0;
        let mut unsent = 0;
        meter.for_each(problem.pinned_classes(), cost::TOUCH, |class| {
            if network.has_reached(Terminal::Source, self.source(class)) {
                groups += 1;
                needed += self.window(class).min;
                unsent += network.supply(self.source(class)) as u64;
            }
        })?;
        let class = &problem.classes[problem.unpinned_classes + (stuck - self.sources().start) as usize];
        let at = problem.graph.place(class.pins[0]);
        let lack = lack(problem, measure, needed, needed - unsent);
        Err(Proof::GroupsHemmedIn { at, group: class.numbers[0], others: groups - 1, lack }.into())
    }

    /// Refutes the problem if, in the maximum flow from the pins, some cell did not receive its full size or value.
    fn check_cells(&self, network: &mut FlowNetwork) -> Result<(), Ended> {
        let Self { problem, measure, meter } = *self;
        let Some(unserved) = self.first_stuck(network, 0..self.sources().start, Terminal::Sink)? else {
            return Ok(());
        };
        let is_inside = |vertex| network.has_reached(Terminal::Sink, vertex);
        let mut cells = 0;
        let mut lacking = 0;
        let mut entrances = 0;
        let mut pinned = 0;
        meter.for_each(problem.graph.nodes(), cost::TOUCH, |node| {
            if is_inside(inlet(node)) {
                cells += 1;
                lacking += network.supply(inlet(node)).unsigned_abs();
            } else {
                entrances += u64::from(is_inside(outlet(node)));
            }
        })?;
        meter.for_each(self.sources(), cost::SCAN, |source| pinned += u64::from(is_inside(source)))?;
        let at = problem.graph.place(NodeId(unserved / 2));
        let lack = lack(problem, measure, cells, u64::saturating_sub(cells, lacking));
        Err(Proof::RegionUnserved { at, cells, pinned, entrances, lack }.into())
    }
}
