//! Exact sums of widely spread values, which annealing would seldom hit by chance.
//!
//! A few dozen flips are possible on a group's border, each of which adds or takes away a known value. Some subset of them
//! brings the group just what it lacks:
//!
//! ```text
//! the group lacks 37;  flips  +512  −130  +268  −345  −907      +512 − 130 − 345 = 37
//! ```
//!
//! Meeting in the middle (Horowitz and Sahni, 1974) finds it: list the sums of all subsets of each half of the flips, sorted,
//! and walk the two lists towards each other. For n flips that takes 2^(n/2) steps.
//!
//! Groups are settled in this way from the outside in. A settled group is never touched again, the unsettled ones still
//! hang together, and the last one is valid because the totals are right.

use std::f64::consts::LOG2_E;
use std::ops::RangeInclusive;

use super::anneal::Annealer;
use super::energy::{Energy, Weights};
use super::schedule::MoveMix;
use crate::partition::graph::{Bfs, GroupId, NodeId, Word};
use crate::partition::local::level::WALL;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// A subset is chosen from one move for each bit of a typical value, and this many more. The extra moves allow for hitting the
/// size too, and for subsets that would cut a group.
const SPARE_FLIPS: f64 = 12.0;
const MOST_FLIPS: usize = 36;

/// The most subsets of moves with the right sum that are tested for keeping the groups connected, before the try is given up.
const MOST_TESTS: usize = 300;

/// After this many failures in a row to make a group valid, the group that was made valid last may be changed again.
const TRIES: usize = 20;

/// The search ends after it has gone back on a finished group this many times, and once more for each group.
const RETREATS: usize = 20;

/// The weights with which the unfinished groups are briefly annealed between tries, so that other moves become possible.
const STIRRING: Weights = Weights { border: 0.2, corner: 0.3, size: 0.45, sum: 0.23, flat: 0.0 };
const STIRRING_MIX: MoveMix = MoveMix { flood: 16, long_shot: 0, swap: 0 };
const STIRRING_SWEEPS: usize = 6;

/// A penalty so high that annealing never takes a finished group out of its windows.
const FROZEN: f64 = 1e9;

/// A change in size and one in sum are packed into one number, as `size * VALUE_OF_A_CELL + sum`. No change in sum comes near
/// this constant, so the two can't be confused.
const VALUE_OF_A_CELL: i64 = 1 << 44;

/// The measured work of listing one subset.
const SUBSET_WORK: Work = 12;

/// The change that a subset of moves should make to a group's size and sum.
pub struct Wanted {
    /// The change in size, if that matters.
    pub size: Option<i64>,
    /// The change in the first quantity after the size, which is usually the sum.
    pub sum: RangeInclusive<i64>,
}

/// Makes one group valid at a time and freezes it. The other groups are annealed briefly after each try.
pub async fn settle_all(parts: &mut Parts<'_>, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let energy = Energy::by_level(parts, meter)?;
    let most_retreats = RETREATS + parts.targets.len();
    let mut is_settled = vec![false; parts.targets.len()];
    let annealer = &mut Annealer::new(parts, energy, STIRRING_MIX, random, meter);
    let mut settled = Vec::new();
    let mut tries = 0;
    let mut retreats = 0;
    while retreats < most_retreats && !annealer.parts.is_valid() {
        let mut sweeps = STIRRING_SWEEPS;
        tries += 1;
        if let Some(group) = outermost(annealer.parts, &is_settled, annealer.random, meter)?
            && make_valid(annealer, group, &is_settled)?
        {
            is_settled[group] = true;
            settled.push(group);
            tries = 0;
        } else if tries == TRIES {
            tries = 0;
            retreats += 1;
            sweeps *= 3;
            let reopened = if retreats % 4 == 0 { 2 } else { 1 };
            for group in settled.drain(settled.len().saturating_sub(reopened)..) {
                is_settled[group] = false;
            }
        }
        annealer.energy.extra_penalties =
            is_settled.iter().map(|&is_settled| if is_settled { FROZEN } else { 0.0 }).collect();
        annealer.active = annealer.parts.targets.groups().filter(|&group| !is_settled[group]).collect();
        annealer.set_weights(&STIRRING);
        annealer.propose(sweeps * annealer.active_border())?;
        meter.charge(cost::ALLOCATION);
        meter.pause().await?;
    }
    Ok(())
}

