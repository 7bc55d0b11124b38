//! Stepping through the groupings of items of which some are equal.
//!
//! Items are placed in order of value. Two rules leave one grouping of each kind: equal items go to groups in
//! ascending order, and a group takes no item while it holds just what its twin holds. An item moves on to a later
//! group only if the rest still fit, so there are no dead ends.

/// What one group may hold.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    pub capacity: usize,
    pub needs_an_item: bool,
    /// The nearest earlier group that is interchangeable with this one.
    pub twin: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Multiset {
    bins: Vec<Bin>,
    /// The value of each item, ascending.
    values: Vec<usize>,
    /// The group of each item placed so far.
    homes: Vec<usize>,
    /// The values in each group, ascending.
    held: Vec<Vec<usize>>,
    /// How many groups still need an item.
    wanting: usize,
}

impl Multiset {
    /// The first grouping. There must be one.
    pub fn first(bins: Vec<Bin>, values: Vec<usize>) -> Option<Self> {
        let wanting = bins.iter().filter(|bin| bin.needs_an_item).count();
        let mut first = Self { held: vec![Vec::new(); bins.len()], homes: Vec::new(), bins, values, wanting };
        first.fill()?;
        Some(first)
    }

    pub fn groups(&self) -> usize {
        self.bins.len()
    }

    pub fn homes(&self) -> &[usize] {
        &self.homes
    }

    /// Moves the last item that can go to a later group, and places those after it afresh.
    pub fn step(&mut self) -> Option<()> {
        loop {
            let home = self.homes.pop()?;
            self.held[home].pop();
            self.wanting += usize::from(self.is_wanting(home));
            if let Some(group) = self.first_open(home + 1).filter(|&group| self.rest_fits_from(group)) {
                self.place(group);
                return self.fill();
            }
        }
    }

    /// Puts each item that is left in the first group that takes it.
    fn fill(&mut self) -> Option<()> {
        // The groups before this one take no more items of any value.
        let mut closed = 0;
        for item in self.homes.len()..self.values.len() {
            while self.is_closed(closed) {
                closed += 1;
            }
            let is_repeat = item > 0 && self.values[item - 1] == self.values[item];
            let from = if is_repeat { self.homes[item - 1].max(closed) } else { closed };
            self.place(self.first_open(from)?);
        }
        Some(())
    }

    fn place(&mut self, group: usize) {
        self.wanting -= usize::from(self.is_wanting(group));
        self.held[group].push(self.values[self.homes.len()]);
        self.homes.push(group);
    }

    fn is_wanting(&self, group: usize) -> bool {
        self.bins[group].needs_an_item && self.held[group].is_empty()
    }

    /// Whether the group is full, or all the items left are needed elsewhere.
    fn is_closed(&self, group: usize) -> bool {
        let is_spare_item = self.wanting < self.values.len() - self.homes.len();
        self.held[group].len() == self.bins[group].capacity || !(is_spare_item || self.is_wanting(group))
    }

    /// The first group from `from` on that may take the next item.
    fn first_open(&self, from: usize) -> Option<usize> {
        (from..self.groups()).find(|&group| {
            !self.is_closed(group)
                && self.bins[group].twin.is_none_or(|twin| self.held[twin] != self.held[group])
        })
    }

    /// Whether the grouping can be finished if the items left of the next value avoid the groups before `from`.
    fn rest_fits_from(&self, from: usize) -> bool {
        let value = self.values[self.homes.len()];
        let end = self.values.partition_point(|&other| other <= value);
        if (0..from).filter(|&group| self.is_wanting(group)).count() > self.values.len() - end {
            return false;
        }
        let earlier = |group: usize| {
            let held = &self.held[group];
            &held[..held.partition_point(|&other| other < value)]
        };
        // The most items that each group can have once this value is placed.
        let mut most: Vec<usize> = self.held[..from].iter().map(Vec::len).collect();
        let mut room = 0_usize;
        for (group, bin) in self.bins.iter().enumerate().skip(from) {
            let tied = bin.twin.filter(|&twin| earlier(twin) == earlier(group));
            most.push(tied.map_or(bin.capacity, |twin| most[twin]));
            room = room.saturating_add(most[group] - self.held[group].len());
        }
        room >= end - self.homes.len()
    }
}
