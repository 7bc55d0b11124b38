//! What the rest of the program needs to know of a grid or a graph.

use std::path::Path;

use equipart::partition::Map;
use equipart::{Balance, Error, Partition, Search};

use crate::failure::Failure;
use crate::options::Options;

pub type Place<S> = <<S as Source>::Map as Map>::Place;
pub type Pair<S> = (Place<S>, Place<S>);

/// A map as it was read, with the command line's way of naming its places and its partitions.
pub trait Source: Sized {
    type Map: Map;

    /// A search with the neighbours that the options give, and no rules yet.
    fn search(&mut self, options: &Options) -> Result<Search<Self::Map>, Failure>;
    /// Adds the layer that `--layer` calls `name`.
    fn with_layer(
        &self,
        search: Search<Self::Map>,
        name: &str,
        rule: Balance,
        options: &Options,
    ) -> Result<Search<Self::Map>, Failure>;
    /// Reads two places from an argument.
    fn pair(&self, text: &str) -> Result<Pair<Self>, Failure>;
    /// The places and groups of `--pin` and of `--pins`.
    fn pins(&self, options: &Options) -> Result<Vec<(Place<Self>, usize)>, Failure>;

    fn read_start(&self, path: &Path) -> Result<Partition<Self::Map>, Failure>;
    /// Reads the file of `--verify`. The inner error is for labels that can be read, but are no partition of the map.
    fn read_labelling(&self, path: &Path) -> Result<Result<Partition<Self::Map>, Error>, Failure>;
    /// The partition in which group `g` has the number `names[g]`.
    fn renamed(partition: &Partition<Self::Map>, names: &[usize]) -> Result<Partition<Self::Map>, Error>;

    /// What goes to standard output, without a last line break.
    fn printed(&self, partition: &Partition<Self::Map>, is_coloured: bool) -> String;
    /// What `--labels` writes.
    fn labels(&self, partition: &Partition<Self::Map>) -> String;
    /// What `--raster` writes, if the map is a grid.
    fn raster(partition: &Partition<Self::Map>) -> Option<String>;
}
