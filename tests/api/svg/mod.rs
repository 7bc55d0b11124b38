//! Pictures of partitions.

mod drawing;
mod graphs;
mod searches;

use std::collections::{HashMap, HashSet};

use equipart::{Cell, Grid, Partition};
use proptest::prelude::*;

use drawing::{between, legend, paths, texts};

/// Cells with the same key form a group, and `None` is a hole.
fn keyed(rows: usize, cols: usize, key: impl Fn(usize, usize) -> Option<usize>) -> Partition {
    let value = |Cell { row, col }| key(row, col).map(|_| ((row * 7 + col) % 100) as u32);
    let mut numbers = HashMap::new();
    let labels = (0..rows * cols).map(|index| {
        let next = numbers.len();
        key(index / cols, index % cols).map(|key| *numbers.entry(key).or_insert(next))
    });
    Partition::from_labels(&Grid::from_fn(rows, cols, value).unwrap(), labels).unwrap()
}

/// The letters that `Display` prints for each group.
fn names_of(partition: &Partition) -> Vec<String> {
    let mut names = vec![String::new(); partition.groups().len()];
    for (word, label) in partition.to_string().split_whitespace().zip(partition.labels()) {
        if let Some(group) = label {
            word.trim_start_matches(char::is_numeric).clone_into(&mut names[group]);
        }
    }
    names
}

/// Paints the picture, checks it against the partition, and returns the number of fills.
fn check_fills(partition: &Partition) -> usize {
    let svg = partition.to_svg();
    let rows = partition.grid().rows();
    let cols = partition.grid().cols();
    let mut painted = vec![vec![None; cols]; rows];
    for path in paths(&svg) {
        for (row, col) in path.cells() {
            assert_eq!(painted[row][col].replace(path.fill), None, "painted twice");
        }
    }
    let mut fill_of = HashMap::new();
    for (row, col) in itertools::iproduct!(0..rows, 0..cols) {
        let group = partition.group_of((row, col));
        let fill = painted[row][col];
        assert_eq!(group.is_some(), fill.is_some());
        assert_eq!(*fill_of.entry(group).or_insert(fill), fill);
        for near in itertools::iproduct!(row..rows.min(row + 2), col.saturating_sub(1)..cols.min(col + 2)) {
            assert_eq!(partition.group_of(near) == group, painted[near.0][near.1] == fill);
        }
    }
    fill_of.values().flatten().collect::<HashSet<_>>().len()
}

fn labellings() -> impl Strategy<Value = Partition> {
    (1..12_usize, 1..12_usize, prop_oneof![1..4_usize, 1..50_usize]).prop_flat_map(|(rows, cols, k)| {
        prop::collection::vec(prop::option::weighted(0.85, 0..k), rows * cols)
            .prop_map(move |keys| keyed(rows, cols, |row, col| keys[row * cols + col]))
    })
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn groups_that_touch_differ_in_fill(partition in labellings()) {
        check_fills(&partition);
    }

    #[test]
    fn each_path_outlines_its_group(partition in labellings()) {
        let svg = partition.to_svg();
        let names = names_of(&partition);
        let paths = paths(&svg);
        let legend = legend(&svg);
        assert_eq!((paths.len(), legend.len()), (names.len(), names.len()));
        for ((group, name), entry) in partition.groups().zip(&names).zip(legend) {
            let path = paths.iter().find(|path| path.name == Some(name)).unwrap();
            let cells: Vec<(usize, usize)> = group.cells().map(Into::into).collect();
            assert_eq!(path.cells(), cells);
            let inner_sides = cells.iter().flat_map(|&(row, col)| [(row + 1, col), (row, col + 1)]);
            let inner_sides = inner_sides.filter(|cell| cells.contains(cell)).count();
            assert_eq!(path.length(), 4 * cells.len() - 2 * inner_sides);

            let noun = if group.len() == 1 { "cell" } else { "cells" };
            let amounts = format!("{} {noun}, sum {}", group.len(), group.sum());
            assert_eq!(entry, (path.fill, name.as_str(), amounts.as_str()));
        }
    }

    #[test]
    fn values_and_names_stand_on_their_cells(partition in labellings()) {
        prop_assume!(partition.grid().total() > 0);
        let svg = partition.to_svg();
        let grid = partition.grid();
        let shown = texts(&svg, "values").into_iter().map(|(cell, text)| (cell.into(), text.parse().ok()));
        assert!(shown.eq(grid.cells().map(|cell| (cell, grid.get(cell)))));

        let mut named = texts(&svg, "names");
        let mut pieces = Vec::new();
        let names = names_of(&partition);
        for (group, name) in partition.groups().zip(&names) {
            let found = equipart::connectivity::components(group.cells(), equipart::Adjacency::Four);
            pieces.extend(found.iter().map(|piece| (piece[0].into(), name.as_str())));
        }
        named.sort_unstable();
        pieces.sort_unstable();
        assert_eq!(named, pieces);
    }
}

