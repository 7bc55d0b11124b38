//! The fractional bound alone. In a whole search, small grids are decided before it gets a turn.

use super::{Candidates, LpBound, Matrix, listing_cost};
use crate::partition::runtime::{Meter, run_to_end};
use crate::partition::tests::{Trial, planted_trials, trials};

fn is_refuted(trial: &Trial) -> bool {
    let (problem, meter) = (&*trial.problem, &Meter::default());
    listing_cost(problem).is_some_and(|cost| cost < 3_000_000)
        && run_to_end(meter, async {
            let Ok(Some(candidates)) = Candidates::list(problem, usize::MAX, meter).await else {
                return false;
            };
            let matrix = Matrix::new(problem, candidates, meter).await;
            let mut lp = LpBound::new(problem, &matrix, meter).await;
            for _ in 0..4 {
                if lp.improve(meter).await {
                    return true;
                }
            }
            false
        })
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
