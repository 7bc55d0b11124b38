//! What holds under every mix of rules, pins, diagonals and holes.

use equipart::connectivity::components;
use equipart::{Adjacency, Balance, Grid, Partition};
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::generate::{island_case, mixed_case, one_size_case, planted_mix};
use crate::common::oracle::{Case, Rule};
use crate::common::{grid_of, listed, search_of};
use crate::invariance::every_way_of_asking_agrees;
use crate::seeded;

fn mixed() -> impl Strategy<Value = Case> {
    let seeds = any::<u64>;
    prop_oneof![
        2 => seeds().prop_map(mixed_case),
        1 => seeds().prop_map(one_size_case),
        1 => seeds().prop_map(island_case),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Several engines and bounds take only groups of one size, or islands, which `tests/properties.rs` seldom has
    /// together with pins and loose sums.
    #[test]
    fn groups_of_one_size_and_islands_agree_with_the_oracle(
        case in prop_oneof![any::<u64>().prop_map(one_size_case), any::<u64>().prop_map(island_case)],
        seed: u64,
        compact in prop::bool::weighted(0.05),
        bytes in select(&[0, 4096, 1 << 30]),
    ) {
        every_way_of_asking_agrees(&case, &search_of(&case).seed(seed).memory_limit(bytes).compact(compact))?;
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_wider_tolerance_never_loses_a_partition(case in mixed(), on_sums: bool, step in 1..40_u32) {
        let rule = if on_sums { &case.sums } else { &case.sizes };
        let target = match rule {
            Rule::Shares(shares) => Balance::shares(shares),
            Rule::Each(amounts, _) => Balance::each(amounts),
            _ => Balance::equal(),
        };
        let under = |rule| listed(&if on_sums { search_of(&case).sums(rule) } else { search_of(&case).sizes(rule) });
        let target = || target.clone();
        let by_distance = [target(), target().rounded(), target().within(1), target().within(1 + u64::from(step))];
        prop_assert!(by_distance.map(under).windows(2).all(|pair| pair[0].is_subset(&pair[1])));
        let by_percent = [0.0, 0.7, 2.5].map(|factor| target().within_percent(factor * f64::from(step)));
        prop_assert!(by_percent.map(under).windows(2).all(|pair| pair[0].is_subset(&pair[1])));
    }

    #[test]
    fn the_largest_piece_is_the_first_largest_component(holes: [[bool; 7]; 5], diagonal: bool) {
        let adjacency = if diagonal { Adjacency::Eight } else { Adjacency::Four };
        let grid = Grid::from_fn(5, 7, |cell| (!holes[cell.row][cell.col]).then_some(cell.col as u32))?;
        let piece = components(grid.cells(), adjacency).into_iter().rev().max_by_key(Vec::len).unwrap_or_default();
        let expected = Grid::from_fn(5, 7, |cell| grid.get(cell).filter(|_| piece.contains(&cell)))?;
        prop_assert_eq!(grid.largest_piece(adjacency), expected);
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_planted_mix_is_found(seed: u64, (rows, cols, k) in select(&[(5, 5, 5), (4, 6, 3), (6, 6, 9), (9, 8, 24)])) {
        let (case, labels) = planted_mix(seed, rows, cols, k);
        let search = search_of(&case);
        prop_assert!(search.verify(&Partition::from_labels(&grid_of(&case), labels)?).is_ok());
        prop_assert!(search.find()?.into_partition().is_some());
    }
}
