//! Stirling numbers of the second kind, without a table of them.
//!
//! They are written here as `S(groups, spare)`: the ways to split `groups + spare` items into `groups` unlabelled
//! groups, none empty. They obey `S(g, s) = S(g - 1, s) + g S(g, s - 1)`. With `n` items and `k` groups, they are
//! also the sum over `i` of `(-1)^(k - i) C(k, i) i^n / k!`.

use num_bigint::BigUint;

use super::arithmetic::factorial;

/// Up to this many groups, the sum is worked out in big integers. That takes one long power for each group,
/// where residues take a start-up cost and then only machine words.
const FEW_GROUPS: usize = 256;

/// `groups` is at least 1, and there are at most [`MAX_ITEMS`](super::MAX_ITEMS) items.
pub(super) fn stirling(groups: usize, spare: usize) -> BigUint {
    if groups == 1 || spare == 0 {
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

/// Works out the sum modulo enough primes, and joins the results by the Chinese remainder theorem.
fn by_residues(groups: usize, spare: usize) -> BigUint {
    let items = groups + spare;
    // Choose the groups' first items, then a group for each other item: at most C(n, spare) k^spare ways.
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

/// The sum modulo a prime. `factors` has an entry for each number up to that of the groups.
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

/// A modulus of 32 bits, so that products fit a word. It is above any number of groups.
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

/// `S(groups, spare)` while both arguments go down.
///
/// It keeps the shorter of the two lines of the table that end at that entry, and runs the recurrence backwards.
pub(super) enum Countdown {
    /// `S(0..=groups, spare)`.
    AlongGroups(Vec<BigUint>),
    /// `S(groups, 0..=spare)`.
    AlongSpare { line: Vec<BigUint>, groups: usize },
}

impl Countdown {
    pub fn new(groups: usize, spare: usize) -> Self {
        let mut line = vec![BigUint::from(1_u8); groups.min(spare) + 1];
        if groups <= spare {
            for _ in 0..spare {
                line[0] = BigUint::ZERO;
                for group in 1..=groups {
                    line[group] = &line[group] * group + &line[group - 1];
                }
            }
            Self::AlongGroups(line)
        } else {
            for group in 2..=groups {
                for at in 1..=spare {
                    line[at] = &line[at - 1] * group + &line[at];
                }
            }
            Self::AlongSpare { line, groups }
        }
    }

    pub fn value(&self) -> &BigUint {
        let (Self::AlongGroups(line) | Self::AlongSpare { line, .. }) = self;
        &line[line.len() - 1]
    }

    pub fn drop_group(&mut self) {
        match self {
            Self::AlongGroups(line) => line.truncate(line.len() - 1),
            Self::AlongSpare { line, groups } => {
                for at in (1..line.len()).rev() {
                    line[at] = &line[at] - &line[at - 1] * *groups;
                }
                *groups -= 1;
            }
        }
    }

    pub fn drop_spare(&mut self) {
        match self {
            // `S(0, 0)` should become 1, but only entries with spare items are ever subtracted.
            Self::AlongGroups(line) => {
                for group in (1..line.len()).rev() {
                    line[group] = (&line[group] - &line[group - 1]) / group;
                }
            }
            Self::AlongSpare { line, .. } => line.truncate(line.len() - 1),
        }
    }
}
