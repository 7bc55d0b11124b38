//! Minimizes a deviation by *probes*: plain searches with a tolerance. A partition lowers the value, and a refutation
//! raises the bound. Probes near the optimum may take very long, so each has a budget, which doubles from pass to pass.
//!
//! ```text
//! bound 0, value 40     probe 4: found, with 3     probe 0: refuted     probe 1: out of work, so the next pass has more
//! ```
//!
//! The least deviation always lies between the bound and the value. Once the worst deviation is proved or stuck, the second worst
//! is lowered in the same way with the worst one held, and so on.

use std::sync::Arc;

use super::incumbent::{Evenness, Hold, Incumbent};
use crate::Error;
use crate::partition::local::{Repair, find, usual_work};
use crate::partition::model::{Costs, Problem, Solution};
use crate::partition::result::Ended;
use crate::partition::{bounds, portfolio};
use crate::runtime::{MILLISECOND, Meter, Random, Settings, Stop, Work, cost};

/// At first, each search for a partition within a given deviation may take this much work, plus `FIRST_WORK_PER_CELL` for each
/// cell. The allowance doubles in each later pass.
const FIRST_WORK: Work = MILLISECOND / 2;
const FIRST_WORK_PER_CELL: Work = 80;

/// For each unit of work that a search from scratch may take, a repair may take this much to move borders, and this much to
/// redraw groups. A repair gets more because it has far less to do, and so is likelier to succeed.
const BALANCING_EFFORT: Work = 2;
const REDRAWING_EFFORT: Work = 10;

/// If several quantities bind, each round of probes also tries new layouts. That may take this many times one probe's work limit.
const LAYOUT_EFFORT: Work = 24;

/// Groups that are made from scratch aim at this share of the best deviation so far, and at most at a deviation of `LOOSEST_AIM`
/// times the target. With looser windows, the first cuts could leave the later ones no chance.
const LAYOUT_AIM: f64 = 0.25;
const LOOSEST_AIM: f64 = 0.02;

/// Each search for a better partition allows a deviation of `bound + share * (best - bound)`. The share starts at
/// `FIRST_KEPT_GAP`, which is small because the first partition is poor. Later it stays roughly between `LEAST_KEPT_GAP` and
/// `MOST_KEPT_GAP`, because with a smaller share too few groups of the best partition are still valid for a repair.
const FIRST_KEPT_GAP: f64 = 0.1;
const LEAST_KEPT_GAP: f64 = 0.3;
const MOST_KEPT_GAP: f64 = 0.6;

/// Lowering a deviation other than the worst is given up after this many rounds of searches in a row without progress.
const IDLE_PASSES: usize = 3;

/// Once the worst deviation is proved to be the least possible, lowering the other deviations gets at least this much work.
const LEAST_EVENING: Work = 50 * MILLISECOND;

/// A map of up to this many cells counts as small. There, a group whose deviation is held while smaller ones are lowered may move
/// to the other side of its target. On a larger map its amount is fixed, because the engines seldom succeed otherwise.
const EXACT_UP_TO: u64 = 40;

/// Repairing the best partition is tried only on maps of at least this many cells. With fewer, a complete search ends sooner than
/// a repair gives up.
const REPAIRS_FROM: u64 = 20;

/// How a search for a partition within a given deviation begins.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Begin {
    Afresh,
    /// A repair of the best partition has the first try, since most of its groups are valid already.
    ByRepair,
}

/// Lowers one deviation of a group from its target, such as the worst, by searches with ever tighter tolerances.
struct Prober<'p, 'a> {
    best: &'p mut Incumbent<'a>,
    evenness: &'p Evenness<'p>,
    /// Which of the groups' deviations from their targets is being lowered, with 0 for the worst. Worse ones may not grow.
    rank: usize,
    /// A lower bound on the deviation that is being lowered, as long as the worse ones stay as they are.
    bound: u64,
    settings: Settings,
    /// The work that one search with a given tolerance may take. It doubles after each round of searches.
    work: Work,
    /// The next search for a better partition allows the lower bound plus this share of the gap up to the best known deviation.
    kept_gap: f64,
    /// How often groups were made from scratch, and the work that is left for more such tries.
    layouts: usize,
    layout_credit: f64,
    random: Random,
    meter: &'p Meter,
}

