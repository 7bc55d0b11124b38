//! The shape of the frontier: the order in which the cells are done, and the signatures that each cell can lead to.
//!
//! Each cell of the frontier is in one of a few numbered *places*. Time grows exponentially with their number, which is the
//! order's vertex separation.
//!
//! A [`Signature`] is all that the rest of the grid needs to know about the cells that are done, amounts aside. For each place it has
//! the *piece* that the cell is connected to so far, and the *slot*, which is the number of that piece's group among the open groups.
//! A group is closed with its last cell, and its places are then blank, like those of holes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::partition::graph::{Bfs, CellGraph, Lattice, NodeId, Word};
use crate::partition::model::Problem;
use crate::runtime::{Meter, Stop, cost};

/// The most cells in a frontier, since each cell's piece and slot are numbered from 1 in four bits.
pub const MOST_PLACES: usize = 15;

/// A greedy order of the cells is preferred to going row by row only if its frontier is this many cells shorter, because rows
/// allow pruning by planarity and symmetry.
const LATTICE_BONUS: usize = 3;

/// The greedy order looks at this many neighbours of each cell of the frontier. Looking at all would take quadratic time round a hub.
const MOST_CANDIDATES: usize = 32;

/// How the frontier changes when the count passes one node. A *place* here is a position in the frontier, and sets of them
/// are bitmasks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Advance {
    /// The index of the frontier's layout (which of its positions hold cells) before the node. It is called a *column*, since
    /// going row by row it is the node's column.
    pub from: usize,
    /// The index of the frontier's layout (which of its positions hold cells) after the node.
    pub to: usize,
    /// Whether the node is a cell and not a hole.
    pub is_cell: bool,
    /// The position in the frontier that the node takes.
    pub place: usize,
    /// A bit for each position in the frontier that holds a neighbour of the node.
    pub touching: u16,
    /// A bit for each position in the frontier whose cell leaves the frontier or moves to another position.
    pub leaving: u16,
    /// The node takes over position `place`. If the cell that was there stays in the frontier, this is its new position.
    pub displaced_to: Option<usize>,
    /// Whether the rest of the grid is its own mirror image, so that states which mirror each other can be merged.
    pub may_mirror: bool,
}

#[derive(Clone, Copy)]
pub struct SweepStep {
    pub node: NodeId,
    /// How the node changes the frontier, as an index into [`SweepOrder::advances`].
    pub advance: u32,
}

/// The order in which the frontier count gives the nodes to groups.
#[derive(Default)]
pub struct SweepOrder {
    pub steps: Vec<SweepStep>,
    /// The different ways in which a node changes the frontier. Many nodes share one.
    pub advances: Vec<Advance>,
    pub columns: usize,
    pub places: usize,
    /// The lattice, if the count goes along its rows. The frontier then has one layout for each of the lattice's columns.
    pub lattice: Option<Lattice>,
    /// The index of each node in `steps`.
    pub rank: Vec<u32>,
    /// The index of each entry of `advances`.
    numbers: FxHashMap<Advance, u32>,
}

/// A cell in the frontier of the greedy order.
#[derive(Clone, Copy)]
struct FrontierCell {
    node: NodeId,
    /// The number of this cell's neighbours that are not in the order yet.
    waiting: usize,
    /// How many neighbours at the start of this cell's adjacency list are known to be in the order already.
    passed: usize,
}

impl SweepOrder {
    /// Orders the cells by rows or greedily, whichever is better. Gives `None` if both make the frontier too long.
    pub fn of(problem: &Problem, meter: &Meter) -> Result<Option<Self>, Stop> {
        let graph = &problem.graph;
        let lattice = graph.lattice().filter(|lattice| places_of(*lattice) <= MOST_PLACES);
        let to_beat = lattice.map_or(MOST_PLACES, |lattice| places_of(lattice).saturating_sub(LATTICE_BONUS));
        if !graph.is_full_rectangle()
            && let Some(order) = Self::greedy(graph, to_beat, meter)?
        {
            return Ok(Some(order));
        }
        lattice.map(|lattice| Self::by_rows(problem, lattice, meter)).transpose()
    }

