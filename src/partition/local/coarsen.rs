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

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::level::{Level, WALL};
use super::parts::Parts;
use super::targets::Targets;
use crate::partition::graph::{GroupId, NodeId};
use crate::rows::Rows;
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// Coarsening ends when a new level would keep more than this share of the nodes of the level before it.
const LEAST_SHRINKING: f64 = 0.9;

/// A cluster may hold this many times what a node of the coarsest level holds on average. A heavier one would be too large a
/// step for a group to take or give.
const HEAVIEST_SQUARE: i64 = 12;
const HEAVIEST_BY_EDGES: i64 = 4;

/// A grid with this many times the nodes wanted on its coarsest level is first coarsened by squares of 4×4. A level of 2×2
/// would cost more than it gains.
const VAST: u64 = 16;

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
                nodes_per_group.max(cells.node_count / (12 * k * rounds_of_cuts))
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

/// The groups of a coarse level, carried down to the next finer one.
pub struct Projection {
    labels: Vec<GroupId>,
    is_inner: Vec<bool>,
    prices: Vec<f64>,
    levels_passed: usize,
}

impl CoarseLevel {
    pub fn project(&self, coarse: &Parts, meter: &Meter) -> Result<Projection, Stop> {
        let mut labels = Vec::with_capacity(self.parents.len());
        let mut is_inner = Vec::with_capacity(self.parents.len());
        for chunk in self.parents.chunks(1 << 13) {
            labels.extend(chunk.iter().map(|&node| coarse.labels.get(node.index()).copied().unwrap_or(WALL)));
            is_inner.extend(chunk.iter().map(|&node| node == NodeId::NONE || !coarse.is_on_border(node)));
            meter.spend(cost::times(chunk.len(), cost::SCAN + 1))?;
        }
        let prices = coarse.tallies.iter().map(|tally| tally.price).collect();
        Ok(Projection { labels, is_inner, prices, levels_passed: coarse.levels_passed + 1 })
    }
}

impl Projection {
    /// A projection that has only `labels`, the group of each node, and no prices or border marks from a coarser level.
    pub fn of_labels(labels: Vec<GroupId>) -> Self {
        Self { labels, is_inner: Vec::new(), prices: Vec::new(), levels_passed: 0 }
    }

    pub fn into_parts<'a>(
        self,
        level: &'a Level,
        targets: &'a Targets,
        meter: &Meter,
    ) -> Result<Parts<'a>, Stop> {
        let mut parts = Parts::with_inner_nodes(level, targets, self.labels, &self.is_inner, meter)?;
        for (tally, price) in parts.tallies.iter_mut().zip(self.prices) {
            tally.price = price;
        }
        parts.levels_passed = self.levels_passed;
        Ok(parts)
    }
}

