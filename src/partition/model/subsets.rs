//! Lists the connected subsets that have an allowed size and sum, each once (Redelmeier, "Counting
//! polyominoes: yet another attack", 1981).
//!
//! A subset grows from its *root*. When a cell joins, its new neighbours are *offered*. The offers are tried in order, and one that
//! was passed over is never made again to a subset that grows from there, so no subset comes up twice.
//!
//! ```text
//! r a c     The root r offers a and b. Taking a offers c and d as well, which gives rab, rac and rad.
//! b d .     Then a is passed over. Taking b offers d and e, which gives rbd and rbe, and not rba.
//! e . .
//! ```
//!
//! The time goes by the number of shapes, which grows about fourfold with each cell. A subset stops growing once no values near
//! the root can bring its sum into the window, or, on a map with few different values, once no choice of those can.

use super::{Completions, Problem, count_values};
use crate::partition::graph::{Bfs, NodeId};
use crate::partition::rules::Windows;
use crate::runtime::{Meter, Stop, Work, cost};

/// The largest group that can be listed.
pub const LARGEST: usize = 64;

/// The number of bits in [`Subsets::filter`], a one-hash Bloom filter of cell values. More would give fewer false hits, and take
/// longer to clear.
const FILTER_BITS: usize = 1 << 12;

/// The measured work of trying to add one cell to a group. A group's last two cells have a faster loop, which costs
/// `NEXT_TO_LAST_WORK` for each choice of the first of them, and `LAST_WORK` if it goes on to look for the second.
const OFFER_WORK: Work = 12;
const NEXT_TO_LAST_WORK: usize = 3;
const LAST_WORK: usize = 15;

/// [`Completions`] are worked out for maps of up to this many different values and cells, with groups of at least this size and at
/// most this sum. More values leave few gaps between the sums, and smaller groups are quick to list anyway.
const FEW_VALUES: usize = 5;
const FEW_VALUES_CELLS: u64 = 1000;
const FEW_VALUES_FROM: u64 = 9;
const FEW_VALUES_SUM: u64 = 400;

/// The measured work for each valid group that is listed, where [`Completions`] prune the listing.
const PRUNED_WORK: f64 = 250.0;

/// The map's completions, if they are likely to prune the listing.
fn pruning_completions(problem: &Problem) -> Option<Completions> {
    let Windows { size, sum } = problem.hull;
    let is_small = sum.max <= FEW_VALUES_SUM && problem.total.size <= FEW_VALUES_CELLS;
    if !is_small || size.max < FEW_VALUES_FROM || !problem.has_only_exact_shares() {
        return None;
    }
    let counts = Meter::unlimited(|meter| count_values(problem, problem.graph.cells(), FEW_VALUES, meter))?;
    let values: Vec<u32> = counts.iter().map(|count| count.value).collect();
    let shares: Vec<f64> =
        counts.iter().map(|count| count.cells as f64 / problem.total.size as f64).collect();
    Some(Completions::new(problem, &values, &shares))
}

/// Most groups of at least this size wind so much that they trap some cells. About this share of them are kept.
const WINDING_FROM: f64 = 16.0;
const WINDING_KEPT: f64 = 0.1;

/// A rough forecast of how many groups a listing gives, and how much work it takes.
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    pub groups: f64,
    pub cost: Work,
}

/// Forecasts a listing of the problem's valid groups, or gives `None` if they may be too large to list. It counts only the
/// largest size, whose shapes outnumber all others.
pub fn estimate(problem: &Problem) -> Option<Estimate> {
    if problem.hull.size.max > LARGEST as u64 {
        return None;
    }
    let cells = problem.total.size as f64;
    let size = problem.hull.size.max as f64;
    // There are about `factor * growth^size / size` connected shapes for each cell, of which the share `inside` stay within the
    // grid.
    let (factor, growth) = match problem.graph.neighbour_degree() {
        ..=4 => (0.317, 4.06),
        degree => (0.25, 6.65 / 8.0 * degree as f64),
    };
    let fit = |side: usize| (1.0 - 0.37 * (size - 1.0) / side as f64).max(0.15);
    let inside = problem.graph.lattice().map_or(0.1, |lattice| fit(lattice.width) * fit(lattice.height));
    let shapes = cells * factor * libm::pow(growth, size) / size * inside;
    let shapes = shapes.min(libm::pow(1.8, cells));
    if let Some(completions) = pruning_completions(problem) {
        let groups = shapes * completions.chance(problem.hull.size.max as usize, problem.hull.sum.max);
        let kept = if size >= WINDING_FROM { WINDING_KEPT } else { 1.0 };
        return Some(Estimate {
            groups: kept * groups,
            cost: (PRUNED_WORK * (kept * groups + cells)) as Work,
        });
    }
    // If values are spread evenly over their range, sums are about normally distributed, with this standard deviation.
    let spread = f64::from(problem.heaviest - problem.lightest) / 3.0 * size.sqrt();
    let sums = (problem.hull.sum.max - problem.hull.sum.min + 1) as f64;
    let groups = shapes * (sums / (2.5 * spread)).min(1.0);
    Some(Estimate { groups, cost: (2.0 * shapes + 100.0 * (groups + cells)) as Work })
}

