//! How a [`Search`] is made, and what can be asked of it. Each operation checks the rules, calls its counterpart in `ops`, and
//! puts the result on the user's map.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Search, islands};
use crate::partition::chain::Weighting;
use crate::partition::graph::{AnyMap, IntoPlace, Map, Neighbourhood};
use crate::partition::ops::chain::Chain;
use crate::partition::ops::count::{self, Sampler};
use crate::partition::ops::list::{Iter, Listing};
use crate::partition::ops::{find, minimize};
use crate::partition::result::{Best, Labelling, Outcome, Partition, Violation, Violations, violations};
use crate::partition::rules::{CheckedRules, Objective, Question};
use crate::runtime::{Control, Limits, Meter, Settings};
use crate::{Count, Error, Graph, Grid};

impl Search {
    /// A search for `k` groups of a grid's cells.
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

/// # Operations
impl<M: Map> Search<M> {
    fn on(map: &M, k: usize) -> Self {
        let question = Question::new(map.to_any(), k);
        Self {
            map: map.clone(),
            question,
            settings: Settings::default(),
            limits: Limits::default(),
            plan: None,
            costs: None,
        }
    }

    /// Finds one partition, or proves that there is none. An independent verifier checks every
    /// partition before it is returned. If no split is even enough, [`minimize`](Self::minimize) finds the most even.
    ///
    /// Where a rule is only a cap, every group gets at least half an even share of that quantity, and likewise of the size if no rule
    /// binds. That floor is dropped if a short search finds no such partition.
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`], or the error of a rule that makes no sense.
    pub fn find(&self) -> Result<Outcome<M>, Error> {
        self.find_by(Settings { explains: true, ..self.settings })
    }

    /// Like `find`, but without any work on a plainer reason why there is no partition.
    pub(crate) fn find_partition(&self) -> Result<Option<Partition<M>>, Error> {
        Ok(self.find_by(self.settings)?.into_partition())
    }

    fn find_by(&self, settings: Settings) -> Result<Outcome<M>, Error> {
        let (rules, meter) = self.start()?;
        let answer = find::answer(rules, self.plan()?, settings, &meter)?;
        Ok(Outcome::new(self.question.neighbourhood(), answer))
    }

    /// The best partition that the search can find, and a proved bound on how good any can be.
    ///
    /// Small questions end with the two equal. On large ones it improves both for as long as a time or work limit
    /// allows, or without one for about as long as [`compact`](Self::compact) takes. With `compact`, borders are then
    /// shortened without losing the value, in the last quarter of a limit.
    ///
    /// ```
    /// use equipart::{Objective, Search};
    ///
    /// let search = Search::new(&"8 1 7 / 2 9 1 / 6 3 8".parse()?, 3);
    /// assert_eq!(search.find()?.into_partition(), None);
    /// let best = search.minimize(Objective::SumDeviation)?;
    /// assert_eq!((best.value(), best.is_optimal()), (Some(2), true)); // sums of 16, 13 and 16
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`] if a stop comes before any valid partition, [`Error::NoStart`], [`Error::NoCosts`], [`Error::StartShape`], or the
    /// error of a rule that makes no sense.
    pub fn minimize(&self, objective: Objective) -> Result<Best<M>, Error> {
        let (rules, meter) = self.start()?;
        let costs = self.costs.as_ref().map(|costs| &*costs.0 as _);
        let minimum = minimize::best(&rules, self.plan()?, costs, objective, self.settings, &meter)?;
        Ok(Best::new(&rules.neighbourhood, minimum))
    }

    /// Lists every partition, lazily and without repeats. The order is not promised.
    ///
    /// Only the time inside `next` counts towards the time limit. A stop is one `Err`, and the end. So don't count the
    /// items: use [`count_up_to`](Self::count_up_to).
    ///
    /// # Errors
    ///
    /// The error of a rule that makes no sense.
    #[expect(clippy::iter_not_returning_iterator, reason = "senseless rules are reported up front")]
    pub fn iter(&self) -> Result<Iter<M>, Error> {
        let rules = CheckedRules::new(&self.question, &Meter::default())?;
        let listing = Listing::new(rules, self.settings);
        Ok(Iter::new(listing, Control::start(&self.limits), self.question.neighbourhood()))
    }

    /// Calls `visit` with every partition until it returns `Break`. This is quicker than
    /// [`iter`](Self::iter), because nothing is allocated for each result.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use equipart::{Grid, Search};
    ///
    /// let mut shortest = usize::MAX;
    /// Search::new(&Grid::filled(4, 4, 1)?, 4).for_each(|partition| {
    ///     shortest = shortest.min(partition.border_len());
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!(shortest, 8);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`], or the error of a rule that makes no sense. A `Break` is not an error.
    pub fn for_each(&self, mut visit: impl FnMut(&Partition<M>) -> ControlFlow<()>) -> Result<(), Error> {
        let (rules, meter) = self.start()?;
        let mut shown = Partition::new(&rules.neighbourhood, Labelling::default());
        Listing::new(rules, self.settings).for_each(&meter, |labelling| shown.show(labelling, &mut visit))
    }

