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

/// Tells why an attempt gave up: a limit that has passed is an error, and an attempt that came to nothing is `None`.
pub fn unless_stopped<T>(attempt: Attempted<T>, meter: &Meter) -> Result<Option<T>, Stop> {
    match attempt {
        Ok(result) => Ok(Some(result)),
        Err(GaveUp) => meter.spend(0).map(|()| None),
    }
}
