//! The columns of a graph's tables are found by name, and its parallel edges are merged as the file means them.

use std::collections::BTreeMap;

use equipart::graph::{Dataset, Reader};
use equipart::{Error, Graph, Objective, Partition, Search};
use itertools::Itertools;

use crate::graph_files::{edges, list, refused};

/// The edges by the names of their ends, such as `a-b:9 b-c:1`.
fn named_edges(file: Result<Dataset, Error>) -> String {
    let graph = file.unwrap().into_graph();
    let named = graph.edges().map(|(one, other, weight)| {
        let ends = [one, other].map(|end| graph.name(end).unwrap());
        format!("{}:{weight}", ends.iter().sorted().join("-"))
    });
    named.sorted().join(" ")
}

fn values(file: Result<Dataset, Error>) -> BTreeMap<String, u32> {
    let graph = file.unwrap().into_graph();
    (0..graph.node_count()).map(|node| (graph.name(node).unwrap().into(), graph.get(node).unwrap())).collect()
}

fn least_border(file: Result<Dataset, Error>) -> Option<u64> {
    Search::on_graph(file.unwrap().graph(), 2).minimize(Objective::Border).unwrap().value()
}

/// A table with a header, in each order of its columns, letter case and separator, with and without an index, and
/// under a title or none.
fn saved_again(table: &str) -> Vec<String> {
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let width = rows[0].len();
    let mut files = Vec::new();
    for (order, is_upper, index, separator, title) in itertools::iproduct!(
        (0..width).permutations(width),
        [false, true],
        [None, Some(""), Some("\"\""), Some("#"), Some("index"), Some("OBJECTID")],
        [",", ";", "\t", " "],
        ["", "# saved today\n", "Roads\n\n", "Roads,,,\n,,,\n", "Roads, 2024\n", "Survey from May to June\n"]
    ) {
        let lines = rows.iter().enumerate().map(|(number, row)| {
            let index =
                index.map(|name| if number == 0 { name.to_owned() } else { (number - 1).to_string() });
            let line =
                index.into_iter().chain(order.iter().map(|&column| row[column].into())).join(separator);
            if number == 0 && is_upper { line.to_uppercase() } else { line }
        });
        files.push(format!("{title}{}", lines.format("\r\n")));
    }
    files
}

/// Each way of saving `table` reads as the table does. It may be refused only if it is ragged, if its title has the
/// form of a row, or if its header has that of a comment.
fn check_saved_again<T: PartialEq + std::fmt::Debug>(table: &str, read: impl Fn(&str) -> Result<T, Error>) {
    let expected = read(table).unwrap();
    for file in saved_again(table) {
        let is_doubtful = file.starts_with("Roads, 2024")
            || file.starts_with("Survey") && file.contains(" 0")
            || file
                .lines()
                .any(|line| line.starts_with(' ') || line.starts_with("# ") && line != "# saved today");
        match read(&file) {
            Ok(found) => assert_eq!(found, expected, "{file}"),
            Err(error) => assert!(is_doubtful, "{file}\n{error}"),
        }
    }
}

#[test]
fn saving_an_edge_list_again_changes_nothing() {
    for table in ["source,target\n0,3\n3,1\n1,2", "from,to,weight\n0,3,2\n3,1,0\n1,2,1"] {
        check_saved_again(table, |file| list(file).map(|file| named_edges(Ok(file))));
    }
    let reader = Reader::new().ends("u", "v").edge_weight("km");
    check_saved_again("u,v,km\n0,3,2\n3,1,0\n1,2,1", |file| {
        reader.edge_list(file.as_bytes()).map(|file| named_edges(Ok(file)))
    });
}

#[test]
fn saving_a_table_of_nodes_again_changes_nothing() {
    let default = Reader::new().value("pop");
    for (name, reader) in [("id", &default), ("node", &default), ("geoid", &default.clone().id("GeoId"))] {
        check_saved_again(&format!("{name},pop,area\n2,0,1\n0,1,2\n1,2,0"), |file| {
            reader.edge_list_with_nodes("0 1\n1 2".as_bytes(), file.as_bytes()).map(Dataset::into_graph)
        });
    }
}

