//! The verifier, which checks a labelling against the definition of each rule, and the violations that it reports.
//!
//! This file uses nothing of the engines, so that a fault in them can't hide here. It shares with them only the checked rules:
//! the windows, the definition of neighbours, and the user's lists. It asks the user's tests itself.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use super::{Labelling, Letters};
use crate::graph::Edges;
use crate::partition::graph::{AnyMap, HOLE, Map, Named, Neighbourhood, Place};
use crate::partition::rules::{CheckedRules, Measure, Quantity, Window};
use crate::runtime::{Meter, Stop, cost, prefetch};
use crate::{Adjacency, Cell, Error};

/// Every rule that a labelling of the rules' map breaks.
pub fn violations(
    rules: &CheckedRules,
    labelling: &Labelling,
    meter: &Meter,
) -> Result<Vec<Violation<Place>>, Stop> {
    let mut broken = Vec::new();
    if labelling.group_count != rules.k {
        broken.push(Violation::GroupCount { expected: rules.k, found: labelling.group_count });
    }
    check_groups(rules, labelling, &mut broken, meter)?;
    meter.for_each(&rules.pins, cost::VISIT, |&(place, expected)| {
        let found = labelling.labels[place] as usize;
        if found != expected {
            broken.push(Violation::Pin { cell: place, expected, found });
        }
    })?;
    check_sets(rules, labelling, &mut broken, meter)?;
    if let Some(own) = &rules.own {
        for (group, places) in labelling.members(meter)?.iter().enumerate() {
            if !own.is_offered(places) {
                broken.push(Violation::NotListed { group });
            }
            if !own.is_allowed(places, meter) {
                broken.push(Violation::NotAllowed { group });
            }
            meter.spend(cost::ALLOCATION + cost::times(places.len(), cost::TOUCH))?;
        }
    }
    Ok(broken)
}

/// Checks that each group is in one piece, and within its window in each quantity.
fn check_groups(
    rules: &CheckedRules,
    labelling: &Labelling,
    broken: &mut Vec<Violation<Place>>,
    meter: &Meter,
) -> Result<(), Stop> {
    let mut pieces = pieces_of_groups(labelling, &rules.neighbourhood, meter)?;
    let mut held = Vec::with_capacity(rules.quantities.len());
    for quantity in &rules.quantities {
        held.push(amounts(quantity, labelling, meter)?);
    }
    // The places of each group are needed only to report a fault.
    let mut members = None;
    for group in 0..labelling.group_count {
        if let Some(pieces) = pieces.get_mut(group).filter(|pieces| pieces.len() > 1) {
            broken.push(Violation::Disconnected { group, pieces: std::mem::take(pieces) });
        }
        for (quantity, held) in rules.quantities.iter().zip(&held) {
            // The labelling may have more than k groups. A rule with one entry for each group has no window for the extra ones.
            if group >= rules.k && !quantity.is_shared() {
                continue;
            }
            let Window { min, max } = quantity.of(group).window;
            let allowed = min..=max;
            let found = held[group];
            if !allowed.contains(&found) {
                let members = match &members {
                    Some(members) => members,
                    None => members.insert(labelling.members(meter)?),
                };
                let cells = members[group].to_vec();
                broken.push(Violation::Unbalanced {
                    group,
                    measure: quantity.measure,
                    found,
                    allowed,
                    cells,
                });
            }
        }
        meter.spend(cost::times(held.len(), cost::TOUCH))?;
    }
    Ok(())
}

/// A run of equal labels may have millions of places, so the limits are looked at after this many.
const PLACES_AT_ONCE: usize = 1 << 12;

/// How much of a quantity each group holds.
pub fn amounts(quantity: &Quantity, labelling: &Labelling, meter: &Meter) -> Result<Vec<u64>, Stop> {
    let mut amounts = meter.filled(0, labelling.group_count)?;
    let mut first = 0;
    for chunk in labelling.labels.chunks(PLACES_AT_ONCE) {
        for run in chunk.chunk_by(u32::eq) {
            if run[0] != HOLE {
                let values = Place::range(first..first + run.len()).map(|place| quantity.at(place));
                amounts[run[0] as usize] += values.map(u64::from).sum::<u64>();
            }
            first += run.len();
        }
        meter.spend(cost::times(chunk.len(), cost::SCAN))?;
    }
    Ok(amounts)
}

