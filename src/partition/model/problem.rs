//! The question in the form that engines work on: a graph, a list of quantities, and classes of groups.
//!
//! A *quantity* gives each node a value, and each class a window that the sum of a group's values must lie in. The size is
//! the quantity in which every cell has the value 1. Code that treats all quantities alike loops over
//! [`Problem::quantities`].
//!
//! The inner loops of the exact searches keep only a [`Pair`] at hand: the size, and the one other quantity that is held most
//! tightly. That one is called the *paired* quantity, and its amounts are called *sums*, even if the user gave it as a layer.

use std::sync::Arc;

use num_integer::gcd;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Candidates, Sets};
use crate::grid::Values;
use crate::partition::graph::{CellGraph, ClassId, GroupId, NodeId, Place};
use crate::partition::rules::{
    Amount, Capacities, Capacity, CheckedRules, Measure, OwnRules, Pair, Quantity, Window, Windows,
};
use crate::runtime::{Meter, Stop, cost};

/// Groups that are interchangeable. A pinned group is a class of its own.
#[derive(Debug, Clone)]
pub struct Class {
    /// The sizes and sums that a group of this class may have.
    pub windows: Windows,
    /// The numbers that users know the groups of this class by, ascending.
    pub numbers: Vec<u32>,
    /// The cells that are pinned to the one group of this class. An unpinned class has none.
    pub pins: SmallVec<[NodeId; 4]>,
}

/// The size, the sum or a layer, with its values by node and its windows by class.
#[derive(Debug, Clone)]
pub struct NodeQuantity {
    /// The value of each node, with 0 at a wall. The size needs no table and leaves this empty, so code that may be given
    /// the size calls [`value`](Self::value).
    pub values: Vec<u32>,
    pub total: u64,
    /// What a group of each class may hold. No window reaches past the total.
    pub windows: Vec<Window>,
    /// The smallest window that holds the windows of all classes.
    pub hull: Window,
}

impl NodeQuantity {
    fn new(values: Vec<u32>, total: u64, windows: impl Iterator<Item = Window>) -> Self {
        let windows: Vec<Window> = windows.map(|window| window.intersection(Window::new(0, total))).collect();
        let hull = windows.iter().copied().reduce(Window::hull).unwrap_or(Window::ZERO);
        Self { values, total, windows, hull }
    }

    /// What a cell holds of this quantity.
    #[inline]
    pub fn value(&self, node: NodeId) -> u32 {
        self.values.get(node.index()).copied().unwrap_or(1)
    }

    pub fn sum_of(&self, nodes: &[NodeId]) -> u64 {
        nodes.iter().map(|&node| u64::from(self.value(node))).sum()
    }
}

/// A checked question in the form that engines work on: a graph, the values of its nodes, and classes of groups with their
/// windows.
#[derive(Debug, Clone)]
pub struct Problem {
    pub graph: Arc<CellGraph>,
    pub k: usize,
    /// The classes without pins come first.
    pub classes: Vec<Class>,
    pub unpinned_classes: usize,
    /// The size, and the other quantity with the tightest rule. They are stored inline, so that inner loops reach their values
    /// quickly.
    paired: Pair<NodeQuantity>,
    /// The quantities beyond the two in `paired` whose rules can rule out a group. These, `together`, `apart` and the user's own
    /// rules are the *side rules*.
    further: Vec<NodeQuantity>,
    /// Which of the user's quantities engines call the sum: the one, other than the size, with the tightest rule. It may be a
    /// layer.
    pub measure: Measure,
    /// The number of cells, and the total of their values in the quantity that `measure` names.
    pub total: Amount,
    /// The smallest windows for size and sum that hold the windows of all classes.
    pub hull: Windows,
    /// No cell has a value below `lightest` or above `heaviest`, in the quantity that `measure` names.
    pub lightest: u32,
    pub heaviest: u32,
    /// The greatest common divisor of the differences between the cells' values, or 0 if all cells have one value.
    pub value_step: u32,
    pub sets: Sets,
    pub own: Option<Arc<OwnRules>>,
    /// All valid groups in the order of their lowest nodes, if the user's own rules let them be listed.
    pub candidates: Option<Arc<Candidates>>,
    sizes_bind: bool,
    /// Undoes the rescaling by `simplify`: a cell whose value is v here has the value `base + unit * v` for the user.
    base: u32,
    unit: u32,
    /// The class that each node is pinned to, or `NONE`. The table is empty if there are no pins.
    pin_at: Vec<ClassId>,
}

