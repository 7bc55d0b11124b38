//! Proofs from the islands, or connected components, that holes cut a grid into.

mod island;
mod packing;

use crate::Cell;
use crate::partition::graph::Bfs;
use crate::partition::model::Problem;
use crate::partition::result::{Cause, IslandCause};
use crate::partition::rules::{Measure, PerMeasure, Window, Windows};
use crate::partition::runtime::Meter;
use island::Island;

/// Each island must hold whole groups, those pinned on it among them, and all islands together k.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Cause> {
    let graph = &problem.graph;
    // It is one island, and a path that winds through it balances the colours.
    if graph.is_full_rectangle() {
        return Ok(());
    }
    let mut bfs = Bfs::new(graph.len());
    // By class: the first cell of the island where one of its pins was met, and that pin.
    let mut first_pins = meter.filled(None, problem.classes.len()).await;
    let mut demand = Demand::new(problem, meter).await;
    // Pins on two islands are the plainest reason, so other reasons wait until all pins are seen. Of
    // those, the smallest island's is the most use: one stray cell makes the mainland fail too.
    let (mut islands, mut smallest_failure) = (0, None::<(u64, Cause)>);
    for start in graph.nodes() {
        meter.spend(1).await;
        if !graph.is_cell(start) || bfs.has_reached(start) {
            continue;
        }
        let (mut island, mut dark) = (Island { cell: graph.cell_of(start), ..Island::default() }, 0);
        for &node in bfs.flood(start, |node| graph.neighbours(node), meter).await {
            let cell = graph.cell_of(node);
            island.amount += problem.amount(node);
            dark += u64::from((cell.row + cell.col).is_multiple_of(2));
            if let Some(class) = problem.pin(node) {
                let (home, pin) = *first_pins[class].get_or_insert((start, node));
                if home != start {
                    let group = problem.classes[class].numbers[0] as usize;
                    return Err(
                        IslandCause::PinsApart { group, cell: graph.cell_of(pin), other: cell }.into()
                    );
                } else if pin == node {
                    island.pin(problem.classes[class].windows);
                }
            }
            meter.spend(4).await;
        }
        islands += 1;
        if let Err(cause) = demand.add(island).and_then(|()| check_colours(problem, &island, dark))
            && smallest_failure.as_ref().is_none_or(|&(size, _)| island.amount.size < size)
        {
            smallest_failure = Some((island.amount.size, cause));
        }
        meter.charge(50);
    }
    let (k, held) = (problem.k, demand.groups);
    if islands > k as u64 {
        return Err(Cause::IslandCount { islands, groups: islands, k });
    } else if let Some((_, cause)) = smallest_failure {
        return Err(cause);
    } else if !held.contains(k as u64) {
        return Err(Cause::IslandCount { islands, groups: (k as u64).clamp(held.min, held.max), k });
    }
    demand.check_room(meter).await?;
    if islands <= packing::MOST_ISLANDS as u64 {
        packing::check(problem, &demand.first_islands, meter).await?;
    }
    Ok(())
}

/// What the islands so far ask of the free groups.
struct Demand<'a> {
    problem: &'a Problem,
    /// The smallest windows that hold those of every free group, if there is one.
    free_hull: Option<Windows>,
    without_pins: u64,
    /// How many groups the islands hold together, pinned or not.
    groups: Window,
    /// The most that pinned groups leave of an island, and where.
    roomiest: PerMeasure<(u64, Cell)>,
    first_islands: Vec<Island>,
}

impl<'a> Demand<'a> {
    async fn new(problem: &'a Problem, meter: &Meter) -> Self {
        let mut free_hull = None;
        let widen = |windows: Windows| free_hull = Some(windows.hull(free_hull.unwrap_or(windows)));
        meter
            .for_each(problem.classes[..problem.free_classes].iter().map(|class| class.windows), 5, widen)
            .await;
        Self {
            problem,
            free_hull,
            without_pins: 0,
            groups: Window::ZERO,
            roomiest: PerMeasure::default(),
            first_islands: Vec::new(),
        }
    }

