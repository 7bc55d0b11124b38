//! Scores that a person can check easily, to try in place of those that the linear program gives.

use super::knapsack::PerValue;

/// The most sets of values that are tried for a proof by counting cells. That is every set of up to ten values. With more values,
/// it is the smallest sets.
const MOST_SETS: usize = 1 << 10;

/// Scores that count the cells with a value in some set, the smallest sets first. Each set comes with scores of 1, for a proof
/// that there are too few such cells, and with scores of −1, for a proof that there are too many.
pub fn of_sets(values: usize) -> impl Iterator<Item = PerValue> {
    let of_size = move |size: usize| {
        std::iter::successors(Some((1_u64 << size) - 1), |&set| Some(next_of_same_size(set)))
            .take_while(move |set| set >> values == 0)
    };
    let scores =
        move |set: u64, sign: i64| (0..values).map(|index| sign * (set >> index & 1) as i64).collect();
    (1..=values).flat_map(of_size).take(MOST_SETS).flat_map(move |set| [1, -1].map(|sign| scores(set, sign)))
}

/// The next higher number with as many bits set (Gosper's method).
fn next_of_same_size(set: u64) -> u64 {
    let carried = set + (1 << set.trailing_zeros());
    carried | (set ^ carried) >> (2 + set.trailing_zeros())
}

/// Variants of the scores with more zeros. Each subtracts a linear function of the value that makes two scores 0 and leaves the
/// others with one sign. Then come the scores minus the lowest, minus the highest, and unchanged. Where sizes and sums are exact,
/// a linear function takes the same off every group, so each variant proves as much.
///
/// Where sizes and sums are exact, such a line takes the same off every group, so the scores prove as much without it.
pub fn tilted(scores: &[i64], values: &[i64]) -> Vec<PerValue> {
    let points = || scores.iter().copied().zip(values.iter().copied());
    let mut tilted = Vec::new();
    for (index, (own_score, own_value)) in points().enumerate() {
        for (other_score, other_value) in points().take(index) {
            let rise = own_score - other_score;
            let run = own_value - other_value;
            let above: PerValue = points()
                .map(|(score, value)| (score - own_score) * run - (value - own_value) * rise)
                .collect();
            if has_one_sign(&above) {
                tilted.push(above);
            }
        }
    }
    for level in [scores.iter().min(), scores.iter().max(), Some(&0)].into_iter().flatten() {
        tilted.push(scores.iter().map(|score| score - level).collect());
    }
    tilted
}

pub fn has_one_sign(scores: &[i64]) -> bool {
    scores.iter().all(|&score| score >= 0) || scores.iter().all(|&score| score <= 0)
}

/// Whole scores in about the same proportions, of which the furthest from 0 is `highest` from it.
pub fn rounded(scores: impl Iterator<Item = f64> + Clone, highest: i64) -> PerValue {
    let furthest = scores.clone().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
    scores
        .map(|score| (libm::round(score / furthest * highest as f64) as i64).clamp(-highest, highest))
        .collect()
}
