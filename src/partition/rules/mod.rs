//! What a user asks for, and its translation into windows of whole numbers.
//!
//! A [`Question`] holds the rules as they were given. [`CheckedRules::new`] rejects those that make no sense, names every
//! place by its index, and turns each [`Balance`] into a [`Window`] for each group.

mod balance;
mod own;
mod window;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::Error;
use crate::grid::Values;
use crate::partition::graph::{AnyMap, GivenPlace, Neighbourhood, Place, Site, Topology};
use crate::runtime::{Meter, cost};
pub use balance::Balance;
use balance::Quota;
use own::{GivenGroups, GroupTest};
pub use own::{GroupList, OwnRules};
pub use window::{Amount, Capacities, Capacity, Measure, Pair, Window, Windows};

/// What [`Search::minimize`](crate::Search::minimize) makes as small as it can.
///
/// A group's *deviation* is how far its amount lies outside the floor and the ceiling of its target, so 0 means as
/// even as whole numbers allow. While a deviation is minimized, an exact rule for that amount (`equal`, shares or a
/// list, rounded or not) only gives the targets. A tolerance or a range stays a hard limit. `any` and ranges aim at
/// total / k. Every other rule holds as ever.
///
/// The value and the bound of a deviation, or of the imbalance, concern the worst group. Once that can't improve, the search goes
/// on to even out the others, worst first.
///
/// ```
/// use equipart::{Grid, Objective, Search};
///
/// let best = Search::new(&Grid::filled(5, 5, 1)?, 5).minimize(Objective::Border)?;
/// assert_eq!((best.value(), best.is_optimal()), (Some(16), true));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Objective {
    /// The largest deviation of a group's size.
    SizeDeviation,
    /// The largest deviation of a group's sum.
    SumDeviation,
    /// What the pairs of neighbours in different groups cost: [`Partition::border_cost`](crate::Partition::border_cost).
    Border,
    /// The cells whose group differs from the one that they have in the [start](crate::Search::start_from). A cell
    /// that is a hole there does not count.
    Moves,
    /// The worst deviation in any quantity that has an exact rule, in millionths of its target: the greatest
    /// ⌈10⁶ × deviation / max(1, ⌈target⌉)⌉. Every exact rule then only gives targets, so use it to make several
    /// quantities fair at once.
    Imbalance,
    /// The sum of the [`costs`](crate::Search::costs) of all places in their groups.
    Cost,
    /// [`Moves`](Self::Moves) plus [`Border`](Self::Border), for a plan that stays close to the start and has tidy groups. Edge
    /// weights or [`border_costs`](crate::Search::border_costs) set the rate: a cut edge of weight 3 counts as three moves.
    MovesAndBorder,
}

/// The rules as the user gave them.
#[derive(Debug, Clone)]
pub struct Question {
    pub map: AnyMap,
    pub k: usize,
    topology: Topology,
    /// The neighbourhood of `map` under `topology`. It is built when first needed and shared with clones of the search, so
    /// that the user is asked for each border's cost only once.
    neighbourhood: Arc<OnceLock<Arc<Neighbourhood>>>,
    /// The rules for sizes and sums are `None` until they are set, so that a reason can point out a forgotten default.
    pub sizes: Option<Balance>,
    pub sums: Option<Balance>,
    /// The values and the rule of each layer. Values that don't fit the map are an error when the search runs.
    pub layers: Vec<(Result<Values, Error>, Balance)>,
    pub pins: Vec<(GivenPlace, usize)>,
    pub together: Vec<Vec<GivenPlace>>,
    pub apart: Vec<Vec<GivenPlace>>,
    pub tests: Vec<GroupTest>,
    pub lists: Vec<GivenGroups>,
}

impl Question {
    pub fn new(map: AnyMap, k: usize) -> Self {
        Self {
            map,
            k,
            topology: Topology::default(),
            neighbourhood: Arc::default(),
            sizes: None,
            sums: None,
            layers: Vec::new(),
            pins: Vec::new(),
            together: Vec::new(),
            apart: Vec::new(),
            tests: Vec::new(),
            lists: Vec::new(),
        }
    }

    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// Lets the topology be changed, and so forgets the neighbourhood that was built from it.
    pub fn topology_mut(&mut self) -> &mut Topology {
        self.neighbourhood = Arc::default();
        &mut self.topology
    }

