//! Lists the skeletons of a marked map, and tests whether some leave room for whole groups.
//!
//! The listing is Redelmeier's, as in [`subsets`](crate::partition::model::subsets), but it tries the newest offer first. A cell of the
//! ground is in a skeleton only to lead to a mark, so the cell that comes next must be one of its own offers.

use std::array::from_fn;
use std::collections::BTreeMap;

use crate::partition::graph::flow::{FlowNetwork, Terminal, UNLIMITED};
use crate::partition::graph::{Bfs, CellGraph, NodeId, Word};
use crate::partition::model::{Problem, ground_and_marks};
use crate::rows::Rows;
use crate::runtime::{MILLISECOND, Meter, Stop, Work, cost};

/// The words of a [`NodeSet`]. Five hold a 16×16 grid with its frame.
const WORDS: usize = 5;
pub const MOST_NODES: usize = 64 * WORDS;

/// The listing gives up beyond this many skeletons.
pub const MOST_SKELETONS: usize = 200_000;

/// The listing of skeletons gives up as soon as it is on course to take more than this work. Each mark adds an equal share to the
/// allowance, which starts with `HEAD_START` shares, since the first marks have the most others to join.
const MOST_WORK: Work = 300 * MILLISECOND;
const HEAD_START: u64 = 6;

/// The measured work of trying one offer.
const OFFER_WORK: Work = 25;

/// A set of nodes, with a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeSet([u64; WORDS]);

impl NodeSet {
    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.0[node.index() / 64] >> (node.0 % 64) & 1 == 1
    }

    /// Adds a node that is not in the set, or removes one that is.
    #[inline]
    fn toggle(&mut self, node: NodeId) {
        self.0[node.index() / 64] ^= 1 << (node.0 % 64);
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..WORDS).fold(0, |common, word| common | self.0[word] & other.0[word]) != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn nodes(self) -> impl Iterator<Item = NodeId> {
        (0..WORDS).flat_map(move |word| self.0[word].ones().map(move |bit| NodeId::new(64 * word + bit)))
    }
}

pub struct MarkedMap<'a> {
    graph: &'a CellGraph,
    pub marks: NodeSet,
    /// For each node, its value minus the ground's value. In a group these must add up to `wanted`. All are negated if `wanted`
    /// would be negative.
    excesses: Vec<i64>,
    wanted: i64,
    /// The number of cells in a group.
    size: usize,
    bfs: Bfs,
    network: FlowNetwork,
}

/// A connected piece of the cells that are left when some groups have taken theirs.
struct Gap {
    /// How many of this piece's cells are left over by the groups that must lie wholly within it.
    spare: i64,
    /// A bit for each of the partly built groups that touches this piece of the free cells.
    touched_by: u64,
}

impl<'a> MarkedMap<'a> {
    /// Gives `None` unless most cells have one value.
    pub fn new(problem: &'a Problem, meter: &Meter) -> Result<Option<Self>, Stop> {
        let graph = &*problem.graph;
        let Some((ground, nodes)) = ground_and_marks(problem, meter)? else { return Ok(None) };
        if !ground.is_one_value() {
            return Ok(None);
        }
        let wanted = ground.excess(problem.hull.sum.min, problem.hull.size.min);
        let sign = if wanted < 0 { -1 } else { 1 };
        let mut marks = NodeSet::default();
        let mut excesses = vec![0; graph.len()];
        for node in nodes {
            marks.toggle(node);
            excesses[node] = sign * ground.excess(problem.values()[node].into(), 1);
        }
        Ok(Some(Self {
            graph,
            marks,
            excesses,
            wanted: sign * wanted,
            size: problem.hull.size.min as usize,
            bfs: Bfs::new(graph.len()),
            network: FlowNetwork::default(),
        }))
    }

