//! The graph files of METIS: a header `nodes edges [fmt [ncon]]`, and then a line for each node.
//!
//! ```text
//! 3 2 1        3 nodes and 2 edges, and the edges have weights
//! 2 7          node 1 has an edge of weight 7 to node 2
//! 1 7 3 4      node 2 has that edge too, and one of weight 4 to node 3
//! 2 4
//! ```
//!
//! The lines become adjacency lists as they are read, and one pass at the end checks that both ends list each edge.

use std::io::Read;

use super::Reader;
use super::dataset::{Columns, Dataset, Draft};
use crate::Error;
use crate::graph::{Edges, Graph, Names};
use crate::input::Lines;
use crate::input::table::refuse_other_format;
use crate::rows::Rows;
use crate::text::{Excerpt, counted, quoted};

/// The most weights that one node may have. Each is a column with a name.
const MAX_NCON: usize = 1 << 10;

/// The most weights that all nodes together may have, which take 1 GiB.
const MAX_WEIGHTS: u64 = 1 << 28;

impl Reader {
    /// Reads a METIS graph file. Its nodes are named from 1, and so are the columns of its weights.
    ///
    /// ```
    /// let file = "% a path, and a node on its own\n4 2\n2\n1 3\n2\n\n";
    /// let graph = equipart::graph::Reader::new().metis(file.as_bytes())?.into_graph();
    /// assert_eq!((graph.node_count(), graph.edge_count()), (4, 2));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Io`], or [`Error::Text`] with the place of the fault, such as a count that disagrees with
    /// the header. [`Error::BadNode`] for a weight that [`decimals`](Self::decimals) makes too large.
    pub fn metis(&self, mut input: impl Read) -> Result<Dataset, Error> {
        read(self, &mut input)
    }
}

fn read(reader: &Reader, input: &mut dyn Read) -> Result<Dataset, Error> {
    let mut lines = Lines::new(input, |_| Ok(()))?;
    let header = loop {
        let Some(line) = lines.next_line()? else {
            return Err(lines.error_at_end("the file has no header `nodes edges`".to_owned()));
        };
        refuse_other_format(line)?;
        if !is_comment(line) && !line.text.trim().is_empty() {
            break MetisHeader::new(line)?;
        }
    };
    let mut body = NodeLines {
        starts: vec![0],
        adds_parallel: reader.add_parallel,
        is_weighted: header.has_edge_weights && reader.is_weighted(),
        ..NodeLines::default()
    };
    let promise = format!("the header says {}", counted(header.nodes as u64, "node"));
    while let Some(line) = lines.next_line()? {
        if is_comment(line) {
            continue;
        }
        if body.lines.len() < header.nodes {
            body.add_node(&header, line)?;
        } else if !line.text.trim().is_empty() {
            return Err(line
                .error(line.text, format!("{promise}, but this is one more; an empty line is a node too")));
        }
    }
    if body.lines.len() < header.nodes {
        return Err(lines.error_at_end(format!("{promise}, but the file ends after {}", body.lines.len())));
    }
    body.check_symmetry()?;
    body.check_edge_count(&header)?;
    let decimals = reader.numbers.decimals.unwrap_or(0);
    let columns = Columns::Whole { names: header.columns, values: body.values, line: header.line, decimals };
    let edges = Edges::from_lists(Rows::from_starts(body.starts, body.others), body.weights);
    Draft { nodes: header.nodes, names: Names::Counted(1), edges, weight_decimals: 0, columns }.finish(reader)
}

fn is_comment(line: Excerpt<'_>) -> bool {
    line.text.trim_ascii_start().starts_with('%')
}

struct MetisHeader {
    line: usize,
    nodes: usize,
    edges: usize,
    /// The names of the numbers that start a node's line: its size and its weights.
    columns: Vec<String>,
    has_edge_weights: bool,
}

