//! Recursive coordinate bisection (Berger and Bokhari, 1987): straight cuts across the map.
//!
//! The nodes are counted into parallel *slices*, which gives the place of the cut after each number of groups. A cut is chosen
//! by its length, plus the border that each side will need if it is cut into bands of blocks. On a rectangle that gives the
//! best such bands. A cut that ends within a slice takes that slice from one end:
//!
//! ```text
//! A A A     Two groups, of 4 and 5 cells.
//! A B B     The slices are the rows, and the cut runs through the second.
//! B B B
//! ```
//!
//! Where several quantities matter, cuts also turn to balance them together, since every group then needs a share of each
//! hill. For two quantities some direction halves both, by the ham sandwich theorem. A graph gets made-up positions for that.
//!
//! Cuts take no notice of holes, so the stray pieces of a group are given to its neighbours in the end. With n nodes and
//! k groups, all cuts take time in proportion to n log k.

use std::array::from_fn;
use std::f32::consts::PI;
use std::ops::Add;

use super::growing::{grown, grown_from_largest_pieces};
use super::recursion::{Halves, label_by_cuts};
use crate::partition::graph::{GroupId, NodeId, embedding};
use crate::partition::local::level::Level;
use crate::partition::local::targets::Targets;
use crate::partition::local::{Attempted, GaveUp};
use crate::runtime::{Meter, Random, Stop, Work, cost, square};

/// Where straight cuts are varied at random, a chosen cut may give a border longer than the best by up to this many widths of a
/// group.
const MOST_NOISE: f64 = 0.8;

/// The number of directions that are tried for a cut which must balance several quantities at once. More balance them better, in
/// more time.
const ANGLES: usize = 24;

/// After the best of the `ANGLES` directions for a cut is found, it is refined this many times: turned either way by half the
/// angle between two of them, then by a quarter, and so on.
const FINER_ANGLES: usize = 5;

/// If the nodes to be cut lie in an area at least this many times as long as it is wide, the directions to try are spread as if
/// it were round. Evenly spaced directions would seldom cut it lengthwise.
const LONG_FROM: f64 = 2.0;

/// Slanted cuts balance up to this many quantities beside the leading one.
const MOST_OTHERS: usize = 3;

/// The direction of a slanted cut is first chosen on a sample of about this many nodes, or more.
const SAMPLE: usize = 1000;

/// What is added to the cost of a slanted cut for its length, and for sharing the groups unevenly. For scale, missing another
/// quantity by a whole side's share costs 1.
const LENGTH_COST: f64 = 0.02;
const LOPSIDED_COST: f64 = 0.02;

/// The most parallel strips that the nodes are counted into, to position a slanted cut. More position it more exactly, in more
/// time.
const MOST_SLANTED_SLICES: usize = 256;

/// A cut along an axis leaves each side at least this share of the groups, which bounds the depth of the recursion.
const LEAST_SHARE: f64 = 0.24;

/// The loops over all nodes count their work only after this many, which lets the compiler keep their sums in registers.
const CHUNK: usize = 1 << 12;

/// The measured work of finding how far a node lies along a direction, of adding it to its strip of the map, and of rating one
/// cut.
const DEPTH_WORK: Work = 1;
const COUNTING_WORK: Work = 3;
const PRICING_WORK: Work = 80;

/// Makes groups by the straight cuts that promise the shortest border, balanced in the most tightly held quantity.
pub fn blocks(
    level: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    by_straight_cuts(level, targets, CutStyle { noise: 0.0, is_slanted: false }, random, meter)
}

/// Straight cuts along the axes, with some chance in their choice.
pub fn varied_blocks(
    level: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let noise = MOST_NOISE * f64::from(random.unit());
    by_straight_cuts(level, targets, CutStyle { noise, is_slanted: false }, random, meter)
}

/// Straight cuts that turn to balance the other quantities too. Without any, these are [`varied_blocks`].
pub fn slanted_blocks(
    level: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let noise = MOST_NOISE * f64::from(random.unit());
    by_straight_cuts(
        level,
        targets,
        CutStyle { noise, is_slanted: !targets.others.is_empty() },
        random,
        meter,
    )
}

