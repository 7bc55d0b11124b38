//! For widely spread values, where chance seldom hits a sum: make one group exact at a time.
//!
//! Among all subsets of a few dozen flips on a group's border, meeting in the middle finds those that
//! cancel its errors. The group is then frozen, and the others carry on. The last comes out by itself.

use super::energy::Weights;
use super::moves::Mix;
use super::state::State;
use super::terrain::{Load, Terrain, WALL};
use crate::partition::model::NONE;
use crate::partition::runtime::{Meter, Random, Work};

/// Flips to combine beyond the bits of a typical value: they pay for the size, and for subsets that
/// break a group.
const SPARE_FLIPS: f64 = 12.0;
const MOST_FLIPS: usize = 36;

/// The matching subsets to test before the border is stirred instead.
const MOST_TESTS: usize = 300;
/// The tries at one group before the one frozen last is thawed.
const TRIES: usize = 20;

/// No move pays this to disturb a frozen group.
const FROZEN: f64 = 1e9;

const STIR: Weights = Weights { border: 0.2, corner: 0.3, size: 0.45, sum: 0.23, fine: 0.0 };
const FLIPS_ONLY: Mix = Mix { flood: 16, long_shot: 0, swap: 0 };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Flip {
    node: usize,
    from: u32,
    to: u32,
}

impl<T: Terrain> State<'_, T> {
    /// Returns whether every group is valid. It gives up after `setbacks` thaws.
    pub async fn peel(&mut self, setbacks: usize, random: &mut Random, meter: &Meter) -> bool {
        let mut frozen = Vec::new();
        let (mut tries, mut failures) = (0, 0);
        while failures < setbacks && !self.is_valid() {
            let group = self.outermost(random, meter);
            let mut sweeps = 2;
            if let Some(group) = group
                && self.make_exact(group, random, meter).await
            {
                self.energy.accounts[group as usize].surcharge = FROZEN;
                frozen.push(group);
                tries = 0;
            } else {
                tries += 1;
            }
            if tries == TRIES {
                (tries, failures, sweeps) = (0, failures + 1, 6);
                let kept = frozen.len().saturating_sub(if failures % 4 == 0 { 2 } else { 1 });
                for group in frozen.drain(kept..) {
                    self.energy.accounts[group as usize].surcharge = 0.0;
                }
            }
            self.active = (0..self.goals.len() as u32).filter(|&group| !self.is_frozen(group)).collect();
            self.set_weights(&STIR, meter);
            self.propose(3 * sweeps * self.active_border(), FLIPS_ONLY, true, random, meter).await;
            meter.spend(100).await;
        }
        self.is_valid()
    }

    fn is_frozen(&self, group: u32) -> bool {
        self.energy.accounts[group as usize].surcharge >= FROZEN
    }

    /// An unfrozen group that touches few others, and without which they all still touch.
    fn outermost(&self, random: &mut Random, meter: &Meter) -> Option<u32> {
        let mut links = vec![Vec::new(); self.goals.len()];
        let mut ranked = Vec::new();
        for group in (0..self.goals.len() as u32).filter(|&group| !self.is_frozen(group)) {
            let own = &mut links[group as usize];
            own.extend(self.neighbours_of(group).filter(|&other| !self.is_frozen(other)));
            ranked.push((own.len() as f32 * (1.0 + 0.3 * random.unit()), group));
            meter.charge(100 + 30 * own.len() as Work);
            own.sort_unstable();
            own.dedup();
        }
        ranked.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        ranked.iter().map(|&(_, group)| group).find(|&group| {
            let mut seen = vec![false; links.len()];
            seen[group as usize] = true;
            let mut waiting: Vec<u32> = links[group as usize].iter().copied().take(1).collect();
            while let Some(next) = waiting.pop() {
                if !std::mem::replace(&mut seen[next as usize], true) {
                    waiting.extend(&links[next as usize]);
                    meter.charge(30);
                }
            }
            links[group as usize].iter().all(|&other| seen[other as usize])
        })
    }

    /// Flips into and out of `group` that are safe when made alone.
    fn border_flips(&self, group: u32) -> Vec<Flip> {
        let mut flips = Vec::new();
        for &inside in &self.borders[group as usize] {
            for outside in self.terrain.around(inside as usize) {
                let other = self.labels[outside];
                if other != group && other != WALL && !self.is_frozen(other) {
                    flips.push(Flip { node: inside as usize, from: group, to: other });
                    flips.push(Flip { node: outside, from: other, to: group });
                }
            }
        }
        flips.sort_unstable();
        flips.dedup_by_key(|flip| flip.node);
        flips.retain(|flip| {
            self.terrain.pin(flip.node).is_none()
                && self.terrain.contact(&self.labels, flip.node, flip.from).is_simple
        });
        flips
    }

    async fn make_exact(&mut self, group: u32, random: &mut Random, meter: &Meter) -> bool {
        let mut flips = self.border_flips(group);
        meter.charge(100 * flips.len() as Work);
        random.shuffle(&mut flips);
        flips.truncate(((self.energy.units.1.log2() + SPARE_FLIPS) as usize).min(MOST_FLIPS));
        // One number for both measures: no subset changes the size by 128.
        let key = |load: Load| load.sum.wrapping_mul(256).wrapping_add(load.size);
        let gains: Vec<i64> = flips
            .iter()
            .map(|flip| key(self.terrain.load(flip.node)) * if flip.to == group { 1 } else { -1 })
            .collect();
        let account = self.energy.accounts[group as usize];
        let middle = Load { size: account.room.size / 2, sum: account.room.sum / 2 };
        let wanted = key(middle - account.excess);
        let half = gains.len() / 2;
        let (low, high) = (SubsetIndex::new(subset_sums(&gains[..half])), subset_sums(&gains[half..]));
        meter.spend(8 << half).await;
        let mut tests = 0;
        for (high_subset, &gain) in high.iter().enumerate() {
            for low_subset in low.with_sum(wanted.wrapping_sub(gain)) {
                let subset = (high_subset as u64) << half | low_subset as u64;
                let chosen = (0..flips.len()).filter(|bit| subset >> bit & 1 == 1).map(|bit| flips[bit]);
                if self.flip_all(chosen.collect(), meter) {
                    return self.energy.accounts[group as usize].is_valid();
                }
                tests += 1;
                if tests == MOST_TESTS {
                    return false;
                }
            }
            meter.spend(6).await;
        }
        false
    }

    /// Makes all the flips or none. They are tried in turn, each when it keeps every group connected.
    fn flip_all(&mut self, mut flips: Vec<Flip>, meter: &Meter) -> bool {
        let (mut done, mut next) = (0, 0);
        while let Some(&Flip { node, from, to }) = flips.get(next) {
            meter.charge(20);
            let touches = self.terrain.around(node).any(|other| self.labels[other] == to);
            if touches && self.terrain.contact(&self.labels, node, from).is_simple {
                self.labels[node] = to;
                flips.swap(done, next);
                done += 1;
                next = done;
            } else {
                next += 1;
            }
        }
        for flip in &flips {
            self.labels[flip.node] = flip.from;
        }
        if done == flips.len() {
            for flip in &flips {
                self.flip(flip.node, flip.to);
            }
        }
        done == flips.len()
    }
}

