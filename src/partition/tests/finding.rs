//! Each engine of the portfolio alone, and what stops and further threads may change.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::Poll;
use std::time::Duration;

use super::oracle::{Case, Rule};
use super::{PlainLabels, Trial, generate, planted_trials, problem_of, search, trials, verdict};
use crate::partition::portfolio::{Engine, Lane, plan};
use crate::runtime::{Meter, Settings, Stop};
use crate::{Error, Grid, Outcome, Search};

fn lane(trial: &Trial) -> Lane {
    Lane::first(&trial.problem, Settings::default())
}

/// The engine's verdict after at most this many slices, as labels or the sentence of its proof.
fn verdict_of(engine: Engine, trial: &Trial, slices: usize) -> Option<Result<PlainLabels, String>> {
    let meter = &Meter::default();
    let lane = lane(trial);
    let mut task = pin!(engine.run(&lane, meter));
    let ended = (0..slices).find_map(|_| match meter.resume(task.as_mut()) {
        Poll::Ready(ended) => Some(ended),
        Poll::Pending => None,
    })?;
    Some(
        verdict(ended)
            .transpose()?
            .map_err(|proof| format!("{proof:?}"))
            .map(|solution| trial.labels(&solution)),
    )
}

/// How often an engine found a partition, refuted, and gave no verdict where a partition exists.
#[derive(Debug, Default)]
struct TrackRecord {
    found: usize,
    refuted: usize,
    missed: usize,
    with_pins: usize,
}

fn score_against_oracle(engine: Engine) -> TrackRecord {
    let mut score = TrackRecord::default();
    for trial in trials().filter(|trial| engine.accepts(&lane(trial))) {
        score.with_pins += usize::from(!trial.case.pins.is_empty());
        // An annealer never ends where there is nothing to find.
        match verdict_of(engine, trial, if trial.expected.is_empty() { 5 } else { 300 }) {
            Some(Ok(labels)) => {
                assert!(trial.expected.contains(&labels), "{engine:?} gave {labels:?}: {:?}", trial.case);
                score.found += 1;
            }
            Some(Err(proof)) => {
                assert!(trial.expected.is_empty(), "{engine:?} said that {proof}: {:?}", trial.case);
                score.refuted += 1;
            }
            None => score.missed += usize::from(!trial.expected.is_empty()),
        }
    }
    score
}

#[test]
fn complete_engines_agree_with_the_oracle() {
    for engine in [Engine::Backtrack, Engine::Cover, Engine::Matching] {
        let score = score_against_oracle(engine);
        assert!(score.found > 100 && score.refuted > 20 && score.missed == 0, "{engine:?}: {score:?}");
        assert!(score.with_pins > 100, "{engine:?}: {score:?}");
    }
}

#[test]
fn incomplete_engines_find_only_what_the_oracle_has() {
    for engine in
        [Engine::Path, Engine::Blocks, Engine::Divide, Engine::Anneal, Engine::SubsetSum, Engine::Recut]
    {
        let score = score_against_oracle(engine);
        assert!(score.found > 50 && score.found > 3 * score.missed, "{engine:?}: {score:?}");
        assert!(
            matches!(engine, Engine::Path | Engine::Blocks | Engine::SubsetSum | Engine::Recut)
                || score.with_pins > 100,
            "{score:?}"
        );
    }
}

/// A grid of up to 20 cells with values from a palette, in 2 to 4 groups, whose total divides by that number.
fn painted(seed: u64, palette: &[u32]) -> Case {
    let random = &mut generate::Random::new(seed);
    let (rows, cols, k) = random.pick(&[(4, 4, 2), (4, 4, 4), (3, 6, 3), (3, 5, 3), (2, 10, 2)]);
    loop {
        let values: Vec<u32> = (0..rows * cols).map(|_| random.pick(palette)).collect();
        if values.iter().sum::<u32>().is_multiple_of(k as u32) {
            return Case::plain(rows, cols, values.into_iter().map(Some).collect(), k);
        }
    }
}