#[test]
fn saving_a_plan_again_changes_nothing() {
    let graph = Graph::from_edges([1; 3], [(0, 1)]).unwrap();
    for table in ["node,group\n2,0\n0,1\n1,2", "id,group\n2,1\n0,2\n1,3"] {
        check_saved_again(table, |file| Partition::from_csv(&graph, file.as_bytes()));
    }
}

#[test]
fn a_plan_of_two_columns_needs_no_known_names() {
    let graph = Graph::from_edges([1; 3], [(0, 1)]).unwrap();
    let read = |text: &str| Partition::from_csv(&graph, text.as_bytes());
    for header in ["GEOID,district", "tract,GROUP", "node,district", ",0", "node,0"] {
        assert_eq!(read(&format!("{header}\n2,2\n0,1\n1,1")), Partition::from_node_labels(&graph, [0, 0, 1]));
    }
    for text in ["group,tract\n1,2\n0,0\n0,1", "district,id\n1,2\n0,0\n0,1", "1\n1\n2", "GROUP\n0\n0\n1"] {
        assert_eq!(read(text), Partition::from_node_labels(&graph, [0, 0, 1]));
    }
    assert!(matches!(read("1\n1\n3"), Err(Error::SkippedGroup { group: 2, .. })));
    refused(read("index,tract,group\n0,2,1\n1,0,0\n2,1,0"), (1, 1), "`node` and `group`");
}

#[test]
fn values_go_to_their_ids() {
    let read =
        |reader: Reader, nodes: &str| reader.edge_list_with_nodes("1,2\n2,3".as_bytes(), nodes.as_bytes());
    let pop = || Reader::new().value("pop");
    let expected = BTreeMap::from([("3".to_owned(), 10), ("1".to_owned(), 20), ("2".to_owned(), 30)]);
    let rows = "\n1,3,10\n2,1,20\n3,2,30";
    assert_eq!(values(read(pop(), &format!("OBJECTID,id,pop{rows}"))), expected);
    assert_eq!(values(read(pop(), "pop,tract\n10,3\n20,1\n30,2")), expected);
    assert_eq!(values(read(pop().name("tract"), "pop,tract\n10,3\n20,1\n30,2")), expected);
    for (header, line, id) in [
        ("OBJECTID,GEOID,pop", 1, "GEOID"),
        ("id,node,pop", 1, "node"),
        ("Towns, north, 2024\nn,id,pop", 2, "id"),
    ] {
        refused(read(pop(), &format!("{header}{rows}")), (line, 1), "id(name)");
        assert_eq!(values(read(pop().id(id), &format!("{header}{rows}"))), expected);
    }
    refused(read(pop().id("x"), "id,pop\n1,1"), (1, 1), "they have `id`, `pop`");
    refused(read(pop(), "id,Pop,POP\n1,1,1\n2,1,1\n3,1,1"), (2, 1), "two columns");

    // Idaho is no header.
    let states = pop().edge_list_with_nodes("AK,ID".as_bytes(), "state,pop\nAK,1\nID,2".as_bytes());
    assert_eq!(states.unwrap().graph().total(), 3);
}

#[test]
fn a_header_with_further_columns_must_name_the_ends() {
    let gis = "OBJECTID,src_ZONE,nbr_ZONE,LENGTH\n1,7,8,40\n2,8,9,25";
    refused(list(gis), (1, 1), "ends(a, b)");
    refused(Reader::new().header(true).edge_list(gis.as_bytes()), (1, 1), "ends(a, b)");
    let reader = Reader::new().ends("src_zone", "NBR_ZONE");
    assert_eq!(named_edges(reader.edge_list(gis.as_bytes())), "7-8:1 8-9:1");
    refused(reader.edge_list("a,b\n1,2".as_bytes()), (1, 1), "they have `a`, `b`");
    refused(Reader::new().ends("a", "A").edge_list("a,b\n1,2".as_bytes()), (1, 1), "two columns");
    refused(list("source,target,from,to\na,b,c,d"), (1, 1), "ends(a, b)");
    refused(list(",focal,neighbor,weight\n0,0,1,1.0"), (1, 1), "ends(a, b)");
    assert_eq!(
        named_edges(Reader::new().edge_weight("km").edge_list("FROM,TO,KM\na,b,2".as_bytes())),
        "a-b:2"
    );
    assert_eq!(named_edges(list("weight,focal,neighbor\n2,0,1")), "0-1:2");
    assert_eq!(named_edges(Reader::new().edge_weight("km").edge_list("u,KM,v\na,2,b".as_bytes())), "a-b:2");
}

