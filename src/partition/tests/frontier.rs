//! The count over a frontier, alone.

use super::{Trial, trials};
use crate::partition::count::{Counted, frontier};
use crate::partition::runtime::{Meter, Settings, run_to_end};

fn counted(trial: &Trial, wants_sampler: bool) -> Option<Counted> {
    let meter = &Meter::default();
    let order = run_to_end(meter, frontier::order(&trial.problem, meter))?;
    Some(
        run_to_end(meter, frontier::count(&trial.problem, order, wants_sampler, Settings::default(), meter))
            .unwrap(),
    )
}

#[test]
fn it_counts_what_the_oracle_lists() {
    let (mut several, mut without_rows) = (0, 0);
    for trial in trials() {
        let Some(counted) = counted(trial, false) else { continue };
        assert_eq!(counted.count, trial.expected.len().into(), "{:?}", trial.case);
        several += usize::from(trial.expected.len() > 1);
        without_rows += usize::from(trial.expected.len() > 1 && trial.problem.graph.lattice().is_none());
    }
    assert!(several > 500 && without_rows > 100, "{several} {without_rows}");
}

#[test]
fn it_draws_all_that_the_oracle_lists_and_nothing_else() {
    for trial in trials().filter(|trial| trial.expected.len() <= 12) {
        let Some(Counted { sampler, .. }) = counted(trial, true) else { continue };
        let drawn =
            sampler.map(|sampler| trial.draws(&*sampler, 16 * trial.expected.len() + 1)).unwrap_or_default();
        assert!(drawn.keys().eq(&trial.expected), "{:?}", trial.case);
    }
}
