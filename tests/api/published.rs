//! `Search::count` against the figures in `tests/data/published-counts.txt`.

use equipart::{Adjacency, Count};

use crate::common::{ones, ruled};

const TABLE: &str = include_str!("../data/published-counts.txt");

/// The largest entries need more than the default.
const MEMORY: usize = 2 << 30;

#[derive(Debug)]
struct Entry {
    source: &'static str,
    adjacency: Adjacency,
    rows: usize,
    cols: usize,
    /// `None` for any number of groups.
    k: Option<usize>,
    sizes: &'static str,
    expected: Count,
    is_slow: bool,
}

impl Entry {
    fn count(&self) -> Count {
        let grid = ones(self.rows, self.cols);
        let count = |k| {
            let search = ruled(&grid, k, self.sizes, "any").adjacency(self.adjacency).memory_limit(MEMORY);
            search.count().unwrap_or_else(|error| panic!("{self:?}: {error}"))
        };
        if let Some(k) = self.k {
            return count(k);
        }
        let total: u128 = (1..=self.rows * self.cols).map(|k| count(k).to_u128().unwrap()).sum();
        total.to_string().parse().unwrap()
    }
}

fn entries() -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut source = "";
    for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            source = line;
            continue;
        }
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [neighbours, shape, k, ref figures @ ..] = fields[..] else { panic!("too few fields: {line}") };
        assert!(!figures.is_empty(), "no figure: {line}");
        let (rows, cols) = shape.split_once('x').expect(line);
        for figure in figures {
            let (sizes, count) = figure.split_once('=').expect(line);
            entries.push(Entry {
                source,
                adjacency: match neighbours {
                    "rook" => Adjacency::Four,
                    "queen" => Adjacency::Eight,
                    _ => panic!("neither rook nor queen: {line}"),
                },
                rows: rows.parse().expect(line),
                cols: cols.parse().expect(line),
                k: (k != "all").then(|| k.parse().expect(line)),
                sizes,
                expected: count.trim_end_matches('*').parse().expect(line),
                is_slow: count.ends_with('*'),
            });
        }
    }
    entries
}

/// Reports every mismatch at once, since their pattern points at the fault.
fn check(is_wanted: impl Fn(&Entry) -> bool) {
    let wanted: Vec<Entry> = entries().into_iter().filter(is_wanted).collect();
    assert!(!wanted.is_empty());
    let mismatch = |entry: &Entry| {
        let count = entry.count();
        (count != entry.expected).then(|| format!("{} differs: {count} for {entry:?}", entry.source))
    };
    let mismatches: Vec<String> = wanted.iter().filter_map(mismatch).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

fn is_sudoku(entry: &Entry) -> bool {
    (entry.rows, entry.cols, entry.k, entry.sizes) == (9, 9, Some(9), "equal")
}

#[test]
fn quick_counts() {
    check(|entry| !entry.is_slow);
}

#[test]
#[ignore = "takes about half a minute with --release"]
fn slow_counts() {
    check(|entry| entry.is_slow && !is_sudoku(entry));
}

#[test]
#[ignore = "takes about a minute with --release"]
fn jigsaw_sudoku_layouts() {
    check(is_sudoku);
}
