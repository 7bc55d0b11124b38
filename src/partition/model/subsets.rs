//! Lists the connected groups that have an allowed size and sum, each once (Redelmeier's method).

use super::Problem;
use crate::Adjacency;
use crate::partition::rules::Bounds;
use crate::partition::runtime::{Meter, Work};

/// The largest group that can be listed.
pub const LARGEST: usize = 64;

/// A small filter of the values near a root. More bits would refuse more, and take longer to clear.
const FILTER_BITS: usize = 1 << 12;

/// A rough forecast of a listing.
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    pub groups: f64,
    pub cost: Work,
}

/// Gives `None` if the groups may be too large to list. It goes by the largest size, whose shapes
/// outnumber all others.
pub fn estimate(problem: &Problem) -> Option<Estimate> {
    if problem.hull.size.max > LARGEST as u64 {
        return None;
    }
    let (cells, size) = (problem.total.size as f64, problem.hull.size.max as f64);
    // Polyominoes, or polykings, for each cell, less those that would stick out of the grid.
    let (factor, growth) =
        if problem.adjacency == Adjacency::Four { (0.317, 4.06_f64) } else { (0.25, 6.65) };
    let fit = |side: usize| (1.0 - 0.37 * (size - 1.0) / side as f64).max(0.15);
    let shapes =
        cells * factor * growth.powf(size) / size * fit(problem.layout.width) * fit(problem.layout.height);
    let shapes = shapes.min(1.8_f64.powf(cells));
    // Sums spread about normally, and values about evenly over their range.
    let spread = f64::from(problem.heaviest - problem.lightest) / 3.0 * size.sqrt();
    let sums = (problem.hull.sum.max - problem.hull.sum.min + 1) as f64;
    let groups = shapes * (sums / (2.5 * spread)).min(1.0);
    Some(Estimate { groups, cost: (2.0 * shapes + 100.0 * (groups + cells)) as Work })
}

/// The groups of one root after another. A root is in none of the groups of later roots.
pub struct Shapes<'a> {
    problem: &'a Problem,
    /// By site: a wall, an earlier root, or already offered to the growing group.
    blocked: Vec<bool>,
    offers: Vec<u32>,
    /// The value of each offer, side by side for the innermost loop.
    offer_values: Vec<u64>,
    /// The growing group's sites, in its first places.
    group: [u32; LARGEST],
    /// The least and the most that a number of further cells can add.
    least: Vec<u64>,
    most: Vec<u64>,
    nearby: Vec<u32>,
    filter: [u64; FILTER_BITS / 64],
    /// One for each cell of the growing group, and one for the cell being chosen.
    frames: Vec<Frame>,
}

/// The choice of one cell.
#[derive(Clone, Copy)]
struct Frame {
    next_offer: usize,
    offers_end: usize,
    sum: u64,
}

impl<'a> Shapes<'a> {
    pub async fn new(problem: &'a Problem, meter: &Meter) -> Self {
        let mut blocked = Vec::with_capacity(problem.is_cell.len());
        for chunk in problem.is_cell.chunks(1 << 14) {
            blocked.extend(chunk.iter().map(|&is_cell| !is_cell));
            meter.spend(chunk.len() as Work).await;
        }
        let most_offers = (problem.hull.size.max as usize + 1) * problem.steps.len();
        Self {
            problem,
            blocked,
            offers: vec![0; most_offers],
            offer_values: vec![0; most_offers],
            group: [0; LARGEST],
            least: Vec::new(),
            most: Vec::new(),
            nearby: Vec::new(),
            filter: [0; FILTER_BITS / 64],
            frames: Vec::new(),
        }
    }

    /// Begins the groups that hold `root`. Those of the root before have all been listed.
    pub fn start(&mut self, root: usize, meter: &Meter) {
        self.blocked[root] = true;
        self.survey(root);
        meter.charge(10 * self.nearby.len() as Work);
        self.offers[0] = root as u32;
        self.offer_values[0] = self.problem.values[root].into();
        self.frames.push(Frame { next_offer: 0, offers_end: 1, sum: 0 });
    }