/// The sum of each subset, at the index that has the subset's bits.
fn subset_sums(gains: &[i64]) -> Vec<i64> {
    let mut sums = Vec::with_capacity(1 << gains.len());
    sums.push(0);
    for &gain in gains {
        let known = sums.len();
        sums.extend_from_within(..);
        for sum in &mut sums[known..] {
            *sum += gain;
        }
    }
    sums
}

/// Finds subsets by their sum: a hash table with chains.
struct SubsetIndex {
    sums: Vec<i64>,
    heads: Vec<u32>,
    next: Vec<u32>,
}

impl SubsetIndex {
    fn new(sums: Vec<i64>) -> Self {
        let mut index =
            Self { heads: vec![NONE; 4 * sums.len()], next: Vec::with_capacity(sums.len()), sums };
        for subset in 0..index.sums.len() {
            let bucket = index.bucket(index.sums[subset]);
            index.next.push(std::mem::replace(&mut index.heads[bucket], subset as u32));
        }
        index
    }

    #[inline]
    fn bucket(&self, sum: i64) -> usize {
        ((sum as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.heads.len().ilog2())) as usize
    }

    #[inline]
    fn with_sum(&self, sum: i64) -> impl Iterator<Item = usize> {
        let link = |subset: u32| (subset != NONE).then_some(subset as usize);
        let chain =
            std::iter::successors(link(self.heads[self.bucket(sum)]), move |&subset| link(self.next[subset]));
        chain.filter(move |&subset| self.sums[subset] == sum)
    }
}
