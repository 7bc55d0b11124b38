//! An engine's answer: what remains to be placed while it is sought, the [`Solution`], and how that becomes a numbered [`Labelling`].

use super::Problem;
use crate::partition::graph::{ClassId, GroupId, HOLE, NodeId, Place, Word};
use crate::partition::result::{Labelling, Proof};
use crate::partition::rules::{Amount, Capacities, CheckedRules};
use crate::runtime::{Meter, Stop};

/// A solution, or why there is none.
pub type Verdict = Result<Solution, Proof>;

#[derive(Debug, Clone, Default)]
pub struct Solution {
    /// The group of each node. Anything may stand at a wall.
    pub group_of: Vec<GroupId>,
    /// The class of each group.
    pub class_of: Vec<ClassId>,
}

impl Solution {
    /// A solution with no groups yet.
    pub fn blank(problem: &Problem, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self { group_of: meter.filled(GroupId::NONE, problem.graph.len())?, class_of: Vec::new() })
    }

    /// Converts a valid labelling of the user's places into a solution on the problem's nodes. Each group's id is its label.
    pub fn of(partition: &Labelling, problem: &Problem, meter: &Meter) -> Result<Self, Stop> {
        let mut group_of = meter.filled(GroupId::NONE, problem.graph.len())?;
        problem.graph.in_reading_order(meter, |place, node| {
            group_of[node] = GroupId(partition.labels[place]);
        })?;
        Ok(Self { group_of, class_of: problem.class_of_numbers(meter)? })
    }

    /// Adds the group whose class is `words[0]`, and whose nodes are the other words.
    pub fn add_written_group(&mut self, words: &[u32]) {
        let group = self.add_group(ClassId(words[0]));
        for &node in &words[1..] {
            self.group_of[NodeId(node)] = group;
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
        self.write_labels(problem, solution, meter)
    }

    /// Makes `self.labelling` show `solution`, with these numbers for its groups.
    pub fn write_as(
        &mut self,
        numbers: &[u32],
        problem: &Problem,
        solution: &Solution,
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.number_of_group = numbers.iter().copied().map(Some).collect();
        self.write_labels(problem, solution, meter)
    }

    #[inline]
    fn write_labels(&mut self, problem: &Problem, solution: &Solution, meter: &Meter) -> Result<(), Stop> {
        let labels = &mut self.labelling.labels[..];
        let write = |place: Place, node: NodeId| {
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

/// The groups that an exact search has still to place, and what is left for them.
#[derive(Debug, Clone)]
pub struct Remaining {
    /// What the cells outside the placed groups hold.
    pub rest: Amount,
    /// How many groups are not placed yet, in all and in each class.
    pub groups: usize,
    groups_of_class: Vec<u32>,
    /// The least and the most that the groups not yet placed can hold together.
    capacities: Capacities,
    /// For each unpinned class, what placing one of its groups adds to [`code`](Self::code), a mixed-radix count of the placed
    /// groups. It is `None` if that count could pass 64 bits.
    radices: Option<Vec<u64>>,
    code: u64,
}

impl Remaining {
    pub fn new(problem: &Problem) -> Self {
        let mut next = 1_u64;
        let radices = problem.classes[..problem.unpinned_classes].iter().map(|class| {
            let radix = next;
            next = next.checked_mul(class.numbers.len() as u64 + 1)?;
            Some(radix)
        });
        Self {
            rest: problem.total,
            groups: problem.k,
            groups_of_class: problem.classes.iter().map(|class| class.numbers.len() as u32).collect(),
            capacities: problem.capacities(),
            radices: radices.collect(),
            code: 0,
        }
    }

    /// Whether a group of this class may have this amount, and the other unplaced groups can then hold all that remains.
    #[inline]
    pub fn allows(&self, problem: &Problem, class: ClassId, amount: Amount) -> bool {
        let windows = problem.classes[class].windows;
        self.groups_of_class[class] > 0
            && windows.contains(amount)
            && (self.capacities - windows.times(1)).holds(self.rest - amount)
    }

    #[inline]
    pub fn place(&mut self, problem: &Problem, class: ClassId, amount: Amount) {
        self.rest -= amount;
        self.groups -= 1;
        self.groups_of_class[class] -= 1;
        self.capacities -= problem.classes[class].windows.times(1);
        self.code += self.radix(class);
    }

    /// Undoes [`place`](Self::place).
    #[inline]
    pub fn unplace(&mut self, problem: &Problem, class: ClassId, amount: Amount) {
        self.rest += amount;
        self.groups += 1;
        self.groups_of_class[class] += 1;
        self.capacities += problem.classes[class].windows.times(1);
        self.code -= self.radix(class);
    }

    /// How many groups of each unpinned class are placed, packed into one number, or `None` if that could pass 64 bits. Pinned
    /// groups are left out, because the free cells already show which of them are placed.
    #[inline]
    pub fn code(&self) -> Option<u64> {
        self.radices.as_ref().map(|_| self.code)
    }

    /// Appends words to a key that tell how many groups of each class are placed. Unlike [`code`](Self::code), this works for any
    /// number of classes. Every key of one problem gets the same number of words.
    #[inline]
    pub fn write_to(&self, key: &mut Vec<u32>) {
        match self.code() {
            Some(code) => code.write_to(key),
            None => key.extend_from_slice(&self.groups_of_class),
        }
    }

    #[inline]
    fn radix(&self, class: ClassId) -> u64 {
        self.radices.as_ref().and_then(|radices| radices.get(class.index())).copied().unwrap_or(0)
    }
}