/// The size and a quantity with these values, as yet without windows. [`Problem::tighten`] adds those.
fn paired_with(values: Vec<u32>) -> Pair<NodeQuantity> {
    Pair { size: Vec::new(), sum: values }.map(|values| NodeQuantity::new(values, 0, std::iter::empty()))
}

impl Problem {
    /// The problem for the size and the quantity `valued`, without the side rules. The caller has checked that no window of
    /// the rules is empty, and that the windows can add up to the totals.
    pub fn new(
        rules: &CheckedRules,
        valued: &Quantity,
        graph: &Arc<CellGraph>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let classes = classes(rules, valued, graph, meter)?;
        let measure = valued.measure;
        let mut problem = Self {
            graph: Arc::clone(graph),
            measure,
            paired: paired_with(Vec::new()),
            further: Vec::new(),
            sets: Sets::default(),
            own: None,
            candidates: None,
            lightest: u32::MAX,
            heaviest: 0,
            value_step: 0,
            total: Amount { size: rules.cell_count(), sum: valued.total },
            k: rules.k,
            hull: classes[0].windows,
            unpinned_classes: classes.partition_point(|class| class.pins.is_empty()),
            classes,
            sizes_bind: true,
            base: 0,
            unit: 1,
            pin_at: Vec::new(),
        };
        problem.read_values(valued, meter)?;
        problem.mark_pins(meter)?;
        problem.tighten();
        Ok(problem)
    }

    /// The problem of dividing some `cells` among a few groups, which the caller knows to be possible. Also gives the node that
    /// each of the cells has in that problem.
    ///
    /// `ranks[node]` is the index of a node in `cells`. `classes` has the class of each group, ascending, and the groups are
    /// numbered in that order.
    pub fn restricted(
        &self,
        cells: &[NodeId],
        ranks: &[u32],
        classes: &[ClassId],
        meter: &Meter,
    ) -> Result<(Self, Vec<NodeId>), Stop> {
        let (graph, nodes) = self.graph.induced(cells, ranks, meter)?;
        let mut values = meter.filled(0, graph.len())?;
        let mut total = Amount::default();
        let copy = |(&inner, &outer): (&NodeId, &NodeId)| {
            values[inner] = self.paired.sum.values[outer];
            total += self.amount(outer);
        };
        meter.for_each(nodes.iter().zip(cells), cost::SCAN, copy)?;
        let mut numbers = 0..;
        let own = classes.chunk_by(ClassId::eq).map(|same| {
            let Class { windows, pins, .. } = &self.classes[same[0]];
            let pins = pins.iter().map(|&pin| nodes[ranks[pin] as usize]).collect();
            Class { windows: *windows, numbers: numbers.by_ref().take(same.len()).collect(), pins }
        });
        let own: Vec<Class> = own.collect();
        let pairs = cells.iter().copied().zip(nodes.iter().copied());
        let mut further = Vec::new();
        for quantity in &self.further {
            let mut values = meter.filled(0, graph.len())?;
            meter.for_each(pairs.clone(), cost::SCAN, |(outer, inner)| {
                values[inner] = quantity.values[outer];
            })?;
            let windows = classes.chunk_by(ClassId::eq).map(|same| quantity.windows[same[0]]);
            further.push(NodeQuantity::new(values, quantity.sum_of(cells), windows));
        }
        let mut problem = Self {
            paired: paired_with(values),
            further,
            sets: self.sets.restricted(&pairs, graph.len(), meter)?,
            own: self.own.clone(),
            candidates: self
                .candidates
                .as_ref()
                .map(|all| inside(all, cells, ranks, &nodes, meter))
                .transpose()?,
            graph: Arc::new(graph),
            total,
            k: classes.len(),
            unpinned_classes: own.partition_point(|class| class.pins.is_empty()),
            classes: own,
            pin_at: Vec::new(),
            ..*self
        };
        problem.mark_pins(meter)?;
        problem.tighten();
        Ok((problem, nodes))
    }

