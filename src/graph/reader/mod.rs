//! Reads graphs from files.
//!
//! METIS files are large, so they are streamed straight into adjacency lists. The other formats are held
//! as one `Document`, and their fields stay slices of it until they are asked for.

mod dataset;
mod document;
mod edge_list;
mod links;
mod metis;
#[cfg(feature = "json")]
mod networkx;
mod options;
mod sheet;
mod table;

use std::io::Read;

use crate::Error;
pub use dataset::Dataset;
pub(crate) use document::Document;
pub use options::Reader;
pub(crate) use sheet::{Header, Sheet, Top, is_number};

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
        metis::read(self, &mut input)
    }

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
        edge_list::read(self, &mut edges, None)
    }

    /// Reads an [edge list](Self::edge_list), and a table with a header and a line for each node, which
    /// has its [`id`](Self::id). Nodes are numbered in the table's order. [`Reader`] has an example.
    ///
    /// # Errors
    ///
    /// Those of `edge_list`. A message about the table starts with "in the table of nodes".
    pub fn edge_list_with_nodes(&self, mut edges: impl Read, mut nodes: impl Read) -> Result<Dataset, Error> {
        edge_list::read(self, &mut edges, Some(&mut nodes))
    }

    /// Reads the JSON of networkx's `adjacency_data` or `node_link_data`. It needs the feature `json`.
    ///
    /// ```
    /// let file = r#"{"nodes": [{"id": "a", "people": 40}, {"id": "b", "people": "25"}],
    ///                "edges": [{"source": "a", "target": "b"}]}"#;
    /// let graph = equipart::graph::Reader::new().value("people").networkx(file.as_bytes())?.into_graph();
    /// assert_eq!((graph.total(), graph.edge_count()), (65, 1));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Io`], [`Error::GraphTooLarge`], or [`Error::Text`] with the place of the fault.
    #[cfg(feature = "json")]
    pub fn networkx(&self, mut input: impl Read) -> Result<Dataset, Error> {
        networkx::read(self, &mut input)
    }
}
