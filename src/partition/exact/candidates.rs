//! The candidates of the exact cover search: listing them, keeping track of the live ones, and picking the cell to cover next.

use std::sync::Arc;

use crate::partition::graph::{BitLayout, CellGraph, NodeId};
use crate::partition::model::subsets::{self, Subsets};
use crate::partition::model::{Batch, Candidates, Matrix, Problem};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::Amount;
use crate::rows::Rows;
use crate::runtime::{Budget, Meter, Stop, Work, cost};

/// With more candidates than this, in all or for each group of a partition, a step of the search is too slow to be of use.
const MOST_CANDIDATES: usize = 6_000_000;
const MOST_CANDIDATES_PER_GROUP: usize = 100_000;

/// The limit on candidates counts at least this many groups. A search for fewer is shallow, and can afford more for each.
const FEW_GROUPS: usize = 10;

/// The bytes that a search takes for each node, each group, each candidate and each cell of a candidate, with room for its
/// vectors to double.
const BYTES_PER_NODE: u64 = 64;
const BYTES_PER_GROUP: u64 = 300;
const BYTES_PER_CANDIDATE: u64 = 16;
const BYTES_PER_ENTRY: u64 = 24;

/// About how much work it takes to list the candidates, or `None` if exact cover declines the problem. It accepts one that has its
/// candidates already, or has uniform groups of which few enough are valid.
pub fn listing_cost(problem: &Problem) -> Option<Work> {
    if problem.own.is_some() {
        return problem.candidates.as_ref().map(|candidates| candidates.nodes().len() as Work);
    }
    let estimate = subsets::estimate(problem)?;
    let is_accepted = problem.has_uniform_groups() && estimate.groups < most_candidates(problem) as f64;
    is_accepted.then_some(estimate.cost)
}

fn most_candidates(problem: &Problem) -> usize {
    MOST_CANDIDATES.min(MOST_CANDIDATES_PER_GROUP.saturating_mul(problem.k.max(FEW_GROUPS)))
}

/// About how many bytes one search over this many candidates takes, besides the matrix.
pub fn search_bytes(problem: &Problem, candidates: usize) -> u64 {
    BYTES_PER_NODE * problem.graph.len() as u64
        + BYTES_PER_GROUP * problem.k as u64
        + BYTES_PER_CANDIDATE * candidates as u64
}

/// All candidates, indexed by their cells, or `None` if they and a search over them don't fit the budget.
pub async fn matrix(problem: &Problem, budget: &Budget, meter: &Meter) -> Result<Option<Arc<Matrix>>, Ended> {
    let Some(bytes) = (budget.left() as u64).checked_sub(search_bytes(problem, 0)) else { return Ok(None) };
    let most_entries = bytes / BYTES_PER_ENTRY;
    let candidates = match &problem.candidates {
        Some(own) if own.nodes().len() as u64 > most_entries => return Ok(None),
        Some(own) => Arc::clone(own),
        None => {
            let most = most_candidates(problem).min((most_entries / problem.hull.size.max) as usize);
            let Some(listed) = list(problem, most, meter).await? else { return Ok(None) };
            Arc::new(listed)
        }
    };
    Ok(Some(Arc::new(Matrix::new(problem.graph.len(), candidates, meter)?)))
}

/// Lists the valid groups of a problem with uniform groups, or gives `None` if there are more than `most`. Each group is found once,
/// from its lowest node. A cell that no valid group holds refutes the problem.
pub async fn list(problem: &Problem, most: usize, meter: &Meter) -> Result<Option<Candidates>, Ended> {
    let mut candidates = Candidates::default();
    let mut subsets = Subsets::new(problem, meter)?;
    let mut pockets = Pockets::new(&problem.graph, meter)?;
    let mut is_held = vec![false; problem.graph.len()];
    let small_map = SmallMap::of(problem);
    for root in problem.graph.cells() {
        subsets.start(root, meter);
        loop {
            let is_done = subsets.resume(meter, |group, sum| {
                meter.charge(2 * cost::VISIT);
                if problem.classes_of(group, Amount { size: group.len() as u64, sum }, meter).next().is_some()
                {
                    // A group that traps cells which other groups can't fill is dropped, but its cells still count as held. The proof
                    // `Uncoverable` claims that no valid group at all holds a cell.
                    assign(&mut is_held, group, true);
                    let is_kept = match &small_map {
                        Some(map) => map.is_divisible_without(group, meter),
                        None => !pockets.is_sealed_by(group, meter),
                    };
                    if is_kept {
                        candidates.push(group);
                    }
                }
            });
            if candidates.len() > most {
                return Ok(None);
            }
            meter.pause().await?;
            if is_done {
                break;
            }
        }
        if !is_held[root] {
            return Err(Proof::Uncoverable { at: problem.graph.place(root) }.into());
        }
    }
    Ok(Some(candidates))
}

