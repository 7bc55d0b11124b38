"""Split a grid into k connected groups of equal size and sum, with general solvers.

Usage: find.py SOLVER GRID_FILE K [--time-limit S]

GRID_FILE holds rows of space-separated non-negative integers. The output is one
line: `found`, `none` or `timeout`, a tab, and the CPU seconds spent building and
solving the model (interpreter start and imports are not counted). `cpsat-cover`
adds a third column: the CPU seconds spent after enumeration and model building,
or `-` if it never got that far.

Each solver runs on one thread, in a child process that is stopped when it has
used the CPU time allowed, so a POSIX system is needed. Every partition is checked
before `found` is printed; a wrong one, or a crash, gives a non-zero exit status.
"""

from __future__ import annotations

import argparse
import multiprocessing
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path

import clingo
from ortools.sat.python import cp_model

Partition = list[list[int]]
"""Groups of cells, numbered in reading order from 0."""

Notify = Callable[[], None]
"""Called when the model is built and the search is about to start."""

# From this many cells per group, the model that numbers the groups tends to be faster.
CPSAT_LABELS_FROM = 64
CLINGO_LABELS_FROM = 16


@dataclass(frozen=True)
class Problem:
    """A grid, flattened in reading order, and the number of groups wanted."""

    width: int
    values: list[int]
    k: int

    @classmethod
    def read(cls, path: Path, k: int) -> Problem:
        lines = path.read_text().splitlines()
        rows = [[int(word) for word in line.split()] for line in lines if line.strip()]
        if not rows or any(len(row) != len(rows[0]) or min(row) < 0 for row in rows):
            raise ValueError("the grid must be a rectangle of non-negative integers")
        if k < 1:
            raise ValueError("K must be at least 1")
        return cls(len(rows[0]), [value for row in rows for value in row], k)

    @cached_property
    def cells(self) -> range:
        return range(len(self.values))

    @cached_property
    def divisible(self) -> bool:
        return len(self.values) % self.k == 0 and sum(self.values) % self.k == 0

    @cached_property
    def group_size(self) -> int:
        return len(self.values) // self.k

    @cached_property
    def group_sum(self) -> int:
        return sum(self.values) // self.k

    @cached_property
    def neighbours(self) -> list[list[int]]:
        width = self.width
        return [
            [other for other in (cell - width, cell + width) if other in self.cells]
            + [cell + step for step in (-1, 1) if 0 <= cell % width + step < width]
            for cell in self.cells
        ]


def is_valid(problem: Problem, groups: Partition) -> bool:
    """Check a partition from the definition, using nothing that the models derive."""
    values, k = problem.values, problem.k
    if len(groups) != k:
        return False
    if sorted(cell for group in groups for cell in group) != list(range(len(values))):
        return False
    for group in groups:
        if len(group) * k != len(values):
            return False
        if sum(values[cell] for cell in group) * k != sum(values):
            return False
        unreached = {divmod(cell, problem.width) for cell in group}
        stack = [unreached.pop()]
        while stack:
            y, x = stack.pop()
            adjacent = unreached & {(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)}
            unreached -= adjacent
            stack.extend(adjacent)
        if unreached:
            return False
    return True


