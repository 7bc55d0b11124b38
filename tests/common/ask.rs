//! The search for one of the oracle's cases. Unit tests include this too, so the crate's names come from `super`.

use super::oracle::{Case, Tiling};
use super::{Adjacency, Graph, Grid, Search, Wrap};

pub fn grid_of(case: &Case) -> Grid {
    Grid::from_fn(case.rows, case.cols, |cell| case.values[cell.row * case.cols + cell.col]).unwrap()
}

pub fn adjacency_of(case: &Case) -> Adjacency {
    match case.tiling {
        Tiling::Squares if case.diagonal => Adjacency::Eight,
        Tiling::Squares => Adjacency::Four,
        Tiling::Rows(0) => Adjacency::HexEvenRows,
        Tiling::Rows(_) => Adjacency::HexOddRows,
        Tiling::Columns(0) => Adjacency::HexEvenColumns,
        Tiling::Columns(_) => Adjacency::HexOddColumns,
        Tiling::Axial => Adjacency::HexAxial,
        Tiling::Graph => panic!("a graph has no adjacency"),
    }
}

pub fn search_of(case: &Case) -> Search {
    let cell = |index: usize| (index / case.cols, index % case.cols);
    let ends = |&(one, other): &(usize, usize)| (cell(one), cell(other));
    let mut search = Search::new(&grid_of(case), case.k)
        .sizes(case.sizes.text().parse().unwrap())
        .sums(case.sums.text().parse().unwrap())
        .adjacency(adjacency_of(case))
        .links(case.links.iter().map(ends))
        .walls(case.walls.iter().map(ends));
    search = search.pins(case.pins.iter().map(|&(index, group)| (cell(index), group)));
    for (values, rule) in &case.layers {
        search =
            search.layer(&Grid::from_rows(values.chunks(case.cols)).unwrap(), rule.text().parse().unwrap());
    }
    search = case.together.iter().fold(search, |search, set| search.together(set.iter().copied().map(cell)));
    search = case.apart.iter().fold(search, |search, set| search.apart(set.iter().copied().map(cell)));
    for &(modulus, remainder) in &case.refusals {
        let cols = case.cols;
        search = search.allow(move |group| {
            group.iter().map(|cell| (cell.row * cols + cell.col).pow(2)).sum::<usize>() % modulus != remainder
        });
    }
    search = case.lists.iter().fold(search, |search, list| {
        search.choose_from(list.iter().map(|set| set.iter().copied().map(cell)))
    });
    if !case.costs.is_empty() {
        let costs = case.costs.clone();
        let cols = case.cols;
        search = search
            .border_costs(move |one, other| costs[one.row * cols + one.col][other.row * cols + other.col]);
    }
    match case.wraps {
        (false, false) => search,
        (false, true) => search.wrap(Wrap::Horizontal),
        (true, false) => search.wrap(Wrap::Vertical),
        (true, true) => search.wrap(Wrap::Both),
    }
}

pub fn graph_of(case: &Case) -> Graph {
    let edges = case.links.iter().map(|&(one, other)| (one, other, case.cost(one, other)));
    Graph::from_weighted_edges(case.values.iter().flatten(), edges).unwrap()
}

/// For a case whose tiling is a graph.
pub fn graph_search_of(case: &Case) -> Search<Graph> {
    let mut search = Search::on_graph(&graph_of(case), case.k)
        .sizes(case.sizes.text().parse().unwrap())
        .sums(case.sums.text().parse().unwrap())
        .walls(case.walls.iter().copied())
        .pins(case.pins.iter().copied());
    for (values, rule) in &case.layers {
        search = search.layer(values, rule.text().parse().unwrap());
    }
    for &(modulus, remainder) in &case.refusals {
        search = search
            .allow(move |group| group.iter().map(|node| node * node).sum::<usize>() % modulus != remainder);
    }
    search = case.lists.iter().fold(search, Search::choose_from);
    search = case.together.iter().fold(search, Search::together);
    case.apart.iter().fold(search, Search::apart)
}