fn by_straight_cuts(
    level: &Level,
    targets: &Targets,
    style: CutStyle,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    if !level.pins.is_empty() || !level.is_grid() && !style.is_slanted {
        return grown(level, targets, random, meter);
    }
    let mut made_up = Vec::new();
    let mut grain = (targets.totals[0] as f32 / level.node_count as f32).sqrt();
    if !level.is_grid() {
        made_up = embedding::positions(&level.arcs, NodeId::new(random.below(level.span)), meter)?;
        grain = 1.0;
    }
    let site_of = |node: NodeId| {
        let load = level.load(node);
        CutSite {
            node,
            position: made_up.get(node.index()).copied().unwrap_or_else(|| level.position(node)),
            lead: load[targets.lead] as f32,
            others: from_fn(|index| targets.others.get(index).map_or(0.0, |&other| load[other] as f32)),
            cells: load[0] as f32,
        }
    };
    let mut slicer = Slicer { targets, slices: Vec::new(), grain, style, meter };
    let cutter = |sites: &mut [CutSite], groups: &[GroupId], random: &mut Random| {
        let cut = slicer.best_cut(sites, groups, random)?.ok_or(GaveUp)?;
        let near = cut.put_near_side_first(sites, meter)?;
        // Each group needs a node.
        let cells = near.clamp(cut.groups, sites.len() - (groups.len() - cut.groups));
        Ok(Halves { cells, groups: cut.groups })
    };
    let labels = label_by_cuts(level, targets, site_of, cutter, random, meter)?;
    grown_from_largest_pieces(level, targets, labels, meter)
}

#[derive(Clone, Copy)]
struct CutStyle {
    /// How much worse than the best a chosen cut may be, in widths of a group.
    noise: f64,
    /// Whether cuts may run at any angle, so as to balance other quantities as well as the leading one.
    is_slanted: bool,
}

/// A node with all that a cut needs to know of it, so that the loops read one table from end to end.
#[derive(Clone, Copy)]
struct CutSite {
    node: NodeId,
    position: (f32, f32),
    /// What the node holds of the most tightly held quantity, and of the others that slanted cuts balance.
    lead: f32,
    others: [f32; MOST_OTHERS],
    cells: f32,
}

impl From<CutSite> for NodeId {
    fn from(site: CutSite) -> Self {
        site.node
    }
}

/// What some nodes hold together.
#[derive(Clone, Copy, Default)]
struct Mass {
    lead: f64,
    others: [f64; MOST_OTHERS],
    cells: f64,
    /// The sum, over all the cells, of the length of the strip that each cell lies in. Divided by `cells`, it is their mean
    /// width.
    widths: f64,
}

/// A division of the map into parallel strips of equal thickness, called slices, across one direction.
#[derive(Clone, Copy, Default)]
struct Slicing {
    /// The direction in which the parallel strips follow each other, as a vector of length 1.
    along: (f32, f32),
    /// How far along the direction `along` the first strip begins.
    near: f32,
    /// The number of strips for each unit of distance, which is 1 over their thickness.
    scale: f32,
    count: usize,
}

#[derive(Clone, Copy)]
struct StraightCut {
    cost: f64,
    slicing: Slicing,
    /// The map is divided into parallel strips, and this is the number of the one that the cut runs through.
    slice: usize,
    /// How much of the most tightly held quantity the side before the cut takes from the strip that the cut runs through.
    lacking: f64,
    /// The number of groups on the side before the cut, in the direction of `slicing`.
    groups: usize,
}

/// Chooses straight cuts, by counting the nodes into parallel strips in each of several directions.
struct Slicer<'a> {
    targets: &'a Targets,

    /// What each of the parallel strips holds, for the direction that was tried last.
    slices: Vec<Mass>,
    /// The side of a typical node, in cells.
    grain: f32,
    style: CutStyle,
    meter: &'a Meter,
}

