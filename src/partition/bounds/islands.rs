//! How many whole groups a piece of the map can hold, and the proofs that follow for its *islands*, or connected components.
//!
//! No group leaves an island. So each island must hold a whole number of groups, those that are pinned on it among them, and all
//! islands together must hold k.
//!
//! ```text
//! 1 1 #     Two groups of three cells don't fit:
//! 1 # 1     the islands have 4 cells and 2.
//! 1 # 1
//! ```
//!
//! [`GroupSupply`] answers for one piece, in constant time and by amounts alone. It may allow a number of groups that no shapes
//! give, but never rules out one that some do. [`check`] asks it about each island in one pass over the map, and
//! [`bottleneck`](super::bottleneck) about the pieces round an articulation point. Where the groups are few and differ, a bounded
//! search then tries to pack them into the islands.

use std::cmp::Reverse;
use std::ops::{Add, Sub};

use smallvec::{SmallVec, smallvec};

use crate::partition::graph::{Bfs, CellGraph, NodeId};
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{Amount, Capacities, Measure, Pair, Window, Windows};
use crate::runtime::{Meter, Stop, cost};

/// The totals of a piece of the map that is to be filled with whole groups. The struct is kept small, because the search for
/// articulation points holds three for each cell.
#[derive(Debug, Clone, Copy, Default)]
pub struct Piece {
    size: u32,
    /// The groups whose first pin is in the piece. Such a group can lie whole in no other piece.
    pinned: u32,
    sum: u64,
    /// The largest allowed sizes of the groups that are pinned in the piece, added up.
    pinned_room: u64,
}

impl Piece {
    #[inline]
    pub fn of_cell(problem: &Problem, node: NodeId) -> Self {
        let class = problem.pin(node).map(|class| &problem.classes[class]);
        let class = class.filter(|class| class.pins[0] == node);
        Self {
            size: 1,
            pinned: class.is_some().into(),
            sum: problem.values()[node].into(),
            pinned_room: class.map_or(0, |class| class.windows.size.max),
        }
    }

    fn amount(self) -> Amount {
        Amount { size: self.size.into(), sum: self.sum }
    }
}

/// Bounds on how well some pieces of the map can be filled with groups that each lie within one piece. One filling need not reach
/// all the bounds at once.
#[derive(Debug, Clone, Copy, Default)]
pub struct Filling {
    /// The number of pieces of the map that were added up here, not counting empty ones.
    pub pieces: u32,
    /// The most groups that fit into the pieces.
    pub groups: u32,
    /// A lower bound on the size and sum that stay uncovered when the pieces are filled with whole groups.
    pub left: Amount,
}

/// Implements an operator for a struct, field by field.
macro_rules! by_field {
    ($trait:ident $method:ident for $name:ident: $($field:ident),+) => {
        impl $trait for $name {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self { $($field: self.$field.$method(other.$field)),+ }
            }
        }
    };
}

by_field!(Add add for Piece: size, pinned, sum, pinned_room);
by_field!(Sub sub for Piece: size, pinned, sum, pinned_room);
by_field!(Add add for Filling: pieces, groups, left);
by_field!(Sub sub for Filling: pieces, groups, left);

/// With more unpinned classes than this, `GroupSupply` treats them as one class with their hull for its windows. That weakens its
/// bound, but keeps it at constant time for a piece.
const MOST_CLASSES: usize = 8;

/// The windows and counts of a problem's groups, arranged to tell quickly how many groups fit into a piece of the map.
pub struct GroupSupply<'a> {
    problem: &'a Problem,
    /// The windows of the unpinned groups, each with the number of groups that have them.
    unpinned: SmallVec<[(Windows, u64); MOST_CLASSES]>,
    /// The smallest windows that hold the windows of all unpinned groups, or `None` if every group is pinned.
    unpinned_hull: Option<Windows>,
}

impl<'a> GroupSupply<'a> {
    pub fn of(problem: &'a Problem, meter: &Meter) -> Result<Self, Stop> {
        let classes = &problem.classes[..problem.unpinned_classes];
        let unpinned_hull = classes.iter().map(|class| class.windows).reduce(Windows::hull);
        meter.spend(cost::times(classes.len(), cost::TOUCH))?;
        let unpinned = match unpinned_hull {
            Some(hull) if classes.len() > MOST_CLASSES => smallvec![(hull, problem.unpinned_groups() as u64)],
            _ => classes.iter().map(|class| (class.windows, class.numbers.len() as u64)).collect(),
        };
        Ok(Self { problem, unpinned, unpinned_hull })
    }