/// Writes `value` at each of a group's nodes, in a table that has an entry for every node.
#[inline]
pub fn assign<T: Copy>(by_node: &mut [T], group: &[NodeId], value: T) {
    for &node in group {
        by_node[node] = value;
    }
}

/// A grid that fits one word, for groups with an exact size and an exact sum. Flooding all of it takes a few shifts, so each piece
/// that a group cuts off can be weighed. That rules out more groups than [`Pockets`] does, and sooner.
struct SmallMap<'a> {
    problem: &'a Problem,
    layout: BitLayout,
    cells: u128,
}

/// The least size of a group for which the pieces that it cuts off are weighed. Smaller groups seldom cut off more than a pocket.
const WEIGHED_FROM: u64 = 8;

impl<'a> SmallMap<'a> {
    fn of(problem: &'a Problem) -> Option<Self> {
        let layout = BitLayout::of::<u128>(problem.graph.lattice())?;
        let is_suited = problem.has_only_exact_shares() && problem.hull.size.min >= WEIGHED_FROM;
        is_suited.then(|| Self {
            problem,
            layout,
            cells: problem.graph.cells().map(|node| layout.bit::<u128>(node)).sum(),
        })
    }

    /// Whether each piece that is left without `group` has the size and the sum of a whole number of groups.
    #[inline]
    fn is_divisible_without(&self, group: &[NodeId], meter: &Meter) -> bool {
        meter.charge(2 * cost::VISIT);
        let mut rest = group.iter().fold(self.cells, |rest, &node| rest ^ self.layout.bit::<u128>(node));
        // If all the other pieces are right, so is the last.
        while let piece = self.layout.first_piece(rest)
            && piece != rest
        {
            // Most wrong pieces show by their size, which is far quicker to count than their sum.
            let has_right_size = u64::from(piece.count_ones()).is_multiple_of(self.problem.hull.size.min);
            if !has_right_size
                || !self.problem.fills_whole_groups(self.problem.amount_of(self.layout.nodes(piece)))
            {
                return false;
            }
            rest ^= piece;
        }
        true
    }
}

/// Spots groups that seal off a *pocket*: fewer cells than a group has, trapped against the edge of the map. No partition has such a group.
///
/// ```text
/// o x .      The three cells x leave the corner o without a group.
/// x x .
/// ```
///
/// It floods with stamps of its own, so that the floods for one group can build on each other. With a `Bfs`, finding on an 8×8 grid
/// takes a third longer.
struct Pockets<'a> {
    graph: &'a CellGraph,
    /// For each node, whether it is a cell with fewer neighbours than the most that any cell has.
    is_on_edge: Vec<bool>,
    /// For each node, the serial number (stamp) of the last group or flood fill that reached it. Walls have the highest, so no
    /// flood enters them.
    stamps: Vec<u32>,
    /// The latest serial number for marking nodes. Each tested group takes a new one, and so does each flood fill.
    stamp: u32,
    queue: Vec<NodeId>,
}

impl<'a> Pockets<'a> {
    fn new(graph: &'a CellGraph, meter: &Meter) -> Result<Self, Stop> {
        let mut is_on_edge = vec![false; graph.len()];
        let mut stamps = meter.filled(u32::MAX, graph.len())?;
        for node in graph.cells() {
            is_on_edge[node] = graph.neighbours(node).count() < graph.max_degree();
            stamps[node] = 0;
            meter.spend(cost::TOUCH)?;
        }
        Ok(Self { graph, is_on_edge, stamps, stamp: 0, queue: Vec::new() })
    }

