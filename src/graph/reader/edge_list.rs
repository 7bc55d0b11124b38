//! Reads a file of one edge a line, and perhaps a table of nodes. [`Mentions`], which merges repeated edges, also
//! serves the reader of networkx's JSON.

use std::io::Read;

use super::Reader;
use super::dataset::{Attributes, Columns, Dataset, Draft, NodeTable};
use crate::Error;
use crate::graph::{Edge, Edges, Graph, NameTable, Names};
use crate::input::number::{NumberOptions, Numbers};
use crate::input::table::{Document, Header, Table, find_name, listed, no_such_column};
use crate::input::totals::{RoundedSum, is_called_total};
use crate::input::{Separator, kind, unquoted};
use crate::runtime::Meter;
use crate::text::{is_digits, quoted, quoted_name};

/// The pairs of column names that are taken for the two ends of an edge, unless [`Reader::ends`] names others.
const END_NAMES: [[&str; 2]; 2] = [["source", "target"], ["from", "to"]];

const NAME_THE_ENDS: &str = "name the columns of the ends with `ends(a, b)`";

const IF_HEADER: &str = "if this line is a header, use `header(true)`";

impl Reader {
    /// Reads one edge a line: two ids, and perhaps more columns. Nodes are numbered in the order in which
    /// they are first mentioned, and every value is 1.
    ///
    /// ```
    /// let graph = equipart::graph::Reader::new().edge_list("007 7 3\n7 x 5".as_bytes())?.into_graph();
    /// assert!(graph.edges().eq([(0, 1, 3), (1, 2, 5)]));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Io`], [`Error::GraphTooLarge`], or [`Error::Text`] with the place of the fault.
    pub fn edge_list(&self, mut edges: impl Read) -> Result<Dataset, Error> {
        read(self, &mut edges, None)
    }

    /// Reads an [edge list](Self::edge_list), and a table with a header and a line for each node, which
    /// has its [`id`](Self::id). Nodes are numbered in the table's order. [`Reader`] has an example.
    ///
    /// # Errors
    ///
    /// Those of `edge_list`. A message about the table starts with "in the table of nodes".
    pub fn edge_list_with_nodes(&self, mut edges: impl Read, mut nodes: impl Read) -> Result<Dataset, Error> {
        read(self, &mut edges, Some(&mut nodes))
    }
}

fn read(reader: &Reader, edges: &mut dyn Read, nodes: Option<&mut dyn Read>) -> Result<Dataset, Error> {
    let nodes = nodes.map(|nodes| read_nodes(reader, nodes)).transpose()?;
    let mut ids = nodes.as_ref().map(|nodes| nodes.names(nodes.ids)).transpose()?.unwrap_or_default();
    let document = &Document::read(edges, "")?;
    let table = find_edge_table(reader, document)?;
    let mentions = read_edges(reader, &table, &mut ids)?;
    if let Some(name) = reader.required_weight()
        && mentions.lack_weights()
    {
        let dictionary = table.fields.get(2).copied().unwrap_or_default();
        let keys: Vec<&str> = entries(dictionary).into_iter().map(|(key, _)| key).collect();
        return Err(document.error(dictionary, no_such_column("edges", name, &keys)));
    }
    let numbers = table.separator.numbers(NumberOptions { decimals: None, ..reader.numbers });
    let (edges, weight_decimals) = mentions.finish(&ids, reader.weight_name(), numbers)?;
    let columns = if let Some(nodes) = nodes {
        refuse_totals(&nodes, &ids, &edges)?;
        Columns::Text(nodes)
    } else {
        Columns::Whole { names: Vec::new(), values: Vec::new(), line: 1, decimals: 0 }
    };
    Draft { nodes: ids.len(), names: Names::Listed(ids), edges, weight_decimals, columns }.finish(reader)
}

