//! Who neighbours whom in a search.

use std::fmt;
use std::sync::Arc;

use super::Search;
use crate::partition::graph::{BorderCosts, IntoPlace, Map, Neighbourhood, Wrap, islands};
use crate::partition::result::Partition;
use crate::partition::rules::Question;
use crate::runtime::Meter;
use crate::{Adjacency, Cell, Error, Grid};

impl Search {
    /// Sets which cells are neighbours. The default is [`Adjacency::Four`].
    ///
    /// ```
    /// use equipart::{Adjacency, Search};
    ///
    /// let search = Search::new(&"1 2 / 3 4".parse()?, 2).adjacency(Adjacency::Eight);
    /// assert_eq!(search.find()?.into_partition(), Some("1a 2b / 3b 4a".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn adjacency(mut self, adjacency: Adjacency) -> Self {
        self.question.topology_mut().adjacency = adjacency;
        self
    }

    /// Joins opposite edges of the grid. Hexagons in shifted rows need an even number of rows to wrap vertically, and
    /// those in columns an even number of columns to wrap horizontally.
    ///
    /// ```
    /// use equipart::{Search, Wrap};
    ///
    /// let search = Search::new(&"1 2 2 3".parse()?, 2).wrap(Wrap::Horizontal);
    /// assert_eq!(search.find()?.into_partition(), Some("1a 2b 2b 3a".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn wrap(mut self, wrap: Wrap) -> Self {
        self.question.topology_mut().wrap = Some(wrap);
        self
    }

    /// Says what the border between two neighbours costs, in place of 1. [`compact`](Self::compact) and
    /// [`Objective::Border`](crate::Objective::Border) then draw borders along what is cheap, such as rivers and ridges.
    ///
    /// It is asked once for each pair, with the earlier cell in reading order first. Cells that touch only at a corner
    /// have no border.
    ///
    /// ```
    /// use equipart::{Grid, Objective, Search};
    ///
    /// let river = Search::new(&Grid::filled(2, 4, 1)?, 2).border_costs(|one, other| if one.row != other.row { 1 } else { 9 });
    /// let banks = river.minimize(Objective::Border)?.into_partition().expect("two groups of four");
    /// assert_eq!((banks.border_len(), banks.border_cost()), (4, 4));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn border_costs(mut self, cost: impl Fn(Cell, Cell) -> u32 + Send + Sync + 'static) -> Self {
        self.question.topology_mut().border_costs = Some(BorderCosts(Arc::new(cost)));
        self
    }

    /// Like [`Grid::largest_piece`], by this search's neighbours.
    #[must_use]
    pub fn largest_piece(&self) -> Grid {
        islands::largest_piece(&self.question.grid, self.question.neighbourhood())
    }
}

