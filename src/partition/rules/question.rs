//! The rules of a search, checked and turned into whole-number windows.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Balance, GroupTest, Measure, OwnRules, Quantity};
use crate::grid::Builder;
use crate::partition::graph::{Neighbourhood, Place, Site, Topology, on_graph};
use crate::runtime::Meter;
use crate::{Cell, Error, Grid};

/// The rules as the user gave them.
#[derive(Debug, Clone)]
pub struct Question {
    pub grid: Grid,
    pub k: usize,
    pub topology: Topology,
    /// Made when it is first needed, and shared with clones, so that each border's cost is asked for once.
    pub neighbourhood: Arc<OnceLock<Arc<Neighbourhood>>>,
    /// The first rule that made no sense as it was given.
    pub fault: Option<Error>,
    /// Each is `None` until it is set, so that a reason can point out a forgotten default.
    pub sizes: Option<Balance>,
    pub sums: Option<Balance>,
    pub pins: Vec<(Cell, usize)>,
    pub layers: Vec<(Grid, Balance)>,
    pub together: Vec<Vec<Cell>>,
    pub apart: Vec<Vec<Cell>>,
    pub tests: Vec<GroupTest>,
    pub lists: Vec<Arc<[Vec<Cell>]>>,
}

impl Question {
    pub fn new(grid: &Grid, k: usize) -> Self {
        Self {
            grid: grid.clone(),
            k,
            topology: Topology::default(),
            neighbourhood: Arc::default(),
            fault: None,
            sizes: None,
            sums: None,
            pins: Vec::new(),
            layers: Vec::new(),
            together: Vec::new(),
            apart: Vec::new(),
            tests: Vec::new(),
            lists: Vec::new(),
        }
    }

    pub fn topology_mut(&mut self) -> &mut Topology {
        self.neighbourhood = Arc::default();
        &mut self.topology
    }

    pub fn neighbourhood(&self) -> &Arc<Neighbourhood> {
        self.neighbourhood.get_or_init(|| Arc::new(Neighbourhood::unmetered(&self.topology, &self.grid)))
    }

    /// An error in the terms of the user's map.
    pub fn reworded(&self, error: Error) -> Error {
        match &self.topology.graph {
            Some(graph) => on_graph(error, graph),
            None => error,
        }
    }

    fn quantities(&self, meter: &Meter) -> Result<Vec<Quantity>, Error> {
        let mut quantities = Vec::with_capacity(2 + self.layers.len());
        for (measure, rule) in [(Measure::Size, &self.sizes), (Measure::Sum, &self.sums)] {
            quantities.push(Quantity::new(measure, &self.grid, rule.as_ref(), self.k, meter)?);
        }
        for (layer, (values, rule)) in self.layers.iter().enumerate() {
            let values = self.masked(layer, values, meter)?;
            quantities.push(Quantity::new(Measure::Layer(layer), &values, Some(rule), self.k, meter)?);
        }
        Ok(quantities)
    }

    /// A layer's values, with holes just where the grid has them.
    fn masked(&self, layer: usize, values: &Grid, meter: &Meter) -> Result<Grid, Error> {
        let [expected, found] = [&self.grid, values].map(|grid| (grid.rows(), grid.cols()));
        if expected != found {
            return Err(Error::LayerShape { layer, expected, found });
        }
        let mut masked = Builder::with_capacity(values.area());
        for place in 0..values.area() {
            let missing = || Error::LayerHole { layer, cell: Cell::at_index(place, values.cols()) };
            masked.push(self.grid.at(place).map(|_| values.at(place).ok_or_else(missing)).transpose()?)?;
            meter.spend(8)?;
        }
        Ok(masked.finish(values.cols())?.with_source(values.source().clone()))
    }

    /// The pins without repeats.
    fn checked_pins(&self, meter: &Meter) -> Result<Vec<(Cell, usize)>, Error> {
        // By place: its entry in `pins`.
        let mut firsts = FxHashMap::<u32, u32>::default();
        let mut pins = Vec::with_capacity(self.pins.len());
        firsts.reserve(self.pins.len());
        for &(cell, group) in &self.pins {
            let place = self.grid.place_for(cell, "pin")?;
            if group >= self.k {
                return Err(Error::PinToMissingGroup { cell, group, k: self.k });
            }
            let first = *firsts.entry(place as u32).or_insert(pins.len() as u32) as usize;
            if first == pins.len() {
                pins.push((cell, group));
            } else if pins[first].1 != group {
                return Err(self.conflict_at(cell));
            }
            meter.spend(40)?;
        }
        Ok(pins)
    }