/// Finds where the table of edges starts in the file, and whether its top line is a header.
fn find_edge_table<'a>(reader: &Reader, document: &'a Document) -> Result<Table<'a>, Error> {
    let is_header = |top: &Table<'_>| {
        if let Some(ends) = &reader.ends {
            return ends.iter().all(|end| top.has(end));
        }
        // A line such as `u,v,weight` must be a header, because the third field of an edge would be a number.
        let names_weight = top.names.len() > 2 && top.has(reader.weight_name()) && !top.has_number();
        names_weight || END_NAMES.iter().any(|ends| ends.iter().all(|end| top.has(end)))
    };
    let has_header = if reader.ends.is_some() { Some(true) } else { reader.header };
    let mut table = Table::find(document, if has_header == Some(false) { None } else { Some(&is_header) })?;
    if table.header == Header::Absent && has_header == Some(true) {
        table.header = Header::Plain;
    }
    // CSV has no comments, so there a row such as `#N/A,b` may be an edge.
    table.may_comment_out_rows =
        table.header != Header::Plain && !matches!(table.separator, Separator::Comma | Separator::Semicolon);
    Ok(table)
}

/// Reads an edge from each row. `ids` holds the ids from the table of nodes. Without such a table it starts empty,
/// and gains each id that an edge mentions.
fn read_edges<'a>(reader: &Reader, table: &Table<'a>, ids: &mut NameTable) -> Result<Mentions<'a>, Error> {
    let document = table.document;
    let columns = EdgeColumns::new(reader, table)?;
    let has_nodes = ids.len() > 0;
    let may_hide_header = reader.header.is_none() && table.header == Header::Absent;
    let mut mentions = Mentions::new(document, reader.add_parallel);
    let mut rows = 0;
    // Whether no other row mentions either node of the first row, which suggests that the first row is a header.
    let mut is_first_row_apart = true;
    // The first field with each node id that is written like a float, such as `2.0`.
    let mut floats = Vec::new();
    table.for_each(|fields| {
        let mut ends = [0; 2];
        for (end, field) in ends.iter_mut().zip(columns.ends.map(|column| fields[column])) {
            let id = document.id(field)?;
            if field.starts_with(['#', '%']) {
                let message = "this could be an id or start a comment: put an id in quotes everywhere, and a \
                               space after the mark of a comment";
                return Err(document.error(field, message));
            }
            *end = if let Some(node) = ids.node(&id) {
                node
            } else if has_nodes {
                let hint =
                    if may_hide_header && rows == 0 { format!(": {IF_HEADER}") } else { String::new() };
                return Err(
                    document.error(field, format!("the table of nodes has no id {}{hint}", quoted_name(&id)))
                );
            } else {
                if id.strip_suffix(".0").is_some_and(is_digits) {
                    floats.push(field);
                }
                ids.add(&id)?
            };
        }
        is_first_row_apart &= if rows == 0 { ends[0] != ends[1] } else { ends[0].min(ends[1]) > 1 };
        rows += 1;
        let weight = columns.weight(document, fields)?;
        // Check the weight of a loop too, though it is never used. Otherwise a line of units such as `-,-,km` would pass for a
        // loop, and add an isolated node called `-`.
        if let Some(field) = weight
            && ends[0] == ends[1]
            && kind(field).is_text()
        {
            return Err(document.error(field, "an edge's weight must be a number: delete a line of units"));
        }
        mentions.add(ends, weight)
    })?;
    if may_hide_header && !has_nodes && rows > 1 && is_first_row_apart && could_be_header(ids) {
        return Err(table.error(format!(
            "no other edge has either of these ends: {IF_HEADER}, and if it is an edge, `header(false)`"
        )));
    } else if ids.len() == 0 {
        return Err(document.error_at_end("the file has no edges"));
    }
    refuse_two_spellings(document, &floats, ids)?;
    Ok(mentions)
}

/// Whether the first two ids are words, or the column numbers that pandas writes as a header.
fn could_be_header(ids: &NameTable) -> bool {
    let first = [ids.name(0), ids.name(1)];
    // If `0` and `1` were real node ids and not a header, the file would have a node `2` as well.
    let is_from_pandas = first == ["0", "1"] && ids.node("2").is_none();
    is_from_pandas || !first.into_iter().all(is_digits)
}

