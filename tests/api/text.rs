//! The text formats. People store this text, so the samples here must never change.

use equipart::{Grid, Partition};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;

use crate::common::{EXAMPLE_ANSWER, grid, ones};
use crate::seeded;

fn any_grid() -> impl Strategy<Value = Grid> {
    let value = prop_oneof![0..10_u32, 0..1000_u32, any::<u32>()];
    (1..8_usize, 1..8_usize, vec(weighted(0.8, value), 49)).prop_map(|(rows, cols, values)| {
        Grid::from_fn(rows, cols, |cell| values[cell.row * cols + cell.col]).unwrap()
    })
}

#[test]
fn every_spelling_gives_the_same_grid() {
    let expected = Grid::from_fn(2, 2, |cell| [[Some(1), Some(0)], [None, Some(4)]][cell.row][cell.col]);
    let spellings = [
        "10#4",
        "1.#4\n",
        "10/#4",
        "1 0\n# 4",
        "1\t.\r\n#\t4\r\n",
        "1,0/#,4",
        "1; 0;\n#; 4;",
        "\u{feff}  1  0 \n\n  #  4 \n",
    ];
    for text in spellings {
        assert_eq!(text.parse(), expected, "{text:?}");
    }
}

#[test]
fn one_separator_makes_every_run_of_digits_a_value() {
    assert_eq!("12,/34".parse(), Grid::from_rows([[12], [34]]));
    assert_eq!("12/34".parse(), Grid::from_rows([[1, 2], [3, 4]]));
}

#[test]
fn stored_grids_print_as_they_were_read() {
    for text in ["7,", "#,", "1234,", "12,\n #,\n 3,", "1 2 3 4", "10  #\n 0 40", "4294967295          0"] {
        assert_eq!(grid(text).to_string(), text);
    }
}

#[test]
fn stored_partitions_print_as_they_were_read() {
    for text in [EXAMPLE_ANSWER, "7a", "#", "12a\n 3b", "1b 1b 1a 1a", "10a   #\n 0b 40a"] {
        assert_eq!(text.parse::<Partition>().unwrap().to_string(), text);
    }
}

#[test]
fn a_square_partition_needs_no_spaces() {
    assert_eq!("1a5a6b7c9a0b8c0c9b".parse::<Partition>().unwrap().to_string(), EXAMPLE_ANSWER);
}

#[test]
fn letters_go_on_past_z() {
    let partition = Partition::from_labels(&ones(1, 703), 0..703).unwrap();
    let text = partition.to_string();
    let words: Vec<&str> = text.split_whitespace().collect();
    assert_eq!(
        [25, 26, 27, 52, 701, 702].map(|group| words[group]),
        ["1z", "1aa", "1ab", "1ba", "1zz", "1aaa"]
    );
    assert_eq!(text.parse(), Ok(partition));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_grid_parses_back(grid in any_grid()) {
        prop_assert_eq!(grid.to_string().parse(), Ok(grid));
    }

    #[test]
    fn a_partition_parses_back(grid in any_grid(), wishes in vec(0..40_usize, 49)) {
        let places = (0..grid.rows() * grid.cols()).map(|index| (index / grid.cols(), index % grid.cols()));
        let wishes: Vec<Option<usize>> = places.zip(wishes).map(|(cell, wish)| grid.get(cell).and(Some(wish))).collect();
        // Ranks close the gaps between the numbers.
        let rank = |wish: usize| (0..wish).filter(|&lower| wishes.contains(&Some(lower))).count();
        let partition = Partition::from_labels(&grid, wishes.iter().map(|wish| wish.map(rank)))?;
        prop_assert_eq!(partition.to_string().parse(), Ok(partition));
    }
}
