//! The layers of a grid's picture.

use std::fmt::{self, Write};
use std::{mem, slice};

use super::contacts::Contacts;
use super::fills::Fills;
use super::frame::{Frame, INK, Px};
use super::legend::Legend;
use super::marks::Marks;
use super::names::Names;
use super::outline::Tracer;
use super::page::Page;
use super::scene::Scene;
use super::tiling::Tiling;
use crate::Wrap;
use crate::partition::result::{HOLE, Letters, Partition};
use crate::text::unscaled;

/// With more groups than this, those of one fill share paths. Viewers choke on a million elements.
const MAX_PATHS: usize = 1000;
/// Borders get thinner rather than cover more than this share of the cells.
const MAX_INK_SHARE: f64 = 0.2;
/// Lines between smaller cells, in pixels, would only grey the fills.
const MIN_RULED_CELL: f64 = 8.0;

pub(super) struct Picture<'a> {
    partition: &'a Partition,
    frame: Frame,
    fills: Fills,
    /// The `path` elements of the groups, in the frame's units.
    paths: String,
    /// Path data in the same units. Plain squares need neither: a rectangle and long lines are shorter.
    holes: String,
    inner_sides: String,
    /// In pixels.
    border: f64,
    names: Names,
    marks: Marks,
    wrap: Option<Wrap>,
}

impl<'a> Picture<'a> {
    pub fn new(partition: &'a Partition, scene: &Scene) -> Result<Self, fmt::Error> {
        let frame = Frame::new(partition.grid(), Tiling::of(scene.topology.adjacency));
        let fills = Fills::new(&Contacts::new(partition, &scene.topology));
        let mut tracer = Tracer::new(partition, frame);
        let paths = group_paths(partition, &fills, &mut tracer)?;
        let mut holes = String::new();
        let mut inner_sides = String::new();
        if frame.tiling != Tiling::Squares {
            tracer.trace(slice::from_mut(&mut holes), &|label| (label == HOLE).then_some(0))?;
            if frame.cell_side() >= MIN_RULED_CELL {
                tracer.write_inner_sides(&mut inner_sides)?;
            }
        }

        // Each group inks half of a border's width, along all of its outline.
        let area = partition.grid().cell_count() as f64 * frame.cell_area();
        let affordable = 2.0 * MAX_INK_SHARE * area / (tracer.length.max(1.0) * frame.unit);
        let border = (frame.cell_side() / 14.0).clamp(1.75, 3.0).min(affordable);
        let names = match frame.value_font {
            Some(_) => Names::in_corners(partition, frame, &tracer.piece_starts),
            None => Names::in_middles(partition, frame),
        };
        let marks = Marks::new(partition, scene, frame, &fills)?;
        let wrap = scene.topology.wrap;
        Ok(Self { partition, frame, fills, paths, holes, inner_sides, border, names, marks, wrap })
    }

