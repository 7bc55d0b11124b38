//! Maximum flows and minimum cuts, by Dinitz's method (1970).
//!
//! The source and the sink are not vertices. Each vertex has a *supply* in their place: what it can still get from the
//! source or, if negative, what it can still give to the sink.
//!
//! ```text
//! supply  +3        0        -2          The flow is 1, which fills the second edge. The source
//!          a ──5── b ──1── c             then still reaches a and b, and the sink reaches c.
//! ```
//!
//! A phase finds each vertex's distance from the source along arcs that have room, and then fills shortest paths to every
//! vertex that can give to the sink. Taking paths of every length in one phase makes for far fewer phases than in the
//! textbook method. No arc ever carries more than its capacity, and the flow is at its maximum when a phase adds nothing.
//! A phase takes about linear time.

use std::ops::Range;

use crate::runtime::{Meter, Stop, cost};

const UNREACHED: u32 = u32::MAX;

/// A capacity above that of any cut, and small enough that adding such a cut can't overflow.
pub const UNLIMITED: i64 = i64::MAX / 4;

/// The source or the sink of a flow network. It also names the side of a cut that the source or the sink is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Terminal {
    Source,
    Sink,
}

impl Terminal {
    pub const BOTH: [Self; 2] = [Self::Source, Self::Sink];

    #[inline]
    pub fn opposite(self) -> Self {
        if self == Self::Source { Self::Sink } else { Self::Source }
    }

    /// 1 for the source and -1 for the sink: the sign with which a vertex's unused capacity from or to this terminal is stored.
    #[inline]
    pub fn sign(self) -> i64 {
        if self == Self::Source { 1 } else { -1 }
    }

    /// 0 for the source and 1 for the sink, to index an array with an entry for each.
    #[inline]
    pub fn index(self) -> usize {
        self as usize
    }
}

#[derive(Clone, Copy, Default)]
struct FlowArc {
    head: u32,
    /// The index of the arc that runs the other way.
    reverse: u32,
    /// How much more flow the arc can carry.
    residual: i64,
}

/// The vertices that the flow's source can reach, or that can reach its sink, along arcs with unused capacity.
#[derive(Default)]
struct Reach {
    /// The vertices in the order in which they were reached.
    order: Vec<u32>,
    /// For each vertex, its breadth-first distance from the flow's source or sink, or [`UNREACHED`].
    distances: Vec<u32>,
}

/// A network with its flow. It keeps its memory from one use to the next.
#[derive(Default)]
pub struct FlowNetwork {
    arcs: Vec<FlowArc>,
    /// For each vertex, where the arcs that leave it lie in `arcs`. There is room behind them for those still to be added.
    spans: Vec<Range<u32>>,
    supplies: Vec<i64>,
    flow: i64,
    reaches: [Reach; 2],
    /// For each vertex, the first of its arcs that may still lie on a shortest path in this phase.
    cursors: Vec<u32>,
    /// The arcs of the path that is being traced back to the source.
    path: Vec<u32>,
}

impl FlowNetwork {
    /// Begins a new network without arcs. For each vertex, `degrees` has the most arcs and edges that will start or end there.
    pub fn reset(&mut self, degrees: impl Iterator<Item = usize>, meter: &Meter) -> Result<(), Stop> {
        let mut end = 0;
        self.spans.clear();
        meter.for_each(degrees, cost::SCAN, |degree| {
            self.spans.push(end..end);
            end += degree as u32;
        })?;
        self.supplies.clear();
        self.flow = 0;
        meter.grow(&mut self.arcs, FlowArc::default(), end as usize)?;
        meter.grow(&mut self.supplies, 0, self.spans.len())
    }

    /// Joins two vertices, with one capacity from the first to the second and one for the way back.
    #[inline]
    pub fn join(&mut self, one: u32, other: u32, capacity: i64, capacity_back: i64) {
        let [forward, backward] = [one, other].map(|vertex| {
            let span = &mut self.spans[vertex as usize];
            span.end += 1;
            span.end - 1
        });
        self.arcs[forward as usize] = FlowArc { head: other, reverse: backward, residual: capacity };
        self.arcs[backward as usize] = FlowArc { head: one, reverse: forward, residual: capacity_back };
    }

