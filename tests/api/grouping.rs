//! Small groupings, against known answers and a naive oracle.

use std::fmt::Debug;
use std::ops::{Bound, ControlFlow, RangeBounds, RangeInclusive};

use equipart::grouping::{Groupings, Groups, by_count, by_count_and_size, by_sizes};
use equipart::{Count, Error};
use itertools::{Itertools, iproduct};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

pub type Grouping = Vec<Vec<usize>>;

pub fn copied(groups: Vec<Vec<&usize>>) -> Grouping {
    groups.into_iter().map(|group| group.into_iter().copied().collect()).collect()
}

/// Tries each item in each group that has room, and sorts the results into the promised order.
fn oracle(items: usize, room: &[usize]) -> Vec<Grouping> {
    let mut all = vec![vec![Vec::new(); room.len()]];
    for item in 0..items {
        let choices = all.iter().cartesian_product(0..room.len());
        let fitting = choices.filter(|(groups, at)| groups[*at].len() < room[*at]);
        all = fitting
            .map(|(groups, at)| (groups.clone(), at))
            .update(|(groups, at)| groups[*at].push(item))
            .map(|(groups, _)| groups)
            .collect();
    }
    all.sort_by_cached_key(|groups| groups.iter().map(|group| (group.len(), group.clone())).collect_vec());
    all
}

/// The listing and what it should hold, in the labelled or the unlabelled form.
fn sized<'a>(
    items: &'a [usize],
    sizes: &[usize],
    is_labelled: bool,
) -> (Groupings<'a, usize>, Vec<Grouping>) {
    let listing = by_sizes(items, sizes).unwrap();
    let mut expected = oracle(items.len(), sizes);
    if is_labelled {
        return (listing, expected);
    }
    expected.retain(|groups| {
        sizes.iter().all(|&size| groups.iter().filter(|group| group.len() == size).is_sorted())
    });
    (listing.unlabelled(), expected)
}

fn counted(items: &[usize], groups: usize, is_labelled: bool) -> (Groupings<'_, usize>, Vec<Grouping>) {
    let listing = by_count(items, groups).unwrap();
    let mut expected = oracle(items.len(), &vec![items.len(); groups]);
    expected.retain(|groups| !groups.iter().any(Vec::is_empty) && (is_labelled || groups.is_sorted()));
    (if is_labelled { listing } else { listing.unlabelled() }, expected)
}

fn bounded(
    items: &[usize],
    groups: usize,
    sizes: RangeInclusive<usize>,
    is_labelled: bool,
) -> (Groupings<'_, usize>, Vec<Grouping>) {
    let mut expected = oracle(items.len(), &vec![*sizes.end(); groups]);
    expected.retain(|groups| {
        groups.iter().all(|group| sizes.contains(&group.len())) && (is_labelled || groups.is_sorted())
    });
    let listing = by_count_and_size(items, groups, sizes).unwrap();
    (if is_labelled { listing } else { listing.unlabelled() }, expected)
}

