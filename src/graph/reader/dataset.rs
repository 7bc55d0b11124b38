//! A graph with the other columns that its file has for each node, and the types from which each format's reader builds one.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::Reader;
use crate::Error;
use crate::graph::{Edges, Graph, NameTable, Names};
use crate::grid::Source;
use crate::input::number::{NumberOptions, Numbers};
use crate::input::table::{Document, find_name, listed, no_such_column};
use crate::input::{Separator, is_number, unquoted};
use crate::text::quoted_name;

/// What a [`Reader`] gives: a graph, and whatever else the file says about its nodes.
///
/// ```
/// let nodes = "id,people,voters,county\na,40,31,007\nb,25,20,012";
/// let reader = equipart::graph::Reader::new().value("people");
/// let file = reader.edge_list_with_nodes("a,b".as_bytes(), nodes.as_bytes())?;
/// assert_eq!(file.graph().total(), 65);
/// assert!(file.columns().eq(["id", "people", "voters", "county"]));
/// assert_eq!(file.layer("voters")?, [31, 20]);
/// assert_eq!(file.text("county")?, ["007", "012"]);
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Clone)]
pub struct Dataset {
    graph: Graph,
    columns: Arc<Columns>,
}

impl Dataset {
    /// The graph.
    #[must_use]
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The graph, without the memory that the columns take.
    #[must_use]
    pub fn into_graph(self) -> Graph {
        self.graph
    }

    /// The names of the nodes' columns or attributes, in the file's order.
    #[must_use]
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &str> + Clone + fmt::Debug {
        self.columns.names().iter().map(String::as_str)
    }

    /// A column as a number for each node, scaled by [`Reader::decimals`]. [`Dataset`] has an example.
    ///
    /// # Errors
    ///
    /// [`Error::Text`] if there is no such column, or at a value that is missing, negative, too large or
    /// not whole. [`Error::BadNode`] for a METIS weight that `decimals` makes too large.
    pub fn layer(&self, name: &str) -> Result<Vec<u32>, Error> {
        Ok(self.columns.whole(self.columns.find(name)?)?.0)
    }

    /// A column as it is written, without quotes, for each node. [`Dataset`] has an example.
    ///
    /// # Errors
    ///
    /// [`Error::Text`] if there is no such column, or at a value that is empty or absent.
    pub fn text(&self, name: &str) -> Result<Vec<String>, Error> {
        self.columns.text(self.columns.find(name)?)
    }
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns.names();
        f.debug_struct("Dataset")
            .field("graph", &self.graph)
            .field("columns", &columns)
            .finish_non_exhaustive()
    }
}

/// A graph as read from a file, before the reader's options pick the columns for the nodes' values, names and positions.
pub(super) struct Draft {
    pub nodes: usize,
    /// What the file calls its nodes.
    pub names: Names,
    pub edges: Edges,
    /// The power of ten by which the edges' weights were multiplied.
    pub weight_decimals: u32,
    pub columns: Columns,
}

impl Draft {
    pub fn finish(self, reader: &Reader) -> Result<Dataset, Error> {
        let Self { nodes, mut names, edges, weight_decimals, columns } = self;
        let value = match reader.value.as_deref() {
            None => columns.default_value(reader)?,
            Some("") => None,
            Some(name) => Some(columns.find(name)?),
        };
        let (values, source) = match value {
            Some(column) => columns.whole(column)?,
            None => (vec![1; nodes], Source::default()),
        };
        if let (Some(name), Columns::Text(table)) = (&reader.name, &columns) {
            names = Names::Listed(table.names(columns.find(name)?)?);
        }
        let graph = Graph::unlinked(values.into_iter())?.with_scales(source, weight_decimals);
        let mut graph = graph.with_parts(edges, names);
        if let (Some(name), Columns::Whole { .. }) = (&reader.name, &columns) {
            graph = graph.with_names(columns.text(columns.find(name)?)?)?;
        }
        if let Some([x, y]) = &reader.position {
            let xs = columns.floats(columns.find(x)?)?;
            let ys = columns.floats(columns.find(y)?)?;
            graph = graph.with_positions(xs.into_iter().zip(ys).map(<[f64; 2]>::from))?;
        }
        Ok(Dataset { graph, columns: Arc::new(columns) })
    }
}