/// The unsettled groups that `centre` reaches through other unsettled ones, breadth first. If they are settled from the last to
/// the first, each still has an unsettled neighbour to trade nodes with when its turn comes.
pub fn outwards_from(
    parts: &Parts,
    centre: GroupId,
    is_settled: &[bool],
    meter: &Meter,
) -> Result<Vec<GroupId>, Stop> {
    // The breadth-first search runs on the graph of groups, so each `NodeId` here is a group's number.
    let neighbours = |node: NodeId| {
        let group = GroupId(node.0);
        meter.charge(cost::times(parts.borders[group].len(), cost::VISIT));
        parts.neighbours_of(group).filter(|&other| !is_settled[other]).map(|other| NodeId(other.0))
    };
    let mut bfs = Bfs::new(parts.targets.len());
    Ok(bfs.flood(NodeId(centre.0), neighbours, meter)?.iter().map(|node| GroupId(node.0)).collect())
}

/// The next group to make valid: an unsettled one without which the other unsettled ones stay connected. It is one with little
/// border to them, since such a group would soon have too few moves to choose from.
fn outermost(
    parts: &Parts,
    is_settled: &[bool],
    random: &mut Random,
    meter: &Meter,
) -> Result<Option<GroupId>, Stop> {
    let open_neighbours = |group| parts.neighbours_of(group).filter(|&other| !is_settled[other]);
    let mut open: Vec<GroupId> = parts.targets.groups().filter(|&group| !is_settled[group]).collect();
    open.sort_by_cached_key(|&group| open_neighbours(group).count() * (100 + random.below(30)));
    meter.spend(cost::times(parts.border_nodes(), cost::TOUCH))?;
    let mut is_closed = is_settled.to_vec();
    for group in open {
        let Some(neighbour) = open_neighbours(group).next() else { return Ok(Some(group)) };
        is_closed[group] = true;
        let rest = outwards_from(parts, neighbour, &is_closed, meter)?;
        if open_neighbours(group).all(|other| rest.contains(&other)) {
            return Ok(Some(group));
        }
        is_closed[group] = false;
    }
    Ok(None)
}

fn make_valid(annealer: &mut Annealer, group: GroupId, is_settled: &[bool]) -> Result<bool, Stop> {
    let Annealer { parts, energy, random, meter, .. } = annealer;
    let [size, sum, ..] = *parts.tallies_of(group) else { return Ok(false) };
    let mut flips = border_flips(parts, group, |other| !is_settled[other], random, meter)?;
    let bits = libm::log(energy.units[1] / (sum.room / 2 + 1) as f64).max(0.0) * LOG2_E;
    flips.truncate(((bits + SPARE_FLIPS) as usize).min(MOST_FLIPS));
    // The middle of the windows leaves the most room for the last groups.
    let wanted = Wanted {
        size: (parts.targets.lead == 0).then_some(size.room / 2 - size.excess),
        sum: sum.room / 2 - sum.excess..=(sum.room + 1) / 2 - sum.excess,
    };
    Ok(exchange(parts, group, &flips, &wanted, u32::MAX, meter)? && parts.is_valid_group(group))
}

/// A move of one node that [`exchange`] may use, with its price. Of the subsets that bring what is wanted, the cheapest is
/// tried first.
#[derive(Clone, Copy)]
pub struct PricedFlip {
    pub flip: Flip,
    pub price: i64,
}

/// The moves of one node between `group` and the groups that `is_partner` accepts, either way, that keep all groups connected
/// when made alone. They are in a random order, and each has a price of 1.
pub fn border_flips(
    parts: &mut Parts,
    group: GroupId,
    is_partner: impl Fn(GroupId) -> bool,
    random: &mut Random,
    meter: &Meter,
) -> Result<Vec<PricedFlip>, Stop> {
    let mut moves: Vec<(NodeId, GroupId)> = Vec::new();
    for &inside in parts.borders[group].iter().filter(|&&inside| !parts.is_hub(inside)) {
        for outside in parts.level.around(inside) {
            let other = parts.labels[outside];
            if other != group && other != WALL && is_partner(other) {
                moves.extend([(inside, other), (outside, group)]);
            }
        }
        meter.spend(cost::edges(parts.level.arcs.degree(inside)))?;
    }
    moves.sort_unstable();
    moves.dedup_by_key(|&mut (node, _)| node);
    meter.spend(cost::sort(2 * moves.len()))?;
    let mut flips = Vec::new();
    for (node, to) in moves {
        if parts.is_movable(node) && parts.level.sets.of(node).is_empty() && parts.is_simple(node, meter) {
            flips.push(PricedFlip { flip: Flip { node, from: parts.labels[node], to }, price: 1 });
        }
        meter.spend(cost::VISIT)?;
    }
    random.shuffle(&mut flips);
    Ok(flips)
}

