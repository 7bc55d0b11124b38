//! Whether a set of cells is in one piece.
//!
//! "Each cell touches another" is a weaker test, and a wrong one: two dominoes far apart pass it.
//! The functions here take any cells, in any order, and their cost follows the number of cells,
//! however far apart those lie.

use crate::Cell;

/// Which cells are neighbours.
///
/// ```
/// use equipart::connectivity::{Adjacency, is_connected};
///
/// assert!(!is_connected([(0, 0), (1, 1)], Adjacency::Four));
/// assert!(is_connected([(0, 0), (1, 1)], Adjacency::Eight));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Adjacency {
    /// Cells that share a side.
    #[default]
    Four,
    /// Cells that share a side or a corner.
    Eight,
    /// Hexagons in rows, with the odd rows shifted half a cell to the right.
    HexOddRows,
    /// Hexagons in rows, with the even rows shifted half a cell to the right.
    HexEvenRows,
    /// Hexagons in columns, with the odd columns shifted half a cell down.
    HexOddColumns,
    /// Hexagons in columns, with the even columns shifted half a cell down.
    HexEvenColumns,
    /// Hexagons in axial coordinates: the four sides, and the cells at the upper right and the lower left.
    HexAxial,
}

impl Adjacency {
    /// The steps down and to the right from a cell to its neighbours. The first four are those of [`Self::Four`].
    #[inline]
    pub(crate) fn steps(self, cell: Cell) -> &'static [(isize, isize)] {
        macro_rules! sides_and {
            ($($step:expr),*) => { &[(0, 1), (1, 0), (0, -1), (-1, 0), $($step),*] };
        }
        match (self, cell.row % 2, cell.col % 2) {
            (Self::Four, ..) => sides_and![],
            (Self::Eight, ..) => sides_and![(1, 1), (-1, -1), (1, -1), (-1, 1)],
            (Self::HexOddRows, 1, _) | (Self::HexEvenRows, 0, _) => sides_and![(-1, 1), (1, 1)],
            (Self::HexOddRows | Self::HexEvenRows, ..) => sides_and![(-1, -1), (1, -1)],
            (Self::HexOddColumns, _, 1) | (Self::HexEvenColumns, _, 0) => sides_and![(1, -1), (1, 1)],
            (Self::HexOddColumns | Self::HexEvenColumns, ..) => sides_and![(-1, -1), (-1, 1)],
            (Self::HexAxial, ..) => sides_and![(-1, 1), (1, -1)],
        }
    }

    /// The cells next to a cell, without those whose row or column would be negative or overflow. They may be
    /// holes, or outside a grid.
    #[inline]
    pub(crate) fn around(self, cell: Cell) -> impl Iterator<Item = Cell> {
        self.steps(cell).iter().filter_map(move |&(down, right)| {
            Some(Cell::new(cell.row.checked_add_signed(down)?, cell.col.checked_add_signed(right)?))
        })
    }
}

/// Whether the cells form exactly one piece.
///
/// One cell is connected, no cells are not, and duplicates are ignored.
///
/// ```
/// use equipart::connectivity::{Adjacency, is_connected};
///
/// // x x . x x
/// assert!(!is_connected([(0, 0), (0, 1), (0, 3), (0, 4)], Adjacency::Four));
/// ```
pub fn is_connected(cells: impl IntoIterator<Item = impl Into<Cell>>, adjacency: Adjacency) -> bool {
    Pieces::of(&sorted(cells), adjacency).count == 1
}

/// The pieces that the cells form. Pieces, and the cells of each, are in reading order.
///
/// ```
/// use equipart::{Adjacency, Cell, connectivity::components};
///
/// let pieces = components([(5, 5), (0, 1), (0, 0)], Adjacency::Four);
/// assert_eq!(pieces, [vec![Cell::new(0, 0), Cell::new(0, 1)], vec![Cell::new(5, 5)]]);
/// ```
pub fn components(cells: impl IntoIterator<Item = impl Into<Cell>>, adjacency: Adjacency) -> Vec<Vec<Cell>> {
    let cells = sorted(cells);
    let mut pieces = Pieces::of(&cells, adjacency);
    let mut components: Vec<Vec<Cell>> = Vec::with_capacity(pieces.count);
    let mut component_of = vec![0; cells.len()];
    for (index, &cell) in cells.iter().enumerate() {
        let first = pieces.first_of(index);
        if first == index {
            component_of[index] = components.len();
            components.push(Vec::new());
        }
        components[component_of[first]].push(cell);
    }
    components
}

fn sorted(cells: impl IntoIterator<Item = impl Into<Cell>>) -> Vec<Cell> {
    let mut cells: Vec<Cell> = cells.into_iter().map(Into::into).collect();
    cells.sort_unstable();
    cells.dedup();
    cells
}

/// A union-find forest: disjoint sets of the numbers 0, 1, 2 and so on, called pieces. The root of a piece is its least member.
pub(crate) struct Pieces {
    parent: Vec<usize>,
    /// The number of pieces.
    count: usize,
}

impl Pieces {
    /// A union-find forest of the numbers below `count`, each in a set of its own.
    pub fn apart(count: usize) -> Self {
        Self { parent: (0..count).collect(), count }
    }

    /// The pieces of cells that are in reading order, without repeats. One pass joins each cell to its neighbours on
    /// the left and in the row above.
    fn of(cells: &[Cell], adjacency: Adjacency) -> Self {
        let mut pieces = Self::apart(cells.len());
        let slant = usize::from(adjacency != Adjacency::Four);
        // `above` is an index into `cells` that trails one row behind the current cell, so its neighbours above need no search.
        let mut above = 0;
        for (index, cell) in cells.iter().enumerate().skip(1) {
            let previous = cells[index - 1];
            if previous.row == cell.row && previous.col + 1 == cell.col {
                pieces.join(index - 1, index);
            }
            let Some(row) = cell.row.checked_sub(1) else { continue };
            while cells[above] < Cell::new(row, cell.col.saturating_sub(slant)) {
                above += 1;
            }
            let last = Cell::new(row, cell.col.saturating_add(slant));
            for neighbour in (above..index).take_while(|&other| cells[other] <= last) {
                let other = cells[neighbour];
                if other.col == cell.col || adjacency.around(*cell).any(|near| near == other) {
                    pieces.join(neighbour, index);
                }
            }
        }
        pieces
    }

    /// The least member of the piece that has `index`.
    #[inline]
    pub fn first_of(&mut self, mut index: usize) -> usize {
        while self.parent[index] != index {
            self.parent[index] = self.parent[self.parent[index]];
            index = self.parent[index];
        }
        index
    }

    /// Joins the pieces of two members, and returns whether they were apart.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        let one = self.first_of(one);
        let other = self.first_of(other);
        if one != other {
            self.parent[one.max(other)] = one.min(other);
            self.count -= 1;
        }
        one != other
    }
}
