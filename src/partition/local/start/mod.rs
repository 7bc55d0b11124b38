//! First labellings: every group connected and on its pins, and roughly balanced.

mod cuts;
mod grow;
mod islands;
mod pins;

use super::goals::Goals;
use super::terrain::Terrain;
use crate::partition::runtime::{Meter, Random};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// Straight cuts. They can't honour pins.
    Cuts,
    Growth,
}

impl Start {
    /// Gives `None` if this draw did not work out. Another draw, or a finer terrain, may.
    pub async fn labels(
        self,
        terrain: &impl Terrain,
        goals: &Goals<'_>,
        random: &mut Random,
        meter: &Meter,
    ) -> Option<Vec<u32>> {
        let islands = islands::allot(terrain, goals, random, meter).await?;
        if self == Self::Cuts && !goals.problem.has_pins() {
            cuts::by_cuts(terrain, goals, &islands, random, meter).await
        } else {
            grow::by_growth(terrain, goals, &islands, random, meter).await
        }
    }
}
