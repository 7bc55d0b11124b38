//! The memory that the tables may still take.

use super::Stop;

/// The tables did not fit the memory limit.
#[derive(Debug, Clone, Copy)]
pub struct OutOfMemory;

impl From<OutOfMemory> for Stop {
    fn from(OutOfMemory: OutOfMemory) -> Self {
        Self::MemoryLimit
    }
}

/// Short vectors are not worth growing in small steps.
const FIRST_CAPACITY: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    bytes: usize,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self { bytes }
    }

    #[inline]
    pub fn take(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        self.bytes = self.bytes.checked_sub(bytes).ok_or(OutOfMemory)?;
        Ok(())
    }

    pub fn bytes(self) -> usize {
        self.bytes
    }

    pub fn give_back(&mut self, bytes: usize) {
        self.bytes += bytes;
    }

    #[inline]
    pub fn push<T>(&mut self, items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// Makes room for `more` items. A vector stays short enough for a `u32` to index.
    #[inline]
    pub fn reserve<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
        if more <= items.capacity() - items.len() { Ok(()) } else { self.grow(items, more) }
    }

    #[cold]
    fn grow<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
        let (old, needed) = (items.capacity(), items.len() + more);
        // The old block may live on while the new one fills, so all of the new one must fit.
        let most = (self.bytes / size_of::<T>()).min(u32::MAX as usize - 2);
        let new = needed.max(old + old / 2).max(FIRST_CAPACITY).min(most);
        if new < needed {
            return Err(OutOfMemory);
        }
        items.try_reserve_exact(new - items.len()).map_err(|_| OutOfMemory)?;
        self.take((new - old) * size_of::<T>())
    }
}
