//! Makes each layer of states from the one before, on several threads and within the memory limit.

use std::mem::take;
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::layer::{Failure, Layer, Page, page_bytes};
use super::packing::PackedKey;
use super::plan::SweepPlan;
use super::worker::{Job, PagePool, ReadPage, Worker};
use crate::partition::count::path_count::PathCount;
use crate::runtime::{Budget, Meter, Settings, Stop, Work, in_parallel};

/// After a layer with fewer pages, the next is done before another thread would be of help.
const SHARED_FROM: usize = 4;

struct Sweep<'a, K, W> {
    plan: &'a SweepPlan<K>,
    keeps_all: bool,
    budget: &'a Budget,
    /// The caller's first.
    workers: Vec<Mutex<Worker<K, W>>>,
    spare: Vec<Page<K, W>>,
    meter: &'a Meter,
}

/// The last layer, and if `keeps_all` those before it, with their segments sorted.
pub fn layers<K: PackedKey, W: PathCount>(
    plan: &SweepPlan<K>,
    keeps_all: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Vec<Layer<K, W>>, Failure> {
    let workers = (0..settings.threads).map(|_| Mutex::default()).collect();
    let budget = &Budget::new(settings.memory);
    let mut sweep = Sweep { plan, keeps_all, budget, workers, spare: Vec::new(), meter };
    let mut layers = Vec::new();
    let mut layer = Layer::first();
    sweep.budget.take(plan.bytes + layer.index_bytes() + page_bytes(&layer.page(0)))?;
    let signatures_before = signatures_before(plan, meter)?;
    let signatures = signatures_before[plan.spans.len() - 1];
    for (index, ends) in signatures_before.windows(2).enumerate() {
        let report =
            |share: f64| meter.control().set_fraction((ends[0] + share * (ends[1] - ends[0])) / signatures);
        let job = sweep.job(index, layer)?;
        layer = sweep.run(&job, &report)?;
        let Job { before, pool, .. } = job;
        let PagePool { spare, in_use } = pool.into_inner().unwrap_or_else(PoisonError::into_inner);
        sweep.spare = spare;
        for page in in_use {
            sweep.spare.push(before.take_page(page.number as usize));
        }
        if keeps_all {
            layers.push(before);
        } else {
            sweep.budget.give_back(before.index_bytes());
        }
    }
    layers.push(layer);
    Ok(layers)
}

/// By layer: the signatures with states in the layers before it. They are the best estimate of the work.
fn signatures_before<K: PackedKey>(plan: &SweepPlan<K>, meter: &Meter) -> Result<Vec<f64>, Stop> {
    let mut before = vec![0.0];
    let mut total = 0.0;
    for spans in &plan.spans[1..] {
        total += spans.iter().filter(|span| !span.is_empty()).count() as f64;
        before.push(total);
        meter.spend(5 + spans.len() as Work)?;
    }
    Ok(before)
}

/// The pages, from the last signature that reads each.
fn latest_first(last_uses: &[u32]) -> Vec<ReadPage> {
    let mut keys: Vec<u64> =
        (0..last_uses.len()).map(|page| u64::from(!last_uses[page]) << 32 | page as u64).collect();
    keys.sort_unstable();
    keys.iter()
        .map(|&key| ReadPage { number: key as u32, last_use: last_uses[key as u32 as usize] })
        .collect()
}

impl<'a, K: PackedKey, W: PathCount> Sweep<'a, K, W> {
    fn job(&mut self, index: usize, before: Layer<K, W>) -> Result<Job<'a, K, W>, Stop> {
        let step = self.plan.layer_step(index);
        let mut in_use = Vec::new();
        if !self.keeps_all {
            let mut last_uses = vec![0; before.page_count()];
            for segment in &before.segments {
                let last_use = &mut last_uses[segment.page as usize];
                *last_use = step.inlets.last_uses[segment.signature as usize].max(*last_use);
                self.meter.spend(3)?;
            }
            in_use = latest_first(&last_uses);
        }
        self.meter.spend(500 + 2 * step.steps.cost)?;
        let lanes = if before.page_count() < SHARED_FROM { 1 } else { self.workers.len() };
        Ok(Job {
            plan: self.plan,
            before,
            index,
            sorts: self.keeps_all,
            budget: self.budget,
            next_signature: AtomicUsize::new(0),
            positions: (0..lanes).map(|_| AtomicUsize::new(0)).collect(),
            pool: PagePool { spare: take(&mut self.spare), in_use }.into(),
        })
    }

    fn run(&mut self, job: &Job<'_, K, W>, report: &dyn Fn(f64)) -> Result<Layer<K, W>, Failure> {
        let lanes = job.positions.len();
        let first_failure = OnceLock::new();
        let work = |lane: usize, report: &dyn Fn(f64), meter: &Meter| {
            let mut worker = self.workers[lane].lock().unwrap_or_else(PoisonError::into_inner);
            if let Err(failure) = worker.run(job, lane, report, meter) {
                _ = first_failure.set(failure);
            }
        };
        if lanes == 1 {
            work(0, report, self.meter);
        } else {
            in_parallel(lanes, &|lane, meter| work(lane, &|_| (), meter), &mut |others| {
                work(0, report, self.meter);
                if first_failure.get().is_some() { Ok(()) } else { others.wait(self.meter) }
            })?;
        }
        if let Some(failure) = first_failure.into_inner() {
            return Err(failure);
        }
        let mut after = Layer::default();
        for worker in &mut self.workers[..lanes] {
            let worker = worker.get_mut().unwrap_or_else(PoisonError::into_inner);
            self.meter.spend(10 * worker.segments.len() as Work)?;
            after.append(take(&mut worker.pages), take(&mut worker.segments));
        }
        self.budget.take(after.index_bytes())?;
        Ok(after)
    }
}
