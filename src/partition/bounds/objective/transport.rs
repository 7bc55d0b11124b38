//! A lower bound on the cost: that of the transportation problem, in which groups need not be connected and a node may be
//! shared between them.
//!
//! Its dual gives each group a price for each quantity. Let every node pay its cost and its price in the group where those are
//! least, and pay every group back what its windows could bring. Under any prices, no partition costs less than what is left
//! (Lagrangian relaxation).
//!
//! ```text
//! cost in a   0 0 1 1     Each group takes two nodes, but all four are cheapest in a. With a price of 2 for each
//! cost in b   5 4 3 2     node in a, they pay 2 + 2 + 3 + 2, and a gets 2 × 2 back. So the cost is at least 5.
//! ```
//!
//! The best prices make the nodes' cheapest groups balanced. Rprop (Riedmiller and Braun, 1993) looks for them in floats, with each
//! node shared among its nearly cheapest groups, and less so in each pass. A pass takes k steps for each node and quantity. The
//! bound is then worked out in whole numbers, so rounding can't make it too high.

use crate::partition::graph::NodeId;
use crate::partition::model::{Costs, Problem};
use crate::partition::rules::Window;
use crate::runtime::{Meter, Stop, Work, cost, square};

/// The fewest and the most passes over the nodes that the search for Lagrange multipliers makes. If the work allowed is too
/// little for the fewest, each pass goes over only a sample of the nodes.
const LEAST_PASSES: Work = 200;
const MOST_PASSES: Work = 2000;

/// A node is shared among the groups whose cost is within the *softness* of its cheapest. These are the softness in the first and
/// the last pass, as shares of the typical spread of a node's costs. A softer start moves the prices further, and less exactly.
const FIRST_SOFTNESS: f64 = 0.3;
const LAST_SOFTNESS: f64 = 0.001;

/// In the last pass, a node is shared only among groups whose costs are within this many grains of its cheapest. Otherwise a few
/// huge costs would blur all the others.
const LAST_SOFTNESS_IN_GRAINS: f64 = 0.1;

/// A difference in cost between neighbours counts as a bar if it is over `BAR_FROM` times a small difference, which is the
/// 1/`SMALL_ONE_IN` quantile of those above 0. A lower factor would take steep slopes for bars.
const BAR_FROM: i64 = 64;
const SMALL_ONE_IN: usize = 16;

/// The grain is measured around at most this many nodes. More would measure it better, and take longer to sort.
const GRAIN_SAMPLE: usize = 1 << 13;

/// The step by which a price (a Lagrange multiplier) changes is multiplied by `FASTER` while the price keeps moving one way, and
/// by `SLOWER` when it turns.
const FASTER: f64 = 1.2;
const SLOWER: f64 = 0.5;

/// The prices (Lagrange multipliers) are cut to this many fractional bits, so that the bound is computed in exact integers.
const PLACES: u32 = 36;

/// A price (a Lagrange multiplier) times its quantity's total is kept within this, so that the bound's integer sums fit 128 bits.
const MOST_PAID: f64 = (1_u64 << 58) as f64;

/// The Lagrangian dual, with a price (a multiplier) for each quantity and group. `windows` and `prices` are both indexed by
/// `quantity * k + group`.
struct Dual<'a> {
    problem: &'a Problem,
    costs: &'a Costs,
    windows: Vec<Window>,
    prices: Vec<f64>,
    meter: &'a Meter,
}