impl MetisHeader {
    fn new(line: Excerpt<'_>) -> Result<Self, Error> {
        let refuse = |message: String| Err(line.error(line.text, message));
        let mut words = Words { line, at: 0 };
        let (Some(nodes), Some(edges), fmt, ncon, None) =
            (words.next()?, words.next()?, words.next()?, words.next()?, words.next()?)
        else {
            return refuse("a METIS header has from 2 to 4 numbers: `nodes edges fmt ncon`".to_owned());
        };
        let fmt = fmt.unwrap_or(0);
        let ncon = ncon.unwrap_or(0) as usize;
        let has_node_weights = fmt / 10 % 10 == 1;
        let most_edges = (u64::from(nodes) * (u64::from(nodes) + 1) / 2).min(Graph::MAX_EDGES as u64);
        if !(1..=Graph::MAX_NODES).contains(&(nodes as usize)) {
            return refuse(format!("a graph has from 1 to {} nodes, not {nodes}", Graph::MAX_NODES));
        } else if u64::from(edges) > most_edges {
            let nodes = counted(nodes.into(), "node");
            return refuse(format!("{edges} edges are too many for a graph of {nodes}"));
        } else if ![0, 1, 10, 11, 100, 101, 110, 111].contains(&fmt) {
            return refuse(format!("`fmt` has up to three digits, each 0 or 1, but this is {fmt}"));
        } else if ncon > 0 && !has_node_weights {
            return refuse(format!("`ncon` is {ncon}, but `fmt` says that nodes have no weights"));
        } else if ncon > MAX_NCON || ncon as u64 * u64::from(nodes) > MAX_WEIGHTS {
            return refuse(format!("{ncon} weights for each node are too many"));
        }
        let mut columns: Vec<_> = (1..=ncon.max(has_node_weights.into())).map(|at| at.to_string()).collect();
        if fmt >= 100 {
            columns.insert(0, "size".to_owned());
        }
        let has_edge_weights = fmt % 10 == 1;
        Ok(Self {
            line: line.number,
            nodes: nodes as usize,
            edges: edges as usize,
            columns,
            has_edge_weights,
        })
    }
}

/// What has been read so far from the line of each node. The vectors grow as lines come, since the header's counts may be wrong.
#[derive(Default)]
struct NodeLines {
    adds_parallel: bool,
    /// Whether the weights of edges are written and wanted.
    is_weighted: bool,
    /// For each node, the number of its line.
    lines: Vec<usize>,
    /// The sizes and weights of the first node, then those of the second, and so on.
    values: Vec<u32>,
    /// Where each node's neighbours start in `others`, and then the length of `others`.
    starts: Vec<u32>,
    /// The neighbours of each node, ascending.
    others: Vec<u32>,
    /// The weight of the edge to each of `others`, or nothing if all weigh 1.
    weights: Vec<u32>,
    /// How many neighbours were listed, with loops and repeats.
    listed: usize,
    /// How often a node was listed as its own neighbour.
    loops: usize,
    /// The current line's neighbours, each with the weight of its edge.
    arcs: Vec<(u32, u32)>,
}

impl NodeLines {
    fn add_node(&mut self, header: &MetisHeader, line: Excerpt<'_>) -> Result<(), Error> {
        let node = self.lines.len();
        let mut words = Words { line, at: 0 };
        self.lines.push(line.number);
        for _ in &header.columns {
            self.values.push(words.require("a weight or size of this node")?);
        }
        self.arcs.clear();
        while let Some(other) = words.next()? {
            self.listed += 1;
            if !(1..=header.nodes).contains(&(other as usize)) {
                return Err(words.error(format!("nodes go from 1 to {}, but this is {other}", header.nodes)));
            } else if self.listed > 2 * header.edges {
                let edges = counted(header.edges as u64, "edge");
                return Err(words.error(format!("the header says {edges}, but the file lists more")));
            }
            let weight =
                if header.has_edge_weights { words.require("the weight of the last edge")? } else { 1 };
            if other as usize == node + 1 {
                self.loops += 1;
            } else {
                self.arcs.push((other - 1, if self.is_weighted { weight } else { 1 }));
            }
        }
        self.end_list(node)
    }

    /// Stores the neighbours just read, in `arcs`, as the adjacency list of `node`, merging any that repeat.
    fn end_list(&mut self, node: usize) -> Result<(), Error> {
        self.arcs.sort_unstable();
        for repeats in self.arcs.chunk_by(|one, other| one.0 == other.0) {
            let (other, lightest) = repeats[0];
            let (_, heaviest) = repeats[repeats.len() - 1];
            let refuse = |fault: String| self.edge_error(node, other as usize, &fault);
            let weight = if self.adds_parallel {
                let sum = repeats.iter().try_fold(0_u32, |sum, arc| sum.checked_add(arc.1));
                sum.ok_or_else(|| refuse(format!("adds up to more than {}", u32::MAX)))?
            } else if lightest == heaviest {
                lightest
            } else {
                let advice = "add them up with `add_parallel(true)`";
                return Err(refuse(format!("weighs both {lightest} and {heaviest}: {advice}")));
            };
            self.others.push(other);
            if self.is_weighted || self.adds_parallel {
                self.weights.push(weight);
            }
        }
        self.starts.push(self.others.len() as u32);
        Ok(())
    }

