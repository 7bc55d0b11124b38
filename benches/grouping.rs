//! The time to list groupings, beside nested `itertools::combinations`, and to jump to one.

mod settings;

use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use equipart::grouping::{Groupings, by_count, by_count_and_size, by_sizes};
use itertools::Itertools;

/// Three groups the usual way. The visitor gets the first by reference, since it is used again.
fn nested<'a>(
    items: &'a [u32],
    sizes: [usize; 3],
    mut visitor: impl FnMut(&[&'a u32], Vec<&'a u32>, Vec<&'a u32>),
) {
    for first in items.iter().combinations(sizes[0]) {
        let rest: Vec<&u32> = items.iter().filter(|item| !first.contains(item)).collect();
        for second in rest.iter().copied().combinations(sizes[1]) {
            let mut third = Vec::with_capacity(sizes[2]);
            third.extend(rest.iter().filter(|item| !second.contains(item)));
            visitor(&first, second, third);
        }
    }
}

fn visit(mut groupings: Groupings<'_, u32>) {
    groupings.visit(|groups| {
        black_box(groups);
        ControlFlow::Continue(())
    });
}

fn beside_itertools(criterion: &mut Criterion, sizes: [usize; 3]) {
    let items: Vec<u32> = (0..sizes.iter().sum::<usize>() as u32).collect();
    let listing = || by_sizes(black_box(&items), black_box(&sizes)).unwrap();
    let mut expected = listing();
    nested(&items, sizes, |first, second, third| {
        assert_eq!(expected.next(), Some(vec![first.to_vec(), second, third]));
    });
    assert_eq!(expected.next(), None);

    let mut group = criterion.benchmark_group(format!("grouping/{}", sizes.iter().join("-")));
    group.throughput(Throughput::Elements(listing().count() as u64));
    group.bench_function("visit", |bencher| bencher.iter(|| visit(listing())));
    group.bench_function("itertools", |bencher| {
        bencher.iter(|| {
            nested(black_box(&items), sizes, |first, second, third| drop(black_box((first, second, third))));
        });
    });
    group.bench_function("owned", |bencher| {
        bencher.iter(|| listing().for_each(|groups| drop(black_box(groups))));
    });
    group.bench_function("itertools-owned", |bencher| {
        bencher.iter(|| {
            nested(black_box(&items), sizes, |first, second, third| {
                drop(black_box(vec![first.to_vec(), second, third]));
            });
        });
    });
    group.finish();
}

fn other_forms(criterion: &mut Criterion) {
    let items: Vec<u32> = (0..12).collect();
    let mut group = criterion.benchmark_group("grouping/visit");
    for (name, listing) in [
        ("3-3-3-3-unlabelled", by_sizes(&items, &[3; 4]).unwrap().unlabelled()),
        ("9-into-3", by_count(&items[..9], 3).unwrap()),
        ("10-into-4-unlabelled", by_count(&items[..10], 4).unwrap().unlabelled()),
        ("10-into-4-of-2-to-3-unlabelled", by_count_and_size(&items[..10], 4, 2..=3).unwrap().unlabelled()),
    ] {
        group.throughput(Throughput::Elements(listing.clone().count() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| visit(listing.clone())));
    }
    group.finish();
}

fn jumps(criterion: &mut Criterion) {
    let items: Vec<u32> = (0..100_000).collect();
    let deals = by_sizes(&items[..52], &[13; 4]).unwrap();
    let last = deals.total().to_u128().unwrap() - 1;
    let halves = || by_sizes(black_box(&items), &[50_000; 2]).unwrap();
    let mut group = criterion.benchmark_group("grouping/jump");
    group.bench_function("last-bridge-deal", |bencher| bencher.iter(|| deals.at(black_box(last))));
    group.bench_function("first-of-100000", |bencher| bencher.iter(|| halves().next()));
    group.bench_function("far-in-100000", |bencher| bencher.iter(|| halves().at(u128::MAX)));
    group.finish();

    let teams = by_count_and_size(&items[..1000], 220, 4..=5).unwrap().unlabelled();
    let repeated = by_sizes(&[1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4], &[4; 3]).unwrap();
    let mut group = criterion.benchmark_group("grouping");
    group.bench_function("total-1000-into-220", |bencher| bencher.iter(|| teams.total()));
    group.bench_function("random-1000-into-220", |bencher| bencher.iter(|| teams.random(black_box(1))));
    group.bench_function("by_value-4-4-4", |bencher| bencher.iter(|| repeated.clone().by_value().count()));
    group.finish();
}

fn main() {
    let criterion = &mut settings::quick(Duration::from_millis(500));
    beside_itertools(criterion, [2, 3, 4]);
    beside_itertools(criterion, [4, 4, 4]);
    other_forms(criterion);
    jumps(criterion);
    criterion.final_summary();
}
