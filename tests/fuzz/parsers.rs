//! The `FromStr` parsers, on text that follows their grammar and is then damaged.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use equipart::tictactoe::{self, Board, Rules};
use equipart::{Balance, Count, Error, Grid, Partition, Search};

use crate::common::generate::Random;
use crate::common::ones;
use crate::mutate::{check_error, lines, mutated_text};
use crate::runner::fuzz;

const CASES: u64 = 3000;

/// Text must be refused at a place in it, or give a value that prints and parses back.
fn fuzz_parser<T>(write: fn(&mut Random) -> String, exercise: fn(&T))
where
    T: FromStr<Err = Error> + Display + Debug + PartialEq,
{
    let generate = |random: &mut Random| {
        let text = write(random);
        mutated_text(random, text)
    };
    fuzz(CASES, generate, |text| {
        let parsed = text.parse::<T>();
        match &parsed {
            Ok(value) => {
                assert_eq!(value.to_string().parse(), parsed);
                exercise(value);
            }
            Err(error) => check_error(error, &lines(text)),
        }
        parsed.is_ok()
    });
}

fn table(random: &mut Random, gaps: &[&str], entry: impl Fn(&mut Random) -> String) -> String {
    let cols = random.pick(&[1, 2, 3, 3, 4, 9]);
    let gap = random.pick(gaps);
    let end = random.pick(&["\n", "\r\n", "\r", "/", "\n\n", " / ", ",\n"]);
    let rows = (0..=random.below(4)).map(|_| (0..cols).map(|_| entry(random)).collect::<Vec<_>>().join(gap));
    rows.collect::<Vec<_>>().join(end)
}

fn number(random: &mut Random, most: u64) -> String {
    let top = random.pick(&[2, 9, 9, 9, 1000, most - 1]);
    if random.one_in(20) { most } else { random.up_to(top) }.to_string()
}

const GAPS: &[&str] = &["", " ", "\t", ",", ", ", ";"];

#[test]
fn grids() {
    let write = |random: &mut Random| {
        table(random, GAPS, |random| match random.below(8) {
            0 => "#".to_owned(),
            1 => ".".to_owned(),
            _ => number(random, u32::MAX.into()),
        })
    };
    fuzz_parser::<Grid>(write, |grid| {
        assert_eq!(grid.total(), grid.cells().filter_map(|cell| grid.get(cell)).map(u64::from).sum::<u64>());
    });
}

#[test]
fn partitions() {
    let write = |random: &mut Random| {
        let k = 1 + random.below(4);
        table(random, GAPS, |random| match random.below(8) {
            0 => "#".to_owned(),
            _ => number(random, u32::MAX.into()) + random.pick(&["a", "b", "c", "d"][..k]),
        })
    };
    fuzz_parser::<Partition>(write, |partition| {
        let grid = partition.grid();
        let k = partition.groups().len();
        assert_eq!(partition.groups().map(|group| group.sum()).sum::<u64>(), grid.total());
        let picture = partition.to_svg();
        assert!(picture.starts_with("<svg ") && picture.trim_end().ends_with("</svg>"));
        assert!(!picture.contains("NaN") && !picture.contains("inf"), "{picture}");
        assert_eq!(
            picture.matches("<g ").count() + picture.matches("<g>").count(),
            picture.matches("</g>").count()
        );
        if let Err(violations) = Search::new(grid, k).verify(partition) {
            assert!(!violations.to_string().is_empty());
        }
    });
}

#[test]
fn balances() {
    let write = |random: &mut Random| {
        let [a, b, c] = [(); 3].map(|()| number(random, u64::MAX));
        let mark = random.pick(&[':', ',']);
        let gap = random.pick(&["", "", " "]);
        let target = match random.below(6) {
            0 => "any".to_owned(),
            1 => format!("{a}{gap}..={b}"),
            2 => format!("{a}{mark}"),
            3 => format!("{a}{mark}{gap}{b}"),
            _ => "equal".to_owned(),
        };
        match random.below(6) {
            0 => format!("{target}{gap}~"),
            1 => format!("{target}{gap}+-{c}"),
            2 => format!("{target}±{gap}{c}.{a}%"),
            3 => format!("{target}+-{c}e{}{gap}%", random.below(700) as i32 - 350),
            _ => target,
        }
    };
    fuzz_parser::<Balance>(write, |rule| {
        // On a grid of ones, a rule means the same for sizes and for sums.
        let search = || Search::new(&ones(1, 4), 2).sizes(Balance::any()).sums(Balance::any());
        assert_eq!(search().sizes(rule.clone()).count().ok(), search().sums(rule.clone()).count().ok());
    });
}

#[test]
fn counts() {
    let write = |random: &mut Random| (0..=random.below(5)).map(|_| number(random, u64::MAX)).collect();
    fuzz_parser::<Count>(write, |count| assert_eq!(count.to_u128(), count.to_string().parse().ok()));
}

fn mark(random: &mut Random) -> String {
    random.pick(&["O", "O", "o", "X", "X", "x", ".", "-", "_"]).to_owned()
}

#[test]
fn boards() {
    fuzz_parser::<Board>(
        |random| table(random, &[""], mark),
        |board| {
            let marks = board.to_string().matches(['O', 'X']).count();
            for length in [0, 1, 2, 3, usize::MAX] {
                match Rules::new().in_a_row(length).check(board) {
                    Ok(position) => assert_eq!(position.moves().len(), marks),
                    Err(illegal) => assert!(!illegal.to_string().is_empty()),
                }
            }
        },
    );
}

#[test]
fn three_by_three_boards() {
    let generate = |random: &mut Random| -> Vec<String> {
        let text = [(); 3].map(|()| [(); 3].map(|()| mark(random)).concat()).join("\n");
        mutated_text(random, text).split('\n').map(str::to_owned).collect()
    };
    fuzz(CASES, generate, |rows| {
        let verdict = tictactoe::is_valid(rows);
        match &verdict {
            Ok(is_valid) => {
                let board: Board = rows.join("/").parse().unwrap();
                assert_eq!((board.rows(), board.cols()), (3, 3));
                assert_eq!(*is_valid, Rules::new().check(&board).is_ok());
            }
            // A missing row is reported where it would start.
            Err(error) => check_error(error, &[&rows[..], &[String::new()]].concat()),
        }
        verdict.is_ok()
    });
}
