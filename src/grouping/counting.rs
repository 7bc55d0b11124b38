//! How many ways there are to deal items into a number of groups whose sizes lie in one range.
//!
//! The items beyond the least size of every group are *spare*, and counts are written `W(groups, spare)`. For
//! unlabelled groups of 2 or more they are the associated Stirling numbers:
//!
//! ```text
//! spare       0    1    2
//! 1 group     1    1    1
//! 2 groups    3   10   25     5 items make 2 groups in 10 ways
//! 3 groups   15  105  490
//! ```
//!
//! The numbers are long, so the whole table is never kept. There are three methods:
//!
//! | sizes | method | operations on long numbers |
//! |---|---|---|
//! | 1 or more | Stirling numbers of the second kind, `S(groups, spare)`, as an alternating sum | `groups`, or few |
//! | fewer sizes than groups | a recurrence along one line of the table | `spare` × sizes |
//! | any | a recurrence from each line to the next | `spare` × `groups` |

use std::collections::VecDeque;

use num_bigint::{BigInt, BigUint};

/// The range of sizes that every group must keep to, and whether the groups are told apart by their order.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The smallest size. Unlabelled groups can be counted only if it is at least 1.
    pub least: usize,
    /// The largest size.
    pub most: usize,
    pub is_labelled: bool,
}

impl Shape {
    /// How many items one group can take beyond its least size.
    pub fn width(self) -> usize {
        self.most - self.least
    }

    /// Whether the counts are Stirling numbers: the least size is 1, and one group could take all `spare` items beyond that.
    fn is_stirling(self, spare: usize) -> bool {
        self.least == 1 && spare <= self.width()
    }

    fn labellings(self, groups: usize) -> BigUint {
        if self.is_labelled { factorial(groups) } else { BigUint::from(1_u8) }
    }

    /// The number of groupings into `groups` groups, at least one, with `spare` items beyond their least sizes. The
    /// items must fit.
    pub fn ways(self, groups: usize, spare: usize) -> BigUint {
        if groups == 1 {
            BigUint::from(1_u8)
        } else if self.is_stirling(spare) {
            stirling(groups, spare) * self.labellings(groups)
        } else if self.width() < groups {
            self.ways_along_a_line(groups, spare)
        } else {
            let mut line = CountRow::of_one_group(self, spare);
            line.extend_to(self, groups, spare);
            line.ways.swap_remove(spare)
        }
    }

    /// Counts the groupings with `spare` items beyond the groups' least sizes from the counts with fewer, by J. C.
    /// P. Miller's recurrence for the power of a series. It rests on this: if `s` such items go into `groups + 1`
    /// groups, the last gets `s / (groups + 1)` on average.
    fn ways_along_a_line(self, groups: usize, spare: usize) -> BigUint {
        let items = groups * self.least;
        let without_spare = match self.least {
            0 => BigUint::from(1_u8),
            1 => self.labellings(groups),
            least if self.is_labelled => factorial(items) / factorial(least).pow(groups as u32),
            least => factorial(items) / (factorial(least).pow(groups as u32) * factorial(groups)),
        };
        // The counts of groupings for the last few numbers of items, newest first.
        let mut recent = VecDeque::from([BigInt::from(without_spare)]);
        for (dealt, least_choices) in (1..=spare).zip(binomials(items + self.least + 1, self.least)) {
            let mut choices = BigInt::from(least_choices);
            let divisor = &choices * dealt;
            let mut sum = BigInt::ZERO;
            for (taken, rest) in (1_usize..).zip(&recent) {
                choices = choices * (items + dealt + 1 - taken) / (self.least + taken);
                sum += &choices * ((groups as i64 + 1) * taken as i64 - dealt as i64) * rest;
            }
            recent.push_front(sum / divisor);
            recent.truncate(self.width());
        }
        recent[0].magnitude().clone()
    }
}

/// The counts of groupings into one fixed number of groups, for each number of items.
#[derive(Clone)]
pub(super) struct CountRow {
    groups: usize,
    /// Entry `s` is the number of groupings with `s` items beyond the groups' least sizes, as far as those fit and
    /// the caller needs.
    ways: Vec<BigUint>,
}

