//! A `Sampler` is uniform, and follows its seed.

use std::collections::BTreeMap;

use equipart::{Adjacency, Partition, Search};

use crate::common::generate::{Random, planted};
use crate::common::{grid, listed, ones, ruled, search_of};

const DRAWS_PER_PARTITION: usize = 200;

/// A fair sampler strays this many standard deviations from the mean with one seed in 16,000.
const MOST_DEVIATIONS: f64 = 4.0;

/// Mirror images are merged while counting, and must come apart again in the draws.
fn symmetric() -> Search {
    Search::new(&ones(4, 4), 4)
}

fn irregular() -> Search {
    ruled(&grid("3 1 4 # / 1 5 2 6 / 5 # 3 5 / 2 4 1 3"), 3, "equal+-2", "equal+-4").pin((1, 2), 1)
}

/// Pearson's chi-square over all partitions, in standard deviations from its mean, by the
/// approximation of Wilson and Hilferty. Draws that are too even give a negative figure.
fn deviations(search: &Search, draws: impl Iterator<Item = Partition>) -> f64 {
    let mut tally: BTreeMap<_, usize> = listed(search).into_iter().map(|labels| (labels, 0)).collect();
    assert!(tally.len() >= 30, "{} partitions are too few to tell", tally.len());
    for drawn in draws.take(DRAWS_PER_PARTITION * tally.len()) {
        *tally.get_mut(&drawn.labels().collect::<Vec<_>>()).expect("every draw is listed") += 1;
    }
    let squares: usize = tally.values().map(|seen| seen.abs_diff(DRAWS_PER_PARTITION).pow(2)).sum();
    let chi_square = squares as f64 / DRAWS_PER_PARTITION as f64;
    let freedom = (tally.len() - 1) as f64;
    let variance = 2.0 / (9.0 * freedom);
    ((chi_square / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
}

#[test]
fn every_partition_is_drawn_equally_often() {
    let searches = [
        symmetric(),
        irregular(),
        Search::new(&ones(4, 4), 2),
        Search::new(&ones(5, 4), 10),
        Search::new(&ones(3, 3), 3).adjacency(Adjacency::Eight),
        ruled(&ones(3, 3), 3, "2,3,4+-1", "any"),
    ];
    for search in searches {
        let deviations = deviations(&search, search.sampler().unwrap());
        assert!(deviations.abs() < MOST_DEVIATIONS, "{deviations} for {search:?}");
    }
}

#[test]
fn a_biased_sampler_fails_that_test() {
    for search in [symmetric(), irregular()] {
        let mut random = Random::new(1);
        let biased = search.sampler().unwrap().filter(|drawn| {
            let joins_the_top_row = drawn.group_of((0, 1)) == drawn.group_of((0, 2));
            !(joins_the_top_row && random.one_in(5))
        });
        let deviations = deviations(&search, biased);
        assert!(deviations > MOST_DEVIATIONS, "{deviations} for {search:?}");
    }
}

#[test]
fn samples_follow_the_seed_and_not_the_threads() {
    let draws = |search: Search| search.sampler().unwrap().take(30).collect::<Vec<_>>();
    for search in [Search::new(&ones(6, 6), 6), search_of(&planted(1, 7, 7, 7, 4).0), irregular()] {
        let expected = draws(search.clone().seed(7));
        for threads in [1, 2, 5] {
            assert_eq!(draws(search.clone().seed(7).threads(threads)), expected, "{threads} threads");
        }
        assert_ne!(draws(search.seed(8)), expected);
    }
}

#[test]
fn draws_stay_fair_when_weights_pass_128_bits() {
    let search = Search::new(&ones(2, 200), 200);
    let draws: Vec<Partition> = search.sampler().unwrap().take(600).collect();
    assert!(draws.iter().all(|drawn| search.verify(drawn).is_ok()));
    // Ratios of Fibonacci numbers: 1/φ of all tilings stand a domino at a given end, and 1/√5 in the middle.
    for (col, share) in [(0, 0.618_f64), (100, 0.447), (199, 0.618)] {
        let upright =
            draws.iter().filter(|drawn| drawn.group_of((0, col)) == drawn.group_of((1, col))).count();
        let deviations = (upright as f64 - 600.0 * share) / (600.0 * share * (1.0 - share)).sqrt();
        assert!(deviations.abs() < MOST_DEVIATIONS, "{upright} in column {col}");
    }
}

#[test]
fn a_sampler_is_empty_only_when_there_is_no_partition() {
    for (text, k) in [("156790808", 3), ("156790819", 3), ("1 1 1 1 2 2 2 2", 2), ("##/##", 1), ("1111", 5)] {
        let mut sampler = Search::new(&grid(text), k).sampler().unwrap();
        assert_eq!(
            (sampler.size_hint(), sampler.next(), sampler.next()),
            ((0, Some(0)), None, None),
            "{text}"
        );
    }
    let only_one = Search::new(&grid("156790809"), 3).sampler().unwrap();
    assert_eq!((only_one.size_hint().1, only_one.take(100).count()), (None, 100));
}
