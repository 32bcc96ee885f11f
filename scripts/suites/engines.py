"""The ways to run a test and hold it to the results in its description."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache, partial
from pathlib import Path

from . import description, dxc, hosts, isolated, opengl
from .compiling import first_complaint, stated_flags
from .description import Node, NotHosted
from .session import SCRIPTS, Session, first_error

COMPUTE, DRAW, OTHER = "compute", "vertex + pixel", "other stages"


class Outcome(Enum):
    PASS = "pass"
    REFUSED = "refused"
    UNSUPPORTED = "unsupported by the adapter or host"
    EXPLAINED = "wrong, with a finding"
    WRONG = "wrong, with no finding"
    ERROR = "error"


@dataclass(frozen=True)
class Test:
    name: str
    description: Path
    shaders: tuple[Path, ...]
    kind: str = COMPUTE
    # What a fixture's `# flags:` line adds.
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    message: str = ""
    code: str = ""
    # The codes of a passed run's findings.
    findings: frozenset[str] = frozenset()


class Untranslated(Exception):
    def __init__(self, result: Result) -> None:
        self.result = result


def run(
    session: Session,
    shaders: Sequence[Path],
    inputs: Path,
    *flags: str | Path,
    environment: Mapping[str, str] = {},
) -> Result:
    records, error = session.dxlens("run", *flags, *shaders, "--inputs", inputs, environment=environment)
    if not records:
        return Result(Outcome.ERROR, error)
    record = records[0]
    if record["status"] == "passed":
        return Result(Outcome.PASS, findings=frozenset(it["code"] for it in record["findings"]))
    if record["status"] == "mismatch":
        first = next(it for result in record["results"] for it in result["mismatches"])
        message = "{buffer}[{element}] is {actual}, expected {expected}".format(**first)
        codes = sorted({it["code"] for it in record["findings"] if it["class"] == "approximated"})
        return Result(Outcome.EXPLAINED if codes else Outcome.WRONG, message, " ".join(codes))
    outcomes = {"refused": Outcome.REFUSED, "unsupported": Outcome.UNSUPPORTED}
    return Result(outcomes.get(record["status"], Outcome.ERROR), *first_error(record))


def interpreter(session: Session, test: Test) -> Result:
    return run(session, test.shaders, test.description, "--engine", "cpu")


def wgpu(profile: str, session: Session, test: Test) -> Result:
    return run(session, test.shaders, test.description, *session.flags(profile), *test.flags)


def dawn(session: Session, test: Test) -> Result:
    worker = {"DXLENS_DAWN": str(SCRIPTS / "dawn-worker")}
    flags = [*session.flags("browser"), *test.flags]
    return run(session, test.shaders, test.description, *flags, environment=worker)


def translate(session: Session, test: Test, inputs: Node, folder: Path, *flags: str) -> list[str]:
    """Each stage alone, as a user with a folder of shaders has them."""
    named = {flag.partition("=")[0].removesuffix(",space0") for flag in test.flags if "=" in flag}
    views = description.view_flags(inputs)
    for flag, value in zip(views[::2], views[1::2]):
        flags += (flag, value) * (value.partition("=")[0].removesuffix(",space0") not in named)
    records, error = session.dxlens("check", *flags, *test.flags, "--emit", folder, *test.shaders)
    if not records:
        raise Untranslated(Result(Outcome.ERROR, error))
    for record in records:
        if record["status"] != "ok":
            outcome = Outcome.REFUSED if record["status"] == "refused" else Outcome.ERROR
            raise Untranslated(Result(outcome, *first_error(record)))
    return [Path(record["emitted"]).read_text() for record in records]


def through_hlsl(profile: str, session: Session, test: Test, inputs: Node, folder: Path) -> list[Path]:
    """The HLSL target, compiled again."""
    if test.kind == OTHER:
        raise NotHosted("a harness or a mesh pipeline")
    outputs = translate(session, test, inputs, folder, "--target", "hlsl", *session.flags(profile))
    shaders = [folder / f"{number}.dxil" for number in range(len(outputs))]
    for shader, output in zip(shaders, outputs):
        shader.write_bytes(dxc.compile_hlsl(output, stated_flags(output, "dxc") or []))
    hosts.rebind_for_hlsl(inputs, outputs)
    return shaders


def through_glsl(session: Session, test: Test, inputs: Node, folder: Path) -> list[Path]:
    """The GLSL target, run by OpenGL. What is left to interpret is a shader that does nothing."""
    if test.kind != COMPUTE:
        raise NotHosted("a draw or a harness")
    plain = ["--plain"] * session.is_plain
    (output,) = translate(session, test, inputs, folder, "--target", "glsl", "--profile", "browser", *plain)
    if re.search(r"^#extension GL_KHR_shader_subgroup", output, flags=re.M):
        raise NotHosted("wave operations")
    if "# adapter: recent" in test.description.read_text():
        raise NotHosted("a recent OpenGL driver")
    hosts.run_glsl(inputs, output)
    inputs["DescriptorSets"] = []
    (folder / "idle.dxil").write_bytes(idle_shader())
    return [folder / "idle.dxil"]


@cache
def idle_shader() -> bytes:
    return dxc.compile_hlsl("[numthreads(1, 1, 1)] void main() {}", ["-T", "cs_6_0"])


def hosted(
    name: str, host: Callable[[Session, Test, Node, Path], list[Path]], session: Session, test: Test
) -> Result:
    folder, inputs = session.folder("run", name, test.name), description.load(test.description)
    try:
        description.pad_to_words(inputs)
        shaders = host(session, test, inputs, folder)
    except Untranslated as untranslated:
        return untranslated.result
    except NotHosted as reason:
        return Result(Outcome.UNSUPPORTED, f"this host does not supply {reason}")
    except (dxc.Rejected, opengl.Rejected) as rejected:
        return Result(Outcome.ERROR, first_complaint(str(rejected)))
    except isolated.Crashed:
        return Result(Outcome.ERROR, "the driver crashed")
    description.save(inputs, folder / "inputs.yaml")
    return run(session, shaders, folder / "inputs.yaml", "--engine", "cpu")


ENGINES: dict[str, Callable[[Session, Test], Result]] = {
    "cpu": interpreter,
    "native": partial(wgpu, "native"),
    "browser": partial(wgpu, "browser"),
    "dawn": dawn,
    "hlsl": partial(hosted, "hlsl", partial(through_hlsl, "native")),
    "hlsl-browser": partial(hosted, "hlsl-browser", partial(through_hlsl, "browser")),
    "glsl": partial(hosted, "glsl", through_glsl),
}