impl CountRow {
    fn of_one_group(shape: Shape, most_spare: usize) -> Self {
        Self { groups: 1, ways: vec![BigUint::from(1_u8); shape.width().min(most_spare) + 1] }
    }

    fn extend_to(&mut self, shape: Shape, groups: usize, most_spare: usize) {
        while self.groups < groups {
            *self = self.next(shape, most_spare);
        }
    }

    /// The counts of groupings into one group more. The newest item either joins a group, not yet full, of a valid
    /// grouping of the other items, or completes a group of the least size.
    fn next(&self, shape: Shape, most_spare: usize) -> Self {
        let groups = self.groups + 1;
        let items = groups * shape.least;
        let labels = if shape.is_labelled { groups } else { 1 };
        let mut mates = shape.least.checked_sub(1).map(|mates| binomials(items - 1, mates));
        let mut full_groups = None;
        let mut ways: Vec<BigUint> = Vec::new();
        for spare in 0..=most_spare.min(shape.width().saturating_mul(groups)) {
            // The first count has no earlier one to build on. It starts at 1 if there are no items (all groups are empty), and
            // otherwise at 0.
            let mut count = ways.last().map_or(BigUint::from(items == 0), |fewer| fewer * groups);
            if let (Some(mates), Some(rest)) = (&mut mates, self.ways.get(spare)) {
                count += mates.next().unwrap_or_default() * labels * rest;
            }
            if spare > shape.width() {
                let full_groups = full_groups.get_or_insert_with(|| binomials(items + spare - 1, shape.most));
                count -=
                    full_groups.next().unwrap_or_default() * labels * &self.ways[spare - shape.width() - 1];
            }
            ways.push(count);
        }
        Self { groups, ways }
    }
}

/// Gives counts of groupings for numbers of groups, and of items beyond their least sizes, that never rise from one
/// call to the next, as when groups are filled one after another.
pub(super) enum Countdown {
    /// The only rule is that no group is empty, so the counts are Stirling numbers, whose recurrence can be run
    /// backwards. `labellings` is the factorial of the number of groups, or `None` if they are unlabelled.
    Stirling { line: StirlingLine, labellings: Option<BigUint> },
    /// Sizes are bounded, so the counts for a number of groups (a `CountRow`) can be made only from those for fewer. `saved`
    /// holds checkpoints, each halfway from the one before it to the `CountRow` last asked for. So counting down from `k` groups
    /// stores about `log k` rows, and computes about `k log k`.
    Bounded { shape: Shape, saved: Vec<CountRow> },
}

impl Countdown {
    pub fn new(shape: Shape, groups: usize, spare: usize) -> Self {
        if shape.is_stirling(spare) {
            let labellings = shape.is_labelled.then(|| factorial(groups));
            Self::Stirling { line: StirlingLine::new(groups, spare), labellings }
        } else {
            Self::Bounded { shape, saved: vec![CountRow::of_one_group(shape, spare)] }
        }
    }

    /// The number of groupings into `groups` groups, at least one, with `spare` items beyond their least sizes. The
    /// items must fit.
    pub fn ways(&mut self, groups: usize, spare: usize) -> BigUint {
        match self {
            Self::Stirling { line, labellings } => {
                while line.groups > groups {
                    if let Some(labellings) = labellings {
                        *labellings /= line.groups;
                    }
                    line.drop_group();
                }
                while line.spare > spare {
                    line.drop_spare();
                }
                let splits = &line.entries[line.entries.len() - 1];
                labellings.as_ref().map_or_else(|| splits.clone(), |labellings| splits * labellings)
            }
            Self::Bounded { shape, saved } => {
                saved.retain(|line| line.groups <= groups);
                while let Some(latest) = saved.last().filter(|line| line.groups < groups) {
                    let mut line = latest.next(*shape, spare);
                    line.extend_to(*shape, line.groups.midpoint(groups), spare);
                    saved.push(line);
                }
                saved[saved.len() - 1].ways[spare].clone()
            }
        }
    }
}

