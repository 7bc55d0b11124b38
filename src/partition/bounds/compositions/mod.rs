//! Whether the values can be dealt out to the groups at all, wherever the cells lie: the linear program of Gilmore and Gomory
//! (1961), by column generation.
//!
//! A group's *composition* is how many cells of each value it has. The compositions of the k groups must each have a valid size
//! and sum, and add up to the map. If not even fractions of compositions can do that, then each value has a *score* such that the
//! lowest scores of k valid groups add up to more than the score of the map.
//!
//! ```text
//! 0 3 3     Three groups of 3 cells with a sum of 10 each. The compositions are 1 + 3 + 6 and 0 + 1 + 9.
//! 3 1 6     With a score of 1 for a 1, and 0 for the other values, every group scores at least 1.
//! 0 9 5     So three groups score at least 3, but the grid scores 1.
//! ```
//!
//! The [`simplex`] method suggests scores, and a [`knapsack`] finds the valid composition with the lowest score. That either
//! completes the proof, or is the next column of the program. Once there is a proof, simpler [`scores`] are tried in its place.
//!
//! **Invariant.** Every proof is checked by the knapsack, in whole numbers.
//!
//! **Cost.** A round takes about size × sum steps for each distinct value, times the logarithm of its count. There are usually two
//! or three rounds for each distinct value.

mod knapsack;
mod scores;
mod simplex;

use smallvec::SmallVec;

use crate::partition::model::{Problem, count_values};
use crate::partition::result::{Ended, Proof, ValueTally};
use crate::partition::rules::{Measure, Window, Windows};
use crate::runtime::{Budget, Coroutine, Meter, Stop, cost};
use knapsack::{Knapsack, MOST_ENTRIES, PerValue, score_of};
use simplex::Simplex;

/// The bound declines a map with more distinct values than this. Those can nearly always be shared out among the groups, and a
/// proof about them would be too long to read.
const MOST_VALUES: usize = 32;

/// Groups with the same windows share a row of the linear program. If that takes more rows than this, all groups get the hull for
/// their windows.
const MOST_KINDS: usize = 32;

/// The linear program is given up after this many rounds for each of its rows, since the simplex method may cycle.
const ROUNDS_PER_ROW: usize = 20;

/// To simplify a proof, its scores are scaled and rounded so that the highest is 1, then 2, and so on up to this. From there the
/// highest doubles with each try.
const SMALL_SCORE: i64 = 12;

/// Whether the bound applies: sums count, and the knapsack's tables are small enough for at least two distinct values.
pub fn accepts(problem: &Problem) -> bool {
    problem.binds(Measure::Sum) && Knapsack::table_len(tracked(problem, problem.hull)) <= MOST_ENTRIES / 3
}

/// Ends with a proof if not even fractions of valid compositions add up to the map.
pub fn check<'a>(
    problem: &'a Problem,
    budget: &'a Budget,
    meter: &'a Meter,
) -> Coroutine<'a, Result<(), Ended>> {
    Box::pin(refute(problem, budget, meter))
}

async fn refute(problem: &Problem, budget: &Budget, meter: &Meter) -> Result<(), Ended> {
    let Some(stock) = count_values(problem, problem.graph.cells(), MOST_VALUES, meter)? else {
        return Ok(());
    };
    let values = stock.iter().map(|count| i64::from(count.value)).collect();
    let counts = stock.iter().map(|count| count.cells as i64).collect();
    let hull = tracked(problem, problem.hull);
    let Some(knapsack) = Knapsack::new(values, counts, hull, budget, meter)? else { return Ok(()) };
    let mut program = MasterProgram { problem, knapsack, kinds: kinds(problem, meter)?, meter };
    let Some(proven) = program.generate_columns().await? else { return Ok(()) };
    let simplest = program.simplify(proven).await?;
    Err(program.proof(&simplest).into())
}

/// Whether the bound looks at sizes. An exact size always counts, because the values may have been rescaled by it.
fn uses_sizes(problem: &Problem) -> bool {
    problem.binds(Measure::Size) || problem.hull.size.is_exact()
}