/// A subset of the single-node moves that [`exchange`] chooses from.
#[derive(Clone, Copy, Default)]
struct FlipSubset {
    /// What the moves of the subset together add to the group that is being balanced.
    sum: i64,
    /// Bit i is set if move i is in the subset.
    members: u64,
}

/// Finds a cheap subset of `flips` that changes the size and sum of `group` as `wanted`, makes those moves, and returns whether
/// it succeeded. At most `most_of_half` of the moves have an even index in `flips`, and at most as many an odd one.
pub fn exchange(
    parts: &mut Parts,
    group: GroupId,
    flips: &[PricedFlip],
    wanted: &Wanted,
    most_of_half: u32,
    meter: &Meter,
) -> Result<bool, Stop> {
    let cell_value = if wanted.size.is_some() { VALUE_OF_A_CELL } else { 0 };
    let brought_by = |flip: Flip| {
        let load = parts.level.load(flip.node);
        let value = load[0] * cell_value + load[1];
        if flip.to == group { value } else { -value }
    };
    let [evens, odds] = [0, 1].map(|first| {
        let half = (first..flips.len()).step_by(2);
        half.fold(vec![FlipSubset::default()], |subsets, index| {
            with_and_without(
                &subsets,
                FlipSubset { sum: brought_by(flips[index].flip), members: 1 << index },
                most_of_half,
            )
        })
    });
    meter.spend(cost::times(evens.len() + odds.len(), SUBSET_WORK))?;
    let base = wanted.size.unwrap_or(0).clamp(-64, 64) * cell_value;
    let least = base + wanted.sum.start();
    let most = base + wanted.sum.end();
    let mut matches: Vec<(i64, u64)> = Vec::new();
    let mut first_odd = odds.len();
    for even in &evens {
        while first_odd > 0 && even.sum + odds[first_odd - 1].sum >= least {
            first_odd -= 1;
        }
        for odd in odds[first_odd..].iter().take_while(|odd| even.sum + odd.sum <= most).take(3) {
            let members = even.members | odd.members;
            matches.push((members.ones().map(|index| flips[index].price).sum(), members));
        }
    }
    matches.sort_unstable();
    meter.spend(cost::sort(2 * matches.len()))?;
    let flips_of = |members: u64| members.ones().map(|index| flips[index].flip).collect();
    Ok(matches.iter().take(MOST_TESTS).any(|&(_, members)| flip_all(parts, flips_of(members), meter)))
}

/// Merges sorted subsets with the same subsets plus one further flip. Those that have `most` flips already get no more.
fn with_and_without(subsets: &[FlipSubset], further: FlipSubset, most: u32) -> Vec<FlipSubset> {
    let mut merged = Vec::with_capacity(2 * subsets.len());
    let mut next_without = 0;
    for subset in subsets.iter().filter(|subset| subset.members.count_ones() < most) {
        let with = FlipSubset { sum: subset.sum + further.sum, members: subset.members | further.members };
        while let Some(&lower) = subsets.get(next_without).filter(|lower| lower.sum <= with.sum) {
            merged.push(lower);
            next_without += 1;
        }
        merged.push(with);
    }
    merged.extend_from_slice(&subsets[next_without..]);
    merged
}

/// Makes all of the flips and returns true, if they can be put in an order in which each keeps every group connected.
fn flip_all(parts: &mut Parts, mut flips: Vec<Flip>, meter: &Meter) -> bool {
    let mut ordered = 0;
    let mut next = 0;
    while let Some(&Flip { node, to, .. }) = flips.get(next) {
        meter.charge(cost::VISIT);
        if parts.touches(node, to) && parts.is_simple(node, meter) {
            parts.labels[node] = to;
            flips.swap(ordered, next);
            ordered += 1;
            next = ordered;
        } else {
            next += 1;
        }
    }
    for flip in &flips {
        parts.labels[flip.node] = flip.from;
    }
    let is_possible = ordered == flips.len();
    if is_possible {
        for flip in &flips {
            parts.flip(flip.node, flip.to);
        }
    }
    is_possible
}