    /// Bounds what the cells within reach of `root` can add.
    fn survey(&mut self, root: usize) {
        let (problem, layout) = (self.problem, self.problem.layout);
        let reach = problem.hull.size.max as usize - 1;
        let (root_y, root_x) = layout.position(root);
        self.nearby.clear();
        for y in root_y.saturating_sub(reach)..layout.height.min(root_y + reach + 1) {
            let across = if problem.steps.len() == 4 { reach - y.abs_diff(root_y) } else { reach };
            let sites = layout.site(y, root_x.saturating_sub(across))
                ..layout.site(y, layout.width.min(root_x + across + 1));
            self.nearby.extend(sites.filter(|&site| !self.blocked[site]).map(|site| problem.values[site]));
        }
        self.nearby.sort_unstable();
        running_sums(self.nearby.iter().take(reach), &mut self.least);
        running_sums(self.nearby.iter().rev().take(reach), &mut self.most);
        self.filter.fill(0);
        for &value in &self.nearby {
            self.filter[value as usize % FILTER_BITS / 64] |= 1 << (value % 64);
        }
    }

    /// Calls `emit` with the sites and sum of further groups of this root, until the slice is over.
    /// Returns whether that was all of them.
    pub fn resume(&mut self, meter: &Meter, mut emit: impl FnMut(&[u32], u64)) -> bool {
        let Bounds { size: sizes, sum: sums } = self.problem.hull;
        let (smallest, largest) = (sizes.min as usize, (sizes.max as usize).min(self.least.len()));
        if largest < smallest {
            self.frames.clear();
        }
        while let Some(&Frame { next_offer, offers_end, sum }) = self.frames.last() {
            let size = self.frames.len();
            if size + 1 == largest {
                self.add_last_two(meter, &mut emit);
            }
            if next_offer == offers_end || size + 1 == largest {
                self.frames.pop();
                let kept = self.frames.last().map_or(offers_end, |frame| frame.offers_end);
                self.offers[kept..offers_end].iter().for_each(|&site| self.blocked[site as usize] = false);
                if meter.is_due() {
                    break;
                }
                continue;
            }
            self.frames[size - 1].next_offer += 1;
            meter.charge(12);
            let sum = sum + self.offer_values[next_offer];
            if sum + self.least[smallest.saturating_sub(size)] > sums.max
                || sum + self.most[largest - size] < sums.min
            {
                continue;
            }
            self.group[size - 1] = self.offers[next_offer];
            if size >= smallest && sum >= sums.min {
                emit(&self.group[..size], sum);
            }
            if size < largest {
                let offers_end = self.offer_around(self.offers[next_offer] as usize, offers_end);
                self.frames.push(Frame { next_offer: next_offer + 1, offers_end, sum });
            }
        }
        self.frames.is_empty()
    }

    #[inline]
    fn offer_around(&mut self, site: usize, mut end: usize) -> usize {
        for other in self.problem.around(site) {
            // Written either way and kept only if new, which spares an unpredictable branch.
            self.offers[end] = other as u32;
            self.offer_values[end] = self.problem.values[other].into();
            end += usize::from(!self.blocked[other]);
            self.blocked[other] = true;
        }
        end
    }

    /// Most shapes differ only in their last two cells, so these are chosen without any bookkeeping.
    #[inline]
    fn add_last_two(&mut self, meter: &Meter, emit: &mut impl FnMut(&[u32], u64)) {
        let (problem, size) = (self.problem, self.frames.len());
        let Frame { next_offer, offers_end, sum } = self.frames[size - 1];
        let Bounds { size: sizes, sum: sums } = problem.hull;
        let offers = &self.offers[next_offer..offers_end];
        let values = &self.offer_values[next_offer..offers_end];
        let mut work = 3 * offers.len();
        for (index, (&site, &value)) in offers.iter().zip(values).enumerate() {
            let sum = sum + value;
            let Some(most) = sums.max.checked_sub(sum) else { continue };
            self.group[size - 1] = site;
            if size as u64 >= sizes.min && sum >= sums.min {
                emit(&self.group[..size], sum);
            }
            if sums.is_exact() && self.filter[most as usize % FILTER_BITS / 64] >> (most % 64) & 1 == 0 {
                continue;
            }
            work += 15 + offers.len() - index;
            let fits = |value: u64| most.wrapping_sub(value) <= sums.max - sums.min;
            for (&last, &value) in offers[index + 1..].iter().zip(&values[index + 1..]) {
                if fits(value) {
                    self.group[size] = last;
                    emit(&self.group[..=size], sum + value);
                }
            }
            for last in problem.around(site as usize) {
                let value = problem.values[last].into();
                if fits(value) && !self.blocked[last] {
                    self.group[size] = last as u32;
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