/// Refuses both `2` and `2.0` as ids. pandas writes a column of ids as floats once it has a gap, and leaves the other
/// column alone. `floats` has the fields that end in `.0`.
fn refuse_two_spellings(document: &Document, floats: &[&str], ids: &NameTable) -> Result<(), Error> {
    for field in floats {
        if let Some(whole) = unquoted(field).strip_suffix(".0").filter(|&whole| ids.node(whole).is_some()) {
            let message =
                format!("ids are text, so `{whole}` and `{whole}.0` would be two nodes: write them alike");
            return Err(document.error(field, message));
        }
    }
    Ok(())
}

/// Which columns of an edge list hold what.
struct EdgeColumns<'a> {
    ends: [usize; 2],
    weight: WeightField<'a>,
}

/// Where a row has the weight of its edge.
#[derive(PartialEq)]
enum WeightField<'a> {
    None,
    Column(usize),
    /// The weight is under this key of the Python dictionary in the third column, as networkx writes it.
    Entry(&'a str),
}

impl<'a> EdgeColumns<'a> {
    fn new(reader: &'a Reader, table: &Table<'_>) -> Result<Self, Error> {
        let first = table.fields[0];
        if first.starts_with('(') && !first.contains(')') && table.header == Header::Absent {
            return Err(table.error(
                "this id is a tuple that holds the separator: put ids in quotes, or tabs between them",
            ));
        } else if table.fields.len() == 1 {
            return Err(table.error(format!(
                "an edge needs two ends, with a tab, comma, semicolon or space between them: if this line is a \
                 title, start it with `# `, or {NAME_THE_ENDS}"
            )));
        } else if table.header == Header::Absent {
            return Self::by_position(reader, table);
        }
        let columns = Self::by_name(reader, table)?;
        let width = if columns.weight == WeightField::Column(2) { 3 } else { 2 };
        let is_as_by_position = columns.ends == [0, 1] && table.names.len() == width;
        match table.header {
            _ if reader.ends.is_some() => Ok(columns),
            Header::BelowRow => Err(table.error(format!(
                "this could be a header under a title, or an edge: if it is a header, {NAME_THE_ENDS}, and if not, \
                 use `header(false)`"
            ))),
            Header::InComment if reader.header.is_none() && !is_as_by_position => Err(table.error(format!(
                "this comment could name the columns: {IF_HEADER}, and if not, `header(false)`"
            ))),
            _ => Ok(columns),
        }
    }

    fn by_position(reader: &'a Reader, table: &Table<'_>) -> Result<Self, Error> {
        let if_header = format!("if this line is a header, {NAME_THE_ENDS}");
        let weight = match (&table.fields[..], reader.required_weight()) {
            (["", ..], _) => return Err(table.error(format!("the id of a node is missing: {if_header}"))),
            ([_, _, data], _) if data.starts_with('{') && reader.is_weighted() => {
                WeightField::Entry(reader.weight_name())
            }
            // A word in the third field is refused even if weights are ignored, because the row may be a row number and two node
            // names, as in `0,Ash,Elm`.
            ([_, _, weight], _) if unquoted(weight).starts_with(char::is_alphabetic) => {
                return Err(table
                    .document
                    .error(weight, format!("an edge's weight must be a number: {if_header}")));
            }
            ([_, _], None) => WeightField::None,
            ([_, _, _], _) if !reader.is_weighted() => WeightField::None,
            // networkx writes the attribute `weight` as a third column without a name.
            ([_, _, _], _) if reader.weight_name().eq_ignore_ascii_case("weight") => WeightField::Column(2),
            (_, Some(name)) => {
                return Err(table.error(format!("no header names a column {}", quoted_name(name))));
            }
            _ => return Err(table.error(format!("an edge has two ends and at most a weight: {if_header}"))),
        };
        Ok(Self { ends: [0, 1], weight })
    }

