//! The time to check 3×3 boards, beside the usual way with eight strings, and to check large boards.

mod settings;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use equipart::tictactoe::{Board, Player, Rules};

const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// How many more marks O has than X.
fn lead(cells: &[char; 9]) -> isize {
    let [o, x] = ['O', 'X'].map(|mark| cells.iter().filter(|&&cell| cell == mark).count() as isize);
    o - x
}

/// The usual way. Like `Rules::check`, it looks for lines only if the numbers of marks are right.
fn eight_strings(cells: &[char; 9]) -> bool {
    let loser = match lead(cells) {
        0 => "OOO",
        1 => "XXX",
        _ => return false,
    };
    let lines: [String; 8] = LINES.map(|line| line.iter().map(|&index| cells[index]).collect());
    lines.iter().all(|line| line != loser)
}

fn small(criterion: &mut Criterion, name: &str, cells: &[[char; 9]]) {
    let parse = |cells: &[char; 9]| {
        cells.chunks(3).map(String::from_iter).collect::<Vec<_>>().join("/").parse().unwrap()
    };
    let boards: Vec<Board> = cells.iter().map(parse).collect();
    assert!(boards.iter().map(|board| Rules::new().check(board).is_ok()).eq(cells.iter().map(eight_strings)));

    let mut group = criterion.benchmark_group(format!("tictactoe/{name}"));
    group.throughput(Throughput::Elements(boards.len() as u64));
    group.bench_function("check", |bencher| {
        bencher.iter(|| {
            for board in &boards {
                black_box(&Rules::new().check(black_box(board)));
            }
        });
    });
    group.bench_function("eight-strings", |bencher| {
        bencher.iter(|| {
            for cells in cells {
                black_box(eight_strings(black_box(cells)));
            }
        });
    });
    group.finish();
}

/// Each player fills half of the board, which makes runs as long as they can be.
fn large(criterion: &mut Criterion, side: usize, in_a_row: usize) {
    let player = |index| if 2 * index < side * side { Player::O } else { Player::X };
    let board = Board::from_fn(side, side, |cell| Some(player(cell.row * side + cell.col))).unwrap();
    let rules = Rules::new().in_a_row(in_a_row);
    let mut group = criterion.benchmark_group(format!("tictactoe/{side}x{side}"));
    group.throughput(Throughput::Elements((side * side) as u64));
    group.bench_function(format!("{in_a_row}-in-a-row"), |bencher| {
        bencher.iter(|| rules.check(black_box(&board)));
    });
    group.finish();
}

fn main() {
    let criterion = &mut settings::quick(Duration::from_millis(500));
    let mut all: Vec<[char; 9]> = (0..3_usize.pow(9))
        .map(|code| std::array::from_fn(|index| ['.', 'O', 'X'][code / 3_usize.pow(index as u32) % 3]))
        .collect();
    small(criterion, "3x3-all", &all);
    // Only for these are strings built. Both ways refuse the other two thirds by counting.
    all.retain(|cells| matches!(lead(cells), 0 | 1));
    small(criterion, "3x3-right-counts", &all);
    all.retain(eight_strings);
    small(criterion, "3x3-valid", &all);
    for (side, in_a_row) in [(19, 5), (100, 5), (1000, 5), (1000, 250), (1000, 1000)] {
        large(criterion, side, in_a_row);
    }
    criterion.final_summary();
}
