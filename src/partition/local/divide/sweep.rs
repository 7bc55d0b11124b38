//! Finds, in linear time, as many ways to cut a part into two connected sides as it has cells.
//!
//! A *sweep* puts the cells in an order along some direction, in which each cell but the first touches an earlier one. It
//! then adds them to a union-find forest from the last to the first, which gives the component tree (Najman and Couprie,
//! 2006). After each cell, the component of that cell is one side of a cut:
//!
//! ```text
//! order     cell added   6     5     4       3       2          1
//! 0 1 2     side         {6}   {5}   {4,6}   {3,5}   {2,4,6}    {1,2,4,6}
//! 3 # 4
//! 5 # 6
//! ```
//!
//! A component is connected, and so is the rest: each cell outside the component has an earlier neighbour that is outside
//! it too, and so a path to cell 0. On a tree these cuts are its edges, and on an open floor they are lines across it.

use std::f32::consts::TAU;
use std::mem::replace;

use super::apportion::{Apportion, Holding, PinSummary};
use crate::partition::graph::{CellGraph, NodeId, embedding};
use crate::partition::local::initial::move_to_front;
use crate::partition::model::Problem;
use crate::partition::rules::Window;
use crate::rows::Rows;
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// Stands in `Sweeper::rank`, in place of an index in the order of the cells, for a node outside the part that is being cut.
const OUTSIDE: u32 = u32::MAX;
/// Stands in `Sweeper::rank` for a cell of the part that has not been put in the order yet.
const WAITING: u32 = u32::MAX - 1;
/// Stands in `Sweeper::rank` for a cell that touched no ordered cell when its turn came. It joins the order as soon as it does.
const OVERDUE: u32 = u32::MAX - 2;

/// The search along an order of the cells ends at a cut whose rating is below this. A lower figure gives more even cuts, for
/// longer searches.
const GOOD_COST: f64 = 0.02;

/// The measured work of one step in ordering the cells, of rating one cut, and of each quantity after the second in a rating.
const ORDERING_WORK: Work = 6;
const RATING_WORK: Work = 20;
const QUANTITY_WORK: Work = 6;

/// The smallest upright rectangle around a part. Positions here are a row and a column.
#[derive(Clone, Copy)]
pub struct BoundingBox {
    middle: (f32, f32),
    height: f32,
    width: f32,
}

/// A line that moves across a part, and so orders its cells by when it reaches them. Waves and noise make each such order give
/// other cuts.
#[derive(Clone, Copy)]
pub struct Front {
    area: BoundingBox,
    /// The direction in which the line moves across the part, as a vector of length about 1.
    along: (f32, f32),
    /// The height of the waves in the line that moves across the part, in cells.
    wave: f32,
    /// How many waves the line makes in each cell of its length.
    frequency: f32,
    /// Shifts the waves along the line, in wavelengths. It is large enough that no cell of the part has a negative phase.
    phase: f32,
    /// The range of the random distance by which the moving line reaches each cell early or late, in cells.
    noise: f32,
}

impl Front {
    /// Draws the moving line for try number `sweep` at cutting a part. The first moves roughly along the part's longer side,
    /// every fourth is straight, and the others grow ever more ragged.
    pub fn draw(area: BoundingBox, sweep: usize, random: &mut Random) -> Self {
        let BoundingBox { height, width, .. } = area;
        let mut quarter = random.below(4);
        if sweep % 4 == 3 {
            return Self::straight(area, quarter, random);
        } else if sweep == 0 {
            let is_tall = height * (1.0 + random.unit()) > width * (1.0 + random.unit());
            quarter = (quarter & 2) + usize::from(is_tall);
        }
        let along = libm::sincosf(TAU / 4.0 * (quarter as f32 + random.unit() - 0.5));
        let noise = 1.0 + height.max(width) * random.unit() * (sweep as f32 / 8.0).min(2.0);
        let across = height * along.1.abs() + width * along.0.abs();
        let wave = 0.5 * across * random.unit();
        let frequency = (0.5 + 1.5 * random.unit()) / across;
        Self { area, along, wave, frequency, phase: 2.0 + random.unit(), noise }
    }

