//! [`Balance`], the rule for the groups' sizes or sums: its constructors, its exact translation into windows, and its text.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Bound, RangeBounds, RangeInclusive};
use std::str::FromStr;
use std::sync::Arc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::partition::rules::{Measure, Window};
use crate::runtime::{Meter, Stop, cost};
use crate::text::{error_at, quoted};
use crate::{Error, Grid};

/// How the cells, or the total value, are shared out between the groups.
///
/// Give one to [`Search::sizes`](crate::Search::sizes) or [`Search::sums`](crate::Search::sums).
/// Windows are inclusive and hold for every group, the last one too. A rule that makes no sense is an
/// [`Error`](crate::Error) when the search runs.
///
/// | rule | each group has | text |
/// |---|---|---|
/// | [`equal()`](Self::equal) | exactly total / k | `equal` |
/// | [`shares([7, 2, 1])`](Self::shares) | exactly its share of the total | `7:2:1` |
/// | [`each([10, 6, 4])`](Self::each) | exactly its listed amount | `10,6,4` |
/// | [`between(4..=6)`](Self::between) | any amount in the range | `4..=6` |
/// | [`at_least(13)`](Self::at_least), [`at_most(6)`](Self::at_most) | any amount from, or up to, that | `13..`, `..=6` |
/// | [`ranges([0..=6, 2..=3])`](Self::ranges) | any amount in its own range | `0..=6,2..=3` |
/// | [`any()`](Self::any) | any amount | `any` |
///
/// The first three set a target, and take a tolerance. Tolerances of different kinds add up: a group may have what any
/// of them allows, so `equal+-1%~` is within 1% or else as even as whole numbers can be.
///
/// | tolerance | each group has | text |
/// |---|---|---|
/// | [`.rounded()`](Self::rounded) | its target, rounded down or up | `equal~`, `7:2:1~` |
/// | [`.within(2)`](Self::within) | at most 2 from its target | `equal+-2` |
/// | [`.within_percent(0.5)`](Self::within_percent) | at most 0.5% from its target | `equal+-0.5%` |
///
/// The text of every rule that makes sense parses back to it. A list of one entry is `10,` or `10:`. Shares may be
/// written as decimals, such as `0.7:0.2:0.1`, and each of several ranges may have an open end.
/// With the `serde` feature, a rule is stored as that text in a string, and one that makes no sense for
/// any number of groups, such as an empty list or a NaN percentage, fails to be written or read.
///
/// ```
/// use equipart::{Balance, Grid, Search};
///
/// let rule = Balance::shares([7, 2, 1]).rounded();
/// assert_eq!("7:2:1~".parse::<Balance>()?, rule);
///
/// let search = Search::new(&Grid::filled(5, 6, 1)?, 3).sizes(rule).sums(Balance::any());
/// let found = search.find()?.into_partition().expect("a rectangle can be cut into any sizes");
/// assert!(found.groups().map(|group| group.len()).eq([21, 6, 3]));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
#[must_use]
pub struct Balance {
    target: Demand,
    tolerance: Tolerance,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Demand {
    Equal,
    Shares(Arc<[u64]>),
    Each(Arc<[u64]>),
    Between(Span),
    Ranges(Arc<[Span]>),
    Any,
}

/// An inclusive range whose ends may be open. An open end matters only when the rule is printed, so `..=6` equals `0..=6`.
#[derive(Clone, Copy)]
struct Span {
    min: Option<u64>,
    max: Option<u64>,
}

impl Span {
    fn of(range: &impl RangeBounds<u64>) -> Self {
        let (min, max) = match (range.start_bound(), range.end_bound()) {
            // Nothing lies beyond the ends of `u64`, so these ranges are empty.
            (Bound::Excluded(&u64::MAX), _) | (_, Bound::Excluded(0)) => {
                return Self { min: Some(1), max: Some(0) };
            }
            ends => ends,
        };
        let included = |end: Bound<&u64>, inwards: i64| match end {
            Bound::Included(&end) => Some(end),
            Bound::Excluded(end) => end.checked_add_signed(inwards),
            Bound::Unbounded => None,
        };
        Self { min: included(min, 1), max: included(max, -1) }
    }

    fn window(self) -> Window {
        Window::new(self.min.unwrap_or(0), self.max.unwrap_or(u64::MAX))
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.window() == other.window()
    }
}

impl Eq for Span {}

impl Hash for Span {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.window().hash(state);
    }
}

