//! Which engines get turns.

use super::problem_of;
use crate::partition::portfolio::{Engine, Lane, plan};
use crate::partition::runtime::Settings;
use crate::{Grid, Search};

fn engines(search: &Search, threads: usize, lane: usize) -> Vec<Engine> {
    let first = Lane::first(&problem_of(search).unwrap(), Settings { threads, ..Settings::default() });
    plan(&first.other(lane)).iter().map(|allotment| allotment.engine).collect()
}

#[test]
fn more_threads_switch_no_engine_off() {
    let slope = Search::new(&Grid::from_fn(20, 39, |cell| Some(cell.col as u32)).unwrap(), 39);
    let pinned = Search::new(&Grid::filled(400, 400, 1).unwrap(), 4).pin((0, 0), 0);
    for (search, refuter) in [(slope, Engine::SumBound), (pinned, Engine::Bottleneck)] {
        assert!(engines(&search, 1, 0).contains(&refuter));
        for threads in [2, 8, 64] {
            assert_eq!(engines(&search, threads, 0), engines(&search, 1, 0));
        }
    }
}

#[test]
fn other_threads_repeat_no_deterministic_engine() {
    let digits = Grid::from_fn(8, 8, |cell| Some((cell.row + cell.col) as u32 % 2)).unwrap();
    for k in [4, 16, 32] {
        for grid in [&digits, &Grid::filled(8, 8, 1).unwrap()] {
            let others = engines(&Search::new(grid, k), 4, 1);
            assert!(others.iter().all(|engine| engine.is_randomized()), "{others:?}");
        }
    }
    assert!(!engines(&Search::new(&digits, 4), 4, 1).is_empty());
}
