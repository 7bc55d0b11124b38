//! Reads graphs from files. This file has the options, and each format has a file with its method.
//!
//! METIS files are large, so they are streamed straight into adjacency lists. The other formats are held
//! as one `Document`, and their fields stay slices of it until they are asked for.

mod dataset;
mod edge_list;
mod metis;
#[cfg(feature = "json")]
mod networkx;

use crate::input::number::{DecimalMark, NumberOptions};
pub use dataset::Dataset;

/// Reads a [`Graph`](crate::Graph) and its further columns, with a method for each format.
///
/// Files are in UTF-8, or in UTF-16 with a byte-order mark. Columns are found by name, in any order and letter case.
/// `docs/graph-files.md` has the rules.
///
/// ```
/// let edges = "from,to\nAsh,Birch\nBirch,Cedar";
/// let nodes = "town,people\nAsh,40\nBirch,25\nCedar,15";
/// let reader = equipart::graph::Reader::new().value("people");
/// let graph = reader.edge_list_with_nodes(edges.as_bytes(), nodes.as_bytes())?.into_graph();
/// assert_eq!((graph.total(), graph.node_named("Cedar")), (80, Some(2)));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Reader {
    value: Option<String>,
    edge_weight: Option<String>,
    name: Option<String>,
    position: Option<[String; 2]>,
    numbers: NumberOptions,
    header: Option<bool>,
    ends: Option<[String; 2]>,
    id: Option<String>,
    add_parallel: bool,
}