/// How far a group's amount may be from its target. An amount is allowed if rounding, the distance or the percentage allows it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tolerance {
    is_rounded: bool,
    distance: Option<u64>,
    /// The percentage as the bits of an `f64`, because those are `Eq` and `Hash` and the number is not.
    percent_bits: Option<u64>,
}

impl Tolerance {
    const EXACT: Self = Self { is_rounded: false, distance: None, percent_bits: None };
    const ROUNDED: Self = Self { is_rounded: true, ..Self::EXACT };

    fn percent(self) -> Option<f64> {
        self.percent_bits.map(f64::from_bits)
    }
}

impl Balance {
    /// Each group has exactly total / k. This is the default.
    pub fn equal() -> Self {
        Self::exactly(Demand::Equal)
    }

    /// Group i has exactly `shares[i] / (the sum of all shares)` of the total.
    ///
    /// That is seldom a whole number, so a tolerance such as [`rounded`](Self::rounded) usually
    /// follows. There must be k shares, and not all of them 0.
    pub fn shares(shares: impl IntoIterator<Item = impl Borrow<u64>>) -> Self {
        Self::exactly(Demand::Shares(list(shares)))
    }

    /// Group i has exactly `amounts[i]`. There must be k amounts.
    pub fn each(amounts: impl IntoIterator<Item = impl Borrow<u64>>) -> Self {
        Self::exactly(Demand::Each(list(amounts)))
    }

    /// Each group has any amount in the range, which must not be empty.
    ///
    /// ```
    /// use equipart::Balance;
    ///
    /// assert_eq!(Balance::between(2..5), Balance::between(2..=4));
    /// ```
    pub fn between(range: impl RangeBounds<u64>) -> Self {
        Self::exactly(Demand::Between(Span::of(&range)))
    }

    /// Each group has this amount or more.
    pub fn at_least(least: u64) -> Self {
        Self::exactly(Demand::Between(Span { min: Some(least), max: None }))
    }

    /// Each group has this amount or less. It still has at least one cell.
    pub fn at_most(most: u64) -> Self {
        Self::exactly(Demand::Between(Span { min: None, max: Some(most) }))
    }

    /// Group i has any amount in `ranges[i]`. There must be k ranges, and none may be empty. Groups are
    /// interchangeable only if their ranges have the same ends.
    pub fn ranges(ranges: impl IntoIterator<Item = impl Borrow<RangeInclusive<u64>>>) -> Self {
        let spans = ranges.into_iter().take(Grid::MAX_CELLS + 1).map(|range| Span::of(range.borrow()));
        Self::exactly(Demand::Ranges(spans.collect()))
    }

    /// Each group has any amount. It still has at least one cell.
    pub fn any() -> Self {
        Self::exactly(Demand::Any)
    }

    /// Allows the target rounded down or up: as even as whole numbers can be.
    pub fn rounded(mut self) -> Self {
        self.tolerance.is_rounded = true;
        self
    }

    /// Allows anything at most `distance` from the target, which is not rounded first: 4.5 ± 1 is 4
    /// or 5.
    pub fn within(mut self, distance: u64) -> Self {
        self.tolerance.distance = Some(distance);
        self
    }

    /// Allows anything at most `percent` % from the target. It must be finite and not negative.
    ///
    /// It counts as the decimal that it prints as, not as the nearest binary fraction, so
    /// 1000 ± 0.3% reaches 1003.
    pub fn within_percent(mut self, percent: f64) -> Self {
        // Adding zero turns -0 into 0, which prints without a sign.
        self.tolerance.percent_bits = Some((percent + 0.0).to_bits());
        self
    }

    fn exactly(target: Demand) -> Self {
        Self { target, tolerance: Tolerance::EXACT }
    }
}

impl Default for Balance {
    fn default() -> Self {
        Self::equal()
    }
}

impl fmt::Debug for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Balance({self})")
    }
}

/// Collects a rule's list. No map has more groups than `MAX_CELLS`, so an endless list is read only until it is too long.
fn list(entries: impl IntoIterator<Item = impl Borrow<u64>>) -> Arc<[u64]> {
    entries.into_iter().take(Grid::MAX_CELLS + 1).map(|entry| *entry.borrow()).collect()
}

/// What one rule asks of one group.
#[derive(Debug, Clone, Copy)]
pub struct Quota {
    pub window: Window,
    /// The floor and the ceiling of the group's target. A rule without targets aims at an equal share.
    pub target: Window,
    /// The group's share or amount in the rule's list, or a number that identifies its range, or 0 without a list. Groups whose
    /// entries differ are not interchangeable, even if their windows are the same.
    pub entry: u64,
}

