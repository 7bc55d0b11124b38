//! A borrowed view of one grouping.

use std::fmt;
use std::iter::FusedIterator;
use std::slice::Windows;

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
        (*self).into_iter()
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

impl<'a, T> IntoIterator for Groups<'a, T> {
    type Item = &'a [&'a T];
    type IntoIter = GroupsIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        GroupsIter { items: self.items, bounds: self.bounds.windows(2) }
    }
}

impl<'a, T> IntoIterator for &Groups<'a, T> {
    type Item = &'a [&'a T];
    type IntoIter = GroupsIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        (*self).into_iter()
    }
}

/// The items of each of the [`Groups`] in turn.
///
/// ```
/// use std::ops::ControlFlow;
///
/// let mut sizes = Vec::new();
/// equipart::grouping::by_sizes(&[7, 8, 9], &[1, 2])?.visit(|groups| {
///     for group in groups {
///         sizes.push(group.len());
///     }
///     ControlFlow::Break(())
/// });
/// assert_eq!(sizes, [1, 2]);
/// # Ok::<(), equipart::Error>(())
/// ```
pub struct GroupsIter<'a, T> {
    items: &'a [&'a T],
    bounds: Windows<'a, usize>,
}

impl<'a, T> Iterator for GroupsIter<'a, T> {
    type Item = &'a [&'a T];

    fn next(&mut self) -> Option<Self::Item> {
        self.bounds.next().map(|bounds| &self.items[bounds[0]..bounds[1]])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.bounds.size_hint()
    }
}

impl<T> DoubleEndedIterator for GroupsIter<'_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.bounds.next_back().map(|bounds| &self.items[bounds[0]..bounds[1]])
    }
}

impl<T> ExactSizeIterator for GroupsIter<'_, T> {}

impl<T> FusedIterator for GroupsIter<'_, T> {}

impl<T> Clone for GroupsIter<'_, T> {
    fn clone(&self) -> Self {
        Self { items: self.items, bounds: self.bounds.clone() }
    }
}

impl<T: fmt::Debug> fmt::Debug for GroupsIter<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.clone()).finish()
    }
}