def run_cpsat(
    model: cp_model.CpModel, *, presolve: bool = False, quick_restarts: bool = False
) -> cp_model.CpSolver | None:
    """Return the solver holding a solution, or None if the model is infeasible."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    # On these models the defaults cost more time than they save.
    solver.parameters.linearization_level = 0
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.parameters.cp_model_presolve = presolve
    solver.parameters.max_presolve_iterations = 1
    if quick_restarts:
        solver.parameters.search_branching = cp_model.PORTFOLIO_WITH_QUICK_RESTART_SEARCH
    status = solver.solve(model)
    if status == cp_model.INFEASIBLE:
        return None
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        raise RuntimeError(f"CP-SAT stopped with {solver.status_name(status)}")
    return solver


def cpsat_forest(problem: Problem, built: Notify) -> Partition | None:
    """Find a spanning forest whose roots each collect one group's size and sum.

    Two flows, of cells and of values, run along the arcs towards the roots. Groups
    have no labels, so there is no symmetry between them and the model does not grow
    with k. Each tree is rooted at its centroid, so no arc carries over half a group.
    """
    cells, values, neighbours = problem.cells, problem.values, problem.neighbours
    largest = max(values)
    count_cap = problem.group_size // 2
    load_cap = min(problem.group_sum, largest * count_cap)
    arcs = [(cell, other) for cell in cells for other in neighbours[cell]]

    model = cp_model.CpModel()
    root = [model.new_bool_var("") for _ in cells]
    used = {arc: model.new_bool_var("") for arc in arcs}
    count = {arc: model.new_int_var(0, count_cap, "") for arc in arcs}
    load = {arc: model.new_int_var(0, load_cap, "") for arc in arcs}

    for cell in cells:
        model.add_exactly_one(root[cell], *(used[cell, to] for to in neighbours[cell]))
    for flow, supply, demand in (
        (count, [1] * len(cells), problem.group_size),
        (load, values, problem.group_sum),
    ):
        for arc in arcs:
            model.add(flow[arc] == 0).only_enforce_if(~used[arc])
            model.add(flow[arc] >= supply[arc[0]]).only_enforce_if(used[arc])
        for cell in cells:
            inflow = sum(flow[other, cell] for other in neighbours[cell])
            outflow = sum(flow[cell, other] for other in neighbours[cell])
            model.add(inflow + supply[cell] == outflow + demand * root[cell])

    # Redundant, but they propagate early.
    model.add(cp_model.LinearExpr.sum(root) == problem.k)
    for cell, other in arcs:
        model.add(load[cell, other] <= largest * count[cell, other])
        if cell < other:
            model.add_at_most_one(used[cell, other], used[other, cell])

    built()
    solver = run_cpsat(model)
    if solver is None:
        return None
    groups = [[cell] for cell in cells if solver.value(root[cell])]
    for group in groups:
        for cell in group:  # Grows as it is read: a breadth-first walk of the tree.
            group.extend(c for c in neighbours[cell] if solver.value(used[c, cell]))
    return groups


def cpsat_labelled(problem: Problem, built: Notify) -> Partition | None:
    """Give each cell a label, and send a flow from each group's first cell to the rest.

    Groups are numbered in the order of their first cells, which breaks the symmetry
    between labels and fixes the sources of the flow.
    """
    cells, neighbours, width = problem.cells, problem.neighbours, problem.width
    labels, size = range(problem.k), problem.group_size
    edges = [(a, b) for a in cells for b in neighbours[a] if a < b]
    total = cp_model.LinearExpr.sum

    model = cp_model.CpModel()
    has = [[model.new_bool_var("") for _ in labels] for _ in cells]
    begun = [[model.new_bool_var("") for _ in labels] for _ in cells]
    first = [model.new_bool_var("") for _ in cells]
    same = {edge: model.new_bool_var("") for edge in edges}
    flow = {edge: model.new_int_var(1 - size, size - 1, "") for edge in edges}

    for g in labels:
        members = [has[cell][g] for cell in cells]
        load = cp_model.LinearExpr.weighted_sum(members, problem.values)
        model.add(total(members) == size)
        model.add(load == problem.group_sum)

    model.add(has[0][0] == 1)
    for cell in cells:
        model.add_exactly_one(has[cell])
        for g in labels:
            earlier = [begun[cell - 1][g]] if cell else []
            model.add_implication(has[cell][g], begun[cell][g])
            model.add_bool_or(~begun[cell][g], has[cell][g], *earlier)
            model.add_bool_or(~has[cell][g], first[cell], *earlier)
            if cell:
                model.add_implication(earlier[0], begun[cell][g])
                model.add_bool_or(~first[cell], ~has[cell][g], ~earlier[0])
            if cell and g:
                model.add_implication(begun[cell][g], begun[cell - 1][g - 1])

    for (a, b), joined in same.items():
        model.add(flow[a, b] == 0).only_enforce_if(~joined)
        for g in labels:
            model.add_bool_or(~joined, ~has[a][g], has[b][g])
            model.add_bool_or(~joined, has[a][g], ~has[b][g])
            model.add_bool_or(joined, ~has[a][g], ~has[b][g])
    for a in cells:
        outflow = [flow[a, b] if a < b else -flow[b, a] for b in neighbours[a]]
        model.add(total(outflow) == size * first[a] - 1)

    # Redundant: no cell is alone, and by Euler's formula a connected group has
    # cells - inner edges + 2x2 blocks = 1 - holes.
    model.add(total(first) == problem.k)
    if size > 1:
        for a in cells:
            for g in labels:
                model.add_bool_or(~has[a][g], *(has[b][g] for b in neighbours[a]))
    blocks = []
    for a in range(len(cells) - width):
        if a % width < width - 1:
            b, c, d = a + 1, a + width, a + width + 1
            sides = [same[a, b], same[a, c], same[b, d], same[c, d]]
            blocks.append(model.new_bool_var(""))
            model.add_bool_and(sides).only_enforce_if(blocks[-1])
            for three in combinations(sides, 3):
                model.add_bool_or(blocks[-1], *(~side for side in three))
    model.add(len(cells) - total(list(same.values())) + total(blocks) <= problem.k)

    built()
    solver = run_cpsat(model, presolve=True, quick_restarts=True)
    if solver is None:
        return None
    return [[cell for cell in cells if solver.value(has[cell][g])] for g in labels]


def cpsat_flow(problem: Problem, built: Notify) -> Partition | None:
    """Use whichever flow model suits the size of the groups."""
    if problem.group_size < CPSAT_LABELS_FROM:
        return cpsat_forest(problem, built)
    return cpsat_labelled(problem, built)


def candidate_groups(problem: Problem) -> list[tuple[int, ...]]:
    """List each connected group of the right size and sum once (Redelmeier, 1981)."""
    values, neighbours = problem.values, problem.neighbours
    smallest, largest = min(values), max(values)
    found: list[tuple[int, ...]] = []
    group: list[int] = []
    seen = [False] * len(values)

    def extend(untried: list[int], cells_left: int, sum_left: int) -> None:
        cells_left -= 1
        while untried:
            cell = untried.pop()
            rest = sum_left - values[cell]
            if not smallest * cells_left <= rest <= largest * cells_left:
                continue
            if cells_left == 0:
                found.append((*group, cell))
                continue
            fresh = [other for other in neighbours[cell] if not seen[other]]
            if cells_left == 1:  # Most calls would be made here, so it is inlined.
                for last in untried + fresh:
                    if values[last] == rest:
                        found.append((*group, cell, last))
                continue
            for other in fresh:
                seen[other] = True
            group.append(cell)
            extend(untried + fresh, cells_left, rest)
            group.pop()
            for other in fresh:
                seen[other] = False

    sys.setrecursionlimit(sys.getrecursionlimit() + problem.group_size)
    for first in problem.cells:
        seen[first] = True  # For good: later groups start after this cell.
        extend([first], problem.group_size, problem.group_sum)
    return found


def cpsat_cover(problem: Problem, built: Notify) -> Partition | None:
    """List every possible group, then choose an exact cover of the cells."""
    candidates = candidate_groups(problem)
    model = cp_model.CpModel()
    chosen = [model.new_bool_var("") for _ in candidates]
    covering: list[list[cp_model.IntVar]] = [[] for _ in problem.cells]
    for group, variable in zip(candidates, chosen, strict=True):
        for cell in group:
            covering[cell].append(variable)
    for variables in covering:
        model.add_exactly_one(variables)

    built()
    solver = run_cpsat(model)
    if solver is None:
        return None
    return [list(group) for group, on in zip(candidates, chosen, strict=True) if solver.value(on)]


# For many small groups: a group is named after its first cell and grown from it.
ASP_ROOTED = r"""
{ in(R,R) } :- value(R,_).
{ in(D,R) } :- in(C,R), adjacent(C,D), D > R,
               |D/width - R/width| + |D\width - R\width| < size.