impl Slicer<'_> {
    fn best_cut(
        &mut self,
        sites: &[CutSite],
        groups: &[GroupId],
        random: &mut Random,
    ) -> Result<Option<StraightCut>, Stop> {
        let mut aims = Vec::with_capacity(groups.len());
        let mut sum = Mass::default();
        self.meter.for_each(groups, cost::TOUCH, |&group| {
            sum.lead += self.targets.aim(group);
            for (all, &other) in sum.others.iter_mut().zip(&self.targets.others) {
                *all += self.targets.of(group)[other].aim;
            }
            aims.push(sum);
        })?;
        let flip = if self.style.noise > 0.0 && random.below(2) == 0 { -1.0 } else { 1.0 };
        let directions = if self.style.is_slanted {
            vec![self.best_slant(sites, &aims, flip, random)?]
        } else {
            vec![(flip, 0.0), (0.0, flip)]
        };
        let mut best = None;
        for along in directions {
            let slicing = self.slice(sites, along)?;
            self.try_slices(slicing, &aims, &mut best, random)?;
        }
        Ok(best)
    }

    /// The direction across which a cut balances all quantities best. It is reversed if `flip` is −1.
    fn best_slant(
        &mut self,
        sites: &[CutSite],
        aims: &[Mass],
        flip: f32,
        random: &mut Random,
    ) -> Result<(f32, f32), Stop> {
        let mut sample = Vec::new();
        let stride = (sites.len() / SAMPLE).max(1);
        self.meter
            .for_each(sites.chunks(stride), cost::TOUCH, |run| sample.push(run[random.below(run.len())]))?;
        let stretch = Stretch::of(&sample);
        let direction = |angle: f32| stretch.direction(libm::sincosf(angle), flip);
        // Half of the time, all directions are turned by a random angle, for variety. Otherwise they include the axes, which suit a
        // grid best.
        let turn = if random.below(2) == 0 { random.unit() } else { 0.0 };
        let mut step = PI / ANGLES as f32;
        // Tries a cut at each of the `angles`, and gives the cost and the angle of the best, if it beats `best`.
        let mut best_of = |sites: &[CutSite], angles: &mut dyn Iterator<Item = f32>, mut best: (f64, f32)| {
            for angle in angles {
                let mut cut = None;
                let slicing = self.slice(sites, direction(angle))?;
                self.try_slices(slicing, aims, &mut cut, random)?;
                if let Some(cut) = cut.filter(|cut| cut.cost < best.0) {
                    best = (cut.cost, angle);
                }
            }
            Ok::<_, Stop>(best)
        };
        let mut best = best_of(
            &sample,
            &mut (0..ANGLES).map(|index| (index as f32 + turn) * step),
            (f64::INFINITY, 0.0),
        )?;
        if stride > 1 {
            best = best_of(sites, &mut [best.1].into_iter(), (f64::INFINITY, 0.0))?;
        }
        for _ in 0..FINER_ANGLES {
            step /= 2.0;
            best = best_of(sites, &mut [best.1 - step, best.1 + step].into_iter(), best)?;
        }
        Ok(direction(best.1))
    }

    /// Divides the nodes into parallel strips across a direction, and adds up what each strip holds in `self.slices`.
    fn slice(&mut self, sites: &[CutSite], along: (f32, f32)) -> Result<Slicing, Stop> {
        let mut slicing = Slicing { along, ..Slicing::default() };
        let mut near = f32::MAX;
        let mut far = f32::MIN;
        for chunk in sites.chunks(CHUNK) {
            // Plain comparisons are quicker than `min` and `max`, which must allow for NaN.
            for depth in chunk.iter().map(|site| slicing.depth(site)) {
                near = if depth < near { depth } else { near };
                far = if depth > far { depth } else { far };
            }
            self.meter.spend(cost::VISIT + cost::times(chunk.len(), DEPTH_WORK))?;
        }
        let most = if self.style.is_slanted { MOST_SLANTED_SLICES } else { usize::MAX };
        let count = (((far - near) / self.grain + 1.5) as usize).min(sites.len()).min(most);
        let thickness = (far - near + self.grain) / count as f32;
        slicing = Slicing { along, near: near - self.grain / 2.0, scale: 1.0 / thickness, count };
        self.slices.clear();
        self.meter.grow(&mut self.slices, Mass::default(), count)?;
        for chunk in sites.chunks(CHUNK) {
            for site in chunk {
                let slice = &mut self.slices[slicing.slice_of(site)];
                slice.lead += f64::from(site.lead);
                slice.others = from_fn(|index| slice.others[index] + f64::from(site.others[index]));
                slice.cells += f64::from(site.cells);
            }
            self.meter.spend(cost::VISIT + cost::times(chunk.len(), COUNTING_WORK))?;
        }
        let measure = |slice: &mut Mass| slice.widths = square(slice.cells) * f64::from(slicing.scale);
        self.meter.for_each(&mut self.slices, cost::SCAN, measure)?;
        Ok(slicing)
    }

    /// Prices the cut after each number of groups, and keeps the cheapest in `best`. Entry i of `aims` is what groups 0 to i
    /// should hold together.
    fn try_slices(
        &self,
        slicing: Slicing,
        aims: &[Mass],
        best: &mut Option<StraightCut>,
        random: &mut Random,
    ) -> Result<(), Stop> {
        let mut total = Mass::default();
        self.meter.for_each(&self.slices, cost::SCAN, |&slice| total = total + slice)?;
        let all = aims[aims.len() - 1];
        let noise = self.style.noise * (total.cells / aims.len() as f64).sqrt();
        let mut passed = Mass::default();
        let mut slice = 0;
        for (groups, aim) in (1..aims.len()).zip(aims) {
            self.meter.spend(cost::VISIT)?;
            let evenness = groups.min(aims.len() - groups) as f64 / aims.len() as f64;
            if !self.style.is_slanted && evenness < LEAST_SHARE {
                continue;
            }
            let wanted = aim.lead / all.lead.max(1e-9) * total.lead;
            while slice + 1 < slicing.count && passed.lead + self.slices[slice].lead <= wanted - 0.5 {
                passed = passed + self.slices[slice];
                slice += 1;
            }
            let crossed = self.slices[slice];
            let lacking = wanted - passed.lead;
            let near = passed + crossed.times((lacking / crossed.lead.max(1e-9)).clamp(0.0, 1.0));
            let cost = if self.style.is_slanted {
                let share = |mass: &Mass, whole: &Mass, other: usize| {
                    mass.others[other] / whole.others[other].max(1e-9)
                };
                let missed =
                    (0..MOST_OTHERS).map(|other| share(&near, &total, other) - share(aim, &all, other));
                let imbalance = missed.map(square).sum::<f64>().sqrt();
                let length = total.cells.sqrt() * f64::from(slicing.scale) / slicing.count as f64;
                imbalance / evenness + LENGTH_COST * length + LOPSIDED_COST / evenness.sqrt()
            } else {
                // A cut that ends within a line of cells has a step, which adds one side to its length.
                let step = f64::from(crossed.lead - lacking >= 0.5);
                let length = crossed.cells * f64::from(slicing.scale) + step;
                let far = total + near.times(-1.0);
                let inside = near.border_for(groups) + far.border_for(aims.len() - groups);
                length + inside + noise * f64::from(random.unit())
            };
            if best.is_none_or(|best| cost < best.cost) {
                *best = Some(StraightCut { cost, slicing, slice, lacking, groups });
            }
            self.meter.charge(PRICING_WORK);
        }
        Ok(())
    }
}

