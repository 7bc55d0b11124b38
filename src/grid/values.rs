//! The values of a map, apart from its shape.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bitvec::vec::BitVec;

/// A value or a hole for each place of a map, whatever its shape: the cells of a grid, or the nodes of a graph. Cloning is cheap.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Values(Arc<SharedValues>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct SharedValues {
    /// The value of each place, with 0 at a hole.
    numbers: Vec<u32>,
    holes: BitVec,
    /// The number of places that are not holes.
    count: usize,
    total: u64,
    source: Source,
}

impl Values {
    /// The values `numbers`, with a hole wherever `holes` has a set bit. `holes` may be the shorter, and is then
    /// padded with zeros.
    pub(super) fn new(numbers: Vec<u32>, mut holes: BitVec) -> Self {
        let count = numbers.len() - holes.count_ones();
        let total = numbers.iter().copied().map(u64::from).sum();
        holes.resize(numbers.len(), false);
        Self(Arc::new(SharedValues { numbers, holes, count, total, source: Source::default() }))
    }

    pub(crate) fn without_holes(numbers: Vec<u32>) -> Self {
        Self::new(numbers, BitVec::new())
    }

    /// The value of each place, with 0 at a hole.
    #[inline]
    pub(crate) fn numbers(&self) -> &[u32] {
        &self.0.numbers
    }

    /// The number of places, holes included.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.numbers.len()
    }

    /// The number of places that are not holes.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.0.count
    }

    pub(crate) fn total(&self) -> u64 {
        self.0.total
    }

    /// The value of a place, or `None` at a hole.
    #[inline]
    pub(crate) fn at(&self, index: usize) -> Option<u32> {
        let is_hole = self.count() < self.len() && self.0.holes[index];
        if is_hole { None } else { Some(self.0.numbers[index]) }
    }

    /// The indices of the places that are not holes, ascending.
    pub(crate) fn indices(&self) -> impl Iterator<Item = usize> + Clone + fmt::Debug {
        self.0.holes.iter_zeros()
    }

    pub(crate) fn source(&self) -> &Source {
        &self.0.source
    }

    pub(crate) fn set_source(&mut self, source: Source) {
        Arc::make_mut(&mut self.0).source = source;
    }
}

/// How a map's values were scaled when they were read from a file, and where a raster lies. Equality, hashing and
/// `Display` ignore it.
#[derive(Debug, Clone, Default)]
pub struct Source {
    /// The reader multiplied every value by ten to this power.
    pub decimals: u32,
    /// Whether some value still had a fraction after it was multiplied by 10^`decimals`, and so was rounded.
    pub is_rounded: bool,
    /// A raster's header lines for its corner and cell size, in ESRI's form. Each ends in a newline.
    pub georeference: Option<String>,
}

impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Source {}

impl Hash for Source {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
