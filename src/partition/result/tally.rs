//! An argument that counts the cells of certain values, and its wording.

use crate::partition::rules::Window;
use crate::text::counted;

/// The cells of some values get a score. The groups together need a higher score than the map has, or can't hold all of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ValueTally {
    /// Pairs of a score and the value that has it. All other values score 0.
    pub scores: Vec<(i64, u64)>,
    /// The least that all groups score together, if that is above `total`. Otherwise it is the most.
    pub held: i64,
    /// The score of the whole map.
    pub total: i64,
    /// The windows for size and sum, if all groups have the same. The size is left out if it plays no part.
    pub windows: Option<(Option<Window>, Window)>,
    pub uses_sizes: bool,
}

impl ValueTally {
    /// The argument for `k` groups, with the words for a `cell` and for the `map`.
    pub fn sentence(&self, k: usize, cell: &str, map: &str) -> String {
        let Self { held, total, .. } = *self;
        let is_count = self.scores.iter().all(|&(score, _)| score == 1);
        let preface = if is_count { String::new() } else { format!("if {}, then ", self.key(cell)) };
        let amount = |number: i64| match number {
            _ if is_count => format!("{} of value {}", counted(number as u64, cell), self.values_with(1)),
            1 => "1 point".to_owned(),
            _ => format!("{number} points"),
        };
        let (verb, limit) = if held > total { ("need", "at least") } else { ("hold", "at most") };
        let argument = match self.windows {
            None => format!("groups that meet the rules {verb} {limit} {} together", amount(held)),
            Some((size, sum)) if held == 0 && is_count => {
                let group = group_with(size, sum, cell);
                format!("no {group} can hold a {cell} of value {}", self.values_with(1))
            }
            Some((size, sum)) => {
                let group = group_with(size, sum, cell);
                let each = amount(held / k as i64);
                format!("every {group} {verb}s {limit} {each}, so {k} groups {verb} {limit} {held}")
            }
        };
        format!("{preface}{argument}, but the {map} has {total}")
    }

    /// Which values have which score, as in "a cell of value 1 or 4 counts 1 point, and one of value 2 counts 2".
    fn key(&self, cell: &str) -> String {
        let mut scores: Vec<i64> = self.scores.iter().map(|&(score, _)| score).collect();
        scores.sort_unstable();
        scores.dedup();
        let clause = |(index, &score): (usize, &i64)| match (index, self.values_with(score)) {
            (0, values) if score == 1 => format!("a {cell} of value {values} counts 1 point"),
            (0, values) => format!("a {cell} of value {values} counts {score} points"),
            (_, values) => format!("one of {values} counts {score}"),
        };
        listed(scores.iter().enumerate().map(clause).collect(), "and")
    }

    /// The values that have a score, as in "1, 4 or 7".
    fn values_with(&self, score: i64) -> String {
        let scored = self.scores.iter().filter(|&&(own, _)| own == score);
        listed(scored.map(|(_, value)| value.to_string()).collect(), "or")
    }
}

/// Words such as "group of 16 cells with a sum of 73".
pub fn group_with(size: Option<Window>, sum: Window, cell: &str) -> String {
    match size {
        None => format!("group with a sum of {sum}"),
        Some(size) if size.is_exact() => format!("group of {} with a sum of {sum}", counted(size.min, cell)),
        Some(size) => format!("group of {size} {cell}s with a sum of {sum}"),
    }
}

/// Joins items by commas, and the last two by a word.
fn listed(mut items: Vec<String>, word: &str) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {word} {last}", items.join(", ")) }
}
