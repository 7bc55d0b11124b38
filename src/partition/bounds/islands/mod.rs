//! Proofs from the islands, or connected components, that holes cut a grid into.

mod island;
mod packing;

use crate::partition::graph::{Bfs, Node};
use crate::partition::model::Problem;
use crate::partition::result::{Cause, Ended, cause, least_or_most};
use crate::partition::rules::{Measure, Pair, Window, Windows};
use crate::runtime::{Meter, Stop};
use crate::text::counted;
use island::Island;

/// Each island must hold whole groups, those pinned on it among them, and all islands together k.
pub fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let graph = &problem.graph;
    // It is one island, and a path that winds through it balances the colours.
    if graph.is_open() || graph.is_full_rectangle() {
        return Ok(());
    }
    let mut bfs = Bfs::new(graph.len());
    // By class: the first cell of the island where one of its pins was met, and that pin.
    let mut first_pins = meter.filled(None, problem.classes.len())?;
    let mut demand = Demand::new(problem, meter)?;
    // Pins on two islands are the plainest reason, so other reasons wait until all pins are seen. Of
    // those, the smallest island's is the most use: one stray cell makes the mainland fail too.
    let mut islands = 0;
    let mut smallest_failure = None::<(u64, Cause)>;
    for start in graph.nodes() {
        meter.spend(1)?;
        if !graph.is_cell(start) || bfs.has_reached(start) {
            continue;
        }
        let mut island = Island { first: start, ..Island::default() };
        let mut dark = 0;
        for &node in bfs.flood(start, |node| graph.neighbours(node), meter)? {
            island.amount += problem.amount(node);
            if graph.has_chessboard_colours() {
                let cell = graph.cell_of(node);
                dark += u64::from((cell.row + cell.col).is_multiple_of(2));
            }
            if let Some(class) = problem.pin(node) {
                let (home, pin) = *first_pins[class].get_or_insert((start, node));
                if home != start {
                    let group = problem.classes[class].numbers[0];
                    let first = graph.site(pin);
                    let cell = graph.site(node);
                    let cause = cause!(
                        Island,
                        "group {group} is pinned at {first} and at {cell}, which are on different islands"
                    );
                    return Err(cause.at(first).under_any_balance().into());
                } else if pin == node {
                    island.pin(problem.classes[class].windows);
                }
            }
            meter.spend(4)?;
        }
        islands += 1;
        if let Err(cause) = demand.add(island).and_then(|()| check_colours(problem, &island, dark))
            && smallest_failure.as_ref().is_none_or(|&(size, _)| island.amount.size < size)
        {
            smallest_failure = Some((island.amount.size, cause));
        }
        meter.charge(300);
    }
    let k = problem.k as u64;
    let held = demand.groups;
    let miscount = |groups: u64| {
        let pieces = counted(islands, "piece");
        let side = least_or_most(groups > k);
        cause!(Island, "the grid is in {pieces}, which hold {side} {}, not {k}", counted(groups, "group"))
    };
    if islands > k {
        return Err(miscount(islands).under_any_balance().into());
    } else if let Some((_, cause)) = smallest_failure {
        return Err(cause.into());
    } else if !held.contains(k) {
        return Err(miscount(k.clamp(held.min, held.max)).into());
    }
    demand.check_room(meter)?;
    if islands <= packing::MOST_ISLANDS as u64 {
        packing::check(problem, &demand.first_islands, meter)?;
    }
    Ok(())
}

/// What the islands so far ask of the unpinned groups.
struct Demand<'a> {
    problem: &'a Problem,
    /// The smallest windows that hold those of every unpinned group, if there is one.
    unpinned_hull: Option<Windows>,
    without_pins: u64,
    /// How many groups the islands hold together, pinned or not.
    groups: Window,
    /// The most that pinned groups leave of an island, and where.
    roomiest: Pair<(u64, Node)>,
    first_islands: Vec<Island>,
}

impl<'a> Demand<'a> {
    fn new(problem: &'a Problem, meter: &Meter) -> Result<Self, Stop> {
        let mut unpinned_hull = None;
        let widen = |windows: Windows| unpinned_hull = Some(windows.hull(unpinned_hull.unwrap_or(windows)));
        meter.for_each(
            problem.classes[..problem.unpinned_classes].iter().map(|class| class.windows),
            5,
            widen,
        )?;
        Ok(Self {
            problem,
            unpinned_hull,
            without_pins: 0,
            groups: Window::ZERO,
            roomiest: Pair::default(),
            first_islands: Vec::new(),
        })
    }