/// Checks the sets that must be together or apart, and reports the first fault of each.
fn check_sets(
    rules: &CheckedRules,
    labelling: &Labelling,
    broken: &mut Vec<Violation<Place>>,
    meter: &Meter,
) -> Result<(), Stop> {
    let labels = &labelling.labels;
    for set in &rules.together {
        if let Some(&stray) = set.iter().find(|&&place| labels[place] != labels[set[0]]) {
            broken.push(Violation::Together { cells: [set[0], stray] });
        }
        meter.spend(cost::times(set.len(), cost::TOUCH))?;
    }
    if rules.apart.is_empty() {
        return Ok(());
    }
    // For each group, the number of the last set that had a place in it, and that place.
    let mut last_seen = meter.filled(None, labelling.group_count)?;
    for (number, set) in rules.apart.iter().enumerate() {
        for &place in set.iter() {
            let group = labels[place] as usize;
            if let Some((earlier_set, earlier)) = last_seen[group].replace((number, place))
                && earlier_set == number
            {
                broken.push(Violation::Apart { cells: [earlier, place], group });
                break;
            }
        }
        meter.spend(cost::times(set.len(), cost::VISIT))?;
    }
    Ok(())
}

/// The connected pieces of each group, in reading order. The list is empty if every group is in one piece.
fn pieces_of_groups(
    labelling: &Labelling,
    neighbourhood: &Neighbourhood,
    meter: &Meter,
) -> Result<Vec<Vec<Vec<Place>>>, Stop> {
    let labels = &labelling.labels;
    let mut forest = PieceForest { parents: Vec::with_capacity(labels.len()), pieces: 0 };
    match (&neighbourhood.map, neighbourhood.borders()) {
        (AnyMap::Grid(grid), _) if neighbourhood.is_square_lattice() => {
            forest.join_runs(labels, grid.cols(), neighbourhood.adjacency, meter)?;
        }
        (AnyMap::Graph(_), Some(edges)) => forest.join_edges(labels, edges, meter)?,
        _ => forest.join_neighbours(labels, neighbourhood, meter)?,
    }
    if forest.pieces == labelling.group_count {
        return Ok(Vec::new());
    }
    let mut pieces = vec![Vec::<Vec<Place>>::new(); labelling.group_count];
    // For the first place of each piece, the index of that piece among the pieces of its group.
    let mut indices = vec![0; labels.len()];
    for place in neighbourhood.map.places() {
        let own = &mut pieces[labels[place] as usize];
        let first = forest.root(place.index());
        if first == place.index() {
            indices[first] = own.len();
            own.push(Vec::new());
        }
        own[indices[first]].push(place);
        meter.spend(cost::VISIT + cost::TOUCH)?;
    }
    Ok(pieces)
}

/// A union-find forest of places, in which the root of a piece is its first place. The verifier has its own, so that it shares
/// none with the engines.
struct PieceForest {
    parents: Vec<u32>,
    /// The number of pieces so far. Holes don't count.
    pieces: usize,
}

impl PieceForest {
    #[inline]
    fn root(&mut self, place: usize) -> usize {
        let parents = &mut self.parents[..];
        // Nearly every place is within three steps of its root. Taking them without a test spares a mispredicted branch.
        let mut root = (0..3).fold(place, |place, _| parents[place] as usize);
        while parents[root] as usize != root {
            parents[root] = parents[parents[root] as usize];
            root = parents[root] as usize;
        }
        parents[place] = root as u32;
        root
    }

    /// Adds the next places, which all have this label, as one piece.
    #[inline]
    fn add(&mut self, places: Range<usize>, label: u32) {
        self.parents.resize(places.end, places.start as u32);
        self.pieces += usize::from(label != HOLE);
    }

    /// Joins the piece with this root to that of the place `other`, and returns the root of both.
    #[inline]
    fn join(&mut self, root: usize, other: usize) -> usize {
        let other = self.root(other);
        self.parents[root.max(other)] = root.min(other) as u32;
        self.pieces -= usize::from(root != other);
        root.min(other)
    }

    /// Adds the next place, and joins it to those of these earlier places that have its label.
    #[inline]
    fn add_beside(&mut self, labels: &[u32], earlier: impl Iterator<Item = usize>) {
        let place = self.parents.len();
        let label = labels[place];
        self.add(place..place + 1, label);
        earlier.filter(|&other| labels[other] == label).fold(place, |root, other| self.join(root, other));
    }

    /// Adds the nodes of a graph. Its lists ascend, so a node's earlier neighbours come first.
    fn join_edges(&mut self, labels: &[u32], edges: &Edges, meter: &Meter) -> Result<(), Stop> {
        /// The tables of this many nodes fit the processor's cache. Beyond it they are fetched ahead, a batch at a time.
        const CACHED: usize = 1 << 19;
        const BATCH: usize = 64;
        for node in 0..labels.len() {
            if node >= CACHED && node.is_multiple_of(BATCH) {
                let others = edges.of_all(node..labels.len().min(node + BATCH));
                let earlier = others.iter().map(|&other| (other as usize).min(node - 1));
                prefetch(earlier.clone().map(|other| labels[other] ^ self.parents[other]));
                prefetch(earlier.map(|other| self.parents[self.parents[other] as usize]));
            }
            let others = edges.of(node).iter().map(|&other| other as usize);
            meter.spend(cost::edges(others.len()) + cost::TOUCH)?;
            self.add_beside(labels, others.take_while(|&other| other < node));
        }
        Ok(())
    }

