//! Runs each operation, with a clock and with threads asked for. A panic makes node fail.

use std::ops::ControlFlow;
use std::time::Duration;

use equipart::partition::Stop;
use equipart::{Error, Grid, Objective, Search};

fn main() {
    for threads in [1, 4, 0] {
        let search = Search::new(&Grid::filled(5, 5, 1).unwrap(), 5)
            .threads(threads)
            .time_limit(Duration::from_secs(600))
            .on_progress(|_| ControlFlow::Continue(()));
        let found = search.clone().compact(true).find().unwrap().into_partition().unwrap();
        search.verify(&found).unwrap();
        assert!(search.to_svg(&found).starts_with("<svg"));
        assert_eq!(search.minimize(Objective::Border).unwrap().value(), Some(16));
        assert_eq!(search.count().unwrap(), 4006);
        assert_eq!(search.iter().unwrap().count(), 4006);
        search.for_each(|_| ControlFlow::Continue(())).unwrap();
        search.verify(&search.sampler().unwrap().next().unwrap()).unwrap();

        // Large enough for a count to look for other threads.
        let long = Search::new(&Grid::filled(9, 9, 1).unwrap(), 9).threads(threads);
        let stopped = long.time_limit(Duration::from_secs(1)).count();
        assert!(matches!(stopped, Err(Error::Stopped { why: Stop::TimeLimit, .. })));
    }
}
