//! Pictures of partitions.

mod svg;
