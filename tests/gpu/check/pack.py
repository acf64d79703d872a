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
WORKLOADS = ROOT / "tests/workloads"
PROGRAMS = ROOT.parent / "shared/tools/workload_programs.py"


def main() -> int:
    index = json.loads((WORKLOADS / "index.json").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help="default: all")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="where hloscope is")
    args = parser.parse_args()
    if unknown := set(args.names) - set(index):
        parser.error(f"unknown workload: {', '.join(sorted(unknown))}")
    index = {name: index[name] for name in args.names or index}

    for name in index:
        source, folder = WORKLOADS / name, args.folder / name
        folder.mkdir(parents=True, exist_ok=True)
        for file in ("small.hlo", "full.hlo", "small.out.npz"):
            shutil.copyfile(source / file, folder / file)
        for size, flags in (("small", ["--inputs", source / "small.in.npz"]), ("full", [])):
            command = [args.bin / "hloscope", "compile", source / f"{size}.hlo", *flags]
            if subprocess.run([*command, "-o", folder / f"{size}.bundle"]).returncode != 0:
                return 1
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
    print(f"Packed {len(index)} workloads into {args.folder} ({total / 1e6:.1f} MB).")
    return 0


if __name__ == "__main__":
    sys.exit(main())
