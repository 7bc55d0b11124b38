//! Proposals for the uniform weighting. Each is as likely to lead from one split of a pair to another as back.
//!
//! If the valid splits of the pair can be listed, one of them is drawn. Two groups of three cells on these six have three:
//!
//! ```text
//! a a a    a a b    a b b
//! b b b    a b b    a a b
//! ```
//!
//! Otherwise a random walk moves a few nodes at a time to the other side, and undoes each move that breaks a rule. The nodes are
//! drawn without a look at the split, so a move and its reverse have the same chance.
//!
//! Under exact rules few such moves are valid. So half of the walks make *excursions* instead: they move under wider windows until
//! the split is valid again, and go back if that takes too long. An excursion has the same chance as its reverse too.
//!
//! Which way is taken never depends on the present split. A listing visits at most [`LISTING_STEPS`] sets, and a walk makes about
//! [`TRIES_PER_CELL`] tries for each cell.

use smallvec::SmallVec;

use super::pair::{GroupPair, PairSide, SharedQuantity};
use crate::partition::graph::{Growth, MaskGraph, MultiBfs, NodeId};
use crate::partition::model::Candidates;
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// Listing all splits of two groups is tried if they have at most this many cells together. It gives up after `LISTING_STEPS`.
/// Drawing from a list mixes better than a random walk, but takes exponential time.
pub const MOST_LISTED: usize = 36;

/// Draws a valid split of the two groups' cells, or gives `None` if they stay as they are.
pub fn propose(
    pair: &GroupPair,
    most_listed: usize,
    random: &mut Random,
    meter: &Meter,
) -> Result<Option<Vec<PairSide>>, Stop> {
    if let Some(candidates) = &pair.problem.candidates {
        return draw_from_candidates(pair, candidates, random, meter);
    }
    if pair.len() <= most_listed
        && let Some(splits) = list_splits(pair, meter)
    {
        let drawn = splits.get(random.exactly_below(splits.len() as u64) as usize);
        return Ok(drawn.map(|split| split.sides(pair)));
    }
    let sides = Stirrer::new(pair, meter)?.walk(random, meter)?;
    Ok(pair.meets_side_rules(&sides, meter).then_some(sides))
}

/// Draws among the splits in which both groups are candidates, by trying each candidate through the pair's first cell.
fn draw_from_candidates(
    pair: &GroupPair,
    candidates: &Candidates,
    random: &mut Random,
    meter: &Meter,
) -> Result<Option<Vec<PairSide>>, Stop> {
    let root = pair.cells[0];
    let mut chosen = None;
    let mut count = 0;
    for candidate in candidates.first_from(root)..candidates.first_from(NodeId(root.0 + 1)) {
        let group = candidates.get(candidate);
        meter.spend(cost::VISIT + cost::times(group.len(), cost::SCAN))?;
        if group.len() >= pair.len() || !group.iter().all(|&cell| pair.contains(cell)) {
            continue;
        }
        for &taker in pair.takers() {
            let mut sides = vec![taker.other(); pair.len()];
            for &cell in group {
                sides[pair.node_of(cell)] = taker;
            }
            if pair.is_valid(&sides, meter) {
                count += 1;
                if random.exactly_below(count) == 0 {
                    chosen = Some(sides);
                }
            }
        }
    }
    Ok(chosen)
}

/// Listing the splits of two groups gives up after this many connected sets of cells. More would list larger groups, and waste
/// more where it fails.
const LISTING_STEPS: u64 = 40_000;

/// The measured work of testing one connected set of cells as one half of a split.
const LISTING_STEP_WORK: Work = 25;

/// A split in which the group `taker` has the nodes of `mask`, and the other group has the rest.
#[derive(Clone, Copy)]
struct MaskSplit {
    mask: u64,
    taker: PairSide,
}

impl MaskSplit {
    fn sides(self, pair: &GroupPair) -> Vec<PairSide> {
        let side_of = |node| if self.mask >> node & 1 == 1 { self.taker } else { self.taker.other() };
        (0..pair.len()).map(side_of).collect()
    }
}