    /// Bounds how many whole groups fit into a piece of the map, and how much of the piece they must leave uncovered.
    pub fn fill(&self, piece: Piece) -> Filling {
        let hull = self.problem.hull;
        let amount = piece.amount();
        let mut groups = u64::from(piece.pinned);
        let mut room = piece.pinned_room;
        let mut largest = if groups > 0 { hull.map(|window| window.max) } else { Amount::default() };
        for &(windows, count) in &self.unpinned {
            if windows.size.min <= amount.size && windows.sum.min <= amount.sum {
                groups += count;
                room += count * windows.size.max;
                largest = largest.zip(windows, |largest, window| largest.max(window.max));
            }
        }
        groups = groups.min(hull.groups_in(amount).max);
        let left = Amount {
            size: amount.size.saturating_sub(room.min(groups * largest.size)),
            sum: amount.sum.saturating_sub(groups.saturating_mul(largest.sum)),
        };
        Filling { pieces: (piece.size > 0).into(), groups: groups as u32, left }
    }

    /// The range of n for which n unpinned groups, together with the groups pinned on an island, can fill that island exactly.
    fn fill_exactly(&self, island: &Island) -> Result<Window, Proof> {
        let graph = &self.problem.graph;
        let amount = island.piece.amount();
        let pinned = u64::from(island.piece.pinned);
        if pinned == 0 {
            let hull = self.unpinned_hull.unwrap_or(self.problem.hull);
            let groups = hull.groups_in(amount);
            if !groups.is_empty() {
                return Ok(groups);
            }
            let by_measure = hull.zip(amount, Window::parts_of);
            let fails = |&measure: &Measure| by_measure[measure].intersection(Window::POSITIVE).is_empty();
            let measure = Measure::PAIR.into_iter().find(fails);
            return Err(Proof::IslandIndivisible { at: graph.place(island.first), amount, measure });
        }
        for measure in Measure::PAIR {
            let total = amount[measure];
            if let Some(taken) = island.taken[measure].exceeded_by(total)
                && (taken > u128::from(total) || self.unpinned_hull.is_none())
            {
                return Err(Proof::IslandMisfitsPins {
                    at: graph.place(island.first),
                    pinned,
                    measure,
                    taken,
                    total,
                });
            }
        }
        let Some(hull) = self.unpinned_hull else { return Ok(Window::ZERO) };
        let fewest = hull.groups_in(island.rest().map(|rest| rest.min)).min;
        let most = hull.groups_in(island.rest().map(|rest| rest.max)).max;
        let groups = Window::new(fewest, most.min(self.problem.unpinned_groups() as u64));
        if groups.is_empty() { Err(island.unfillable(graph)) } else { Ok(groups) }
    }
}

/// A piece that is a connected component of the graph.
#[derive(Clone, Copy, Default)]
struct Island {
    first: NodeId,
    piece: Piece,
    /// The least and the most that the groups assigned to this island, by pins or by the packing search, hold together.
    taken: Capacities,
    /// The number of the island's dark cells, if the map is coloured like a chessboard.
    dark: u64,
}

impl Island {
    /// The range of the size and of the sum that remain for other groups on the island: its totals minus `taken`.
    fn rest(&self) -> Windows {
        self.taken.leftover(self.piece.amount())
    }

    fn unfillable(&self, graph: &CellGraph) -> Proof {
        let Self { first, piece, .. } = *self;
        Proof::IslandUnfillable {
            at: graph.place(first),
            amount: piece.amount(),
            pinned: piece.pinned.into(),
        }
    }
}

/// Running totals over the islands that have been visited. A map may have millions, so only the first few islands are stored.
struct Survey {
    islands: u64,
    without_pins: u64,
    /// How many groups the islands hold together, pinned or not.
    groups: Window,
    /// For size and for sum: the largest amount that can remain for unpinned groups on any one island, and that island's first
    /// cell.
    roomiest: Pair<(u64, NodeId)>,
    first_islands: Vec<Island>,
}

