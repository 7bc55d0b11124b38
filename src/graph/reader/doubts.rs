//! Refuses a table of nodes in which an index or a row of totals could pass for data.

use super::document::bare;
use super::table::{Ids, Table};
use crate::Error;
use crate::graph::Edges;
use crate::input::is_one_of;
use crate::text::quoted_name;

/// With fewer rows, that the last is the sum of the others is often chance.
const MIN_ROWS_WITH_TOTALS: usize = 4;

/// Whether a header is the one that pandas or R gives to the numbers of rows.
pub(super) fn is_unnamed(header: &str) -> bool {
    matches!(bare(header), "" | "Unnamed: 0")
}

/// A first column without a name holds the ids only if no other column could. `value` is not one that could.
pub(super) fn refuse_index(
    table: &Table,
    ids: &Ids,
    edges: &Edges,
    value: Option<&str>,
) -> Result<(), Error> {
    let names = &table.index.names;
    if !is_unnamed(&names[0]) {
        return Ok(());
    }
    for (column, name) in names.iter().enumerate().skip(1).filter(|(_, name)| Some(name.as_str()) != value) {
        let Ok(other) = table.names(column) else { continue };
        let has = |node: usize| edges.of(node).is_empty() || other.numbers.contains_key(&ids.names[node]);
        if other.names != ids.names && (0..ids.names.len()).all(has) {
            return Err(table.error(format!(
                "the ids could be the first column, which has no name, or {}: name the first column, or delete it",
                quoted_name(name)
            )));
        }
    }
    Ok(())
}

/// A spreadsheet's row of totals would pass for an island that doubles the sum.
pub(super) fn refuse_totals(table: &Table, ids: &Ids, edges: &Edges) -> Result<(), Error> {
    let (nodes, is_island) = (ids.names.len(), |node: usize| edges.of(node).is_empty());
    let refuse = |node: usize, advice: &str| {
        let name = quoted_name(&ids.names[node]);
        Err(table
            .error_at_node(node, format!("{name} has no edges and looks like a row of totals: {advice}")))
    };
    let is_called_so = |node: usize| is_one_of(&ids.names[node], &["total", "totals", "grand total", "sum"]);
    if let Some(node) = (0..nodes).find(|&node| is_island(node) && is_called_so(node)) {
        return refuse(node, "delete or rename it");
    }
    let is_odd_one_out = is_island(nodes - 1) && !(0..nodes).all(is_island);
    if nodes >= MIN_ROWS_WITH_TOTALS && is_odd_one_out && ends_with_sums(table) {
        return refuse(nodes - 1, "delete it, or move it up if it is a node");
    }
    Ok(())
}

/// Whether the last row has the sum of each column that is all numbers, and one sum is not zero.
fn ends_with_sums(table: &Table) -> bool {
    let mut has_sum = false;
    for column in 1..table.index.names.len() {
        let Ok(mut numbers) = table.floats(column) else { continue };
        let last = numbers.pop().unwrap_or_default();
        // A spreadsheet adds up more digits than it shows.
        let slack = if numbers.iter().all(|number| number.fract() == 0.0) { 0.0 } else { last.abs() * 1e-3 };
        if (numbers.iter().sum::<f64>() - last).abs() > slack {
            return false;
        }
        has_sum |= last != 0.0;
    }
    has_sum
}
