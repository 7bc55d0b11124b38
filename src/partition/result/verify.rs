//! Checks a partition against the rules, from their definition.
//!
//! This file uses nothing of the engines, so that a fault in them can't hide here. It shares only the definitions of
//! the windows and of who neighbours whom.

use rustc_hash::FxHashMap;

use super::{HOLE, Partition, Violation};
use crate::partition::graph::Neighbourhood;
use crate::partition::rules::{CheckedRules, Measure};
use crate::partition::runtime::Meter;
use crate::{Adjacency, Cell};

#[derive(Clone, Copy, Default)]
struct Tally {
    sum: u64,
    size: u32,
    pieces: u32,
}

/// Every rule that `partition` breaks.
pub async fn violations(rules: &CheckedRules, partition: &Partition, meter: &Meter) -> Vec<Violation> {
    if *partition.grid() != rules.grid {
        return vec![Violation::DifferentGrid];
    }
    let mut broken = Vec::new();
    let neighbourhood = &*rules.neighbourhood;
    let tallies = if neighbourhood.is_plain() {
        tally_by_runs(partition, neighbourhood.adjacency, meter).await
    } else {
        Box::pin(tally(partition, neighbourhood, meter)).await
    };
    let mut pieces = Vec::new();
    if tallies.iter().any(|tally| tally.pieces > 1) {
        pieces = vec![Vec::new(); tallies.len()];
        let cell = |&place: &u32| Cell::at_index(place as usize, rules.grid.cols());
        let keep = |group: usize, places: &[u32]| {
            let mut piece: Vec<Cell> = places.iter().map(cell).collect();
            piece.sort_unstable();
            pieces[group].push(piece);
        };
        Box::pin(for_each_piece(partition, neighbourhood, meter, keep)).await;
    }
    if tallies.len() != rules.k {
        broken.push(Violation::GroupCount { expected: rules.k, found: tallies.len() });
    }
    for (members, tally) in partition.groups().zip(tallies) {
        let group = members.number();
        if tally.pieces > 1 {
            broken.push(Violation::Disconnected { group, pieces: std::mem::take(&mut pieces[group]) });
        }
        for (measure, found) in [(Measure::Size, tally.size.into()), (Measure::Sum, tally.sum)] {
            let quotas = &rules.quotas[measure];
            if group >= rules.k && !quotas.is_shared() {
                continue;
            }
            let window = quotas.of(group).window;
            let allowed = window.min..=window.max;
            if !allowed.contains(&found) {
                let cells = members.cells().collect();
                broken.push(Violation::Unbalanced { group, measure, found, allowed, cells });
            }
        }
        meter.spend(5).await;
    }
    let mut strayed = Vec::new();
    for &(cell, expected) in &rules.pins {
        if let Some(found) = partition.group_of(cell).filter(|&found| found != expected) {
            strayed.push((cell, expected, found));
        }
        meter.spend(20).await;
    }
    strayed.sort_unstable();
    broken.extend(strayed.into_iter().map(|(cell, expected, found)| Violation::Pin {
        cell,
        expected,
        found,
    }));
    check_layers(rules, partition, &mut broken, meter).await;
    check_sets(rules, partition, &mut broken, meter).await;
    broken
}

async fn check_layers(
    rules: &CheckedRules,
    partition: &Partition,
    broken: &mut Vec<Violation>,
    meter: &Meter,
) {
    for (layer, (values, quotas)) in rules.layers.iter().enumerate() {
        let mut sums = meter.filled(0, partition.groups().len()).await;
        let add = |(place, label): (usize, Option<usize>)| {
            if let Some((group, value)) = label.zip(values.at(place)) {
                sums[group] += u64::from(value);
            }
        };
        meter.for_each(partition.labels().enumerate(), 3, add).await;
        for (group, found) in
            sums.into_iter().enumerate().filter(|&(group, _)| group < rules.k || quotas.is_shared())
        {
            let allowed = quotas.of(group).window.min..=quotas.of(group).window.max;
            broken.extend((!allowed.contains(&found)).then_some(Violation::Layer {
                layer,
                group,
                found,
                allowed,
            }));
            meter.spend(5).await;
        }
    }
}

