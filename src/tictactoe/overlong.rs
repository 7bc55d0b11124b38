//! An order for one player's marks in which no run has just the winning length before the game ends.
//!
//! The search plays the game backwards, and takes marks back. A mark may go unless that leaves just the winning length
//! on one side of it. If it leaves less on every side, taking it back at once loses nothing, since its runs can never
//! matter again. With three in a row to win:
//!
//! ```text
//! X X X X X     the run
//! . X X X X     allowed, but a long run is left
//! X . X X X     barred: a line is left, so the game would have been over
//! X X . X X     harmless
//! ```
//!
//! Only runs of at least the winning length count. They are laid end to end in *slots*, with a gap between any two, and
//! a mark that is taken back leaves a gap in each of its runs. No two neighbouring gaps ever have just the winning
//! length between them, once the winning move is taken back.
//!
//! Runs that don't cross are independent. Greedy sweeps over the marks clear nearly every board. What they leave is
//! searched in every order, which is exponential, and so has a limit.

use std::mem;

use bitvec::vec::BitVec;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Board, Illegal, Line, Player};
use crate::Cell;
use crate::connectivity::Pieces;

/// The limit on the total length of a player's runs of marks, with one more for each run. A higher one decides
/// larger boards, and takes more memory.
const MAX_SLOTS: usize = 1 << 21;
/// The limit on the search's work, counted in tests of whether a mark can be taken back. A higher one decides
/// harder boards, and takes more time and memory.
const MAX_WORK: usize = 1 << 23;

struct OutOfWork;

/// Marks in a row that reach the winning length, and that no further mark prolongs.
struct Run {
    /// The first marks of the run, as many as the winning length.
    line: Line,
    len: usize,
}

/// A set of runs that cross each other.
struct Tangle {
    /// The first marks of one of the crossing runs, by which an error points at them.
    line: Line,
    /// The marks of the runs, as indices into `Unwinding::marks`.
    marks: Vec<usize>,
}

/// A mark that is in at least one run.
struct RunMark {
    cell: Cell,
    memberships: SmallVec<[Membership; 4]>,
}

/// A run that goes through a mark, and the mark's index when all runs are laid end to end.
#[derive(Clone, Copy)]
struct Membership {
    run: u32,
    slot: u32,
}

/// A mark that the search takes back, as a position in its list of marks.
#[derive(Clone, Copy)]
struct Takeback {
    at: usize,
    /// The position from which to look for another mark, if this one leads to a dead end.
    resume: usize,
}

/// What is left of the runs through a mark when it is removed, from best to worst: only runs too short to win, an
/// overlong run, or a winning line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Harmless,
    LeavesLongRun,
    LeavesLine,
}

/// The state of the search that plays a game backwards, taking one player's marks off the board one by one.
struct Unwinding {
    /// The winning length.
    len: usize,
    runs: Vec<Run>,
    marks: Vec<RunMark>,
    /// The index in `marks` of each cell that is in a run, by its place in reading order.
    numbers: FxHashMap<usize, usize>,
    gaps: Gaps,
    work_left: usize,
}

/// The marks of `player`, in an order in which only the last can make a line. A cell must be in all of the
/// player's lines, if there are any.
pub(super) fn order(board: &Board, player: Player, len: usize) -> Result<Vec<Cell>, Illegal> {
    let mut unwinding = Unwinding::new(board, player, len)?;
    let mut taken = Vec::new();
    let mut last = None;
    for Tangle { line, marks } in unwinding.tangles() {
        let finishers = unwinding.finishers(&marks);
        let found = match &finishers {
            // If a single mark wins, the first move ends the game, so a board with two marks can't be reached.
            _ if len == 1 && board.count(Player::O) + board.count(Player::X) > 1 => Ok(None),
            Some(finishers) => unwinding.unwind_after(finishers, &marks),
            None => unwinding.unwind(&marks),
        };
        let found = found.map_err(|OutOfWork| Illegal::Undecided { player, line })?;
        let found = found.ok_or(Illegal::UnavoidableWin { winner: player, line })?;
        let mut cells = found.into_iter().map(|mark| unwinding.marks[mark].cell);
        if finishers.is_some() {
            last = cells.next();
        }
        taken.extend(cells);
    }
    let is_in_no_run = |cell: &Cell| !unwinding.numbers.contains_key(&(cell.row * board.cols() + cell.col));
    Ok(board.cells_of(player).filter(is_in_no_run).chain(taken.into_iter().rev()).chain(last).collect())
}