/// A linear map that takes directions across a round area to the matching directions across a long one.
struct Stretch {
    down: f32,
    right: f32,
    shear: f32,
}

impl Stretch {
    /// The linear map that undoes the covariance of the nodes' positions, by its Cholesky factor.
    fn of(sites: &[CutSite]) -> Self {
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            let terms = sites.iter().map(|site| term(site.position.0.into(), site.position.1.into()));
            terms.sum::<f64>() / sites.len() as f64
        };
        let mean_y = mean(&|y, _| y);
        let mean_x = mean(&|_, x| x);
        // A cell has some extent of its own, which keeps a single line of cells from being endlessly thin.
        let yy = mean(&|y, _| square(y - mean_y)) + 0.1;
        let xx = mean(&|_, x| square(x - mean_x)) + 0.1;
        let yx = mean(&|y, x| (y - mean_y) * (x - mean_x));
        let determinant = yy * xx - yx * yx;
        // The trace over the root of the determinant is r + 1/r, where r is the ratio of length to width.
        if (yy + xx) / determinant.sqrt() < LONG_FROM + LONG_FROM.recip() {
            return Self { down: 1.0, right: 1.0, shear: 0.0 };
        }
        let right = (yy / determinant).sqrt();
        Self { down: yy.sqrt().recip() as f32, right: right as f32, shear: (-right * yx / yy) as f32 }
    }

    /// The stretched direction, with a length of 1, times `sign`.
    fn direction(&self, (y, x): (f32, f32), sign: f32) -> (f32, f32) {
        let down = self.down * y + self.shear * x;
        let right = self.right * x;
        let scale = sign / (down * down + right * right).sqrt();
        (scale * down, scale * right)
    }
}

