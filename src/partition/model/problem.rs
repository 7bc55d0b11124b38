//! The question in the form that the engines work on.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Adjacency;
use crate::partition::graph::Layout;
use crate::partition::rules::{Amount, Bounds, Capacity, Rules, Window};
use crate::partition::runtime::{Meter, Work};

/// Stands for no site, group or class in tables of `u32`.
pub const NONE: u32 = u32::MAX;

/// Groups that are interchangeable. A pinned group is a class of its own.
#[derive(Debug, Clone)]
pub struct Class {
    pub bounds: Bounds,
    /// The groups' numbers, ascending.
    pub groups: Vec<u32>,
    /// The sites that are pinned to the one group.
    pub pins: SmallVec<[u32; 2]>,
}

/// Cells, neighbours and classes of groups. Equal size and sum is one class with exact bounds.
#[derive(Debug, Clone)]
pub struct Problem {
    pub layout: Layout,
    pub adjacency: Adjacency,
    /// What to add to a site to reach each neighbour, wrapping. The four sides come first.
    pub steps: SmallVec<[usize; 8]>,
    /// By site. Holes are walls.
    pub is_cell: Vec<bool>,
    /// By site, with 0 at a wall.
    pub values: Vec<u32>,
    pub lightest: u32,
    pub heaviest: u32,
    /// The greatest common divisor of the differences between values: 0 if all are the same.
    pub value_step: u32,
    pub total: Amount,
    pub k: usize,
    pub classes: Vec<Class>,
    /// The smallest bounds that hold those of every class.
    pub hull: Bounds,
    /// The class that each site is pinned to. Empty if there are no pins.
    pin_at: Vec<u32>,
}

impl Problem {
    /// The rules have passed the check of their totals.
    pub async fn new(rules: &Rules, meter: &Meter) -> Self {
        let layout = Layout::of(&rules.grid, meter).await;
        let total = Amount { size: rules.grid.cell_count() as u64, sum: rules.grid.total() };
        let classes = classes(rules, layout, meter).await;
        let mut problem = Self {
            layout,
            adjacency: rules.adjacency,
            steps: steps(layout.stride(), rules.adjacency),
            is_cell: vec![false; layout.site_count()],
            values: vec![0; layout.site_count()],
            lightest: u32::MAX,
            heaviest: 0,
            value_step: 0,
            total,
            k: rules.k,
            hull: classes[0].bounds,
            classes,
            pin_at: Vec::new(),
        };
        problem.read_values(rules, meter).await;
        problem.mark_pins(meter).await;
        problem.tighten();
        problem
    }

    async fn read_values(&mut self, rules: &Rules, meter: &Meter) {
        let mut first = None;
        for y in 0..self.layout.height {
            for (x, site) in self.layout.row(y).enumerate() {
                let cell = self.layout.cell_at(y, x);
                let Some(value) = rules.grid.at(cell.row * rules.grid.cols() + cell.col) else { continue };
                self.is_cell[site] = true;
                self.values[site] = value;
                self.lightest = self.lightest.min(value);
                self.heaviest = self.heaviest.max(value);
                if self.value_step != 1 {
                    self.value_step = gcd(value.abs_diff(*first.get_or_insert(value)), self.value_step);
                }
            }
            meter.spend(4 * self.layout.width as Work).await;
        }
    }

    async fn mark_pins(&mut self, meter: &Meter) {
        if self.classes.iter().all(|class| class.pins.is_empty()) {
            return;
        }
        self.pin_at = meter.filled(NONE, self.layout.site_count()).await;
        for (index, class) in self.classes.iter().enumerate() {
            for &site in &class.pins {
                self.pin_at[site as usize] = index as u32;
                meter.spend(5).await;
            }
        }
    }

    /// Narrows each class's bounds to what the other groups can leave it.
    fn tighten(&mut self) {
        let (sizes, sums) = self.capacities();
        for Class { bounds, .. } in &mut self.classes {
            bounds.size = bounds.size.intersection(sizes.without(bounds.size).leftover(self.total.size));
            bounds.sum = bounds.sum.intersection(sums.without(bounds.sum).leftover(self.total.sum));
        }
        self.hull = self.classes.iter().fold(self.classes[0].bounds, |hull, class| hull.hull(class.bounds));
    }

    /// Restates the sums in the smallest numbers that give the same partitions. Sums that can't rule
    /// anything out become 0, so no engine needs a special case for them.
    pub async fn simplify(&mut self, meter: &Meter) {
        let (lightest, heaviest) = (u64::from(self.lightest), u64::from(self.heaviest));
        let sums_are_free = self.classes.iter().all(|Class { bounds, .. }| {
            bounds.sum.min <= bounds.size.min * lightest
                && (bounds.size.max * heaviest).min(self.total.sum) <= bounds.sum.max
        });
        if sums_are_free || self.value_step == 0 {
            for Class { bounds, .. } in &mut self.classes {
                if !sums_are_free {
                    bounds.size = bounds.size.intersection(bounds.sum.divided_by(heaviest.max(1)));
                }
                bounds.sum = Window::new(0, 0);
            }
            self.values = vec![0; self.values.len()];
            (self.lightest, self.heaviest, self.value_step, self.total.sum) = (0, 0, 0, 0);
        } else if self.classes.iter().all(|class| class.bounds.size.is_exact()) {
            self.rescale(self.lightest, self.value_step, meter).await;
        } else {
            self.rescale(0, gcd(self.lightest, self.value_step), meter).await;
        }
        if self.is_consistent() {
            self.tighten();
        }
    }

