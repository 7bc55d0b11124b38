//! Refutations from the pieces that holes cut a grid into.

mod deal;

use std::collections::VecDeque;

use crate::partition::model::{NONE, Problem};
use crate::partition::result::{Cause, Misfit};
use crate::partition::rules::{Amount, Bounds, Capacity, Measure, Window};
use crate::partition::runtime::Meter;
use crate::{Adjacency, Cell};

/// Each island must hold whole groups, those pinned on it among them, and all islands together k.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Cause> {
    // A full rectangle is one island, and a snake through it balances the colours.
    if problem.is_full() {
        return Ok(());
    }
    let mut explorer = Explorer::new(problem, meter).await;
    let mut census = Census::new(problem, meter).await;
    // Pins on two islands are the plainest reason, so other reasons wait until all pins are seen. Of
    // those, the smallest island's is the most use: a stray cell makes the mainland misfit too.
    let (mut islands, mut smallest_misfit) = (0, None::<(u64, Cause)>);
    for start in problem.layout.span() {
        meter.spend(1).await;
        if !explorer.seen[start] && problem.is_cell[start] {
            let island = explorer.flood(start, meter).await?;
            islands += 1;
            if let Err(cause) = census.add(island)
                && smallest_misfit.as_ref().is_none_or(|&(size, _)| island.amount.size < size)
            {
                smallest_misfit = Some((island.amount.size, cause));
            }
            meter.charge(50);
        }
    }
    if islands > problem.k as u64 {
        return Err(Cause::IslandCount { islands, groups: islands, k: problem.k });
    }
    if let Some((_, cause)) = smallest_misfit {
        return Err(cause);
    }
    census.check_count(islands)?;
    census.check_room(meter).await?;
    if islands <= deal::MOST_ISLANDS as u64 {
        deal::check(problem, &census.first_islands, meter).await?;
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Island {
    cell: Cell,
    amount: Amount,
    /// The cells of the same chessboard colour as the frame's first site.
    dark: u64,
    /// The groups that are pinned on it, and what they take together.
    pinned: u64,
    sizes: Capacity,
    sums: Capacity,
}

impl Island {
    fn hold(&mut self, group: Bounds) {
        self.pinned += 1;
        self.sizes.add(group.size, 1);
        self.sums.add(group.sum, 1);
    }

    fn taken(&self, measure: Measure) -> Capacity {
        match measure {
            Measure::Size => self.sizes,
            Measure::Sum => self.sums,
        }
    }

    fn is_overfull(&self) -> bool {
        self.sizes.least > self.amount.size.into() || self.sums.least > self.amount.sum.into()
    }

    /// What the pinned groups can leave to others.
    fn rest(&self, measure: Measure) -> Window {
        self.taken(measure).leftover(self.amount.of(measure))
    }

    /// Two islands, as if they were joined.
    fn merged(self, other: Self) -> Self {
        let both = |one: Capacity, other: Capacity| Capacity {
            least: one.least + other.least,
            most: one.most + other.most,
        };
        Self {
            amount: self.amount + other.amount,
            pinned: self.pinned + other.pinned,
            sizes: both(self.sizes, other.sizes),
            sums: both(self.sums, other.sums),
            ..self
        }
    }

    fn unfillable(&self) -> Misfit {
        Misfit::Unfillable { cell: self.cell, amount: self.amount, pinned: self.pinned }
    }
}

/// Walks the islands one by one.
struct Explorer<'a> {
    problem: &'a Problem,
    seen: Vec<bool>,
    queue: VecDeque<u32>,
    /// By class: the start of the island where one of its pins was met, and that pin.
    first_pin: Vec<(u32, u32)>,
}

impl<'a> Explorer<'a> {
    async fn new(problem: &'a Problem, meter: &Meter) -> Self {
        let first_pin = meter.filled((NONE, NONE), problem.classes.len()).await;
        Self { problem, seen: vec![false; problem.layout.site_count()], queue: VecDeque::new(), first_pin }
    }

    async fn flood(&mut self, start: usize, meter: &Meter) -> Result<Island, Misfit> {
        let (problem, layout) = (self.problem, self.problem.layout);
        let mut island = Island { cell: layout.cell_of(start), ..Island::default() };
        self.seen[start] = true;
        self.queue.push_back(start as u32);
        while let Some(site) = self.queue.pop_front() {
            let site = site as usize;
            let (y, x) = layout.position(site);
            island.amount += problem.amount(site);
            island.dark += u64::from((y + x) % 2 == 0);
            if let Some(class) = problem.pin(site) {
                let (home, pin) = self.first_pin[class];
                if home == NONE {
                    self.first_pin[class] = (start as u32, site as u32);
                    island.hold(problem.classes[class].bounds);
                } else if home != start as u32 {
                    let (cell, other) = (layout.cell_of(pin as usize), layout.cell_of(site));
                    return Err(Misfit::PinsApart {
                        group: problem.classes[class].groups[0] as usize,
                        cell,
                        other,
                    });
                }
            }
            for other in problem.neighbours(site) {
                if !std::mem::replace(&mut self.seen[other], true) {
                    self.queue.push_back(other as u32);
                }
            }
            meter.spend(15).await;
        }
        Ok(island)
    }
}