/// A lower bound on the cost of any partition, found in about this much `work` plus two passes over the costs. If `costs` has an
/// entry for every node and group, the prices (Lagrange multipliers) are stored in it, to guide local search.
pub fn least_cost(problem: &Problem, costs: &mut Costs, work: Work, meter: &Meter) -> Result<u64, Stop> {
    let k = problem.k;
    let quantities = problem.quantity_count();
    let pass = problem.total.size * node_work(problem);
    if !costs.is_dense && pass > work / 10 {
        return Ok(0);
    }
    let mut windows = meter.filled(Window::ZERO, k * quantities)?;
    for (number, class) in problem.class_of_numbers(meter)?.into_iter().enumerate() {
        meter.for_each(problem.windows(class).enumerate(), cost::SCAN, |(quantity, window)| {
            windows[quantity * k + number] = window;
        })?;
    }
    let passes = (work / pass).clamp(LEAST_PASSES, MOST_PASSES);
    let stride = (passes * pass).div_ceil(work.max(1)).min(problem.total.size.div_ceil(50 * k as u64));
    let sample: Vec<NodeId> = problem.graph.cells().step_by(stride as usize).collect();
    let mut dual = Dual { problem, costs, prices: vec![0.0; windows.len()], windows, meter };
    let (grain, coarse_grain) = dual.grains(&sample)?;
    dual.ascend(&sample, passes.min(work / (pass / stride)).max(1), grain)?;
    let mut bound = dual.bound()?;
    // If the prices (Lagrange multipliers) give no higher bound than prices of 0 do, they are only noise, and are not kept.
    let found = std::mem::replace(&mut dual.prices, vec![0.0; k * quantities]);
    let unpriced = dual.bound()?;
    if bound > unpriced {
        dual.prices = found;
    }
    bound = bound.max(unpriced);
    let prices = dual.prices;
    if costs.is_dense {
        costs.prices = (0..k).map(|number| prices[number..].iter().step_by(k).copied().collect()).collect();
        costs.grain = grain;
        costs.coarse_grain = coarse_grain;
    }
    Ok(bound)
}

/// The measured work that one pass of the search for Lagrange multipliers spends on one node.
fn node_work(problem: &Problem) -> Work {
    (10 + problem.k * (2 + problem.quantity_count())) as Work
}

