//! Coarsening: joins nodes into clusters, and makes a smaller graph with one node for each, again and again.
//!
//! ```text
//! 1 1 2 2       1─2       A coarse node holds what its members hold together,
//! 1 1 2 2   →   │ │       and a coarse edge weighs as much as all the edges
//! 3 3 4 4       3─4       that it stands for.
//! ```
//!
//! Every cluster is connected. So groups that are connected on one level are connected on every finer one, with the same
//! amounts and the same border. Levels shrink geometrically, so all of them together take linear time.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::level::{Level, WALL};
use super::parts::{Parts, Tally};
use super::targets::Targets;
use crate::partition::graph::{CellGraph, GroupId, NodeId};
use crate::rows::Rows;
use crate::runtime::{Meter, Random, Stop, Work, cost, share_jobs};

/// Coarsening ends when a new level would keep more than this share of the nodes of the level before it.
const LEAST_SHRINKING: f64 = 0.9;

/// A cluster may hold this many times what a node of the coarsest level holds on average. A heavier one would be too large a
/// step for a group to take or give.
const HEAVIEST_SQUARE: i64 = 12;
const HEAVIEST_BY_EDGES: i64 = 4;

/// A grid with this many times the nodes wanted on its coarsest level is first coarsened by squares of 4×4. A level of 2×2
/// would cost more than it gains.
const VAST: u64 = 16;

/// A graph whose nodes have about equal degrees is coarsened by stars if it has at least this many times the nodes wanted on its
/// coarsest level. Up to `STAR_LEVELS` levels are made so, and the factor needed is multiplied by this for each.
const STARS_FROM: u64 = 4;
const STAR_LEVELS: usize = 2;

/// Nodes count as having about equal degrees if the mean degree at the end of a random edge is at most this many times the plain
/// mean, plus 1.
const EVEN_DEGREES: f64 = 1.35;

/// A thread is worth starting for this many nodes of a level.
const NODES_PER_THREAD: usize = 4000;

/// Along which lines to coarsen, and how far. Levels are added until a group has fewer nodes than `nodes_per_group`.
#[derive(Clone, Copy)]
pub enum Coarsening {
    /// The cells stay as they are.
    None,
    /// Squares of 2×2, 4×4 and so on, which keep borders straight. A graph has no squares, and goes by its edges.
    Squares { nodes_per_group: usize },
    /// Squares that begin at a random place, down to a random number of nodes, so that each try has other moves to choose from.
    ShiftedSquares,
    /// Each node joins the neighbouring cluster to which it has the heaviest edge, for that cluster's size.
    Edges { nodes_per_group: usize },
    /// Like `Edges`, but a large graph keeps as many nodes as recursive bisection can afford, since that finds better cuts.
    ForBisection { nodes_per_group: usize },
}

impl Coarsening {
    /// The number of nodes below which no further level is made.
    fn enough_nodes(self, cells: &Level, targets: &Targets, random: &mut Random) -> u64 {
        let k = targets.len();
        let nodes_per_group = match self {
            Self::None => return u64::MAX,
            Self::Squares { nodes_per_group } | Self::Edges { nodes_per_group } => nodes_per_group,
            // Where groups must balance a sum as well as their size, they need smaller clusters, so more nodes are kept.
            Self::ShiftedSquares => (if targets.second().is_some() { 100 } else { 10 }) << random.below(3),
            Self::ForBisection { nodes_per_group } => {
                let rounds_of_cuts = k.ilog2() as usize + 1;
                nodes_per_group.max(cells.node_count / (24 * k * rounds_of_cuts))
            }
        };
        nodes_per_group as u64 * k as u64
    }
}

/// A coarse level, with the table that carries its groups to the next finer level.
pub struct CoarseLevel {
    pub level: Level,
    /// For each node of the next finer level, the node here that holds it. A wall has [`NodeId::NONE`].
    parents: Vec<NodeId>,
}

/// The groups that a level starts with.
pub enum Projection {
    Labels(Vec<GroupId>),
    /// The groups of a coarser level, with what is known of them.
    FromCoarser {
        labels: Vec<GroupId>,
        near_borders: Vec<NodeId>,
        tallies: Vec<Tally>,
        levels_passed: usize,
    },
}

