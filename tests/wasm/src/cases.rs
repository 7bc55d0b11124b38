//! The searches that are compared. They are chosen so that different engines do the work.

use std::fmt::Write;
use std::ops::ControlFlow;

use equipart::{
    Adjacency, Balance, Cell, Error, Grid, Objective, Outcome, Partition, Search, Weighting, Wrap, grouping,
};

/// Runs an operation, and writes out all of its result.
type Ask = fn(&Search) -> Result<String, Error>;

pub struct Case {
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    pub name: &'static str,
    pub search: Search,
    pub ask: Ask,
    /// With a limit, the case compares what is reached within it. Without one, it also compares the work.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    pub work_limit: Option<u64>,
}

fn to_the_end(name: &'static str, search: Search, ask: Ask) -> Case {
    Case { name, search, ask, work_limit: None }
}

fn within(limit: u64, name: &'static str, search: Search, ask: Ask) -> Case {
    Case { name, search: search.work_limit(limit), ask, work_limit: Some(limit) }
}

pub fn cases() -> Vec<Case> {
    [finding(), refuting(), improving(), counting(), listing()].into_iter().flatten().collect()
}

fn finding() -> Vec<Case> {
    let layered = by_size(&ones(14, 14), 4).layer(&noise(14, 14, 9), Balance::equal().within(2));
    let pins = [((0, 0), 0), ((0, 1), 1), ((0, 2), 2), ((20, 9), 3), ((29, 29), 4), ((10, 25), 4)];
    let hexagons = rounded(&noise(16, 20, 9), 5).adjacency(Adjacency::HexOddRows).wrap(Wrap::Horizontal);
    let comb = Grid::from_fn(9, 21, |cell| (cell.row == 0 || cell.col % 2 == 0).then_some(1)).unwrap();
    vec![
        to_the_end("small groups", Search::new(&planted(12, 12, (2, 3), 9), 24), find),
        to_the_end("groups of nine", Search::new(&planted(9, 9, (3, 3), 99), 9), find),
        to_the_end("many groups", rounded(&noise(36, 36, 9), 36), find),
        // A border of over 256 cells, times 24 random bits, passes 32 bits.
        to_the_end("long borders", rounded(&noise(200, 200, 999), 3), find),
        to_the_end("small groups of any sum", rounded(&noise(14, 14, 3), 28), find),
        to_the_end("widely spread values", Search::new(&planted(10, 10, (5, 5), 5000), 4), find),
        to_the_end("a town", by_sum(&coast(50), 12).seed(3), find),
        to_the_end("natural shapes", Search::new(&ones(30, 30), 9).seed(u64::MAX), picture),
        to_the_end("dominoes", Search::new(&ones(12, 12), 72).pin((0, 0), 0), find),
        to_the_end("a tree", Search::new(&comb, 3).sizes(Balance::at_least(25)).sums(Balance::any()), find),
        to_the_end("hexagons", hexagons, find),
        to_the_end("pins", rounded(&noise(30, 30, 3), 5).pins(pins), find),
        to_the_end("a layer and sets", layered.together([(0, 0), (3, 5)]).apart([(7, 7), (7, 8)]), find),
        to_the_end(
            "merged cells",
            (0..60).fold(by_sum(&noise(12, 10, 9), 3), |search, pair| {
                search.together([0, 1].map(|half| (pair / 5, pair % 5 * 2 + half)))
            }),
            find,
        ),
        // A call of the user's closure may report progress in the middle of a slice, so the reports don't show this case's work.
        Case {
            work_limit: Some(100_000_000),
            ..to_the_end(
                "a rule of one's own",
                Search::new(&ones(9, 9), 18)
                    .sizes(Balance::between(3..=5))
                    .sums(Balance::any())
                    .allow(|group| group[0].col != group[group.len() - 1].col),
                find,
            )
        },
        to_the_end("a repair", by_sum(&coast(30), 6).start_from(&bands(30, 6)), find),
        to_the_end("little memory", Search::new(&planted(8, 8, (2, 2), 2), 16).memory_limit(30_000), find),
    ]
}

