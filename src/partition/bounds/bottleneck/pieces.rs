//! What whole groups can do with a piece of the grid that they may not leave.

use std::ops::{Add, Sub};

use smallvec::SmallVec;

use crate::partition::graph::Node;
use crate::partition::model::Problem;
use crate::partition::rules::{Amount, Windows};

/// With more unpinned classes than this, they count as one, so that a piece takes constant time.
const MOST_CLASSES: usize = 8;

/// A set of cells. A pinned group is counted at its first pin: it can lie whole in no other piece.
#[derive(Debug, Clone, Copy, Default)]
pub struct Piece {
    size: u32,
    pinned: u32,
    sum: u64,
    /// The largest sizes of the pinned groups, together.
    pinned_room: u64,
}

impl Piece {
    #[inline]
    pub fn of_cell(problem: &Problem, node: Node) -> Self {
        let class = problem.pin(node).map(|class| &problem.classes[class]);
        let class = class.filter(|class| class.pins[0] == node);
        Self {
            size: 1,
            pinned: class.is_some().into(),
            sum: problem.values()[node].into(),
            pinned_room: class.map_or(0, |class| class.windows.size.max),
        }
    }
}

/// The best that whole groups can do in some pieces. Each field is a bound of its own.
#[derive(Debug, Clone, Copy, Default)]
pub struct Filling {
    pub pieces: u32,
    /// The most groups that fit.
    pub groups: u32,
    /// The least that they leave uncovered.
    pub left: Amount,
}

/// Adds and subtracts a struct field by field.
macro_rules! by_field {
    ($name:ident: $($field:ident),+) => {
        impl Add for $name {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self { $($field: self.$field + other.$field),+ }
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self { $($field: self.$field - other.$field),+ }
            }
        }
    };
}

by_field!(Piece: size, pinned, sum, pinned_room);
by_field!(Filling: pieces, groups, left);

/// The groups that there are to fill pieces with.
pub struct GroupSupply {
    hull: Windows,
    /// The windows of the unpinned groups, and how many have them.
    free: SmallVec<[(Windows, u64); MOST_CLASSES]>,
}

impl GroupSupply {
    pub fn of(problem: &Problem) -> Self {
        let classes = &problem.classes[..problem.unpinned_classes];
        let free = if classes.len() <= MOST_CLASSES {
            classes.iter().map(|class| (class.windows, class.numbers.len() as u64)).collect()
        } else {
            SmallVec::from_slice(&[(problem.hull, problem.unpinned_groups() as u64)])
        };
        Self { hull: problem.hull, free }
    }

    pub fn fill(&self, piece: Piece) -> Filling {
        let Piece { sum, pinned_room: mut room, .. } = piece;
        let size = u64::from(piece.size);
        let mut groups = u64::from(piece.pinned);
        let mut largest = Amount::default();
        if groups > 0 {
            largest = self.hull.map(|window| window.max);
        }
        for &(windows, count) in &self.free {
            if windows.size.min <= size && windows.sum.min <= sum {
                groups += count;
                room += count * windows.size.max;
                largest = largest.zip(windows, |largest, window| largest.max(window.max));
            }
        }
        groups = groups.min(self.hull.groups_in(Amount { size, sum }).max);
        let left = Amount {
            size: size.saturating_sub(room.min(groups * largest.size)),
            sum: sum.saturating_sub(groups.saturating_mul(largest.sum)),
        };
        Filling { pieces: (size > 0).into(), groups: groups as u32, left }
    }
}
