//! A partition, or the reason why there is none.

use super::{Partition, Reason};

/// The answer of [`Search::find`](crate::Search::find).
///
/// ```
/// use equipart::{Outcome, Search};
///
/// match Search::new(&"156790808".parse()?, 3).find()? {
///     Outcome::Found(partition) => println!("{partition}"),
///     Outcome::Impossible(reason) => println!("none: {reason}"),
/// }
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[must_use]
pub enum Outcome {
    /// A partition that meets every rule.
    Found(Partition),
    /// It is proved that there is none. If sizes or sums are the trouble,
    /// [`Search::minimize`](crate::Search::minimize) finds the most even split instead.
    Impossible(Reason),
}

impl Outcome {
    /// The partition, if there is one.
    #[must_use]
    pub fn into_partition(self) -> Option<Partition> {
        match self {
            Self::Found(partition) => Some(partition),
            Self::Impossible(_) => None,
        }
    }
}
