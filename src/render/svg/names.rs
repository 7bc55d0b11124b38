//! Where the groups' letters stand on the map.

use std::fmt;

use super::frame::{CHAR_WIDTH, Frame, HALO, MAX_LISTED, Px, Spot};
use crate::Cell;
use crate::partition::result::{Group, Letters, Partition};

/// The font size of a name in the middle of a group.
const FONT: f64 = 13.0;
/// Past this many groups, only those in the legend are named, since more would bury the map.
const MAX_NAMED: usize = 400;
/// In square pixels. A name would hide a smaller group rather than point to it.
const MIN_AREA: f64 = 100.0;

pub(super) struct Names {
    placed: Vec<Name>,
    font: f64,
    in_corners: bool,
    /// Which part of a name is at its x.
    anchor: &'static str,
}

struct Name {
    group: usize,
    x: f64,
    y: f64,
}

impl Names {
    /// A small name in the top corner of each of these cells, clear of its value. In a square, that is the left one.
    pub fn in_corners(partition: &Partition, frame: Frame, cells: &[Cell]) -> Self {
        let half = frame.cell_side() / 2.0;
        let is_centred = frame.tiling.has_hexagons();
        let font = (half / 2.0).clamp(8.0, 12.0);
        let mut placed = Vec::new();
        let mut cells = cells.to_vec();
        cells.sort_by_key(|&cell| partition.group_of(cell));
        for cell in cells {
            let Some(group) = partition.group_of(cell) else { continue };
            let (x, y) = frame.centre(cell);
            let x = if is_centred { x } else { x - half + font / 3.0 };
            placed.push(Name { group, x, y: y - half + 1.1 * font });
        }
        Self { placed, font, in_corners: true, anchor: if is_centred { "middle" } else { "start" } }
    }

    /// One name where each group is thickest.
    pub fn in_middles(partition: &Partition, frame: Frame) -> Self {
        let squares = square_sides(partition);
        Self::at(partition, &|group| {
            let is_visible = group.len() as f64 * frame.cell_area() >= MIN_AREA;
            is_visible.then(|| middle(group, &squares, partition.grid().cols(), frame))
        })
    }

    /// One name at each group's spot, unless it would run into an earlier name.
    pub fn at(partition: &Partition, spot_of: &dyn Fn(Group<'_>) -> Option<Spot>) -> Self {
        let named = if partition.groups().len() <= MAX_NAMED { MAX_NAMED } else { MAX_LISTED };
        let half_width = |group| (Letters(group).to_string().len() as f64 * CHAR_WIDTH + 0.3) * FONT / 2.0;
        let mut placed: Vec<Name> = Vec::new();
        for group in partition.groups().take(named) {
            let Some((x, y)) = spot_of(group) else { continue };
            let group = group.number();
            let y = y + 0.3 * FONT;
            let is_clear = |other: &Name| {
                (other.y - y).abs() >= FONT
                    || (other.x - x).abs() >= half_width(group) + half_width(other.group)
            };
            if placed.iter().all(is_clear) {
                placed.push(Name { group, x, y });
            }
        }
        Self { placed, font: FONT, in_corners: false, anchor: "middle" }
    }

    pub fn has(&self, group: usize) -> bool {
        self.placed.iter().any(|name| name.group == group)
    }

    /// The middle of each name.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        self.placed.iter().map(|name| (name.x, name.y - 0.3 * self.font))
    }

    fn write_layer(&self, f: &mut fmt::Formatter<'_>, attributes: &str) -> fmt::Result {
        let anchor = self.anchor;
        writeln!(
            f,
            r#"<g {attributes} font-size="{}" font-weight="bold" text-anchor="{anchor}">"#,
            Px(self.font)
        )?;
        for &Name { group, x, y } in &self.placed {
            writeln!(f, r#"<text x="{}" y="{}">{}</text>"#, Px(x), Px(y), Letters(group))?;
        }
        writeln!(f, "</g>")
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.in_corners {
            // A halo, for names that are wider than their group and so cross its border.
            self.write_layer(f, HALO)?;
        }
        self.write_layer(f, r#"class="names""#)
    }
}

/// For each cell, the side of the largest square of one label that has it at the bottom right.
fn square_sides(partition: &Partition) -> Vec<u16> {
    let labels = partition.raw_labels();
    let cols = partition.grid().cols();
    let mut sides = vec![1; labels.len()];
    for index in (cols..labels.len()).filter(|index| index % cols > 0) {
        let side = |other: usize| if labels[other] == labels[index] { sides[other] } else { 0 };
        sides[index] = 1 + side(index - 1).min(side(index - cols)).min(side(index - cols - 1));
    }
    sides
}

/// The centre of a largest square in the group. A centroid could lie outside it.
fn middle(group: Group<'_>, sides: &[u16], cols: usize, frame: Frame) -> Spot {
    let side_at = |&index: &u32| sides[index as usize];
    let side = group.indices().iter().map(side_at).max().unwrap_or(1);
    let mut largest = group.indices().iter().filter(|index| side_at(index) == side);
    let index = largest.nth(largest.clone().count() / 2).copied().unwrap_or(0);
    let corner = Cell::at_index(index as usize, cols);
    let back = usize::from(side) - 1;
    let first = frame.centre(Cell::new(corner.row - back, corner.col - back));
    let last = frame.centre(corner);
    (f64::midpoint(first.0, last.0), f64::midpoint(first.1, last.1))
}
