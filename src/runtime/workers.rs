//! The other threads of a search.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Builder, Thread};
use std::time::Duration;

use super::{Control, MILLISECOND, Meter, Stop};

/// Lets the calling thread wait for the others.
pub struct Workers {
    running: AtomicUsize,
    caller: Thread,
}

/// Runs `own` on the calling thread, and `other` on each of `threads - 1` more, with their numbers from 1.
///
/// When `own` returns, the others' meters stop them. A panic in one reaches the caller. If the system refuses a thread, as
/// a browser does, its task does not run, so the caller must be able to do without it.
pub fn in_parallel(
    threads: usize,
    other: &(dyn Fn(usize, &Meter) + Sync),
    own: &mut dyn FnMut(&Workers) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let workers = &Workers { running: 0.into(), caller: thread::current() };
    let halt = Arc::new(AtomicBool::new(false));
    thread::scope(|scope| {
        let mut handles = Vec::new();
        for number in 1..threads {
            let control = Control { halt: Some(Arc::clone(&halt)), ..Control::default() };
            workers.running.fetch_add(1, Ordering::Relaxed);
            let running = OnDrop(|| {
                workers.running.fetch_sub(1, Ordering::Release);
                workers.caller.unpark();
            });
            handles.extend(Builder::new().spawn_scoped(scope, move || {
                let _running = running;
                other(number, &Meter::new(control));
            }));
        }
        let halting = OnDrop(|| halt.store(true, Ordering::Relaxed));
        let result = own(workers);
        drop(halting);
        for handle in handles {
            handle.join().unwrap_or_else(|panic| resume_unwind(panic));
        }
        result
    })
}

/// Does the jobs with the numbers below `count` on up to this many threads, which take them in order. Gives their results in that order.
pub fn share_jobs<T: Send>(
    count: usize,
    threads: usize,
    job: &(dyn Fn(usize, &Meter) -> Result<T, Stop> + Sync),
    meter: &Meter,
) -> Result<Vec<T>, Stop> {
    if threads.min(count) <= 1 {
        return (0..count).map(|number| job(number, meter)).collect();
    }
    let results = Mutex::new((0..count).map(|_| None).collect::<Vec<_>>());
    let keep_result = |number: usize, meter: &Meter| {
        let result = job(number, meter);
        results.lock().unwrap_or_else(PoisonError::into_inner)[number] = Some(result);
    };
    run_jobs(count, threads, &keep_result, meter)?;
    results.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten().collect()
}

/// Runs numbered jobs on several threads. Ends when every job has been run, or with an error at a limit of the calling thread.
fn run_jobs(
    count: usize,
    threads: usize,
    job: &(dyn Fn(usize, &Meter) + Sync),
    meter: &Meter,
) -> Result<(), Stop> {
    let taken = AtomicUsize::new(0);
    let work = |meter: &Meter| -> Result<(), Stop> {
        while let number = taken.fetch_add(1, Ordering::Relaxed)
            && number < count
        {
            job(number, meter);
            meter.spend(0)?;
        }
        Ok(())
    };
    in_parallel(threads.min(count), &|_, meter| _ = work(meter), &mut |workers| {
        work(meter)?;
        workers.wait(meter)
    })
}

impl Workers {
    /// Waits until every other thread has ended by itself, and keeps an eye on the limits meanwhile.
    pub fn wait(&self, meter: &Meter) -> Result<(), Stop> {
        while self.running.load(Ordering::Acquire) > 0 {
            thread::park_timeout(Duration::from_millis(1));
            meter.spend(MILLISECOND)?;
        }
        Ok(())
    }
}

/// Runs a closure when it is dropped, even in a panic, which would otherwise leave another thread waiting for ever.
pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "a fault in a task"]
    fn a_panic_reaches_a_caller_that_waits() {
        _ = in_parallel(2, &|_, _| panic!("a fault in a task"), &mut |workers| {
            workers.wait(&Meter::default())
        });
    }

    #[test]
    #[should_panic = "a fault in a task"]
    fn a_panic_reaches_a_caller_that_has_its_answer() {
        _ = in_parallel(2, &|_, _| panic!("a fault in a task"), &mut |_| Ok(()));
    }

    #[test]
    #[should_panic = "a fault in the caller"]
    fn a_panic_in_the_caller_stops_the_others() {
        _ = in_parallel(2, &|_, meter| while meter.spend(1).is_ok() {}, &mut |_| {
            panic!("a fault in the caller")
        });
    }
}