    /// A straight line that moves right, down, left or up, for a `quarter` of 0 to 3. It is tilted by one cell over its length,
    /// so that it reaches the cells of each row or column in order from one end to the other.
    fn straight(area: BoundingBox, quarter: usize, random: &mut Random) -> Self {
        let (y, x) = [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)][quarter];
        let length = if quarter.is_multiple_of(2) { area.height } else { area.width };
        let tilt = [-1.0, 1.0][random.below(2)] / length;
        Self { area, along: (y + tilt * x, x - tilt * y), wave: 0.0, frequency: 0.0, phase: 0.0, noise: 0.0 }
    }

    /// How far the line must move to cross the whole part. Every [`depth`](Self::depth) lies within half of that from 0.
    fn span(self) -> f32 {
        self.area.height * self.along.0.abs() + self.area.width * self.along.1.abs() + self.wave + self.noise
    }

    /// How far past the middle of the part the line has moved when it reaches a position.
    #[inline]
    fn depth(self, (y, x): (f32, f32), random: &mut Random) -> f32 {
        let y = y - self.area.middle.0;
        let x = x - self.area.middle.1;
        let turns = (y * self.along.1 - x * self.along.0) * self.frequency + self.phase;
        // A smoothed zigzag looks like a sine, and is far cheaper.
        let zigzag = (2.0 * (turns - turns as i32 as f32) - 1.0).abs();
        let wave = zigzag * zigzag * (3.0 - 2.0 * zigzag) - 0.5;
        y * self.along.0 + x * self.along.1 + self.wave * wave + self.noise * (random.unit() - 0.5)
    }
}

/// A valid cut that a sweep has found.
#[derive(Clone, Copy)]
pub struct SweptCut {
    /// Of the cells on the side that is cut off, the one that comes first in the sweep's order.
    pub first: NodeId,
    /// The number of unpinned groups that go to the side which is cut off.
    pub unpinned: usize,
}

/// A union-find forest of components, with what each of them holds.
#[derive(Default)]
struct ComponentForest {
    quantities: usize,
    parents: Vec<u32>,
    pins: Vec<PinSummary>,
    /// What component c holds of quantity q is at `c * quantities + q`.
    holdings: Vec<Holding>,
}

impl ComponentForest {
    fn clear(&mut self) {
        self.parents.clear();
        self.pins.clear();
        self.holdings.clear();
    }

    /// Adds an empty component, and gives its number.
    #[inline]
    fn push(&mut self) -> usize {
        let component = self.parents.len();
        self.parents.push(component as u32);
        self.pins.push(PinSummary::default());
        self.holdings.resize((component + 1) * self.quantities, Holding::default());
        component
    }

    /// Follows the parents to the root, and shortens the path on the way.
    #[inline]
    fn root_of(&mut self, mut component: usize) -> usize {
        loop {
            let parent = self.parents[component] as usize;
            if parent == component {
                return component;
            }
            self.parents[component] = self.parents[parent];
            component = parent;
        }
    }

    /// Makes the root `other` a child of `root`.
    #[inline]
    fn merge(&mut self, root: usize, other: usize) {
        self.parents[other] = root as u32;
        let pins = self.pins[other];
        self.pins[root].merge(pins);
        for quantity in 0..self.quantities {
            let holding = self.holdings[other * self.quantities + quantity];
            self.holdings[root * self.quantities + quantity].merge(holding);
        }
    }
}

/// Reusable space for the sweeps of one part after another.
pub struct Sweeper<'a> {
    graph: &'a CellGraph,
    values: &'a [u32],
    /// A made-up position for each node of a graph. A grid has positions of its own, and leaves this empty.
    positions: Vec<(f32, f32)>,
    /// For each cell of the part in turn, how far it lies in the direction of the sweep, as the number of a bucket to sort it
    /// into.
    buckets: Vec<u32>,
    /// The part's cells, sorted into buckets by how far they lie in the direction of the sweep.
    by_depth: Rows<NodeId>,
    order: Vec<NodeId>,
    /// The index of each node in `order`, or else `OUTSIDE`, `WAITING` or `OVERDUE`.
    rank: Vec<u32>,
    /// For each index in `order`, the component of the union-find forest that its cell joined.
    joined: Vec<u32>,
    forest: ComponentForest,
}