    #[inline]
    fn is_sealed_by(&mut self, group: &[NodeId], meter: &Meter) -> bool {
        let contacts = group.iter().filter(|&&node| self.is_on_edge[node]).count();
        // To trap cells against the map's edge, a group needs two cells on that edge. The test is also skipped once the serial
        // numbers for marking nodes run out, which only loses pruning.
        if contacts < 2 || self.stamp > u32::MAX / 2 {
            return false;
        }
        meter.charge(cost::times(group.len(), cost::VISIT));
        self.stamp += 1;
        let own = self.stamp;
        assign(&mut self.stamps, group, own);
        for &node in group {
            if !self.is_on_edge[node] {
                continue;
            }
            for start in self.graph.around(node) {
                if self.is_on_edge[start]
                    && self.stamps[start] < own
                    && self.is_pocket(start, own, group.len())
                {
                    return true;
                }
            }
        }
        false
    }

    /// Whether a flood from `start`, outside the group, ends before it has reached `size` cells.
    fn is_pocket(&mut self, start: NodeId, group_stamp: u32, size: usize) -> bool {
        self.stamp += 1;
        self.stamps[start] = self.stamp;
        self.queue.clear();
        self.queue.push(start);
        let mut next = 0;
        while next < self.queue.len() && self.queue.len() < size {
            for other in self.graph.around(self.queue[next]) {
                let stamp = self.stamps[other];
                if stamp < group_stamp {
                    self.stamps[other] = self.stamp;
                    self.queue.push(other);
                } else if stamp > group_stamp && stamp < self.stamp {
                    // This flood fill has met an earlier one around the same group, which reached enough cells. So these cells
                    // are not trapped.
                    return false;
                }
            }
            next += 1;
        }
        self.queue.len() < size
    }
}

/// The candidates that overlap no chosen group, and how many of them cover each cell. Every removal is logged, so it can be undone.
#[derive(Debug, Clone)]
pub struct LiveCandidates {
    pub matrix: Arc<Matrix>,
    /// Bit `c % 64` of word `c / 64` is set if candidate c overlaps no chosen group.
    words: Vec<u64>,
    /// For each node, the number of candidates that cover it and overlap no chosen group.
    pub counts: Vec<u32>,
    /// The number of candidates that overlap no chosen group.
    count: usize,
    /// Ever shorter copies of the matrix's columns. Deep in the search nearly all candidates are removed, and reading past them
    /// would take most of the time.
    shortlists: Vec<Shortlist>,
    /// The entries of the matrix's columns that the search has read, minus a charge for those read to make shortlists. No
    /// shortlist is made while this is negative, so making them never takes much more time than the search.
    credit: i64,
    /// The candidates that have been removed, in order, so that they can be brought back.
    removed: Vec<Batch>,
    /// Each drop in a node's number of candidates, in order, so that it can be undone.
    losses: Vec<Loss>,
    /// For each node, the index in `losses` of the last time that it lost candidates, or `u32::MAX`.
    last_loss: Vec<u32>,
    /// Scratch space while a group is placed: a bit for each candidate that overlaps it, and so is to be removed.
    gone: Vec<u64>,
    /// Scratch space while a group is placed: the indices of the words of `gone` that have a candidate to remove.
    hit_words: Vec<u32>,
    /// Scratch space while a group is placed: for each node, the number of candidates that it loses.
    lost: Vec<u32>,
    /// Scratch space while a group is placed: the nodes that lose candidates.
    touched_nodes: Vec<NodeId>,
}

/// A copy of the matrix's columns without the entries that had no live candidate when it was made.
#[derive(Debug, Clone)]
struct Shortlist {
    columns: Rows<Batch>,
    /// The number of live candidates when this shortlist was made. It is out of date once there are more.
    count: usize,
}

/// A new shortlist is made once the live candidates have fallen to one in this many of those in the previous shortlist.
const SHORTLIST_RATIO: usize = 6;