/// Each island must hold whole groups, those pinned on it among them, and all islands together k.
pub fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let graph = &problem.graph;
    // One island holds all groups, and a grid without holes or walls has balanced chessboard colours, so no check here could
    // refute a map that is known to be in one piece.
    if graph.is_connected() {
        return Ok(());
    }
    let supply = GroupSupply::of(problem, meter)?;
    let mut bfs = Bfs::new(graph.len());
    let mut first_pins = meter.filled(None, problem.classes.len())?;
    let mut survey = Survey {
        islands: 0,
        without_pins: 0,
        groups: Window::ZERO,
        roomiest: Pair::default(),
        first_islands: Vec::new(),
    };
    // The size and the proof of the smallest island that fails a check. The smallest is the most use to report, since one stray
    // cell makes the largest island fail too. It is held back, because a group with pins on two islands is a plainer reason.
    let mut smallest_failure = None::<(u32, Proof)>;
    for start in graph.nodes() {
        meter.spend(cost::SCAN)?;
        if graph.is_cell(start) && !bfs.has_reached(start) {
            let cells = bfs.flood(start, |node| graph.neighbours(node), meter)?;
            let island = measure_island(problem, cells, &mut first_pins, meter)?;
            if let Err(proof) = survey.add(&island, &supply).and_then(|()| check_colours(problem, &island))
                && smallest_failure.as_ref().is_none_or(|&(size, _)| island.piece.size < size)
            {
                smallest_failure = Some((island.piece.size, proof));
            }
            meter.charge(3 * cost::ALLOCATION);
        }
    }
    let Survey { islands, groups, .. } = survey;
    let k = problem.k as u64;
    if islands > k {
        return Err(Proof::TooManyIslands { islands }.into());
    } else if let Some((_, proof)) = smallest_failure {
        return Err(proof.into());
    } else if !groups.contains(k) {
        return Err(Proof::IslandsMissK { islands, groups: k.clamp(groups.min, groups.max) }.into());
    }
    survey.check_room(problem, meter)?;
    if islands <= MOST_ISLANDS as u64 {
        check_packing(problem, &survey.first_islands, meter)?;
    }
    Ok(())
}

/// Adds up the cells of an island. For each class, `first_pins` has the first of its pins that was met, if any was, and the first
/// cell of that pin's island.
fn measure_island(
    problem: &Problem,
    cells: &[NodeId],
    first_pins: &mut [Option<(NodeId, NodeId)>],
    meter: &Meter,
) -> Result<Island, Ended> {
    let graph = &problem.graph;
    let mut island = Island { first: cells[0], ..Island::default() };
    for &node in cells {
        island.piece = island.piece + Piece::of_cell(problem, node);
        if graph.has_chessboard_colours() {
            island.dark += u64::from(graph.is_dark(node));
        }
        if let Some(class) = problem.pin(node) {
            let (pin, home) = *first_pins[class].get_or_insert((node, island.first));
            if home != island.first {
                let group = problem.classes[class].numbers[0];
                return Err(
                    Proof::PinsOnIslands { at: graph.place(pin), other: graph.place(node), group }.into()
                );
            } else if pin == node {
                island.taken += problem.classes[class].windows.times(1);
            }
        }
        meter.spend(cost::TOUCH)?;
    }
    Ok(island)
}

impl Survey {
    fn add(&mut self, island: &Island, supply: &GroupSupply) -> Result<(), Proof> {
        let problem = supply.problem;
        let pinned = u64::from(island.piece.pinned);
        let unpinned = problem.unpinned_groups() as u64;
        self.islands += 1;
        self.without_pins += u64::from(pinned == 0);
        if problem.has_pins() && pinned == 0 && self.without_pins > unpinned {
            return Err(Proof::NoGroupForIsland { at: problem.graph.place(island.first), unpinned });
        }
        self.groups = self.groups + supply.fill_exactly(island)? + Window::new(pinned, pinned);
        for measure in Measure::PAIR {
            let room = island.rest()[measure].max;
            if self.first_islands.is_empty() || room > self.roomiest[measure].0 {
                self.roomiest[measure] = (room, island.first);
            }
        }
        if self.first_islands.len() < MOST_ISLANDS {
            self.first_islands.push(*island);
        }
        Ok(())
    }

    /// Each unpinned group must fit on some island.
    fn check_room(&self, problem: &Problem, meter: &Meter) -> Result<(), Ended> {
        for class in &problem.classes[..problem.unpinned_classes] {
            for measure in Measure::PAIR {
                let needed = class.windows[measure].min;
                let (room, first) = self.roomiest[measure];
                if needed > room {
                    let at = problem.graph.place(first);
                    return Err(Proof::NoIslandForGroup {
                        at,
                        group: class.numbers[0],
                        measure,
                        needed,
                        room,
                    }
                    .into());
                }
            }
            meter.spend(cost::TOUCH)?;
        }
        Ok(())
    }
}

/// The groups on an island must make up the difference between its chessboard colours.
fn check_colours(problem: &Problem, island: &Island) -> Result<(), Proof> {
    let cells = u64::from(island.piece.size);
    let size = problem.hull.size;
    let fewer = island.dark.min(cells - island.dark);
    let more = cells - fewer;
    // The most by which one chessboard colour can outnumber the other in a group. That is not monotone in the size, but it is in
    // steps of two, so the two largest sizes are tried.
    let excess = colour_excess(size.max).max(colour_excess((size.max - 1).max(size.min)));
    let most_groups = (cells / size.min).min(problem.k as u64);
    if problem.graph.has_chessboard_colours() && more - fewer > excess * most_groups {
        return Err(Proof::Colouring { at: problem.graph.place(island.first), more, fewer });
    }
    Ok(())
}

