//! Groupings too many to list: totals against recurrences, and jumps against steps.

use std::ops::Bound;

use equipart::grouping::{Groupings, by_count, by_count_and_size, by_sizes};
use equipart::{Count, Error};
use itertools::Itertools;
use num_bigint::BigUint;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::grouping::copied;
use crate::seeded;

fn count(number: &BigUint) -> Count {
    number.to_string().parse().unwrap()
}

/// Stepping and jumping share no arithmetic, so they agree only if both are right.
fn check_steps_from(listing: &Groupings<'_, usize>, start: u128, steps: usize) {
    let mut stepped = listing.range(start..);
    for step in 0..steps {
        assert_eq!(stepped.next(), listing.at_count(&count(&(BigUint::from(start) + step))));
    }
}

#[test]
fn the_last_bridge_deal_is_the_first_reversed() {
    let cards = (0..52).collect_vec();
    let deals = by_sizes(&cards, &[13; 4]).unwrap();
    let total = 53_644_737_765_488_792_839_237_440_000;
    assert_eq!(deals.total().to_u128(), Some(total));
    assert_eq!(deals.size_hint(), (usize::MAX, None));
    let last = deals.at(total - 1).unwrap();
    assert!(copied(last.clone()).iter().eq(cards.rchunks(13)));
    assert_eq!(deals.range(total - 1..).collect_vec(), std::slice::from_ref(&last));
    assert_eq!(deals.clone().nth(usize::MAX), deals.at(usize::MAX as u128));
    assert_eq!(deals.range(total - usize::MAX as u128..).size_hint(), (usize::MAX, Some(usize::MAX)));
    assert_eq!(deals.last(), Some(last));
}

#[test]
fn totals_past_128_bits_match_the_recurrences() {
    const ITEMS: usize = 300;
    let [mut pascal, mut stirling] = [(); 2].map(|()| vec![BigUint::ZERO; ITEMS + 1]);
    pascal[0] = 1_u8.into();
    stirling[0] = 1_u8.into();
    for _ in 0..ITEMS {
        for at in (1..=ITEMS).rev() {
            pascal[at] = &pascal[at] + &pascal[at - 1];
            stirling[at] = &stirling[at] * at + &stirling[at - 1];
        }
        stirling[0] = BigUint::ZERO;
    }
    let items = [(); ITEMS];
    for at in 1..=ITEMS {
        assert_eq!(by_sizes(&items, &[at, ITEMS - at]).unwrap().total(), count(&pascal[at]));
        let listing = by_count(&items, at).unwrap();
        assert_eq!(listing.total(), count(&(&stirling[at] * (1..=at).product::<BigUint>())));
        assert_eq!(listing.unlabelled().total(), count(&stirling[at]));
    }
}

#[test]
fn totals_for_ranges_of_sizes_match_a_sum_over_the_first_group() {
    const ITEMS: usize = 60;
    for (least, most) in [(0, 3), (0, 60), (1, 2), (1, 9), (2, 60), (4, 5), (3, 12), (6, 6)] {
        // The labelled groupings of each number of items, into one more group each round.
        let mut ways = vec![BigUint::ZERO; ITEMS + 1];
        ways[0] = 1_u8.into();
        for groups in 1..=20 {
            let with_first_group = |items: usize| {
                let choose = |size: usize| num_integer::binomial(items as u128, size as u128);
                (least..=most.min(items)).map(|size| &ways[items - size] * choose(size)).sum()
            };
            ways = (0..=ITEMS).map(with_first_group).collect();
            for (items, ways) in ways.iter().enumerate() {
                let listing = by_count_and_size(&[(); ITEMS][..items], groups, least..=most).unwrap();
                assert_eq!(
                    listing.total(),
                    count(ways),
                    "{items} items, {groups} groups of {least}..={most}"
                );
                if least > 0 {
                    assert_eq!(
                        listing.unlabelled().total(),
                        count(&(ways / (1..=groups).product::<BigUint>()))
                    );
                }
            }
        }
    }
}

#[test]
fn many_items_are_dealt_into_sizes_in_a_range() {
    let items = (0..20_000).collect_vec();
    for (groups, sizes) in
        [(4400, 4..=5), (3, 2..=20_000), (3, 6000..=7000), (19_998, 1..=2), (15_000, 0..=2)]
    {
        let labelled = by_count_and_size(&items, groups, sizes.clone()).unwrap();
        let mut dealt = vec![labelled.random(1)];
        for mut listing in [labelled.clone().unlabelled(), labelled] {
            assert!(listing.size_hint().0 > 1 << 40);
            dealt.extend([listing.next(), listing.nth(1 << 40), listing.clone().last()]);
            assert_eq!(listing.next(), listing.at((1 << 40) + 2));
        }
        for grouping in dealt.into_iter().map(Option::unwrap) {
            assert!(grouping.len() == groups && grouping.iter().all(|group| sizes.contains(&group.len())));
            assert!(grouping.into_iter().flatten().sorted().eq(&items));
        }
    }
}