    /// The error for a cell that is pinned to several groups.
    fn conflict_at(&self, cell: Cell) -> Error {
        let groups = || self.pins.iter().filter(|pin| pin.0 == cell).map(|pin| pin.1);
        let lowest = groups().min().unwrap_or(0);
        Error::ConflictingPins {
            cell,
            groups: [lowest, groups().filter(|&group| group > lowest).min().unwrap_or(0)],
        }
    }

    fn checked_sets(
        &self,
        sets: &[Vec<Cell>],
        rule: &'static str,
        meter: &Meter,
    ) -> Result<Vec<Arc<[Cell]>>, Error> {
        // By place: the last set that it was seen in.
        let mut checked = Vec::new();
        let mut seen = FxHashMap::<u32, u32>::default();
        for (set, number) in sets.iter().zip(0..) {
            let mut cells = Vec::new();
            for &cell in set {
                if seen.insert(self.grid.place_for(cell, rule)? as u32, number) != Some(number) {
                    cells.push(cell);
                }
                meter.spend(60)?;
            }
            checked.extend((cells.len() > 1).then(|| cells.into()));
        }
        Ok(checked)
    }
}

/// A question that makes sense. The engines and the verifier both start from here.
#[derive(Debug, Clone)]
pub struct CheckedRules {
    pub grid: Grid,
    pub k: usize,
    pub neighbourhood: Arc<Neighbourhood>,
    /// The size, the sum, and then the layers.
    pub quantities: Vec<Quantity>,
    /// Cells with their groups, without repeats.
    pub pins: Vec<(Cell, usize)>,
    /// Sets of two cells or more, each without repeats.
    pub together: Vec<Arc<[Cell]>>,
    pub apart: Vec<Arc<[Cell]>>,
    pub own: Option<Arc<OwnRules>>,
}

impl CheckedRules {
    /// A fault that shows within the first slice of work comes before any stop.
    pub fn new(question: &Question, meter: &Meter) -> Result<Self, Error> {
        Self::checked(question, meter).map_err(|error| question.reworded(error))
    }

    fn checked(question: &Question, meter: &Meter) -> Result<Self, Error> {
        let Question { ref grid, k, ref topology, .. } = *question;
        if k == 0 {
            return Err(Error::NoGroups);
        } else if let Some(fault) = &question.fault {
            return Err(fault.clone());
        }
        let quantities = question.quantities(meter)?;
        topology.check(grid, meter)?;
        let pins = question.checked_pins(meter)?;
        let together = question.checked_sets(&question.together, "`together` rule", meter)?;
        let apart = question.checked_sets(&question.apart, "`apart` rule", meter)?;
        let own = OwnRules::new(grid, &question.tests, &question.lists, meter)?;
        // Only a search's first call builds it, so the work limit must not depend on it.
        let built = meter.uncounted(|| {
            question.neighbourhood.get().is_none().then(|| Neighbourhood::new(topology, grid, meter))
        });
        if let Some(built) = built.transpose()? {
            question.neighbourhood.get_or_init(|| Arc::new(built));
        }
        Ok(Self {
            grid: grid.clone(),
            k,
            neighbourhood: Arc::clone(question.neighbourhood()),
            quantities,
            pins,
            together,
            apart,
            own,
        })
    }

    /// A place as a message names it.
    pub fn site(&self, place: Place) -> Site {
        Site::new(Cell::at_index(place.index(), self.grid.cols()), self.neighbourhood.graph.as_ref())
    }

    /// Whether the user's map is a graph, whose places are called nodes.
    pub fn is_on_graph(&self) -> bool {
        self.neighbourhood.graph.is_some()
    }

    pub fn cell_count(&self) -> u64 {
        self.quantities[0].total
    }

    pub fn quantity(&self, measure: Measure) -> &Quantity {
        &self.quantities[index_of(measure)]
    }

    pub fn quantity_mut(&mut self, measure: Measure) -> &mut Quantity {
        &mut self.quantities[index_of(measure)]
    }

    /// The quantities that have values, which are all but the first.
    pub fn valued(&self) -> &[Quantity] {
        &self.quantities[1..]
    }

    /// The one of those that binds most.
    pub fn tightest(&self) -> &Quantity {
        let tightest =
            self.valued().iter().min_by(|one, other| one.slack(self.k).total_cmp(&other.slack(self.k)));
        tightest.expect("the sum is always there")
    }
}

fn index_of(measure: Measure) -> usize {
    match measure {
        Measure::Size => 0,
        Measure::Sum => 1,
        Measure::Layer(layer) => 2 + layer,
    }
}