/// Lists the valid splits by growing the group of the first node in every way. Gives `None` if that takes too many steps.
fn list_splits(pair: &GroupPair, meter: &Meter) -> Option<Vec<MaskSplit>> {
    let neighbours = |node| pair.arcs.around(node).map(|other| 1 << other.0).sum();
    let graph = MaskGraph::<u64>::new(NodeId::range(0..pair.len()).map(neighbours));
    let has_side_rules = pair.problem.has_side_rules();
    // Row n has what the first n nodes of the growing set hold of each quantity.
    let width = pair.quantities.len();
    let mut held = vec![0; (pair.len() + 1) * width];
    let mut splits = Vec::new();
    let mut steps = 0;
    let gave_up = graph.grow_subsets(0, |mask, node, row| {
        steps += 1;
        if steps == LISTING_STEPS || meter.is_stopped() {
            return Growth::Finish(());
        }
        let mut may_grow = true;
        let mut suits = [true; 2];
        for (index, quantity) in pair.quantities.iter().enumerate() {
            let amount = held[row * width + index] + quantity.loads[node];
            held[(row + 1) * width + index] = amount;
            may_grow &= amount <= quantity.windows[0].max.max(quantity.windows[1].max);
            suits = [0, 1].map(|side| suits[side] & quantity.windows[side].contains(amount));
        }
        let rest = graph.nodes() ^ mask;
        for &taker in pair.takers() {
            let split = MaskSplit { mask, taker };
            if suits[taker as usize]
                && rest != 0
                && graph.is_connected(rest)
                && (!has_side_rules || pair.meets_side_rules(&split.sides(pair), meter))
            {
                splits.push(split);
            }
        }
        if may_grow { Growth::Extend(row + 1) } else { Growth::Prune }
    });
    meter.charge(LISTING_STEP_WORK * steps);
    gave_up.is_none().then_some(splits)
}

/// The random walk among the splits of two groups tries this many moves for each of their cells, up to `MOST_TRIES` in all.
/// Longer walks get further from the old split, and make a step of the chain slower.
const TRIES_PER_CELL: usize = 8;
const MOST_TRIES: usize = 1 << 16;

/// The measured work of trying one move of the random walk, besides its test of connectivity.
const TRY_WORK: Work = 40;

/// Each move of the random walk draws from this list how many nodes change group. Keeping an exact size takes two, and an exact
/// sum often more.
const MOVED: [usize; 8] = [1, 1, 2, 2, 2, 2, 3, 4];

/// An *excursion* is a run of moves under wider windows. It is undone if it has not reached a valid split after this many times
/// the tries of a whole walk. A walk makes at least `FEWEST_EXCURSIONS`, most of which end at their first try. More of either
/// find rarer exact amounts, and waste more where there are none.
const EXCURSION_WALKS: usize = 8;
const FEWEST_EXCURSIONS: u64 = 16;

/// A random walk among the splits that meet every rule but the user's own.
struct Stirrer<'a> {
    pair: &'a GroupPair<'a>,
    sides: Vec<PairSide>,
    /// The number of nodes in the second group.
    size: usize,
    /// What the second group holds of each of the pair's quantities.
    held: Vec<u64>,
    floods: MultiBfs,
}

impl<'a> Stirrer<'a> {
    /// Starts the random walk with the two groups as they are now.
    fn new(pair: &'a GroupPair, meter: &Meter) -> Result<Self, Stop> {
        let mut stirrer = Self {
            pair,
            sides: vec![PairSide::First; pair.len()],
            size: 0,
            held: vec![0; pair.quantities.len()],
            floods: MultiBfs::new(pair.len()),
        };
        let second = NodeId::range(0..pair.len()).filter(|&node| pair.sides[node] == PairSide::Second);
        meter.for_each(second, cost::TOUCH, |node| stirrer.toggle(node))?;
        Ok(stirrer)
    }

    /// Runs the random walk, and gives the group that each node ends in.
    fn walk(mut self, random: &mut Random, meter: &Meter) -> Result<Vec<PairSide>, Stop> {
        let nodes = self.pair.len();
        let mut tries = (TRIES_PER_CELL * nodes).min(MOST_TRIES);
        if self.pair.problem.own.is_some() {
            // The user's test is asked only at the end, and is likelier to pass after a short walk.
            tries >>= random.below(tries.ilog2() as usize);
        }
        let quantities = &self.pair.quantities;
        if quantities.iter().all(|quantity| quantity.leeway == 0) || random.below(2) == 0 {
            for _ in 0..tries {
                self.try_move(false, random, meter)?;
            }
            return Ok(self.sides);
        }
        // On average, an excursion (moves under wider windows until the split is valid again) takes as many tries as there are
        // splits within the wider windows for each valid one.
        let mut excursions = tries as u64;
        for quantity in quantities {
            let amounts = quantity.windows[0].max - quantity.windows[0].min + 1;
            excursions /= 1 + 2 * quantity.leeway / amounts;
        }
        for _ in 0..excursions.max(FEWEST_EXCURSIONS) {
            self.excursion(EXCURSION_WALKS * tries, random, meter)?;
        }
        Ok(self.sides)
    }

