"""What every table shares: the options, the binary under test, and printing."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent.parent
SCRIPTS = ROOT / "scripts"
PUBLIC_SUITES = ["offload", "dxil-spirv", "miniengine", "vkd3d", "wicked"]
OWN_SUITES = {"fixtures": ROOT / "fixtures", "examples": ROOT / "assets/examples"}
PROFILES = {
    "native": ["--profile", "native"],
    "browser": ["--profile", "browser", "--feature", "all"],
}
FILES_PER_COMMAND = 200

Record = dict[str, Any]
T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Session:
    binary: Path
    # The folder of each suite that was chosen.
    suites: Mapping[str, Path]
    only: re.Pattern[str]
    profiles: Sequence[str]
    is_plain: bool
    jobs: int
    # Where outputs and descriptions are written.
    scratch: Path

    def files(self, suite: str, pattern: str = "*.dxil") -> list[Path]:
        paths = sorted(self.suites[suite].rglob(pattern))
        return [path for path in paths if self.only.search(self.name_of(suite, path))]

    def name_of(self, suite: str, path: Path) -> str:
        return f"{suite}/{path.relative_to(self.suites[suite])}"

    def flags(self, profile: str) -> list[str]:
        return PROFILES[profile] + ["--plain"] * self.is_plain

    def folder(self, *names: str) -> Path:
        folder = self.scratch.joinpath(*names)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def map(self, work: Callable[[T], U], items: Iterable[T]) -> list[U]:
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(work, items))

    def dxlens(
        self, *arguments: str | Path, environment: Mapping[str, str] = {}
    ) -> tuple[list[Record], str]:
        """The JSON that a command prints, and the first error among its messages."""
        command = [self.binary, *arguments, "--json"]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", env={**os.environ, **environment}
        )
        if "no graphics adapter" in done.stderr:
            sys.exit(done.stderr)
        errors = re.findall(r"^error.*", done.stderr, flags=re.M)
        records = [json.loads(line) for line in done.stdout.splitlines()]
        return records, errors[0] if errors else f"exit status {done.returncode}"

    def check(self, files: Sequence[Path], *flags: str | Path) -> list[Record]:
        """`dxlens check` of at most FILES_PER_COMMAND files."""
        records, error = self.dxlens("check", "--jobs", str(self.jobs), *flags, *files)
        if len({record["file"] for record in records}) != len(files):
            sys.exit(f"dxlens check did not report every file: {error}")
        return records


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def first_error(record: Record) -> tuple[str, str]:
    """Its message and its code; a bug goes before a refusal."""
    errors = [finding for finding in record["findings"] if finding["severity"] == "error"]
    first = min(errors, key=lambda finding: finding["class"] != "bug")
    return first["message"], first["code"]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def print_list(title: str, lines: Sequence[str]) -> None:
    if lines:
        print(f"{title}:\n", *(f"- {line}" for line in lines), "", sep="\n", flush=True)
