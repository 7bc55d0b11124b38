"""Sets the time of one `find` on a small graph beside that of one call of METIS, with connected groups.

BENCH is the program that `cargo bench --bench graphs --no-run` names. The graphs are generated meshes.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from random import Random
from statistics import geometric_mean

from cuts import mesh
from partitioners import print_row, run_metis

SEEDS = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bench", type=Path, metavar="BENCH")
    args = parser.parse_args()
    random = Random(2)
    ratios = []
    print_row("nodes", "k", "equipart, µs", "METIS, µs")
    print("|--:|--:|--:|--:|")
    for side, dimensions in [(6, 2), (4, 3), (11, 2), (16, 2), (8, 3), (32, 2), (10, 3)]:
        graph = mesh(side, dimensions, random)
        count = len(graph.weights)
        for k in (k for k in (2, 4, 16) if 8 * k <= count):
            with tempfile.TemporaryDirectory() as folder:
                command = [str(args.bench), "--calls", str(graph.write(Path(folder, "map.graph"))), str(k)]
                seconds = float(subprocess.check_output(command, text=True).split()[0])
            theirs = run_metis(graph, k, SEEDS).seconds
            ratios.append(seconds / theirs)
            print_row(str(count), str(k), f"{1e6 * seconds:.0f}", f"{1e6 * theirs:.0f}")
    print(f"\ntime, to METIS's: geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
