//! Checks a partition against the rules, from their definition.
//!
//! This file uses nothing of the engines, so that a fault in them can't hide here. It shares only the definitions of
//! the windows and of who neighbours whom.

use std::ops::Range;

use super::{HOLE, Partition, Violation};
use crate::partition::graph::Neighbourhood;
use crate::partition::rules::{CheckedRules, Quantity};
use crate::runtime::{Meter, Stop, Work};
use crate::{Adjacency, Cell};

/// Every rule that `partition` breaks.
pub fn violations(
    rules: &CheckedRules,
    partition: &Partition,
    meter: &Meter,
) -> Result<Vec<Violation>, Stop> {
    if *partition.grid() != rules.grid {
        return Ok(vec![Violation::DifferentGrid]);
    }
    let mut broken = Vec::new();
    let count = partition.groups().len();
    if count != rules.k {
        broken.push(Violation::GroupCount { expected: rules.k, found: count });
    }
    let mut pieces = pieces_of_split_groups(partition, &rules.neighbourhood, meter)?;
    let mut amounts = Vec::new();
    for quantity in &rules.quantities {
        amounts.push(self::amounts(quantity, partition, meter)?);
    }
    for members in partition.groups() {
        let group = members.number();
        if let Some(pieces) = pieces.get_mut(group).filter(|pieces| pieces.len() > 1) {
            broken.push(Violation::Disconnected { group, pieces: std::mem::take(pieces) });
        }
        for (quantity, amounts) in
            rules.quantities.iter().zip(&amounts).filter(|pair| group < rules.k || pair.0.is_shared())
        {
            let window = quantity.of(group).window;
            let found = amounts[group];
            let measure = quantity.measure;
            if !(window.min..=window.max).contains(&found) {
                let allowed = window.min..=window.max;
                let cells = members.cells().collect();
                broken.push(Violation::Unbalanced { group, measure, found, allowed, cells });
            }
        }
        meter.spend(5 * amounts.len() as Work)?;
    }
    for &(cell, expected) in &rules.pins {
        let found = partition.group_of(cell).filter(|&found| found != expected);
        broken.extend(found.map(|found| Violation::Pin { cell, expected, found }));
        meter.spend(20)?;
    }
    check_sets(rules, partition, &mut broken, meter)?;
    if let Some(own) = &rules.own {
        let mut groups: Vec<Vec<u32>> = meter.filled(Vec::new(), count)?;
        let cells = partition.raw_labels().iter().zip(0..).filter(|pair| *pair.0 != HOLE);
        meter.for_each(cells, 4, |(&label, place)| groups[label as usize].push(place))?;
        for (group, places) in groups.iter().enumerate() {
            broken.extend((!own.is_offered(places)).then_some(Violation::NotListed { group }));
            broken.extend((!own.is_allowed(places, meter)).then_some(Violation::NotAllowed { group }));
            meter.spend(100 + 10 * places.len() as Work)?;
        }
    }
    Ok(broken)
}

/// By group: how much of a quantity it holds.
pub fn amounts(quantity: &Quantity, partition: &Partition, meter: &Meter) -> Result<Vec<u64>, Stop> {
    let mut amounts = meter.filled(0, partition.groups().len())?;
    let mut place = 0;
    for chunk in partition.raw_labels().chunks(1 << 12) {
        for run in chunk.chunk_by(u32::eq) {
            if run[0] != HOLE {
                amounts[run[0] as usize] +=
                    (place..place + run.len()).map(|place| u64::from(quantity.at(place))).sum::<u64>();
            }
            place += run.len();
        }
        meter.spend(2 * chunk.len() as Work)?;
    }
    Ok(amounts)
}

fn check_sets(
    rules: &CheckedRules,
    partition: &Partition,
    broken: &mut Vec<Violation>,
    meter: &Meter,
) -> Result<(), Stop> {
    for set in &rules.together {
        let stray = set.iter().find(|&&cell| partition.group_of(cell) != partition.group_of(set[0]));
        broken.extend(stray.map(|&stray| Violation::Together { cells: [set[0], stray] }));
        meter.spend(10 * set.len() as Work)?;
    }
    // By group: the last set that it has a cell of, and that cell.
    let mut seen = meter.filled(None, if rules.apart.is_empty() { 0 } else { partition.groups().len() })?;
    for (number, set) in rules.apart.iter().enumerate() {
        broken.extend(set.iter().find_map(|&cell| {
            let group = partition.group_of(cell)?;
            let (_, earlier) = seen[group].replace((number, cell)).filter(|seen| seen.0 == number)?;
            Some(Violation::Apart { cells: [earlier, cell], group })
        }));
        meter.spend(20 * set.len() as Work)?;
    }
    Ok(())
}

