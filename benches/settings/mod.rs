//! The settings that the criterion benchmarks share.

use std::time::Duration;

use criterion::Criterion;

/// Few and short samples, so that a whole run stays quick. The command line can ask for more.
pub fn quick(measurement_time: Duration) -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(measurement_time)
        .configure_from_args()
}