:- value(C,_), not 1 { in(C,R) } 1.
:- in(R,R), not size { in(C,R) } size.
:- in(R,R), not total #sum { V,C : in(C,R), value(C,V) } total.
:- not k { in(R,R) } k.
#show in/2.
"""

# For few or large groups: groups are numbered in the order of their first cells.
ASP_LABELLED = r"""
{ in(C,G) : G = 1..k } = 1 :- value(C,_).
:- G = 1..k, not size { in(C,G) } size.
:- G = 1..k, not total #sum { V,C : in(C,G), value(C,V) } total.
begun(C,G) :- in(C,G).
begun(C+1,G) :- begun(C,G), value(C+1,_).
:- in(C,G), G > 1, not begun(C-1,G-1).
reached(C,G) :- in(C,G), not begun(C-1,G).
reached(D,G) :- reached(C,G), adjacent(C,D), in(D,G).
:- in(C,G), not reached(C,G).
#show in/2.
"""


def clingo_reach(problem: Problem, built: Notify) -> Partition | None:
    """Answer set programming, with connectivity stated as reachability."""
    if problem.group_size < CLINGO_LABELS_FROM:
        encoding = ASP_ROOTED
        options = ["--configuration=jumpy"]
    else:
        encoding = ASP_LABELLED
        options = ["--configuration=trendy", "--restarts=L,30", "--save-progress=1"]
    facts = [
        f"#const k = {problem.k}. #const width = {problem.width}.",
        f"#const size = {problem.group_size}. #const total = {problem.group_sum}.",
    ]
    for cell in problem.cells:
        facts.append(f"value({cell},{problem.values[cell]}).")
        facts.extend(f"adjacent({cell},{other})." for other in problem.neighbours[cell])

    control = clingo.Control([*options, "--warn=none"])
    control.add("base", [], "\n".join([encoding, *facts]))
    control.ground([("base", [])])

    built()
    with control.solve(yield_=True) as answers:
        for answer in answers:
            groups: dict[int, list[int]] = {}
            for atom in answer.symbols(shown=True):
                member, name = atom.arguments
                groups.setdefault(name.number, []).append(member.number)
            return list(groups.values())
    return None


SOLVERS: dict[str, Callable[[Problem, Notify], Partition | None]] = {
    "cpsat-flow": cpsat_flow,
    "cpsat-cover": cpsat_cover,
    "clingo": clingo_reach,
}


@dataclass(frozen=True)
class Measurement:
    """An outcome, its CPU seconds, and the search's share of them if it started."""

    outcome: str
    seconds: float
    solve_seconds: float | None