    /// Takes `base` off every value and divides by `unit`. A `base` needs exact sizes.
    async fn rescale(&mut self, base: u32, unit: u32, meter: &Meter) {
        if (base, unit) == (0, 1) {
            return;
        }
        for chunk in self.values.chunks_mut(1 << 12) {
            for value in &mut *chunk {
                *value = value.saturating_sub(base) / unit;
            }
            meter.spend(3 * chunk.len() as Work).await;
        }
        for Class { bounds, .. } in &mut self.classes {
            let floor = bounds.size.min * u64::from(base);
            bounds.sum = match bounds.sum.max.checked_sub(floor) {
                Some(max) => Window::new(bounds.sum.min.saturating_sub(floor), max).divided_by(unit.into()),
                None => Window::new(1, 0),
            };
        }
        self.total.sum = (self.total.sum - self.total.size * u64::from(base)) / u64::from(unit);
        (self.lightest, self.heaviest) = ((self.lightest - base) / unit, (self.heaviest - base) / unit);
        self.value_step /= unit;
    }

    /// Whether the bounds can be met by arithmetic alone. [`simplify`](Self::simplify) can show that
    /// they can't.
    pub fn is_consistent(&self) -> bool {
        let (sizes, sums) = self.capacities();
        let is_empty = |class: &Class| class.bounds.size.is_empty() || class.bounds.sum.is_empty();
        !self.classes.iter().any(is_empty) && sizes.holds(self.total.size) && sums.holds(self.total.sum)
    }

    /// What all groups hold together, in cells and in value.
    pub fn capacities(&self) -> (Capacity, Capacity) {
        let (mut sizes, mut sums) = (Capacity::default(), Capacity::default());
        for class in &self.classes {
            sizes.add(class.bounds.size, class.groups.len());
            sums.add(class.bounds.sum, class.groups.len());
        }
        (sizes, sums)
    }

    /// Whether the frame has no holes.
    pub fn is_full(&self) -> bool {
        self.total.size == (self.layout.height * self.layout.width) as u64
    }

    /// The sites that are cells, ascending.
    pub fn sites(&self) -> impl Iterator<Item = usize> + '_ {
        self.layout.span().filter(|&site| self.is_cell[site])
    }

    /// The sites around a cell, walls included.
    #[inline]
    pub fn around(&self, site: usize) -> impl Iterator<Item = usize> + '_ {
        self.steps.iter().map(move |&step| site.wrapping_add(step))
    }

    #[inline]
    pub fn neighbours(&self, site: usize) -> impl Iterator<Item = usize> + '_ {
        self.around(site).filter(|&other| self.is_cell[other])
    }

    #[inline]
    pub fn amount(&self, site: usize) -> Amount {
        Amount::of_cell(self.values[site])
    }

    /// The class that `site` is pinned to.
    #[inline]
    pub fn pin(&self, site: usize) -> Option<usize> {
        self.pin_at.get(site).filter(|&&class| class != NONE).map(|&class| class as usize)
    }

    #[inline]
    pub fn has_pins(&self) -> bool {
        !self.pin_at.is_empty()
    }

    /// The number of groups without pins.
    pub fn free_groups(&self) -> usize {
        self.k - (self.classes.len() - self.free_classes())
    }

    /// The number of classes without pins. They come first.
    pub fn free_classes(&self) -> usize {
        self.classes.partition_point(|class| class.pins.is_empty())
    }
}

fn steps(stride: usize, adjacency: Adjacency) -> SmallVec<[usize; 8]> {
    let mut steps = SmallVec::from_slice(&[1, stride, 1_usize.wrapping_neg(), stride.wrapping_neg()]);
    if adjacency == Adjacency::Eight {
        steps.extend([stride + 1, stride - 1].into_iter().flat_map(|step| [step, step.wrapping_neg()]));
    }
    steps
}

async fn classes(rules: &Rules, layout: Layout, meter: &Meter) -> Vec<Class> {
    let mut pins: FxHashMap<usize, SmallVec<[u32; 2]>> = FxHashMap::default();
    for &(cell, group) in &rules.pins {
        pins.entry(group).or_default().push(layout.site_of(cell) as u32);
        meter.spend(20).await;
    }
    let (mut free, mut pinned) = (Vec::new(), Vec::new());
    let mut class_of_entries = FxHashMap::default();
    for group in 0..rules.k {
        let (size, sum) = (rules.sizes.of(group), rules.sums.of(group));
        let bounds = Bounds { size: size.window.intersection(Window::POSITIVE), sum: sum.window };
        if let Some(pins) = pins.remove(&group) {
            pinned.push(Class { bounds, groups: vec![group as u32], pins });
        } else {
            let class = *class_of_entries.entry((size.entry, sum.entry)).or_insert(free.len());
            if class == free.len() {
                free.push(Class { bounds, groups: Vec::new(), pins: SmallVec::new() });
            }
            free[class].groups.push(group as u32);
        }
        meter.spend(10).await;
    }
    free.append(&mut pinned);
    free
}

pub fn gcd(mut one: u32, mut other: u32) -> u32 {
    while other != 0 {
        (one, other) = (other, one % other);
    }
    one
}
