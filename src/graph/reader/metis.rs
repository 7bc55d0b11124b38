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

use std::hash::{BuildHasher, RandomState};
use std::hint::select_unpredictable;
use std::io::Read;

use super::Reader;
use super::dataset::{Columns, Dataset, Draft};
use crate::Error;
use crate::graph::{Edges, Graph, Lists, Names};
use crate::input::table::refuse_other_format;
use crate::input::{Lines, is_line_break};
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
    let mut lines = Lines::unquoted(input)?;
    let header = loop {
        let Some(line) = lines.next_line()? else {
            return Err(lines.error_at_end("the file has no header `nodes edges`".to_owned()));
        };
        refuse_other_format(line)?;
        if !is_comment(line) && !line.text.trim().is_empty() {
            break MetisHeader::new(line)?;
        }
    };
    let mut body = NodeLines::new(reader, &header);
    let promise = || format!("the header says {}", counted(header.nodes as u64, "node"));
    while body.len() < header.nodes {
        let Some(line) = lines.peek_line()? else {
            return Err(lines.error_at_end(format!("{}, but the file ends after {}", promise(), body.len())));
        };
        if is_comment(line) {
            lines.next_line()?;
        } else {
            let length = body.add_node(&header, line)?;
            lines.pass_line(length);
        }
    }
    while let Some(line) = lines.next_line()? {
        if !is_comment(line) && !line.text.trim().is_empty() {
            let message = format!("{}, but this is one more; an empty line is a node too", promise());
            return Err(line.error(line.text, message));
        }
    }
    body.check_symmetry()?;
    body.check_edge_count(&header)?;
    let decimals = reader.numbers.decimals.unwrap_or(0);
    let columns = Columns::Whole { names: header.columns, values: body.values, line: header.line, decimals };
    let edges = Edges::from_lists(body.lists);
    Draft { nodes: header.nodes, names: Names::Counted(1), edges, weight_decimals: 0, columns }.finish(reader)
}

#[inline]
fn is_comment(line: Excerpt<'_>) -> bool {
    line.text.bytes().find(|&byte| !is_blank(byte)) == Some(b'%')
}

/// Whether a byte is white space within a line.
#[inline]
fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() && !is_line_break(byte)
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
struct NodeLines {
    adds_parallel: bool,
    /// Whether the weights of edges are written and wanted.
    is_weighted: bool,
    /// Pairs of a node and its line number minus its node number, for the first node and each one that follows a comment.
    line_offsets: Vec<(usize, usize)>,
    /// The sizes and weights of the first node, then those of the second, and so on.
    values: Vec<u32>,
    lists: Lists,
    /// How many neighbours were listed, with loops and repeats.
    listed: usize,
    /// How often a node was listed as its own neighbour.
    loops: usize,
}

impl NodeLines {
    fn new(reader: &Reader, header: &MetisHeader) -> Self {
        let is_weighted = header.has_edge_weights && reader.is_weighted();
        Self {
            adds_parallel: reader.add_parallel,
            is_weighted,
            line_offsets: Vec::new(),
            values: Vec::new(),
            lists: Lists::new(is_weighted || reader.add_parallel),
            listed: 0,
            loops: 0,
        }
    }

    /// The number of nodes so far.
    fn len(&self) -> usize {
        self.lists.starts.len() - 1
    }

    /// Reads the next node from the line with which `line` starts, and returns the length of that line.
    fn add_node(&mut self, header: &MetisHeader, line: Excerpt<'_>) -> Result<usize, Error> {
        let node = self.len();
        let mut words = Words { line, at: 0 };
        if self.line_offsets.last().is_none_or(|&(_, offset)| node + offset != line.number) {
            self.line_offsets.push((node, line.number - node));
        }
        for _ in &header.columns {
            self.values.push(words.require("a weight or size of this node")?);
        }
        while let Some(other) = words.next()? {
            self.listed += 1;
            if !(1..=header.nodes).contains(&(other as usize)) {
                return Err(words.no_such_node(other, header));
            } else if self.listed > 2 * header.edges {
                let edges = counted(header.edges as u64, "edge");
                return Err(words.error(format!("the header says {edges}, but the file lists more")));
            }
            let weight =
                if header.has_edge_weights { words.require("the weight of the last edge")? } else { 1 };
            if other as usize == node + 1 {
                self.loops += 1;
            } else {
                self.lists.push(other - 1, if self.is_weighted { weight } else { 1 });
            }
        }
        self.end_list(node)?;
        Ok(words.at)
    }

