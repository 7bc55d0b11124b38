//! For widely spread values, where chance seldom hits a sum: among all subsets of a few dozen flips on a group's border,
//! meeting in the middle (Horowitz and Sahni, 1974) finds those that bring it what it needs.

use std::f64::consts::LOG2_E;
use std::ops::RangeInclusive;

use super::energy::Energy;
use super::moves::Annealer;
use crate::partition::graph::{Bfs, GroupId, Node, Word};
use crate::partition::local::level::WALL;
use crate::partition::local::params::SUBSET_SUM;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work};

/// A penalty so high that no move disturbs a frozen group.
const FROZEN: f64 = 1e9;

/// One key holds a change in size and one in sum, because no subset's sum comes near this.
const SIZE_IN_KEY: i64 = 1 << 44;

/// What a subset of flips should bring a group.
pub struct Wanted {
    /// The change in size, if that matters.
    pub size: Option<i64>,
    /// The change in the next quantity.
    pub sum: RangeInclusive<i64>,
}

/// Makes one group valid at a time, and freezes it while the others carry on. The last group is then valid too.
pub async fn one_by_one(parts: &mut Parts<'_>, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let energy = Energy::new(parts, false, meter)?;
    let most_retreats = SUBSET_SUM.retreats + parts.targets.len();
    let annealer = &mut Annealer::new(parts, energy, SUBSET_SUM.mix, random, meter);
    let mut frozen = Vec::new();
    let mut tries = 0;
    let mut retreats = 0;
    while retreats < most_retreats && !annealer.parts.is_valid() {
        let mut sweeps = 6;
        tries += 1;
        if let Some(group) = outermost(annealer)
            && make_valid(annealer, group)?
        {
            annealer.energy.extra_penalties[group] = FROZEN;
            tries = 0;
            frozen.push(group);
        } else if tries == SUBSET_SUM.tries {
            tries = 0;
            retreats += 1;
            sweeps = 18;
            for group in frozen.drain(frozen.len().saturating_sub(if retreats % 4 == 0 { 2 } else { 1 })..) {
                annealer.energy.extra_penalties[group] = 0.0;
            }
        }
        annealer.active =
            annealer.parts.targets.groups().filter(|&group| !is_frozen(&annealer.energy, group)).collect();
        annealer.energy.set_weights(annealer.parts, &SUBSET_SUM.stirring, meter);
        annealer.propose(sweeps * annealer.active_border(), true)?;
        meter.charge(100);
        meter.pause().await?;
    }
    Ok(())
}

fn is_frozen(energy: &Energy, group: GroupId) -> bool {
    energy.extra_penalties[group] >= FROZEN
}

/// An unfrozen group that touches few others, and without which they all still touch.
fn outermost(Annealer { parts, energy, random, meter, .. }: &mut Annealer) -> Option<GroupId> {
    // Here the groups are the nodes.
    let mut links = vec![Vec::new(); parts.targets.len()];
    let mut ranked = Vec::new();
    for group in parts.targets.groups().filter(|&group| !is_frozen(energy, group)) {
        let mut contacts = 0;
        for other in parts.neighbours_of(group).filter(|&other| !is_frozen(energy, other)) {
            contacts += 1;
            if !links[group].contains(&Node(other.0)) {
                links[group].push(Node(other.0));
            }
        }
        ranked.push((contacts * (100 + random.below(30) as i64), u64::from(group.0)));
        meter.charge(100 + 20 * contacts as Work);
    }
    ranked.sort_unstable();
    ranked
        .iter()
        .map(|&(_, group)| Node(group as u32))
        .find(|&group| {
            let others = |node: Node| links[node].iter().copied().filter(|&other| other != group);
            let mut bfs = Bfs::new(links.len());
            others(group).next().map(|first| bfs.start(first));
            while bfs.expand(others).is_some() {
                meter.charge(30);
            }
            others(group).all(|other| bfs.has_reached(other))
        })
        .map(|group| GroupId(group.0))
}

fn make_valid(
    Annealer { parts, energy, random, meter, .. }: &mut Annealer,
    group: GroupId,
) -> Result<bool, Stop> {
    let [size, sum, ..] = *parts.tallies_of(group) else { return Ok(false) };
    let mut flips = border_flips(parts, group, &|other| !is_frozen(energy, other), random, meter)?;
    let bits = libm::log(energy.units[1] / (sum.room / 2 + 1) as f64).max(0.0) * LOG2_E;
    flips.truncate(((bits + SUBSET_SUM.spare_flips) as usize).min(SUBSET_SUM.most_flips));
    // The middle of the windows leaves the most room for the last groups.
    let wanted = Wanted {
        size: (parts.targets.lead == 0).then_some(size.room / 2 - size.excess),
        sum: sum.room / 2 - sum.excess..=(sum.room + 1) / 2 - sum.excess,
    };
    let flips: Vec<(Flip, i64)> = flips.into_iter().map(|flip| (flip, 0)).collect();
    Ok(exchange(parts, group, &flips, &wanted, u32::MAX, meter)? && parts.is_valid_group(group))
}

