"""The `check` table: what translates, what makes a pipeline, and what Tint accepts."""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from .session import FILES_PER_COMMAND, SCRIPTS, Record, Session
from .session import batches, first_error, print_list, print_table

STATUSES = ["ok", "refused", "bug", "unreadable"]
PIPELINES = ["pipeline created", "pipeline unsupported", "pipeline failed"]
COLUMNS = ["containers", *STATUSES, "entry points", *PIPELINES, "Tint ok", "Tint fail"]
# The classes of error that are no fault of dxlens.
REFUSALS = ("target-limit", "approximated")


def kind_of_lack(message: str) -> str:
    """What a pipeline needs, without who needs it or how much."""
    need = re.sub(r"^.*? needs ", "", message)
    return re.sub(r" of \d.*, and the adapter's is", " beyond the adapter's", need)


@dataclass
class Survey:
    """What `dxlens check` and Tint say of some containers."""

    counts: Counter[str] = field(default_factory=Counter)
    # Containers, by the code and class of each of their errors.
    reasons: Counter[tuple[str, str]] = field(default_factory=Counter)
    # Entry points, by the first thing that the adapter lacks.
    lacks: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    def add(self, records: list[Record], tint: list[str]) -> None:
        for file, group in groupby(records, key=lambda record: Path(record["file"]).name):
            entries = list(group)
            worst = max((entry["status"] for entry in entries), key=STATUSES.index)
            self.counts.update(["containers", worst, *(f"pipeline {it['pipeline']}" for it in entries)])
            self.counts["entry points"] += sum(entry["entry"] is not None for entry in entries)
            refused = [it for entry in entries if entry["status"] != "ok" for it in entry["findings"]]
            errors = [it for it in refused if it["severity"] == "error"]
            self.reasons.update({(it["code"], it["class"]) for it in errors})
            lacks = [first_error(it)[0] for it in entries if it["pipeline"] == "unsupported"]
            self.lacks.update(map(kind_of_lack, lacks))
            faults = [it["message"] for it in errors if it["class"] not in REFUSALS]
            faults += [first_error(it)[0] for it in entries if it["pipeline"] == "failed"]
            self.faults += [f"{file}: {fault}" for fault in faults[:1]]
        self.counts.update(f"Tint {line.split()[0]}" for line in tint)
        self.faults += [line.removeprefix("fail ") for line in tint if line.startswith("fail ")]

    def cells(self) -> list[int]:
        return [self.counts[column] for column in COLUMNS]


def tint_verdicts(folder: Path) -> list[str]:
    """A line for each file, which starts with `ok` or `fail`."""
    if not any(folder.iterdir()):
        return []
    command: list[str | Path] = ["node", SCRIPTS / "tint-check", folder]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode not in (0, 1):
        sys.exit(f"tint-check ended with status {done.returncode}\n{done.stderr}")
    return done.stdout.splitlines()


def survey(session: Session, files: list[Path], profile: str, has_pipelines: bool) -> Survey:
    flags = session.flags(profile) + ["--pipeline"] * has_pipelines
    found = Survey()
    for batch in batches(files, FILES_PER_COMMAND):
        with tempfile.TemporaryDirectory() as folder:
            emit = ["--emit", folder] if profile == "browser" else []
            found.add(session.check(batch, *flags, *emit), tint_verdicts(Path(folder)))
    return found


def table(session: Session, has_pipelines: bool) -> bool:
    """Print the tables of translations and refusals; return whether none is a fault."""
    rows: list[list[object]] = []
    totals = {profile: Survey() for profile in session.profiles}
    for profile, total in totals.items():
        for suite in session.suites:
            found = survey(session, session.files(suite), profile, has_pipelines)
            rows.append([suite, profile, *found.cells()])
            total.counts += found.counts
            total.reasons += found.reasons
            total.lacks += found.lacks
            total.faults += [f"{suite}/{fault} ({profile})" for fault in found.faults]
        rows.append(["**all**", profile, *total.cells()])
    print_table(["Suite", "Profile", *COLUMNS], rows)

    reasons = sum((total.reasons for total in totals.values()), Counter[tuple[str, str]]())
    rows = [
        [f"`{reason[0]}`", reason[1], *(total.reasons[reason] for total in totals.values())]
        for reason in sorted(reasons, key=lambda reason: (-reasons[reason], reason))
    ]
    print_table(["Containers refused for", "Class", *totals], rows)
    lacks = sorted({lack for total in totals.values() for lack in total.lacks})
    rows = [[lack, *(total.lacks[lack] for total in totals.values())] for lack in lacks]
    print_table(["Pipelines unsupported, since they need", *totals], rows)
    faults = [fault for total in totals.values() for fault in total.faults]
    print_list("Faults", faults)
    return not faults
