//! What the annealer moves between groups: single cells, or the blocks of a coarser level.

use crate::partition::model::{NONE, Problem};

/// A signed size and sum: what a move takes from one group to another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Load {
    pub size: i64,
    pub sum: i64,
}

impl std::ops::Add for Load {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { size: self.size + other.size, sum: self.sum + other.sum }
    }
}

impl std::ops::Sub for Load {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { size: self.size - other.size, sum: self.sum - other.sum }
    }
}

/// The label of a wall.
pub const WALL: u32 = NONE;

/// How a node touches one group.
#[derive(Debug, Clone, Copy)]
pub struct Contact {
    /// The length of the border between them.
    pub sides: i32,
    /// The group's cells that touch only at a corner.
    pub corners: i32,
    /// Whether a look around is enough to see that the group is in one piece without the node.
    pub is_simple: bool,
}

/// A graph whose nodes are connected sets of cells.
pub trait Terrain {
    /// Whether the nodes are single cells.
    const IS_FINEST: bool;

    /// One more than the last node. Some numbers below it may be walls.
    fn span(&self) -> usize;
    fn node_count(&self) -> usize;
    fn is_node(&self, node: usize) -> bool;
    fn load(&self, node: usize) -> Load;
    /// The node's middle, as row and column of the frame.
    fn position(&self, node: usize) -> (f32, f32);
    /// The class that the node is pinned to.
    fn pin(&self, node: usize) -> Option<usize>;
    /// The neighbours, which may be walls, each with the length of the shared border.
    fn edges(&self, node: usize) -> impl Iterator<Item = (usize, i32)>;
    /// A neighbour, which may be a wall, chosen by 8 random bits. The node has one.
    fn neighbour(&self, node: usize, choice: u8) -> usize;
    fn contact(&self, labels: &[u32], node: usize, group: u32) -> Contact;
    /// The mean length of the border between two neighbours.
    fn grain(&self) -> f64;

    #[inline]
    fn around(&self, node: usize) -> impl Iterator<Item = usize> {
        self.edges(node).map(|(other, _)| other)
    }

    fn nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.span()).filter(|&node| self.is_node(node))
    }
}

/// The finest level, whose nodes are sites. `N` is the number of neighbours.
pub struct Cells<'a, const N: usize> {
    problem: &'a Problem,
    steps: [usize; N],
    stride: usize,
}

impl<'a, const N: usize> Cells<'a, N> {
    /// The [`Contact`] for each pattern of the eight cells around a cell, with bits as follows:
    ///
    /// ```text
    /// 0 1 2
    /// 7 . 3
    /// 6 5 4
    /// ```
    const RINGS: [(u8, u8, bool); 256] = {
        let mut rings = [(0, 0, false); 256];
        let mut pattern = 0;
        while pattern < 256 {
            let ring = pattern as u8;
            let (sides, corners) = (ring & 0xaa, ring & 0x55);
            // With eight neighbours, two sides that meet at a corner are joined as if it were filled.
            let linked = if N == 8 { ring | sides.rotate_left(1) & sides.rotate_right(1) } else { ring };
            let touching =
                if N == 8 { linked } else { sides | corners & sides.rotate_left(1) & sides.rotate_right(1) };
            let arcs = (touching & !touching.rotate_left(1)).count_ones();
            rings[pattern] =
                (sides.count_ones() as u8, corners.count_ones() as u8, arcs == 1 || touching == 0xff);
            pattern += 1;
        }
        rings
    };

    pub fn new(problem: &'a Problem) -> Self {
        Self {
            problem,
            steps: std::array::from_fn(|index| problem.steps[index]),
            stride: problem.layout.stride(),
        }
    }
}

impl<const N: usize> Terrain for Cells<'_, N> {
    const IS_FINEST: bool = true;

    fn span(&self) -> usize {
        self.problem.is_cell.len()
    }

    fn node_count(&self) -> usize {
        self.problem.total.size as usize
    }

    #[inline]
    fn is_node(&self, node: usize) -> bool {
        self.problem.is_cell[node]
    }

    #[inline]
    fn load(&self, node: usize) -> Load {
        Load { size: 1, sum: self.problem.values[node].into() }
    }

    #[inline]
    fn position(&self, node: usize) -> (f32, f32) {
        let (node, stride) = (node as u32, self.stride as u32);
        ((node / stride - 1) as f32, (node % stride - 1) as f32)
    }

    #[inline]
    fn pin(&self, node: usize) -> Option<usize> {
        self.problem.pin(node)
    }

    #[inline]
    fn edges(&self, node: usize) -> impl Iterator<Item = (usize, i32)> {
        (0..N).map(move |direction| (node.wrapping_add(self.steps[direction]), i32::from(direction < 4)))
    }

    #[inline]
    fn neighbour(&self, node: usize, choice: u8) -> usize {
        node.wrapping_add(self.steps[usize::from(choice) % N])
    }

    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    fn contact(&self, labels: &[u32], node: usize, group: u32) -> Contact {
        let block = &labels[node - self.stride - 1..=node + self.stride + 1];
        let (above, level, below) = (&block[..3], &block[self.stride..][..3], &block[block.len() - 3..]);
        let ring = [above[0], above[1], above[2], level[2], below[2], below[1], below[0], level[0]];
        let pattern = ring.iter().rev().fold(0_u8, |pattern, &label| pattern << 1 | u8::from(label == group));
        let (sides, corners, is_simple) = Self::RINGS[usize::from(pattern)];
        Contact { sides: sides.into(), corners: corners.into(), is_simple }
    }

    fn grain(&self) -> f64 {
        1.0
    }
}