/// What a file says about each node, whatever its format.
pub(super) enum Columns {
    Text(NodeTable),
    /// Columns of whole numbers: the node weights and sizes of a METIS file, or no columns for an edge list without
    /// a table of nodes.
    Whole {
        names: Vec<String>,
        /// The first node's number in each column, then the second node's, and so on.
        values: Vec<u32>,
        /// The line number of the METIS header, at which errors about the columns are reported.
        line: usize,
        /// The power of ten by which a value or a layer is to be multiplied.
        decimals: u32,
    },
}

impl Columns {
    fn names(&self) -> &[String] {
        match self {
            Self::Text(table) => &table.attributes.names,
            Self::Whole { names, .. } => names,
        }
    }

    fn error(&self, message: String) -> Error {
        match self {
            Self::Text(table) => table.error(0, message),
            Self::Whole { line, .. } => Error::Text { line: *line, column: 1, message },
        }
    }

    fn find(&self, name: &str) -> Result<usize, Error> {
        let column = find_name(self.names(), name).map_err(|message| self.error(message))?;
        column.ok_or_else(|| self.error(no_such_column("nodes", name, self.names())))
    }

    /// The column of the values if no option names one, or `None` if every value is 1.
    fn default_value(&self, reader: &Reader) -> Result<Option<usize>, Error> {
        let Self::Text(table) = self else { return Ok(self.find("1").ok()) };
        let used = reader.node_columns().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()?;
        let candidates: Vec<&String> = (0..self.names().len())
            .filter(|column| *column != table.ids && !used.contains(column))
            .filter(|&column| table.present(column).any(is_number))
            .map(|column| &self.names()[column])
            .collect();
        if candidates.is_empty() {
            return Ok(None);
        }
        Err(self.error(format!(
            "say which numbers are the nodes' values with `value(name)`, or make them all 1 with \
             `value(\"\")`: the nodes have {}",
            listed(&candidates)
        )))
    }

    /// A column as whole numbers, and how they were scaled.
    fn whole(&self, column: usize) -> Result<(Vec<u32>, Source), Error> {
        let (names, values, decimals) = match self {
            Self::Text(table) => return table.whole(column),
            Self::Whole { names, values, decimals, .. } => (names, values, *decimals),
        };
        let scale = 10_u64.saturating_pow(decimals);
        let scaled = values.chunks(names.len()).enumerate().map(|(node, numbers)| {
            let value = numbers[column];
            u32::try_from(scale.saturating_mul(value.into())).map_err(|_| {
                let fault = format!("times 10^{decimals} is past the largest value, {}", u32::MAX);
                Error::BadNode { node, message: format!("{value} of node `{}` {fault}", node + 1) }
            })
        });
        Ok((scaled.collect::<Result<_, _>>()?, Source { decimals, ..Source::default() }))
    }

    fn floats(&self, column: usize) -> Result<Vec<f64>, Error> {
        match self {
            Self::Text(table) => table.floats(column),
            Self::Whole { names, values, .. } => {
                Ok(values.chunks(names.len()).map(|numbers| numbers[column].into()).collect())
            }
        }
    }

    fn text(&self, column: usize) -> Result<Vec<String>, Error> {
        match self {
            Self::Text(table) => table.map(column, |field| match (table.document.unescape)(field) {
                text if text.is_empty() => Err(table.document.missing(field, &self.names()[column])),
                text => Ok(text.into_owned()),
            }),
            Self::Whole { .. } => Ok(self.floats(column)?.iter().map(f64::to_string).collect()),
        }
    }
}

/// Where each attribute of each node stands in the file's text. Absent attributes take no memory, since in JSON
/// each node may have attributes of its own.
#[derive(Default)]
pub(super) struct Attributes {
    pub names: Vec<String>,
    /// For each of `names`, the nodes that have that attribute, ascending, each with the bytes of its field.
    fields: Vec<Vec<(u32, Range<u32>)>>,
    /// For each node, the byte at which its row or object starts.
    offsets: Vec<u32>,
}

