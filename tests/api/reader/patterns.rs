//! Ordinary grids read as CSV, though a row or a column may have the shape of an index or of totals.

use equipart::Grid;
use equipart::grid::Reader;

use super::{reads, refuses};
use crate::common::generate::Random;

type Rows = Vec<Vec<usize>>;

/// The value at a row and a column, in a grid of so many rows and columns.
type Pattern = fn(usize, usize, usize, usize) -> usize;

const PATTERNS: [(&str, Pattern); 22] = [
    ("count", |row, col, _, cols| row * cols + col),
    ("count down", |row, col, rows, cols| rows * cols - 1 - (row * cols + col)),
    ("count from the bottom", |row, col, rows, cols| (rows - 1 - row) * cols + col),
    ("last digits of a count", |row, col, _, cols| (row * cols + col + 1) % 10),
    ("snake", |row, col, _, cols| row * cols + if row % 2 == 0 { col } else { cols - 1 - col }),
    ("spiral", spiral),
    ("place numbers", |row, col, _, _| 10 * row + col),
    ("products from 0", |row, col, _, _| row * col),
    ("products", |row, col, _, _| (row + 1) * (col + 1)),
    ("products from the bottom", |row, col, rows, _| (rows - row) * (col + 1)),
    ("products with squares", |row, col, _, _| (row + 1).pow(2) * (col + 1)),
    ("last digits of products", |row, col, _, _| (row + 1) * (col + 1) % 10),
    ("Latin square", |row, col, _, cols| (row + col) % cols),
    ("Latin square to the right", |row, col, rows, cols| (rows * cols + col - row) % cols),
    ("sums", |row, col, _, _| row + col),
    ("steep ramp", |row, col, _, _| 3 * row + col),
    ("equal rows", |_, col, _, _| col),
    ("distance from the diagonal", |row, col, _, _| row.abs_diff(col)),
    ("rings around a corner", |row, col, _, _| row.max(col)),
    ("plateau", |row, col, _, _| row.min(col)),
    ("chessboard", |row, col, _, _| (row + col) % 2),
    ("constant", |_, _, _, _| 1),
];

fn spiral(row: usize, col: usize, rows: usize, cols: usize) -> usize {
    // Under its top row, a spiral is a smaller one, turned by a quarter.
    if row == 0 { col } else { cols + spiral(cols - 1 - col, row - 1, cols, rows - 1) }
}

fn table(rows: usize, cols: usize, mut value: impl FnMut(usize, usize) -> usize) -> Rows {
    (0..rows).map(|row| (0..cols).map(|col| value(row, col)).collect()).collect()
}

fn transposed(rows: &Rows) -> Rows {
    table(rows[0].len(), rows.len(), |row, col| rows[col][row])
}

fn csv(rows: &Rows) -> String {
    rows.iter().map(|row| row.iter().map(usize::to_string).collect::<Vec<_>>().join(",") + "\n").collect()
}

/// Whether `rows` are refused. They must never give another grid.
fn is_refused(rows: &Rows) -> bool {
    let file = csv(rows);
    let Ok(grid) = Reader::new().read(file.as_bytes()) else { return true };
    assert_eq!(grid, file.parse::<Grid>().unwrap());
    false
}

#[test]
fn small_grids_that_people_typed() {
    for file in ["0,1\n1,0", "150,149\n148,147\n146,144\n144,142\n142,141", "10,20\n20,30\n30,50\n50,80"] {
        reads(&Reader::new(), file, file);
    }
    reads(&Reader::new(), "A,B,C\n7,1,6\n9,5,4", "7 1 6 / 9 5 4");
    reads(&Reader::new(), "north,1,2,3\nmid,4,5,6\nsouth,7,8,9", "1 2 3 / 4 5 6 / 7 8 9");
    reads(&Reader::new(), "west,mid,east\n1,2,3\n2,4,6\n3,6,9", "1 2 3 / 2 4 6 / 3 6 9");
    let holed = "1,2,3,4,5\n6,7,#,9,10\n11,12,13,14,15\n16,17,18,19,20";
    reads(&Reader::new(), holed, holed);
}

#[test]
fn every_typed_pattern_reads() {
    let mut refused = Vec::new();
    for (name, pattern) in PATTERNS {
        for rows in 3..=12 {
            for cols in 3..=12 {
                for (start, step) in [(0, 1), (1, 1), (10, 10), (101, 1)] {
                    let cells = table(rows, cols, |row, col| start + step * pattern(row, col, rows, cols));
                    if is_refused(&cells) || is_refused(&transposed(&cells)) {
                        refused.push(format!("{name}, {rows}×{cols}, from {start}"));
                    }
                }
            }
        }
    }
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
fn a_latin_square_reads_in_any_order_of_its_rows() {
    for size in [4, 8, 16] {
        for start in [0, 1] {
            assert!(!is_refused(&table(size, size, |row, col| start + ((row * 3 % size) ^ col))));
        }
    }
}

#[test]
fn hardly_any_random_grid_is_refused() {
    const GRIDS: usize = 6000;
    let mut random = Random::new(1);
    for (least, most) in [(0, 1), (0, 2), (0, 3), (1, 4), (0, 5), (0, 9), (1, 9), (0, 20), (0, 99), (0, 5000)]
    {
        let mut refused = 0;
        for _ in 0..GRIDS {
            let rows = 3 + random.below(6);
            let cols = 3 + random.below(6);
            refused +=
                usize::from(is_refused(&table(rows, cols, |_, _| least + random.below(most - least + 1))));
        }
        assert!(refused * 500 <= GRIDS, "{refused} of {GRIDS} with values {least}..={most}");
    }
}

#[test]
fn a_count_beside_other_values_is_still_refused() {
    let mut random = Random::new(1);
    for size in 4..=12 {
        let digits = table(size, size, |_, _| random.below(10));
        let bits = table(size, size, |_, _| random.below(2));
        let count = table(size, size, |row, col| row * size + col);
        let count_from_one = table(size, size, |row, col| row * size + col + 1);
        let ones = table(size, size, |_, _| 1);
        for mut rows in [digits, bits, count, count_from_one, ones] {
            rows.insert(0, (0..size).collect());
            refuses(&Reader::new(), &csv(&rows), (1, 1), "`header(true)`");
            refuses(&Reader::new(), &csv(&transposed(&rows)), (1, 1), "`row_labels(true)`");
        }
    }
    for file in [
        "0,1\n4,7\n2,9",
        "0,1,2\n1,2,3\n4,5,6",
        "0,1,2\n1.0,0.0,1.0\n0.0,2.0,1.0",
        "1,2,3\n10,20,30\n40,50,60",
    ] {
        refuses(&Reader::new(), file, (1, 1), "`header(true)`");
    }
}
