//! Forms that people have stored, which every later release must read. See `tests/data/stored`.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use equipart::tictactoe::{Board, Player};
use equipart::{Balance, Count, Error, Grid, Partition, grouping};

// No value below comes from a parser, so a text that changes its meaning is caught.

fn with_holes<const COLS: usize>(rows: &[[Option<u32>; COLS]]) -> Grid {
    Grid::from_fn(rows.len(), COLS, |cell| rows[cell.row][cell.col]).unwrap()
}

fn grids() -> Vec<Grid> {
    vec![
        Grid::from_rows([[1, 5, 6], [7, 9, 0]]).unwrap(),
        with_holes(&[[Some(0), None], [Some(u32::MAX), Some(12)]]),
        Grid::from_rows([[12], [34]]).unwrap(),
        Grid::from_rows([[7]]).unwrap(),
        Grid::from_rows([[1, 2, 3, 4]]).unwrap(),
        with_holes(&[[None]]),
    ]
}

fn partitions() -> Vec<Partition> {
    let holed = with_holes(&[[Some(10), None], [Some(3), Some(4)]]);
    let built = [
        Partition::from_labels(&grids()[0], [0, 0, 1, 2, 0, 1]),
        Partition::from_labels(&holed, [Some(1), None, Some(0), Some(1)]),
        Partition::from_labels(&Grid::filled(1, 1, 7).unwrap(), [0]),
        Partition::from_labels(&Grid::filled(4, 1, 1).unwrap(), [0, 0, 1, 1]),
        Partition::from_labels(&Grid::filled(1, 28, 0).unwrap(), 0..28),
    ];
    built.map(Result::unwrap).into()
}

fn balances() -> Vec<Balance> {
    vec![
        Balance::equal(),
        Balance::any(),
        Balance::shares([7, 2, 1]),
        Balance::each([10, 6, 4]),
        Balance::shares([10]),
        Balance::each([10]),
        Balance::between(4..=6),
        Balance::between(0..=u64::MAX),
        Balance::equal().rounded(),
        Balance::shares([7, 2, 1]).rounded(),
        Balance::each([10, 6, 4]).within(2),
        Balance::equal().within_percent(0.3),
        Balance::each([10]).within_percent(2.0),
    ]
}

/// Only text can leave an end of one of several ranges open. Its meaning is checked against closed ends.
fn ranges() -> Vec<Balance> {
    let open: Balance = "..=6,2..,4..=5".parse().unwrap();
    assert_eq!(open, Balance::ranges([0..=6, 2..=u64::MAX, 4..=5]));
    vec![
        Balance::at_least(13),
        Balance::at_most(6),
        Balance::ranges([0..=6, 2..=3]),
        Balance::ranges([1..=2]),
        open,
    ]
}

fn combined_tolerances() -> Vec<Balance> {
    vec![
        Balance::equal().within_percent(1.0).rounded(),
        Balance::shares([7, 2, 1]).within(2).rounded(),
        Balance::each([10, 6, 4]).within(2).within_percent(0.5),
        Balance::each([10]).rounded().within_percent(2.5).within(3),
    ]
}

fn boards() -> Vec<Board> {
    let marks = [Some(Player::O), None, Some(Player::X), None];
    let built = [
        Board::from_fn(2, 3, |cell| marks[(3 * cell.row + cell.col) % 4]),
        Board::from_fn(1, 9, |cell| marks[cell.col % 4]),
        Board::from_fn(1, 1, |_| None),
    ];
    built.map(Result::unwrap).into()
}

fn counts() -> Vec<Count> {
    let forty_factorial = grouping::by_sizes(&[(); 40], &[1; 40]).unwrap().total();
    vec![Count::from(0), Count::from(1260), forty_factorial]
}

fn check_texts<T: FromStr<Err = Error> + Display + Debug + PartialEq>(file: &str, values: &[T]) {
    // Git may check the files out with Windows line endings.
    let file = file.replace('\r', "");
    let texts: Vec<&str> = file.trim_end().split("\n\n").collect();
    assert_eq!(texts.iter().map(|text| text.parse().unwrap()).collect::<Vec<T>>(), values);
    assert_eq!(values.iter().map(T::to_string).collect::<Vec<_>>(), texts);
}

