#!/usr/bin/env python3
"""Measures how well instructions are followed through XLA's snapshots, where the truth is known.

Our pipeline's steps are written as XLA would dump them and matched blind; docs/lineage.md tells
how links are counted. It takes the workloads of a `shared` folder beside the repository, or else
those of tests/workloads, and train_10k. Exits with 1 if a target is missed.
"""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SCORER = ROOT / "build/bin/hloscope-score-lineage"
SHARED = ROOT.parent / "shared/workloads"


def main() -> int:
    workloads = sorted((SHARED if SHARED.is_dir() else ROOT / "tests/workloads").glob("*/full.hlo"))
    missed = False
    for title, paths in (
        (f"{len(workloads)} workloads", workloads),
        ("train_10k", [HERE / "scale/train_10k.hlo.xz"]),
    ):
        print(f"\n{title}", flush=True)
        missed = subprocess.call([SCORER, *paths]) != 0 or missed
    print("\nTarget, for all links and for the rewritten ones alone: at least 98% right, and")
    print("at most 0.1% wrong yet certain.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
