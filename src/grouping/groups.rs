//! A borrowed view of one grouping.

use std::fmt;
use std::iter::FusedIterator;

/// One grouping, lent to the visitor of [`Groupings::visit`](super::Groupings::visit).
///
/// ```
/// use std::ops::ControlFlow;
///
/// equipart::grouping::by_sizes(&[7, 8, 9], &[1, 2])?.visit(|groups| {
///     assert_eq!(groups.len(), 2);
///     assert_eq!(groups.get(1), Some(&[&8, &9][..]));
///     assert_eq!(groups.iter().map(<[_]>::len).sum::<usize>(), 3);
///     ControlFlow::Break(())
/// });
/// # Ok::<(), equipart::Error>(())
/// ```
pub struct Groups<'a, T> {
    items: &'a [&'a T],
    bounds: &'a [usize],
}

impl<'a, T> Groups<'a, T> {
    pub(super) fn new(items: &'a [&'a T], bounds: &'a [usize]) -> Self {
        Self { items, bounds }
    }

    /// The number of groups.
    #[must_use]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no groups, as in the one grouping of no items into no groups.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items of a group, counted from 0.
    #[must_use]
    pub fn get(&self, group: usize) -> Option<&'a [&'a T]> {
        let &[start, end, ..] = self.bounds.get(group..)? else { return None };
        Some(&self.items[start..end])
    }

    /// The items of each group in turn.
    #[must_use]
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = &'a [&'a T]> + DoubleEndedIterator + FusedIterator + Clone + use<'a, T>
    {
        let items = self.items;
        self.bounds.windows(2).map(move |bounds| &items[bounds[0]..bounds[1]])
    }
}

// Deriving these would demand them of `T`.
impl<T> Copy for Groups<'_, T> {}

impl<T> Clone for Groups<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: fmt::Debug> fmt::Debug for Groups<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
