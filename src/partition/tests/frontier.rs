//! The count over a frontier, alone.

use std::collections::BTreeSet;

use super::{Labels, Trial, trials};
use crate::partition::count::Method;
use crate::partition::model::{Numbering, Solution};
use crate::partition::runtime::{Meter, Random, Settings, run_to_end};

fn suitable_trials() -> impl Iterator<Item = &'static Trial> {
    trials().filter(|trial| Method::Frontier.applies(&trial.problem))
}

#[test]
fn it_counts_what_the_oracle_lists() {
    let (meter, mut several) = (&Meter::default(), 0);
    for trial in suitable_trials() {
        let count = run_to_end(meter, Method::Frontier.count(&trial.problem, Settings::default(), meter));
        assert_eq!(count.unwrap(), trial.expected.len().into(), "{:?}", trial.case);
        several += usize::from(trial.expected.len() > 1);
    }
    assert!(several > 500, "{several}");
}

#[test]
fn it_draws_all_that_the_oracle_lists_and_nothing_else() {
    let (meter, random) = (&Meter::default(), &mut Random::new(1));
    for trial in suitable_trials().filter(|trial| trial.expected.len() <= 12) {
        let problem = &trial.problem;
        let urn = run_to_end(meter, Method::Frontier.urn(problem, Settings::default(), meter)).unwrap();
        let mut numbering = run_to_end(meter, Numbering::new(&trial.rules.grid, problem, meter));
        let mut solution = Solution { slot_of: vec![0; problem.layout.site_count()], class_of: Vec::new() };
        let mut drawn = BTreeSet::<Labels>::new();
        for urn in std::iter::repeat_n(&urn, 16 * trial.expected.len() + 1).flatten() {
            urn.draw(random, &mut solution);
            run_to_end(meter, numbering.write(problem, &solution, meter));
            drawn.insert(numbering.partition.labels().collect());
        }
        assert_eq!(drawn, trial.expected, "{:?}", trial.case);
    }
}