    /// A stricter problem, in which each window that binds is [narrowed](Window::narrowed) round the group's fair amount. Its
    /// solutions are solutions of this one.
    pub fn narrowed(&self, share: f64, meter: &Meter) -> Result<Self, Stop> {
        meter.spend(cost::times(self.graph.len() + self.k, cost::TOUCH))?;
        let mut problem = self.clone();
        let narrowed = |quantity: &NodeQuantity| {
            let all = quantity.windows.iter().zip(&self.classes);
            let held = all.fold(Capacity::default(), |held, (&window, class)| {
                held + Capacity::of(window, class.numbers.len())
            });
            let through =
                (quantity.total as f64 - held.least as f64) / (held.most - held.least).max(1) as f64;
            let unit = quantity.total as f64 / self.total.size as f64;
            quantity.windows.iter().map(|window| window.narrowed(through, share, unit)).collect::<Vec<_>>()
        };
        for measure in Measure::PAIR.into_iter().filter(|&measure| self.binds(measure)) {
            for (class, window) in problem.classes.iter_mut().zip(narrowed(&self.paired[measure])) {
                class.windows[measure] = window;
            }
        }
        for quantity in &mut problem.further {
            let windows = narrowed(quantity).into_iter();
            *quantity = NodeQuantity::new(std::mem::take(&mut quantity.values), quantity.total, windows);
        }
        problem.tighten();
        Ok(problem)
    }

    /// The quantities whose rules can rule a group out.
    pub fn binding_quantities(&self) -> impl Iterator<Item = &NodeQuantity> {
        self.quantities().skip(usize::from(!self.sizes_bind))
    }

    fn read_values(&mut self, quantity: &Quantity, meter: &Meter) -> Result<(), Stop> {
        if let Some(value) = self.common_value(quantity, meter)? {
            self.lightest = value;
            self.heaviest = value;
            self.paired.sum.values = meter.filled(value, self.graph.len())?;
            return Ok(());
        }
        self.paired.sum.values = vec![0; self.graph.len()];
        self.graph
            .in_reading_order(meter, |place, node| self.paired.sum.values[node] += quantity.at(place))?;
        let mut first = None;
        meter.for_each(self.graph.cells().map(|node| self.paired.sum.values[node]), cost::SCAN, |value| {
            self.lightest = self.lightest.min(value);
            self.heaviest = self.heaviest.max(value);
            if self.value_step != 1 {
                self.value_step = gcd(value.abs_diff(*first.get_or_insert(value)), self.value_step);
            }
        })
    }

    /// The value that all nodes have in `quantity`, if they all have the same and each is one place. That is usual on a graph,
    /// where it spares copying the values into the nodes' order.
    fn common_value(&self, quantity: &Quantity, meter: &Meter) -> Result<Option<u32>, Stop> {
        const VALUES_AT_ONCE: usize = 1 << 12;
        let numbers = quantity.values.as_ref().map_or(&[][..], Values::numbers);
        if self.graph.lattice().is_some() || numbers.len() != self.graph.len() {
            return Ok(None);
        }
        for chunk in numbers.chunks(VALUES_AT_ONCE) {
            if chunk.iter().any(|&value| value != numbers[0]) {
                return Ok(None);
            }
            meter.spend(cost::times(chunk.len(), 1))?;
        }
        Ok(Some(numbers[0]))
    }