    /// Orders the cells row by row. The frontier is the last cell done in each column and, with eight neighbours, the corner cell
    /// `c`:
    ///
    /// ```text
    /// . . c 3 4      places 0 to 4 are the columns; the next cell goes under place 3
    /// 0 1 2 ?
    /// ```
    fn by_rows(problem: &Problem, lattice: Lattice, meter: &Meter) -> Result<Self, Stop> {
        let width = lattice.width;
        let is_symmetric = is_symmetric(problem, lattice, meter)?;
        let rank = vec![0; problem.graph.len()];
        let mut order = Self {
            columns: width,
            places: places_of(lattice),
            lattice: Some(lattice),
            rank,
            ..Self::default()
        };
        let corner = u16::from(lattice.diagonal) << width;
        for step in 0..lattice.height * width {
            let x = step % width;
            let node = lattice.node(step / width, step % width);
            let advance = Advance {
                from: x,
                to: (x + 1) % width,
                is_cell: problem.graph.is_cell(node),
                place: x,
                touching: 1 << x | 1 << x >> 1 | u16::from(lattice.diagonal) << (x + 1) | corner,
                leaving: 1 << x | corner,
                displaced_to: (lattice.diagonal && x + 1 < width).then_some(width),
                may_mirror: is_symmetric && x + 1 == width,
            };
            order.push(node, advance);
            meter.spend(cost::HASH)?;
        }
        Ok(order)
    }

    /// Orders the cells by always taking the neighbour of the frontier that leaves the smallest frontier. Gives `None` if the
    /// frontier would have more than `most_places` cells.
    fn greedy(graph: &CellGraph, most_places: usize, meter: &Meter) -> Result<Option<Self>, Stop> {
        let (roots, behind) = subtree_sizes(graph, meter)?;
        let mut order = Self { rank: meter.filled(u32::MAX, graph.len())?, ..Self::default() };
        let mut roots = roots.into_iter();
        // Numbers the frontier's layouts, each of which is a bitmask of the positions that hold a cell.
        let mut columns = FxHashMap::from_iter([(0_u16, 0)]);
        let mut frontier = [FrontierCell { node: NodeId::NONE, waiting: 0, passed: 0 }; MOST_PLACES];
        let mut taken = 0_u16;
        while let Some(node) =
            order.best_next(graph, &mut frontier, taken, &behind, meter).or_else(|| roots.next())
        {
            let touching =
                places_around(graph, node, &frontier, taken).fold(0, |all, place| all | 1 << place);
            let mut leaving = 0;
            for place in u64::from(taken).ones() {
                frontier[place].waiting -= usize::from(touching >> place & 1);
                leaving |= u16::from(frontier[place].waiting == 0) << place;
            }
            let from = columns[&taken];
            let place = (taken ^ leaving).trailing_ones() as usize;
            if place >= most_places {
                return Ok(None);
            }
            let waiting = graph.neighbours(node).filter(|&other| !order.has(other)).count();
            frontier[place] = FrontierCell { node, waiting, passed: 0 };
            taken = (taken ^ leaving) | 1 << place;
            order.places = order.places.max(place + 1);
            let count = columns.len();
            let to = *columns.entry(taken).or_insert(count);
            order.push(
                node,
                Advance {
                    from,
                    to,
                    is_cell: true,
                    place,
                    touching,
                    leaving,
                    displaced_to: None,
                    may_mirror: false,
                },
            );
            meter.spend(3 * cost::HASH)?;
        }
        Ok(Some(Self { columns: columns.len(), ..order }))
    }