#[test]
fn stored_texts_are_read_and_written() {
    check_texts(include_str!("../data/stored/0.1/grid.txt"), &grids());
    check_texts(include_str!("../data/stored/0.1/partition.txt"), &partitions());
    check_texts(include_str!("../data/stored/0.1/balance.txt"), &balances());
    check_texts(include_str!("../data/stored/0.2/balance.txt"), &ranges());
    check_texts(include_str!("../data/stored/0.4/balance.txt"), &combined_tolerances());
    check_texts(include_str!("../data/stored/0.1/board.txt"), &boards());
    check_texts(include_str!("../data/stored/0.1/count.txt"), &counts());
}

#[cfg(feature = "serde")]
mod with_serde {
    use equipart::grid::Reader;
    use equipart::{Adjacency, Graph, Search, Wrap};
    use serde::Serialize;
    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    use super::*;

    fn check_formats<T: Serialize + DeserializeOwned + Debug + PartialEq>(file: &str, values: &[T]) {
        assert_eq!(serde_json::from_str::<Vec<T>>(file).unwrap(), values);
        assert_eq!(serde_json::to_value(values).unwrap(), file.parse::<Value>().unwrap());

        // A binary format holds the same strings, so the samples pin it too.
        let bytes = cbor(&file.parse::<Value>().unwrap());
        assert_eq!(ciborium::from_reader::<Vec<T>, _>(&bytes[..]).unwrap(), values);
        assert_eq!(
            ciborium::from_reader::<Value, _>(&cbor(&values)[..]).unwrap(),
            file.parse::<Value>().unwrap()
        );
    }

    fn cbor(value: &impl Serialize) -> Vec<u8> {
        let mut bytes = Vec::new();
        ciborium::into_writer(value, &mut bytes).unwrap();
        bytes
    }

    #[track_caller]
    fn check_refused<T: DeserializeOwned + Debug>(stored: impl Serialize, why: &str) {
        let message = serde_json::from_value::<T>(json!(stored)).unwrap_err().to_string();
        assert!(message.contains(why), "{message}");
        ciborium::from_reader::<T, _>(&cbor(&stored)[..]).unwrap_err();
    }

    #[test]
    fn stored_json_is_read_and_written() {
        check_formats(include_str!("../data/stored/0.1/grid.json"), &grids());
        check_formats(include_str!("../data/stored/0.1/partition.json"), &partitions());
        check_formats(include_str!("../data/stored/0.1/balance.json"), &balances());
        check_formats(include_str!("../data/stored/0.2/balance.json"), &ranges());
        check_formats(include_str!("../data/stored/0.4/balance.json"), &combined_tolerances());
        check_formats(include_str!("../data/stored/0.1/board.json"), &boards());
        check_formats(include_str!("../data/stored/0.1/count.json"), &counts());
    }

    /// Equality passes over what these keep, but writing them again shows it.
    #[test]
    fn stored_maps_are_read_and_written() {
        let header = "ncols 2\nnrows 2\nxllcorner 500\nyllcorner 700.5\ncellsize 30\n";
        let read = |text: &str| Reader::new().decimals(2).read(text.as_bytes()).unwrap();
        let grids = [read(&format!("{header}1.25 1.25\n2 0.5")), read("0.3301 1")];
        let hexagons = Adjacency::HexOddRows;
        let pins = [((0, 0), 0), ((0, 1), 1), ((1, 0), 0), ((1, 1), 1)];
        let searches = [
            Search::new(&grids[0], 2).sums(Balance::any()).adjacency(hexagons).wrap(Wrap::Both).pins(pins),
            Search::new(&Grid::filled(1, 4, 1).unwrap(), 2)
                .links([((0, 3), (0, 0))])
                .walls([((0, 0), (0, 1))]),
            Search::new(&Grid::filled(1, 3, 1).unwrap(), 3).border_costs(|one, _| 1 + 6 * one.col as u32),
        ];
        let partitions = searches.map(|search| search.find().unwrap().into_partition().unwrap());
        check_whole(include_str!("../data/stored/0.3/grid.json"), &grids);
        check_whole(include_str!("../data/stored/0.3/partition.json"), &partitions);
    }