    pub fn add_side_rules(&mut self, rules: &CheckedRules, meter: &Meter) -> Result<(), Stop> {
        self.sets = Sets::new(rules, &self.graph, meter)?;
        for quantity in
            rules.valued().iter().filter(|quantity| quantity.measure != self.measure && quantity.can_bind())
        {
            let windows = self.classes.iter().map(|class| quantity.of(class.numbers[0] as usize).window);
            let mut values = meter.filled(0, self.graph.len())?;
            self.graph.in_reading_order(meter, |place, node| values[node] += quantity.at(place))?;
            self.further.push(NodeQuantity::new(values, quantity.total, windows));
        }
        Ok(())
    }

    /// The value of each node in the quantity that engines call the sum, with 0 at a wall.
    #[inline]
    pub fn values(&self) -> &[u32] {
        &self.paired.sum.values
    }

    /// The quantities that must be balanced besides the size and the sum, the two that a [`Pair`] holds.
    #[inline]
    pub fn further(&self) -> &[NodeQuantity] {
        &self.further
    }

    /// The quantities to balance: the size, then the sum if its rule can rule anything out, and then any others.
    #[inline]
    pub fn quantities(&self) -> impl Iterator<Item = &NodeQuantity> + Clone {
        let paired = if self.binds(Measure::Sum) { 2 } else { 1 };
        [&self.paired.size, &self.paired.sum].into_iter().take(paired).chain(&self.further)
    }

    /// The number of [`quantities`](Self::quantities).
    pub fn quantity_count(&self) -> usize {
        1 + usize::from(self.binds(Measure::Sum)) + self.further.len()
    }

    /// What a cell holds of each quantity.
    #[inline]
    pub fn loads(&self, node: NodeId) -> impl Iterator<Item = u32> {
        self.quantities().map(move |quantity| quantity.value(node))
    }

    /// The values by node of each quantity but the size.
    pub fn value_tables(&self) -> impl Iterator<Item = &[u32]> {
        self.quantities().skip(1).map(|quantity| &quantity.values[..])
    }

    /// What the whole map holds of each quantity.
    pub fn totals(&self) -> impl Iterator<Item = u64> {
        self.quantities().map(|quantity| quantity.total)
    }

    /// What a group of this class may hold of each quantity.
    pub fn windows(&self, class: ClassId) -> impl Iterator<Item = Window> {
        self.quantities().map(move |quantity| quantity.windows[class])
    }

    fn mark_pins(&mut self, meter: &Meter) -> Result<(), Stop> {
        if self.unpinned_classes < self.classes.len() {
            self.pin_at = meter.filled(ClassId::NONE, self.graph.len())?;
        }
        for class in self.pinned_classes() {
            meter.for_each(&self.classes[class].pins, cost::TOUCH, |&node| self.pin_at[node] = class)?;
        }
        Ok(())
    }

    /// Narrows each class's windows to the amounts for which the other groups can still hold the rest of the total. Then updates
    /// the copies in `paired` and `hull`.
    fn tighten(&mut self) {
        let all = self.capacities();
        for Class { windows, .. } in &mut self.classes {
            *windows = windows.zip((all - windows.times(1)).leftover(self.total), Window::intersection);
        }
        for measure in Measure::PAIR {
            let values = std::mem::take(&mut self.paired[measure].values);
            let windows = self.classes.iter().map(|class| class.windows[measure]);
            self.paired[measure] = NodeQuantity::new(values, self.total[measure], windows);
            self.hull[measure] = self.paired[measure].hull;
        }
        let any_size = Window::new(1, self.total.size + 1 - self.k as u64);
        self.sizes_bind = self.classes.iter().any(|class| class.windows.size != any_size);
    }

