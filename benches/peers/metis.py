"""The shortest border that METIS finds over ten seeds, asked for k connected groups within 0.1%.

Usage: metis.py GRID_FILE K sizes|sums

GRID_FILE holds rows of space-separated integers, with `#` for a hole. Prints the border
length and the mean CPU seconds of one run. METIS may miss the balance; that is not checked.
"""

import sys
import time
from pathlib import Path

import pymetis

SEEDS = 10


def shortest_border(cells: dict[tuple[int, int], int], k: int, by_sums: bool) -> tuple[int, float]:
    index = {cell: i for i, cell in enumerate(cells)}
    sides = [[(r - 1, c), (r, c - 1), (r, c + 1), (r + 1, c)] for r, c in cells]
    adjacency = [[index[cell] for cell in near if cell in index] for near in sides]
    weights = list(cells.values()) if by_sums else None
    start, borders = time.process_time(), []
    for seed in range(SEEDS):
        options = pymetis.Options(contig=1, ufactor=1, seed=seed)
        borders.append(
            pymetis.part_graph(k, adjacency, vweights=weights, options=options, recursive=False)[0]
        )
    return min(borders), (time.process_time() - start) / SEEDS


if __name__ == "__main__":
    rows = [line.split() for line in Path(sys.argv[1]).read_text().splitlines()]
    grid = {(r, c): int(word) for r, row in enumerate(rows) for c, word in enumerate(row) if word != "#"}
    border, seconds = shortest_border(grid, int(sys.argv[2]), sys.argv[3] == "sums")
    print(f"{border}\t{seconds:.6f}")