    /// Adds an arc of this capacity from the source to a vertex, or from the vertex to the sink. If the vertex then has both,
    /// what can flow straight through it is added to the flow at once.
    #[inline]
    pub fn tie(&mut self, vertex: u32, terminal: Terminal, capacity: i64) {
        let supply = &mut self.supplies[vertex as usize];
        self.flow += capacity.min(-terminal.sign() * *supply).max(0);
        *supply += terminal.sign() * capacity;
    }

    /// Forces a vertex onto the source's or the sink's side of every later cut. Returns false if it is fixed on the other side
    /// already.
    pub fn fix(&mut self, vertex: u32, terminal: Terminal) -> bool {
        let supply = terminal.sign() * self.supplies[vertex as usize];
        if supply.abs() < UNLIMITED / 2 {
            self.tie(vertex, terminal, UNLIMITED);
        }
        supply > -UNLIMITED / 2
    }

    /// What has gone from the source to the sink so far.
    pub fn flow(&self) -> i64 {
        self.flow
    }

    /// What a vertex can still get from the source or, if negative, what it can still give to the sink.
    pub fn supply(&self, vertex: u32) -> i64 {
        self.supplies[vertex as usize]
    }

    /// Recomputes what [`reached`](Self::reached) gives for the source or the sink, as if only `vertex` had an arc from or to it.
    pub fn reach_only_from(&mut self, terminal: Terminal, vertex: u32, meter: &Meter) -> Result<(), Stop> {
        let mut distances = meter.filled(UNREACHED, self.supplies.len())?;
        distances[vertex as usize] = 0;
        self.reaches[terminal.index()] = Reach { order: vec![vertex], distances };
        self.spread(terminal, 0, meter)
    }

    /// The vertices on the source's or the sink's side of the minimum cut that lies nearest to it, once the flow is at its
    /// maximum.
    pub fn reached(&self, terminal: Terminal) -> &[u32] {
        &self.reaches[terminal.index()].order
    }

    #[inline]
    pub fn has_reached(&self, terminal: Terminal, vertex: u32) -> bool {
        self.reaches[terminal.index()].distances[vertex as usize] != UNREACHED
    }

    /// The vertices that are joined to this one.
    pub fn around(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let Range { start, end } = self.spans[vertex as usize];
        self.arcs[start as usize..end as usize].iter().map(|arc| arc.head)
    }

