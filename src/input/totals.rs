//! Recognizes a row or column of totals, which would pass for data and double every sum.
//!
//! A line is totals if its name says so, or if it is the sum of other lines and that is unlikely to be chance:
//!
//! ```text
//! north   4   7
//! south   2   9
//! 合計     6  16      6 has 3 bits and 16 has 5, so 8 bits agree
//! ```
//!
//! Each caller says how many bits are enough.

use super::{is_one_of, unquoted};

/// Labels, in several languages, that mark a row or column of totals. They catch totals that the numbers can't
/// reveal, such as those of one row, of small values, or of rows that the file leaves out.
#[rustfmt::skip]
const NAMES: [&str; 20] = [
    "total", "totals", "subtotal", "grand total", "total result", "sum", "all", "summe", "gesamt", "totale",
    "gesamtergebnis", "totaal", "totalt", "totaux", "total général", "total general", "somme", "suma", "summa",
    "soma",
];

pub(crate) fn is_called_total(name: &str) -> bool {
    is_one_of(unquoted(name).trim_end_matches(':'), &NAMES)
}

/// The sum of some values that may each have been rounded.
#[derive(Clone, Copy, Default)]
pub(crate) struct RoundedSum {
    sum: u64,
    greatest: u64,
    terms: u64,
}

impl RoundedSum {
    pub(crate) fn plus(self, value: u64) -> Self {
        Self {
            sum: self.sum.saturating_add(value),
            greatest: self.greatest.max(value),
            terms: self.terms + 1,
        }
    }

    /// How strong the evidence is that `total` is this sum: about its number of bits, less those that rounding
    /// blurs. `None` if it is not the sum.
    pub(crate) fn agreement(self, total: u64) -> Option<u8> {
        // Allow a rounding error of a half for each term, but at most 0.5% of the total in all.
        let slack = self.terms.div_ceil(2).min(total / 200);
        if total.abs_diff(self.sum) > slack {
            None
        } else if self.sum == self.greatest {
            // If only one term is not 0, the total just repeats that term, which is no evidence of a sum.
            Some(0)
        } else {
            Some((u64::BITS - (total / (2 * slack + 1)).leading_zeros()) as u8)
        }
    }
}

/// Finds a row or column of totals among `count` of them: the last that is the sum of all before it, or else the
/// first if it is the sum of some after it. `value(i, j)` is entry j, below `length`, of row or column i.
pub(crate) fn find_totals(
    count: usize,
    length: usize,
    least_bits: u8,
    value: impl Fn(usize, usize) -> u64,
) -> Option<usize> {
    // For each row or column, the evidence that it is the sum of all before it, as the bits of the sums that match.
    // `None` if it is not.
    let mut as_total = vec![Some(0); count];
    // Entry i is the evidence that row (or column) 0 is the sum of rows 1 to i, as the bits of the sums that match. It is `None`
    // if row 0 is not that sum.
    let mut as_last_term = vec![Some(0); count];
    let add = |bits: Option<u8>, more: Option<u8>| Some(bits?.saturating_add(more?));
    for place in 0..length {
        let first = value(0, place);
        let mut after_first = RoundedSum::default();
        for line in 1..count {
            as_total[line] = add(as_total[line], after_first.plus(first).agreement(value(line, place)));
            after_first = after_first.plus(value(line, place));
            as_last_term[line] = add(as_last_term[line], after_first.agreement(first));
        }
        // Stop as soon as no row or column can be a sum of others. In most tables, the first entry of each already shows that.
        if (2..count).all(|line| as_total[line].is_none() && as_last_term[line].is_none()) {
            return None;
        }
    }
    // Three rows in even steps are not totals, although in a times table the third row is the sum of the first two.
    let steps_evenly =
        |from: usize| (0..length).all(|at| value(from, at) + value(from + 2, at) == 2 * value(from + 1, at));
    // A row is not taken for a subtotal if the next row is larger in every entry, since then the table just keeps growing.
    let is_outgrown =
        |line: usize| line + 1 < count && (0..length).all(|at| value(line + 1, at) > value(line, at));
    let is_total =
        |&line: &usize| as_total[line] >= Some(least_bits) && !steps_evenly(line - 2) && !is_outgrown(line);
    let is_first_total = (2..count).any(|line| as_last_term[line] >= Some(least_bits)) && !steps_evenly(0);
    (2..count).rfind(is_total).or(if is_first_total { Some(0) } else { None })
}