impl Unwinding {
    fn new(board: &Board, player: Player, len: usize) -> Result<Self, Illegal> {
        let mut runs = Vec::new();
        let mut marks = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut gaps = Gaps::default();
        gaps.insert(0);
        let mut slot = 1;
        let mut left_out = None;
        let is_own = |cell: &Cell| board.get(*cell) == Some(player);
        board.for_each_line(player, len, |line| {
            if left_out.is_some() || is_own(&line.cell(-1)) {
                return;
            }
            let first_slot = slot;
            for cell in (0..).map(|offset| line.cell(offset)).take_while(is_own) {
                if slot as usize > MAX_SLOTS {
                    left_out = Some(line);
                    return;
                }
                let mark = *numbers.entry(cell.row * board.cols() + cell.col).or_insert(marks.len());
                if mark == marks.len() {
                    marks.push(RunMark { cell, memberships: SmallVec::new() });
                }
                marks[mark].memberships.push(Membership { run: runs.len() as u32, slot });
                slot += 1;
            }
            runs.push(Run { line, len: (slot - first_slot) as usize });
            gaps.insert(slot);
            slot += 1;
        });
        match left_out {
            Some(line) => Err(Illegal::Undecided { player, line }),
            None => Ok(Self { len, runs, marks, numbers, gaps, work_left: MAX_WORK }),
        }
    }

    /// The sets of runs that cross each other, smallest first, so that a quick proof of an illegal board comes
    /// before a long search.
    fn tangles(&self) -> Vec<Tangle> {
        let mut crossing = Pieces::apart(self.runs.len());
        for pair in self.marks.iter().flat_map(|mark| mark.memberships.windows(2)) {
            crossing.join(pair[0].run as usize, pair[1].run as usize);
        }
        let mut tangles: Vec<_> =
            self.runs.iter().map(|run| Tangle { line: run.line, marks: Vec::new() }).collect();
        for (index, mark) in self.marks.iter().enumerate() {
            tangles[crossing.first_of(mark.memberships[0].run as usize)].marks.push(index);
        }
        tangles.retain(|tangle| !tangle.marks.is_empty());
        tangles.sort_by_cached_key(|tangle| tangle.marks.len());
        tangles
    }

    /// If some of these marks form lines, the marks that are in all of those lines: the possible winning moves.
    fn finishers(&self, marks: &[usize]) -> Option<Vec<usize>> {
        let is_line = |member: &&Membership| self.runs[member.run as usize].len == self.len;
        let lines_through = |mark: &usize| self.marks[*mark].memberships.iter().filter(is_line).count();
        let most = marks.iter().map(lines_through).max().filter(|&most| most > 0)?;
        Some(marks.iter().copied().filter(|mark| lines_through(mark) == most).collect())
    }

    fn effect(&mut self, mark: usize) -> Result<Effect, OutOfWork> {
        self.work_left = self.work_left.checked_sub(1).ok_or(OutOfWork)?;
        let mut effect = Effect::Harmless;
        for &Membership { slot, .. } in &self.marks[mark].memberships {
            for gap in self.gaps.around(slot) {
                let side = gap.abs_diff(slot) as usize - 1;
                if side == self.len {
                    return Ok(Effect::LeavesLine);
                } else if side > self.len {
                    effect = Effect::LeavesLongRun;
                }
            }
        }
        Ok(effect)
    }