    pub fn neighbourhood(&self) -> &Arc<Neighbourhood> {
        self.neighbourhood.get_or_init(|| Arc::new(Neighbourhood::unmetered(&self.map, &self.topology)))
    }

    fn quantities(&self, meter: &Meter) -> Result<Vec<Quantity>, Error> {
        let mut quantities = Vec::with_capacity(2 + self.layers.len());
        for (measure, rule) in [(Measure::Size, &self.sizes), (Measure::Sum, &self.sums)] {
            quantities.push(Quantity::new(measure, self.map.values(), rule.as_ref(), self.k, meter)?);
        }
        for (layer, (values, rule)) in self.layers.iter().enumerate() {
            let values = values.as_ref().map_err(Error::clone)?;
            quantities.push(Quantity::new(Measure::Layer(layer), values, Some(rule), self.k, meter)?);
        }
        Ok(quantities)
    }

    /// The pins by place, without repeats.
    fn checked_pins(&self, meter: &Meter) -> Result<Vec<(Place, usize)>, Error> {
        let k = self.k;
        let mut pins = Vec::with_capacity(self.pins.len());
        let mut group_of_place = FxHashMap::default();
        group_of_place.reserve(self.pins.len());
        for &(given, group) in &self.pins {
            let place = self.map.checked_place(given, "pin")?;
            if group >= k {
                return Err(match self.map.site(place) {
                    Site::Cell(cell) => Error::PinToMissingGroup { cell, group, k },
                    Site::Node(node) => Error::NodePinToMissingGroup { node, group, k },
                });
            }
            match group_of_place.insert(place, group) {
                None => pins.push((place, group)),
                Some(earlier) if earlier == group => {}
                Some(_) => return Err(self.conflict(given, self.map.site(place))),
            }
            meter.spend(cost::HASH)?;
        }
        Ok(pins)
    }

    /// The error for a place that is pinned to several groups. It names the two lowest.
    fn conflict(&self, place: GivenPlace, site: Site) -> Error {
        let all = self.pins.iter().filter(|pin| pin.0 == place).map(|pin| pin.1);
        let lowest = all.clone().min().unwrap_or(0);
        let groups = [lowest, all.filter(|&group| group > lowest).min().unwrap_or(0)];
        match site {
            Site::Cell(cell) => Error::ConflictingPins { cell, groups },
            Site::Node(node) => Error::ConflictingNodePins { node, groups },
        }
    }

    /// Converts the user's `together` or `apart` sets to places, and drops repeats within each. A set of fewer than two is left
    /// out.
    fn checked_sets(
        &self,
        sets: &[Vec<GivenPlace>],
        rule: &'static str,
        meter: &Meter,
    ) -> Result<Vec<Arc<[Place]>>, Error> {
        let mut checked = Vec::new();
        let mut last_set_of_place = FxHashMap::default();
        for (set, number) in sets.iter().zip(0_u32..) {
            let mut places = Vec::new();
            for &given in set {
                let place = self.map.checked_place(given, rule)?;
                if last_set_of_place.insert(place, number) != Some(number) {
                    places.push(place);
                }
                meter.spend(cost::HASH + cost::VISIT)?;
            }
            if places.len() > 1 {
                checked.push(places.into());
            }
        }
        Ok(checked)
    }
}

/// A question that makes sense, on a map of either kind. The engines and the verifier both start from here.
#[derive(Debug, Clone)]
pub struct CheckedRules {
    pub k: usize,
    /// The map, and which of its places are neighbours.
    pub neighbourhood: Arc<Neighbourhood>,
    /// The size, the sum, and then the layers.
    pub quantities: Vec<Quantity>,
    /// The pinned places with their groups, without repeats.
    pub pins: Vec<(Place, usize)>,
    /// The sets that must share a group. Each has two places or more, without repeats.
    pub together: Vec<Arc<[Place]>>,
    /// The sets in which no two places may share a group. Each has two places or more, without repeats.
    pub apart: Vec<Arc<[Place]>>,
    pub own: Option<Arc<OwnRules>>,
}

