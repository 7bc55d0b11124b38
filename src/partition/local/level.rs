//! The graph that local search works on: the cells themselves, or the clusters of a coarser level.

use std::sync::Arc;

use super::simple::Ring;
use super::targets::Targets;
use crate::partition::graph::{Arcs, CellGraph, GroupId, NodeId};
use crate::partition::model::{Problem, Sets};
use crate::runtime::{Meter, Stop, cost};

/// The label of a wall, which is a node of a lattice that is no cell.
pub const WALL: GroupId = GroupId::NONE;

/// A graph whose nodes are connected sets of cells.
#[derive(Clone, Default)]
pub struct Level {
    pub arcs: Arc<Arcs>,
    /// The graph of the cells, if this is the finest level.
    pub cells: Option<Arc<CellGraph>>,
    /// The number of levels that are finer than this one.
    pub height: usize,
    /// The length of a table with an entry for each node. On a lattice that includes the walls, and `node_count` does not.
    pub span: usize,
    pub node_count: usize,
    /// The number of quantities that are balanced. The first is the size.
    pub quantities: usize,
    /// What each node holds of each quantity, with one node's entries side by side. Only a wall has a size of 0.
    pub loads: Vec<i64>,
    /// The group that each node is pinned to, or [`GroupId::NONE`]. The table is empty if there are no pins.
    pub pins: Vec<GroupId>,
    /// The nodes that must be together or apart.
    pub sets: Sets,
    /// The centre of each node's cells, on a coarse level of a grid.
    pub positions: Vec<(f32, f32)>,
    /// The quick test of whether a cell may leave its group, which only a lattice has.
    pub ring: Option<Ring>,
    /// Whether the graph is known to be in one piece, which spares a search for its islands.
    pub is_open: bool,
}

impl Level {
    pub fn of_cells(problem: &Problem, targets: &Targets, meter: &Meter) -> Result<Self, Stop> {
        let graph = &problem.graph;
        let quantities = targets.quantities;
        let mut loads = meter.filled(0, graph.len() * quantities)?;
        meter.for_each(graph.cells(), 1, |node| loads[node.index() * quantities] = 1)?;
        for (quantity, table) in (1..).zip(problem.value_tables()) {
            meter.for_each(
                loads[quantity..].iter_mut().step_by(quantities).zip(table),
                1,
                |(load, &value)| *load = value.into(),
            )?;
        }
        let mut pins = meter.filled(GroupId::NONE, if problem.has_pins() { graph.len() } else { 0 })?;
        for (class, group) in problem.pinned_classes().zip(GroupId::range(targets.unpinned..targets.len())) {
            meter.for_each(&problem.classes[class].pins, cost::TOUCH, |&node| pins[node] = group)?;
        }
        Ok(Self {
            arcs: Arc::clone(&graph.arcs),
            cells: Some(Arc::clone(graph)),
            span: graph.len(),
            node_count: problem.total.size as usize,
            quantities,
            loads,
            pins,
            sets: problem.sets.clone(),
            ring: graph.lattice().map(Ring::of),
            is_open: graph.is_connected(),
            ..Self::default()
        })
    }

    /// This level of cells on another graph with the same nodes.
    pub fn on(&self, graph: CellGraph) -> Self {
        Self { arcs: Arc::clone(&graph.arcs), cells: Some(Arc::new(graph)), ..self.clone() }
    }

    /// Whether a node is a cell or a cluster of cells, and not a wall.
    #[inline]
    pub fn is_node(&self, node: NodeId) -> bool {
        self.loads[node.index() * self.quantities] > 0
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + Clone {
        NodeId::range(0..self.span).filter(|&node| self.is_node(node))
    }

    /// What a node holds of each quantity.
    #[inline]
    pub fn load(&self, node: NodeId) -> &[i64] {
        &self.loads[node.index() * self.quantities..][..self.quantities]
    }

    /// A node's neighbours, which on a lattice may be walls.
    #[inline]
    pub fn around(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        self.arcs.around(node)
    }

    /// The group that a node is pinned to.
    #[inline]
    pub fn pin(&self, node: NodeId) -> Option<GroupId> {
        self.pins.get(node.index()).copied().filter(|&group| group != GroupId::NONE)
    }

    /// Whether the nodes lie in the rows and columns of a grid, and so have a [`position`](Self::position).
    pub fn is_grid(&self) -> bool {
        self.cells.as_ref().map_or(!self.positions.is_empty(), |cells| cells.is_grid())
    }

    /// A node's centre, as a row and a column.
    #[inline]
    pub fn position(&self, node: NodeId) -> (f32, f32) {
        self.cells.as_ref().map_or_else(|| self.positions[node], |cells| cells.position(node))
    }

    pub fn mean_degree(&self) -> usize {
        if self.ring.is_some() { self.arcs.steps.len() } else { self.arcs.steps.len() / self.node_count }
    }
}
