//! Makes each layer of states from the one before, within the memory limit.

use std::mem::take;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Failure;
use super::merge::{Bucket, Merger, bytes_of};
use super::packing::{Key, Span};
use super::plan::Plan;
use super::workers::{Round, Worker};
use crate::partition::census::weight::Weight;
use crate::partition::control::Meter;
use crate::partition::find::Settings;

/// After a layer with fewer bytes, the next is done before another thread would be of help.
const SHARED_FROM: usize = 1 << 18;

/// By shape.
pub type Layer<K, W> = Vec<Bucket<K, W>>;

struct Sweep<'a, K, W> {
    plan: &'a Plan<K>,
    keeps_all: bool,
    settings: Settings,
    /// The bytes of the plan and the layers, and those of the last layer's buckets.
    used: usize,
    last_bytes: usize,
    /// Kept from one small layer to the next, because a long strip has very many.
    spare: Merger<K, W>,
    /// Shapes with states are the best guide to the work that there is beforehand.
    shapes_done: f64,
    shapes: f64,
    meter: &'a Meter,
}

/// The last layer, and if `keeps_all` those before it, with their buckets sorted in parts.
pub async fn layers<K: Key, W: Weight>(
    plan: &Plan<K>,
    keeps_all: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Vec<Layer<K, W>>, Failure> {
    let mut layer: Layer<K, W> = vec![Box::new([(K::ZERO, W::from(1))])];
    let mut sweep = Sweep {
        plan,
        keeps_all,
        settings,
        used: plan.bytes + size_of_val(&layer[..]) + bytes_of(&layer[0]),
        last_bytes: 0,
        spare: Merger::default(),
        shapes_done: 0.0,
        shapes: 0.0,
        meter,
    };
    for spans in &plan.spans[1..] {
        sweep.shapes += live_shapes(spans);
        meter.spend(5 + spans.len() as u64).await;
    }
    let mut layers = Vec::new();
    for index in 0..plan.spans.len() - 1 {
        let next = sweep.cross(index, &mut layer).await?;
        let before = std::mem::replace(&mut layer, next);
        if keeps_all {
            layers.push(before);
            continue;
        }
        sweep.used -= size_of_val(&before[..]);
        for bucket in before {
            sweep.used -= bytes_of(&bucket);
            meter.spend(10).await;
        }
    }
    layers.push(layer);
    Ok(layers)
}

fn live_shapes<K: Key>(spans: &[Span<K>]) -> f64 {
    spans.iter().filter(|span| !span.is_empty()).count() as f64
}

impl<K: Key, W: Weight> Sweep<'_, K, W> {
    /// The next layer. Unless all are kept, this frees buckets of `before` as soon as they are used up.
    async fn cross(&mut self, index: usize, before: &mut Layer<K, W>) -> Result<Layer<K, W>, Failure> {
        let Self { plan, keeps_all, meter, .. } = *self;
        let (crossing, spans) = (&plan.crossing(index), &plan.spans[index + 1]);
        let mut after: Layer<K, W> = meter.filled(Bucket::default(), spans.len()).await;
        let mut workers = vec![Worker::new(take(&mut self.spare))];
        if take(&mut self.last_bytes) >= SHARED_FROM {
            workers.resize_with(self.settings.threads, || Worker::new(Merger::default()));
        }
        let mut last_uses = crossing.inlets.last_uses.iter().peekable();
        let (next_shape, share) = (&AtomicUsize::new(0), live_shapes(spans));
        self.used += size_of_val(&after[..]);
        let mut finished = 0;
        while finished < spans.len() {
            let taken = self.used + workers.iter().map(|worker| worker.reserved).sum::<usize>();
            let room = self.settings.memory.checked_sub(taken).ok_or(Failure::OutOfMemory)?.into();
            let round = Round { plan, crossing, before, spans, next_shape, room, keeps_all };
            meter.spend(300 + crossing.steps.cost + round.run(&mut workers)).await;
            for worker in &mut workers {
                worker.failure.map_or(Ok(()), Err)?;
                for (shape, bucket) in worker.made.drain(..) {
                    let bytes = bytes_of(&bucket);
                    (self.used, self.last_bytes) = (self.used + bytes, self.last_bytes + bytes);
                    after[shape] = bucket;
                }
            }
            let next = next_shape.load(Relaxed).min(spans.len());
            finished = workers.iter().filter_map(|worker| worker.shape).fold(next, usize::min);
            let is_used_up = |last: &&(u32, u32)| !keeps_all && (last.0 as usize) < finished;
            while let Some(&(_, source)) = last_uses.next_if(is_used_up) {
                self.used -= before.get_mut(source as usize).map_or(0, |bucket| bytes_of(&take(bucket)));
            }
            meter.set_fraction(
                (self.shapes_done + share * finished as f64 / spans.len() as f64) / self.shapes,
            );
        }
        self.shapes_done += share;
        if workers[0].reserved < SHARED_FROM {
            self.spare = take(&mut workers[0].merger);
        }
        Ok(after)
    }
}
