//! Pictures of graphs.

use equipart::{Graph, Partition, Search};
use itertools::Itertools;
use proptest::prelude::*;

use super::drawing::{all_between, between, legend};
use super::searches::{Point, distance, strokes};

fn path(len: usize) -> Graph {
    Graph::from_edges(vec![1; len], (0..len).tuple_windows::<(_, _)>()).unwrap()
}

fn lattice(side: usize) -> Graph {
    let across = (0..side * side).filter(|node| node % side > 0).map(|node| (node - 1, node));
    let down = (side..side * side).map(|node| (node - side, node));
    Graph::from_edges(vec![1; side * side], across.chain(down)).unwrap()
}

/// The nodes in `k` runs.
fn runs(graph: &Graph, k: usize) -> Partition<Graph> {
    let len = graph.node_count();
    Partition::from_node_labels(graph, (0..len).map(|node| node * k / len)).unwrap()
}

/// The centre and fill of each node.
fn discs(svg: &str) -> Vec<(Point, &str)> {
    let disc = |tag| {
        let centre = ["cx=\"", "cy=\""].map(|start| between(tag, start, "\"").parse().unwrap());
        (centre.into(), between(tag, "fill=\"", "\""))
    };
    all_between(svg, "<circle", ">").map(disc).collect()
}

fn texts<'a>(svg: &'a str, class: &'a str) -> Vec<&'a str> {
    all_between(between(svg, class, "</g>"), "<text", "<")
        .map(|text| text.split_once('>').unwrap().1)
        .collect()
}

fn assert_on_the_page(svg: &str) {
    assert!(svg.ends_with("</svg>\n") && !svg.contains("NaN") && !svg.contains("inf"));
    let size = [" width=\"", " height=\""].map(|start| between(svg, start, "\"").parse::<f64>().unwrap());
    let shift = between(svg, "translate(", ")").split(' ').map(|at| at.parse::<f64>().unwrap()).collect_vec();
    assert!(size[0] < 1500.0);
    for ((x, y), _) in discs(svg) {
        assert!((0.0..size[0]).contains(&(x + shift[0])) && (0.0..size[1]).contains(&(y + shift[1])));
    }
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn any_graph_is_drawn_with_its_groups_and_cut(
        len in 1..25_usize,
        k in 1..25_usize,
        ends in prop::collection::vec((0..25_usize, 0..25_usize), 0..60),
    ) {
        let graph = Graph::from_edges(vec![1; len], ends.iter().map(|ends| (ends.0 % len, ends.1 % len))).unwrap();
        let plan = runs(&graph, k.min(len));
        let svg = plan.to_svg();
        assert_on_the_page(&svg);
        assert_eq!(Search::on_graph(&graph, k).to_svg(&plan), svg);
        let discs = discs(&svg);
        let legend = legend(&svg);
        assert!(discs.iter().map(|disc| disc.1).eq(plan.node_labels().map(|group| legend[group].0)));
        assert!(discs.iter().array_combinations().all(|[one, other]| distance(one.0, other.0) > 5.0));
        for (one, other, _) in graph.edges() {
            assert_eq!(plan.group_of(one) == plan.group_of(other), discs[one].1 == discs[other].1);
        }
        let cut = plan.border_len();
        assert_eq!(["cut-edges", "edges"].map(|class| strokes(&svg, class).len()), [cut, graph.edge_count() - cut]);
    }
}

#[test]
fn a_small_graph_shows_names_values_and_letters() {
    let graph = Graph::from_edges([40, 25, 65], [(0, 1), (1, 2)]).unwrap();
    let svg = runs(&graph.with_names(["Ash", "Birch", "Cedar"]).unwrap(), 2).to_svg();
    assert_eq!(texts(&svg, "\"captions\""), ["Ash", "Birch", "Cedar"]);
    assert_eq!(texts(&svg, "\"values\""), ["40", "25", "65"]);
    assert_eq!(texts(&svg, "\"names\""), ["a", "b"]);
    assert!(legend(&svg).iter().map(|entry| entry.2).eq(["2 nodes, sum 65", "1 node, sum 65"]));
}