    /// Whether there may be a partition in which each set of `taken` lies within a group of its own, and has all of that group's
    /// marks. Any other group lies within one *gap*, a connected piece of the other cells, whose marks tell how many groups it
    /// holds. The gap's remaining cells must go to the sets that touch it, and each set lacks a known number. That is a
    /// transportation problem.
    ///
    /// Any other group lies within one gap, whose marks tell how many such groups it has. The gap's other cells must go to the sets
    /// that touch it, and each of those lacks a known number. That is a transportation problem.
    pub fn leave_room(&mut self, taken: &[NodeSet], meter: &Meter) -> Result<bool, Stop> {
        // If a group's sum equals that of ground cells alone, the marks in a piece of the map don't tell how many groups it
        // holds.
        if self.wanted == 0 {
            return Ok(true);
        }
        let Some(gaps) = self.gaps(taken, meter)? else { return Ok(false) };
        let degrees = taken.iter().map(|_| gaps.len()).chain(gaps.iter().map(|_| taken.len()));
        self.network.reset(degrees, meter)?;
        for (vertex, cells) in (0..).zip(taken) {
            self.network.tie(vertex, Terminal::Sink, (self.size - cells.nodes().count()) as i64);
        }
        for (vertex, gap) in (taken.len() as u32..).zip(&gaps) {
            self.network.tie(vertex, Terminal::Source, gap.spare);
            for group in gap.touched_by.ones() {
                self.network.join(vertex, group as u32, UNLIMITED, 0);
            }
        }
        self.network.maximize(UNLIMITED, meter)?;
        Ok(self.network.flow() == gaps.iter().map(|gap| gap.spare).sum::<i64>())
    }

    /// The connected pieces of the cells outside the `taken` sets. Gives `None` if the marks of some piece don't add up to a
    /// whole number of groups, or the piece has too few cells for those groups.
    fn gaps(&mut self, taken: &[NodeSet], meter: &Meter) -> Result<Option<Vec<Gap>>, Stop> {
        let graph = self.graph;
        let mut owners = [0_u64; MOST_NODES];
        for (group, cells) in taken.iter().enumerate() {
            cells.nodes().for_each(|node| owners[node.index()] = 1 << group);
        }
        let is_free = |node: &NodeId| owners[node.index()] == 0;
        let mut gaps = Vec::new();
        self.bfs.clear();
        for first in graph.cells().filter(is_free) {
            let cells = self.bfs.flood(first, |node| graph.neighbours(node).filter(is_free), meter)?;
            if cells.is_empty() {
                continue;
            }
            let excess: i64 = cells.iter().map(|&node| self.excesses[node]).sum();
            let groups = excess / self.wanted;
            let spare = cells.len() as i64 - groups * self.size as i64;
            let has_marks = cells.iter().any(|&node| self.marks.contains(node));
            if excess % self.wanted != 0 || groups < i64::from(has_marks) || spare < 0 {
                return Ok(None);
            }
            let around = cells.iter().flat_map(|&node| graph.around(node));
            gaps.push(Gap { spare, touched_by: around.fold(0, |all, node| all | owners[node.index()]) });
        }
        Ok(Some(gaps))
    }
}

/// The skeletons of each set of marks that has any, or `None` if they are too many.
pub async fn by_marks(map: &mut MarkedMap<'_>, meter: &Meter) -> Result<Option<Vec<Vec<NodeSet>>>, Stop> {
    let marks = map.marks;
    let work_per_mark = MOST_WORK / (marks.nodes().count() as u64 + HEAD_START);
    let mut listing = SkeletonListing::new(map, meter)?;
    let mut work_left = HEAD_START * work_per_mark;
    for root in marks.nodes() {
        work_left += work_per_mark;
        let began = meter.total();
        listing.is_blocked[root] = true;
        listing.offers = vec![root];
        if meter.within(work_left, || listing.grow(0, 0))?.is_none() || listing.count > MOST_SKELETONS {
            return Ok(None);
        }
        work_left = work_left.saturating_sub(meter.total() - began);
        meter.pause().await?;
    }
    Ok(Some(listing.found.into_values().collect()))
}

struct SkeletonListing<'l, 'a> {
    map: &'l mut MarkedMap<'a>,
    /// For each node, the marks that are near enough to share a group with it, nearest first, with their distances.
    nearest: Rows<(NodeId, usize)>,
    /// Whether no mark has a lower value than the ground, so that a sum which is too high stays too high.
    sums_only_rise: bool,
    /// Whether each node is barred from being offered: it is a mark whose skeletons were listed, or it has been offered already.
    is_blocked: Vec<bool>,
    offers: Vec<NodeId>,
    /// The offers that were taken or passed over. They return to the list of offers when the search backtracks.
    tried: Vec<NodeId>,
    /// The growing skeleton, in the order of its growth and as a set.
    members: Vec<NodeId>,
    cells: NodeSet,
    /// The skeletons by their marks, and how many there are.
    found: BTreeMap<NodeSet, Vec<NodeSet>>,
    count: usize,
    meter: &'l Meter,
}

