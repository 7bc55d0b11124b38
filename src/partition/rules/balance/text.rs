//! A rule as text, such as `7:2:1+-0.5%`.

use std::fmt;
use std::str::FromStr;

use super::{Span, Target};
use crate::Error;
use crate::partition::rules::Balance;
use crate::text::{error_at, quoted};

impl fmt::Display for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::Equal => f.write_str("equal"),
            Target::Shares(shares) => write_list(f, shares, ":"),
            Target::Each(amounts) => write_list(f, amounts, ","),
            Target::Between(span) => span.fmt(f),
            Target::Ranges(spans) => write_list(f, spans, ","),
            Target::Any => f.write_str("any"),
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
    // The mark is all that tells one share from one amount.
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

/// The second part is empty if there is no tolerance.
fn split_before_tolerance(text: &str) -> (&str, &str) {
    let first = TOLERANCE_SIGNS.into_iter().filter_map(|sign| text.find(sign)).min();
    text.split_at(first.unwrap_or(text.len()))
}

/// Reads parts of `text`, and points at them in its errors.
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
                Ok(Balance::exactly(Target::Ranges(spans.collect::<Result<_, _>>()?)))
            }
            _ if part.contains("..") => Ok(Balance::exactly(Target::Between(self.span(part)?))),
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

    /// Only their ratios count, so decimals are scaled until all are whole.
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
            let mut digits = whole.chars().chain(decimals.chars()).map(|digit| digit.to_digit(10));
            let number =
                digits.try_fold(0_u64, |number, digit| number.checked_mul(10)?.checked_add(digit?.into()));
            let scale =
                u32::try_from(places - decimals.len()).ok().and_then(|places| 10_u64.checked_pow(places));
            let share = number.zip(scale).and_then(|(number, scale)| number.checked_mul(scale));
            let share = share.filter(|_| !whole.is_empty() || !decimals.is_empty());
            share.ok_or_else(|| self.expected("a share of up to 19 digits, such as `7` or `0.7`", entry))
        };
        entries.map(scaled).collect()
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
