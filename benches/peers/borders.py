"""Sets the borders of the maps benchmark beside those of METIS and KaHIP.

DIR is what `cargo bench --bench maps -- --write DIR` leaves. The peers have no pins, so those rows
are left out. Their results are kept in DIR/peers; delete that folder to measure them again.

Both peers run at their usual 3% imbalance, which limits only the largest group. That is looser than
equipart's rules, so the table gives the worst group's deviation from the mean, in either direction.

METIS runs its k-way method and is asked for connected groups. The table has the shortest border of
five seeds, and the mean time of one run.

KaHIP runs once, as the `kaffpa` program of its wheel, since only that can ask for connected groups.

The peers' seconds are those of the partitioning alone, without reading the graph.
"""

import argparse
import csv
import hashlib
import importlib.metadata
import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy
import pymetis

SEEDS = 5
PRESETS = ["fast", "eco", "strong"]


@dataclass
class Graph:
    """In CSR form."""

    starts: list[int]
    adjacent: list[int]
    weights: list[int]

    def neighbours(self, cell: int) -> list[int]:
        return self.adjacent[self.starts[cell] : self.starts[cell + 1]]


@dataclass
class Result:
    seconds: float
    border: int | None = None  # None if the run was stopped after `seconds`.
    deviation: float = 0
    disconnected: int = 0

    def columns(self) -> list[str]:
        if self.border is None:
            return ["", "", "", f"over {self.seconds:g} s"]
        return [str(self.border), f"{self.deviation:.2f}", str(self.disconnected), f"{self.seconds:.3f}"]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))


def load(path: Path) -> Result:
    return Result(**json.loads(path.read_text()))


def read_graph(path: Path, by_sums: bool) -> Graph:
    rows = [line.split() for line in path.read_text().splitlines()]
    cells = {(r, c): int(word) for r, row in enumerate(rows) for c, word in enumerate(row) if word != "#"}
    index = {cell: i for i, cell in enumerate(cells)}
    graph = Graph([0], [], [value if by_sums else 1 for value in cells.values()])
    for r, c in cells:
        sides = [(r - 1, c), (r, c - 1), (r, c + 1), (r + 1, c)]
        graph.adjacent += [index[side] for side in sides if side in index]
        graph.starts.append(len(graph.adjacent))
    return graph


def judge(graph: Graph, k: int, labels: Sequence[int], seconds: float) -> Result:
    """Measures a partition without relying on what the peer says of it."""
    amounts, pieces, seen, crossings = [0] * k, [0] * k, [False] * len(labels), 0
    for first, group in enumerate(labels):
        if seen[first]:
            continue
        seen[first], piece = True, [first]
        pieces[group] += 1
        for cell in piece:
            amounts[group] += graph.weights[cell]
            for near in graph.neighbours(cell):
                if labels[near] != group:
                    crossings += 1
                elif not seen[near]:
                    seen[near] = True
                    piece.append(near)
    mean = sum(amounts) / k
    deviation = 100 * max(abs(amount - mean) for amount in amounts) / mean
    return Result(seconds, crossings // 2, deviation, sum(count > 1 for count in pieces))


def run_metis(graph: Graph, k: int, path: Path) -> None:
    starts, adjacent, weights = (
        numpy.array(items, pymetis.zero_copy_dtype())
        for items in (graph.starts, graph.adjacent, graph.weights)
    )
    csr = pymetis.CSRAdjacency(starts, adjacent)
    settings = [pymetis.Options(contig=1, seed=seed) for seed in range(1, SEEDS + 1)]
    start = time.process_time()
    # For up to 8 groups pymetis would choose recursive bisection, which ignores `contig`.
    runs = [pymetis.part_graph(k, csr, vweights=weights, options=each, recursive=False) for each in settings]
    seconds = (time.process_time() - start) / SEEDS
    _, labels = min(runs, key=lambda run: run.edge_cuts)
    judge(graph, k, list(labels), seconds).save(path)


def run_kahip(graph: Graph, k: int, preset: str, limit: float, path: Path) -> None:
    program = next(file.locate() for file in importlib.metadata.files("kahip") or [] if file.name == "kaffpa")
    lines = [f"{len(graph.weights)} {len(graph.adjacent) // 2} 10"]
    for cell, weight in enumerate(graph.weights):
        lines.append(" ".join(map(str, [weight, *(near + 1 for near in graph.neighbours(cell))])))
    with tempfile.TemporaryDirectory() as folder:
        source, labels = Path(folder, "graph"), Path(folder, "labels")
        source.write_text("\n".join(lines) + "\n")
        options = [f"--k={k}", f"--preconfiguration={preset}", "--connected_blocks"]
        command = [str(program), str(source), *options, f"--output_filename={labels}"]
        try:
            report = subprocess.run(command, capture_output=True, text=True, check=True, timeout=limit).stdout
        except subprocess.TimeoutExpired:
            Result(limit).save(path)
            return
        seconds = float(report.split("time spent for partitioning")[1].split()[0])
        judge(graph, k, list(map(int, labels.read_text().split())), seconds).save(path)


def peers(grid: Path, k: int, balance: str, preset: str, limit: float) -> tuple[Result, Result]:
    """The results of METIS and of KaHIP. A stopped run is tried again only under a higher limit."""
    cache = grid.parent / "peers"
    cache.mkdir(exist_ok=True)
    key = f"{hashlib.sha256(grid.read_bytes()).hexdigest()[:16]}-{k}-{balance}"
    of_metis, of_kahip = cache / f"{key}-metis.json", cache / f"{key}-kahip-{preset}.json"
    if not of_metis.exists():
        run_metis(read_graph(grid, balance == "sums"), k, of_metis)
    if not of_kahip.exists() or ((last := load(of_kahip)).border is None and last.seconds < limit):
        run_kahip(read_graph(grid, balance == "sums"), k, preset, limit, of_kahip)
    return load(of_metis), load(of_kahip)


def print_row(*columns: str) -> None:
    print("|", " | ".join(columns), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--filter", default="", metavar="TEXT", help="only maps whose name contains this")
    parser.add_argument("--preset", choices=PRESETS, default="strong", help="of KaHIP (default: strong)")
    parser.add_argument("--limit", type=float, default=120, metavar="SECONDS", help="of KaHIP (default: 120)")
    args = parser.parse_args()
    results = args.folder / "results.tsv"
    if not results.is_file():
        parser.error(f"{results} does not exist")
    if not args.limit > 0:
        parser.error("--limit must be positive")

    print_row("map", "cells", "k", "tool", "border", "worst deviation, %", "disconnected", "seconds")
    print("|---|--:|--:|---|--:|--:|--:|--:|")
    for row in csv.DictReader(results.read_text().splitlines(), delimiter="\t"):
        if row["pins"] != "0" or args.filter not in row["map"]:
            continue
        ours = [row["outcome"], "", "", f"{float(row['seconds']):.3f}"]
        if row["outcome"] == "found":
            # The benchmark fails on a disconnected group.
            ours = Result(float(row["seconds"]), int(row["border"]), float(row["deviation"])).columns()
        print_row(row["map"], row["cells"], row["k"], "equipart", *ours)
        theirs = peers(
            args.folder / f"{row['map']}.txt", int(row["k"]), row["balance"], args.preset, args.limit
        )
        for tool, result in zip(["METIS", f"KaHIP {args.preset}"], theirs, strict=True):
            print_row("", "", "", tool, *result.columns())


if __name__ == "__main__":
    main()
