#!/usr/bin/env python3
"""The GPU check. Run it from a folder that pack.py made, on a machine with a GPU and NumPy.

It compares the small workloads' outputs with XLA's and the kernel cases' with the
interpreter's, runs them under compute-sanitizer, measures
copy bandwidth, and times the full workloads beside XLA:GPU. Where compute-sanitizer or JAX is
missing, or the time is up, the table says so. Exits with 1 if anything of ours fails.
"""

import argparse
import importlib.util
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
RUNNER = HERE / "hloscope-runner"
DTYPES = {"pred": "?", "bf16": "<u2", "f16": "<f2", "f32": "<f4", "f64": "<f8"}
DTYPES |= {"c64": "<c8", "c128": "<c16"}
DEADLINE = time.monotonic() + 520


class Failure(Exception):
    pass


class OutOfTime(Exception):
    pass


def capture(command: list[Any], seconds: float, **options: Any) -> Any:
    left = DEADLINE - time.monotonic()
    if left <= 0:
        raise OutOfTime
    try:
        return subprocess.run(command, capture_output=True, timeout=min(seconds, left), **options)
    except subprocess.TimeoutExpired:
        if left < seconds:
            raise OutOfTime from None
        raise Failure(f"no answer within {seconds:.0f} s") from None


def ask_runner(*arguments: Any) -> tuple[dict[str, Any], bytes]:
    done = capture([RUNNER, "--loop-limit", "5", *arguments], 60)
    line, _, payload = done.stdout.partition(b"\n")
    try:
        reply = json.loads(line)
    except ValueError:
        reply = {"error": f"status {done.returncode}: {(line + done.stderr)[:300]!r}"}
    if "error" in reply or done.returncode != 0:
        raise Failure(reply.get("error", f"status {done.returncode}"))
    return reply, payload


def decode(output: dict[str, Any], data: bytes) -> Any:
    """An array in logical order, from its bytes as they lay in memory."""
    name, major_first = output["type"], output["layout"][::-1]
    dtype = DTYPES.get(name) or f"<{'i' if name[0] == 's' else 'u'}{int(name[1:]) // 8}"
    array = np.frombuffer(data, dtype).reshape([output["dims"][dim] for dim in major_first])
    if name == "bf16":
        array = (array.astype("<u4") << 16).view("<f4")
    return array.transpose(np.argsort(major_first).astype(int))


def compare_outputs(name: str, tolerances: dict[str, Any]) -> str:
    reply, payload = ask_runner(HERE / name / "small.bundle", "--repeat", "1", "--outputs")
    expected = np.load(HERE / name / "small.out.npz")
    if len(reply["outputs"]) != len(expected.files):
        raise Failure(f"{len(reply['outputs'])} outputs, not {len(expected.files)}")
    for number, output in enumerate(reply["outputs"]):
        got, want = decode(output, payload[: output["bytes"]]), expected[f"out{number}"]
        payload = payload[output["bytes"] :]
        if got.shape != want.shape:
            raise Failure(f"out{number} has shape {got.shape}, not {want.shape}")
        right = got == want
        if want.dtype.kind in "fc":
            right = np.isclose(got, want, tolerances["rtol"], tolerances["atol"], equal_nan=True)
        if not np.all(right):
            raise Failure(f"out{number}: {np.sum(~right)} of {want.size} elements differ")
    return "match"


def sanitize(name: str) -> str:
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/local/cuda/bin"])
    sanitizer = shutil.which("compute-sanitizer", path=path)
    if not sanitizer:
        return "not installed"
    for tool in ("memcheck", "racecheck", "synccheck"):
        command = [sanitizer, "--tool", tool, "--error-exitcode", "9", RUNNER]
        done = capture([*command, HERE / name / "small.bundle", "--repeat", "1"], 60)
        if done.returncode != 0:
            raise Failure(f"{tool}: {done.stdout.decode(errors='replace')[:600]}")
    return "clean"


def time_xla(name: str) -> float | str | None:
    """Microseconds by the host's clock, from the HLO or else from the Python source."""
    if not (HERE / name / "full.hlo").exists():
        return None
    if not importlib.util.find_spec("jax"):
        return "no JAX"
    environment = {**os.environ, "NVIDIA_TF32_OVERRIDE": "0"}  # Our products are true f32.
    for source in (["--hlo", HERE / name / "full.hlo"], ["--program", name]):
        command = [sys.executable, HERE / "xla_peer.py", *source, "--platform", "cuda"]
        try:
            done = capture([*command, "--runs", "20"], 45, env=environment)
        except Failure:
            return "timed out"
        if found := re.search(rb'"median_us": ([0-9.]+)', done.stdout):
            return float(found[1])
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        print(f"XLA failed on {name} with {source[0]}: {cause}", file=sys.stderr)
    return "XLA failed"


