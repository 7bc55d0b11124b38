//! Groups of two cells that share a side are a perfect matching of the chessboard's two colours.

use super::Verdict;
use super::cover::{class_of, has_uniform_groups};
use crate::Adjacency;
use crate::partition::model::{NONE, Problem, Solution};
use crate::partition::result::Cause;
use crate::partition::runtime::Meter;

pub fn applies(problem: &Problem) -> bool {
    has_uniform_groups(problem) && problem.hull.size.max == 2 && problem.adjacency == Adjacency::Four
}

/// Matches each cell in turn along a shortest augmenting path. A cell without one can't be covered
/// together with those before it (Berge's lemma).
pub async fn decide(problem: &Problem, meter: &Meter) -> Verdict {
    let sites = problem.layout.site_count();
    let mut partner = meter.filled(NONE, sites).await;
    // By site of the other colour: the root of the last search that reached it, and from where.
    let mut reached = meter.filled((NONE, NONE), sites).await;
    let mut queue = Vec::new();
    for root in problem.sites() {
        meter.spend(2).await;
        if partner[root] != NONE {
            continue;
        }
        queue.clear();
        queue.push(root as u32);
        let mut next = 0;
        let mut end = 'search: loop {
            let Some(&site) = queue.get(next) else {
                let cell = problem.layout.cell_of(root);
                let cells = queue.len() as u64;
                return Err(if cells == 1 {
                    Cause::Uncoverable { cell }
                } else {
                    Cause::Unmatched { cell, cells }
                });
            };
            next += 1;
            for other in problem.neighbours(site as usize) {
                if reached[other].0 != root as u32 && class_of_pair(problem, site, other as u32).is_some() {
                    reached[other] = (root as u32, site);
                    if partner[other] == NONE {
                        break 'search other as u32;
                    }
                    queue.push(partner[other]);
                }
            }
            meter.spend(25).await;
        };
        while end != NONE {
            let site = reached[end as usize].1;
            partner[end as usize] = site;
            end = std::mem::replace(&mut partner[site as usize], end);
        }
    }
    let mut solution = Solution { slot_of: vec![0; sites], class_of: Vec::with_capacity(problem.k) };
    for site in problem.sites().filter(|&site| partner[site] as usize > site) {
        let slot = solution.class_of.len() as u32;
        (solution.slot_of[site], solution.slot_of[partner[site] as usize]) = (slot, slot);
        solution
            .class_of
            .extend(class_of_pair(problem, site as u32, partner[site]).map(|class| class as u32));
        meter.spend(10).await;
    }
    Ok(solution)
}

fn class_of_pair(problem: &Problem, one: u32, other: u32) -> Option<usize> {
    let sum = (problem.amount(one as usize) + problem.amount(other as usize)).sum;
    class_of(problem, &[one, other]).filter(|&class| problem.classes[class].bounds.sum.contains(sum))
}