/// Lists the connected groups that hold a given cell, the root, for one root after another. Later groups avoid all earlier roots.
pub struct Subsets<'a> {
    problem: &'a Problem,
    /// Whether each node is barred from being offered to the growing group: it is a wall, its groups were listed, or it is on
    /// offer.
    blocked: Vec<bool>,
    offers: Vec<NodeId>,
    /// The value of each offer. The innermost loop reads them in a row, without looking up the nodes.
    offer_values: Vec<u64>,
    /// The nodes of the growing group, followed by unused entries.
    group: [NodeId; LARGEST],
    /// `least[n]` and `most[n]` bound the sum of any n cells that could join the group's first cell.
    least: Vec<u64>,
    most: Vec<u64>,
    completions: Option<Completions>,
    bfs: Option<Bfs>,
    /// The values of the cells that are near enough to the group's first cell to share a group with it, ascending.
    nearby: Vec<u32>,
    /// Bit `value % FILTER_BITS` is set for each nearby value. If the value that a group lacks has no bit, no cell completes it.
    filter: [u64; FILTER_BITS / 64],
    /// The stack of the search: a choice for each cell of the growing group, and one for the cell that is being chosen.
    choices: Vec<Choice>,
}

/// The choice of one cell among the offers `next_offer..offers_end`, for a group that has `sum` without that cell.
#[derive(Clone, Copy)]
struct Choice {
    next_offer: usize,
    offers_end: usize,
    sum: u64,
}

impl<'a> Subsets<'a> {
    pub fn new(problem: &'a Problem, meter: &Meter) -> Result<Self, Stop> {
        let mut blocked = vec![true; problem.graph.len()];
        meter.for_each(problem.graph.cells(), cost::SCAN, |node| blocked[node] = false)?;
        let most_offers = (problem.hull.size.max as usize + 1) * problem.graph.max_degree() + 1;
        Ok(Self {
            problem,
            blocked,
            offers: vec![NodeId::NONE; most_offers],
            offer_values: vec![0; most_offers],
            group: [NodeId::NONE; LARGEST],
            least: Vec::new(),
            most: Vec::new(),
            completions: pruning_completions(problem),
            bfs: None,
            nearby: Vec::new(),
            filter: [0; FILTER_BITS / 64],
            choices: Vec::new(),
        })
    }

    /// Begins the groups that hold `root`. All groups of the previous root must have been listed.
    pub fn start(&mut self, root: NodeId, meter: &Meter) {
        self.blocked[root] = true;
        self.bound_sums(root);
        meter.charge(cost::times(self.nearby.len(), 2 * cost::TOUCH));
        self.offers[0] = root;
        self.offer_values[0] = self.problem.values()[root].into();
        self.choices.push(Choice { next_offer: 0, offers_end: 1, sum: 0 });
    }

    /// Fills `nearby`, `least`, `most` and `filter` from the values of the cells that are near enough to share a group with
    /// `root`.
    fn bound_sums(&mut self, root: NodeId) {
        let problem = self.problem;
        let reach = self.problem.hull.size.max as usize - 1;
        self.nearby.clear();
        let is_open = |node: &NodeId| !self.blocked[*node];
        if let Some(lattice) = problem.graph.lattice() {
            for row in lattice.rows_within(root, reach) {
                self.nearby.extend(NodeId::range(row).filter(is_open).map(|node| problem.values()[node]));
            }
        } else {
            let bfs = self.bfs.get_or_insert_with(|| Bfs::new(problem.graph.len()));
            bfs.clear();
            bfs.start(root);
            while let Some(node) = bfs.expand(|node| problem.graph.around(node).filter(is_open))
                && bfs.depth() <= reach
            {
                if node != root {
                    self.nearby.push(problem.values()[node]);
                }
            }
        }
        self.nearby.sort_unstable();
        running_sums(self.nearby.iter().take(reach), &mut self.least);
        running_sums(self.nearby.iter().rev().take(reach), &mut self.most);
        self.filter.fill(0);
        for &value in &self.nearby {
            self.filter[value as usize % FILTER_BITS / 64] |= 1 << (value % 64);
        }
    }

