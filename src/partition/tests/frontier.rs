//! The count over a frontier, alone.

use num_bigint::BigUint;

use super::{Trial, problem_of, trials};
use crate::partition::count::{Counted, Purpose, frontier};
use crate::runtime::{Meter, Settings, Stop};
use crate::{Grid, Search};

fn counted(trial: &Trial, purpose: Purpose) -> Option<Counted> {
    let meter = &Meter::default();
    let order = frontier::order(&trial.problem, meter).unwrap()?;
    Some(frontier::count(&trial.problem, order, purpose, Settings::default(), meter).unwrap())
}

#[test]
fn it_counts_what_the_oracle_lists() {
    let mut several = 0;
    let mut without_rows = 0;
    for trial in trials() {
        let Some(counted) = counted(trial, Purpose::Count) else { continue };
        assert_eq!(counted.count, trial.expected.len().into(), "{:?}", trial.case);
        several += usize::from(trial.expected.len() > 1);
        without_rows += usize::from(trial.expected.len() > 1 && trial.problem.graph.lattice().is_none());
    }
    assert!(several > 500 && without_rows > 100, "{several} {without_rows}");
}

#[test]
fn it_draws_all_that_the_oracle_lists_and_nothing_else() {
    for trial in trials().filter(|trial| trial.expected.len() <= 12) {
        let Some(Counted { sampler, .. }) = counted(trial, Purpose::Sample) else { continue };
        let drawn =
            sampler.map(|sampler| trial.draws(&*sampler, 16 * trial.expected.len() + 1)).unwrap_or_default();
        assert!(drawn.keys().eq(&trial.expected), "{:?}", trial.case);
    }
}

#[test]
fn a_count_goes_on_in_wider_types_when_it_overflows() {
    let meter = &Meter::default();
    let one = BigUint::from(1_u8);
    for cols in [80, 150, 200] {
        let problem = problem_of(&Search::new(&Grid::filled(2, cols, 1).unwrap(), cols)).unwrap();
        let order = frontier::order(&problem, meter).unwrap().unwrap();
        let counted = frontier::count(&problem, order, Purpose::Count, Settings::default(), meter).unwrap();
        let (fibonacci, _) =
            (0..cols).fold((one.clone(), one.clone()), |(this, next), _| (next.clone(), this + next));
        assert_eq!(counted.count, fibonacci);
    }
}

#[test]
fn threads_give_the_same_count_or_a_stop() {
    let search = Search::new(&Grid::filled(7, 7, 1).unwrap(), 7).threads(2);
    assert_eq!(search.count().unwrap(), 158_753_814);
    for (limited, why) in [
        (search.clone().work_limit(30_000_000), Stop::WorkLimit),
        (search.clone().memory_limit(1 << 20), Stop::MemoryLimit),
    ] {
        assert_eq!(limited.count(), Err(why.into()));
    }
}
