#!/usr/bin/env python3
"""Measures how long a saved session of train_10k takes to open.

The session was left at the last step, with a note and a time for each kernel.
Its peer from the same run is the window opening the module itself and going to the last step. Both
are timed from the start of the program until the window has settled. Exits with 1 if the target is
missed.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from window import HLOSCOPE, RUNS, measure, unpack

MOST_RATIO = 2


def write_session(module: Path) -> Path:
    final = subprocess.check_output([HLOSCOPE, "opt", module], text=True).partition("\nENTRY ")[2]
    names = re.findall(
        r"^\s+(?:ROOT )?%(\S+) = .* (?:fusion|dot|custom-call)\(", final, re.MULTILINE
    )
    # They are only there to be read, so they need not be anything's real times.
    time = {"median_us": 10.0, "min_us": 9.0, "p90_us": 11.0, "noise_us": 0.1}
    kernels = [
        {"name": name, "instruction": name, "kind": "loop", "measured": time} for name in names
    ]
    settings = {
        "view": {"step": "last", "select": names[:1]},
        "branches": [
            {"timings": [{"target": "host", "device": "none", "total": time, "kernels": kernels}]}
        ],
        "annotations": [{"kind": "note", "on": names[:1], "text": "The first kernel"}],
    }
    session = module.with_suffix(".hloscope")
    session.write_text(
        f"hloscope session 1\n=== session.json\n{json.dumps(settings)}\n"
        f"=== {module.name}\n{module.read_text()}\n=== end\n"
    )
    return session


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        module = unpack("train_10k", folder)
        shot: list[str | Path] = ["--screenshot", folder / "shot.png"]
        commands: dict[str, list[str | Path]] = {
            "the session, in the window": [HLOSCOPE, write_session(module), *shot],
            "the module at its last step": [HLOSCOPE, module, "--step", "last", *shot],
            "hloscope opt, with no window": [HLOSCOPE, "opt", module, "-o", folder / "final.hlo"],
        }
        rounds = [[measure(command) for command in commands.values()] for _ in range(RUNS)]
    best = [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]
    print(f"{'Opening train_10k':<32}{'seconds':>9}{'of CPU':>9}{'MB':>7}")
    for title, run in zip(commands, best, strict=True):
        print(f"  {title:<30}{run.seconds:>9.2f}{run.cpu_seconds:>9.2f}{run.mb:>7.0f}")
    ratio = best[0].seconds / best[1].seconds
    print(f"  {ratio:.2f} times as long as the module (target: at most {MOST_RATIO}).")
    return int(ratio > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