    /// The next cell for the greedy order: the neighbour of the frontier that makes it grow least. Of equals it takes the one
    /// with the smallest subtree in `behind`, which gives a tree a frontier of logarithmic size.
    fn best_next(
        &self,
        graph: &CellGraph,
        frontier: &mut [FrontierCell],
        taken: u16,
        behind: &[u32],
        meter: &Meter,
    ) -> Option<NodeId> {
        let is_waiting = |node: NodeId| graph.is_cell(node) && !self.has(node);
        for cell in frontier.iter_mut().filter(|cell| cell.waiting > 0) {
            while !is_waiting(graph.arcs.nth(cell.node, cell.passed)) {
                cell.passed += 1;
            }
        }
        let candidates = |place: usize| {
            let FrontierCell { node, passed, .. } = frontier[place];
            let rest = (passed..graph.around(node).len()).map(move |index| graph.arcs.nth(node, index));
            rest.take(MOST_CANDIDATES).filter(|&other| is_waiting(other))
        };
        u64::from(taken).ones().flat_map(candidates).min_by_key(|&node| {
            meter.charge(3 * cost::VISIT);
            let freed = places_around(graph, node, frontier, taken)
                .filter(|&place| frontier[place].waiting == 1)
                .count();
            let stays = graph.neighbours(node).any(is_waiting);
            (isize::from(stays) - freed as isize, behind[node])
        })
    }

    /// Whether this node is in the greedy order already.
    fn has(&self, node: NodeId) -> bool {
        self.rank[node] != u32::MAX
    }

    fn push(&mut self, node: NodeId, advance: Advance) {
        let number = *self.numbers.entry(advance).or_insert_with(|| {
            self.advances.push(advance);
            self.advances.len() as u32 - 1
        });
        self.rank[node] = self.steps.len() as u32;
        self.steps.push(SweepStep { node, advance: number });
    }
}

/// The positions in the frontier that hold a neighbour of `node`. `taken` has a bit for each position in use.
fn places_around(
    graph: &CellGraph,
    node: NodeId,
    frontier: &[FrontierCell],
    taken: u16,
) -> impl Iterator<Item = usize> {
    u64::from(taken)
        .ones()
        .filter(move |&place| graph.around(node).any(|other| other == frontier[place].node))
}

fn places_of(lattice: Lattice) -> usize {
    lattice.width + usize::from(lattice.diagonal)
}

/// A first cell of each island, and for each node the size of its subtree in a breadth-first search from there.
fn subtree_sizes(graph: &CellGraph, meter: &Meter) -> Result<(Vec<NodeId>, Vec<u32>), Stop> {
    let mut bfs = Bfs::new(graph.len());
    let mut roots = Vec::new();
    let mut sizes = vec![0; graph.len()];
    let mut from_children = vec![0; graph.len()];
    for root in graph.nodes() {
        meter.spend(cost::SCAN)?;
        if graph.is_cell(root) && !bfs.has_reached(root) {
            roots.push(root);
            // This goes from the last cell that was reached to the first, so a neighbour without a size yet can serve as the parent.
            for &node in bfs.flood(root, |node| graph.neighbours(node), meter)?.iter().rev() {
                sizes[node] = from_children[node] + 1;
                if let Some(parent) = graph.neighbours(node).find(|&other| sizes[other] == 0) {
                    from_children[parent] += sizes[node];
                }
                meter.spend(cost::VISIT)?;
            }
        }
    }
    Ok((roots, sizes))
}

/// Whether every row reads the same from both ends.
fn is_symmetric(problem: &Problem, lattice: Lattice, meter: &Meter) -> Result<bool, Stop> {
    let content = |node: NodeId| (problem.graph.is_cell(node), problem.values()[node]);
    for row in (0..lattice.height).map(|y| (0..lattice.width).map(move |x| lattice.node(y, x))) {
        meter.spend(cost::times(row.len(), cost::TOUCH))?;
        if !row.clone().map(content).eq(row.rev().map(content)) {
            return Ok(false);
        }
    }
    Ok(!problem.has_pins())
}

/// In a [`Transition`], stands in for the slot of a group that has not begun or is finished.
pub const NO_SLOT: u8 = 15;