/// The windows as the knapsack takes them, which is with the size 0 if sizes are ignored.
fn tracked(problem: &Problem, windows: Windows) -> Windows {
    if uses_sizes(problem) { windows } else { Windows { size: Window::ZERO, ..windows } }
}

/// Groups that have the same windows.
struct GroupKind {
    /// The windows as the knapsack takes them.
    windows: Windows,
    groups: i64,
    /// The index of a class of such groups.
    class: usize,
    /// Valid compositions that the knapsack has found. The last is the cheapest for the latest scores.
    known: Vec<PerValue>,
}

fn kinds(problem: &Problem, meter: &Meter) -> Result<Vec<GroupKind>, Stop> {
    let hull = tracked(problem, problem.hull);
    let mut kinds: Vec<GroupKind> = Vec::new();
    for (index, class) in problem.classes.iter().enumerate() {
        let windows = tracked(problem, class.windows).zip(hull, Window::intersection);
        let groups = class.numbers.len() as i64;
        meter.spend(cost::times(kinds.len(), cost::SCAN))?;
        if let Some(kind) = kinds.iter_mut().find(|kind| kind.windows == windows) {
            kind.groups += groups;
        } else if kinds.len() < MOST_KINDS {
            kinds.push(GroupKind { windows, groups, class: index, known: Vec::new() });
        } else {
            return Ok(vec![GroupKind {
                windows: hull,
                groups: problem.k as i64,
                class: 0,
                known: Vec::new(),
            }]);
        }
    }
    Ok(kinds)
}

/// A score for each value that proves that there is no partition: valid groups must together score more than the whole map does.
struct Proven {
    scores: PerValue,
    /// The lowest scores of all groups, added up.
    needed: i64,
}

/// The linear program over compositions, and the knapsack that prices its columns.
struct MasterProgram<'a> {
    problem: &'a Problem,
    knapsack: Knapsack,
    kinds: Vec<GroupKind>,
    meter: &'a Meter,
}

