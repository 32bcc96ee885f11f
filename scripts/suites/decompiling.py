"""The `decompile` and `verify` tables: what comes back from HLSL through DXC."""

import re
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from . import dxc, engines
from .engines import Test
from .session import Record, Session, print_list, print_table

VERDICTS = ["same", "inconclusive", "differs"]
NOT_RECOMPILED = "not recompiled"


class Fate(Enum):
    KEPT = "interface kept"
    UNUSED = "kept, less a resource that is no longer used"
    REFUSED = "refused"
    FAILED = "dxlens fails"
    REJECTED = "does not recompile"
    DIFFERS = "interface differs"


@dataclass(frozen=True)
class Trip:
    fate: Fate
    message: str = ""
    recompiled: Path | None = None


def first_error(messages: str) -> str:
    errors = re.findall(r"^.*\berror\b.*", messages, flags=re.M)
    return (errors or messages.strip().splitlines() or ["no message"])[0]


def describe(change: Record) -> str:
    return f"{change['subject']}: {change['first'] or 'none'} -> {change['second'] or 'none'}"


def round_trip(session: Session, suite: str, path: Path) -> Trip:
    """Leaves decompiled/SUITE/NAME.hlsl and NAME.dxil in the scratch folder."""
    name = Path(session.name_of(suite, path))
    recompiled = session.folder("decompiled", *name.parent.parts) / name.name
    done = subprocess.run([session.binary, "decompile", path], capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        message = first_error(done.stderr)
        is_fault = done.returncode != 1 or re.search(r"dxlens failed|fault in dxlens|\[bug|\[internal", message)
        return Trip(Fate.FAILED if is_fault else Fate.REFUSED, message)
    recompiled.with_suffix(".hlsl").write_text(done.stdout, encoding="utf-8")
    arguments = shlex.split(done.stdout.partition("\n")[0].removeprefix("// dxc"))
    try:
        recompiled.write_bytes(dxc.compile_hlsl(done.stdout, arguments))
    except dxc.Rejected as rejection:
        return Trip(Fate.REJECTED, first_error(str(rejection)).removeprefix("hlsl.hlsl:"))
    records, error = session.dxlens("verify", "--interface-only", path, recompiled)
    if not records:
        return Trip(Fate.FAILED, error)
    changes = records[0]["interface"]
    if serious := [it for it in changes if it["matters"]]:
        return Trip(Fate.DIFFERS, describe(serious[0]), recompiled)
    unused = [it["subject"] for it in changes if it["kind"] == "unused-binding"]
    return Trip(Fate.UNUSED if unused else Fate.KEPT, ", ".join(unused), recompiled)


class RoundTrips:
    """Each container's, made once for both tables."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.made: dict[Path, Trip] = {}

    def of(self, suite: str, paths: Sequence[Path]) -> list[Trip]:
        new = [path for path in dict.fromkeys(paths) if path not in self.made]
        self.made.update(zip(new, self.session.map(lambda it: round_trip(self.session, suite, it), new)))
        return [self.made[path] for path in paths]


def decompile_table(session: Session, trips: RoundTrips) -> bool:
    """Print what becomes of each container; return whether each is kept or refused."""
    rows: list[list[object]] = []
    total: Counter[Fate] = Counter()
    for suite in session.suites:
        files = session.files(suite)
        made = trips.of(suite, files)
        counts = Counter(it.fate for it in made)
        total += counts
        rows.append([suite, len(files), *(counts[fate] for fate in Fate)])
        for fate in list(Fate)[1:]:
            lines = [f"{path.stem}: {it.message}" for path, it in zip(files, made) if it.fate == fate]
            print_list(f"{suite}: {fate.value}", lines)
    rows.append(["**all**", total.total(), *(total[fate] for fate in Fate)])
    print_table(["Suite", "containers", *(fate.value for fate in Fate)], rows)
    return not any(total[fate] for fate in (Fate.FAILED, Fate.REJECTED, Fate.DIFFERS))


def verify_one(session: Session, path: Path, trip: Trip) -> tuple[str, str, list[float]]:
    """The verdict, its first reasons, and the share that was reached of each entry point."""
    if trip.recompiled is None:
        return NOT_RECOMPILED, trip.message, []
    records, error = session.dxlens("verify", path, trip.recompiled)
    if not records:
        return "differs", error, []
    record = records[0]
    shares = [min(it["reached"] / max(it["total"], 1) for it in entry["coverage"]) for entry in record["entries"]]
    reasons = [describe(it) for it in record["interface"] if it["matters"]]
    reasons += [it for entry in record["entries"] if entry["verdict"] == record["verdict"] for it in entry["reasons"]]
    reached = [f"{min(shares):.0%} reached"] if shares else []
    return record["verdict"], "; ".join([*reasons, *record["untested"]][:2] + reached), shares


def rerun(session: Session, trips: RoundTrips, suite: str, tests: Sequence[Test]) -> tuple[list[object], bool]:
    """Run the recompiled containers of each test on its own description."""
    trips.of(suite, [path for test in tests for path in test.shaders])
    runnable = []
    for test in tests:
        shaders = [it.recompiled for it in trips.of(suite, test.shaders) if it.recompiled]
        runnable += [replace(test, shaders=tuple(shaders))] * (len(shaders) == len(test.shaders))
    results = session.map(lambda test: engines.interpreter(session, test), runnable)
    failed = [f"{test.name}: {it.message}" for test, it in zip(runnable, results) if it.outcome != engines.Outcome.PASS]
    print_list(f"{suite}: failing once recompiled", failed)
    return [suite, len(tests), len(runnable), len(runnable) - len(failed)], not failed


def verify_table(session: Session, trips: RoundTrips, tests: Sequence[Test]) -> bool:
    """Print the verdicts of `--verify`; return whether none differs and each test still passes."""
    rows: list[list[object]] = []
    reruns: list[list[object]] = []
    is_well = True
    for suite in session.suites:
        files = session.files(suite)
        results = session.map(lambda it: verify_one(session, *it), list(zip(files, trips.of(suite, files))))
        counts = Counter(it[0] for it in results)
        shares = [share for it in results for share in it[2]]
        mean = f"{sum(shares) / len(shares):.1%}" if shares else ""
        rows.append([suite, len(files), *(counts[it] for it in [*VERDICTS, NOT_RECOMPILED]), mean])
        for verdict in VERDICTS[1:]:
            print_list(f"{suite}: {verdict}", [f"{path.stem}: {it[1]}" for path, it in zip(files, results) if it[0] == verdict])
        is_well &= not counts["differs"]
        if own := [it for it in tests if it.name.startswith(f"{suite}/")]:
            row, passes = rerun(session, trips, suite, own)
            reruns.append(row)
            is_well &= passes
    print_table(["Suite", "containers", *VERDICTS, NOT_RECOMPILED, "mean share reached"], rows)
    if reruns:
        print_table(["Suite", "tests with results", "recompiled", "still pass"], reruns)
    return is_well