/// A temporary number for the piece that the new cell is in, until the frontier's pieces are numbered again.
const JOINED: u8 = 16;

/// How the frontier's cells are connected and grouped. Byte i has the piece and the slot of the cell at position i, or 0 if no
/// open group is there. Both are numbered from 1 as they first appear, so frontiers that look alike are equal.
///
/// ```text
/// bit   7 6 5 4   3 2 1 0
///       slot      piece
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Signature(u128);

/// Which open group a cell joins, and how the open groups are numbered afterwards. Slots count from 0 here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transition {
    pub action: Action,
    /// The slot of the cell's group before the step, or [`NO_SLOT`] if the cell begins a new group.
    pub from: u8,
    /// The slot of the cell's group after the step, or [`NO_SLOT`] if the group is closed.
    pub to: u8,
    /// Bits 4s to 4s + 3 hold the new number of slot s, or [`NO_SLOT`].
    slots: u64,
    /// Whether this step replaced the frontier by its mirror image, so that a sampler must mirror all later cells.
    pub mirrors: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    /// The cell is a hole.
    Skip,
    /// The cell joins a group that stays open.
    Grow,
    /// The cell is its group's last.
    Close,
}

impl Transition {
    /// Each slot that stays open, and where it goes.
    pub fn kept_slots(self) -> impl Iterator<Item = (usize, usize)> {
        let target = move |slot: usize| (slot, (self.slots >> (4 * slot) & 15) as usize);
        (0..MOST_PLACES).map(target).filter(|&(_, to)| to != usize::from(NO_SLOT))
    }
}

/// For each position in the frontier, the connected piece and the slot of its cell.
#[derive(Clone, Copy)]
struct Places {
    pieces: [u8; 16],
    slots: [u8; 16],
}

impl Signature {
    pub fn open_groups(self) -> usize {
        self.places().slots.into_iter().fold(0, u8::max).into()
    }

    pub fn pieces(self) -> usize {
        self.places().pieces.into_iter().fold(0, u8::max).into()
    }

    #[inline]
    fn places(self) -> Places {
        let bytes = self.0.to_le_bytes();
        Places { pieces: bytes.map(|byte| byte & 15), slots: bytes.map(|byte| byte >> 4) }
    }
}

/// The frontier's dimensions and the number of groups, from which the ways to give the next cell to a group are found.
#[derive(Clone, Copy)]
pub struct Frontier {
    pub places: usize,
    pub k: usize,
    /// The length of a row, if the cells are done in rows.
    pub width: usize,
}

impl Frontier {
    /// Visits every signature (pattern of groups on the frontier) that can follow `signature` after one more cell or hole.
    pub fn successors(
        self,
        signature: Signature,
        advance: Advance,
        mut visit: impl FnMut(Signature, Transition),
    ) {
        let before = signature.places();
        let x = advance.place;
        let mut after = before;
        for place in u64::from(advance.leaving).ones() {
            after.pieces[place] = 0;
            after.slots[place] = 0;
        }
        if let Some(place) = advance.displaced_to {
            after.pieces[place] = before.pieces[x];
            after.slots[place] = before.slots[x];
        }
        // The next three are bitmasks of the frontier's pieces, with bit 0 for none: the pieces of each slot, those that stay in
        // the frontier, and those that touch the new cell.
        let mut pieces_of = [0_u32; 17];
        let mut staying = 1;
        let mut touching = 0;
        for place in 0..self.places {
            pieces_of[usize::from(before.slots[place])] |= 1 << before.pieces[place];
            staying |= 1 << after.pieces[place];
            touching |= u32::from(advance.touching >> place & 1) << before.pieces[place];
        }
        // A piece that leaves the frontier could never be joined to the rest of its group.
        let leaving = pieces_of.iter().fold(0, |all, pieces| all | pieces) & !staying;
        let open = before.slots.into_iter().max().unwrap_or(0);
        let mut emit = |places: &Places, action, slot: u8| {
            let (signature, numbers, mirrors) = self.settle(places, advance.may_mirror);
            let target = |slot: u8| numbers[usize::from(slot)].wrapping_sub(1) & NO_SLOT;
            let slots = (1..=open).rev().fold(u64::MAX, |slots, slot| slots << 4 | u64::from(target(slot)));
            let from = if (1..=open).contains(&slot) { slot - 1 } else { NO_SLOT };
            visit(signature, Transition { action, from, to: target(slot), slots, mirrors });
        };
        if !advance.is_cell {
            if leaving == 0 {
                emit(&after, Action::Skip, 0);
            }
            return;
        }
        // The cell joins an open group, or begins a new one in the next slot.
        let last_slot = if usize::from(open) < self.k { open + 1 } else { open };
        for slot in 1..=last_slot {
            let own = pieces_of[usize::from(slot)];
            let joined = own & touching;
            if leaving & !joined != 0 {
                continue;
            }
            let mut next = after;
            next.pieces = next.pieces.map(|piece| if joined >> piece & 1 == 1 { JOINED } else { piece });
            next.pieces[x] = JOINED;
            next.slots[x] = slot;
            emit(&next, Action::Grow, slot);
            // A group can be closed only if this cell joins all its pieces.
            if joined == own {
                next.slots = next.slots.map(|other| if other == slot { 0 } else { other });
                emit(&next, Action::Close, slot);
            }
        }
    }

