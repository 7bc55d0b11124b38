//! A picture of a [`Partition`].

mod fills;
mod frame;
mod legend;
mod names;
mod outline;

use std::fmt::{self, Write};

use crate::partition::result::{Letters, Partition};
use crate::text::counted;
use fills::Fills;
use frame::{Frame, INK, MARGIN, Px};
use legend::Legend;
use names::Names;
use outline::Tracer;

/// With more groups than this, those of one fill share paths. Viewers choke on a million elements.
const MAX_PATHS: usize = 1000;
/// Borders get thinner rather than cover more than this share of the cells.
const MAX_INK_SHARE: f64 = 0.2;
/// Lines between smaller cells, in pixels, would only grey the fills.
const MIN_RULED_CELL: f64 = 8.0;

impl Partition {
    /// A picture of the partition, as a standalone SVG document on a white ground.
    ///
    /// - Groups that touch, even at a corner, have different fills and a heavy border between them.
    ///   The fills are eight colours of Paul Tol's colour-blind-safe "light" scheme. That is enough
    ///   whenever each group is connected by its sides. Other labellings get more colours as needed,
    ///   which are harder to tell apart.
    /// - Values are shown if the cells are large enough: up to about 40 rows and columns, or fewer
    ///   for long numbers. A grid of zeros shows none. Holes are hatched.
    /// - A legend has the sizes and sums of the first 60 groups, and the range of the rest. Groups
    ///   go by the letters that `Display` prints, in the legend and on the map. Where the map has no
    ///   room for a name, the legend gives the group's first cell.
    ///
    /// Time is linear in the cells. Groups are drawn as outlines, so the length of the text follows
    /// the number of their corners: a million cells in a few plain groups take a few kilobytes.
    /// The look and the markup may change in any release.
    ///
    /// ```
    /// let partition: equipart::Partition = "1a 5a 6b / 7c 9a 0b / 8c 0c 9b".parse()?;
    /// let picture = partition.to_svg();
    /// assert!(picture.starts_with("<svg") && picture.contains("3 cells, sum 15"));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn to_svg(&self) -> String {
        Picture::new(self).to_string()
    }
}

struct Picture<'a> {
    partition: &'a Partition,
    frame: Frame,
    fills: Fills,
    /// The `path` elements of the groups, in the frame's units.
    paths: String,
    /// In pixels.
    border: f64,
    names: Names,
}

impl<'a> Picture<'a> {
    fn new(partition: &'a Partition) -> Self {
        let (frame, fills) = (Frame::new(partition.grid()), Fills::new(partition));
        let mut tracer = Tracer::new(partition, frame);
        let mut paths = String::new();
        write_paths(&mut paths, partition, &fills, &mut tracer).expect("a string takes any text");

        // Each group inks half of a border's width, along all of its outline.
        let area = partition.grid().cell_count() as f64 * frame.cell_area();
        let affordable = 2.0 * MAX_INK_SHARE * area / (tracer.length.max(1) as f64 * frame.unit);
        let border = (frame.cell_side() / 14.0).clamp(1.75, 3.0).min(affordable);
        let names = match frame.value_font {
            Some(_) => Names::in_corners(partition, frame, &tracer.piece_starts),
            None => Names::in_middles(partition, frame),
        };
        Self { partition, frame, fills, paths, border, names }
    }

    fn write_ground(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grid = self.partition.grid();
        if grid.cell_count() == grid.area() {
            return Ok(());
        }
        f.write_str(concat!(
            r#"<pattern id="equipart-hole" width="6" height="6" patternUnits="userSpaceOnUse">"#,
            r##"<path d="M-1 4l5-5M2 7l5-5" stroke="#c4c8d0"/></pattern>"##,
        ))?;
        let (width, height) = (Px(self.frame.width), Px(self.frame.height));
        writeln!(f, r#"<rect width="{width}" height="{height}" fill="url(#equipart-hole)"/>"#)
    }

    fn write_groups(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.frame.unit;
        let (scale, border) = (unit as f32, (self.border / unit) as f32);
        write!(f, r#"<g transform="scale({scale})" stroke="{INK}" stroke-width="{border}""#)?;
        writeln!(f, r#" stroke-linejoin="round">"#)?;
        writeln!(f, "{}</g>", self.paths)
    }

    fn write_rules(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (frame, grid) = (self.frame, self.partition.grid());
        if frame.cell_side() < MIN_RULED_CELL || grid.area() == 1 {
            return Ok(());
        }
        write!(f, r#"<path stroke="{INK}" stroke-opacity=".12" d=""#)?;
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
        for (cell, value) in grid.cells().filter_map(|cell| Some((cell, grid.get(cell)?))) {
            let (x, y) = self.frame.point(cell.row as f64 + 0.5, cell.col as f64 + 0.5);
            // A little below the middle, to leave the top corner to the group's name.
            writeln!(f, r#"<text x="{}" y="{}">{value}</text>"#, Px(x), Px(y + 0.5 * font))?;
        }
        writeln!(f, "</g>")
    }
}

impl fmt::Display for Picture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (frame, grid) = (self.frame, self.partition.grid());
        let legend = Legend::new(self.partition, frame, &self.fills, &self.names);
        let width = (frame.width.max(legend.width()) + 2.0 * MARGIN).ceil();
        let legend_top = frame.height + 2.0 * MARGIN;
        let height = (legend_top + legend.height() + MARGIN / 2.0).ceil();

        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}""#)?;
        writeln!(f, r#" viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" fill="{INK}">"#)?;
        let groups = counted(self.partition.groups().len() as u64, "group");
        writeln!(f, "<title>A grid of {} by {} in {groups}</title>", grid.rows(), grid.cols())?;
        // A ground of its own keeps the dark ink readable on a dark page.
        writeln!(f, r##"<rect width="{width}" height="{height}" rx="8" fill="#fff"/>"##)?;
        writeln!(f, r#"<g transform="translate({} {MARGIN})">"#, ((width - frame.width) / 2.0).floor())?;
        self.write_ground(f)?;
        self.write_groups(f)?;
        self.write_rules(f)?;
        self.write_values(f)?;
        writeln!(f, "{}</g>", self.names)?;
        let (left, top) = (((width - legend.width()) / 2.0).floor(), legend_top.floor());
        writeln!(f, r#"<g class="legend" transform="translate({left} {top})">"#)?;
        writeln!(f, "{legend}</g>\n</svg>")
    }
}

fn write_paths(
    out: &mut String,
    partition: &Partition,
    fills: &Fills,
    tracer: &mut Tracer<'_>,
) -> fmt::Result {
    let groups_per_path = partition.groups().len().div_ceil(MAX_PATHS);
    for (fill, numbers) in fills.with_groups() {
        for batch in numbers.chunks(groups_per_path) {
            write!(out, r#"<path fill="{fill}" d=""#)?;
            for &number in batch {
                tracer.trace(out, partition.group_at(number as usize))?;
            }
            match *batch {
                [number] => writeln!(out, r#""><title>{}</title></path>"#, Letters(number as usize))?,
                _ => writeln!(out, r#""/>"#)?,
            }
        }
    }
    Ok(())
}
