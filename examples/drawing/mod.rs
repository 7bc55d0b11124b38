//! Draws partitions with box-drawing characters.

use equipart::{Cell, Partition};

/// Indexed by the walls that meet at a corner: up 1, down 2, left 4, right 8.
const CORNERS: [char; 16] = [' ', '╵', '╷', '│', '╴', '┘', '┐', '┤', '╶', '└', '┌', '├', '─', '┴', '┬', '┼'];

/// A wall around each group, and a symbol in each cell.
pub fn outline(partition: &Partition, symbol: impl Fn(Cell) -> char) -> String {
    let rows = partition.grid().rows();
    let cols = partition.grid().cols();
    let mut lines = Vec::new();
    for row in 0..=rows {
        let mut walls = String::new();
        let mut cells = String::new();
        for col in 0..=cols {
            let [up, down, left, right] = walls_at(partition, row, col);
            let corner =
                usize::from(up) + 2 * usize::from(down) + 4 * usize::from(left) + 8 * usize::from(right);
            walls.push(CORNERS[corner]);
            walls.push_str(if right { "───" } else { "   " });
            let cell = Cell::new(row, col);
            let content = partition.group_of(cell).map_or(' ', |_| symbol(cell));
            cells.extend([if down { '│' } else { ' ' }, ' ', content, ' ']);
        }
        lines.extend([walls, cells].map(|line| line.trim_end().to_owned()));
    }
    lines.join("\n").trim_end().to_owned()
}

/// Whether a wall leaves the top left corner of a cell: up, down, left and right.
fn walls_at(partition: &Partition, row: usize, col: usize) -> [bool; 4] {
    let group = |up, left| partition.group_of((row.checked_sub(up)?, col.checked_sub(left)?));
    let [north_west, north, west, here] = [group(1, 1), group(1, 0), group(0, 1), group(0, 0)];
    [north_west != north, west != here, north_west != west, north != here]
}
