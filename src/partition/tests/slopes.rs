//! The sum bound alone, on maps whose values rise to one side.

use std::collections::BTreeMap;

use super::generate::Random;
use super::oracle::Case;
use super::{argument_of, problem_of, search, verdict};
use crate::partition::exact::cover::refute_by_hard_spot;
use crate::partition::result::{Outcome, Proof, ReasonKind};
use crate::runtime::{Control, Limits, MILLISECOND, Meter};
use crate::{Graph, Grid, Search};

/// The proof that the bound finds with a moderate amount of work.
fn proof(case: &Case) -> Option<Proof> {
    let problem = problem_of(&search(case))?;
    let meter = &Meter::new(Control::start(&Limits { work: Some(10 * MILLISECOND), ..Limits::default() }));
    let ended = meter.finish(refute_by_hard_spot(&problem, meter));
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
