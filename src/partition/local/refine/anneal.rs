//! Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) of all borders at once.

use super::energy::Energy;
use super::moves::Annealer;
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::params::{COOLING, Cooling, Settling, Weights};
use crate::partition::local::parts::Parts;
use crate::runtime::{Meter, Random, Stop, Work};

/// The most proposals between two pauses.
const BATCH: usize = 5000;

/// Brings the groups near their windows, at one temperature. It gives up if they are jammed.
pub async fn settle(
    parts: &mut Parts<'_>,
    plan: &Settling,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    let level = parts.level;
    let energy =
        Energy::new(parts, parts.level.quantities > 2 || !parts.level.sets.members.is_empty(), meter)?;
    let is_finest = level.height == 0;
    let mut annealer = Annealer::new(parts, energy, plan.mix, random, meter);
    annealer.energy.set_weights(annealer.parts, &plan.weights, meter);
    let mut error = 2.0 * plan.settled_error;
    let mut to_beat = f64::INFINITY;
    let mut last_progress = 0;
    for sweep in 0..*plan.sweeps.end() {
        let proposals = 4 * annealer.active_border();
        for made in (0..proposals).step_by(BATCH) {
            annealer.propose(BATCH.min(proposals - made), is_finest)?;
            meter.pause().await?;
        }
        update_prices(&mut annealer, &plan.weights, plan.price_speed)?;
        error = 0.7 * error + 0.3 * annealer.energy.mean_error(annealer.parts);
        if is_finest && annealer.parts.is_valid()
            || sweep >= *plan.sweeps.start() && error < plan.settled_error
        {
            return Ok(());
        }
        if sweep >= *plan.sweeps.start() && error < to_beat {
            to_beat = 0.9 * error;
            last_progress = sweep;
        } else if sweep > last_progress + plan.patience {
            break;
        }
    }
    if error < plan.jammed_error { Ok(()) } else { Err(GaveUp) }
}

/// Shortens the borders by cooling, and cools again for as long as that brings large errors down.
pub fn cool(parts: &mut Parts, plan: &Cooling, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let sweeps = (plan.sweeps * libm::pow(COOLING.coarser_effort, parts.level.height as f64))
        .min(plan.most_sweeps) as usize;
    let energy = Energy::new(parts, true, meter)?;
    let annealer = &mut Annealer::new(parts, energy, COOLING.mix, random, meter);
    cool_once(annealer, plan, &plan.first, sweeps)?;
    let mut to_beat = f64::INFINITY;
    while let Some(again) = &plan.again
        && let error = annealer.energy.mean_error(annealer.parts)
        && (COOLING.settled_error..to_beat).contains(&error)
    {
        to_beat = 0.9 * error;
        cool_once(annealer, plan, again, 2 * sweeps)?;
    }
    Ok(())
}

fn cool_once(annealer: &mut Annealer, plan: &Cooling, first: &Weights, sweeps: usize) -> Result<(), Stop> {
    for sweep in 1..=sweeps + COOLING.frozen_sweeps {
        let weights = if sweep <= sweeps {
            first.towards(&plan.cold, sweep as f64 / sweeps as f64)
        } else {
            plan.frozen
        };
        annealer.energy.set_weights(annealer.parts, &weights, annealer.meter);
        annealer.sweep()?;
        update_prices(annealer, &COOLING.rates, 1.0)?;
        annealer.meter.spend(300)?;
    }
    Ok(())
}

fn update_prices(annealer: &mut Annealer, rates: &Weights, speed: f64) -> Result<(), Stop> {
    for group in annealer.parts.targets.groups() {
        annealer.energy.update_prices(annealer.parts, group, rates, speed);
        annealer.meter.spend(15 * annealer.parts.level.quantities as Work)?;
    }
    Ok(())
}