    /// Adds the places of any map, by asking for the neighbours of each.
    fn join_neighbours(
        &mut self,
        labels: &[u32],
        neighbourhood: &Neighbourhood,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let mut neighbours = Vec::new();
        for (place, &label) in Place::range(0..labels.len()).zip(labels) {
            neighbours.clear();
            if label != HOLE {
                neighbourhood.neighbours(place, &mut neighbours);
                meter.charge(cost::edges(neighbours.len()) + cost::TOUCH);
            }
            self.add_beside(
                labels,
                neighbours.iter().filter(|&&other| other < place).map(|other| other.index()),
            );
            meter.spend(cost::SCAN)?;
        }
        Ok(())
    }

    /// Adds each horizontal run of one label as a piece, and joins it to the runs with that label that touch it in the row
    /// above. On a plain grid of squares this is many times quicker than asking for each place's neighbours.
    fn join_runs(
        &mut self,
        labels: &[u32],
        cols: usize,
        adjacency: Adjacency,
        meter: &Meter,
    ) -> Result<(), Stop> {
        // With eight neighbours, a run also touches the cells above that are one past its ends.
        let overhang = usize::from(adjacency == Adjacency::Eight);
        for (row, line) in labels.chunks(cols).enumerate() {
            let mut col = 0;
            for run in line.chunk_by(u32::eq) {
                let first = row * cols + col;
                self.add(first..first + run.len(), run[0]);
                if row > 0 && run[0] != HOLE {
                    let start = (row - 1) * cols + col.saturating_sub(overhang);
                    let end = (row - 1) * cols + cols.min(col + run.len() + overhang);
                    let mut root = first;
                    for above in start..end {
                        if labels[above] == run[0] && (above == start || labels[above - 1] != run[0]) {
                            root = self.join(root, above);
                        }
                    }
                }
                col += run.len();
                meter.spend(cost::TOUCH + cost::times(run.len(), cost::SCAN))?;
            }
        }
        Ok(())
    }
}

/// The most violations, or pieces of one group, that a message spells out.
const SHOWN: usize = 8;

/// Every rule that a partition breaks. There is at least one. `P` names a place: a [`Cell`], or on a graph a [`Node`](crate::graph::Node).
///
/// ```
/// use equipart::{Partition, Search, partition::Violation};
///
/// let split: Partition = "1a 1b 1b 1a".parse()?;
/// let violations = Search::new(split.grid(), 2).verify(&split).unwrap_err();
/// assert!(matches!(violations.iter().next(), Some(Violation::Disconnected { group: 0, .. })));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violations<P = Cell>(Vec<Violation<P>>);

impl<P> Violations<P> {
    /// Converts the places in the verifier's violations into the cells or nodes that users see. `broken` is not empty.
    pub(crate) fn named<M: Map<Named = P>>(broken: Vec<Violation<Place>>, map: &M) -> Self {
        Self(broken.into_iter().map(|violation| violation.named(map)).collect())
    }
}

impl<P: fmt::Debug> Violations<P> {
    /// The broken rules, group by group.
    #[must_use]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Violation<P>> + Clone + fmt::Debug {
        self.0.iter()
    }
}

impl<'a, P> IntoIterator for &'a Violations<P> {
    type Item = &'a Violation<P>;
    type IntoIter = std::slice::Iter<'a, Violation<P>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<P: Named> fmt::Display for Violations<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_list(f, self.iter())
    }
}

impl<P: Named> std::error::Error for Violations<P> {}

