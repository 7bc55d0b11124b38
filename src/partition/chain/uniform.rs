//! Proposals that are as likely from any split of a pair to another as back.
//!
//! If the valid splits can be listed, one is drawn. Otherwise a few nodes at a time change sides.

use smallvec::SmallVec;

use super::pair::GroupPair;
use crate::partition::graph::{MultiBfs, Node, Word};
use crate::partition::model::Candidates;
use crate::runtime::{Meter, Random, Stop, Work};

/// The most cells of a pair whose splits are listed, and the steps after which that is given up.
pub const MOST_LISTED: usize = 36;
const LISTING_STEPS: u64 = 40_000;

/// The tries to move nodes, for each cell of the pair and at most.
const TRIES_PER_CELL: usize = 8;
const MOST_TRIES: usize = 1 << 16;

/// How many nodes a try moves. An exact size takes two, and an exact sum as well often more.
const MOVED: [usize; 8] = [1, 1, 2, 2, 2, 2, 3, 4];

/// Gives `None` if the split stays as it is. `ranks` has each cell's index in the pair.
pub fn redraw(
    pair: &GroupPair,
    most_listed: usize,
    ranks: &[u32],
    random: &mut Random,
    meter: &Meter,
) -> Result<Option<Vec<bool>>, Stop> {
    if let Some(candidates) = &pair.problem.candidates {
        return from_candidates(pair, candidates, ranks, random, meter);
    }
    if pair.len() <= most_listed
        && let Some(splits) = Lister::splits(pair, meter)
    {
        let drawn = splits.get(random.exactly_below(splits.len() as u64) as usize);
        return Ok(drawn.map(|&(mask, taker)| sides_of(pair, mask, taker)));
    }
    let sides = stirred(pair, ranks, random, meter)?;
    Ok(pair.meets_side_rules(&sides, meter).then_some(sides))
}

fn sides_of(pair: &GroupPair, mask: u64, taker: bool) -> Vec<bool> {
    (0..pair.len()).map(|node| (mask >> node & 1 == 1) == taker).collect()
}

/// Every candidate is connected, so a split is valid if both of its sides are candidates of their classes.
fn from_candidates(
    pair: &GroupPair,
    candidates: &Candidates,
    ranks: &[u32],
    random: &mut Random,
    meter: &Meter,
) -> Result<Option<Vec<bool>>, Stop> {
    let root = pair.cells[0];
    let mut chosen = None;
    let mut count = 0;
    for group in (candidates.first_from(root)..candidates.first_from(Node(root.0 + 1)))
        .map(|candidate| candidates.get(candidate))
    {
        let is_inside = group.len() < pair.len()
            && group.iter().all(|&node| pair.cells.get(ranks[node] as usize) == Some(&node));
        for &taker in pair.takers().iter().filter(|_| is_inside) {
            let mut sides = vec![!taker; pair.len()];
            for &node in group {
                sides[ranks[node] as usize] = taker;
            }
            if pair.is_valid(&sides, meter) {
                count += 1;
                chosen = if random.exactly_below(count) == 0 { Some(sides) } else { chosen };
            }
        }
        meter.spend(10 + 2 * group.len() as Work)?;
    }
    Ok(chosen)
}

/// Grows the side of the first node in every way, on bitmasks.
struct Lister<'a> {
    pair: &'a GroupPair<'a>,
    neighbours: Vec<u64>,
    /// By quantity.
    held: Vec<u64>,
    /// Each is that side, and the group that takes it.
    splits: Vec<(u64, bool)>,
    steps_left: u64,
    meter: &'a Meter,
}

impl<'a> Lister<'a> {
    /// The valid ones, unless it runs out of steps.
    fn splits(pair: &'a GroupPair, meter: &'a Meter) -> Option<Vec<(u64, bool)>> {
        let neighbours = Node::range(0..pair.len())
            .map(|node| pair.arcs.around(node).map(|other| 1 << other.0).sum())
            .collect();
        let held = vec![0; pair.quantities.len()];
        let mut lister =
            Self { pair, neighbours, held, splits: Vec::new(), steps_left: LISTING_STEPS, meter };
        lister.grow(0, 1, 1);
        meter.charge(25 * (LISTING_STEPS - lister.steps_left));
        (lister.steps_left > 0).then_some(lister.splits)
    }

    /// Adds each of the `offers` in turn. `seen` are the nodes that were ever offered.
    fn grow(&mut self, side: u64, mut offers: u64, seen: u64) {
        let pair = self.pair;
        while offers != 0 && self.steps_left > 0 && !self.meter.is_stopped() {
            let node = offers.first();
            let side = side | offers.lowest();
            offers = offers & (offers - 1);
            self.steps_left -= 1;
            let mut fits = true;
            let mut is_valid = [true; 2];
            for (held, quantity) in self.held.iter_mut().zip(&pair.quantities) {
                *held += quantity.loads[node];
                fits &= *held <= quantity.windows[0].max.max(quantity.windows[1].max);
                is_valid = [0, 1].map(|taker| is_valid[taker] & quantity.windows[taker].contains(*held));
            }
            for &taker in pair.takers().iter().filter(|&&taker| is_valid[usize::from(taker)]) {
                let has_rules = pair.problem.has_side_rules();
                if self.leaves_one_piece(side)
                    && (!has_rules || pair.meets_side_rules(&sides_of(pair, side, taker), self.meter))
                {
                    self.splits.push((side, taker));
                }
            }
            if fits {
                self.grow(side, offers | self.neighbours[node] & !seen, seen | self.neighbours[node]);
            }
            self.held
                .iter_mut()
                .zip(&pair.quantities)
                .for_each(|(held, quantity)| *held -= quantity.loads[node]);
        }
    }