    /// Packs a frontier in its standard form. Also gives the new number of each slot, and whether that form is the mirror image.
    fn settle(self, places: &Places, may_mirror: bool) -> (Signature, [u8; 17], bool) {
        let (signature, numbers) = self.renumber(places);
        if may_mirror {
            let mut mirrored = *places;
            mirrored.pieces[..self.width].reverse();
            mirrored.slots[..self.width].reverse();
            let (image, image_numbers) = self.renumber(&mirrored);
            if self.preference(image) > self.preference(signature) {
                return (image, image_numbers, true);
            }
        }
        (signature, numbers, false)
    }

    /// Ranks a frontier against its mirror image: the one with more groups on the right is kept. That measured a sixth fewer
    /// states at the peak than an arbitrary choice.
    fn preference(self, signature: Signature) -> (u32, u128) {
        let mut seen = 1_u32;
        let mut score = 0;
        for &slot in signature.places().slots[..self.width].iter().rev() {
            seen |= 1 << slot;
            score += seen.count_ones();
        }
        (score, signature.0)
    }

    /// Numbers the frontier's pieces and slots as they first appear. Gives the packed frontier, and the new number of each slot.
    fn renumber(self, places: &Places) -> (Signature, [u8; 17]) {
        let mut piece_numbers = [0; 17];
        let mut slot_numbers = [0; 17];
        let mut pieces = 0;
        let mut slots = 0;
        let mut bytes = [0; 16];
        let number = |numbers: &mut [u8; 17], count: &mut u8, old: u8| {
            let is_first = u8::from(numbers[usize::from(old)] == 0);
            *count += is_first;
            numbers[usize::from(old)] += is_first * *count;
            numbers[usize::from(old)]
        };
        for place in (0..self.places).filter(|&place| places.slots[place] != 0) {
            bytes[place] = number(&mut piece_numbers, &mut pieces, places.pieces[place])
                | number(&mut slot_numbers, &mut slots, places.slots[place]) << 4;
        }
        (Signature(u128::from_le_bytes(bytes)), slot_numbers)
    }
}

/// The frontier's cells that are in open groups, from left to right, each as its slot and its piece.
type PlaceList = SmallVec<[(u8, u8); 16]>;

/// The bytes of each answer that [`Planarity`] remembers, with room for its table to grow.
const ENTRY_BYTES: usize = 168;

/// Tells whether the pieces of each group can still be joined below the frontier. With four neighbours paths can't cross, so four
/// pieces of the groups `a b a b` can't be. The answers are remembered, since few different lists are left after [`simplified`].
#[derive(Default)]
pub struct Planarity(FxHashMap<PlaceList, bool>);

