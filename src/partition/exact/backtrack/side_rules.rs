//! What the groups of a backtracking search hold of the layers and the sets.

use rustc_hash::FxHashMap;

use crate::partition::graph::{ClassId, Node};
use crate::partition::model::Problem;

/// Groups go by their depth in the search.
#[derive(Debug, Clone)]
pub struct SideTally {
    /// By group, and then by layer.
    sums: Vec<u64>,
    /// By layer: what the free cells hold.
    rests: Vec<u64>,
    /// By set and group, if it is not 0.
    held: FxHashMap<(u32, u32), u32>,
    /// By group: the cells that must still join it, to be together with those that it has.
    lacking: Vec<u32>,
}

impl SideTally {
    pub fn new(problem: &Problem) -> Self {
        Self {
            sums: vec![0; problem.k * problem.further().len()],
            rests: problem.further().iter().map(|layer| layer.total).collect(),
            held: FxHashMap::default(),
            lacking: vec![0; problem.k],
        }
    }

    /// Whether a group that has `room` for further cells may take this one, with `others` groups to follow.
    pub fn may_take(&self, problem: &Problem, group: usize, node: Node, room: u64, others: u64) -> bool {
        let mut layers =
            problem.further().iter().zip(&self.sums[group * problem.further().len()..]).zip(&self.rests);
        let fits = layers.all(|((layer, sum), rest)| {
            let value = u64::from(layer.values[node]);
            sum + value <= layer.hull.max && rest - value >= layer.hull.min.saturating_mul(others)
        });
        let mut lacking = u64::from(self.lacking[group]);
        for &set in problem.sets.of(node) {
            match (problem.sets.is_together(set), self.held.contains_key(&(set, group as u32))) {
                (true, true) => lacking -= 1,
                (true, false) => lacking += problem.sets.members[set as usize].len() as u64 - 1,
                (false, true) => return false,
                (false, false) => {}
            }
        }
        fits && lacking < room
    }

    /// Whether the group can't do without this free cell.
    pub fn needs(&self, problem: &Problem, group: usize, node: Node) -> bool {
        let set = problem.sets.of(node).first().filter(|&&set| problem.sets.is_together(set));
        set.is_some_and(|&set| self.held.contains_key(&(set, group as u32)))
    }

    pub fn may_close(&self, problem: &Problem, group: usize, class: ClassId, others: u64) -> bool {
        let mut layers =
            problem.further().iter().zip(&self.sums[group * problem.further().len()..]).zip(&self.rests);
        self.lacking[group] == 0
            && layers.all(|((layer, &sum), &rest)| {
                layer.windows[class].contains(sum) && rest <= layer.hull.max.saturating_mul(others)
            })
    }

    pub fn take(&mut self, problem: &Problem, group: usize, node: Node) {
        for (index, layer) in problem.further().iter().enumerate() {
            self.sums[group * problem.further().len() + index] += u64::from(layer.values[node]);
            self.rests[index] -= u64::from(layer.values[node]);
        }
        for &set in problem.sets.of(node) {
            let held = self.held.entry((set, group as u32)).or_default();
            *held += 1;
            if problem.sets.is_together(set) {
                self.lacking[group] +=
                    if *held == 1 { problem.sets.members[set as usize].len() as u32 } else { 0 };
                self.lacking[group] -= 1;
            }
        }
    }

    pub fn give_back(&mut self, problem: &Problem, group: usize, node: Node) {
        for (index, layer) in problem.further().iter().enumerate() {
            self.sums[group * problem.further().len() + index] -= u64::from(layer.values[node]);
            self.rests[index] += u64::from(layer.values[node]);
        }
        for &set in problem.sets.of(node) {
            let held = self.held.remove(&(set, group as u32)).unwrap_or(1) - 1;
            self.held.extend((held > 0).then_some(((set, group as u32), held)));
            if problem.sets.is_together(set) {
                self.lacking[group] += 1;
                self.lacking[group] -=
                    if held == 0 { problem.sets.members[set as usize].len() as u32 } else { 0 };
            }
        }
    }
}
