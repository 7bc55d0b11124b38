//! Refutes a grid by one hard spot: the groups through a few cells can't cover even those.

use std::sync::Arc;

use super::search::CoverSearch;
use crate::partition::bounds::sum_bound::BoundedSubsets;
use crate::partition::exact::Step;
use crate::partition::graph::Node;
use crate::partition::model::{Candidates, Matrix, Problem};
use crate::partition::result::{Ended, Proof};
use crate::runtime::{Meter, Stop};

/// After listing the groups of this many cells, it tries to cover them.
const STAGES: [usize; 7] = [1, 3, 6, 10, 15, 21, 28];

/// Tries to cover the cells that the sum bound picks. If it can't, there is no partition.
pub async fn refute(problem: &Arc<Problem>, meter: &Meter) -> Result<(), Ended> {
    for is_lowland in [true, false] {
        let mut subsets = BoundedSubsets::new(problem, is_lowland, meter).await?;
        let roots = subsets.worst_cells(STAGES[STAGES.len() - 1], meter)?;
        for (count, &root) in (1..).zip(&roots) {
            if !subsets.list(root, meter).await? {
                break;
            }
            let at = problem.graph.place(roots[0]);
            if subsets.found.is_empty() {
                return Err(Proof::Uncoverable { at }.into());
            } else if !STAGES.contains(&count) {
                continue;
            }
            let mut search = search_over(problem, subsets.found.clone(), meter)?;
            search.require_only(&roots[..count]);
            let step = loop {
                meter.pause().await?;
                match search.advance(meter) {
                    Step::Paused => {}
                    step => break step,
                }
            };
            if step == Step::Exhausted {
                return Err(Proof::CrowdedRegion { at, cells: count }.into());
            }
        }
    }
    Ok(())
}

/// A search among the groups that stand back to back in `nodes`.
fn search_over(problem: &Arc<Problem>, nodes: Vec<Node>, meter: &Meter) -> Result<CoverSearch, Stop> {
    let matrix = Matrix::new(
        problem,
        Arc::new(Candidates::of_one_size(problem.hull.size.max as usize, nodes)),
        meter,
    )?;
    CoverSearch::new(problem, Arc::new(matrix), 0, meter)
}
