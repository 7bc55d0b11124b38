//! The graph files of METIS: a header `nodes edges [fmt [ncon]]`, and then a line for each node.

use std::io::Read;

use super::dataset::{Columns, Dataset, Draft};
use super::document::refuse_other_format;
use super::options::Reader;
use crate::Error;
use crate::graph::{Edges, Graph};
use crate::input::{Line, Lines};
use crate::text::{counted, quoted};

/// The most weights that a node may have, and that all nodes together may have.
const MAX_NCON: usize = 1 << 10;
const MAX_WEIGHTS: u64 = 1 << 28;

pub(super) fn read(reader: &Reader, input: &mut dyn Read) -> Result<Dataset, Error> {
    let mut lines = Lines::new(input, |_| Ok(()))?;
    let header = loop {
        let Some(line) = lines.next_line()? else {
            return Err(lines.error_at_end("the file has no header `nodes edges`".to_owned()));
        };
        refuse_other_format(line)?;
        if !is_comment(line) && !line.text.trim().is_empty() {
            break Header::new(line)?;
        }
    };
    let mut body = Body {
        starts: vec![0],
        adds_parallel: reader.add_parallel,
        is_weighted: header.has_edge_weights && reader.is_weighted(),
        ..Body::default()
    };
    while let Some(line) = lines.next_line()? {
        if is_comment(line) {
        } else if body.lines.len() < header.nodes {
            body.add_node(&header, line)?;
        } else if !line.text.trim().is_empty() {
            let nodes = counted(header.nodes as u64, "node");
            let message =
                format!("the header says {nodes}, but this is one more; an empty line is a node too");
            return Err(line.error(line.text, message));
        }
    }
    if body.lines.len() < header.nodes {
        let nodes = counted(header.nodes as u64, "node");
        let found = body.lines.len();
        return Err(lines.error_at_end(format!("the header says {nodes}, but the file ends after {found}")));
    }
    body.check_symmetry()?;
    body.check_edge_count(&header)?;
    let columns = Columns::Whole { names: header.columns, values: body.values, line: header.line };
    let edges = Edges::from_lists(body.starts, body.others, body.weights);
    Draft { nodes: header.nodes, ids: None, edges, weight_decimals: 0, columns }.finish(reader)
}

fn is_comment(line: Line<'_>) -> bool {
    line.text.trim_ascii_start().starts_with('%')
}

struct Header {
    line: usize,
    nodes: usize,
    edges: usize,
    /// The numbers that start a node's line.
    columns: Vec<String>,
    has_edge_weights: bool,
}

impl Header {
    fn new(line: Line<'_>) -> Result<Self, Error> {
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
            return refuse(format!(
                "{edges} edges are too many for a graph of {}",
                counted(nodes.into(), "node")
            ));
        } else if ![0, 1, 10, 11, 100, 101, 110, 111].contains(&fmt) {
            return refuse(format!("`fmt` has up to three digits, each 0 or 1, but this is {fmt}"));
        } else if ncon > 0 && !has_node_weights {
            return refuse(format!("`ncon` is {ncon}, but `fmt` says that nodes have no weights"));
        } else if ncon > MAX_NCON || ncon as u64 * u64::from(nodes) > MAX_WEIGHTS {
            return refuse(format!("{ncon} weights for each node are too many"));
        }
        let mut columns = Vec::new();
        if fmt >= 100 {
            columns.push("size".to_owned());
        }
        for weight in 0..ncon.max(has_node_weights.into()) {
            columns.push((weight + 1).to_string());
        }
        Ok(Self {
            line: line.number,
            nodes: nodes as usize,
            edges: edges as usize,
            columns,
            has_edge_weights: fmt % 10 == 1,
        })
    }
}

/// The lines of the nodes. It grows with what is read, since the header may be wrong.
#[derive(Default)]
struct Body {
    adds_parallel: bool,
    /// Whether the weights of edges are written and wanted.
    is_weighted: bool,
    /// By node.
    lines: Vec<usize>,
    values: Vec<u32>,
    /// Sorted adjacency lists, as in [`Edges`].
    starts: Vec<u32>,
    others: Vec<u32>,
    weights: Vec<u32>,
    /// The neighbours that were listed, with loops and repeats, and the loops among them.
    listed: usize,
    loops: usize,
    /// The current line's neighbours, each with the weight of its edge.
    arcs: Vec<(u32, u32)>,
}

impl Body {
    fn add_node(&mut self, header: &Header, line: Line<'_>) -> Result<(), Error> {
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

    /// Each edge must be in the lists of both its ends. Lists are sorted, so as the nodes are taken in order,
    /// each one must be the first unmatched entry in the list of every later neighbour.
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

    /// Writers differ on whether loops and repeats count.
    fn check_edge_count(&self, header: &Header) -> Result<(), Error> {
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
    line: Line<'a>,
    /// Just past the last one read.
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
        self.error(format!(
            "a METIS file has whole numbers up to {}, but this is {}",
            u32::MAX,
            quoted(self.word())
        ))
    }

    #[cold]
    fn error(&self, message: String) -> Error {
        self.line.error(self.word(), message)
    }
}
