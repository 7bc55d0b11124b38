//! Checks a partition from the definition, without the library's verifier.

use equipart::Grid;

/// Whether the labels, in reading order, split a grid without holes into `k` connected groups of
/// equal size and equal sum.
pub fn partition(
    grid: &Grid,
    k: usize,
    labels: impl Iterator<Item = Option<usize>>,
) -> Result<(), &'static str> {
    let cols = grid.cols();
    let area = grid.rows() * grid.cols();
    // A cell's label is taken away when a flood reaches it.
    let mut labels: Vec<_> = labels.collect();
    if labels.len() != area || !labels.iter().all(|label| label.is_some_and(|group| group < k)) {
        return Err("not every cell is in one of the k groups");
    }
    let mut amounts = vec![None; k];
    for start in 0..area {
        let Some(group) = labels[start].take() else { continue };
        let mut size = 0;
        let mut sum = 0;
        let mut stack = vec![start];
        while let Some(cell) = stack.pop() {
            let row = cell / cols;
            let col = cell % cols;
            size += 1;
            sum += u64::from(grid.get((row, col)).ok_or("a hole is in a group")?);
            let sides = [
                (row > 0).then(|| cell - cols),
                (col > 0).then(|| cell - 1),
                (col + 1 < cols).then_some(cell + 1),
                (cell + cols < area).then_some(cell + cols),
            ];
            for side in sides.into_iter().flatten() {
                if labels[side].take_if(|label| *label == group).is_some() {
                    stack.push(side);
                }
            }
        }
        if amounts[group].replace((size, sum)).is_some() {
            return Err("a group is not connected");
        }
    }
    if amounts.iter().any(|amount| *amount != amounts[0]) {
        return Err("the groups differ in size or sum");
    }
    Ok(())
}

/// The library hands over no wrong partitions, so here the checker meets one of each kind.
pub fn test_itself() {
    let grid = Grid::from_rows([[1, 0, 0, 1], [1, 0, 0, 1]]).expect("the rows form a rectangle");
    let passes = |k, labels: &[usize]| partition(&grid, k, labels.iter().copied().map(Some)).is_ok();
    assert!(passes(2, &[0, 0, 1, 1, 0, 0, 1, 1]));
    assert!(!passes(2, &[0, 0, 1, 1, 0, 0, 1]), "a cell is left out");
    assert!(!passes(2, &[0, 0, 2, 2, 0, 0, 2, 2]), "a label is too large");
    assert!(!passes(3, &[0, 0, 1, 1, 0, 0, 1, 1]), "a group is empty");
    assert!(!passes(2, &[0, 1, 1, 1, 0, 1, 1, 1]), "the sizes differ");
    assert!(!passes(4, &[0, 1, 2, 3, 0, 1, 2, 3]), "the sums differ");
    assert!(!passes(2, &[0, 0, 1, 1, 1, 1, 0, 0]), "groups meet at corners and around the edge");
}
