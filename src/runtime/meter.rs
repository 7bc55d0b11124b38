//! Counted work, by which searches are stopped and engines take turns.
//!
//! Every loop that grows with the input calls [`Meter::spend`], which returns an error once a limit has passed. The
//! outer loops of the portfolio's engines are also `async`, purely as coroutines, and call [`Meter::pause`] to let another
//! engine have a turn. Nothing else suspends, because a coroutine costs far more code than a function.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::{Control, Stop, Work};

/// The work between two looks at the limits: short enough to switch engines on easy grids, long
/// enough that switching costs nothing.
const SLICE: Work = 50_000;
/// Reading the clock takes longer than a quick closure of the user's. So while readings come less than `QUICK_CALLS` apart, this
/// many calls of such closures go by without a reading.
const UNWATCHED_CALLS: u8 = 7;
const QUICK_CALLS: Duration = Duration::from_micros(100);

/// A coroutine of any type. The body of an `async fn` is compiled again for each caller, so a large one with several callers is
/// handed out in this form.
pub type Coroutine<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Counts the work of one call on one thread.
#[derive(Debug)]
pub struct Meter {
    total: Cell<Work>,
    slice_end: Cell<Work>,
    /// Whether a slice has ended since the running engine was resumed.
    is_turn_over: Cell<bool>,
    /// The total work at which the task of the innermost [`within`](Self::within) is given up.
    budget_end: Cell<Work>,
    /// Why the search was stopped, if it was. Every further [`spend`](Self::spend) then gives this error again.
    stop: Cell<Option<Stop>>,
    /// How many more calls of the user's closures may go by without a look at the clock.
    unwatched_calls: Cell<u8>,
    control: RefCell<Control>,
}

impl Default for Meter {
    /// A meter with no limits.
    fn default() -> Self {
        Self::new(Control::default())
    }
}

impl Meter {
    /// A meter with the limits of `control`, whose count goes on from the work that `control` has recorded.
    #[inline]
    pub fn new(control: Control) -> Self {
        Self {
            total: control.work.into(),
            slice_end: (control.work + SLICE).into(),
            is_turn_over: false.into(),
            budget_end: Work::MAX.into(),
            stop: None.into(),
            unwatched_calls: 0.into(),
            control: control.into(),
        }
    }

    #[inline]
    pub fn into_control(self) -> Control {
        Control { work: self.total(), ..self.control.into_inner() }
    }

    /// Runs a task that no limit applies to.
    pub fn unlimited<T>(task: impl FnOnce(&Self) -> Result<T, Stop>) -> T {
        task(&Self::default()).expect("there is no limit to pass")
    }

