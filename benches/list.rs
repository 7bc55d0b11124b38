//! The time to list every partition, by iterator and by visitor.

#[path = "../tests/common/mod.rs"]
mod common;
mod settings;

use std::env;
use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use common::generate::planted;
use common::{EXAMPLE, grid, grid_of, ones};
use criterion::{Criterion, Throughput};
use equipart::{Grid, Search};

fn visit_all(search: &Search) -> u64 {
    let mut count = 0;
    let visited = search.for_each(|partition| {
        black_box(partition);
        count += 1;
        ControlFlow::Continue(())
    });
    visited.map(|()| count).unwrap()
}

fn measure(criterion: &mut Criterion, name: &str, grid: &Grid, k: usize) {
    let search = Search::new(grid, k);
    let mut group = criterion.benchmark_group(format!("list/{name}"));
    group.throughput(Throughput::Elements(visit_all(&search)));
    group.bench_function("for_each", |bencher| bencher.iter(|| visit_all(&search)));
    group.bench_function("iter", |bencher| bencher.iter(|| search.iter().unwrap().map(black_box).count()));
    group.finish();
}

/// One run takes seconds, which is too long to sample ten times. A name on the command line selects it
/// as it does the others.
fn measure_once(name: &str, grid: &Grid, k: usize) {
    let name = format!("list/{name}/for_each");
    let arguments: Vec<String> = env::args().skip(1).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let mut filters = arguments.iter().filter(|argument| !argument.starts_with('-'));
    if !has("--bench") || has("--test") || has("--list") || !filters.all(|filter| name.contains(filter)) {
        return;
    }
    let start = Instant::now();
    let count = visit_all(&Search::new(grid, k));
    let seconds = start.elapsed().as_secs_f64();
    println!("{name}: {count} in {seconds:.1} s, {:.1} million a second", count as f64 / seconds / 1e6);
}

fn main() {
    let criterion = &mut settings::quick(Duration::from_secs(1));
    measure(criterion, "example-3x3-k3", &grid(EXAMPLE), 3);
    for (side, k) in [(4, 4), (5, 5), (6, 6), (6, 18)] {
        measure(criterion, &format!("constant-{side}x{side}-k{k}"), &ones(side, side), k);
    }
    for (side, k) in [(6, 4), (7, 7)] {
        measure(
            criterion,
            &format!("planted-{side}x{side}-k{k}"),
            &grid_of(&planted(1, side, side, k, 9).0),
            k,
        );
    }
    measure_once("constant-7x7-k7", &ones(7, 7), 7);
    criterion.final_summary();
}