    /// Restates the sums in the smallest numbers that give the same partitions. Sums that can't rule
    /// anything out become 0, so no engine needs a special case for them. The caller has run the arithmetic bounds,
    /// so no window becomes empty.
    pub fn simplify(&mut self, meter: &Meter) -> Result<(), Stop> {
        let lightest = u64::from(self.lightest);
        let heaviest = u64::from(self.heaviest);
        let sums_are_free = self.classes.iter().all(|Class { windows, .. }| {
            windows.sum.min <= windows.size.min * lightest
                && (windows.size.max * heaviest).min(self.total.sum) <= windows.sum.max
        });
        if sums_are_free || self.value_step == 0 {
            for Class { windows, .. } in &mut self.classes {
                if !sums_are_free {
                    windows.size = windows.size.intersection(windows.sum.divided_by(heaviest.max(1)));
                }
                windows.sum = Window::ZERO;
            }
            self.paired.sum.values = vec![0; self.graph.len()];
            self.lightest = 0;
            self.heaviest = 0;
            self.value_step = 0;
            self.total.sum = 0;
        } else if self.classes.iter().all(|class| class.windows.size.is_exact()) {
            self.rescale(self.lightest, self.value_step, meter)?;
        } else {
            self.rescale(0, gcd(self.lightest, self.value_step), meter)?;
        }
        self.tighten();
        Ok(())
    }

    /// Takes `base` off every value and divides by `unit`. A `base` above 0 needs exact sizes.
    fn rescale(&mut self, base: u32, unit: u32, meter: &Meter) -> Result<(), Stop> {
        if (base, unit) == (0, 1) {
            return Ok(());
        }
        meter.for_each(&mut self.paired.sum.values, cost::SCAN, |value| {
            *value = value.saturating_sub(base) / unit;
        })?;
        for Class { windows, .. } in &mut self.classes {
            let floor = windows.size.min * u64::from(base);
            windows.sum = Window::new(windows.sum.min.saturating_sub(floor), windows.sum.max - floor)
                .divided_by(unit.into());
        }
        self.total.sum = (self.total.sum - self.total.size * u64::from(base)) / u64::from(unit);
        self.lightest = (self.lightest - base) / unit;
        self.heaviest = (self.heaviest - base) / unit;
        self.value_step /= unit;
        self.base = base;
        self.unit = unit;
        Ok(())
    }

    /// What all groups hold together.
    pub fn capacities(&self) -> Capacities {
        self.classes
            .iter()
            .fold(Capacities::default(), |all, class| all + class.windows.times(class.numbers.len()))
    }

    #[inline]
    pub fn amount(&self, node: NodeId) -> Amount {
        Amount { size: 1, sum: self.paired.sum.values[node].into() }
    }

    #[inline]
    pub fn amount_of(&self, nodes: impl IntoIterator<Item = NodeId>) -> Amount {
        nodes.into_iter().fold(Amount::default(), |amount, node| amount + self.amount(node))
    }

    /// The total weight of the edges between cells of different groups.
    pub fn border_cost(&self, group_of: &[GroupId], meter: &Meter) -> Result<u64, Stop> {
        let graph = &self.graph;
        let mut twice = 0;
        let count = |node: NodeId| {
            let is_foreign = |other: NodeId| graph.is_cell(other) & (group_of[other] != group_of[node]);
            twice += graph
                .arcs
                .edges(node)
                .map(|(other, weight)| u64::from(is_foreign(other)) * weight as u64)
                .sum::<u64>();
        };
        meter.for_each(graph.cells(), cost::TOUCH, count)?;
        Ok(twice / 2)
    }

    /// The class that `node` is pinned to.
    #[inline]
    pub fn pin(&self, node: NodeId) -> Option<ClassId> {
        self.pin_at.get(node.index()).copied().filter(|&class| class != ClassId::NONE)
    }

