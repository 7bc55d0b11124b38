"""Count a grid's partitions into k connected groups of equal size and sum, with Graphillion.

Usage: count.py GRID_FILE K

Prints the count, a tab, and the CPU seconds spent (imports are not counted).
"""

import sys
import time
from pathlib import Path

from graphillion import GraphSet


def count(rows: list[list[int]], k: int) -> int:
    width, values = len(rows[0]), [value for row in rows for value in row]
    if len(values) % k or sum(values) % k:
        return 0
    # One weight carries both rules: a cell outweighs any difference in sums.
    low = min(values)
    cell = sum(value - low for value in values) + 1
    weights = {i + 1: cell + value - low for i, value in enumerate(values)}
    # Row-major edges: the library's default order is far slower on grids.
    edges = []
    for i in weights:
        if i % width:
            edges.append((i, i + 1))
        if i + width in weights:
            edges.append((i, i + width))
    GraphSet.set_universe(edges, traversal="as-is")
    target = sum(weights.values()) // k
    partitions = GraphSet.balanced_partitions(weight_list=weights, lower=target, upper=target, num_comps=k)
    return int(partitions.len())


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_text().splitlines()
    start = time.process_time()
    total = count([[int(word) for word in line.split()] for line in lines], int(sys.argv[2]))
    print(f"{total}\t{time.process_time() - start:.6f}")
