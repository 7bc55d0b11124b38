//! Goes from a dual graph in networkx's JSON to four compact districts, each within 1% of the mean population.
//!
//! It prints the plan as CSV, by the precincts' names, and writes a picture to the file that is named:
//!
//! ```text
//! cargo run --release --example districts -- districts.svg > districts.csv
//! ```

use std::error::Error;
use std::time::Duration;
use std::{env, fs};

use equipart::graph::Reader;
use equipart::{Balance, Outcome, Search};
use serde_json::json;

const ROWS: usize = 8;
const COLS: usize = 10;
const DISTRICTS: usize = 4;
const TOLERANCE_PERCENT: f64 = 1.0;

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
        .compact(true)
        .time_limit(Duration::from_secs(30));
    let plan = match search.find()? {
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
    eprintln!("cut edges: {}", plan.border_len());
    match env::args_os().nth(1) {
        Some(path) => fs::write(path, plan.to_svg())?,
        None => eprintln!("For a picture, name a file such as districts.svg."),
    }
    Ok(())
}
