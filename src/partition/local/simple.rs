//! Quick tests of whether a node is *simple*: whether its group stays in one piece, and not empty, without it.
//!
//! Both tests look only near the node, and show that its neighbours in the group are joined in some other way. So a "yes"
//! is certain, while a "no" may have overlooked a long way round.

use std::collections::VecDeque;

use crate::partition::graph::{Arcs, GroupId, Lattice, NodeId};
use crate::runtime::{Meter, cost};

/// The test on a lattice of whether a group stays connected without a cell: it does if it makes a single arc of the ring of
/// eight cells around that cell (Rosenfeld, 1970). The ring is a byte, and the answer comes from a table.
///
/// ```text
/// bits     simple    not simple
/// 0 1 2    a a b     b a b
/// 7 . 3    a . b     b . b
/// 6 5 4    b b b     b a b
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

static WITH_FOUR_NEIGHBOURS: [Contact; 256] = contacts(false);
static WITH_EIGHT_NEIGHBOURS: [Contact; 256] = contacts(true);

const fn contacts(is_diagonal: bool) -> [Contact; 256] {
    let mut contacts = [Contact { sides: 0, corners: 0, is_simple: false }; 256];
    let mut pattern = 0;
    while pattern < 256 {
        let ring = pattern as u8;
        let sides = ring & 0b1010_1010;
        let corners = ring & 0b0101_0101;
        let between_sides = sides.rotate_left(1) & sides.rotate_right(1);
        // With eight neighbours, the cells above and to the left touch each other, so the corner between them counts as in the
        // group. With four, a corner cell counts only if both cells beside it are in the group too.
        let touching = if is_diagonal { ring | between_sides } else { sides | corners & between_sides };
        let arc_starts = touching & !touching.rotate_left(1);
        let is_simple = arc_starts.is_power_of_two() || touching == u8::MAX;
        contacts[pattern] =
            Contact { sides: sides.count_ones() as i8, corners: corners.count_ones() as i8, is_simple };
        pattern += 1;
    }
    contacts
}

impl Ring {
    pub fn of(lattice: Lattice) -> Self {
        let table = if lattice.diagonal { &WITH_EIGHT_NEIGHBOURS } else { &WITH_FOUR_NEIGHBOURS };
        Self { stride: lattice.stride(), table }
    }

    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    pub fn contact(self, labels: &[GroupId], node: NodeId, group: GroupId) -> Contact {
        let block = &labels[node.index() - self.stride - 1..=node.index() + self.stride + 1];
        let above = &block[..3];
        let beside = &block[self.stride..][..3];
        let below = &block[block.len() - 3..];
        let ring = [above[0], above[1], above[2], beside[2], below[2], below[1], below[0], beside[0]];
        let pattern = ring.iter().rev().fold(0_u8, |pattern, &label| pattern << 1 | u8::from(label == group));
        self.table[usize::from(pattern)]
    }
}

/// The edges that the search for a way round a node may look along. More finds longer ways, and wastes more where there is
/// none.
const NEARBY_EDGES: usize = 250;

/// The search for a way round a node looks along at most this many edges of any one node, so that a node with very many
/// neighbours does not use up its limit.
const MOST_EDGES_OF_A_NODE: usize = 128;

/// The test, off a lattice, of whether a group stays connected without a node: a short search from one of the node's neighbours
/// in the group for all the others.
pub struct NearbySearch {
    /// For each node: `stamp` if this search looks for it, and one more once it is reached. A new stamp clears them all.
    marks: Vec<u32>,
    stamp: u32,
    queue: VecDeque<NodeId>,
}

impl NearbySearch {
    pub fn new(nodes: usize) -> Self {
        Self { marks: vec![0; nodes], stamp: 0, queue: VecDeque::new() }
    }

    pub fn is_simple(&mut self, arcs: &Arcs, labels: &[GroupId], node: NodeId, meter: &Meter) -> bool {
        if self.stamp >= u32::MAX - 3 {
            self.marks.fill(0);
            self.stamp = 0;
        }
        self.stamp += 2;
        let wanted = self.stamp;
        let reached = self.stamp + 1;
        let own_neighbours = arcs.around(node).filter(|&other| labels[other] == labels[node]);
        let mut count = 0;
        // The search begins at the neighbour of least degree, which keeps it away from hubs.
        let mut first = (usize::MAX, node);
        for other in own_neighbours.clone() {
            self.marks[other] = wanted;
            count += 1;
            first = first.min((arcs.degree(other), other));
        }
        if count <= 1 {
            return count == 1;
        }
        self.marks[node] = reached;
        let most_edges = NEARBY_EDGES + arcs.degree(node).min(MOST_EDGES_OF_A_NODE).pow(2);
        if self.reaches_all(arcs, labels, first.1, count - 1, most_edges, meter) {
            return true;
        }
        // The search skips some edges of a node that has very many. So a neighbour that it missed counts too if it touches a
        // reached node.
        let is_reached = |other: NodeId| other != node && self.marks[other] == reached;
        own_neighbours
            .into_iter()
            .all(|own| is_reached(own) || arcs.around(own).take(MOST_EDGES_OF_A_NODE).any(is_reached))
    }

    /// Whether a search within the group of `first` meets the `missing` nodes that are marked as wanted.
    #[inline]
    fn reaches_all(
        &mut self,
        arcs: &Arcs,
        labels: &[GroupId],
        first: NodeId,
        mut missing: usize,
        most_edges: usize,
        meter: &Meter,
    ) -> bool {
        let group = labels[first];
        let wanted = self.stamp;
        let reached = self.stamp + 1;
        let mut edges = 0;
        self.marks[first] = reached;
        self.queue.clear();
        self.queue.push_back(first);
        while missing > 0
            && edges < most_edges
            && let Some(member) = self.queue.pop_front()
        {
            edges += arcs.degree(member).min(MOST_EDGES_OF_A_NODE);
            for other in arcs.around(member).take(MOST_EDGES_OF_A_NODE) {
                if labels[other] != group || self.marks[other] == reached {
                    continue;
                }
                // A neighbour of the tested node is the likeliest to lead to its other neighbours, so it goes to the head of
                // the queue.
                if std::mem::replace(&mut self.marks[other], reached) == wanted {
                    missing -= 1;
                    self.queue.push_front(other);
                } else {
                    self.queue.push_back(other);
                }
            }
        }
        meter.charge(cost::TOUCH + cost::edges(edges));
        missing == 0
    }
}