impl Balance {
    /// What the rule asks of each of `k` groups that share `total`: a single quota for all, unless
    /// the rule has a list. `k` is at least 1.
    pub(crate) fn quotas(
        &self,
        measure: Measure,
        total: u64,
        k: usize,
        meter: &Meter,
    ) -> Result<SmallVec<[Quota; 1]>, Error> {
        self.check(measure, k)?;
        let even = Tolerance::ROUNDED.around(total.into(), k as u128);
        let for_all = |window| smallvec![Quota { window, target: even, entry: 0 }];
        Ok(match &self.target {
            Demand::Equal => for_all(self.tolerance.around(total.into(), k as u128)),
            Demand::Shares(shares) => {
                let whole = shares.iter().copied().map(u128::from).sum();
                self.tolerance.listed(
                    shares,
                    |share| (u128::from(total) * u128::from(share), whole),
                    meter,
                )?
            }
            Demand::Each(amounts) => self.tolerance.listed(amounts, |amount| (amount.into(), 1), meter)?,
            Demand::Between(span) => for_all(span.window()),
            Demand::Ranges(spans) => {
                let mut entries = FxHashMap::default();
                let mut quotas = SmallVec::with_capacity(k);
                for (window, index) in spans.iter().map(|span| span.window()).zip(0..) {
                    quotas.push(Quota {
                        window,
                        target: even,
                        entry: *entries.entry(window).or_insert(index),
                    });
                    meter.spend(cost::HASH)?;
                }
                quotas
            }
            Demand::Any => for_all(Window::new(0, u64::MAX)),
        })
    }

    /// Whether the rule has a target, and no tolerance beyond rounding.
    pub(crate) fn is_exact(&self) -> bool {
        matches!(self.target, Demand::Equal | Demand::Shares(_) | Demand::Each(_))
            && matches!(self.tolerance, Tolerance::EXACT | Tolerance::ROUNDED)
    }

    /// What is wrong with the rule, if no number of groups suits it.
    #[cfg(feature = "serde")]
    pub(crate) fn nonsense(&self) -> Option<&'static str> {
        let k = self.list_len().unwrap_or(1).max(1);
        // The messages of `Error` say whether the rule is for sizes or sums, which is not known here, so shorter ones are used.
        self.check(Measure::Size, k).err().map(|error| match error {
            Error::ListLength { .. } => "its list is empty, or longer than any grid",
            Error::ZeroShares { .. } => "all of its shares are 0",
            Error::EmptyRange { .. } => "its range is empty",
            Error::ToleranceWithoutTarget { .. } => "it has a tolerance but no target",
            _ => "its percentage is negative or not finite",
        })
    }

    fn list_len(&self) -> Option<usize> {
        match &self.target {
            Demand::Shares(list) | Demand::Each(list) => Some(list.len()),
            Demand::Ranges(spans) => Some(spans.len()),
            _ => None,
        }
    }

    fn check(&self, measure: Measure, k: usize) -> Result<(), Error> {
        if let Some(found) = self.list_len().filter(|&len| len != k || k > Grid::MAX_CELLS) {
            return Err(Error::ListLength { measure, expected: k, found });
        }
        let spans = match &self.target {
            Demand::Between(span) => std::slice::from_ref(span),
            Demand::Ranges(spans) => spans,
            _ => &[],
        };
        if let Some(Window { min, max }) =
            spans.iter().map(|span| span.window()).find(|window| window.is_empty())
        {
            return Err(Error::EmptyRange { measure, min, max });
        }
        match &self.target {
            Demand::Shares(shares) if shares.iter().all(|&share| share == 0) => {
                Err(Error::ZeroShares { measure })
            }
            Demand::Between(_) | Demand::Ranges(_) | Demand::Any if self.tolerance != Tolerance::EXACT => {
                Err(Error::ToleranceWithoutTarget { measure })
            }
            _ => match self.tolerance.percent() {
                Some(percent) if !(0.0..f64::INFINITY).contains(&percent) => {
                    Err(Error::BadPercentage { measure, found: percent.to_string() })
                }
                _ => Ok(()),
            },
        }
    }
}

