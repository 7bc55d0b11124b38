//! Graphs on the command line.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use equipart::graph::{Dataset, Reader};
use equipart::{Balance, Error, Graph, Partition, Search};

use crate::failure::{Failure, bad_usage, in_file};
use crate::options::{Format, Options};
use crate::source::{Pair, Source};

pub struct GraphFile {
    dataset: Dataset,
    format: Format,
}

/// Without positions, islands are joined by the numbers of their nodes. On a real map that could link two far shores, so a file
/// that seems to have coordinates must name them.
fn check_unused_coordinates(dataset: &Dataset) -> Result<(), Failure> {
    let column_with = |ends: [&str; 2]| {
        let stem = |name: &str| name.trim_end_matches(|symbol: char| symbol.is_ascii_digit()).to_lowercase();
        dataset.columns().find(|name| ends.iter().any(|end| stem(name).ends_with(end)))
    };
    match (dataset.graph().position(0), column_with(["lon", "longitude"]), column_with(["lat", "latitude"])) {
        (None, Some(longitude), Some(latitude)) => Err(bad_usage(format!(
            "to join each island to the nearest shore, give the positions, such as `--position {longitude} {latitude}`"
        ))),
        _ => Ok(()),
    }
}

impl GraphFile {
    pub fn read(input: impl Read, format: Format, options: &Options) -> Result<Self, Failure> {
        let reader = options.graph_reader(format);
        let dataset = match (format, &options.nodes) {
            (Format::Metis, _) => reader.metis(input),
            (Format::Networkx, _) => reader.networkx(input),
            (_, Some(nodes)) => reader.edge_list_with_nodes(input, open(nodes)?),
            (_, None) => reader.edge_list(input),
        };
        // A grid's name or header may look like that of an edge list.
        let is_guess = format == Format::Edges && options.format.is_none() && options.graph_flag().is_none();
        match dataset {
            Ok(dataset) => {
                if options.join_islands {
                    check_unused_coordinates(&dataset)?;
                }
                Ok(Self { dataset, format })
            }
            Err(error @ Error::Text { .. }) if is_guess => {
                Err(Failure::from(error).with_advice("if the file is no edge list, use `--format grid`"))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn node(&self, name: &str) -> Result<usize, Failure> {
        let graph = self.dataset.graph();
        graph.node_named(name).or_else(|| graph.node_named(name.trim())).ok_or_else(|| {
            let first = graph.name(0).unwrap_or_default();
            bad_usage(format!("no node is named `{name}`: the first is `{first}`"))
        })
    }

    fn pin(&self, text: &str) -> Result<(usize, usize), Failure> {
        let parts = text.rsplit_once(',').and_then(|(name, group)| Some((name, group.trim().parse().ok()?)));
        let (name, group) = parts.ok_or_else(|| {
            bad_usage(format!("expected a node and a group, such as 7,0, but got `{text}`"))
        })?;
        Ok((self.node(name)?, group))
    }

    /// For each node of `other`, the node of the same name in this graph.
    fn nodes_of(&self, other: &Graph) -> Result<Vec<usize>, Failure> {
        (0..other.node_count()).map(|node| self.node(&other.name(node).unwrap_or_default())).collect()
    }

    fn read_links(&self, path: &Path) -> Result<Vec<Pair<Self>>, Failure> {
        let bytes = fs::read(path)?;
        let read = |reader: Reader| reader.edge_weight("").edge_list(&bytes[..]);
        // A first link that shares no end with the others is refused as a possible header. Reading it as a link is
        // safe here, because the names in a header would be no nodes of the graph.
        let links = read(Reader::new())
            .or_else(|error| read(Reader::new().header(false)).map_err(|_| error))
            .map_err(|error| {
                Failure::SideFile(error)
                    .with_advice("a file of links has two nodes a line, or the header `from,to`")
            })?
            .into_graph();
        let nodes = self.nodes_of(&links)?;
        Ok(links.edges().map(|(one, other, _)| (nodes[one], nodes[other])).collect())
    }

    /// A file of pins is a table of nodes, with a column `group`.
    fn read_pins(&self, path: &Path) -> Result<Vec<(usize, usize)>, Failure> {
        let bytes = fs::read(path)?;
        let read = |reader: Reader| reader.value("group").edge_list_with_nodes(&b"from,to"[..], &bytes[..]);
        // Where the header leaves a doubt, `node` settles it, as it does in a plan.
        let pinned = read(Reader::new())
            .or_else(|error| read(Reader::new().id("node")).map_err(|_| error))
            .map_err(|error| {
                Failure::SideFile(error).with_advice("a file of pins has the header `node,group`")
            })?
            .into_graph();
        let groups = (0..).map_while(|node| pinned.get(node)).map(|group| group as usize);
        Ok(self.nodes_of(&pinned)?.into_iter().zip(groups).collect())
    }
}

impl Source for GraphFile {
    type Map = Graph;

    fn search(&mut self, options: &Options) -> Result<Search<Graph>, Failure> {
        let pairs =
            |texts: &[String]| texts.iter().map(|text| self.pair(text)).collect::<Result<Vec<_>, _>>();
        let mut links = pairs(&options.link)?;
        if let Some(path) = &options.links {
            links.extend(self.read_links(path).map_err(|error| in_file(path, error))?);
        }
        Ok(Search::on_graph(self.dataset.graph(), options.k).links(links).walls(pairs(&options.wall)?))
    }

    fn with_layer(
        &self,
        search: Search<Graph>,
        name: &str,
        rule: Balance,
        _: &Options,
    ) -> Result<Search<Graph>, Failure> {
        Ok(search.layer(&self.dataset.layer(name)?, rule))
    }

    /// A name may hold commas itself, so the text is split at each comma in turn.
    fn pair(&self, text: &str) -> Result<Pair<Self>, Failure> {
        let splits =
            text.match_indices(',').map(|(at, _)| Ok((self.node(&text[..at])?, self.node(&text[at + 1..])?)));
        let (mut pairs, mut errors): (Vec<_>, Vec<_>) = splits.partition(Result::is_ok);
        match (pairs.pop(), errors.pop()) {
            (Some(pair), _) if pairs.is_empty() => pair,
            (None, Some(error)) => error,
            _ => Err(bad_usage(format!("`{text}` does not name just one pair of nodes, as A,B does"))),
        }
    }

    fn pins(&self, options: &Options) -> Result<Vec<(usize, usize)>, Failure> {
        let mut pins = options.pin.iter().map(|text| self.pin(text)).collect::<Result<Vec<_>, _>>()?;
        if let Some(path) = &options.pins {
            pins.extend(self.read_pins(path).map_err(|error| in_file(path, error))?);
        }
        Ok(pins)
    }

    fn read_start(&self, path: &Path) -> Result<Partition<Graph>, Failure> {
        Partition::from_csv(self.dataset.graph(), open(path)?).map_err(|error| in_file(path, error))
    }

    fn read_labelling(&self, path: &Path) -> Result<Result<Partition<Graph>, Error>, Failure> {
        match Partition::from_csv(self.dataset.graph(), open(path)?) {
            labelling @ (Ok(_) | Err(Error::SkippedGroup { .. })) => Ok(labelling),
            Err(error) => Err(in_file(path, error)),
        }
    }

    fn renamed(partition: &Partition<Graph>, names: &[usize]) -> Result<Partition<Graph>, Error> {
        Partition::from_node_labels(partition.graph(), partition.node_labels().map(|old| names[old]))
    }

    fn printed(&self, partition: &Partition<Graph>, _: bool) -> String {
        let mut text = self.labels(partition);
        text.pop();
        text
    }

    fn labels(&self, partition: &Partition<Graph>) -> String {
        if self.format != Format::Metis {
            return partition.to_csv();
        }
        // Formatting a number takes far longer than copying it, so each is formatted once.
        let lines: Vec<String> = partition.groups().map(|group| format!("{}\n", group.number())).collect();
        partition.node_labels().map(|group| lines[group].as_str()).collect()
    }

    fn raster(_: &Partition<Graph>) -> Option<String> {
        None
    }
}

fn open(path: &Path) -> Result<File, Failure> {
    File::open(path).map_err(|error| in_file(path, error))
}
