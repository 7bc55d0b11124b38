//! An order for one player's marks in which no run has just the winning length before the game ends.
//!
//! The search takes marks back. A mark may go unless that leaves just the winning length on one side of it. If it
//! leaves less on every side, taking it back at once loses nothing, since its runs can never matter again.
//!
//! Only runs of at least the winning length count. They are laid end to end in *slots*, with a gap between any
//! two, and a mark that is taken back leaves a gap in each of its runs. Runs that don't cross are independent.

use std::collections::BTreeSet;
use std::mem;

use bitvec::vec::BitVec;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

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
    gaps: BTreeSet<u32>,
    work_left: usize,
}

/// The marks of `player`, in an order in which only the last can make a line. A cell must be in all of the
/// player's lines, if there are any.
pub(super) fn order(board: &Board, player: Player, len: usize) -> Result<Vec<Cell>, Illegal> {
    let mut layout = Layout::new(board, player, len)?;
    let mut taken = Vec::new();
    let mut last = None;
    for (line, marks) in layout.tangles() {
        let finishers = layout.finishers(&marks);
        let found = match &finishers {
            // The first mark of the game wins.
            _ if len == 1 && board.count(Player::O) + board.count(Player::X) > 1 => Ok(None),
            Some(finishers) => layout.unwind_after(finishers, &marks),
            None => layout.unwind(&marks),
        };
        let found = found.map_err(|OutOfWork| Illegal::Undecided { player, line })?;
        let found = found.ok_or(Illegal::UnavoidableWin { winner: player, line })?;
        let mut cells = found.into_iter().map(|mark| layout.marks[mark].cell);
        if finishers.is_some() {
            last = cells.next();
        }
        taken.extend(cells);
    }
    let in_runs: FxHashSet<Cell> = layout.marks.iter().map(|mark| mark.cell).collect();
    let others = board.cells_of(player).filter(|cell| !in_runs.contains(cell));
    Ok(others.chain(taken.into_iter().rev()).chain(last).collect())
}

impl Layout {
    fn new(board: &Board, player: Player, len: usize) -> Result<Self, Illegal> {
        let (mut runs, mut marks) = (Vec::new(), Vec::new());
        let mut numbers = FxHashMap::default();
        let mut gaps = BTreeSet::from([0]);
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
                let mark = *numbers.entry(cell).or_insert_with(|| {
                    marks.push(Mark { cell, places: SmallVec::new() });
                    marks.len() - 1
                });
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
            None => Ok(Self { len, runs, marks, gaps, work_left: MAX_WORK }),
        }
    }

    /// The marks of each set of crossing runs, with a line among them. The smallest sets come first.
    fn tangles(&self) -> Vec<(Line, Vec<usize>)> {
        let mut is_seen = vec![false; self.runs.len()];
        let mut tangles = Vec::new();
        for start in 0..self.runs.len() {
            let (mut waiting, mut marks) = (vec![start], Vec::new());
            while let Some(run) = waiting.pop() {
                if !mem::replace(&mut is_seen[run], true) {
                    for &mark in &self.runs[run].marks {
                        marks.push(mark);
                        let crossing = self.marks[mark].places.iter().map(|&(run, _)| run as usize);
                        waiting.extend(crossing.filter(|&run| !is_seen[run]));
                    }
                }
            }
            if !marks.is_empty() {
                marks.sort_unstable();
                marks.dedup();
                tangles.push((self.runs[start].line, marks));
            }
        }
        tangles.sort_by_key(|(_, marks)| marks.len());
        tangles
    }

    /// If some of these marks form lines, those that are in all of them.
    fn finishers(&self, marks: &[usize]) -> Option<Vec<usize>> {
        let lines_through = |mark: usize| {
            let places = self.marks[mark].places.iter();
            places.filter(|&&(run, _)| self.runs[run as usize].marks.len() == self.len).count()
        };
        let most = marks.iter().map(|&mark| lines_through(mark)).max().filter(|&most| most > 0)?;
        Some(marks.iter().copied().filter(|&mark| lines_through(mark) == most).collect())
    }

    fn effect(&mut self, mark: usize) -> Result<Effect, OutOfWork> {
        self.work_left = self.work_left.checked_sub(1).ok_or(OutOfWork)?;
        let mut effect = Effect::Harmless;
        for &(_, slot) in &self.marks[mark].places {
            for gap in
                [self.gaps.range(..slot).next_back(), self.gaps.range(slot..).next()].into_iter().flatten()
            {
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
        self.gaps.extend(self.marks[mark].places.iter().map(|&(_, slot)| slot));
    }

    fn put_down(&mut self, mark: usize) {
        for (_, slot) in &self.marks[mark].places {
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
                let rest: Vec<usize> = marks.iter().copied().filter(|&mark| mark != first).collect();
                if let Some(rest) = self.unwind(&rest)? {
                    return Ok(Some([first].into_iter().chain(rest).collect()));
                }
                self.put_down(first);
            }
        }
        Ok(None)
    }

    /// Takes all these marks back, and returns the order. If there is none, they stay.
    fn unwind(&mut self, marks: &[usize]) -> Result<Option<Vec<usize>>, OutOfWork> {
        let (mut left, mut taken) = (marks.to_vec(), Vec::new());
        // Sweeps clear nearly every board. Until one takes a risk, what they take back need never be undone.
        while self.sweep(&mut left, &mut taken, Effect::Harmless)? {}
        let (core, sure) = (left.clone(), taken.len());
        while self.sweep(&mut left, &mut taken, Effect::LeavesLongRun)? {}
        if !left.is_empty() {
            taken.drain(sure..).for_each(|mark| self.put_down(mark));
            let Some(rest) = self.search(&core)? else {
                for mark in taken {
                    self.put_down(mark);
                }
                return Ok(None);
            };
            taken.extend(rest);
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
        let mut dead_ends = FxHashSet::default();
        // Each mark taken back, and where to look for another in its place.
        let mut path: Vec<(usize, usize)> = Vec::new();
        let mut from = 0;
        while path.len() < marks.len() {
            // This pays for the scan, and for the memory of a dead end.
            self.work_left = self.work_left.checked_sub(8 + marks.len() / 8).ok_or(OutOfWork)?;
            let choice =
                if dead_ends.contains(&is_taken) { None } else { self.choose(marks, &is_taken, from)? };
            if let Some((at, resume)) = choice {
                self.take_back(marks[at]);
                is_taken.set(at, true);
                path.push((at, resume));
                from = 0;
            } else {
                dead_ends.insert(is_taken.clone());
                let Some((at, resume)) = path.pop() else { return Ok(None) };
                self.put_down(marks[at]);
                is_taken.set(at, false);
                from = resume;
            }
        }
        Ok(Some(path.into_iter().map(|(at, _)| marks[at]).collect()))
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
