//! Pictures of partitions.

mod raster;
mod svg;