impl CoarseLevel {
    /// Carries the groups of this level down to the next finer one.
    pub fn project(&self, coarse: Parts, meter: &Meter) -> Result<Projection, Stop> {
        const CHUNK: usize = 1 << 13;
        let mut labels = Vec::with_capacity(self.parents.len());
        let mut near_borders = Vec::new();
        for (first, chunk) in (0..).step_by(CHUNK).zip(self.parents.chunks(CHUNK)) {
            labels.extend(chunk.iter().map(|&node| coarse.labels.get(node.index()).copied().unwrap_or(WALL)));
            let near = (first..)
                .zip(chunk)
                .filter(|&(_, &parent)| parent != NodeId::NONE && coarse.is_on_border(parent));
            near_borders.extend(near.map(|(node, _)| NodeId(node)));
            meter.spend(cost::times(chunk.len(), cost::SCAN + 1))?;
        }
        Ok(Projection::FromCoarser {
            labels,
            near_borders,
            levels_passed: coarse.levels_passed + 1,
            tallies: coarse.tallies,
        })
    }
}

impl Projection {
    pub fn into_parts<'a>(
        self,
        level: &'a Level,
        targets: &'a Targets,
        meter: &Meter,
    ) -> Result<Parts<'a>, Stop> {
        match self {
            Self::Labels(labels) => Parts::new(level, targets, labels, meter),
            Self::FromCoarser { labels, near_borders, tallies, levels_passed } => {
                let mut parts =
                    Parts::with_tallies(level, targets, labels, tallies, near_borders.into_iter(), meter)?;
                parts.levels_passed = levels_passed;
                Ok(parts)
            }
        }
    }
}

/// The levels above the cells, from the finest to the coarsest. No cluster straddles two groups of any of the
/// `labellings`, which become those of the coarsest level.
pub fn coarsen(
    cells: &Level,
    targets: &Targets,
    coarsening: Coarsening,
    labellings: &mut [Vec<GroupId>],
    threads: usize,
    random: &mut Random,
    meter: &Meter,
) -> Result<Vec<CoarseLevel>, Stop> {
    let mut levels: Vec<CoarseLevel> = Vec::new();
    let enough = coarsening.enough_nodes(cells, targets, random);
    if (cells.node_count as u64) < enough {
        return Ok(levels);
    }
    let mut squares = match coarsening {
        Coarsening::Squares { .. } => {
            let is_vast = cells.node_count as u64 >= VAST * enough;
            Some(Squares { side: if is_vast { 4.0 } else { 2.0 }, offset: [0.0; 2] })
        }
        Coarsening::ShiftedSquares => {
            Some(Squares { side: 2.0, offset: [(); 2].map(|()| random.below(256) as f32) })
        }
        _ => None,
    };
    let times = if squares.is_some() { HEAVIEST_SQUARE } else { HEAVIEST_BY_EDGES };
    let heaviest: Vec<i64> = targets.totals.iter().map(|&total| times * total / enough as i64).collect();
    if !cells.is_grid() {
        squares = None;
    }
    let suits_stars = matches!(coarsening, Coarsening::ForBisection { .. })
        && labellings.is_empty()
        && has_even_degrees(cells);
    loop {
        let fine = levels.last().map_or(cells, |coarsest| &coarsest.level);
        if (fine.node_count as u64) < enough {
            return Ok(levels);
        }
        let limits = ClusterLimits { heaviest: &heaviest, labellings };
        let threads = threads.min(fine.span / NODES_PER_THREAD).max(1);
        let by_stars = suits_stars
            && levels.len() < STAR_LEVELS
            && fine.node_count as u64 >= STARS_FROM.pow(1 + levels.len() as u32) * enough;
        let clusters = match squares {
            Some(squares) => squares.cluster(fine, limits, meter)?,
            None => cluster_by_edges(fine, limits, by_stars, threads, random, meter)?,
        };
        if clusters.members.len() as f64 > LEAST_SHRINKING * fine.node_count as f64 {
            return Ok(levels);
        }
        let mut level = clusters.contract(fine, threads, meter)?;
        // New groups that are made on a coarse level could not heed the sets of cells that must be together or apart. So a
        // coarse level gets those sets only where the groups are given.
        if !labellings.is_empty() {
            let pairs = fine.nodes().map(|node| (node, clusters.parents[node]));
            level.sets = fine.sets.restricted(&pairs, level.span, meter)?;
        }
        if let Some(squares) = &mut squares {
            level.positions.reserve(level.span);
            meter.for_each(clusters.members.iter(), cost::VISIT, |members| {
                level.positions.push(centre(fine, members));
            })?;
            squares.side *= 2.0;
        }
        for labels in &mut *labellings {
            *labels = clusters.members.iter().map(|members| labels[members[0]]).collect();
            meter.spend(cost::times(labels.len(), cost::SCAN))?;
        }
        levels.push(CoarseLevel { level, parents: clusters.parents });
    }
}