impl MasterProgram<'_> {
    /// Solves the linear program, which has a row for each value and one for each kind of group. Gives `None` if it finds no
    /// proof.
    async fn generate_columns(&mut self) -> Result<Option<Proven>, Ended> {
        let values = self.knapsack.values.len();
        let rows = values + self.kinds.len();
        let groups = self.kinds.iter().map(|kind| &kind.groups);
        let mut simplex = Simplex::new(self.knapsack.counts.iter().chain(groups).map(|&total| total as f64));
        for _ in 0..ROUNDS_PER_ROW * rows {
            let costs: SmallVec<[f64; 10]> = (0..values).map(|row| -simplex.price(row)).collect();
            let scores = scores::rounded(costs.iter().copied(), self.knapsack.highest_score());
            if let Some(proven) = self.prove(scores).await? {
                return Ok(Some(proven));
            }
            let mut has_entered = false;
            for (index, kind) in self.kinds.iter().enumerate() {
                let cheapest = kind.known.last().into_iter().flatten();
                let mut column: SmallVec<[f64; 12]> = cheapest.map(|&count| count as f64).collect();
                column.resize(rows, 0.0);
                column[values + index] = 1.0;
                has_entered |= simplex.enter(&column);
                self.meter.spend(cost::ALLOCATION + cost::times(rows * rows, cost::SCAN))?;
            }
            if !has_entered || simplex.is_feasible() {
                break;
            }
        }
        Ok(None)
    }

    /// Finds the composition with the lowest score for each kind of group, and gives a proof if the groups together must score
    /// more than the map has. Ends with another proof if some kind has no valid composition.
    async fn prove(&mut self, scores: PerValue) -> Result<Option<Proven>, Ended> {
        self.knapsack.fill(&scores, self.meter).await?;
        let mut needed = 0;
        for kind in &mut self.kinds {
            let Some(cheapest) = self.knapsack.cheapest(kind.windows, &scores, self.meter)? else {
                let (size, sum) = quoted(self.problem, kind.class);
                return Err(Proof::NoComposition { size, sum }.into());
            };
            needed += kind.groups * score_of(&cheapest, &scores);
            kind.known.push(cheapest);
        }
        Ok((needed > score_of(&self.knapsack.counts, &scores)).then_some(Proven { scores, needed }))
    }

    /// Whether the scores would prove that there is no partition if the compositions found so far were the only valid ones. That
    /// rules out most scores without running the knapsack.
    fn may_prove(&self, scores: &[i64]) -> bool {
        let mut needed = 0;
        for kind in &self.kinds {
            let lowest = kind.known.iter().map(|known| score_of(known, scores)).min();
            needed += kind.groups * lowest.unwrap_or(0);
            self.meter.charge(cost::times(kind.known.len() + 2, scores.len() as u64));
        }
        needed > score_of(&self.knapsack.counts, scores)
    }

    /// The first of these lists of scores that proves that there is no partition.
    async fn first_proven(&mut self, tries: impl Iterator<Item = PerValue>) -> Result<Option<Proven>, Ended> {
        for scores in tries {
            if self.may_prove(&scores)
                && let Some(proven) = self.prove(scores).await?
            {
                return Ok(Some(proven));
            }
            self.meter.pause().await?;
        }
        Ok(None)
    }

    /// Looks for a proof that is easier to read: one that only counts the cells of a few values, or else one with small scores.
    async fn simplify(&mut self, proven: Proven) -> Result<Proven, Ended> {
        if let Some(counting) = self.first_proven(scores::of_sets(proven.scores.len())).await? {
            return Ok(counting);
        }
        let tilted = &scores::tilted(&proven.scores, &self.knapsack.values);
        let limit = self.knapsack.highest_score();
        let next = |&highest: &i64| Some(if highest < SMALL_SCORE { highest + 1 } else { 2 * highest });
        let roundings = std::iter::successors(Some(1), next)
            .take_while(|&highest| highest <= limit)
            .flat_map(|highest| {
                tilted.iter().map(move |own| scores::rounded(own.iter().map(|&score| score as f64), highest))
            });
        let mut simplest = self.first_proven(roundings).await?.unwrap_or(proven);
        // The numbers in a proof are smallest if the commonest value scores 0.
        let commonest = self.knapsack.counts.iter().zip(&simplest.scores).max();
        let level = commonest.map_or(0, |(_, &score)| score);
        let shifted: PerValue = simplest.scores.iter().map(|score| score - level).collect();
        if scores::has_one_sign(&simplest.scores) && scores::has_one_sign(&shifted) {
            simplest = self.first_proven(std::iter::once(shifted)).await?.unwrap_or(simplest);
        }
        for index in 0..simplest.scores.len() {
            let mut fewer = simplest.scores.clone();
            if std::mem::take(&mut fewer[index]) != 0 {
                simplest = self.first_proven(std::iter::once(fewer)).await?.unwrap_or(simplest);
            }
        }
        Ok(simplest)
    }

    /// The proof in the user's units. Scores of which none is positive are negated, and then show that the map has too much.
    fn proof(&self, Proven { scores, needed }: &Proven) -> Proof {
        let Self { problem, knapsack, kinds, .. } = self;
        let sign = if scores.iter().any(|&score| score > 0) { 1 } else { -1 };
        let scored = scores.iter().zip(&knapsack.values).filter(|&(&score, _)| score != 0);
        let is_shared = kinds.len() == 1 && kinds[0].windows == tracked(problem, problem.classes[0].windows);
        let has_one_unit = problem.unscaled(0, 1) == 0 || problem.hull.size.is_exact();
        Proof::ValuesUndealable(Box::new(ValueTally {
            scores: scored.map(|(score, &value)| (sign * score, problem.unscaled(value as u64, 1))).collect(),
            held: sign * needed,
            total: sign * score_of(&knapsack.counts, scores),
            windows: (is_shared && has_one_unit).then(|| quoted(problem, 0)),
            uses_sizes: uses_sizes(problem),
        }))
    }
}

/// The windows of a class in the user's units: for its size unless sizes are ignored, and for its sum.
fn quoted(problem: &Problem, class: usize) -> (Option<Window>, Window) {
    let Windows { size, sum } = problem.classes[class].windows;
    let unscaled = Window::new(problem.unscaled(sum.min, size.min), problem.unscaled(sum.max, size.min));
    (uses_sizes(problem).then_some(size), unscaled)
}
