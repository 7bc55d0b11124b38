//! To come.
#![allow(clippy::unused_async)]

use std::sync::Arc;

use num_bigint::BigUint;

use super::{OutOfMemory, Urn};
use crate::partition::control::Meter;
use crate::partition::find::Settings;
use crate::partition::problem::Problem;

pub async fn count(_: &Arc<Problem>, _: Settings, _: &Meter) -> Result<BigUint, OutOfMemory> {
    Err(OutOfMemory)
}

pub async fn urn(_: &Arc<Problem>, _: Settings, _: &Meter) -> Result<Option<Arc<dyn Urn>>, OutOfMemory> {
    Err(OutOfMemory)
}

pub fn applies(_: &Problem) -> bool {
    false
}