    #[inline]
    pub fn has_pins(&self) -> bool {
        !self.pin_at.is_empty()
    }

    /// Whether there are further quantities, cells that must be together or apart, or rules of the user's own.
    #[inline]
    pub fn has_side_rules(&self) -> bool {
        !self.further.is_empty() || !self.sets.members.is_empty() || self.own.is_some()
    }

    /// Whether this is the amount of a whole number of groups. The problem must have [exact shares](Self::has_only_exact_shares).
    pub fn fills_whole_groups(&self, amount: Amount) -> bool {
        let Windows { size, sum } = self.hull;
        amount.size.is_multiple_of(size.max) && amount.sum == amount.size / size.max * sum.max
    }

    /// Whether all groups must have the same exact size and the same exact sum, and there are no side rules.
    pub fn has_only_exact_shares(&self) -> bool {
        self.hull.size.is_exact()
            && self.hull.sum.is_exact()
            && self.binds(Measure::Sum)
            && !self.has_side_rules()
    }

    pub fn pinned_classes(&self) -> impl Iterator<Item = ClassId> + Clone + use<> {
        ClassId::range(self.unpinned_classes..self.classes.len())
    }

    /// The class of each group, by the group's number.
    pub fn class_of_numbers(&self, meter: &Meter) -> Result<Vec<ClassId>, Stop> {
        let mut class_of = meter.filled(ClassId::NONE, self.k)?;
        for (id, class) in ClassId::range(0..self.classes.len()).zip(&self.classes) {
            meter.for_each(&class.numbers, cost::SCAN, |&number| class_of[number as usize] = id)?;
        }
        Ok(class_of)
    }

    /// The number of groups without pins.
    pub fn unpinned_groups(&self) -> usize {
        self.k - (self.classes.len() - self.unpinned_classes)
    }

    /// Whether the rule for a quantity rules out any connected groups, once the sums are simplified.
    #[inline]
    pub fn binds(&self, measure: Measure) -> bool {
        if measure == Measure::Size { self.sizes_bind } else { self.total[measure] > 0 }
    }

    /// Turns the `sum` of this many `cells` back into the user's own units.
    pub fn unscaled(&self, sum: u64, cells: u64) -> u64 {
        u64::from(self.base) * cells + u64::from(self.unit) * sum
    }

    /// Whether all groups have one size, and all unpinned groups are interchangeable. Then any valid groups
    /// that cover each cell once have the right number of each class.
    pub fn has_uniform_groups(&self) -> bool {
        self.hull.size.is_exact() && self.unpinned_classes <= 1
    }

    /// The classes for which these connected cells, which hold `amount`, are a valid group by every rule: windows, pins and side
    /// rules.
    #[inline]
    pub fn classes_of(
        &self,
        group: &[NodeId],
        amount: Amount,
        meter: &Meter,
    ) -> impl Iterator<Item = ClassId> {
        let mut classes = 0..self.unpinned_classes;
        if self.has_pins() {
            let mut pins = group.iter().filter_map(|&node| self.pin(node));
            if let Some(class) = pins.next() {
                let count = pins.try_fold(1, |count, other| (other == class).then_some(count + 1));
                let has_all = count == Some(self.classes[class].pins.len());
                classes = class.index()..class.index() + usize::from(has_all);
            }
        }
        ClassId::range(classes).filter(move |&class| {
            self.classes[class].windows.contains(amount)
                && (!self.has_side_rules() || self.meets_side_rules(group, class, meter))
        })
    }

    #[cold]
    fn meets_side_rules(&self, group: &[NodeId], class: ClassId, meter: &Meter) -> bool {
        self.sets.allow(group)
            && self.further.iter().all(|quantity| quantity.windows[class].contains(quantity.sum_of(group)))
            && self.admits(group, meter)
    }