    /// Checks that each edge is in the lists of both its ends. Lists are sorted, so as the nodes are taken in order,
    /// each node must be the first unmatched entry in the list of every later neighbour.
    fn check_symmetry(&self) -> Result<(), Error> {
        let mut unmatched = self.starts.clone();
        for node in 0..self.lines.len() {
            for arc in unmatched[node] as usize..self.starts[node + 1] as usize {
                let other = self.others[arc] as usize;
                let back = unmatched[other] as usize;
                if other < node
                    || back == self.starts[other + 1] as usize
                    || self.others[back] as usize > node
                {
                    return Err(self.one_sided(node, other));
                } else if self.others[back] as usize != node {
                    return Err(self.one_sided(other, self.others[back] as usize));
                } else if self.weights.get(arc) != self.weights.get(back) {
                    let fault = format!("weighs both {} and {}", self.weights[arc], self.weights[back]);
                    return Err(self.edge_error(other, node, &fault));
                }
                unmatched[other] += 1;
            }
        }
        Ok(())
    }

    /// Checks the number of edges against the header's. Programs differ on whether loops and repeats count, so both
    /// ways are accepted.
    fn check_edge_count(&self, header: &MetisHeader) -> Result<(), Error> {
        let found = self.others.len() / 2;
        if [found, found + self.loops, self.listed / 2].contains(&header.edges) {
            return Ok(());
        }
        let edges = counted(header.edges as u64, "edge");
        let message = format!("the header says {edges}, but the file has {found}");
        Err(Error::Text { line: header.line, column: 1, message })
    }

    fn one_sided(&self, node: usize, other: usize) -> Error {
        let message = format!("node {} lists node {}, which does not list it", node + 1, other + 1);
        Error::Text { line: self.lines[node], column: 1, message }
    }

    fn edge_error(&self, node: usize, other: usize, fault: &str) -> Error {
        let message = format!("the edge between nodes {} and {} {fault}", other + 1, node + 1);
        Error::Text { line: self.lines[node], column: 1, message }
    }
}

/// The whole numbers of a line.
struct Words<'a> {
    line: Excerpt<'a>,
    /// The byte just past the last number that was read.
    at: usize,
}

impl Words<'_> {
    #[inline]
    fn next(&mut self) -> Result<Option<u32>, Error> {
        let bytes = self.line.text.as_bytes();
        while bytes.get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
        if self.at == bytes.len() {
            return Ok(None);
        }
        let mut number = 0_u64;
        while let Some(&byte) = bytes.get(self.at) {
            if byte.is_ascii_digit() {
                number = number * 10 + u64::from(byte - b'0');
            } else if byte.is_ascii_whitespace() {
                break;
            } else {
                return Err(self.not_a_number());
            }
            if number > u64::from(u32::MAX) {
                return Err(self.not_a_number());
            }
            self.at += 1;
        }
        Ok(Some(number as u32))
    }

    #[inline]
    fn require(&mut self, what: &str) -> Result<u32, Error> {
        self.next()?.ok_or_else(|| self.line.error(&self.line.text[self.at..], format!("{what} is missing")))
    }

    /// The word that is being read, or has just been.
    fn word(&self) -> &str {
        let is_space = |symbol: char| symbol.is_ascii_whitespace();
        let start = self.line.text[..self.at].rfind(is_space).map_or(0, |space| space + 1);
        self.line.text[start..].split(is_space).next().unwrap_or_default()
    }

    #[cold]
    fn not_a_number(&self) -> Error {
        let found = quoted(self.word());
        self.error(format!("a METIS file has whole numbers up to {}, but this is {found}", u32::MAX))
    }

    #[cold]
    fn error(&self, message: String) -> Error {
        self.line.error(self.word(), message)
    }
}