/// Whether the nodes have about equally many neighbours, as in a mesh. Where a few have far more, a star would often join nodes
/// that a short border should separate.
fn has_even_degrees(cells: &Level) -> bool {
    let mean_degree = |graph: &CellGraph| graph.edge_ends() as f64 / graph.len() as f64;
    cells
        .cells
        .as_ref()
        .is_some_and(|graph| graph.neighbour_degree() as f64 <= EVEN_DEGREES * mean_degree(graph) + 1.0)
}

/// What keeps nodes from joining one cluster.
#[derive(Clone, Copy)]
struct ClusterLimits<'a> {
    /// The most that a cluster may hold of each quantity.
    heaviest: &'a [i64],
    /// Tables of a group for each node. Two nodes may join one cluster only if every table puts them in one group.
    labellings: &'a [Vec<GroupId>],
}

impl ClusterLimits<'_> {
    #[inline]
    fn may_join(self, one: NodeId, other: NodeId) -> bool {
        self.labellings.iter().all(|labels| labels[one] == labels[other])
    }

    #[inline]
    fn may_add(self, held: &[i64], added: &[i64]) -> bool {
        self.heaviest.iter().zip(held).zip(added).all(|((heaviest, held), added)| held + added <= *heaviest)
    }
}

/// A level's nodes, divided into connected clusters that each become one coarser node. A pinned node is a cluster by itself.
struct Clusters {
    /// The cluster of each node, or [`NodeId::NONE`] for a wall.
    parents: Vec<NodeId>,
    members: Rows<NodeId>,
}

impl Clusters {
    fn contract(&self, fine: &Level, threads: usize, meter: &Meter) -> Result<Level, Stop> {
        let count = self.members.len();
        let contract_run = |number, meter: &Meter| {
            fine.arcs.contracted(&self.parents, &self.members, share_of(count, number, threads), meter)
        };
        let mut runs = share_jobs(threads, threads, &contract_run, meter)?;
        let mut arcs = runs.remove(0);
        for run in runs {
            arcs.append(&run);
            meter.spend(cost::times(run.steps.len(), cost::SCAN))?;
        }
        let mut level = Level {
            arcs: Arc::new(arcs),
            height: fine.height + 1,
            span: count,
            node_count: count,
            quantities: fine.quantities,
            loads: meter.filled(0, count * fine.quantities)?,
            is_open: fine.is_open,
            ..Level::default()
        };
        for (held, members) in level.loads.chunks_mut(fine.quantities).zip(self.members.iter()) {
            for &member in members {
                add_load(held, fine.load(member));
            }
            level.pins.extend(fine.pins.get(members[0].index()));
            meter.spend(cost::times(members.len(), cost::SCAN))?;
        }
        Ok(level)
    }
}

#[inline]
fn add_load(held: &mut [i64], load: &[i64]) {
    held.iter_mut().zip(load).for_each(|(held, load)| *held += load);
}

/// The centre of the cells of some nodes.
fn centre(fine: &Level, members: &[NodeId]) -> (f32, f32) {
    // Offsets from the first member lose no precision far from the grid's corner.
    let (first_y, first_x) = fine.position(members[0]);
    let mut down = 0.0;
    let mut right = 0.0;
    let mut size = fine.load(members[0])[0] as f32;
    for &member in &members[1..] {
        let (y, x) = fine.position(member);
        let cells = fine.load(member)[0] as f32;
        down += (y - first_y) * cells;
        right += (x - first_x) * cells;
        size += cells;
    }
    (first_y + down / size, first_x + right / size)
}

/// Nodes near pins are not merged into clusters. That zone reaches at most this many squares from a pin, which bounds its
/// memory.
const MOST_PIN_REACH: u32 = 32;

/// The counted work of putting one node into the cluster of the square that it lies in.
const SQUARE_MEMBER_WORK: Work = 25;

/// A pattern of equal squares that is laid over a grid to coarsen it. Each connected piece of a square becomes a cluster.
#[derive(Clone, Copy)]
struct Squares {
    side: f32,
    /// How far above and to the left of the grid the pattern begins.
    offset: [f32; 2],
}

