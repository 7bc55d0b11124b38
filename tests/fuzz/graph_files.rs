//! The readers of graphs and of their partitions, on files that follow their formats and are then damaged.

use equipart::graph::Reader;
use equipart::{Error, Graph, Partition};

use crate::common::generate::Random;
use crate::mutate::{check_error, lines, mutated_text};
use crate::runner::fuzz;

const CASES: u64 = 3000;

const METIS: &[&str] = &["% c\n4 2\n2\n1 3\n2\n\n", "3 3 111 2\n1 2 3 2 5 3 6\n1 4 5 1 5 3 7\n1 6 7 1 6 2 7"];
const EDGES: &[&str] = &[
    "a b\nb c # d\n",
    "from,to,w\na,b,1.5\n\"b\",c,2\nb,a,1.5",
    "a;b;0,25\nb;c;3",
    "a b {'w': 1}\nb c {'w': 2e-3}",
    "a b {'n': {'é': \"it's\"}, 'weight': np.float64(1.5)}\nb a {}",
    "Roads\n#,To,From,Weight\n1,a,b,4294967295\n2,b,a,1",
    "# from to\na b 1\nb c 2",
];
const NODES: &[&str] = &[
    "id,1,2\na,1,2.5\nb,3,4\nc,5,6",
    "id\t1\t2\n\"c\"\t1\t0,5\nb\t2\t7\na\t3\t8\n=d\t4\t9",
    "Towns\n# 1;2;Node\n1;2;a\n3;4;b\n5;6;c",
];
const JSON: &[&str] = &[
    r#"{"multigraph":true,"nodes":[{"id":0,"1":1,"2":NaN},{"id":"a\n","1":"2"}],"adjacency":[[{"id":"a\n","w":0.1}],[]]}"#,
    "{\"nodes\": [{\"id\": [0,\n 1], \"1\": 1, \"2\": 2}],\n\"links\": [{\"source\": [0,1], \"target\": [0,1], \"w\": 1}]}",
];

fn reader(random: &mut Random) -> Reader {
    let options: [fn(Reader) -> Reader; 10] = [
        |reader| reader.edge_weight("w"),
        |reader| reader.name("2"),
        |reader| reader.position("1", "2"),
        |reader| reader.decimals(2),
        |reader| reader.decimals(u32::MAX),
        |reader| reader.header(true),
        |reader| reader.edge_weight(""),
        |reader| reader.ends("to", "from"),
        |reader| reader.id("id"),
        |reader| reader.add_parallel(true),
    ];
    let reader = Reader::new().value(random.pick(&["", "", "1"]));
    options.iter().fold(reader, |reader, option| if random.one_in(12) { option(reader) } else { reader })
}

fn damaged(random: &mut Random, samples: &[&str]) -> String {
    let text = random.pick(samples).to_owned();
    mutated_text(random, text)
}

/// A message may list many columns, so only its place is checked.
fn check_place(error: &Error, file: &str, nodes: &str) {
    if let Error::Text { message, .. } = error {
        let mut error = error.clone();
        let text = if message.starts_with("in the table of nodes") { nodes } else { file };
        if let Error::Text { message, .. } = &mut error {
            *message = message.chars().take(100).collect();
        }
        check_error(&error, &lines(text));
    } else {
        assert!(matches!(error, Error::BadNode { .. } | Error::SkippedGroup { .. }), "{error:?}");
    }
}

#[test]
fn graphs() {
    let generate = |random: &mut Random| {
        let format = random.below(4);
        (format, reader(random), damaged(random, [METIS, EDGES, EDGES, JSON][format]), damaged(random, NODES))
    };
    fuzz(CASES, generate, |(format, reader, file, nodes)| {
        let dataset = match format {
            0 => reader.metis(file.as_bytes()),
            1 => reader.edge_list(file.as_bytes()),
            2 => reader.edge_list_with_nodes(file.as_bytes(), nodes.as_bytes()),
            _ => reader.networkx(file.as_bytes()),
        };
        let Ok(dataset) = dataset.inspect_err(|error| check_place(error, file, nodes)) else { return false };
        let graph = dataset.graph();
        let count = dataset.graph().node_count();
        for column in dataset.columns() {
            for length in
                [dataset.layer(column).map(|all| all.len()), dataset.text(column).map(|all| all.len())]
            {
                length.map_or_else(
                    |error| check_place(&error, file, nodes),
                    |length| assert_eq!(length, count),
                );
            }
        }
        let rebuilt =
            Graph::from_weighted_edges((0..count).filter_map(|node| graph.get(node)), graph.edges());
        assert_eq!(
            &rebuilt.unwrap().with_names((0..count).filter_map(|node| graph.name(node))).unwrap(),
            graph
        );
        let plan = Partition::from_node_labels(graph, 0..count).unwrap();
        assert_eq!(Partition::from_csv(graph, plan.to_csv().as_bytes()), Ok(plan));
        true
    });
}

#[test]
fn partitions() {
    let graph = Graph::from_edges([1; 3], [(0, 1)]).unwrap().with_names(["=a", "007", "c,d"]).unwrap();
    let samples = ["0\n1\n1\n", "node,group\n'=a,0\n007,1\n\"c,d\",0\n", "group;node\n0;7\n0;=a\n0;c,d"];
    fuzz(
        CASES,
        |random| damaged(random, &samples),
        |text| {
            Partition::from_csv(&graph, text.as_bytes())
                .inspect_err(|error| check_place(error, text, ""))
                .is_ok()
        },
    );
}
