#!/usr/bin/env python3
"""Runs the benchmarks, each beside real XLA. Exits with 1 if a target is missed.

XLA comes from the Python in HLOSCOPE_XLA_PYTHON, or else is installed once under build/.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JAX = "jax==0.10.2"
PARTS = ("opening", "passes", "lineage", "dumps", "window", "publishing", "sessions", "kernels")


def xla_python() -> str:
    if given := os.environ.get("HLOSCOPE_XLA_PYTHON"):
        return given
    folder = ROOT / "build/xla-venv"
    python, done = folder / "bin/python", folder / JAX
    if not done.exists():
        print(f"Installing {JAX} into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", JAX], check=True)
        done.touch()
    return str(python)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__,
        usage=f"%(prog)s [{' | '.join(PARTS)}] [WORKLOAD ...] [--runs N]",
        epilog="Without a part, all run. Workloads and --runs go to `kernels`, and imply it.",
    )
    parser.parse_known_args()
    words = sys.argv[1:]
    for_kernels = [word for word in words if word not in PARTS]
    chosen = [part for part in PARTS if part in words or (part == "kernels" and for_kernels)]
    python, missed = xla_python(), False
    for part in chosen or PARTS:
        print(f"\n== {part}", flush=True)
        script = Path(__file__).with_name(f"{part}.py")
        status = subprocess.call(
            [python, "-B", script, *(for_kernels if part == "kernels" else [])]
        )
        missed = missed or status != 0
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
