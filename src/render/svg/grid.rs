//! The picture of a partition of a grid, drawn in layers: hatched holes, the groups' outlines, faint lines between
//! cells, links and walls, pins, values, and the groups' letters. Lengths are in pixels.
//!
//! Each kind of mark is one path, or one for each fill, because there may be millions.

use std::{fmt, slice};

use super::fills::{Fills, Paths};
use super::outline::{Frame, Tiling, Tracer};
use super::page::{INK, Legend, Name, Page, Px, Rect, Spot, put, put_text};
use crate::partition::graph::{HOLE, Topology};
use crate::partition::result::{Group, Letters, Partition};
use crate::text::unscaled;
use crate::{Cell, Grid, Wrap};

/// With more groups than this, those of one fill share paths. Viewers choke on a million elements.
const MAX_PATHS: usize = 1000;
/// Borders get thinner rather than cover more than this share of the cells.
const MAX_INK_SHARE: f64 = 0.2;
/// Cells with a shorter side than this get no lines between them, which would only grey the fills.
const MIN_RULED_CELL: f64 = 8.0;
/// A group with fewer square pixels than this gets no name, which would hide the group rather than point to it.
const MIN_NAMED_AREA: f64 = 100.0;
/// The colour of walls. They also have a white edge, so that they differ from borders in more than hue.
const WALL: &str = "#c0152f";
/// How far from a cell's centre a link ends, in cells. That is clear of the value, and inside the border.
const LINK_INSET: f64 = 0.34;

/// Draws a partition. The links and walls of `topology`, and the pins, are sorted and lie on cells of the grid.
pub(super) fn draw(
    partition: &Partition,
    topology: &Topology<Cell>,
    fills: &Fills,
    pins: &[(Cell, usize)],
) -> String {
    let grid = partition.grid();
    let frame = Frame::new(grid, Tiling::of(topology.adjacency));
    let mut picture = GridPicture { partition, grid, topology, frame, fills, page: Page::default() };
    if frame.is_stretched() {
        picture.page.note("Cells are stretched across the strip.");
    }
    match topology.wrap {
        Some(Wrap::Horizontal) => picture.page.note("The left edge joins the right."),
        Some(Wrap::Vertical) => picture.page.note("The top edge joins the bottom."),
        Some(Wrap::Both) => picture.page.note("Opposite edges are joined."),
        None => {}
    }
    let mut tracer = Tracer::new(partition, frame);
    picture.draw_holes(&mut tracer);
    picture.draw_groups(&mut tracer);
    picture.draw_cell_lines(&tracer);
    let drawn = picture.draw_links_and_walls();

    // A pin stands at the top right of its cell, which the name and the value leave free.
    let side = frame.cell_side();
    let tip = |cell| frame.centre(cell) + Spot::new(0.26, -0.1) * side;
    let pins = pins.iter().map(|&(cell, group)| (tip(cell), fills.of_pin(group)));
    picture.page.draw_pins(pins, (0.095 * side).clamp(3.0, 6.0));

    let names = match frame.value_font {
        Some(font) => {
            picture.draw_values(font);
            picture.draw_names_in_corners(&tracer.piece_starts)
        }
        None => picture.draw_names_in_middles(),
    };
    let legend = Legend::new(partition, frame.size.x, fills, &names);
    picture.page.finish(&format!("A grid of {} by {}", grid.rows(), grid.cols()), drawn, &legend)
}

struct GridPicture<'a> {
    partition: &'a Partition,
    grid: &'a Grid,
    topology: &'a Topology<Cell>,
    frame: Frame,
    fills: &'a Fills,
    page: Page,
}