#[test]
fn connected_groups_need_only_the_palette() {
    assert!(check_fills(&keyed(70, 70, |row, col| Some(row * 70 + col))) <= 8);
    let bricks = keyed(60, 90, |row, col| Some(row * 90 + (col + row * row) / (1 + row % 7) % 90));
    assert!(check_fills(&bricks) <= 8);
}

#[test]
fn groups_that_all_touch_get_a_fill_each() {
    const K: usize = 70;
    let all_pairs = keyed(K, 2 * K, |row, col| Some(if col % 2 == 0 { row } else { col / 2 }));
    assert_eq!(check_fills(&all_pairs), K);
}

#[test]
fn a_million_cells_take_a_few_kilobytes() {
    let rings = keyed(1000, 1000, |row, col| Some(row.abs_diff(500).max(col.abs_diff(500)) / 51));
    let svg = rings.to_svg();
    assert!(svg.len() < 8000, "{}", svg.len());
    assert!(texts(&svg, "values").is_empty());
    // A ring's centroid is not on the ring.
    let named = texts(&svg, "names").into_iter().map(|(cell, name)| (rings.group_of(cell).unwrap(), name));
    assert!(named.eq("a b c d e f g h i j".split(' ').enumerate()));
}

#[test]
fn the_legend_has_group_numbers_and_the_files_units() {
    let grid = equipart::grid::Reader::new().decimals(2).read("0.05 12.5\n".as_bytes()).unwrap();
    let svg = Partition::from_labels(&grid, [1, 0]).unwrap().to_svg();
    assert!(legend(&svg).iter().map(|entry| entry.2).eq(["1 cell, sum 12.50", "1 cell, sum 0.05"]));
    assert!(svg.contains(">group 1:<") && svg.contains(">0.05<"));
}

#[test]
fn a_long_legend_is_cut_short_and_says_so() {
    let svg = keyed(300, 300, |row, col| Some(row * 300 + col)).to_svg();
    assert_eq!(legend(&svg).len(), 60);
    assert_eq!(legend(&svg)[27].2, "1 cell, sum 27, at row 0, column 27");
    assert!(svg.contains("Not listed: 89940 more groups, of size 1 and sum 0 to 99."));
    assert!(svg.matches('<').count() < 2000 && svg.len() < 20 * 90_000);
}

#[test]
fn thin_strips_stay_visible() {
    for (rows, cols) in [(1, 1), (1, 50_000), (50_000, 1), (3, 400)] {
        let svg = keyed(rows, cols, |_, _| Some(0)).to_svg();
        let unit: f64 = between(&svg, "scale(", ")").parse().unwrap();
        let (across, down) = between(&svg, "M0 0h", "h").split_once('v').unwrap();
        for side in [across, down] {
            assert!((19.9..1080.1).contains(&(side.parse::<f64>().unwrap() * unit)), "{rows} by {cols}");
        }
        assert_eq!(svg.contains("stretched"), cols * rows > 1);
    }
}

#[test]
fn holes_are_hatched() {
    let has_hatching = |text: &str| text.parse::<Partition>().unwrap().to_svg().contains("url(#");
    assert!(has_hatching("#") && has_hatching("1a #") && !has_hatching("1a 1b"));
}

#[test]
fn a_floor_of_zeros_shows_no_values() {
    let shows_values = |text: &str| text.parse::<Partition>().unwrap().to_svg().contains(r#"class="values""#);
    assert!(!shows_values("0a 0a / 0b 0b") && shows_values("0a 1a / 0b 1b"));
}
