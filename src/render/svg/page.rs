//! What the pictures of grids and of graphs share: lengths, texts, pins, the groups' letters, the legend, and the
//! document round them. Lengths are in pixels. The x axis points right, and the y axis down.

use std::fmt::{self, Write};
use std::ops::{Add, Mul, Sub};

use super::fills::{Colour, Fills, Paths};
use crate::partition::graph::{AnyMap, Map};
use crate::partition::result::{Group, Letters, Partition};
use crate::text::{counted, digit_count, unscaled};

/// Appends formatted text to a `String`, which can't fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*));
    }};
}
pub(super) use put;

/// The colour of borders and text.
pub(super) const INK: &str = "#1d2330";
/// The attributes of a pale copy under a text, which keeps the text readable over lines.
pub(super) const HALO: &str = r##"stroke="#fff" stroke-width="3" stroke-linejoin="round" opacity=".8""##;
/// A character's width for a font size of 1. The viewer picks the font, so this errs on the wide side.
pub(super) const CHAR_WIDTH: f64 = 0.64;
/// A map shrinks to keep its longer side within this length.
pub(super) const MAX_SIDE: f64 = 1080.0;
/// Values are left out if they would need a smaller font size than this.
pub(super) const MIN_FONT: f64 = 8.0;

/// A length that prints to a tenth of a pixel.
pub(super) struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 10.0).round() / 10.0).fmt(f)
    }
}

/// A point, or the way from one point to another. It prints as path data.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    pub x: f64,
    pub y: f64,
}

impl Spot {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    pub fn midpoint(self, other: Self) -> Self {
        (self + other) * 0.5
    }
}

impl Add for Spot {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Spot {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Spot {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", Px(self.x), Px(self.y))
    }
}

/// An upright rectangle.
#[derive(Clone, Copy)]
pub(super) struct Rect {
    pub top_left: Spot,
    pub bottom_right: Spot,
}

impl Rect {
    /// The smallest rectangle that holds the spots, of which there must be one or more.
    pub fn around(spots: impl IntoIterator<Item = Spot>) -> Self {
        let mut top_left = Spot::new(f64::MAX, f64::MAX);
        let mut bottom_right = Spot::new(f64::MIN, f64::MIN);
        for Spot { x, y } in spots {
            top_left = Spot::new(top_left.x.min(x), top_left.y.min(y));
            bottom_right = Spot::new(bottom_right.x.max(x), bottom_right.y.max(y));
        }
        Self { top_left, bottom_right }
    }

    pub fn size(self) -> Spot {
        self.bottom_right - self.top_left
    }
}

/// Text from the user. It prints as the content of an element, without the characters that XML forbids.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '\t' | '\n' | '\r' => f.write_char(' '),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => Ok(()),
            _ => f.write_char(character),
        })
    }
}

/// The width of a text at a font size of 1. The scripts of East Asia and most emoji are as wide as they are high.
pub(super) fn text_width(text: &str) -> f64 {
    let wide = text.chars().filter(|&character| character >= '\u{2e80}').count();
    (text.chars().count() - wide) as f64 * CHAR_WIDTH + wide as f64
}

/// Writes a `text` element whose baseline goes through `at`.
pub(super) fn put_text(out: &mut String, at: Spot, text: impl fmt::Display) {
    put!(out, "<text x=\"{}\" y=\"{}\">{text}</text>\n", Px(at.x), Px(at.y));
}

/// A picture in the making. Elements are drawn in the order in which they are written to `body`.
#[derive(Default)]
pub(super) struct Page {
    pub body: String,
    /// Sentences for the legend, on what the picture shows besides groups.
    pub notes: Vec<String>,
}

impl Page {
    pub fn note(&mut self, note: &str) {
        self.notes.push(note.to_owned());
    }

