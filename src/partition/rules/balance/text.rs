//! A rule as text, such as `7:2:1+-0.5%`.

use std::fmt;
use std::str::FromStr;

use super::{Target, Tolerance};
use crate::Error;
use crate::partition::rules::Balance;
use crate::text::{error_at, quoted};

impl fmt::Display for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::Equal => f.write_str("equal"),
            Target::Shares(shares) => write_list(f, shares, ":"),
            Target::Each(amounts) => write_list(f, amounts, ","),
            Target::Between(min, max) => write!(f, "{min}..={max}"),
            Target::Any => f.write_str("any"),
        }?;
        match self.tolerance {
            Tolerance::Exact => Ok(()),
            Tolerance::Rounded => f.write_str("~"),
            Tolerance::Within(distance) => write!(f, "+-{distance}"),
            Tolerance::Percent(bits) => write!(f, "+-{}%", f64::from_bits(bits)),
        }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, entries: &[u64], mark: &str) -> fmt::Result {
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
        if let Some(target) = text.trim_end().strip_suffix('~') {
            return Ok(parser.target(target)?.rounded());
        }
        let Some((target, tolerance)) = text.split_once("+-").or_else(|| text.split_once('±')) else {
            return parser.target(text);
        };
        let target = parser.target(target)?;
        Ok(match tolerance.trim_end().strip_suffix('%') {
            Some(percent) => target.within_percent(parser.percent(percent)?),
            None => target.within(parser.number(tolerance)?),
        })
    }
}

/// Reads parts of `text`, and points at them in its errors.
struct RuleParser<'a> {
    text: &'a str,
}

impl RuleParser<'_> {
    fn target(&self, part: &str) -> Result<Balance, Error> {
        let part = part.trim();
        if let Some((min, max)) = part.split_once("..=") {
            return Ok(Balance::between(self.number(min)?..=self.number(max)?));
        }
        match part {
            "equal" => Ok(Balance::equal()),
            "any" => Ok(Balance::any()),
            _ if part.contains(':') => self.list(part, ':').map(Balance::shares),
            _ if part.contains(',') => self.list(part, ',').map(Balance::each),
            _ => Err(self.expected(
                "`equal`, `any`, shares such as `7:2:1`, amounts such as `10,6,4` or a range such as `4..=6`, \
                 with any tolerance after it, as in `equal+-2%`",
                part,
            )),
        }
    }

    fn list(&self, part: &str, mark: char) -> Result<Vec<u64>, Error> {
        part.split_terminator(mark).map(|entry| self.number(entry)).collect()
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