impl<'a> Sweeper<'a> {
    pub fn new(problem: &'a Problem, meter: &Meter) -> Result<Self, Stop> {
        let graph = &*problem.graph;
        Ok(Self {
            graph,
            values: problem.values(),
            positions: if graph.is_grid() {
                Vec::new()
            } else {
                embedding::positions(&graph.arcs, NodeId(0), meter)?
            },
            buckets: Vec::new(),
            by_depth: Rows::default(),
            order: Vec::new(),
            rank: meter.filled(OUTSIDE, graph.len())?,
            joined: Vec::new(),
            forest: ComponentForest { quantities: problem.quantity_count(), ..ComponentForest::default() },
        })
    }

    #[inline]
    pub fn position(&self, node: NodeId) -> (f32, f32) {
        self.positions.get(node.index()).copied().unwrap_or_else(|| self.graph.position(node))
    }

    pub fn bounding_box(&self, cells: &[NodeId], meter: &Meter) -> Result<BoundingBox, Stop> {
        let mut first = (f32::MAX, f32::MAX);
        let mut last = (0.0, 0.0);
        // Plain comparisons are quicker than `min` and `max`, which must allow for NaN.
        meter.for_each(cells, cost::SCAN, |&node| {
            let (y, x) = self.position(node);
            first = (if y < first.0 { y } else { first.0 }, if x < first.1 { x } else { first.1 });
            last = (if y > last.0 { y } else { last.0 }, if x > last.1 { x } else { last.1 });
        })?;
        let middle = (f32::midpoint(first.0, last.0), f32::midpoint(first.1, last.1));
        Ok(BoundingBox { middle, height: last.0 - first.0 + 1.0, width: last.1 - first.1 + 1.0 })
    }