    fn take_back(&mut self, mark: usize) {
        for &Membership { slot, .. } in &self.marks[mark].memberships {
            self.gaps.insert(slot);
        }
    }

    fn put_down(&mut self, mark: usize) {
        for &Membership { slot, .. } in &self.marks[mark].memberships {
            self.gaps.remove(slot);
        }
    }

    /// Takes all of `marks` off the board, starting with one of `finishers`, the possible winning moves, and
    /// returns the order. If no order works, the marks stay.
    fn unwind_after(
        &mut self,
        finishers: &[usize],
        marks: &[usize],
    ) -> Result<Option<Vec<usize>>, OutOfWork> {
        for &first in finishers {
            if self.effect(first)? != Effect::LeavesLine {
                self.take_back(first);
                let mut rest = marks.to_vec();
                rest.retain(|&mark| mark != first);
                if let Some(mut order) = self.unwind(&rest)? {
                    order.insert(0, first);
                    return Ok(Some(order));
                }
                self.put_down(first);
            }
        }
        Ok(None)
    }

    /// Takes all of `marks` off the board without ever leaving a winning line, and returns the order. If no order
    /// works, the marks stay.
    fn unwind(&mut self, marks: &[usize]) -> Result<Option<Vec<usize>>, OutOfWork> {
        let mut left = marks.to_vec();
        let mut taken = Vec::new();
        // Removing a mark that leaves only runs too short to win is always safe. Removing any other is a guess,
        // which may have to be undone.
        while self.sweep(&mut left, &mut taken, Effect::Harmless)? {}
        let core = left.clone();
        let sure = taken.len();
        while self.sweep(&mut left, &mut taken, Effect::LeavesLongRun)? {}
        if !left.is_empty() {
            for &mark in &taken[sure..] {
                self.put_down(mark);
            }
            taken.truncate(sure);
            let Some(rest) = self.search(&core)? else {
                for mark in taken {
                    self.put_down(mark);
                }
                return Ok(None);
            };
            taken.extend_from_slice(&rest);
        }
        Ok(Some(taken))
    }

    /// Moves from `left` to `taken`, and off the board, each mark whose removal has an `Effect` no worse than
    /// `worst`. Returns whether any moved.
    fn sweep(
        &mut self,
        left: &mut Vec<usize>,
        taken: &mut Vec<usize>,
        worst: Effect,
    ) -> Result<bool, OutOfWork> {
        let before = taken.len();
        for mark in mem::take(left) {
            if self.effect(mark)? <= worst {
                self.take_back(mark);
                taken.push(mark);
            } else {
                left.push(mark);
            }
        }
        Ok(taken.len() > before)
    }

    /// Tries every order of taking `marks` back, and returns one that works. If there is none, the marks stay.
    fn search(&mut self, marks: &[usize]) -> Result<Option<Vec<usize>>, OutOfWork> {
        let mut is_taken: BitVec = BitVec::repeat(false, marks.len());
        // The values of `is_taken` that lead nowhere, as whole words, since a `BitVec` hashes bit by bit.
        let mut dead_ends = FxHashSet::<Vec<usize>>::default();
        let mut path: Vec<Takeback> = Vec::new();
        let mut from = 0;
        while path.len() < marks.len() {
            // Count work for the scan of `is_taken`, and for the memory of one more entry in `dead_ends`.
            self.work_left = self.work_left.checked_sub(8 + marks.len() / 8).ok_or(OutOfWork)?;
            let choice = if dead_ends.contains(is_taken.as_raw_slice()) {
                None
            } else {
                self.choose(marks, &is_taken, from)?
            };
            if let Some(Takeback { at, resume }) = choice {
                self.take_back(marks[at]);
                is_taken.set(at, true);
                path.push(Takeback { at, resume });
                from = 0;
            } else {
                dead_ends.insert(is_taken.as_raw_slice().to_vec());
                let Some(Takeback { at, resume }) = path.pop() else { return Ok(None) };
                self.put_down(marks[at]);
                is_taken.set(at, false);
                from = resume;
            }
        }
        Ok(Some(path.iter().map(|choice| marks[choice.at]).collect()))
    }