impl CheckedRules {
    /// Checks the user's rules, and turns them into windows. Time and work limits are first looked at after a slice of work, so
    /// on a small map an invalid rule is reported even if a limit is 0.
    pub fn new(question: &Question, meter: &Meter) -> Result<Self, Error> {
        let Question { ref map, k, ref topology, .. } = *question;
        if k == 0 {
            return Err(Error::NoGroups);
        }
        let quantities = question.quantities(meter)?;
        topology.check(map, meter)?;
        let pins = question.checked_pins(meter)?;
        let together = question.checked_sets(&question.together, "`together` rule", meter)?;
        let apart = question.checked_sets(&question.apart, "`apart` rule", meter)?;
        let own = OwnRules::new(map, &question.tests, &question.lists, meter)?;
        if question.neighbourhood.get().is_none() {
            // Only a search's first call builds the neighbourhood. Counting that work would make later calls differ from it.
            let built = meter.uncounted(|| Neighbourhood::new(map, topology, meter))?;
            question.neighbourhood.get_or_init(|| Arc::new(built));
        }
        let neighbourhood = Arc::clone(question.neighbourhood());
        Ok(Self { k, neighbourhood, quantities, pins, together, apart, own })
    }

    /// A copy of the rules in which each group must hold at least half an even share of each quantity that has only an upper
    /// limit, or of the size if no rule binds. Gives `None` if that changes nothing.
    pub fn with_floors(&self) -> Option<Self> {
        let is_free = |quantity: &Quantity| quantity.has_no_floor() && !quantity.has_a_cap();
        let is_all_free = self.quantities.iter().all(is_free);
        let needs_floor = |quantity: &Quantity| {
            let is_wanted =
                if is_all_free { quantity.measure == Measure::Size } else { quantity.has_a_cap() };
            // Every group has a cell anyway, and a total below k can't give each group something.
            let k = self.k as u64;
            let is_of_use = if quantity.measure == Measure::Size {
                quantity.total.div_ceil(2) > k
            } else {
                quantity.total >= k
            };
            is_wanted && is_of_use && quantity.has_no_floor()
        };
        if !self.quantities.iter().any(needs_floor) {
            return None;
        }
        let mut rules = self.clone();
        for quantity in rules.quantities.iter_mut().filter(|quantity| needs_floor(quantity)) {
            let half_share = quantity.total.div_ceil(2 * self.k as u64);
            for Quota { window, .. } in &mut quantity.quotas {
                // A group whose cap is below an even share gets half of its cap.
                window.min = half_share.min(window.max.div_ceil(2));
            }
        }
        Some(rules)
    }

    /// A place as a message names it.
    pub fn site(&self, place: Place) -> Site {
        self.neighbourhood.map.site(place)
    }

    /// Whether the user's map is a graph, whose places are called nodes.
    pub fn is_on_graph(&self) -> bool {
        matches!(self.neighbourhood.map, AnyMap::Graph(_))
    }

    /// The length of a table with an entry for each place, holes included.
    pub fn place_count(&self) -> usize {
        self.neighbourhood.map.values().len()
    }

    /// The size of all groups together.
    pub fn cell_count(&self) -> u64 {
        self.quantities[0].total
    }

    pub fn quantity(&self, measure: Measure) -> &Quantity {
        &self.quantities[index_of(measure)]
    }

    pub fn quantity_mut(&mut self, measure: Measure) -> &mut Quantity {
        &mut self.quantities[index_of(measure)]
    }

    /// The quantities other than the size: the sum, and the layers.
    pub fn valued(&self) -> &[Quantity] {
        &self.quantities[1..]
    }

    /// The quantity, other than the size, whose rule leaves the groups the least room.
    pub fn tightest(&self) -> &Quantity {
        let slack = |quantity: &Quantity| quantity.slack(self.k);
        let tightest = self.valued().iter().min_by(|one, other| slack(one).total_cmp(&slack(other)));
        tightest.expect("the sum is always there")
    }
}

/// Where a quantity stands in [`CheckedRules::quantities`].
fn index_of(measure: Measure) -> usize {
    match measure {
        Measure::Size => 0,
        Measure::Sum => 1,
        Measure::Layer(layer) => 2 + layer,
    }
}

/// The size, the sum or a layer, with what its rule asks of every group.
#[derive(Debug, Clone)]
pub struct Quantity {
    pub measure: Measure,
    /// The value of each place. The size has `None`, since every cell counts 1.
    pub values: Option<Values>,
    pub total: u64,
    /// What the rule asks of each group: one entry for each group, or a single entry that all groups share.
    quotas: SmallVec<[Quota; 1]>,
    /// Whether the user never set the rule.
    pub is_default: bool,
    /// Whether the rule is `equal`, with no tolerance.
    pub is_equal: bool,
    /// Whether the rule has targets, and no tolerance beyond rounding.
    pub is_exact: bool,
}

