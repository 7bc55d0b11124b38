"""Compares the build of the README's first program with that of a small program that uses `regex`.

Both are built from cold in a temporary folder, with Cargo's default release settings, and equipart
without its default features. Prints the CPU seconds of each crate, the size of each stripped binary, and
the ratios. Needs Unix and `strip`.

    python3 benches/build_cost.py
"""

import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

SCRIPT = Path(__file__).resolve()
REPOSITORY = SCRIPT.parent.parent

# Cargo runs this script in place of rustc. This variable is then set, and names the file for the timings.
LOG_VARIABLE = "BUILD_COST_LOG"

REGEX_PROGRAM = r"""
fn main() -> Result<(), regex::Error> {
    let date = regex::Regex::new(r"(\d{4})-(\d{2})-(\d{2})")?;
    let found = date.captures("on 2014-01-01").expect("this text has a date");
    assert_eq!(&found[1], "2014");
    Ok(())
}
"""


@dataclass
class Cost:
    seconds: float
    seconds_by_crate: dict[str, float]
    stripped_bytes: int


def cpu_seconds(command: list[str], folder: Path | None = None, env: dict[str, str] | None = None) -> float:
    """Runs a command, and returns the user and system time of it and its children. Exits if it fails."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    # Cargo limits the threads of rustc through inherited file descriptors, so they stay open.
    status = subprocess.run(command, cwd=folder, env=env, close_fds=False, check=False).returncode
    if status != 0:
        sys.exit(status)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_rustc(log: Path, command: list[str]) -> None:
    seconds = cpu_seconds(command)
    own = resource.getrusage(resource.RUSAGE_SELF)
    with log.open("a") as file:
        print(os.environ.get("CARGO_PKG_NAME", "cargo"), seconds, own.ru_utime + own.ru_stime, file=file)


def build(folder: Path, dependency: str, program: str) -> Cost:
    (folder / "src").mkdir(parents=True)
    (folder / "src/main.rs").write_text(program)
    package = '[package]\nname = "program"\nversion = "0.0.0"\nedition = "2024"\n'
    (folder / "Cargo.toml").write_text(f"{package}\n[dependencies]\n{dependency}\n")

    log = folder / "timings"
    settings = ("CARGO_PROFILE_", "CARGO_INCREMENTAL", "RUSTFLAGS")
    env = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    env["CARGO_TARGET_DIR"] = str(folder / "target")
    cpu_seconds(["cargo", "fetch", "--quiet"], folder, env)
    wrapper = folder / "wrapper"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(SCRIPT)])} "$@"\n')
    wrapper.chmod(0o755)
    env |= {"RUSTC_WRAPPER": str(wrapper), LOG_VARIABLE: str(log)}
    seconds = cpu_seconds(["cargo", "build", "--release", "--offline", "--quiet"], folder, env)

    by_crate: dict[str, float] = defaultdict(float)
    for line in log.read_text().splitlines():
        crate, in_rustc, in_wrapper = line.split()
        by_crate[crate] += float(in_rustc)
        seconds -= float(in_wrapper)
    by_crate["cargo"] += seconds - sum(by_crate.values())

    binary = folder / "target/release/program"
    cpu_seconds([str(binary)])
    cpu_seconds(["strip", str(binary)])
    return Cost(seconds, by_crate, binary.stat().st_size)


def report(name: str, cost: Cost) -> None:
    print(f"{name}: {cost.seconds:.1f} CPU seconds, {cost.stripped_bytes / 1e6:.2f} MB stripped")
    for crate, seconds in sorted(cost.seconds_by_crate.items(), key=lambda entry: -entry[1]):
        print(f"  {crate:<20}{seconds:6.1f}")
    print(flush=True)


def main() -> None:
    readme_program = (REPOSITORY / "README.md").read_text().split("```rust\n")[1].split("```")[0]
    with tempfile.TemporaryDirectory() as folder:
        regex = build(Path(folder, "regex"), 'regex = "1"', REGEX_PROGRAM)
        report("regex", regex)
        dependency = f"equipart = {{ path = {json.dumps(str(REPOSITORY))}, default-features = false }}"
        ours = build(Path(folder, "equipart"), dependency, readme_program)
        report("equipart", ours)
    print(f"CPU seconds:   {ours.seconds / regex.seconds:.2f} times regex")
    print(f"stripped size: {ours.stripped_bytes / regex.stripped_bytes:.2f} times regex")


if __name__ == "__main__":
    if LOG_VARIABLE in os.environ:
        time_rustc(Path(os.environ[LOG_VARIABLE]), sys.argv[1:])
    else:
        main()