def graph_us(timing: dict[str, Any] | None) -> float | None:
    return float(timing["graph_us"]["median"]) if timing and "graph_us" in timing else None


def least_share_of_copy(timing: dict[str, Any] | None, copy_rate: float) -> float | None:
    """Among the memory-bound kernels: those that move much and compute little for each byte."""
    shares = [
        1e6 * kernel["bytes"] * kernel["calls"] / kernel["median_us"] / copy_rate
        for kernel in (timing["kernels"] if timing else [])
        if kernel["kind"] not in ("library", "sort", "scatter")
        and kernel["calls"] * kernel["median_us"] > 0
        and kernel["bytes"] >= 64e6
        and kernel["flops"] <= 5 * kernel["bytes"]
    ]
    return min(shares, default=None)


class Table:
    """A cell for each workload and column. A failure fills its cell and is listed at the end."""

    def __init__(self, names: list[str]) -> None:
        self.rows: dict[str, dict[str, Any]] = {name: {} for name in names}
        self.failures: list[str] = []

    def fill(self, column: str, work: Any) -> None:
        for name, row in self.rows.items():
            try:
                row[column] = work(name)
            except OutOfTime:
                row[column] = "no time left"
            except Failure as failure:
                row[column] = "FAILED"
                self.failures.append(f"{name}, {column}: {failure}")

    def print(self) -> None:
        def text(cell: Any) -> str:
            return "-" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else cell

        columns = list(next(iter(self.rows.values())))
        print(f"{'workload':<24}" + "".join(f"{column:>15}" for column in columns))
        for name, row in self.rows.items():
            print(f"{name:<24}" + "".join(f"{text(row[column]):>15}" for column in columns))


def main() -> int:
    index = json.loads((HERE / "index.json").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help="default: all")
    parser.add_argument(
        "--skip", action="append", choices=("sanitizer", "timing", "xla"), default=[]
    )
    parser.add_argument("--json", type=Path, help="also write every kernel's time here")
    args = parser.parse_args()
    if unknown := set(args.names) - set(index):
        parser.error(f"unknown workload: {', '.join(sorted(unknown))}")
    try:
        gpu, _ = ask_runner("--bandwidth")
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1

    table, timings = Table(args.names or list(index)), {}

    def time_ours(name: str) -> float | None:
        if not (HERE / name / "full.bundle").exists():
            return None
        timings[name], _ = ask_runner(HERE / name / "full.bundle")
        return float(timings[name]["total_us"]["median"])

    # Our own figures come first, so that a slow or broken peer cannot cost them.
    table.fill("outputs", lambda name: compare_outputs(name, index[name]))
    if "timing" not in args.skip:
        table.fill("ours us", time_ours)
        table.fill("as a graph us", lambda name: graph_us(timings.get(name)))
        rate = gpu["copy_bytes_per_second"]
        table.fill("of copy, least", lambda name: least_share_of_copy(timings.get(name), rate))
    if "sanitizer" not in args.skip:
        table.fill("sanitizer", sanitize)
    ratios = []
    if not {"timing", "xla"} & set(args.skip):
        table.fill("XLA:GPU us", time_xla)
        for row in table.rows.values():
            ours, theirs = row["ours us"], row["XLA:GPU us"]
            both = isinstance(ours, float) and isinstance(theirs, float)
            row["ratio"] = ours / theirs if both else None
            ratios += [row["ratio"]] if both else []

    print(f"Measured on {gpu['device']}; it copies {gpu['copy_bytes_per_second'] / 1e9:.0f} GB/s.")
    table.print()
    if ratios:
        print(f"Geometric mean of {len(ratios)} ratios: {statistics.geometric_mean(ratios):.2f}.")
        print("Ours is timed by CUDA events, and XLA's by the host's clock, dispatch included.")
    if args.json:
        args.json.write_text(json.dumps({"gpu": gpu, "table": table.rows, "timings": timings}))
    unchecked = [name for name, row in table.rows.items() if row["outputs"] == "no time left"]
    for problem in [*table.failures, *(f"{name}: not compared in time" for name in unchecked)]:
        print(f"FAILED {problem}")
    return int(bool(table.failures or unchecked))


if __name__ == "__main__":
    sys.exit(main())
