//! What a grid remembers of the file that it was read from.

use std::hash::{Hash, Hasher};

/// Takes no part in a grid's equality, hash or text.
#[derive(Clone, Default)]
pub(super) struct Source {
    pub(super) decimals: u32,
    pub(super) georeference: Option<String>,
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
