//! Listing every partition.

mod dag_walk;
mod finder;
mod iter;
mod lister;
mod listing;
mod writer;

#[cfg(test)]
pub use finder::Finder;
pub use iter::{Iter, Partitions};
#[cfg(test)]
pub use lister::Lister;
pub use listing::Listing;