impl Dual<'_> {
    /// The number of the one group that a node may be in, if it is pinned.
    fn pin(&self, node: NodeId) -> Option<usize> {
        self.problem.pin(node).map(|class| self.problem.classes[class].numbers[0] as usize)
    }

    /// Searches for good prices (Lagrange multipliers). Each pass puts the nodes into their cheapest groups, prices included,
    /// then raises the prices of the groups that hold too much and lowers those of the groups that hold too little.
    fn ascend(&mut self, sample: &[NodeId], passes: Work, grain: f64) -> Result<(), Stop> {
        let problem = self.problem;
        let costs = self.costs;
        let k = self.problem.k;
        let mut spread = 0.0;
        let mut sampled = vec![0.0; problem.quantity_count()];
        for &node in sample {
            let (all, most) = costs
                .savings(node)
                .fold((0.0, 0), |(all, most), entry| (all + entry.1 as f64, most.max(entry.1)));
            spread += (most as f64 - all / k as f64) / sample.len() as f64;
            sampled.iter_mut().zip(problem.loads(node)).for_each(|(all, load)| *all += f64::from(load));
            self.meter.spend(cost::times(5 + k, cost::SCAN))?;
        }
        let totals: Vec<f64> = problem.totals().map(|total| total.max(1) as f64).collect();
        // The last change of each price (Lagrange multiplier), with its sign.
        let mut steps = vec![0.0; self.prices.len()];
        let mut held = vec![0.0; self.prices.len()];
        let first_softness = FIRST_SOFTNESS * spread.max(1e-9);
        let last_softness = (LAST_SOFTNESS * spread.max(1e-9)).min(LAST_SOFTNESS_IN_GRAINS * grain);
        for pass in 0..passes {
            let softness =
                first_softness * libm::pow(last_softness / first_softness, pass as f64 / passes as f64);
            self.share_out(sample, softness, &mut held)?;
            for (index, (price, step)) in self.prices.iter_mut().zip(&mut steps).enumerate() {
                let total = totals[index / k];
                let Window { min, max } = self.windows[index];
                let amount = held[index] * total / f64::max(sampled[index / k], 1.0);
                // At the optimum, a group with a positive price (Lagrange multiplier) holds its window's maximum, and one with a
                // negative price its minimum. The error is the distance from that.
                let least = (if *price > 0.0 { max } else { min }) as f64;
                let most = (if *price < 0.0 { min } else { max }) as f64;
                let error = amount - amount.clamp(least, most);
                let unit = softness * problem.total.size as f64 / total;
                let speed = if error * *step > 0.0 { FASTER } else { SLOWER };
                *step = (step.abs() * speed).clamp(0.002 * unit, 0.5 * unit).copysign(error);
                let moved = if error == 0.0 { *price } else { *price + *step };
                *price = if moved * *price < 0.0 && min < max {
                    0.0
                } else {
                    moved.clamp(-MOST_PAID / total, MOST_PAID / total)
                };
            }
            self.meter.spend(cost::times(steps.len(), cost::VISIT))?;
        }
        Ok(())
    }

    /// Writes to `held` what each group holds, if each node is shared among the groups within `softness` of its cheapest.
    fn share_out(&self, sample: &[NodeId], softness: f64, held: &mut [f64]) -> Result<(), Stop> {
        let k = self.problem.k;
        let mut reduced = vec![0.0; k];
        let mut shares = Vec::new();
        held.fill(0.0);
        for &node in sample {
            reduced.fill(0.0);
            self.costs.savings(node).for_each(|(group, saving)| reduced[group] = -saving as f64);
            for (prices, load) in self.prices.chunks(k).zip(self.problem.loads(node)) {
                reduced.iter_mut().zip(prices).for_each(|(cost, price)| *cost += price * f64::from(load));
            }
            let dearest = softness
                + reduced.iter().fold(f64::INFINITY, |least, &cost| if cost < least { cost } else { least });
            shares.clear();
            match self.pin(node) {
                Some(number) => shares.push((number, 1.0)),
                None => shares.extend(
                    (0..k)
                        .filter(|&number| reduced[number] < dearest)
                        .map(|number| (number, square(dearest - reduced[number]))),
                ),
            }
            let whole: f64 = shares.iter().map(|share| share.1).sum();
            for (held, load) in held.chunks_mut(k).zip(self.problem.loads(node)) {
                for &(number, share) in &shares {
                    held[number] += share / whole * f64::from(load);
                }
            }
            self.meter.spend(node_work(self.problem))?;
        }
        Ok(())
    }

    /// The lower bound on the cost under the current prices (Lagrange multipliers): each node's cost plus price in its cheapest
    /// group, added up, minus the most that each group could collect in prices within its windows.
    fn bound(&self) -> Result<u64, Stop> {
        let problem = self.problem;
        let k = self.problem.k;
        let prices: Vec<i128> =
            self.prices.iter().map(|price| (price * (1_u64 << PLACES) as f64) as i128).collect();
        let paid_back = |(&price, window): (&i128, &Window)| {
            price * i128::from(if price > 0 { window.max } else { window.min })
        };
        let mut bound = -prices.iter().zip(&self.windows).map(paid_back).sum::<i128>();
        let mut reduced = vec![0; k];
        for node in problem.graph.cells() {
            reduced.fill(0);
            self.costs
                .savings(node)
                .for_each(|(group, saving)| reduced[group] = -i128::from(saving) << PLACES);
            for (prices, load) in prices.chunks(k).zip(problem.loads(node)) {
                reduced.iter_mut().zip(prices).for_each(|(cost, price)| *cost += price * i128::from(load));
            }
            let least = self
                .pin(node)
                .map_or_else(|| reduced.iter().copied().min().unwrap_or(0), |number| reduced[number]);
            bound += (i128::from(self.costs.base(node)) << PLACES) + least;
            self.meter.spend(cost::times(5 + k + prices.len(), cost::SCAN))?;
        }
        Ok(((bound.max(0) + (1 << PLACES) - 1) >> PLACES) as u64)
    }

    /// The mean difference between a node's cost in its cheapest group, and a neighbour's cost in that group: without the
    /// bars, and with them.
    fn grains(&self, sample: &[NodeId]) -> Result<(f64, f64), Stop> {
        let mut steps = Vec::new();
        for &node in sample.iter().step_by(sample.len() / GRAIN_SAMPLE + 1) {
            let Some((group, _)) = self.costs.savings(node).max_by_key(|entry| entry.1) else { continue };
            for other in self.problem.graph.neighbours(node).take(8) {
                steps.push((self.costs.of(other, group) - self.costs.of(node, group)).abs());
            }
            self.meter.spend(3 * cost::VISIT + cost::times(self.problem.k, cost::SCAN))?;
        }
        self.meter.spend(cost::sort(steps.len()))?;
        steps.sort_unstable();
        let rising = &steps[steps.partition_point(|&step| step == 0)..];
        let small = rising.get(rising.len() / SMALL_ONE_IN).copied().unwrap_or(0);
        let slopes = &steps[..steps.partition_point(|&step| step / BAR_FROM <= small)];
        let mean = |steps: &[i64]| {
            let total: f64 = steps.iter().map(|&step| step as f64).sum();
            (total / steps.len().max(1) as f64).max(0.5)
        };
        Ok((mean(slopes), mean(&steps)))
    }
}
