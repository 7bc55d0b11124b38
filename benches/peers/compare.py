"""Compare equipart with the general solvers of find.py on a ladder of grids.

From the root of the repository, with requirements.txt installed:

    cargo bench --bench ladder -- --write target/ladder
    cargo bench --bench ladder -- --read target/ladder --tsv target/ours.tsv
    python benches/peers/compare.py target/ladder --ours target/ours.tsv

The solvers are timed in CPU seconds and equipart by the wall clock, so other load on the machine
counts against equipart. Answers that contradict each other or the index give exit status 1.
"""

from __future__ import annotations

import argparse
import hashlib
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

from find import SOLVERS, Problem, measure

T = TypeVar("T")

OURS = "equipart"
DECIDED = ("found", "none")
INDEX_HEADER = "name\ttier\tk\texpect"
CACHE_HEADER = "name\tdigest\tsolver\toutcome\tseconds"


@dataclass(frozen=True)
class Instance:
    """A line of the ladder's index."""

    name: str
    tier: str
    k: int
    expect: str


@dataclass(frozen=True)
class Result:
    """An outcome, and the seconds until it was reached or the search was stopped."""

    outcome: str
    seconds: float

    @classmethod
    def parse(cls, outcome: str, seconds: str) -> Result:
        if outcome not in (*DECIDED, "timeout", "undecided"):
            raise ValueError(f"unknown outcome {outcome!r}")
        if not 0 < float(seconds) < math.inf:
            raise ValueError("the time must be positive")
        return cls(outcome, float(seconds))

    def decided_within(self, limit: float) -> bool:
        return self.outcome in DECIDED and self.seconds <= limit


Results = dict[str, Result]
"""One grid's results, by the name of the solver."""


def read_tsv(path: Path, header: str | None, parse: Callable[[list[str]], T]) -> list[T]:
    lines = list(enumerate(path.read_text().splitlines(), start=1))
    if header is not None and (not lines or lines.pop(0)[1] != header):
        raise ValueError(f"{path}, line 1: expected {header!r}")
    rows = []
    for number, line in lines:
        try:
            if line.strip():
                rows.append(parse(line.split("\t")))
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from error
    return rows


def read_index(folder: Path) -> list[Instance]:
    def parse(columns: list[str]) -> Instance:
        name, tier, k, expect = columns
        return Instance(name, tier, int(k), expect)

    return read_tsv(folder / "index.tsv", INDEX_HEADER, parse)


def read_ours(path: Path, instances: list[Instance]) -> dict[str, Result]:
    def parse(columns: list[str]) -> tuple[str, Result]:
        name, _tier, outcome, seconds = columns
        return name, Result.parse(outcome, seconds)

    ours = dict(read_tsv(path, None, parse))
    for instance in instances:
        if instance.name not in ours:
            raise ValueError(f"{path} has no line for {instance.name}")
    return ours


class Cache:
    """The solvers' results. Each is saved at once, so an interrupted run can be resumed."""

    def __init__(self, path: Path) -> None:
        def parse(columns: list[str]) -> tuple[tuple[str, str], Result]:
            _name, digest, solver, outcome, seconds = columns
            return (digest, solver), Result.parse(outcome, seconds)

        if not path.exists():
            path.write_text(CACHE_HEADER + "\n")
        self.path = path
        self.results = dict(read_tsv(path, CACHE_HEADER, parse))

    def result(self, name: str, problem: Problem, solver: str, limit: float) -> Result:
        """Run the solver, unless it has decided this problem or has had this long to try."""
        # Ladders of different seeds share their names, so the key is the problem itself.
        question = repr((problem.width, problem.k, problem.values))
        digest = hashlib.sha256(question.encode()).hexdigest()[:16]
        result = self.results.get((digest, solver))
        if result is None or (result.outcome not in DECIDED and result.seconds < limit):
            measured = measure(solver, problem, limit)
            result = self.results[digest, solver] = Result(measured.outcome, measured.seconds)
            line = f"{name}\t{digest}\t{solver}\t{result.outcome}\t{result.seconds:.6f}"
            with self.path.open("a") as file:
                print(line, file=file)
            print(line, file=sys.stderr)
        return result