    fn by_name(reader: &Reader, table: &Table<'_>) -> Result<Self, Error> {
        let require = |name: &str| table.require("edges", name);
        let weight = match reader.required_weight() {
            Some(name) => Some(require(name)?),
            None => table.column("weight")?,
        };
        let ends = match &reader.ends {
            Some([one, other]) => [require(one)?, require(other)?],
            None => default_ends(table, weight)?,
        };
        if ends[0] == ends[1] {
            return Err(table.error("the two ends of an edge need two columns"));
        }
        let weight = match weight {
            Some(column) if reader.is_weighted() && !ends.contains(&column) => WeightField::Column(column),
            Some(_) if reader.required_weight().is_some() => {
                return Err(table.error("the weight of an edge needs a column of its own"));
            }
            _ => WeightField::None,
        };
        Ok(Self { ends, weight })
    }

    fn weight<'t>(&self, document: &Document, fields: &[&'t str]) -> Result<Option<&'t str>, Error> {
        match self.weight {
            WeightField::None => Ok(None),
            WeightField::Column(column) => Ok(Some(fields[column])),
            WeightField::Entry(_) if !fields[2].starts_with('{') => {
                Err(document.error(fields[2], "expected a dictionary, as in the first row"))
            }
            WeightField::Entry(name) => {
                let (keys, values): (Vec<_>, Vec<_>) = entries(fields[2]).into_iter().unzip();
                let entry = find_name(&keys, name).map_err(|message| document.error(fields[2], message))?;
                Ok(entry.map(|entry| values[entry]))
            }
        }
    }
}

/// The two columns with the ends of an edge: `source` and `target`, or `from` and `to`, or else the only two besides the weight.
fn default_ends(table: &Table<'_>, weight: Option<usize>) -> Result<[usize; 2], Error> {
    let mut pairs = Vec::new();
    for [one, other] in END_NAMES {
        if let (Some(one), Some(other)) = (table.column(one)?, table.column(other)?) {
            pairs.push([one, other]);
        }
    }
    let names = &table.names;
    let others: Vec<usize> = (0..names.len()).filter(|&column| Some(column) != weight).collect();
    // These are the names that pandas, R and spreadsheets give to the numbers of rows.
    let is_index = |column: usize| matches!(&*names[column], "" | "Unnamed: 0" | "#");
    match (&pairs[..], &others[..]) {
        (&[ends], _) => Ok(ends),
        ([], &[one, other]) if !is_index(one) && !is_index(other) => Ok([one, other]),
        _ => Err(table.error(format!(
            "the header does not show which of {} are the ends, and which an index or other data: {NAME_THE_ENDS}",
            listed(names)
        ))),
    }
}