    /// The next mark to try removing, from position `from` on. A mark that leaves only runs too short to win is
    /// preferred, and is then the only one tried.
    fn choose(
        &mut self,
        marks: &[usize],
        is_taken: &BitVec,
        from: usize,
    ) -> Result<Option<Takeback>, OutOfWork> {
        let mut first = None;
        for at in (from..marks.len()).filter(|&at| !is_taken[at]) {
            match self.effect(marks[at])? {
                Effect::Harmless => return Ok(Some(Takeback { at, resume: marks.len() })),
                Effect::LeavesLongRun => first = first.or(Some(Takeback { at, resume: at + 1 })),
                Effect::LeavesLine => {}
            }
        }
        Ok(first)
    }
}

const BITS: usize = u64::BITS as usize;
const LEVELS: usize = 4;

/// A set of numbers below 64⁴ that finds the nearest member on either side of any number. With a player's runs laid end to end,
/// it holds the positions (*slots*) that have no mark.
///
/// Level 0 has a bit for each slot. Each further level has a bit for each word of the level below, which is set if that word is
/// not 0.
#[derive(Default)]
struct Gaps {
    levels: [Vec<u64>; LEVELS],
}

impl Gaps {
    fn insert(&mut self, slot: u32) {
        let mut at = slot as usize;
        for words in &mut self.levels {
            words.resize(words.len().max(at / BITS + 1), 0);
            words[at / BITS] |= 1 << (at % BITS);
            at /= BITS;
        }
    }

    /// Removes a number, which must be in the set.
    fn remove(&mut self, slot: u32) {
        let mut at = slot as usize;
        for words in &mut self.levels {
            words[at / BITS] &= !(1 << (at % BITS));
            at /= BITS;
            if words[at] != 0 {
                return;
            }
        }
    }

    /// The positions of the nearest gaps below and above position `slot`. Both must exist.
    fn around(&self, slot: u32) -> [u32; 2] {
        [
            self.nearest(slot, |bit| (1 << bit) - 1, u64::ilog2),
            self.nearest(slot, |bit| !1 << bit, u64::trailing_zeros),
        ]
    }

    /// The nearest member on one side of `slot`.
    /// `beyond` gives the mask of the bits on the wanted side of a bit, and `first` picks the nearest bit of a word.
    fn nearest(&self, slot: u32, beyond: fn(usize) -> u64, first: fn(u64) -> u32) -> u32 {
        let mut level = 0;
        let mut at = slot as usize;
        loop {
            let word = self.levels[level][at / BITS] & beyond(at % BITS);
            at /= BITS;
            if word != 0 {
                at = at * BITS + first(word) as usize;
                break;
            }
            level += 1;
        }
        while level > 0 {
            level -= 1;
            at = at * BITS + first(self.levels[level][at]) as usize;
        }
        at as u32
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Gaps;

    #[test]
    fn agrees_with_an_ordered_set() {
        for last in [5, 64, 200, 4096, 10_000, (1 << 21) + 2] {
            let mut gaps = Gaps::default();
            let mut expected = BTreeSet::from([0, last]);
            gaps.insert(0);
            gaps.insert(last);
            // The second round removes what the first one added.
            for step in (0..500_u32).chain(0..500) {
                let slot = 1 + step.wrapping_mul(0x9e37_79b1) % (last - 1);
                let below = expected.range(..slot).next_back();
                let above = expected.range(slot + 1..).next();
                assert_eq!(gaps.around(slot), [*below.unwrap(), *above.unwrap()]);
                if expected.remove(&slot) {
                    gaps.remove(slot);
                } else {
                    expected.insert(slot);
                    gaps.insert(slot);
                }
            }
        }
    }
}
