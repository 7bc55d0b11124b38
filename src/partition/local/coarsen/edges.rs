//! Clusters for any graph: each node joins the neighbouring cluster that it is tied to most heavily for that cluster's weight.
//! Unlike a matching, this also gathers the leaves round a hub (after Çatalyürek and Aykanat, 1999).

use super::clusters::{Clusters, Limits};
use crate::partition::graph::Node;
use crate::partition::local::level::Level;
use crate::runtime::{Meter, Random, Stop, Work};

/// Nodes are visited in a scattered order within runs of this many, which keeps each run in the cache.
const RUN: usize = 1024;

/// The bulk of a node that joins no other.
const ALONE: f32 = 2.0;

pub fn cluster(fine: &Level, limits: Limits, random: &mut Random, meter: &Meter) -> Result<Clusters, Stop> {
    // By node: the one that stands for its cluster. By that one: the number of members, and their bulk.
    let mut leaders = Node::range(0..fine.span).collect::<Vec<_>>();
    let mut sizes = meter.filled(1, fine.span)?;
    let (mut bulks, mean_bulk) = bulks(fine, limits, meter)?;
    let mut order: Vec<usize> = (0..RUN.min(fine.span)).collect();
    random.shuffle(&mut order);
    for start in (0..fine.span).step_by(RUN) {
        for node in
            order.iter().filter(|&offset| start + offset < fine.span).map(|offset| Node::new(start + offset))
        {
            if sizes[node] != 1 || bulks[node] >= 1.0 {
                sizes[node] *= u32::from(fine.is_node(node));
                continue;
            }
            // A rating above a leader. Positive floats are ordered like their bits, and a maximum needs no branch.
            let mut best = 0;
            let mut noise = random.bits();
            let room = 1.0 - bulks[node];
            for (other, weight) in fine.arcs.edges(node) {
                let leader = leaders[other];
                let tie = weight as f32;
                noise = noise.rotate_left(7);
                let rating =
                    (tie * tie / (bulks[leader] + 0.5 * mean_bulk)).to_bits() + 1 + (noise as u32 >> 12);
                let may_join = (bulks[leader] <= room) & limits.may_join(node, other);
                best = best.max(u64::from(rating * u32::from(may_join)) << 32 | u64::from(leader.0));
            }
            if best >> 32 > 0 {
                let leader = Node(best as u32);
                leaders[node] = leader;
                sizes[leader] += 1;
                sizes[node] = 0;
                bulks[leader] += bulks[node];
            }
            meter.spend(25 + 6 * fine.arcs.degree(node) as Work)?;
        }
    }
    gathered(leaders, sizes, meter)
}

/// By node: the greatest share that it holds of what a cluster may. Then the mean of those.
fn bulks(fine: &Level, limits: Limits, meter: &Meter) -> Result<(Vec<f32>, f32), Stop> {
    let scales: Vec<f32> = limits.heaviest.iter().map(|&heaviest| 1.0 / (heaviest as f32 + 0.5)).collect();
    let mut bulks = Vec::with_capacity(fine.span);
    let mut total = 0.0;
    for load in fine.loads.chunks(fine.quantities) {
        let bulk = load.iter().zip(&scales).map(|(&load, scale)| load as f32 * scale).fold(0.0, f32::max);
        bulks.push(if load[0] == 0 { ALONE } else { bulk });
        total += f64::from(bulk);
        meter.spend(4)?;
    }
    // Groups must be able to squeeze past each other's pins.
    for pin in Node::range(0..fine.pins.len()).filter(|&node| fine.pin(node).is_some()) {
        meter.for_each(fine.around(pin).chain([pin]), 3, |near| bulks[near] = ALONE)?;
    }
    Ok((bulks, (total / fine.node_count as f64) as f32))
}

/// Numbers the clusters in the order of their leaders. `sizes` is 0 for every other node, and at a wall.
fn gathered(mut leaders: Vec<Node>, mut sizes: Vec<u32>, meter: &Meter) -> Result<Clusters, Stop> {
    let mut starts = Vec::new();
    let mut end = 0;
    for size in &mut sizes {
        if *size > 0 {
            end += std::mem::replace(size, starts.len() as u32);
            starts.push(end);
        } else {
            *size = Node::NONE.0;
        }
        meter.spend(3)?;
    }
    let numbers = sizes;
    let mut members = meter.filled(Node::NONE, end as usize)?;
    // Filling each cluster from its end leaves `starts` at the beginnings.
    for node in Node::range(0..leaders.len()).rev() {
        let cluster = Node(numbers[leaders[node]]);
        leaders[node] = cluster;
        if cluster != Node::NONE {
            starts[cluster] -= 1;
            members[starts[cluster] as usize] = node;
        }
        meter.spend(4)?;
    }
    starts.push(end);
    Ok(Clusters { parents: leaders, members, starts })
}
