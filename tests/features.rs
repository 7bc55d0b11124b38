//! Each feature works without the others, and none changes a result. To try one alone:
//!
//! ```sh
//! cargo test --no-default-features --features files --test features
//! ```

use equipart::{Graph, Grid, Partition, partition};

#[test]
fn the_search_and_the_text_forms_need_no_feature() {
    let grid: Grid = "156/790/809".parse().unwrap();
    assert_eq!(partition(&grid, 3).unwrap(), "1a5a6b7c9a0b8c0c9b".parse().ok());

    let graph = Graph::from_edges([1, 1], [(0, 1)]).unwrap();
    let plan = Partition::from_node_labels(&graph, [0, 1]).unwrap();
    assert_eq!(plan.to_csv(), "node,group\n0,0\n1,1\n");
    assert!(Partition::from_labels(&grid, [0; 9]).unwrap().to_raster().starts_with("ncols 3"));
}

#[cfg(feature = "files")]
#[test]
fn files_reads_grids_graphs_and_plans() {
    assert_eq!(equipart::grid::Reader::new().read("a,b\n4,7\n2,9".as_bytes()), "4 7 / 2 9".parse());
    let graph = equipart::graph::Reader::new().metis("2 1\n2\n1".as_bytes()).unwrap().into_graph();
    assert_eq!(Partition::from_csv(&graph, "0\n1".as_bytes()), Partition::from_node_labels(&graph, [0, 1]));
}

#[cfg(feature = "json")]
#[test]
fn json_reads_networkx() {
    let file = r#"{"nodes": [{"id": 0}, {"id": 1}], "edges": [{"source": 0, "target": 1}]}"#;
    assert_eq!(equipart::graph::Reader::new().networkx(file.as_bytes()).unwrap().graph().edge_count(), 1);
}

#[cfg(feature = "serde")]
#[test]
fn serde_keeps_what_a_reader_would_have_found() {
    let stored = r#""decimals 2 rounded\n150 200""#;
    let grid: Grid = serde_json::from_str(stored).unwrap();
    assert_eq!(serde_json::to_string(&grid).unwrap(), stored);
}

#[cfg(feature = "svg")]
#[test]
fn svg_draws_a_partition() {
    assert!("1a 1b".parse::<Partition>().unwrap().to_svg().starts_with("<svg"));
}
