"""The `compare` table: the interpreter against the GPU, on generated inputs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .session import Session, first_error, print_list, print_table

COMPARED = ["agree", "differ, with a reason", "differ", "inconclusive", "not run"]


def compare_one(session: Session, path: Path) -> tuple[str, str]:
    """One of COMPARED, and what to say of it."""
    flags = session.flags(session.profiles[0])
    records, error = session.dxlens("run", "--engine", "both", *flags, path)
    if not records:
        return "not run", error
    record = records[0]
    if "comparison" not in record:
        return "not run", first_error(record)[0]
    comparison = record["comparison"]
    if record["status"] != "differ":
        return ("agree" if record["status"] == "passed" else "inconclusive"), comparison["summary"].split(": ")[-1]
    reasons = [cause["message"] for cause in comparison["causes"]]
    doubts = [it for it in record["findings"] if it["class"] in ("approximated", "malformed")]
    reasons += sorted({f"`{it['code']}`" for it in doubts})
    buffer = next(it for it in comparison["buffers"] if it["differing"])
    first = "{element} is {cpu} on the CPU and {gpu} on the GPU".format(**buffer["differences"][0])
    message = "; ".join([comparison["summary"], buffer["buffer"] + first, *reasons])
    return ("differ, with a reason" if reasons else "differ"), message


def table(session: Session, suites: Sequence[str]) -> bool:
    """Print how the engines compare; return whether each difference has a reason."""
    rows: list[list[object]] = []
    lines: list[str] = []
    for suite in suites:
        files = session.files(suite)
        results = session.map(lambda path: compare_one(session, path), files)
        counts = Counter(outcome for outcome, _ in results)
        rows.append([suite, len(files), *(counts[outcome] for outcome in COMPARED)])
        named = zip(files, results)
        lines += [f"{suite}/{path.stem}: {it[0]}: {it[1]}" for path, it in named if it[0] != "agree"]
    print_table(["Both engines", "shaders", *COMPARED], rows)
    print_list("Not agreeing", lines)
    return all(row[2 + COMPARED.index("differ")] == 0 for row in rows)