/// No shortlist is made from columns with more entries than this in all, since that would delay a stop.
const MOST_SHORTENED: usize = 5_000_000;

/// A shortlist is not shortened further once its columns have this few entries on average.
const SHORT_COLUMN: usize = 8;

/// The candidates through a node, or at least the live ones.
#[inline]
fn column<'a>(matrix: &'a Matrix, shortlists: &'a [Shortlist], node: NodeId) -> &'a [Batch] {
    shortlists.last().map_or_else(|| matrix.column(node), |shortlist| &shortlist.columns[node])
}

/// Records that the group of one level removed `count` of the candidates through one cell.
#[derive(Debug, Clone, Copy)]
struct Loss {
    node: NodeId,
    level: u32,
    count: u32,
    /// The index of the previous record in which this cell lost candidates, or `u32::MAX`.
    previous: u32,
}

/// The lengths of the undo logs of removed candidates, by which [`LiveCandidates::restore`] goes back to an earlier state.
#[derive(Debug, Clone, Copy)]
pub struct Checkpoint {
    removed: usize,
    losses: usize,
    /// The number of live candidates.
    count: usize,
}

/// The measured work of removing candidates: for each word of the matrix that is read, each word of live bits that changes, and
/// each cell whose count changes.
const READ_WORK: Work = 2;
const HIT_WORD_WORK: Work = 15;
const LOSS_WORK: Work = 12;

impl LiveCandidates {
    pub fn new(matrix: Arc<Matrix>, meter: &Meter) -> Result<Self, Stop> {
        let nodes = matrix.counts.len();
        let words = matrix.candidates.len().div_ceil(64);
        Ok(Self {
            words: vec![u64::MAX; words],
            counts: matrix.counts.clone(),
            count: matrix.candidates.len(),
            shortlists: Vec::new(),
            credit: 0,
            removed: Vec::new(),
            losses: Vec::new(),
            last_loss: meter.filled(u32::MAX, nodes)?,
            gone: vec![0; words],
            hit_words: vec![0; words + 1],
            lost: vec![0; nodes],
            touched_nodes: vec![NodeId::NONE; nodes + 1],
            matrix,
        })
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { removed: self.removed.len(), losses: self.losses.len(), count: self.count }
    }

    /// The candidates that cover `node` and overlap no chosen group.
    pub fn covering(&self, node: NodeId) -> impl Iterator<Item = usize> {
        let live = |&Batch { word, bits }: &Batch| Batch { word, bits: bits & self.words[word as usize] };
        column(&self.matrix, &self.shortlists, node).iter().map(live).flat_map(Batch::candidates)
    }

    /// About the work of going through [`covering`](Self::covering).
    pub fn covering_cost(&self, node: NodeId) -> Work {
        column(&self.matrix, &self.shortlists, node).len() as Work
    }

    /// Makes a new shortlist, if few enough of the previous one's candidates are still live.
    fn shorten(&mut self, meter: &Meter) {
        let nodes = self.counts.len();
        let (count, entries) = match self.shortlists.last() {
            Some(last) => (last.count, last.columns.items().len()),
            None => (self.matrix.candidates.len(), self.matrix.entries()),
        };
        if self.credit < 0
            || self.count * SHORTLIST_RATIO > count
            || entries < SHORT_COLUMN * nodes
            || entries > MOST_SHORTENED
        {
            return;
        }
        let mut columns = Rows::with_capacity(nodes, 0);
        let mut read = nodes;
        for node in NodeId::range(0..nodes) {
            if self.counts[node] > 0 {
                let old = column(&self.matrix, &self.shortlists, node);
                read += old.len();
                let live = old.iter().filter(|batch| batch.bits & self.words[batch.word as usize] != 0);
                live.for_each(|&batch| columns.push(batch));
            }
            columns.end_row();
        }
        meter.charge(cost::times(read + 2 * columns.items().len(), READ_WORK));
        self.credit -= 2 * read as i64;
        self.shortlists.push(Shortlist { columns, count: self.count });
    }

