//! The sum bound and the bound by straddling groups, each alone, on slopes, stripes, and maps that need a group rich in one value.

use std::collections::BTreeMap;

use super::generate::Random;
use super::oracle::Case;
use super::{argument_of, problem_of, search, verdict};
use crate::partition::bounds::straddle;
use crate::partition::exact::hard_spot;
use crate::partition::result::{Outcome, Proof, ReasonKind};
use crate::runtime::{Control, Limits, MILLISECOND, Meter};
use crate::{Graph, Grid, Search};

/// The proof that the bound finds with a moderate amount of work.
fn proof(case: &Case) -> Option<Proof> {
    let problem = problem_of(&search(case))?;
    let meter = &Meter::new(Control::start(&Limits { work: Some(10 * MILLISECOND), ..Limits::default() }));
    let ended = meter.finish(hard_spot::check(&problem, meter));
    if meter.is_stopped() { None } else { verdict(ended).err() }
}

/// A slope whose rows are a partition. Each row rises from 0 to `top` in its last few cells, so a group from the far side has
/// little choice but to follow its row. Half of the slopes are upside down.
fn planted_slope(random: &mut Random, rows: usize, cols: usize, top: u32) -> Case {
    let width = 1 + random.below(cols);
    let height =
        |col: usize| (u64::from(top) * (col + 1 + width).saturating_sub(cols) as u64 / width as u64) as u32;
    let is_upside_down = random.one_in(2);
    let mut values = Vec::new();
    for _ in 0..rows {
        let mut row: Vec<u32> = (0..cols).map(height).collect();
        for _ in 0..random.below(4) {
            let from = random.below(cols);
            let to = random.below(cols);
            if row[from] > 0 && row[to] < top {
                row[from] -= 1;
                row[to] += 1;
            }
        }
        values.extend(row.iter().map(|&value| Some(if is_upside_down { top - value } else { value })));
    }
    let mut case = Case::plain(rows, cols, values, rows);
    case.diagonal = random.one_in(4);
    case
}

#[test]
fn the_sum_bound_never_refutes_a_planted_slope() {
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let rows = 2 + random.below(6);
        let cols = random.pick(&[5, 9, 14, 33, 70, 128]);
        let top = random.pick(&[1, 9, 999, (1 << 21) - 1]);
        let case = planted_slope(random, rows, cols, top);
        assert_eq!(proof(&case), None, "{case:?}");
    }
}

#[test]
fn the_sum_bound_refutes_only_the_slopes_that_the_oracle_does() {
    let mut fired = BTreeMap::<String, usize>::new();
    for seed in 0..600 {
        let random = &mut Random::new(seed);
        let (rows, cols) = random.pick(&[(2, 6), (3, 4), (3, 5), (4, 4)]);
        let mut case = planted_slope(random, rows, cols, 9);
        for _ in 0..3 {
            case.values.swap(random.below(rows * cols), random.below(rows * cols));
        }
        if let Some(proof) = proof(&case) {
            assert!(case.partitions().is_empty(), "{proof:?}: {case:?}");
            let is_one_cell = matches!(proof, Proof::CrowdedRegion { cells: 1, .. });
            *fired.entry(format!("{} {is_one_cell}", argument_of(&proof))).or_default() += 1;
        }
    }
    // A cell has no group, or its groups strand other cells, or several cells are in each other's way.
    assert!(fired.len() == 3 && fired.values().all(|&count| count >= 10), "{fired:#?}");
}

#[test]
fn a_slope_with_large_groups_is_refuted_as_a_grid_and_as_a_graph() {
    // Sixty cells from the left edge reach at most 0 + 1 + ... + 59, and a fair share is 60 × 39.5.
    let slope = Grid::from_fn(6, 80, |cell| Some(cell.col as u32)).unwrap();
    let across = (0..480).filter(|node| node % 80 > 0).map(|node| (node - 1, node));
    let down = (80..480).map(|node| (node - 80, node));
    let graph = Graph::from_edges((0..480).map(|node| node % 80), across.chain(down)).unwrap();
    let work = 1000 * MILLISECOND;
    let Outcome::Impossible(on_grid) = Search::new(&slope, 8).work_limit(work).find().unwrap() else {
        panic!()
    };
    let Outcome::Impossible(on_graph) = Search::on_graph(&graph, 8).work_limit(work).find().unwrap() else {
        panic!()
    };
    assert_eq!([on_grid.kind(), on_graph.kind()], [ReasonKind::UncoverableCell; 2]);
}

#[test]
fn groups_that_cross_the_map_crowd_each_other() {
    // The groups of the four cells at the top of the right edge must all run to the zeros on the left.
    let hill = "000112334567/000112235678/000112345789/000012346789/001012346789/000111345678/\
                000012334566/000101233455/001111123334/010010111222/001000001112/000000011111";
    let search = Search::new(&hill.parse::<Grid>().unwrap(), 8).work_limit(2000 * MILLISECOND);
    let Outcome::Impossible(reason) = search.find().unwrap() else { panic!() };
    assert_eq!(reason.kind(), ReasonKind::Crowding);
}