impl Planarity {
    pub fn allows(&mut self, signature: Signature) -> bool {
        let Places { pieces, slots } = signature.places();
        self.is_joinable(slots.into_iter().zip(pieces).filter(|&(slot, _)| slot != 0).collect())
    }

    pub fn bytes(&self) -> usize {
        ENTRY_BYTES * self.0.len()
    }

    /// Whether each group's pieces on the frontier can be joined without paths that cross. Each recursive call drops a cell from
    /// the list, so the depth is below 16.
    fn is_joinable(&mut self, list: PlaceList) -> bool {
        let list = simplified(list);
        if list.is_empty() {
            return true;
        }
        if let Some(&known) = self.0.get(&list) {
            return known;
        }
        // A cell is spare if its piece has another cell in the list. A path may wall a spare cell in, since its piece can still
        // be reached at the other cell.
        let is_spare = |&place: &usize| list.iter().filter(|&&other| other == list[place]).count() > 1;
        let is_joinable = (0..list.len()).filter(is_spare).any(|place| {
            let mut rest = list.clone();
            rest.remove(place);
            self.is_joinable(rest)
        });
        self.0.insert(list, is_joinable);
        is_joinable
    }
}

/// Shortens a list of the frontier's cells: it joins neighbours of one group, and drops the groups that are in one piece. Neither
/// step can keep another group's pieces apart.
fn simplified(mut list: PlaceList) -> PlaceList {
    loop {
        let mut kept = 0;
        for place in 0..list.len() {
            let this = list[place];
            let before = list[kept.max(1) - 1];
            let is_same_slot = kept > 0 && this.0 == before.0;
            if !is_same_slot {
                list[kept] = this;
                kept += 1;
            } else if this != before {
                list.iter_mut().filter(|other| **other == this).for_each(|other| *other = before);
            }
        }
        list.truncate(kept);
        let mut pieces_of = [0_u16; 16];
        for &(slot, piece) in &list {
            pieces_of[usize::from(slot)] |= 1 << piece;
        }
        list.retain(|&mut (slot, _)| !pieces_of[usize::from(slot)].is_power_of_two());
        if list.len() == kept || list.is_empty() {
            return list;
        }
    }
}

/// Two cells of the frontier that are in one group but in different pieces, with no cell of that group between them. Shorter gaps
/// sort first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct PieceGap {
    /// The fewest new cells that can join the two pieces across this gap.
    cells: u8,
    left: u8,
    right: u8,
}

/// For each open group, by its slot counted from 1: the fewest new cells that join its pieces, if column `x` is next. Pieces in
/// columns 2 and 5 need cells under columns 2 to 5, which counts as 3, because callers add 1 for the group's last cell.
pub fn bridges(signature: Signature, x: usize) -> [u8; 16] {
    let Places { mut pieces, slots } = signature.places();
    let mut bridges = [0; 16];
    let mut last_place = [None; 16];
    let mut gaps = [PieceGap::default(); 16];
    let mut count = 0;
    for (place, slot) in (0..).zip(slots).filter(|&(_, slot)| slot != 0) {
        let last = last_place[usize::from(slot)].replace(place);
        if let Some(last) = last.filter(|&last| pieces[usize::from(last)] != pieces[usize::from(place)]) {
            // The frontier's newest cell is one row lower and can be reached from its side, which saves a cell.
            let cells = place - last - u8::from(usize::from(last) + 1 == x);
            gaps[count] = PieceGap { cells, left: last, right: place };
            count += 1;
        }
    }
    gaps[..count].sort_unstable();
    // The shortest gaps that join all pieces are a minimum spanning tree.
    for &PieceGap { cells, left, right } in &gaps[..count] {
        let one = pieces[usize::from(left)];
        let other = pieces[usize::from(right)];
        if one != other {
            bridges[usize::from(slots[usize::from(left)])] += cells;
            pieces = pieces.map(|piece| if piece == one { other } else { piece });
        }
    }
    bridges
}