fn refuting() -> Vec<Case> {
    let slope = Grid::from_fn(10, 19, |cell| Some(cell.col as u32)).unwrap();
    let misfit = Grid::from_fn(15, 15, |cell| {
        Some(if cell == Cell::new(7, 7) { 19_000 } else { 3000 + value(cell, 1900) })
    })
    .unwrap();
    let few_values: Grid =
        "99590955/90999005/55599095/00909050/00550050/05990590/09059909/55955000".parse().unwrap();
    let counting = Grid::from_fn(10, 10, |cell| Some((10 * cell.row + cell.col + 1) as u32)).unwrap();
    let rooms = Grid::from_fn(61, 40, |cell| (cell.row != 16 || cell.col == 3).then_some(1)).unwrap();
    vec![
        to_the_end("a misfit", by_sum(&misfit, 45).sums(Balance::between(19_500..=20_500)), find),
        to_the_end("a slope", Search::new(&slope, 19), find),
        to_the_end("values that can't be dealt out", Search::new(&few_values, 4), find),
        to_the_end("a beam", Search::new(&counting, 5), find),
        to_the_end("a door", by_size(&rooms, 3).pins([((0, 0), 0), ((0, 9), 1), ((0, 19), 2)]), find),
    ]
}

fn improving() -> Vec<Case> {
    let town = by_sum(&coast(40), 9).compact(true);
    let hexagons = by_size(&coast(24), 7).adjacency(Adjacency::HexOddRows).compact(true);
    let moved = by_size(&coast(30), 6).start_from(&bands(30, 6));
    vec![
        within(4_000_000, "compact, stopped early", town.clone(), find),
        within(25_000_000, "compact", town, find),
        within(15_000_000, "compact hexagons", hexagons, find),
        within(
            30_000_000,
            "compact by edges",
            by_sum(&coast(40), 6).border_costs(|cell, _| value(cell, 50)).compact(true),
            find,
        ),
        within(15_000_000, "border", by_size(&ones(7, 9), 5), |search| best(search, Objective::Border)),
        within(15_000_000, "moves and border", moved.clone(), |search| {
            best(search, Objective::MovesAndBorder)
        }),
        within(15_000_000, "moves", moved, |search| best(search, Objective::Moves)),
        within(
            25_000_000,
            "costs",
            by_sum(&coast(24), 4)
                .costs(|cell, group| (cell.row.abs_diff(7 * group) + cell.col.abs_diff(5 * group)) as u32),
            |search| best(search, Objective::Cost),
        ),
        within(
            25_000_000,
            "imbalance",
            Search::new(&noise(14, 14, 999), 5).layer(&noise(14, 14, 9), Balance::equal()),
            |search| best(search, Objective::Imbalance),
        ),
        within(25_000_000, "sums", rounded(&noise(12, 12, 999_999), 12), |search| {
            best(search, Objective::SumDeviation)
        }),
        within(15_000_000, "sizes", by_sum(&coast(20), 8).sizes(Balance::equal()), |search| {
            best(search, Objective::SizeDeviation)
        }),
    ]
}

fn counting() -> Vec<Case> {
    let blank = Search::new(&ones(6, 6), 6);
    let digits = Search::new(&planted(8, 8, (2, 2), 2), 16);
    vec![
        to_the_end("a count by frontiers", blank.clone(), count),
        to_the_end("a count by regions", digits.clone(), count),
        to_the_end("a count beyond 128 bits", Search::new(&ones(2, 200), 200), count),
        to_the_end("a chain by trees", by_sum(&coast(20), 5), |search| {
            chain(search, Weighting::SpanningTrees)
        }),
        to_the_end("a uniform chain", by_size(&ones(9, 12), 6), |search| chain(search, Weighting::Uniform)),
        to_the_end("exact draws by trees", Search::new(&ones(5, 5), 5), |search| {
            chain(search, Weighting::SpanningTrees)
        }),
        to_the_end(
            "a weighted chain on a long map",
            Search::new(&ones(3, 400), 2).border_costs(|one, _| 1 + one.col as u32 % 7),
            |search| chain(search, Weighting::WeightedTrees),
        ),
        to_the_end("samples by frontiers", blank.clone().seed(7), samples),
        to_the_end("samples by regions", digits.seed(7), samples),
        to_the_end("frontiers out of memory", blank.memory_limit(300_000), count),
        to_the_end(
            "regions out of memory",
            by_size(&ones(6, 6), 9).apart([(0, 0), (0, 2)]).memory_limit(200_000),
            samples,
        ),
    ]
}