/// Lowers the worst deviation from a target until it is proved least, and then the other deviations. Gives up after `work`
/// without a proof.
pub fn minimize(
    best: &mut Incumbent<'_>,
    evenness: &Evenness,
    work: Work,
    settings: Settings,
    meter: &Meter,
) -> Result<(), Error> {
    let mut prober = Prober::new(best, evenness, 0, settings, meter);
    meter.within(work, || -> Result<(), Error> {
        while !prober.is_done() {
            let value = prober.value();
            let began = meter.total();
            prober.pass()?;
            // The worst deviation may never fall or be proved least. So after a pass that does not lower it, a quarter of that
            // pass's work goes to lowering the smaller deviations.
            if prober.value() == value && !prober.is_done() {
                let settings = Settings { seed: prober.random.bits(), ..settings };
                meter.within((meter.total() - began) / 4, || {
                    even_out(prober.best, evenness, settings, meter)
                })?;
            }
        }
        Ok(())
    })?;
    if best.is_optimal() {
        let work = usual_work(&best.solved.problem).max(LEAST_EVENING);
        meter.within(work, || even_out(best, evenness, settings, meter))?;
    }
    Ok(())
}

/// Lowers the second worst deviation, then the third worst, and so on.
fn even_out(
    best: &mut Incumbent<'_>,
    evenness: &Evenness,
    settings: Settings,
    meter: &Meter,
) -> Result<(), Error> {
    for rank in 1..best.deviations.len() {
        let mut prober = Prober::new(best, evenness, rank, settings, meter);
        let mut idle = 0;
        while !prober.is_done() && idle < IDLE_PASSES {
            let value = prober.value();
            prober.pass()?;
            idle = if prober.value() < value { 0 } else { idle + 1 };
        }
    }
    Ok(())
}

impl<'p, 'a> Prober<'p, 'a> {
    fn new(
        best: &'p mut Incumbent<'a>,
        evenness: &'p Evenness<'p>,
        rank: usize,
        settings: Settings,
        meter: &'p Meter,
    ) -> Self {
        let work = FIRST_WORK + FIRST_WORK_PER_CELL * best.solved.rules.cell_count();
        let random = Random::new(settings.seed.wrapping_add(rank as u64));
        Self {
            best,
            evenness,
            rank,
            bound: 0,
            settings,
            work,
            kept_gap: FIRST_KEPT_GAP,
            layouts: 0,
            layout_credit: 0.0,
            random,
            meter,
        }
    }

    fn value(&self) -> u64 {
        self.best.deviations.get(self.rank).map_or(0, |deviation| deviation.value)
    }

    fn is_done(&self) -> bool {
        self.value() <= self.bound
    }

    fn pass(&mut self) -> Result<(), Error> {
        if self.rank == 0
            && self.best.solved.costs.is_empty()
            && self.best.solved.rules.cell_count() > EXACT_UP_TO
        {
            self.try_layouts()?;
        }
        self.lower_value()?;
        self.raise_bound()?;
        // On a small map, ask for any better partition at all. One quick refutation then proves the best deviation, however far
        // off the lower bound is.
        while self.best.solved.rules.cell_count() <= EXACT_UP_TO
            && !self.is_done()
            && self.probe(self.value() - 1, Begin::Afresh)?
        {}
        self.work = self.work.saturating_mul(2).min(Work::MAX / 32);
        Ok(())
    }

    /// With several quantities, the layout of the groups decides how even they can get, and no repair changes the layout. So this
    /// makes new groups again and again, and offers each result however far it is from its aim.
    fn try_layouts(&mut self) -> Result<(), Error> {
        let meter = self.meter;
        let aim = ((LAYOUT_AIM * self.value() as f64) as u64).min(self.evenness.of_targets(LOOSEST_AIM));
        let rules = self.evenness.rules(aim.max(self.bound), &[], Hold::Distance);
        let Ok(problem) = Ended::split(bounds::prepare(&rules, self.settings.memory, meter))? else {
            return Ok(());
        };
        if problem.binding_quantities().count() < 2 {
            return Ok(());
        }
        self.layout_credit += (LAYOUT_EFFORT * self.work) as f64;
        let value = self.value();
        while self.layout_credit > 0.0 && self.value() > aim && !self.is_done() {
            let began = meter.total();
            if let Some(solution) = find::any_layout(&problem, self.layouts, self.random.bits(), meter)? {
                self.best.offer_if_valid(&rules, &problem, &solution, meter)?;
            }
            self.layouts += 1;
            self.layout_credit -= (meter.total() - began + cost::ATTEMPT) as f64;
        }
        if self.value() < value {
            self.kept_gap = LEAST_KEPT_GAP;
        }
        Ok(())
    }

