//! A lower bound on the cost: that of the transportation problem, in which groups need not be connected and a node may be
//! shared between them.
//!
//! Its dual gives each group a price for each quantity. Any prices prove a bound (Lagrangian relaxation), and the best ones
//! make the nodes' cheapest groups balanced. They are found by Rprop (Riedmiller and Braun, 1993), with the choice of each node
//! smoothed less and less, and the bound is then worked out in whole numbers.

use crate::partition::graph::Node;
use crate::partition::model::{Costs, Problem};
use crate::partition::rules::Window;
use crate::runtime::{Meter, Stop, Work, square};

/// If the work allows fewer passes than the least, they go over a sample of the nodes.
const PASSES: (Work, Work) = (200, 2000);

/// The gap in cost across which a node is shared at first and at last, against the typical spread of its costs.
const SOFTNESS: (f64, f64) = (0.3, 0.001);

/// What a step is multiplied by while its direction holds, and when it turns.
const FASTER: f64 = 1.2;
const SLOWER: f64 = 0.5;

/// Prices are rounded to this many binary places. Times its quantity's total, none passes `MOST_PAID`, so sums fit 128 bits.
const PLACES: u32 = 36;
const MOST_PAID: f64 = (1_u64 << 58) as f64;

/// The tables go by quantity, and then by the group's number.
struct Dual<'a> {
    problem: &'a Problem,
    costs: &'a Costs,
    windows: Vec<Window>,
    prices: Vec<f64>,
    meter: &'a Meter,
}

/// Takes about this much work beside one pass over the costs, and gives the bound. Dense costs learn their prices.
pub fn least_cost(problem: &Problem, costs: &mut Costs, work: Work, meter: &Meter) -> Result<u64, Stop> {
    let k = problem.k;
    let quantities = problem.quantity_count();
    let pass = problem.total.size * (k * (2 + quantities) + 10) as Work;
    if !costs.is_dense && pass > work / 10 {
        return Ok(0);
    }
    let mut windows = meter.filled(Window::ZERO, k * quantities)?;
    for (number, class) in problem.class_of_numbers(meter)?.into_iter().enumerate() {
        meter.for_each(problem.windows(class).enumerate(), 3, |(quantity, window)| {
            windows[quantity * k + number] = window;
        })?;
    }
    let passes = (work / pass).clamp(PASSES.0, PASSES.1);
    let stride = (passes * pass).div_ceil(work.max(1)).min(problem.total.size.div_ceil(50 * k as u64));
    let sample: Vec<Node> = problem.graph.cells().step_by(stride as usize).collect();
    let mut dual = Dual { problem, costs, prices: vec![0.0; windows.len()], windows, meter };
    dual.ascend(&sample, passes.min(work / (pass / stride)).max(1))?;
    let bound = dual.bound()?;
    let grain = dual.grain(&sample)?;
    let prices = dual.prices;
    if costs.is_dense {
        costs.prices = (0..k).map(|number| prices[number..].iter().step_by(k).copied().collect()).collect();
        costs.grain = grain;
    }
    Ok(bound)
}

impl Dual<'_> {
    /// The number of the one group that a node may be in, if it is pinned.
    fn pin(&self, node: Node) -> Option<usize> {
        self.problem.pin(node).map(|class| self.problem.classes[class].numbers[0] as usize)
    }

    fn ascend(&mut self, sample: &[Node], passes: Work) -> Result<(), Stop> {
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
            self.meter.spend(10 + 2 * k as Work)?;
        }
        let totals: Vec<f64> = problem.totals().map(|total| total.max(1) as f64).collect();
        // By price: its last step, whose sign is its direction.
        let mut steps = vec![0.0; self.prices.len()];
        let mut held = vec![0.0; self.prices.len()];
        for pass in 0..passes {
            let softness = spread.max(1e-9)
                * SOFTNESS.0
                * libm::pow(SOFTNESS.1 / SOFTNESS.0, pass as f64 / passes as f64);
            self.share_out(sample, softness, &mut held)?;
            for (index, (price, step)) in self.prices.iter_mut().zip(&mut steps).enumerate() {
                let total = totals[index / k];
                let Window { min, max } = self.windows[index];
                let amount = held[index] * total / f64::max(sampled[index / k], 1.0);
                // A price is positive only for a group at the top of its window, and negative only for one at the bottom.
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
            self.meter.spend(15 * steps.len() as Work)?;
        }
        Ok(())
    }

    /// What each group holds if each node is shared among those within `softness` of its cheapest.
    fn share_out(&self, sample: &[Node], softness: f64, held: &mut [f64]) -> Result<(), Stop> {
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
            self.meter.spend((10 + 2 * k + held.len()) as Work)?;
        }
        Ok(())
    }

    /// Every node pays for its cheapest group, and every group is paid back the most that its windows could bring.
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
            self.meter.spend((10 + 2 * k + 2 * prices.len()) as Work)?;
        }
        Ok(((bound.max(0) + (1 << PLACES) - 1) >> PLACES) as u64)
    }

    /// The mean step in a group's cost from a node that is cheapest there to a neighbour.
    fn grain(&self, sample: &[Node]) -> Result<f64, Stop> {
        let mut steps = 0.0;
        let mut count = 0.0;
        for &node in sample {
            let Some((group, _)) = self.costs.savings(node).max_by_key(|entry| entry.1) else { continue };
            for other in self.problem.graph.neighbours(node).take(8) {
                steps = steps + (self.costs.of(other, group) - self.costs.of(node, group)).abs() as f64;
                count += 1.0;
            }
            self.meter.spend(50 + self.problem.k as Work)?;
        }
        Ok(f64::max(steps / f64::max(count, 1.0), 0.5))
    }
}
