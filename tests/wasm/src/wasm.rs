//! The side that runs under `run.mjs`.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use equipart::partition::Stop;
use equipart::{Error, Grid, Objective, Search};

use crate::cases::cases;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn print(start: *const u8, len: usize);
}

fn print_line(line: &str) {
    print(line.as_ptr(), line.len());
}

/// Prints, for each case, the work that was counted before its last slice, and its result.
pub fn report() {
    std::panic::set_hook(Box::new(|panic| print_line(&panic.to_string())));
    for case in cases() {
        let work = Arc::new(AtomicU64::new(0));
        let latest = Arc::clone(&work);
        let result = (case.ask)(&case.search.on_progress(move |progress| {
            latest.store(progress.work(), Relaxed);
            ControlFlow::Continue(())
        }));
        print_line(&format!("{} {result:?}", work.load(Relaxed)));
    }
    threads_and_time_limits_work();
}

/// There are no threads here, and the standard clock panics.
fn threads_and_time_limits_work() {
    for threads in [4, 0] {
        let search = Search::new(&Grid::filled(5, 5, 1).unwrap(), 5).threads(threads);
        search.verify(&search.clone().compact(true).find().unwrap().into_partition().unwrap()).unwrap();
        assert_eq!(search.minimize(Objective::Border).unwrap().value(), Some(16));
        assert_eq!(search.count().unwrap(), 4006);
        assert_eq!(search.iter().unwrap().count(), 4006);
        search.verify(&search.sampler().unwrap().next().unwrap()).unwrap();

        // Large enough for a count to look for other threads.
        let long = Search::new(&Grid::filled(8, 8, 1).unwrap(), 8).threads(threads);
        let stopped = long.time_limit(Duration::from_secs(40)).count();
        assert!(matches!(stopped, Err(Error::Stopped { why: Stop::TimeLimit, .. })));
    }
}
