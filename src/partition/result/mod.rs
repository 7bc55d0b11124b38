//! What a user gets back, and the verifier that checks it.

mod best;
mod csv;
mod outcome;
mod partition;
mod reason;
mod text;
mod verify;
mod violation;

pub use best::Best;
pub use outcome::Outcome;
pub use partition::{Group, HOLE, Partition};
pub use reason::{Ended, Lack, Proof, Reason, ReasonKind};
pub use text::Letters;
pub use verify::{amounts, violations};
pub use violation::{Violation, Violations};
