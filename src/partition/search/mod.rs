//! The builder that is the one door to the engines. Only the types here know which kind of map a search is on.

mod limits;
mod neighbours;
mod operations;

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::partition::graph::{IntoPlace, Map};
use crate::partition::result::Partition;
use crate::partition::rules::{Balance, GroupTest, Question};
use crate::runtime::{Limits, Settings};
use crate::{Cell, Graph, Grid};

/// A question about the partitions of a grid or a graph, with its rules and limits.
///
/// | rule | says | until set |
/// |---|---|---|
/// | [`sizes`](Self::sizes) | how many cells each group has | equal |
/// | [`sums`](Self::sums) | what each group's values add up to | equal |
/// | [`layer`](Self::layer) | the same for a further grid of values | |
/// | [`pin`](Self::pin), [`pins`](Self::pins) | which group a cell is in | |
/// | [`together`](Self::together), [`apart`](Self::apart) | that cells share a group, or don't | |
/// | [`allow`](Self::allow), [`choose_from`](Self::choose_from) | what a whole group may be, by a rule of your own | |
/// | [`adjacency`](Self::adjacency) | which cells are neighbours: squares or hexagons | four sides |
/// | [`wrap`](Self::wrap), [`links`](Self::links), [`walls`](Self::walls) | further neighbours, or fewer | |
///
/// A *place* is a cell of a grid, given as a [`Cell`] or as (row, column), or the number of a graph's node. What
/// is said of cells holds for nodes too.
///
/// Every group is connected. All rules hold together, and in every operation: [`find`](Self::find),
/// [`minimize`](Self::minimize), [`iter`](Self::iter), [`for_each`](Self::for_each), [`count`](Self::count),
/// [`sampler`](Self::sampler), [`chain`](Self::chain) and [`verify`](Self::verify).
///
/// A search runs for as long as it takes, unless it has a [time](Self::time_limit) or [work limit](Self::work_limit). It
/// borrows nothing, and each call has its own clock.
///
/// ```
/// use std::time::Duration;
/// use equipart::{Grid, Outcome, Search};
///
/// let grid: Grid = "156790809".parse()?;
/// let search = Search::new(&grid, 3).time_limit(Duration::from_secs(5));
/// let Outcome::Found(partition) = search.find()? else { unreachable!() };
/// search.verify(&partition)?;
/// assert_eq!(search.count_up_to(2)?, 1); // and there is no other
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Search<M = Grid> {
    map: M,
    pub(crate) question: Question,
    pub(super) settings: Settings,
    pub(super) limits: Limits,
    plan: Option<Arc<Partition>>,
    costs: Option<PlaceCosts>,
}

#[derive(Clone)]
struct PlaceCosts(Arc<dyn Fn(Cell, usize) -> u32 + Send + Sync>);

impl fmt::Debug for PlaceCosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlaceCosts")
    }
}

impl Search {
    /// A search for `k` groups.
    pub fn new(grid: &Grid, k: usize) -> Self {
        Self::on(grid, k)
    }
}

impl Search<Graph> {
    /// A search for `k` groups of a graph's nodes. See [`Graph`] for an example.
    pub fn on_graph(graph: &Graph, k: usize) -> Self {
        Self::on(graph, k)
    }
}

impl<M: Map> Search<M> {
    fn on(map: &M, k: usize) -> Self {
        let mut question = Question::new(map.as_grid(), k);
        question.topology.graph = map.as_graph().cloned();
        Self {
            map: map.clone(),
            question,
            settings: Settings::default(),
            limits: Limits::default(),
            plan: None,
            costs: None,
        }
    }

    /// Sets the rule for the number of cells in each group. It is [`Balance::equal`] until set.
    ///
    /// The rule for [`sums`](Self::sums) holds as well: set that to [`Balance::any`] if only sizes count.
    ///
    /// ```
    /// use equipart::{Balance, Grid, Search};
    ///
    /// let search = Search::new(&Grid::filled(5, 7, 1)?, 8).sizes(Balance::equal().rounded());
    /// assert_eq!(search.find()?.into_partition(), None);
    /// assert!(search.sums(Balance::any()).find()?.into_partition().is_some());
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn sizes(mut self, rule: Balance) -> Self {
        self.question.sizes = Some(rule);
        self
    }