    /// Whether a group that meets the other rules meets the user's own.
    pub fn admits(&self, group: &[NodeId], meter: &Meter) -> bool {
        self.own.as_ref().is_none_or(|own| own.admit(&self.places_of(group), meter))
    }

    /// Whether every group meets the user's own rules. `labels` has the group of each node.
    pub fn admits_all(&self, labels: &[GroupId], meter: &Meter) -> Result<bool, Stop> {
        if self.own.is_none() {
            return Ok(true);
        }
        let mut groups: Vec<Vec<NodeId>> = meter.filled(Vec::new(), self.k)?;
        meter.for_each(self.graph.cells(), cost::VISIT, |node| groups[labels[node]].push(node))?;
        for group in groups {
            meter.spend(cost::ALLOCATION + cost::HASH)?;
            if !self.admits(&group, meter) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The places of these nodes, ascending.
    pub fn places_of(&self, group: &[NodeId]) -> SmallVec<[Place; 32]> {
        let mut places: SmallVec<[Place; 32]> = group.iter().map(|&node| self.graph.place(node)).collect();
        places.sort_unstable();
        places
    }
}

/// Sorts the groups into classes. Unpinned groups share a class if their entries are the same in every list of the rules.
fn classes(
    rules: &CheckedRules,
    valued: &Quantity,
    graph: &CellGraph,
    meter: &Meter,
) -> Result<Vec<Class>, Stop> {
    let mut pins = meter.filled(SmallVec::new(), if rules.pins.is_empty() { 0 } else { rules.k })?;
    meter.for_each(&rules.pins, cost::VISIT, |&(cell, group)| pins[group].push(graph.node_of(cell)))?;
    let mut free = Vec::new();
    let mut pinned = Vec::new();
    let mut class_of_entries = FxHashMap::default();
    let is_listed = |quantity: &&Quantity| !quantity.is_shared();
    for group in 0..rules.k {
        let size = rules.quantity(Measure::Size).of(group).window.intersection(Window::POSITIVE);
        let windows = Windows { size, sum: valued.of(group).window };
        if let Some(pins) = pins.get_mut(group).filter(|pins| !pins.is_empty()) {
            pinned.push(Class { windows, numbers: vec![group as u32], pins: std::mem::take(pins) });
        } else {
            let quotas = rules.quantities.iter().filter(is_listed).map(|quantity| quantity.of(group));
            let entries: Vec<_> = quotas.map(|quota| (quota.entry, quota.window)).collect();
            let class =
                if entries.is_empty() { 0 } else { *class_of_entries.entry(entries).or_insert(free.len()) };
            if class == free.len() {
                free.push(Class { windows, numbers: Vec::new(), pins: SmallVec::new() });
            }
            free[class].numbers.push(group as u32);
        }
        meter.spend(2 * cost::TOUCH)?;
    }
    free.append(&mut pinned);
    Ok(free)
}

/// The candidates that lie within some `cells`, renumbered for a graph in which `cells[i]` is `nodes[i]`.
fn inside(
    all: &Candidates,
    cells: &[NodeId],
    ranks: &[u32],
    nodes: &[NodeId],
    meter: &Meter,
) -> Result<Arc<Candidates>, Stop> {
    let mut kept = Candidates::default();
    let mut group = Vec::new();
    let inner = |&node: &NodeId| {
        (cells.get(ranks[node] as usize) == Some(&node)).then(|| nodes[ranks[node] as usize])
    };
    for &root in cells {
        for outer in
            (all.first_from(root)..all.first_from(NodeId(root.0 + 1))).map(|candidate| all.get(candidate))
        {
            group.clear();
            group.extend(outer.iter().map_while(inner));
            if group.len() == outer.len() {
                group.sort_unstable();
                kept.push(&group);
            }
            meter.spend(cost::VISIT + cost::times(group.len(), cost::TOUCH + cost::SCAN))?;
        }
    }
    Ok(Arc::new(kept.by_roots(meter)?))
}
