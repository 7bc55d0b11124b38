use std::collections::BTreeMap;
use std::sync::Arc;

use super::trials;
use crate::partition::chain::{Walker, Weighting};
use crate::partition::portfolio;
use crate::runtime::{Meter, Settings};

/// On small maps every pair's splits are listed, so the public tests never come to this.
#[test]
fn moving_a_few_nodes_at_a_time_is_uniform_too() {
    let meter = &Meter::default();
    let mut distances = Vec::new();
    for trial in trials().filter(|trial| (3..=10).contains(&trial.expected.len())).step_by(12) {
        let solution = portfolio::decide(&trial.problem, Settings::default(), meter).unwrap();
        let mut walker =
            Walker::new(Arc::clone(&trial.problem), solution, Weighting::Uniform, 1, meter).unwrap();
        let mut seen = BTreeMap::new();
        walker.most_listed = 0;
        for _ in 0..600 {
            walker.advance(meter).unwrap();
            *seen.entry(trial.labels(&walker.solution)).or_insert(0.0) += 1.0 / 600.0;
        }
        assert!(seen.keys().all(|labels| trial.expected.contains(labels)), "{:?}", trial.case);
        let distance = seen.values().map(|share: &f64| (share - 1.0 / seen.len() as f64).abs() / 2.0);
        distances.extend((seen.len() > 2).then(|| distance.sum::<f64>()));
    }
    distances.sort_by(f64::total_cmp);
    assert!(distances.len() > 30 && distances[distances.len() / 2] < 0.07, "{distances:?}");
}
