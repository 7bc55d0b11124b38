//! Tests of the public API. They are one binary, because each further one costs a link.

#[path = "../../benches/ladder/check.rs"]
#[allow(dead_code, reason = "shared with the benchmarks")]
mod check;
#[path = "../common/mod.rs"]
mod common;
#[path = "../../benches/digits/families.rs"]
mod digit_families;
#[path = "../../benches/everyday/families.rs"]
mod families;
#[path = "../../benches/restated/forms.rs"]
#[allow(dead_code, reason = "shared with the benchmarks")]
mod forms;
#[path = "../../benches/ladder/random.rs"]
#[allow(dead_code, reason = "shared with the benchmarks")]
mod random;
#[path = "../../benches/maps/terrain.rs"]
#[allow(dead_code, reason = "shared with the benchmarks")]
mod terrain;

mod answers;
mod bad_input;
mod balance;
mod cases;
mod chains;
mod compact;
mod connectivity;
mod count;
mod counting;
mod cuts;
mod digits;
mod everyday;
mod extremes;
mod goals;
mod graph_files;
mod graph_tables;
mod graphs;
mod grid;
mod grouping;
mod grouping_large;
mod invariance;
mod labelling;
mod large;
mod maps;
mod minimize;
mod mixed;
mod neighbours;
mod oracle;
mod own_rules;
mod published;
mod reader;
mod reasons;
mod regressions;
mod restated;
mod results;
mod rule_reasons;
mod sampling;
mod senseless;
mod side_rules;
mod stops;
mod stored;
mod svg;
mod text;
mod tictactoe;
mod traits;
mod uneven;
mod verify;
mod work_limit;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and no files left behind.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
