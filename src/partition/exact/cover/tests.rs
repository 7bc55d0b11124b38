//! The fractional bound alone. In a whole search, small grids are decided before it gets a turn.

use super::{LpBound, Matrix, candidates, listing_cost};
use crate::partition::tests::{Trial, planted_trials, trials};
use crate::runtime::Meter;

fn is_refuted(trial: &Trial) -> bool {
    let problem = &*trial.problem;
    let meter = &Meter::default();
    if problem.own.is_some() || listing_cost(problem).is_none_or(|cost| cost >= 3_000_000) {
        return false;
    }
    let Ok(Some(candidates)) = meter.finish(candidates::list(problem, usize::MAX, meter)) else {
        return false;
    };
    let matrix = Matrix::new(problem, candidates.into(), meter).unwrap();
    let mut lp = LpBound::new(problem, &matrix, meter).unwrap();
    (0..4).any(|_| lp.improve(meter).unwrap())
}

#[test]
fn the_lp_bound_refutes_only_what_the_oracle_does() {
    let refuted: Vec<&Trial> = trials().filter(|trial| is_refuted(trial)).collect();
    assert!(refuted.len() > 10, "{}", refuted.len());
    for trial in refuted {
        assert!(trial.expected.is_empty(), "{:?}", trial.case);
    }
}

#[test]
fn the_lp_bound_never_refutes_a_planted_grid() {
    for trial in planted_trials() {
        assert!(!is_refuted(&trial), "{:?}", trial.case);
    }
}