#[test]
fn positions_keep_their_shape_with_y_upwards() {
    for (unit, origin) in [(1.0, 0.0), (1e-300, 0.0), (1e-3, 1e9), (f64::MAX / 2.0, 0.0)] {
        let positions = [[-2.0, 0.0], [2.0, 0.0], [2.0, 2.0]].map(|at| at.map(|at| origin + unit * at));
        let svg = runs(&path(3).with_positions(positions).unwrap(), 2).to_svg();
        assert_on_the_page(&svg);
        for (disc, wanted) in discs(&svg).iter().zip([(0.0, 75.0), (150.0, 75.0), (150.0, 0.0)]) {
            assert!(distance(disc.0, wanted) < 0.2, "{disc:?} at a unit of {unit}");
        }
    }
}

#[test]
fn equal_positions_are_drawn() {
    let picture = |positions: [[f64; 2]; 4]| runs(&path(4).with_positions(positions).unwrap(), 2).to_svg();
    assert_eq!(picture([[3.0, 3.0]; 4]), runs(&path(4), 2).to_svg());
    assert_on_the_page(&picture([[0.0, 0.0], [0.0, 0.0], [0.0, 1.0], [0.0, 1.0]]));
}

#[test]
fn the_layout_unfolds_a_lattice() {
    for side in [5, 30] {
        let graph = lattice(side);
        let svg = runs(&lattice(side), 3).to_svg();
        let discs = discs(&svg);
        let lengths = graph.edges().map(|(one, other, _)| distance(discs[one].0, discs[other].0));
        let (shortest, longest) = lengths.minmax().into_option().unwrap();
        assert!(longest < 2.0 * shortest);
        assert!(discs.iter().array_combinations().all(|[one, other]| distance(one.0, other.0) >= shortest));
    }
}

#[test]
fn a_search_adds_its_links_and_pins_and_drops_walled_edges() {
    let plan = runs(&path(4), 2);
    let search = Search::on_graph(&path(9), 2).links([(0, 3), (0, 8)]).walls([(0, 1)]).pins([(0, 1), (8, 0)]);
    let svg = search.to_svg(&plan);
    assert_eq!(["edges", "cut-edges", "pins"].map(|class| strokes(&svg, class).len()), [1, 2, 1]);
    assert_eq!(between(&svg, "class=\"pins\" fill=\"", "\""), legend(&svg)[1].0);
}

#[test]
fn names_stay_text() {
    let names = ["<b>&amp;\0\u{1b}\u{ffff}]]>", "<i>\n", &"é".repeat(5000)];
    // The first two share a spot, so the legend names one of them.
    let graph = path(3).with_names(names).unwrap().with_positions([[0.0, 0.0], [0.0, 0.0], [1.0, 0.0]]);
    let svg = runs(&graph.unwrap(), 3).to_svg();
    assert_on_the_page(&svg);
    assert!(!svg.contains("<b>") && !svg.contains("<i>") && !svg.contains(['\0', '\u{1b}', '\u{ffff}']));
    assert!(svg.contains("<title>&lt;b&gt;&amp;amp;]]&gt;: 1, in a<"));
    let captions = runs(&path(3).with_names(names).unwrap(), 1).to_svg();
    assert_eq!(
        texts(&captions, "\"captions\""),
        ["&lt;b&gt;&amp;amp;]]&gt;", "&lt;i&gt; ", &("é".repeat(24) + "…")]
    );
    assert!(legend(&svg)[1].2.starts_with("1 node, sum 1, at node `&lt;i&gt;"));
}

#[test]
fn a_large_graph_takes_few_elements() {
    let svg = runs(&lattice(100), 500).to_svg();
    assert_eq!(strokes(&svg, "dots").len(), 10_000);
    assert!(svg.matches('<').count() < 2000 && svg.contains("Not listed: 440 more groups"));
    assert!(["cell", "row", "column", "grid"].iter().all(|word| !svg.contains(word)));
}
