//! Renaming the groups that the rules don't tell apart.
//!
//! Any other renaming either breaks a rule or gives a partition that is listed in its own right.

use std::collections::{BTreeMap, BTreeSet};

use equipart::{Balance, Error, Partition};

use crate::failure::Failure;
use crate::options::Options;
use crate::source::Source;

#[derive(Clone)]
pub struct Renaming {
    /// For each class of interchangeable groups: their numbers, and their new numbers.
    classes: Vec<(Vec<usize>, Vec<usize>)>,
}

impl Renaming {
    /// The renaming that changes nothing. The options are those of a search that has a partition.
    pub fn first(source: &impl Source, options: &Options) -> Result<Self, Failure> {
        let pinned: BTreeSet<usize> = source.pins(options)?.into_iter().map(|(_, group)| group).collect();
        let lists: Vec<_> = options.balances().map(|rule| entries(&rule)).collect();
        let mut classes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for group in (0..options.k).filter(|group| !pinned.contains(group)) {
            classes
                .entry(lists.iter().map(|list| list.get(group)).collect::<Vec<_>>())
                .or_default()
                .push(group);
        }
        Ok(Self { classes: classes.into_values().map(|groups| (groups.clone(), groups)).collect() })
    }

    pub fn apply<S: Source>(&self, partition: &Partition<S::Map>) -> Result<Partition<S::Map>, Error> {
        let mut names: Vec<usize> = (0..partition.groups().len()).collect();
        for (&old, &new) in self.classes.iter().flat_map(|(old, new)| old.iter().zip(new)) {
            names[old] = new;
        }
        S::renamed(partition, &names)
    }

    /// Steps on like an odometer. Returns `false` after the last renaming.
    pub fn advance(&mut self) -> bool {
        self.classes.iter_mut().any(|(_, new)| next_permutation(new))
    }
}

/// The ends of each entry in the rule's list, read from its text. Empty if it has none.
fn entries(rule: &Balance) -> Vec<(u64, u64)> {
    let text = rule.to_string();
    let list = text.split(['~', '+']).next().filter(|target| target.contains([',', ':'])).unwrap_or_default();
    let ends =
        list.split_terminator([',', ':']).map(|entry| entry.split_once("..").unwrap_or((entry, entry)));
    ends.map(|(min, max)| (min.parse().unwrap_or(0), max.trim_start_matches('=').parse().unwrap_or(u64::MAX)))
        .collect()
}

/// Steps to the next order, lexicographically. From the last it goes back to the first, and returns
/// `false`.
fn next_permutation(items: &mut [usize]) -> bool {
    let Some(pivot) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else {
        items.reverse();
        return false;
    };
    items[pivot + 1..].reverse();
    let successor = pivot + 1 + items[pivot + 1..].partition_point(|&item| item < items[pivot]);
    items.swap(pivot, successor);
    true
}
