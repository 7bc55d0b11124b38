//! Which groups are still to be placed, and what is left for them.

use super::Problem;
use crate::partition::graph::Word;
use crate::partition::rules::{Amount, Capacity};

#[derive(Debug, Clone)]
pub struct Remaining {
    /// The cells outside the placed groups.
    pub rest: Amount,
    pub groups_left: usize,
    left_of_class: Vec<u32>,
    sizes: Capacity,
    sums: Capacity,
    /// The place value of each class without pins in [`code`](Self::code), if that fits 64 bits.
    radices: Option<Vec<u64>>,
    code: u64,
}

impl Remaining {
    pub fn new(problem: &Problem) -> Self {
        let (sizes, sums) = problem.capacities();
        let mut next = 1_u64;
        let radices = problem.classes[..problem.free_classes()].iter().map(|class| {
            let radix = next;
            next = next.checked_mul(class.groups.len() as u64 + 1)?;
            Some(radix)
        });
        Self {
            rest: problem.total,
            groups_left: problem.k,
            left_of_class: problem.classes.iter().map(|class| class.groups.len() as u32).collect(),
            sizes,
            sums,
            radices: radices.collect(),
            code: 0,
        }
    }

    /// Whether a group of this class may have this amount, and leave a rest that the others can hold.
    #[inline]
    pub fn allows(&self, problem: &Problem, class: usize, amount: Amount) -> bool {
        let (bounds, rest) = (problem.classes[class].bounds, self.rest - amount);
        self.left_of_class[class] > 0
            && bounds.contains(amount)
            && self.sizes.without(bounds.size).holds(rest.size)
            && self.sums.without(bounds.sum).holds(rest.sum)
    }

    #[inline]
    pub fn place(&mut self, problem: &Problem, class: usize, amount: Amount) {
        let bounds = problem.classes[class].bounds;
        self.rest -= amount;
        self.groups_left -= 1;
        self.left_of_class[class] -= 1;
        self.sizes = self.sizes.without(bounds.size);
        self.sums = self.sums.without(bounds.sum);
        self.code += self.radix(class);
    }

    #[inline]
    pub fn lift(&mut self, problem: &Problem, class: usize, amount: Amount) {
        let bounds = problem.classes[class].bounds;
        self.rest += amount;
        self.groups_left += 1;
        self.left_of_class[class] += 1;
        self.sizes.add(bounds.size, 1);
        self.sums.add(bounds.sum, 1);
        self.code -= self.radix(class);
    }

    /// Together with the free cells, which show the pins that are left, this identifies the remaining.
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
            None => key.extend_from_slice(&self.left_of_class),
        }
    }

    #[inline]
    fn radix(&self, class: usize) -> u64 {
        self.radices.as_ref().and_then(|radices| radices.get(class)).copied().unwrap_or(0)
    }
}
