//! The table of sizes and sums under the map.

use std::fmt;

use super::fills::Fills;
use super::frame::{CHAR_WIDTH, INK, MAX_LISTED, Px};
use super::names::Names;
use super::text::{Escaped, text_width};
use crate::Graph;
use crate::partition::graph::Site;
use crate::partition::result::{Group, Letters, Partition};
use crate::text::{counted, digit_count, unscaled};

const FONT: f64 = 13.0;
const LINE: f64 = 24.0;
/// From the left of a swatch to its text.
const INDENT: f64 = 32.0;
const COLUMN_GAP: f64 = 8.0;
/// A long legend may be this wide under a narrower map, rather than grow tall.
const LONG_WIDTH: f64 = 720.0;
/// More entries than this make a legend long.
const SHORT_LEN: usize = 8;

pub(super) struct Legend<'a> {
    fills: &'a Fills,
    /// For the first groups, in order.
    entries: Vec<String>,
    notes: Vec<String>,
    /// From the left of a swatch to its entry, past the group's number.
    indent: f64,
    columns: usize,
    column_width: f64,
}

impl<'a> Legend<'a> {
    /// `rules` are notes on what the picture shows besides groups.
    pub fn new(
        partition: &Partition,
        graph: Option<&Graph>,
        map_width: f64,
        fills: &'a Fills,
        names: &Names,
        rules: &[Option<&str>],
    ) -> Self {
        let mut entries = Vec::new();
        let mut notes = Vec::new();
        for group in partition.groups().take(MAX_LISTED) {
            entries.push(entry(group, partition.grid().decimals(), graph, names));
        }
        if let Some(note) = unlisted(partition) {
            notes.push(note);
        }
        if entries.is_empty() {
            notes.push("Every cell is a hole.".to_owned());
        }
        for &rule in rules.iter().flatten() {
            notes.push(rule.to_owned());
        }
        let indent = INDENT
            + ((digit_count(entries.len() as u32) + "group :".len()) as f64 * CHAR_WIDTH * FONT).ceil();
        let column_width = (indent + widest(&entries) + COLUMN_GAP).ceil();
        let room = if entries.len() > SHORT_LEN { map_width.max(LONG_WIDTH) } else { map_width };
        let fitting = (((room + COLUMN_GAP) / column_width) as usize).max(1);
        // As few columns as need no more rows, so that the last row is nearly full.
        let columns = entries.len().div_ceil(entries.len().div_ceil(fitting).max(1)).max(1);
        Self { fills, entries, notes, indent, columns, column_width }
    }

    pub fn width(&self) -> f64 {
        (self.columns as f64 * self.column_width - COLUMN_GAP).max(widest(&self.notes))
    }

    pub fn height(&self) -> f64 {
        (self.rows() + self.notes.len()) as f64 * LINE
    }

    fn rows(&self) -> usize {
        self.entries.len().div_ceil(self.columns)
    }
}

impl fmt::Display for Legend<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, r#"<g font-size="{FONT}">"#)?;
        for (group, entry) in self.entries.iter().enumerate() {
            let x = Px((group % self.columns) as f64 * self.column_width);
            let y = Px((group / self.columns) as f64 * LINE);
            let fill = self.fills.of(group);
            let name = Letters(group);
            write!(f, r#"<g transform="translate({x} {y})">"#)?;
            write!(f, r#"<rect width="26" height="19" rx="3" fill="{fill}" stroke="{INK}"/>"#)?;
            write!(f, r#"<text x="13" y="14" font-weight="bold" text-anchor="middle">{name}</text>"#)?;
            write!(f, r#"<text y="14" x="{INDENT}">group {group}:</text>"#)?;
            writeln!(f, r#"<text x="{}" y="14">{}</text></g>"#, self.indent, Escaped(entry))?;
        }
        for (line, note) in (self.rows()..).zip(&self.notes) {
            writeln!(f, r#"<text y="{}">{note}</text>"#, Px(line as f64 * LINE + 14.0))?;
        }
        writeln!(f, "</g>")
    }
}

fn entry(group: Group<'_>, decimals: u32, graph: Option<&Graph>, names: &Names) -> String {
    let noun = if graph.is_some() { "node" } else { "cell" };
    let amounts = format!("{}, sum {}", counted(group.len() as u64, noun), unscaled(group.sum(), decimals));
    // A group whose name found no room on the map is found by its first cell or node.
    match group.cells().next().filter(|_| !names.has(group.number())) {
        Some(first) => format!("{amounts}, at {}", Site::new(first, graph)),
        None => amounts,
    }
}

/// A line on the groups that are not listed, if there are any.
fn unlisted(partition: &Partition) -> Option<String> {
    let count = partition.groups().len().checked_sub(MAX_LISTED).filter(|&count| count > 0)?;
    // One sweep, since the cells of a group may lie far apart in memory.
    let mut amounts = vec![[0_u64; 2]; count];
    for (index, label) in partition.labels().enumerate() {
        if let Some(group) = label.and_then(|group| group.checked_sub(MAX_LISTED)) {
            let [size, sum] = &mut amounts[group];
            *size += 1;
            *sum += u64::from(partition.grid().at(index)?);
        }
    }
    let range = |which: usize, decimals: u32| {
        let mut min = u64::MAX;
        let mut max = 0;
        for both in &amounts {
            min = min.min(both[which]);
            max = max.max(both[which]);
        }
        let least = unscaled(min, decimals);
        if min == max { least } else { format!("{least} to {}", unscaled(max, decimals)) }
    };
    let sizes = range(0, 0);
    let sums = range(1, partition.grid().decimals());
    Some(format!("Not listed: {}, of size {sizes} and sum {sums}.", counted(count as u64, "more group")))
}

fn widest(lines: &[String]) -> f64 {
    // Spaces and commas make a line narrower than as many digits.
    lines.iter().map(|line| text_width(line)).fold(0.0, f64::max) * 0.92 * FONT
}
