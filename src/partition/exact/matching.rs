//! Groups of two cells are a perfect matching, which a bipartite graph gives in polynomial time (Kuhn, 1955).
//!
//! Each cell in turn looks for an *augmenting path*: one that alternates between possible pairs and chosen pairs, and ends at a cell
//! without a partner. Swapping the two kinds along the path pairs both of its ends:
//!
//! ```text
//! a . b═c . d      becomes      a═b . c═d
//! ```
//!
//! A cell that has a partner keeps having one. If a cell has no such path, the cells that its search reached have too few neighbours
//! between them, which is the proof. A search takes linear time at worst, and mostly ends at a neighbour.

use crate::partition::graph::{ClassId, NodeId};
use crate::partition::model::{Problem, Solution};
use crate::partition::result::{Ended, Proof};
use crate::runtime::{Meter, Random, cost};

/// This many random cells are matched first, so that the result depends on the seed. Each may cost a long augmenting path later.
const DRAWN_ROOTS: usize = 16;

/// Whether matching can decide the problem: it has uniform groups of two cells, on a bipartite graph.
pub fn accepts(problem: &Problem) -> bool {
    problem.has_uniform_groups() && problem.hull.size.max == 2 && problem.graph.has_chessboard_colours()
}

/// Matches each cell in turn along a shortest augmenting path. A cell without one can't be covered
/// together with those before it (Berge's lemma).
pub fn decide(problem: &Problem, seed: u64, meter: &Meter) -> Result<Solution, Ended> {
    let nodes = problem.graph.len();
    let mut partner = meter.filled(NodeId::NONE, nodes)?;
    // For each node that a search for an augmenting path has reached: the cell where the latest such search began, and the node
    // that it came from.
    let mut reached = meter.filled((NodeId::NONE, NodeId::NONE), nodes)?;
    let mut queue = Vec::new();
    let mut random = Random::new(seed);

    let drawn = NodeId::range(0..DRAWN_ROOTS.min(nodes)).map(|_| NodeId::new(random.below(nodes)));
    let drawn = drawn.filter(|&node| seed != 0 && problem.graph.is_cell(node));
    for root in drawn.chain(problem.graph.cells()) {
        meter.spend(cost::SCAN)?;
        if partner[root] != NodeId::NONE {
            continue;
        }
        queue.clear();
        queue.push(root);
        let mut next = 0;
        let mut end = 'search: loop {
            let Some(&node) = queue.get(next) else {
                let at = problem.graph.place(root);
                let cells = queue.len();
                let proof =
                    if cells == 1 { Proof::Uncoverable { at } } else { Proof::TooFewPartners { at, cells } };
                return Err(proof.into());
            };
            next += 1;
            for other in problem.graph.neighbours(node) {
                if reached[other].0 != root && class_of_pair(problem, node, other, meter).is_some() {
                    reached[other] = (root, node);
                    if partner[other] == NodeId::NONE {
                        break 'search other;
                    }
                    queue.push(partner[other]);
                }
            }
            meter.spend(cost::VISIT + 2 * cost::TOUCH)?;
        };
        while end != NodeId::NONE {
            let node = reached[end].1;
            partner[end] = node;
            end = std::mem::replace(&mut partner[node], end);
        }
    }
    let mut solution = Solution::blank(problem, meter)?;
    for node in problem.graph.cells().filter(|&node| partner[node] > node) {
        let group =
            solution.add_group(class_of_pair(problem, node, partner[node], meter).unwrap_or_default());
        solution.group_of[node] = group;
        solution.group_of[partner[node]] = group;
        meter.spend(2 * cost::TOUCH)?;
    }
    Ok(solution)
}

fn class_of_pair(problem: &Problem, one: NodeId, other: NodeId, meter: &Meter) -> Option<ClassId> {
    problem.classes_of(&[one, other], problem.amount_of([one, other]), meter).next()
}
