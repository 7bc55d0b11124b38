"""Sets the borders of the maps benchmark beside the shortest that METIS finds over ten seeds.

Usage: metis.py DIR

DIR is what `cargo bench --bench maps -- --write DIR` leaves. METIS is asked for k connected groups
within 0.1%. Its best border counts even if it misses that; the table says how many of its runs meet
the rules that ours are held to. METIS has no pins, so those rows are left out.
"""

import csv
import statistics
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pymetis

SEEDS = 10


@dataclass
class Graph:
    neighbours: list[list[int]]
    values: list[int]


def read_graph(path: Path) -> Graph:
    rows = [line.split() for line in path.read_text().splitlines()]
    cells = {(r, c): int(word) for r, row in enumerate(rows) for c, word in enumerate(row) if word != "#"}
    index = {cell: i for i, cell in enumerate(cells)}
    sides = [[(r - 1, c), (r, c - 1), (r, c + 1), (r + 1, c)] for r, c in cells]
    return Graph([[index[cell] for cell in near if cell in index] for near in sides], list(cells.values()))


def is_valid(graph: Graph, labels: Sequence[int], k: int, by_sums: bool) -> bool:
    """Whether there are k connected groups, with sums within 0.1% or else sizes rounded either way."""
    unseen, amounts = set(range(len(labels))), []
    while unseen:
        piece = [unseen.pop()]
        for cell in piece:
            joined = [
                near for near in graph.neighbours[cell] if near in unseen and labels[near] == labels[cell]
            ]
            unseen.difference_update(joined)
            piece += joined
        amounts.append(sum(graph.values[cell] for cell in piece) if by_sums else len(piece))
    total = sum(amounts)
    miss = max(abs(amount * k - total) for amount in amounts)
    return len(amounts) == k and (1000 * miss <= total if by_sums else miss < k)


def run_metis(graph: Graph, k: int, by_sums: bool) -> tuple[int, int, float]:
    """The shortest border, the number of valid runs, and the CPU seconds of all runs together."""
    weights = graph.values if by_sums else None
    start, runs = time.process_time(), []
    for seed in range(SEEDS):
        options = pymetis.Options(contig=1, ufactor=1, seed=seed)
        runs.append(
            pymetis.part_graph(k, graph.neighbours, vweights=weights, options=options, recursive=False)
        )
    seconds = time.process_time() - start
    valid = sum(is_valid(graph, labels, k, by_sums) for _, labels in runs)
    return min(border for border, _ in runs), valid, seconds


def main(folder: Path) -> None:
    rows = csv.DictReader((folder / "results.tsv").read_text().splitlines(), delimiter="\t")
    print("| map | k | first, s | border | compact, s | border | METIS, s | border | valid runs | ratio |")
    print("|---|" + "--:|" * 9)
    ratios, missing = [], 0
    for row in (row for row in rows if row["pins"] == "0" and row["k"] != "1"):
        graph = read_graph(folder / f"{row['map']}.txt")
        border, valid, seconds = run_metis(graph, int(row["k"]), row["balance"] == "sums")
        ratio = ""
        if row["compact_border"]:
            ratios.append(int(row["compact_border"]) / border)
            ratio = f"{ratios[-1]:.2f}"
        else:
            missing += 1
        ours = [
            row["seconds"],
            row["border"] or row["outcome"],
            row["compact_seconds"],
            row["compact_border"],
        ]
        theirs = [f"{seconds:.3f}", str(border), str(valid)]
        print("|", " | ".join([row["map"], row["k"], *ours, *theirs, ratio]), "|")
    if ratios:
        print(
            f"\nMedian ratio: {statistics.median(ratios):.2f} over {len(ratios)} rows; {missing} have none."
        )


if __name__ == "__main__":
    if len(sys.argv) != 2 or not (Path(sys.argv[1]) / "results.tsv").is_file():
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
