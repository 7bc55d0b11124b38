//! How an attempt ends without a result.

use crate::runtime::{Meter, Stop};

/// An attempt came to nothing, or was stopped. Local search proves nothing, so it need not tell the two apart: after a stop,
/// the meter refuses all further work too.
#[derive(Debug, Clone, Copy)]
pub struct GaveUp;

impl From<Stop> for GaveUp {
    fn from(_: Stop) -> Self {
        Self
    }
}

pub type Attempted<T> = Result<T, GaveUp>;

/// The result, if the attempt had one.
pub fn unless_stopped<T>(attempt: Attempted<T>, meter: &Meter) -> Result<Option<T>, Stop> {
    attempt.map(Some).or_else(|GaveUp| meter.spend(0).map(|()| None))
}
