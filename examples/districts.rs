//! Goes from a dual graph in networkx's JSON to four compact districts, each within 1% of the mean population.
//!
//! It prints the plan as CSV, by the precincts' names, and writes a picture to the file that is named. It then sets the plan
//! beside two ensembles of random plans, from different seeds:
//!
//! ```text
//! cargo run --release --example districts -- districts.svg > districts.csv
//! ```

use std::error::Error;
use std::time::Duration;
use std::{env, fs};

use equipart::graph::Reader;
use equipart::{Balance, Graph, Outcome, Partition, Search, Weighting};
use serde_json::json;

const ROWS: usize = 8;
const COLS: usize = 10;
const DISTRICTS: usize = 4;
const TOLERANCE_PERCENT: f64 = 1.0;

/// The plans of an ensemble, and those before them that are left out because they are still like the first.
const PLANS: usize = 1000;
const WARM_UP: usize = 200;

/// A statistic of a plan, with its name.
type Statistic = (&'static str, fn(&Partition<Graph>) -> usize);

const STATISTICS: [Statistic; 3] = [
    ("cut edges", Partition::border_len),
    ("fewest precincts", |plan| plan.groups().map(|district| district.len()).min().unwrap_or(0)),
    ("most precincts", |plan| plan.groups().map(|district| district.len()).max().unwrap_or(0)),
];

/// A made-up county, as `networkx.adjacency_data` would give it. Its precincts lie like bricks, round one town.
fn dual_graph() -> String {
    let centre = |id: usize| {
        let row = id / COLS;
        let col = id % COLS;
        (col as f64 + (row % 2) as f64 / 2.0, 0.9 * row as f64)
    };
    let distance = |id: usize, (x, y): (f64, f64)| (centre(id).0 - x).hypot(centre(id).1 - y);
    let precinct = |id: usize| {
        let people = 300 + id * 37 % 200 + (2000.0 / (1.0 + distance(id, (3.0, 4.0)))) as usize;
        json!({ "id": id, "GEOID": format!("{:05}", 101 + id), "TOTPOP": people, "x": centre(id).0, "y": centre(id).1 })
    };
    let neighbours = |id: usize| {
        let touching = (0..ROWS * COLS).filter(|&other| other != id && distance(other, centre(id)) < 1.1);
        touching.map(|other| json!({ "id": other })).collect::<Vec<_>>()
    };
    let nodes: Vec<_> = (0..ROWS * COLS).map(precinct).collect();
    let adjacency: Vec<_> = (0..ROWS * COLS).map(neighbours).collect();
    json!({ "directed": false, "multigraph": false, "graph": [], "nodes": nodes, "adjacency": adjacency })
        .to_string()
}

fn main() -> Result<(), Box<dyn Error>> {
    let reader = Reader::new().value("TOTPOP").name("GEOID").position("x", "y");
    let county = reader.networkx(dual_graph().as_bytes())?;
    let search = Search::on_graph(county.graph(), DISTRICTS)
        .sums(Balance::equal().within_percent(TOLERANCE_PERCENT))
        .sizes(Balance::any())
        .time_limit(Duration::from_secs(30));
    let plan = match search.clone().compact(true).find()? {
        Outcome::Found(plan) => plan,
        Outcome::Impossible(reason) => return Err(format!("there is no such plan: {reason}").into()),
    };

    print!("{}", plan.to_csv());
    let mean = county.graph().total() as f64 / DISTRICTS as f64;
    for district in plan.groups() {
        let number = district.number();
        let people = district.sum();
        let precincts = district.len();
        let deviation = 100.0 * (people as f64 / mean - 1.0);
        eprintln!("district {number}: {people} people ({deviation:+.2}%) in {precincts} precincts");
    }
    match env::args_os().nth(1) {
        Some(path) => fs::write(path, plan.to_svg())?,
        None => eprintln!("For a picture, name a file such as districts.svg."),
    }
    compare_with_ensembles(&plan, &search)
}

/// Prints a table of statistics. Trust an ensemble only as far as the two seeds agree.
fn compare_with_ensembles(plan: &Partition<Graph>, search: &Search<Graph>) -> Result<(), Box<dyn Error>> {
    eprintln!("\n{:<18}{:>10}{:>6}{:>8}{:>6}{:>6}", "statistic", "this plan", "seed", "mean", "5%", "95%");
    let mut ensembles = Vec::new();
    for seed in [1, 2] {
        let chain = search.clone().seed(seed).chain(Weighting::SpanningTrees)?;
        // A limit, or a chain that is stuck, gives an error here.
        ensembles.push((seed, chain.skip(WARM_UP).take(PLANS).collect::<Result<Vec<_>, _>>()?));
    }
    for (name, statistic) in STATISTICS {
        for (seed, plans) in &ensembles {
            let mut values: Vec<usize> = plans.iter().map(statistic).collect();
            values.sort_unstable();
            let mean = values.iter().sum::<usize>() as f64 / PLANS as f64;
            let low = values[PLANS / 20];
            let high = values[PLANS - 1 - PLANS / 20];
            eprintln!("{name:<18}{:>10}{seed:>6}{mean:>8.1}{low:>6}{high:>6}", statistic(plan));
        }
    }
    Ok(())
}
