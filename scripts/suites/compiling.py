"""The `targets` table: each target's output, given to that language's own compiler."""

import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import dxc, fxc
from .session import FILES_PER_COMMAND, ROOT, Session, batches, print_list, print_table

TARGETS = ["spirv", "msl", "hlsl", "glsl"]
REFUSED, PANICKED = "not-in-target", "back-end-failed"
# glslang and Wine are slow to start.
FILES_PER_COMPILER = 25
LINKED_PARTS = {"vertex": [b"ISG1", b"OSG1"], "pixel": [b"ISG1"], "mesh": [b"OSG1", b"PSG1"]}


@dataclass(frozen=True)
class Output:
    path: Path
    shader: Path
    stage: str

    def stated_flags(self, compiler: str) -> list[str] | None:
        return stated_flags(self.path.read_text(), compiler)


# What the compiler says of each output that it rejects, and how many it was given.
Verdict = tuple[dict[Path, str], int]


def stated_flags(text: str, compiler: str) -> list[str] | None:
    """The command line that the output's own comment gives."""
    command = re.search(rf"^// {compiler} (.*)", text, flags=re.M)
    return command[1].split() if command else None


def first_complaint(messages: str) -> str:
    lines = messages.splitlines() or ["no message"]
    return next((line for line in lines if re.search(r"error(?!s)", line, re.I)), lines[0])


def complaint(*command: str | Path) -> str | None:
    ran = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return None if ran.returncode == 0 else ran.stdout + ran.stderr


def each_alone(
    session: Session, outputs: Sequence[Output], judge: Callable[[Output], str | None]
) -> dict[Path, str]:
    return {it.path: said for it, said in zip(outputs, session.map(judge, outputs)) if said}


def spirv_val(session: Session, outputs: Sequence[Output]) -> Verdict:
    def judge(output: Output) -> str | None:
        minor_version = output.path.read_bytes()[5]
        environment = "vulkan1.1" if minor_version <= 3 else "vulkan1.2"
        return complaint("spirv-val", "--target-env", environment, output.path)

    return each_alone(session, outputs, judge), len(outputs)


def glslang(session: Session, outputs: Sequence[Output]) -> Verdict:
    def judge(*alike: Output) -> str | None:
        flags = alike[0].stated_flags("glslangValidator") or []
        return complaint("glslangValidator", *flags, *(output.path for output in alike))

    stages: dict[str, list[Output]] = {}
    for output in outputs:
        stages.setdefault(output.stage, []).append(output)
    groups = [it for alike in stages.values() for it in batches(alike, FILES_PER_COMPILER)]
    judged = zip(groups, session.map(lambda group: judge(*group), groups))
    doubtful = [output for group, said in judged if said for output in group]
    return each_alone(session, doubtful, judge), len(outputs)


def real_dxc(session: Session, outputs: Sequence[Output]) -> Verdict:
    def judge(output: Output) -> str | None:
        try:
            container = dxc.compile_hlsl(output.path.read_text(), output.stated_flags("dxc") or [])
        except dxc.Rejected as rejected:
            return str(rejected)
        for part in LINKED_PARTS.get(output.stage, []):
            before = dxc.signature(output.shader.read_bytes(), part)
            if lost := before - dxc.signature(container, part):
                return f"it would not link as the original does: {part.decode()} lacks {min(lost)}"
        return None

    return each_alone(session, outputs, judge), len(outputs)


def real_fxc(session: Session, outputs: Sequence[Output]) -> Verdict:
    files = [(it.path, flags) for it in outputs if (flags := it.stated_flags("fxc"))]
    found = session.map(lambda batch: fxc.complaints(dict(batch)), batches(files, FILES_PER_COMPILER))
    return {path: said for complaints in found for path, said in complaints.items()}, len(files)


def check_localised_stores(session: Session) -> bool:
    """Return whether FXC needs the mend of stores into a struct's array, and accepts what it makes."""
    direct, localised = (
        Path(shutil.copy(ROOT / f"fixtures/targets/{name}-stores.hlsli", session.folder("targets")))
        for name in ("direct", "localised")
    )
    said = fxc.complaints(dict.fromkeys([direct, localised], ["/T", "cs_5_1", "/E", "main"]))
    verdicts = [f"{it.name}: {first_complaint(said.get(it, 'accepted'))}" for it in (direct, localised)]
    print_list("FXC on stores into a struct's array, which only the second may pass", verdicts)
    return list(said) == [direct]


COMPILERS: dict[str, dict[str, Callable[[Session, Sequence[Output]], Verdict]]] = {
    "spirv": {"spirv-val": spirv_val},
    "msl": {},
    "hlsl": {"DXC": real_dxc, "FXC": real_fxc},
    "glsl": {"glslang": glslang},
}


def allow_all() -> list[str]:
    """Output with an approximation must compile too."""
    errors = (ROOT / "docs/reference/findings.md").read_text().partition("## Warnings")[0]
    return [f"--allow={code}" for code in re.findall(r"^\| `(.*?)` \| approximated", errors, flags=re.M)]


def sweep(
    session: Session, files: Sequence[Path], target: str, profile: str, has_fxc: bool
) -> tuple[list[list[object]], bool]:
    """Print the target's reasons and faults; return its rows, and whether all is well."""
    reasons: Counter[str] = Counter()
    faults: list[str] = []
    good: list[Output] = []
    flags = [*session.flags(profile), *allow_all(), "--target", target]
    for number, batch in enumerate(batches(files, FILES_PER_COMMAND)):
        folder = session.folder("targets", target, profile, str(number))
        for record in session.check(batch, *flags, "--emit", folder):
            errors = {it["code"]: it["message"] for it in record["findings"] if it["severity"] == "error"}
            if REFUSED in errors:
                reasons[re.sub(r"`[^`]*`|(?<=has )\d+(?= bytes)", "...", errors[REFUSED])] += 1
            if PANICKED in errors:
                faults.append(f"{record['file']}: {errors[PANICKED]}")
            if record["emitted"]:
                good.append(Output(Path(record["emitted"]), Path(record["file"]), record["stage"]))
    counts = [len(good) + reasons.total() + len(faults), len(good), reasons.total(), len(faults)]
    rows: list[list[object]] = []
    for compiler, judge in COMPILERS[target].items():
        if has_fxc or compiler != "FXC":
            rejected, given = judge(session, good)
            rows.append([target, profile, *counts, compiler, given, len(rejected)])
            faults += [f"{compiler}: {it.name}: {first_complaint(said)}" for it, said in rejected.items()]
    print_list(f"Refused as {target}, {profile}", [f"{n}: {it}" for it, n in reasons.most_common()])
    print_list(f"Faults of {target}, {profile}", faults)
    return rows or [[target, profile, *counts, "none", 0, 0]], not faults


def table(session: Session, files: Sequence[Path], targets: Sequence[str], has_fxc: bool) -> bool:
    """Return whether no back end panics, and no compiler rejects what dxlens called good."""
    has_fxc &= "hlsl" in targets
    are_stores_well = not has_fxc or check_localised_stores(session)
    swept = [sweep(session, files, it, profile, has_fxc) for it in targets for profile in session.profiles]
    header = ["Target", "Profile", "Complete WGSL", "Called good", "Refused", "Panicked"]
    print_table([*header, "Compiler", "Given", "Rejected"], [row for rows, _ in swept for row in rows])
    return are_stores_well and all(is_well for _, is_well in swept)
