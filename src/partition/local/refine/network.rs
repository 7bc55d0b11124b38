//! A flow network with undirected edges, in which any node may be tied to the source or the sink.

use crate::runtime::{Meter, Stop, Work};

const UNREACHED: u32 = u32::MAX;

/// More than all edges together.
const UNLIMITED: i64 = i64::MAX / 4;

/// The source is side 0, and the sink side 1.
pub const SIGNS: [i64; 2] = [1, -1];

#[derive(Clone, Copy, Default)]
struct Arc {
    head: u32,
    reverse: u32,
    residual: i64,
}

#[derive(Default)]
pub struct Network {
    arcs: Vec<Arc>,
    /// By node: where its arcs begin and end.
    spans: Vec<[u32; 2]>,
    /// By node: what it can still get from the source, or if negative give to the sink.
    supplies: Vec<i64>,
    pub flow: i64,
    /// By side: the nodes that it reaches in the residual network, in the order found, and each node's distance.
    pub reached: [Vec<u32>; 2],
    distances: [Vec<u32>; 2],
    /// By node: the next arc that a path may leave by.
    cursors: Vec<u32>,
    path: Vec<u32>,
}

impl Network {
    /// Begins again, with a node for each bound on a degree.
    pub fn reset(&mut self, degrees: &mut dyn Iterator<Item = usize>) {
        let mut end = 0;
        self.spans.clear();
        for degree in degrees {
            self.spans.push([end; 2]);
            end += degree as u32;
        }
        self.arcs.resize(self.arcs.len().max(end as usize), Arc::default());
        self.supplies.clear();
        self.supplies.resize(self.spans.len(), 0);
        self.flow = 0;
    }

    #[inline]
    pub fn add_edge(&mut self, one: u32, other: u32, capacity: i64) {
        let [forward, backward] = [one, other].map(|node| {
            self.spans[node as usize][1] += 1;
            self.spans[node as usize][1] - 1
        });
        self.arcs[forward as usize] = Arc { head: other, reverse: backward, residual: capacity };
        self.arcs[backward as usize] = Arc { head: one, reverse: forward, residual: capacity };
    }

    /// Adds an edge between a node and a side.
    #[inline]
    pub fn tie(&mut self, node: u32, side: usize, capacity: i64) {
        let supply = &mut self.supplies[node as usize];
        self.flow += capacity.min(-SIGNS[side] * *supply).max(0);
        *supply += SIGNS[side] * capacity;
    }

    /// Makes a node part of a side for good, unless it is part of the other. Returns whether it now is.
    pub fn fix(&mut self, node: u32, side: usize) -> bool {
        let supply = SIGNS[side] * self.supplies[node as usize];
        if supply.abs() < UNLIMITED / 2 {
            self.tie(node, side, UNLIMITED);
        }
        supply > -UNLIMITED / 2
    }

    #[inline]
    pub fn has_reached(&self, side: usize, node: u32) -> bool {
        self.distances[side][node as usize] != UNREACHED
    }

    #[inline]
    fn arcs_of(&self, node: u32) -> &[Arc] {
        let [start, end] = self.spans[node as usize];
        &self.arcs[start as usize..end as usize]
    }

    pub fn around(&self, node: u32) -> impl Iterator<Item = u32> {
        self.arcs_of(node).iter().map(|arc| arc.head)
    }

    /// Raises the flow to its maximum and finds what both sides reach, or returns false once it is above `most`.
    ///
    /// This is Dinitz's method, but a phase takes paths of every length, which makes for far fewer phases.
    pub fn maximize(&mut self, most: i64, meter: &Meter) -> Result<bool, Stop> {
        while self.flow <= most {
            self.flood(0, meter)?;
            let before = self.flow;
            self.cursors.clear();
            self.cursors.extend(self.spans.iter().map(|span| span[0]));
            for index in 0..self.reached[0].len() {
                let node = self.reached[0][index];
                while self.supplies[node as usize] < 0 && self.augment(node, meter) {
                    meter.spend(10)?;
                }
            }
            if self.flow == before {
                return self.flood(1, meter).map(|()| true);
            }
        }
        Ok(false)
    }

    fn flood(&mut self, side: usize, meter: &Meter) -> Result<(), Stop> {
        self.reached[side].clear();
        self.distances[side].clear();
        for (node, &supply) in (0..).zip(&self.supplies) {
            let is_tied = SIGNS[side] * supply > 0;
            self.distances[side].push(if is_tied { 0 } else { UNREACHED });
            self.reached[side].extend(is_tied.then_some(node));
        }
        meter.charge(3 * self.supplies.len() as Work);
        self.spread(side, 0, meter)
    }

    /// Lets a side take a node that neither reaches, and all that this one reaches. The flow stays at its maximum.
    pub fn extend(&mut self, side: usize, node: u32, meter: &Meter) -> Result<(), Stop> {
        self.fix(node, side);
        self.distances[side][node as usize] = 0;
        self.reached[side].push(node);
        self.spread(side, self.reached[side].len() - 1, meter)
    }

    fn spread(&mut self, side: usize, mut next: usize, meter: &Meter) -> Result<(), Stop> {
        let reached = &mut self.reached[side];
        let distances = &mut self.distances[side][..];
        while let Some(&node) = reached.get(next) {
            let [start, end] = self.spans[node as usize];
            let distance = distances[node as usize] + 1;
            for arc in &self.arcs[start as usize..end as usize] {
                if distances[arc.head as usize] == UNREACHED
                    && if side == 0 { arc.residual } else { self.arcs[arc.reverse as usize].residual } > 0
                {
                    distances[arc.head as usize] = distance;
                    reached.push(arc.head);
                }
            }
            next += 1;
            meter.spend(8 + 3 * Work::from(end - start))?;
        }
        Ok(())
    }

    /// Sends what it can to this node along one shortest path from the source, which it finds backwards.
    fn augment(&mut self, last: u32, meter: &Meter) -> bool {
        let distances = &mut self.distances[0];
        let mut node = last as usize;
        self.path.clear();
        while self.supplies[node] <= 0 {
            let wanted = distances[node].wrapping_sub(1);
            let end = self.spans[node][1];
            let mut cursor = self.cursors[node];
            let leads_back = |arc: Arc| {
                distances[arc.head as usize] == wanted && self.arcs[arc.reverse as usize].residual > 0
            };
            while cursor < end && (wanted == UNREACHED || !leads_back(self.arcs[cursor as usize])) {
                cursor += 1;
            }
            meter.charge(10 + 3 * Work::from(cursor - self.cursors[node]));
            self.cursors[node] = cursor;
            if cursor < end {
                self.path.push(cursor);
                node = self.arcs[cursor as usize].head as usize;
            } else if let Some(arc) = self.path.pop() {
                node = self.arcs[self.arcs[arc as usize].reverse as usize].head as usize;
                self.cursors[node] += 1;
            } else {
                return false;
            }
        }
        let residuals =
            self.path.iter().map(|&arc| self.arcs[self.arcs[arc as usize].reverse as usize].residual);
        let amount = residuals.fold(self.supplies[node].min(-self.supplies[last as usize]), i64::min);
        for &arc in &self.path {
            let reverse = self.arcs[arc as usize].reverse;
            self.arcs[arc as usize].residual += amount;
            self.arcs[reverse as usize].residual -= amount;
        }
        self.supplies[node] -= amount;
        self.supplies[last as usize] += amount;
        self.flow += amount;
        true
    }
}