    /// Moves nodes under widened windows until the split meets the true ones again. Undoes them all if that takes more than
    /// `tries`.
    fn excursion(&mut self, tries: usize, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
        let mut moved = Vec::new();
        for _ in 0..tries {
            moved.extend(self.try_move(true, random, meter)?);
            if self.is_balanced(false) {
                return Ok(());
            }
        }
        meter.for_each(moved, cost::TOUCH, |node| self.toggle(node))
    }

    /// Moves a few random nodes to the other group, and gives them. If that breaks a rule, it moves them back and gives none.
    fn try_move(
        &mut self,
        has_leeway: bool,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<SmallVec<[NodeId; 4]>, Stop> {
        meter.spend(TRY_WORK)?;
        let count = MOVED[random.below(MOVED.len())];
        let nodes = self.pair.len() as u64;
        let moved: SmallVec<[NodeId; 4]> =
            (0..count).map(|_| NodeId(random.exactly_below(nodes) as u32)).collect();
        if (1..count).all(|index| !moved[..index].contains(&moved[index])) {
            moved.iter().for_each(|&node| self.toggle(node));
            if self.is_balanced(has_leeway)
                && self.keeps_sets(&moved, meter)
                && self.is_connected(&moved, meter)
            {
                return Ok(moved);
            }
            moved.iter().for_each(|&node| self.toggle(node));
        }
        Ok(SmallVec::new())
    }

    /// Moves a node to the other group.
    #[inline]
    fn toggle(&mut self, node: NodeId) {
        self.sides[node] = self.sides[node].other();
        let sign = if self.sides[node] == PairSide::Second { 1 } else { -1 };
        self.size = self.size.wrapping_add_signed(sign as isize);
        for (held, quantity) in self.held.iter_mut().zip(&self.pair.quantities) {
            *held = held.wrapping_add_signed(sign * quantity.loads[node] as i64);
        }
    }

    fn is_balanced(&self, has_leeway: bool) -> bool {
        let fits = |(&held, quantity): (&u64, &SharedQuantity)| {
            let leeway = if has_leeway { quantity.leeway } else { 0 };
            quantity.windows[PairSide::Second as usize].distance_to(held) <= leeway
        };
        (1..self.pair.len()).contains(&self.size) && self.held.iter().zip(&self.pair.quantities).all(fits)
    }

    /// Whether the moved nodes keep the rules on cells that must be together or apart.
    fn keeps_sets(&self, moved: &[NodeId], meter: &Meter) -> bool {
        let pair = self.pair;
        let sets = &pair.problem.sets;
        moved.iter().all(|&node| {
            let shares_group =
                |&&cell: &&NodeId| pair.contains(cell) && self.sides[pair.node_of(cell)] == self.sides[node];
            sets.of(pair.cells[node]).iter().all(|&set| {
                let members = &sets.members[set as usize];
                meter.charge(cost::times(members.len(), cost::SCAN));
                sets.faults(set, members.iter().filter(shares_group).count() as u32) == 0
            })
        })
    }

    /// Whether both groups are still connected. Every piece of a group has a moved node or a neighbour of one, so floods from
    /// those nodes decide it. The exception is a group that only gained nodes which don't touch it, and that is tested first.
    fn is_connected(&mut self, moved: &[NodeId], meter: &Meter) -> bool {
        let Self { pair, sides, size, floods, .. } = self;
        [(PairSide::First, pair.len() - *size), (PairSide::Second, *size)].into_iter().all(|(side, size)| {
            let members_around = |node: NodeId| {
                meter.charge(cost::edges(pair.arcs.degree(node)));
                pair.arcs.around(node).filter(|&other| sides[other] == side)
            };
            let gained = moved.iter().copied().filter(|&node| sides[node] == side);
            let near = || moved.iter().flat_map(|&node| members_around(node));
            if gained.clone().count() < size && near().all(|node| moved.contains(&node)) {
                return false;
            }
            floods.spread(near().chain(gained), pair.len() + 1, members_around);
            floods.is_whole()
        })
    }
}