    /// Ends the adjacency list of `node`, and merges any neighbours that repeat.
    fn end_list(&mut self, node: usize) -> Result<(), Error> {
        let mut first_fault = None;
        self.lists.end_list(&mut |repeats| {
            merged_weight(repeats, self.adds_parallel).unwrap_or_else(|fault| {
                first_fault.get_or_insert((repeats[0].0, fault));
                0
            })
        });
        first_fault.map_or(Ok(()), |(other, fault)| Err(self.edge_error(node, other as usize, &fault)))
    }

    /// Checks that each edge is in the lists of both its ends, with the same weight.
    ///
    /// Looking each arc up at its other end would miss the processor's cache nearly every time. So a hash of the edge is added for
    /// an arc that leads to a later node, and subtracted for one that leads back. If some arc has no partner, the 64-bit sum is
    /// all but sure not to be 0. The keys of the hash are random where the platform allows, so that a file can't be made to cancel out.
    #[expect(clippy::disallowed_methods, reason = "the keys have no bearing on the result")]
    fn check_symmetry(&self) -> Result<(), Error> {
        let state = RandomState::new();
        let keys = [0_u8, 1, 2].map(|index| state.hash_one(index));
        let Lists { starts, others, weights, .. } = &self.lists;
        let mut sum = 0_u64;
        for (node, ends) in (0..).zip(starts.windows(2)) {
            let arcs = ends[0] as usize..ends[1] as usize;
            for (arc, &other) in arcs.clone().zip(&others[arcs]) {
                let edge = u64::from(other.min(node)) << 32 | u64::from(other.max(node));
                let weight = weights.get(arc).copied().map_or(0, u64::from);
                let hash = folded_product(folded_product(edge ^ keys[0], keys[1]), weight ^ keys[2]);
                sum = sum.wrapping_add(select_unpredictable(node < other, hash, hash.wrapping_neg()));
            }
        }
        if sum == 0 { Ok(()) } else { self.match_arcs() }
    }

