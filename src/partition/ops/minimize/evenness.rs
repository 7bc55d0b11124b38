//! How far groups are from their targets, and the rules that hold them nearer.

use crate::partition::result::{Labelling, amounts};
use crate::partition::rules::{CheckedRules, Measure, Window};
use crate::runtime::{Meter, Stop, Work};

const MILLION: u128 = 1_000_000;

/// An objective that is the worst of many deviations.
pub struct Evenness<'a> {
    rules: &'a CheckedRules,
    measures: Vec<Measure>,
    /// Whether deviations count in millionths of their targets.
    is_relative: bool,
}

/// That of one group in one quantity.
#[derive(Clone, Copy)]
pub struct Deviation {
    pub value: u64,
    pub amount: u64,
    /// Its place in a list by measure, and then by group.
    place: usize,
}

impl<'a> Evenness<'a> {
    pub fn new(rules: &'a CheckedRules, measures: Vec<Measure>, is_relative: bool) -> Self {
        Self { rules, measures, is_relative }
    }

    /// What a distance from a target counts as.
    fn value(&self, distance: u64, target: Window) -> u64 {
        let relative = || (MILLION * u128::from(distance)).div_ceil(target.max.max(1).into());
        if self.is_relative { relative().try_into().unwrap_or(u64::MAX) } else { distance }
    }

    /// The greatest distance that counts as no more than `most`.
    fn reach(&self, most: u64, target: Window) -> u64 {
        let relative = || u128::from(most) * u128::from(target.max.max(1)) / MILLION;
        if self.is_relative && most < u64::MAX { relative().try_into().unwrap_or(u64::MAX) } else { most }
    }

    /// The least value above this one that a deviation can have.
    pub fn above(&self, value: u64) -> u64 {
        let targets = self.measures.iter().flat_map(|&measure| {
            (0..self.rules.k).map(move |group| self.rules.quantity(measure).of(group).target)
        });
        targets
            .map(|target| self.value(self.reach(value, target).saturating_add(1), target))
            .min()
            .unwrap_or(0)
            .max(value + 1)
    }

    /// All of a partition's deviations, the worst first.
    pub fn deviations(&self, partition: &Labelling, meter: &Meter) -> Result<Vec<Deviation>, Stop> {
        let mut all = Vec::new();
        for quantity in self.measures.iter().map(|&measure| self.rules.quantity(measure)) {
            meter.for_each(
                amounts(quantity, partition, meter)?.into_iter().enumerate(),
                20,
                |(group, amount)| {
                    let target = quantity.of(group).target;
                    all.push(Deviation {
                        value: self.value(target.distance_to(amount), target),
                        amount,
                        place: all.len(),
                    });
                },
            )?;
        }
        meter.spend(30 * all.len() as Work)?;
        all.sort_by_key(|deviation| std::cmp::Reverse(deviation.value));
        Ok(all)
    }

    /// The rules under which no deviation is above `most`, but for those that are `held`. These may not grow, and if they
    /// `keep_amounts` not change at all.
    pub fn rules(&self, most: u64, held: &[Deviation], keep_amounts: bool) -> CheckedRules {
        let mut rules = self.rules.clone();
        let k = self.rules.k;
        let mut by_place = vec![None; if held.is_empty() { 0 } else { self.measures.len() * k }];
        for deviation in held {
            by_place[deviation.place] = Some(deviation);
        }
        for (index, &measure) in self.measures.iter().enumerate() {
            let near = |group: usize, target: Window| match by_place.get(index * k + group).copied().flatten()
            {
                Some(own) if keep_amounts => Window::new(own.amount, own.amount),
                own => target.widened(self.reach(own.map_or(most, |own| own.value), target)),
            };
            rules.quantity_mut(measure).aim_at(if held.is_empty() { 1 } else { k }, &near);
        }
        rules
    }
}
