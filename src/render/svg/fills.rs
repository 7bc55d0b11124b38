//! A fill for each group, unlike that of any group that it touches.
//!
//! This is greedy colouring in smallest-last order (Matula and Beck, 1983). Groups that touch few others are peeled off
//! first, and filled last:
//!
//! ```text
//! a a b     every group touches fewer others than the palette has colours,
//! c a b     so whatever its neighbours took, one colour is left for it
//! c c b
//! ```
//!
//! When a group is filled, no neighbour that is filled already shares its fill. The time is linear in the pairs of
//! groups that touch.

use std::collections::BTreeMap;
use std::fmt;

use crate::rows::Rows;

/// Paul Tol's "light" scheme, made for colour-blind readers and for dark text on top. Its grey is left
/// out, because it would look like a hole.
const PALETTE: [u32; 8] =
    [0x77_aadd, 0xee_8866, 0xee_dd88, 0x44_bb99, 0xff_aabb, 0x99_ddff, 0xbb_cc33, 0xaa_aa00];

/// The index of the palette's olive. It is used only as a last resort, since it is close to the colour before it.
const OLIVE: usize = 7;
/// Stands for no fill, or for no group.
const UNSET: u32 = u32::MAX;

/// A colour as `0xRRGGBB`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Colour(u32);

/// Path data, gathered by colour, so that millions of marks make only a few elements.
pub(super) type Paths = BTreeMap<Colour, String>;

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

pub(super) struct Fills {
    colours: Vec<Colour>,
    /// For each group, an index into `colours`.
    chosen: Vec<u32>,
}

impl Fills {
    /// Chooses fills. `contacts` has a row for each group, with the other groups that it touches.
    pub fn new(contacts: &Rows<u32>) -> Self {
        let mut chosen = vec![UNSET; contacts.len()];
        // For each fill colour, the latest group that may not take it because a neighbour has it.
        let mut barred_for = vec![UNSET; PALETTE.len()];
        let mut uses = [0_u32; OLIVE];
        for &group in peeling_order(contacts).iter().rev() {
            for &other in &contacts[group as usize] {
                if chosen[other as usize] != UNSET {
                    barred_for[chosen[other as usize] as usize] = group;
                }
            }
            let is_free = |&fill: &usize| barred_for[fill] != group;
            // Take the least used colour that no neighbour has, so that each group has a colour of its own while
            // the palette lasts.
            let rarest = (0..OLIVE).filter(is_free).min_by_key(|&fill| uses[fill]);
            let fill = rarest.or_else(|| (OLIVE..barred_for.len()).find(is_free)).unwrap_or(barred_for.len());
            if fill < OLIVE {
                uses[fill] += 1;
            } else if fill == barred_for.len() {
                barred_for.push(UNSET);
            }
            chosen[group as usize] = fill as u32;
        }
        Self { colours: colours(barred_for.len()), chosen }
    }

    pub fn of(&self, group: usize) -> Colour {
        self.colours[self.chosen[group] as usize]
    }

    /// The fill of a pin that asks for this group, which is white if the partition has no such group.
    pub fn of_pin(&self, group: usize) -> Colour {
        if group < self.chosen.len() { self.of(group) } else { Colour(0xff_ffff) }
    }

    /// For each fill, the groups that have it.
    pub fn groups_by_fill(&self) -> Vec<Vec<u32>> {
        let mut groups = vec![Vec::new(); self.colours.len()];
        for (group, &fill) in self.chosen.iter().enumerate() {
            groups[fill as usize].push(group as u32);
        }
        groups
    }
}

/// The first `count` of two million different colours: the palette, a lighter and a darker copy, and then any light
/// ones. They can't run out, since a map that needs n fills has about n²/2 pairs of cells that touch or are linked.
fn colours(count: usize) -> Vec<Colour> {
    // Lightness survives every kind of colour blindness, so it is varied before hue.
    let tones: [fn(u8) -> u8; 3] = [|level| level, |level| level / 3 + 170, |level| level - level / 5];
    let mut colours = Vec::new();
    for tone in tones {
        for rgb in PALETTE {
            let [_, red, green, blue] = rgb.to_be_bytes();
            colours.push(Colour(u32::from_be_bytes([0, tone(red), tone(green), tone(blue)])));
        }
    }
    let planned = colours.len();
    let mut number = 0_u32;
    while colours.len() < count {
        number += 1;
        // Multiplying by an odd number scrambles the low 21 bits without repeats. Red, green and blue take seven
        // each, under a set top bit that keeps the colour light.
        let bits = number.wrapping_mul(0x9e37_79b1);
        let colour = Colour(0x80_8080 | (bits << 2 & 0x7f_0000) | (bits << 1 & 0x7f00) | (bits & 0x7f));
        if !colours[..planned].contains(&colour) {
            colours.push(colour);
        }
    }
    colours.truncate(count);
    colours
}

/// The groups, in an order in which each touches few later ones, so that filling them backwards needs
/// few colours. Among groups on a flat map that are connected by their sides, one always touches at most
/// seven others (the graph is 1-planar), so the palette is enough.
fn peeling_order(contacts: &Rows<u32>) -> Vec<u32> {
    // Groups are coloured in the reverse of this order. So start with the last group, and group 0 gets the
    // palette's first colour.
    let mut left: Vec<u32> = (0..contacts.len() as u32).rev().collect();
    let mut degrees: Vec<u32> = contacts.iter().map(|others| others.len() as u32).collect();
    let mut order = Vec::with_capacity(left.len());
    let mut limit = PALETTE.len() as u32 - 1;
    let mut peeled = 0;
    // Each round moves to `order` the groups with at most `limit` neighbours left. A group stays for fewer rounds
    // than it has neighbours, so all rounds together take linear time.
    while !left.is_empty() {
        order.extend(left.iter().filter(|&&group| degrees[group as usize] <= limit));
        while let Some(&group) = order.get(peeled) {
            for &other in &contacts[group as usize] {
                degrees[other as usize] -= 1;
                if degrees[other as usize] == limit {
                    order.push(other);
                }
            }
            peeled += 1;
        }
        left.retain(|&group| degrees[group as usize] > limit);
        limit += 1;
    }
    order
}