/// A grid of 0, 3 and 4 whose rows are a partition. One or two rows are threes and zeros, and the others have the same sum in fours.
fn planted_rich_rows(random: &mut Random, rows: usize, cols: usize) -> Case {
    let fours = 3 * (1 + random.below(cols / 4));
    let rich_rows = [random.below(rows), random.below(rows)];
    let mut values = Vec::new();
    for row in 0..rows {
        let (value, count) = if rich_rows.contains(&row) { (3, fours / 3 * 4) } else { (4, fours) };
        let mut line: Vec<_> = (0..cols).map(|col| Some(if col < count { value } else { 0 })).collect();
        (1..cols).for_each(|col| line.swap(col, random.below(col + 1)));
        values.extend(line);
    }
    Case::plain(rows, cols, values, rows)
}

#[test]
fn a_planted_rich_group_is_never_refuted() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let rows = 2 + random.below(7);
        let cols = 4 + random.below(9);
        let case = planted_rich_rows(random, rows, cols);
        assert_eq!(proof(&case), None, "{case:?}");
    }
}

#[test]
fn a_rich_group_refutes_only_what_the_oracle_does() {
    let mut fired = 0;
    for seed in 0..600 {
        let random = &mut Random::new(seed);
        let (rows, cols) = random.pick(&[(3, 4), (3, 5), (4, 4), (4, 5)]);
        let mut case = planted_rich_rows(random, rows, cols);
        for _ in 0..2 {
            case.values.swap(random.below(rows * cols), random.below(rows * cols));
        }
        if let Some(proof) = proof(&case) {
            assert!(case.partitions().is_empty(), "{proof:?}: {case:?}");
            fired += usize::from(matches!(proof, Proof::NoPlaceForRichGroup { .. }));
        }
    }
    assert!(fired >= 30, "{fired}");
}

#[test]
fn the_reason_names_the_value_that_a_group_must_be_rich_in() {
    // Two groups need eleven fives each, and only one place has so many.
    let grid = "095000095050/009055909009/599595990959/009990095959/590005550555/999900959090/\
                595599950995/009000009500/505599505500/909909909505/590955559090/509509595000";
    let search = Search::new(&grid.parse::<Grid>().unwrap(), 12).work_limit(1000 * MILLISECOND);
    let Outcome::Impossible(reason) = search.find().unwrap() else { panic!() };
    let sentence = "some group must hold at least 11 cells with the value of the cell at row 0, column 2, \
                    and no such group leaves a rest that the other groups can cover";
    assert!(reason.to_string().starts_with(sentence), "{reason}");
}

fn is_refuted_by_straddling(case: &Case) -> bool {
    let meter = &Meter::default();
    let problem = problem_of(&search(case)).filter(|problem| straddle::accepts(problem));
    problem.is_some_and(|problem| verdict(meter.finish(straddle::check(&problem, meter))).is_err())
}

#[test]
fn straddling_refutes_only_the_stripes_that_the_oracle_does() {
    let mut refuted = 0;
    let mut solvable = 0;
    for seed in 0..6000 {
        let random = &mut Random::new(seed);
        let (rows, cols, k) =
            random.pick(&[(2, 6, 3), (3, 4, 2), (3, 4, 4), (2, 8, 4), (3, 5, 5), (4, 4, 4), (4, 3, 3)]);
        let top = random.pick(&[1, 2, 3]);
        let unit = random.pick(&[1, u32::MAX / 4]);
        let stripes: Vec<u32> = (0..rows.max(cols)).map(|_| unit * random.up_to(top) as u32).collect();
        let value = |cell: usize| Some(stripes[if seed % 2 == 0 { cell % cols } else { cell / cols }]);
        let mut case = Case::plain(rows, cols, (0..rows * cols).map(value).collect(), k);
        case.diagonal = random.one_in(4);
        if random.one_in(3) {
            case.values.swap(random.below(rows * cols), random.below(rows * cols));
        }
        if problem_of(&search(&case)).is_some() {
            let is_refuted = is_refuted_by_straddling(&case);
            let is_solvable = !case.partitions().is_empty();
            assert!(!(is_refuted && is_solvable), "{case:?}");
            refuted += usize::from(is_refuted);
            solvable += usize::from(is_solvable);
        }
    }
    assert!(refuted > 100 && solvable > 100, "{refuted} refuted, {solvable} solvable");
}

#[test]
fn straddling_never_refutes_a_planted_slope() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let rows = 2 + random.below(6);
        let cols = random.pick(&[5, 9, 14, 33, 128]);
        let top = random.pick(&[1, 9, 999, u32::MAX]);
        let case = planted_slope(random, rows, cols, top);
        assert!(!is_refuted_by_straddling(&case), "{case:?}");
    }
}

#[test]
fn stripes_that_no_group_can_straddle_get_a_reason_that_names_the_line() {
    for (stripe, is_row) in [("row", true), ("column", false)] {
        let grid =
            Grid::from_fn(20, 20, |cell| Some(if is_row { cell.row } else { cell.col } as u32 % 10)).unwrap();
        let Outcome::Impossible(reason) = Search::new(&grid, 25).find().unwrap() else { panic!("{stripe}") };
        assert!(reason.to_string().starts_with(&format!("the 200 cells up to {stripe} 9 can't")), "{reason}");
    }
}
