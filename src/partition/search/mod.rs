//! [`Search`], the builder that is the one door to the engines. This file has its rules and limits.

mod islands;
// Rustdoc shows the methods of a child module first, so the page of `Search` opens with `new` and `find`.
mod operations;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use smallvec::SmallVec;

use crate::partition::graph::{Closure, IntoPlace, Map, Place, Wrap};
use crate::partition::result::{Labelling, Partition};
use crate::partition::rules::{Balance, Question};
use crate::runtime::{Limits, Progress, Settings};
use crate::{Adjacency, Cell, Grid};

/// A question about the partitions of a grid or a graph, with its rules and limits.
///
/// | rule | says | until set |
/// |---|---|---|
/// | [`sizes`](Self::sizes) | how many cells each group has | equal |
/// | [`sums`](Self::sums) | what each group's values add up to | equal |
/// | [`layer`](Self::layer) | what each group's further values add up to | |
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
    /// The map and the groups of the partition given to `start_from`.
    plan: Option<(M, Arc<Labelling>)>,
    costs: Option<PlaceCosts>,
}

/// Gives the cost of a place in a group.
type PlaceCosts = Closure<dyn Fn(Place, usize) -> u32 + Send + Sync>;

/// Each thread needs working memory of its own, so a request for more than this many is lowered.
const MOST_THREADS: usize = 64;

/// # Rules and goals
impl<M: Map> Search<M> {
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
        self.question.pins.push((place.into_given(), group));
        self
    }

    /// Pins many places at once, each to its group. See [`pin`](Self::pin).
    pub fn pins(mut self, pins: impl IntoIterator<Item = (impl IntoPlace<M>, usize)>) -> Self {
        self.question.pins.extend(pins.into_iter().map(|(place, group)| (place.into_given(), group)));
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
        let values = self.map.checked_layer(self.question.layers.len(), values);
        self.question.layers.push((values, rule));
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
        self.question.together.push(cells.into_iter().map(IntoPlace::into_given).collect());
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
        self.question.apart.push(cells.into_iter().map(IntoPlace::into_given).collect());
        self
    }

    /// Requires every group to pass a test, which is given the group's places in order. Calls add up.
    ///
    /// Where groups have up to about ten cells, or six on a large map, each call tests each connected set that meets the other
    /// rules once, and chooses among those that pass. The verifier then tests the groups of an answer again. Larger groups
    /// are tested as they come up, which works only if a fair share pass. So bound the [sizes](Self::sizes), or list large
    /// groups with [`choose_from`](Self::choose_from).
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
        let map = self.map.clone();
        self.question.tests.push(Closure(Arc::new(move |group: &[Place]| {
            let places: SmallVec<[M::Place; 32]> =
                group.iter().map(|&place| map.public_place(place)).collect();
            test(&places)
        })));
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
        let sets = groups.into_iter().map(|set| set.into_iter().map(IntoPlace::into_given).collect());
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
    /// preference or a fee. It is no rule, so other operations ignore it. A cost far above the others keeps a place out of a group
    /// wherever the search finds a way.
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
        let map = self.map.clone();
        self.costs = Some(Closure(Arc::new(move |place, group| cost(map.public_place(place), group))));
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
        self.plan = Some((plan.map().clone(), Arc::new(plan.labelling().clone())));
        self
    }
}

/// # Neighbours on a grid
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
    /// `cost` is asked once for each pair, with the earlier cell in reading order first. Cells that touch only at a corner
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
        self.question.topology_mut().border_costs = Some(Closure(Arc::new(cost)));
        self
    }
}

/// # Links and walls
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
        let pairs = pairs.into_iter().map(|(one, other)| (one.into_given(), other.into_given()));
        self.question.topology_mut().links.extend(pairs);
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
        let pairs = pairs.into_iter().map(|(one, other)| (one.into_given(), other.into_given()));
        self.question.topology_mut().walls.extend(pairs);
        self
    }
}

/// # Seed, limits and progress
impl<M> Search<M> {
    /// Sets the seed of the random choices. The default is 0.
    ///
    /// Where many partitions exist, each seed finds another, also on a blank grid. There, seed 0 gives plain
    /// blocks with nearly the shortest borders, and any other gives irregular shapes, up to about 250,000 cells.
    ///
    /// With one thread, the same input, seed and release give the same result on every platform, unless
    /// a time limit or a cancel stops the run, or the machine has less memory than the limit. Another release may find another partition.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Ends each call with [`Error::Stopped`](crate::Error::Stopped) once it has run this long, within about 50 ms. After
    /// many millions of cells or a large count, giving the memory back can take as long again.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limits.time = Some(limit);
        self
    }

    /// Ends each call with [`Error::Stopped`](crate::Error::Stopped) once it has spent this many units of work. With one thread,
    /// that is at the same point on every run and every platform, whatever the machine's load.
    ///
    /// About a billion units take a second, and the limit is looked at every 50,000 or so. Another release
    /// may count differently. Only the calling thread's work counts.
    ///
    /// ```
    /// use equipart::{Error, Grid, Search, partition::Stop};
    ///
    /// let search = Search::new(&Grid::filled(9, 9, 1)?, 9).work_limit(10_000_000);
    /// assert!(search.find().is_ok());
    /// assert!(matches!(search.count(), Err(Error::Stopped { why: Stop::WorkLimit, .. })));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn work_limit(mut self, units: u64) -> Self {
        self.limits.work = Some(units);
        self
    }

    /// Limits the search's tables and caches to about this many bytes. The default is 1 GiB.
    ///
    /// Finding and listing go on with smaller caches, more slowly. Counting and sampling can't, and end
    /// with [`Error::Stopped`](crate::Error::Stopped). Whatever the limit, a search
    /// also needs working memory in proportion to the grid.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.settings.memory = bytes;
        self
    }

    /// Uses this many threads, the caller's among them, or one for each core if `count` is 0. The
    /// default is 1, and more than 64 count as 64.
    ///
    /// Engines and seeds run side by side and the first answer stops the rest, so with several threads
    /// [`find`](Self::find) may give a different partition each time. They share the memory limit.
    ///
    /// They also speed up [`count`](Self::count) and building a [`sampler`](Self::sampler), without changing
    /// the result, unless sums leave so few valid groups that those are listed instead, or the map is over
    /// 15 cells across. [`compact`](Self::compact) and [`minimize`](Self::minimize) use them too, and a listing does for
    /// results that are hard to find.
    pub fn threads(mut self, count: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.settings.threads = if count == 0 { cores() } else { count }.min(MOST_THREADS);
        self
    }

    /// Calls `report` as each call starts, and then about every 25 ms, on the calling thread.
    /// Returning `Break` cancels the call, which gives [`Error::Stopped`](crate::Error::Stopped).
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use std::sync::Arc;
    /// use std::sync::atomic::{AtomicBool, Ordering};
    /// use equipart::{Grid, Search};
    ///
    /// let cancel = Arc::new(AtomicBool::new(false));
    /// let pressed = Arc::clone(&cancel);
    /// let search = Search::new(&Grid::filled(6, 6, 1)?, 4).on_progress(move |progress| {
    ///     eprintln!("{:?} so far", progress.elapsed());
    ///     if pressed.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    /// });
    /// assert!(search.find().is_ok());
    /// cancel.store(true, Ordering::Relaxed);
    /// assert!(search.find().is_err());
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn on_progress(
        mut self,
        report: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.limits.on_progress = Some(Arc::new(report));
        self
    }
}