impl Tolerance {
    /// The window and target for each entry of a list of shares or amounts. `target_of` gives an entry's target as a numerator
    /// and a denominator. Each distinct entry is worked out only once, because a percentage takes big integers.
    fn listed(
        self,
        entries: &[u64],
        target_of: impl Fn(u64) -> (u128, u128),
        meter: &Meter,
    ) -> Result<SmallVec<[Quota; 1]>, Stop> {
        let mut known = FxHashMap::default();
        let mut quotas = SmallVec::with_capacity(entries.len());
        for &entry in entries {
            quotas.push(*known.entry(entry).or_insert_with(|| {
                meter.charge(3 * cost::ALLOCATION);
                let (part, whole) = target_of(entry);
                Quota { window: self.around(part, whole), target: Self::ROUNDED.around(part, whole), entry }
            }));
            meter.spend(cost::VISIT)?;
        }
        Ok(quotas)
    }

    /// The whole numbers near enough to the target `part / whole`, which is at most `u64::MAX`.
    fn around(self, part: u128, whole: u128) -> Window {
        let down = (part / whole) as u64;
        let up = part.div_ceil(whole) as u64;
        // Every tolerance is centred on the target, so the hull of their windows is also their union.
        let mut window = if self.is_rounded { Window::new(down, up) } else { Window::new(up, down) };
        if let Some(distance) = self.distance {
            window = window.hull(Window::new(up.saturating_sub(distance), down.saturating_add(distance)));
        }
        if let Some(percent) = self.percent() {
            // The target is the fraction `part / whole`, and `reach` is the allowed distance times `whole`. At that scale every
            // distance of an amount from the target is a whole number, so rounding `reach` down loses nothing.
            let reach = percent_of(part, percent);
            let least = part.saturating_sub(u128::try_from(&reach).unwrap_or(u128::MAX)).div_ceil(whole);
            let most = u64::try_from((reach + part) / whole).unwrap_or(u64::MAX);
            window = window.hull(Window::new(least as u64, most));
        }
        window
    }
}

/// A percentage of an amount, rounded down. The percentage counts as the decimal that it prints as, which is digits and
/// perhaps a point, since it is finite and not negative.
fn percent_of(amount: u128, percent: f64) -> BigUint {
    let text = percent.to_string();
    let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let digits = text.bytes().filter(u8::is_ascii_digit);
    let scaled = digits.fold(BigUint::ZERO, |number, digit| number * 10_u8 + (digit - b'0'));
    scaled * amount / BigUint::from(10_u8).pow(decimals as u32 + 2)
}

impl fmt::Display for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Demand::Equal => f.write_str("equal"),
            Demand::Shares(shares) => write_list(f, shares, ":"),
            Demand::Each(amounts) => write_list(f, amounts, ","),
            Demand::Between(span) => span.fmt(f),
            Demand::Ranges(spans) => write_list(f, spans, ","),
            Demand::Any => f.write_str("any"),
        }?;
        if let Some(distance) = self.tolerance.distance {
            write!(f, "+-{distance}")?;
        }
        if let Some(percent) = self.tolerance.percent() {
            write!(f, "+-{percent}%")?;
        }
        if self.tolerance.is_rounded { f.write_str("~") } else { Ok(()) }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.min.map_or(Ok(()), |min| write!(f, "{min}"))?;
        f.write_str("..")?;
        self.max.map_or(Ok(()), |max| write!(f, "={max}"))
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, entries: &[impl fmt::Display], mark: &str) -> fmt::Result {
    for (index, entry) in entries.iter().enumerate() {
        write!(f, "{}{entry}", if index == 0 { "" } else { mark })?;
    }
    // A list of one entry ends with its separator, since only that tells the share `10:` from the amount `10,`.
    if entries.len() < 2 { f.write_str(mark) } else { Ok(()) }
}

impl FromStr for Balance {
    type Err = Error;

    /// Reads what `Display` prints. Spaces may stand around the parts, and `±` for `+-`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let parser = RuleParser { text };
        let (target, mut rest) = split_before_tolerance(text);
        let mut rule = parser.target(target)?;
        while !rest.is_empty() {
            let sign = TOLERANCE_SIGNS.into_iter().find(|sign| rest.starts_with(sign)).unwrap_or_default();
            let (amount, later) = split_before_tolerance(&rest[sign.len()..]);
            let before = rule.tolerance;
            let is_repeat;
            if sign == "~" {
                if !amount.trim().is_empty() {
                    return Err(
                        parser.expected("nothing, or a further tolerance such as `+-2`", amount.trim())
                    );
                }
                is_repeat = before.is_rounded;
                rule = rule.rounded();
            } else if let Some(percent) = amount.trim_end().strip_suffix('%') {
                is_repeat = before.percent_bits.is_some();
                rule = rule.within_percent(parser.percent(percent)?);
            } else {
                is_repeat = before.distance.is_some();
                rule = rule.within(parser.number(amount)?);
            }
            if is_repeat {
                return Err(parser.expected("each kind of tolerance once", rest.trim_end()));
            }
            rest = later;
        }
        Ok(rule)
    }
}

