//! The time to tell whether cells are in one piece, and to list their pieces.

#[path = "../tests/common/mod.rs"]
mod common;
mod settings;

use std::hint::black_box;
use std::time::Duration;

use common::generate::Random;
use common::ones;
use criterion::{Criterion, Throughput};
use equipart::connectivity::{components, is_connected};
use equipart::{Adjacency, Cell};

fn measure(criterion: &mut Criterion, name: &str, cells: &[Cell]) {
    let mut group = criterion.benchmark_group(format!("connectivity/{name}"));
    group.throughput(Throughput::Elements(cells.len() as u64));
    for (name, adjacency) in
        [("is_connected-four", Adjacency::Four), ("is_connected-eight", Adjacency::Eight)]
    {
        group.bench_function(name, |bencher| bencher.iter(|| is_connected(black_box(cells), adjacency)));
    }
    group.bench_function("components", |bencher| {
        bencher.iter(|| components(black_box(cells), Adjacency::Four));
    });
    group.finish();
}

fn main() {
    let criterion = &mut settings::quick(Duration::from_millis(500));
    let random = &mut Random::new(1);
    let block: Vec<Cell> = ones(300, 300).cells().collect();
    // At three cells in five, pieces are at their most tangled.
    let porous: Vec<Cell> = block.iter().copied().filter(|_| random.below(5) < 3).collect();
    let scattered: Vec<Cell> =
        (0..10_000).map(|_| Cell::new(random.below(1 << 30), random.below(1 << 30))).collect();
    measure(criterion, "tromino", &[(0, 0), (0, 1), (1, 1)].map(Cell::from));
    measure(criterion, "block-300x300", &block);
    measure(criterion, "porous-300x300", &porous);
    measure(criterion, "scattered-10000", &scattered);
    criterion.final_summary();
}