    /// Removes `chosen` and every candidate that overlaps it, and logs the losses as those of `level`.
    pub fn remove_overlaps(&mut self, chosen: usize, level: usize, meter: &Meter) {
        self.shorten(meter);
        let hit_count = self.mark_overlaps(chosen, meter);
        let touched_count = self.clear_marked(hit_count, meter);
        for &node in &self.touched_nodes[..touched_count] {
            let count = std::mem::take(&mut self.lost[node]);
            let previous = std::mem::replace(&mut self.last_loss[node], self.losses.len() as u32);
            self.losses.push(Loss { node, level: level as u32, count, previous });
            self.counts[node] -= count;
        }
        meter.charge(cost::times(touched_count, LOSS_WORK));
    }

    /// Sets the bits in `gone` of the remaining candidates that overlap `chosen`, and gives the number of words that have such a
    /// bit.
    #[inline]
    fn mark_overlaps(&mut self, chosen: usize, meter: &Meter) -> usize {
        let matrix = &*self.matrix;
        let mut hit_count = 0;
        for &node in matrix.candidates.get(chosen) {
            let column = column(matrix, &self.shortlists, node);
            meter.charge(cost::times(column.len(), READ_WORK));
            self.credit += column.len() as i64;
            for &Batch { word, bits } in column {
                let bits = bits & self.words[word as usize];
                let gone = &mut self.gone[word as usize];
                // Every word's index is written to `hit_words`, but kept only when the word gets its first mark. That avoids a
                // branch which could not be predicted.
                self.hit_words[hit_count] = word;
                hit_count += usize::from((*gone == 0) & (bits != 0));
                *gone |= bits;
            }
        }
        hit_count
    }

    /// Removes the marked candidates, counts in `lost` how many each node loses, and gives the length of the list `touched_nodes`.
    #[inline]
    fn clear_marked(&mut self, hit_count: usize, meter: &Meter) -> usize {
        let matrix = &*self.matrix;
        let mut work = 0;
        let mut touched_count = 0;
        let mut lose = |node: NodeId, count: u32| {
            let lost = &mut self.lost[node];
            self.touched_nodes[touched_count] = node;
            touched_count += usize::from((*lost == 0) & (count != 0));
            *lost += count;
        };
        for &word in &self.hit_words[..hit_count] {
            let batch = Batch { word, bits: std::mem::take(&mut self.gone[word as usize]) };
            self.words[word as usize] ^= batch.bits;
            self.removed.push(batch);
            // If many of the word's candidates go, one count of bits for each cell is quicker than going through each candidate's cells.
            let row = matrix.row(word as usize);
            let count = batch.bits.count_ones() as usize;
            self.count -= count;
            let entries = count * matrix.candidates.size;
            work += HIT_WORD_WORK + cost::times(entries.min(2 * row.len()), READ_WORK);
            if entries > 2 * row.len() {
                for &(node, bits) in row {
                    lose(node, (bits & batch.bits).count_ones());
                }
            } else {
                for candidate in batch.candidates() {
                    for &node in matrix.candidates.get(candidate) {
                        lose(node, 1);
                    }
                }
            }
        }
        meter.charge(work);
        touched_count
    }

    /// The nodes that have lost candidates since `checkpoint`.
    pub fn touched(&self, checkpoint: Checkpoint) -> impl Iterator<Item = NodeId> {
        self.losses[checkpoint.losses..].iter().map(|loss| loss.node)
    }

    /// Brings back every candidate that was removed since `checkpoint`.
    pub fn restore(&mut self, checkpoint: Checkpoint) {
        for Batch { word, bits } in self.removed.drain(checkpoint.removed..) {
            self.words[word as usize] |= bits;
        }
        self.count = checkpoint.count;
        while self.shortlists.pop_if(|last| last.count < checkpoint.count).is_some() {}
        for loss in self.losses.drain(checkpoint.losses..).rev() {
            self.counts[loss.node] += loss.count;
            self.last_loss[loss.node] = loss.previous;
        }
    }

    /// The levels whose groups have removed candidates through `node`, deepest first.
    pub fn levels_that_hit(&self, node: NodeId) -> impl Iterator<Item = u32> {
        let loss_at = |index: u32| self.losses.get(index as usize);
        std::iter::successors(loss_at(self.last_loss[node]), move |loss| loss_at(loss.previous))
            .map(|loss| loss.level)
    }
}