impl<M: Map> Search<M> {
    /// Makes these pairs of places neighbours too, as a ferry or a lift does. Calls add up. On a graph, a new edge weighs 1.
    ///
    /// Two cells are neighbours or not, so a repeat changes nothing, and nor does a link from a cell to itself. An end
    /// on a hole or outside the grid is an error when the search runs. [`bridges`](Self::bridges) finds links between islands.
    ///
    /// ```
    /// use equipart::Search;
    ///
    /// let search = Search::new(&"1 1 1 # 1 / 1 1 1 # 1".parse()?, 2);
    /// assert_eq!(search.count()?, 0);
    /// assert_eq!(search.links([((0, 2), (0, 4))]).count()?, 2);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn links(mut self, pairs: impl IntoIterator<Item = (impl IntoPlace<M>, impl IntoPlace<M>)>) -> Self {
        self.question
            .topology_mut()
            .links
            .extend(pairs.into_iter().map(|(one, other)| (one.into_cell(), other.into_cell())));
        self
    }

    /// Makes these pairs of places no neighbours: a thin wall, or a river. Calls add up, and a wall wins over a link.
    /// An end on a hole or outside the grid is an error when the search runs.
    ///
    /// ```
    /// use equipart::{Grid, Search};
    ///
    /// let search = Search::new(&Grid::filled(2, 2, 1)?, 2).walls([((0, 0), (0, 1))]);
    /// assert_eq!(search.find()?.into_partition(), Some("1a 1b / 1a 1b".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn walls(mut self, pairs: impl IntoIterator<Item = (impl IntoPlace<M>, impl IntoPlace<M>)>) -> Self {
        self.question
            .topology_mut()
            .walls
            .extend(pairs.into_iter().map(|(one, other)| (one.into_cell(), other.into_cell())));
        self
    }

    /// The places next to a place, in order, under the adjacency, wrap, links and walls. There are none at a hole or outside the map.
    ///
    /// ```
    /// use equipart::{Cell, Search, Wrap};
    ///
    /// let search = Search::new(&"1 # 1 1".parse()?, 1).wrap(Wrap::Horizontal);
    /// assert!(search.neighbours((0, 0)).eq([Cell::new(0, 3)]));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn neighbours<P: IntoPlace<M>>(
        &self,
        place: P,
    ) -> impl ExactSizeIterator<Item = M::Place> + Clone + fmt::Debug + use<M, P> {
        let grid = &self.question.grid;
        let cell = place.into_cell();
        let mut found = Vec::new();
        if grid.get(cell).is_some() {
            self.question.neighbourhood().neighbours(grid, cell, &mut found);
        }
        found.sort_unstable();
        let cols = grid.cols();
        found.into_iter().map(move |place| M::place_of(Cell::at_index(place as usize, cols)))
    }

    /// The shortest links that join this search's islands into one piece, for [`links`](Self::links).
    ///
    /// There is one fewer than there are islands. A link's length is the steps from neighbour to neighbour between its
    /// ends, as if there were no holes or walls. On a graph it is the straight distance between their
    /// [positions](crate::Graph::with_positions). No link joins the two places that a wall parts.
    ///
    /// ```
    /// use equipart::{Cell, Search, Wrap};
    ///
    /// let search = Search::new(&"1 # 1 # # 1".parse()?, 1).wrap(Wrap::Horizontal);
    /// assert_eq!(search.bridges()?, [(Cell::new(0, 0), Cell::new(0, 2))]);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NoPositions`], an error if walls rule out every link to an island, or the error of a link, wall or wrap that makes no sense.
    #[expect(clippy::type_complexity, reason = "a list of pairs, as `links` takes it")]
    pub fn bridges(&self) -> Result<Vec<(M::Place, M::Place)>, Error> {
        let links = bridges(&self.question).map_err(|error| self.question.reworded(error))?;
        Ok(links.into_iter().map(|(one, other)| (M::place_of(one), M::place_of(other))).collect())
    }

    /// Like [`Partition::border_len`], by this search's neighbours: for a partition that was parsed or built from labels.
    ///
    /// ```
    /// use equipart::{Partition, Search, Wrap};
    ///
    /// let halves: Partition = "1a 1a 1b 1b".parse()?;
    /// assert_eq!(Search::new(halves.grid(), 2).wrap(Wrap::Horizontal).border_len(&halves), 2);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn border_len(&self, partition: &Partition<M>) -> usize {
        self.neighbourhood_of(partition).border(partition.values(), partition.raw_labels()).len
    }

    /// The same for [`Partition::border_cost`].
    #[must_use]
    pub fn border_cost(&self, partition: &Partition<M>) -> u64 {
        self.neighbourhood_of(partition).border(partition.values(), partition.raw_labels()).cost
    }

    /// This search's neighbours on the map of any partition.
    pub(crate) fn neighbourhood_of(&self, partition: &Partition<M>) -> Arc<Neighbourhood> {
        if *partition.map() == self.map {
            return Arc::clone(self.question.neighbourhood());
        }
        let mut topology = self.question.topology.clone();
        topology.graph = partition.map().as_graph().cloned();
        Arc::new(Neighbourhood::unmetered(&topology, partition.values()))
    }
}

fn bridges(question: &Question) -> Result<Vec<(Cell, Cell)>, Error> {
    let meter = &Meter::default();
    question.topology.check(&question.grid, meter)?;
    islands::bridges(&question.grid, question.neighbourhood())
}
