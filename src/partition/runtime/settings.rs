//! What steers a search, without changing which partitions are valid.

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub seed: u64,
    pub memory: usize,
    /// At least 1.
    pub threads: usize,
    /// Whether `find` also shortens the borders.
    pub compact: bool,
    /// Whether a seed is worth some time for irregular shapes, where regular ones are there at once.
    pub natural_shapes: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, memory: 1 << 30, threads: 1, compact: false, natural_shapes: true }
    }
}
