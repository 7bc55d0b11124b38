//! A fill for each group, unlike that of any group that it touches.

use std::fmt;

use super::contacts::Contacts;

/// Paul Tol's "light" scheme, made for colour-blind readers and for dark text on top. Its grey is left
/// out, because it would look like a hole.
const PALETTE: [u32; 8] =
    [0x77_aadd, 0xee_8866, 0xee_dd88, 0x44_bb99, 0xff_aabb, 0x99_ddff, 0xbb_cc33, 0xaa_aa00];

/// The last resort of the palette, since it is close to the pear before it.
const OLIVE: usize = 7;
/// The fill of a group that has none yet.
const UNSET: u32 = u32::MAX;

/// Red, green and blue.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Colour(pub u32);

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
    pub fn new(contacts: &Contacts) -> Self {
        let mut chosen = vec![UNSET; contacts.group_count()];
        // For each fill, the last group that found it on a neighbour.
        let mut barred_for = vec![UNSET; PALETTE.len()];
        let mut uses = [0_u32; PALETTE.len()];
        for &group in peeling_order(contacts).iter().rev() {
            for &other in contacts.of(group) {
                if chosen[other as usize] != UNSET {
                    barred_for[chosen[other as usize] as usize] = group;
                }
            }
            let is_free = |&fill: &usize| barred_for[fill] != group;
            // Taking the rarest gives each group a fill of its own while the palette lasts.
            let mut rarest = None;
            for fill in (0..PALETTE.len()).filter(is_free) {
                if rarest.is_none_or(|best| fill != OLIVE && uses[fill] < uses[best]) {
                    rarest = Some(fill);
                }
            }
            let fill = rarest.or_else(|| (0..barred_for.len()).find(is_free)).unwrap_or(barred_for.len());
            if rarest.is_some() {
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

    /// White for a group that the partition lacks.
    pub fn of_pin(&self, group: usize) -> Colour {
        if group < self.chosen.len() { self.of(group) } else { Colour(0xff_ffff) }
    }

    /// Each fill that is in use, with its groups.
    pub fn with_groups(&self) -> impl Iterator<Item = (Colour, Vec<u32>)> {
        let mut groups = vec![Vec::new(); self.colours.len()];
        for (group, &fill) in self.chosen.iter().enumerate() {
            groups[fill as usize].push(group as u32);
        }
        self.colours.iter().copied().zip(groups).filter(|(_, groups)| !groups.is_empty())
    }
}

/// The best `count` of two million different colours. They can't run out: n fills take about n²/2 pairs of
/// cells that touch or are linked.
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
        // An odd factor permutes the numbers of 21 bits. Each channel takes seven, and stays light.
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
fn peeling_order(contacts: &Contacts) -> Vec<u32> {
    // The last group first, so that a few groups get the palette in its own order.
    let mut left: Vec<u32> = (0..contacts.group_count() as u32).rev().collect();
    let mut degrees: Vec<u32> = left.iter().rev().map(|&group| contacts.of(group).len() as u32).collect();
    let mut order = Vec::with_capacity(left.len());
    let mut limit = PALETTE.len() as u32 - 1;
    let mut peeled = 0;
    // A group outlasts fewer rounds than it has neighbours, so all rounds together take linear time.
    while !left.is_empty() {
        order.extend(left.iter().filter(|&&group| degrees[group as usize] <= limit));
        while let Some(&group) = order.get(peeled) {
            for &other in contacts.of(group) {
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