impl Attributes {
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    /// Adds a column, even if another has its name, and returns its number.
    pub fn add_column(&mut self, name: &str) -> usize {
        self.names.push(name.to_owned());
        self.fields.push(Vec::new());
        self.names.len() - 1
    }

    /// Adds the node whose text is `row`. `fields` has each of its attributes with the number of its column.
    pub fn add_node<'a>(
        &mut self,
        document: &Document,
        row: &str,
        fields: impl IntoIterator<Item = (usize, &'a str)>,
    ) -> Result<(), Error> {
        if self.offsets.len() == Graph::MAX_NODES {
            return Err(Error::GraphTooLarge);
        }
        for (column, field) in fields {
            let start = document.offset(field) as u32;
            self.fields[column].push((self.offsets.len() as u32, start..start + field.len() as u32));
        }
        self.offsets.push(document.offset(row) as u32);
        Ok(())
    }
}

/// The attributes of the nodes, kept as text until they are asked for.
pub(super) struct NodeTable {
    pub document: Document,
    pub attributes: Attributes,
    /// The column of the ids, by which edges refer to nodes.
    pub ids: usize,
    pub separator: Separator,
    pub options: NumberOptions,
}

impl NodeTable {
    /// An error at the start of a node.
    pub fn error(&self, node: usize, message: String) -> Error {
        let offset = self.attributes.offsets[node] as usize;
        self.document.error(&self.document.text[offset..offset], message)
    }

    /// The text of one column's field for each node, skipping the nodes that lack it.
    fn present(&self, column: usize) -> impl Iterator<Item = &str> {
        let fields = self.attributes.fields[column].iter();
        fields.map(|(_, bytes)| &self.document.text[bytes.start as usize..bytes.end as usize])
    }

    /// What `parse` makes of each node's field in a column. Every node must have one.
    fn map<T>(&self, column: usize, parse: impl FnMut(&str) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let fields = &self.attributes.fields[column];
        let is_absent = |&node: &usize| fields.get(node).is_none_or(|(owner, _)| *owner as usize != node);
        if let Some(node) = (0..self.attributes.offsets.len()).find(is_absent) {
            let name = quoted_name(&self.attributes.names[column]);
            return Err(self.error(node, format!("this node has no attribute {name}")));
        }
        self.present(column).map(parse).collect()
    }

    /// A number parser for one column, which has taken the decimal mark from the first of the column's numbers that shows it.
    fn numbers(&self, column: usize, decimals: Option<u32>) -> Numbers {
        let mut numbers = self.separator.numbers(NumberOptions { decimals, ..self.options });
        self.present(column).for_each(|field| numbers.learn(unquoted(field)));
        numbers
    }

    /// A column as whole numbers, and how they were scaled.
    fn whole(&self, column: usize) -> Result<(Vec<u32>, Source), Error> {
        let document = &self.document;
        let name = &self.attributes.names[column];
        let mut numbers = self.numbers(column, self.options.decimals);
        let values = self.map(column, |field| {
            let number = document.number(field, name, &mut numbers)?;
            if number.negative {
                return Err(document.error(field, format!("a value of {} is negative", quoted_name(name))));
            }
            let value = numbers.scale(document.excerpt(), unquoted(field), number);
            value.map_err(|message| document.error(field, message))
        })?;
        let decimals = numbers.options.decimals.unwrap_or(0);
        let total = values.iter().copied().map(u64::from).sum();
        let is_rounded = numbers.finish(total).map_err(|error| document.labelled(error))?;
        Ok((values, Source { decimals, is_rounded, ..Source::default() }))
    }

    pub fn floats(&self, column: usize) -> Result<Vec<f64>, Error> {
        let mut numbers = self.numbers(column, None);
        self.map(column, |field| self.document.float(field, &self.attributes.names[column], &mut numbers))
    }

    /// A column as names, of which no two may be the same.
    pub fn names(&self, column: usize) -> Result<NameTable, Error> {
        let mut ids = NameTable::default();
        self.map(column, |field| {
            let name = self.document.id(field)?;
            if ids.node(&name).is_some() {
                let message = format!("an earlier node is also called {}", quoted_name(&name));
                return Err(self.document.error(field, message));
            }
            ids.add(&name)
        })?;
        Ok(ids)
    }
}
