//! The time of the operations that have no benchmark of their own: optimizing, graphs, chains, checking, files and
//! pictures. They share one binary, because each further one costs a build.

#[path = "../tests/common/mod.rs"]
mod common;
mod settings;

use std::hint::black_box;
use std::time::Duration;

use common::generate::Random;
use common::ones;
use criterion::{Criterion, SamplingMode};
use equipart::partition::Map;
use equipart::{Adjacency, Balance, Graph, Grid, Objective, Partition, Search, Weighting, graph, grid};
use itertools::Itertools;

/// Where a search can't prove its answer the best, it ends after this much work. The time then shows what work costs.
const WORK: u64 = 50_000_000;

/// The sides of the grids that are checked, read and written. The graphs and hexagons beside them are a fixed share of that.
const SIDES: [usize; 2] = [200, 1000];

fn measure_at<T>(criterion: &mut Criterion, side: usize, group: &str, name: &str, job: impl FnMut() -> T) {
    measure(criterion, group, &format!("{name}/{side}"), job);
}

fn measure<T>(criterion: &mut Criterion, group: &str, name: &str, mut job: impl FnMut() -> T) {
    let mut group = criterion.benchmark_group(group);
    group.sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| bencher.iter(&mut job));
    group.finish();
}

/// A square of random values from 1 to 99.
fn people(side: usize) -> Grid {
    let mut random = Random::new(1);
    Grid::from_fn(side, side, |_| Some(1 + random.up_to(98) as u32)).unwrap()
}

/// The cells of [`people`] as nodes, with edges to the right, down, and across one diagonal.
fn mesh(side: usize) -> Graph {
    let grid = people(side);
    let steps = grid.cells().cartesian_product([(0, 1), (1, 0), (1, 1)]);
    let edges = steps.filter(|(cell, (down, right))| cell.row + down < side && cell.col + right < side).map(
        |(cell, (down, right))| (cell.row * side + cell.col, (cell.row + down) * side + cell.col + right),
    );
    Graph::from_edges(grid.cells().filter_map(|cell| grid.get(cell)), edges).unwrap()
}

/// Sums within 2% of an even share, and any sizes.
fn districts<M: Map>(search: Search<M>) -> Search<M> {
    search.sizes(Balance::any()).sums(Balance::equal().within_percent(2.0))
}

fn found<M: Map>(search: &Search<M>) -> Partition<M> {
    black_box(search).find().unwrap().into_partition().unwrap()
}

fn minimizing(criterion: &mut Criterion) {
    let even = Search::new(&people(5), 5);
    let map = districts(Search::new(&people(20), 4));
    let depots = map.clone().costs(|cell, group| cell.row.abs_diff(5 * group).pow(2) as u32);
    let stripes = Partition::from_labels(&people(20), (0..400).map(|place| place / 110)).unwrap();
    for (name, search, objective) in [
        ("sum-deviation-5x5-k5", even.clone(), Objective::SumDeviation),
        ("size-deviation-20x20-k4", map.clone().sizes(Balance::equal()), Objective::SizeDeviation),
        ("imbalance-5x5-k5", even, Objective::Imbalance),
        ("border-6x6-k4", Search::new(&ones(6, 6), 4), Objective::Border),
        ("cost-20x20-k4", depots, Objective::Cost),
        ("moves-20x20-k4", map.start_from(&stripes), Objective::Moves),
    ] {
        let search = search.work_limit(WORK);
        measure(criterion, "minimize", name, || search.minimize(objective).unwrap().value().unwrap());
    }
}

fn compacting(criterion: &mut Criterion) {
    for (name, search) in [
        ("constant-24x24-k6", Search::new(&ones(24, 24), 6)),
        ("people-24x24-k6", districts(Search::new(&people(24), 6))),
    ] {
        let search = search.compact(true).work_limit(WORK);
        measure(criterion, "compact", name, || found(&search));
    }
}

fn graphs(criterion: &mut Criterion) {
    let large = mesh(60);
    let edges = large.edges().collect_vec();
    measure(criterion, "graph", "build-3600", || Graph::from_weighted_edges(vec![1; 3600], &edges).unwrap());
    let search = districts(Search::on_graph(&large, 8));
    measure(criterion, "graph", "find-3600-k8", || found(&search));
    let search = districts(Search::on_graph(&mesh(20), 4)).work_limit(WORK);
    measure(criterion, "graph", "border-400-k4", || search.minimize(Objective::Border).unwrap());
    let search = Search::on_graph(&mesh(4), 4).sums(Balance::any());
    measure(criterion, "graph", "count-16-k4", || search.count().unwrap());
    measure(criterion, "graph", "list-16-k4", || search.iter().unwrap().count());
    let search = Search::new(&ones(8, 8), 8);
    measure(criterion, "count_up_to", "two-of-8x8-k8", || assert_eq!(search.count_up_to(2), Ok(2)));
}

