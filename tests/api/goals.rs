//! Evenness and costs on maps that are too large for the oracle.

use equipart::partition::Stop;
use equipart::{Balance, Cell, Error, Graph, Grid, Objective, Partition, Search};
use itertools::Itertools;

use crate::common::generate::Random;
use crate::common::{grid, ones, ruled};

const WORK: u64 = 150_000_000;

fn noise(seed: u64, side: usize, least: u32, most: u32) -> Grid {
    let random = &mut Random::new(seed);
    Grid::from_fn(side, side, |_| Some(least + random.up_to((most - least).into()) as u32)).unwrap()
}

fn steps(one: Cell, other: (usize, usize)) -> u32 {
    (one.row.abs_diff(other.0) + one.col.abs_diff(other.1)) as u32
}

#[test]
fn a_heavy_cell_spoils_only_its_own_group() {
    for compact in [false, true] {
        let search = ruled(&grid("40 1 1 1 1 1 1 1 1 1 1 1 1"), 4, "any", "equal").compact(compact);
        for objective in [Objective::SumDeviation, Objective::Imbalance] {
            let best = search.minimize(objective).unwrap();
            assert!(best.is_optimal());
            assert_eq!(
                best.into_partition().unwrap().groups().map(|group| group.sum()).collect_vec(),
                [40, 4, 4, 4]
            );
        }
    }
}

#[test]
fn an_empty_island_leaves_five_even_groups() {
    let random = &mut Random::new(1);
    let values = (0..200).map(|_| 50 + random.up_to(100) as u32).chain([0]);
    let edges = (0..200).flat_map(|node| {
        [(node % 10 > 0).then(|| (node - 1, node)), (node >= 10).then(|| (node - 10, node))]
    });
    let search =
        Search::on_graph(&Graph::from_edges(values, edges.flatten()).unwrap(), 6).sizes(Balance::any());
    for search in [search.clone(), search.clone().compact(true), search.threads(2)] {
        let best = search.minimize(Objective::SumDeviation).unwrap();
        assert!(best.is_optimal());
        let sums = best.into_partition().unwrap().groups().map(|group| group.sum()).sorted().collect_vec();
        assert!(sums[0] == 0 && sums[5] - sums[1] <= 10, "{sums:?}");
    }
}

#[test]
fn three_quantities_are_made_fair_at_once() {
    let slope = Grid::from_fn(30, 30, |cell| Some(1 + cell.row as u32)).unwrap();
    let search = Search::new(&noise(1, 30, 0, 99), 6).layer(&slope, Balance::equal()).work_limit(WORK);
    for search in [search.clone(), search.compact(true).threads(2)] {
        let best = search.minimize(Objective::Imbalance).unwrap();
        assert!(best.value() <= Some(10_000), "{:?}", best.value());
    }
}

#[test]
fn a_stop_in_find_points_to_the_imbalance() {
    let search = ruled(&noise(1, 30, 0, 9999), 9, "equal", "equal~").work_limit(100_000);
    assert!(search.find().unwrap_err().to_string().contains("Objective::Imbalance"));
    assert!(!search.count().unwrap_err().to_string().contains("Objective::Imbalance"));
}

#[test]
fn planted_depots_are_reached_and_bounded() {
    let depots = [(3, 4), (8, 30), (20, 18), (35, 5), (33, 36)];
    let handicaps = [0, 9, 14, 4, 7];
    let floor = ones(40, 40);
    let nearest =
        |cell| (0..5).min_by_key(|&group| 2 * steps(cell, depots[group]) + handicaps[group]).unwrap();
    let sizes = floor.cells().counts_by(nearest);
    let least = floor.cells().map(|cell| u64::from(steps(cell, depots[nearest(cell)]))).sum();
    let search = Search::new(&floor, 5)
        .sizes(Balance::each((0..5).map(|group| sizes[&group] as u64)))
        .sums(Balance::any());
    let search =
        search.pins(depots.into_iter().zip(0..)).costs(move |cell, group| steps(cell, depots[group]));
    let start = search.find().unwrap().into_partition().unwrap();
    for search in [search.clone(), search.clone().compact(true).threads(2), search.start_from(&start)] {
        let best = search.work_limit(4 * WORK).minimize(Objective::Cost).unwrap();
        let (value, bound) = best.value().zip(best.bound()).unwrap();
        assert!(
            least * 995 / 1000 <= bound && bound <= least && value <= least * 1005 / 1000,
            "{value}, {bound}, {least}"
        );
    }
}

#[test]
fn the_bound_on_moves_sees_two_quantities_at_once() {
    // The left half is 40 too heavy. One move would mend that, but sizes must stay equal, and no swap gains over 4.
    let map = Grid::from_fn(30, 30, |cell| {
        Some(if cell.col < 15 && cell.row < 4 && cell.col >= 10 { 44 } else { 40 })
    })
    .unwrap();
    let start =
        Partition::from_labels(&map, map.cells().map(|cell| Some(usize::from(cell.col >= 15)))).unwrap();
    let best = Search::new(&map, 2).start_from(&start).work_limit(WORK).minimize(Objective::Moves).unwrap();
    assert_eq!(best.bound(), Some(20));
}

#[test]
fn the_bound_on_moves_knows_that_a_heavy_cell_is_out_of_reach() {
    // The cell of 81 is more than its half must lose, but it lies 10 steps from their border.
    let map = Grid::from_fn(30, 30, |cell| Some(if cell == Cell::new(9, 5) { 81 } else { 1 })).unwrap();
    let start =
        Partition::from_labels(&map, map.cells().map(|cell| Some(usize::from(cell.col >= 15)))).unwrap();
    let best = ruled(&map, 2, "any", "equal")
        .start_from(&start)
        .work_limit(WORK / 10)
        .minimize(Objective::Moves)
        .unwrap();
    assert!(best.bound() >= Some(10), "{:?}", best.bound());
}

#[test]
fn costs_that_do_not_fit_the_memory_limit_are_a_stop() {
    let search = Search::new(&ones(20, 20), 100).costs(|_, _| 1).memory_limit(1 << 20);
    assert!(matches!(search.minimize(Objective::Cost), Err(Error::Stopped { why: Stop::MemoryLimit, .. })));
    assert_eq!(search.memory_limit(1 << 21).minimize(Objective::Cost).unwrap().value(), Some(400));
}