    /// Draws each pin as a teardrop that points down. A pin is given as the position of its tip, and its colour.
    pub fn draw_pins(&mut self, pins: impl IntoIterator<Item = (Spot, Colour)>, radius: f64) {
        let half = Px(0.87 * radius);
        let chord = Px(1.74 * radius);
        let rise = Px(1.5 * radius);
        let radius = Px(radius);
        let mut paths = Paths::new();
        for (tip, fill) in pins {
            put!(paths.entry(fill).or_default(), "M{tip}l-{half} -{rise}a{radius} {radius} 0 1 1 {chord} 0z");
        }
        for (fill, data) in &paths {
            put!(&mut self.body, r#"<path class="pins" fill="{fill}" stroke="{INK}" stroke-width="1.5""#);
            put!(&mut self.body, " d=\"{data}\"/>\n");
        }
        if !paths.is_empty() {
            self.note("A pin has the colour of its group.");
        }
    }

    /// The whole SVG document, with the legend under the map. `drawn` is a rectangle round everything in `body`.
    pub fn finish(mut self, subject: &str, drawn: Rect, legend: &Legend) -> String {
        const MARGIN: f64 = 16.0;
        let corner = Spot::new(drawn.top_left.x.floor(), drawn.top_left.y.floor());
        let size = drawn.bottom_right - corner;
        let notes: Vec<String> = legend.footer.iter().cloned().chain(self.notes).collect();
        let legend_width = legend.width().max(widest(&notes));
        let legend_top = size.y + 2.0 * MARGIN;
        let width = (size.x.max(legend_width) + 2.0 * MARGIN).ceil();
        let height = (legend_top + (legend.rows() + notes.len()) as f64 * LINE + MARGIN / 2.0).ceil();
        let groups = counted(legend.group_count as u64, "group");
        let left = ((width - size.x) / 2.0 - corner.x).floor();
        let top = MARGIN - corner.y;
        // A white ground of its own keeps the dark ink readable on a dark page.
        let head = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"sans-serif\" fill=\"{INK}\">\n\
             <title>{subject} in {groups}</title>\n\
             <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"#fff\"/>\n\
             <g transform=\"translate({left} {top})\">\n"
        );
        let out = &mut self.body;
        out.insert_str(0, &head);
        let left = ((width - legend_width) / 2.0).floor();
        put!(out, "</g>\n<g class=\"legend\" transform=\"translate({left} {})\">\n", legend_top.floor());
        legend.draw(out, &notes);
        out.push_str("</g>\n</svg>\n");
        self.body
    }
}

/// The font size of the legend, and of a name in the middle of a group.
const FONT: f64 = 13.0;
/// The most groups that the legend lists. More would dwarf the map.
const MAX_LISTED: usize = 60;
/// With more groups than this, only those in the legend are named on the map, since more names would bury it.
const MAX_NAMED: usize = 400;

/// A group's letters, and where their baseline is anchored on the map.
pub(super) struct Name {
    pub group: usize,
    pub at: Spot,
}

impl Name {
    /// Names each group at the spot that `spot_of` gives, unless the name would run into an earlier one.
    pub fn at_spots<M: Map>(
        partition: &Partition<M>,
        spot_of: impl Fn(Group<'_, M>) -> Option<Spot>,
    ) -> Vec<Self> {
        let named = if partition.groups().len() <= MAX_NAMED { MAX_NAMED } else { MAX_LISTED };
        let half_width = |group| (Letters(group).to_string().len() as f64 * CHAR_WIDTH + 0.3) * FONT / 2.0;
        let mut placed: Vec<Self> = Vec::new();
        for group in partition.groups().take(named) {
            let Some(middle) = spot_of(group) else { continue };
            let name = Self { group: group.number(), at: middle + Spot::new(0.0, 0.3 * FONT) };
            let is_clear = |other: &Self| {
                let gap = other.at - name.at;
                gap.y.abs() >= FONT || gap.x.abs() >= half_width(name.group) + half_width(other.group)
            };
            if placed.iter().all(is_clear) {
                placed.push(name);
            }
        }
        placed
    }

    /// The middle of a name that was placed by [`Self::at_spots`].
    pub fn middle(&self) -> Spot {
        self.at - Spot::new(0.0, 0.3 * FONT)
    }

    /// Draws names that were placed by [`Self::at_spots`]. They get a halo, because they may cross a border.
    pub fn draw_centred(out: &mut String, names: &[Self]) {
        for attributes in [HALO, r#"class="names""#] {
            Self::draw(out, names, attributes, FONT, "middle");
        }
    }

    pub fn draw(out: &mut String, names: &[Self], attributes: &str, font: f64, anchor: &str) {
        put!(
            out,
            "<g {attributes} font-size=\"{}\" font-weight=\"bold\" text-anchor=\"{anchor}\">\n",
            Px(font)
        );
        for name in names {
            put_text(out, name.at, Letters(name.group));
        }
        out.push_str("</g>\n");
    }
}

/// The height of a line of the legend.
const LINE: f64 = 24.0;
/// The distance from the left of a group's colour sample in the legend to the text beside it.
const INDENT: f64 = 32.0;
const COLUMN_GAP: f64 = 8.0;
/// A legend with more entries than `SHORT_LEGEND` may be `LONG_WIDTH` wide under a narrower map, rather than grow tall.
const SHORT_LEGEND: usize = 8;
const LONG_WIDTH: f64 = 720.0;

/// The table of sizes and sums under the map.
pub(super) struct Legend<'a> {
    fills: &'a Fills,
    group_count: usize,
    /// The size and sum of each listed group, in words.
    entries: Vec<String>,
    /// A sentence on the groups that are not listed, or on there being no groups.
    footer: Option<String>,
    /// The distance from the left of a group's colour sample to the text of its size and sum, which follows the group's number.
    indent: f64,
    columns: usize,
    column_width: f64,
}

