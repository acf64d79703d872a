#!/usr/bin/env python3
"""Packs the GPU check into one folder. Needs a built hloscope and CUDA's libdevice, but no GPU.

Copy the folder to a machine with a GPU and run `python3 FOLDER/check.py` there.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SHARED = ROOT.parent / "shared"
WORKLOADS = SHARED / "workloads" if (SHARED / "workloads").is_dir() else ROOT / "tests/workloads"
KERNELS = ROOT / "tests/gpu/kernels"
PROGRAMS = SHARED / "tools/workload_programs.py"


def call(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def pack_workload(hloscope: Path, name: str, folder: Path) -> None:
    source = WORKLOADS / name
    for file in ("small.hlo", "full.hlo", "small.out.npz"):
        shutil.copyfile(source / file, folder / file)
    inputs = ("--inputs", source / "small.in.npz")
    call(hloscope, "compile", source / "small.hlo", *inputs, "-o", folder / "small.bundle")
    call(hloscope, "compile", source / "full.hlo", "-o", folder / "full.bundle")


def pack_kernel_case(hloscope: Path, name: str, folder: Path) -> None:
    """These reach the wide loads, barriers and splits that the small workloads are too small for.

    The runner and the interpreter make the same random inputs.
    """
    source = shutil.copyfile(KERNELS / f"{name}.hlo", folder / "small.hlo")
    call(hloscope, "compile", source, "--passes", "none", "-o", folder / "small.bundle")
    call(hloscope, "run", source, "--target", "interpreter", "--outputs", folder / "small.out.npz")


def main() -> int:
    described = json.loads((WORKLOADS / "index.json").read_text())
    workloads = {name: entry.get("small", entry) for name, entry in described.items()}
    cases = {path.stem: {"rtol": 1e-4, "atol": 1e-4} for path in sorted(KERNELS.glob("*.hlo"))}
    index = workloads | cases
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help="default: all")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="where hloscope is")
    args = parser.parse_args()
    if unknown := set(args.names) - set(index):
        parser.error(f"unknown workload: {', '.join(sorted(unknown))}")
    index = {name: index[name] for name in args.names or index}

    for name in index:
        (args.folder / name).mkdir(parents=True, exist_ok=True)
        pack = pack_workload if name in workloads else pack_kernel_case
        try:
            pack(args.bin / "hloscope", name, args.folder / name)
        except subprocess.CalledProcessError:
            return 1  # hloscope has said why.
    (args.folder / "index.json").write_text(json.dumps(index, indent=2))
    shutil.copy(args.bin / "hloscope-runner", args.folder)
    for script in (
        Path(__file__).with_name("check.py"),
        ROOT / "tests/bench/xla_peer.py",
        PROGRAMS,
    ):
        if script.exists():
            shutil.copyfile(script, args.folder / script.name)
    total = sum(file.stat().st_size for file in args.folder.rglob("*") if file.is_file())
    print(f"Packed {len(index)} modules into {args.folder} ({total / 1e6:.1f} MB).")
    return 0


if __name__ == "__main__":
    sys.exit(main())