    fn write_ground(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grid = self.partition.grid();
        if grid.cell_count() == grid.area() {
            return Ok(());
        }
        let is_plain = self.frame.tiling == Tiling::Squares;
        // A pattern is scaled with the shape that it fills.
        let scale = if is_plain { 1.0 } else { self.frame.unit as f32 };
        // Pictures in one page share their ids, so patterns that differ must not have the same.
        let id = format!("equipart-hole-{scale}");
        let side = 6.0 / scale;
        write!(f, r#"<pattern id="{id}" width="{side}" height="{side}" viewBox="0 0 6 6""#)?;
        f.write_str(
            r##" patternUnits="userSpaceOnUse"><path d="M-1 4l5-5M2 7l5-5" stroke="#c4c8d0"/></pattern>"##,
        )?;
        if is_plain {
            let width = Px(self.frame.width);
            let height = Px(self.frame.height);
            writeln!(f, r#"<rect width="{width}" height="{height}" fill="url(#{id})"/>"#)
        } else {
            writeln!(f, r#"<path transform="scale({scale})" fill="url(#{id})" d="{}"/>"#, self.holes)
        }
    }

    fn write_groups(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.frame.unit;
        let scale = unit as f32;
        let border = (self.border / unit) as f32;
        write!(f, r#"<g transform="scale({scale})" stroke="{INK}" stroke-width="{border}""#)?;
        writeln!(f, r#" stroke-linejoin="round">"#)?;
        writeln!(f, "{}</g>", self.paths)
    }

    fn write_rules(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frame = self.frame;
        let grid = self.partition.grid();
        if frame.cell_side() < MIN_RULED_CELL || grid.area() == 1 {
            return Ok(());
        }
        write!(f, r#"<path stroke="{INK}" stroke-opacity=".12""#)?;
        if frame.tiling != Tiling::Squares {
            let scale = frame.unit as f32;
            write!(f, r#" transform="scale({scale})" stroke-width="{}""#, scale.recip())?;
            return writeln!(f, r#" fill="none" d="{}"/>"#, self.inner_sides);
        }
        f.write_str(r#" d=""#)?;
        for row in 1..grid.rows() {
            write!(f, "M0 {}h{}", Px(row as f64 * frame.cell_height()), Px(frame.width))?;
        }
        for col in 1..grid.cols() {
            write!(f, "M{} 0v{}", Px(col as f64 * frame.cell_width()), Px(frame.height))?;
        }
        writeln!(f, r#""/>"#)
    }

    fn write_values(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(font) = self.frame.value_font else { return Ok(()) };
        let grid = self.partition.grid();
        writeln!(f, r#"<g class="values" font-size="{}" text-anchor="middle">"#, Px(font))?;
        for (cell, value) in
            grid.cells().filter_map(|cell| Some((cell, unscaled(grid.get(cell)?.into(), grid.decimals()))))
        {
            let (x, y) = self.frame.centre(cell);
            // A little below the middle, to leave the top corner to the group's name.
            writeln!(f, r#"<text x="{}" y="{}">{value}</text>"#, Px(x), Px(y + 0.5 * font))?;
        }
        writeln!(f, "</g>")
    }
}

impl fmt::Display for Picture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frame = self.frame;
        let grid = self.partition.grid();
        let joined = self.wrap.map(|wrap| match wrap {
            Wrap::Horizontal => "The left edge joins the right.",
            Wrap::Vertical => "The top edge joins the bottom.",
            Wrap::Both => "Opposite edges are joined.",
        });
        let stretched = (frame.stretch != (1, 1)).then_some("Cells are stretched across the strip.");
        let [inner_links, cut_links, walls, pins] = self.marks.notes();
        let rules = &[stretched, joined, inner_links, cut_links, walls, pins];
        let page = Page {
            subject: format!("A grid of {} by {}", grid.rows(), grid.cols()),
            group_count: self.partition.groups().len(),
            top_left: self.marks.top_left,
            bottom_right: self.marks.bottom_right,
            legend: Legend::new(self.partition, None, frame.width, &self.fills, &self.names, rules),
        };
        page.open(f)?;
        self.write_ground(f)?;
        self.write_groups(f)?;
        self.write_rules(f)?;
        write!(f, "{}", self.marks)?;
        self.write_values(f)?;
        write!(f, "{}", self.names)?;
        page.close(f)
    }
}

fn group_paths(partition: &Partition, fills: &Fills, tracer: &mut Tracer<'_>) -> Result<String, fmt::Error> {
    let groups_per_path = partition.groups().len().div_ceil(MAX_PATHS);
    // For each path its fill, and its group if it has only one.
    let mut heads = Vec::new();
    let mut path_of = vec![0; partition.groups().len()];
    for (fill, numbers) in fills.with_groups() {
        for batch in numbers.chunks(groups_per_path) {
            for &number in batch {
                path_of[number as usize] = heads.len() as u32;
            }
            heads.push((fill, (batch.len() == 1).then_some(batch[0])));
        }
    }
    let mut outlines = vec![String::new(); heads.len()];
    tracer.trace(&mut outlines, &|label| (label != HOLE).then(|| path_of[label as usize] as usize))?;
    let mut out = String::new();
    for (path, &(fill, only)) in heads.iter().enumerate() {
        let outline = mem::take(&mut outlines[path]);
        write!(out, r#"<path fill="{fill}" d="{outline}""#)?;
        match only {
            Some(number) => writeln!(out, "><title>{}</title></path>", Letters(number as usize))?,
            None => writeln!(out, "/>")?,
        }
    }
    Ok(out)
}
