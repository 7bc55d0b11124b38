//! Spellings of numbers, and scaling.

use equipart::grid::Reader;
use proptest::prelude::*;

use super::{reads, refuses};

#[test]
fn whole_numbers_in_any_spelling() {
    let file = "3.0 2.7e+01 .270E+02 +4 -0.0 5. 1200e-2 0e99999999999999999999 4294967295.000";
    reads(&Reader::new(), file, "3 27 27 4 0 5 12 0 4294967295");
}

#[test]
fn values_that_no_cell_holds() {
    let reader = Reader::new();
    refuses(&reader, "1 2\n3 -4", (2, 3), "`-4` is negative");
    refuses(&reader, "1 2\n3 4.25", (2, 3), "decimals(2)");
    refuses(&reader, "1 1.0000000000000000000000000000000000000001", (1, 3), "not a whole number");
    refuses(&reader, "1 4294967296", (1, 3), "largest value");
    refuses(&reader, "1 1e99999999999999999999", (1, 3), "largest value");
    refuses(&reader.clone().decimals(0), "1 4294967295.5", (1, 3), "largest value");
    refuses(&reader.clone().decimals(9), "1 50", (1, 3), "decimals(7)");
    refuses(&reader.decimals(u32::MAX), "0 1", (1, 3), "decimals(9)");
}

#[test]
fn scaling_is_exact() {
    // As floats, these two fall just short of the half.
    reads(&Reader::new().decimals(2), "1.005 8.345 100", "101 835 10000");
    reads(&Reader::new().decimals(0), "2.4999999999999999999999999999999999999 1000", "2 1000");
    reads(&Reader::new().decimals(u32::MAX), "0 7e-4294967295", "0 7");
    reads(&Reader::new().decimals(1), "12/#.", "10 20 / # 0");
}

#[test]
fn rounding_may_move_the_total_by_a_thousandth() {
    let reader = Reader::new().decimals(0);
    reads(&reader, "999.5 0.5", "1000 1");
    refuses(&reader, "998.5 0.5", (1, 1), "decimals(1)");
    refuses(&reader, "0 1e-40", (1, 3), "decimals(40)");
    refuses(&reader, "0 1e-99999999999", (1, 3), "smaller unit");
    let shares = "0.00012345678 0.00043219876";
    refuses(&Reader::new().decimals(4), shares, (1, 1), "10.02%, which is more than 0.1%: use `decimals(7)`");
    reads(&Reader::new().decimals(7), shares, "1235 4322");
}

#[test]
fn thousands_separators() {
    let reader = Reader::new();
    for file in [
        "\"1,234\",5\n\"1,000,000\",6\n",
        "1.234;5\n1.000.000;6\n",
        "1.234,00;5\n1000000;6\n",
        "1,234\t5\n1,000,000\t6\n",
        "1 234;5\n1 000 000;6\n",
        "1\u{a0}234,5\n1\u{202f}000\u{202f}000,6\n",
        "1'234 5\n1'000'000 6\n",
    ] {
        reads(&reader, file, "1234 5 / 1000000 6");
    }
    for file in ["1,000;5\n2;6", "1.000;5\n2;6", "1,000\t5\n2\t6", "1,000 5\n2 6"] {
        refuses(&reader, file, (1, 1), "thousands separator");
        refuses(&reader.clone().decimals(1), file, (1, 1), "thousands separator");
        reads(&reader.clone().decimals(3), file, "1000 5000 / 2000 6000");
    }
    refuses(&reader.decimals(1), "1,5;2.5\n1;2", (1, 5), "decimal mark");
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn scaling_agrees_with_integer_arithmetic(digits in 0u64..1_000_000_000, places in 0u32..12, decimals in 0u32..12) {
        let scaled = u128::from(digits) * 10u128.pow(decimals);
let unit = 10u128.pow(places);
        let expected = u32::try_from((2 * scaled + unit) / (2 * unit)).ok();
        // The second value keeps rounding within the tolerance.
        let file = format!("{digits}e-{places} 1000e-{decimals}");
        let found = Reader::new().decimals(decimals).read(file.as_bytes());
        prop_assert_eq!(found.ok().and_then(|grid| grid.get((0, 0))), expected);
    }
}

#[test]
fn a_european_sheet_is_not_misread() {
    let reader = Reader::new().decimals(2);
    refuses(&reader, ";A;B\nN;1.250;725\nS;4.000;875", (2, 3), "thousands");
    refuses(&reader, ";A;B\nN;1;2\nS;4;8\nSumme;5;10", (4, 1), "totals");
    refuses(&reader, "Sales;;\n;A;B\nN;12,50 €;7,25 €\nS;4,00 €;8,75 €", (4, 1), "4,00 €");
    refuses(&Reader::new(), "823,80;1\n2;7,25", (1, 1), "decimals(2)");
}