impl Squares {
    /// The row and the column of the square that a position lies in.
    #[inline]
    fn at(self, (y, x): (f32, f32)) -> (u32, u32) {
        let scale = self.side.recip();
        (((y + self.offset[0]) * scale) as u32, ((x + self.offset[1]) * scale) as u32)
    }

    fn cluster(self, fine: &Level, limits: ClusterLimits, meter: &Meter) -> Result<Clusters, Stop> {
        let kept_fine = self.near_pins(fine, meter)?;
        let mut parents = meter.filled(NodeId::NONE, fine.span)?;
        let mut members = Rows::with_capacity(fine.node_count / 4, fine.node_count);
        let mut held = vec![0; fine.quantities];
        for first in fine.nodes() {
            if parents[first] != NodeId::NONE {
                continue;
            }
            let cluster = NodeId::new(members.len());
            let square = self.at(fine.position(first));
            let mut next = members.items().len();
            parents[first] = cluster;
            members.push(first);
            held.iter_mut().zip(fine.load(first)).for_each(|(held, &load)| *held = load);
            let may_grow = kept_fine.is_empty() || !kept_fine.contains(&square);
            while may_grow && let Some(&member) = members.items().get(next) {
                next += 1;
                for other in fine.around(member) {
                    if parents[other] == NodeId::NONE
                        && fine.is_node(other)
                        && self.at(fine.position(other)) == square
                        && limits.may_add(&held, fine.load(other))
                        && limits.may_join(first, other)
                    {
                        parents[other] = cluster;
                        members.push(other);
                        add_load(&mut held, fine.load(other));
                    }
                }
            }
            members.end_row();
            meter.spend(cost::times(members[cluster].len(), SQUARE_MEMBER_WORK))?;
        }
        Ok(Clusters { parents, members })
    }

    /// The squares near pins, whose nodes are not merged, because groups must be able to squeeze past each other's pins. The
    /// more groups are pinned in a square, the wider the zone around it.
    fn near_pins(self, fine: &Level, meter: &Meter) -> Result<FxHashSet<(u32, u32)>, Stop> {
        // For each square: the group of its latest pin, and about how many groups are pinned there.
        let mut crowds: FxHashMap<(u32, u32), (GroupId, u32)> = FxHashMap::default();
        let mut near = FxHashSet::default();
        for node in NodeId::range(0..fine.pins.len()) {
            meter.spend(cost::SCAN)?;
            let Some(group) = fine.pin(node) else { continue };
            let (row, col) = self.at(fine.position(node));
            let (latest, crowd) = crowds.entry((row, col)).or_insert((GroupId::NONE, 0));
            if std::mem::replace(latest, group) == group {
                continue;
            }
            *crowd += 1;
            let reach = 2 * *crowd - 1;
            if reach <= MOST_PIN_REACH {
                for row in row.saturating_sub(reach)..=row + reach {
                    near.extend((col.saturating_sub(reach)..=col + reach).map(|col| (row, col)));
                    meter.spend(cost::times(2 * reach as usize + 1, cost::VISIT))?;
                }
            }
        }
        Ok(near)
    }
}

/// Nodes choose their clusters in a scattered order within runs of this many, which keeps each run in the processor's cache.
const RUN: usize = 1024;

/// A node's *bulk* is what it holds, as a share of the most that a cluster may hold. This bulk is above 1, and so marks a node
/// that joins no cluster.
const ALONE: f32 = 2.0;

/// A node begins a star if at least this share of its edges' weight leads to nodes that are in no cluster yet. The star holds up
/// to as much as `STAR_NODES` average nodes, along edges that weigh at least `STAR_TIE` of the node's heaviest.
const STAR_FREE_SHARE: f32 = 0.4;
const STAR_NODES: f32 = 5.0;
const STAR_TIE: f32 = 0.3;

/// Clusters for a run of the nodes of any graph. Each node that is still alone joins the neighbouring cluster to which it has the
/// heaviest edge, for that cluster's size. Unlike a matching, this also gathers the leaves round a hub (after Çatalyürek and Aykanat,
/// 1999). Threads take different runs, so no cluster reaches out of its run.
struct EdgeClustering<'a> {
    fine: &'a Level,
    limits: ClusterLimits<'a>,
    /// The first of the consecutive nodes that this thread clusters. Index 0 of each table in this struct stands for it.
    first: usize,
    /// A cluster is known by its first member, the *leader*. This is the leader of each node, as an index into the tables.
    leaders: Vec<NodeId>,
    is_alone: Vec<bool>,
    /// The *bulk* of each node, or of its cluster if it is a leader: the greatest share that it holds of what a cluster may hold.
    bulks: Vec<f32>,
    mean_bulk: f32,
}

