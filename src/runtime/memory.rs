//! Budgets, by which the tables and caches that grow during a search keep to the memory limit.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use num_bigint::BigUint;

/// The least capacity that a vector gets when it first grows, since short ones are not worth growing in small steps.
const FIRST_CAPACITY: usize = 16;

/// The tables did not fit the memory limit.
#[derive(Debug, Clone, Copy)]
pub struct OutOfMemory;

/// The bytes that a value counts as. `size_of` differs between platforms, and so would what fits the limit.
pub trait Footprint {
    /// The size of the type on a 64-bit platform.
    const BYTES: usize;
}

macro_rules! footprints {
    ($($type:ty = $bytes:expr),*) => {$(
        impl Footprint for $type {
            const BYTES: usize = $bytes;
        }
    )*};
}
footprints!(u32 = 4, f32 = 4, f64 = 8, u64 = 8, usize = 8, u128 = 16, BigUint = 24);

impl<T: Footprint, const N: usize> Footprint for [T; N] {
    const BYTES: usize = N * T::BYTES;
}

/// A pair counts as both of its members, plus the padding that aligns a `u64` or a `u128`.
impl<A: Footprint, B: Footprint> Footprint for (A, B) {
    const BYTES: usize =
        (A::BYTES + B::BYTES).next_multiple_of(if A::BYTES == 16 || B::BYTES == 16 { 16 } else { 8 });
}

/// The bytes that some items count as against the memory limit, which is their size on a 64-bit platform.
#[inline]
pub fn bytes_of<T: Footprint>(items: &[T]) -> usize {
    items.len() * item_bytes::<T>()
}

#[inline]
const fn item_bytes<T: Footprint>() -> usize {
    #[cfg(test)]
    const {
        assert!(size_of::<T>() <= T::BYTES, "a type has outgrown its footprint");
    };
    T::BYTES
}

/// The bytes that tables may still take. Threads can share one.
#[derive(Debug)]
pub struct Budget(AtomicUsize);

impl Clone for Budget {
    /// A separate budget with as many bytes left, for a copy of the tables that this one pays for.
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

    /// Whether this many bytes are left. It takes a `u64`, because an estimate for a large grid may not fit `usize`.
    pub fn has(&self, bytes: u64) -> bool {
        bytes <= self.left() as u64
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
    pub fn push<T: Footprint>(&self, items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// Makes room for `more` items. A vector stays short enough for a `u32` to index.
    #[inline]
    pub fn reserve<T: Footprint>(&self, items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
        if more <= items.capacity() - items.len() { Ok(()) } else { self.grow(items, more) }
    }

    #[cold]
    fn grow<T: Footprint>(&self, items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
        let old = items.capacity();
        let needed = items.len() + more;
        // While a vector reallocates, its old and new memory may both exist. So the whole new capacity must fit what is left.
        let most = (self.left() / item_bytes::<T>()).min(u32::MAX as usize - 2);
        let new = needed.max(old + old / 2).max(FIRST_CAPACITY).min(most);
        if new < needed {
            return Err(OutOfMemory);
        }
        items.try_reserve_exact(new - items.len()).map_err(|_| OutOfMemory)?;
        self.take((new - old) * T::BYTES)
    }
}