    /// Goes on listing the groups that hold the cell given to `start`, and calls `emit` with the nodes and sum of each, until the
    /// meter's slice of work is over. Returns whether all are now listed.
    pub fn resume(&mut self, meter: &Meter, mut emit: impl FnMut(&[NodeId], u64)) -> bool {
        let Windows { size: sizes, sum: sums } = self.problem.hull;
        let smallest = sizes.min as usize;
        let largest = (sizes.max as usize).min(self.least.len());
        if largest < smallest {
            self.choices.clear();
        }
        while let Some(&Choice { next_offer, offers_end, sum }) = self.choices.last() {
            let size = self.choices.len();
            if size + 1 == largest {
                self.add_last_two(meter, &mut emit);
            }
            if next_offer == offers_end || size + 1 == largest {
                self.choices.pop();
                let kept = self.choices.last().map_or(offers_end, |choice| choice.offers_end);
                self.offers[kept..offers_end].iter().for_each(|&node| self.blocked[node] = false);
                if meter.is_due() {
                    break;
                }
                continue;
            }
            self.choices[size - 1].next_offer += 1;
            meter.charge(OFFER_WORK);
            let sum = sum + self.offer_values[next_offer];
            if sum + self.least[smallest.saturating_sub(size)] > sums.max
                || sum + self.most[largest - size] < sums.min
                || self
                    .completions
                    .as_ref()
                    .is_some_and(|it| it.chance(largest - size, sums.max - sum) == 0.0)
            {
                continue;
            }
            self.group[size - 1] = self.offers[next_offer];
            if size >= smallest && sum >= sums.min {
                emit(&self.group[..size], sum);
            }
            if size < largest {
                let offers_end = self.offer_around(self.offers[next_offer], offers_end);
                self.choices.push(Choice { next_offer: next_offer + 1, offers_end, sum });
            }
        }
        self.choices.is_empty()
    }

    /// Offers the unblocked neighbours of `node` from the index `end` on, and returns the new end of the offers.
    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    fn offer_around(&mut self, node: NodeId, mut end: usize) -> usize {
        for other in self.problem.graph.around(node) {
            // Every neighbour is written, and only an unblocked one is kept. That spares an unpredictable branch.
            self.offers[end] = other;
            self.offer_values[end] = self.problem.values()[other].into();
            end += usize::from(!self.blocked[other]);
            self.blocked[other] = true;
        }
        end
    }

    /// Emits every way to finish the group with one or two more cells. Most of the listing's time goes here, so it does not use
    /// the stack.
    #[inline]
    fn add_last_two(&mut self, meter: &Meter, emit: &mut impl FnMut(&[NodeId], u64)) {
        let problem = self.problem;
        let size = self.choices.len();
        let Choice { next_offer, offers_end, sum } = self.choices[size - 1];
        let Windows { size: sizes, sum: sums } = problem.hull;
        let offers = &self.offers[next_offer..offers_end];
        let values = &self.offer_values[next_offer..offers_end];
        let mut work = NEXT_TO_LAST_WORK * offers.len();
        for (index, (&node, &value)) in offers.iter().zip(values).enumerate() {
            let sum = sum + value;
            let Some(most) = sums.max.checked_sub(sum) else { continue };
            self.group[size - 1] = node;
            if size as u64 >= sizes.min && sum >= sums.min {
                emit(&self.group[..size], sum);
            }
            if sums.is_exact() && self.filter[most as usize % FILTER_BITS / 64] >> (most % 64) & 1 == 0 {
                continue;
            }
            work += LAST_WORK + offers.len() - index;
            // One comparison tests both ends of the window, because a value above `most` wraps round.
            let fits = |value: u64| most.wrapping_sub(value) <= sums.max - sums.min;
            for (&last, &value) in offers[index + 1..].iter().zip(&values[index + 1..]) {
                if fits(value) {
                    self.group[size] = last;
                    emit(&self.group[..=size], sum + value);
                }
            }
            for last in problem.graph.around(node) {
                let value = problem.values()[last].into();
                if fits(value) && !self.blocked[last] {
                    self.group[size] = last;
                    emit(&self.group[..=size], sum + value);
                }
            }
        }
        meter.charge(work as Work);
    }
}

fn running_sums<'a>(values: impl Iterator<Item = &'a u32>, sums: &mut Vec<u64>) {
    sums.clear();
    sums.push(0);
    sums.extend(values.scan(0, |sum, &value| {
        *sum += u64::from(value);
        Some(*sum)
    }));
}