    /// Begins a sweep, by sorting the cells by the time at which the moving line `front` reaches them. After the last sweep of
    /// a part, the caller must call [`end_part`](Self::end_part).
    pub fn sort(
        &mut self,
        cells: &[NodeId],
        front: Front,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<(), Stop> {
        // A straight line orders the cells exactly if each position in their bounding box has a bucket. It gets that many
        // unless the box is mostly empty.
        let count = ((front.area.height * front.area.width) as usize + 2).min(3 * cells.len());
        let half_span = front.span() / 2.0;
        let scale = count as f32 / front.span();
        self.buckets.clear();
        meter.for_each(cells, cost::TOUCH, |&node| {
            let bucket = ((front.depth(self.position(node), random) + half_span) * scale) as u32;
            self.buckets.push(bucket.min(count as u32 - 1));
            self.rank[node] = WAITING;
        })?;
        let entries = self.buckets.iter().zip(cells).map(|(&bucket, &node)| (bucket as usize, node));
        self.by_depth.regroup(count, entries, meter)
    }

    /// Puts the sorted cells in an order in which each touches an earlier one. A cell that does not yet is put off until it
    /// does. With an `aim`, a cell that would take the running sum past that window is put off too, until lighter cells have
    /// brought the sum into the window.
    pub fn order(&mut self, mut aim: Option<Window>, meter: &Meter) -> Result<(), Stop> {
        let Self { graph, values, rank, order, by_depth, .. } = self;
        let mut turns = by_depth.items().iter();
        let mut too_heavy = Vec::new();
        let mut sum = 0;
        let mut overdue = 0;
        // A cell that was put off for touching no earlier one is found again among the neighbours of newly ordered cells. That
        // scan has come to neighbour number `passed` of the cell `order[expanded]`.
        let mut expanded = 0;
        let mut passed = 0;
        order.clear();
        loop {
            meter.spend(ORDERING_WORK)?;
            let node = if aim.is_none()
                && let Some(node) = too_heavy.pop()
            {
                node
            } else if overdue > 0 && expanded < order.len() {
                let neighbour = |index| graph.arcs.nth(order[expanded], index);
                let mut rest = passed..graph.around(order[expanded]).len();
                let Some(index) = rest.find(|&index| rank[neighbour(index)] == OVERDUE) else {
                    expanded += 1;
                    passed = 0;
                    continue;
                };
                overdue -= 1;
                passed = index + 1;
                neighbour(index)
            } else if let Some(&node) = turns.next() {
                expanded = order.len();
                passed = 0;
                if !order.is_empty() && !graph.around(node).any(|other| rank[other] < OVERDUE) {
                    rank[node] = OVERDUE;
                    overdue += 1;
                    continue;
                }
                node
            } else if aim.take().is_some() {
                // The running sum never came into the window `aim`, so the cells that were put off as too heavy may now follow.
                continue;
            } else {
                debug_assert_eq!(order.len(), by_depth.items().len(), "a part is connected");
                return Ok(());
            };
            if let Some(window) = aim {
                if sum + u64::from(values[node]) > window.max && !order.is_empty() {
                    rank[node] = WAITING;
                    too_heavy.push(node);
                    continue;
                }
                sum += u64::from(values[node]);
                if sum >= window.min {
                    aim = None;
                }
            }
            rank[node] = order.len() as u32;
            order.push(node);
        }
    }

    /// The best rated valid cut, if one costs less than `most_cost`. Each cell of the order gives one cut, whose side is the
    /// cell with all that it reaches through later cells.
    pub fn best_cut(
        &mut self,
        apportion: &Apportion<'_>,
        mut most_cost: f64,
        meter: &Meter,
    ) -> Result<Option<SweptCut>, Stop> {
        let Self { graph, rank, order, joined, forest, .. } = self;
        meter.grow(joined, 0, order.len())?;
        forest.clear();
        let quantities = forest.quantities;
        let work = RATING_WORK + cost::times(quantities.saturating_sub(2), QUANTITY_WORK);
        let mut best = None;
        for (place, &node) in order.iter().enumerate().skip(1).rev() {
            let ranks = graph.around(node).map(|other| rank[other] as usize);
            let mut own = None;
            for later in ranks.filter(|&other| other > place && other < order.len()) {
                let root = forest.root_of(joined[later] as usize);
                let own = *own.get_or_insert(root);
                if root != own {
                    forest.merge(own, root);
                }
            }
            let own = own.unwrap_or_else(|| forest.push());
            joined[place] = own as u32;
            let pins = &mut forest.pins[own];
            let holdings = &mut forest.holdings[own * quantities..][..quantities];
            apportion.add(pins, holdings, node);
            if let Some(rating) = apportion.rate(*pins, holdings, most_cost) {
                most_cost = rating.cost;
                best = Some(SweptCut { first: node, unpinned: rating.unpinned });
                if rating.cost < GOOD_COST {
                    break;
                }
            }
            meter.spend(work)?;
        }
        Ok(best)
    }

    /// Ends the sweeps of a part. If there is a cut, this puts the cells of its side first, and gives their number.
    pub fn end_part(
        &mut self,
        cells: &mut [NodeId],
        cut: Option<SweptCut>,
        meter: &Meter,
    ) -> Result<usize, Stop> {
        let Self { graph, rank, order: side, .. } = self;
        if let Some(SweptCut { first, .. }) = cut {
            // The side that is cut off is all that `first` reaches through cells later in the order. A flood finds those, and
            // marks them as `OUTSIDE`.
            let later = replace(&mut rank[first], OUTSIDE)..OVERDUE;
            side.clear();
            side.push(first);
            let mut next = 0;
            while let Some(&node) = side.get(next) {
                for other in graph.around(node) {
                    if later.contains(&rank[other]) {
                        rank[other] = OUTSIDE;
                        side.push(other);
                    }
                }
                next += 1;
                meter.spend(2 * cost::TOUCH)?;
            }
        }
        // Both sides keep the part's order, which is kinder to the cache than the order of the flood.
        move_to_front(cells, |node| replace(&mut rank[node], OUTSIDE) == OUTSIDE, meter)
    }
}
