//! Chooses among the methods by the border that each has lately saved for its work, as in adaptive large
//! neighbourhood search (Ropke and Pisinger, 2006).

use super::method::Method;
use crate::partition::model::Problem;
use crate::partition::runtime::{Random, Work};

/// The part of the record that each round keeps.
const MEMORY: f64 = 0.7;

/// Every method is credited with this part of the record of all, so that none is given up for good.
const CREDIT: f64 = 0.04;

struct Record {
    method: Method,
    /// How much it is favoured over others with the same record.
    weight: f64,
    gain: f64,
    work: f64,
}

pub struct Yields([Record; 4]);

impl Yields {
    pub fn new(problem: &Problem, has_start: bool) -> Self {
        let (cuts, others) = (f64::from(problem.unpinned_groups() > 1), f64::from(!has_start));
        let weights = [
            (Method::Cuts, cuts * others),
            (Method::Polish, 1.0),
            (Method::VCycle, 0.3 * others),
            (Method::Multilevel, others),
        ];
        Self(weights.map(|(method, weight)| Record { method, weight, gain: 0.0, work: 0.0 }))
    }

    pub fn record(&mut self, method: Method, gain: u64, work: Work) {
        for record in self.0.iter_mut().filter(|record| record.method == method) {
            (record.gain, record.work) = (record.gain + gain as f64, record.work + work as f64);
        }
    }

    pub fn fade(&mut self) {
        for record in &mut self.0 {
            (record.gain, record.work) = (MEMORY * record.gain, MEMORY * record.work);
        }
    }

    pub fn draw(&self, random: &mut Random) -> Method {
        let (gain, work) = self.0.iter().fold((1.0, 1.0), |all, own| (all.0 + own.gain, all.1 + own.work));
        let chance = |own: &Record| own.weight * (own.gain + CREDIT * gain) / (own.work + CREDIT * work);
        let mut left = f64::from(random.unit()) * self.0.iter().map(chance).sum::<f64>();
        let drawn = self.0.iter().find(|own| {
            left -= chance(own);
            left < 0.0
        });
        drawn.map_or(Method::Polish, |own| own.method)
    }
}