    pub fn control(&self) -> std::cell::RefMut<'_, Control> {
        self.control.borrow_mut()
    }

    /// Counts work without a look at the limits.
    #[inline]
    pub fn charge(&self, work: Work) {
        self.total.set(self.total.get() + work);
    }

    /// Whether the slice is over, so that a search which can resume should return to its caller.
    #[inline]
    pub fn is_due(&self) -> bool {
        self.total.get() >= self.slice_end.get()
    }

    /// The work so far.
    #[inline]
    pub fn total(&self) -> Work {
        self.total.get()
    }

    /// Counts work, and looks at the limits if that ends the slice.
    #[inline]
    pub fn spend(&self, work: Work) -> Result<(), Stop> {
        self.charge(work);
        if self.is_due() { self.check() } else { Ok(()) }
    }

    /// Looks at the limits now, and begins a new slice.
    #[cold]
    pub fn check(&self) -> Result<(), Stop> {
        self.is_turn_over.set(true);
        self.slice_end.set(0);
        if self.stop.get().is_none() {
            self.stop.set(self.control().check(self.total()).err());
        }
        self.stop.get().map_or(Ok(()), Err)?;
        if self.total() >= self.budget_end.get() {
            return Err(Stop::WorkLimit);
        }
        self.slice_end.set(self.total() + SLICE);
        Ok(())
    }

    /// Calls a closure of the user's. It may take any time, which counted work can't show, so this also watches the clock.
    /// If a limit has passed, the next [`spend`](Self::spend) says so.
    #[inline]
    pub fn call<T>(&self, closure: impl FnOnce() -> T) -> T {
        let result = closure();
        match self.unwatched_calls.get().checked_sub(1) {
            Some(left) => self.unwatched_calls.set(left),
            None => self.watch_clock(),
        }
        result
    }

    fn watch_clock(&self) {
        if self.is_stopped() {
            return;
        }
        let mut control = self.control();
        let previous_look = control.last_look;
        if let Err(stop) = control.check_clock(self.total()) {
            self.stop.set(Some(stop));
            self.slice_end.set(0);
        } else if control.halt.is_none() && control.last_look.saturating_sub(previous_look) < QUICK_CALLS {
            self.unwatched_calls.set(UNWATCHED_CALLS);
        }
    }

    /// Whether a limit has passed. A loop that calls closures, and can't return an error, should then skip them.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stop.get().is_some()
    }

    /// Lets another engine run if a slice has ended.
    pub fn pause(&self) -> impl Future<Output = Result<(), Stop>> {
        poll_fn(|_| match self.spend(0) {
            Ok(()) if self.is_turn_over.get() => Poll::Pending,
            result => Poll::Ready(result),
        })
    }

    /// Gives an engine one turn.
    #[inline]
    pub fn resume<F: Future + ?Sized>(&self, engine: Pin<&mut F>) -> Poll<F::Output> {
        self.is_turn_over.set(false);
        engine.poll(&mut Context::from_waker(Waker::noop()))
    }

    /// Runs an engine alone, to its end.
    pub fn finish<T>(&self, engine: impl Future<Output = T>) -> T {
        let mut engine = pin!(engine);
        let turn_end = self.slice_end.get();
        let was_turn_over = self.is_turn_over.get();
        loop {
            if let Poll::Ready(result) = self.resume(engine.as_mut()) {
                // The caller may be an engine itself, whose own turn has ended meanwhile.
                self.is_turn_over.set(was_turn_over || self.total() >= turn_end);
                return result;
            }
        }
    }

    /// Runs `task`, or gives `None` if it has not ended after about this much work.
    pub fn within<T, E>(&self, budget: Work, task: impl FnOnce() -> Result<T, E>) -> Result<Option<T>, E> {
        let outer_end = self.budget_end.get();
        self.budget_end.set(outer_end.min(self.total().saturating_add(budget)));
        let result = task();
        // A failed `check` leaves `slice_end` at 0. If no limit has passed and no outer budget has run out, this budget was the
        // cause.
        let has_run_out = self.slice_end.get() == 0 && self.stop.get().is_none() && self.total() < outer_end;
        self.budget_end.set(outer_end);
        match result {
            Err(_) if has_run_out => Ok(None),
            result => result.map(Some),
        }
    }

    /// Runs `task` with three quarters of the limits, so that the rest is left for what follows.
    pub fn sparing<T>(&self, task: impl FnOnce() -> T) -> T {
        let limits = self.control().limits.clone();
        self.control().limits = limits.three_quarters();
        let result = task();
        self.control().limits = limits;
        self.stop.set(self.stop.get().filter(|&stop| stop == Stop::Cancelled));
        result
    }

    /// Runs `task` on the clock, but without counting its work.
    pub fn uncounted<T>(&self, task: impl FnOnce() -> T) -> T {
        let total = self.total();
        let limit = self.control().limits.work.take();
        let result = task();
        self.control().limits.work = limit;
        self.total.set(total);
        self.slice_end.set(if self.stop.get().is_some() { 0 } else { total + SLICE });
        result
    }

    /// Calls `visit` with each item, and spends `work` for each. It ends with an error once a limit has passed.
    #[inline]
    pub fn for_each<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: Work,
        mut visit: impl FnMut(T),
    ) -> Result<(), Stop> {
        for item in items {
            visit(item);
            self.spend(work)?;
        }
        Ok(())
    }

    /// Like `vec![value; len]`, which on the largest grids takes too long to do in one go.
    #[inline(never)]
    pub fn filled<T: Clone>(&self, value: T, len: usize) -> Result<Vec<T>, Stop> {
        let mut items = Vec::with_capacity(len);
        self.grow(&mut items, value, len)?;
        Ok(items)
    }

    /// Adds copies of `value` until there are at least `len` items.
    #[inline(never)]
    pub fn grow<T: Clone>(&self, items: &mut Vec<T>, value: T, len: usize) -> Result<(), Stop> {
        items.reserve(len.saturating_sub(items.len()));
        while items.len() < len {
            let step = (len - items.len()).min(1 << 14);
            items.resize(items.len() + step, value.clone());
            self.spend(step as Work)?;
        }
        Ok(())
    }
}
