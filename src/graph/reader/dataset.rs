//! A graph with the further columns of its file.

use std::fmt;
use std::sync::Arc;

use super::document::{find_name, listed, no_such_column};
use super::options::Reader;
use super::table::{Ids, Table};
use crate::Error;
use crate::graph::{Edges, Graph, Names, row};
use crate::grid::Source;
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
    decimals: Option<u32>,
}

/// A graph as its format gives it, before the reader's options choose among its columns.
pub(super) struct Draft {
    pub nodes: usize,
    /// `None` counts from 1.
    pub ids: Option<Ids>,
    pub edges: Edges,
    pub weight_decimals: u32,
    pub columns: Columns,
}

impl Draft {
    pub fn finish(self, reader: &Reader) -> Result<Dataset, Error> {
        let Self { nodes, ids, edges, weight_decimals, columns } = self;
        let value = match reader.value.as_deref() {
            None => columns.default_value(reader)?,
            Some("") => None,
            Some(name) => Some(columns.find(name)?),
        };
        let (values, source) = if let Some(column) = value {
            let (values, is_rounded) = columns.whole(column, reader.decimals)?;
            (values, Source { decimals: reader.decimals.unwrap_or(0), is_rounded, ..Source::default() })
        } else {
            (vec![1; nodes], Source::default())
        };
        let graph = Graph::unlinked(row(&mut values.into_iter())?).with_scales(source, weight_decimals);
        let named = |Ids { names, numbers }| Names::Listed { names, numbers };
        let mut graph = match (&reader.name, &columns) {
            (Some(name), Columns::Table(table)) => {
                graph.with_parts(edges, named(table.names(columns.find(name)?)?))
            }
            (Some(name), _) => {
                graph.with_parts(edges, Names::Counted(1)).with_names(columns.text(columns.find(name)?)?)?
            }
            (None, _) => graph.with_parts(edges, ids.map_or(Names::Counted(1), named)),
        };
        if let Some([x, y]) = &reader.position {
            let xs = columns.floats(columns.find(x)?)?;
            let ys = columns.floats(columns.find(y)?)?;
            graph = graph.with_positions(xs.into_iter().zip(ys).map(<[f64; 2]>::from))?;
        }
        Ok(Dataset { graph, columns: Arc::new(columns), decimals: reader.decimals })
    }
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
        Ok(self.columns.whole(self.columns.find(name)?, self.decimals)?.0)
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

/// What a file says about each node, whatever its format.
#[derive(Clone)]
pub(super) enum Columns {
    Table(Table),
    /// The numbers of a METIS file, node after node. An edge list on its own has none.
    Whole {
        names: Vec<String>,
        values: Vec<u32>,
        /// The line that announces them.
        line: usize,
    },
}

impl Columns {
    fn names(&self) -> &[String] {
        match self {
            Self::Table(table) => &table.index.names,
            Self::Whole { names, .. } => names,
        }
    }

    fn error(&self, message: String) -> Error {
        match self {
            Self::Table(table) => table.error(message),
            Self::Whole { line, .. } => Error::Text { line: *line, column: 1, message },
        }
    }

    fn find(&self, name: &str) -> Result<usize, Error> {
        let column = find_name(self.names(), name).map_err(|message| self.error(message))?;
        column.ok_or_else(|| self.error(no_such_column("nodes", name, self.names())))
    }

    /// The column of the values where none is chosen, or `None` for ones.
    fn default_value(&self, reader: &Reader) -> Result<Option<usize>, Error> {
        let Self::Table(table) = self else { return Ok(self.find("1").ok()) };
        let used = reader.node_columns().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()?;
        let mut candidates = Vec::new();
        for (column, name) in self.names().iter().enumerate() {
            if column != table.ids && !used.contains(&column) && table.has_numbers(column) {
                candidates.push(name);
            }
        }
        if candidates.is_empty() {
            return Ok(None);
        }
        Err(self.error(format!(
            "say which numbers are the nodes' values with `value(name)`, or make them all 1 with \
             `value(\"\")`: the nodes have {}",
            listed(&candidates)
        )))
    }

    /// The column in units of 10^-`decimals`, and whether that rounded a value.
    fn whole(&self, column: usize, decimals: Option<u32>) -> Result<(Vec<u32>, bool), Error> {
        let (names, values) = match self {
            Self::Table(table) => return table.whole(column, decimals),
            Self::Whole { names, values, .. } => (names, values),
        };
        let decimals = decimals.unwrap_or(0);
        let scale = 10_u64.saturating_pow(decimals);
        let mut scaled = Vec::with_capacity(values.len() / names.len());
        for node in 0..values.len() / names.len() {
            let value = values[node * names.len() + column];
            let Ok(value) = u32::try_from(scale.saturating_mul(value.into())) else {
                let name = node + 1;
                let max = u32::MAX;
                let message =
                    format!("{value} of node `{name}` times 10^{decimals} is past the largest value, {max}");
                return Err(Error::BadNode { node, message });
            };
            scaled.push(value);
        }
        Ok((scaled, false))
    }

    fn floats(&self, column: usize) -> Result<Vec<f64>, Error> {
        match self {
            Self::Table(table) => table.floats(column),
            Self::Whole { .. } => {
                Ok(self.whole(column, None)?.0.iter().map(|&value| f64::from(value)).collect())
            }
        }
    }

    fn text(&self, column: usize) -> Result<Vec<String>, Error> {
        let Self::Table(table) = self else {
            return Ok(self.whole(column, None)?.0.iter().map(u32::to_string).collect());
        };
        let mut texts = Vec::new();
        for field in table.fields(column)? {
            let text = table.document.unescaped(field);
            if text.is_empty() {
                let name = quoted_name(&self.names()[column]);
                return Err(table.document.error(field, format!("a value of {name} is missing")));
            }
            texts.push(text.into_owned());
        }
        Ok(texts)
    }
}
