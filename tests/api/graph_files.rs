//! Graphs from files, and their partitions as CSV.

use std::fmt::Debug;

use equipart::graph::{Dataset, Reader};
use equipart::{Error, Graph, Partition, Search};

fn metis(text: &str) -> Result<Dataset, Error> {
    Reader::new().metis(text.as_bytes())
}

pub fn list(text: &str) -> Result<Dataset, Error> {
    Reader::new().edge_list(text.as_bytes())
}

pub fn edges(file: Result<Dataset, Error>) -> Vec<(usize, usize, u32)> {
    file.unwrap().graph().edges().collect()
}

fn names(graph: &Graph) -> Vec<String> {
    (0..graph.node_count()).map(|node| graph.name(node).unwrap().into()).collect()
}

#[track_caller]
pub fn refused(result: Result<impl Debug, Error>, place: (usize, usize), words: &str) {
    match result {
        Err(Error::Text { line, column, message, .. }) => {
            assert!((line, column) == place && message.contains(words), "{line}:{column}: {message}");
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn metis_has_comments_and_empty_nodes() {
    let file = metis("% top\n\n4 2\r\n3\r\n\r\n % between\n4 1 \n3\n\n\n").unwrap();
    let expected = Graph::from_edges([1; 4], [(0, 2), (2, 3)]).unwrap().with_names(["1", "2", "3", "4"]);
    assert_eq!(file.into_graph(), expected.unwrap());
    assert_eq!(edges(metis("2 2\n1 2\n1")), [(0, 1, 1)]);
    assert_eq!(edges(metis("1 0\n\n")), []);
}

#[test]
fn metis_has_every_fmt() {
    for fmt in 0..8 {
        let part = |bit: u32, text| if fmt & bit == 0 { "" } else { text };
        let start = [part(4, "9 "), part(2, "5 ")].concat();
        let weight = part(1, " 7");
        let file = metis(&format!("2 1 {fmt:03b}\n{start}2{weight}\n{start}1{weight}"));
        assert_eq!(file.as_ref().unwrap().graph().total(), if fmt & 2 == 0 { 2 } else { 10 });
        assert_eq!(edges(file), [(0, 1, if fmt & 1 == 0 { 1 } else { 7 })]);
    }
    let file = metis("2 1 110 2\n9 1 2 2\n8 3 4 1").unwrap();
    assert!(file.columns().eq(["size", "1", "2"]));
    assert_eq!((file.graph().total(), file.layer("2").unwrap()), (4, vec![2, 4]));
    refused(file.layer("3"), (1, 1), "`size`, `1`, `2`");
}

#[test]
fn metis_faults_have_places() {
    for (text, place, words) in [
        ("", (1, 1), "no header"),
        ("%%MatrixMarket matrix coordinate\n2 2 1\n2 1", (1, 1), "MatrixMarket"),
        ("4000000000 1\n", (1, 1), "4000000000"),
        ("3 4000000000\n", (1, 1), "too many"),
        ("2 1 10 4000000000\n", (1, 1), "too many"),
        ("2 1 2\n2\n1", (1, 1), "`fmt`"),
        ("16000000 100000000\n2\n1", (3, 2), "ends after 2"),
        ("2 1\n2\n1\n1", (4, 1), "one more"),
        ("3 2\n2\n1\n\n", (1, 1), "the file has 1"),
        ("3 1\n2\n1 3\n2", (3, 3), "lists more"),
        ("2 1\n0\n1", (2, 1), "from 1 to 2"),
        ("2 1\n2\n 1.5", (3, 2), "`1.5`"),
        ("3 1\n2\n3\n\n", (2, 1), "node 1 lists node 2"),
        ("3 2\n\n3\n1 2", (4, 1), "node 3 lists node 1"),
        ("2 1 1\n2 5\n1 6", (3, 1), "both 5 and 6"),
        ("2 1 1\n2\n1 6", (2, 2), "missing"),
    ] {
        refused(metis(text), place, words);
    }
}

#[test]
fn edge_lists_have_many_dialects() {
    for text in [
        "007 7\n7   x # a note",
        "# a, note\n007\t7\n\n% another\n7\tx\n",
        "\u{feff}Source;Target;kind\r\n007;7;a, b\r\n;;\r\n7;x;c\r\n",
        ",to,from\n0,7,007\n1,x,7",
        "sep=;\n\"007\";\"7\"\n7;x",
        "007, 7\n7, x\nx, 7\nx, x",
        "007 7 {}\n7 x {'a': 1, 'b': 2}",
    ] {
        let graph = list(text).unwrap().into_graph();
        assert_eq!(
            graph,
            Graph::from_edges([1; 3], [(0, 1), (1, 2)]).unwrap().with_names(["007", "7", "x"]).unwrap()
        );
    }
    assert_eq!(names(list("\"a \"\"b\"\", c\",New York").unwrap().graph()), ["a \"b\", c", "New York"]);
}

#[test]
fn a_ring_with_ids_from_1_has_two_halvings() {
    let graph = list("source,target\n1,2\n2,3\n3,4\n4,1").unwrap().into_graph();
    assert_eq!(Search::on_graph(&graph, 2).count().unwrap().to_u128(), Some(2));
}

#[test]
fn edge_weights_find_their_scale() {
    for text in ["a b 1.5\nb c 0.07", "a b 1,5\nb c 0,07", "a;b;1,5\nb;c;7e-2\nb;a;1,5000000000000002"] {
        assert_eq!(list(text).unwrap().graph().weight_decimals(), 2);
        assert_eq!(edges(list(text)), [(0, 1, 150), (1, 2, 7)]);
    }
    assert_eq!(edges(list("a b 0.3333333333333333\nb c 4")), [(0, 1, 333_333_333), (1, 2, 4_000_000_000)]);
    assert_eq!(edges(list("a b 0.1\nb c 4e9\nc d 0")), [(0, 1, 1), (1, 2, 4_000_000_000), (2, 3, 0)]);
    let reader = Reader::new().edge_weight("km");
    assert_eq!(edges(reader.edge_list("a b {'n': 'x', 'km': 3}".as_bytes())), [(0, 1, 3)]);
    refused(reader.edge_list("a b {'n': 3}".as_bytes()), (1, 5), "they have `n`");
    refused(reader.edge_list("from,to,miles\na,b,3".as_bytes()), (1, 1), "`miles`");
}

#[test]
fn doubtful_edge_lists_are_refused() {
    for (text, place, words) in [
        ("u,v\n1,2\n2,3", (1, 1), "header(true)"),
        ("u,v,w\n1,2,3", (1, 5), "ends(a, b)"),
        ("1 2 3 4", (1, 1), "at most a weight"),
        ("a,b\nb,c,3", (2, 1), "3 fields"),
        ("a,b\nb,", (2, 3), "missing"),
        ("a,#b\n#b,c", (1, 3), "quotes"),
        ("a,b\n#N/A,c", (2, 1), "quotes"),
        ("source target\n#1 #2\na b", (2, 1), "quotes"),
        ("source,target\n1,2.0\n2,3.0", (2, 3), "`2` and `2.0`"),
        ("(0, 0) (1, 0) {}\n(0, 0) (0, 1) {}", (1, 1), "tuple"),
        ("a b 1\nb c -1", (2, 5), "from 0"),
        ("a b 4294967295\nb a 4294967294", (2, 5), "weighs both"),
        ("a;b;1.250", (1, 5), "decimal_mark"),
        ("%%MatrixMarket matrix\n3 3 1\n2 1 5", (1, 1), "MatrixMarket"),
        ("from,to", (1, 8), "no edges"),
    ] {
        refused(list(text), place, words);
    }
    assert_eq!(edges(Reader::new().header(false).edge_list("u,v\n1,2".as_bytes())).len(), 2);
    refused(Reader::new().header(true).edge_list(",u,v\n0,1,2".as_bytes()), (1, 1), "index");
    assert_eq!(edges(list("1 2\n#2 3")).len(), 1);
}

#[test]
fn an_index_or_totals_are_no_nodes() {
    let read = |edges: &str, nodes: &str| {
        let file = Reader::new().value("n").edge_list_with_nodes(edges.as_bytes(), nodes.as_bytes());
        file.map(|file| file.graph().total())
    };
    refused(read("0 1\n1 2", ",town,n\n0,2,5\n1,0,6\n2,1,7"), (1, 1), "id(name)");
    assert_eq!(read("0 1\n1 2", ",n\n0,2\n1,0\n2,1").unwrap(), 3);
    refused(read("a b\nb c", ",n,id\n0,1,a\n1,5,b\n2,3,c\n3,9,Gesamt"), (5, 1), "totals");
    assert_eq!(read("0 1\n1 2", ",id,n\n0,0,5\n1,1,6\n2,2,7").unwrap(), 18);

    refused(read("a b\nb c", "id,n,m\na,1,0.5\nb,2,1\nc,3,1\nGesamt,6,2.5"), (5, 1), "totals");
    refused(read("a b\nb c", "id,n\na,1\nb,2\nSumme:,3\nc,9"), (4, 1), "totals");
    refused(read("a b\nb c", "id,n,m\na,1,3.33\nb,2,3.33\nc,3,3.33\nRazem,6,10.00"), (5, 1), "totals");
    assert_eq!(read("a b\nb c", "id,n,m\na,1,1\nb,2,1\nc,3,1\nd,6,1").unwrap(), 12);
    assert_eq!(read("a b\nb c", "id,n\nd,6\na,1\nb,2\nc,3").unwrap(), 12);
    assert_eq!(read("a b\nb c\nc d", "id,n\na,1\nb,2\nc,3\nd,6").unwrap(), 12);
}

#[test]
fn a_table_gives_order_values_and_layers() {
    let nodes = "id;people;area;county\nc;1;0,5;01\nb;2.000;;02\na;3;1,25;02";
    let read = |reader: Reader, edges: &str, nodes: &str| {
        reader.edge_list_with_nodes(edges.as_bytes(), nodes.as_bytes())
    };
    let people = || Reader::new().value("people").decimal_mark(equipart::grid::DecimalMark::Comma);
    let file = read(people(), "a b", nodes).unwrap();
    assert_eq!((names(file.graph()).concat(), file.graph().total()), ("cba".into(), 2004));
    assert_eq!(file.text("county").unwrap(), ["01", "02", "02"]);
    refused(file.layer("area"), (2, 5), "decimals(");
    refused(read(people().decimals(2), "a b", nodes).unwrap().layer("area"), (3, 9), "missing");
    refused(read(people(), "a b\nb d", nodes), (2, 3), "no id `d`");
    refused(read(people().name("county"), "a b", nodes), (4, 10), "in the table of nodes, an earlier");
    refused(read(people(), "a b", "id,people\na,1\nb,2\nTotal,3"), (4, 1), "totals");
    refused(read(Reader::new(), "a b", nodes), (2, 1), "`people`, `area`, `county`");
    assert_eq!(read(Reader::new().value(""), "a b", nodes).unwrap().graph().total(), 3);
    assert_eq!(read(Reader::new(), "New York,b", "id\nNew York\nb\n#3").unwrap().graph().total(), 3);
}

#[test]
fn rounded_values_are_named_in_a_proof() {
    let nodes = "id,v\na,33.333333333333336\nb,33.333333333333336\nc,33.333333333333336\nd,100";
    let file = Reader::new()
        .value("v")
        .decimals(2)
        .edge_list_with_nodes("a b\nb c\nc d".as_bytes(), nodes.as_bytes());
    let outcome = Search::on_graph(file.unwrap().graph(), 2).sizes(equipart::Balance::any()).find().unwrap();
    let equipart::Outcome::Impossible(reason) = outcome else { panic!("{outcome:?}") };
    assert!(reason.to_string().contains("round"), "{reason}");
}

#[test]
fn networkx_has_two_forms() {
    let nodes = r#""nodes": [{"p": 4350.0, "id": [0, 1], "n": "\u00d6l NaN", "x": "-090.5", "y": "+44.25", "z": NaN},
        {"id": 7, "p": "12", "n": "b", "x": 1e-50, "y": 2, "z": -Infinity}]"#;
    let reader = Reader::new().value("p").name("n").position("x", "y").edge_weight("w");
    for links in [
        r#""adjacency": [[{"id": 7, "w": 0.25}], [{"id": [0, 1], "w": 0.25000000000000006}]]"#,
        r#""multigraph": true, "links": [{"source": 7, "target": [0, 1], "key": 0, "w": 0.25}]"#,
        r#""directed": true, "edges": [{"source": [0, 1], "target": 7, "w": "0.25"}]"#,
    ] {
        let file = reader.networkx(format!("{{{links},\n{nodes}}}").as_bytes()).unwrap();
        let expected =
            Graph::from_weighted_edges([4350, 12], [(0, 1, 25)]).unwrap().with_names(["Öl NaN", "b"]);
        assert_eq!(file.graph(), &expected.unwrap());
        assert_eq!(file.graph().position(0), Some([-90.5, 44.25]));
        assert!(file.columns().eq(["p", "id", "n", "x", "y", "z"]));
        refused(file.layer("z"), (2, 94), "missing");
    }
}

#[test]
fn networkx_faults_have_places() {
    for (text, column, words) in [
        ("[]", 1, "object"),
        (r#"{"é": x}"#, 7, "not valid JSON"),
        (r#"{"nodes": [{"id": 1}]}"#, 1, "`adjacency`"),
        (r#"{"nodes": [{"id": 1}, {"id": 1}], "edges": []}"#, 30, "earlier"),
        (r#"{"nodes": [{"id": 1}], "adjacency": []}"#, 37, "0 lists for 1 node"),
        (r#"{"nodes": [{"id": 1}], "adjacency": [[{"id": 2}]]}"#, 46, "id `2`"),
        (r#"{"nodes": [{"id": 1, "q": 1}], "edges": []}"#, 12, "they have `id`, `q`"),
        (r#"{"nodes": [{"id": 1}, {"id": 2, "p": 1}], "edges": []}"#, 12, "no attribute `p`"),
    ] {
        refused(Reader::new().value("p").networkx(text.as_bytes()), (1, column), words);
    }
}

#[test]
fn any_names_come_back_from_csv() {
    let names =
        ["=A1", "'=A1", "-5", "@x", "a,\"b\"", " c ", "d\r\ne", "#f", "007", "7", "", "node", "'", "g;h"];
    let graph = Graph::from_edges([1; 14], [(0, 1)]).unwrap().with_names(names).unwrap();
    let plan = Partition::from_node_labels(&graph, (0..14).rev()).unwrap();
    assert!(plan.to_csv().starts_with("node,group\n'=A1,13\n''=A1,12\n-5,11\n'@x,10\n"));
    assert_eq!(Partition::from_csv(&graph, plan.to_csv().as_bytes()), Ok(plan));
}

#[test]
fn partitions_are_read_as_others_save_them() {
    let graph = Graph::from_edges([1; 3], [(0, 1)]).unwrap().with_names(["=a", "007", "c d"]).unwrap();
    let read = |text: &str| Partition::from_csv(&graph, text.as_bytes());
    for text in [
        "0\n1\n1\n",
        "\u{feff}Group;Node;note\r\n1;7;x\r\n1;\"c d\";\r\n0;=a;\r\n;;\r\n",
        "c d\t1\n007\t1\n'=a\t0",
    ] {
        assert_eq!(read(text), Partition::from_node_labels(&graph, [0, 1, 1]));
    }
    refused(read("node,group\n=a,0\nc d,1"), (3, 6), "`007` has no group");
    refused(read("node,group\n=a,0\n=a,0"), (3, 1), "twice");
    refused(read("node,group\nb,0"), (2, 1), "no node `b`");
    refused(read("node,group\n=a,-1"), (2, 4), "`-1`");
    refused(read("0\n0\n0\n0"), (4, 1), "only 3 nodes");
}

#[test]
fn metis_lists_of_any_length_and_order_keep_their_weights() {
    for leaves in 1..70_usize {
        for repeats in [0, 1] {
            let weight = |leaf: usize| 10_u32.pow(leaf as u32 % 10) + leaf as u32;
            let shuffled = (0..leaves + repeats).map(|index| 2 + index * 71 % leaves);
            let hub: Vec<_> = shuffled.map(|leaf| format!("{leaf} {}", weight(leaf))).collect();
            let others: Vec<_> = (2..leaves + 2).map(|leaf| format!("1 {}", weight(leaf))).collect();
            let edges = leaves + repeats;
            let file = format!("{} {edges} 1\n{}\n{}", leaves + 1, hub.join(" "), others.join("\n"));
            // The loop makes the count of the header right for a repeat that only the hub lists.
            let file = if repeats == 1 { format!("{file} {} 1", leaves + 1) } else { file };
            let star = (1..=leaves).map(|node| (0, node, weight(node + 1)));
            let weighted = Reader::new().metis(file.as_bytes()).unwrap();
            assert!(weighted.graph().edges().eq(star.clone()), "{file}");
            let plain = Reader::new().edge_weight("").metis(file.as_bytes()).unwrap();
            assert!(plain.graph().edges().eq(star.map(|(hub, leaf, _)| (hub, leaf, 1))), "{file}");
        }
    }
}

#[test]
fn a_fault_far_down_a_metis_file_has_its_line() {
    let nodes = 40_000;
    for ending in ["\n", "\r\n", "\r"] {
        let mut lines = vec![format!("{nodes} {nodes}"), "2".to_owned()];
        for node in 2..nodes {
            lines.push(format!("{} {}", node + 1, node - 1));
            if node % 1000 == 0 {
                lines.push("% a comment".to_owned());
            }
        }
        lines.push(format!("{} 1", nodes - 1));
        let error = Reader::new().metis(lines.join(ending).as_bytes()).unwrap_err();
        assert!(matches!(error, Error::Text { line, .. } if line == lines.len()), "{error}");
    }
}

#[test]
fn ids_that_are_numbers_name_one_node_however_early_they_come() {
    let path: Vec<_> = (0..600).map(|id| format!("{id} {}", id + 1)).collect();
    let file = format!("500 007\n+7 500\n{}", path.join("\n"));
    let graph = Reader::new().edge_list(file.as_bytes()).unwrap().into_graph();
    assert_eq!(graph.node_count(), 603);
    assert!((0..603).all(|node| graph.node_named(&graph.name(node).unwrap()) == Some(node)));
    assert_eq!(graph.node_named("601"), None);
}

#[test]
fn the_next_line_of_a_metis_file_does_not_stand_in_for_an_empty_one() {
    let error = metis("3 2\n2 3\n\n1\n").unwrap_err().to_string();
    assert!(error.contains("node 1 lists node 2, which does not list it"), "{error}");
    assert!(metis("3 2\n2\n\n1\n").is_err());
}
