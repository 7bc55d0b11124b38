//! The time to count partitions, to build a sampler, and to draw from it.

#[path = "../tests/common/mod.rs"]
mod common;
mod settings;

use std::hint::black_box;
use std::time::Duration;

use common::generate::Random;
use common::ones;
use criterion::{Criterion, SamplingMode, Throughput};
use equipart::{Grid, Search};

/// The first random grid whose total divides by its side, so that arithmetic alone can't refute it.
fn random_digits(side: usize) -> Grid {
    let mut random = Random::new(1);
    loop {
        let grid = Grid::from_fn(side, side, |_| Some(random.up_to(9) as u32)).unwrap();
        if grid.total().is_multiple_of(side as u64) {
            return grid;
        }
    }
}

/// A quick wrong count is no result, so each is checked.
fn count(criterion: &mut Criterion, name: &str, search: &Search, expected: u64) {
    let mut group = criterion.benchmark_group("count");
    group.sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
        bencher.iter(|| assert_eq!(black_box(search).count().unwrap(), expected));
    });
    group.finish();
}

fn build(criterion: &mut Criterion, name: &str, search: &Search) {
    let mut group = criterion.benchmark_group("sampler/build");
    group.sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
        bencher.iter(|| black_box(search).sampler().unwrap());
    });
    group.finish();
}

fn draw(criterion: &mut Criterion, name: &str, search: &Search) {
    // Built on first use, so that a run that filters this benchmark out does not pay for it.
    let mut sampler = None;
    let mut group = criterion.benchmark_group("sampler/draw");
    group.throughput(Throughput::Elements(1)).bench_function(name, |bencher| {
        let sampler = sampler.get_or_insert_with(|| search.sampler().unwrap());
        bencher.iter(|| sampler.next().unwrap());
    });
    group.finish();
}

fn main() {
    let criterion = &mut settings::quick(Duration::from_secs(1));
    let constant = |side, k| (format!("constant-{side}x{side}-k{k}"), Search::new(&ones(side, side), k));
    let digits = ("random-9x9-k9".to_owned(), Search::new(&random_digits(9), 9));

    let counts = [
        (constant(6, 6), 451_206),
        (constant(7, 7), 158_753_814),
        (constant(8, 2), 7_157_114_189),
        (constant(8, 4), 81_795_681_753),
        (constant(8, 8), 187_497_290_034),
        (digits.clone(), 279_512),
    ];
    for ((name, search), expected) in counts {
        count(criterion, &name, &search, expected);
    }
    for (name, search) in [constant(6, 6), constant(7, 7), digits.clone()] {
        build(criterion, &name, &search);
    }
    for (name, search) in [constant(6, 6), constant(8, 8), digits] {
        draw(criterion, &name, &search);
    }
    criterion.final_summary();
}