    fn add(&mut self, island: Island) -> Result<(), Cause> {
        let free = self.problem.free_groups() as u64;
        self.without_pins += u64::from(island.pinned == 0);
        if self.problem.has_pins() && self.without_pins > free {
            return Err(IslandCause::Unclaimed { cell: island.cell, free }.into());
        }
        let groups =
            if island.pinned == 0 { self.groups_alone(&island)? } else { self.groups_beside_pins(&island)? };
        self.groups = self.groups + groups + Window::new(island.pinned, island.pinned);
        for measure in Measure::ALL {
            if self.first_islands.is_empty() || island.rest()[measure].max > self.roomiest[measure].0 {
                self.roomiest[measure] = (island.rest()[measure].max, island.cell);
            }
        }
        if self.first_islands.len() < packing::MOST_ISLANDS {
            self.first_islands.push(island);
        }
        Ok(())
    }

    /// How many groups an island without pins can hold.
    fn groups_alone(&self, island: &Island) -> Result<Window, Cause> {
        let (Island { cell, amount, .. }, hull) = (*island, self.free_hull.unwrap_or(self.problem.hull));
        let groups = hull.groups_in(amount);
        if !groups.is_empty() {
            return Ok(groups);
        }
        let fails = |&measure: &Measure| {
            hull[measure].parts_of(amount[measure]).intersection(Window::POSITIVE).is_empty()
        };
        Err(Cause::Island { cell, amount, measure: Measure::ALL.into_iter().find(fails) })
    }

    /// How many free groups can fill what the pinned ones leave.
    fn groups_beside_pins(&self, island: &Island) -> Result<Window, IslandCause> {
        for measure in Measure::ALL {
            let total = island.amount[measure];
            if let Some(bound) = island.taken[measure].exceeded_by(total)
                && (bound > total.into() || self.free_hull.is_none())
            {
                return Err(IslandCause::Pinned {
                    cell: island.cell,
                    groups: island.pinned,
                    measure,
                    total,
                    bound,
                });
            }
        }
        let Some(hull) = self.free_hull else { return Ok(Window::ZERO) };
        let fewest = hull.groups_in(island.rest().map(|rest| rest.min)).min;
        let most =
            hull.groups_in(island.rest().map(|rest| rest.max)).max.min(self.problem.free_groups() as u64);
        if fewest > most { Err(island.unfillable()) } else { Ok(Window::new(fewest, most)) }
    }

    /// Each free group must fit on some island.
    async fn check_room(&self, meter: &Meter) -> Result<(), IslandCause> {
        for class in &self.problem.classes[..self.problem.free_classes] {
            for measure in Measure::ALL {
                let (needed, (room, cell)) = (class.windows[measure].min, self.roomiest[measure]);
                if needed > room {
                    let group = class.numbers[0] as usize;
                    return Err(IslandCause::NoRoom { cell, group, measure, needed, room });
                }
            }
            meter.spend(5).await;
        }
        Ok(())
    }
}

/// The groups on an island, which has this many `dark` cells, must make up the difference between its
/// chessboard colours.
fn check_colours(problem: &Problem, island: &Island, dark: u64) -> Result<(), Cause> {
    let (cells, size) = (island.amount.size, problem.hull.size);
    let (fewer, more) = (dark.min(cells - dark), dark.max(cells - dark));
    // The excess does not grow steadily with the size, but it does in steps of two.
    let excess = colour_excess(size.max).max(colour_excess((size.max - 1).max(size.min)));
    if problem.graph.has_chessboard_colours()
        && more - fewer > excess * (cells / size.min).min(problem.k as u64)
    {
        return Err(Cause::Colouring { more, fewer, cell: island.cell });
    }
    Ok(())
}

/// The most by which one colour can outnumber the other in a connected group. A spanning tree has
/// `size - 1` edges, each with one end in the rarer colour, and a cell has at most four.
fn colour_excess(size: u64) -> u64 {
    size - 2 * (size - 1).div_ceil(4)
}
