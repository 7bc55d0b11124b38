//! A partition of a graph as a table of names and groups.

use std::fmt::Write;

use super::partition::Partition;
use crate::Graph;
use crate::text::is_digits;

impl Partition<Graph> {
    /// The header `node,group`, and a line for each node with its [name](Graph::name) and its group.
    ///
    /// A name that a spreadsheet would run as a formula gets a `'` in front, which
    /// [`from_csv`](Self::from_csv) takes off again.
    ///
    /// ```
    /// use equipart::{Graph, Partition};
    ///
    /// let graph = Graph::from_edges([1; 3], [(0, 1), (1, 2)])?.with_names(["Ash", "Elm, East", "=1+1"])?;
    /// let plan = Partition::from_node_labels(&graph, [0, 0, 1])?;
    /// assert_eq!(plan.to_csv(), "node,group\nAsh,0\n\"Elm, East\",0\n'=1+1,1\n");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn to_csv(&self) -> String {
        let mut csv = String::from("node,group\n");
        for (node, group) in self.node_labels().enumerate() {
            let name = self.graph().name(node).unwrap_or_default();
            let guard = if needs_guard(&name) { "'" } else { "" };
            let needs_quotes = name.contains([',', ';', '\t', '"', '\n', '\r'])
                || name.starts_with(['#', '%'])
                || name.trim() != name;
            let _ = if needs_quotes {
                writeln!(csv, "\"{guard}{}\",{group}", name.replace('"', "\"\""))
            } else {
                writeln!(csv, "{guard}{name},{group}")
            };
        }
        csv
    }
}

/// Whether `name` needs a `'` in front so that a spreadsheet does not run it as a formula. A formula that already starts with `'`
/// gets another, so that reading can always take one off.
fn needs_guard(name: &str) -> bool {
    let name = name.trim_start_matches('\'');
    let is_negative_number = name.strip_prefix('-').is_some_and(is_digits);
    name.starts_with(['\t', '\r'])
        || name.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative_number
}

#[cfg(feature = "files")]
mod reading {
    use std::io::Read;

    use rustc_hash::FxHashMap;

    use super::{Partition, needs_guard};
    use crate::input::is_number;
    use crate::input::table::{Document, Header, Table, unescape_csv};
    use crate::text::{counted, is_digits, quoted, quoted_name};
    use crate::{Error, Graph};

    impl Partition<Graph> {
        /// Reads what [`to_csv`](Self::to_csv) writes, or what METIS writes: one group a line, in the order of
        /// the nodes.
        ///
        /// The table may have been through a spreadsheet: sorted, with a title, further columns or another separator,
        /// or without the leading zeros of names, if that leaves no doubt. Groups that count from 1 are each lowered by 1.
        ///
        /// ```
        /// use equipart::{Graph, Partition};
        ///
        /// let graph = Graph::from_edges([1; 3], [(0, 1), (1, 2)])?.with_names(["a", "b", "c"])?;
        /// let plan = Partition::from_csv(&graph, "node;group\nc;1\na;0\nb;0".as_bytes())?;
        /// assert_eq!(plan, Partition::from_csv(&graph, "0\n0\n1\n".as_bytes())?);
        /// # Ok::<(), equipart::Error>(())
        /// ```
        ///
        /// # Errors
        ///
        /// [`Error::Io`], [`Error::SkippedGroup`], or [`Error::Text`] with the place of the fault, such as a node
        /// that is missing, repeated or unknown.
        pub fn from_csv(graph: &Graph, mut input: impl Read) -> Result<Self, Error> {
            read(graph, &mut input)
        }
    }