/// The levels above the cells, from the finest to the coarsest. No cluster straddles two groups of any of the
/// `labellings`, which become those of the coarsest level.
pub fn coarsen(
    cells: &Level,
    targets: &Targets,
    coarsening: Coarsening,
    labellings: &mut [Vec<GroupId>],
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
    loop {
        let fine = levels.last().map_or(cells, |coarsest| &coarsest.level);
        if (fine.node_count as u64) < enough {
            return Ok(levels);
        }
        let limits = ClusterLimits { heaviest: &heaviest, labellings };
        let clusters = match squares {
            Some(squares) => squares.cluster(fine, limits, meter)?,
            None => cluster_by_edges(fine, limits, random, meter)?,
        };
        if clusters.members.len() as f64 > LEAST_SHRINKING * fine.node_count as f64 {
            return Ok(levels);
        }
        let mut level = clusters.contract(fine, meter)?;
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
    fn contract(&self, fine: &Level, meter: &Meter) -> Result<Level, Stop> {
        let count = self.members.len();
        let mut level = Level {
            arcs: Arc::new(fine.arcs.contracted(&self.parents, &self.members, meter)?),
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

/// Nodes choose their clusters in a scattered order within runs of this many, which keeps each run in the cache.
const RUN: usize = 1024;

/// A node's bulk is its share of the most that a cluster may hold. This one is above 1, and marks a node that joins no other.
const ALONE: f32 = 2.0;

/// Clusters for any graph. Each node that is still alone joins the neighbouring cluster to which it has the heaviest edge, for
/// that cluster's size. Unlike a matching, this also gathers the leaves round a hub (after Çatalyürek and Aykanat, 1999).
fn cluster_by_edges(
    fine: &Level,
    limits: ClusterLimits,
    random: &mut Random,
    meter: &Meter,
) -> Result<Clusters, Stop> {
    // A cluster is known by its first member, the *leader*.
    let mut leaders: Vec<NodeId> = NodeId::range(0..fine.span).collect();
    let mut is_joined = meter.filled(false, fine.span)?;
    let (mut bulks, mean_bulk) = bulks(fine, limits, meter)?;
    let mut offsets: Vec<usize> = (0..RUN.min(fine.span)).collect();
    random.shuffle(&mut offsets);
    for start in (0..fine.span).step_by(RUN) {
        for node in
            offsets.iter().map(|offset| start + offset).filter(|&node| node < fine.span).map(NodeId::new)
        {
            if is_joined[node] || bulks[node] >= 1.0 {
                continue;
            }
            let room = 1.0 - bulks[node];
            let mut noise = random.bits();
            let mut best = RatedLeader::NONE;
            for (other, weight) in fine.arcs.edges(node) {
                let leader = leaders[other];
                let tie = weight as f32;
                noise = noise.rotate_left(7);
                let rating = tie * tie / (bulks[leader] + 0.5 * mean_bulk);
                let may_join = (bulks[leader] <= room) & limits.may_join(node, other);
                best = best.max(RatedLeader::new(leader, rating, noise, may_join));
            }
            if let Some(leader) = best.leader() {
                leaders[node] = leader;
                is_joined[leader] = true;
                bulks[leader] += bulks[node];
            }
            meter.spend(cost::VISIT + 2 * cost::edges(fine.arcs.degree(node)))?;
        }
    }
    number_clusters(fine, leaders, meter)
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

/// The *bulk* of each node, which is the greatest share that it holds of what a cluster may hold, and the mean bulk.
fn bulks(fine: &Level, limits: ClusterLimits, meter: &Meter) -> Result<(Vec<f32>, f32), Stop> {
    let scales: Vec<f32> = limits.heaviest.iter().map(|&heaviest| 1.0 / (heaviest as f32 + 0.5)).collect();
    let mut bulks = Vec::with_capacity(fine.span);
    let mut total = 0.0;
    for load in fine.loads.chunks(fine.quantities) {
        let bulk = load.iter().zip(&scales).map(|(&load, scale)| load as f32 * scale).fold(0.0, f32::max);
        let is_wall = load[0] == 0;
        bulks.push(if is_wall { ALONE } else { bulk });
        total += f64::from(bulk);
        meter.spend(cost::TOUCH)?;
    }
    // Pins and their neighbours join no cluster, so that groups can still squeeze past each other's pins.
    for pin in NodeId::range(0..fine.pins.len()).filter(|&node| fine.pin(node).is_some()) {
        meter.for_each(fine.around(pin).chain([pin]), cost::TOUCH, |near| bulks[near] = ALONE)?;
    }
    Ok((bulks, (total / fine.node_count as f64) as f32))
}

/// Numbers the clusters in the order of their first members. `leaders` has the first member of each node's cluster.
fn number_clusters(fine: &Level, mut leaders: Vec<NodeId>, meter: &Meter) -> Result<Clusters, Stop> {
    let mut numbers = Vec::with_capacity(fine.span);
    let mut count = 0;
    meter.for_each(NodeId::range(0..fine.span), cost::SCAN, |node| {
        let is_leader = (leaders[node] == node) & fine.is_node(node);
        numbers.push(if is_leader { NodeId::new(count) } else { NodeId::NONE });
        count += usize::from(is_leader);
    })?;
    meter.for_each(&mut leaders, cost::SCAN, |leader| *leader = numbers[*leader])?;
    let parents = leaders;
    let entries = parents.iter().zip(0..).filter(|&(&parent, _)| parent != NodeId::NONE);
    let members = Rows::grouped(count, entries.map(|(parent, node)| (parent.index(), NodeId(node))), meter)?;
    Ok(Clusters { parents, members })
}