/// One broken rule. See [`Violations`] for an example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Violation<P = Cell> {
    /// The partition is of another grid, or graph, than the search's.
    DifferentGrid,
    /// The search's own rules make no sense, so nothing meets them.
    #[non_exhaustive]
    SenselessRule {
        /// What a search would have returned.
        error: Error,
    },
    /// There are too many or too few groups.
    #[non_exhaustive]
    GroupCount {
        /// The search's k.
        expected: usize,
        /// The number of the partition's groups.
        found: usize,
    },
    /// A group is in several pieces.
    #[non_exhaustive]
    Disconnected {
        /// The group's number.
        group: usize,
        /// The group's pieces, in reading order.
        pieces: Vec<Vec<P>>,
    },
    /// A group's size, sum or sum in a layer is not one that the rule allows.
    #[non_exhaustive]
    Unbalanced {
        /// The group's number.
        group: usize,
        /// The quantity whose rule is broken.
        measure: Measure,
        /// What the group has.
        found: u64,
        /// What the group may have. This is empty if no whole number meets the rule.
        allowed: RangeInclusive<u64>,
        /// The group's cells.
        cells: Vec<P>,
    },
    /// A pinned cell is in the wrong group.
    #[non_exhaustive]
    Pin {
        /// The pinned cell or node.
        cell: P,
        /// The group that it is pinned to.
        expected: usize,
        /// The group that it is in.
        found: usize,
    },
    /// Cells that must be together are in different groups.
    #[non_exhaustive]
    Together {
        /// The set's first cell, and the first that is in another group.
        cells: [P; 2],
    },
    /// Cells that must be apart share a group.
    #[non_exhaustive]
    Apart {
        /// The first two cells of the set that share a group.
        cells: [P; 2],
        /// The group's number.
        group: usize,
    },
    /// A group does not pass a test of [`allow`](crate::Search::allow).
    #[non_exhaustive]
    NotAllowed {
        /// The group's number.
        group: usize,
    },
    /// A group is none of the sets of [`choose_from`](crate::Search::choose_from).
    #[non_exhaustive]
    NotListed {
        /// The group's number.
        group: usize,
    },
}

impl Violation<Place> {
    /// Replaces each place by the cell or node that it is on `map`.
    fn named<M: Map>(self, map: &M) -> Violation<M::Named> {
        let name = |place| map.named(place);
        let all = |places: Vec<Place>| places.into_iter().map(name).collect();
        match self {
            Self::DifferentGrid => Violation::DifferentGrid,
            Self::SenselessRule { error } => Violation::SenselessRule { error },
            Self::GroupCount { expected, found } => Violation::GroupCount { expected, found },
            Self::Disconnected { group, pieces } => {
                Violation::Disconnected { group, pieces: pieces.into_iter().map(all).collect() }
            }
            Self::Unbalanced { group, measure, found, allowed, cells } => {
                Violation::Unbalanced { group, measure, found, allowed, cells: all(cells) }
            }
            Self::Pin { cell, expected, found } => Violation::Pin { cell: name(cell), expected, found },
            Self::Together { cells } => Violation::Together { cells: cells.map(name) },
            Self::Apart { cells, group } => Violation::Apart { cells: cells.map(name), group },
            Self::NotAllowed { group } => Violation::NotAllowed { group },
            Self::NotListed { group } => Violation::NotListed { group },
        }
    }
}

impl<P: Named> fmt::Display for Violation<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |group: &usize| format!("group {group} (`{}`)", Letters(*group));
        match self {
            Self::DifferentGrid => write!(f, "the partition is of a different {}", P::MAP),
            Self::SenselessRule { error } => write!(f, "{error}"),
            Self::GroupCount { expected, found } => {
                write!(f, "the number of groups is {found}, not {expected}")
            }
            Self::Disconnected { group, pieces } => {
                write!(f, "{} is in {} pieces (", named(group), pieces.len())?;
                write_list(f, pieces.iter().map(|piece| format!("at {}", piece[0])))?;
                f.write_str(")")
            }
            Self::Unbalanced { group, measure, found, allowed, .. } => {
                let noun = measure.noun();
                write!(f, "{}{} has {noun} {found}, ", measure.preface(), named(group))?;
                match (*allowed.start(), *allowed.end()) {
                    _ if allowed.is_empty() => write!(f, "but no whole {noun} meets the rule"),
                    (least, u64::MAX) => write!(f, "not {least} or more"),
                    (least, most) => write!(f, "not {}", Window::new(least, most)),
                }
            }
            Self::Together { cells: [one, other] } => {
                write!(f, "{} must be together, but are in different groups", one.subject_with(other))
            }
            Self::Apart { cells: [one, other], group } => {
                write!(f, "{} must be apart, but both are in {}", one.subject_with(other), named(group))
            }
            Self::NotAllowed { group } => write!(f, "{} does not pass a test of `allow`", named(group)),
            Self::NotListed { group } => write!(f, "{} is none of the sets of `choose_from`", named(group)),
            Self::Pin { cell, expected, found } => {
                write!(f, "{} is pinned to {} but is in {}", cell.subject(), named(expected), named(found))
            }
        }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, items: impl ExactSizeIterator<Item: fmt::Display>) -> fmt::Result {
    let hidden = items.len().saturating_sub(SHOWN);
    for (index, item) in items.take(SHOWN).enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { "; " })?;
    }
    if hidden > 0 {
        write!(f, "; and {hidden} more")?;
    }
    Ok(())
}