impl<'a> Legend<'a> {
    pub fn new<M: Map>(partition: &Partition<M>, map_width: f64, fills: &'a Fills, names: &[Name]) -> Self {
        let map = &partition.neighbourhood().map;
        let entry = |group: Group<'_, M>| {
            let size =
                counted(group.len() as u64, if matches!(map, AnyMap::Graph(_)) { "node" } else { "cell" });
            let mut entry =
                format!("{size}, sum {}", unscaled(group.sum(), partition.values().source().decimals));
            // A group whose name found no room on the map is found by its first cell or node.
            if names.iter().all(|name| name.group != group.number())
                && let Some(&first) = group.members().first()
            {
                put!(&mut entry, ", at {}", map.site(first));
            }
            entry
        };
        let entries: Vec<String> = partition.groups().take(MAX_LISTED).map(entry).collect();
        let footer =
            if entries.is_empty() { Some("Every cell is a hole.".to_owned()) } else { unlisted(partition) };
        let number_len = digit_count(entries.len() as u32) + "group :".len();
        let indent = INDENT + (number_len as f64 * CHAR_WIDTH * FONT).ceil();
        let column_width = (indent + widest(&entries) + COLUMN_GAP).ceil();
        let room = if entries.len() > SHORT_LEGEND { map_width.max(LONG_WIDTH) } else { map_width };
        let fitting = (((room + COLUMN_GAP) / column_width) as usize).max(1);
        // The fewest columns that need no more rows than `fitting` columns do, so that the last row is nearly full.
        let columns = entries.len().div_ceil(entries.len().div_ceil(fitting).max(1)).max(1);
        Self { fills, group_count: partition.groups().len(), entries, footer, indent, columns, column_width }
    }

    fn width(&self) -> f64 {
        self.columns as f64 * self.column_width - COLUMN_GAP
    }

    fn rows(&self) -> usize {
        self.entries.len().div_ceil(self.columns)
    }

    fn draw(&self, out: &mut String, notes: &[String]) {
        put!(out, "<g font-size=\"{FONT}\">\n");
        for (group, entry) in self.entries.iter().enumerate() {
            let at = Spot::new(
                (group % self.columns) as f64 * self.column_width,
                (group / self.columns) as f64 * LINE,
            );
            let fill = self.fills.of(group);
            let name = Letters(group);
            put!(out, r#"<g transform="translate({at})">"#);
            put!(out, r#"<rect width="26" height="19" rx="3" fill="{fill}" stroke="{INK}"/>"#);
            put!(out, r#"<text x="13" y="14" font-weight="bold" text-anchor="middle">{name}</text>"#);
            put!(out, r#"<text y="14" x="{INDENT}">group {group}:</text>"#);
            put!(out, "<text x=\"{}\" y=\"14\">{}</text></g>\n", self.indent, Escaped(entry));
        }
        for (line, note) in (self.rows()..).zip(notes) {
            put!(out, "<text y=\"{}\">{note}</text>\n", Px(line as f64 * LINE + 14.0));
        }
        out.push_str("</g>\n");
    }
}

/// A sentence on the groups that the legend does not list, if there are any.
fn unlisted<M: Map>(partition: &Partition<M>) -> Option<String> {
    let groups = partition.groups().skip(MAX_LISTED);
    let range = |amounts: Vec<u64>, decimals: u32| {
        let least = unscaled(*amounts.iter().min()?, decimals);
        let most = unscaled(*amounts.iter().max()?, decimals);
        Some(if least == most { least } else { format!("{least} to {most}") })
    };
    let sizes = range(groups.clone().map(|group| group.len() as u64).collect(), 0)?;
    let sums =
        range(groups.clone().map(|group| group.sum()).collect(), partition.values().source().decimals)?;
    Some(format!(
        "Not listed: {}, of size {sizes} and sum {sums}.",
        counted(groups.len() as u64, "more group")
    ))
}

/// The width of the widest of these lines in the legend.
fn widest(lines: &[String]) -> f64 {
    // The factor 0.92 allows for spaces and commas, which are narrower than `text_width` assumes.
    lines.iter().map(|line| text_width(line)).fold(0.0, f64::max) * 0.92 * FONT
}
