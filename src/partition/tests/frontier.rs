//! The count over a frontier, alone.

use super::{Trial, trials};
use crate::partition::count::CountMethod;
use crate::partition::runtime::{Meter, Settings, run_to_end};

fn suitable_trials() -> impl Iterator<Item = &'static Trial> {
    trials().filter(|trial| CountMethod::Frontier.accepts(&trial.problem))
}

#[test]
fn it_counts_what_the_oracle_lists() {
    let (meter, mut several) = (&Meter::default(), 0);
    for trial in suitable_trials() {
        let count =
            run_to_end(meter, CountMethod::Frontier.run(&trial.problem, false, Settings::default(), meter));
        assert_eq!(count.unwrap().count, trial.expected.len().into(), "{:?}", trial.case);
        several += usize::from(trial.expected.len() > 1);
    }
    assert!(several > 500, "{several}");
}

#[test]
fn it_draws_all_that_the_oracle_lists_and_nothing_else() {
    let meter = &Meter::default();
    for trial in suitable_trials().filter(|trial| trial.expected.len() <= 12) {
        let problem = &trial.problem;
        let sampler = run_to_end(meter, CountMethod::Frontier.run(problem, true, Settings::default(), meter))
            .unwrap()
            .sampler;
        let drawn =
            sampler.map(|sampler| trial.draws(&*sampler, 16 * trial.expected.len() + 1)).unwrap_or_default();
        assert!(drawn.keys().eq(&trial.expected), "{:?}", trial.case);
    }
}
