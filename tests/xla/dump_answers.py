#!/usr/bin/env python3
"""Makes fresh dumps with real XLA, and checks what hloscope says about them.

The right answers come from XLA's parser and from plain searches of its files, with no code of
hloscope's. Run it with a Python that has JAX 0.10.2. The H100 needs JAX's CUDA build and XLA's
description of that GPU, but no device. Exits with 1 on any wrong answer.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from jaxlib import _hlo

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).with_name("dump_programs.py")
RENAMERS = ("rename-instructions", "rename_fusions", "sanitize-constant-names")
SNAPSHOT = re.compile(r"\.(\d{4})\.(.+?)\.after_(.+?)(\.before_.+)?\.txt$")
INSTRUCTION = re.compile(r"  (?:ROOT )?%(\S+) = .*? ([a-z][a-z0-9-]*)\((.*)")

# The kind of question, the question, the right answer and hloscope's.
Check = tuple[str, str, Any, Any]


@dataclass
class Line:
    computation: str
    name: str
    opcode: str
    rest: str

    def operands(self) -> list[str]:
        return re.findall(r"%([^\s,)]+)", self.rest.split(")")[0])

    def find(self, pattern: str) -> str | None:
        return found[1] if (found := re.search(pattern, self.rest)) else None


@dataclass
class Snapshot:
    pipeline: str
    after: str
    author: str
    text: str
    lines: dict[str, Line] = field(default_factory=dict)

    def __post_init__(self) -> None:
        computation = ""
        for line in self.text.splitlines():
            if head := re.match(r"(?:ENTRY )?%(\S+) \(", line):
                computation = head[1]
            elif found := INSTRUCTION.match(line):
                self.lines[found[1]] = Line(computation, *found.groups())

    def body(self, fusion: Line) -> list[Line]:
        callee = fusion.find(r"calls=%([^\s,]+)")
        return [each for each in self.lines.values() if each.computation == callee]

    def source_lines(self, fusion: Line) -> list[int]:
        locations = dict(re.findall(r"(?m)^(\d+) \{file_name_id=.* line=(\d+)", self.text))
        frames = dict(re.findall(r"(?m)^(\d+) \{file_location_id=(\d+)", self.text))
        own = [each.find(r"stack_frame_id=(\d+)") for each in self.body(fusion)]
        return sorted({int(locations[frames[frame]]) for frame in own if frame})


def xla_count(text: str) -> int:
    return sum(len(each.instructions()) for each in _hlo.hlo_module_from_text(text).computations())


class Module:
    def __init__(self, hloscope: Path, folder: Path, stem: str) -> None:
        self.hloscope, self.folder, self.stem = hloscope, folder, stem
        self.steps = []
        for path in sorted(folder.glob(f"{stem}.*.txt")):
            if found := SNAPSHOT.search(path.name):
                author = found[3] if found[4] else found[2]
                self.steps.append(Snapshot(found[2], found[3], author, path.read_text()))
        self.last = self.steps[-1]
        fusions = [each for each in self.last.lines.values() if each.opcode == "fusion"]
        bodies = {each.find(r"calls=%([^\s,]+)") for each in fusions}
        self.outside = [each for each in self.last.lines.values() if each.computation not in bodies]
        self.fusions = [each for each in self.outside if each.opcode == "fusion"]

    def run(self, command: str, *words: str) -> str:
        line = [str(self.hloscope), command, str(self.folder), *words, "--module", self.stem]
        return subprocess.run(line, capture_output=True, text=True, check=True).stdout

    def ask(self, command: str, *words: str) -> Any:
        return json.loads(self.run(command, *words, "--json"))

    def creation(self, name: str, stop: int = 0) -> tuple[int, str]:
        """The first snapshot with that instruction, though none before `stop`, and its name."""
        for index in range(len(self.steps) - 1, stop, -1):
            step, before = self.steps[index], self.steps[index - 1]
            if step.after in RENAMERS:
                name = list(before.lines)[list(step.lines).index(name)]
            elif name not in before.lines:
                return index, name
        return stop, name

    def check_steps(self) -> Iterator[Check]:
        listed = self.ask("steps")["modules"][0]["steps"]
        counts = {text: xla_count(text) for text in {each.text for each in self.steps}}
        for index, (step, row) in enumerate(zip(self.steps, listed, strict=False)):
            want = (index, step.pipeline, counts[step.text])
            yield "steps", str(index), want, (row["index"], row["pipeline"], row["instructions"])
        for index, (before, step) in enumerate(pairwise(self.steps), 1):
            yield "steps", f"{index} changed", step.text != before.text, listed[index]["changed"]
            if step.text == before.text:
                continue
            printed = self.run("print", "--step", str(index))
            got = (xla_count(printed), sorted(Snapshot("", "", "", printed).lines))
            yield "print", str(index), (counts[step.text], sorted(step.lines)), got
            diff = self.ask("diff", "--step", str(index))
            old, new = set(before.lines), set(step.lines)
            names = ([], []) if step.after in RENAMERS else (sorted(new - old), sorted(old - new))
            yield "diff", str(index), names, (sorted(diff["added"]), sorted(diff["removed"]))

    def check_origins(self) -> Iterator[Check]:
        for line in self.outside:
            index, _ = self.creation(line.name)
            answer = self.ask("explain", line.name)
            made, step = answer["created_by"], self.steps[index]
            yield "created by", line.name, index, made["step"]
            if step.after != "pipeline-start":
                yield "created by", line.name, step.author, made["pass"]
            if line.opcode == "fusion":
                got = [each["line"] for each in answer["source"]]
                yield "source", line.name, self.last.source_lines(line), got
        lines = {each.name: self.last.source_lines(each) for each in self.fusions}
        for number in sorted({number for each in lines.values() for number in each}):
            made = self.ask("explain", "--line", f"{PROGRAMS.name}:{number}")["instructions"]
            want = sorted(name for name, each in lines.items() if number in each)
            yield "line", str(number), want, sorted(name for name in made if name in lines)

    def last_record(self, producer: Line, log: list[str]) -> str | None:
        """What the log last says of a kernel with one result, where its name can be told."""
        fused_at = [i for i, step in enumerate(self.steps) if step.after == "priority-fusion"]
        if not fused_at or self.last.body(producer)[-1].opcode == "tuple":
            return None
        _, name = self.creation(producer.name, stop=fused_at[0])
        # An instruction that was left over gets wrapped without a record, as a clone of itself.
        root = self.last.body(producer)[-1].name
        for logged in (name, re.sub(r"\.\d+$", ".0", root)):
            if said := [each for each in log if f'producer_name: "{logged}"' in each]:
                found = re.search(r'reason: "(.*)"|us_fused: (\S+)', said[-1])
                return found and (found[1] or found[2]).replace("\\", "")
        return None

    def check_refusals(self) -> Iterator[Check]:
        path = self.folder / f"{self.stem}.priority_fusion_dump.txt"
        text = path.read_text().split("gpu_device_info")[0] if path.exists() else ""
        kernels = {each.name: each for each in self.fusions}
        for consumer in self.fusions:
            for name in sorted(set(consumer.operands()) & set(kernels)):
                answer, edge = self.ask("explain", name, consumer.name), f"{name} {consumer.name}"
                quoted = [each["message"] for each in answer["reasons"] if each["origin"] == "xla"]
                yield "not fused", edge, False, answer["fused"]
                if not text:
                    yield "nothing logged", edge, [], quoted
                elif want := self.last_record(kernels[name], text.split("fusion_steps")):
                    yield "refusal", edge, want, want if want in " ".join(quoted) else quoted


def make_dump(folder: Path, target: str, gpu_spec: Path) -> None:
    flags = f"--xla_dump_to={folder} --xla_dump_hlo_pass_re=.* --xla_gpu_autotune_level=0"
    variables = {
        **os.environ,
        "JAX_PLATFORMS": "cpu",
        "XLA_FLAGS": flags,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",  # for ptxas
    }
    subprocess.run([sys.executable, "-B", PROGRAMS, target, gpu_spec], env=variables, check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hloscope", type=Path, default=ROOT / "build/bin/hloscope")
    parser.add_argument("--keep", type=Path, help="a folder for the dumps, to use them again")
    parser.add_argument(
        "--gpu-spec", type=Path, default=ROOT.parent / "shared/public/gpu_specs/h100_sxm.txtpb"
    )
    args = parser.parse_args()

    asked: Counter[str] = Counter()
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for target in ("cpu", "h100") if args.gpu_spec.exists() else ("cpu",):
            folder = (args.keep or Path(scratch)) / target
            if not folder.exists():
                make_dump(folder, target, args.gpu_spec)
            for path in sorted(folder.glob("*.before_optimizations.txt")):
                stem = path.name.removesuffix(".before_optimizations.txt")
                module = Module(args.hloscope, folder, stem)
                for check in (module.check_steps, module.check_origins, module.check_refusals):
                    for kind, question, want, got in check():
                        asked[f"{target}: {kind}"] += 1
                        if want != got:
                            wrong += 1
                            print(f"{target} {stem}: {kind} {question}: {got}, not {want}")
    for kind, count in sorted(asked.items()):
        print(f"{count:>6}  {kind}")
    print(f"{asked.total() - wrong} of {asked.total()} answers are right.")
    return int(wrong > 0 or not asked)


if __name__ == "__main__":
    sys.exit(main())