    fn read(graph: &Graph, input: &mut dyn Read) -> Result<Partition<Graph>, Error> {
        let document = &Document::read(input, "")?;
        let mut finder = NodeFinder { graph, unpadded: None };
        // Every node must be listed, so a row that is mistaken for a header or a title can't go unnoticed.
        let mut table = Table::find(document, Some(&is_header))?;
        let (names, groups) = columns(&table)?;
        if table.header == Header::Absent {
            // The first row may still be a header: pandas writes `,0` or `node,0` above a series, and a real row has a number for
            // its group.
            let first = &table.names[0];
            let is_series = matches!(&**first, "" | "node" | "id") && finder.find(first).is_none();
            if is_series || !is_number(table.fields[groups]) {
                table.header = Header::Plain;
            }
        }

        let nodes = counted(graph.node_count() as u64, "node");
        let mut labels = vec![None; graph.node_count()];
        let mut rows = 0;
        table.for_each(|fields| {
            let field = fields[names.unwrap_or(groups)];
            let refuse = |message: String| document.error(field, message);
            let node = if names.is_some() {
                let name = unescape_csv(field);
                finder
                    .find(&name)
                    .ok_or_else(|| refuse(format!("the graph has no node {}", quoted_name(&name))))?
            } else {
                rows
            };
            rows += 1;
            let label = labels.get_mut(node).ok_or_else(|| refuse(format!("the graph has only {nodes}")))?;
            let word = unescape_csv(fields[groups]);
            let group = word.strip_suffix(".0").unwrap_or(&word).parse::<usize>().map_err(|_| {
                let message = format!("a group is a number from 0 or 1, but this is {}", quoted(&word));
                document.error(fields[groups], message)
            })?;
            match label.replace(group) {
                Some(_) => Err(refuse(format!("{} is listed twice", graph.node(node)))),
                None => Ok(()),
            }
        })?;
        if let Some(node) = labels.iter().position(Option::is_none) {
            let message = format!("{} has no group: the file lists {rows} of {nodes}", graph.node(node));
            return Err(document.error_at_end(message));
        }
        let first_group = usize::from(!labels.contains(&Some(0)));
        Partition::from_node_labels(graph, labels.into_iter().flatten().map(|group| group - first_group))
            .map_err(|error| match error {
                Error::SkippedGroup { group } => Error::SkippedGroup { group: group + first_group },
                error => error,
            })
    }

    fn is_header(table: &Table<'_>) -> bool {
        let has_nodes = table.has("node") || table.has("id");
        // A row such as `node,3` is data about a node named "node". So a row with a number is a header only if it names both
        // columns.
        if table.has_number() { has_nodes && table.has("group") } else { has_nodes || table.has("group") }
    }

    /// The column of the nodes' names and that of their groups. A table of one column has no names, but is in the
    /// order of the nodes.
    fn columns(table: &Table<'_>) -> Result<(Option<usize>, usize), Error> {
        let column = |name| if table.header == Header::Absent { Ok(None) } else { table.column(name) };
        // The names are in the column `node`, or else in `id`. If a table has both, `id` is taken to be a database's row number.
        let names = match column("node")? {
            None => column("id")?,
            found => found,
        };
        match (names, column("group")?, table.fields.len()) {
            (Some(names), Some(groups), _) => Ok((Some(names), groups)),
            (None, _, 1) => Ok((None, 0)),
            (Some(names), None, 2) => Ok((Some(names), 1 - names)),
            (None, Some(groups), 2) => Ok((Some(1 - groups), groups)),
            (None, None, 2) => Ok((Some(0), 1)),
            _ => Err(table.error("expected a header that calls two of the columns `node` and `group`")),
        }
    }

    /// Finds a node by its name as a table has it.
    struct NodeFinder<'a> {
        graph: &'a Graph,
        /// The nodes by their names without leading zeros, or `None` where two share one. The map is built when
        /// it is first needed.
        unpadded: Option<FxHashMap<String, Option<usize>>>,
    }

    impl NodeFinder<'_> {
        fn find(&mut self, written: &str) -> Option<usize> {
            let graph = self.graph;
            let unguarded = written.strip_prefix('\'').filter(|name| needs_guard(name));
            let exact =
                unguarded.and_then(|name| graph.node_named(name)).or_else(|| graph.node_named(written));
            exact.or_else(|| *self.unpadded.get_or_insert_with(|| unpadded(graph)).get(written)?)
        }
    }

    fn unpadded(graph: &Graph) -> FxHashMap<String, Option<usize>> {
        let mut nodes = FxHashMap::default();
        for node in 0..graph.node_count() {
            if let Some(name) = graph.name(node).filter(|name| name.starts_with('0') && is_digits(name)) {
                let zeros = name.bytes().take_while(|&digit| digit == b'0').count().min(name.len() - 1);
                nodes
                    .entry(name[zeros..].to_owned())
                    .and_modify(|shared| *shared = None)
                    .or_insert(Some(node));
            }
        }
        nodes
    }
}