impl<'a> EdgeClustering<'a> {
    fn new(
        fine: &'a Level,
        limits: ClusterLimits<'a>,
        run: Range<usize>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let scales: SmallVec<[f32; 4]> =
            limits.heaviest.iter().map(|&heaviest| 1.0 / (heaviest as f32 + 0.5)).collect();
        let mut bulks = Vec::with_capacity(run.len());
        let mut total = 0.0;
        let mut count = 0;
        for node in NodeId::range(run.clone()) {
            let shares = fine.load(node).iter().zip(&scales).map(|(&load, scale)| load as f32 * scale);
            let bulk = shares.fold(0.0, |most, share| if share > most { share } else { most });
            bulks.push(if fine.is_node(node) { bulk } else { ALONE });
            total += f64::from(bulk);
            count += u32::from(fine.is_node(node));
            meter.spend(cost::SCAN)?;
        }
        // Pins and their neighbours join no cluster, so that groups can still squeeze past each other's pins.
        for pin in NodeId::range(0..fine.pins.len()).filter(|&node| fine.pin(node).is_some()) {
            let near = fine.around(pin).chain([pin]).filter(|near| run.contains(&near.index()));
            meter.for_each(near, cost::TOUCH, |near| bulks[near.index() - run.start] = ALONE)?;
        }
        Ok(Self {
            fine,
            limits,
            first: run.start,
            leaders: NodeId::range(0..run.len()).collect(),
            is_alone: meter.filled(true, run.len())?,
            bulks,
            mean_bulk: (total / f64::from(count.max(1))) as f32,
        })
    }

    /// The neighbours of the node at `index` among the nodes that this thread clusters, as indices into its tables, with the
    /// weights of the edges.
    #[inline]
    fn edges(&self, index: usize) -> impl Iterator<Item = (usize, f32)> + Clone + use<'a> {
        let Self { fine, first, .. } = *self;
        let len = self.bulks.len();
        let edges = fine.arcs.edges(NodeId::new(first + index));
        edges
            .map(move |(other, weight)| (other.index().wrapping_sub(first), weight as f32))
            .filter(move |&(other, _)| other < len)
    }

    /// Lets nodes take their neighbours into a *star* (after Vaněk, Mandel and Brezina, 1996). That looks at few edges and makes
    /// large clusters, but their shapes are poorer, so it suits only the finest levels. A star may reach across the border of two
    /// groups.
    fn gather_stars(&mut self, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
        let most = (STAR_NODES * self.mean_bulk).min(1.0);
        for centre in 0..self.bulks.len() {
            // One node in eight is passed over, so that each try has other stars.
            if !self.is_alone[centre] || self.bulks[centre] >= 1.0 || random.below(8) == 0 {
                continue;
            }
            let mut all = 0.0;
            let mut free = 0.0;
            let mut heaviest = 0.0;
            for (other, weight) in self.edges(centre) {
                all += weight;
                free += weight * f32::from(self.is_alone[other]);
                heaviest = if weight > heaviest { weight } else { heaviest };
            }
            meter.spend(
                cost::VISIT + 2 * cost::edges(self.fine.arcs.degree(NodeId::new(self.first + centre))),
            )?;
            if free < STAR_FREE_SHARE * all {
                continue;
            }
            let mut bulk = self.bulks[centre];
            for (other, weight) in self.edges(centre) {
                let joins = self.is_alone[other]
                    & (weight >= STAR_TIE * heaviest)
                    & (bulk + self.bulks[other] <= most);
                self.leaders[other] = select_unpredictable(joins, NodeId::new(centre), self.leaders[other]);
                self.is_alone[other] &= !joins;
                self.is_alone[centre] &= !joins;
                bulk += self.bulks[other] * f32::from(joins);
            }
            self.bulks[centre] = bulk;
        }
        Ok(())
    }

    /// Lets each node that is still alone join the best cluster beside it.
    fn join_lone_nodes(&mut self, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
        let len = self.bulks.len();
        let mut offsets: Vec<usize> = (0..RUN.min(len)).collect();
        random.shuffle(&mut offsets);
        for start in (0..len).step_by(RUN) {
            for index in offsets.iter().map(|offset| start + offset).filter(|&index| index < len) {
                if !self.is_alone[index] || self.bulks[index] >= 1.0 {
                    continue;
                }
                let node = NodeId::new(self.first + index);
                let room = 1.0 - self.bulks[index];
                let mut noise = random.bits();
                let mut best = RatedLeader::NONE;
                for (other, tie) in self.edges(index) {
                    let leader = self.leaders[other];
                    noise = noise.rotate_left(7);
                    let rating = tie * tie / (self.bulks[leader] + 0.5 * self.mean_bulk);
                    let may_join = (self.bulks[leader] <= room)
                        & self.limits.may_join(node, NodeId::new(self.first + other));
                    best = best.max(RatedLeader::new(leader, rating, noise, may_join));
                }
                if let Some(leader) = best.leader() {
                    self.leaders[index] = leader;
                    self.is_alone[leader] = false;
                    self.bulks[leader] += self.bulks[index];
                }
                meter.spend(cost::VISIT + 2 * cost::edges(self.fine.arcs.degree(node)))?;
            }
        }
        Ok(())
    }

    /// Numbers the clusters from 0 in the order of their first members. The result covers only the nodes that this thread has
    /// clustered.
    fn into_clusters(self, meter: &Meter) -> Result<Clusters, Stop> {
        let Self { fine, first, leaders: mut parents, .. } = self;
        let mut numbers = Vec::with_capacity(parents.len());
        let mut count = 0;
        meter.for_each(parents.iter().enumerate(), cost::SCAN, |(index, leader)| {
            let is_leader = (leader.index() == index) & fine.is_node(NodeId::new(first + index));
            numbers.push(select_unpredictable(is_leader, NodeId::new(count), NodeId::NONE));
            count += usize::from(is_leader);
        })?;
        meter.for_each(&mut parents, cost::SCAN, |parent| *parent = numbers[*parent])?;
        let entries = parents.iter().zip(first as u32..).filter(|&(&parent, _)| parent != NodeId::NONE);
        let members =
            Rows::grouped(count, entries.map(|(parent, node)| (parent.index(), NodeId(node))), meter)?;
        Ok(Clusters { parents, members })
    }
}