impl GridPicture<'_> {
    /// Hatches the holes. For square cells it hatches one rectangle behind all groups, which takes less SVG than
    /// the holes' outlines.
    fn draw_holes(&mut self, tracer: &mut Tracer<'_>) {
        if self.grid.cell_count() == self.grid.area() {
            return;
        }
        let out = &mut self.page.body;
        let has_hexagons = self.frame.tiling.has_hexagons();
        // The path of hexagonal holes is drawn with a `scale` transform, which enlarges its hatching too. So the pattern's size
        // is divided by that scale.
        let scale = if has_hexagons { self.frame.unit as f32 } else { 1.0 };
        let side = 6.0 / scale;
        // Pictures in one page share their ids, so patterns of different scales need different ids.
        let id = format!("equipart-hole-{scale}");
        put!(out, r#"<pattern id="{id}" width="{side}" height="{side}" viewBox="0 0 6 6""#);
        put!(
            out,
            r##" patternUnits="userSpaceOnUse"><path d="M-1 4l5-5M2 7l5-5" stroke="#c4c8d0"/></pattern>"##
        );
        if has_hexagons {
            let mut holes = String::new();
            tracer.trace(slice::from_mut(&mut holes), |label| (label == HOLE).then_some(0));
            put!(out, "<path transform=\"scale({scale})\" fill=\"url(#{id})\" d=\"{holes}\"/>\n");
        } else {
            let Spot { x, y } = self.frame.size;
            put!(out, "<rect width=\"{}\" height=\"{}\" fill=\"url(#{id})\"/>\n", Px(x), Px(y));
        }
    }

    fn draw_groups(&mut self, tracer: &mut Tracer<'_>) {
        let group_count = self.partition.groups().len();
        let by_fill = self.fills.groups_by_fill();
        // Each batch is one path, with groups of one fill.
        let batch_len = group_count.div_ceil(MAX_PATHS);
        let batches: Vec<&[u32]> =
            by_fill.iter().flat_map(|groups| groups.chunks(batch_len.max(1))).collect();
        let mut batch_of = vec![0; group_count];
        for (batch, groups) in batches.iter().enumerate() {
            for &group in *groups {
                batch_of[group as usize] = batch as u32;
            }
        }
        let mut outlines = vec![String::new(); batches.len()];
        tracer.trace(&mut outlines, |label| batch_of.get(label as usize).map(|&batch| batch as usize));

        // Limit the borders' width so that they cover at most `MAX_INK_SHARE` of the cells. Half of that width lies
        // inside each group's outline.
        let unit = self.frame.unit;
        let area = self.grid.cell_count() as f64 * self.frame.cell_area();
        let affordable = 2.0 * MAX_INK_SHARE * area / (tracer.length.max(1.0) * unit);
        let border = ((self.frame.cell_side() / 14.0).clamp(1.75, 3.0).min(affordable) / unit) as f32;
        let out = &mut self.page.body;
        put!(out, r#"<g transform="scale({})" stroke="{INK}" stroke-width="{border}""#, unit as f32);
        out.push_str(" stroke-linejoin=\"round\">\n");
        for (groups, outline) in batches.into_iter().zip(outlines) {
            put!(out, r#"<path fill="{}" d="{outline}""#, self.fills.of(groups[0] as usize));
            match *groups {
                [only] => put!(out, "><title>{}</title></path>\n", Letters(only as usize)),
                _ => out.push_str("/>\n"),
            }
        }
        out.push_str("</g>\n");
    }

    fn draw_cell_lines(&mut self, tracer: &Tracer<'_>) {
        let frame = self.frame;
        if frame.cell_side() < MIN_RULED_CELL || self.grid.area() == 1 {
            return;
        }
        let out = &mut self.page.body;
        put!(out, r#"<path stroke="{INK}" stroke-opacity=".12""#);
        if frame.tiling.has_hexagons() {
            let scale = frame.unit as f32;
            put!(out, r#" transform="scale({scale})" stroke-width="{}" fill="none" d=""#, scale.recip());
            tracer.write_inner_sides(out);
        } else {
            out.push_str(r#" d=""#);
            for row in 1..self.grid.rows() {
                put!(out, "M0 {}h{}", Px(row as f64 * frame.cell.y), Px(frame.size.x));
            }
            for col in 1..self.grid.cols() {
                put!(out, "M{} 0v{}", Px(col as f64 * frame.cell.x), Px(frame.size.y));
            }
        }
        out.push_str("\"/>\n");
    }

    /// Returns a rectangle round the map and its links, whose arcs may reach beyond the map.
    fn draw_links_and_walls(&mut self) -> Rect {
        let mut drawn = Rect::around([Spot::default(), self.frame.size]);
        let mut inner_links = Paths::new();
        let mut cut_links = String::new();
        let mut link_ends = String::new();
        let mut walls = String::new();
        for &(one, other) in &self.topology.links {
            let curve = Curve::new(self.frame, one, other);
            // Bound the link's curve by nine points on it. The curve strays beyond them by less than the page's margin.
            let points = (0..=8).map(|step| curve.at(f64::from(step) / 8.0));
            drawn = Rect::around(points.chain([drawn.top_left, drawn.bottom_right]));
            put!(&mut link_ends, "M{}h0M{}h0", curve.from, curve.to);
            let is_walled = self.topology.walls.binary_search(&(one, other)).is_ok();
            if is_walled {
                self.put_bar(&mut walls, curve.at(0.5), curve.to - curve.from);
            }
            let path = match self.partition.group_of(one) {
                Some(group) if !is_walled && self.partition.group_of(other) == Some(group) => {
                    inner_links.entry(self.fills.of(group)).or_default()
                }
                _ => &mut cut_links,
            };
            put!(path, "M{}Q{} {}", curve.from, curve.control, curve.to);
        }
        for &(one, other) in &self.topology.walls {
            self.put_wall(&mut walls, one, other);
            self.put_wall(&mut walls, other, one);
        }

        self.stroke("cut-links", INK, 0.6, &cut_links);
        for (fill, data) in &inner_links {
            self.stroke("edging", INK, 2.2, data);
            self.stroke("links", fill, 1.3, data);
        }
        self.stroke("link-ends", INK, 3.2, &link_ends);
        self.stroke("edging", "#fff", 3.8, &walls);
        self.stroke("walls", WALL, 2.4, &walls);
        if !inner_links.is_empty() {
            self.page.note("Solid links join a group.");
        }
        if !cut_links.is_empty() {
            self.page.note("Dashed links are cut.");
        }
        if !walls.is_empty() {
            self.page.note("Red bars are walls.");
        }
        drawn
    }

    /// Draws path data, if there is any, with a line that is `weight` times the usual width for these cells.
    fn stroke(&mut self, class: &str, colour: impl fmt::Display, weight: f64, data: &str) {
        if data.is_empty() {
            return;
        }
        let width = Px(weight * (self.frame.cell_side() / 24.0).clamp(0.8, 2.0));
        let style =
            if class == "cut-links" { r#"stroke-dasharray="4 2""# } else { r#"stroke-linecap="round""# };
        let out = &mut self.page.body;
        put!(out, r#"<path class="{class}" fill="none" stroke="{colour}" stroke-width="{width}""#);
        put!(out, " {style} d=\"{data}\"/>\n");
    }

    /// Writes the path data of a wall on each side or corner of `from` that leads to `to`. Within the grid, only
    /// the earlier cell writes it. Where the grid wraps round, both do, so that the wall shows at both edges.
    fn put_wall(&self, out: &mut String, from: Cell, to: Cell) {
        let frame = self.frame;
        let wraps = self.topology.wraps();
        let moved = |from: usize, step: isize, len: usize, wraps: bool| {
            let to = from as isize + step;
            (if wraps { to.rem_euclid(len as isize) } else { to }) as usize
        };
        for &(down, right) in self.topology.adjacency.steps(from) {
            let row = moved(from.row, down, self.grid.rows(), wraps.rows);
            let col = moved(from.col, right, self.grid.cols(), wraps.cols);
            let unwrapped =
                Cell::new(from.row.wrapping_add_signed(down), from.col.wrapping_add_signed(right));
            if Cell::new(row, col) != to || (unwrapped == to && to < from) {
                continue;
            }
            if let Some(side) = frame.tiling.steps(from).iter().position(|&step| step == (down, right)) {
                let end = |corner| frame.pixels(frame.corner(from, corner));
                put!(out, "M{}L{}", end(side), end(side + 1));
            } else {
                let way = Spot::new(right as f64 * frame.cell.x, down as f64 * frame.cell.y);
                self.put_bar(out, frame.centre(from) + way * 0.5, way);
            }
        }
    }

    /// Writes the path data of a short stroke through `middle`, at right angles to `way`.
    fn put_bar(&self, out: &mut String, middle: Spot, way: Spot) {
        let reach = (0.2 * self.frame.cell_side()).clamp(3.0, 10.0);
        let half = Spot::new(-way.y, way.x) * (reach / way.length());
        put!(out, "M{}L{}", middle + half, middle - half);
    }

    fn draw_values(&mut self, font: f64) {
        let out = &mut self.page.body;
        put!(out, "<g class=\"values\" font-size=\"{}\" text-anchor=\"middle\">\n", Px(font));
        for cell in self.grid.cells() {
            // A value stands a little below the middle, to leave the top corner to the group's name.
            let at = self.frame.centre(cell) + Spot::new(0.0, 0.5 * font);
            put_text(out, at, unscaled(self.grid.get(cell).unwrap_or(0).into(), self.grid.decimals()));
        }
        out.push_str("</g>\n");
    }

    /// Draws a small name above the value of each of these cells: at the top of a hexagon, or the top left of a square.
    fn draw_names_in_corners(&mut self, cells: &[Cell]) -> Vec<Name> {
        let half = self.frame.cell_side() / 2.0;
        let font = (half / 2.0).clamp(8.0, 12.0);
        let (anchor, x) =
            if self.frame.tiling.has_hexagons() { ("middle", 0.0) } else { ("start", font / 3.0 - half) };
        let offset = Spot::new(x, 1.1 * font - half);
        let name = |&cell| {
            Some(Name { group: self.partition.group_of(cell)?, at: self.frame.centre(cell) + offset })
        };
        let mut names: Vec<Name> = cells.iter().filter_map(name).collect();
        names.sort_by_key(|name| name.group);
        Name::draw(&mut self.page.body, &names, r#"class="names""#, font, anchor);
        names
    }

    /// Draws each group's letters once, in the middle of the largest square of cells within the group.
    fn draw_names_in_middles(&mut self) -> Vec<Name> {
        let squares = square_sides(self.partition.raw_labels(), self.grid.cols());
        let names = Name::at_spots(self.partition, |group| {
            let is_visible = group.len() as f64 * self.frame.cell_area() >= MIN_NAMED_AREA;
            if is_visible { self.middle(group, &squares) } else { None }
        });
        Name::draw_centred(&mut self.page.body, &names);
        names
    }

    /// The centre of a largest square in the group. The group's centroid could lie outside the group.
    fn middle(&self, group: Group<'_>, square_sides: &[u16]) -> Option<Spot> {
        let side_at = |cell: &Cell| square_sides[cell.row * self.grid.cols() + cell.col];
        let side = group.cells().map(|cell| side_at(&cell)).max()?;
        let mut largest = group.cells().filter(|cell| side_at(cell) == side);
        let corner = largest.nth(largest.clone().count() / 2)?;
        let back = usize::from(side) - 1;
        let opposite = Cell::new(corner.row - back, corner.col - back);
        Some(self.frame.centre(opposite).midpoint(self.frame.centre(corner)))
    }
}

/// For each cell, the side of the largest square of one label that has the cell at its bottom right.
fn square_sides(labels: &[u32], cols: usize) -> Vec<u16> {
    let mut sides = vec![1; labels.len()];
    for index in (cols..labels.len()).filter(|index| index % cols > 0) {
        let side = |other: usize| if labels[other] == labels[index] { sides[other] } else { 0 };
        sides[index] = 1 + side(index - 1).min(side(index - cols)).min(side(index - cols - 1));
    }
    sides
}

/// The line that stands for a link: a quadratic Bézier curve.
struct Curve {
    from: Spot,
    control: Spot,
    to: Spot,
}

impl Curve {
    /// The curve from a cell to a later one. A long link bends, or it would hide the shorter ones along its way.
    fn new(frame: Frame, one: Cell, other: Cell) -> Self {
        let start = frame.centre(one);
        let end = frame.centre(other);
        let run = end - start;
        // The curve bends upwards, or to the right if the link is upright.
        let normal = if run.x < 0.0 { Spot::new(-run.y, run.x) } else { Spot::new(run.y, -run.x) };
        let is_short = one.row.abs_diff(other.row).max(one.col.abs_diff(other.col)) == 1;
        let bend = normal * if is_short { 0.0 } else { 0.25 };
        let leave = |centre: Spot| {
            let way = start.midpoint(end) + bend - centre;
            let in_cells = Spot::new(way.x / frame.cell.x, way.y / frame.cell.y);
            centre + way * (LINK_INSET / in_cells.length())
        };
        let from = leave(start);
        let to = leave(end);
        Self { from, control: from.midpoint(to) + bend, to }
    }

    /// The point at a share of the way, from 0 to 1.
    fn at(&self, share: f64) -> Spot {
        let rest = 1.0 - share;
        (self.from * rest + self.control * (2.0 * share)) * rest + self.to * (share * share)
    }
}