#[test]
fn the_last_grouping_is_found_past_128_bits() {
    let items = (0..100).collect_vec();
    let last = |listing: Groupings<'_, usize>| copied(listing.last().unwrap());
    assert!(last(by_sizes(&items, &[20; 5]).unwrap()).iter().eq(items.rchunks(20)));
    let nested_pairs = (0..50).map(|low| vec![low, 99 - low]).collect_vec();
    assert_eq!(last(by_sizes(&items, &[2; 50]).unwrap().unlabelled()), nested_pairs);
    for groups in [5, 70] {
        let labelled = last(by_count(&items, groups).unwrap());
        assert_eq!(labelled[0], items[groups - 1..]);
        assert_eq!(labelled[1..].concat(), (0..groups - 1).rev().collect_vec());
        let unlabelled = last(by_count(&items, groups).unwrap().unlabelled());
        assert_eq!(unlabelled[0], [&[0], &items[groups..]].concat());
        assert_eq!(unlabelled[1..].concat(), items[1..groups]);
    }
}

#[test]
fn a_range_reaches_and_passes_the_largest_u128() {
    let items = (0..200).collect_vec();
    let listing = by_count(&items, 2).unwrap();
    check_steps_from(&listing, u128::MAX - 1, 4);
    assert_eq!(listing.range(..=u128::MAX).last(), listing.at(u128::MAX));
    assert_eq!(listing.range(u128::MAX..=u128::MAX).collect_vec().len(), 1);
    let mut beyond = listing.range((Bound::Excluded(u128::MAX), Bound::Unbounded));
    assert_eq!(beyond.next(), listing.range(u128::MAX..).nth(1));
}

#[test]
fn a_hundred_thousand_items_are_dealt_in_every_form() {
    const ITEMS: usize = 100_000;
    let items = (0..ITEMS).collect_vec();
    let singles_and_a_trio = [vec![1; ITEMS - 3], vec![3]].concat();
    let sizes = [vec![ITEMS / 2; 2], vec![2; ITEMS / 2], singles_and_a_trio];
    let of_sizes = sizes.iter().map(|sizes| by_sizes(&items, sizes));
    let counted = [3, ITEMS / 2, ITEMS - 2].map(|groups| by_count(&items, groups));
    for labelled in of_sizes.chain(counted).map(Result::unwrap) {
        for mut listing in [labelled.clone().unlabelled(), labelled] {
            assert_eq!(copied(listing.next().unwrap()).concat(), items);
            assert!(listing.size_hint().0 > 1 << 40);
            let far = listing.nth(1 << 40).unwrap();
            assert!(far.into_iter().flatten().sorted().eq(&items));
            assert_eq!(listing.next(), listing.at((1 << 40) + 2));
        }
    }
    assert_eq!(by_count(&items, ITEMS - 1).unwrap().unlabelled().total(), 100_000 * 99_999 / 2);
    assert_eq!(by_sizes(&items, &vec![1; ITEMS]).unwrap().unlabelled().collect_vec().len(), 1);
}

#[test]
fn huge_arguments_allocate_nothing() {
    let mut none = by_count(&[1, 2, 3], usize::MAX).unwrap();
    assert_eq!(none.total(), 0);
    assert_eq!((none.size_hint(), none.at(0), none.nth(usize::MAX)), ((0, Some(0)), None, None));
    assert_eq!(none.unlabelled().last(), None);
    let countless = [(); usize::MAX];
    assert!(matches!(by_count(&countless, 2), Err(Error::TooManyItems { items: usize::MAX, .. })));
    assert!(matches!(by_sizes(&countless, &[usize::MAX]), Err(Error::TooManyItems { .. })));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn steps_and_jumps_agree(sizes in vec(0..5_usize, 1..20), groups in 1..30_usize, slack in 0..4_usize, index: u128) {
        let items = (0..sizes.iter().sum()).collect_vec();
        let near_even = (items.len() / groups).saturating_sub(slack / 2)..=items.len() / groups + slack;
        let bounded = by_count_and_size(&items, groups, near_even);
        for labelled in [by_sizes(&items, &sizes), by_count(&items, groups), bounded].map(Result::unwrap) {
            for listing in [labelled.clone().unlabelled(), labelled] {
                check_steps_from(&listing, index % listing.total().to_u128().unwrap_or(u128::MAX).max(1), 8);
            }
        }
    }
}

#[test]
fn many_items_have_a_quick_last_and_a_quick_random_grouping() {
    let items = (0..100_000).collect_vec();
    let thirds = by_count(&items, 3).unwrap();
    assert_eq!(copied(thirds.clone().last().unwrap()), [&items[2..], &[1], &[0]]);
    assert_eq!(copied(thirds.clone().unlabelled().last().unwrap())[1..], [[1], [2]]);
    assert!(thirds.random(1).unwrap().iter().all(|group| group.len() > 32_000));
    assert_eq!(by_count(&vec![7; 100_000], 3).unwrap().by_value().take(3).count(), 3);
}

#[test]
#[should_panic = "Groupings::total"]
fn a_count_that_does_not_fit_is_never_cut_short() {
    let _ = by_count(&[(); 100], 3).unwrap().count();
}