/// The most by which one colour can outnumber the other in a connected group. A spanning tree has `size - 1` edges, each with
/// one end in the rarer colour, and a cell has at most four edges.
fn colour_excess(size: u64) -> u64 {
    size - 2 * (size - 1).div_ceil(4)
}

/// With more islands, or more unpinned groups, the packing search would seldom finish. It recurses once for each group.
const MOST_ISLANDS: usize = 64;
const MOST_GROUPS: usize = 64;

/// The search that packs groups into islands gives up after this many looks at an island or a group. More would decide more
/// problems, and delay the next look at the time limit.
const MOST_STEPS: usize = 50_000;

/// Packs unpinned groups of different classes into all the islands of the map, by their amounts alone. This is bin packing, so
/// the search is bounded, and one that runs out proves nothing.
fn check_packing(problem: &Problem, islands: &[Island], meter: &Meter) -> Result<(), Ended> {
    let classes = &problem.classes[..problem.unpinned_classes];
    // With one unpinned class, packing adds nothing to the earlier check of how many groups each island can hold.
    if classes.len() < 2 || islands.len() < 2 || problem.unpinned_groups() > MOST_GROUPS {
        return Ok(());
    }
    let mut groups: Vec<Windows> =
        classes.iter().flat_map(|class| class.numbers.iter().map(|_| class.windows)).collect();
    // Large groups fit on the fewest islands, so they are packed first.
    groups.sort_by_key(|windows| Reverse((windows.size.min, windows.sum.min)));
    let whole = Packer::run(&groups, islands.to_vec(), meter)?;
    if whole == Packed::Possible {
        return Ok(());
    }
    // Packing into two bins, one island and all the others joined, is a smaller search, and its proof can name that island.
    let joined = |one: Island, other: Island| Island {
        piece: one.piece + other.piece,
        taken: one.taken + other.taken,
        ..one
    };
    for (index, &island) in islands.iter().enumerate() {
        let others =
            islands[..index].iter().chain(&islands[index + 1..]).copied().fold(Island::default(), joined);
        if Packer::run(&groups, vec![island, others], meter)? == Packed::Impossible {
            return Err(island.unfillable(&problem.graph).into());
        }
    }
    if whole == Packed::Unknown {
        return Ok(());
    }
    Err(Proof::IslandsUnpackable { at: problem.graph.place(islands[0].first), islands: islands.len() }.into())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Packed {
    Possible,
    Impossible,
    Unknown,
}

struct Packer {
    /// The islands to fill. The windows of each group that is packed into one are added to that island's `taken`.
    islands: Vec<Island>,
    steps: usize,
}

impl Packer {
    fn run(groups: &[Windows], islands: Vec<Island>, meter: &Meter) -> Result<Packed, Stop> {
        let mut packer = Self { islands, steps: 0 };
        let result = packer.pack(groups, 0);
        meter.spend(cost::times(packer.steps, cost::VISIT + cost::TOUCH))?;
        Ok(result)
    }

    /// Tries to assign these groups to islands so that every island is filled. The first group may go only to an island whose
    /// index is `first_island` or more.
    fn pack(&mut self, groups: &[Windows], first_island: usize) -> Packed {
        self.steps += self.islands.len() + groups.len();
        if !self.can_be_filled_by(groups) {
            return Packed::Impossible;
        }
        let Some((&windows, later)) = groups.split_first() else { return Packed::Possible };
        if self.steps > MOST_STEPS {
            return Packed::Unknown;
        }
        // Groups with equal windows are interchangeable, so the next such group may not go to an earlier island than this one.
        let next_is_alike = later.first() == Some(&windows);
        for index in first_island..self.islands.len() {
            let Island { piece, taken, .. } = &mut self.islands[index];
            *taken += windows.times(1);
            if taken.zip(piece.amount(), |taken, amount| taken.least <= u128::from(amount)).all() {
                let packed = self.pack(later, if next_is_alike { index } else { 0 });
                if packed != Packed::Impossible {
                    return packed;
                }
            }
            self.islands[index].taken -= windows.times(1);
        }
        Packed::Impossible
    }

    /// Whether these groups together can make up what the islands still lack.
    fn can_be_filled_by(&self, groups: &[Windows]) -> bool {
        let supply = groups.iter().fold(Capacities::default(), |all, group| all + group.times(1));
        let lacking =
            self.islands.iter().fold(Capacities::default(), |all, island| all + island.rest().times(1));
        lacking.zip(supply, |lacking, supply| lacking.least <= supply.most).all()
    }
}