def measure(solver: str, problem: Problem, time_limit: float) -> Measurement:
    """Run a solver in a child process that may use `time_limit` CPU seconds."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child() -> None:
        # While a timer is set, Linux advances the clock of the process only every few milliseconds.
        # That of the thread stays exact, and the solvers work on the calling thread.
        start = time.thread_time()
        # SIGPROF has no handler, so it ends the process even inside native code.
        signal.setitimer(signal.ITIMER_PROF, time_limit)

        def built() -> None:
            sender.send(("built", time.thread_time() - start))

        groups = SOLVERS[solver](problem, built) if problem.divisible else None
        signal.setitimer(signal.ITIMER_PROF, 0)
        seconds = time.thread_time() - start
        if groups is not None and not is_valid(problem, groups):
            raise RuntimeError(f"{solver} returned an invalid partition")
        sender.send(("none" if groups is None else "found", seconds))

    process = context.Process(target=child)
    process.start()
    process.join()
    if process.exitcode not in (0, -signal.SIGPROF):
        raise RuntimeError(f"{solver} failed with exit code {process.exitcode}")

    events: dict[str, float] = {}
    while receiver.poll():
        event, seconds = receiver.recv()
        events[event] = seconds
    built_at = events.pop("built", None)
    outcome, seconds = events.popitem() if events else ("timeout", time_limit)
    solve_seconds = None if built_at is None else max(0.0, seconds - built_at)
    return Measurement(outcome, seconds, solve_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("solver", choices=SOLVERS)
    parser.add_argument("grid_file", type=Path)
    parser.add_argument("k", type=int)
    parser.add_argument(
        "--time-limit",
        type=float,
        default=5.0,
        metavar="S",
        help="CPU seconds allowed (default: %(default)s)",
    )
    args = parser.parse_args()
    if not args.time_limit > 0:
        parser.error("the time limit must be positive")
    try:
        problem = Problem.read(args.grid_file, args.k)
        result = measure(args.solver, problem, args.time_limit)
    except (OSError, ValueError, RuntimeError) as error:
        sys.exit(f"error: {error}")

    columns = [result.outcome, f"{result.seconds:.6f}"]
    if args.solver == "cpsat-cover":
        solve = result.solve_seconds
        columns.append("-" if solve is None else f"{solve:.6f}")
    print("\t".join(columns))


if __name__ == "__main__":
    main()
