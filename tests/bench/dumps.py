#!/usr/bin/env python3
"""Times hloscope on full dumps of a training step, beside XLA's parser on all their snapshots.

Real XLA makes each dump once, under build/bench-dumps. It compiles for an H100 if the Python has
jaxlib's CUDA build and ../shared/tools has the oracle, and otherwise for this CPU.
Run it with a Python that has jaxlib, or through `./dev bench dumps`. Exits with 1 if a target is
missed.
"""

import importlib.util
import json
import lzma
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = Path(__file__).resolve().parent
HLOSCOPE = Path(os.environ.get("HLOSCOPE", ROOT / "build/bin/hloscope"))
CACHE = ROOT / "build/bench-dumps"
ORACLE = ROOT.parent / "shared/tools/xla_oracle.py"
RUNS = 3
MOST_LIST_SHARE = 0.1
MOST_MB = 500
MOST_GROWTH = 15

COMPILE_FOR_CPU = """
import sys, pathlib, xla_peer
xla_peer.compile_hlo(pathlib.Path(sys.argv[1]))
"""

# Only the parsing is timed, not the reading. The peer has a process of its own, since a child's
# peak memory starts from its parent's.
PEER = """
import sys, time
from jaxlib import _hlo
wall = cpu = 0
for path in sys.argv[1:]:
    text = open(path).read()
    start = time.perf_counter(), time.process_time()
    _hlo.hlo_module_from_text(text)
    wall, cpu = wall + time.perf_counter() - start[0], cpu + time.process_time() - start[1]
print(wall, cpu)
"""


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mb: float = 0


def make_dump(name: str, target: str) -> Path:
    dump = CACHE / f"{target}_{name}"
    if dump.exists():
        return dump
    print(f"Compiling {name} for {target} into {dump}", file=sys.stderr)
    partial = dump.with_suffix(".part")
    shutil.rmtree(partial, ignore_errors=True)
    with tempfile.NamedTemporaryFile(suffix=".hlo") as module:
        Path(module.name).write_bytes(lzma.decompress((HERE / f"scale/{name}.hlo.xz").read_bytes()))
        command = [sys.executable, "-B"]
        environment = dict(os.environ, JAX_PLATFORMS="cpu", PYTHONPATH=str(HERE))
        if target == "h100":
            command += [str(ORACLE), "compile-h100", module.name, "--dump-to", str(partial)]
            command += ["--flag", "xla_dump_hlo_pass_re=.*"]
        else:
            command += ["-c", COMPILE_FOR_CPU, module.name]
            environment["XLA_FLAGS"] = f'--xla_dump_to="{partial}" --xla_dump_hlo_pass_re=.*'
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return partial.rename(dump)


def run_once(arguments: Sequence[str | Path], until: bytes | None) -> Cost:
    """The whole process, or from its start until it traces an event."""
    environment = dict(os.environ, HLOSCOPE_TRACE="1")
    start = time.perf_counter()
    with subprocess.Popen(
        [HLOSCOPE, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment
    ) as process:
        assert process.stderr is not None
        said = b""
        for line in process.stderr:
            said += line
            if until and until in line:
                seconds = time.perf_counter() - start
                main_thread = Path(f"/proc/{process.pid}/schedstat").read_text()
                process.kill()
                return Cost(seconds, int(main_thread.split()[0]) / 1e9)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    if process.returncode != 0 or until:
        sys.exit(f"hloscope {arguments} ended with status {process.returncode}: {said.decode()}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def run(*arguments: str | Path, until: bytes | None = None) -> Cost:
    """The least time and the most memory of several runs."""
    runs = [run_once(arguments, until) for _ in range(RUNS)]
    return Cost(
        min(each.seconds for each in runs),
        min(each.cpu_seconds for each in runs),
        max(each.mb for each in runs),
    )


def measure(dump: Path) -> dict[str, Cost]:
    snapshots = [path for path in dump.glob("*.txt") if re.search(r"\.\d{4}\.", path.name)]
    megabytes = sum(path.stat().st_size for path in snapshots) / 1e6
    print(f"\n{dump.name}: {len(snapshots)} snapshots, {megabytes:.0f} MB")
    peer = subprocess.check_output([sys.executable, "-c", PEER, *snapshots])
    thunks = json.loads(subprocess.check_output([HLOSCOPE, "kernels", dump, "--json"]))["thunks"]
    with tempfile.TemporaryDirectory() as folder:
        window = (str(dump), "--screenshot", f"{folder}/window.png")
        costs = {
            "XLA's parser": Cost(*map(float, peer.split())),
            "explain": run("explain", dump, thunks[len(thunks) // 2]["instruction"]),
            "window, step list": run(*window, until=b"trace: step-list"),
            "window, last step": run(*window, "--step", "last"),
        }
    print(f"{'':<20}{'ms':>8}{'(CPU)':>8}{'MB':>6}")
    for name, cost in costs.items():
        figures = (1e3 * cost.seconds, 1e3 * cost.cpu_seconds, cost.mb)
        cells = [f"{figure:.0f}" if figure else "" for figure in figures]
        print("{:<20}{:>8}{:>8}{:>6}".format(name, *cells), flush=True)
    return costs


def main() -> int:
    for_gpu = ORACLE.exists() and importlib.util.find_spec("jax_plugins") is not None
    small, large = (
        measure(make_dump(name, "h100" if for_gpu else "cpu")) for name in ("train_1k", "train_10k")
    )
    peer = small.pop("XLA's parser").seconds
    list_share = small["window, step list"].seconds / peer
    explain_share = small["explain"].seconds / peer
    mb = max(cost.mb for cost in small.values())
    growth = max(large[name].seconds / cost.seconds for name, cost in small.items())
    mb_growth = max(large[name].mb / cost.mb for name, cost in small.items() if cost.mb)
    print(
        f"\nMeasured here: the best of {RUNS} runs of the process, and one of XLA's parser.\n"
        f"On train_1k the step list takes {list_share:.3f} of that parser's time (target: under "
        f"{MOST_LIST_SHARE}) and explain {explain_share:.2f} (under 1),\n"
        f"in at most {mb:.0f} MB (under {MOST_MB}). train_10k takes at most {growth:.1f} times the "
        f"time and {mb_growth:.1f} times the memory (at most {MOST_GROWTH})."
    )
    slow = list_share >= MOST_LIST_SHARE or explain_share >= 1
    return int(slow or mb >= MOST_MB or max(growth, mb_growth) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