/// What the islands so far ask of the groups without pins, which are called free.
struct Census<'a> {
    problem: &'a Problem,
    free_groups: u64,
    /// The smallest bounds that hold those of every free group, if there is one.
    free_hull: Option<Bounds>,
    without_pins: u64,
    /// How many groups the islands hold together, pinned or not.
    held: Window,
    /// For sizes and for sums: the most that pinned groups leave of an island, and where.
    roomiest: [(u64, Cell); 2],
    first_islands: Vec<Island>,
}

impl<'a> Census<'a> {
    async fn new(problem: &'a Problem, meter: &Meter) -> Self {
        let mut free_hull = None;
        for class in &problem.classes[..problem.free_classes()] {
            free_hull = Some(class.bounds.hull(free_hull.unwrap_or(class.bounds)));
            meter.spend(5).await;
        }
        Self {
            problem,
            free_groups: problem.free_groups() as u64,
            free_hull,
            without_pins: 0,
            held: Window::new(0, 0),
            roomiest: Default::default(),
            first_islands: Vec::new(),
        }
    }

    fn add(&mut self, island: Island) -> Result<(), Cause> {
        self.without_pins += u64::from(island.pinned == 0);
        if self.problem.has_pins() && self.without_pins > self.free_groups {
            return Err(Misfit::Unclaimed { cell: island.cell, free: self.free_groups }.into());
        }
        let free =
            if island.pinned == 0 { self.groups_alone(&island)? } else { self.groups_beside_pins(&island)? };
        check_colours(self.problem, &island)?;
        self.held =
            Window::new(self.held.min + island.pinned + free.min, self.held.max + island.pinned + free.max);
        for (measure, roomiest) in Measure::BOTH.into_iter().zip(&mut self.roomiest) {
            if self.first_islands.is_empty() || island.rest(measure).max > roomiest.0 {
                *roomiest = (island.rest(measure).max, island.cell);
            }
        }
        if self.first_islands.len() < deal::MOST_ISLANDS {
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
        let is_to_blame = |&measure: &Measure| {
            hull.of(measure).parts_of(amount.of(measure)).intersection(Window::POSITIVE).is_empty()
        };
        Err(Cause::Island { cell, amount, measure: Measure::BOTH.into_iter().find(is_to_blame) })
    }

    /// How many free groups can fill what the pinned ones leave.
    fn groups_beside_pins(&self, island: &Island) -> Result<Window, Misfit> {
        let mut groups = Window::new(0, self.free_groups);
        for measure in Measure::BOTH {
            let (total, taken) = (island.amount.of(measure), island.taken(measure));
            if taken.least > total.into() || (taken.most < total.into() && self.free_groups == 0) {
                let bound = u128::from(total).clamp(taken.least, taken.most);
                return Err(Misfit::Pinned {
                    cell: island.cell,
                    groups: island.pinned,
                    measure,
                    total,
                    bound,
                });
            }
            if let Some(hull) = self.free_hull {
                let (each, rest) = (hull.of(measure), island.rest(measure));
                groups = groups
                    .intersection(Window::new(each.parts_of(rest.min).min, each.parts_of(rest.max).max));
            }
        }
        if groups.is_empty() { Err(island.unfillable()) } else { Ok(groups) }
    }

    fn check_count(&self, islands: u64) -> Result<(), Cause> {
        let (held, k) = (self.held, self.problem.k);
        if held.contains(k as u64) {
            return Ok(());
        }
        Err(Cause::IslandCount { islands, groups: (k as u64).clamp(held.min, held.max), k })
    }

    /// Each free group must fit on some island.
    async fn check_room(&self, meter: &Meter) -> Result<(), Misfit> {
        for class in &self.problem.classes[..self.problem.free_classes()] {
            for (measure, (room, cell)) in Measure::BOTH.into_iter().zip(self.roomiest) {
                let needed = class.bounds.of(measure).min;
                if needed > room {
                    return Err(Misfit::Homeless {
                        cell,
                        group: class.groups[0] as usize,
                        measure,
                        needed,
                        room,
                    });
                }
            }
            meter.spend(5).await;
        }
        Ok(())
    }
}

/// The groups on an island must make up the difference between its chessboard colours.
fn check_colours(problem: &Problem, island: &Island) -> Result<(), Cause> {
    let (cells, size) = (island.amount.size, problem.hull.size);
    let fewer = island.dark.min(cells - island.dark);
    let more = cells - fewer;
    // The excess does not grow steadily with the size, but it does in steps of two.
    let excess = colour_excess(size.max).max(colour_excess((size.max - 1).max(size.min)));
    if problem.adjacency == Adjacency::Four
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