    #[test]
    fn stored_graphs_are_read_and_written() {
        let plain = Graph::from_edges([4, 0, 4], [(1, 0), (1, 2)]).unwrap();
        let named = Graph::from_weighted_edges([1, 1, 2], [(0, 1, u32::MAX)]).unwrap().with_names([
            "007",
            "Öl, East",
            "c",
        ]);
        let named = named.unwrap().with_positions([[0.5, -1.0], [2.0, 0.0], [3.0, 0.0]]).unwrap();
        let linked = Search::on_graph(&named, 3)
            .sizes(Balance::any())
            .sums(Balance::any())
            .links([(2, 1)])
            .walls([(0, 1)]);
        let partitions = [
            Partition::from_node_labels(&plain, [1, 0, 0]).unwrap(),
            linked.find().unwrap().into_partition().unwrap(),
        ];
        check_whole(include_str!("../data/stored/0.3/graph.json"), &[plain, named]);
        check_whole(include_str!("../data/stored/0.3/graph-partition.json"), &partitions);

        let mut stored = json!(partitions[1]);
        assert_eq!(serde_json::from_value::<Partition<Graph>>(stored.clone()).unwrap().border_cost(), 1);
        stored["links"] = json!([[1, 3]]);
        check_refused::<Partition<Graph>>(&stored, "names node 3");
        stored["graph"]["values"] = json!([]);
        check_refused::<Graph>(&stored["graph"], "at least one node");
    }

    fn check_whole<T: Serialize + DeserializeOwned + Debug + PartialEq>(file: &str, values: &[T]) {
        check_formats(file, values);
        check_formats(file, &serde_json::from_str::<Vec<T>>(file).unwrap());
    }

    #[test]
    fn a_grid_may_outgrow_the_buffer_of_a_format() {
        let grid = Grid::filled(100, 100, 12_345).unwrap();
        assert_eq!(ciborium::from_reader::<Grid, _>(&cbor(&grid)[..]).unwrap(), grid);
    }

    #[test]
    fn bad_input_is_refused() {
        check_refused::<Grid>("1 2\n3", "the first row has 2");
        check_refused::<Grid>("1 -2", "`-2`");
        check_refused::<Grid>("1 4294967296", "past the largest value");
        check_refused::<Grid>("", &Error::EmptyGrid.to_string());
        check_refused::<Grid>([[1, 2], [3, 4]], "expected a grid as a string");
        check_refused::<Partition>("1a 2c", "no cell is in group `b`");
        check_refused::<Partition>("1a 2", "its group's letters");
        check_refused::<Grid>("wrap both\n1 2", "no line of a stored map");
        check_refused::<Grid>("decimals 2\n1 x", "line 2, column 3");
        check_refused::<Partition>("link 0 0 0 2\n1a 2a", "outside the 1×2 grid");
        check_refused::<Board>("OX/O?", "`?` is not a mark");
        check_refused::<Board>((), "expected a board as a string");
        check_refused::<Count>("-1", "digits");
        check_refused::<Count>(1260, "expected a count as a string");
        check_refused::<Balance>("even", "`even`");
    }

    #[test]
    #[expect(clippy::reversed_empty_ranges, reason = "the range is meant to be refused")]
    fn a_senseless_rule_is_neither_written_nor_read() {
        let rules = [
            (Balance::equal().within_percent(f64::NAN), "percentage"),
            (Balance::equal().within_percent(f64::INFINITY), "percentage"),
            (Balance::equal().within_percent(-1.0), "percentage"),
            (Balance::each([0; 0]), "list is empty"),
            (Balance::shares([0; 0]), "list is empty"),
            (Balance::shares([0, 0]), "shares are 0"),
            (Balance::between(6..=4), "range is empty"),
            (Balance::any().rounded(), "no target"),
        ];
        for (rule, why) in rules {
            let message = serde_json::to_string(&rule).unwrap_err().to_string();
            assert!(message.contains(why), "{message}");
            serde_json::from_value::<Balance>(json!(rule.to_string())).unwrap_err();
        }
    }
}