const TOLERANCE_SIGNS: [&str; 3] = ["~", "+-", "±"];

/// Splits a text before the sign of its first tolerance. The second part is empty if there is none.
fn split_before_tolerance(text: &str) -> (&str, &str) {
    let first = TOLERANCE_SIGNS.into_iter().filter_map(|sign| text.find(sign)).min();
    text.split_at(first.unwrap_or(text.len()))
}

/// Parses the text of a `Balance`. Its methods take substrings of `text`, so that an error can give their position in it.
struct RuleParser<'a> {
    text: &'a str,
}

impl RuleParser<'_> {
    fn target(&self, part: &str) -> Result<Balance, Error> {
        let part = part.trim();
        match part {
            "equal" => Ok(Balance::equal()),
            "any" => Ok(Balance::any()),
            _ if part.contains("..") && part.contains(',') => {
                let spans = part.split_terminator(',').map(|entry| self.span(entry));
                Ok(Balance::exactly(Demand::Ranges(spans.collect::<Result<_, _>>()?)))
            }
            _ if part.contains("..") => Ok(Balance::exactly(Demand::Between(self.span(part)?))),
            _ if part.contains(':') => self.shares(part).map(Balance::shares),
            _ if part.contains(',') => {
                part.split_terminator(',').map(|entry| self.number(entry)).collect::<Result<Vec<_>, _>>().map(Balance::each)
            }
            _ => Err(self.expected(
                "`equal`, `any`, shares such as `7:2:1`, amounts such as `10,6,4` or a range such as `4..=6`, \
                 with any tolerance after it, as in `equal+-2%`",
                part,
            )),
        }
    }

    fn span(&self, part: &str) -> Result<Span, Error> {
        let ends = part.split_once("..=").map(|(min, max)| (min, Some(max)));
        let Some((min, max)) = ends.or_else(|| Some((part.trim_end().strip_suffix("..")?, None))) else {
            return Err(self.expected("a range such as `4..=6`, `4..` or `..=6`", part.trim()));
        };
        let min = Some(min).filter(|min| !min.trim().is_empty()).map(|min| self.number(min));
        Ok(Span { min: min.transpose()?, max: max.map(|max| self.number(max)).transpose()? })
    }

    /// Reads a list of shares. Only their ratios count, so shares with decimals are scaled until all are whole.
    fn shares(&self, part: &str) -> Result<Vec<u64>, Error> {
        let entries = part.split_terminator(':').map(str::trim);
        let places = entries
            .clone()
            .filter_map(|entry| entry.split_once('.'))
            .map(|(_, decimals)| decimals.len())
            .max();
        let Some(places) = places else { return entries.map(|entry| self.number(entry)).collect() };
        let scaled = |entry: &str| {
            let (whole, decimals) = entry.split_once('.').unwrap_or((entry, ""));
            if whole.is_empty() && decimals.is_empty() {
                return None;
            }
            let mut number = 0_u64;
            for digit in whole.chars().chain(decimals.chars()) {
                number = number.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())?;
            }
            number.checked_mul(10_u64.checked_pow(u32::try_from(places - decimals.len()).ok()?)?)
        };
        let wanted = "a share of up to 19 digits, such as `7` or `0.7`";
        entries.map(|entry| scaled(entry).ok_or_else(|| self.expected(wanted, entry))).collect()
    }

    fn number(&self, part: &str) -> Result<u64, Error> {
        let part = part.trim();
        if part.is_empty() || !part.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.expected("a whole number", part));
        }
        part.parse().map_err(|_| self.expected(&format!("a number up to {}", u64::MAX), part))
    }

    fn percent(&self, part: &str) -> Result<f64, Error> {
        let part = part.trim();
        let percent = part.parse().ok().filter(|percent: &f64| percent.is_finite() && *percent >= 0.0);
        percent.ok_or_else(|| self.expected("a percentage of 0 or more, such as `0.5`", part))
    }

    fn expected(&self, wanted: &str, part: &str) -> Error {
        let found = if part.is_empty() { "nothing".to_owned() } else { quoted(part) };
        error_at(self.text, part, format!("expected {wanted}, but found {found}"))
    }
}
