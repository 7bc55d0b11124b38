//! An order for one player's marks in which no run has just the winning length before the game ends.
//!
//! The search takes marks back. A mark may go unless that leaves just the winning length on one side of it. If it
//! leaves less on every side, taking it back at once loses nothing, since its runs can never matter again.
//!
//! Only runs of at least the winning length count. They are laid end to end in *slots*, with a gap between any
//! two, and a mark that is taken back leaves a gap in each of its runs. Runs that don't cross are independent.

use std::mem;

use bitvec::vec::BitVec;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::gaps::Gaps;
use super::{Board, Illegal, Line, Player};
use crate::Cell;

/// The most slots, and the most looks at a mark. They bound both time and memory.
const MAX_SLOTS: usize = 1 << 21;
const MAX_WORK: usize = 1 << 23;

struct OutOfWork;

struct Run {
    /// Its first marks.
    line: Line,
    marks: Vec<usize>,
}

/// A set of runs that cross each other.
struct Tangle {
    /// The first marks of one of the runs.
    line: Line,
    marks: Vec<usize>,
}

struct Mark {
    cell: Cell,
    /// Each run through it, and its slot there.
    places: SmallVec<[(u32, u32); 4]>,
}

/// What taking a mark back does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Harmless,
    LeavesLongRun,
    LeavesLine,
}

struct Layout {
    len: usize,
    runs: Vec<Run>,
    marks: Vec<Mark>,
    /// The index in `marks` of each cell that is in a run, by its place in reading order.
    numbers: FxHashMap<usize, usize>,
    gaps: Gaps,
    work_left: usize,
}

/// The marks of `player`, in an order in which only the last can make a line. A cell must be in all of the
/// player's lines, if there are any.
pub(super) fn order(board: &Board, player: Player, len: usize) -> Result<Vec<Cell>, Illegal> {
    let mut layout = Layout::new(board, player, len)?;
    let mut taken = Vec::new();
    let mut last = None;
    let tangles = layout.tangles();
    let mut smallest_first: Vec<usize> = (0..tangles.len()).collect();
    smallest_first.sort_by_key(|&at| tangles[at].marks.len());
    for at in smallest_first {
        let Tangle { line, ref marks } = tangles[at];
        let finishers = layout.finishers(marks);
        let found = match &finishers {
            // The first mark of the game wins.
            _ if len == 1 && board.count(Player::O) + board.count(Player::X) > 1 => Ok(None),
            Some(finishers) => layout.unwind_after(finishers, marks),
            None => layout.unwind(marks),
        };
        let found = found.map_err(|OutOfWork| Illegal::Undecided { player, line })?;
        let found = found.ok_or(Illegal::UnavoidableWin { winner: player, line })?;
        for (step, &mark) in found.iter().enumerate() {
            if step == 0 && finishers.is_some() {
                last = Some(layout.marks[mark].cell);
            } else {
                taken.push(layout.marks[mark].cell);
            }
        }
    }
    let mut order = Vec::new();
    for cell in board.cells_of(player) {
        if !layout.numbers.contains_key(&(cell.row * board.cols() + cell.col)) {
            order.push(cell);
        }
    }
    while let Some(cell) = taken.pop() {
        order.push(cell);
    }
    if let Some(cell) = last {
        order.push(cell);
    }
    Ok(order)
}

