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

const ZONES: usize = 7;
const ZONED_SIDE: usize = 40;
const BARRED: u32 = 1_000_000;

/// The zone of each cell of a square, where zones grow from random cells in a random order.
fn grown_zones(random: &mut Random) -> Vec<usize> {
    let side = ZONED_SIDE;
    let mut zones = vec![None; side * side];
    let mut fringe = (0..ZONES).map(|zone| (side * (5 * zone + 3) + random.below(side), zone)).collect_vec();
    while !fringe.is_empty() {
        let (cell, zone) = fringe.swap_remove(random.below(fringe.len()));
        if zones[cell].is_none() {
            zones[cell] = Some(zone);
            let near = [cell.wrapping_sub(side), cell.wrapping_sub(1), cell + 1, cell + side];
            let touches = |other: &usize| *other < zones.len() && (other % side).abs_diff(cell % side) <= 1;
            fringe.extend(near.into_iter().filter(touches).map(|other| (other, zone)));
        }
    }
    zones.into_iter().flatten().collect()
}

/// What a cell costs in a group that it is not barred from, given the cell's zone.
type Fee = fn(Cell, usize, usize, &mut Random) -> u32;

/// Minimizes the fees, where each zone is capped 10% above its size, and a cell is barred from a fifth of the other zones. Gives
/// the value, the bound, and what the zones themselves cost.
fn with_bars(seed: u64, fee: Fee) -> (u64, u64, u64) {
    let random = &mut Random::new(seed);
    let zones = grown_zones(random);
    let floor = ones(ZONED_SIDE, ZONED_SIDE);
    let mut costs = Vec::new();
    for ((cell, &zone), group) in
        floor.cells().zip(&zones).collect_vec().into_iter().cartesian_product(0..ZONES)
    {
        costs.push(if group != zone && random.one_in(5) { BARRED } else { fee(cell, zone, group, random) });
    }
    let planted = zones.iter().enumerate().map(|(cell, zone)| u64::from(costs[cell * ZONES + zone])).sum();
    let sizes = zones.iter().counts();
    let best = Search::new(&floor, ZONES)
        .sizes(Balance::ranges((0..ZONES).map(|zone| 0..=sizes[&zone] as u64 * 11 / 10)))
        .sums(Balance::any())
        .costs(move |cell, group| costs[(cell.row * ZONED_SIDE + cell.col) * ZONES + group])
        .work_limit(WORK)
        .minimize(Objective::Cost)
        .unwrap();
    (best.value().unwrap(), best.bound().unwrap(), planted)
}

#[test]
fn barred_places_go_to_their_cheapest_groups() {
    for seed in 0..3 {
        assert_eq!(with_bars(seed, |_, zone, group, _| 10 * u32::from(zone != group)), (0, 0, 0));
        assert_eq!(with_bars(seed, |_, _, _, _| 0), (0, 0, 0));
    }
}

#[test]
fn no_bar_is_paid_where_the_cheapest_groups_are_in_shreds() {
    let by_distance: Fee = |cell, _, group, _| steps(cell, (5 * group + 3, 17 * group % ZONED_SIDE));
    let misleading: Fee = |_, zone, group, _| if (zone + 1) % ZONES == group { 0 } else { 10 };
    let widely_spread: Fee = |_, zone, group, random| {
        if zone == group { random.up_to(9) as u32 } else { 10_u32.pow(random.up_to(5) as u32) }
    };
    for (seed, fee) in (0..).zip([by_distance, misleading, widely_spread]) {
        let (value, bound, planted) = with_bars(seed, fee);
        assert!(planted / 2 <= bound && bound <= planted, "seed {seed}: {bound}, {planted}");
        assert!(value <= planted * 11 / 10, "seed {seed}: {value}, {planted}");
    }
}

#[test]
fn new_groups_get_compact_territories() {
    let floor = ones(24, 48);
    let blocks = floor.cells().map(|cell| Some(cell.row / 12 * 4 + cell.col / 12));
    let old = Partition::from_labels(&floor, blocks).unwrap();
    let search =
        ruled(&floor, 10, "equal+-5%", "any").border_costs(|_, _| 3).start_from(&old).work_limit(WORK);
    for search in [search.clone(), search.compact(true).threads(2)] {
        let best = search.minimize(Objective::MovesAndBorder).unwrap();
        let (value, bound) = best.value().zip(best.bound()).unwrap();
        let new = best.into_partition().unwrap();
        let moves = new.labels().zip(old.labels()).filter(|(new, old)| new != old).count() as u64;
        assert_eq!(value, moves + new.border_cost());
        // The fewest moves and the shortest border each come to about 800.
        assert!(600 <= bound && value <= 750, "{value}, {bound}");
    }
}
