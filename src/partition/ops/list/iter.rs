//! The iterators over a listing.

use std::iter::FusedIterator;

use super::Listing;
use crate::Error;
use crate::partition::result::Partition;
use crate::partition::runtime::Control;

/// The iterator of [`Search::iter`](crate::Search::iter). It ends after one `Err`.
///
/// ```
/// use equipart::{Grid, Partition, Search};
///
/// let listing = Search::new(&Grid::filled(2, 2, 1)?, 2).iter()?;
/// let all: Vec<Partition> = listing.collect::<Result<_, _>>()?;
/// assert_eq!(all.len(), 2);
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy"]
pub struct Iter {
    listing: Listing,
    control: Control,
}

impl Iter {
    pub(crate) fn new(listing: Listing, control: Control) -> Self {
        Self { listing, control }
    }
}

impl Iterator for Iter {
    type Item = Result<Partition, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.control.resume();
        let next = self.listing.next(&mut self.control).map(Option::<&Partition>::cloned);
        self.control.pause();
        next.transpose()
    }
}

impl FusedIterator for Iter {}

/// The iterator of [`partitions`](crate::partitions). See there for an example.
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy"]
pub struct Partitions(pub(crate) Iter);

impl Iterator for Partitions {
    type Item = Partition;

    fn next(&mut self) -> Option<Partition> {
        // Nothing can stop a search that has no limits. To end here would claim that there are no more.
        self.0.next().map(|next| next.expect("the verifier accepts what the engines find"))
    }
}

impl FusedIterator for Partitions {}