    /// Raises the flow to its maximum, and finds the source's and the sink's side of the minimum cuts. Returns false, and stops
    /// early, once the flow is above `most`.
    pub fn maximize(&mut self, most: i64, meter: &Meter) -> Result<bool, Stop> {
        while self.flow <= most {
            if !self.run_phase(meter)? {
                self.find_reach(Terminal::Sink, meter)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Runs one phase of Dinitz's method, and returns whether the flow has risen. If not, it is at its maximum.
    pub fn run_phase(&mut self, meter: &Meter) -> Result<bool, Stop> {
        self.find_reach(Terminal::Source, meter)?;
        let before = self.flow;
        self.cursors.clear();
        self.cursors.extend(self.spans.iter().map(|span| span.start));
        for index in 0..self.reached(Terminal::Source).len() {
            let vertex = self.reached(Terminal::Source)[index];
            while self.supplies[vertex as usize] < 0 && self.trace_path(vertex, meter) {
                self.fill_path(vertex);
                meter.spend(cost::VISIT)?;
            }
        }
        Ok(self.flow > before)
    }

    /// Adds a vertex that is on neither the source's nor the sink's side to the side of `terminal`, with all that it reaches
    /// along arcs with unused capacity. The flow stays at its maximum, so this gives a further minimum cut.
    pub fn extend(&mut self, terminal: Terminal, vertex: u32, meter: &Meter) -> Result<(), Stop> {
        self.fix(vertex, terminal);
        let reach = &mut self.reaches[terminal.index()];
        let first = reach.order.len();
        reach.distances[vertex as usize] = 0;
        reach.order.push(vertex);
        self.spread(terminal, first, meter)
    }

    /// Sends as much flow as it can along one tree of shortest paths from the source, in linear time. If nearly every vertex has
    /// an arc to the sink, as on a long, narrow map, a phase of Dinitz's method would instead walk a long path for each of them.
    pub fn fill_tree(&mut self, meter: &Meter) -> Result<(), Stop> {
        self.find_reach(Terminal::Source, meter)?;
        let Reach { order, distances } = &self.reaches[Terminal::Source.index()];
        // For each vertex: its arc to its parent in the tree, and how much flow its subtree can take through that arc and pass to
        // the sink.
        let mut branches = meter.filled((0, 0), self.supplies.len())?;
        let below_roots = order.iter().map(|&vertex| vertex as usize).filter(|&vertex| distances[vertex] > 0);
        for vertex in below_roots.clone().rev() {
            let room = |arc: u32| self.arcs[self.arcs[arc as usize].reverse as usize].residual;
            let leads_back =
                |&arc: &u32| distances[self.arcs[arc as usize].head as usize] == distances[vertex] - 1;
            if let Some(arc) = self.spans[vertex].clone().filter(leads_back).max_by_key(|&arc| room(arc)) {
                let wanted = (branches[vertex].1 - self.supplies[vertex]).min(room(arc));
                branches[vertex] = (arc, wanted);
                branches[self.arcs[arc as usize].head as usize].1 += wanted;
            }
            meter.spend(cost::edges(self.spans[vertex].len()))?;
        }
        for vertex in below_roots {
            let (arc, wanted) = branches[vertex];
            let FlowArc { head: parent, reverse, .. } = self.arcs[arc as usize];
            let sent = wanted.min(self.supplies[parent as usize].max(0));
            self.flow += sent.min(-self.supplies[vertex]);
            self.supplies[parent as usize] -= sent;
            self.supplies[vertex] += sent;
            self.arcs[arc as usize].residual += sent;
            self.arcs[reverse as usize].residual -= sent;
            meter.spend(cost::VISIT)?;
        }
        Ok(())
    }

    fn find_reach(&mut self, terminal: Terminal, meter: &Meter) -> Result<(), Stop> {
        let Reach { order, distances } = &mut self.reaches[terminal.index()];
        order.clear();
        distances.clear();
        distances.resize(self.supplies.len(), UNREACHED);
        for (vertex, &supply) in (0..).zip(&self.supplies) {
            if terminal.sign() * supply > 0 {
                distances[vertex as usize] = 0;
                order.push(vertex);
            }
        }
        meter.charge(cost::times(self.supplies.len(), cost::SCAN));
        self.spread(terminal, 0, meter)
    }

    /// Goes on with the breadth-first search from the source or the sink, at the index `next` of its queue.
    fn spread(&mut self, terminal: Terminal, mut next: usize, meter: &Meter) -> Result<(), Stop> {
        let Reach { order, distances } = &mut self.reaches[terminal.index()];
        // An arc's unused capacity. The search from the sink runs against the flow, so it looks at the reverse arc.
        let room = |arc: &FlowArc| match terminal {
            Terminal::Source => arc.residual,
            Terminal::Sink => self.arcs[arc.reverse as usize].residual,
        };
        while let Some(&vertex) = order.get(next) {
            let Range { start, end } = self.spans[vertex as usize];
            let distance = distances[vertex as usize] + 1;
            for arc in &self.arcs[start as usize..end as usize] {
                if distances[arc.head as usize] == UNREACHED && room(arc) > 0 {
                    distances[arc.head as usize] = distance;
                    order.push(arc.head);
                }
            }
            next += 1;
            meter.spend(cost::edges((end - start) as usize))?;
        }
        Ok(())
    }

    /// Looks for a shortest path with unused capacity, backwards from `last` to a vertex that the source can still feed. Leaves
    /// it in `path`, and returns whether there is one.
    fn trace_path(&mut self, last: u32, meter: &Meter) -> bool {
        let distances = &self.reaches[Terminal::Source.index()].distances;
        let mut vertex = last as usize;
        self.path.clear();
        while self.supplies[vertex] <= 0 {
            let leads_back = |arc: FlowArc| {
                distances[vertex].checked_sub(1) == Some(distances[arc.head as usize])
                    && self.arcs[arc.reverse as usize].residual > 0
            };
            let end = self.spans[vertex].end;
            let mut cursor = self.cursors[vertex];
            while cursor < end && !leads_back(self.arcs[cursor as usize]) {
                cursor += 1;
            }
            meter.charge(cost::edges((cursor - self.cursors[vertex]) as usize));
            self.cursors[vertex] = cursor;
            if cursor < end {
                self.path.push(cursor);
                vertex = self.arcs[cursor as usize].head as usize;
            } else if let Some(arc) = self.path.pop() {
                // This vertex is a dead end, so the one before it need not try that arc again.
                vertex = self.arcs[self.arcs[arc as usize].reverse as usize].head as usize;
                self.cursors[vertex] += 1;
            } else {
                return false;
            }
        }
        true
    }

    /// Sends as much flow as fits along `path`, which `trace_path` found from the vertex `last` back to the source.
    fn fill_path(&mut self, last: u32) {
        let first = self.path.last().map_or(last, |&arc| self.arcs[arc as usize].head) as usize;
        let rooms = self.path.iter().map(|&arc| self.arcs[self.arcs[arc as usize].reverse as usize].residual);
        let amount = rooms.fold(self.supplies[first].min(-self.supplies[last as usize]), i64::min);
        for &arc in &self.path {
            let reverse = self.arcs[arc as usize].reverse;
            self.arcs[arc as usize].residual += amount;
            self.arcs[reverse as usize].residual -= amount;
        }
        self.supplies[first] -= amount;
        self.supplies[last as usize] += amount;
        self.flow += amount;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::Random;

    #[test]
    fn the_flow_and_both_cuts_equal_the_least_of_all_cuts() {
        const VERTICES: usize = 7;
        let meter = &Meter::default();
        let mut network = FlowNetwork::default();
        for seed in 0..300 {
            let mut random = Random::new(seed);
            let mut capacity = || random.below(9).saturating_sub(4) as i64;
            let capacities = [(); VERTICES].map(|()| [(); VERTICES].map(|()| capacity()));
            let ties = [(); VERTICES].map(|()| [capacity(), capacity()]);
            network.reset([VERTICES; VERTICES].into_iter(), meter).unwrap();
            for one in 0..VERTICES {
                network.tie(one as u32, Terminal::Source, ties[one][0]);
                network.tie(one as u32, Terminal::Sink, ties[one][1]);
                for (other, row) in capacities[..one].iter().enumerate() {
                    network.join(one as u32, other as u32, capacities[one][other], row[one]);
                }
            }
            let cut = |is_near_source: &dyn Fn(usize) -> bool| -> i64 {
                let leaving = |one: usize| -> i64 {
                    (0..VERTICES)
                        .filter(|&other| !is_near_source(other))
                        .map(|other| capacities[one][other])
                        .sum()
                };
                (0..VERTICES)
                    .map(|one| if is_near_source(one) { ties[one][1] + leaving(one) } else { ties[one][0] })
                    .sum()
            };
            let least = (0..1 << VERTICES).map(|side| cut(&|vertex| side >> vertex & 1 == 1)).min().unwrap();
            if seed % 2 == 0 {
                network.fill_tree(meter).unwrap();
            }
            assert!(network.maximize(UNLIMITED, meter).unwrap());
            assert_eq!(network.flow(), least);
            assert_eq!(cut(&|vertex| network.has_reached(Terminal::Source, vertex as u32)), least);
            assert_eq!(cut(&|vertex| !network.has_reached(Terminal::Sink, vertex as u32)), least);
        }
    }
}
