//! First labellings: every group connected and on its pins, and roughly balanced.

mod cuts;
mod grow;

pub use cuts::by_cuts;
pub use grow::by_growth;