#[test]
fn engines_for_exact_shares_find_what_the_oracle_has() {
    let palettes: [(Engine, &[u32]); 7] = [
        (Engine::Beam, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]),
        (Engine::Beam, &[0, 0, 0, 0, 0, 0, 1, 2, 3]),
        (Engine::Deal, &[0, 5, 9]),
        (Engine::Deal, &[1, 2, 8, 9]),
        (Engine::Marks, &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3]),
        (Engine::Marks, &[5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 4, 6, 7]),
        (Engine::Marks, &[0, 0, 0, 2, 2, 2, 4, 4, 4, 1]),
    ];
    for (engine, palette) in palettes {
        let mut score = TrackRecord::default();
        for seed in 0..80 {
            let case = painted(seed, palette);
            let trial = Trial::new(case.clone(), case.partitions(), seed % 3 == 0);
            let Some(trial) = trial.filter(|trial| engine.accepts(&lane(trial))) else { continue };
            match verdict_of(engine, &trial, if trial.expected.is_empty() { 5 } else { 200 }) {
                Some(verdict) => {
                    assert!(trial.expected.contains(&verdict.unwrap()), "{engine:?}: {case:?}");
                    score.found += 1;
                }
                None => score.missed += usize::from(!trial.expected.is_empty()),
            }
        }
        assert!(score.found >= 10 && score.found > score.missed, "{engine:?}, {palette:?}: {score:?}");
    }
}

#[test]
fn the_beam_finds_planted_partitions_under_each_topology() {
    let mut found = 0;
    for seed in 0..24 {
        let random = &mut generate::Random::new(seed);
        let (rows, cols, k) = random.pick(&[(10, 10, 10), (12, 12, 9), (9, 20, 6), (14, 8, 8)]);
        let mut case = generate::planted(seed, rows, cols, k, random.pick(&[1, 9, 99])).0;
        case.diagonal = seed % 4 == 0;
        if seed % 2 == 1 {
            // A row of holes and a copy of the map below it make two islands.
            let values = [&case.values[..], &vec![None; cols], &case.values].concat();
            case = Case::plain(2 * rows + 1, cols, values, 2 * k);
        }
        let cells = case.values.iter().flatten().count();
        let k = case.k;
        let trial = Trial::new(case.clone(), BTreeSet::new(), seed % 3 == 0).unwrap();
        if let Some(labels) = verdict_of(Engine::Beam, &trial, 1000) {
            let labels = labels.unwrap();
            let groups =
                (0..k).map(|group| (0..labels.len()).filter(|&cell| labels[cell] == Some(group)).collect());
            let total: u32 = case.values.iter().flatten().sum();
            for members in groups.collect::<Vec<Vec<usize>>>() {
                let sum: u32 = members.iter().filter_map(|&cell| case.values[cell]).sum();
                assert_eq!((members.len() * k, sum * k as u32), (cells, total), "{case:?}");
                assert!(case.is_connected(members), "{case:?}");
            }
            found += 1;
        }
    }
    assert!(found >= 20, "{found}");
}

#[test]
fn a_listing_that_is_pruned_by_few_values_loses_no_group() {
    let mut found = 0;
    for seed in 0..30 {
        let random = &mut generate::Random::new(seed);
        let palette: &[u32] = random.pick(&[&[0, 5, 9][..], &[1, 2, 8, 9], &[0, 1, 9]]);
        let case = Case::plain(3, 6, (0..18).map(|_| Some(random.pick(palette))).collect(), 2);
        let expected = case.partitions();
        found += expected.len();
        assert_eq!(search(&case).iter().unwrap().count(), expected.len(), "{case:?}");
        if let Some(trial) = Trial::new(case, expected, false) {
            let verdict = verdict_of(Engine::Cover, &trial, 200).unwrap();
            assert_eq!(verdict.is_ok(), !trial.expected.is_empty(), "{:?}", trial.case);
        }
    }
    assert!(found > 30, "{found}");
}

#[test]
fn bounds_refute_only_what_the_oracle_does() {
    for engine in [Engine::SumBound, Engine::BinPacking, Engine::Compositions, Engine::Misfit] {
        let score = score_against_oracle(engine);
        assert!(score.refuted > 100 && score.with_pins > 100, "{engine:?}: {score:?}");
    }
}

/// A random tree or forest of up to 14 cells, under one rule with any window.
fn forest(seed: u64) -> Case {
    let random = &mut generate::Random::new(seed);
    let mut case = Case::plain(5, 5, vec![None; 25], 1 + random.below(5));
    let top = random.pick(&[1, 3, 9, 40]);
    for _ in 0..60 {
        let cell = random.below(25);
        let cells = case.values.iter().flatten().count();
        let touching =
            (0..25).filter(|&other| case.values[other].is_some() && case.are_neighbours(cell, other)).count();
        if cells < 14
            && case.values[cell].is_none()
            && (touching == 1 || touching == 0 && (cells == 0 || random.one_in(30)))
        {
            case.values[cell] = Some(random.up_to(top) as u32);
        }
    }
    let by_sums = random.one_in(2);
    let share =
        case.values.iter().flatten().map(|&value| if by_sums { value.into() } else { 1 }).sum::<u64>()
            / case.k as u64;
    let window = Rule::Between(share - random.up_to(share / 2), share + random.up_to(share / 2 + 1));
    (case.sizes, case.sums) = if by_sums { (Rule::Any, window) } else { (window, Rule::Any) };
    case
}