impl Reader {
    /// A reader that names nodes by their ids, and refuses fractions in their values.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the nodes' values from this column or attribute. With the empty name, every value is 1.
    ///
    /// Without this option, a METIS file gives its first weight. Other files give ones if their nodes
    /// have no numbers to choose from, and are refused if they have.
    ///
    /// ```
    /// use equipart::graph::Reader;
    ///
    /// let total = |name| Reader::new().value(name).metis("2 1 10 2\n5 30 2\n6 40 1".as_bytes());
    /// assert_eq!(total("2")?.graph().total(), 70);
    /// assert_eq!(total("")?.graph().total(), 2);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn value(mut self, name: impl Into<String>) -> Self {
        self.value = Some(name.into());
        self
    }

    /// Takes the edges' weights from this column or attribute. Fractions are
    /// [scaled](crate::Graph::weight_decimals) to whole numbers.
    ///
    /// Without this option they are those called `weight`, those of a METIS file, or the third column of an edge
    /// list without a header. With the empty name, every edge weighs 1. So does an edge of networkx that lacks
    /// the attribute.
    ///
    /// ```
    /// let reader = equipart::graph::Reader::new().edge_weight("km");
    /// let graph = reader.edge_list("from,to,km\na,b,1.25\nb,c,3".as_bytes())?.into_graph();
    /// assert!(graph.edges().eq([(0, 1, 125), (1, 2, 300)]));
    /// assert_eq!(graph.weight_decimals(), 2);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn edge_weight(mut self, name: impl Into<String>) -> Self {
        self.edge_weight = Some(name.into());
        self
    }

    /// Takes the ends of each edge from these two columns of an edge list, which then has a header.
    ///
    /// Without this option they are `source` and `target`, or `from` and `to`, or else the only two columns besides
    /// the weight.
    ///
    /// ```
    /// let table = "OBJECTID,src_ZONE,nbr_ZONE,LENGTH\n1,north,east,40\n2,east,south,25";
    /// let file = equipart::graph::Reader::new().ends("src_ZONE", "nbr_ZONE").edge_list(table.as_bytes())?;
    /// assert_eq!((file.graph().node_count(), file.graph().node_named("south")), (3, Some(2)));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn ends(mut self, one: impl Into<String>, other: impl Into<String>) -> Self {
        self.ends = Some([one.into(), other.into()]);
        self
    }

    /// Takes the ids, by which edges refer to nodes, from this column of a table of nodes.
    ///
    /// Without this option it is `id` or `node`, or else the only column that no other option names.
    ///
    /// ```
    /// let reader = equipart::graph::Reader::new().id("GEOID").value("people");
    /// let nodes = "OBJECTID,GEOID,people\n1,2,40\n2,1,25";
    /// let graph = reader.edge_list_with_nodes("1,2".as_bytes(), nodes.as_bytes())?.into_graph();
    /// assert_eq!(graph.node_named("1").and_then(|node| graph.get(node)), Some(25));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn id(mut self, name: impl Into<String>) -> Self {
        self.id = Some(name.into());
        self
    }

    /// Takes every line for an edge of its own, and adds up the weights of those with the same two ends, in either
    /// direction. A networkx multigraph is always read so.
    ///
    /// Without this option a repeated edge counts once, and must weigh the same each time.
    ///
    /// ```
    /// let reader = equipart::graph::Reader::new().add_parallel(true);
    /// let file = reader.edge_list("from,to,weight\na,b,1800\nb,a,900".as_bytes())?;
    /// assert!(file.graph().edges().eq([(0, 1, 2700)]));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn add_parallel(mut self, add: bool) -> Self {
        self.add_parallel = add;
        self
    }

    /// Names the nodes by this column or attribute. The file's edges still refer to ids.
    ///
    /// ```
    /// let reader = equipart::graph::Reader::new().name("town");
    /// let file = reader.edge_list_with_nodes("1,2".as_bytes(), "id,town\n1,Ash\n2,Birch".as_bytes())?;
    /// assert_eq!(file.graph().node_named("Birch"), Some(1));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Takes the nodes' [positions](crate::Graph::with_positions) from these two columns or attributes.
    ///
    /// ```
    /// let reader = equipart::graph::Reader::new().position("lon", "lat");
    /// let nodes = "id,lat,lon\na,+44.5,-090.25\nb,45,-91";
    /// let file = reader.edge_list_with_nodes("a,b".as_bytes(), nodes.as_bytes())?;
    /// assert_eq!(file.graph().position(0), Some([-90.25, 44.5]));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn position(mut self, x: impl Into<String>, y: impl Into<String>) -> Self {
        self.position = Some([x.into(), y.into()]);
        self
    }

    /// Takes fractions in the nodes' values and [layers](crate::graph::Dataset::layer): each is multiplied by
    /// 10ⁿ and rounded to the nearest whole number, a half upwards. Sums are then in those units.
    ///
    /// ```
    /// let reader = equipart::graph::Reader::new().value("area").decimals(2);
    /// let file = reader.edge_list_with_nodes("a,b".as_bytes(), "id,area\na,1.5\nb,12".as_bytes())?;
    /// assert_eq!(file.graph().total(), 1350);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn decimals(mut self, n: u32) -> Self {
        self.numbers.decimals = Some(n);
        self
    }

    /// Says what the decimal mark of an edge list and its table of nodes is.
    ///
    /// ```
    /// use equipart::{graph::Reader, grid::DecimalMark};
    ///
    /// let file = Reader::new().decimal_mark(DecimalMark::Point).edge_list("a;b;1,250".as_bytes())?;
    /// assert!(file.graph().edges().eq([(0, 1, 1250)]));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn decimal_mark(mut self, mark: DecimalMark) -> Self {
        self.numbers.mark = Some(mark);
        self
    }

    /// Says whether an edge list has a header. Without this option, it has if a line names the
    /// [`ends`](Self::ends) or the weight. A table of nodes always has one.
    ///
    /// ```
    /// let file = equipart::graph::Reader::new().header(true).edge_list("u,v\n1,2\n2,3".as_bytes())?;
    /// assert_eq!(file.graph().node_count(), 3);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn header(mut self, has_header: bool) -> Self {
        self.header = Some(has_header);
        self
    }

    /// Whether the edges' weights are wanted, if the file has any.
    fn is_weighted(&self) -> bool {
        self.edge_weight.as_deref() != Some("")
    }

    /// The name of the edges' weights, if one was given. Its absence from the file is then an error.
    fn required_weight(&self) -> Option<&str> {
        self.edge_weight.as_deref().filter(|name| !name.is_empty())
    }

    /// The name under which the edges' weights are looked for.
    fn weight_name(&self) -> &str {
        self.required_weight().unwrap_or("weight")
    }

    /// The columns that are chosen for the nodes' values, names and positions.
    fn node_columns(&self) -> impl Iterator<Item = &str> {
        let value = self.value.iter().filter(|name| !name.is_empty());
        value.chain(&self.name).chain(self.position.iter().flatten()).map(String::as_str)
    }
}