impl Layout {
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
            let mut run = Run { line, marks: Vec::new() };
            for cell in (0..).map(|offset| line.cell(offset)).take_while(is_own) {
                if slot as usize > MAX_SLOTS {
                    left_out = Some(line);
                    return;
                }
                let mark = *numbers.entry(cell.row * board.cols() + cell.col).or_insert(marks.len());
                if mark == marks.len() {
                    marks.push(Mark { cell, places: SmallVec::new() });
                }
                marks[mark].places.push((runs.len() as u32, slot));
                run.marks.push(mark);
                slot += 1;
            }
            gaps.insert(slot);
            slot += 1;
            runs.push(run);
        });
        match left_out {
            Some(line) => Err(Illegal::Undecided { player, line }),
            None => Ok(Self { len, runs, marks, numbers, gaps, work_left: MAX_WORK }),
        }
    }

    fn tangles(&self) -> Vec<Tangle> {
        let mut is_seen = vec![false; self.runs.len()];
        let mut tangles = Vec::new();
        for start in 0..self.runs.len() {
            let mut waiting = vec![start];
            let mut marks = Vec::new();
            while let Some(run) = waiting.pop() {
                if !mem::replace(&mut is_seen[run], true) {
                    for &mark in &self.runs[run].marks {
                        marks.push(mark);
                        for &(crossing, _) in &self.marks[mark].places {
                            if !is_seen[crossing as usize] {
                                waiting.push(crossing as usize);
                            }
                        }
                    }
                }
            }
            if !marks.is_empty() {
                marks.sort_unstable();
                marks.dedup();
                tangles.push(Tangle { line: self.runs[start].line, marks });
            }
        }
        tangles
    }

    /// If some of these marks form lines, those that are in all of them.
    fn finishers(&self, marks: &[usize]) -> Option<Vec<usize>> {
        let mut most = 0;
        let mut finishers = Vec::new();
        for &mark in marks {
            let mut lines = 0;
            for &(run, _) in &self.marks[mark].places {
                lines += usize::from(self.runs[run as usize].marks.len() == self.len);
            }
            if lines > most {
                most = lines;
                finishers.clear();
            }
            if lines == most {
                finishers.push(mark);
            }
        }
        (most > 0).then_some(finishers)
    }

    fn effect(&mut self, mark: usize) -> Result<Effect, OutOfWork> {
        self.work_left = self.work_left.checked_sub(1).ok_or(OutOfWork)?;
        let mut effect = Effect::Harmless;
        for &(_, slot) in &self.marks[mark].places {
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
        for &(_, slot) in &self.marks[mark].places {
            self.gaps.insert(slot);
        }
    }

    fn put_down(&mut self, mark: usize) {
        for &(_, slot) in &self.marks[mark].places {
            self.gaps.remove(slot);
        }
    }

    /// Like [`Self::unwind`], but the first mark to go is one of `finishers`.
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

    /// Takes all these marks back, and returns the order. If there is none, they stay.
    fn unwind(&mut self, marks: &[usize]) -> Result<Option<Vec<usize>>, OutOfWork> {
        let mut left = marks.to_vec();
        let mut taken = Vec::new();
        // Sweeps clear nearly every board. Until one takes a risk, what they take back need never be undone.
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

    /// Takes back in turn each mark whose effect is at most `worst`, and tells whether there was one.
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

    /// Like [`Self::unwind`], by trying every order.
    fn search(&mut self, marks: &[usize]) -> Result<Option<Vec<usize>>, OutOfWork> {
        let mut is_taken: BitVec = BitVec::repeat(false, marks.len());
        // Keyed by whole words, since a `BitVec` hashes bit by bit.
        let mut dead_ends = FxHashSet::<Vec<usize>>::default();
        // Each mark taken back, and where to look for another in its place.
        let mut path: Vec<(usize, usize)> = Vec::new();
        let mut from = 0;
        while path.len() < marks.len() {
            // This pays for the scan, and for the memory of a dead end.
            self.work_left = self.work_left.checked_sub(8 + marks.len() / 8).ok_or(OutOfWork)?;
            let choice = if dead_ends.contains(is_taken.as_raw_slice()) {
                None
            } else {
                self.choose(marks, &is_taken, from)?
            };
            if let Some((at, resume)) = choice {
                self.take_back(marks[at]);
                is_taken.set(at, true);
                path.push((at, resume));
                from = 0;
            } else {
                dead_ends.insert(is_taken.as_raw_slice().to_vec());
                let Some((at, resume)) = path.pop() else { return Ok(None) };
                self.put_down(marks[at]);
                is_taken.set(at, false);
                from = resume;
            }
        }
        Ok(Some(path.iter().map(|&(at, _)| marks[at]).collect()))
    }

    /// The next mark to try from `from` on, and where to go on if it fails. A harmless one is the only try.
    fn choose(
        &mut self,
        marks: &[usize],
        is_taken: &BitVec,
        from: usize,
    ) -> Result<Option<(usize, usize)>, OutOfWork> {
        let mut first = None;
        for at in (from..marks.len()).filter(|&at| !is_taken[at]) {
            match self.effect(marks[at])? {
                Effect::Harmless => return Ok(Some((at, marks.len()))),
                Effect::LeavesLongRun => first = first.or(Some((at, at + 1))),
                Effect::LeavesLine => {}
            }
        }
        Ok(first)
    }
}