/// By group: its pieces, in reading order. It is empty if no group has several.
fn pieces_of_split_groups(
    partition: &Partition,
    neighbourhood: &Neighbourhood,
    meter: &Meter,
) -> Result<Vec<Vec<Vec<Cell>>>, Stop> {
    let labels = partition.raw_labels();
    let cols = partition.grid().cols();
    let mut forest = if neighbourhood.is_plain() {
        join_runs(labels, cols, neighbourhood.adjacency, meter)?
    } else {
        join_neighbours(partition, neighbourhood, meter)?
    };
    if forest.pieces == partition.groups().len() {
        return Ok(Vec::new());
    }
    // By the first place of a piece: its index among its group's.
    let mut pieces = vec![Vec::new(); partition.groups().len()];
    let mut indices = vec![0; labels.len()];
    for (place, &label) in labels.iter().enumerate().filter(|pair| *pair.1 != HOLE) {
        let (own, first): (&mut Vec<Vec<Cell>>, _) = (&mut pieces[label as usize], forest.root(place));
        if first == place {
            indices[first] = own.len();
            own.push(Vec::new());
        }
        own[indices[first]].push(Cell::at_index(place, cols));
        meter.spend(20)?;
    }
    Ok(pieces)
}

/// A union-find forest of places, in which a root is the first place of its piece. It is the verifier's own on purpose.
struct Forest {
    parents: Vec<u32>,
    pieces: usize,
}

impl Forest {
    #[inline]
    fn root(&mut self, mut place: usize) -> usize {
        while self.parents[place] as usize != place {
            self.parents[place] = self.parents[self.parents[place] as usize];
            place = self.parents[place] as usize;
        }
        place
    }

    /// Adds the next places, as one piece unless they are holes.
    #[inline]
    fn add(&mut self, places: Range<usize>, label: u32) {
        self.parents.resize(places.end, places.start as u32);
        self.pieces += usize::from(label != HOLE);
    }

    #[inline]
    fn join(&mut self, one: usize, other: usize) {
        let one = self.root(one);
        let other = self.root(other);
        self.parents[one.max(other)] = one.min(other) as u32;
        self.pieces -= usize::from(one != other);
    }
}

fn join_neighbours(
    partition: &Partition,
    neighbourhood: &Neighbourhood,
    meter: &Meter,
) -> Result<Forest, Stop> {
    let grid = partition.grid();
    let labels = partition.raw_labels();
    let mut neighbours = Vec::new();
    let mut forest = Forest { parents: Vec::with_capacity(labels.len()), pieces: 0 };
    for (place, &label) in labels.iter().enumerate() {
        forest.add(place..place + 1, label);
        meter.spend(2)?;
        if label != HOLE {
            neighbourhood.neighbours(grid, Cell::at_index(place, grid.cols()), &mut neighbours);
            for &other in neighbours
                .iter()
                .filter(|&&other| (other as usize) < place && labels[other as usize] == label)
            {
                forest.join(place, other as usize);
            }
            meter.charge(10 + 4 * neighbours.len() as Work);
        }
    }
    Ok(forest)
}

/// The same on a square lattice, many times sooner: it joins a horizontal run at a time to the row above.
fn join_runs(labels: &[u32], cols: usize, adjacency: Adjacency, meter: &Meter) -> Result<Forest, Stop> {
    let slant = usize::from(adjacency == Adjacency::Eight);
    let mut forest = Forest { parents: Vec::with_capacity(labels.len()), pieces: 0 };
    for (row, line) in labels.chunks(cols).enumerate() {
        let mut col = 0;
        for run in line.chunk_by(u32::eq) {
            let first = row * cols + col;
            forest.add(first..first + run.len(), run[0]);
            if row > 0 && run[0] != HOLE {
                let above = (row - 1) * cols + col.saturating_sub(slant)
                    ..(row - 1) * cols + cols.min(col + run.len() + slant);
                for place in above.clone() {
                    if labels[place] == run[0] && (place == above.start || labels[place - 1] != run[0]) {
                        forest.join(first, place);
                    }
                }
            }
            col += run.len();
            meter.spend(5 + 2 * run.len() as Work)?;
        }
    }
    Ok(forest)
}
