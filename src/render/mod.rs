//! Pictures of partitions.

mod raster;
#[cfg(feature = "svg")]
mod svg;