    /// The exact number of partitions that [`iter`](Self::iter) would list, without listing them.
    ///
    /// Time and memory grow exponentially with the grid's shorter side: a constant 8×8 grid takes about
    /// a second, and 9×9 into nine groups half a minute and all of the default memory limit.
    ///
    /// ```
    /// use equipart::{Grid, Search};
    ///
    /// assert_eq!(Search::new(&Grid::filled(6, 6, 1)?, 6).count()?, 451_206);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`], also at the memory limit, or the error of a rule that makes no sense.
    pub fn count(&self) -> Result<Count, Error> {
        let (rules, meter) = self.start()?;
        Ok(Count::from_big(count::count(&rules, self.settings, &meter)?))
    }

    /// The number of partitions, or `most` if there are more. It lists them, so unlike [`count`](Self::count) it reaches
    /// large grids: `count_up_to(2)` tells whether a puzzle has no answer, one or several.
    ///
    /// ```
    /// use equipart::{Grid, Search};
    ///
    /// assert_eq!(Search::new(&Grid::filled(20, 20, 1)?, 100).count_up_to(2)?, 2);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`], or the error of a rule that makes no sense.
    pub fn count_up_to(&self, most: u64) -> Result<u64, Error> {
        let (rules, meter) = self.start()?;
        let mut count = 0;
        if most > 0 {
            Listing::new(rules, self.settings).for_each(&meter, |_| {
                count += 1;
                if count < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
        }
        Ok(count)
    }

    /// Endless random partitions, each exactly as likely as any other. They follow the seed, whatever
    /// the number of threads. See [`Sampler`] for an example.
    ///
    /// Building the sampler costs about as much time as [`count`](Self::count), and more memory. The
    /// limits cover that, and not the draws, which are quick.
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`], also at the memory limit, or the error of a rule that makes no sense.
    pub fn sampler(&self) -> Result<Sampler<M>, Error> {
        let (rules, meter) = self.start()?;
        Ok(Sampler::new(rules, self.settings, &meter)?)
    }

    /// Endless random partitions, whose distribution in the long run is exactly the one named. Unlike a
    /// [`sampler`](Self::sampler), it reaches large maps. See [`Chain`] for an example.
    ///
    /// The first item has the groups that [`find`](Self::find) gives, which are those of a valid [start](Self::start_from). If all
    /// partitions can be counted in a few tenths of a second, the others are independent draws. Otherwise they are the states of
    /// a Markov chain, at least k steps apart, and a step redraws a few neighbouring groups. Those may repeat and are not
    /// independent, so leave out the first few hundred. Interchangeable groups are numbered in reading order.
    ///
    /// A Markov chain may be unable to reach every partition. So it is held against chains from other starts, and ends with
    /// [`Stop::Stuck`](crate::partition::Stop::Stuck) if they don't come to agree. That check can miss a fault, so compare the
    /// statistics of two seeds too. Counting and checking can make the second item take a second or more.
    ///
    /// Limits hold for the whole chain. They count this call and the time inside `next`.
    ///
    /// # Errors
    ///
    /// Those of `find`.
    pub fn chain(&self, weighting: Weighting) -> Result<Chain<M>, Error> {
        let (rules, meter) = self.start()?;
        Chain::new(rules, self.plan()?, weighting, self.settings, meter)
    }

    /// Checks a partition against this search's rules. Interchangeable groups may be numbered in
    /// any order.
    ///
    /// # Errors
    ///
    /// Every broken rule. A different grid and a rule that makes no sense are violations too.
    pub fn verify(&self, partition: &Partition<M>) -> Result<(), Violations<M::Named>> {
        let broken = match CheckedRules::new(&self.question, &Meter::default()) {
            Err(error) => vec![Violation::SenselessRule { error }],
            Ok(rules) if is_same_map(&rules.neighbourhood.map, &partition.neighbourhood().map) => {
                Meter::unlimited(|meter| violations(&rules, partition.labelling(), meter))
            }
            Ok(_) => vec![Violation::DifferentGrid],
        };
        if broken.is_empty() { Ok(()) } else { Err(Violations::named(broken, &self.map)) }
    }

    /// The groups of the partition given to `start_from`, if there is one. It is an error if its map has another shape.
    fn plan(&self) -> Result<Option<&Labelling>, Error> {
        let Some((map, labelling)) = &self.plan else { return Ok(None) };
        self.map.check_start(map)?;
        Ok(Some(labelling))
    }

    /// Starts the clock, and checks the rules.
    fn start(&self) -> Result<(CheckedRules, Meter), Error> {
        let meter = Meter::new(Control::start(&self.limits));
        let rules = CheckedRules::new(&self.question, &meter)?;
        meter.check()?;
        Ok((rules, meter))
    }
}

/// Whether two maps have the same values and the same edges. The names of nodes don't matter.
fn is_same_map(one: &AnyMap, other: &AnyMap) -> bool {
    match (one, other) {
        (AnyMap::Graph(one), AnyMap::Graph(other)) if one.adjacency() != other.adjacency() => false,
        _ => one.has_same_values(other),
    }
}

/// # Questions about the map
impl<M: Map> Search<M> {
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
        let mut found = Vec::new();
        if let Some(place) = self.question.map.place(place.into_given()) {
            self.question.neighbourhood().neighbours(place, &mut found);
        }
        found.sort_unstable();
        found.into_iter().map(|place| self.map.public_place(place)).collect::<Vec<_>>().into_iter()
    }

    /// The shortest links that join this search's islands into one piece, for [`links`](Self::links).
    ///
    /// There is one fewer than there are islands. A link's length is the steps from neighbour to neighbour between its
    /// ends, as if there were no holes or walls. On a graph it is the straight distance between their
    /// [positions](crate::Graph::with_positions). In a graph without positions, each island is linked to the largest piece,
    /// by the two nodes that are nearest in number. No link joins the two places that a wall parts.
    ///
    /// ```
    /// use equipart::{Cell, Graph, Search, Wrap};
    ///
    /// let search = Search::new(&"1 # 1 # # 1".parse()?, 1).wrap(Wrap::Horizontal);
    /// assert_eq!(search.bridges()?, [(Cell::new(0, 0), Cell::new(0, 2))]);
    ///
    /// let path_and_island = Graph::from_edges([1; 4], [(0, 1), (1, 2)])?;
    /// assert_eq!(Search::on_graph(&path_and_island, 2).bridges()?, [(2, 3)]);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NoBridge`] or [`Error::NoBridgeToNode`] if walls rule out every link to an island, or the error of a link, wall or
    /// wrap that makes no sense.
    #[expect(clippy::type_complexity, reason = "a list of pairs, as `links` takes it")]
    pub fn bridges(&self) -> Result<Vec<(M::Place, M::Place)>, Error> {
        self.question.topology().check(&self.question.map, &Meter::default())?;
        islands::bridges(&self.map, self.question.neighbourhood())
    }

    /// A partition's [`border_len`](Partition::border_len) by this search's neighbours. Use it for one that was parsed or built
    /// from labels.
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
        self.neighbourhood_of(partition).border(partition.raw_labels()).len
    }

    /// A partition's [`border_cost`](Partition::border_cost) by this search's neighbours and border costs.
    #[must_use]
    pub fn border_cost(&self, partition: &Partition<M>) -> u64 {
        self.neighbourhood_of(partition).border(partition.raw_labels()).cost
    }

    /// This search's neighbours on the map of any partition.
    pub(crate) fn neighbourhood_of(&self, partition: &Partition<M>) -> Arc<Neighbourhood> {
        if *partition.map() == self.map {
            return Arc::clone(self.question.neighbourhood());
        }
        Arc::new(Neighbourhood::unmetered(&partition.neighbourhood().map, self.question.topology()))
    }
}

impl Search {
    /// The grid with only its largest piece, as [`Grid::largest_piece`] gives it, but by this search's neighbours.
    #[must_use]
    pub fn largest_piece(&self) -> Grid {
        islands::largest_piece(&self.map, self.question.neighbourhood())
    }
}
