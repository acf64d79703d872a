#!/usr/bin/env python3
"""Measures the HTML walkthrough of gpt2_block beside one SVG export of the same module.

The two take turns, and each figure is the median of the runs. Exits with 1 if a target is missed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from opening import ROOT
from window import HLOSCOPE, measure

MODULE = ROOT / "tests/workloads/gpt2_block/full.hlo"
RUNS = 7
MOST_MB = 5
MOST_EXPORTS = 10


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("graph.svg", "walkthrough.html")]
        rounds = [
            [measure([HLOSCOPE, "export", MODULE, "-o", file]) for file in files]
            for _ in range(RUNS)
        ]
        mb = [file.stat().st_size / 1e6 for file in files]
    by_file = list(zip(*rounds, strict=True))
    seconds = [statistics.median(run.seconds for run in runs) for runs in by_file]
    cpu_seconds = [statistics.median(run.cpu_seconds for run in runs) for runs in by_file]
    print(f"{'gpt2_block':<18}{'s':>8}{'CPU s':>8}{'MB':>8}")
    for index, file in enumerate(files):
        print(f"{file.name:<18}{seconds[index]:8.3f}{cpu_seconds[index]:8.3f}{mb[index]:8.2f}")
    ratio = seconds[1] / seconds[0]
    met = mb[1] < MOST_MB and ratio <= MOST_EXPORTS
    print(f"\nThe walkthrough takes {ratio:.1f} times one SVG export.")
    print(f"Target: under {MOST_MB} MB, at most {MOST_EXPORTS} times: {'met' if met else 'MISSED'}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