/// A row or a column, whichever is shorter, of the table of Stirling numbers, ending at `S(groups, spare)`: the
/// ways to split `groups + spare` items into `groups` groups.
///
/// The numbers obey `S(g, s) = S(g - 1, s) + g S(g, s - 1)`, which gives each line from the one before or after it.
pub(super) struct StirlingLine {
    groups: usize,
    spare: usize,
    /// Whether `entries` has a Stirling number for each count of groups in `0..=groups`. Otherwise it has one for
    /// each of `0..=spare`.
    is_along_groups: bool,
    entries: Vec<BigUint>,
}

impl StirlingLine {
    fn new(groups: usize, spare: usize) -> Self {
        let mut entries = vec![BigUint::from(1_u8); groups.min(spare) + 1];
        let is_along_groups = groups <= spare;
        if is_along_groups {
            for _ in 0..spare {
                entries[0] = BigUint::ZERO;
                for group in 1..=groups {
                    entries[group] = &entries[group] * group + &entries[group - 1];
                }
            }
        } else {
            for group in 2..=groups {
                for at in 1..=spare {
                    entries[at] = &entries[at - 1] * group + &entries[at];
                }
            }
        }
        Self { groups, spare, is_along_groups, entries }
    }

    fn drop_group(&mut self) {
        if self.is_along_groups {
            self.entries.pop();
        } else {
            for at in (1..=self.spare).rev() {
                self.entries[at] = &self.entries[at] - &self.entries[at - 1] * self.groups;
            }
        }
        self.groups -= 1;
    }

    fn drop_spare(&mut self) {
        if self.is_along_groups {
            // The entry for no groups stays 0. It should become 1 when `spare` reaches 0, but nothing reads it after that.
            for group in (1..=self.groups).rev() {
                self.entries[group] = (&self.entries[group] - &self.entries[group - 1]) / group;
            }
        } else {
            self.entries.pop();
        }
        self.spare -= 1;
    }
}

/// Up to this many groups, a Stirling number is summed in big integers, at one long power for each group. With
/// more, it is quicker to work modulo primes, in machine words, and combine the results.
const FEW_GROUPS: usize = 256;

/// The Stirling number of the second kind for `n = groups + spare` items, at most 2²⁴, in `k = groups` groups, at
/// least 2. It is the sum over `i` of `(-1)^(k - i) C(k, i) i^n / k!`.
fn stirling(groups: usize, spare: usize) -> BigUint {
    if spare == 0 {
        BigUint::from(1_u8)
    } else if groups <= FEW_GROUPS {
        by_powers(groups, spare)
    } else {
        by_residues(groups, spare)
    }
}

fn by_powers(groups: usize, spare: usize) -> BigUint {
    let mut binomial = BigUint::from(1_u8);
    let mut sums = [BigUint::ZERO; 2];
    for base in 1..=groups {
        binomial = binomial * (groups + 1 - base) / base;
        sums[(groups - base) % 2] += BigUint::from(base).pow((groups + spare) as u32) * &binomial;
    }
    let [added, subtracted] = sums;
    (added - subtracted) / factorial(groups)
}

/// Works out a Stirling number modulo enough primes, and joins the results by the Chinese remainder theorem.
fn by_residues(groups: usize, spare: usize) -> BigUint {
    let items = groups + spare;
    // A grouping is a choice of the groups' first items, and of a group for each other item. So the result is at most
    // C(items, spare) groups^spare, which tells how many primes are enough.
    let bits = |number: usize| u64::from(number.ilog2() + 1);
    let most_bits = (items as u64).min(spare as u64 * bits(items)) + spare as u64 * bits(groups);
    let factors = prime_factors(groups);
    let mut value = BigUint::ZERO;
    let mut modulus = BigUint::from(1_u8);
    for prime in Prime::descending() {
        if modulus.bits() > most_bits {
            break;
        }
        let missing = residue(items, &factors, prime) + prime.0 - prime.reduce(&value);
        value += &modulus * prime.divide(missing % prime.0, prime.reduce(&modulus));
        modulus *= prime.0;
    }
    value
}

