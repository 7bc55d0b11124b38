//! Every group that a partition could use.

use crate::partition::model::Problem;
use crate::partition::model::subsets::Shapes;
use crate::partition::result::Cause;
use crate::partition::runtime::{Meter, Work};

/// Groups of one size, back to back. Each begins with its root.
#[derive(Debug)]
pub struct Candidates {
    pub size: usize,
    pub sites: Vec<u32>,
}

impl Candidates {
    /// Lists the groups, or gives `None` if there are more than `most`.
    pub async fn list(problem: &Problem, most: usize, meter: &Meter) -> Result<Option<Self>, Cause> {
        let mut candidates = Self { size: problem.hull.size.max as usize, sites: Vec::new() };
        let mut shapes = Shapes::new(problem, meter).await;
        let mut pockets = Pockets::new(problem, meter).await;
        let mut is_held = vec![false; problem.layout.site_count()];
        for root in problem.sites() {
            shapes.start(root, meter);
            loop {
                let is_done = shapes.resume(meter, |group, sum| {
                    meter.charge(30);
                    if class_of(problem, group)
                        .is_some_and(|class| problem.classes[class].bounds.sum.contains(sum))
                    {
                        // Marked before the pocket test, so that the reason below is true as it stands.
                        assign(&mut is_held, group, true);
                        if !pockets.is_sealed_by(group, meter) {
                            candidates.sites.extend_from_slice(group);
                        }
                    }
                });
                if candidates.len() > most {
                    return Ok(None);
                }
                meter.spend(0).await;
                if is_done {
                    break;
                }
            }
            if !is_held[root] {
                return Err(Cause::Uncoverable { cell: problem.layout.cell_of(root) });
            }
        }
        Ok(Some(candidates))
    }

    pub fn len(&self) -> usize {
        self.sites.len() / self.size
    }

    #[inline]
    pub fn get(&self, candidate: usize) -> &[u32] {
        &self.sites[candidate * self.size..][..self.size]
    }
}

/// Sets a group's entries in a table by site.
#[inline]
pub fn assign<T: Copy>(by_site: &mut [T], group: &[u32], value: T) {
    for &site in group {
        by_site[site as usize] = value;
    }
}

/// The one class that these cells could be a group of, going by their pins.
#[inline]
pub fn class_of(problem: &Problem, group: &[u32]) -> Option<usize> {
    if !problem.has_pins() {
        return Some(0);
    }
    let mut pins = group.iter().filter_map(|&site| problem.pin(site as usize));
    let Some(class) = pins.next() else { return (problem.free_classes() > 0).then_some(0) };
    let others = pins.try_fold(0, |others, other| (other == class).then_some(others + 1))?;
    (others + 1 == problem.classes[class].pins.len()).then_some(class)
}

/// Spots groups that trap fewer cells than a group has against a wall.
struct Pockets<'a> {
    problem: &'a Problem,
    by_wall: Vec<bool>,
    /// By site: the stamp of the last group or flood that had it. Walls have the highest.
    stamps: Vec<u32>,
    stamp: u32,
    queue: Vec<u32>,
}

impl<'a> Pockets<'a> {
    async fn new(problem: &'a Problem, meter: &Meter) -> Self {
        let mut by_wall = vec![false; problem.layout.site_count()];
        let mut stamps = meter.filled(u32::MAX, by_wall.len()).await;
        for site in problem.sites() {
            by_wall[site] = problem.around(site).any(|other| !problem.is_cell[other]);
            stamps[site] = 0;
            meter.spend(6).await;
        }
        Self { problem, by_wall, stamps, stamp: 0, queue: Vec::new() }
    }

    #[inline]
    fn is_sealed_by(&mut self, group: &[u32], meter: &Meter) -> bool {
        let contacts = group.iter().filter(|&&site| self.by_wall[site as usize]).count();
        // Running out of stamps only loses pruning.
        if contacts < 2 || self.stamp > u32::MAX / 2 {
            return false;
        }
        meter.charge(15 * group.len() as Work);
        self.stamp += 1;
        let own = self.stamp;
        assign(&mut self.stamps, group, own);
        for &site in group {
            if self.by_wall[site as usize] {
                for start in self.problem.around(site as usize) {
                    if self.by_wall[start]
                        && self.stamps[start] < own
                        && self.is_pocket(start, own, group.len())
                    {
                        return true;
                    }
                }
            }
        }
        false
    }

    fn is_pocket(&mut self, start: usize, group_stamp: u32, size: usize) -> bool {
        self.stamp += 1;
        self.stamps[start] = self.stamp;
        self.queue.clear();
        self.queue.push(start as u32);
        let mut next = 0;
        while next < self.queue.len() && self.queue.len() < size {
            for other in self.problem.around(self.queue[next] as usize) {
                let stamp = self.stamps[other];
                if stamp < group_stamp {
                    self.stamps[other] = self.stamp;
                    self.queue.push(other as u32);
                } else if stamp > group_stamp && stamp < self.stamp {
                    // An earlier flood found room here.
                    return false;
                }
            }
            next += 1;
        }
        self.queue.len() < size
    }
}
