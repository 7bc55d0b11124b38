//! What local search moves between groups: single cells, or the clusters of a coarser level.

use std::sync::Arc;

use super::targets::Targets;
use crate::partition::graph::{Arcs, CellGraph, GroupId, Node};
use crate::partition::model::{Problem, Sets};
use crate::runtime::{Meter, Stop, Work};

/// The label of a wall.
pub const WALL: GroupId = GroupId::NONE;

/// A graph whose nodes are connected sets of cells.
#[derive(Default)]
pub struct Level {
    pub arcs: Arc<Arcs>,
    /// The cells, on the finest level.
    pub cells: Option<Arc<CellGraph>>,
    /// How many levels are finer.
    pub height: usize,
    /// One more than the last node. On a lattice some numbers below it are walls.
    pub span: usize,
    pub node_count: usize,
    pub quantities: usize,
    /// By node, and then by quantity. The first is the size, which is 0 only at a wall.
    pub loads: Vec<i64>,
    /// By node: the group that it is pinned to, or none. Empty if there are no pins.
    pub pins: Vec<GroupId>,
    pub sets: Sets,
    /// By node of a coarse level of a grid: its middle.
    pub positions: Vec<(f32, f32)>,
    pub ring: Option<Ring>,
    /// Whether it is plain to see that it is in one piece.
    pub is_open: bool,
}

impl Level {
    pub fn of_cells(problem: &Problem, targets: &Targets, meter: &Meter) -> Result<Self, Stop> {
        let graph = &problem.graph;
        let quantities = targets.quantities;
        let mut loads = Vec::with_capacity(graph.len() * quantities);
        let tables: Vec<&[u32]> = problem.value_tables().collect();
        meter.for_each(graph.nodes(), 2 * quantities as Work, |node| {
            loads.push(graph.is_cell(node).into());
            for table in &tables {
                loads.push(table[node].into());
            }
        })?;
        let mut pins = meter.filled(GroupId::NONE, if problem.has_pins() { graph.len() } else { 0 })?;
        for (class, group) in problem.pinned_classes().zip(GroupId::range(targets.unpinned..targets.len())) {
            meter.for_each(&problem.classes[class].pins, 5, |&node| pins[node] = group)?;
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
            ring: graph.lattice().map(|lattice| Ring {
                stride: lattice.stride(),
                table: &RINGS[usize::from(lattice.diagonal)],
            }),
            is_open: graph.is_open(),
            ..Self::default()
        })
    }

    #[inline]
    pub fn is_node(&self, node: Node) -> bool {
        self.loads[node.index() * self.quantities] > 0
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node> + Clone {
        Node::range(0..self.span).filter(|&node| self.is_node(node))
    }

    /// By quantity.
    #[inline]
    pub fn load(&self, node: Node) -> &[i64] {
        &self.loads[node.index() * self.quantities..][..self.quantities]
    }

    /// The neighbours, which may be walls.
    #[inline]
    pub fn around(&self, node: Node) -> impl Iterator<Item = Node> {
        self.arcs.around(node)
    }

    /// The group that a node is pinned to.
    #[inline]
    pub fn pin(&self, node: Node) -> Option<GroupId> {
        self.pins.get(node.index()).copied().filter(|&group| group != GroupId::NONE)
    }

    pub fn is_grid(&self) -> bool {
        self.cells.as_ref().map_or(!self.positions.is_empty(), |cells| cells.is_grid())
    }

    /// A node's middle, as a row and a column.
    #[inline]
    pub fn position(&self, node: Node) -> (f32, f32) {
        self.cells.as_ref().map_or_else(|| self.positions[node], |cells| cells.position(node))
    }

    pub fn mean_degree(&self) -> usize {
        if self.ring.is_some() { self.arcs.steps.len() } else { self.arcs.steps.len() / self.node_count }
    }
}

/// The ring test, on a lattice: a look at the eight cells around a cell. One whose group makes a single arc of that ring is
/// a *simple point* (Rosenfeld, 1970), and the group stays connected without it. The bits of a pattern are:
///
/// ```text
/// 0 1 2
/// 7 . 3
/// 6 5 4
/// ```
#[derive(Clone, Copy)]
pub struct Ring {
    stride: usize,
    table: &'static [Contact; 256],
}

/// How a cell of a lattice touches one group.
#[derive(Clone, Copy)]
pub struct Contact {
    pub sides: i8,
    pub corners: i8,
    pub is_simple: bool,
}

/// For four neighbours, and for eight.
static RINGS: [[Contact; 256]; 2] = [contacts(false), contacts(true)];

const fn contacts(is_diagonal: bool) -> [Contact; 256] {
    let mut contacts = [Contact { sides: 0, corners: 0, is_simple: false }; 256];
    let mut pattern = 0;
    while pattern < 256 {
        let ring = pattern as u8;
        let sides = ring & 0xaa;
        let corners = ring & 0x55;
        let between_sides = sides.rotate_left(1) & sides.rotate_right(1);
        // With eight neighbours, two sides that meet at a corner are joined as if it were filled.
        let touching = if is_diagonal { ring | between_sides } else { sides | corners & between_sides };
        let is_simple = (touching & !touching.rotate_left(1)).is_power_of_two() || touching == 0xff;
        contacts[pattern] =
            Contact { sides: sides.count_ones() as i8, corners: corners.count_ones() as i8, is_simple };
        pattern += 1;
    }
    contacts
}

impl Ring {
    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    pub fn contact(self, labels: &[GroupId], node: Node, group: GroupId) -> Contact {
        let block = &labels[node.index() - self.stride - 1..=node.index() + self.stride + 1];
        let above = &block[..3];
        let level = &block[self.stride..][..3];
        let below = &block[block.len() - 3..];
        let ring = [above[0], above[1], above[2], level[2], below[2], below[1], below[0], level[0]];
        self.table[usize::from(
            ring.iter().rev().fold(0_u8, |pattern, &label| pattern << 1 | u8::from(label == group)),
        )]
    }
}