/// The keys and values of a Python dictionary, without quotes, and with `1.5` for `np.float64(1.5)`.
fn entries(dictionary: &str) -> Vec<(&str, &str)> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut quote = None;
    let mut symbols = dictionary.char_indices();
    while let Some((at, symbol)) = symbols.next() {
        match (quote, symbol) {
            (Some(_), '\\') => _ = symbols.next(),
            (Some(open), _) if symbol == open => quote = None,
            (None, '\'' | '"') => quote = Some(symbol),
            (None, ',' | '}') if depth == 1 => {
                parts.push(&dictionary[start..at]);
                start = at + 1;
            }
            (None, '{' | '[' | '(') => depth += 1,
            (None, '}' | ']' | ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let entries = parts.into_iter().filter_map(|part| part.split_once(": "));
    entries.map(|(key, value)| (key.trim_matches(['{', ' ', '\'']), python_value(value))).collect()
}

fn python_value(text: &str) -> &str {
    let call = text.strip_prefix("np.").and_then(|call| call.strip_suffix(')')?.split_once('('));
    call.map_or(text, |(_, argument)| argument).trim_matches('\'')
}

/// Reads a table with a header, and a line for each node.
fn read_nodes(reader: &Reader, input: &mut dyn Read) -> Result<NodeTable, Error> {
    let document = Document::read(input, "in the table of nodes, ")?;
    let is_header = |top: &Table<'_>| match &reader.id {
        Some(id) => top.has(id),
        None => ["id", "node"].into_iter().chain(reader.node_columns()).any(|name| top.has(name)),
    };
    let mut table = Table::find(&document, Some(&is_header))?;
    if table.header == Header::Absent {
        table.header = Header::Plain;
    }
    let ids = id_column(reader, &table)?;
    let mut attributes = Attributes::default();
    for name in &table.names {
        attributes.add_column(name);
    }
    table.for_each(|fields| attributes.add_node(&document, fields[0], fields.iter().copied().enumerate()))?;
    if attributes.is_empty() {
        return Err(document.error_at_end("no node follows the header"));
    }
    Ok(NodeTable { separator: table.separator, document, attributes, ids, options: reader.numbers })
}

/// The column of node ids: the one that `Reader::id` names, or one called `id` or `node`, or else the only one with no other use.
fn id_column(reader: &Reader, table: &Table<'_>) -> Result<usize, Error> {
    let names = &table.names;
    let require = |name| table.require("nodes", name);
    if let Some(name) = &reader.id {
        return require(name);
    }
    if table.header != Header::Plain {
        return Err(table.error(
            "it is not clear whether this line is the header: name the column of the ids with `id(name)`",
        ));
    }
    let mut candidates: Vec<usize> = table.column("id")?.into_iter().chain(table.column("node")?).collect();
    if candidates.is_empty() {
        let used = reader.node_columns().map(require).collect::<Result<Vec<_>, _>>()?;
        candidates.extend((0..names.len()).filter(|column| !used.contains(column)));
    }
    // If no column is left for the ids, the column of the nodes' names serves for both.
    if let (Some(name), []) = (&reader.name, &candidates[..]) {
        candidates.push(require(name)?);
    }
    match candidates[..] {
        [column] => Ok(column),
        _ => Err(table.error(format!(
            "the header does not show which of {} has the ids: name that column with `id(name)`",
            listed(names)
        ))),
    }
}

/// A table of nodes needs this many rows before a last row that equals the sum of the others is taken for totals,
/// and not for chance.
const MIN_ROWS_WITH_TOTALS: usize = 4;

/// Refuses a spreadsheet's row of totals, which would pass for an island that doubles every sum.
fn refuse_totals(nodes: &NodeTable, ids: &NameTable, edges: &Edges) -> Result<(), Error> {
    let last = ids.len() - 1;
    let is_island = |node: usize| edges.of(node).is_empty();
    let (node, advice) = match (0..=last).find(|&node| is_island(node) && is_called_total(ids.name(node))) {
        Some(node) => (node, "delete or rename it"),
        None if last + 1 >= MIN_ROWS_WITH_TOTALS
            && is_island(last)
            && !edges.is_empty()
            && ends_with_sums(nodes) =>
        {
            (last, "delete it, or move it up if it is a node")
        }
        None => return Ok(()),
    };
    let name = quoted_name(ids.name(node));
    Err(nodes.error(node, format!("{name} has no edges and looks like a row of totals: {advice}")))
}

/// Whether the last row of the table of nodes holds the sum of every column of numbers, apart from ids and row
/// numbers. At least one of those sums must have two terms other than 0.
fn ends_with_sums(nodes: &NodeTable) -> bool {
    let is_index =
        |values: &[f64]| values.windows(2).all(|pair| (pair[1] - pair[0] - 1.0).abs() < f64::EPSILON);
    let columns = (0..nodes.attributes.names.len()).filter(|&column| column != nodes.ids);
    let agreements = columns
        .filter_map(|column| nodes.floats(column).ok())
        .filter(|values| !is_index(values))
        .map(|values| {
            let (scale, _) = scale_of(&values.iter().map(|value| value.abs()));
            let mut whole = values.iter().map(|value| (value.abs() * scale).round() as u64);
            let total = whole.next_back()?;
            whole.fold(RoundedSum::default(), RoundedSum::plus).agreement(total)
        });
    agreements.collect::<Option<Vec<u8>>>().is_some_and(|bits| bits.iter().any(|&bits| bits > 0))
}

/// The greatest weight of an edge.
const MAX_WEIGHT: f64 = u32::MAX as f64;

/// Two weights given for one edge count as equal if they differ by at most this share of the heaviest edge's
/// weight. The share is below 1 / `MAX_WEIGHT`, so whole numbers must match exactly.
const DISAGREEMENT: f64 = 2e-10;

/// A scaled weight counts as whole if it is off a whole number by at most this share of itself. That allows for
/// rounding in floats.
const NOISE: f64 = 1e-13;

const OR_NO_WEIGHTS: &str = "ignore the weights with `edge_weight(\"\")`";

/// The edges as a file lists them, perhaps several times each, until they are merged and their weights made whole.
pub(super) struct Mentions<'a> {
    document: &'a Document,
    /// Whether edges with the same ends add up. Otherwise they are one edge, mentioned again.
    pub adds_parallel: bool,
    /// Whether the file lists each edge at both its ends, so that the two directions never add up.
    pub is_mirrored: bool,
    /// The edges in the file's order and direction, without loops.
    edges: Vec<Edge>,
    /// The weights that are written, each with its index in `edges`. Any other edge weighs 1.
    fields: Vec<(usize, &'a str)>,
}

/// An edge after all the entries of the file that have its two ends have been merged.
#[derive(Clone, Copy)]
struct Merged {
    /// The index in `Mentions::edges` of one of the entries that were merged into this edge.
    edge: usize,
    weight: f64,
}

impl<'a> Mentions<'a> {
    pub fn new(document: &'a Document, adds_parallel: bool) -> Self {
        Self { document, adds_parallel, is_mirrored: false, edges: Vec::new(), fields: Vec::new() }
    }

    pub fn add(&mut self, ends: [u32; 2], weight: Option<&'a str>) -> Result<(), Error> {
        if self.edges.len() == Graph::MAX_EDGES {
            return Err(Error::GraphTooLarge);
        }
        if ends[0] != ends[1] {
            if let Some(field) = weight {
                self.fields.push((self.edges.len(), field));
            }
            self.edges.push(Edge { ends, weight: 1 });
        }
        Ok(())
    }

    /// Whether the file has edges, but a weight on none of them.
    pub fn lack_weights(&self) -> bool {
        self.fields.is_empty() && !self.edges.is_empty()
    }

    /// The edges, and the power of ten by which their weights were multiplied. `what` names the weights.
    pub fn finish(mut self, ids: &NameTable, what: &str, numbers: Numbers) -> Result<(Edges, u32), Error> {
        let mut weight_decimals = 0;
        if self.adds_parallel || !self.fields.is_empty() {
            let merged = self.merge(&self.parse_weights(what, numbers)?, ids)?;
            let (scale, decimals) = scale_of(&merged.iter().map(|edge| edge.weight));
            weight_decimals = decimals;
            let whole = |&Merged { edge, weight }| Edge {
                ends: self.edges[edge].ends,
                // An edge that costs something must not become free.
                weight: ((weight * scale).round() as u32).max(u32::from(weight > 0.0)),
            };
            self.edges = merged.iter().map(whole).collect();
        }
        Ok((Meter::unlimited(|meter| Edges::new(ids.len(), &self.edges, meter)).0, weight_decimals))
    }

    fn parse_weights(&self, what: &str, mut numbers: Numbers) -> Result<Vec<f64>, Error> {
        for (_, field) in &self.fields {
            numbers.learn(unquoted(field));
        }
        let mut weights = vec![1.0; self.edges.len()];
        for &(edge, field) in &self.fields {
            // Weights are read by default, so the error for a bad one also says how to ignore them.
            let weight = self.document.float(field, what, &mut numbers).map_err(|mut error| {
                if let Error::Text { message, .. } = &mut error {
                    *message = format!("{message}; mend it, or {OR_NO_WEIGHTS}");
                }
                error
            })?;
            if !(0.0..=MAX_WEIGHT).contains(&weight) {
                let found = quoted(unquoted(field));
                let message = format!(
                    "an edge weighs from 0 to {MAX_WEIGHT}, not {found}: mend it, or {OR_NO_WEIGHTS}"
                );
                return Err(self.document.error(field, message));
            }
            weights[edge] = weight;
        }
        Ok(weights)
    }

    /// Merges the entries that have the same two ends into one edge. This comes before rounding, which could make
    /// equal weights differ.
    fn merge(&self, weights: &[f64], ids: &NameTable) -> Result<Vec<Merged>, Error> {
        let slack = weights.iter().copied().fold(0.0, f64::max) * DISAGREEMENT;
        let pair = |edge: usize| {
            let [one, other] = self.edges[edge].ends;
            [one.min(other), one.max(other)]
        };
        // If the file lists each edge at both its ends, the entries of each direction are merged separately, and then compared.
        let side = |edge: usize| (pair(edge), self.is_mirrored && self.edges[edge].ends != pair(edge));
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by_cached_key(|&edge| side(edge));

        let mut merged: Vec<Merged> = Vec::new();
        for mentions in order.chunk_by(|&one, &other| side(one) == side(other)) {
            let mut all = Merged { edge: mentions[0], weight: weights[mentions[0]] };
            for &edge in &mentions[1..] {
                if self.adds_parallel {
                    all = Merged { edge, weight: all.weight + weights[edge] };
                } else if (all.weight - weights[edge]).abs() > slack {
                    let fault = format!(
                        "weighs both {} and {}: add them up with `add_parallel(true)`, or {OR_NO_WEIGHTS}",
                        all.weight, weights[edge]
                    );
                    return Err(self.error(&[edge, all.edge], ids, &fault));
                }
            }
            if all.weight > MAX_WEIGHT {
                let fault = format!("adds up to more than {MAX_WEIGHT}: write the weights in a larger unit");
                return Err(self.error(mentions, ids, &fault));
            }
            match merged.last() {
                Some(mirror) if pair(mirror.edge) == pair(all.edge) => {
                    if (mirror.weight - all.weight).abs() > slack {
                        let fault =
                            format!("weighs {} at one end and {} at the other", mirror.weight, all.weight);
                        return Err(self.error(&[all.edge, mirror.edge], ids, &fault));
                    }
                }
                _ => merged.push(all),
            }
        }
        Ok(merged)
    }

    /// An error about an edge that the file lists several times. It points at the first of those entries that has a
    /// written weight.
    fn error(&self, mentions: &[usize], ids: &NameTable, fault: &str) -> Error {
        let written = mentions.iter().find_map(|edge| self.fields.binary_search_by_key(edge, |at| at.0).ok());
        let place = written.map_or(&self.document.text[..0], |index| self.fields[index].1);
        let [one, other] = self.edges[mentions[0]].ends.map(|end| quoted_name(ids.name(end as usize)));
        self.document.error(place, format!("the edge between {one} and {other} {fault}"))
    }
}

/// The least power of ten that makes all `values` whole, or else the greatest at which they fit a `u32`, and its
/// exponent.
fn scale_of(values: &(impl Iterator<Item = f64> + Clone)) -> (f64, u32) {
    let greatest = values.clone().fold(0.0, f64::max);
    let is_whole = |value: f64| (value - value.round()).abs() <= value * NOISE;
    let mut scale = 1.0;
    let mut decimals = 0;
    while greatest * (scale * 10.0) <= MAX_WEIGHT && !values.clone().all(|value| is_whole(value * scale)) {
        scale *= 10.0;
        decimals += 1;
    }
    (scale, decimals)
}
