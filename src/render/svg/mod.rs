//! A picture of a [`Partition`].

mod fills;
mod graph;
mod grid;
mod layout;
mod outline;
mod page;

use std::sync::Arc;

use fills::Fills;

use crate::Adjacency;
use crate::partition::Search;
use crate::partition::graph::{AnyMap, GivenPlace, IntoPlace, Map, Neighbourhood, Place, Topology};
use crate::partition::result::Partition;
use crate::rows::Rows;

impl<M: Map> Partition<M> {
    /// A picture of the partition, as a standalone SVG document on a white ground.
    ///
    /// On a grid:
    ///
    /// - Groups that touch, even at a corner, have different fills and a heavy border between them.
    ///   The fills are eight colours of Paul Tol's colour-blind-safe "light" scheme. That is enough
    ///   whenever each group is connected by its sides. Other labellings get more colours as needed,
    ///   which are harder to tell apart.
    /// - Values are shown if the cells are large enough: up to about 40 rows and columns, or fewer
    ///   for long numbers. A grid of zeros shows none. Holes are hatched.
    /// - A legend has the sizes and sums of the first 60 groups, and the range of the rest. It gives
    ///   each group's number, as pins and labels have it, and the letters that `Display` and the map use.
    ///   Values and sums are in the file's units if a reader scaled its decimals. Where the map has no
    ///   room for a name, the legend gives the group's first cell.
    /// - Hexagons are drawn as hexagons, and axial ones make a rhombus.
    /// - Groups that meet over a joined edge or a link have different fills too. That may take more than
    ///   eight colours.
    /// - A link is a line or an arc: solid within a group, and dashed between two groups or through a wall.
    /// - A wall is a red bar on the side, across the corner or across the link that it closes. Over a
    ///   joined edge it shows at both ends. One between cells that were no neighbours anyway is left out.
    ///
    /// On a graph, fills and legend are the same, and:
    ///
    /// - Nodes are discs at their [positions](crate::Graph::with_positions), with y upwards and one scale
    ///   for both axes. Without positions, or if all are the same, the picture has a layout of its own,
    ///   with islands side by side. That is the same for every partition of the graph.
    /// - An edge within a group is a band of its fill, and a cut edge is a thin dashed line. Links count
    ///   as edges, and an edge with a wall is left out. Weights are not shown.
    /// - Values and names are shown where there is room. In a graph of up to 2,000 nodes, each disc has
    ///   them as a tooltip too.
    ///
    /// Time is about linear in the cells, or in the nodes and edges. A grid's groups are drawn as outlines, so
    /// the length of the text follows the number of their corners: a million cells in a few plain groups take
    /// a few kilobytes.
    /// The look and the markup may change in any release. [`Search::to_svg`] also draws pins.
    ///
    /// ```
    /// let partition: equipart::Partition = "1a 5a 6b / 7c 9a 0b / 8c 0c 9b".parse()?;
    /// let picture = partition.to_svg();
    /// assert!(picture.starts_with("<svg") && picture.contains("3 cells, sum 15"));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn to_svg(&self) -> String {
        draw(self, self.neighbourhood(), &[])
    }
}

impl<M: Map> Search<M> {
    /// A picture of a partition, as [`Partition::to_svg`] draws it, but with this search's neighbours and pins.
    ///
    /// A pin has the fill of the group that it asks for, so a broken one stands out.
    ///
    /// The map is the partition's, and the partition need not obey the rules. Pins, links and walls that
    /// are not on that map are left out, and so is a wrap that its hexagons don't allow. Time is about linear
    /// in the map, pins, links and walls.
    ///
    /// ```
    /// use equipart::{Adjacency, Grid, Search};
    ///
    /// let search = Search::new(&Grid::filled(4, 6, 1)?, 3)
    ///     .adjacency(Adjacency::HexOddRows)
    ///     .walls([((0, 0), (0, 1))])
    ///     .pin((3, 5), 0);
    /// let partition = search.find()?.into_partition().expect("eight cells each");
    /// let picture = search.to_svg(&partition);
    /// assert!(picture.starts_with("<svg") && picture.contains("8 cells, sum 8"));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn to_svg(&self, partition: &Partition<M>) -> String {
        draw(partition, &self.neighbourhood_of(partition), &self.question.pins)
    }
}

fn draw<M: Map>(
    partition: &Partition<M>,
    neighbourhood: &Neighbourhood,
    pins: &[(GivenPlace, usize)],
) -> String {
    let map = &partition.neighbourhood().map;
    let topology = neighbourhood.topology(|place| partition.map().public_place(place).into_given());
    let fills = Fills::new(&contacts(partition, topology));
    let on_map = |&(place, group): &(GivenPlace, usize)| Some((map.place(place)?, group));
    let mut pins: Vec<(Place, usize)> = pins.iter().filter_map(on_map).collect();
    pins.sort_unstable();
    pins.dedup();
    // `grid::draw` and `graph::draw` each need a partition of their own type of map, so one is rebuilt from the labels.
    let labelling = partition.labelling().clone();
    match map {
        AnyMap::Grid(grid) => {
            let pins: Vec<_> = pins.iter().map(|&(place, group)| (grid.public_place(place), group)).collect();
            let partition = Partition::new(partition.neighbourhood(), labelling);
            grid::draw(&partition, &neighbourhood.topology(|place| grid.public_place(place)), &fills, &pins)
        }
        AnyMap::Graph(graph) => {
            let pins: Vec<_> = pins.iter().map(|&(place, group)| (place.index(), group)).collect();
            let edges = neighbourhood.borders().expect("a graph lists its borders");
            graph::draw(&Partition::new(partition.neighbourhood(), labelling), graph, edges, &fills, &pins)
        }
    }
}

/// For each group, the others that it touches in the picture or by the rules. Groups touch at a corner, and through a
/// wall, because with one fill they would look like one group.
fn contacts<M: Map>(partition: &Partition<M>, topology: Topology) -> Rows<u32> {
    let adjacency = if topology.adjacency == Adjacency::Four { Adjacency::Eight } else { topology.adjacency };
    let as_seen = Topology { adjacency, walls: Vec::new(), ..topology };
    let neighbourhood = Arc::new(Neighbourhood::unmetered(&partition.neighbourhood().map, &as_seen));
    let mut contacts = Rows::default();
    for group in Partition::<M>::new(&neighbourhood, partition.labelling().clone()).groups() {
        contacts.push_row(group.neighbours().map(|other| other as u32));
    }
    contacts
}