/// What a cell's priority, which starts near 1, gains each time that the cell can't be covered. More chases the latest failure,
/// and less trusts the cells' numbers of candidates.
const FAILURE_WEIGHT: f32 = 0.1;

/// The share of the priority gained by failures that a cell loses at a restart. More escapes a bad start sooner, and less keeps a
/// refutation on its track.
const DECAY: f32 = 0.3;

/// Picks the cell to cover next by dom/wdeg: the fewest live candidates, divided by a weight that grows with the cell's dead ends
/// (Boussemart, Hemery, Lecoutre and Sais, "Boosting systematic search by weighting constraints", 2004).
///
/// The n nodes are cut into about √n blocks. Each remembers its best cell, so a pick looks again only at blocks that have changed.
#[derive(Debug, Clone)]
pub struct DomWdeg {
    /// The priority of each node: the higher, the sooner it is covered. A node with 0 need not be covered.
    weights: Vec<f32>,
    /// Nodes are scanned in blocks of consecutive indices. A node's block is its index shifted right by this many bits.
    block_bits: u32,
    /// For each block of consecutive nodes, the cell to cover first. An entry is out of date if `is_stale` says so.
    best: Vec<ScoredCell>,
    is_stale: Vec<bool>,
}

/// A cell, and a score that is lower the sooner it should be covered.
#[derive(Debug, Clone, Copy)]
struct ScoredCell {
    score: f32,
    node: NodeId,
}

const NO_CELL: ScoredCell = ScoredCell { score: f32::INFINITY, node: NodeId::NONE };

impl DomWdeg {
    pub fn new(weights: Vec<f32>) -> Self {
        let block_bits = weights.len().ilog2().div_ceil(2);
        let blocks = (weights.len() >> block_bits) + 1;
        Self { weights, block_bits, best: vec![NO_CELL; blocks], is_stale: vec![true; blocks] }
    }

    /// Notes that a node's number of candidates or its priority has changed, so that the next pick looks at it again.
    #[inline]
    pub fn touch(&mut self, node: NodeId) {
        self.is_stale[node.index() >> self.block_bits] = true;
    }

    /// Takes back a share of the priority that each cell has gained by failing to be covered.
    pub fn decay(&mut self, meter: &Meter) {
        for weight in self.weights.iter_mut().filter(|weight| **weight > 1.0) {
            *weight -= DECAY * (*weight - 1.0);
        }
        self.is_stale.fill(true);
        meter.charge(self.weights.len() as Work);
    }

    pub fn note_failure(&mut self, node: NodeId) {
        self.weights[node] += FAILURE_WEIGHT;
        self.touch(node);
    }

    /// The free cell to cover next, or `None` if all that must be covered are. `counts` has each node's number of live candidates.
    pub fn pick(
        &mut self,
        counts: &[u32],
        is_free: impl Fn(NodeId) -> bool,
        meter: &Meter,
    ) -> Option<NodeId> {
        let mut best = NO_CELL;
        for block in 0..self.best.len() {
            if std::mem::take(&mut self.is_stale[block]) {
                self.best[block] = self.best_of(block, counts, &is_free);
                meter.charge(cost::SCAN << self.block_bits);
            }
            if self.best[block].score < best.score {
                best = self.best[block];
            }
        }
        meter.charge(self.best.len() as Work);
        best.score.is_finite().then_some(best.node)
    }

    #[inline]
    fn best_of(&self, block: usize, counts: &[u32], is_free: impl Fn(NodeId) -> bool) -> ScoredCell {
        let mut best = NO_CELL;
        let end = self.weights.len().min((block + 1) << self.block_bits);
        for node in NodeId::range(block << self.block_bits..end) {
            if is_free(node) && self.weights[node] > 0.0 {
                let score = match counts[node] {
                    // Cells with no candidate come first, and then cells with one, whatever their priorities.
                    count @ 0..=1 => count as f32 - 2.0,
                    count => count as f32 / self.weights[node],
                };
                if score < best.score {
                    best = ScoredCell { score, node };
                }
            }
        }
        best
    }
}
