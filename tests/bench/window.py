#!/usr/bin/env python3
"""Measures the graph: its first picture, panning, export, and how steady it is between steps.

Each figure stands beside its peer from the same run: XLA's parser, a module a hundredth the size,
`dot` on XLA's own DOT, and Graphviz laying out each step afresh. `dot` alone takes a minute or two.
Run it with a Python that has jaxlib, or through `./dev bench window`. Exits with 1 if a target is
missed.
"""

import argparse
import lzma
import os
import re
import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opening import PEER, ROOT, SCALE

HLOSCOPE = ROOT / "build/bin/hloscope"
GRAPH_BENCH = ROOT / "build/bin/graph_bench"
RUNS = 5
MOST_PARSES = 3
MOST_MB = 1000
MOST_FRAME_RATIO = 2
LEAST_SPEEDUP = 100
LEAST_KEPT = 0.9

TO_DOT = """
import sys
from jaxlib import _hlo
print(_hlo.hlo_module_to_dot_graph(_hlo.hlo_module_from_text(open(sys.argv[1]).read())))
"""


@dataclass
class Outcome:
    seconds: float
    cpu_seconds: float  # with the children that it waited for
    mb: float
    said: str


def measure(command: Sequence[str | Path]) -> Outcome:
    start = time.perf_counter()
    environment = os.environ | {"HLOSCOPE_TRACE": "1"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        said = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command[0]} ended with status {process.returncode}: {said}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Outcome(time.perf_counter() - start, cpu_seconds, usage.ru_maxrss * 1024 / 1e6, said)


def numbers(command: Sequence[str | Path]) -> list[list[float]]:
    lines = subprocess.check_output(command, text=True).splitlines()
    return [[float(word) for word in line.split()] for line in lines]


def unpack(name: str, folder: Path) -> Path:
    plain = folder / f"{name}.hlo"
    plain.write_bytes(lzma.decompress((SCALE / f"{name}.hlo.xz").read_bytes()))
    return plain


def first_picture(folder: Path) -> bool:
    module = unpack("train_100k", folder)
    (parse,), (parse_cpu,) = numbers([sys.executable, "-c", PEER, module])
    runs = [measure([HLOSCOPE, module, "--screenshot", folder / "shot.png"]) for _ in range(RUNS)]
    seconds = min(float(re.findall(r"first-picture ([\d.]+)", run.said)[0]) for run in runs)
    mb = max(run.mb for run in runs)
    print(
        f"First picture of train_100k: {seconds:.2f} s from the start of the program; "
        f"XLA's parser {parse:.2f} s ({parse_cpu:.2f} s of CPU).\n"
        f"  {seconds / parse:.2f} times the parse (target: at most {MOST_PARSES}), "
        f"{mb:.0f} MB until the window has settled (under {MOST_MB})."
    )
    return seconds <= MOST_PARSES * parse and mb < MOST_MB


def panning(folder: Path) -> bool:
    modules = [unpack(name, folder) for name in ("train_1k", "train_100k")]
    small, large = numbers([GRAPH_BENCH, "pan", *modules])
    print(f"{'CPU ms a frame, panning':<28}{'train_1k':>10}{'train_100k':>12}{'ratio':>8}")
    for view, few, many in zip(
        ("overview", "one layer open", "no groups"), small, large, strict=True
    ):
        print(f"  {view:<26}{few:>10.2f}{many:>12.2f}{many / few:>8.2f}")
    print(f"  Target: at most {MOST_FRAME_RATIO}.")
    return all(many <= MOST_FRAME_RATIO * few for few, many in zip(small, large, strict=True))


def export(folder: Path) -> bool:
    module, picture, graph = unpack("train_1k", folder), folder / "ours.svg", folder / "xla.dot"
    runs = [measure([HLOSCOPE, "export", module, "-o", picture]) for _ in range(RUNS)]
    words = set(re.split(r"[\s()#]+", " ".join(ET.parse(picture).getroot().itertext())))
    entry = module.read_text().partition("\nENTRY ")[2]
    names = re.findall(r"^\s+(?:ROOT )?%(\S+) = ", entry, re.MULTILINE)
    named = sum(name in words for name in names)
    graph.write_bytes(subprocess.check_output([sys.executable, "-c", TO_DOT, module]))
    dot = measure(["dot", "-Tsvg", graph, "-o", folder / "xla.svg"])
    seconds, cpu = min(run.seconds for run in runs), min(run.cpu_seconds for run in runs)
    print(
        f"Export of train_1k, naming {named} of {len(names)} entry instructions: {seconds:.2f} s "
        f"({cpu:.2f} s of CPU); dot on XLA's DOT {dot.seconds:.1f} s ({dot.cpu_seconds:.1f} s).\n"
        f"  {dot.seconds / seconds:.0f} times as fast, {dot.cpu_seconds / cpu:.0f} by CPU time "
        f"(target: at least {LEAST_SPEEDUP})."
    )
    return 0 < named == len(names) and dot.seconds >= LEAST_SPEEDUP * seconds


def steadiness(_: Path) -> bool:
    corpus = ROOT.parent / "shared/workloads"
    modules = sorted((corpus if corpus.is_dir() else ROOT / "tests/workloads").glob("*/full.hlo"))
    rows = numbers([GRAPH_BENCH, "order", *modules])
    pairs, kept, fresh_pairs, fresh_kept = (sum(column) for column in zip(*rows, strict=True))
    shares = [
        (row[1] / row[0], path.parent.name)
        for row, path in zip(rows, modules, strict=True)
        if row[0]
    ]
    print(
        f"Unchanged neighbours that keep their order, over the steps of {len(modules)} workloads: "
        f"{kept / pairs:.1%} of {pairs:.0f} pairs (target: at least {LEAST_KEPT:.0%}).\n"
        f"  The least is {min(shares)[0]:.1%}, in {min(shares)[1]}. "
        f"With each step laid out afresh: {fresh_kept / fresh_pairs:.1%}."
    )
    return kept >= LEAST_KEPT * pairs


def main() -> int:
    parts = {part.__name__: part for part in (first_picture, panning, export, steadiness)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="default: all")
    chosen = parser.parse_args().only or parts
    with tempfile.TemporaryDirectory() as folder:
        return int(not all([parts[name](Path(folder)) for name in chosen]))


if __name__ == "__main__":
    sys.exit(main())
