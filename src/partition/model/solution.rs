//! An engine's answer, and how it becomes a numbered [`Labelling`].

use super::Problem;
use crate::partition::graph::{ClassId, GroupId, HOLE, Node, Place};
use crate::partition::result::{Labelling, Proof};
use crate::partition::rules::CheckedRules;
use crate::runtime::{Meter, Stop};

/// A solution, or why there is none.
pub type Verdict = Result<Solution, Proof>;

#[derive(Debug, Clone, Default)]
pub struct Solution {
    /// By node. Anything may stand at a wall.
    pub group_of: Vec<GroupId>,
    /// By group.
    pub class_of: Vec<ClassId>,
}

impl Solution {
    /// One with no groups yet.
    pub fn blank(problem: &Problem, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self { group_of: meter.filled(GroupId::NONE, problem.graph.len())?, class_of: Vec::new() })
    }

    /// A valid partition, with each group's number for its id.
    pub fn of(partition: &Labelling, problem: &Problem, meter: &Meter) -> Result<Self, Stop> {
        let mut group_of = meter.filled(GroupId::NONE, problem.graph.len())?;
        problem.graph.in_reading_order(meter, |place, node| {
            group_of[node] = GroupId(partition.labels[place]);
        })?;
        Ok(Self { group_of, class_of: problem.class_of_numbers(meter)? })
    }

    /// Adds a group that is written as its class and then its nodes.
    pub fn add_written_group(&mut self, words: &[u32]) {
        let group = self.add_group(ClassId(words[0]));
        for &node in &words[1..] {
            self.group_of[Node(node)] = group;
        }
    }

    /// Adds a group, to which the caller then gives its cells.
    pub fn add_group(&mut self, class: ClassId) -> GroupId {
        self.class_of.push(class);
        GroupId::new(self.class_of.len() - 1)
    }
}

/// Gives each class's numbers to its groups in the reading order of their first cells.
#[derive(Debug, Clone)]
pub struct Numbering {
    pub labelling: Labelling,
    number_of_group: Vec<Option<u32>>,
    used_of_class: Vec<u32>,
}

impl Numbering {
    pub fn new(rules: &CheckedRules, problem: &Problem, meter: &Meter) -> Result<Self, Stop> {
        let labels = meter.filled(HOLE, rules.place_count())?;
        Ok(Self {
            labelling: Labelling { labels, group_count: problem.k },
            number_of_group: meter.filled(None, problem.k)?,
            used_of_class: vec![0; problem.classes.len()],
        })
    }

    /// Makes `self.labelling` show `solution`.
    pub fn write(&mut self, problem: &Problem, solution: &Solution, meter: &Meter) -> Result<(), Stop> {
        self.number_of_group.fill(None);
        self.used_of_class.fill(0);
        self.write_labels(problem, solution, meter)?;
        Ok(())
    }

    /// The same, with these numbers for its groups.
    pub fn write_as(
        &mut self,
        numbers: &[u32],
        problem: &Problem,
        solution: &Solution,
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.number_of_group = numbers.iter().copied().map(Some).collect();
        self.write_labels(problem, solution, meter)?;
        Ok(())
    }

    #[inline]
    fn write_labels(&mut self, problem: &Problem, solution: &Solution, meter: &Meter) -> Result<(), Stop> {
        let labels = &mut self.labelling.labels[..];
        let write = |place: Place, node: Node| {
            let group = solution.group_of[node];
            labels[place] = *self.number_of_group[group].get_or_insert_with(|| {
                let class = solution.class_of[group];
                self.used_of_class[class] += 1;
                problem.classes[class].numbers[self.used_of_class[class] as usize - 1]
            });
        };
        problem.graph.in_reading_order(meter, write)?;
        Ok(())
    }
}
