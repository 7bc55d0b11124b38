//! Natural squares of digits: few different values, marks on a plain ground, slopes and patterns.

use equipart::partition::Stop;
use equipart::{Error, Outcome};

use crate::check;
use crate::common::generate::{self, tiling};
use crate::common::oracle::Case;
use crate::common::{grid_of, search_of};
use crate::digit_families::{FAMILIES, Fill, shapes};
use crate::random::Random;

/// About a fiftieth of a second.
const WORK: u64 = 20_000_000;

/// The planted grids of each family.
const DRAWS: usize = 16;

/// One in this many changes that take a group's sum away from its target is made all the same.
/// With few different values, no single change may bring it closer.
const DETOUR_ODDS: usize = 20;

fn square(digits: Vec<u32>, side: usize, k: usize) -> Case {
    Case::plain(side, side, digits.into_iter().map(Some).collect(), k)
}

/// A square of the family, changed to have equal sums on a tiling, and the labels of that tiling.
/// The sums start out close, and each new digit is a copy of another, so the square keeps its kind.
fn planted(fill: Fill, random: &mut Random, side: usize, k: usize) -> (Case, Vec<Option<usize>>) {
    let drawn = fill.digits(random, side);
    let seed = random.below(1 << 30) as u64;
    let groups = tiling(&mut generate::Random::new(seed), &square(drawn.clone(), side, k));
    let sum_of = |digits: &[u32], group: &[usize]| group.iter().map(|&cell| digits[cell]).sum::<u32>();
    let mut sums: Vec<u32> = groups.iter().map(|group| sum_of(&drawn, group)).collect();
    sums.sort_unstable();
    // A sum that one group has is one that every group can reach.
    let target = sums[k / 2];

    let mut digits = drawn.clone();
    let mut labels = vec![None; drawn.len()];
    for (number, group) in groups.iter().enumerate() {
        let mut sum = sum_of(&digits, group);
        while sum != target {
            let cell = group[random.below(group.len())];
            let digit = drawn[random.below(drawn.len())];
            let new_sum = sum - digits[cell] + digit;
            if new_sum.abs_diff(target) < sum.abs_diff(target) || random.below(DETOUR_ODDS) == 0 {
                digits[cell] = digit;
                sum = new_sum;
            }
        }
        for &cell in group {
            labels[cell] = Some(number);
        }
    }
    (square(digits, side, k), labels)
}

#[test]
fn a_planted_square_is_never_refuted() {
    let shapes: Vec<_> = shapes(4..=14).collect();
    let mut found = 0;
    for &(family, fill) in FAMILIES {
        let random = &mut Random::new(family);
        for _ in 0..DRAWS {
            let (side, k) = shapes[random.below(shapes.len())];
            let (case, labels) = planted(fill, random, side, k);
            let grid = grid_of(&case);
            assert_eq!(check::partition(&grid, k, labels.into_iter()), Ok(()), "{family}, k = {k}\n{grid}");
            match search_of(&case).work_limit(WORK).find() {
                Ok(Outcome::Found(partition)) => {
                    assert_eq!(check::partition(&grid, k, partition.labels()), Ok(()), "k = {k}\n{grid}");
                    found += 1;
                }
                Err(Error::Stopped { why: Stop::WorkLimit, .. }) => {}
                other => panic!("{other:?} for {family}, k = {k}\n{grid}"),
            }
        }
    }
    assert!(2 * found > DRAWS * FAMILIES.len(), "only {found} were found within the limit");
}

#[test]
fn small_squares_agree_with_the_oracle() {
    let mut found = 0;
    let mut refuted = 0;
    for &(family, fill) in FAMILIES {
        let random = &mut Random::new(family);
        let draws = if matches!(fill, Fill::Pattern(_)) { 1 } else { 5 };
        for (side, k) in [(3, 3), (4, 2), (4, 4), (4, 8)].repeat(draws) {
            let Some(digits) = fill.divisible_digits(random, side, k) else { continue };
            let case = square(digits, side, k);
            let all = case.partitions();
            match search_of(&case).find().unwrap() {
                Outcome::Found(partition) => {
                    assert!(all.contains(&partition.labels().collect::<Vec<_>>()), "{case:?}");
                    found += 1;
                }
                Outcome::Impossible(reason) => {
                    assert!(all.is_empty(), "{reason}: {case:?}");
                    refuted += 1;
                }
            }
        }
    }
    assert!(found >= 80 && refuted >= 80, "no real mix: {found} found, {refuted} refuted");
}
