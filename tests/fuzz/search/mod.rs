//! Every way of asking a search, under random rules, limits and cancels.

mod calls;
mod cases;
mod shapes;

use std::collections::BTreeSet;
use std::time::Duration;

use equipart::{Count, Error, Outcome, Partition};

use crate::common::generate::Random;
use crate::common::oracle::Case;
use crate::common::{grid_of, search_of};
use crate::runner::fuzz;
use calls::{Labels, Listed, Settings};

/// Thousands of times what a case of the oracle's size needs, so passing it is a fault.
const HANG: Duration = Duration::from_secs(30);

/// Larger cases may be too hard, and are then given up.
const PATIENCE: Duration = Duration::from_millis(40);

/// Where the listing of a larger case is cut short.
const MOST_LISTED: usize = 1500;

#[test]
fn small_searches_agree_with_the_oracle() {
    let generate = |random: &mut Random| (cases::small(random), Settings::random(random, HANG));
    fuzz(200, generate, |(case, settings)| {
        let expected = case.partitions();
        if let Some(found) = settings.find(case) {
            assert!(found.map_or(expected.is_empty(), |found| expected.contains(&found)), "find");
        }
        for listed in settings.listings(case, usize::MAX) {
            assert!(listed.seen.is_subset(&expected), "a listing has a wrong partition");
            assert!(!listed.is_whole || listed.seen == expected, "a listing misses a partition");
        }
        if let Some(count) = settings.count(case) {
            assert_eq!(count, expected.len() as u64);
        }
        if let Some(draws) = settings.draws(case) {
            assert_eq!(draws.is_empty(), expected.is_empty(), "sampler");
            assert!(draws.is_subset(&expected), "a sample is wrong");
        }
        check_the_verifier(case, &expected, &mut Random::new(settings.seed));
        !expected.is_empty()
    });
}

/// Valid partitions, and the same with one cell moved to another group.
fn check_the_verifier(case: &Case, expected: &BTreeSet<Labels>, random: &mut Random) {
    // Renumbering interchangeable groups keeps a partition valid, but takes it out of `expected`.
    let pins_of = |labels: &Labels| {
        let first_cells = (0..case.k).filter_map(|group| {
            labels.iter().position(|&label| label == Some(group)).map(|cell| (cell, group))
        });
        first_cells.filter(|pin| !case.pins.contains(pin)).chain(case.pins.iter().copied()).collect()
    };
    let grid = grid_of(case);
    let search = search_of(case);
    for labels in expected.iter().step_by(expected.len() / 2 + 1) {
        assert_eq!(search.verify(&Partition::from_labels(&grid, labels.iter().copied()).unwrap()), Ok(()));
        let mut moved = labels.clone();
        let cell = random.below(moved.len());
        moved[cell] = moved[cell].map(|_| random.below(case.k));
        if let Ok(partition) = Partition::from_labels(&grid, moved.iter().copied()) {
            let is_valid = Case { pins: pins_of(&moved), ..case.clone() }.partitions().contains(&moved);
            assert_eq!(search.verify(&partition).is_ok(), is_valid, "{partition:?}");
        }
    }
}

#[test]
fn larger_searches_agree_with_each_other() {
    let generate = |random: &mut Random| {
        let (case, planted) = cases::larger(random);
        (case, planted, [(); 2].map(|()| Settings::random(random, PATIENCE)))
    };
    fuzz(6, generate, |(case, planted, [one, other])| {
        let mut tally = Tally::default();
        tally.at_least("the planted partition", usize::from(is_valid(case, planted)));
        for (case, settings) in [(case, one), (&shapes::transposed(case), other)] {
            let found = settings.find(case).map(BTreeSet::from_iter);
            let draws = settings.draws(case);
            let as_listing = |seen: BTreeSet<Labels>| Listed { is_whole: seen.is_empty(), seen };
            let mut results = settings.listings(case, MOST_LISTED);
            results.extend(found.into_iter().chain(draws).map(as_listing));
            for Listed { seen, is_whole } in &results {
                let mut some = seen.iter().step_by(seen.len() / 20 + 1);
                assert_eq!(some.find(|labels| !is_valid(case, labels)), None);
                tally.at_least("the results", seen.len());
                if *is_whole {
                    tally.exact.push(("all results", Count::from(seen.len() as u64)));
                    assert!(results.iter().all(|other| other.seen.is_subset(seen)), "a result is not listed");
                }
            }
            tally.exact.extend(settings.count(case).map(|count| ("count", count)));
        }
        tally.check()
    });
}

#[test]
fn a_planted_map_is_never_refuted() {
    let generate = |random: &mut Random| {
        let (case, planted) = cases::map(random);
        let mut settings = Settings::random(random, PATIENCE);
        settings.compact = random.one_in(3);
        (case, planted, settings)
    };
    fuzz(10, generate, |(case, planted, settings)| {
        let exists = is_valid(case, planted);
        match settings.find(case) {
            Some(Some(found)) => assert!(is_valid(case, &found)),
            Some(None) => assert!(!exists, "a partition exists"),
            None => return false,
        }
        exists
    });
}

fn is_valid(case: &Case, labels: &Labels) -> bool {
    let partition = Partition::from_labels(&grid_of(case), labels.iter().copied());
    partition.is_ok_and(|partition| search_of(case).verify(&partition).is_ok())
}

/// What each call says about the number of partitions.
#[derive(Debug, Default)]
struct Tally {
    exact: Vec<(&'static str, Count)>,
    least: Vec<(&'static str, Count)>,
}

impl Tally {
    fn at_least(&mut self, source: &'static str, count: usize) {
        self.least.push((source, Count::from(count as u64)));
    }

    /// Returns whether two calls agreed on a number above 0.
    fn check(&self) -> bool {
        let Some((_, count)) = self.exact.first() else { return false };
        assert!(self.exact.iter().all(|(_, other)| other == count), "{self:?}");
        assert!(self.least.iter().all(|(_, least)| least <= count), "{self:?}");
        self.exact.len() > 1 && *count != 0
    }
}

#[test]
fn absurd_questions_get_one_answer_from_every_call() {
    fuzz(300, cases::absurd, |search| {
        let search = search.clone().time_limit(HANG);
        let exists = search.find().map(|outcome| {
            if let Outcome::Impossible(reason) = &outcome {
                assert!(!reason.to_string().is_empty());
            }
            outcome.into_partition().is_some()
        });
        if let Err(error) = &exists {
            let is_fault = matches!(error, Error::Stopped { .. } | Error::InvalidPartition { .. });
            assert!(!is_fault, "{error}");
        }
        assert_eq!(search.iter().map(|mut all| all.next().map(Result::unwrap).is_some()), exists);
        assert_eq!(search.count().map(|count| count != 0), exists);
        assert_eq!(search.sampler().map(|mut draws| draws.next().is_some()), exists);
        exists.is_ok()
    });
}
