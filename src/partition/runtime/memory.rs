//! The one way in which tables and caches keep to the memory limit.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Stop;

/// Short vectors are not worth growing in small steps.
const FIRST_CAPACITY: usize = 16;

/// The tables did not fit the memory limit.
#[derive(Debug, Clone, Copy)]
pub struct OutOfMemory;

impl From<OutOfMemory> for Stop {
    fn from(OutOfMemory: OutOfMemory) -> Self {
        Self::MemoryLimit
    }
}

/// The bytes that tables may still take. Threads can share one.
#[derive(Debug)]
pub struct Budget(AtomicUsize);

impl Clone for Budget {
    /// A budget of its own, for a copy of the tables.
    fn clone(&self) -> Self {
        Self::new(self.left())
    }
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self(bytes.into())
    }

    #[inline]
    pub fn left(&self) -> usize {
        self.0.load(Relaxed)
    }

    pub fn has(&self, bytes: usize) -> bool {
        bytes <= self.left()
    }

    #[inline]
    pub fn take(&self, bytes: usize) -> Result<(), OutOfMemory> {
        self.0
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes))
            .map(drop)
            .map_err(|_| OutOfMemory)
    }

    pub fn give_back(&self, bytes: usize) {
        self.0.fetch_add(bytes, Relaxed);
    }

    #[inline]
    pub fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// Makes room for `more` items. A vector stays short enough for a `u32` to index.
    #[inline]
    pub fn reserve<T>(&self, items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
        if more <= items.capacity() - items.len() { Ok(()) } else { self.grow(items, more) }
    }

    #[cold]
    fn grow<T>(&self, items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
        let (old, needed) = (items.capacity(), items.len() + more);
        // The old block may live on while the new one fills, so all of the new one must fit.
        let most = (self.left() / size_of::<T>()).min(u32::MAX as usize - 2);
        let new = needed.max(old + old / 2).max(FIRST_CAPACITY).min(most);
        if new < needed {
            return Err(OutOfMemory);
        }
        items.try_reserve_exact(new - items.len()).map_err(|_| OutOfMemory)?;
        self.take((new - old) * size_of::<T>())
    }
}
