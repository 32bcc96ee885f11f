"""The `run` table: each description that has `Results`, on each engine."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .engines import COMPUTE, DRAW, ENGINES, OTHER, Outcome, Test
from .session import Session, print_list, print_table

KINDS = {("Compute",): COMPUTE, ("Pixel", "Vertex"): DRAW}
FAULTS = (Outcome.WRONG, Outcome.ERROR)


def find_tests(session: Session, suite: str) -> list[Test]:
    """NAME.yaml runs on NAME.dxil, or on NAME.TARGET.dxil for each stage."""
    shaders: dict[Path, list[Path]] = {}
    for path in sorted(session.suites[suite].rglob("*.dxil")):
        stem = re.sub(r"\.[a-z]{2,3}_6_\w+$", "", path.stem)
        shaders.setdefault(path.with_name(f"{stem}.yaml"), []).append(path)
    tests = []
    for path in session.files(suite, "*.yaml"):
        commented = path.read_text(encoding="utf-8")
        text = re.sub(r"#.*", "", commented)
        listed = re.search(r"^Shaders:(.*?)(?=^\w|\Z)", text, flags=re.M | re.S)
        stages = tuple(sorted(re.findall(r"Stage: *(\w+)", listed[1] if listed else "")))
        if re.search(r"^Results:", text, flags=re.M) and path in shaders:
            # A test that is compiled for several Shader Models runs as the first.
            files = {file.stem.removeprefix(path.stem)[:3]: file for file in shaders[path][::-1]}
            flags = tuple(" ".join(re.findall(r"^ *# *flags:(.*)", commented, flags=re.M)).split())
            name = session.name_of(suite, path.with_suffix(""))
            tests.append(Test(name, path, tuple(files.values()), KINDS.get(stages, OTHER), flags))
    return tests


def table(session: Session, tests: Sequence[Test], engines: Sequence[str]) -> bool:
    """Print the results; return whether nothing is wrong without a reason."""
    rows: list[list[object]] = []
    is_well = True
    for engine in engines:
        results = list(zip(tests, session.map(lambda test: ENGINES[engine](session, test), tests)))
        for kind in (COMPUTE, DRAW, OTHER):
            if counts := Counter(it.outcome for test, it in results if test.kind == kind):
                rows.append([engine, kind, counts.total(), *(counts[it] for it in Outcome)])
        lines = [
            f"{test.name}: {outcome.value}{f' [{it.code}]' if it.code else ''}: {it.message}"
            for outcome in Outcome
            for test, it in results
            if it.outcome == outcome != Outcome.PASS
        ]
        print_list(f"Not passing ({engine})", lines)
        is_well &= all(it.outcome not in FAULTS for _, it in results)
    print_table(["Engine", "Stages", "tests", *(outcome.value for outcome in Outcome)], rows)
    return is_well
