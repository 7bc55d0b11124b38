//! What can be asked of a search.

use std::ops::ControlFlow;

use super::Search;
use crate::partition::chain::Weighting;
use crate::partition::graph::Map;
use crate::partition::ops::chain::{Chain, Walk};
use crate::partition::ops::list::{Iter, Listing};
use crate::partition::ops::sample::{self, Sampler};
use crate::partition::ops::{count, find, minimize};
use crate::partition::result::{Best, Outcome, Partition, Violation, Violations, violations};
use crate::partition::rules::{CheckedRules, Objective, Question};
use crate::runtime::{Control, Meter};
use crate::{Cell, Count, Error, Graph};

impl<M: Map> Search<M> {
    /// Finds one partition, or proves that there is none. An independent verifier checks every
    /// partition before it is returned. If no split is even enough, [`minimize`](Self::minimize) finds the most even.
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`], or the error of a rule that makes no sense.
    pub fn find(&self) -> Result<Outcome<M>, Error> {
        let (rules, meter) = self.start()?;
        Ok(find::outcome(rules, self.plan()?, self.settings, &meter)?.on(&self.map))
    }

    /// The best partition that it can find, and a proved bound on how good any can be.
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
        let cols = rules.grid.cols();
        let costs =
            self.costs.as_ref().map(|costs| move |place, group| costs.0(Cell::at_index(place, cols), group));
        let costs = costs.as_ref().map(|costs| costs as _);
        Ok(minimize::best(&rules, self.plan()?, costs, objective, self.settings, &meter)?.on(&self.map))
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
        Ok(Iter::new(Listing::new(rules, self.settings), Control::start(&self.limits), self.map.clone()))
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
        let mut copy = None;
        Listing::new(rules, self.settings)
            .for_each(&meter, |partition| visit(partition.lent_on(&self.map, &mut copy)))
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
        Ok(Sampler { draws: sample::draws(&rules, self.settings, &meter)?, map: self.map.clone() })
    }

    /// Endless random partitions of maps too large for a [`sampler`](Self::sampler), from a Markov chain whose stationary distribution is exactly the one
    /// named. See [`Chain`] for an example.
    ///
    /// The first item has the groups that [`find`](Self::find) gives, which are those of a valid [start](Self::start_from). Each
    /// further one comes k steps later, and a step redraws two neighbouring groups. So items may repeat and are not independent,
    /// and the first few hundred should be left out. Interchangeable groups are numbered in reading order.
    ///
    /// **A chain may be unable to reach every partition**, above all under exact amounts or rules about shapes. Run several
    /// seeds, without a start or `compact`, and trust only what they agree on.
    ///
    /// Limits hold for the whole chain. They count this call and the time inside `next`.
    ///
    /// # Errors
    ///
    /// Those of `find`.
    pub fn chain(&self, weighting: Weighting) -> Result<Chain<M>, Error> {
        let (rules, meter) = self.start()?;
        Ok(Chain {
            walk: Walk::new(&rules, self.plan()?, weighting, self.settings, meter)?,
            map: self.map.clone(),
        })
    }

    /// Checks a partition against this search's rules. Interchangeable groups may be numbered in
    /// any order.
    ///
    /// # Errors
    ///
    /// Every broken rule. A different grid and a rule that makes no sense are violations too.
    pub fn verify(&self, partition: &Partition<M>) -> Result<(), Violations<M::Named>> {
        let [own, theirs] = [&self.map, partition.map()].map(|map| map.as_graph().map(Graph::adjacency));
        let broken = if own == theirs {
            broken_rules(&self.question, &partition.on_values())
        } else {
            vec![Violation::DifferentGrid]
        };
        let named = broken.into_iter().map(|violation| violation.named(&|cell| self.map.named(cell)));
        if named.len() == 0 { Ok(()) } else { Err(Violations(named.collect())) }
    }

    fn plan(&self) -> Result<Option<&Partition>, Error> {
        let Some(plan) = &self.plan else { return Ok(None) };
        let [expected, found] = [&self.question.grid, plan.grid()].map(|grid| (grid.rows(), grid.cols()));
        if expected == found {
            Ok(Some(plan))
        } else {
            Err(self.question.reworded(Error::StartShape { expected, found }))
        }
    }

    /// Starts the clock, and checks the rules.
    fn start(&self) -> Result<(CheckedRules, Meter), Error> {
        let meter = Meter::new(Control::start(&self.limits));
        let rules = CheckedRules::new(&self.question, &meter)?;
        meter.check()?;
        Ok((rules, meter))
    }
}

fn broken_rules(question: &Question, partition: &Partition) -> Vec<Violation> {
    match CheckedRules::new(question, &Meter::default()) {
        Ok(rules) => Meter::unlimited(|meter| violations(&rules, partition, meter)),
        Err(error) => vec![Violation::SenselessRule { error }],
    }
}