fn cluster_by_edges(
    fine: &Level,
    limits: ClusterLimits,
    by_stars: bool,
    threads: usize,
    random: &mut Random,
    meter: &Meter,
) -> Result<Clusters, Stop> {
    let seed = random.bits();
    let cluster_run = |number: usize, meter: &Meter| {
        let random = &mut Random::new(seed.wrapping_add(number as u64));
        let mut clustering = EdgeClustering::new(fine, limits, share_of(fine.span, number, threads), meter)?;
        if by_stars {
            clustering.gather_stars(random, meter)?;
        }
        clustering.join_lone_nodes(random, meter)?;
        clustering.into_clusters(meter)
    };
    let mut runs = share_jobs(threads, threads, &cluster_run, meter)?;
    let mut all = runs.remove(0);
    for run in runs {
        let earlier = all.members.len() as u32;
        all.parents.extend(run.parents.iter().map(|parent| NodeId(parent.0.saturating_add(earlier))));
        meter.for_each(run.members.iter(), cost::TOUCH, |members| {
            all.members.push_row(members.iter().copied());
        })?;
    }
    Ok(all)
}

/// One of `count` equal runs of the numbers below `len`.
fn share_of(len: usize, number: usize, count: usize) -> Range<usize> {
    let step = len.div_ceil(count);
    (number * step).min(len)..((number + 1) * step).min(len)
}

/// A cluster that a node might join. Its rating is in the high half of the word and its first member, the leader, in the low
/// half, so that the best is a maximum of whole numbers, which needs no branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RatedLeader(u64);

impl RatedLeader {
    const NONE: Self = Self(0);

    /// Packs the rating as its bits, which are ordered like the float itself. `noise` adds up to an eighth, so that equal
    /// ratings are told apart at random.
    #[inline]
    fn new(leader: NodeId, rating: f32, noise: u64, may_join: bool) -> Self {
        let rank = (rating.to_bits() + 1 + (noise as u32 >> 12)) * u32::from(may_join);
        Self(u64::from(rank) << 32 | u64::from(leader.0))
    }

    /// The first member of the rated cluster, or `None` if the node may not join that cluster.
    #[inline]
    fn leader(self) -> Option<NodeId> {
        (self.0 >> 32 > 0).then_some(NodeId(self.0 as u32))
    }
}
