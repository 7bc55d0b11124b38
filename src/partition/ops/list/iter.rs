//! The iterators over a listing.

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Listing;
use crate::partition::graph::{Map, Neighbourhood};
use crate::partition::result::{Labelling, Partition};
use crate::runtime::{Control, Meter};
use crate::{Error, Grid};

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
pub struct Iter<M = Grid> {
    listing: Listing,
    control: Control,
    neighbourhood: Arc<Neighbourhood>,
    kind: PhantomData<M>,
}

impl<M> Iter<M> {
    pub(crate) fn new(listing: Listing, control: Control, neighbourhood: &Arc<Neighbourhood>) -> Self {
        Self { listing, control, neighbourhood: Arc::clone(neighbourhood), kind: PhantomData }
    }
}

impl<M: Map> Iterator for Iter<M> {
    type Item = Result<Partition<M>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = next(&mut self.listing, &mut self.control);
        next.map(|next| next.map(|labelling| Partition::new(&self.neighbourhood, labelling.clone())))
    }
}

/// Only the time in here is on the clock.
fn next<'a>(listing: &'a mut Listing, control: &mut Control) -> Option<Result<&'a mut Labelling, Error>> {
    control.resume();
    let meter = Meter::new(std::mem::take(control));
    let next = listing.next(&meter);
    *control = meter.into_control();
    control.pause();
    next.transpose()
}

impl<M: Map> FusedIterator for Iter<M> {}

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
