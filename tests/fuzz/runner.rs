//! The loop that every target shares.

use std::env;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use crate::common::generate::Random;

/// Checks `cases` inputs, or as many as fit into `FUZZ_SECONDS`.
///
/// `check` panics at a fault. It returns whether the input reached the deeper checks, so that a
/// generator that has gone stale fails too.
pub fn fuzz<T: Debug>(cases: u64, generate: impl Fn(&mut Random) -> T, check: impl Fn(&T) -> bool) {
    let seed = setting("FUZZ_SEED").unwrap_or(0);
    let run = |case: u64| {
        let input = generate(&mut Random::new(seed.rotate_left(32) ^ case));
        catch_unwind(AssertUnwindSafe(|| check(&input)))
            .unwrap_or_else(|_| panic!("FUZZ_SEED={seed} FUZZ_CASE={case} fails on {input:?}"))
    };
    if let Some(case) = setting("FUZZ_CASE") {
        run(case);
        return;
    }
    let start = Instant::now();
    let seconds = setting("FUZZ_SECONDS").unwrap_or(0);
    let mut done = 0;
    let mut deep = 0;
    while done < cases || start.elapsed().as_secs() < seconds {
        deep += u64::from(run(done));
        done += 1;
    }
    println!("{done} cases in {:.1?}, {deep} of them checked in depth", start.elapsed());
    // In a handful of cases, chance or a busy machine would decide this.
    assert!(done < 100 || deep * 20 >= done, "too few cases were checked in depth");
}

fn setting(name: &str) -> Option<u64> {
    let text = env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, but is {text:?}")))
}
