//! Which groups are still to be placed, and what is left for them.

use super::Problem;
use crate::partition::graph::{ClassId, Word};
use crate::partition::rules::{Amount, Capacities};

#[derive(Debug, Clone)]
pub struct Remaining {
    /// What the cells outside the placed groups hold.
    pub rest: Amount,
    pub groups: usize,
    groups_of_class: Vec<u32>,
    capacities: Capacities,
    /// The place value of each unpinned class in [`code`](Self::code), if that fits 64 bits.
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

    /// Whether a group of this class may have this amount, and leave a rest that the others can hold.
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

    /// How many groups of each unpinned class are placed, as one number. The untaken cells show which pinned
    /// groups are.
    #[inline]
    pub fn code(&self) -> Option<u64> {
        self.radices.as_ref().map(|_| self.code)
    }

    /// Like [`code`](Self::code), for any number of classes. It appends the same number of words to
    /// every key of a problem.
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
