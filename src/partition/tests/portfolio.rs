//! What further threads may and may not change.

use super::problem_of;
use crate::partition::portfolio::{Lane, plan};
use crate::runtime::{Meter, Settings};
use crate::{Grid, Outcome, Search};

#[test]
fn more_threads_take_no_memory_from_a_proof() {
    // Only the sum bound refutes this slope, and it needs most of the eighth of the memory that a bound may take.
    let slope = Grid::from_fn(20, 39, |cell| Some(cell.col as u32)).unwrap();
    let search = Search::new(&slope, 39).memory_limit(200 << 20).work_limit(300_000_000);
    for threads in [1, 3] {
        let outcome = search.clone().threads(threads).find();
        assert!(matches!(outcome, Ok(Outcome::Impossible(_))), "{threads} threads: {outcome:?}");
    }
}

#[test]
fn another_thread_does_not_repeat_the_first() {
    let stripes = Grid::from_fn(8, 8, |cell| Some(cell.col as u32 % 2)).unwrap();
    let meter = &Meter::default();
    for k in [4, 16] {
        let settings = Settings { threads: 2, ..Settings::default() };
        let first = Lane::first(&problem_of(&Search::new(&stripes, k)).unwrap(), settings);
        let second = first.other(1);
        let allotments = plan(&second);
        assert!(!allotments.is_empty());
        for engine in allotments.into_iter().map(|allotment| allotment.engine) {
            let [one, other] = [&first, &second]
                .map(|lane| meter.finish(engine.run(lane, meter)).ok().flatten().map(|found| found.group_of));
            assert_ne!(one, other, "{engine:?} with {k} groups");
        }
    }
}