    fn add(&mut self, island: Island) -> Result<(), Cause> {
        let free = self.problem.unpinned_groups() as u64;
        self.without_pins += u64::from(island.pinned == 0);
        if self.problem.has_pins() && self.without_pins > free {
            let cell = self.problem.graph.site(island.first);
            let bare = free + 1;
            let groups = counted(free, "unpinned group");
            let cause = match free {
                0 => cause!(
                    Island,
                    "every group is pinned elsewhere, so none is left for the island at {cell}"
                ),
                _ => cause!(
                    Island,
                    "at least {bare} islands have no pin, the one at {cell} among them, but that leaves them \
                     only {groups}"
                ),
            };
            return Err(cause.at(cell).under_any_balance());
        }
        let groups =
            if island.pinned == 0 { self.groups_alone(&island)? } else { self.groups_beside_pins(&island)? };
        self.groups = self.groups + groups + Window::new(island.pinned, island.pinned);
        for measure in Measure::PAIR {
            if self.first_islands.is_empty() || island.rest()[measure].max > self.roomiest[measure].0 {
                self.roomiest[measure] = (island.rest()[measure].max, island.first);
            }
        }
        if self.first_islands.len() < packing::MOST_ISLANDS {
            self.first_islands.push(island);
        }
        Ok(())
    }

    /// How many groups an island without pins can hold.
    fn groups_alone(&self, island: &Island) -> Result<Window, Cause> {
        let Island { first, amount, .. } = *island;
        let hull = self.unpinned_hull.unwrap_or(self.problem.hull);
        let groups = hull.groups_in(amount);
        if !groups.is_empty() {
            return Ok(groups);
        }
        let fails = |&measure: &Measure| {
            hull[measure].parts_of(amount[measure]).intersection(Window::POSITIVE).is_empty()
        };
        let cells = counted(amount.size, "cell");
        let cell = self.problem.graph.site(first);
        let sum = amount.sum;
        let cause =
            cause!(Island, "the island at {cell}, with {cells} and a sum of {sum}, can't hold whole groups");
        Err(Measure::PAIR.into_iter().find(fails).into_iter().fold(cause.at(cell), Cause::on))
    }

    /// How many unpinned groups can fill what the pinned ones leave.
    fn groups_beside_pins(&self, island: &Island) -> Result<Window, Cause> {
        for measure in Measure::PAIR {
            let total = island.amount[measure];
            if let Some(bound) = island.taken[measure].exceeded_by(total)
                && (bound > u128::from(total) || self.unpinned_hull.is_none())
            {
                let cell = self.problem.graph.site(island.first);
                let noun = measure.noun();
                let groups = counted(island.pinned, "group");
                let (side, end) = if bound > u128::from(total) {
                    ("at least", "")
                } else {
                    ("at most", ", and no group is unpinned")
                };
                let cause = cause!(
                    Island,
                    "the island at {cell} has a {noun} of {total}, but the {groups} pinned on it must take \
                     {side} {bound}{end}"
                );
                return Err(cause.at(cell).on(measure));
            }
        }
        let Some(hull) = self.unpinned_hull else { return Ok(Window::ZERO) };
        let fewest = hull.groups_in(island.rest().map(|rest| rest.min)).min;
        let most =
            hull.groups_in(island.rest().map(|rest| rest.max)).max.min(self.problem.unpinned_groups() as u64);
        if fewest > most {
            Err(island.unfillable(&self.problem.graph))
        } else {
            Ok(Window::new(fewest, most))
        }
    }

    /// Each unpinned group must fit on some island.
    fn check_room(&self, meter: &Meter) -> Result<(), Ended> {
        for class in &self.problem.classes[..self.problem.unpinned_classes] {
            for measure in Measure::PAIR {
                let needed = class.windows[measure].min;
                let (room, first) = self.roomiest[measure];
                if needed > room {
                    let group = class.numbers[0];
                    let noun = measure.noun();
                    let cell = self.problem.graph.site(first);
                    let cause = cause!(
                        Island,
                        "group {group} needs a {noun} of at least {needed}, but no island has room for more \
                         than {room}, as the one at {cell} does"
                    );
                    return Err(cause.at(cell).on(measure).into());
                }
            }
            meter.spend(5)?;
        }
        Ok(())
    }
}

/// The groups on an island, which has this many `dark` cells, must make up the difference between its
/// chessboard colours.
fn check_colours(problem: &Problem, island: &Island, dark: u64) -> Result<(), Cause> {
    let cells = island.amount.size;
    let size = problem.hull.size;
    let fewer = dark.min(cells - dark);
    let more = dark.max(cells - dark);
    // The excess does not grow steadily with the size, but it does in steps of two.
    let excess = colour_excess(size.max).max(colour_excess((size.max - 1).max(size.min)));
    if problem.graph.has_chessboard_colours()
        && more - fewer > excess * (cells / size.min).min(problem.k as u64)
    {
        let cell = problem.graph.site(island.first);
        let cause = cause!(
            Colouring,
            "coloured like a chessboard, the piece at {cell} has {more} cells of one colour and {fewer} of \
             the other, and connected groups of the allowed sizes can't make up that difference"
        );
        return Err(cause.at(cell).on(Measure::Size));
    }
    Ok(())
}

/// The most by which one colour can outnumber the other in a connected group. A spanning tree has
/// `size - 1` edges, each with one end in the rarer colour, and a cell has at most four.
fn colour_excess(size: u64) -> u64 {
    size - 2 * (size - 1).div_ceil(4)
}
