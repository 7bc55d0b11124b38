//! The stored forms of a graph and of its partitions. They have no text, so they are structs.
//!
//! Every field is always written, because some formats can't tell that one is missing.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::graph::Names;
use crate::grid::Source;
use crate::partition::graph::{Neighbourhood, Topology, on_graph};
use crate::runtime::Meter;
use crate::{Cell, Error, Graph, Partition};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Graph", deny_unknown_fields)]
struct StoredGraph {
    values: Vec<u32>,
    edges: Vec<(usize, usize, u32)>,
    names: Option<Vec<Box<str>>>,
    /// What the first node is called, if there are no names.
    first_number: u32,
    positions: Option<Vec<[f64; 2]>>,
    decimals: u32,
    rounded: bool,
    weight_decimals: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Partition", deny_unknown_fields)]
struct StoredPartition {
    graph: Graph,
    links: Vec<(usize, usize)>,
    walls: Vec<(usize, usize)>,
    groups: Vec<usize>,
}

impl StoredGraph {
    fn of(graph: &Graph) -> Self {
        let (names, first_number) = match graph.names() {
            Names::Counted(first) => (None, *first as u32),
            Names::Listed { names, .. } => (Some(names.clone()), 0),
        };
        let source = graph.values().source();
        Self {
            values: (0..graph.node_count()).filter_map(|node| graph.get(node)).collect(),
            edges: graph.edges().collect(),
            names,
            first_number,
            positions: graph.positions().map(<[_]>::to_vec),
            decimals: source.decimals,
            rounded: source.is_rounded,
            weight_decimals: graph.weight_decimals(),
        }
    }

    fn checked(self) -> Result<Graph, Error> {
        let source = Source { decimals: self.decimals, is_rounded: self.rounded, georeference: None };
        let mut graph = Graph::from_weighted_edges(self.values, self.edges)?
            .with_scales(source, self.weight_decimals)
            .counted_from(self.first_number.min(1) as usize);
        if let Some(names) = self.names {
            graph = graph.with_names(names)?;
        }
        match self.positions {
            Some(positions) => graph.with_positions(positions),
            None => Ok(graph),
        }
    }
}

impl StoredPartition {
    fn of(partition: &Partition<Graph>) -> Self {
        let Topology { links, walls, .. } = partition.neighbourhood().topology(partition.values());
        let [links, walls] =
            [links, walls].map(|pairs| pairs.iter().map(|(one, other)| (one.col, other.col)).collect());
        Self { graph: partition.graph().clone(), links, walls, groups: partition.node_labels().collect() }
    }

    fn checked(self) -> Result<Partition<Graph>, Error> {
        let cells = |&(one, other): &(usize, usize)| (Cell::new(0, one), Cell::new(0, other));
        let [links, walls] = [self.links, self.walls].map(|pairs| pairs.iter().map(cells).collect());
        let topology = Topology { graph: Some(self.graph.clone()), links, walls, ..Topology::default() };
        let values = self.graph.values();
        let meter = &Meter::default();
        topology.check(values, meter).map_err(|error| on_graph(error, &self.graph))?;
        Ok(Partition::from_node_labels(&self.graph, self.groups)?
            .with_neighbourhood(Neighbourhood::unmetered(&topology, values)))
    }
}

macro_rules! store_as {
    ($kind:ty, $stored:ty) => {
        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$stored>::of(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$stored>::deserialize(deserializer)?.checked().map_err(de::Error::custom)
            }
        }
    };
}

store_as!(Graph, StoredGraph);
store_as!(Partition<Graph>, StoredPartition);