def run_solvers(folder: Path, instance: Instance, cache: Cache, solvers: list[str], limit: float) -> Results:
    path = folder / f"{instance.name}.txt"
    try:
        problem = Problem.read(path, instance.k)
        return {solver: cache.result(instance.name, problem, solver, limit) for solver in solvers}
    except (ValueError, RuntimeError) as error:
        raise RuntimeError(f"{path}: {error}") from error


def check_agreement(instance: Instance, results: Results) -> None:
    answers = {"the index": instance.expect} | {who: got.outcome for who, got in results.items()}
    if set(DECIDED) <= set(answers.values()):
        claims = ", ".join(f"{who} says {answer}" for who, answer in answers.items())
        raise RuntimeError(f"the answers for {instance.name} contradict each other: {claims}")


def best_seconds(results: Results, limit: float) -> float | None:
    """The time of the quickest general solver, if one decides the grid."""
    peers = (result for solver, result in results.items() if solver != OURS)
    return min((peer.seconds for peer in peers if peer.decided_within(limit)), default=None)


def summary(grids: list[Results], limit: float) -> dict[str, str]:
    """One row of the table, by the heading of each column."""
    row = {"grids": str(len(grids))}
    for solver in grids[0]:
        row[solver] = str(sum(results[solver].decided_within(limit) for results in grids))
    decided = [(results, best) for results in grids if (best := best_seconds(results, limit))]
    row["best solver"] = str(len(decided))
    if OURS in row:
        ratios = [best / results[OURS].seconds for results, best in decided]
        row["speed-up"] = f"{geometric_mean(ratios):.1f}×" if ratios else "-"
    return row


def print_table(tiers: dict[str, list[Results]], limit: float) -> None:
    everything = [results for grids in tiers.values() for results in grids]
    rows = [{"tier": tier} | summary(grids, limit) for tier, grids in [*tiers.items(), ("all", everything)]]
    print(f"Grids decided within {limit:g} s each:\n")
    print("| " + " | ".join(rows[0]) + " |")
    print("|---|" + "--:|" * (len(rows[0]) - 1))
    for row in rows:
        print("| " + " | ".join(row.values()) + " |")
    if OURS in rows[0]:
        print("\nThe speed-up is the geometric mean, over the grids that a general solver decides, of the")
        print("quickest one's time over equipart's. A grid that equipart left undecided counts with the")
        print("time spent on it.")


def compare(folder: Path, ours_path: Path | None, cache_path: Path, solvers: list[str], limit: float) -> None:
    instances = read_index(folder)
    if not instances:
        raise ValueError(f"the index of {folder} lists no grids")
    ours = read_ours(ours_path, instances) if ours_path else None
    cache = Cache(cache_path)
    tiers: dict[str, list[Results]] = {}
    for instance in instances:
        results = {OURS: ours[instance.name]} if ours else {}
        results |= run_solvers(folder, instance, cache, solvers, limit)
        check_agreement(instance, results)
        tiers.setdefault(instance.tier, []).append(results)
    print_table(tiers, limit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="grids and their index.tsv")
    parser.add_argument("--ours", type=Path, metavar="FILE", help="the ladder's --tsv for this folder")
    parser.add_argument("--cache", type=Path, metavar="FILE", help="default: peers.tsv in the folder")
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=list(SOLVERS), help="default: all")
    parser.add_argument("--time-limit", type=float, default=1.0, metavar="S", help="default: %(default)s")
    args = parser.parse_args()
    if not 0 < args.time_limit < math.inf:
        parser.error("the time limit must be positive")
    try:
        compare(
            args.folder, args.ours, args.cache or args.folder / "peers.tsv", args.solvers, args.time_limit
        )
    except (OSError, ValueError, RuntimeError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
