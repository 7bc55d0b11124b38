//! The line that stands for a link. Lengths are in pixels.

use std::fmt;

use super::frame::{Frame, Px, Spot};
use crate::Cell;

/// How far from a cell's centre a link ends, in cells. That is clear of the value, and inside the border.
const INSET: f64 = 0.34;

/// A parabola. It prints as path data.
pub(super) struct Curve {
    pub from: Spot,
    control: Spot,
    pub to: Spot,
}

impl Curve {
    /// A long link bends, or it would hide the shorter ones along its way. `one` is the earlier cell.
    pub fn new(frame: Frame, (one, other): (Cell, Cell)) -> Self {
        let start = frame.centre(one);
        let end = frame.centre(other);
        let run = (end.0 - start.0, end.1 - start.1);
        let is_short = one.row.abs_diff(other.row).max(one.col.abs_diff(other.col)) == 1;
        // Upwards, or to the right of an upright link.
        let normal = if run.0 < 0.0 { (-run.1, run.0) } else { (run.1, -run.0) };
        let bend = if is_short { 0.0 } else { 0.25 };
        let control = |from: Spot, to: Spot| {
            (f64::midpoint(from.0, to.0) + bend * normal.0, f64::midpoint(from.1, to.1) + bend * normal.1)
        };
        let leave = |centre: Spot| {
            let aim = control(start, end);
            let x = aim.0 - centre.0;
            let y = aim.1 - centre.1;
            let across = x.abs() / frame.cell_width();
            let down = y.abs() / frame.cell_height();
            let share = INSET / (across * across + down * down).sqrt();
            (centre.0 + share * x, centre.1 + share * y)
        };
        let from = leave(start);
        let to = leave(end);
        Self { from, control: control(from, to), to }
    }

    /// The point at a share of the way, from 0 to 1.
    pub fn at(&self, share: f64) -> Spot {
        let mix = |from: f64, control: f64, to: f64| {
            (1.0 - share) * ((1.0 - share) * from + 2.0 * share * control) + share * share * to
        };
        (mix(self.from.0, self.control.0, self.to.0), mix(self.from.1, self.control.1, self.to.1))
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pixels = |(x, y)| (Px(x), Px(y));
        let from = pixels(self.from);
        let control = pixels(self.control);
        let to = pixels(self.to);
        write!(f, "M{} {}Q{} {} {} {}", from.0, from.1, control.0, control.1, to.0, to.1)
    }
}
