//! Compressed rows: many short lists that stand back to back in one vector.
//!
//! ```text
//! rows    [a, b]  []  [c, d, e]
//! items   a b c d e
//! starts  0 2 2 5
//! ```

use std::ops::{Index, IndexMut, Range};

use crate::runtime::{Meter, Stop, cost};

/// A list of lists, called rows, that are stored back to back in one vector. Together they hold fewer than 2³² items.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Rows<T> {
    /// Where each row begins in `items`, and then where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T> Rows<T> {
    pub fn with_capacity(rows: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(rows + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items) }
    }

    /// Takes `items` as they are. `starts` has where each row begins among them, and then where the last one ends.
    pub fn from_starts(starts: Vec<u32>, items: Vec<T>) -> Self {
        debug_assert!(starts.is_sorted() && starts.last() == Some(&(items.len() as u32)));
        Self { starts, items }
    }

    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }

    /// Sorts items into `rows` rows by a counting sort. Each item comes with the index of its row, and a row keeps its items in
    /// the order in which they came.
    pub fn grouped(
        rows: usize,
        entries: impl Iterator<Item = (usize, T)> + Clone,
        meter: &Meter,
    ) -> Result<Self, Stop>
    where
        T: Clone + Default,
    {
        let mut grouped = Self { starts: Vec::with_capacity(rows + 2), items: Vec::new() };
        grouped.regroup(rows, entries, meter)?;
        Ok(grouped)
    }

    /// Replaces all rows by what [`grouped`](Self::grouped) would give, and uses their memory again.
    pub fn regroup(
        &mut self,
        rows: usize,
        mut entries: impl Iterator<Item = (usize, T)> + Clone,
        meter: &Meter,
    ) -> Result<(), Stop>
    where
        T: Clone + Default,
    {
        // Entry `row + 1` first becomes the start of that row, and moves on to its end as the row fills.
        self.starts.clear();
        meter.grow(&mut self.starts, 0, rows + 2)?;
        let starts = &mut self.starts[..];
        // Entries often come from nested iterators, which `try_for_each` runs far quicker than a `for` loop does.
        entries.clone().try_for_each(|(row, _)| {
            starts[row + 2] += 1;
            meter.spend(cost::SCAN)
        })?;
        meter.for_each(2..starts.len(), cost::SCAN, |index| starts[index] += starts[index - 1])?;
        let total = starts[rows + 1] as usize;
        self.items.truncate(total);
        meter.grow(&mut self.items, T::default(), total)?;
        let items = &mut self.items[..];
        entries.try_for_each(|(row, item)| {
            items[starts[row + 1] as usize] = item;
            starts[row + 1] += 1;
            meter.spend(cost::TOUCH)
        })?;
        self.starts.pop();
        Ok(())
    }

    /// Adds an item to the row that the next [`end_row`](Self::end_row) will end.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    #[inline]
    pub fn push_row(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.end_row();
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where a row lies in [`items`](Self::items), and in any table that runs beside them.
    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    /// Where each row begins in [`items`](Self::items), and then where the last one ends.
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// The items of all rows, one row after another.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + DoubleEndedIterator + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }
}

impl<T> Index<usize> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.span(row)]
    }
}

impl<T> IndexMut<usize> for Rows<T> {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        let span = self.span(row);
        &mut self.items[span]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_keeps_the_order_within_a_row() {
        let entries = [(2, 'c'), (0, 'a'), (2, 'd'), (0, 'b'), (2, 'e')];
        let rows = Rows::grouped(4, entries.into_iter(), &Meter::default()).unwrap();
        assert!(rows.iter().eq([&['a', 'b'][..], &[], &['c', 'd', 'e'], &[]]));
    }
}