    /// Searches for ever better partitions. Each search asks to close a share of the gap to the lower bound: more after a
    /// success, and less after a failure.
    fn lower_value(&mut self) -> Result<(), Error> {
        while !self.is_done() {
            let value = self.value();
            let bound = self.bound;
            let most = bound.saturating_add(((value - bound) as f64 * self.kept_gap) as u64).min(value - 1);
            let is_decided = self.probe(most, Begin::ByRepair)?;
            if self.bound > bound {
                break;
            } else if is_decided {
                self.kept_gap = libm::pow(self.kept_gap, 1.3).max(LEAST_KEPT_GAP);
            } else if self.kept_gap < MOST_KEPT_GAP && most + 1 < value {
                self.kept_gap = self.kept_gap.sqrt();
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Raises the lower bound by refuting tolerances just above it. The steps grow after each search that ends in time, and
    /// shrink after each that does not.
    fn raise_bound(&mut self) -> Result<(), Error> {
        let mut step = 1_u64;
        while step > 0 && !self.is_done() {
            step = step.min((self.value() - self.bound).div_ceil(2));
            step = if self.probe(self.bound + step - 1, Begin::Afresh)? {
                step.saturating_mul(4)
            } else {
                step / 8
            };
        }
        Ok(())
    }

    /// Looks for a partition whose deviation is at most `most`. Returns whether it found one or proved that there is none.
    fn probe(&mut self, most: u64, begin: Begin) -> Result<bool, Error> {
        let best = &*self.best;
        let meter = self.meter;
        let hold = if best.solved.rules.cell_count() > EXACT_UP_TO { Hold::Amount } else { Hold::Distance };
        let rules = self.evenness.rules(most, &best.deviations[..self.rank], hold);
        meter
            .spend(5 * cost::ATTEMPT + cost::times(best.deviations.len() + rules.pins.len(), cost::VISIT))?;
        let Ok(problem) = Ended::split(bounds::prepare(&rules, self.settings.memory, meter))?.map(Arc::new)
        else {
            self.refute(most);
            return Ok(true);
        };
        let settings = Settings { seed: self.random.bits(), natural_shapes: false, ..self.settings };
        let stays_close = !best.solved.costs.is_empty();
        let may_repair = begin == Begin::ByRepair && (stays_close || problem.total.size >= REPAIRS_FROM);
        let repaired = if may_repair { self.repaired(&problem, settings.seed)? } else { None };
        let verdict = match repaired {
            Some(solution) => Some(Ok(solution)),
            None => meter.within(self.work, || Ended::split(portfolio::decide(&problem, settings, meter)))?,
        };
        match verdict {
            Some(Ok(solution)) => self.best.offer_of(&rules, &problem, &solution, meter)?,
            Some(Err(_)) => self.refute(most),
            None => return Ok(false),
        }
        Ok(true)
    }

    /// Tries to make the best partition valid for a probe's problem.
    fn repaired(&self, problem: &Problem, seed: u64) -> Result<Option<Solution>, Stop> {
        let stays_close = !self.best.solved.costs.is_empty();
        let balancing = BALANCING_EFFORT * self.work;
        let mut repair = Repair { stays_close, balancing, redrawing: REDRAWING_EFFORT * self.work, seed };
        // With quantities beyond size and sum, redrawing a few groups seldom helps where moving borders has failed.
        if !problem.further().is_empty() {
            repair = Repair { balancing: 2 * balancing, redrawing: 0, ..repair };
        }
        repair.run(problem, &Costs::of_moves(problem, &self.best.partition, self.meter)?, self.meter)
    }

    fn refute(&mut self, most: u64) {
        self.bound = self.evenness.above(most);
        if self.rank == 0 {
            self.best.raise_bound(self.bound, self.meter);
        }
    }
}