/// Flips between `group` and its `partners`, either way, that are safe when made alone. They are in a random order.
pub fn border_flips(
    parts: &mut Parts,
    group: GroupId,
    is_partner: &dyn Fn(GroupId) -> bool,
    random: &mut Random,
    meter: &Meter,
) -> Result<Vec<Flip>, Stop> {
    // Each is a node, and the group that it would go to.
    let mut moves = Vec::new();
    for &inside in parts.borders[group].iter().filter(|&&inside| !parts.is_hub(inside)) {
        for outside in parts.level.around(inside) {
            let other = parts.labels[outside];
            if other != group && other != WALL && is_partner(other) {
                moves.extend([
                    (i64::from(inside.0), u64::from(other.0)),
                    (i64::from(outside.0), u64::from(group.0)),
                ]);
            }
        }
        meter.spend(20)?;
    }
    moves.sort_unstable();
    moves.dedup_by_key(|flip| flip.0);
    let mut flips = Vec::new();
    for (node, to) in moves.into_iter().map(|(node, to)| (Node(node as u32), GroupId(to as u32))) {
        if parts.is_movable(node) && parts.level.sets.of(node).is_empty() && parts.is_simple(node, meter) {
            flips.push(Flip { node, from: parts.labels[node], to });
        }
        meter.spend(80)?;
    }
    random.shuffle(&mut flips);
    Ok(flips)
}

/// Makes a cheap subset of the flips, each of which comes with its cost, that brings `group` what is wanted. It takes
/// at most `most_of_half` from each half of them. Returns whether it found one.
pub fn exchange(
    parts: &mut Parts,
    group: GroupId,
    flips: &[(Flip, i64)],
    wanted: &Wanted,
    most_of_half: u32,
    meter: &Meter,
) -> Result<bool, Stop> {
    let size_in_key = if wanted.size.is_some() { SIZE_IN_KEY } else { 0 };
    let key = |flip: Flip| {
        (parts.level.load(flip.node)[0] * size_in_key + parts.level.load(flip.node)[1])
            * if flip.to == group { 1 } else { -1 }
    };
    // Each subset of every other flip, as the sum of its keys and a bit for each flip, in ascending order.
    let [one, other] = [0, 1].map(|half| {
        let mut subsets = vec![(0, 0)];
        for bit in (half..flips.len()).step_by(2) {
            subsets = merged_with(&subsets, key(flips[bit].0), bit, most_of_half);
        }
        subsets
    });
    meter.spend(12 * (one.len() + other.len()) as Work)?;
    let base = wanted.size.unwrap_or(0).clamp(-64, 64) * size_in_key;
    let least = base + wanted.sum.start();
    let most = base + wanted.sum.end();
    let mut matches = Vec::new();
    let mut first = other.len();
    for &(sum, subset) in &one {
        while first > 0 && sum + other[first - 1].0 >= least {
            first -= 1;
        }
        for &(_, rest) in other[first..].iter().take_while(|rest| sum + rest.0 <= most).take(3) {
            matches.push(((subset | rest).ones().map(|bit| flips[bit].1 + 1).sum::<i64>(), subset | rest));
        }
    }
    matches.sort_unstable();
    meter.spend(60 * matches.len() as Work)?;
    let mut chosen = matches
        .iter()
        .take(SUBSET_SUM.most_tests)
        .map(|&(_, subset)| subset.ones().map(|bit| flips[bit].0).collect());
    Ok(chosen.any(|flips| flip_all(parts, flips, meter)))
}

/// The subsets without a further flip and with it, still in ascending order.
fn merged_with(subsets: &[(i64, u64)], key: i64, bit: usize, most: u32) -> Vec<(i64, u64)> {
    let mut merged = Vec::with_capacity(2 * subsets.len());
    let mut without = 0;
    for &(sum, subset) in subsets.iter().filter(|subset| subset.1.count_ones() < most) {
        while let Some(&lower) = subsets.get(without).filter(|lower| lower.0 <= sum + key) {
            merged.push(lower);
            without += 1;
        }
        merged.push((sum + key, subset | 1 << bit));
    }
    merged.extend_from_slice(&subsets[without..]);
    merged
}

/// Makes all the flips or none. They are tried in turn, each when it keeps every group connected.
fn flip_all(parts: &mut Parts, mut flips: Vec<Flip>, meter: &Meter) -> bool {
    let mut done = 0;
    let mut next = 0;
    while let Some(&Flip { node, to, .. }) = flips.get(next) {
        meter.charge(20);
        if parts.touches(node, to) && parts.is_simple(node, meter) {
            parts.labels[node] = to;
            flips.swap(done, next);
            done += 1;
            next = done;
        } else {
            next += 1;
        }
    }
    for flip in &flips {
        parts.labels[flip.node] = flip.from;
    }
    if done == flips.len() {
        for flip in &flips {
            parts.flip(flip.node, flip.to);
        }
    }
    done == flips.len()
}