    /// Names an edge that is not listed alike at both its ends. Lists are sorted and nodes are taken in order, so each node must be
    /// the first unmatched entry in the list of every later neighbour.
    fn match_arcs(&self) -> Result<(), Error> {
        let Lists { starts, others, weights, .. } = &self.lists;
        let mut unmatched = starts.clone();
        for node in 0..self.len() {
            for arc in unmatched[node] as usize..starts[node + 1] as usize {
                let other = others[arc] as usize;
                let back = unmatched[other] as usize;
                let end = starts[other + 1] as usize;
                if other < node || back == end || others[back] as usize > node {
                    return Err(self.one_sided(node, other));
                } else if others[back] as usize != node {
                    return Err(self.one_sided(other, others[back] as usize));
                } else if weights.get(arc) != weights.get(back) {
                    let fault = format!("weighs both {} and {}", weights[arc], weights[back]);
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
        let found = self.lists.others.len() / 2;
        if [found, found + self.loops, self.listed / 2].contains(&header.edges) {
            return Ok(());
        }
        let edges = counted(header.edges as u64, "edge");
        let message = format!("the header says {edges}, but the file has {found}");
        Err(Error::Text { line: header.line, column: 1, message })
    }

    fn one_sided(&self, node: usize, other: usize) -> Error {
        self.error(node, format!("node {} lists node {}, which does not list it", node + 1, other + 1))
    }

    fn edge_error(&self, node: usize, other: usize, fault: &str) -> Error {
        self.error(node, format!("the edge between nodes {} and {} {fault}", other + 1, node + 1))
    }

    /// An error at the start of a node's line.
    fn error(&self, node: usize, message: String) -> Error {
        let offset = self.line_offsets.iter().rfind(|&&(first, _)| first <= node).map_or(0, |run| run.1);
        Error::Text { line: node + offset, column: 1, message }
    }
}

/// Mixes two words, so that each bit of the result depends on every bit of both.
#[inline]
fn folded_product(one: u64, other: u64) -> u64 {
    let product = u128::from(one) * u128::from(other);
    product as u64 ^ (product >> 64) as u64
}

/// The weight of an edge that one line lists several times, lightest first, or else what is wrong with the edge.
fn merged_weight(repeats: &[(u32, u32)], adds_parallel: bool) -> Result<u32, String> {
    let (_, lightest) = repeats[0];
    let (_, heaviest) = repeats[repeats.len() - 1];
    if adds_parallel {
        let sum = repeats.iter().try_fold(0_u32, |sum, arc| sum.checked_add(arc.1));
        sum.ok_or_else(|| format!("adds up to more than {}", u32::MAX))
    } else if lightest == heaviest {
        Ok(lightest)
    } else {
        Err(format!("weighs both {lightest} and {heaviest}: add them up with `add_parallel(true)`"))
    }
}

/// The number that the digits at the start of `bytes` spell, and how many they are. The first byte is a digit.
///
/// All eight bytes are handled as one word, since a loop would mispredict where the digits end.
#[inline]
fn leading_number(bytes: [u8; 8]) -> (u64, usize) {
    const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
    let values = u64::from_le_bytes(bytes) ^ (EACH_BYTE * u64::from(b'0'));
    // Sets the top bit of each byte that is no digit (its value is 10 or more). A carry can spoil only the bytes after the first
    // such byte, which are not used.
    let non_digits = (values | values.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
    let count = non_digits.trailing_zeros() / 8;
    // The shift drops the bytes after the number, and gives it leading zeros. Three multiplications then combine its digits into
    // numbers of two, four and eight digits.
    let digits = values << (8 * (8 - count));
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

/// The whole numbers of a line. The text may go on after the line's end.
#[derive(Clone, Copy)]
struct Words<'a> {
    line: Excerpt<'a>,
    /// The byte just past the last number that was read, or the end of the line once there is none left.
    at: usize,
}

impl<'a> Words<'a> {
    #[expect(clippy::inline_always, reason = "a call for each number would take longer than reading it")]
    #[inline(always)]
    fn next(&mut self) -> Result<Option<u32>, Error> {
        let bytes = self.line.text.as_bytes();
        loop {
            match bytes.get(self.at) {
                Some(b'0'..=b'9') => break,
                None | Some(b'\n' | b'\r') => return Ok(None),
                Some(&byte) if is_blank(byte) => self.at += 1,
                Some(_) => return Err(self.not_a_number()),
            }
        }
        let (mut number, digits) =
            bytes[self.at..].first_chunk().map_or((0, 0), |&word| leading_number(word));
        self.at += digits;
        // Reads the remaining digits one by one. There are some only in a long or bad number, or in the last few bytes of the
        // text.
        while let Some(&byte) = bytes.get(self.at).filter(|byte| !byte.is_ascii_whitespace()) {
            number = number * 10 + u64::from(byte.wrapping_sub(b'0'));
            if !byte.is_ascii_digit() || number > u64::from(u32::MAX) {
                return Err(self.not_a_number());
            }
            self.at += 1;
        }
        Ok(Some(number as u32))
    }

    #[inline]
    fn require(&mut self, what: &str) -> Result<u32, Error> {
        self.next()?.ok_or_else(|| self.missing(what))
    }

    /// The word that is being read, or has just been.
    fn word(self) -> &'a str {
        let is_space = |symbol: char| symbol.is_ascii_whitespace();
        let start = self.line.text[..self.at].rfind(is_space).map_or(0, |space| space + 1);
        self.line.text[start..].split(is_space).next().unwrap_or_default()
    }

    #[cold]
    fn missing(self, what: &str) -> Error {
        self.line.error(&self.line.text[self.at..self.at], format!("{what} is missing"))
    }

    #[cold]
    fn no_such_node(self, number: u32, header: &MetisHeader) -> Error {
        self.error(format!("nodes go from 1 to {}, but this is {number}", header.nodes))
    }

    #[cold]
    fn not_a_number(self) -> Error {
        let found = quoted(self.word());
        self.error(format!("a METIS file has whole numbers up to {}, but this is {found}", u32::MAX))
    }

    #[cold]
    fn error(self, message: String) -> Error {
        self.line.error(self.word(), message)
    }
}