fn chains(criterion: &mut Criterion) {
    let search = districts(Search::new(&people(20), 4));
    for (name, weighting) in [("spanning-trees", Weighting::SpanningTrees), ("uniform", Weighting::Uniform)] {
        let mut chain = search.chain(weighting).unwrap();
        measure(criterion, "chain", &format!("{name}-20x20-k4"), || chain.next().unwrap().unwrap());
    }
}

fn checking(criterion: &mut Criterion, side: usize) {
    let search = districts(Search::new(&people(side), 10));
    let plan = found(&search);
    measure_at(criterion, side, "verify", "grid-k10", || search.verify(&plan).unwrap());
    measure_at(criterion, side, "border_cost", "grid-k10", || search.border_cost(&plan));
    let search = districts(Search::on_graph(&mesh(side / 3), 8));
    let plan = found(&search);
    measure_at(criterion, side, "verify", "graph-k8", || search.verify(&plan).unwrap());

    let mut random = Random::new(1);
    let islands = Grid::from_fn(side, side, |_| random.one_in(2).then_some(1)).unwrap();
    let search = Search::new(&islands, 2);
    measure_at(criterion, side, "islands", "bridges", || search.bridges().unwrap());
    measure_at(criterion, side, "islands", "largest_piece", || search.largest_piece());
}

fn reading(criterion: &mut Criterion, side: usize) {
    let grid = people(side);
    let text = grid.to_string();
    measure_at(criterion, side, "read", "text", || text.parse::<Grid>().unwrap());
    let row = |row| (0..side).filter_map(|col| grid.get((row, col))).join(",");
    let csv = (0..side).map(row).join("\n");
    let raster = found(&districts(Search::new(&grid, 10))).to_raster();
    for (name, file) in [("csv", csv), ("raster", raster)] {
        measure_at(criterion, side, "read", name, || grid::Reader::new().read(file.as_bytes()).unwrap());
    }

    let mesh = mesh(side / 3);
    let reader = graph::Reader::new();
    let edges = || mesh.edges().map(|(one, other, _)| (one, other));
    let list = edges().map(|(one, other)| format!("{one} {other}\n")).join("");
    measure_at(criterion, side, "read", "edge-list", || reader.edge_list(list.as_bytes()).unwrap());

    let around = edges().flat_map(|(one, other)| [(one, other + 1), (other, one + 1)]).into_group_map();
    let rows = (0..mesh.node_count()).map(|node| around[&node].iter().join(" ")).join("\n");
    let metis = format!("{} {}\n{rows}\n", mesh.node_count(), mesh.edge_count());
    measure_at(criterion, side, "read", "metis", || reader.metis(metis.as_bytes()).unwrap());

    let nodes = (0..mesh.node_count()).map(|node| format!(r#"{{"id": {node}}}"#)).join(",");
    let links = edges().map(|(one, other)| format!(r#"{{"source": {one}, "target": {other}}}"#)).join(",");
    let json = format!(r#"{{"nodes": [{nodes}], "edges": [{links}]}}"#);
    measure_at(criterion, side, "read", "networkx", || reader.networkx(json.as_bytes()).unwrap());

    let plan = found(&districts(Search::on_graph(&mesh, 8))).to_csv();
    measure_at(criterion, side, "read", "plan", || Partition::from_csv(&mesh, plan.as_bytes()).unwrap());
}

fn writing(criterion: &mut Criterion, side: usize) {
    let squares = found(&districts(Search::new(&people(side), 10)));
    measure_at(criterion, side, "write", "text", || squares.to_string());
    measure_at(criterion, side, "write", "raster", || squares.to_raster());
    measure_at(criterion, side, "to_svg", "squares", || squares.to_svg());
    let search = districts(Search::new(&people(side / 6), 6)).adjacency(Adjacency::HexOddRows).pin((0, 0), 0);
    let hexagons = found(&search);
    measure_at(criterion, side, "to_svg", "hexagons", || search.to_svg(&hexagons));
    let graph = found(&districts(Search::on_graph(&mesh(side / 10), 4)));
    measure_at(criterion, side, "write", "csv", || graph.to_csv());
    measure_at(criterion, side, "to_svg", "graph", || graph.to_svg());
}

fn main() {
    let criterion = &mut settings::quick(Duration::from_millis(500));
    minimizing(criterion);
    compacting(criterion);
    graphs(criterion);
    chains(criterion);
    for side in SIDES {
        checking(criterion, side);
        reading(criterion, side);
        writing(criterion, side);
    }
    criterion.final_summary();
}
