//! The one place where a rule becomes ranges of whole numbers. The arithmetic is exact.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Target, Tolerance};
use crate::partition::rules::{Balance, Measure, Window};
use crate::runtime::{Meter, Stop};
use crate::{Error, Grid};

/// What one rule asks of one group.
#[derive(Debug, Clone, Copy)]
pub struct Quota {
    pub window: Window,
    /// The floor and the ceiling of its target. A rule without one aims at an equal share.
    pub target: Window,
    /// The group's entry in the rule's list. Groups whose entries differ are told apart, even if
    /// their windows are the same.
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
            Target::Equal => for_all(self.tolerance.around(total.into(), k as u128)),
            Target::Shares(shares) => {
                let whole = shares.iter().copied().map(u128::from).sum();
                self.tolerance.listed(
                    shares,
                    |share| (u128::from(total) * u128::from(share), whole),
                    meter,
                )?
            }
            Target::Each(amounts) => self.tolerance.listed(amounts, |amount| (amount.into(), 1), meter)?,
            Target::Between(span) => for_all(span.window()),
            Target::Ranges(spans) => {
                let mut entries = FxHashMap::default();
                let mut quotas = SmallVec::with_capacity(k);
                for (window, index) in spans.iter().map(|span| span.window()).zip(0..) {
                    quotas.push(Quota {
                        window,
                        target: even,
                        entry: *entries.entry(window).or_insert(index),
                    });
                    meter.spend(30)?;
                }
                quotas
            }
            Target::Any => for_all(Window::new(0, u64::MAX)),
        })
    }

    /// Whether it has a target, and no tolerance beyond rounding.
    pub(crate) fn is_exact(&self) -> bool {
        matches!(self.target, Target::Equal | Target::Shares(_) | Target::Each(_))
            && matches!(self.tolerance, Tolerance::EXACT | Tolerance::ROUNDED)
    }

    /// What is wrong with the rule, if no number of groups suits it.
    #[cfg(feature = "serde")]
    pub(crate) fn nonsense(&self) -> Option<&'static str> {
        let k = self.list_len().unwrap_or(1).max(1);
        // The errors' own sentences name a measure, which a rule alone does not have.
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
            Target::Shares(list) | Target::Each(list) => Some(list.len()),
            Target::Ranges(spans) => Some(spans.len()),
            _ => None,
        }
    }

    fn check(&self, measure: Measure, k: usize) -> Result<(), Error> {
        if let Some(found) = self.list_len().filter(|&len| len != k || k > Grid::MAX_CELLS) {
            return Err(Error::ListLength { measure, expected: k, found });
        }
        let spans = match &self.target {
            Target::Between(span) => std::slice::from_ref(span),
            Target::Ranges(spans) => spans,
            _ => &[],
        };
        if let Some(Window { min, max }) =
            spans.iter().map(|span| span.window()).find(|window| window.is_empty())
        {
            return Err(Error::EmptyRange { measure, min, max });
        }
        match &self.target {
            Target::Shares(shares) if shares.iter().all(|&share| share == 0) => {
                Err(Error::ZeroShares { measure })
            }
            Target::Between(_) | Target::Ranges(_) | Target::Any if self.tolerance != Tolerance::EXACT => {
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
    /// Long lists repeat their entries, and a percentage is slow enough to be worth remembering.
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
                meter.charge(300);
                let (part, whole) = target_of(entry);
                Quota { window: self.around(part, whole), target: Self::ROUNDED.around(part, whole), entry }
            }));
            meter.spend(10)?;
        }
        Ok(quotas)
    }

    /// The whole numbers near enough to the target `part / whole`, which is at most `u64::MAX`.
    fn around(self, part: u128, whole: u128) -> Window {
        let down = (part / whole) as u64;
        let up = part.div_ceil(whole) as u64;
        // Each tolerance reaches from the target both ways, so their hull holds nothing that none of them allows.
        let mut window = if self.is_rounded { Window::new(down, up) } else { Window::new(up, down) };
        if let Some(distance) = self.distance {
            window = window.hull(Window::new(up.saturating_sub(distance), down.saturating_add(distance)));
        }
        if let Some(percent) = self.percent() {
            // Times `whole`, every distance from the target is a whole number, so rounding the
            // allowed distance down loses nothing.
            let reach = percent_of(part, percent);
            let least = part.saturating_sub(u128::try_from(&reach).unwrap_or(u128::MAX)).div_ceil(whole);
            let most = u64::try_from((reach + part) / whole).unwrap_or(u64::MAX);
            window = window.hull(Window::new(least as u64, most));
        }
        window
    }
}

/// Rounds down. The percentage is finite and not negative, so it prints as digits and perhaps a point.
fn percent_of(amount: u128, percent: f64) -> BigUint {
    let text = percent.to_string();
    let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let digits = text.bytes().filter(u8::is_ascii_digit);
    let scaled = digits.fold(BigUint::ZERO, |number, digit| number * 10_u8 + (digit - b'0'));
    scaled * amount / BigUint::from(10_u8).pow(decimals as u32 + 2)
}