#[test]
fn a_header_is_neither_a_comment_nor_an_edge() {
    assert_eq!(named_edges(list("#,source,target\n1,0,3\n2,3,1")), "0-3:1 1-3:1");
    assert_eq!(named_edges(list("# source target weight\na b 2")), "a-b:2");
    assert_eq!(named_edges(list("# roads from Ash to Elm\na b 2")), "a-b:2");
    refused(list("#,u,v\n1,0,3\n2,3,1"), (1, 1), "ends(a, b)");
    refused(list("from,to\na,b\nfrom,to\nb,c"), (3, 1), "repeats the header");

    refused(list("from,to,weight\n-,-,km\na,b,1"), (2, 5), "units");
    refused(list("weight from to\n0 5 a b"), (2, 1), "line 1 has 3");

    let titled = "Roads, 2024\nsource,target\na,b";
    refused(list(titled), (2, 1), "ends(a, b)");
    assert_eq!(named_edges(Reader::new().ends("source", "target").edge_list(titled.as_bytes())), "a-b:1");
    assert_eq!(edges(Reader::new().header(false).edge_list(titled.as_bytes())).len(), 3);

    for (text, column, with_header, without) in [
        ("0,1\na,b\nb,c", 1, "a-b:1 b-c:1", "0-1:1 a-b:1 b-c:1"),
        ("0,1\n17031,17043", 1, "17031-17043:1", "0-1:1 17031-17043:1"),
        ("Roads 2024\na b", 1, "a-b:1", "2024-Roads:1 a-b:1"),
        ("# weight from to\n5 1 2", 3, "1-2:5", "1-5:2"),
    ] {
        refused(list(text), (1, column), "header(true)");
        assert_eq!(named_edges(Reader::new().header(true).edge_list(text.as_bytes())), with_header);
        assert_eq!(named_edges(Reader::new().header(false).edge_list(text.as_bytes())), without);
    }
    assert_eq!(named_edges(list("0,1\n2,3")), "0-1:1 2-3:1");
}