fn visited(listing: &mut Groupings<'_, usize>, most: usize) -> Vec<Grouping> {
    let mut seen = Vec::new();
    listing.visit(|groups| {
        assert!((0..groups.len()).map(|at| groups.get(at).unwrap()).eq(groups.iter()));
        assert_eq!((groups.get(groups.len()), groups.get(usize::MAX)), (None, None));
        seen.push(copied(groups.iter().map(<[_]>::to_vec).collect()));
        if seen.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    seen
}

fn check_rest(listing: &Groupings<'_, usize>, expected: &[Grouping]) {
    assert_eq!(listing.size_hint(), (expected.len(), Some(expected.len())));
    assert_eq!(listing.clone().count(), expected.len());
    assert_eq!(listing.clone().last().map(copied).as_ref(), expected.last());
    assert_eq!(listing.clone().map(copied).collect_vec(), expected);
    let mut listing = listing.clone();
    assert_eq!(visited(&mut listing, usize::MAX), expected);
    assert_eq!((listing.next(), listing.nth(100), listing.size_hint()), (None, None, (0, Some(0))));
}

fn check_whole((listing, expected): (Groupings<'_, usize>, Vec<Grouping>)) {
    assert_eq!(listing.total(), expected.len() as u64);
    check_rest(&listing, &expected);
    for index in 0..expected.len() + 2 {
        assert_eq!(listing.at(index as u128).map(copied).as_ref(), expected.get(index));
    }
    assert_eq!((listing.at(u128::MAX), listing.at_count(&listing.total())), (None, None));
}

#[test]
fn all_sizes_of_up_to_six_items_match_the_oracle() {
    for count in 1..=6 {
        let items = (0..count).collect_vec();
        for cuts in (1..count).powerset() {
            let bounds = [0].into_iter().chain(cuts).chain([count]);
            let sizes = bounds.tuple_windows().map(|(start, end)| end - start).collect_vec();
            check_whole(sized(&items, &sizes, true));
            check_whole(sized(&items, &sizes, false));
        }
    }
}

#[test]
fn interleaved_classes_match_the_oracle() {
    for sizes in
        [&[2, 1, 2, 1, 2][..], &[1, 2, 3, 2, 1], &[3, 1, 3, 1, 1], &[2, 3, 2, 3], &[1, 2, 1, 2, 1, 1]]
    {
        check_whole(sized(&(0..sizes.iter().sum()).collect_vec(), sizes, false));
    }
}

#[test]
fn all_group_counts_of_up_to_six_items_match_the_oracle() {
    for (count, groups) in (0..=6).cartesian_product(1..=6).chain([(8, 3), (10, 2)]) {
        let items = (0..count).collect_vec();
        check_whole(counted(&items, groups, true));
        check_whole(counted(&items, groups, false));
    }
}

#[test]
fn all_ranges_of_sizes_of_up_to_six_items_match_the_oracle() {
    for (count, groups, least, most) in iproduct!(0..=6, 1..=4, 0..=3, 0..=5) {
        let items = (0..count).collect_vec();
        check_whole(bounded(&items, groups, least..=most, true));
        check_whole(bounded(&items, groups, least..=most, false));
    }
    let items = (0..9).collect_vec();
    check_whole(bounded(&items, 4, 2..=3, false));
    check_whole(bounded(&items, 3, 2..=4, false));
    check_whole(bounded(&items[..7], 6, 0..=2, false));
}

/// The associated Stirling numbers of the second kind (OEIS A008299), and the involutions of ten items (A000085).
#[test]
fn ranges_of_sizes_give_the_published_counts() {
    let row = |count: usize| {
        let items = vec![(); count];
        let total = |groups| by_count_and_size(&items, groups, 2..).unwrap().unlabelled().total();
        (1..=count / 2).map(total).collect_vec()
    };
    assert_eq!(row(8), [1, 119, 490, 105]);
    assert_eq!(row(10), [1, 501, 6825, 9450, 945]);
    assert_eq!(row(12), [1, 2035, 74_316, 302_995, 190_575, 10_395]);
    assert_eq!(by_count_and_size(&[(); 10], 10, ..=2).unwrap().unlabelled().total(), 9496);
}

#[test]
fn any_kind_of_range_gives_the_sizes() {
    let total = |sizes: (Bound<usize>, Bound<usize>)| by_count_and_size(&[(); 5], 2, sizes).unwrap().total();
    assert_eq!(total((Bound::Unbounded, Bound::Unbounded)), 32);
    assert_eq!(total((Bound::Excluded(1), Bound::Excluded(4))), 20);
    assert_eq!(total((Bound::Excluded(usize::MAX), Bound::Unbounded)), 0);
    assert_eq!(total((Bound::Unbounded, Bound::Excluded(0))), 0);
    assert_eq!(by_count_and_size(&[0], usize::MAX, usize::MAX..).unwrap().total(), 0);
    assert!(matches!(by_count_and_size(&[0], usize::MAX, ..), Err(Error::TooManyGroups { .. })));
    assert_eq!(by_count_and_size(&[0], 0, ..).unwrap_err(), Error::NoGroups);
}

#[test]
fn nine_people_have_the_known_groupings() {
    let people = ["Aldo", "Beat", "Carla", "David", "Evi", "Flip", "Gary", "Hugo", "Ida"];
    let all = by_sizes(&people, &[2, 3, 4]).unwrap().collect_vec();
    let first = all[0].iter().map(|group| group.iter().join(" ")).join("|");
    assert_eq!((all.len(), first.as_str()), (1260, "Aldo Beat|Carla David Evi|Flip Gary Hugo Ida"));
    let pairs = by_sizes(&people, &[2, 2, 5]).unwrap();
    assert_eq!(pairs.clone().collect_vec().len(), 756);
    assert_eq!(pairs.unlabelled().collect_vec().len(), 378);
}

#[test]
fn four_letters_in_three_groups_come_in_the_promised_order() {
    let listing = by_count(&['A', 'B', 'C', 'D'], 3).unwrap();
    let all = listing.map(|groups| groups.iter().map(|group| group.iter().join("")).join("|")).collect_vec();
    assert_eq!(all[..7], ["A|B|CD", "A|C|BD", "A|D|BC", "A|BC|D", "A|BD|C", "A|CD|B", "B|A|CD"]);
    assert_eq!(all[33..], ["BD|C|A", "CD|A|B", "CD|B|A"]);
}

#[test]
fn unlabelled_listings_add_up_to_the_bell_numbers() {
    for (count, bell) in (1..).zip([1, 2, 5, 15, 52, 203, 877, 4140, 21147]) {
        let items = vec![(); count];
        let listings = (1..=count).map(|groups| by_count(&items, groups).unwrap().unlabelled());
        assert_eq!(listings.clone().map(|listing| listing.total().to_u128().unwrap()).sum::<u128>(), bell);
        assert_eq!(listings.map(|listing| listing.collect_vec().len() as u128).sum::<u128>(), bell);
    }
}

#[test]
fn no_items_have_one_grouping_if_groups_may_be_empty() {
    check_whole((by_sizes(&[], &[]).unwrap(), vec![vec![]]));
    check_whole((by_count(&[], 0).unwrap().unlabelled(), vec![vec![]]));
    check_whole((by_sizes(&[], &[0, 0]).unwrap().unlabelled(), vec![vec![vec![], vec![]]]));
    check_whole((by_count(&[], 1).unwrap(), vec![]));
}

#[test]
fn senseless_questions_are_errors() {
    let error = by_sizes(&[0; 9], &[2, 3, 5]).unwrap_err();
    assert_eq!(error.to_string(), "the group sizes add up to 10, but the number of items is 9");
    assert!(matches!(by_sizes(&[0], &[]), Err(Error::SizeMismatch { sum: 0, items: 1, .. })));
    // In a `usize`, this sum would wrap to 1.
    let error = by_sizes(&[0], &[usize::MAX, 2]).unwrap_err();
    assert!(matches!(error, Error::SizeMismatch { sum, .. } if sum == usize::MAX as u128 + 2));
    assert_eq!(by_count(&[0], 0).unwrap_err(), Error::NoGroups);
}

#[test]
fn visiting_allocates_only_to_start() {
    for labelled in [by_sizes(&[0; 10], &[2, 3, 2, 3]).unwrap(), by_count(&[0; 8], 4).unwrap()] {
        for mut listing in [labelled.clone().unlabelled(), labelled] {
            let allocations = allocation_counter::measure(|| listing.visit(|_| ControlFlow::Continue(())));
            assert!(allocations.count_total < 10, "{allocations:?}");
        }
    }
}

#[test]
fn items_need_no_traits() {
    struct Plain;
    fn shareable<T: Debug + Clone + Send + Sync>(_: &T) {}
    shareable(&by_count(&[Plain, Plain], 2).unwrap());
    shareable(&None::<(Groups<'_, u8>, Count)>);
}

fn bound() -> impl Strategy<Value = Bound<u128>> {
    let index = || prop_oneof![4 => 0..20_u128, 4 => 0..400_u128, 1 => Just(u128::MAX)];
    prop_oneof![index().prop_map(Bound::Included), index().prop_map(Bound::Excluded), Just(Bound::Unbounded)]
}

/// Takes a range, then skips and visits in turn, checking what is left each time.
fn check_walk(
    (whole, all): (Groupings<'_, usize>, Vec<Grouping>),
    range: (Bound<u128>, Bound<u128>),
    skips: &[usize],
) {
    let mut listing = whole.range(1..2).range(range);
    let expected = (0..)
        .zip(&all)
        .filter(|(index, _)| range.contains(index))
        .map(|(_, groups)| groups.clone())
        .collect_vec();
    let mut expected = expected.iter();
    for &skip in skips {
        check_rest(&listing, expected.as_slice());
        assert_eq!(listing.nth(skip).map(copied).as_ref(), expected.nth(skip));
        assert_eq!(visited(&mut listing, 2), expected.by_ref().take(2).cloned().collect_vec());
        assert_eq!(listing.total(), all.len() as u64);
        assert_eq!(listing.at_count(&Count::from(skip as u64)).map(copied).as_ref(), all.get(skip));
    }
    check_rest(&listing, expected.as_slice());
    assert!(listing.unlabelled().eq(whole.unlabelled()));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn walks_by_sizes_match_the_oracle(
        sizes in vec(0..4_usize, 0..6).prop_filter("too many items", |sizes| sizes.iter().sum::<usize>() <= 8),
        is_labelled: bool,
        range in (bound(), bound()),
        skips in vec(prop_oneof![0..4_usize, 0..150_usize], 0..4),
    ) {
        check_walk(sized(&(0..sizes.iter().sum()).collect_vec(), &sizes, is_labelled), range, &skips);
    }

    #[test]
    fn walks_by_count_match_the_oracle(
        items in 3..7_usize,
        groups in 1..5_usize,
        is_labelled: bool,
        range in (bound(), bound()),
        skips in vec(prop_oneof![0..4_usize, 0..150_usize], 0..4),
    ) {
        check_walk(counted(&(0..items).collect_vec(), groups, is_labelled), range, &skips);
    }
}

/// Listings of every kind, and whether they are unlabelled.
fn listings<'a>(items: &'a [usize], sizes: &[usize]) -> [(Groupings<'a, usize>, bool); 4] {
    let fixed = by_sizes(items, sizes).unwrap();
    let free = by_count(items, sizes.len()).unwrap();
    [(fixed.clone(), false), (fixed.unlabelled(), true), (free.clone(), false), (free.unlabelled(), true)]
}

#[test]
fn repeated_items_are_grouped_once_by_value() {
    let pairs = by_sizes(&[1, 1, 2, 2, 3, 3], &[2, 2, 2]).unwrap().unlabelled();
    assert_eq!((pairs.clone().by_value().count(), pairs.count()), (5, 15));
    // The partitions of the number 40 into 5 parts. By position there are more than 10²⁵.
    assert_eq!(by_count(&[(); 40], 5).unwrap().unlabelled().by_value().count(), 1115);
    assert_eq!(by_count(&[1, 1], usize::MAX).unwrap().by_value().next(), None);
    assert_eq!(by_count(&[0; 0], 0).unwrap().by_value().count(), 1);
}

#[test]
fn a_random_grouping_is_uniform() {
    let items = [0, 1, 2, 3];
    for (listing, _) in
        [&[2, 2][..], &[1, 2, 1], &[1, 0, 2, 1], &[4]].iter().flat_map(|sizes| listings(&items, sizes))
    {
        let all = listing.clone().collect_vec();
        let draws = (0..100 * all.len() as u64).map(|seed| listing.random(seed).unwrap()).counts();
        assert!(all.iter().all(|grouping| (60..140).contains(&draws[grouping])), "{draws:?}");
        assert_eq!(draws.len(), all.len());
        assert_eq!(listing.random(9), listing.range(0..0).random(9));
    }
    assert_eq!(by_count(&items, usize::MAX).unwrap().random(0), None);
}

#[test]
fn a_random_grouping_with_sizes_in_a_range_is_uniform() {
    let items = [0, 1, 2, 3, 4];
    for (count, groups, sizes) in [(5, 2, 2..=3), (4, 3, 0..=2), (3, 4, 0..=3), (5, 4, 1..=2)] {
        let labelled = by_count_and_size(&items[..count], groups, sizes).unwrap();
        for listing in [labelled.clone().unlabelled(), labelled] {
            let all = listing.clone().collect_vec();
            let draws = (0..100 * all.len() as u64).map(|seed| listing.random(seed).unwrap()).counts();
            assert!(all.iter().all(|grouping| (55..145).contains(&draws[grouping])), "{draws:?}");
            assert_eq!(draws.len(), all.len());
        }
    }
}

/// Hardly any throw of 22 items leaves none of 20 groups empty, so this tests the other way to draw sizes.
#[test]
fn random_sizes_come_as_often_as_their_groupings() {
    let listing = by_count(&[(); 22], 20).unwrap();
    let has_a_trio = |&seed: &u64| listing.random(seed).unwrap().iter().any(|group| group.len() == 3);
    // There are 1,540 groupings with a trio, and 21,945 with two pairs: 328 in 5,000.
    assert!((270..390).contains(&(0..5000).filter(has_a_trio).count()));
}

#[test]
fn by_value_keeps_to_a_range_of_sizes() {
    let lists =
        [&[0, 0, 0, 0, 0, 0][..], &[0, 0, 0, 0, 1, 1, 2], &[0, 1, 1, 1, 1, 1, 2], &[0, 1, 0, 2, 1, 3]];
    for (items, groups, least, most) in iproduct!(lists, 1..=4, 0..=3, 2..=5) {
        let labelled = by_count_and_size(items, groups, least..=most).unwrap();
        check_by_value(labelled.clone().unlabelled(), true);
        check_by_value(labelled, false);
    }
}

fn check_by_value(listing: Groupings<'_, usize>, is_unlabelled: bool) {
    let canonical = |groups| {
        let mut groups = copied(groups).into_iter().update(|group| group.sort_unstable()).collect_vec();
        if is_unlabelled {
            groups.sort();
        }
        groups
    };
    let expected = listing.clone().map(canonical).unique().sorted().collect_vec();
    assert_eq!(listing.by_value().map(canonical).sorted().collect_vec(), expected);
}

#[test]
fn groups_can_be_looped_over() {
    by_sizes(&[7, 8, 9], &[1, 0, 2]).unwrap().visit(|groups| {
        assert!((&groups).into_iter().eq((0..3).filter_map(|group| groups.get(group))));
        assert!(groups.into_iter().rev().map(<[_]>::len).eq([2, 0, 1]));
        assert_eq!(groups.into_iter().len(), 3);
        ControlFlow::Continue(())
    });
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn by_value_lists_each_distinct_grouping_once(sizes in vec(0..4_usize, 1..5), values in vec(0..3_usize, 7)) {
        let Some(items) = values.get(..sizes.iter().sum()) else { return Ok(()) };
        for (listing, is_unlabelled) in listings(items, &sizes) {
            check_by_value(listing, is_unlabelled);
        }
    }
}
