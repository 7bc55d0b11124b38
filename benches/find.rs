//! The time to find one partition, or to prove that there is none.

#[path = "../tests/common/mod.rs"]
mod common;
mod settings;

use std::hint::black_box;
use std::time::Duration;

use common::generate::planted;
use common::{EXAMPLE, grid, grid_of, ones};
use criterion::Criterion;
use equipart::{Grid, partition};

fn measure(criterion: &mut Criterion, name: &str, grid: &Grid, k: usize, exists: bool) {
    criterion.bench_function(&format!("find/{name}"), |bencher| {
        bencher.iter(|| assert_eq!(partition(black_box(grid), black_box(k)).unwrap().is_some(), exists));
    });
}

/// A planted grid with one unit moved between far corners: the total still divides, but no
/// partition is left.
fn spoiled(side: usize, k: usize) -> Grid {
    let (mut case, _) = planted(1, side, side, k, 99_999);
    case.values[0] = case.values[0].map(|value| value + 1);
    case.values[side * side - 1] = case.values[side * side - 1].map(|value| value - 1);
    grid_of(&case)
}

fn main() {
    let criterion = &mut settings::quick(Duration::from_secs(1));
    measure(criterion, "example-3x3-k3", &grid(EXAMPLE), 3, true);
    measure(criterion, "indivisible-3x3-k3", &grid("156790808"), 3, false);
    for (side, k, top) in [(5, 5, 9), (6, 3, 9), (6, 6, 99), (8, 8, 9), (8, 16, 9), (12, 36, 99)] {
        let name = format!("planted-{side}x{side}-k{k}-to{top}");
        measure(criterion, &name, &grid_of(&planted(1, side, side, k, top).0), k, true);
    }
    measure(criterion, "spoiled-6x6-k6", &spoiled(6, 6), 6, false);
    measure(criterion, "constant-30x30-k30", &ones(30, 30), 30, true);
    criterion.final_summary();
}