#[test]
fn weights_are_used_unless_they_are_turned_off() {
    let ring = "source,target,weight\na,b,9\nb,c,1\nc,d,9\nd,a,1";
    assert_eq!(least_border(list(ring)), Some(2));
    assert_eq!(named_edges(list(ring)), "a-b:9 a-d:1 b-c:1 c-d:9");
    refused(list("from,to,weight\na,b,heavy"), (2, 5), "edge_weight(\"\")");

    let unweighted = Reader::new().edge_weight("");
    for text in ["from,to,weight\na,b,heavy", "u,v,weight\na,b,9", "a b 9", "a b {'weight': 9}"] {
        assert_eq!(named_edges(unweighted.edge_list(text.as_bytes())), "a-b:1");
    }
    assert_eq!(edges(unweighted.metis("2 1 1\n2 9\n1 9".as_bytes())), [(0, 1, 1)]);
    assert_eq!(
        edges(unweighted.networkx(pair(r#""edges": [{"source": 0, "target": 1, "weight": 9}]"#).as_bytes())),
        [(0, 1, 1)]
    );
}

#[test]
fn weights_are_read_as_networkx_means_them() {
    let text = "0 1 {'weight': np.float64(1.5)}\n1 2 {}\n\
                2 3 {'old': {'a': 1, 'weight': 7}, 'note': \"it's, 'weight': 8\", 'weight': np.int64(2)}";
    assert_eq!(edges(list(text)), [(0, 1, 15), (1, 2, 10), (2, 3, 20)]);
    refused(list("0 1 {}\n1 2 5"), (2, 5), "dictionary");
    assert_eq!(edges(Reader::new().edge_weight("weight").edge_list("0 1 5".as_bytes())), [(0, 1, 5)]);
    refused(Reader::new().edge_weight("km").edge_list("0 1 5".as_bytes()), (1, 1), "`km`");

    let json = r#"{"nodes": [{"id": 0}, {"id": 1}, {"id": 2}],
"edges": [{"source": 0, "target": 1, "weight": 4}, {"source": 1, "target": 2}]}"#;
    for reader in [Reader::new(), Reader::new().edge_weight("weight")] {
        assert_eq!(edges(reader.networkx(json.as_bytes())), [(0, 1, 4), (1, 2, 1)]);
    }
    refused(Reader::new().edge_weight("km").networkx(json.as_bytes()), (2, 52), "`km`");
}

/// The JSON of a graph with the nodes 0 and 1.
fn pair(rest: &str) -> String {
    format!(r#"{{"nodes": [{{"id": 0}}, {{"id": 1}}], {rest}}}"#)
}

#[test]
fn a_multigraph_adds_its_parallel_edges_up() {
    let nodes = (0..6).map(|node| format!(r#"{{"id": {node}}}"#)).join(",");
    let links = [1, 3, 3, 1, 3, 3].into_iter().enumerate().flat_map(|(node, count)| {
        (0..count)
            .map(move |key| format!(r#"{{"source": {node}, "target": {}, "key": {key}}}"#, (node + 1) % 6))
    });
    let ring = format!(r#"{{"multigraph": true, "nodes": [{nodes}], "edges": [{}]}}"#, links.format(","));
    let file = Reader::new().networkx(ring.as_bytes());
    assert_eq!(named_edges(file.clone()), "0-1:1 0-5:3 1-2:3 2-3:3 3-4:1 4-5:3");
    assert_eq!(least_border(file), Some(2));

    let both_ends =
        r#""adjacency": [[{"id": 1, "weight": 4}, {"id": 1}], [{"id": 0}, {"id": 0, "weight": 4}]]"#;
    for (flags, reader, weight) in [
        (r#""multigraph": true"#, Reader::new(), 5),
        (r#""multigraph": true"#, Reader::new().edge_weight(""), 2),
        (r#""multigraph": true, "directed": true"#, Reader::new(), 10),
        (r#""multigraph": false"#, Reader::new().add_parallel(true), 5),
    ] {
        assert_eq!(
            edges(reader.networkx(pair(&format!("{flags}, {both_ends}")).as_bytes())),
            [(0, 1, weight)]
        );
    }
    let uneven = pair("\n\"adjacency\": [[{\"id\": 1, \"weight\": 4}], [{\"id\": 0}]]");
    refused(Reader::new().networkx(uneven.as_bytes()), (2, 36), "4 at one end and 1 at the other");
}

#[test]
fn other_parallel_edges_add_up_on_request() {
    let lanes = "from,to,capacity\na,b,1800\nb,a,900\nb,c,0.1\nb,c,0.2";
    let reader = Reader::new().edge_weight("capacity");
    refused(reader.edge_list(lanes.as_bytes()), (3, 5), "add_parallel(true)");
    assert_eq!(named_edges(reader.add_parallel(true).edge_list(lanes.as_bytes())), "a-b:27000 b-c:3");

    let adding = Reader::new().add_parallel(true);
    assert_eq!(named_edges(list("a b\nb a\nb c")), "a-b:1 b-c:1");
    assert_eq!(named_edges(adding.edge_list("a b\nb a\nb c".as_bytes())), "a-b:2 b-c:1");
    refused(adding.edge_list("a b 4294967295\na b 1".as_bytes()), (1, 5), "adds up to more");

    let metis = "2 2 1\n2 5 2 6\n1 6 1 5";
    refused(Reader::new().metis(metis.as_bytes()), (2, 1), "add_parallel(true)");
    assert_eq!(edges(adding.metis(metis.as_bytes())), [(0, 1, 11)]);
}