async fn check_sets(rules: &CheckedRules, partition: &Partition, broken: &mut Vec<Violation>, meter: &Meter) {
    for set in &rules.together {
        let stray = set.iter().find(|&&cell| partition.group_of(cell) != partition.group_of(set[0]));
        broken.extend(stray.map(|&stray| Violation::Together { cells: [set[0], stray] }));
        meter.spend(10 * set.len() as u64).await;
    }
    for set in &rules.apart {
        let mut firsts = FxHashMap::default();
        broken.extend(set.iter().find_map(|&cell| {
            let group = partition.group_of(cell)?;
            Some(Violation::Apart { cells: [firsts.insert(group, cell)?, cell], group })
        }));
        meter.spend(40 * set.len() as u64).await;
    }
}

async fn tally(partition: &Partition, neighbourhood: &Neighbourhood, meter: &Meter) -> Vec<Tally> {
    let mut tallies = meter.filled(Tally::default(), partition.groups().len()).await;
    let add = |group: usize, places: &[u32]| {
        let tally = &mut tallies[group];
        tally.pieces += 1;
        tally.size += places.len() as u32;
        tally.sum += places
            .iter()
            .filter_map(|&place| partition.grid().at(place as usize))
            .map(u64::from)
            .sum::<u64>();
    };
    for_each_piece(partition, neighbourhood, meter, add).await;
    tallies
}

/// Visits the group and the places of each piece, in reading order. These floods are the verifier's own on purpose.
async fn for_each_piece(
    partition: &Partition,
    neighbourhood: &Neighbourhood,
    meter: &Meter,
    mut visit: impl FnMut(usize, &[u32]),
) {
    let (grid, labels) = (partition.grid(), partition.raw_labels());
    let (mut is_reached, mut piece, mut neighbours) =
        (meter.filled(false, labels.len()).await, Vec::new(), Vec::new());
    for (start, &label) in labels.iter().enumerate() {
        meter.spend(1).await;
        if label == HOLE || std::mem::replace(&mut is_reached[start], true) {
            continue;
        }
        piece.clear();
        piece.push(start as u32);
        let mut next = 0;
        while let Some(&place) = piece.get(next) {
            neighbourhood.neighbours(grid, Cell::at_index(place as usize, grid.cols()), &mut neighbours);
            let members = neighbours.iter().filter(|&&other| labels[other as usize] == label);
            piece.extend(members.filter(|&&other| !std::mem::replace(&mut is_reached[other as usize], true)));
            next += 1;
            meter.spend(10 + 4 * neighbours.len() as u64).await;
        }
        visit(label as usize, &piece);
    }
}

/// The same as [`tally`] on a square lattice, ten times sooner: it floods a horizontal run at a time.
async fn tally_by_runs(partition: &Partition, adjacency: Adjacency, meter: &Meter) -> Vec<Tally> {
    let (grid, labels) = (partition.grid(), partition.raw_labels());
    let (rows, cols) = (grid.rows(), grid.cols());
    let slant = usize::from(adjacency == Adjacency::Eight);
    let mut tallies = meter.filled(Tally::default(), partition.groups().len()).await;
    let mut counted = meter.filled(false, labels.len()).await;
    let mut waiting = Vec::new();
    for (start, &label) in labels.iter().enumerate() {
        meter.spend(1).await;
        if label == HOLE || counted[start] {
            continue;
        }
        let tally = &mut tallies[label as usize];
        tally.pieces += 1;
        waiting.push(start);
        while let Some(index) = waiting.pop() {
            if counted[index] {
                continue;
            }
            let Cell { row, col } = Cell::at_index(index, cols);
            let line = &labels[row * cols..][..cols];
            let same = |other: &&u32| **other == label;
            let first = col - line[..col].iter().rev().take_while(same).count();
            let end = col + line[col..].iter().take_while(same).count();
            let run = row * cols + first..row * cols + end;
            for (index, counted) in run.clone().zip(&mut counted[run]) {
                *counted = true;
                tally.size += 1;
                tally.sum += u64::from(grid.at(index).unwrap_or(0));
                meter.spend(3).await;
            }
            for beside in [row.wrapping_sub(1), row + 1].into_iter().filter(|&beside| beside < rows) {
                let from = beside * cols + first.saturating_sub(slant);
                let to = beside * cols + (end + slant).min(cols);
                let starts_run =
                    |&index: &usize| labels[index] == label && (index == from || labels[index - 1] != label);
                waiting.extend((from..to).filter(starts_run).filter(|&index| !counted[index]));
            }
        }
    }
    tallies
}