#[test]
fn the_tree_program_decides_every_forest_as_the_oracle_does() {
    let mut found = 0;
    let mut refuted = 0;
    let trials = (0..4000).map(forest).filter_map(|case| Trial::new(case.clone(), case.partitions(), false));
    for trial in trials.filter(|trial| Engine::Tree.accepts(&lane(trial))) {
        let labels = verdict_of(Engine::Tree, &trial, 100).unwrap().ok();
        found += usize::from(labels.is_some());
        refuted += usize::from(labels.is_none());
        assert!(
            labels.map_or(trial.expected.is_empty(), |labels| trial.expected.contains(&labels)),
            "{:?}",
            trial.case
        );
    }
    assert!(found > 500 && refuted > 200, "{found} found, {refuted} refuted");
}

#[test]
fn no_engine_rejects_a_planted_grid() {
    let mut found = 0;
    for trial in planted_trials() {
        for engine in [
            Engine::Backtrack,
            Engine::Cover,
            Engine::Matching,
            Engine::Tree,
            Engine::BinPacking,
            Engine::Compositions,
            Engine::SumBound,
            Engine::Straddle,
        ] {
            if engine.accepts(&lane(&trial)) {
                let verdict = verdict_of(engine, &trial, 200).transpose();
                found += usize::from(
                    verdict.unwrap_or_else(|proof| panic!("{proof}: {:?}", trial.case)).is_some(),
                );
            }
        }
    }
    assert!(found > 200, "{found}");
}

#[test]
fn a_stop_at_any_poll_is_never_an_answer() {
    let mut stopped = 0;
    let mut found = 0;
    let cases = [(6, 6, 9), (9, 3, 9), (12, 12, 9), (12, 36, 9), (12, 4, 9999), (30, 3, 9), (90, 9, 9)];
    for (seed, (side, k, largest)) in cases.into_iter().enumerate() {
        let case = generate::planted(seed as u64, side, side, k, largest).0;
        for last_poll in (0..30).chain((5..12).map(|power| 1 << power)) {
            let polls = AtomicUsize::new(0);
            let mut search = search(&case).on_progress(move |_| {
                if polls.fetch_add(1, Ordering::Relaxed) < last_poll {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            search.limits.report_every = Duration::ZERO;
            match search.find() {
                Err(Error::Stopped { why: Stop::Cancelled, .. }) => stopped += 1,
                Ok(Outcome::Found(_)) => found += 1,
                other => panic!("{other:?} at poll {last_poll}: {case:?}"),
            }
        }
    }
    assert!(stopped > 50 && found > 10, "{stopped} stopped, {found} found");
}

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
        // Stripes of two values are not what these two are for, so they end without an answer on any thread.
        let engines = allotments.into_iter().map(|allotment| allotment.engine);
        for engine in engines.filter(|engine| !matches!(engine, Engine::Deal | Engine::Marks)) {
            let [one, other] = [&first, &second]
                .map(|lane| meter.finish(engine.run(lane, meter)).ok().flatten().map(|found| found.group_of));
            assert_ne!(one, other, "{engine:?} with {k} groups");
        }
    }
}

#[cfg(feature = "logging")]
#[test]
fn the_log_names_the_engine_that_answers_and_changes_nothing() {
    use std::cell::RefCell;

    use crate::partition::portfolio::decide;

    thread_local! {
        /// The lines of this test. Other tests run on other threads, and keep `None`.
        static LINES: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
    }

    struct Recorder;

    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            let line = || format!("{} {} {}", record.level(), record.target(), record.args());
            LINES.with_borrow_mut(|lines| lines.iter_mut().for_each(|lines| lines.push(line())));
        }

        fn flush(&self) {}
    }

    let run = || {
        let problem = problem_of(&Search::new(&"156790809".parse().unwrap(), 3)).unwrap();
        let meter = &Meter::default();
        (decide(&problem, Settings::default(), meter).unwrap().group_of, meter.total())
    };
    let unwatched = run();
    log::set_logger(&Recorder).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    LINES.set(Some(Vec::new()));
    assert_eq!(run(), unwatched);
    assert!(problem_of(&Search::new(&"156790808".parse().unwrap(), 3)).is_none());
    let lines = LINES.take().unwrap();
    println!("{lines:#?}");
    for start in [
        "DEBUG equipart the first bounds found nothing",
        "DEBUG equipart thread 0: Cover starts",
        "INFO equipart thread 0: Cover found a partition in ",
        "INFO equipart the first bounds refuted it",
    ] {
        assert!(lines.iter().any(|line| line.starts_with(start)), "{start}: {lines:#?}");
    }
}