impl<'l, 'a> SkeletonListing<'l, 'a> {
    fn new(map: &'l mut MarkedMap<'a>, meter: &'l Meter) -> Result<Self, Stop> {
        let graph = map.graph;
        let mut nearest = Rows::default();
        for source in graph.nodes() {
            map.bfs.clear();
            if graph.is_cell(source) {
                map.bfs.start(source);
            }
            while let Some(node) = map.bfs.expand(|node| graph.neighbours(node))
                && map.bfs.depth() < map.size
            {
                if map.marks.contains(node) {
                    nearest.push((node, map.bfs.depth()));
                }
                meter.spend(cost::VISIT)?;
            }
            nearest.end_row();
        }
        Ok(Self {
            nearest,
            sums_only_rise: map.excesses.iter().all(|&excess| excess >= 0),
            is_blocked: graph.nodes().map(|node| !graph.is_cell(node)).collect(),
            offers: Vec::new(),
            tried: Vec::new(),
            members: Vec::new(),
            cells: NodeSet::default(),
            found: BTreeMap::new(),
            count: 0,
            map,
            meter,
        })
    }

    /// Extends the growing skeleton by each offer from the index `first` on, newest first, and recurses. `excess` is how far the
    /// skeleton's sum is from that of as many ground cells.
    fn grow(&mut self, first: usize, excess: i64) -> Result<(), Stop> {
        let tried_before = self.tried.len();
        while self.offers.len() > first
            && let Some(node) = self.offers.pop()
        {
            self.meter.spend(OFFER_WORK)?;
            self.tried.push(node);
            if self.is_promising(node, self.map.wanted - excess) {
                self.members.push(node);
                self.cells.toggle(node);
                self.grow_from(node, excess + self.map.excesses[node])?;
                self.cells.toggle(node);
                self.members.pop();
            }
        }
        self.offers.extend(self.tried.drain(tried_before..).rev());
        Ok(())
    }

    /// Whether `node` is a mark that the growing skeleton can take, or is near enough to such a mark to lead to it.
    #[inline]
    fn is_promising(&self, node: NodeId, lacking: i64) -> bool {
        let fits = |mark: NodeId| !self.sums_only_rise || self.map.excesses[mark] <= lacking;
        if self.map.marks.contains(node) {
            return fits(node);
        }
        let room = self.map.size - self.members.len();
        let mut near = self.nearest[node].iter().take_while(|&&(_, distance)| distance < room);
        near.any(|&(mark, _)| !self.is_blocked[mark] && fits(mark))
    }

    /// Goes on growing a skeleton that has just taken `node`.
    #[inline]
    fn grow_from(&mut self, node: NodeId, excess: i64) -> Result<(), Stop> {
        let is_mark = self.map.marks.contains(node);
        let is_complete = is_mark && excess == self.map.wanted;
        if is_complete {
            self.record()?;
        }
        if self.members.len() == self.map.size || is_complete && self.sums_only_rise {
            return Ok(());
        }
        let older = self.offers.len();
        for other in self.map.graph.around(node) {
            if !std::mem::replace(&mut self.is_blocked[other], true) {
                self.offers.push(other);
            }
        }
        self.grow(if is_mark { 0 } else { older }, excess)?;
        self.offers.drain(older..).for_each(|other| self.is_blocked[other] = false);
        Ok(())
    }

    /// Stores the finished skeleton, unless it would be connected without one of its ground cells, or leaves no room for the
    /// other groups.
    fn record(&mut self) -> Result<(), Stop> {
        let graph = self.map.graph;
        let cells = self.cells;
        let around = || self.members.iter().flat_map(|&node| graph.around(node));
        self.meter.spend(cost::ALLOCATION + cost::times(self.members.len(), cost::VISIT))?;
        let has_loop = around().filter(|&other| cells.contains(other)).count() >= 2 * self.members.len();
        // A skeleton seldom cuts the map in two unless it touches the edge twice.
        let may_cut = around().filter(|&other| !graph.is_cell(other)).count() >= 2;
        if has_loop && self.has_needless_cell()? || may_cut && !self.map.leave_room(&[cells], self.meter)? {
            return Ok(());
        }
        self.count += 1;
        if self.count <= MOST_SKELETONS {
            self.found.entry(cells.intersection(self.map.marks)).or_default().push(cells);
        }
        Ok(())
    }

    /// Whether the skeleton would be in one piece without some cell of the ground.
    fn has_needless_cell(&mut self) -> Result<bool, Stop> {
        let MarkedMap { graph, marks, bfs, .. } = &mut *self.map;
        for &spared in self.members.iter().filter(|&&node| !marks.contains(node)) {
            let is_kept = |&node: &NodeId| node != spared && self.cells.contains(node);
            bfs.clear();
            let piece = bfs.flood(self.members[0], |node| graph.around(node).filter(is_kept), self.meter)?;
            if piece.len() + 1 == self.members.len() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