impl Quantity {
    fn new(
        measure: Measure,
        values: &Values,
        rule: Option<&Balance>,
        k: usize,
        meter: &Meter,
    ) -> Result<Self, Error> {
        let equal = &Balance::equal();
        let is_default = rule.is_none();
        let rule = rule.unwrap_or(equal);
        let (values, total) = match measure {
            Measure::Size => (None, values.count() as u64),
            _ => (Some(values.clone()), values.total()),
        };
        let quotas = rule.quotas(measure, total, k, meter)?;
        Ok(Self {
            measure,
            values,
            total,
            quotas,
            is_default,
            is_equal: rule == equal,
            is_exact: rule.is_exact(),
        })
    }

    /// A size quantity for a graph of `total` nodes, whose rule allows groups of any size.
    pub fn any_size(total: u64) -> Self {
        let any = Window::new(0, u64::MAX);
        Self {
            measure: Measure::Size,
            values: None,
            total,
            quotas: smallvec![Quota { window: any, target: any, entry: 0 }],
            is_default: false,
            is_equal: false,
            is_exact: false,
        }
    }

    /// This quantity counted in multiples of `unit`, or `None` if some group's window holds no positive multiple of it.
    pub fn in_units_of(&self, unit: u64) -> Option<Self> {
        let mut divided = Self { total: self.total / unit, ..self.clone() };
        for Quota { window, .. } in &mut divided.quotas {
            *window = window.intersection(Window::POSITIVE).divided_by(unit);
            if window.is_empty() {
                return None;
            }
        }
        Some(divided)
    }

    /// The value of a place that is not a hole.
    #[inline]
    pub fn at(&self, place: Place) -> u32 {
        self.values.as_ref().map_or(1, |values| values.numbers()[place])
    }

    /// Changes the windows for minimizing a deviation. `near(group, target)` gives the amounts that a group may have. They
    /// replace the window of an exact rule, and narrow any other.
    ///
    /// `groups` is k if the groups get different windows. With 1, groups that shared a quota go on sharing it.
    pub fn aim_at(&mut self, groups: usize, near: &dyn Fn(usize, Window) -> Window) {
        self.quotas.resize(self.quotas.len().max(groups), self.quotas[0]);
        for (group, Quota { window, target, .. }) in self.quotas.iter_mut().enumerate() {
            let allowed = near(group, *target);
            *window = if self.is_exact { allowed } else { allowed.intersection(*window) };
        }
        self.is_default = false;
        self.is_equal = false;
        self.is_exact = false;
    }

    /// Whether the rule forbids some group some amount between 0 and the total.
    pub fn can_bind(&self) -> bool {
        self.quotas.iter().any(|quota| quota.window.min > 0 || quota.window.max < self.total)
    }

    fn has_no_floor(&self) -> bool {
        // Every group has a cell anyway.
        let least = u64::from(self.measure == Measure::Size);
        self.quotas.iter().all(|quota| quota.window.min <= least)
    }

    fn has_a_cap(&self) -> bool {
        self.quotas.iter().any(|quota| quota.window.max < self.total)
    }

    /// How far the total lies from the least or the most that `k` groups may hold together, whichever is nearer, as a share of
    /// the total. An exact rule has 0.
    pub fn slack(&self, k: usize) -> f64 {
        if !self.can_bind() {
            return f64::MAX;
        }
        let share_at = |end: fn(Window) -> u64| {
            let all: f64 = self.quotas.iter().map(|quota| end(quota.window).min(self.total) as f64).sum();
            all * (k / self.quotas.len()) as f64 / self.total.max(1) as f64
        };
        (1.0 - share_at(|window| window.min)).min(share_at(|window| window.max) - 1.0)
    }

    /// Whether the rule asks the same of all groups, and so has no list with an entry for each.
    pub fn is_shared(&self) -> bool {
        self.quotas.len() == 1
    }

    #[inline]
    pub fn of(&self, group: usize) -> Quota {
        self.quotas[if self.is_shared() { 0 } else { group }]
    }
}