/// For each number up to `last`, a prime factor, or 0 if the number is not composite.
fn prime_factors(last: usize) -> Vec<u32> {
    let mut factors = vec![0; last + 1];
    for factor in 2..=last.isqrt() {
        if factors[factor] == 0 {
            factors[factor * factor..].iter_mut().step_by(factor).for_each(|entry| *entry = factor as u32);
        }
    }
    factors
}

/// A Stirling number modulo a prime. `factors` has an entry for each number up to that of the groups.
fn residue(items: usize, factors: &[u32], prime: Prime) -> u64 {
    let groups = factors.len() as u64 - 1;
    let mut powers = Vec::with_capacity(factors.len());
    powers.push(0);
    // Horner's rule puts off all divisions: `falling` ends as k!, and `sum` as k!² times the result.
    let mut sum = 0;
    let mut falling = 1;
    for (base, &factor) in (1..).zip(&factors[1..]) {
        let power = match factor {
            0 => prime.power(base, items as u64),
            _ => prime.times(powers[factor as usize], powers[(base as u32 / factor) as usize]),
        };
        powers.push(power);
        falling = prime.times(falling, groups + 1 - base);
        sum = (prime.times(falling, power) + base * (prime.0 - sum)) % prime.0;
    }
    prime.divide(sum, prime.times(falling, falling))
}

/// A prime modulus of 32 bits: small enough for products to fit a word, and larger than any number of groups.
#[derive(Clone, Copy)]
struct Prime(u64);

impl Prime {
    fn descending() -> impl Iterator<Item = Self> {
        // No composite of 32 bits passes the Miller-Rabin test for all of these bases.
        const BASES: [u64; 3] = [2, 7, 61];
        let odd = (1 << 31..=u64::from(u32::MAX)).rev().step_by(2);
        odd.map(Self).filter(|candidate| BASES.iter().all(|&base| candidate.passes_test(base)))
    }

    fn passes_test(self, base: u64) -> bool {
        let minus_one = self.0 - 1;
        let twos = minus_one.trailing_zeros();
        self.power(base, minus_one >> twos) == 1
            || (1..=twos).any(|shift| self.power(base, minus_one >> shift) == minus_one)
    }

    fn reduce(self, number: &BigUint) -> u64 {
        (number % self.0).iter_u64_digits().next().unwrap_or(0)
    }

    fn times(self, one: u64, other: u64) -> u64 {
        one * other % self.0
    }

    fn divide(self, dividend: u64, divisor: u64) -> u64 {
        self.times(dividend, self.power(divisor, self.0 - 2))
    }

    fn power(self, mut base: u64, mut exponent: u64) -> u64 {
        let mut result = 1;
        while exponent > 0 {
            if exponent % 2 == 1 {
                result = self.times(result, base);
            }
            base = self.times(base, base);
            exponent /= 2;
        }
        result
    }
}

/// Up to this many factors are multiplied one by one. More are split in halves, which pays once the products are long.
const SHORT_PRODUCT: usize = 32;

pub(super) fn product(factors: &[usize]) -> BigUint {
    if factors.len() <= SHORT_PRODUCT {
        return factors.iter().product();
    }
    let (low, high) = factors.split_at(factors.len() / 2);
    product(low) * product(high)
}

fn factorial(number: usize) -> BigUint {
    product(&(2..=number).collect::<Vec<_>>())
}

/// The ways to choose `chosen` of `items` items, which must be at least as many.
pub(super) fn binomial(items: usize, chosen: usize) -> BigUint {
    let chosen = chosen.min(items - chosen);
    product(&(items - chosen + 1..=items).collect::<Vec<_>>()) / factorial(chosen)
}

/// The ways to choose `chosen` of `items` items, then of one item more, and so on without end.
fn binomials(mut items: usize, chosen: usize) -> impl Iterator<Item = BigUint> {
    std::iter::successors(Some(binomial(items, chosen)), move |ways| {
        items += 1;
        Some(ways * items / (items - chosen))
    })
}