    fn leaves_one_piece(&self, side: u64) -> bool {
        let rest = !side & ((1 << self.pair.len()) - 1);
        let mut waiting = rest.lowest();
        let mut unreached = rest ^ rest.lowest();
        while waiting != 0 && unreached != 0 {
            let new = self.neighbours[waiting.first()] & unreached;
            waiting = waiting & (waiting - 1) | new;
            unreached = unreached ^ new;
        }
        rest != 0 && unreached == 0
    }
}

/// A walk among the splits that meet every rule but the user's own.
struct Stirrer<'a> {
    pair: &'a GroupPair<'a>,
    sides: Vec<bool>,
    /// Those of the second group.
    size: usize,
    held: Vec<u64>,
    floods: MultiBfs,
}

fn stirred(pair: &GroupPair, ranks: &[u32], random: &mut Random, meter: &Meter) -> Result<Vec<bool>, Stop> {
    let sides = vec![false; pair.len()];
    let held = vec![0; pair.quantities.len()];
    let mut stirrer = Stirrer { pair, sides, size: 0, held, floods: MultiBfs::new(pair.len()) };
    meter.for_each(Node::range(0..pair.len()).filter(|&node| pair.sides[node]), 5, |node| {
        stirrer.toggle(node);
    })?;
    let tries = (TRIES_PER_CELL * pair.len()).min(MOST_TRIES);
    // A test of the user's is asked only at the end, and is likelier to pass after a short walk.
    let halvings = if pair.problem.own.is_some() { random.below(tries.ilog2() as usize) } else { 0 };
    for _ in 0..tries >> halvings {
        let count = MOVED[random.below(MOVED.len())];
        let moved: SmallVec<[Node; 4]> =
            (0..count).map(|_| Node(random.exactly_below(pair.len() as u64) as u32)).collect();
        if (1..count).all(|index| !moved[..index].contains(&moved[index])) {
            moved.iter().for_each(|&node| stirrer.toggle(node));
            if !(stirrer.is_balanced()
                && stirrer.keeps_sets(&moved, ranks, meter)
                && stirrer.is_connected(&moved, meter))
            {
                moved.iter().for_each(|&node| stirrer.toggle(node));
            }
        }
        meter.spend(40)?;
    }
    Ok(stirrer.sides)
}

impl Stirrer<'_> {
    #[inline]
    fn toggle(&mut self, node: Node) {
        self.sides[node] ^= true;
        let sign = if self.sides[node] { 1 } else { -1 };
        self.size = self.size.wrapping_add_signed(sign as isize);
        for (held, quantity) in self.held.iter_mut().zip(&self.pair.quantities) {
            *held = held.wrapping_add_signed(sign * quantity.loads[node] as i64);
        }
    }

    fn is_balanced(&self) -> bool {
        (1..self.pair.len()).contains(&self.size)
            && self
                .held
                .iter()
                .zip(&self.pair.quantities)
                .all(|(&held, quantity)| quantity.windows[1].contains(held))
    }

    fn keeps_sets(&self, moved: &[Node], ranks: &[u32], meter: &Meter) -> bool {
        let cells = &self.pair.cells;
        let sets = &self.pair.problem.sets;
        moved.iter().all(|&node| {
            let is_beside = |&&member: &&Node| {
                cells.get(ranks[member] as usize) == Some(&member)
                    && self.sides[ranks[member] as usize] == self.sides[node]
            };
            sets.of(cells[node]).iter().all(|&set| {
                let members = &sets.members[set as usize];
                meter.charge(3 * members.len() as Work);
                sets.faults(set, members.iter().filter(is_beside).count() as u32) == 0
            })
        })
    }

    /// Each piece of a group has a node at or next to a moved one, unless the group only gained nodes that don't touch it.
    fn is_connected(&mut self, moved: &[Node], meter: &Meter) -> bool {
        let Self { pair, sides, size, floods, .. } = self;
        [(false, pair.len() - *size), (true, *size)].into_iter().all(|(side, size)| {
            let members = |near: Node| {
                meter.charge(8 + 3 * pair.arcs.degree(near) as Work);
                pair.arcs.around(near).filter(|&other| sides[other] == side)
            };
            let gained = moved.iter().copied().filter(|&node| sides[node] == side);
            let mut near = moved.iter().flat_map(|&node| members(node));
            if gained.clone().count() < size && near.all(|node| moved.contains(&node)) {
                return false;
            }
            floods.spread(
                moved.iter().flat_map(|&node| members(node)).chain(gained),
                pair.len() + 1,
                members,
            );
            floods.is_whole()
        })
    }
}
