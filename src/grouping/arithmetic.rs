//! Products of many small numbers.

use num_bigint::BigUint;

/// Up to this many factors are multiplied one by one. Halving pays only once the halves are long.
const SHORT_PRODUCT: usize = 32;

pub(super) fn product(factors: &[usize]) -> BigUint {
    if factors.len() <= SHORT_PRODUCT {
        return factors.iter().product();
    }
    let (low, high) = factors.split_at(factors.len() / 2);
    product(low) * product(high)
}

pub(super) fn factorial(number: usize) -> BigUint {
    product(&(2..=number).collect::<Vec<_>>())
}