fn listing() -> Vec<Case> {
    vec![
        within(3_000_000, "a listing", Search::new(&ones(6, 6), 6), listed),
        within(
            10_000_000,
            "a listing in little memory",
            Search::new(&ones(6, 6), 9).memory_limit(40_000),
            listed,
        ),
        within(25_000_000, "a listing of covers", Search::new(&planted(12, 12, (2, 2), 2), 36), listed),
        within(25_000_000, "a listing of large groups", rounded(&noise(14, 14, 9), 4), listed),
        within(0, "groupings", Search::new(&ones(1, 1), 1), |_| {
            let items: Vec<u32> = (0..90).collect();
            let free = grouping::by_count(&items, 7)?;
            let fixed = grouping::by_sizes(&items, &[50, 20, 20])?;
            Ok(format!("{:?}", [free, fixed].map(|all| (all.total(), all.random(5), all.at(1 << 100)))))
        }),
    ]
}

fn labels(partition: &Partition) -> String {
    partition.labels().flatten().map(|group| format!("{group} ")).collect()
}

fn outcome(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Found(partition) => labels(partition),
        Outcome::Impossible(reason) => reason.to_string(),
    }
}

fn find(search: &Search) -> Result<String, Error> {
    Ok(outcome(&search.find()?))
}

fn picture(search: &Search) -> Result<String, Error> {
    Ok(search.find()?.into_partition().unwrap().to_svg())
}

fn best(search: &Search, objective: Objective) -> Result<String, Error> {
    let best = search.minimize(objective)?;
    Ok(format!("{:?} {}", (best.value().unwrap(), best.bound(), best.stop()), outcome(best.outcome())))
}

fn count(search: &Search) -> Result<String, Error> {
    Ok(search.count()?.to_string())
}

fn samples(search: &Search) -> Result<String, Error> {
    Ok(search.sampler()?.take(20).map(|sample| labels(&sample)).collect())
}

/// How many results come before the limit, and some of them.
fn listed(search: &Search) -> Result<String, Error> {
    let mut count = 0_u32;
    let mut some = String::new();
    let end = search.for_each(|partition| {
        count += 1;
        if count.is_power_of_two() {
            write!(some, "{}", labels(partition)).unwrap();
        }
        ControlFlow::Continue(())
    });
    assert!(count > 1 && end.is_err(), "the limit must fall within the listing: {count}, {end:?}");
    Ok(format!("{count} {some}"))
}

fn by_size(grid: &Grid, k: usize) -> Search {
    Search::new(grid, k).sizes(Balance::equal().rounded()).sums(Balance::any())
}

fn by_sum(grid: &Grid, k: usize) -> Search {
    Search::new(grid, k).sizes(Balance::any()).sums(Balance::equal().within_percent(1.0))
}

fn rounded(grid: &Grid, k: usize) -> Search {
    by_size(grid, k).sums(Balance::equal().rounded())
}

fn ones(rows: usize, cols: usize) -> Grid {
    Grid::filled(rows, cols, 1).unwrap()
}

/// A value from 0 to `most` that looks random.
fn value(cell: Cell, most: u32) -> u32 {
    let bits = ((cell.row as u64) << 20 | cell.col as u64 | 1 << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32 % (most + 1)
}

fn noise(rows: usize, cols: usize, most: u32) -> Grid {
    Grid::from_fn(rows, cols, |cell| Some(value(cell, most))).unwrap()
}

/// Noise in blocks of equal sum. Each cell is a difference, and the differences in a block cancel.
fn planted(rows: usize, cols: usize, block: (usize, usize), most: u32) -> Grid {
    let place = |cell: Cell| cell.row % block.0 * block.1 + cell.col % block.1;
    let next = |cell: Cell| {
        let place = (place(cell) + 1) % (block.0 * block.1);
        Cell::new(
            cell.row / block.0 * block.0 + place / block.1,
            cell.col / block.1 * block.1 + place % block.1,
        )
    };
    Grid::from_fn(rows, cols, |cell| Some(most + value(cell, most) - value(next(cell), most))).unwrap()
}

/// A square of noise with a corner cut off, and scattered holes.
fn coast(side: usize) -> Grid {
    let is_land = |cell: Cell| cell.row + cell.col > side / 3 && (cell.row % 5 != 2 || cell.col % 7 != 3);
    Grid::from_fn(side, side, |cell| is_land(cell).then(|| value(cell, 99))).unwrap()
}

fn bands(side: usize, k: usize) -> Partition {
    Partition::from_labels(&ones(side, side), (0..side * side).map(|place| Some(place * k / (side * side))))
        .unwrap()
}

fn chain(search: &Search, weighting: Weighting) -> Result<String, Error> {
    let last = search.chain(weighting)?.nth(10).transpose()?;
    Ok(last.map(|partition| partition.to_string()).unwrap_or_default())
}
