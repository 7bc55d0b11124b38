//! `Count`, against the built-in integers.

use equipart::{Count, Error};
use proptest::prelude::*;

use crate::seeded;

#[test]
fn anything_but_digits_is_an_error_with_its_place() {
    for (text, place) in [("", 1), ("+1", 1), ("-1", 1), ("1_000", 2), ("12 ", 3), ("1٣", 2), ("1.0", 2)] {
        let error = text.parse::<Count>().unwrap_err();
        assert!(matches!(error, Error::Text { line: 1, column, .. } if column == place), "{text}: {error}");
    }
}

#[test]
fn a_count_goes_on_past_128_bits() {
    let largest: Count = u128::MAX.to_string().parse().unwrap();
    let next: Count = "340282366920938463463374607431768211456".parse().unwrap();
    assert_eq!((largest.to_u128(), next.to_u128()), (Some(u128::MAX), None));
    assert!(largest < next);
    assert_ne!(next, 0);
    assert_ne!(largest, u64::MAX);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_count_behaves_like_an_integer(small: u64, large: u128, shift in 0..128_u32) {
        let large = large >> shift;
        let count: Count = format!("00{large}").parse().unwrap();
        prop_assert_eq!(count.to_u128(), Some(large));
        prop_assert_eq!(format!("{count:>30} {count:?}"), format!("{large:>30} {large:?}"));
        prop_assert_eq!(count.cmp(&Count::from(small)), large.cmp(&small.into()));
        prop_assert_eq!(Count::from(small), small);
    }
}

#[test]
fn a_count_converts_from_128_bits_and_to_a_float() {
    for number in [0, 1260, (1 << 53) + 1, (1 << 100) + (1 << 47) + 1, u128::MAX] {
        let count = Count::from_u128(number);
        assert_eq!(count.to_u128(), Some(number));
        assert_eq!(count.to_f64().to_bits(), (number as f64).to_bits());
    }
    assert!("9".repeat(309).parse::<Count>().unwrap().to_f64().is_infinite());
}

#[test]
fn a_bare_literal_makes_a_count() {
    let five: Count = 5.into();
    let zero = Count::from(0);
    let large = Count::from(5_000_000_000);
    assert!(five == 5 && zero == 0 && large > five);
}
