"""Sets equipart's chain beside GerryChain's ReCom, in independent plans for each CPU second.

SOLVE is the release build of the `solve` example, and GRAPH a graph in networkx's adjacency form. What a
chain is worth comes from the means of its number of cut edges over 30 batches, after the first tenth.
equipart's seconds include reading the graph and printing every plan.

With --county, equipart weights its trees by heavy edges inside counties, and GerryChain gets a
`region_surcharge`. Set the two so that they split as many counties. A chain is then worth the lower of
what its cut edges and its split counties say.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean, pvariance

from gerrychain import Graph, MarkovChain, Partition, accept, proposals, updaters

BATCHES = 30


@dataclass
class Run:
    """A figure for each plan, and the CPU seconds that all plans took."""

    borders: list[int] = field(default_factory=list)
    splits: list[int] = field(default_factory=list)
    seconds: float = 0


def split_counties(counties: Sequence[object], plan: Sequence[object]) -> int:
    pieces = Counter(county for county, _ in set(zip(counties, plan, strict=True)))
    return sum(count > 1 for count in pieces.values())


def worth_of(figures: list[int]) -> float:
    size = len(figures) // BATCHES
    means = [fmean(figures[batch * size : (batch + 1) * size]) for batch in range(BATCHES)]
    return BATCHES * pvariance(figures) / pvariance(means)


def report(tool: str, run: Run) -> None:
    borders = run.borders[len(run.borders) // 10 :]
    splits = run.splits[len(run.splits) // 10 :]
    worth = min(worth_of(figures) for figures in (borders, splits) if len(set(figures)) > 1)
    mean_splits = f"{fmean(splits):.1f}" if splits else ""
    cells = f"{fmean(borders):.1f} | {mean_splits} | {run.seconds:.1f} | {worth:.0f}"
    print(f"| {tool} | {cells} | {worth / run.seconds:.2f} |", flush=True)


def equipart(args: argparse.Namespace) -> Run:
    graph = json.loads(args.graph.read_text())
    index = {node["id"]: place for place, node in enumerate(graph["nodes"])}
    counties = [node[args.county] for node in graph["nodes"]] if args.county else []
    edges = []
    for one, row in enumerate(graph["adjacency"]):
        for edge in row:
            other = index[edge["id"]]
            edges.append((one, other))
            edge["weight"] = args.weight if counties and counties[one] == counties[other] else 1
    options = [
        "--sizes=any",
        f"--sums=equal+-{args.percent}%",
        f"--value={args.value}",
        f"--chain={args.plans}",
        f"--seed={args.seed}",
        f"--weighting={'weighted-trees' if counties else 'trees'}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        weighted = Path(folder) / "weighted.json"
        weighted.write_text(json.dumps(graph))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        text = subprocess.check_output([args.solve, weighted, str(args.k), *options], text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = Run(seconds=after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    for table in text.strip().split("\n\n"):
        plan = [line.rpartition(",")[2] for line in table.split()[1:]]
        run.borders.append(sum(plan[one] != plan[other] for one, other in edges) // 2)
        if counties:
            run.splits.append(split_counties(counties, plan))
    return run


def gerrychain(args: argparse.Namespace) -> Run:
    random.seed(args.seed)
    graph = Graph.from_json(str(args.graph))
    epsilon = args.percent / 100
    tallies = {"population": updaters.Tally(args.value, alias="population"), "cut_edges": updaters.cut_edges}
    first = Partition.from_random_assignment(graph, args.k, epsilon, args.value, updaters=tallies)
    recom = partial(
        proposals.recom,
        pop_col=args.value,
        pop_target=sum(first["population"].values()) / args.k,
        epsilon=epsilon,
        region_surcharge={args.county: args.surcharge} if args.county else None,
    )
    nodes = list(first.graph.node_indices) if args.county else []
    counties = [first.graph.node_data(node)[args.county] for node in nodes]
    run = Run()
    start = time.process_time()
    for plan in MarkovChain(recom, [], accept.always_accept, first, args.steps):
        run.seconds += time.process_time() - start
        run.borders.append(len(plan["cut_edges"]))
        if counties:
            run.splits.append(split_counties(counties, [plan.assignment[node] for node in nodes]))
        start = time.process_time()
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("solve", type=Path, metavar="SOLVE")
    parser.add_argument("graph", type=Path, metavar="GRAPH")
    parser.add_argument("value", metavar="ATTRIBUTE", help="the people of a node")
    parser.add_argument("-k", type=int, default=8, help="the districts (default: 8)")
    parser.add_argument("--percent", type=float, default=1, help="their tolerance (default: 1)")
    parser.add_argument("--plans", type=int, default=10_000, help="of equipart (default: 10000)")
    parser.add_argument("--steps", type=int, default=5000, help="of GerryChain, or 0 (default: 5000)")
    parser.add_argument("--seed", type=int, default=1, help="of both (default: 1)")
    parser.add_argument("--county", metavar="ATTRIBUTE", help="the county of a node")
    parser.add_argument("--weight", type=int, default=10, help="of an edge inside a county (default: 10)")
    parser.add_argument("--surcharge", type=float, default=0.47, help="of GerryChain (default: 0.47)")
    args = parser.parse_args()
    print("| tool | mean border | split counties | seconds | worth | for each second |")
    print("|---|--:|--:|--:|--:|--:|")
    report("equipart", equipart(args))
    if args.steps:
        report("GerryChain", gerrychain(args))


if __name__ == "__main__":
    main()