impl Slicing {
    /// How far a node lies in the direction in which the strips follow each other.
    #[inline]
    fn depth(self, site: &CutSite) -> f32 {
        site.position.0 * self.along.0 + site.position.1 * self.along.1
    }

    #[inline]
    fn slice_of(self, site: &CutSite) -> usize {
        (((self.depth(site) - self.near) * self.scale) as i32 as usize).min(self.count - 1)
    }
}

impl StraightCut {
    /// Puts the nodes that lie before the cut first, and gives their number.
    fn put_near_side_first(self, sites: &mut [CutSite], meter: &Meter) -> Result<usize, Stop> {
        // The nodes up to index `near` lie before the strip that the cut runs through, and those from `near` to `crossed` lie
        // in it.
        let mut near = 0;
        let mut crossed = 0;
        meter.for_each(0..sites.len(), cost::TOUCH, |place| {
            let slice = self.slicing.slice_of(&sites[place]);
            if slice <= self.slice {
                sites.swap(place, crossed);
                if slice < self.slice {
                    sites.swap(crossed, near);
                    near += 1;
                }
                crossed += 1;
            }
        })?;
        // Sort the nodes of the crossed strip by depth, and those of equal depth by their position along the cut. A cut that ends
        // within a row or column then takes one unbroken run of it.
        let (y, x) = self.slicing.along;
        sites[near..crossed].sort_by_cached_key(|site| {
            let across = site.position.0 * x - site.position.1 * y;
            (1e6 * (f64::from(self.slicing.depth(site)) + 1e-4 * f64::from(across))) as i64
        });
        meter.spend(cost::sort(crossed - near))?;
        let mut lacking = self.lacking;
        while near < crossed && lacking > f64::from(sites[near].lead) / 2.0 {
            lacking -= f64::from(sites[near].lead);
            near += 1;
        }
        Ok(near)
    }
}

impl Mass {
    fn times(self, share: f64) -> Self {
        let Self { lead, others, cells, widths } = self;
        Self {
            lead: lead * share,
            others: others.map(|other| other * share),
            cells: cells * share,
            widths: widths * share,
        }
    }

    /// Estimates the border needed to divide these cells into `groups` groups. It treats them as a rectangle of the same area and
    /// mean width, which is cut into parallel bands, and each band into blocks.
    fn border_for(self, groups: usize) -> f64 {
        let width = (self.widths / self.cells.max(1.0)).max(1e-3);
        let height = self.cells / width;
        let count = groups as f64;
        let groups = groups as u64;
        let in_bands = |width: f64, height: f64| {
            let ideal = (count * height / width).sqrt().min(count) as u64;
            let lengths = [ideal, ideal + 1].map(|bands| {
                let bands = bands.clamp(1, groups);
                // A band of c blocks has c / `count` of the height, and is cut c − 1 times.
                let each = groups / bands;
                let fuller = groups % bands;
                let cuts = bands * each * (each - 1) + 2 * fuller * each;
                (bands - 1) as f64 * width + cuts as f64 * height / count
            });
            lengths[0].min(lengths[1])
        };
        in_bands(width, height).min(in_bands(height, width))
    }
}

impl Add for Mass {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            lead: self.lead + other.lead,
            others: from_fn(|index| self.others[index] + other.others[index]),
            cells: self.cells + other.cells,
            widths: self.widths + other.widths,
        }
    }
}
