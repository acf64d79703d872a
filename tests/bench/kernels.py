#!/usr/bin/env python3
"""Times the host target beside XLA:CPU on the same inputs, and compares their peak memory.

It takes the 33 workloads of a `shared` folder beside the repository, or else the ten of
tests/workloads. Where XLA can compile for an H100, it also times both compilers. Run it with a
Python that has JAX, or through `./dev bench kernels`. Exits with 1 if a target is missed.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
HLOSCOPE = ROOT / "build/bin/hloscope"
SHARED = ROOT.parent / "shared"
WORKLOADS = SHARED / "workloads" if (SHARED / "workloads").is_dir() else ROOT / "tests/workloads"
ORACLE = SHARED / "tools/xla_oracle.py"
MOST_MEAN_RATIO, MOST_RATIO, MOST_COMPILE_RATIO = 0.8, 2, 0.5
SPARE_MB = 300
MB = 1e6


@dataclass
class Row:
    name: str
    ours: dict[str, Any]
    theirs: dict[str, Any]
    our_mb: float
    their_mb: float
    compile_seconds: tuple[float, float] | None

    @property
    def ratio(self) -> float:
        return float(self.ours["total_us"]["median"] / self.theirs["median_us"])

    @property
    def limit_mb(self) -> float:
        return float(self.ours["buffer_bytes"] / MB + SPARE_MB)

    def cells(self) -> list[str]:
        times = (self.ours["total_us"]["median"], self.theirs["median_us"])
        return [
            self.name,
            *(f"{us / 1000:.1f}" for us in times),
            f"{self.ratio:.2f}",
            *(f"{size:.0f}" for size in (self.our_mb, self.limit_mb, self.their_mb)),
            *([f"{s:.2f}" for s in self.compile_seconds] if self.compile_seconds else ["-", "-"]),
        ]


def measure(*command: str | Path) -> tuple[dict[str, Any], float]:
    """The JSON that the command prints, and its peak resident memory in MB."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} ended with status {process.returncode}")
    return json.loads(output), usage.ru_maxrss * 1024 / MB


def time_compilers(hlo: Path, folder: Path) -> tuple[float, float] | None:
    """Our whole process from HLO to PTX, and XLA's compilation alone."""
    if not ORACLE.exists() or not importlib.util.find_spec("jax_plugins"):
        return None
    peer = subprocess.run(
        [sys.executable, "-B", ORACLE, "compile-h100", hlo], capture_output=True, check=True
    )
    start = time.perf_counter()
    subprocess.run([HLOSCOPE, "compile", hlo, "-o", folder / "bundle"], check=True)
    return time.perf_counter() - start, json.loads(peer.stderr.splitlines()[-1])["compile_seconds"]


def compare(name: str, runs: int) -> Row:
    hlo = WORKLOADS / name / "full.hlo"
    with tempfile.TemporaryDirectory() as folder:
        inputs, peer = Path(folder, "in.npz"), Path(__file__).with_name("xla_peer.py")
        theirs, their_mb = measure(
            sys.executable, peer, "--hlo", hlo, f"--runs={runs}", "--save-inputs", inputs
        )
        ours, our_mb = measure(
            HLOSCOPE, "run", hlo, "--target=host", "--inputs", inputs, f"--repeat={runs}", "--json"
        )
        return Row(name, ours, theirs, our_mb, their_mb, time_compilers(hlo, Path(folder)))


def summarise(rows: list[Row], runs: int) -> bool:
    """Whether every target is met."""
    device, jax = rows[0].ours["device"], rows[0].theirs["jax"]
    print(f"\nMeasured on {device}, beside JAX {jax}; medians of {runs} runs.")
    mean = statistics.geometric_mean(row.ratio for row in rows)
    worst = max(row.ratio for row in rows)
    print(
        f"Time: geometric mean of the ratios {mean:.2f} (target: at most {MOST_MEAN_RATIO}), "
        f"largest {worst:.2f} (at most {MOST_RATIO})."
    )
    too_large = [row.name for row in rows if row.our_mb > row.limit_mb]
    print(
        f"Peak resident memory (limit: the plan's buffers plus {SPARE_MB} MB): "
        + (f"above it for {', '.join(too_large)}." if too_large else "within it for all.")
    )
    met = mean <= MOST_MEAN_RATIO and worst <= MOST_RATIO and not too_large
    shares = [pair[0] / pair[1] for row in rows if (pair := row.compile_seconds)]
    if not shares:
        print("Compile times were not compared: that needs ../shared and JAX's CUDA plugin.")
        return met
    print(
        f"HLO to PTX over XLA's H100 compilation: geometric mean "
        f"{statistics.geometric_mean(shares):.2f}, largest {max(shares):.2f} "
        f"(target: at most {MOST_COMPILE_RATIO})."
    )
    return met and max(shares) <= MOST_COMPILE_RATIO


def main() -> int:
    known = list(json.loads((WORKLOADS / "index.json").read_text()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"of: {', '.join(known)}")
    parser.add_argument("--runs", type=int, default=5, help="timed runs on each side")
    args = parser.parse_args()
    if unknown := set(args.names) - set(known):
        parser.error(f"unknown workload: {', '.join(sorted(unknown))}")

    line = "{:<23}{:>9}{:>12}{:>7}{:>9}{:>10}{:>12}{:>10}{:>12}"
    titles = "workload|host ms|XLA:CPU ms|ratio|host MB|limit MB|XLA:CPU MB|to PTX s|XLA H100 s"
    print(line.format(*titles.split("|")))
    rows = []
    for name in args.names or known:
        rows.append(compare(name, args.runs))
        print(line.format(*rows[-1].cells()), flush=True)
    return int(not summarise(rows, args.runs))


if __name__ == "__main__":
    sys.exit(main())