    /// Sets the rule for the sum of each group's values. It is [`Balance::equal`] until set.
    ///
    /// The rule for [`sizes`](Self::sizes) holds as well: set that to [`Balance::any`] if only sums count.
    ///
    /// ```
    /// use equipart::{Balance, Search};
    ///
    /// let search = Search::new(&"50 49 100".parse()?, 2)
    ///     .sums(Balance::equal().within_percent(1.0))
    ///     .sizes(Balance::any());
    /// assert_eq!(search.find()?.into_partition(), Some("50a 49a 100b".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn sums(mut self, rule: Balance) -> Self {
        self.question.sums = Some(rule);
        self
    }

    /// Requires a place to be in `group`, counted from 0. A group may have any number of pins.
    ///
    /// A pin outside the grid, on a hole or for a group past the last, and a cell that is pinned to
    /// two groups, are errors when the search runs.
    ///
    /// ```
    /// use equipart::{Grid, Search};
    ///
    /// let search = Search::new(&Grid::filled(2, 2, 1)?, 2).pin((0, 0), 1).pin((0, 1), 0);
    /// assert_eq!(search.find()?.into_partition(), Some("1b 1a / 1b 1a".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn pin(mut self, place: impl IntoPlace<M>, group: usize) -> Self {
        self.question.pins.push((place.into_cell(), group));
        self
    }

    /// The same as [`pin`](Self::pin), for many cells with their groups.
    pub fn pins(mut self, pins: impl IntoIterator<Item = (impl IntoPlace<M>, usize)>) -> Self {
        self.question.pins.extend(pins.into_iter().map(|(cell, group)| (cell.into_cell(), group)));
        self
    }

    /// Adds a further quantity to balance: each group's sum of `values` must meet `rule`. There may be any number of
    /// layers, counted from 0.
    ///
    /// A layer has the grid's rows and columns, and a value wherever the grid has one; anything else is an error when the
    /// search runs. Its values at the grid's holes don't count. On a graph, it is a slice with a value for each node.
    ///
    /// ```
    /// use equipart::{Balance, Search};
    ///
    /// let (food, gold) = ("2 1 3 / 1 2 1 / 3 1 2".parse()?, "1 2 1 / 2 2 1 / 1 3 1".parse()?);
    /// let search = Search::new(&food, 2).sizes(Balance::any()).layer(&gold, Balance::equal());
    /// assert_eq!(search.find()?.into_partition(), Some("2a 1a 3a / 1a 2b 1a / 3b 1b 2b".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn layer(mut self, values: &M::Layer, rule: Balance) -> Self {
        match self.map.layer(values) {
            Ok(values) => self.question.layers.push((values, rule)),
            Err(error) => _ = self.question.fault.get_or_insert(error),
        }
        self
    }

    /// Requires these cells to share a group. Each call is one set, and sets may overlap. A hole, or a cell outside the
    /// grid, is an error when the search runs.
    ///
    /// ```
    /// use equipart::{Grid, Search};
    ///
    /// let search = Search::new(&Grid::filled(2, 2, 1)?, 2).together([(0, 0), (1, 0)]);
    /// assert_eq!(search.find()?.into_partition(), Some("1a 1b / 1a 1b".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn together(mut self, cells: impl IntoIterator<Item = impl IntoPlace<M>>) -> Self {
        self.question.together.push(cells.into_iter().map(IntoPlace::into_cell).collect());
        self
    }

    /// Requires that no two of these cells share a group. Each call is one set, in which a repeat counts once. A hole, or a
    /// cell outside the grid, is an error when the search runs.
    ///
    /// ```
    /// use equipart::{Grid, Search};
    ///
    /// let search = Search::new(&Grid::filled(2, 2, 1)?, 2).apart([(0, 0), (1, 0)]);
    /// assert_eq!(search.find()?.into_partition(), Some("1a 1a / 1b 1b".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn apart(mut self, cells: impl IntoIterator<Item = impl IntoPlace<M>>) -> Self {
        self.question.apart.push(cells.into_iter().map(IntoPlace::into_cell).collect());
        self
    }

    /// Requires every group to pass a test, which is given the group's places in order. Calls add up.
    ///
    /// Where groups have up to about ten cells, or six on a large map, each connected set that meets the other rules is tested once for each call, and
    /// the search chooses among those that pass. Larger groups are tested as they come up, which works only if a fair share
    /// pass. So bound the [sizes](Self::sizes), or list large groups with [`choose_from`](Self::choose_from).
    ///
    /// The test must give the same answer each time. If it panics, so does the call.
    ///
    /// ```
    /// use equipart::{Grid, Search};
    ///
    /// let has_no_bar = Search::new(&Grid::filled(4, 4, 1)?, 4).allow(|group| group[0].row != group[3].row && group.iter().any(|cell| cell.col != group[0].col));
    /// assert_eq!(has_no_bar.count()?, 33);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn allow(mut self, test: impl Fn(&[M::Place]) -> bool + Send + Sync + 'static) -> Self {
        let of_cells = move |cells: &[Cell]| {
            test(&cells.iter().copied().map(M::place_of).collect::<SmallVec<[_; 32]>>())
        };
        self.question.tests.push(GroupTest(Arc::new(of_cells)));
        self
    }

    /// Requires every group to be one of these sets of places, which may be large and of different sizes. After several calls it
    /// must be in each list.
    ///
    /// A set that is in pieces, or breaks another rule, is never chosen, and a repeat counts once. A hole, or a place outside
    /// the map, is an error when the search runs.
    ///
    /// ```
    /// use equipart::{Balance, Grid, Search};
    ///
    /// let runs = [0..2, 0..3, 2..5, 3..5, 1..4].map(|run| run.map(|col| (0, col)));
    /// let search = Search::new(&Grid::filled(1, 5, 0)?, 2).sizes(Balance::any()).choose_from(runs);
    /// assert_eq!(search.count()?, 2);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn choose_from(
        mut self,
        groups: impl IntoIterator<Item = impl IntoIterator<Item = impl IntoPlace<M>>>,
    ) -> Self {
        let sets = groups.into_iter().map(|set| set.into_iter().map(IntoPlace::into_cell).collect());
        self.question.lists.push(sets.collect());
        self
    }

    /// Makes [`find`](Self::find) also shorten the borders between groups, as far as it can. Every
    /// rule still holds, but [`Partition::border_cost`] need not be the least possible.
    ///
    /// On an open map the first answer already has straight borders, and later ones are better. The search ends by
    /// counted work, which takes about half a second on a small map and several seconds for each million cells, or less
    /// with [`threads`](Self::threads). A stop after the first answer gives the best one so far; to learn of
    /// it, use [`minimize`](Self::minimize) with [`Objective::Border`](crate::Objective::Border), and ask [`Best::stop`](crate::Best::stop).
    /// That is also how to shorten the borders of a [start](Self::start_from). Listing and verifying are not affected.
    ///
    /// ```
    /// use equipart::{Grid, Search};
    ///
    /// let search = Search::new(&Grid::filled(4, 4, 1)?, 4).compact(true);
    /// let found = search.find()?.into_partition().expect("16 cells make four groups of four");
    /// assert_eq!(found.border_len(), 8);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn compact(mut self, compact: bool) -> Self {
        self.settings.compact = compact;
        self
    }

    /// Says what a place costs in a group, for [`Objective::Cost`](crate::Objective::Cost): its distance to the group's depot, a
    /// preference or a fee. It is no rule, so other operations ignore it.
    ///
    /// Each call of `minimize` asks once for each place and group, and keeps the answers. At 32 bytes each they must fit the
    /// [memory limit](Self::memory_limit), which by default holds 33 million.
    ///
    /// ```
    /// use equipart::{Grid, Objective, Search};
    ///
    /// let depots = [5_usize, 0];
    /// let search = Search::new(&Grid::filled(1, 6, 1)?, 2).costs(move |cell, group| cell.col.abs_diff(depots[group]) as u32);
    /// let best = search.minimize(Objective::Cost)?;
    /// assert_eq!((best.value(), best.is_optimal()), (Some(6), true));
    /// assert_eq!(best.into_partition(), Some("1b 1b 1b 1a 1a 1a".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn costs(mut self, cost: impl Fn(M::Place, usize) -> u32 + Send + Sync + 'static) -> Self {
        self.costs = Some(PlaceCosts(Arc::new(move |cell, group| cost(M::place_of(cell), group))));
        self
    }

    /// Gives an old plan to stay close to. It has the grid's rows and columns, or as many nodes as the graph, but its values, holes and number of groups
    /// may differ, and it need not be valid.
    ///
    /// [`find`](Self::find) returns a valid start as it is, and otherwise repairs it. [`Objective::Moves`](crate::Objective::Moves) also looks for
    /// the fewest changes. Groups keep their numbers, and [`compact`](Self::compact) moves no further cell away from
    /// its group. Listing, counting and sampling ignore the start.
    ///
    /// ```
    /// use equipart::{Grid, Partition, Search};
    ///
    /// let old: Partition = "1b 1b 1b 1a / 1b 1b 1a 1a".parse()?;
    /// let found = Search::new(old.grid(), 2).start_from(&old).find()?;
    /// assert_eq!(found.into_partition(), Some("1b 1b 1a 1a / 1b 1b 1a 1a".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn start_from(mut self, plan: &Partition<M>) -> Self {
        self.plan = Some(Arc::new(plan.on_values()));
        self
    }
}
