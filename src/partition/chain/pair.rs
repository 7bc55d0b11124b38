//! Two neighbouring groups, as a graph of their own. A *split* says for each of its nodes whether it is in the second group.

use crate::partition::graph::{Arcs, ClassId, GroupId, Node};
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::Window;
use crate::runtime::{Meter, Stop, Work};

pub struct GroupPair<'a> {
    pub problem: &'a Problem,
    classes: [ClassId; 2],
    /// Ascending, so that nothing about them depends on the present split.
    pub cells: Vec<Node>,
    pub arcs: Arcs,
    pub sides: Vec<bool>,
    /// Those that can rule out a split. Pins count as one.
    pub quantities: Vec<Shared>,
}

/// A quantity that the two groups share.
pub struct Shared {
    /// By node.
    pub loads: Vec<u64>,
    /// What each group may hold, if it is to leave the other a valid rest.
    pub windows: [Window; 2],
}

impl<'a> GroupPair<'a> {
    /// `ranks` gets each cell's index.
    pub fn new(
        problem: &'a Problem,
        solution: &Solution,
        groups: [GroupId; 2],
        members: &[Vec<Node>],
        ranks: &mut [u32],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let classes = groups.map(|group| solution.class_of[group]);
        let mut cells = [&members[groups[0]][..], &members[groups[1]]].concat();
        cells.sort_unstable();
        meter.for_each(cells.iter().zip(0..), 8, |(&node, rank)| ranks[node] = rank)?;
        let sides = cells.iter().map(|&node| solution.group_of[node] == groups[1]).collect();
        let mut pair = Self {
            problem,
            classes,
            arcs: problem.graph.arcs.induced(&cells, ranks, meter)?,
            cells,
            sides,
            quantities: Vec::new(),
        };
        for (quantity, (first, second)) in
            problem.windows(classes[0]).zip(problem.windows(classes[1])).enumerate()
        {
            pair.share(
                &|node| problem.loads(node).nth(quantity).unwrap_or(0).into(),
                [first, second],
                quantity == 0,
            );
            meter.spend(50 + 5 * pair.cells.len() as Work)?;
        }
        // A pin of the second group outweighs all those of the first.
        let weight = |class: ClassId| if class == classes[0] { 1 } else { 1 << 32 };
        let pins = classes.map(|class| weight(class) * problem.classes[class].pins.len() as u64);
        pair.share(&|node| problem.pin(node).map_or(0, weight), pins.map(|all| Window::new(all, all)), false);
        Ok(pair)
    }

    fn share(&mut self, load: &dyn Fn(Node) -> u64, own: [Window; 2], is_size: bool) {
        let loads: Vec<u64> = self.cells.iter().map(|&node| load(node)).collect();
        let total: u64 = loads.iter().sum();
        let left_by = |other: Window| Window::new(total.saturating_sub(other.max), total - other.min);
        let windows = [own[0].intersection(left_by(own[1])), own[1].intersection(left_by(own[0]))];
        // No split leaves a side empty.
        if windows != [Window::new(is_size.into(), total - u64::from(is_size)); 2] {
            self.quantities.push(Shared { loads, windows });
        }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The groups that one piece of a split can be. If they are interchangeable, it makes no difference.
    pub fn takers(&self) -> &'static [bool] {
        if self.classes[0] == self.classes[1] { &[false] } else { &[false, true] }
    }

    pub fn cut_edges(&self, sides: &[bool]) -> u64 {
        let first = Node::range(0..self.len()).filter(|&node| !sides[node]);
        first.map(|node| self.arcs.around(node).filter(|&other| sides[other]).count() as u64).sum()
    }

    /// The cells of each, ascending.
    pub fn groups(&self, sides: &[bool]) -> [Vec<Node>; 2] {
        let mut groups = [Vec::new(), Vec::new()];
        for (&cell, &side) in self.cells.iter().zip(sides) {
            groups[usize::from(side)].push(cell);
        }
        groups
    }

    /// Whether a split into connected groups meets every rule.
    pub fn is_valid(&self, sides: &[bool], meter: &Meter) -> bool {
        meter.charge(200 + 30 * self.len() as Work);
        self.groups(sides).iter().zip(self.classes).all(|(group, own)| {
            self.problem
                .classes_of(group, self.problem.amount_of(group.iter().copied()), meter)
                .any(|class| class == own)
        })
    }

    /// The same for one that is known to keep the quantities within their windows.
    pub fn meets_side_rules(&self, sides: &[bool], meter: &Meter) -> bool {
        self.problem.own.is_none() && self.problem.sets.members.is_empty() || self.is_valid(sides, meter)
    }
}
